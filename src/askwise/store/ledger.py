"""The store's bookings, and the operations that make and cancel them. docs/formats.md describes the tables."""

import hashlib
import json
import secrets
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, bindparam, case, delete, exists, func, insert, select, update

from askwise.dialogue.lookup import reference_key
from askwise.dialogue.state import Booking, Operation
from askwise.dialogue.world import Outcome
from askwise.store.connections import Connections
from askwise.store.records import Conversation, read_conversation, to_record
from askwise.store.rows import locked_record, replace_record
from askwise.store.tables import bookings, conversations, guesses, operations
from askwise.upgrades.ledger import upgraded_intent

REFERENCE_DIGITS = 8
GUESS_SECONDS, REFERENCE_GUESSES, DETAIL_GUESSES = 3600, 5, 10  # wrong ones, for one reference and for one detail
LOCK = "ledger"  # whoever changes it holds this, so that its changes are numbered in the order in which they are seen
_O, _B = operations.c, bookings.c
_NEXT_CHANGE = select(func.coalesce(func.max(_B.change), 0) + 1)
_IN_SCOPE = (_B.domain == bindparam("in_domain")) | (_B.owner == bindparam("of_owner"))
_HOLDS_A_PLACE = (_B.status == "booked") & (_B.last_day.is_(None) | (_B.last_day >= bindparam("today")))
_HAS_REFERENCE = _B.reference == bindparam("wanted")
_STANDING = select(_B.record).where(_HAS_REFERENCE, _IN_SCOPE, _HOLDS_A_PLACE, _B.record.is_not(None))
_CHANGES = select(_B.change, _B.key, case((_HOLDS_A_PLACE, _B.record))).where(_B.change > bindparam("since"), _IN_SCOPE)
_CHANGES = _CHANGES.order_by(_B.change)
_CLOSE = update(bookings).where(_HAS_REFERENCE, _IN_SCOPE, _B.status == "booked")
Status = Literal["booked", "moved", "cancelled", "unknown"]


class Stale(Exception):
    """What a turn was worked out from has changed, so it has to be worked out again."""


class Scope(NamedTuple):
    """Bookings that count together: those of domains with one name, and a folder's own under any name."""

    domain: str
    owner: str

    @property
    def parameters(self) -> dict[str, str]:
        return {"in_domain": self.domain, "of_owner": self.owner}


@dataclass(frozen=True)
class Intent:
    """An operation, with all that is needed to finish it when its conversation is gone."""

    key: str
    operation: Operation
    conversation: str
    scope: Scope
    at: float
    day: int  # by the chat's clock, as an ordinal
    last_day: int | None  # of the row
    places: int
    by_backend: bool
    is_release: bool = False  # it cancels what a move has replaced

    @property
    def booking(self) -> Booking:
        return self.operation.booking

    @property
    def past_at(self) -> float | None:
        """By the machine's clock, if the row has a day."""
        return self.last_day and self.at + 86400 * (self.last_day - self.day + 1)


_INTENT, _OUTCOME = TypeAdapter(Intent), TypeAdapter(Outcome)


def _read_intent(record: str) -> Intent:
    return _INTENT.validate_python(upgraded_intent(json.loads(record)))


