"""Moves a store of format 1 out of its agent's folder, and enters it in the folder index.

Format 1 kept a store in an agent's folder, and a pointer to it in the folders that were served with that one.
"""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Protocol

from askwise.util.errors import AskwiseError
from askwise.util.files import is_sqlite_file, sync_folder

STORE_FILE, LOCK_FILE, POINTER_FILE = "conversations.sqlite", ".conversations.sqlite.lock", "conversations.path"
RECORD_FILES = "agent.json", "policy.json"
# A conversation of format 1 has no owner, and goes by the name that its folder was served under.
_OWNERS = """
    SELECT coalesce(json_extract(record, '$.owner'), json_extract(record, '$.agent')) AS owner,
           max(version IN (SELECT version FROM files WHERE content = ?))
    FROM conversations GROUP BY owner ORDER BY min(number)
"""


class IndexFunctions(Protocol):
    """The functions of `store/index.py` that are needed here. The caller passes that module."""

    def add_link(self, folder: Path, store: Path, owner: str) -> None: ...
    def plan_move(self, folder: Path) -> Path: ...
    def moved_store(self, folder: Path) -> Path | None: ...


def upgrade_folder(folder: Path, index: IndexFunctions) -> list[tuple[Path, str]]:
    """Moves out the store that a folder holds or points to.

    Returns each such store with the folder's owner in it, since an index that is read-only cannot record them.
    """
    links, pointer = _move_out(folder, index), folder / POINTER_FILE
    if pointer.is_file():
        named = (folder / pointer.read_text(encoding="utf-8").strip()).resolve()
        if not (store := upgrade_path(named, index)).is_file():
            raise AskwiseError(
                f"{pointer}: the conversations are in {named}, which is not there. Put it back, correct this file, or "
                "remove this file to do without them."
            )
        for owner in _owners(folder, store, is_neighbour=named.parent.parent == folder.parent):
            links.append((store, owner))
            with suppress(OSError):
                index.add_link(folder, store, owner)
                pointer.unlink(missing_ok=True)
    return links


def upgrade_path(path: Path, index: IndexFunctions) -> Path:
    """Returns where a store is once it has been moved out of its agent's folder, and any other path as it is."""
    if path.name != STORE_FILE:
        return path
    _move_out(path.parent, index)
    return path if path.exists() else index.moved_store(path.parent) or path


def _move_out(folder: Path, index: IndexFunctions) -> list[tuple[Path, str]]:
    """Writes the index first and moves the store last, so that the next try can finish a move that was cut off."""
    store = folder / STORE_FILE
    if not (store.is_file() and _record(folder) and is_sqlite_file(store)):
        return []
    owners = _owners(folder, store, is_neighbour=True)
    with suppress(OSError, AskwiseError):
        for owner in owners:
            index.add_link(folder, store, owner)
        if os.access(folder, os.W_OK) and (new := index.plan_move(folder)) and _gather_in_one_file(store):
            new.parent.mkdir(0o700, exist_ok=True)
            for path in (*folder.glob("conversations.*token"), *folder.glob("conversations.secret"), store):
                path.rename(new.with_name(path.name))
            sync_folder(new.parent)
            (folder / LOCK_FILE).unlink(missing_ok=True)
            store = new
    return [(store, owner) for owner in owners]


def _record(folder: Path) -> bytes | None:
    """Returns the content of the file that says which agent or policy the folder holds."""
    return next(((folder / name).read_bytes() for name in RECORD_FILES if (folder / name).is_file()), None)


def _gather_in_one_file(store: Path) -> bool:
    """Empties the write-ahead log into the store. Returns False if another program has the store open."""
    try:
        with closing(sqlite3.connect(store, 0)) as connection:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.DatabaseError:
        return False
    return not Path(f"{store}-wal").exists()


def _owners(folder: Path, store: Path, is_neighbour: bool) -> list[str]:
    """Returns the names that this folder was served under.

    A folder that holds the agent of a neighbour that is gone is taken to be that neighbour, renamed.
    """
    try:
        with closing(sqlite3.connect(store)) as connection:
            had_this_agent = dict(connection.execute(_OWNERS, [_record(folder)]))
    except sqlite3.DatabaseError as error:
        raise AskwiseError(f"{store}: {error}. Check that it is a store of askwise's, and its permissions.") from None
    if folder.name in had_this_agent or (not had_this_agent and store.parent == folder):
        return [folder.name]
    if not is_neighbour:
        return []
    neighbours = [folder.parent / name for name in had_this_agent if had_this_agent[name]]
    return [each.name for each in neighbours if not each.exists() or each.samefile(folder)]
