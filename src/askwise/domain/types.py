"""The ordered types, by which `3 stars` is less than `4 stars`, and `today` is before `Friday`."""

import re
from collections.abc import Hashable, Sequence
from datetime import date, datetime, time
from functools import cached_property, lru_cache
from typing import Literal
from zoneinfo import ZoneInfo

from askwise.domain.symbols import as_flag, column_key, fold
from askwise.util.moments import NAMES, Moment, instant_of, read_moment, read_moments

Type = Literal["number", "money", "date", "time", "weekday", "month", "day"]
MINUTES_A_DAY = 24 * 60
DAYS_FROM_TODAY = {"today": 0, "tonight": 0, "tomorrow": 1}
MOST = 0.7  # the share of its values that must be of a type, for a column to have it
STALE_DAYS = 92  # a date without a year that is at most so long ago is past, and not one of next year
ANY_DAY = date(2026, 1, 7)  # for reading values that do not depend on the day
_SAMPLED = 200
_KEPT_VALUES = 1024  # of one slot, with what has been worked out about each
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_AMOUNT = re.compile(
    r"(?P<before>[$€£]?) ?(?P<whole>-?\d{1,3}(?:[, ]\d{3})+|-?\d{1,3}(?:\.\d{3})+(?=,)|-?\d{1,3}(?:\.\d{3}){2,}"
    r"|-?\d{1,18})(?:[.,](?P<part>\d{1,9}))? ?(?P<unit>[^\d.,]*)"
)
_THOUSANDS = re.compile(r"[^$£\d]*[1-9]\d{0,2}\.\d{3}[^$£\d]*")  # as in `1.500 €`, since money has two decimals
_24_HOURS = re.compile(r"(?<![\d:])(0\d|1[3-9]|2[0-3]):\d\d(?!.*[ap]\.?m)", re.IGNORECASE)
MONEY_NAME = re.compile(r"(.* )?(price|fee|cost|rate|rent|fare)( .*)?")
_DURATION_NAME = re.compile(r"(.* )?(duration|length|run(ning)? ?time)( .*)?")
_CODE_NAME = re.compile(
    r"(.* )?(zip(code)?|post(al)?( ?code)?|(tele)?phone.*|tel|mobile|fax|id|code|ref|room|flight"
    r"|addr(ess)?|street)"
)


