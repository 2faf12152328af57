"""The store's bookings, and the operations that make and cancel them. docs/formats.md describes the tables."""

import secrets
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from math import inf
from typing import Literal, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, bindparam, case, delete, exists, func, insert, or_, select, update

from askwise.dialogue.lookup import reference_key
from askwise.dialogue.state import Operation
from askwise.dialogue.world import Outcome
from askwise.domain.intervals import Interval
from askwise.store.connections import Connections
from askwise.store.intents import RECHECK, Intent, Scope, read_intent
from askwise.store.prepared import Prepared
from askwise.store.records import Conversation, read_conversation, to_record
from askwise.store.retries import Retries
from askwise.store.rows import locked_record, replace_record
from askwise.store.tables import bookings, conversations, holders, operations

REFERENCE_DIGITS = 8
UNDATED_SECONDS = 86400  # for which a booking without a day counts against its holders
LOCK = "ledger"  # whoever changes it holds this, so that its changes are numbered in the order in which they are seen
_O, _B = operations.c, bookings.c
_NEXT_CHANGE = select(func.coalesce(func.max(_B.change), 0) + 1)
_IN_SCOPE = (_B.domain == bindparam("in_domain")) | (_B.owner == bindparam("of_owner"))
_HOLDS_A_PLACE = (_B.status == "booked") & (_B.last_day.is_(None) | (_B.last_day >= bindparam("today")))
_HAS_REFERENCE = _B.reference == bindparam("wanted")
_STANDING = Prepared(select(_B.record).where(_HAS_REFERENCE, _IN_SCOPE, _HOLDS_A_PLACE, _B.record.is_not(None)))
_CHANGED = select(_B.change, _B.key, case((_HOLDS_A_PLACE, _B.record))).where(_B.change > bindparam("since"), _IN_SCOPE)
_CHANGES = Prepared(_CHANGED.order_by(_B.change))
_OUTCOME_OF = Prepared(select(_O.outcome).where(_O.key == bindparam("which"), _O.outcome.is_not(None)))
_OPERATION = Prepared(select(_O.record).where(_O.key == bindparam("which")))
_ANY_WITH_REFERENCE = Prepared(select(_B.key).where(_HAS_REFERENCE))
_ADD_OPERATION, _ADD_BOOKING = insert(operations), Prepared(insert(bookings))
_SETTLE = Prepared(update(operations).where(_O.key == bindparam("which")))
_CLOSE = update(bookings).where(_HAS_REFERENCE, _IN_SCOPE, _B.status == "booked")
Status = Literal["booked", "moved", "cancelled", "unknown"]


class Stale(Exception):
    """What a turn or a cancellation was worked out from has changed, so it has to be worked out again."""


class Held(NamedTuple):
    """A change of a booking, for a diary. Its `intent` is read only if the other fields do not say what it holds."""

    change: int
    key: str
    reference: str
    holds_a_place: bool
    interval: Interval | None
    intent: Intent | None


_OUTCOME = TypeAdapter(Outcome)


