"""What can be had at one time. An inventory answers `search(wishes)` with options, and reads nothing but memory."""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from datetime import date, datetime
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Protocol
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from askwise.domain.catalogue import Catalogue, Weeks
from askwise.domain.index import Order
from askwise.domain.layout import Layout
from askwise.domain.option import Option
from askwise.domain.table import Rows
from askwise.domain.task import Task
from askwise.domain.types import ANY_DAY, Scale
from askwise.domain.wishes import OPEN, Alternative, Wish, Wishes

WEEKS_TRIED = 13  # one after the other, while all that a weekly table has for the wishes is taken
FURTHEST_WEEK = 520
_SETS_TRIED = 50  # of wishes to give up


class Vacancies(Protocol):
    """What a ledger has left. Inventories are cached by it, so it equals another only if it says the same."""

    def __hash__(self) -> int: ...

    def places_left(self, catalogue: Catalogue) -> NDArray[np.float64] | None:
        """For each row, or None if its places are not counted."""
        ...


class Search:
    """Some wishes, and the options that meet them. What is worked out about those is kept, as dialogues ask often."""

    __slots__ = ("_orders", "_spreads", "_values", "catalogue", "count", "inventory", "rows", "task", "wishes")

    def __init__(self, inventory: "Inventory", catalogue: Catalogue, wishes: Wishes, rows: Rows) -> None:
        self.inventory, self.catalogue, self.task = inventory, catalogue, catalogue.task
        self.wishes, self.rows = wishes, rows
        self.count = len(self._distinct())
        self._spreads: dict[str, float] | None = None
        self._values: dict[str, tuple[str, ...]] = {}
        self._orders: dict[Order | None, Rows] = {}

    def first(self, count: int = 1, order: Order | None = None, without: Collection[Option] = ()) -> list[Option]:
        return self._options(self._in_order(order), count, without)

    def without(self, slot: str) -> "Search":
        wishes = tuple([each for each in self.wishes if each[0] != slot])
        return self if len(wishes) == len(self.wishes) else self.inventory.search(wishes)

    def opened(self, slot: str) -> "Search":
        """The search without what is wished for a slot, but still with what is refused."""
        rest = tuple([each for each in self.wishes if each[0] != slot])
        if refused := dict(self.wishes).get(slot, OPEN).refused:
            rest += ((slot, Wish(refused=refused)),)
        return self.inventory.search_near(rest, self.wishes, weeks_off=0)

    def count_meeting(self, slot: str, wish: Wish) -> int:
        """How many of these options also meet one more wish."""
        rows = np.intersect1d(self.rows, self.catalogue.index.rows(((slot, wish),)))
        return Search(self.inventory, self.catalogue, self.wishes, rows).count

    def values(self, slot: str) -> tuple[str, ...]:
        """The distinct values of a slot, in order."""
        if slot not in self._values:
            ordering = self.catalogue.index.ordering(slot)
            counts = np.bincount(ordering.ranks.take(self.rows) + 1, minlength=len(ordering.values) + 1)
            self._values[slot] = tuple(ordering.values[counts[1:] > 0].tolist())
        return self._values[slot]

    def has_empty(self, slot: str) -> bool:
        return bool((self.catalogue.index.codes[slot].take(self.rows) < 0).any())

    def spreads(self) -> dict[str, float]:
        """For each role in which the options differ, how far its value would narrow them: their entropy, in bits."""
        if self._spreads is None:
            self._spreads = self._entropies() if self.count > 1 and self.task.match else {}
        return self._spreads

    def nearest(self, count: int, costs: Mapping[str, float], without: Collection[Option]) -> list[Option]:
        """The options that miss the wishes which cost least to miss, the nearest first."""
        for missed in _cheapest_first(costs):
            rest = self.inventory.search_near(tuple([e for e in self.wishes if e[0] not in missed]), self.wishes, 1)
            if not len(rows := rest._in_order(None)):
                continue
            distances = np.zeros(len(rows))
            for slot, wish in self.wishes:
                if slot in missed:
                    distances += rest._distances(rows, slot, wish)
            if options := rest._options(rows[np.argsort(distances, kind="stable")], count, without):
                return options
        return []

    def _options(self, rows: Rows, count: int, without: Collection[Option]) -> list[Option]:
        options = map(self.catalogue.option, rows[: count + len(without)].tolist())
        return [each for each in options if each not in without][:count]

    def _distinct(self) -> Rows:
        """Rows that a user could not tell apart count once."""
        rows, twins = self.rows, self.task.twins
        return rows if twins is None else rows[np.sort(np.unique(twins[rows], return_index=True)[1])]

    def _in_order(self, order: Order | None) -> Rows:
        if order not in self._orders:
            rows = self._distinct()
            if len(rows) > 1:
                rows = rows.take(np.argsort(self.catalogue.index.ranks(order).take(rows)))
            self._orders[order] = rows
        return self._orders[order]

    def _entropies(self) -> dict[str, float]:
        index, total = self.catalogue.index, len(self.rows)
        counts = np.bincount(index.all_codes.take(self.rows, axis=0).ravel(), minlength=index.starts[-1])
        sums, whole = np.add.reduceat(xlogy(counts, counts), index.starts[:-1]).tolist(), total * math.log(total)
        return {
            role: (whole - each) / (total * math.log(2))
            for role, each in zip(self.task.match, sums, strict=True)
            if each < whole - 1e-6
        }

    def _distances(self, rows: Rows, slot: str, wish: Wish) -> NDArray[np.float64] | float:
        """How far each row is from a wish: from 0 to 1, or NaN, which sorts last."""
        scale = self.catalogue.layout.scales.get(slot)
        if (aim := scale.place(wish.lead, ANY_DAY) if scale and wish.lead else None) is None:
            return 0
        gaps = np.abs(self.catalogue.index.ordering(slot).by_row.take(rows) - aim)
        return gaps / (np.fmax.reduce(gaps) or 1)


