"""The SQLite file. Any number of threads and processes can share it. docs/formats.md describes the tables."""

import hashlib
import json
import os
import secrets
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock
from pydantic import TypeAdapter

from askwise.dialogue.migration import upgraded_act
from askwise.store.records import Channel, Conversation, Entry
from askwise.util.errors import AskwiseError

FORMAT = 2
APPLICATION = int.from_bytes(b"askw")
WAIT_SECONDS = 10  # for another process that is writing
PAGE = 100  # conversations that are read at once, so that a long read never holds up a turn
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


class StoreError(AskwiseError):
    """The file cannot be read or written just now."""


def new_id() -> str:
    return secrets.token_hex(16)


def setting_up(store: Path) -> FileLock:
    """Held while the store or a file beside it is first made."""
    return FileLock(store.with_name(f".{store.name}.lock"))


class Store:
    def __init__(self, path: Path, create: bool = False) -> None:
        self.path, self._lock = path, threading.RLock()
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():  # closing any other handle on an open database would drop SQLite's locks
                os.close(os.open(path, os.O_CREAT, 0o600))
        if not path.is_file():
            raise AskwiseError(f"{path}: there is no store here. `askwise serve` makes one.")
        with self._guarded():
            self._db = sqlite3.connect(path, WAIT_SECONDS, isolation_level=None, check_same_thread=False)
            if create:
                with setting_up(path):
                    if not self._db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                        self._db.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")
            ((application, version),) = self._rows("SELECT * FROM pragma_application_id, pragma_user_version")
            self._db.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        if application != APPLICATION:
            raise AskwiseError(f"{path}: this is not a store of askwise's. Give another path.")
        if version > FORMAT:
            raise AskwiseError(
                f"{path}: format {version} is newer than this askwise reads ({FORMAT}). Upgrade askwise."
            )
        if create and version < FORMAT:  # an earlier askwise could not read what a server will now write
            self._rows(f"PRAGMA user_version = {FORMAT}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._db.close()

    def check(self) -> None:
        self._rows("SELECT 1 FROM versions LIMIT 1")

    def keep_version(self, files: Mapping[str, bytes]) -> str:
        """Copy a saved agent or policy, unless the store has it. Returns its id."""
        digest = hashlib.sha256(b"".join(hashlib.sha256(files[name]).digest() for name in sorted(files))).hexdigest()
        with self._writing():
            if found := self._rows("SELECT id FROM versions WHERE digest = ?", digest):
                return found[0][0]
            self._db.execute("INSERT INTO versions VALUES (?, ?)", (version := new_id(), digest))
            self._db.executemany("INSERT INTO files VALUES (?, ?, ?)", [(version, *each) for each in files.items()])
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
        with self._writing():
            if new.caller and (earlier := self.latest(new.caller)) and earlier.status == "open":
                return earlier
            self._db.execute("DELETE FROM conversations WHERE unused_until < ?", (time.time(),))
            self._db.execute(
                "INSERT INTO conversations VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (new.id, new.version, new.caller, new.began, new.expires, _dump(_CONVERSATION, new)),
            )
        return new

    def update(self, before: Conversation, after: Conversation, entry: Entry | None, turn_id: str | None) -> bool:
        """False, and nothing is written, if somebody else has changed the conversation since `before` was read."""
        with self._writing():
            changed = self._db.execute(
                "UPDATE conversations SET record = ?, unused_until = NULL WHERE id = ? "
                "AND ifnull(json_extract(record, '$.turns'), 0) = ? "
                "AND json_extract(record, '$.ending') IS ? AND json_extract(record, '$.success') IS ?",
                (_dump(_CONVERSATION, after), before.id, before.turns, before.ending, before.success),
            )
            if not changed.rowcount:
                return False
            if entry:
                row = after.id, entry.number, turn_id, _dump(_ENTRY, entry)
                self._db.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", row)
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

    def delete(self, *, id: str | None = None, caller: str | None = None, before: float | None = None) -> int:
        """Those with this id, or of this caller, or that began before this time. Their bytes are overwritten."""
        with self._writing():
            count = self._db.execute(
                "DELETE FROM conversations WHERE id = ? OR caller = ? OR began < ?", (id, caller, before)
            ).rowcount
        if count:
            self._rows("PRAGMA wal_checkpoint(TRUNCATE)")
        return count

    def _select(self, clause: str, *values: Any) -> list[tuple[int, Conversation]]:
        rows = self._rows(f"SELECT number, record FROM conversations WHERE {clause}", *values)
        return [(number, _CONVERSATION.validate_json(record)) for number, record in rows]

    def _rows(self, query: str, *values: Any) -> list[Any]:
        with self._guarded():
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._guarded(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            raise StoreError(f"{self.path}: {error}. Check the file, its permissions and the free space.") from None


def _read_entry(record: str) -> Entry:
    """A store may hold entries of format 1, whose turn had one act, beside later ones."""
    data = json.loads(record)
    if (turn := data.get("turn")) and turn.get("act") and "acts" not in turn:
        turn["acts"] = [upgraded_act(turn["act"])]
    return _ENTRY.validate_python(data)


def _dump(adapter: TypeAdapter[Any], record: Any) -> str:
    return adapter.dump_json(record, exclude_defaults=True).decode()
