"""A task's rows with calendar dates. A weekday's row is there once for each of some weeks."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property, lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from askwise.domain.index import Index
from askwise.domain.layout import Layout
from askwise.domain.option import Option
from askwise.domain.table import Table

Weeks = tuple[int, ...]  # week 0 is today and the six days after it
_KEPT_OPTIONS = 4096


class Catalogue:
    """Its row numbers mean nothing outside it. Dialogues hold its options."""

    def __init__(self, layout: Layout, today: date, weeks: Weeks, weekly: NDArray[np.bool_]) -> None:
        """`weekly` says which rows of the table come again each week."""
        self.layout, self._today = layout, today
        repeated = np.flatnonzero(weekly)
        self.numbers = np.concatenate([np.arange(len(weekly)), *[repeated] * (len(weeks) - 1)])  # in the table
        self.weekly = weekly[self.numbers]
        self._weeks = np.concatenate([weekly * weeks[0], np.repeat(weeks[1:], len(repeated))]).astype(int)
        columns = {name: self._column(name, cells) for name, cells in layout.task.table.columns().items()}
        is_as_read = all(cells is columns[name] for name, cells in layout.task.table.columns().items())
        self.task = layout.task if is_as_read else replace(layout.task, table=Table(columns))
        self.index = Index(self.task, layout.scales)
        self.option = lru_cache(_KEPT_OPTIONS)(self._option)
        self._rows_with_key = lru_cache(_KEPT_OPTIONS)(self._look_up)
        self._spellings = lru_cache(None)(self._group_spellings)

    @cached_property
    def last_chances(self) -> NDArray[np.float64]:
        """For each row, the timestamp of the last minute at which it is on offer."""
        layout, index = self.layout, self.index
        if not layout.day:
            return np.full(len(self.numbers), np.inf)
        days, times = [None, *index.values(layout.day)], [None, *(index.values(layout.time) if layout.time else ())]
        codes = (index.codes[layout.day].astype(np.int64) + 1) * len(times)
        pairs, of_row = np.unique(codes + (index.codes[layout.time] + 1 if layout.time else 0), return_inverse=True)
        return np.array([layout.last_chance(days[each // len(times)], times[each % len(times)]) for each in pairs])[
            of_row
        ]

    def prepare(self) -> None:
        """Do now what the first search, and the first look-up by key, would otherwise wait for."""
        self.index.prepare()
        for slot in self.layout.identifying:
            self._spellings(slot)

    def rows_of(self, option: Option) -> list[int]:
        """The rows that have an option's key, the most alike first."""
        rows = self._rows_with_key(option)
        if len(rows) < 2:
            return rows

        def differences(row: int) -> int:
            own = self.option(row)
            theirs = [*option.cells.items(), *option.row.items()]
            return sum((own.cells | own.row).get(name, cell) != cell for name, cell in theirs)

        return sorted(rows, key=differences)

    def clashes(self, option: Option) -> list[int]:
        """The rows at an option's time that differ in just one of several things, such as the doctor's other room."""
        others = [slot for slot in self.layout.identifying if slot not in self.layout.when]
        if len(others) < 2 or len(others) == len(self.layout.identifying):
            return []
        return [row for slot in others for row in self._look_up(option, ignored=slot)]

    def _column(self, name: str, cells: Sequence[str | None]) -> Sequence[str | None]:
        """A column of the table with its dates resolved. It is the very same list if nothing changes."""
        layout = self.layout
        slot = next((slot for slot in layout.dates if layout.task.spoken[slot] == name), None)
        if slot is None:
            return cells if len(cells) == len(self.numbers) else [cells[number] for number in self.numbers.tolist()]

        @lru_cache(None)
        def resolve(cell: str | None, week: int) -> str | None:
            return cell and layout.scales[slot].resolve(cell, self._today + timedelta(weeks=week))

        if len(cells) == len(self.numbers) and all(resolve(cell, 0) == cell for cell in set(cells)):
            return cells
        return [resolve(cells[at], week) for at, week in zip(self.numbers.tolist(), self._weeks.tolist(), strict=True)]

    def _option(self, row: int) -> Option:
        day = self._today + timedelta(weeks=int(self._weeks[row]))
        return self.layout.option_of(self.layout.task.whole_row(int(self.numbers[row])), day)

    def _look_up(self, option: Option, ignored: str | None = None) -> list[int]:
        task, layout = self.task, self.layout
        choices = [
            [(task.spoken[slot], each) for each in self._spellings(slot).get(layout.identity(slot, cell), ())]
            for slot in layout.identifying
            if slot != ignored and (cell := option.cells.get(slot))
        ]
        return [row for query in product(*choices) for row in task.table.find(query).tolist()]

    def _group_spellings(self, slot: str) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for value in self.index.values(slot):
            spellings.setdefault(self.layout.identity(slot, value), []).append(value)
        return spellings