class Ledger:
    def __init__(self, connections: Connections) -> None:
        self._connections, self._rows = connections, connections.rows

    def decide(self, conversation: Conversation, intent: Intent, has_room: Callable[[], bool]) -> Outcome:
        """Takes or frees the place in one transaction. A move keeps its reference."""
        with self._connections.transaction(LOCK) as db:
            if not self._record(db, conversation, intent):
                return self.outcome(intent.key)
            old = intent.operation.replaces
            if intent.operation.kind == "cancel":
                outcome = Outcome("done")
            elif not has_room():
                outcome = Outcome("refused")
            else:
                is_moved = old and self.standing(intent.scope, old.reference, intent.day)
                outcome = Outcome("done", old.reference if old and is_moved else self._new_reference())
            self._settle(db, intent, outcome)
        return outcome

    def intend(self, conversation: Conversation, intent: Intent) -> None:
        """Before a backend is called."""
        with self._connections.transaction(LOCK) as db:
            self._record(db, conversation, intent)

    def lease(self, key: str, seconds: float) -> bool:
        """The right to call the backend for an operation, so that no two calls have one key at the same time."""
        query = update(operations).where(_O.key == key, _O.outcome.is_(None), _O.leased_until <= time.time())
        with self._connections.transaction() as db:
            return bool(db.execute(query.values(leased_until=time.time() + seconds, tries=_O.tries + 1)).rowcount)

    def postpone(self, key: str, longest: float) -> None:
        """Ends the lease. Each wait is twice the last."""
        with self._connections.transaction() as db:
            tries = db.scalar(select(_O.tries).where(_O.key == key)) or 1
            retry_at = time.time() + min(2 ** min(tries - 1, 30), longest)
            db.execute(update(operations).where(_O.key == key).values(leased_until=0, retry_at=retry_at))

    def settle(self, intent: Intent, outcome: Outcome, follow_up: Intent | None) -> None:
        with self._connections.transaction(LOCK) as db:
            if self.outcome(intent.key).status == "unknown":
                self._settle(db, intent, outcome)
                if follow_up:
                    self._insert(db, follow_up)

    def intent(self, key: str) -> Intent | None:
        return next(self._intents(_O.key == key), None)

    def outcome(self, key: str) -> Outcome:
        rows = self._rows(select(_O.outcome).where(_O.key == key, _O.outcome.is_not(None)))
        return _OUTCOME.validate_json(rows[0][0]) if rows else Outcome("unknown")

    def due(self) -> list[Intent]:
        """The operations that are to be tried again now."""
        return [*self._intents(_O.outcome.is_(None), _O.retry_at <= time.time(), _O.leased_until <= time.time())]

    def refused_releases(self, scope: Scope, today: int) -> list[Intent]:
        """Moves that have left their caller with two bookings."""
        refused = self._intents(_O.outcome.startswith('["refused"'), _O.record.contains('"is_release":true'))
        return [each for each in refused if each.is_release and self.standing(scope, each.booking.reference, today)]

    def standing(self, scope: Scope, reference: str, today: int) -> list[Intent]:
        """The booking with this reference in any spelling, unless it is past."""
        rows = self._rows(_STANDING, wanted=reference_key(reference), today=today, **scope.parameters)
        return [_read_intent(record) for (record,) in rows]

    def changes(self, scope: Scope, since: int, today: int) -> list[tuple[int, str, Intent | None]]:
        """After a change's number, in order: the number, the booking's key, and the booking if it holds a place."""
        rows = self._rows(_CHANGES, since=since, today=today, **scope.parameters)
        return [(change, key, record and _read_intent(record)) for change, key, record in rows]

    def everything(self, owners: Collection[str] | None, latest: int | None) -> list[tuple[Status, Intent]]:
        """The oldest first, of all or of the `latest` to change. Any that is being made or cancelled is `unknown`."""
        query = select(_B.status, _B.record).where(_B.record.is_not(None)).order_by(_B.change.desc()).limit(latest)
        rows = self._rows(query if owners is None else query.where(_B.owner.in_(owners)))
        found: list[tuple[Status, Intent]] = [(status, _read_intent(record)) for status, record in rows]
        unsettled = self._intents(_O.outcome.is_(None))
        found += [("unknown", each) for each in unsettled if owners is None or each.scope.owner in owners]
        return sorted(found, key=lambda each: each[1].at)

    def cancel(self, db: Connection, booked: Intent) -> None:
        self._close(db, booked.scope, booked.booking.reference, "cancelled")
        self.forget(db)

    def forget(self, db: Connection) -> None:
        """What is left of deleted conversations, but for bookings that stand and operations that are not settled."""
        db.execute(
            delete(operations).where(_O.outcome.is_not(None), ~exists().where(conversations.c.id == _O.conversation))
        )
        is_over = (_B.status != "booked") | (_B.past_at < time.time())
        is_deleted = ~exists().where(conversations.c.id == _B.conversation)
        db.execute(update(bookings).where(is_over, is_deleted, _B.record.is_not(None)).values(record=None))

    def may_guess(self, reference: str, details: Mapping[str, str]) -> bool:
        recent = select(func.count()).where(guesses.c.at > time.time() - GUESS_SECONDS)
        limits = _guessed(reference, details)
        return all(self._rows(recent.where(guesses.c.digest == digest))[0][0] < most for digest, most in limits)

    def note_guess(self, reference: str, details: Mapping[str, str]) -> None:
        with self._connections.transaction("guesses") as db:
            db.execute(delete(guesses).where(guesses.c.at < time.time() - GUESS_SECONDS))
            db.execute(
                insert(guesses), [{"digest": each, "at": time.time()} for each, _ in _guessed(reference, details)]
            )

    def _record(self, db: Connection, conversation: Conversation, intent: Intent) -> bool:
        """Marks the conversation, so that no other turn can be stored in ignorance of it. False if it is not new."""
        stored = read_conversation(record) if (record := locked_record(db, conversation.id)) else None
        if (
            not stored
            or stored.turns != conversation.turns
            or stored.ending
            or stored.operation not in (None, intent.key)
        ):
            raise Stale
        replace_record(db, stored.id, to_record(replace(stored, operation=intent.key)))
        return self._insert(db, intent)

    def _insert(self, db: Connection, intent: Intent) -> bool:
        if db.scalar(select(_O.key).where(_O.key == intent.key)):
            return False
        about = {"key": intent.key, "conversation": intent.conversation, "owner": intent.scope.owner}
        db.execute(insert(operations), about | {"record": _INTENT.dump_json(intent).decode()})
        return True

    def _settle(self, db: Connection, intent: Intent, outcome: Outcome) -> None:
        db.execute(update(operations).where(_O.key == intent.key).values(outcome=_OUTCOME.dump_json(outcome).decode()))
        if outcome.status != "done":
            return
        if intent.operation.kind == "cancel":
            self._close(db, intent.scope, intent.booking.reference, "moved" if intent.is_release else "cancelled")
            return
        if (old := intent.operation.replaces) and old.reference == outcome.reference:
            self._close(db, intent.scope, old.reference, "moved")
        booking = replace(intent.booking, reference=outcome.reference)
        record = _INTENT.dump_json(replace(intent, operation=Operation("book", booking, intent.operation.turn)))
        row = {"key": intent.key, "conversation": intent.conversation, **intent.scope._asdict(), "status": "booked"}
        row |= {"reference": reference_key(outcome.reference), "record": record.decode()}
        times = {"change": db.scalar(_NEXT_CHANGE), "last_day": intent.last_day, "past_at": intent.past_at}
        db.execute(insert(bookings), row | times)

    def _close(self, db: Connection, scope: Scope, reference: str, status: Status) -> None:
        changed = {"status": status, "change": db.scalar(_NEXT_CHANGE)}
        db.execute(_CLOSE, changed | scope.parameters | {"wanted": reference_key(reference)})

    def _new_reference(self) -> str:
        """Digits, which every recogniser and every keypad can give."""
        lowest = 10 ** (REFERENCE_DIGITS - 1)
        while True:
            reference = str(lowest + secrets.randbelow(9 * lowest))
            if not self._rows(select(_B.key).where(_B.reference == reference)):
                return reference

    def _intents(self, *conditions: ColumnElement[bool]) -> Iterator[Intent]:
        return (_read_intent(record) for (record,) in self._rows(select(_O.record).where(*conditions)))


def _guessed(reference: str, details: Mapping[str, str]) -> list[tuple[str, int]]:
    """A hash of each part, and how often it may be part of a wrong guess."""
    parts = [(f"reference {reference_key(reference)}", REFERENCE_GUESSES)]
    parts += [(f"{role} {reference_key(value)}", DETAIL_GUESSES) for role, value in details.items()]
    return [(hashlib.sha256(part.encode(errors="replace")).hexdigest(), most) for part, most in parts]
