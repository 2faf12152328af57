"""The rows of a task that can be offered at one time, and what a dialogue needs to know about them."""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from askwise.domain.index import Index, Order
from askwise.domain.symbols import ANY, fold
from askwise.domain.table import Rows
from askwise.domain.types import MINUTES_A_DAY, Scale
from askwise.domain.wishes import OPEN, Wish

if TYPE_CHECKING:
    from askwise.domain.domain import Task

Wishes = tuple[tuple[str, Wish], ...]  # by slot
_TRIED, _NEAREST = 50, 20  # sets of wishes to give up, and rows to return


@dataclass(frozen=True, eq=False)
class Vacancies:
    left: NDArray[np.float64]  # places, for each row


class Search:
    """Some wishes, and the rows that meet them. What is worked out about those is kept, as dialogues ask it often."""

    __slots__ = ("_orders", "_spreads", "_values", "catalogue", "count", "rows", "task", "wishes")

    def __init__(self, catalogue: "Catalogue", wishes: Wishes, rows: Rows) -> None:
        self.catalogue, self.task, self.wishes, self.rows = catalogue, catalogue.task, wishes, rows
        self.count = len(catalogue.distinct(rows))  # rows that a user could not tell apart count once
        self._spreads: dict[str, float] | None = None
        self._values: dict[str, tuple[str, ...]] = {}
        self._orders: dict[Order | None, Rows] = {}

    def without(self, slot: str) -> "Search":
        wishes = tuple([each for each in self.wishes if each[0] != slot])
        return self if len(wishes) == len(self.wishes) else self.catalogue.search(wishes)

    def opened(self, slot: str) -> "Search":
        """Without what is wished for a slot, but still with what is refused."""
        rest, refused = self.without(slot), dict(self.wishes).get(slot, OPEN).refused
        return self.catalogue.search((*rest.wishes, (slot, Wish(refused=refused)))) if refused else rest

    def in_order(self, order: Order | None) -> Rows:
        if order not in self._orders:
            self._orders[order] = self.catalogue.sort(self.rows, order)
        return self._orders[order]

    def values(self, slot: str) -> tuple[str, ...]:
        """The distinct values of a slot, in order."""
        if slot not in self._values:
            self._values[slot] = self.catalogue.values(self.rows, slot)
        return self._values[slot]

    def spreads(self) -> dict[str, float]:
        """For each role in which the rows differ, how far its value would narrow them: their entropy, in bits."""
        if self._spreads is None:
            self._spreads = self.catalogue.spreads(self.rows) if self.count > 1 else {}
        return self._spreads


class Catalogue:
    def __init__(
        self, task: "Task", scales: Mapping[str, Scale], index: Index, today: date, on_offer: NDArray[np.bool_]
    ) -> None:
        self.task, self._table, self._scales, self._index, self._today = task, task.table, scales, index, today
        self._on_offer, self.when = None if on_offer.all() else on_offer, index.when
        self.search = lru_cache(task.table.cache_size)(self._search)

    def offers(self, row: int) -> bool:
        return self._on_offer is None or bool(self._on_offer[row])

    def meets(self, row: int, slot: str, wish: Wish) -> bool:
        if wish.value is not None and wish.value != ANY and slot not in self._index.respelt:
            cell = self.task.cells[slot][row]
            return cell == wish.value or (cell is not None and fold(cell) == fold(wish.value))
        return bool(self._index.allowed(slot, wish, self._today)[self._index.codes[slot][row]])

    def missed(self, row: int, wishes: Wishes) -> tuple[str, ...]:
        return tuple([slot for slot, wish in wishes if not self.meets(row, slot, wish)])

    def place(self, row: int, slot: str) -> float:
        """On the slot's scale. It is NaN for a cell that is empty, or not of the slot's type."""
        return float(self._places(slot)[row])

    def values(self, rows: Rows, slot: str) -> tuple[str, ...]:
        ordering = self._index.ordering(slot, self._today)
        counts = np.bincount(ordering.ranks.take(rows) + 1, minlength=len(ordering.values) + 1)
        return tuple(ordering.values[counts[1:] > 0].tolist())

    def spreads(self, rows: Rows) -> dict[str, float]:
        if not self.task.match:
            return {}
        counts, total = (
            np.bincount(self._index.all_codes.take(rows, axis=0).ravel(), minlength=self._index.starts[-1]),
            len(rows),
        )
        sums, whole = np.add.reduceat(xlogy(counts, counts), self._index.starts[:-1]).tolist(), total * math.log(total)
        scale = total * math.log(2)
        return {
            role: (whole - each) / scale
            for role, each in zip(self.task.match, sums, strict=True)
            if each < whole - 1e-6
        }

    def sort(self, rows: Rows, order: Order | None) -> Rows:
        rows = self.distinct(rows)
        return rows.take(np.argsort(self._index.ranks(order, self._today).take(rows))) if len(rows) > 1 else rows

    def nearest(self, wishes: Wishes, costs: Mapping[str, float], without: Collection[int]) -> list[int]:
        """The rows that miss the wishes which cost least to miss, the nearest first."""
        for missed in _cheapest_first(costs):
            rest = self.search(tuple([each for each in wishes if each[0] not in missed]))
            rows = rest.in_order(None)
            if len(rows := rows[~np.isin(rows, list(without))] if without else rows):
                distances = sum(self._distances(rows, slot, wish) for slot, wish in wishes if slot in missed)
                ranked: list[int] = rows[np.argsort(distances + np.zeros(len(rows)), kind="stable")][:_NEAREST].tolist()
                return ranked
        return []

    def _distances(self, rows: Rows, slot: str, wish: Wish) -> NDArray[np.float64] | float:
        """From 0 to 1, or NaN, which sorts last."""
        aim = self._scales[slot].place(wish.lead, self._today) if slot in self._scales and wish.lead else None
        if aim is None:
            return 0
        gaps = np.abs(self._places(slot).take(rows) - aim)
        return gaps / (np.fmax.reduce(gaps) or 1)

    def _search(self, wishes: Wishes) -> Search:
        exact = [(slot, wish) for slot, wish in wishes if wish.single is not None and slot not in self._index.respelt]
        rows = self._table.find(tuple([(self.task.spoken[slot], wish.value or "") for slot, wish in exact]))
        for slot, wish in wishes:
            if (slot, wish) not in exact:
                rows = rows[self._index.allowed(slot, wish, self._today)[self._index.codes[slot][rows]]]
        return Search(self, wishes, rows if self._on_offer is None else rows[self._on_offer[rows]])

    def distinct(self, rows: Rows) -> Rows:
        twins = self.task.twins
        return rows if twins is None else rows[np.sort(np.unique(twins[rows], return_index=True)[1])]

    def _places(self, slot: str) -> NDArray[np.float64]:
        return self._index.ordering(slot, self._today).by_row


