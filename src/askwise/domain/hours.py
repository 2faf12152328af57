"""Working hours: when each resource can be booked, and so at which times a service can start."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from askwise.domain.symbols import name_key
from askwise.domain.types import MINUTES_A_DAY
from askwise.util.zones import skipped_minutes

EVERYONE = ""
Spans = tuple[tuple[int, int], ...]  # from and to, in minutes after midnight


class Shift(NamedTuple):
    """A line of the table of hours. One that ends when it starts says that the day is closed."""

    resource: str  # or EVERYONE
    day: int | date  # a weekday, with Monday as 0, or one date
    start: int  # in minutes after midnight
    end: int  # over a day's minutes, if it goes on past midnight


class Service(NamedTuple):
    resource: str
    minutes: int
    every: int  # minutes between its starts


class Hours:
    """The starts that some services can have in any week, and which of those they have in a given one.

    A start is a service, a weekday and a minute, at the same place in `services`, `weekdays` and `minutes`.
    """

    def __init__(self, shifts: Sequence[Shift], services: Sequence[Service]) -> None:
        self.shifts, self._spans = tuple(shifts), defaultdict[tuple[str, int | date], Spans](tuple)
        for resource, day, start, end in shifts:
            self._spans[name_key(resource), day] += ((start, end),)
        self._has_own_week = {resource for resource, day in self._spans if isinstance(day, int)} - {EVERYONE}
        grids = [(name_key(each.resource), each.every) for each in services]
        self._grids = {grid: place for place, grid in enumerate(dict.fromkeys(grids))}
        grid, lengths = np.array([*map(self._grids.get, grids)]), np.array([each.minutes for each in services])

        self._special = {each.day + timedelta(n) for each in shifts if isinstance(each.day, date) for n in (0, 1)}
        self._usual = np.stack([self._minutes_left(weekday) for weekday in range(7)])
        longest = self._usual.copy()
        for day in self._special:
            np.maximum(longest[day.weekday()], self._minutes_left(day), out=longest[day.weekday()])
        weekdays, minutes = np.nonzero(longest.any(axis=1))
        times, self.services = np.nonzero(longest[weekdays, :, minutes][:, grid] >= lengths)
        self.weekdays, self.minutes = weekdays[times], minutes[times]
        self._places = np.ravel_multi_index((self.weekdays, grid[self.services], self.minutes), longest.shape)
        self._lengths = lengths[self.services].astype(longest.dtype)

    def open_in_week(self, first: date, zone: ZoneInfo, only: NDArray[np.int32] | None) -> NDArray[np.bool_]:
        """For each start, or for `only` some, whether it fits the hours of its weekday in the week from `first`."""
        starts = slice(None) if only is None else only
        days = sorted((first + timedelta(later) for later in range(7)), key=date.weekday)
        left = np.stack([_without(skipped_minutes(day, zone), self._left_on(day)) for day in days])
        return left.take(self._places[starts]) >= self._lengths[starts]

    def usual_week(self) -> list[Spans]:
        """For each weekday, when any resource works."""
        resources = {resource for resource, _ in self._grids}
        return [_joined([span for each in resources for span in self._on(each, weekday)]) for weekday in range(7)]

    def _left_on(self, day: date) -> NDArray[np.int16]:
        return self._minutes_left(day) if day in self._special else self._usual[day.weekday()]

    def _minutes_left(self, day: int | date) -> NDArray[np.int16]:
        """[grids, minutes of the day]: how long the shift goes on from each minute at which a booking can start."""
        before = (day - 1) % 7 if isinstance(day, int) else day - timedelta(1)
        return np.array(
            [
                _minutes_left(self._on(resource, before), self._on(resource, day), every)
                for resource, every in self._grids
            ]
        )

    def _on(self, resource: str, day: int | date) -> Spans:
        """A date's hours replace its weekday's. Those for everyone only shorten the hours of who has their own."""
        spans, has_own_week = self._spans, resource in self._has_own_week
        if (resource, day) in spans:
            return spans[resource, day]
        usual = spans.get((resource if has_own_week else EVERYONE, day if isinstance(day, int) else day.weekday()), ())
        if isinstance(day, int) or (special := spans.get((EVERYONE, day))) is None:
            return usual
        if not has_own_week:
            return special
        return tuple((max(start, opens), min(end, closes)) for start, end in usual for opens, closes in special)


def _without(skipped: range, left: NDArray[np.int16]) -> NDArray[np.int16]:
    """Nothing starts at a time that the clocks skip, and a shift that goes through it is so much shorter."""
    if not skipped:
        return left
    minutes = np.arange(MINUTES_A_DAY)
    lost = np.clip(minutes + left - skipped.start, 0, len(skipped))
    return np.where(minutes < skipped.start, left - lost, left * (minutes >= skipped.stop)).astype(np.int16)


def _joined(spans: list[tuple[int, int]]) -> Spans:
    """Shifts that touch count as one."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        elif start < end:
            joined.append((start, end))
    return tuple(joined)


@lru_cache(4096)
def _minutes_left(yesterday: Spans, today: Spans, every: int) -> NDArray[np.int16]:
    """The starts are counted from a shift's beginning."""
    joined = _joined([*((start - MINUTES_A_DAY, end - MINUTES_A_DAY) for start, end in yesterday), *today])
    left = np.zeros(MINUTES_A_DAY, np.int16)
    for start, end in joined:
        starts = np.arange(start, min(end, MINUTES_A_DAY), every)
        left[starts[starts >= 0]] = end - starts[starts >= 0]
    return left
