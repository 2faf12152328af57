"""What is worked out once about a task's columns, so that no turn has to go through their values one by one."""

from collections.abc import Callable, Hashable, Mapping
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.domain.symbols import fold
from askwise.domain.types import Scale
from askwise.domain.wishes import Wish, is_within

if TYPE_CHECKING:
    from askwise.domain.domain import Task

_WHEN = "date", "month", "day", "weekday", "time"  # rows come in the order of these


class Order(NamedTuple):
    """As in "the cheapest"."""

    slot: str
    descending: bool = False


class Ordering(NamedTuple):
    """Of one slot. Its arrays by code have one more entry, for an empty cell."""

    by_code: NDArray[np.float64]  # the place of each value on the slot's scale, or NaN
    by_row: NDArray[np.float64]
    values: NDArray[np.object_]  # in order
    ranks: NDArray[np.intp]  # for each row the place of its value among those, or -1


class Index:
    """Only the order of dates depends on the day."""

    def __init__(self, task: "Task", scales: Mapping[str, Scale]) -> None:
        self._task, self._scales, table = task, scales, task.table
        self.when = [slot for type in _WHEN for slot in task.spoken if slot in scales and scales[slot].type == type]
        self.codes = {slot: table.code(column) for slot, column in task.spoken.items()}
        # Slots in which one amount is spelled in two ways, such as `$5` and `$5.00`, so that no look-up finds it.
        self.respelt = {slot for slot in task.spoken if slot in scales and scales[slot].has_synonyms}
        # The codes of all the roles in one series, so that one count serves them all.
        self.starts = np.cumsum([0, *(1 + len(table.values(column)) for column in task.match.values())])
        self.all_codes = table.codes(tuple(task.match.values())) + 1 + self.starts[:-1].astype(np.int32)
        self._orderings = lru_cache(2 * len(task.spoken) + 8)(self._order_values)
        self._codes_by_key = lru_cache(None)(self._group_codes)
        self.allowed = lru_cache(table.cache_size // 4)(self._allow_values)
        self.ranks = lru_cache(16)(self._rank_rows)

    def prepare(self, today: date) -> None:
        for slot in self._task.spoken:
            self.ordering(slot, today)
            self._codes_by_key(slot)
        self.ranks(None, today)

    def ordering(self, slot: str, today: date) -> Ordering:
        return self._orderings(slot, today if slot in self._scales and self._scales[slot].type == "date" else date.min)

    def by_row(self, slot: str, read: Callable[[str], float | None]) -> NDArray[np.float64]:
        return np.array([*map(read, self._values(slot)), None], float)[self.codes[slot]]

    def _values(self, slot: str) -> list[str]:
        return self._task.table.values(self._task.spoken[slot])

    def _order_values(self, slot: str, today: date) -> Ordering:
        values, scale, codes = self._values(slot), self._scales.get(slot), self.codes[slot]
        places = np.array([*(scale.place(value, today) if scale else 0 for value in values), None], float)
        apart = places.copy()
        if scale and scale.type == "date":
            # Where `tomorrow` and `Friday` are the same day, the rows of each stay together.
            apart[:-1] += 1e-6 * np.array([*map(scale.recurs, values)])
        order = np.argsort(apart[:-1], kind="stable")
        return Ordering(places, apart[codes], np.array(values, object)[order], np.append(np.argsort(order), -1)[codes])

    def _rank_rows(self, order: Order | None, today: date) -> NDArray[np.int32]:
        """By the order that was wished for, then by date and time, and then as in the table."""
        if order and order.slot in self._task.spoken:
            places = self.ordering(order.slot, today).by_row * (-1 if order.descending else 1)
            levels, usual = np.unique(places, return_inverse=True)[1], self.ranks(None, today)
            rows = np.argsort(levels * len(usual) + usual)
        else:
            keys = [self.ordering(slot, today).by_row for slot in reversed(self.when)]
            rows = np.lexsort(keys) if keys else np.arange(len(self._task.table))
        ranks = np.empty(len(rows), np.int32)
        ranks[rows] = np.arange(len(rows))
        return ranks

    def _key(self, slot: str) -> Callable[[str], Hashable]:
        return self._scales[slot].key if slot in self._scales else fold

    def _group_codes(self, slot: str) -> dict[Hashable, tuple[int, ...]]:
        groups: dict[Hashable, tuple[int, ...]] = {}
        for code, key in enumerate(map(self._key(slot), self._values(slot))):
            groups[key] = (*groups.get(key, ()), code)
        return groups

    def _allow_values(self, slot: str, wish: Wish, today: date) -> NDArray[np.bool_]:
        """`Wish.allows` for each code."""
        groups, key, places = self._codes_by_key(slot), self._key(slot), self.ordering(slot, today).by_code
        allowed = np.full(len(places), not wish.wanted)
        for values, is_allowed in (wish.wanted, True), (wish.refused, False):
            allowed[[code for value in values for code in groups.get(key(value), ())]] = is_allowed
        for bound in wish.bounds:
            allowed &= slot in self._scales and is_within(places, bound, self._scales[slot], today)
        return allowed