def _cheapest_first(costs: Mapping[str, float]) -> Iterator[set[str]]:
    """The sets of wishes that can be given up, by what that costs. The last one tried is all of them."""
    slots = sorted((slot for slot in costs if costs[slot] < math.inf), key=costs.__getitem__)
    sets = [set(each) for size in (1, 2) for each in combinations(slots, size)]
    yield from sorted(sets, key=lambda each: sum(map(costs.__getitem__, each)))[:_TRIED]
    yield from (set(slots[:size]) for size in range(2, len(slots) + 1))


class Catalogues:
    """A task's catalogue for any time. Times between which no row begins share one."""

    def __init__(self, task: "Task", scales: Mapping[str, Scale]) -> None:
        self._task, self._scales, self.index = task, scales, Index(task, scales)
        self.at = lru_cache(4)(self._at)
        self._shared, self._ends = lru_cache(4)(self._make), lru_cache(2)(self._find_ends)

    def __reduce__(self) -> tuple[type["Catalogues"], tuple["Task", Mapping[str, Scale]]]:
        """For process pools. The caches stay behind."""
        return Catalogues, (self._task, self._scales)

    def first_day(self) -> date | None:
        """Of the rows whose date has a year."""
        if not (slot := self._slot("date")):
            return None
        moments = map(self._scales[slot].moment, self._task.table.values(self._task.spoken[slot]))
        return min((date(m.year, m.month, m.day) for m in moments if m and m.year and m.month and m.day), default=None)

    def _at(
        self, now: datetime, gone: tuple[int, ...], vacancies: Vacancies | None = None, places: int = 1
    ) -> Catalogue:
        """Without the rows that are past, those that are `gone`, and those that have too few places left."""
        place = now.toordinal() + (60 * now.hour + now.minute) / MINUTES_A_DAY
        return self._shared(now.date(), bisect_left(self._ends(now.date())[1], place), gone, vacancies, places)

    def _make(
        self, today: date, past: int, gone: tuple[int, ...], vacancies: Vacancies | None, places: int
    ) -> Catalogue:
        ends, distinct = self._ends(today)
        on_offer = ends >= (distinct[past] if past < len(distinct) else math.inf)
        on_offer[list(gone)] = False
        left = vacancies.left if vacancies else self._task.capacities
        on_offer &= not self._task.is_closed and (left is None or left >= places)
        return Catalogue(self._task, self._scales, self.index, today, on_offer)

    def _find_ends(self, today: date) -> tuple[NDArray[np.float64], list[float]]:
        """When each row is last on offer: at its time or, if it has none, at the end of its day. And those in order."""
        ends, day, time = np.full(len(self._task.table), math.inf), self._slot("date"), self._slot("time")
        if day := day or (self._task.spec.capacity and self._slot("weekday")):
            days = self.index.by_row(day, lambda value: self._scales[day].day(value, today))
            minutes = self.index.by_row(time, self._latest_reading) if time else np.full(len(days), np.nan)
            with_time = days + np.nan_to_num(minutes, nan=MINUTES_A_DAY - 1) / MINUTES_A_DAY
            ends = np.nan_to_num(np.where(days % 1 > 0, days, with_time), nan=math.inf)
        return ends, np.unique(ends).tolist()

    def _latest_reading(self, value: str) -> float | None:
        """`7:30` may be in the evening, so it is not past at noon."""
        moment = self._scales[self._slot("time") or ""].moment(value)
        return moment.minutes[-1] if moment and moment.minutes else None

    def _slot(self, type: str) -> str | None:
        """The first of its type, which is taken to say when a row takes place."""
        return next(
            (slot for slot in self._task.spoken if slot in self._scales and self._scales[slot].type == type), None
        )
