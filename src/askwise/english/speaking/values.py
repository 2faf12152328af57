"""A slot's values as people say them, alone or in a list."""

import re
from collections.abc import Sequence
from datetime import date

from askwise.domain.domain import Domain
from askwise.domain.types import MINUTES_A_DAY, Scale
from askwise.english.dictation import wording
from askwise.english.speaking.sentences import Sentences
from askwise.english.words import CURRENCY_IN_NAME
from askwise.util.moments import NAMES, Moment, clock_time

_AMOUNT = re.compile(r"\d[\d.,]*")
MAX_ALTERNATIVES = 4  # an echo of more is cut short
MANY_DATES = 3  # a list of so many does not repeat the month


class Values:
    def __init__(self, domain: Domain, today: date, say: Sentences) -> None:
        self._domain, self._today, self._say = domain, today, say

    def one(self, slot: str, value: str) -> str:
        """`2027-01-07` is Thursday, January 7, and `14:00` is 2 pm."""
        if type := self._domain.open_types.get(slot):
            return wording.written(value, type)
        if (currency := CURRENCY_IN_NAME.search(slot)) and _AMOUNT.fullmatch(value):
            return currency[1] + value
        if not (moment := self._moment(slot, value)):
            return value
        if moment.month and moment.day:
            return self._with_time(self._date(moment), slot, value)
        if moment.minutes and not moment.dated and not value.lower().endswith("m"):
            return self._time(self._domain.scales[slot], value, moment)
        return value

    def each(self, slot: str, values: Sequence[str]) -> list[str]:
        """The items of a list that names every value. A date leaves out what it shares with the one before it."""
        items, before = [], None
        for value in values:
            moment = self._moment(slot, value)
            if not (moment and before and moment.year and moment.day and moment[:2] == before[:2]):
                items.append(self.one(slot, value))
            elif moment.day == before.day and moment.minutes:
                items.append(self._time(self._domain.scales[slot], value, moment))
            elif len(values) >= MANY_DATES:
                day = self._say("date_same_month", weekday=_weekday(moment), day=_ordinal(moment.day))
                items.append(self._with_time(day, slot, value))
            else:
                items.append(self.one(slot, value))
            before = moment
        return items

    def alternatives(self, slot: str, values: Sequence[str]) -> str:
        """Say briefly what the caller has wished for, which may stand for many of the table's values."""
        moments = [self._moment(slot, value) for value in values]
        days = [
            date(each.year, each.month, each.day) for each in moments if each and each.year and each.month and each.day
        ]
        if len(values) > 1 and len(days) == len(values):
            return self._days(slot, sorted(set(days)))
        items = self.each(slot, values)
        if len(items) <= MAX_ALTERNATIVES:
            return self._say.listing(items)
        named = items[: MAX_ALTERNATIVES - 1]
        return self._say("list_long", first=", ".join(named), others=len(items) - len(named))

    def _days(self, slot: str, days: list[date]) -> str:
        first, last = (self._date(Moment.of_day(day)) for day in (days[0], days[-1]))
        if len(days) >= MANY_DATES and (days[-1] - days[0]).days == len(days) - 1:
            return self._say("date_run", first=first, last=last)
        if len(days) > MAX_ALTERNATIVES:
            return self._say("date_many", count=len(days), first=first, last=last)
        return self._say.listing(self.each(slot, [day.isoformat() for day in days]))

    def _moment(self, slot: str, value: str) -> Moment | None:
        scale = self._domain.scales.get(slot)
        return scale.moment(value) if scale and scale.type in ("date", "weekday", "time") else None

    def _date(self, moment: Moment) -> str:
        assert moment.month
        key = "date_without_weekday" if moment.weekday is None else "date"
        words = self._say(key, weekday=_weekday(moment), month=NAMES.MONTHS[moment.month - 1][-1], day=moment.day)
        if moment.year in (None, self._today.year):
            return words
        return self._say("date_with_year", date=words, year=moment.year)

    def _with_time(self, day: str, slot: str, value: str) -> str:
        moment = self._moment(slot, value)
        if not (moment and moment.minutes):
            return day
        return self._say("date_with_time", date=day, time=self._time(self._domain.scales[slot], value, moment))

    def _time(self, scale: Scale, value: str, moment: Moment) -> str:
        """Where the value does not say which half of the day it means, its place on the scale does."""
        place = scale.place(value, self._today) if moment.minutes[1:] else None
        if place is None:
            return clock_time(moment.minutes[0])
        return clock_time(round(place if scale.type == "time" else place % 1 * MINUTES_A_DAY))


def _weekday(moment: Moment) -> str:
    return "" if moment.weekday is None else NAMES.WEEKDAYS[moment.weekday][-1]


def _ordinal(day: int) -> str:
    ending = "th" if 11 <= day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    return f"{day}{ending}"
