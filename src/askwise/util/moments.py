"""Dates and times as people write them, read by dateutil."""

import re
from datetime import date, datetime, timedelta, timezone
from functools import lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from dateutil import parser


class _Names(parser.parserinfo):
    WEEKDAYS: list[Any] = [  # noqa: RUF012  the full name comes last
        ("Mon", "Monday"),
        ("Tue", "Tues", "Tuesday"),
        ("Wed", "Weds", "Wednesday"),
        ("Thu", "Thur", "Thurs", "Thursday"),
        ("Fri", "Friday"),
        ("Sat", "Saturday"),
        ("Sun", "Sunday"),
    ]


NAMES = _Names()
_LONGEST = 50
_A_LEAP_YEAR = 2000
_FIRST_AMERICAN_OFFSET = 3  # hours behind UTC. After a time, a smaller number is likelier to end a span.
_DEFAULTS = datetime(2000, 1, 1, 1, 1), datetime(2004, 3, 2, 2, 2)  # a field that follows these was not given
_SHAPE = re.compile(r".*\d:\d\d.*|.*\d ?[ap]\.?m\.?|\d+([-/.])\d+\1\d+|(?=.*[a-z]{3}).*\d.*", re.IGNORECASE)
_NUMERIC = re.compile(  # `5/2/2027`, `05.02.27` or `5/2`
    r"(?<![\d:/.])(?<!\d{4}-)(?P<first>\d\d?)(?=/|[-.]\d\d?[-.])(?P<mark>[-/.])(?P<second>\d\d?)"
    r"((?P=mark)(?P<year>\d{4}|\d\d))?(?![\d/:]|(?P=mark)\d)"
)
_YEAR_FIRST = re.compile(r"(?<![\d/.-])(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?!\d)")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?)?", re.IGNORECASE)
_ZONED = re.compile(
    r"(?P<local>.*\d.*[T ](?P<hour>\d\d?):\d\d(?P<seconds>:\d\d([.,]\d+)?)?( ?[ap]m)?) ?"
    r"(?P<zone>(Z|UTC|GMT)?((?P<sign>[-+])(?P<hours>0?\d|1[0-4])(:?(?P<minutes>00|30|45))?)?)",
    re.IGNORECASE,
)
_EITHER_HALF = re.compile(r"(?<![\d:t])([1-9]|1[01]):\d\d(?!.*[ap]\.?m)", re.IGNORECASE)
_TIME = re.compile(r"\d\d?(?::\d\d)+(?:[.,]\d+)?|\d\d?(?= ?[ap]\.?m)", re.IGNORECASE)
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
    """Whether a date in figures starts with its day, if it shows that, as `13/05/2027` and `Fri 05/02/2027` do."""
    readings = _readings(found) if (found := _NUMERIC.search(text)) else {}
    return next(iter(readings)) if len(readings) == 1 else None


def is_ambiguous(text: str) -> bool:
    """Whether a date in figures is one day if it starts with the day, and another if it starts with the month."""
    return bool((found := _NUMERIC.search(text)) and len(set(_readings(found).values())) == 2)


def as_iso(text: str, starts_with_day: bool | None) -> str:
    """The text with its dates in figures as `2027-02-05`. One that is impossible or ambiguous stays as it is."""

    def rewrite(found: re.Match[str]) -> str:
        readings = _readings(found) if found["year"] else {}
        days = {readings[starts_with_day]} if starts_with_day in readings else set(readings.values())
        return days.pop().isoformat() if len(days) == 1 else found[0]

    def pad(found: re.Match[str]) -> str:
        day = _date(int(found["year"]), int(found["month"]), int(found["day"]))
        return day.isoformat() if day else found[0]

    return _YEAR_FIRST.sub(pad, _NUMERIC.sub(rewrite, text))


def _readings(found: re.Match[str]) -> dict[bool | None, date]:
    """The days that some figures can stand for, by whether the day comes first. A weekday beside them may decide."""
    first, second = int(found["first"]), int(found["second"])
    year = int(found["year"] or _A_LEAP_YEAR)
    year = NAMES.convertyear(year) if year < 100 else year
    either = {True: _date(year, second, first), False: _date(year, first, second)}
    possible: dict[bool | None, date] = {order: day for order, day in either.items() if day}
    weekdays = set(map(NAMES.weekday, _WORD.findall(found.string))) if found["year"] else set()
    return {order: day for order, day in possible.items() if day.weekday() in weekdays} or possible


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def read_moments(texts: list[str], zone: ZoneInfo | None = None) -> list[Moment | None]:
    """A column's cells. One date that shows whether the day comes first settles that for the others."""
    orders = set(map(day_first, texts)) - {None}
    order = orders.pop() if len(orders) == 1 else None
    return [read_moment(text, order, zone) for text in texts]


