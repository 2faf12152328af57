"""Where the conversations of a served folder are: in `.askwise` beside it, so that no copy of the folder has them.

The index there gives each folder its stores, and the `owner` that marks its conversations in each.
"""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from pydantic import Field

from askwise.store.connections import lock_of, release
from askwise.store.database import Store, is_store_file
from askwise.util.errors import AskwiseError
from askwise.util.files import sync_folder, write_bytes
from askwise.util.folders import read_json
from askwise.util.validation import Model, check_format, validate

FORMAT = 1
HOME, INDEX_FILE, STORE_FILE = ".askwise", "folders.json", "conversations.sqlite"
MARK_FILE = ".served"  # empty, in a served folder. Renaming the folder keeps its stamp, and copying does not.
POINTER_FILE = "conversations.path"  # in format 1, the way from a folder to another's store
_RECORDS = "agent.json", "policy.json"


class _Link(Model):
    folder: str
    stamp: tuple[int, int] | None
    store: str  # from the folders' parent, if it is within that, so that all can be moved together
    owner: str


class _Index(Model):
    format: int = FORMAT
    links: list[_Link] = Field(default_factory=list)
    moved: dict[str, str] = Field(default_factory=dict)  # where the store that a folder held has gone


class Placement(NamedTuple):
    """Of a server's conversations."""

    store: Path
    owners: list[str]  # of each folder
    shown: list[str] | None  # the owners whose conversations the operator sees, or all
    unlinked: list[Path]  # folders by which they cannot be found


def has_conversations(place: Path) -> bool:
    return bool(_shares(place))


@contextmanager
def open_stores(place: str | Path) -> Iterator[list[Store]]:
    """A whole store by its file, or just the conversations of a folder that was served, even if that is gone."""
    if not (shares := _shares(path := Path(place).expanduser())):
        raise AskwiseError(f"{path}: this is neither a store nor a folder that was served. `askwise serve` makes one.")
    with ExitStack() as stack:
        yield [stack.enter_context(Store(store)).of(owners) for store, owners in shares.items()]


def place_conversations(folders: Sequence[Path], named: Path | None) -> Placement:
    """In the store that is `named`, or else in one that a folder has, its default first, or else in a new one."""
    shares = {folder: _shares(folder) for folder in folders}
    if named:
        named = named.expanduser()
        store = [*_shares(named)][-1] if has_conversations(named) else named / STORE_FILE if named.is_dir() else named
    else:
        earlier = [store for each in shares.values() for store in reversed(each)]
        store = max(earlier, key=lambda each: HOME in each.parts) if earlier else _new_store(folders[0].resolve())
    with Store(store := store.resolve(), create=True):  # so that no folder is sent to what is no store
        owners, unlinked = [], []
    for folder in folders:
        own = shares[folder].get(store) or [folder.resolve().name if named else secrets.token_hex(8)]
        owners.append(own[-1])
        try:
            _link(folder.resolve(), store, own[-1:])
        except OSError:
            unlinked.append(folder)
    shown = [*owners, *(owner for each in shares.values() for owner in each.get(store) or ())]
    return Placement(store, owners, None if named or unlinked else shown, unlinked)


def _shares(place: Path) -> dict[Path, list[str] | None]:
    """Each store with the owners in it that are meant, or None for all. The latest comes last."""
    place = place.resolve()
    if (store := _followed(place)).is_file():
        return {store: None} if is_store_file(store) else {}
    links = _take_over(place)
    for link in _index(place.parent).links:
        links += [(_followed((place.parent / link.store).resolve()), link.owner)] * (link.folder == place.name)
    stores = reversed(dict.fromkeys(store for store, _ in reversed(links) if store.is_file()))
    return {each: [owner for store, owner in links if store == each] for each in stores}


def _index(parent: Path) -> _Index:
    """With each folder under the name that it has now."""
    if not (path := parent / HOME / INDEX_FILE).is_file():
        return _Index()
    check_format(data := read_json(path), FORMAT, str(path))
    index, names = validate(_Index, data, lambda _: str(path)), dict[tuple[int, int] | None, str]()
    names |= {stamp: each.name for each in parent.iterdir() if not each.is_symlink() and (stamp := _stamp(each))}
    links = [link.model_copy(update={"folder": names.get(link.stamp, link.folder)}) for link in index.links]
    return index.model_copy(update={"links": links})


