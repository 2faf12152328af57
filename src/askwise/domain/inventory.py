"""What can be had at one time. An inventory answers `search(wishes)` with options, and reads nothing but memory."""

from bisect import bisect_left
from collections.abc import Mapping
from datetime import date, datetime
from functools import cached_property, lru_cache
from typing import Protocol
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from askwise.domain.catalogue import Catalogue, Weeks
from askwise.domain.layout import Layout
from askwise.domain.option import Option
from askwise.domain.prices import total_price
from askwise.domain.search import Search
from askwise.domain.stays import Stays
from askwise.domain.task import ONE_PLACE, Demand, Task
from askwise.domain.types import ANY_DAY, Scale
from askwise.domain.wishes import OPEN, Alternative, Wish, Wishes, exactly

WEEKS_TRIED = 13  # one after the other, while all that a weekly table has for the wishes is taken
FURTHEST_WEEK = 520
MANY_STARTS = 10_000  # in a week


class Vacancies(Protocol):
    """What a ledger has left. Inventories are cached by it, so it equals another only if it says the same."""

    def __hash__(self) -> int: ...

    def places_left(self, catalogue: Catalogue) -> NDArray[np.float64] | None:
        """For each row, or None if its places are not counted."""
        ...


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
        demand: Demand,
        alternatives: tuple[Alternative, ...],
    ) -> None:
        self._source, self.layout, self._today, self._cutoff = source, source.layout, today, cutoff
        self._gone, self._vacancies, self.demand, self._alternatives = gone, vacancies, demand, alternatives
        self._has_room = lru_cache(WEEKS_TRIED + 4)(self._find_room)
        self._stays = Stays(lambda day: source.catalogue_on(day, today), self._has_room)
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

    def has_room_for(self, option: Option) -> bool:
        """Whether the very row of an option is free, and not only one that is said alike."""
        catalogue = self._source.catalogue_of(option, self._today)
        rows = catalogue.rows_of(option)
        copies = [row for row in rows if catalogue.option(row).row == catalogue.option(rows[0]).row]
        return bool(self._on_offer(catalogue)[copies].any())

    def total(self, option: Option) -> str:
        """The whole price of an option for the party and the nights, if the task has a `price` and that is known."""
        task, checkout = self.layout.task, self.demand.checkout
        if not (column := task.spec.price):
            return ""
        if not task.checkout:
            return total_price([task.by_column(option.row, [column]).get(column)], self.demand.places)
        kind, day = self._source.catalogue_of(option, self._today).kind_of(option), self.layout.date_of(option)
        if kind is None or not day or not checkout or checkout <= day.toordinal():
            return ""
        return total_price([*self._stays.prices(kind, day.toordinal(), checkout, column)], self.demand.places)

    def full_night(self, wishes: Wishes) -> date | None:
        """The night that stands in the way of a stay, if that is all that does."""
        day = dict(wishes).get(self.layout.day or "", OPEN).single
        checkin = day and self.layout.scales[self.layout.day or ""].place(day, self._today)
        if not (checkin and self.demand.checkout) or checkin < self._today.toordinal():
            return None
        catalogue = self._source.catalogue_on(int(checkin), self._today)
        rows = catalogue.index.rows(tuple(each for each in wishes if each[0] != self.layout.day))
        kinds = {*self.layout.kinds[catalogue.numbers[rows]].tolist()}
        night = self._stays.first_full(kinds, int(checkin), self.demand.checkout) if kinds else None
        return date.fromordinal(night) if night else None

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
        weeks = weeks or self._weeks_before_checkout() or (0,)
        found, may_come_again = self._search_in(weeks, wishes)
        for later in range(weeks[-1] + 1, weeks[-1] + WEEKS_TRIED):
            if found.count or wish.wanted or not may_come_again:
                break
            found, may_come_again = self._search_in((later,), wishes)
        return found

    def _search_in(self, weeks: Weeks, wishes: Wishes) -> tuple[Search, bool]:
        """The search within some weeks, and whether a later week could have what these have not."""
        catalogue = self._source.catalogue_for(wishes, self._today, weeks)
        rows = catalogue.index.rows(wishes)
        found = Search(self, catalogue, wishes, rows.compress(self._on_offer(catalogue).take(rows)))
        if found.count or not self._source.has_weekly_rows or catalogue.task.is_closed:
            return found, False
        rows, capacities = rows[catalogue.weekly[rows]], catalogue.task.capacities
        return found, bool(len(rows) if capacities is None else (capacities[rows] >= self.demand.places).any())

    def _weeks_before_checkout(self) -> Weeks:
        checkout = self.demand.checkout
        return tuple(sorted({max(_week(checkout - nights, self._today), 0) for nights in (1, 7)})) if checkout else ()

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
        if catalogue.task.checkout:
            on_offer &= self._stays.can_begin(catalogue, self.demand.checkout)
        return on_offer & self._has_room(catalogue)

    def _find_room(self, catalogue: Catalogue) -> NDArray[np.bool_]:
        left = self._vacancies.places_left(catalogue) if self._vacancies else catalogue.task.capacities
        has_room = np.ones(len(catalogue.numbers), bool) if left is None else left >= self.demand.places
        return has_room & catalogue.is_open