@lru_cache(maxsize=4096)
def read_moment(text: str, starts_with_day: bool | None = None, zone: ZoneInfo | None = None) -> Moment | None:
    """None unless the whole text is a date, a time, both, or a day of the week. Nothing ambiguous is guessed.

    A text with `Z` or an offset is given as the clocks of `zone` show it, or without a zone as it is written.
    """
    if instant := instant_of(text, starts_with_day):
        shown = instant.astimezone(zone) if zone else instant
        return Moment.of_day(shown)._replace(minutes=(60 * shown.hour + shown.minute,))
    moment = _read_iso(text) or _read_words(text, starts_with_day)
    if moment and moment.minutes and _EITHER_HALF.search(text):
        return moment._replace(minutes=(moment.minutes[0], moment.minutes[0] + 12 * 60))
    return moment


def instant_of(text: str, starts_with_day: bool | None = None) -> datetime | None:
    """The instant that a date and a time with `Z`, `UTC` or an offset stand for. Any other text gives None."""
    found = _ZONED.fullmatch(text) if len(text) <= _LONGEST else None
    if not found or not found["zone"] or _is_span(found):
        return None
    local = _read_iso(found["local"]) or _read_words(found["local"], starts_with_day)
    if not (local and local.year and local.month and local.day and local.minutes) or not 1 < local.year < 9999:
        return None
    offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
    midnight = datetime(
        local.year, local.month, local.day, tzinfo=timezone(-offset if found["sign"] == "-" else offset)
    )
    seconds = float((found["seconds"] or ":0")[1:].replace(",", "."))
    return midnight + timedelta(minutes=local.minutes[0], seconds=seconds)


def _is_span(found: re.Match[str]) -> bool:
    """After a date, `09:00-10:00` and `12:00-1:00` are spans, but `09:00-05:00` and `T09:00-10:00` have an offset."""
    if not found["zone"].startswith("-") or found["seconds"] or re.search(r"\d[Tt]\d", found["local"]):
        return False
    is_padded = len(found["hour"]) == len(found["hours"]) == 2
    return not (is_padded and _FIRST_AMERICAN_OFFSET <= int(found["hours"]) < int(found["hour"]))


def _read_iso(text: str) -> Moment | None:
    """This is the common case, and far quicker without dateutil."""
    if not (found := _ISO.fullmatch(text)):
        return None
    try:
        read = datetime.fromisoformat(text)
    except ValueError:
        return None
    return Moment.of_day(read)._replace(minutes=(60 * read.hour + read.minute,) if found["time"] else ())


def _read_words(text: str, starts_with_day: bool | None) -> Moment | None:
    if (weekday := NAMES.weekday(text.removesuffix("."))) is not None:
        return Moment(weekday=weekday)
    if len(text) > _LONGEST or not _SHAPE.fullmatch(text) or (starts_with_day is None and is_ambiguous(text)):
        return None
    words = [word for word in _WORD.findall(text.lower()) if word not in _DATE_WORDS]
    weekdays = [NAMES.weekday(word) for word in words if NAMES.month(word) is None]
    if None in weekdays or re.search(r":\d\d ?[-+] ?\d", text):  # other words, a span of time or a time zone
        return None
    text = re.sub(r"(?i)\b(\d\d?)\.(\d\d ?[ap]\.?m)", r"\1:\2", text)
    if not _is_one_moment(text := as_iso(text, starts_with_day)):
        return None
    try:
        dayfirst = bool(starts_with_day and _NUMERIC.search(text))  # of a date without a year
        first, second = (
            parser.parse(text, NAMES, default=default, dayfirst=dayfirst, ignoretz=True) for default in _DEFAULTS
        )
    except (ValueError, OverflowError):
        return None
    year, month, day, hour, minute = (
        mine if mine == theirs else None
        for mine, theirs in zip(first.timetuple()[:5], second.timetuple(), strict=False)
    )
    minutes: tuple[int, ...] = () if hour is None else (60 * hour + (minute or 0),)
    if year and month and day:
        return Moment.of_day(first)._replace(minutes=minutes)
    moment = Moment(year, month, day, weekdays[0] if weekdays else None, minutes)
    return moment if moment != Moment() else None


def _is_one_moment(text: str) -> bool:
    """Left to itself, dateutil finds one moment in `9am-5pm`, `5-7 March` and `5 2 2027`, and mostly a wrong one."""
    rest, times = _TIME.subn(" ", text)
    if any(map(NAMES.month, _WORD.findall(rest))):
        return times <= 1 and not re.search(r"\d ?[-/] ?\d", rest)
    return times <= 1 and len(re.findall(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?|\d+", rest)) <= 1