def _cheapest_first(costs: Mapping[str, float]) -> Iterator[set[str]]:
    """The sets of wishes that can be given up, by what that costs. The last one tried is all of them."""
    slots = sorted((slot for slot in costs if costs[slot] < math.inf), key=costs.__getitem__)
    sets = [set(each) for size in (1, 2) for each in combinations(slots, size)]
    yield from sorted(sets, key=lambda each: sum(map(costs.__getitem__, each)))[:_SETS_TRIED]
    yield from (set(slots[:size]) for size in range(2, len(slots) + 1))


class Inventory:
    """A task's options, without those that are past, those that are `gone`, and those with too few places left.

    If there are `alternatives`, it has only the options that meet one of them.
    """

    def __init__(
        self,
        source: "Inventories",
        today: date,
        cutoff: float,
        gone: tuple[Option, ...],
        vacancies: Vacancies | None,
        places: int,
        alternatives: tuple[Alternative, ...],
    ) -> None:
        self._source, self.layout, self._today, self._cutoff = source, source.layout, today, cutoff
        self._gone, self._vacancies, self._places, self._alternatives = gone, vacancies, places, alternatives
        self._on_offer, self._weeks_named = lru_cache(8)(self._find_on_offer), lru_cache(64)(self._find_weeks)
        self.search = lru_cache(source.layout.task.table.cache_size)(self._search)
        self.has = lru_cache(1024)(self._has)

    def current(self, option: Option) -> Option | None:
        """The option as it is on offer now, unless something that the user may have heard of it is no longer true."""
        catalogue = self._source.catalogue_of(option, self._today)
        on_offer = self._on_offer(catalogue)
        for row in catalogue.rows_of(option):
            if on_offer[row] and self.layout.is_said_alike(option, catalogue.option(row)):
                return catalogue.option(row)
        return None

    def _has(self, option: Option) -> bool:
        return self.current(option) is not None

    def listed(self, option: Option) -> Option | None:
        """The option as the table has it now, whether or not it is on offer."""
        catalogue = self._source.catalogue_of(option, self._today)
        return next(map(catalogue.option, catalogue.rows_of(option)), None)

    def search_near(self, wishes: Wishes, wanted: Wishes, weeks_off: int) -> Search:
        """A search for fewer `wishes` than are `wanted`. If the day is given up, it stays near that day if it can."""
        if not self._weeks_of(wishes) and (weeks := self._weeks_of(wanted)):
            around = tuple(range(max(weeks[0] - weeks_off, 0), weeks[0] + weeks_off + 1))
            if around and (found := self._search_in(around, wishes)[0]).count:
                return found
        return self.search(wishes)

    def _search(self, wishes: Wishes) -> Search:
        """Weekly rows are looked for in the weeks that the wish names, or else in the first week that has any left."""
        wish, weeks = dict(wishes).get(self.layout.day or "", OPEN), self._weeks_of(wishes)
        if wish.bounds and weeks:
            first = max(weeks[0], 0) if any(relation[0] == ">" for relation, _ in wish.bounds) else 0
            weeks = first, first + 1
        weeks = weeks or (0,)
        found, may_come_again = self._search_in(weeks, wishes)
        for later in range(weeks[-1] + 1, weeks[-1] + WEEKS_TRIED):
            if found.count or wish.wanted or not may_come_again:
                break
            found, may_come_again = self._search_in((later,), wishes)
        return found

    def _search_in(self, weeks: Weeks, wishes: Wishes) -> tuple[Search, bool]:
        """The search within some weeks, and whether a later week could have what these have not."""
        catalogue = self._source.catalogue(self._today, weeks)
        rows = catalogue.index.rows(wishes)
        found = Search(self, catalogue, wishes, rows[self._on_offer(catalogue)[rows]])
        if found.count or not self._source.has_weekly_rows or catalogue.task.is_closed:
            return found, False
        rows, capacities = rows[catalogue.weekly[rows]], catalogue.task.capacities
        return found, bool(len(rows) if capacities is None else (capacities[rows] >= self._places).any())

    def _weeks_of(self, wishes: Wishes) -> Weeks:
        """The weeks of the days that the wishes name, if that makes a difference."""
        if not self._source.has_weekly_rows:
            return ()
        return self._weeks_named(dict(wishes).get(self.layout.day or "", OPEN))

    def _find_weeks(self, wish: Wish) -> Weeks:
        days = (*wish.wanted, *(value for _, value in wish.bounds))
        return tuple(sorted({self._source.week_of(day, self._today) for day in days}))[:WEEKS_TRIED]

    def _find_on_offer(self, catalogue: Catalogue) -> NDArray[np.bool_]:
        on_offer = (catalogue.last_chances >= self._cutoff) & (not catalogue.task.is_closed)
        for option in self._gone:
            on_offer[catalogue.rows_of(option)[:1]] = False
        if self._alternatives:
            is_wanted = np.zeros_like(on_offer)
            for wishes in self._alternatives:
                searched = tuple(each for each in wishes if each[0] in catalogue.task.spoken)
                is_wanted[catalogue.index.rows(searched)] = True
            on_offer &= is_wanted
        left = self._vacancies.places_left(catalogue) if self._vacancies else catalogue.task.capacities
        return on_offer if left is None else on_offer & (left >= self._places)


