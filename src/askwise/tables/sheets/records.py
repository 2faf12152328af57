"""Rows of text, whatever kind of file they came from."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

Record = tuple[int, list[str]]  # the line on which a row starts (in JSON, its number), and its cells


class Source(NamedTuple):
    """A file under one separator, a worksheet, or a list of records."""

    records: Callable[[], Iterator[Record]]  # those that are not empty
    separator: str | None = None
    name: str = ""  # of a worksheet or a list
    is_hidden: bool = False
    hidden_columns: Callable[[], Collection[int]] = tuple


class Uncomputed(str):
    """In place of a formula whose value the file lacks. Its text is the cell's name."""


class Banner(str):
    """The only text of a row, merged across it: a title, a heading or a note."""


class Struck(str):
    """A cell that is struck through."""
