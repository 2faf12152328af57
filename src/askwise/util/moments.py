"""Dates and times as people write them, read by dateutil."""

import re
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser

NAMES = parser.parserinfo()
_DEFAULTS = datetime(2000, 1, 1, 1, 1), datetime(2004, 3, 2, 2, 2)  # a field that follows these was not given
_SHAPE = re.compile(r".*\d:\d\d.*|.*\d ?[ap]\.?m\.?|\d+([-/.])\d+\1\d+|(?=.*[a-z]{3}).*\d.*", re.IGNORECASE)
_NUMERIC = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(?:\d\d|\d{4})\b")
_WORD = re.compile(r"[^\W\d]+")
_DATE_WORDS = {"st", "nd", "rd", "th", "of", "at", "t", "am", "pm", "a", "p", "m"}


class Moment(NamedTuple):
    """As much of a date and a time as was given."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    minutes: tuple[int, ...] = ()  # after midnight; two readings if it is not clear which half of the day is meant

    @classmethod
    def of_day(cls, day: date) -> "Moment":
        return cls(day.year, day.month, day.day, day.weekday())

    @property
    def dated(self) -> bool:
        return any(field is not None for field in self[:4])

    def fits(self, other: "Moment") -> bool:
        """Whether the two say something about the same thing, and agree on all of it."""
        shared = [
            mine == theirs for mine, theirs in zip(self[:4], other[:4], strict=True) if None not in (mine, theirs)
        ]
        if self.minutes and other.minutes:
            shared.append(bool(set(self.minutes) & set(other.minutes)))
        return bool(shared) and all(shared)


def clock_time(minutes: int) -> str:
    """Minutes after midnight as people say them: 2 pm, 9:05 am."""
    hour, minute = divmod(minutes, 60)
    return f"{hour % 12 or 12}{f':{minute:02}' if minute else ''} {'am' if hour < 12 else 'pm'}"


def day_first(text: str) -> bool | None:
    """Whether a date in figures, such as 13/05/2027, starts with its day, if it shows that."""
    found = _NUMERIC.match(text)
    return int(found[1]) > 12 if found and (int(found[1]) > 12) != (int(found[3]) > 12) else None


def is_ambiguous(text: str) -> bool:
    found = _NUMERIC.match(text)
    return bool(found and int(found[1]) != int(found[3]) and max(int(found[1]), int(found[3])) <= 12)


def read_moments(texts: list[str]) -> list[Moment | None]:
    """A column's cells. One date that shows whether the day comes first settles that for the others."""
    orders = set(map(day_first, texts)) - {None}
    order = orders.pop() if len(orders) == 1 else None
    return [read_moment(text, order) for text in texts]


@lru_cache(maxsize=4096)
def read_moment(text: str, starts_with_day: bool | None = None) -> Moment | None:
    """None unless the whole text is a date, a time, both, or a day of the week. Nothing ambiguous is guessed."""
    if (weekday := NAMES.weekday(text)) is not None:
        return Moment(weekday=weekday)
    if len(text) > 50 or not _SHAPE.fullmatch(text) or (starts_with_day is None and is_ambiguous(text)):
        return None
    words = [word for word in _WORD.findall(text.lower()) if word not in _DATE_WORDS]
    weekdays = [NAMES.weekday(word) for word in words if NAMES.month(word) is None]
    if None in weekdays or re.search(r":\d\d ?[-+] ?\d", text):  # other words, a span of time or a time zone
        return None
    text = re.sub(r"(?i)\b(\d\d?)\.(\d\d ?[ap]\.?m)", r"\1:\2", text)
    try:
        dayfirst = bool(starts_with_day and _NUMERIC.match(text))
        first, second = (parser.parse(text, default=default, dayfirst=dayfirst, ignoretz=True) for default in _DEFAULTS)
    except (ValueError, OverflowError):
        return None
    year, month, day, hour, minute = (
        mine if mine == theirs else None
        for mine, theirs in zip(first.timetuple()[:5], second.timetuple(), strict=False)
    )
    minutes: tuple[int, ...] = () if hour is None else (60 * hour + (minute or 0),)
    if minutes and re.search(r"(?<![\d:])([1-9]|1[01]):\d\d(?!.*[ap]\.?m)", text.lower()):
        minutes += (minutes[0] + 12 * 60,)
    if year and month and day:
        return Moment.of_day(first)._replace(minutes=minutes)
    moment = Moment(year, month, day, weekdays[0] if weekdays else None, minutes)
    return moment if moment != Moment() else None