class Inventories:
    """A task's inventory for any time. Times between which no row begins share one."""

    def __init__(self, task: Task, scales: Mapping[str, Scale], zone: ZoneInfo) -> None:
        self.layout = Layout(task, scales, zone)
        self._catalogues, self._starts = lru_cache(WEEKS_TRIED + 4)(self._make_catalogue), lru_cache(2)(_sorted_starts)
        self.at, self._shared = lru_cache(4)(self._at), lru_cache(4)(Inventory)

    def __reduce__(self) -> tuple[type["Inventories"], tuple[Task, Mapping[str, Scale], ZoneInfo]]:
        """For process pools. The caches stay behind."""
        return Inventories, (self.layout.task, self.layout.scales, self.layout.zone)

    def catalogue(self, today: date, weeks: Weeks = (0,)) -> Catalogue:
        return self._catalogues(ANY_DAY if self._is_fixed else today, weeks if self.has_weekly_rows else (0,))

    def catalogue_of(self, option: Option, today: date) -> Catalogue:
        """The catalogue in which an option would be."""
        day = option.cells.get(self.layout.day or "") if self.has_weekly_rows else None
        return self.catalogue(today, (self.week_of(day, today) if day else 0,))

    def number_of(self, option: Option, today: date) -> int | None:
        """The place of an option's row in the table, from 0."""
        catalogue = self.catalogue_of(option, today)
        return next((int(catalogue.numbers[row]) for row in catalogue.rows_of(option)), None)

    def week_of(self, day: str, today: date) -> int:
        place = self.layout.scales[self.layout.day or ""].place(day, today)
        return 0 if place is None else min(max(int(place - today.toordinal()) // 7, -1), FURTHEST_WEEK)

    def first_day(self) -> date | None:
        """The earliest date of a row, among those that have a year."""
        if not (slot := self.layout.day):
            return None
        moments = map(self.layout.scales[slot].moment, self._values(slot))
        return min((date(m.year, m.month, m.day) for m in moments if m and m.year and m.month and m.day), default=None)

    @cached_property
    def has_weekly_rows(self) -> bool:
        return bool(self._weekly.any())

    @cached_property
    def _weekly(self) -> NDArray[np.bool_]:
        task, day = self.layout.task, self.layout.day
        if day is None or task.is_backends:
            return np.zeros(len(task.table), bool)
        return task.table.among(task.spoken[day], filter(self.layout.scales[day].is_weekly, self._values(day)))

    @cached_property
    def _is_fixed(self) -> bool:
        return all(self.layout.scales[slot].is_fixed(each) for slot in self.layout.dates for each in self._values(slot))

    def _values(self, slot: str) -> list[str]:
        return self.layout.task.table.values(self.layout.task.spoken[slot])

    def _make_catalogue(self, today: date, weeks: Weeks) -> Catalogue:
        return Catalogue(self.layout, today, weeks, self._weekly)

    def _at(
        self,
        now: datetime,
        gone: tuple[Option, ...] = (),
        vacancies: Vacancies | None = None,
        places: int = 1,
        alternatives: tuple[Alternative, ...] = (),
    ) -> Inventory:
        starts = self._starts(self.catalogue(now.date()))
        passed = bisect_left(starts, self.layout.minute(now))
        midnight = self.layout.minute(now.replace(hour=0, minute=0, fold=0))
        cutoff = max(starts[passed - 1] + 1, midnight) if passed else midnight
        return self._shared(self, now.date(), cutoff, gone, vacancies, places, alternatives)


def _sorted_starts(catalogue: Catalogue) -> list[float]:
    return np.unique(catalogue.last_chances).tolist()
