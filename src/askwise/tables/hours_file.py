"""Reads a table of working hours, and writes it for a saved agent."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path

from askwise.domain.hours import EVERYONE, Shift
from askwise.domain.symbols import column_key, fold, tidy
from askwise.domain.types import MINUTES_A_DAY
from askwise.english.columns import (
    AND,
    CLOCK_WORDS,
    CLOSED,
    EVERYONE_WORDS,
    SETS_OF_DAYS,
    SHIFT_WORDS,
    THROUGH,
    WORDS,
    meaning_words,
)
from askwise.tables.dates import judge_order, rewritten
from askwise.tables.sheets import read_sheet
from askwise.tables.sheets.survey import find_in
from askwise.tables.sheets.writing import json_rows
from askwise.tables.table_file import read_columns
from askwise.util.errors import AskwiseError
from askwise.util.moments import NAMES, read_moment

MAX_SHIFTS = 200_000  # with a range of dates counted by its days
LONGEST_RANGE = 731  # days
_FIGURES = re.compile(r"(\d\d?)(?:[.h](\d\d)?)?")  # `9`, `9.30` or `9h30`
_24_HOURS = re.compile(r"(0\d|1[3-9]|2\d):\d\d(:\d\d)?")


def shift_columns(header: Iterable[str], part: str) -> list[str]:
    """The columns that can give a shift's `day`, `from` or `to`."""
    words = {name: meaning_words(name) - {"time"} for name in header}
    return [name for name, own in words.items() if own - {"shift", "at"} and own <= SHIFT_WORDS[part]]


def names_whose(column: str) -> bool:
    return bool(meaning_words(column) & {*WORDS["providers"], "name", "staff", "employee", "who", "person"})


def read_shifts(content: bytes, path: Path, resource: str | None) -> list[Shift]:
    found = find_in(content, path, None, [*SHIFT_WORDS])
    days, starts, ends = (shift_columns(found.header, part) for part in SHIFT_WORDS)
    if not days or len(starts) != 1 or len(ends) != 1:
        raise AskwiseError(
            f"{path}: working hours need one column each for day, from and to, and a row for each shift. This has "
            f"{', '.join(found.header[:12])}."
        )
    who = _resource_column(found.header, resource, path)
    sheet = read_sheet(content, path, dict.fromkeys([*days, *starts, *ends, *who], str(path)), (), found.sheet)
    columns, lines = read_columns(sheet, path, sheet.positions)
    columns |= {day: rewritten(columns[day], judge_order(day, columns[day], path, lines)) for day in days}
    clocks = [[_clock(cell) for cell in columns[name]] for name in (*starts, *ends)]
    has_24_hours = any(_24_HOURS.fullmatch(cell) for column in clocks for cell in column)
    shifts: list[Shift] = []
    for row, line in enumerate(lines):
        name, place = (columns[who[0]][row] or "") if who else "", f"{path}:{line}"
        span = _span(clocks[0][row], clocks[1][row], has_24_hours, place)
        read = [_days(cell, place) for day in days if (cell := columns[day][row])]
        if not read:
            raise AskwiseError(f"{place}: this row has no day. Give every row a weekday or a date.")
        own = max(read, key=lambda each: isinstance(each[0], date))  # a date may have its weekday beside it
        shifts += [Shift(EVERYONE if fold(name) in EVERYONE_WORDS else name, day, *span) for day in own]
        if len(shifts) > MAX_SHIFTS:
            raise AskwiseError(f"{place}: the hours are over the limit of {MAX_SHIFTS:,} shifts. Remove past ones.")
    return shifts


def shift_lines(shifts: Sequence[Shift], resource: str | None) -> bytes:
    def row(shift: Shift) -> dict[str, str]:
        day = NAMES.WEEKDAYS[shift.day][-1] if isinstance(shift.day, int) else shift.day.isoformat()
        times = ("closed", "closed") if shift.start == shift.end else (_shown(shift.start), _shown(shift.end))
        return ({resource: shift.resource} if resource else {}) | dict(zip(SHIFT_WORDS, (day, *times), strict=True))

    return json_rows(map(row, shifts))