class Scale:
    """Puts the values of one slot in order. It also reads values that no row has, such as a bound."""

    def __init__(self, type: Type, values: Sequence[str], zone: ZoneInfo | None = None) -> None:
        self.type, self.values, self._zone = type, values, zone
        # One cell can show for all the others whether the day comes first, and whether the clock has 24 hours.
        moments = read_moments(list(values), zone=zone) if type in ("date", "time") else []
        if moments and any(map(_24_HOURS.search, values)):
            moments = [each and each._replace(minutes=each.minutes[:1]) for each in moments]
        self._moments = dict(zip(values, moments, strict=False))
        self.resolve, self.place = lru_cache(_KEPT_VALUES)(self._resolve), lru_cache(_KEPT_VALUES)(self._place)
        self.key = lru_cache(_KEPT_VALUES)(self._key)

    def __reduce__(self) -> tuple[object, ...]:
        """For process pools. The caches stay behind."""
        return Scale, (self.type, self.values, self._zone)

    def _key(self, value: str, today: date = ANY_DAY) -> Hashable:
        """What two values share if they are the same, as `$5` and `$5.00` are, but not `2 adults` and `2 kids`."""
        if self.type == "date":
            return fold(self.resolve(value, today))
        if self.type == "time" and (minutes := self.place(value, today)) is not None:
            return minutes
        found = _AMOUNT.fullmatch(value) if self.type in ("number", "money") else None
        return (self.place(value, today), found["before"] + fold(found["unit"])) if found else fold(value)

    def keys(self, value: str, today: date = ANY_DAY) -> tuple[Hashable, ...]:
        """The keys of the wishes that a cell meets: its own and, for a date with a time, that of its day."""
        key = self.key(value, today)
        day = _ISO_DATE.match(str(key)) if self.type == "date" else None
        return (key, day[0]) if day and day[0] != key else (key,)

    def _resolve(self, value: str, today: date) -> str:
        """A date as `2027-01-05`, or as `2027-01-05 09:30` if it has a time. Any other value stays as it is."""
        if self.type != "date" or _ISO_DATE.fullmatch(value) or (place := self.place(value, today)) is None:
            return value
        day, moment = date.fromordinal(int(place)), self.moment(value)
        if not moment or not moment.minutes:
            return day.isoformat()
        instant = instant_of(value)
        if instant and (local := instant.astimezone(self._zone)).fold:  # the hour that comes twice needs its offset
            return local.isoformat("T", "minutes")
        return datetime.combine(day, time(*divmod(_minutes(moment), 60))).isoformat(" ", "minutes")

    @cached_property
    def respelled(self) -> list[str]:
        """Its own values that `resolve` changes."""
        return [value for value in self.values if self.resolve(value, ANY_DAY) != value]

    def moment(self, value: str) -> Moment | None:
        return self._moments.get(value) or read_moment(value, zone=self._zone)

    def _place(self, value: str, today: date) -> float | None:
        """None if the value is not of this type. Dates count in days, and times in minutes."""
        return self._fixed_places[value] if value in self._fixed_places else self._read_place(value, today)

    @cached_property
    def _fixed_places(self) -> dict[str, float | None]:
        """The places of its own values, but for the dates that depend on the day."""
        dated = (value for value in self.values if (moment := self._moments.get(value)) and moment.year and moment.day)
        return {value: self._read_place(value, date.min) for value in (dated if self.type == "date" else self.values)}

    def _read_place(self, value: str, today: date) -> float | None:
        if self.type == "date":
            return self._day(value, today)
        if self.type == "time":
            return _minutes(moment) if (moment := self.moment(value)) and moment.minutes else None
        if self.type in ("month", "weekday"):
            return NAMES.month(value) if self.type == "month" else NAMES.weekday(value)
        if self.type == "money" and _THOUSANDS.fullmatch(value):
            value = value.replace(".", "")
        if found := _AMOUNT.fullmatch(value):
            return float(f"{re.sub('[,. ]', '', found['whole'])}.{found['part'] or 0}")
        return 0 if self.type == "money" and fold(value) == "free" else None

    def _day(self, value: str, today: date) -> float | None:
        """A weekday is the coming one. So is a date without a year, unless that has only just passed."""
        if fold(value) in DAYS_FROM_TODAY:
            return today.toordinal() + DAYS_FROM_TODAY[fold(value)]
        if not (moment := self.moment(value)):
            return None
        if moment.month and moment.day:
            since = date.fromordinal(max(today.toordinal() - STALE_DAYS, 1))
            year = moment.year or since.year + ((moment.month, moment.day) < (since.month, since.day))
            day = date(year, moment.month, 1).toordinal() + moment.day - 1
        elif moment.weekday is not None:
            day = today.toordinal() + (moment.weekday - today.weekday()) % 7
        else:
            return None
        return day + (_minutes(moment) / MINUTES_A_DAY if moment.minutes else 0)

    def weekday(self, value: str) -> int | None:
        return moment.weekday if (moment := self.moment(value)) else None

    def is_weekly(self, value: str) -> bool:
        """Whether a date comes again each week, as `Friday` does."""
        return bool((moment := self.moment(value)) and moment.weekday is not None and not moment.day)

    def is_fixed(self, value: str) -> bool:
        """Whether a cell means the same on every day. `Friday`, `tomorrow` and `30 December` do not."""
        moment = self.moment(value)
        return fold(value) not in DAYS_FROM_TODAY and (moment is None or bool(moment.year))


def _minutes(moment: Moment) -> int:
    """Where nothing says which half of the day it is, `9:30` is in the morning and `2:30` in the afternoon."""
    return moment.minutes[0] if moment.minutes[0] >= 8 * 60 else moment.minutes[-1]


def propose_type(name: str, values: Sequence[str]) -> Type | None:
    """The type that most values of a column have, if its name does not speak against it."""
    sample, key = list(values[:_SAMPLED]), column_key(name)

    def most(fitting: Sequence[object]) -> bool:
        return sum(map(bool, fitting)) >= MOST * len(sample)

    if not sample or _CODE_NAME.fullmatch(key):
        return None
    if all(map(NAMES.month, sample)):
        return "month"
    if all(NAMES.weekday(value) is not None for value in sample):
        return "weekday"
    moments = read_moments(sample)
    days = [each and ((each.month and each.day) or each.weekday is not None) for each in moments]
    if most([day or fold(value) in DAYS_FROM_TODAY for value, day in zip(sample, days, strict=True)]):
        return "date"
    if most([each and each.minutes for each in moments]) and not _DURATION_NAME.fullmatch(key):
        return "time"
    amounts = [found for value in sample if (found := _AMOUNT.fullmatch(value))]
    is_code = any(re.match(r"0\d", found["whole"]) for found in amounts)
    is_flag = all(as_flag(value) is not None for value in sample)
    units = {fold(found["unit"]).removesuffix("s") for found in amounts}
    if not most(amounts) or is_code or is_flag or len(units) > 1 or " " in min(units):
        return None
    has_currency = any(found["before"] for found in amounts) or units <= {"$", "€", "£"}
    return "money" if has_currency or MONEY_NAME.fullmatch(key) else "number"