class Ledger:
    def __init__(self, connections: Connections) -> None:
        self._connections, self._rows, self.retries = connections, connections.rows, Retries(connections)

    def decide(self, conversation: Conversation, intent: Intent, obstacle: Callable[[], Outcome | None]) -> Outcome:
        """Takes or frees the place in one transaction, unless there is an `obstacle`. A move keeps its reference."""
        with self._connections.transaction(LOCK, goes_on=True) as db:
            if not self._record(db, conversation, intent):
                return self.outcome(intent.key)
            old = intent.operation.replaces
            if intent.operation.kind == "cancel":
                outcome = Outcome("done")
            elif refusal := obstacle():
                outcome = refusal
            else:
                is_moved = old and self.standing(intent.scope, old.reference, intent.day)
                outcome = Outcome("done", old.reference if old and is_moved else self._new_reference())
            self._settle(db, intent, outcome)
        return outcome

    def intend(self, conversation: Conversation, intent: Intent) -> None:
        """Before a backend is called."""
        with self._connections.transaction(LOCK) as db:
            self._record(db, conversation, intent)

    def settle(self, intent: Intent, outcome: Outcome, follow_up: Intent | None) -> Outcome:
        """Returns the outcome that stands, which is an earlier one if there is one."""
        with self._connections.transaction(LOCK) as db:
            if (earlier := self.outcome(intent.key)).status != "unknown":
                return earlier
            self._settle(db, intent, outcome)
            if follow_up:
                self._insert(db, follow_up)
            if outcome.status == "done" and self.retries.is_orphan(intent):
                self.forget(db)
        return outcome

    def intent(self, key: str) -> Intent | None:
        return next((read_intent(each) for (each,) in self._connections.prepared_rows(_OPERATION, which=key)), None)

    def outcome(self, key: str) -> Outcome:
        rows = self._connections.prepared_rows(_OUTCOME_OF, which=key)
        return _OUTCOME.validate_json(rows[0][0]) if rows else Outcome("unknown")

    def refused_releases(self, scope: Scope, today: int) -> list[Intent]:
        """Moves that have left their caller with two bookings."""
        refused = self._intents(~_O.outcome.startswith('["done"'), _O.record.contains('"is_release":true'))
        return [each for each in refused if each.is_release and self.standing(scope, each.booking.reference, today)]

    def standing(self, scope: Scope, reference: str, today: int) -> list[Intent]:
        """The booking with this reference in any spelling, unless it is past."""
        rows = self._connections.prepared_rows(
            _STANDING, wanted=reference_key(reference), today=today, **scope.parameters
        )
        return [read_intent(record) for (record,) in rows]

    def history(self, scope: Scope, reference: str) -> list[tuple[Status, Intent | None]]:
        """Each booking that has had this reference, one that stands first. An erased one has only its status."""
        query = select(_B.status, _B.record).where(_HAS_REFERENCE, _IN_SCOPE)
        query = query.order_by((_B.status == "booked").desc(), _B.change.desc())
        rows = self._rows(query, wanted=reference_key(reference), **scope.parameters)
        return [(status, record and read_intent(record)) for status, record in rows]

    def changes(self, scope: Scope, since: int, today: int) -> list[tuple[int, str, Intent | None]]:
        """After a change's number, in order: the number, the booking's key, and the booking if it holds a place."""
        rows = self._connections.prepared_rows(_CHANGES, since=since, today=today, **scope.parameters)
        return [(change, key, record and read_intent(record)) for change, key, record in rows]

    def intervals(self, scope: Scope, since: int, today: int, prefixes: Collection[str]) -> Iterator[Held]:
        """As `changes`. A stored interval counts if the key of its resource has one of the `prefixes`."""
        is_known = or_(*(_B.resource_key.startswith(each, autoescape=True) for each in prefixes))
        record = case((_HOLDS_A_PLACE & ~func.coalesce(is_known, False), _B.record))
        query = select(_B.change, _B.key, _B.reference, _HOLDS_A_PLACE, _B.resource_key, _B.starts, _B.ends, record)
        query = query.where(_B.change > since, _IN_SCOPE, *([] if since else [_HOLDS_A_PLACE])).order_by(_B.change)
        for *about, resource, start, end, stored in self._rows(query, today=today, **scope.parameters):
            interval = Interval(resource, start, end) if resource and not stored else None
            yield Held._make([*about, interval, stored and read_intent(stored)])

    def on_day(self, scope: Scope, day: int) -> list[Intent]:
        """The bookings that stand, and that begin on a day."""
        query = select(_B.record).where(_IN_SCOPE, _HOLDS_A_PLACE, _B.day == day, _B.record.is_not(None))
        return [read_intent(record) for (record,) in self._rows(query, today=day, **scope.parameters)]

    def held_by(self, scope: Scope, holder: str) -> int:
        """How many of the bookings that stand count against a person, a chat or an address."""
        own = holders.c.digest == holder, holders.c.until > time.time(), _B.status == "booked", _IN_SCOPE
        query = select(func.count()).select_from(holders.join(bookings)).where(*own)
        return self._rows(query, **scope.parameters)[0][0]

    def complete(self, scope: Scope, completed: Callable[[Intent], Intent]) -> None:
        """Writes those bookings again that have no words to be found by."""
        lacking = select(_B.key, _B.record).where(_IN_SCOPE, _B.words.is_(None), _B.record.is_not(None))
        while rows := self._rows(lacking.limit(500), **scope.parameters):
            changed = [completed(read_intent(record)).columns | {"which": key} for key, record in rows]
            with self._connections.transaction(LOCK) as db:
                db.execute(update(bookings).where(_B.key == bindparam("which"), _B.record.is_not(None)), changed)

    def cancel(self, db: Connection, booked: Intent) -> None:
        """Raises Stale if the booking has been moved or cancelled since it was read."""
        if db.scalar(select(_B.status).where(_B.key == booked.key)) != "booked":
            raise Stale
        self._close(db, booked.scope, booked.booking.reference, "cancelled")
        self.forget(db)

    def erase(self, db: Connection, made: Collection[Intent]) -> None:
        """Those of the ledger's own that are still to come are cancelled."""
        for each in made:
            stands = db.scalar(select(_B.status).where(_B.key == each.key)) == "booked"
            if stands and not each.by_backend and (each.past_at or inf) > time.time():
                self._close(db, each.scope, each.booking.reference, "cancelled")
            db.execute(update(bookings).where(_B.key == each.key).values(record=None, words=None))

    def forget(self, db: Connection) -> None:
        """What is left of deleted conversations, but for bookings that stand and operations that are not settled."""
        is_settled = _O.outcome.is_not(None) | _O.key.endswith(RECHECK)
        db.execute(delete(operations).where(is_settled, ~exists().where(conversations.c.id == _O.conversation)))
        is_over = (_B.status != "booked") | (_B.past_at < time.time())
        is_deleted = ~exists().where(conversations.c.id == _B.conversation)
        db.execute(update(bookings).where(is_over, is_deleted, _B.record.is_not(None)).values(record=None, words=None))
        is_erased = exists().where(_B.key == holders.c.booking, _B.record.is_(None))
        db.execute(delete(holders).where(is_erased | (holders.c.until < time.time())))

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
        if _OPERATION.run(db, {"which": intent.key}).fetchall():
            return False
        about = {"key": intent.key, "conversation": intent.conversation, "owner": intent.scope.owner}
        db.execute(_ADD_OPERATION, about | {"record": intent.record})
        return True

    def _settle(self, db: Connection, intent: Intent, outcome: Outcome) -> None:
        _SETTLE.run(db, {"which": intent.key, "outcome": _OUTCOME.dump_json(outcome).decode()})
        if outcome.status != "done":
            return
        if intent.operation.kind == "cancel":
            is_moved = intent.is_release and not intent.is_undoing
            self._close(db, intent.scope, intent.booking.reference, "moved" if is_moved else "cancelled")
            return
        if (old := intent.operation.replaces) and old.reference == outcome.reference:
            self._close(db, intent.scope, old.reference, "moved")
        booking = replace(intent.booking, reference=outcome.reference)
        booked = replace(intent, operation=Operation("book", booking, intent.operation.turn))
        row = {"key": intent.key, "conversation": intent.conversation, **intent.scope._asdict(), "status": "booked"}
        row |= {"reference": reference_key(outcome.reference), "change": db.scalar(_NEXT_CHANGE)}
        _ADD_BOOKING.run(db, row | booked.columns)
        if intent.holders:
            until = intent.past_at or intent.at + UNDATED_SECONDS
            db.execute(
                insert(holders), [{"booking": intent.key, "digest": each, "until": until} for each in intent.holders]
            )

    def _close(self, db: Connection, scope: Scope, reference: str, status: Status) -> None:
        changed = {"status": status, "change": db.scalar(_NEXT_CHANGE)}
        db.execute(_CLOSE, changed | scope.parameters | {"wanted": reference_key(reference)})

    def _new_reference(self) -> str:
        """Digits, which every recogniser and every keypad can give."""
        lowest = 10 ** (REFERENCE_DIGITS - 1)
        while True:
            reference = str(lowest + secrets.randbelow(9 * lowest))
            if not self._connections.prepared_rows(_ANY_WITH_REFERENCE, wanted=reference):
                return reference

    def _intents(self, *conditions: ColumnElement[bool]) -> Iterator[Intent]:
        return (read_intent(record) for (record,) in self._rows(select(_O.record).where(*conditions)))
