"""Conversations, and the agents that held them, in an SQLite file. docs/formats.md describes the tables."""

import copy
import hashlib
import json
import os
import secrets
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter

from askwise.dialogue.migration import upgraded_act
from askwise.store.connections import Connections, StoreError
from askwise.store.ledger import SCHEMA as LEDGER_SCHEMA
from askwise.store.ledger import Intent, Ledger, Status
from askwise.store.records import Channel, Conversation, Entry
from askwise.util.errors import AskwiseError

FORMAT = 2
APPLICATION = int.from_bytes(b"askw")
PAGE = 100  # conversations that are read or deleted at once, so that a long job never holds up a turn
ERASE_SECONDS = 3  # that a delete waits for other readers
TURN_BYTES = 64_000  # more than a turn writes
_OWNER = "ifnull(json_extract(record, '$.owner'), json_extract(record, '$.agent'))"
_SCHEMA = f"""
BEGIN;
CREATE TABLE versions (id TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE);
CREATE TABLE files (
    version TEXT NOT NULL REFERENCES versions ON DELETE CASCADE, name TEXT NOT NULL, content BLOB NOT NULL,
    PRIMARY KEY (version, name)
);
CREATE TABLE conversations (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, version TEXT NOT NULL REFERENCES versions,
    caller TEXT, began REAL NOT NULL, unused_until REAL, record TEXT NOT NULL
);
CREATE INDEX by_caller ON conversations (caller) WHERE caller IS NOT NULL;
CREATE INDEX unused ON conversations (unused_until) WHERE unused_until IS NOT NULL;
CREATE TABLE entries (
    conversation TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE, number INTEGER NOT NULL,
    turn_id TEXT, record TEXT NOT NULL, PRIMARY KEY (conversation, number)
);
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_CONVERSATION, _ENTRY = TypeAdapter(Conversation), TypeAdapter(Entry)


class NotErased(StoreError):
    """Conversations are deleted, but the file still has their text."""


def new_id() -> str:
    return secrets.token_hex(16)


def is_store_file(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def delete_from(stores: Iterable["Store"], ids: Collection[str], before: float | None) -> int:
    """A store whose text cannot be erased yet does not keep the others' conversations from being deleted."""
    count, faults = 0, []
    for store in stores:
        try:
            count += store.delete(ids=ids, before=before)
        except NotErased as fault:
            faults.append(fault)
    if faults:
        raise faults[0]
    return count