def _shown(minutes: int) -> str:
    return "{:02}:{:02}".format(*divmod(minutes % MINUTES_A_DAY, 60))


def _resource_column(header: Sequence[str], resource: str | None, path: Path) -> list[str]:
    """Without such a column the hours are everyone's, so one that is only called otherwise must not be overlooked."""
    if own := [name for name in header if resource and column_key(name) == column_key(resource)]:
        return own
    names = [*filter(names_whose, header)]
    if names[1:] or (names and not resource):
        fix = f'Call it "{resource}"' if resource else f"Add `resource: {names[0]}` to the domain"
        raise AskwiseError(f'{path}: the column "{names[0]}" seems to say whose hours these are. {fix}, or remove it.')
    return names


def _clock(cell: str | None) -> str:
    """A time with a colon, if it is one. It is empty for a closed day."""
    text = fold(cell or "")
    if found := _FIGURES.fullmatch(text):
        text = f"{found[1]}:{found[2] or '00'}"
    return "" if text in CLOSED else CLOCK_WORDS.get(text, text)


def _span(first: str, last: str, has_24_hours: bool, place: str) -> tuple[int, int]:
    """Without am and pm, a shift from `9:00` to `5:00` is by day. One that could be by night must say so."""
    if not first and not last:
        return 0, 0
    moments = [read_moment(each) for each in (first, last)]
    starts, ends = (
        moment.minutes[: 1 if has_24_hours else 2] if moment and not moment.dated else () for moment in moments
    )
    if not (starts and ends):
        raise AskwiseError(
            f'{place}: cannot read hours from "{first}" to "{last}". Write them as 09:00 and 17:30, or leave both '
            "empty for a day that is closed."
        )
    if not starts[1:] and not ends[1:]:
        return starts[0], ends[0] + MINUTES_A_DAY * (ends[0] <= starts[0])
    by_day = [(start, end) for start in starts for end in ends if 6 * 60 <= start < end <= min(start + 720, 23 * 60)]
    if len(by_day) != 1 and not (by_day and by_day[0][0] >= 8 * 60):
        raise AskwiseError(
            f"{place}: {first} to {last} does not show the half of the day. Add am and pm, or write 07:00 and 19:00."
        )
    return by_day[0]


def _days(cell: str, place: str) -> list[int | date]:
    if day := _one_day(cell):
        return day
    parts = re.split(AND, SETS_OF_DAYS.get(fold(cell), cell))
    days = [[*_range(part)] for part in (parts if _is_weekly(parts[0]) else [cell])]
    if not all(days):
        raise AskwiseError(
            f'{place}: cannot read the day "{cell}". Write it as Monday, Mon-Fri, 2027-12-24, or '
            "2027-08-02 to 2027-08-13."
        )
    return [day for each in days for day in each]


def _is_weekly(text: str) -> bool:
    return not any(map(str.isdigit, text))


def _range(text: str) -> Iterator[int | date]:
    ends = re.split(f"{THROUGH}|-" if _is_weekly(text) else THROUGH, text, flags=re.IGNORECASE)
    match [next(iter(_one_day(each)), None) for each in ends]:
        case [int() | date() as day]:
            yield day
        case [int() as first, int() as last]:
            yield from ((first + later) % 7 for later in range((last - first) % 7 + 1))
        case [date() as first, date() as last] if (last - first).days < LONGEST_RANGE:
            yield from (first + timedelta(later) for later in range((last - first).days + 1))


def _one_day(text: str) -> list[int | date]:
    """It is empty unless the text is a weekday, or a date with its year."""
    word = fold(tidy(text)).rstrip(".")
    weekdays = [day for day, names in enumerate(NAMES.WEEKDAYS) if _is_one_of(word, names)]
    if len(weekdays) == 1 and len(word) > 1:
        return [weekdays[0]]
    moment = read_moment(tidy(text))
    is_date = moment and moment.year and moment.month and moment.day and 1 < moment.year < 9999
    return [date(moment.year or 0, moment.month or 0, moment.day or 0)] if moment and is_date else []


def _is_one_of(word: str, names: tuple[str, ...]) -> bool:
    return any(f"{name.lower()}s".startswith(word) for name in names)
