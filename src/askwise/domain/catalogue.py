"""A task's rows with calendar dates. A weekday's row is there once for each of some weeks."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cached_property, lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from askwise.domain.index import Index
from askwise.domain.intervals import Times, holds_ends, read_end, read_length
from askwise.domain.layout import Layout
from askwise.domain.option import Option
from askwise.domain.schema import as_column
from askwise.domain.table import Column, Rows, Table, distinct

Weeks = tuple[int, ...]  # week 0 is today and the six days after it
_KEPT_OPTIONS = 4096


class Catalogue:
    """Its row numbers mean nothing outside it. Dialogues hold its options."""

    def __init__(self, layout: Layout, today: date, weeks: Weeks, weekly: NDArray[np.bool_], only: Rows | None) -> None:
        """`weekly` says which rows of the table come again each week. It has all the table's rows, or `only` some."""
        self.layout, self._today, self._each_week, self._only = layout, today, weeks, only
        rows: Rows = np.arange(len(weekly), dtype=np.int32) if only is None else only
        repeated = rows[weekly[rows]]
        self.numbers: Rows = np.concatenate([rows, *[repeated] * (len(weeks) - 1)])  # in the table
        self.weekly = weekly[self.numbers]
        self._weeks = np.concatenate([weekly[rows] * weeks[0], np.repeat(weeks[1:], len(repeated))]).astype(int)
        table = layout.task.table
        columns = {name: self._column(name) for name in table}
        is_as_read = all(columns[name] is table[name] for name in table)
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
        pairs, of_row = distinct(codes + (index.codes[layout.time] + 1 if layout.time else 0))
        chances = [layout.last_chance(days[each // len(times)], times[each % len(times)]) for each in pairs.tolist()]
        return np.array(chances).take(of_row)

    @cached_property
    def ends(self) -> Times:
        """For each row the timestamp of its end. One without a duration takes up only its last chance."""
        layout, starts, duration = self.layout, self.last_chances, self.task.spec.duration
        if not (column := as_column(duration)):
            return starts + 60 * int(duration or 1)
        cells = self.task.table[column]
        if not holds_ends(column):
            return starts + 60 * np.array([read_length(each, column) or 1 for each in cells.values]).take(cells.code)
        pairs, of_row = np.unique(np.stack([starts, cells.code], 1), axis=0, return_inverse=True)
        ends = [read_end(cells.values[int(code)], datetime.fromtimestamp(start, layout.zone)) for start, code in pairs]
        return np.fmax(np.array(ends, float)[of_row.ravel()], starts + 60)

    @cached_property
    def resources(self) -> tuple[dict[str, int], NDArray[np.intp]]:
        """A number for the key of each resource, and for each row the number of its own."""
        column = self.task.spec.resource
        keys = [*map(self.layout.resource_key, self.task.table.values(column) if column else [""])]
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        codes = self.task.table.code(column) if column else np.zeros(len(self.numbers), int)
        return numbers, np.array([numbers[key] for key in keys]).take(codes)

    @cached_property
    def is_open(self) -> NDArray[np.bool_] | bool:
        """For each row, whether it lies within the working hours of its date."""
        if not (hours := self.task.hours):
            return True
        firsts = (self._today + timedelta(weeks=each) for each in self._each_week)
        return np.concatenate([hours.open_in_week(first, self.layout.zone, self._only) for first in firsts])

    @cached_property
    def twins(self) -> NDArray[np.intp] | None:
        """As a task's. They follow from the table's, unless some of its days have turned out to be the same."""
        source = self.layout.task
        if self.task is source or not self.weekly.all() or len(self.layout.dates) > 1 or self._has_merged_days:
            return self.task.twins
        return None if source.twins is None else source.twins[self.numbers] + self._weeks * len(source.table)

    @cached_property
    def days(self) -> NDArray[np.intp]:
        """For each row the ordinal of its day, or 0."""
        return np.nan_to_num(self.index.ordering(self.layout.day or "").by_row).astype(np.intp)

    @cached_property
    def nights(self) -> dict[int, dict[int, int]]:
        """By its day's ordinal and its kind, the row of a night. A row for a date beats that for its weekday."""
        nights, rows = dict[int, dict[int, int]](), np.argsort(~self.weekly, kind="stable")
        kinds = self.layout.kinds[self.numbers[rows]]
        for row, day, kind in zip(rows.tolist(), self.days[rows].tolist(), kinds.tolist(), strict=True):
            nights.setdefault(day, {})[kind] = row
        return nights

    def kind_of(self, option: Option) -> int | None:
        """The kind of an option's row, whether or not the table still has that night."""
        rows = self._look_up(option, ignored=self.layout.day)
        return int(self.layout.kinds[self.numbers[rows[0]]]) if rows else None

    @property
    def _has_merged_days(self) -> bool:
        column = self.task.spoken[self.layout.day or ""]
        days = len(distinct(self.layout.task.table.code(column)[self.numbers])[0])
        return len(self.task.table.values(column)) < days * len(self._each_week)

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

    def _column(self, name: str) -> Column:
        """A column of the table with its dates resolved. It is the very same one if nothing changes."""
        layout, column = self.layout, self.layout.task.table[name]
        column = column if self._only is None and len(column.code) == len(self.numbers) else column.take(self.numbers)
        if (slot := next((slot for slot in layout.dates if layout.task.spoken[slot] == name), None)) is None:
            return column
        cells = [None, *column.spellings]
        pairs, of_row = distinct(self._weeks * len(cells) + column.spelling + 1)
        resolved = [
            (cell := cells[at]) and layout.scales[slot].resolve(cell, self._today + timedelta(weeks=week))
            for week, at in (divmod(each, len(cells)) for each in pairs.tolist())
        ]
        is_unchanged = all(
            each == cells[pair % len(cells)] for each, pair in zip(resolved, pairs.tolist(), strict=True)
        )
        return column if is_unchanged else Column(resolved, of_row)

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