class Inventories:
    """A task's inventory for any time. Times between which no row begins share one."""

    def __init__(self, task: Task, scales: Mapping[str, Scale], zone: ZoneInfo) -> None:
        self.layout = Layout(task, scales, zone)
        self._catalogues, self._starts = lru_cache(WEEKS_TRIED + 4)(self._make_catalogue), lru_cache(2)(_sorted_starts)
        self._parts = lru_cache(32)(self._make_part)
        self.at, self._shared = lru_cache(4)(self._at), lru_cache(4)(Inventory)

    def __reduce__(self) -> tuple[type["Inventories"], tuple[Task, Mapping[str, Scale], ZoneInfo]]:
        """For process pools. The caches stay behind."""
        return Inventories, (self.layout.task, self.layout.scales, self.layout.zone)

    def catalogue(self, today: date, weeks: Weeks = (0,)) -> Catalogue:
        return self._catalogues(ANY_DAY if self._is_fixed else today, weeks if self.has_weekly_rows else (0,))

    def catalogue_of(self, option: Option, today: date) -> Catalogue:
        """The catalogue in which an option would be."""
        day = option.cells.get(self.layout.day or "") if self.has_weekly_rows else None
        wishes = tuple((slot, exactly(day)) for slot in self.layout.dates[:1] if day)
        return self.catalogue_for(wishes, today, (self.week_of(day, today) if day else 0,))

    def catalogue_for(self, wishes: Wishes, today: date, weeks: Weeks) -> Catalogue:
        """One that has all the rows of some weeks which meet some wishes. Hours can give too many to go through."""
        task = self.layout.task
        if not (task.hours and wishes and len(task.table) > MANY_STARTS):
            return self.catalogue(today, weeks)
        return self._parts(wishes, today, weeks)

    def catalogue_on(self, day: int, today: date) -> Catalogue:
        """The catalogue that has the rows of the day with this ordinal."""
        return self.catalogue(today, (_week(day, today),))

    def number_of(self, option: Option, today: date) -> int | None:
        """The place of an option's row in the table, from 0."""
        catalogue = self.catalogue_of(option, today)
        return next((catalogue.task.source_of(int(catalogue.numbers[row])) for row in catalogue.rows_of(option)), None)

    def week_of(self, day: str, today: date) -> int:
        place = self.layout.scales[self.layout.day or ""].place(day, today)
        return 0 if place is None else _week(int(place), today)

    def first_day(self) -> date | None:
        """The earliest date of a row, among those that have a year."""
        if not (slot := self.layout.day):
            return None
        if hours := self.layout.task.hours:
            days = [each.day for each in hours.shifts if each.start < each.end]
            dates = [day for day in days if isinstance(day, date)]
            return min(dates) if len(dates) == len(days) else None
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
        return Catalogue(self.layout, today, weeks, self._weekly, None)

    def _make_part(self, wishes: Wishes, today: date, weeks: Weeks) -> Catalogue:
        layout, hours = self.layout, self.layout.task.hours
        assert hours
        assert layout.day
        rows = self.catalogue(today).index.rows(tuple(each for each in wishes if each[0] != layout.day))
        if days := dict(wishes).get(layout.day, OPEN).wanted:
            weekdays = {layout.scales[layout.day].weekday(each) for each in days}
            is_wanted = np.array([weekday in weekdays for weekday in range(7)])
            rows = rows[is_wanted.take(hours.weekdays.take(rows))]
        return Catalogue(
            layout, today, weeks, self._weekly, rows if len(rows) else np.zeros(1, np.int32)
        )  # never empty

    def _at(
        self,
        now: datetime,
        gone: tuple[Option, ...] = (),
        vacancies: Vacancies | None = None,
        demand: Demand = ONE_PLACE,
        alternatives: tuple[Alternative, ...] = (),
    ) -> Inventory:
        starts = self._starts(self.catalogue(now.date()))
        passed = bisect_left(starts, self.layout.minute(now))
        midnight = self.layout.minute(now.replace(hour=0, minute=0, fold=0))
        cutoff = max(starts[passed - 1] + 1, midnight) if passed else midnight
        return self._shared(self, now.date(), cutoff, gone, vacancies, demand, alternatives)


def _week(day: int, today: date) -> int:
    return min(max((day - today.toordinal()) // 7, -1), FURTHEST_WEEK)


def _sorted_starts(catalogue: Catalogue) -> list[float]:
    return np.unique(catalogue.last_chances).tolist()
