"""Which secret a store's hashes are made with. It is never in the store."""

import os
from pathlib import Path

from sqlalchemy import func, select

from askwise.store.connections import Connections
from askwise.store.tables import conversations, holders
from askwise.util.hashing import Hasher, hasher_for, secret_in

SECRET_SUFFIX = ".secret"
TOKEN_VARIABLE = "ASKWISE_TOKEN"


def marks_in(connections: Connections) -> set[str]:
    """Those of the first and the last hash of each kind, which are enough to show if there is more than one."""
    ends = (select(end(each)) for each in (conversations.c.caller, holders.c.digest) for end in (func.min, func.max))
    return {each.partition(":")[0] for query in ends for (each,) in connections.rows(query) if each and ":" in each}


def store_hasher(connections: Connections, file: Path | None, home: Path | None) -> Hasher:
    """A file's secret is beside it. The servers of a database share no disk, but they do share the operator's token.

    A database that was copied from a file under `home` goes on with that file's secret.
    """
    marks = marks_in(connections)
    if file:
        return hasher_for(marks, file.with_suffix(SECRET_SUFFIX))
    copied = [secret_in(each) for each in home.glob(f"*/*{SECRET_SUFFIX}")] if home else []
    others = [os.environ.get(TOKEN_VARIABLE, ""), *(each for each in copied if Hasher(each).mark in marks)]
    return hasher_for(marks, home and home / f"conversations{SECRET_SUFFIX}", others)
