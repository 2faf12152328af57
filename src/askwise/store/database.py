"""Conversations, and the agents that held them, in SQLite or PostgreSQL."""

import copy
import hashlib
import secrets
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from sqlalchemy import ColumnElement, bindparam, delete, insert, or_, select

from askwise.store.connections import Connections, NotErased, StoreError
from askwise.store.desk import Desk
from askwise.store.guesses import Guesses
from askwise.store.hashes import store_hasher
from askwise.store.intents import Intent
from askwise.store.ledger import LOCK, Ledger
from askwise.store.postgresql import PostgreSql, is_url
from askwise.store.prepared import Prepared
from askwise.store.records import CHANNELS, Channel, Conversation, Entry, read_conversation, read_entry, to_record
from askwise.store.rows import progress_of, replace_record, stored_progress
from askwise.store.sqlite import SqliteFile
from askwise.store.summaries import Summaries, SummaryPart
from askwise.store.tables import conversations, entries, files, summaries, versions
from askwise.upgrades.callers import UNKEYED, key_callers
from askwise.util.hashing import Hasher

PAGE = 100  # conversations that are read or deleted at once, so that a long job never holds up a turn
ERASE_SECONDS = 3  # that a delete waits for other readers
TURN_BYTES = 64_000  # more than a turn writes
# Every turn runs these, and building one takes longer than running it.
_BY_ID = Prepared(select(conversations.c.record).where(conversations.c.id == bindparam("id")))
_OF_CALLER = select(conversations.c.record).where(conversations.c.caller == bindparam("caller"))
_LATEST = Prepared(_OF_CALLER.order_by(conversations.c.number.desc()).limit(1))
_OF_CONVERSATION = select(entries.c.record).where(entries.c.conversation == bindparam("id"))
_ENTRIES = Prepared(_OF_CONVERSATION.where(entries.c.number <= bindparam("turns")).order_by(entries.c.number))
_DELIVERED = Prepared(_OF_CONVERSATION.where(entries.c.turn_id == bindparam("turn_id")))
_ADD_CONVERSATION, _ADD_ENTRY = insert(conversations), Prepared(insert(entries))
_UNUSED = select(conversations.c.id).where(conversations.c.unused_until < bindparam("now"))
_DROP_UNUSED = delete(conversations).where(conversations.c.id.in_(_UNUSED.with_for_update(skip_locked=True)))


def new_id() -> str:
    return secrets.token_hex(16)


def delete_from(stores: Iterable["Store"], ids: Collection[str], before: float | None) -> int:
    """A store whose text cannot be erased yet does not keep the others' conversations from being deleted."""
    count, faults = 0, []
    for store in stores:
        try:
            count += store.delete([*(each.id for each in store.conversations([*ids])), *store.chosen(before=before)])
        except NotErased as fault:
            faults.append(fault)
    if faults:
        raise faults[0]
    return count