class Store:
    def __init__(self, path: Path, create: bool = False) -> None:
        self.path, self._erasing = path, path.with_name(f".{path.name}.erasing")
        self._owners: str | None = None  # as JSON
        if create:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not path.exists():  # closing any other handle on an open database would drop SQLite's locks
                os.close(os.open(path, os.O_CREAT, 0o600))
        if not path.is_file():
            raise AskwiseError(f"{path}: there is no store here. `askwise serve` makes one.")
        self._connections = Connections(path)
        self._rows, self.ledger = self._connections.rows, Ledger(self._connections)
        if create:
            with self._connections.writer() as db:
                if not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                    db.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")
        ((application, version),) = self._rows("SELECT * FROM pragma_application_id, pragma_user_version")
        if application != APPLICATION:
            raise AskwiseError(f"{path}: this is not a store of askwise's. Give another path.")
        if version > FORMAT:
            raise AskwiseError(
                f"{path}: format {version} is newer than this askwise reads ({FORMAT}). Upgrade askwise."
            )
        if create and not self.ledger.exists:  # an earlier askwise could not read what a server will now write
            with self._connections.writer() as db:
                db.executescript(f"BEGIN; {LEDGER_SCHEMA} PRAGMA user_version = {FORMAT}; COMMIT")
        with suppress(StoreError):
            self.erase()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connections.close()

    def of(self, owners: Collection[str] | None) -> Self:
        """The same store, in which only the conversations of these owners are read and deleted."""
        view = copy.copy(self)
        view._owners = None if owners is None else json.dumps([*owners])
        return view

    def owners(self, having: bytes | None = None) -> list[str]:
        """All, or those that have had a version with a file of this content."""
        versions = "?1 IS NULL OR version IN (SELECT version FROM files WHERE content = ?1)"
        query = f"SELECT DISTINCT {_OWNER} FROM conversations WHERE {versions}"
        return [owner for (owner,) in self._rows(query, having)]

    def check(self) -> None:
        """That a turn could be stored now. A write within the last second is proof enough."""
        if (written_at := self._connections.written_at) is None or time.monotonic() - written_at > 1:
            with self._connections.transaction() as db:
                db.execute("INSERT INTO versions VALUES ('', '')")
                db.execute("INSERT INTO files VALUES ('', '', randomblob(?))", (TURN_BYTES,))
                db.execute("DELETE FROM versions WHERE id = ''")

    def keep_version(self, files: Mapping[str, bytes]) -> str:
        """Copy a saved agent or policy, unless the store has it. Returns its id."""
        digest = hashlib.sha256(b"".join(hashlib.sha256(files[name]).digest() for name in sorted(files))).hexdigest()
        with self._connections.transaction() as db:
            if found := db.execute("SELECT id FROM versions WHERE digest = ?", (digest,)).fetchall():
                return found[0][0]
            db.execute("INSERT INTO versions VALUES (?, ?)", (version := new_id(), digest))
            db.executemany("INSERT INTO files VALUES (?, ?, ?)", [(version, *each) for each in files.items()])
        return version

    @contextmanager
    def unpacked(self, version: str) -> Iterator[Path]:
        """A folder with the files of a version. It is empty if there is no such version."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name).resolve()
            for file, content in self._rows("SELECT name, content FROM files WHERE version = ?", version):
                if not (path := (folder / file).resolve()).is_relative_to(folder):
                    raise StoreError(f"{self.path}: the file name {file!r} is damaged. Restore the store.")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            yield folder

    def begin(self, new: Conversation) -> Conversation:
        """Returns the caller's open conversation in place of the new one, if there is one."""
        with self._connections.transaction() as db:
            if new.caller and (earlier := self.latest(new.caller)) and earlier.status == "open":
                return earlier
            db.execute("DELETE FROM conversations WHERE unused_until < ?", (time.time(),))
            db.execute(
                "INSERT INTO conversations VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (new.id, new.version, new.caller, new.began, new.expires, _dump(_CONVERSATION, new)),
            )
        return new

    def update(self, before: Conversation, after: Conversation, entry: Entry | None, turn_id: str | None) -> bool:
        """False, and nothing is written, if somebody else has changed the conversation since `before` was read."""
        with self._connections.transaction() as db:
            changed = db.execute(
                "UPDATE conversations SET record = ?, unused_until = NULL WHERE id = ? "
                "AND ifnull(json_extract(record, '$.turns'), 0) = ? "
                "AND json_extract(record, '$.ending') IS ? AND json_extract(record, '$.success') IS ? "
                "AND json_extract(record, '$.operation') IS ?",
                (_dump(_CONVERSATION, after), before.id, before.turns, before.ending, before.success, before.operation),
            )
            if not changed.rowcount:
                return False
            if entry:
                row = after.id, entry.number, turn_id, _dump(_ENTRY, entry)
                db.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", row)
        return True

    def conversation(self, id: str) -> Conversation | None:
        return next((each for _, each in self._select("id = ?", id)), None)

    def latest(self, caller: str) -> Conversation | None:
        return next((each for _, each in self._select("caller = ? ORDER BY number DESC LIMIT 1", caller)), None)

    def newest(self, count: int, before: str | None = None) -> list[Conversation]:
        """Those that were used, from the latest back, or from just before the one with this id."""
        bound = "ifnull((SELECT number FROM conversations WHERE id = ?), 1e18)"
        clause = f"unused_until IS NULL AND number < {bound} ORDER BY number DESC LIMIT ?"
        return [each for _, each in self._select(clause, before, count)]

    def everything(self, *channels: Channel) -> Iterator[tuple[Conversation, list[Entry]]]:
        """Every conversation that has a turn or was ended, of these channels or of all, oldest first."""
        last = 0
        while page := self._select("number > ? ORDER BY number LIMIT ?", last, PAGE):
            for _, conversation in page:
                if (conversation.turns or conversation.ending) and (not channels or conversation.channel in channels):
                    yield conversation, self.entries(conversation)
            last = page[-1][0]

    def entries(self, conversation: Conversation) -> list[Entry]:
        query = "SELECT record FROM entries WHERE conversation = ? AND number <= ? ORDER BY number"
        return [_read_entry(record) for (record,) in self._rows(query, conversation.id, conversation.turns)]

    def delivered(self, conversation: Conversation, turn_id: str) -> Entry | None:
        rows = self._rows("SELECT record FROM entries WHERE conversation = ? AND turn_id = ?", conversation.id, turn_id)
        return _read_entry(rows[0][0]) if rows else None

    def bookings(self) -> list[tuple[Status, Intent]]:
        return self.ledger.everything(None if self._owners is None else json.loads(self._owners))

    def cancel(self, booked: Intent) -> None:
        """For the operator. If its conversation has been deleted, the booking's details go now."""
        with self._connections.transaction() as db:
            self._erasing.touch(0o600)
            self.ledger.cancel(db, booked)
        self.erase()

    def delete(self, *, ids: Collection[str] = (), caller: str | None = None, before: float | None = None) -> int:
        """Those with these ids, or of this caller, or that began before this time. Their bytes are overwritten."""
        which = "(id IN (SELECT value FROM json_each(?)) OR caller = ? OR began < ?)"
        query = f"SELECT id FROM conversations WHERE {which} AND {self._is_owned}"
        found, count = self._rows(query, json.dumps([*ids]), caller, before, self._owners), 0
        for start in range(0, len(found), PAGE):
            with self._connections.transaction() as db:
                began = time.monotonic()
                self._erasing.touch(0o600)
                count += db.executemany("DELETE FROM conversations WHERE id = ?", found[start : start + PAGE]).rowcount
            time.sleep(time.monotonic() - began)  # so that turns get their share of the lock
        if self.ledger.exists:
            with self._connections.transaction() as db:
                self._erasing.touch(0o600)
                self.ledger.forget(db)
        deadline = time.monotonic() + ERASE_SECONDS
        while not self.erase():
            if time.monotonic() > deadline:
                raise NotErased(
                    f"The conversations are gone from the store, but their text is still in its files, since another "
                    f"program is reading {self.path.name}. Close that program. A running server then erases the text, "
                    "and so does the next command on the store."
                )
            time.sleep(0.05)
        return count

    def erase(self) -> bool:
        """Rid the files of deleted text. False if a reader still sees the store as it was."""
        if not self._erasing.exists():
            return True
        with self._connections.writer() as db:
            db.execute("PRAGMA busy_timeout = 20")  # while it waits, no turn can be stored
            ((is_busy, _, _),) = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            if not is_busy:
                self._erasing.unlink(missing_ok=True)
        return not is_busy

    @property
    def _is_owned(self) -> str:
        """A condition that takes `_owners` as its value."""
        return "? IS NULL" if self._owners is None else f"{_OWNER} IN (SELECT value FROM json_each(?))"

    def _select(self, clause: str, *values: Any) -> list[tuple[int, Conversation]]:
        query = f"SELECT number, record FROM conversations WHERE {self._is_owned} AND {clause}"
        return [
            (number, _CONVERSATION.validate_json(text)) for number, text in self._rows(query, self._owners, *values)
        ]


def _read_entry(record: str) -> Entry:
    """A store may hold entries of format 1, whose turn had one act, beside later ones."""
    data = json.loads(record)
    if (turn := data.get("turn")) and turn.get("act") and "acts" not in turn:
        turn["acts"] = [upgraded_act(turn["act"])]
    return _ENTRY.validate_python(data)


def _dump(adapter: TypeAdapter[Any], record: Any) -> str:
    return adapter.dump_json(record, exclude_defaults=True).decode()
