"""The store's bookings, and the operations that make and cancel them. docs/formats.md describes the tables."""

import hashlib
import secrets
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from askwise.dialogue.bookings import Outcome
from askwise.dialogue.lookup import reference_key
from askwise.dialogue.state import Booking, Operation
from askwise.store.connections import Connections
from askwise.store.records import Conversation

REFERENCE_DIGITS = 8
GUESS_SECONDS, REFERENCE_GUESSES, DETAIL_GUESSES = 3600, 5, 10  # wrong ones, for one reference and for one detail
SCHEMA = """
CREATE TABLE IF NOT EXISTS operations (
    key TEXT PRIMARY KEY, conversation TEXT NOT NULL, owner TEXT NOT NULL, record TEXT NOT NULL, outcome TEXT,
    tries INTEGER NOT NULL DEFAULT 0, leased_until REAL NOT NULL DEFAULT 0, retry_at REAL NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS unsettled ON operations (retry_at) WHERE outcome IS NULL;
CREATE TABLE IF NOT EXISTS bookings (
    key TEXT PRIMARY KEY, conversation TEXT NOT NULL, owner TEXT NOT NULL, domain TEXT NOT NULL,
    reference TEXT NOT NULL, status TEXT NOT NULL, change INTEGER NOT NULL, last_day INTEGER, past_at REAL, record TEXT
);
CREATE INDEX IF NOT EXISTS by_change ON bookings (change);
CREATE INDEX IF NOT EXISTS by_reference ON bookings (reference);
CREATE TABLE IF NOT EXISTS guesses (digest TEXT NOT NULL, at REAL NOT NULL);
CREATE INDEX IF NOT EXISTS by_digest ON guesses (digest);
"""
_NEXT_CHANGE = "(SELECT ifnull(max(change), 0) + 1 FROM bookings)"
_IN_BOOK = "(domain = ? OR owner = ?)"
_IS_DELETED = "conversation NOT IN (SELECT id FROM conversations)"
Status = Literal["booked", "moved", "cancelled", "unknown"]


class Stale(Exception):
    """What a turn was worked out from has changed, so it has to be worked out again."""


class Book(NamedTuple):
    """Agents share their bookings if their domains have one name. A folder keeps its own under any name."""

    domain: str
    owner: str


@dataclass(frozen=True)
class Intent:
    """An operation, with all that is needed to finish it when its conversation is gone."""

    key: str
    operation: Operation
    conversation: str
    book: Book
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


