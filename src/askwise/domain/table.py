"""A table, and the look-ups that a dialogue makes in it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from askwise.domain.symbols import fold

Query = tuple[tuple[str, str], ...]  # (column, value) pairs that a row must all have, ignoring case
Rows = NDArray[np.int32]  # row numbers, ascending

_EMPTY = -1
_NO_ROWS = np.empty(0, np.int32)
_CACHED_ROWS = 20_000_000  # the most that the answers in one cache can hold between them


def distinct(numbers: NDArray[np.integer]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The different ones among some numbers in order, and the place of each among those. Close ones need no sort."""
    lowest = int(numbers.min())
    if numbers.max() - lowest > 4 * len(numbers):
        return np.unique(numbers.astype(np.intp), return_inverse=True)
    is_there = np.bincount(shifted := numbers - lowest) > 0
    return np.flatnonzero(is_there) + lowest, (is_there.cumsum() - 1).take(shifted)


class Column:
    """Each cell is held as the place of its spelling, so a column can be rearranged without going through its text."""

    def __init__(self, spellings: Sequence[str | None], spelling: NDArray[np.integer]) -> None:
        """`spelling` has a place in `spellings` for each row. Those may repeat, and -1 is an empty cell too."""
        self.spellings = [cell for cell in dict.fromkeys(spellings) if cell is not None]
        place_of: dict[str | None, int] = {cell: place for place, cell in enumerate(self.spellings)}
        self.spelling = np.array([*(place_of.get(cell, _EMPTY) for cell in spellings), _EMPTY], np.int32).take(spelling)
        self.code_of: dict[str, int] = {}  # by folded value
        codes = [self.code_of.setdefault(fold(each), len(self.code_of)) for each in self.spellings]
        self.values = [self.spellings[at] for at in np.unique(codes, return_index=True)[1].tolist()]
        is_plain = len(self.values) == len(codes)
        self.code = self.spelling if is_plain else np.array([*codes, _EMPTY], np.int32).take(self.spelling)

    @classmethod
    def of(cls, cells: Sequence[str | None]) -> "Column":
        column = cls(cells, np.arange(len(cells)))
        column.cells = cells
        return column

    @cached_property
    def cells(self) -> Sequence[str | None]:
        return np.array([*self.spellings, None], object).take(self.spelling).tolist()

    def take(self, rows: NDArray[np.integer]) -> "Column":
        return Column(self.spellings, self.spelling.take(rows))

    def count(self, code: int) -> int:
        return self._starts[code + 1] - self._starts[code]

    def rows(self, code: int) -> Rows:
        return self._by_code[self._starts[code] : self._starts[code + 1]]

    @cached_property
    def _by_code(self) -> Rows:
        narrow = self.code.astype(np.min_scalar_type(-1 - len(self.values)))  # which NumPy sorts in linear time
        return np.argsort(narrow, kind="stable").astype(np.int32)

    @cached_property
    def _starts(self) -> list[int]:
        return np.bincount(self.code + 1, minlength=len(self.values) + 1).cumsum().tolist()


class Table:
    """Columns of text, in which an empty cell is None.

    A look-up starts from the rows of its rarest value and filters those, so its cost follows the size of the
    answer and not of the table. Broad look-ups are costly but few, and stay in the cache.
    """

    def __init__(self, columns: Mapping[str, Sequence[str | None] | Column]) -> None:
        self._columns = {name: each if isinstance(each, Column) else Column.of(each) for name, each in columns.items()}
        self._all = np.arange(len(next(iter(self._columns.values())).code), dtype=np.int32)
        self.cache_size = min(max(_CACHED_ROWS // max(len(self), 1), 128), 16384)  # for answers that may have every row
        self.find = lru_cache(self.cache_size)(self._find)
        self.commonest = lru_cache(self.cache_size)(self._commonest)
        self.codes = lru_cache(8)(self._codes)
        self._narrowed = lru_cache(self.cache_size)(self._narrow)

    def __reduce__(self) -> tuple[type["Table"], tuple[dict[str, Sequence[str | None]]]]:
        """For process pools. The caches stay behind."""
        return Table, (self.columns(),)

    def columns(self) -> dict[str, Sequence[str | None]]:
        return {name: column.cells for name, column in self._columns.items()}

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __getitem__(self, name: str) -> Column:
        return self._columns[name]

    def __contains__(self, column: str) -> bool:
        return column in self._columns

    def __len__(self) -> int:
        return len(self._all)

    def cell(self, row: int, column: str) -> str | None:
        return self._columns[column].cells[row]

    def values(self, column: str) -> list[str]:
        """The column's distinct values, each in its first spelling."""
        return self._columns[column].values

    def code(self, column: str) -> NDArray[np.int32]:
        """For each row the place of its value among `values`, or -1 for an empty cell."""
        return self._columns[column].code

    def filled(self, column: str) -> NDArray[np.bool_]:
        """For each row, whether it has a value in the column."""
        return np.greater(self._columns[column].code, _EMPTY)

    def among(self, column: str, values: Iterable[str]) -> NDArray[np.bool_]:
        """For each row, whether it has one of these values in the column."""
        code_of = self._columns[column].code_of
        return np.isin(self._columns[column].code, [code_of[key] for key in map(fold, values) if key in code_of])

    def groups(self, columns: Iterable[str]) -> NDArray[np.intp]:
        """A number from 0 for each row, which rows share if they have the same values in some columns."""
        numbers = np.zeros(len(self), np.intp)
        for column in map(self._columns.__getitem__, columns):
            numbers = distinct(numbers * (len(column.values) + 1) + column.code)[1]
        return numbers

    def _codes(self, columns: tuple[str, ...]) -> NDArray[np.int32]:
        """[rows, columns]: equal where the values are, and negative for an empty cell."""
        return (
            np.array([self._columns[name].code for name in columns], np.int32).reshape(len(columns), len(self)).T.copy()
        )

    def _find(self, query: Query) -> Rows:
        conditions = []
        for name, value in query:
            column = self._columns[name]
            code = column.code_of.get(fold(value))
            if code is None:
                return _NO_ROWS
            conditions.append((column.count(code), name, code))
        return self._narrowed(tuple(sorted(conditions))) if conditions else self._all

    def _narrow(self, conditions: tuple[tuple[int, str, int], ...]) -> Rows:
        _, name, code = conditions[-1]
        column = self._columns[name]
        if len(conditions) == 1:
            return column.rows(code)
        rows = self._narrowed(conditions[:-1])
        return rows.compress(column.code.take(rows) == code)

    def _commonest(self, query: Query, name: str) -> str | None:
        """The spelling that most matching rows have in a column. A tie goes to the earliest row."""
        column = self._columns[name]
        found = column.spelling.take(self.find(query))
        found = found.compress(found != _EMPTY)
        return column.spellings[found[np.bincount(found).take(found).argmax()]] if len(found) else None
