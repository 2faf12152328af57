"""The index in `.askwise`, which gives each folder beside it its stores, and the `owner` of its conversations in each.

A folder is known by a random mark in it together with its inode, which a renaming keeps and a copy does not. Names and
contents alone cannot tell the two apart: `mv a b` leaves the same files as `cp -a a b; rm -r a`. The mark is there
because a new folder may get the inode of a removed one. A folder that is gone is known by its last name.
"""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from askwise.util.errors import AskwiseError
from askwise.util.files import write_bytes
from askwise.util.folders import read_json
from askwise.util.validation import check_format, explain

FORMAT = 1
HOME, INDEX_FILE, MARK_FILE, STORE_FILE = ".askwise", "folders.json", ".served", "conversations.sqlite"


@dataclass
class Link:
    """Says that a folder's conversations in a store are those of this owner."""

    folder: str  # its name when it was last seen
    identity: str | None  # a read-only folder has none
    store: str  # relative to the folders' parent
    owner: str


@dataclass
class FolderIndex:
    parent: str  # the folders' parent, when the index was written
    links: list[Link] = field(default_factory=list)  # the latest last
    moved: dict[str, str] = field(default_factory=dict)  # by a folder's name, where a store that lay in it is now
    format: int = FORMAT


_INDEX = TypeAdapter(FolderIndex)


def links_of(folder: Path) -> list[tuple[Path, str]]:
    """Returns each store of a folder with the folder's owner in it, and records any renaming that it finds."""
    index, is_stale = _read(folder.parent)
    if is_stale:
        with suppress(OSError), _changing(folder.parent):
            pass
    return [((folder.parent / each.store).resolve(), each.owner) for each in index.links if each.folder == folder.name]


def add_link(folder: Path, store: Path, owner: str) -> None:
    with _changing(folder.parent) as index:
        links = [link for link in index.links if link.folder == folder.name]
        identity = _identity(folder)
        if identity is None or all(link.identity != identity for link in links):
            with suppress(OSError):
                write_bytes(folder / MARK_FILE, secrets.token_hex(8).encode())
            identity = _identity(folder)
        for link in links:
            link.identity = identity
        new = Link(folder.name, identity, os.path.relpath(store, folder.parent), owner)
        index.links = [*(each for each in index.links if each != new), new]


def new_store(folder: Path) -> Path:
    if folder.is_mount():
        raise AskwiseError(f"{folder} is mounted on its own, so a store beside it might not last. Give --store FILE.")
    with suppress(OSError):
        (folder.parent / HOME).mkdir(0o700, exist_ok=True)
    if not os.access(folder.parent / HOME, os.W_OK):
        raise AskwiseError(f"{folder.parent / HOME} cannot be written, so no store can go there. Give --store FILE.")
    return folder.parent / HOME / f"{folder.name}-{secrets.token_hex(3)}" / STORE_FILE


def moved_store(folder: Path) -> Path | None:
    store = _read(folder.parent)[0].moved.get(folder.name)
    return folder.parent / store if store else None


def plan_move(folder: Path) -> Path:
    """Returns where the store that lies in a folder is to go. A move that was cut off keeps its plan."""
    with _changing(folder.parent) as index:
        if folder.name not in index.moved or (folder.parent / index.moved[folder.name]).exists():
            index.moved[folder.name] = os.path.relpath(new_store(folder), folder.parent)
    return folder.parent / index.moved[folder.name]


def _identity(folder: Path) -> str | None:
    try:
        return None if folder.is_symlink() else f"{(folder / MARK_FILE).read_bytes()[:16].hex()}-{folder.stat().st_ino}"
    except OSError:
        return None


def _read(parent: Path) -> tuple[FolderIndex, bool]:
    """Returns the index as things now stand, and whether its file differs. Another user's index counts as empty."""
    if not os.access(path := parent / HOME / INDEX_FILE, os.R_OK):
        return FolderIndex(str(parent)), False
    check_format(data := read_json(path), FORMAT, str(path))
    try:
        index = _INDEX.validate_python(data)
    except ValidationError as error:
        raise explain(error, lambda _: str(path)) from None
    names = {identity: folder.name for folder in parent.iterdir() if (identity := _identity(folder))}
    for link in index.links:
        if link.identity in names:
            link.folder = names[link.identity]
    if Path(index.parent) != parent:
        _follow_parent(index, parent)
    return index, _INDEX.dump_python(index) != data


def _follow_parent(index: FolderIndex, parent: Path) -> None:
    """Mends the links to stores outside the folders' parent, once that has been moved. A copy of it loses them."""
    before, index.parent = Path(index.parent), str(parent)
    is_copy = os.access(before / HOME / INDEX_FILE, os.F_OK) and not before.samefile(parent)
    for link in [link for link in index.links if link.store.startswith("..")]:
        if is_copy:
            index.links.remove(link)
        elif not (parent / link.store).exists():  # that store has stayed behind
            link.store = os.path.relpath(os.path.normpath(before / link.store), parent)


@contextmanager
def _changing(parent: Path) -> Iterator[FolderIndex]:
    (home := parent / HOME).mkdir(0o700, exist_ok=True)
    with FileLock(home / ".lock"):
        write_bytes(home / ".gitignore", b"*\n")
        yield (index := _read(parent)[0])
        write_bytes(home / INDEX_FILE, _INDEX.dump_json(index, indent=1) + b"\n")