def _stamp(folder: Path) -> tuple[int, int] | None:
    try:
        status = (folder / MARK_FILE).stat()
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns


@contextmanager
def _changing_index(parent: Path) -> Iterator[_Index]:
    (home := parent / HOME).mkdir(0o700, exist_ok=True)
    with FileLock(home / ".lock"):
        write_bytes(home / ".gitignore", b"*\n")
        yield (index := _index(parent))
        write_bytes(home / INDEX_FILE, index.model_dump_json(indent=1).encode() + b"\n")


def _link(folder: Path, store: Path, owners: Sequence[str]) -> None:
    with _changing_index(folder.parent) as index:
        if not _stamp(folder):
            with suppress(OSError):  # a read-only folder goes by its name alone
                (folder / MARK_FILE).touch()
        way = str(store.relative_to(folder.parent) if store.is_relative_to(folder.parent) else store)
        new = [(way, owner) for owner in owners]
        own = [(link.store, link.owner) for link in index.links if link.folder == folder.name]
        index.links[:] = [link for link in index.links if link.folder != folder.name] + [
            _Link(folder=folder.name, stamp=_stamp(folder), store=store, owner=owner)
            for store, owner in (*(each for each in own if each not in new), *new)
        ]


def _new_store(folder: Path) -> Path:
    problem = "is mounted on its own, so what is stored beside it might not last" if folder.is_mount() else None
    if problem or not os.access(folder.parent, os.W_OK):
        raise AskwiseError(f"{folder} {problem or 'has no room for a store beside it'}. Name one with --store FILE.")
    (folder.parent / HOME).mkdir(0o700, exist_ok=True)
    return folder.parent / HOME / f"{folder.name}-{secrets.token_hex(3)}" / STORE_FILE


def _followed(store: Path) -> Path:
    """Where a store is now. Format 1 kept it in an agent's folder, from which it is moved if it can be."""
    folder = store.parent
    if store.name != STORE_FILE:
        return store
    if store.is_file() and any((folder / name).is_file() for name in _RECORDS):
        with suppress(OSError):
            _move_out(store)
    moved = None if store.exists() else _index(folder.parent).moved.get(folder.name)
    return folder.parent / moved if moved else store


def _move_out(store: Path) -> None:
    """The index comes first and the store last, so that the next try can finish one that was cut off."""
    folder = store.parent
    if folder.is_mount() or not os.access(folder, os.W_OK) or not is_store_file(store):
        return
    _link(folder, store, _owners_in_format_1(store))
    with _changing_index(folder.parent) as index:
        if folder.name not in index.moved or (folder.parent / index.moved[folder.name]).exists():
            index.moved[folder.name] = _new_store(folder).relative_to(folder.parent).as_posix()
    if release(store):
        (home := (folder.parent / index.moved[folder.name]).parent).mkdir(0o700, exist_ok=True)
        for path in (*folder.glob("conversations.*token"), store):
            path.rename(home / path.name)
        sync_folder(home)
        Path(lock_of(store).lock_file).unlink(missing_ok=True)


def _owners_in_format_1(store: Path) -> list[str]:
    """Conversations had only their folder's name. One that was renamed has those of the folders that are gone."""
    with Store(store) as opened:
        names, folder = opened.owners(), store.parent
    gone = [name for name in names if not (folder.parent / name).exists() or (folder.parent / name).samefile(folder)]
    return [folder.name] if folder.name in names else [*gone, folder.name]


def _take_over(folder: Path) -> list[tuple[Path, str]]:
    """What a folder of format 1 holds or points to, as far as the index cannot be told of it."""
    links = []
    if (own := _followed(folder / STORE_FILE)).parent == folder and own.is_file():
        links += [(own, owner) for owner in _owners_in_format_1(own)]
    if (pointer := folder / POINTER_FILE).is_file():
        if not (shared := _followed((folder / pointer.read_text(encoding="utf-8").strip()).resolve())).is_file():
            raise AskwiseError(
                f"{pointer}: the conversations are in {shared}, which is not there. Put it back, correct this file, or "
                "remove this file to do without them."
            )
        with Store(shared) as opened:
            is_own = folder.name in opened.owners()  # a copy's name is not
        links += [(shared, folder.name)] * is_own
        with suppress(OSError):
            _link(folder, shared, [folder.name] * is_own)
            pointer.unlink()
    return links
