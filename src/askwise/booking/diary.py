"""When each resource is booked. The ledger is read before a turn, so the step needs only memory."""

import threading
from collections import defaultdict
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.booking.journal import booking_of
from askwise.booking.vacancies import none_where
from askwise.dialogue.state import Booking
from askwise.domain.catalogue import Catalogue
from askwise.domain.domain import Domain
from askwise.domain.intervals import Interval, overlapping
from askwise.store.intents import Intent, Scope
from askwise.store.ledger import Ledger

DAY = 86400
APART = 2.0**38  # seconds between the clocks of two resources, so that one search in time serves them all


class _Diary:
    """The intervals of the bookings that stand, by each day of UTC that they touch."""

    def __init__(self) -> None:
        self.lock, self.latest_change = threading.Lock(), 0
        self._by_day = defaultdict[int, dict[str, Interval]](dict)
        self._intervals: dict[str, Interval] = {}  # by the key that the ledger has for a booking
        self.keys: dict[str, str] = {}  # by reference: the key of the latest booking under it

    def change(self, key: str, interval: Interval | None) -> None:
        if old := self._intervals.pop(key, None):
            for day in _days(old.start, old.end):
                del self._by_day[day][key]
        if interval:
            self._intervals[key] = interval
            for day in _days(interval.start, interval.end):
                self._by_day[day][key] = interval

    def between(self, start: float, end: float, without: str) -> list[Interval]:
        """Those that may touch some time, but for the one with a reference."""
        found, days = dict[str, Interval](), _days(start, end)
        with self.lock:
            for day in self._by_day.keys() & days if len(days) < len(self._by_day) else self._by_day:
                found |= self._by_day[day]
            found.pop(self.keys.get(without, ""), None)
        return [*found.values()]


def _days(start: float, end: float) -> range:
    return range(int(start // DAY), int(end // DAY) + 1)


class FreeTime(NamedTuple):
    """Inventories are cached by this, so it differs whenever the ledger does."""

    diary: _Diary
    latest_change: int
    own: str = ""  # the reference of the booking whose time counts as free

    def beside(self, own: Booking | None) -> "FreeTime":
        return self._replace(own=own.reference) if own else self

    def places_left(self, catalogue: Catalogue) -> NDArray[np.float64] | None:
        if not catalogue.task.spec.duration:
            return None
        (numbers, resources), starts, ends = catalogue.resources, catalogue.last_chances, catalogue.ends
        booked = [each for each in self.diary.between(starts.min(), ends.max(), self.own) if each.resource in numbers]
        busy = np.array([(numbers[each.resource], each.start, each.end) for each in booked]).reshape(-1, 3).T
        own, theirs = APART * resources, APART * busy[0]
        return none_where(overlapping(own + starts, own + ends, theirs + busy[1], theirs + busy[2]), catalogue)


class Diaries:
    """Follows a ledger, whatever becomes of the table. It reads only what has changed since it last looked."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._diaries = ledger, defaultdict[tuple[Scope, frozenset[str]], _Diary](_Diary)

    def read(self, domain: Domain, scope: Scope, today: date) -> FreeTime | None:
        """None if no booking of the domain takes time."""
        layouts = (each.layout for each in domain.inventories.values())
        if not (prefixes := frozenset(each.resource_key(None) for each in layouts if each.task.spec.duration)):
            return None
        diary = self._diaries[scope, prefixes]
        with diary.lock:
            for held in self._ledger.intervals(scope, diary.latest_change, today.toordinal(), prefixes):
                interval = _interval_of(domain, held.intent, today) if held.intent else held.interval
                diary.change(held.key, interval if held.holds_a_place else None)
                diary.latest_change = held.change
                if held.holds_a_place:
                    diary.keys[held.reference] = held.key
            return FreeTime(diary, diary.latest_change)


def _interval_of(domain: Domain, intent: Intent, today: date) -> Interval | None:
    """Of a booking that was made before the domain had this resource. Its row may lack a column that the table has."""
    if not (booking := booking_of(domain, intent)):
        return None
    inventories = domain.inventories[booking.task]
    catalogue = inventories.catalogue_of(booking.option, today)
    options = booking.option, *map(catalogue.option, catalogue.rows_of(booking.option)[:1])
    return next(filter(None, map(inventories.layout.interval_of, options)), None)
