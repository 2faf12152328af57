"""Recognises the tables whose rows are not simply things to take one of."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from askwise.domain.intervals import holds_ends, read_length
from askwise.domain.symbols import name_key
from askwise.domain.types import ANY_DAY, MINUTES_A_DAY, Scale
from askwise.english.columns import (
    AND,
    HOW_MANY,
    LENGTH_WITH_UNIT,
    LENGTHS,
    LODGINGS,
    NAMING,
    PEOPLE,
    PLACES,
    PRICES,
    SEATS,
    SERVICES,
    SHIFT_WORDS,
    WORDS,
)
from askwise.tables.columns import Column
from askwise.tables.hours_file import shift_columns

SHORTEST_SHIFT = 150  # minutes, at the median
Columns = Mapping[str, Column]


class Slots(NamedTuple):
    """Rows that each take the time of a person or a room."""

    resource: Column
    duration: Column


class Nights(NamedTuple):
    night: Column | None
    rooms: Column | None  # how many there are


def shift_parts(columns: Columns) -> list[str]:
    """The columns of the day, the start and the end, if the rows are working hours and not slots or classes."""
    days, starts, ends = (shift_columns(columns, part) for part in SHIFT_WORDS)
    words = set[str]().union(*(each.words for each in columns.values()))
    if (
        not days
        or len(starts) != 1
        or len(ends) != 1
        or words & (WORDS["listing"] | SEATS | SERVICES | NAMING - {"name"})
    ):
        return []
    spans = [span for span in _spans(columns[starts[0]], columns[ends[0]]) if span]
    length = length_of(columns)
    lengths = [
        each for value in (length.counts if length else ()) if length and (each := read_length(value, length.name))
    ]
    is_long = bool(spans) and median(spans) >= (2 * median(lengths) if lengths else SHORTEST_SHIFT)
    return [*days, *starts, *ends] if is_long else []


def slots_of(columns: Columns) -> Slots | None:
    """A class with seats holds its room whether or not anybody comes, so its rows are none of these."""
    duration, resource = length_of(columns) or next(iter(ends_of(columns)), None), resource_of(columns)
    day, time = when_of(columns)
    has_time = time or (day and day.has_times)
    is_shared = any(each.words & {*SEATS, "capacity", "place", "spots", "space"} for each in columns.values())
    return Slots(resource, duration) if resource and duration and day and has_time and not is_shared else None


def rows_overlap(columns: Columns, slots: Slots) -> bool:
    day, time = when_of(columns)
    assert day
    days, times = Scale("date", [*day.counts]), Scale("time", [*(time or day).counts])
    starts = [days.place(cell, ANY_DAY) if cell else None for cell in day.cells]
    clocks = [times.place(cell, ANY_DAY) if cell else None for cell in (time or day).cells]
    lengths = (
        _spans(time or day, slots.duration)
        if holds_ends(slots.duration.name)
        else (cell and read_length(cell, slots.duration.name) for cell in slots.duration.cells)
    )
    rows = sorted(
        (name_key(name), int(start) * MINUTES_A_DAY + clock, length)
        for name, start, clock, length in zip(slots.resource.cells, starts, clocks, lengths, strict=True)
        if name and start and clock is not None and length
    )
    return any(one[0] == other[0] and other[1] < one[1] + float(one[2]) for one, other in pairwise(rows))


def nights_of(columns: Columns) -> Nights | None:
    """Rooms by night, or kinds of room with how many there are and a price for a night."""
    day, time = when_of(columns)
    lodgings = [each for each in columns.values() if each.words & LODGINGS]
    counts = [each for each in columns.values() if _counts_rooms(each)]
    is_nightly = any(each.words & {"night", "nightly"} for each in columns.values())
    if time or not [each for each in lodgings if each not in counts] or (day and day.has_times):
        return None
    is_stay = (is_nightly or (counts and price_of(columns))) if day else (is_nightly and counts)
    return Nights(day, next(iter(counts), None)) if is_stay else None


def when_of(columns: Columns) -> tuple[Column | None, Column | None]:
    own = [
        each for each in columns.values() if each.says_when and not holds_ends(each.name) and not each.words & LENGTHS
    ]
    days = sorted((each for each in own if each.type != "time"), key=lambda each: each.type != "date")
    return next(iter(days), None), next((each for each in own if each.type == "time"), None)


def ends_of(columns: Columns) -> list[Column]:
    return [each for each in columns.values() if holds_ends(each.name) and each.has_times]


def length_of(columns: Columns) -> Column | None:
    named = (each for each in columns.values() if each.words & LENGTHS and each.counts and not each.words & PRICES)
    return next(filter(_has_lengths, named), None)


def service_length(columns: Columns) -> Column | None:
    """In a table of services, cells such as `45 min` say what they are under any name."""
    with_units = (each for each in columns.values() if each.counts and each.share(LENGTH_WITH_UNIT) > 0.5)
    return length_of(columns) or next(filter(_has_lengths, with_units), None)


def _has_lengths(column: Column) -> bool:
    return all(read_length(value, column.name) for value in column.counts)


def service_resource(columns: Columns, working: Collection[str]) -> Column | None:
    """The column that names those who are `working`, whatever it is called, or else one that is called as such."""
    names = {*map(name_key, working)}
    listed = (
        (each, {name_key(one) for cell in each.counts for one in re.split(AND, cell)}) for each in columns.values()
    )
    return next((each for each, own in listed if 2 * len(own & names) > len(own)), None) or resource_of(columns)


def resource_of(columns: Columns) -> Column | None:
    """A person comes before a room."""
    kinds = PEOPLE | {"staff", "employee"}, WORDS["providers"] - SERVICES | {"studio", "bay", "chair"}
    plain = [each for each in columns.values() if each.counts and each.type in (None, "number") and not each.is_flag]
    rest = {"name", "number", "no", "member"}
    return next((each for words in kinds for each in plain if each.words & words and each.words <= words | rest), None)


def price_of(columns: Columns) -> Column | None:
    """Beside a price, a cost is the seller's own."""
    amounts = [each for each in columns.values() if each.type == "money"]
    prices = [each for each in amounts if each.words & PRICES] or [e for e in amounts if e.words & {"cost", "pp"}]
    return prices[0] if len(prices) == 1 else None


def _counts_rooms(column: Column) -> bool:
    words = column.words - LODGINGS - {"bed"}
    is_plural = any(word in column.name.lower() for word in (f"{each}s" for each in LODGINGS - {"bed"}))
    counting = PLACES | WORDS["free_if_yes"] | HOW_MANY
    is_count = bool(column.counts) and all(map(str.isdecimal, column.counts))
    return is_count and words <= counting and (is_plural or bool(words - {"number", "of"}))


def _spans(starts: Column, ends: Column) -> Iterator[float | None]:
    """The minutes from each row's start to its end."""
    scale = Scale("time", [*starts.counts, *ends.counts])
    for cells in zip(starts.cells, ends.cells, strict=True):
        start, end = (
            scale.place(f"{cell}:00" if cell.isdecimal() else cell, ANY_DAY) if cell else None for cell in cells
        )
        yield None if start is None or end is None else (end - start) % MINUTES_A_DAY