class Ledger:
    def __init__(self, connections: Connections) -> None:
        self._connections, self._rows = connections, connections.rows

    @property
    def exists(self) -> bool:
        """A store that was last served by an earlier askwise has none."""
        return bool(self._rows("SELECT 1 FROM sqlite_master WHERE name = 'bookings'"))

    def decide(self, conversation: Conversation, intent: Intent, has_room: Callable[[], bool]) -> Outcome:
        """Takes or frees the place in one transaction. A move keeps its reference."""
        with self._connections.transaction() as db:
            if not self._record(db, conversation, intent):
                return self.outcome(intent.key)
            old = intent.operation.replaces
            if intent.operation.kind == "cancel":
                outcome = Outcome("done")
            elif not has_room():
                outcome = Outcome("refused")
            else:
                is_moved = old and self.standing(intent.book, old.reference, intent.day)
                outcome = Outcome("done", old.reference if old and is_moved else self._new_reference())
            self._settle(db, intent, outcome)
        return outcome

    def intend(self, conversation: Conversation, intent: Intent) -> None:
        """Before a backend is called."""
        with self._connections.transaction() as db:
            self._record(db, conversation, intent)

    def lease(self, key: str, seconds: float) -> bool:
        """The right to call the backend for an operation, so that no two calls have one key at the same time."""
        query = "UPDATE operations SET leased_until = ?, tries = tries + 1 "
        query += "WHERE key = ? AND outcome IS NULL AND leased_until <= ?"
        with self._connections.transaction() as db:
            return bool(db.execute(query, (time.time() + seconds, key, time.time())).rowcount)

    def postpone(self, key: str, longest: float) -> None:
        """Ends the lease. Each wait is twice the last."""
        query = "UPDATE operations SET leased_until = 0, retry_at = ? + min(1 << min(tries - 1, 30), ?) WHERE key = ?"
        with self._connections.transaction() as db:
            db.execute(query, (time.time(), longest, key))

    def settle(self, intent: Intent, outcome: Outcome, follow_up: Intent | None) -> None:
        with self._connections.transaction() as db:
            if self.outcome(intent.key).status == "unknown":
                self._settle(db, intent, outcome)
                if follow_up:
                    self._insert(db, follow_up)

    def intent(self, key: str) -> Intent | None:
        return next(self._intents("key = ?", key), None)

    def outcome(self, key: str) -> Outcome:
        rows = self._rows("SELECT outcome FROM operations WHERE key = ? AND outcome IS NOT NULL", key)
        return _OUTCOME.validate_json(rows[0][0]) if rows else Outcome("unknown")

    def due(self) -> list[Intent]:
        """To be tried again."""
        return [*self._intents("outcome IS NULL AND retry_at <= ?1 AND leased_until <= ?1", time.time())]

    def refused_releases(self, book: Book, today: int) -> list[Intent]:
        """Moves that have left their caller with two bookings."""
        refused = "json_extract(outcome, '$[0]') = 'refused' AND json_extract(record, '$.is_release')"
        return [each for each in self._intents(refused) if self.standing(book, each.booking.reference, today)]

    def standing(self, book: Book, reference: str, today: int) -> list[Intent]:
        """The booking with this reference in any spelling, unless it is past."""
        query = f"SELECT record FROM bookings WHERE reference = ? AND {_IN_BOOK} AND status = 'booked' "
        query += "AND record IS NOT NULL AND ifnull(last_day >= ?, 1)"
        return [_INTENT.validate_json(each) for (each,) in self._rows(query, reference_key(reference), *book, today)]

    def changes(self, book: Book, since: int, today: int) -> list[tuple[int, str, Intent | None]]:
        """After a change's number, in order: the number, the booking's key, and the booking if it holds a place."""
        query = "SELECT change, key, iif(status = 'booked' AND ifnull(last_day >= ?, 1), record, NULL) FROM bookings "
        query += f"WHERE change > ? AND {_IN_BOOK} ORDER BY change"
        rows = self._rows(query, today, since, *book)
        return [(change, key, record and _INTENT.validate_json(record)) for change, key, record in rows]

    def everything(self, owners: Collection[str] | None) -> list[tuple[Status, Intent]]:
        """The oldest first. A booking that is being made or cancelled is `unknown`."""
        if not self.exists:
            return []
        rows = self._rows("SELECT status, record FROM bookings WHERE record IS NOT NULL")
        found: list[tuple[Status, Intent]] = [(status, _INTENT.validate_json(record)) for status, record in rows]
        found += [("unknown", each) for each in self._intents("outcome IS NULL")]
        owned = (each for each in found if owners is None or each[1].book.owner in owners)
        return sorted(owned, key=lambda each: each[1].at)

    def cancel(self, db: sqlite3.Connection, booked: Intent) -> None:
        self._close(db, booked.book, booked.booking.reference, "cancelled")
        self.forget(db)

    def forget(self, db: sqlite3.Connection) -> None:
        """What is left of deleted conversations, but for bookings that stand and operations that are not settled."""
        db.execute(f"DELETE FROM operations WHERE outcome IS NOT NULL AND {_IS_DELETED}")
        is_over = "(status != 'booked' OR past_at < ?)"
        query = f"UPDATE bookings SET record = NULL WHERE record IS NOT NULL AND {is_over} AND {_IS_DELETED}"
        db.execute(query, (time.time(),))

    def may_guess(self, reference: str, details: Mapping[str, str]) -> bool:
        query, since = "SELECT count(*) FROM guesses WHERE digest = ? AND at > ?", time.time() - GUESS_SECONDS
        return all(self._rows(query, digest, since)[0][0] < most for digest, most in _guessed(reference, details))

    def note_guess(self, reference: str, details: Mapping[str, str]) -> None:
        with self._connections.transaction() as db:
            db.execute("DELETE FROM guesses WHERE at < ?", (time.time() - GUESS_SECONDS,))
            db.executemany(
                "INSERT INTO guesses VALUES (?, ?)", [(each, time.time()) for each, _ in _guessed(reference, details)]
            )

    def _record(self, db: sqlite3.Connection, conversation: Conversation, intent: Intent) -> bool:
        """Marks the conversation, so that no other turn can be stored in ignorance of it. False if it is not new."""
        marked = db.execute(
            "UPDATE conversations SET record = json_set(record, '$.operation', ?1), unused_until = NULL WHERE id = ?2 "
            "AND ifnull(json_extract(record, '$.turns'), 0) = ?3 AND json_extract(record, '$.ending') IS NULL "
            "AND ifnull(json_extract(record, '$.operation'), ?1) = ?1",
            (intent.key, conversation.id, conversation.turns),
        )
        if not marked.rowcount:
            raise Stale
        return self._insert(db, intent)

    def _insert(self, db: sqlite3.Connection, intent: Intent) -> bool:
        query = "INSERT OR IGNORE INTO operations (key, conversation, owner, record) VALUES (?, ?, ?, ?)"
        row = intent.key, intent.conversation, intent.book.owner, _INTENT.dump_json(intent).decode()
        return bool(db.execute(query, row).rowcount)

    def _settle(self, db: sqlite3.Connection, intent: Intent, outcome: Outcome) -> None:
        db.execute(
            "UPDATE operations SET outcome = ? WHERE key = ?", (_OUTCOME.dump_json(outcome).decode(), intent.key)
        )
        if outcome.status != "done":
            return
        if intent.operation.kind == "cancel":
            self._close(db, intent.book, intent.booking.reference, "cancelled")
            return
        if (old := intent.operation.replaces) and old.reference == outcome.reference:
            self._close(db, intent.book, old.reference, "moved")
        booking = intent.booking._replace(reference=outcome.reference)
        record = _INTENT.dump_json(replace(intent, operation=Operation("book", booking, intent.operation.turn)))
        about = intent.key, intent.conversation, intent.book.owner, intent.book.domain, reference_key(outcome.reference)
        query = f"INSERT INTO bookings VALUES (?, ?, ?, ?, ?, 'booked', {_NEXT_CHANGE}, ?, ?, ?)"
        db.execute(query, (*about, intent.last_day, intent.past_at, record.decode()))

    def _close(self, db: sqlite3.Connection, book: Book, reference: str, status: Status) -> None:
        query = f"UPDATE bookings SET status = ?, change = {_NEXT_CHANGE} "
        query += f"WHERE reference = ? AND {_IN_BOOK} AND status = 'booked'"
        db.execute(query, (status, reference_key(reference), *book))

    def _new_reference(self) -> str:
        """Digits, which every recogniser and every keypad can give."""
        lowest = 10 ** (REFERENCE_DIGITS - 1)
        while True:
            reference = str(lowest + secrets.randbelow(9 * lowest))
            if not self._rows("SELECT 1 FROM bookings WHERE reference = ?", reference):
                return reference

    def _intents(self, condition: str, *values: Any) -> Iterator[Intent]:
        rows = self._rows(f"SELECT record FROM operations WHERE {condition}", *values)
        return (_INTENT.validate_json(record) for (record,) in rows)


def _guessed(reference: str, details: Mapping[str, str]) -> list[tuple[str, int]]:
    """A hash of each part, and how often it may be part of a wrong guess."""
    parts = [(f"reference {reference_key(reference)}", REFERENCE_GUESSES)]
    parts += [(f"{role} {reference_key(value)}", DETAIL_GUESSES) for role, value in details.items()]
    return [(hashlib.sha256(part.encode(errors="replace")).hexdigest(), most) for part, most in parts]
