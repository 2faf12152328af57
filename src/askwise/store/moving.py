"""Format 1 kept a store in an agent's folder, and a pointer to it in the folders that were served with that one."""

import os
from contextlib import suppress
from pathlib import Path

from askwise.store.database import Store
from askwise.store.index import STORE_FILE, add_link, moved_store, plan_move
from askwise.store.sqlite import is_store_file, lock_of, release
from askwise.util.errors import AskwiseError
from askwise.util.files import sync_folder

POINTER_FILE = "conversations.path"
_RECORDS = "agent.json", "policy.json"


def migrate(folder: Path) -> list[tuple[Path, str]]:
    """Move out the store that a folder holds or points to. Returns its links, which the index may be unable to take."""
    links, pointer = _move_out(folder), folder / POINTER_FILE
    if pointer.is_file():
        named = (folder / pointer.read_text(encoding="utf-8").strip()).resolve()
        if not (store := followed(named)).is_file():
            raise AskwiseError(
                f"{pointer}: the conversations are in {named}, which is not there. Put it back, correct this file, or "
                "remove this file to do without them."
            )
        for owner in _owners(folder, store, is_near=named.parent.parent == folder.parent):
            links.append((store, owner))
            with suppress(OSError):
                add_link(folder, store, owner)
                pointer.unlink(missing_ok=True)
    return links


def followed(store: Path) -> Path:
    """Where a store is now."""
    if store.name != STORE_FILE:
        return store
    _move_out(store.parent)
    return store if store.exists() else moved_store(store.parent) or store


def _record(folder: Path) -> bytes | None:
    return next(((folder / name).read_bytes() for name in _RECORDS if (folder / name).is_file()), None)


def _move_out(folder: Path) -> list[tuple[Path, str]]:
    """The index comes first and the store last, so that the next try can finish one that was cut off."""
    store = folder / STORE_FILE
    if not (store.is_file() and _record(folder) and is_store_file(store)):
        return []
    owners = _owners(folder, store, is_near=True)
    with suppress(OSError, AskwiseError):
        for owner in owners:
            add_link(folder, store, owner)
        if os.access(folder, os.W_OK) and (new := plan_move(folder)) and release(store):
            new.parent.mkdir(0o700, exist_ok=True)
            for path in (*folder.glob("conversations.*token"), store):
                path.rename(new.with_name(path.name))
            sync_folder(new.parent)
            Path(lock_of(store).lock_file).unlink(missing_ok=True)
            store = new
    return [(store, owner) for owner in owners]


def _owners(folder: Path, store: Path, is_near: bool) -> list[str]:
    """Conversations had only their folder's name. One that has the agent of a neighbour that is gone was renamed."""
    with Store(store) as opened:
        names, alike = opened.owners(), opened.owners(having=_record(folder) or b"")
    if folder.name in names or (not names and store.parent == folder):
        return [folder.name]
    neighbours = {name: folder.parent / name for name in alike if is_near}
    return [name for name, path in neighbours.items() if not path.exists() or path.samefile(folder)]
