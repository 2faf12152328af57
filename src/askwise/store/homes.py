"""Finds the conversations of a served folder. They are kept outside it, so that no copy of the folder has them."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from askwise.store.database import Store
from askwise.store.index import HOME, STORE_FILE, add_link, links_of, new_store
from askwise.store.moving import followed, migrate
from askwise.store.postgresql import is_url
from askwise.store.sqlite import is_store_file
from askwise.util.errors import AskwiseError
from askwise.util.files import write_bytes

SUPERSEDED = ".copied"


class Placement(NamedTuple):
    """Of a server's conversations."""

    store: str  # a file, or the address of a database
    owners: list[str]  # of each folder
    shown: list[str] | None  # the owners whose conversations the operator sees, or all
    unlinked: list[Path]  # folders by which they cannot be found


def has_conversations(place: Path) -> bool:
    return bool(_shares(place))


@contextmanager
def open_stores(place: str | Path) -> Iterator[list[Store]]:
    """A whole store by its file or address, or the conversations of a served folder, even if that is gone."""
    if is_url(place):
        with Store(place) as store:
            yield [store]
        return
    if not (shares := _shares(path := Path(place).expanduser())):
        raise AskwiseError(
            f"{path}: this is neither a store nor a folder that was served. If it was served under another name, give "
            f"the store's file, which by default is under {path.resolve().parent / HOME}."
        )
    for file in shares.keys() - {path.resolve()}:
        _check_not_superseded(file)
    with ExitStack() as stack:
        yield [stack.enter_context(Store(store)).of(owners) for store, owners in shares.items()]


def place_conversations(folders: Sequence[Path], given: str | None) -> Placement:
    """In the store that is `given`, or else in one that a folder has, its default first, or else in a new one."""
    if given and is_url(given):
        return _in_database(folders, given)
    shares = {folder: _shares(folder) for folder in folders}
    if named := Path(given).expanduser() if given else None:
        store = [*_shares(named)][-1] if has_conversations(named) else named / STORE_FILE if named.is_dir() else named
    else:
        earlier = [store for each in shares.values() for store in reversed(each)]
        store = max(earlier, key=lambda each: HOME in each.parts) if earlier else new_store(folders[0].resolve())
        _check_not_superseded(store)
    with Store(store := store.resolve(), create=True):  # so that no folder is sent to what is no store
        owners, unlinked = [], []
    for folder in folders:
        owners.append((shares[folder].get(store) or [secrets.token_hex(8)])[-1])
        try:
            add_link(folder.resolve(), store, owners[-1])
        except OSError:
            unlinked.append(folder)
    shown = [*owners, *(owner for each in shares.values() for owner in each.get(store) or ())]
    return Placement(str(store), owners, None if named or unlinked else shown, unlinked)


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


def _shares(place: Path) -> dict[Path, list[str] | None]:
    """Each store with the owners in it that are meant, or None for all. The latest comes last."""
    place = place.resolve()
    if (store := followed(place)).is_file():
        return {store: None} if is_store_file(store) else {}
    links = [(followed(store), owner) for store, owner in (*migrate(place), *links_of(place))]
    stores = reversed(dict.fromkeys(store for store, _ in reversed(links) if store.is_file()))
    return {each: [owner for store, owner in links if store == each] for each in stores}
