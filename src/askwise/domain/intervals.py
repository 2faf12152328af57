"""The time for which a booking holds a resource, and which rows that stands in the way of."""

import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.domain.symbols import column_key, fold
from askwise.domain.types import MINUTES_A_DAY
from askwise.util.moments import instant_of, read_moment

MAX_MINUTES = 14 * MINUTES_A_DAY
Times = NDArray[np.float64]  # timestamps
_NUMBER = r"\d{1,5}(?:[.,]\d{1,2})?"
_LENGTH = re.compile(
    rf"(?:(?P<hours>{_NUMBER}) ?(?:h|hrs?|hours?)\.?,? ?(?:and )?)?"
    rf"(?:(?P<minutes>{_NUMBER}) ?(?P<unit>m|mins?|minutes?|')?\.?)?"
)
_CLOCK = re.compile(r"(?P<hours>\d\d?):(?P<minutes>[0-5]\d)(?::00)?")
_IN_HOURS = re.compile(r"\b(hours?|hrs?|h)\b")
_END = re.compile(r"(\b|^)(end|ends|ending|finish|finishes|until|till|to)(\b|time|date)")


class Interval(NamedTuple):
    resource: str  # its column and its name, in one spelling
    start: float
    end: float


def holds_ends(column: str) -> bool:
    """Whether a column of durations says when each row ends, and not how long it takes."""
    return bool(_END.search(column_key(column)))


@lru_cache(4096)
def read_length(cell: str, column: str = "") -> int | None:
    """The minutes in `45`, `45 min`, `1h30`, `1.5 hours` or `1:30`. A bare number is hours if its column says so."""
    if not (found := _CLOCK.fullmatch(cell) or _LENGTH.fullmatch(fold(cell))):
        return None
    hours, minutes = (float((found[part] or "0").replace(",", ".")) for part in ("hours", "minutes"))
    if not found["hours"] and not found["unit"] and _IN_HOURS.search(column_key(column)):
        hours, minutes = minutes, 0
    total = 60 * hours + minutes
    return round(total) if abs(total - round(total)) < 0.25 and 1 <= round(total) <= MAX_MINUTES else None


def read_end(cell: str, start: datetime) -> float | None:
    """The timestamp of the first moment after `start` that a cell can mean."""
    if instant := instant_of(cell):
        ends = [instant.timestamp()]
    elif (moment := read_moment(cell)) and moment.year and moment.month and moment.day:
        ends = [_at(start.replace(moment.year, moment.month, moment.day), each) for each in moment.minutes]
    else:
        next_day = datetime.combine(start.fromordinal(start.toordinal() + 1), start.timetz())
        ends = [_at(day, each) for day in (start, next_day) for each in (moment.minutes if moment else ())]
    return next((end for end in ends if 0 < end - start.timestamp() <= 60 * MAX_MINUTES), None)


def _at(day: datetime, minutes: int) -> float:
    return day.replace(hour=minutes // 60, minute=minutes % 60).timestamp()


def overlapping(starts: Times, ends: Times, busy_starts: Times, busy_ends: Times) -> NDArray[np.bool_]:
    """For each of some intervals, whether it shares any time with a busy one. To touch is not to overlap."""
    order = np.argsort(busy_starts)
    latest_ends = np.append(-np.inf, np.maximum.accumulate(busy_ends[order]))
    return latest_ends.take(busy_starts[order].searchsorted(ends)) > starts
