"""Reads a model in the format that its file name gives."""

from pathlib import Path

from askwise.pomdp.cassandra import read_cassandra
from askwise.pomdp.model import Pomdp
from askwise.pomdp.pomdpx import read_pomdpx
from askwise.util.errors import AskwiseError

_READERS = {".pomdp": read_cassandra, ".pomdpx": read_pomdpx}


def read_pomdp(path: str | Path) -> Pomdp:
    path = Path(path).expanduser()
    if path.suffix.lower() not in _READERS:
        raise AskwiseError(f"{path}: the name does not tell the format. End it in .pomdp or .pomdpx.")
    return _READERS[path.suffix.lower()](path)
