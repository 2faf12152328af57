"""Finds the conversations of a served folder. They are kept outside it, so that no copy of the folder has them."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from askwise.store.database import Store, is_store_file
from askwise.store.index import HOME, STORE_FILE, add_link, links_of, new_store
from askwise.store.migration import followed, migrate
from askwise.util.errors import AskwiseError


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
        raise AskwiseError(
            f"{path}: this is neither a store nor a folder that was served. If it was served under another name, give "
            f"the store's file, which by default is under {path.resolve().parent / HOME}."
        )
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
        store = max(earlier, key=lambda each: HOME in each.parts) if earlier else new_store(folders[0].resolve())
    with Store(store := store.resolve(), create=True):  # so that no folder is sent to what is no store
        owners, unlinked = [], []
    for folder in folders:
        owners.append((shares[folder].get(store) or [secrets.token_hex(8)])[-1])
        try:
            add_link(folder.resolve(), store, owners[-1])
        except OSError:
            unlinked.append(folder)
    shown = [*owners, *(owner for each in shares.values() for owner in each.get(store) or ())]
    return Placement(store, owners, None if named or unlinked else shown, unlinked)


def _shares(place: Path) -> dict[Path, list[str] | None]:
    """Each store with the owners in it that are meant, or None for all. The latest comes last."""
    place = place.resolve()
    if (store := followed(place)).is_file():
        return {store: None} if is_store_file(store) else {}
    links = [(followed(store), owner) for store, owner in (*migrate(place), *links_of(place))]
    stores = reversed(dict.fromkeys(store for store, _ in reversed(links) if store.is_file()))
    return {each: [owner for store, owner in links if store == each] for each in stores}
