"""A table, and the look-ups that a dialogue makes in it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from askwise.domain.symbols import fold

Query = tuple[tuple[str, str], ...]  # (column, value) pairs that a row must all have, ignoring case
Rows = NDArray[np.int32]  # row numbers, ascending

_EMPTY = -1
_NO_ROWS = np.empty(0, np.int32)
_CACHED_ROWS = 20_000_000  # the most that the answers in one cache can hold between them


class _Column:
    def __init__(self, cells: Sequence[str | None]) -> None:
        self.cells = cells
        self.spellings = [cell for cell in dict.fromkeys(cells) if cell is not None]
        self.code_of: dict[str, int] = {}  # by folded value
        spelling_of: dict[str | None, int] = {spelling: index for index, spelling in enumerate(self.spellings)}
        self.spelling = np.array([spelling_of.get(cell, _EMPTY) for cell in cells], np.int32)
        codes = [self.code_of.setdefault(fold(spelling), len(self.code_of)) for spelling in self.spellings]
        first = np.unique(codes, return_index=True)[1].tolist()
        self.values = [self.spellings[at] for at in first]
        self.code = np.array([*codes, _EMPTY], np.int32)[self.spelling]
        self._by_code = np.argsort(self.code, kind="stable").astype(np.int32)
        self._starts = np.searchsorted(self.code[self._by_code], np.arange(len(self.code_of) + 1)).tolist()

    def count(self, code: int) -> int:
        return int(self._starts[code + 1] - self._starts[code])

    def rows(self, code: int) -> Rows:
        return self._by_code[self._starts[code] : self._starts[code + 1]]


class Table:
    """Columns of text, in which an empty cell is None.

    A look-up starts from the rows of its rarest value and filters those, so its cost follows the size of the
    answer and not of the table. Broad look-ups are costly but few, and stay in the cache.
    """

    def __init__(self, columns: Mapping[str, Sequence[str | None]]) -> None:
        self._columns = {name: _Column(cells) for name, cells in columns.items()}
        self._all = np.arange(len(next(iter(columns.values()))), dtype=np.int32)
        self.cache_size = min(max(_CACHED_ROWS // max(len(self), 1), 128), 4096)  # for answers that may have every row
        self.find = lru_cache(self.cache_size)(self._find)
        self.commonest = lru_cache(self.cache_size)(self._commonest)
        self.codes = lru_cache(8)(self._codes)
        self._narrowed = lru_cache(self.cache_size)(self._narrow)

    def __reduce__(self) -> tuple[type["Table"], tuple[dict[str, Sequence[str | None]]]]:
        """For process pools. The caches stay behind."""
        return Table, (self.columns(),)

    def columns(self) -> dict[str, Sequence[str | None]]:
        return {name: column.cells for name, column in self._columns.items()}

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
        found = column.spelling[self.find(query)]
        spellings, first, counts = np.unique(found[found != _EMPTY], return_index=True, return_counts=True)
        return column.spellings[spellings[np.lexsort((first, -counts))[0]]] if len(spellings) else None
