"""Finds the conversations of a served folder. They are kept outside it, so that no copy of the folder has them."""

import secrets
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from askwise.store import index
from askwise.store.database import Store
from askwise.store.postgresql import is_url
from askwise.upgrades.stores import upgrade_folder, upgrade_path
from askwise.util.errors import AskwiseError
from askwise.util.files import is_sqlite_file, write_bytes

SUPERSEDED = ".copied"


class Placement(NamedTuple):
    """Says where a server keeps its conversations, and which folder owns which."""

    store: str  # a file, or the address of a database
    owners: list[str]  # of each folder
    shown: list[str] | None  # the owners whose conversations the operator sees, or all
    unlinked: list[Path]  # folders by which they cannot be found


def has_conversations(place: Path) -> bool:
    return bool(_stores_of(place))


@contextmanager
def open_stores(place: str | Path, domains: Collection[str] = ()) -> Iterator[list[Store]]:
    """Opens a whole store by its file or address, or the conversations of a served folder, even if that is gone."""
    if is_url(place):
        with Store(place) as store:
            yield [store]
        return
    if not (stores := _stores_of(path := Path(place).expanduser())):
        raise AskwiseError(
            f"{path}: this is neither a store nor a folder that was served. If it was served under another name, give "
            f"the store's file, which by default is under {path.resolve().parent / index.HOME}."
        )
    for file in stores.keys() - {path.resolve()}:
        _check_not_superseded(file)
    with ExitStack() as stack:
        yield [stack.enter_context(Store(store)).of(owners, domains) for store, owners in stores.items()]


def place_conversations(folders: Sequence[Path], given: str | None) -> Placement:
    """Chooses the store of a server, and links each of its folders to that store."""
    if given and is_url(given):
        return _in_database(folders, given)
    stores = {folder: _stores_of(folder) for folder in folders}
    store = (_named_store(Path(given).expanduser()) if given else _default_store(stores)).resolve()
    with Store(store, create=True):  # so that no folder is sent to what is no store
        owners, shown, unlinked = [], [], []
    for folder in folders:
        folders_owners = stores[folder].get(store) or [secrets.token_hex(8)]
        owners.append(folders_owners[-1])
        shown += folders_owners
        try:
            index.add_link(folder.resolve(), store, owners[-1])
        except OSError:
            unlinked.append(folder)
    return Placement(str(store), owners, None if given or unlinked else shown, unlinked)


def _named_store(place: Path) -> Path:
    """Returns the store that `--store` means: a served folder's latest, the one in any other folder, or the file."""
    if stores := _stores_of(place):
        return list(stores)[-1]
    return place / index.STORE_FILE if place.is_dir() else place


def _default_store(stores: Mapping[Path, Iterable[Path]]) -> Path:
    """Returns the latest store of the first folder that has one, or a new store. One under `.askwise` comes first."""
    known = [store for each in stores.values() for store in reversed(list(each))]
    if not known:
        return index.new_store(next(iter(stores)).resolve())
    store = next((each for each in known if index.HOME in each.parts), known[0])
    _check_not_superseded(store)
    return store


def supersede(store: Path, database: str) -> None:
    """From now on no folder leads to this file, since what is done to it would not reach the database."""
    write_bytes(store.with_suffix(SUPERSEDED), f"{database}\n".encode())


def _check_not_superseded(store: Path) -> None:
    if (mark := store.with_suffix(SUPERSEDED)).is_file():
        database = mark.read_text(encoding="utf-8", errors="replace").strip()
        raise AskwiseError(f"These conversations were copied to {database}. Name that. To go back, remove {mark}.")


def _in_database(folders: Sequence[Path], url: str) -> Placement:
    """Servers share no disk, so a folder goes by its name. A store that was copied in keeps the owners that it had."""
    with Store(url, create=True) as store:
        return Placement(url, [store.summaries.latest_owner(name) or name for name in names_of(folders)], None, [])


def names_of(folders: Sequence[Path]) -> list[str]:
    names = [folder.absolute().name if folder.name != ".." else folder.resolve().name for folder in folders]
    for name in names:
        if names.count(name) > 1:
            raise AskwiseError(f'Two of the folders are called "{name}", and go by that name. Rename one.')
    return names


def _stores_of(place: Path) -> Mapping[Path, list[str] | None]:
    """Maps each store of a folder to the folder's owners in it, the latest last. A store's own file maps to None."""
    place = upgrade_path(place.resolve(), index)
    if place.is_file():
        return {place: None} if is_sqlite_file(place) else {}
    owners: dict[Path, list[str]] = {}
    for linked, owner in (*upgrade_folder(place, index), *index.links_of(place)):
        if (store := upgrade_path(linked, index)).is_file():
            owners[store] = [*owners.pop(store, []), owner]  # taken out and put back, so that the latest is last
    return owners
