"""A concept whose values are dates, times or weekdays, and what a moment means to it."""

from datetime import date, timedelta
from functools import lru_cache

from askwise.domain.symbols import fold
from askwise.domain.types import DAYS_FROM_TODAY, MINUTES_A_DAY, Scale
from askwise.english.quantities.almanac import coming, days_of, each_day
from askwise.english.quantities.kinds import DOUBTED, Days, Hours
from askwise.english.understanding.lexicon import Reading
from askwise.util.moments import Moment, clock_time

MAX_DAYS = 62  # in a stretch whose days are all named. A longer one is given by its ends.
_MONTH, _DAY, _WEEKDAY = map(Moment._fields.index, ("month", "day", "weekday"))


class Moments:
    def __init__(self, concept: str, values: list[str], scale: Scale, searched: bool) -> None:
        self._concept, self._scale, self._searched = concept, scale, searched
        self._values = {value: each for value in values if (each := scale.moment(value))}
        self._relative = [value for value in scale.values[:50] if fold(value) in DAYS_FROM_TODAY]
        self._weekly = {each.weekday for each in self._values.values() if not each.day}  # the weekdays that are rows
        self._candidates: dict[tuple[int, object], dict[str, Moment]] = {}
        self._at: dict[int, list[str]] = {}  # by the minute of the day
        for value, moment in self._values.items():
            for minute in moment.minutes:
                self._at.setdefault(minute, []).append(value)
        self._order = {value: at for at, value in enumerate(self._values)}
        self.has_days, self.has_times = scale.type != "time", bool(self._at)
        self.day, self.days = lru_cache(1024)(self._day), lru_cache(64)(self._days)

    def count_between(self, first: int, last: int) -> int:
        return sum(first <= minute <= last for minute in self._at)

    def _at_any(self, minutes: tuple[int, ...] | range, today: date) -> tuple[str, ...]:
        found = sorted({value for minute in minutes for value in self._at.get(minute, ())}, key=self._order.__getitem__)
        return tuple(value for value in found if not self.has_days or self._is_to_come(value, today))

    def _is_to_come(self, value: str, today: date) -> bool:
        return (self._date(value, today) or date.min) >= today

    def time(self, minutes: tuple[int, ...], today: date) -> Reading:
        """The values that fit, or else the time itself, in the half of the day that is nearest to any of them."""
        if (fitting := self._at_any(minutes, today)) or self.has_days or not self._searched:
            return Reading(self._concept, fitting, any_of=self.has_days)
        is_either = sum(min(self._at) <= each <= max(self._at) for each in minutes) > 1
        return Reading(self._concept, (), DOUBTED if is_either else 1, other=clock_time(self._nearest(minutes)))

    def bounded(self, relation: str, minutes: tuple[int, ...], today: date) -> Reading:
        """The values on any day whose time is within a bound, for cells that hold a date and a time together."""
        at = self._nearest(minutes)
        parts = {">": (at + 1, MINUTES_A_DAY), ">=": (at, MINUTES_A_DAY), "<": (0, at), "<=": (0, at + 1)}
        return self.hours(Hours(*parts[relation]), today)

    def _nearest(self, minutes: tuple[int, ...]) -> int:
        return min(minutes, key=lambda mine: min(abs(mine - theirs) for theirs in self._at))

    def hours(self, part: Hours, today: date) -> Reading:
        fitting = self._at_any(range(*part), today)
        if self.has_days:
            return Reading(self._concept, fitting, any_of=True)
        ends = clock_time(part.start), clock_time(min(part.stop, MINUTES_A_DAY - 1))
        return Reading(self._concept, fitting, ends=ends)

    def _days(self, days: Days, today: date) -> Reading:
        """As in "next week": any of its days that is still to come, or its ends if there are none or too many."""
        left = Days(min(max(days.first, today), days.last), days.last)
        values = list[str]()
        for day in each_day(left) if (left.last - left.first).days < MAX_DAYS or not self._searched else ():
            reading = self.day(Moment.of_day(day), today)
            values += [reading.other] if reading.other and day.weekday() in self._weekly else reading.values
        if values or not self._searched:
            return Reading(self._concept, tuple(dict.fromkeys(values)), any_of=True)
        if left.first == left.last or self._scale.type == "weekday":  # weekdays have no bounds that are dates
            return self.day(Moment.of_day(left.first), today)
        return Reading(self._concept, (), ends=(str(left.first), str(left.last + timedelta(1))))

    def _day(self, said: Moment, today: date) -> Reading:
        """The values that mean that day, or else its date. "January 2" is `Saturday`, if that is the coming one."""
        if said.day is None and said.weekday is None and self._searched and (month := days_of(said, today)):
            return self.days(month, today)
        day = coming(said, today)
        if self._scale.type == "weekday":  # one that stands for its dates has the type of a date
            return Reading(self._concept, self._fitting(Moment.of_day(day) if day else said, today), any_of=True)
        fitting = () if said.year and day else self._fitting(said, today)
        fitting = tuple(value for value in fitting if self._is_to_come(value, today))
        later: tuple[str, ...] = ()
        if day and (said.day is None or not fitting):
            on_the_day = [each for each in self._fitting(Moment.of_day(day), today) if self._date(each, today) == day]
            if said.day and day == today:  # the name of today's weekday may also mean a week from now
                on_the_day = [each for each in on_the_day if not self._scale.is_weekly(each)]
            fitting, later = tuple(on_the_day), tuple(value for value in fitting if value not in on_the_day)
        if fitting or not self._searched:
            return Reading(self._concept, fitting, any_of=True, later=later)
        return Reading(self._concept, (), other=str(day) if day else None, later=later)

    def _date(self, value: str, today: date) -> date | None:
        """Returns the day that a value stands for. Of a weekday, that is the coming one."""
        place = self._scale.place(value, today)
        return None if place is None else date.fromordinal(int(place))

    def _fitting(self, said: Moment, today: date) -> tuple[str, ...]:
        """Only those that agree in the day, or else in the weekday or the month, are looked at."""
        field = next(field for field in (_DAY, _WEEKDAY, _MONTH) if said[field] is not None)
        if (key := (field, said[field])) not in self._candidates:
            values = self._values.items()
            self._candidates[key] = {value: each for value, each in values if each[field] in (None, said[field])}
        relative = {value: Moment.of_day(today + timedelta(DAYS_FROM_TODAY[fold(value)])) for value in self._relative}
        return tuple(value for value, moment in (self._candidates[key] | relative).items() if said.fits(moment))