class Store:
    def __init__(self, place: Path | str, create: bool = False, home: Path | None = None) -> None:
        """`place` is a file or a database's address. A server may keep a database's secret in its `home`."""
        self.path, self._home = None if is_url(place) else Path(place).expanduser(), home
        self.connections: Connections = SqliteFile(self.path, create) if self.path else PostgreSql(str(place), create)
        self.connections.upgrade()
        self._rows, self.ledger = self.connections.rows, Ledger(self.connections)
        self._owners: Collection[str] | None = None
        self.summaries, self.desk = Summaries(self.connections, None), Desk(self.connections, None, ())
        self.guesses = Guesses(self.connections)
        if (self.path or home) and self.connections.is_writable and self._rows(UNKEYED.limit(1)):
            with self.connections.transaction("tables") as db:
                self.connections.before_deleting()
                key_callers(db, self.hasher.marked)
        with suppress(StoreError):
            self.connections.erase()

    @cached_property
    def hasher(self) -> Hasher:
        return store_hasher(self.connections, self.path, self._home)

    def hashes_of(self, sender: str) -> list[str]:
        """Those that a sender or a call has on any channel."""
        return [self.hasher.of(channel, sender) for channel in CHANNELS]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connections.close()

    def of(self, owners: Collection[str] | None, domains: Collection[str] = ()) -> Self:
        """Returns a view in which only the conversations of these owners are read and deleted.

        Its desk also has the bookings that others have made for domains of these names.
        """
        view = copy.copy(self)
        view._owners, view.summaries = owners, Summaries(self.connections, owners)
        view.desk = Desk(self.connections, owners, domains)
        return view

    def check(self) -> None:
        """Raises an error unless a turn could be stored now. A write within the last second is proof enough."""
        if (written_at := self.connections.written_at) is None or time.monotonic() - written_at > 1:
            with self.connections.transaction() as db:
                db.execute(insert(versions).values(id=(trial := new_id()), digest=trial))
                db.execute(insert(files).values(version=trial, name="", content=secrets.token_bytes(TURN_BYTES)))
                db.execute(delete(versions).where(versions.c.id == trial))

    def keep_version(self, parts: Mapping[str, bytes]) -> str:
        """Copy a saved agent or policy, unless the store has it. Returns its id."""
        digest = hashlib.sha256(b"".join(hashlib.sha256(parts[name]).digest() for name in sorted(parts))).hexdigest()
        with self.connections.transaction("versions") as db:
            if found := db.scalar(select(versions.c.id).where(versions.c.digest == digest)):
                return found
            db.execute(insert(versions).values(id=(version := new_id()), digest=digest))
            db.execute(insert(files), [{"version": version, "name": name, "content": parts[name]} for name in parts])
        return version

    @contextmanager
    def unpacked(self, version: str) -> Iterator[Path]:
        """Gives a folder with the files of a version. It is empty if there is no such version."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name).resolve()
            for file, content in self._rows(select(files.c.name, files.c.content).where(files.c.version == version)):
                if not (path := (folder / file).resolve()).is_relative_to(folder):
                    raise StoreError(f"{self.connections.name}: the file name {file!r} is damaged. Restore the store.")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            yield folder

    def begin(self, new: Conversation) -> Conversation:
        """Returns the caller's open conversation in place of the new one, if there is one."""
        with self.connections.transaction(new.caller) as db:
            if new.caller and (earlier := self._latest(new.caller)) and earlier.status == "open":
                return earlier
            db.execute(_DROP_UNUSED, {"now": time.time()})
            row = {"id": new.id, "version": new.version, "caller": new.caller, "began": new.began}
            db.execute(_ADD_CONVERSATION, row | {"unused_until": new.expires, "record": to_record(new)})
        return new

    def update(
        self, before: Conversation, after: Conversation, summary: SummaryPart, entry: Entry | None, turn_id: str | None
    ) -> bool:
        """Returns False and writes nothing if somebody else has changed the conversation since `before` was read."""
        record, entry_record = to_record(after), entry and to_record(entry)
        with self.connections.transaction() as db:
            if stored_progress(db, before.id) != progress_of(before):
                return False
            replace_record(db, after.id, record)
            if entry:
                row = {"conversation": after.id, "number": entry.number, "turn_id": turn_id, "record": entry_record}
                _ADD_ENTRY.run(db, row)
            self.summaries.write(db, after, summary)
        return True

    def conversation(self, id: str) -> Conversation | None:
        return next(self._owned(self.connections.prepared_rows(_BY_ID, id=id)), None)

    def latest(self, channel: Channel, sender: str) -> Conversation | None:
        return self._latest(self.hasher.of(channel, sender))

    def _latest(self, caller: str) -> Conversation | None:
        return next(self._owned(self.connections.prepared_rows(_LATEST, caller=caller)), None)

    def conversations(self, ids: list[str]) -> list[Conversation]:
        """Returns the conversations with these ids that are still there, in the same order."""
        found = {each.id: each for each in self._select(conversations.c.id.in_(ids))}
        return [found[id] for id in ids if id in found]

    def everything(self, *channels: Channel) -> Iterator[tuple[Conversation, list[Entry]]]:
        """Yields every conversation that has a turn or was ended, of these channels or of all, oldest first."""
        for conversation in self._select():
            if (conversation.turns or conversation.ending) and (not channels or conversation.channel in channels):
                yield conversation, self.entries(conversation)

    def entries(self, conversation: Conversation) -> list[Entry]:
        return [
            read_entry(record)
            for (record,) in self.connections.prepared_rows(_ENTRIES, id=conversation.id, turns=conversation.turns)
        ]

    def delivered(self, conversation: Conversation, turn_id: str) -> Entry | None:
        rows = self.connections.prepared_rows(_DELIVERED, id=conversation.id, turn_id=turn_id)
        return read_entry(rows[0][0]) if rows else None

    def cancel(self, booked: Intent) -> None:
        """Cancels a booking for the operator. If its conversation has been deleted, its details go now."""
        with self.connections.transaction(LOCK) as db:
            self.connections.before_deleting()
            self.ledger.cancel(db, booked)
        self.connections.erase()

    def chosen(
        self,
        callers: Collection[str] = (),
        label: str | None = None,
        before: float | None = None,
        sources: Collection[str] = (),
    ) -> list[str]:
        """The ids of the conversations with any of these, and of those that began before this time."""
        own = conversations.c
        which = [own.caller.in_(callers), *(own.record.contains(each, autoescape=True) for each in sources)]
        if label:
            which.append(own.id.in_(select(summaries.c.conversation).where(summaries.c.label == label)))
        if before is not None:
            which.append(own.began < before)
        return [each.id for each in self._select(or_(*which))]

    def delete(self, ids: Collection[str]) -> int:
        """Their text is overwritten, as far as the database allows. Returns how many there were."""
        found, count = [*dict.fromkeys(ids)], 0
        for start in range(0, len(found), PAGE):
            with self.connections.transaction() as db:
                began, some = time.monotonic(), found[start : start + PAGE]
                self.connections.before_deleting()
                count += db.execute(delete(conversations).where(conversations.c.id.in_(some))).rowcount
            time.sleep(time.monotonic() - began)  # so that turns get their share of the lock
        with self.connections.transaction(LOCK) as db:
            self.connections.before_deleting()
            self.ledger.forget(db)
        deadline = time.monotonic() + ERASE_SECONDS
        while not self.connections.erase():
            if time.monotonic() > deadline:
                raise NotErased(
                    "The conversations are gone from the store, but their text is still in its files, since another "
                    f"program is reading {Path(self.connections.name).name}. Close that program. A running server "
                    "then erases the text, and so does the next command on the store."
                )
            time.sleep(0.05)
        return count

    def _select(self, *conditions: ColumnElement[bool]) -> Iterator[Conversation]:
        """Yields the oldest first, and reads a page at a time."""
        number, last = conversations.c.number, 0
        query = select(conversations.c.record, number).where(number > bindparam("last"), *conditions)
        while page := self._rows(query.order_by(number).limit(PAGE), last=last):
            yield from self._owned(page)
            last = page[-1].number

    def _owned(self, rows: Iterable[Any]) -> Iterator[Conversation]:
        found = (read_conversation(record) for record, *_ in rows)
        return (each for each in found if self._owners is None or each.owned_by in self._owners)
