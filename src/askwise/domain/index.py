"""What is worked out once about a catalogue's columns, so that no turn has to go through their values one by one."""

from collections.abc import Hashable, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.domain.symbols import ANY, fold
from askwise.domain.table import Rows
from askwise.domain.task import Task
from askwise.domain.types import ANY_DAY, Scale
from askwise.domain.wishes import Wish, Wishes, is_within

_WHEN = "date", "month", "day", "weekday", "time"  # rows come in the order of these


class Order(NamedTuple):
    """As in "the cheapest"."""

    slot: str
    descending: bool = False


class Ordering(NamedTuple):
    """The order of one slot's values. Its arrays by code have one more entry, for an empty cell."""

    by_code: NDArray[np.float64]  # the place of each value on the slot's scale, or NaN
    by_row: NDArray[np.float64]
    values: NDArray[np.object_]  # in order
    ranks: NDArray[np.intp]  # for each row the place of its value among those, or -1


def when_slots(task: Task, scales: Mapping[str, Scale]) -> list[str]:
    """The slots that say when a row is, the coarsest first."""
    return [slot for type in _WHEN for slot in task.spoken if slot in scales and scales[slot].type == type]


class Index:
    """The task's dates are calendar dates, so nothing here depends on the day."""

    def __init__(self, task: Task, scales: Mapping[str, Scale]) -> None:
        self._task, self._scales, table = task, scales, task.table
        self.codes = {slot: table.code(column) for slot, column in task.spoken.items()}
        # The codes of all the roles in one series, so that one count serves them all.
        self.starts = np.cumsum([0, *(1 + len(table.values(column)) for column in task.match.values())])
        self.ordering = lru_cache(None)(self._order_values)
        self._codes_by_key = lru_cache(None)(self._group_codes)
        self._only_cell = lru_cache(1024)(self._find_only_cell)
        self._allowed = lru_cache(table.cache_size // 4)(self._allow_values)
        self.ranks = lru_cache(16)(self._rank_rows)

    @cached_property
    def all_codes(self) -> NDArray[np.int32]:
        return self._task.table.codes(tuple(self._task.match.values())) + (1 + self.starts[:-1].astype(np.int32))

    def prepare(self) -> None:
        for slot in self._task.spoken:
            self.ordering(slot)
            self._codes_by_key(slot)
        self.ranks(None)

    def values(self, slot: str) -> list[str]:
        return self._task.table.values(self._task.spoken[slot])

    def rows(self, wishes: Wishes) -> Rows:
        """The rows that meet the wishes. One for a single spelling is looked up, and any other filters the result."""
        query, filters = [], []
        for slot, wish in wishes:
            if cell := self._only_cell(slot, wish.value):
                query.append(cell)
            else:
                filters.append((slot, wish))
        rows = self._task.table.find(tuple(query))
        for slot, wish in filters:
            rows = rows[self._allowed(slot, wish)[self.codes[slot][rows]]]
        return rows

    def _find_only_cell(self, slot: str, value: str | None) -> tuple[str, str] | None:
        """The column and the spelling of a wish's one value, if the table has just one for it."""
        codes = self._codes_of(slot, value) if value is not None and value != ANY else []
        return (self._task.spoken[slot], self.values(slot)[codes[0]]) if len(codes) == 1 else None

    def _order_values(self, slot: str) -> Ordering:
        values, scale, codes = self.values(slot), self._scales.get(slot), self.codes[slot]
        places = np.array([*(scale.place(value, ANY_DAY) if scale else 0 for value in values), None], float)
        order = np.argsort(places[:-1], kind="stable")
        return Ordering(places, places[codes], np.array(values, object)[order], np.append(np.argsort(order), -1)[codes])

    def _rank_rows(self, order: Order | None) -> NDArray[np.int32]:
        """By the order that was wished for, then by date and time, and then as in the table."""
        if order and order.slot in self._task.spoken:
            places = self.ordering(order.slot).by_row * (-1 if order.descending else 1)
            levels, usual = np.unique(places, return_inverse=True)[1], self.ranks(None)
            rows = np.argsort(levels * len(usual) + usual)
        else:
            keys = [self.ordering(slot).by_row for slot in reversed(when_slots(self._task, self._scales))]
            rows = np.lexsort(keys) if keys else np.arange(len(self._task.table))
        ranks = np.empty(len(rows), np.int32)
        ranks[rows] = np.arange(len(rows))
        return ranks

    def _codes_of(self, slot: str, value: str) -> list[int]:
        scale = self._scales.get(slot)
        return self._codes_by_key(slot).get(scale.key(value) if scale else fold(value), [])

    def _group_codes(self, slot: str) -> dict[Hashable, list[int]]:
        groups, scale = dict[Hashable, list[int]](), self._scales.get(slot)
        for code, value in enumerate(self.values(slot)):
            for key in scale.keys(value) if scale else (fold(value),):
                groups.setdefault(key, []).append(code)
        return groups

    def _allow_values(self, slot: str, wish: Wish) -> NDArray[np.bool_]:
        """`Wish.allows` for each code."""
        places = self.ordering(slot).by_code
        allowed = np.full(len(places), not wish.wanted)
        for values, is_allowed in (wish.wanted, True), (wish.refused, False):
            allowed[[code for value in values for code in self._codes_of(slot, value)]] = is_allowed
        for bound in wish.bounds:
            allowed &= slot in self._scales and is_within(places, bound, self._scales[slot], ANY_DAY)
        return allowed
