"""Reads numbers, dates and times as values of the slots that have such values."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal

from askwise.domain.domain import Domain
from askwise.domain.symbols import fold
from askwise.domain.types import DAYS_FROM_TODAY, MINUTES_A_DAY, MOST, Scale
from askwise.nlu.lexicon import Mention, Needs, Reading
from askwise.nlu.when import find_moments
from askwise.nlu.words import NUMBER, words
from askwise.util.moments import NAMES, Moment, clock_time, read_moment

_LEADS = {"the", "in", "on", "for", "during", "this", "next", "from", "until", "to", "-", "after", "before"}
_ALSO_WORDS = {"sat", "sun", "wed", "mar", "jan"}
_CURRENCIES = {"dollar", "pound", "euro"}
_FIGURES = re.compile(r"\d(?:[\d,. ]*\d)?")
_MONTH, _DAY, _WEEKDAY = map(Moment._fields.index, ("month", "day", "weekday"))
_ANY_DAY = date(2000, 1, 1)


class Quantities:
    """Its concepts are the domain's, and the ordered columns that are only told."""

    def __init__(self, domain: Domain) -> None:
        self.units: dict[str, set[str]] = {}  # by concept: the words that its numbers come with
        self.months: dict[str, dict[int | None, str]] = {}
        self._numbers: dict[str, dict[Decimal, tuple[str, ...]]] = {}
        self._moments: dict[str, dict[str, Moment]] = {}
        self._days: list[str] = []
        self._scales = {domain.concept_of.get(slot, slot): scale for slot, scale in domain.scales.items()}
        # Only a search can be for a value that no row has.
        self._searched = {domain.concept_of.get(slot, slot) for slot in domain.searched if slot in domain.scales}
        for name in dict.fromkeys([*domain.concepts, *self._scales]):
            scale = self._scales.get(name)
            values, type = domain.concepts.get(name) or domain.values_of(name), scale and scale.type
            if type == "month":
                self.months[name] = {NAMES.month(value): value for value in values}
            elif type in ("date", "time", "weekday"):
                self._moments[name] = {value: each for value in values if scale and (each := scale.moment(value))}
            else:
                self._days += [name] * (type == "day")
                self._add_numbers(name, values, scale)
        self._ends = {name: (min(numbers), max(numbers)) for name, numbers in self._numbers.items()}
        self._candidates: dict[tuple[str, int, object], dict[str, Moment]] = {}
        self._timed = [name for name, values in self._moments.items() if any(each.minutes for each in values.values())]

    def _add_numbers(self, concept: str, values: list[str], scale: Scale | None) -> None:
        """Without a scale: bare numbers, or numbers with one and the same unit."""
        unit = next((form[1:] for form in map(words, values[:50]) if form and NUMBER.fullmatch(form[0])), None)
        numbers: dict[Decimal, tuple[str, ...]] = {}
        for value in values if unit is not None else ():
            if scale:
                number = None if (place := scale.place(value, _ANY_DAY)) is None else Decimal(str(place))
            else:
                form = words(value)
                number = Decimal(form[0]) if form and form[1:] == unit and NUMBER.fullmatch(form[0]) else None
            if number is not None:
                numbers[number] = (*numbers.get(number, ()), value)
        if numbers and (scale or sum(map(len, numbers.values())) >= MOST * len(values)):
            is_money = scale is not None and scale.type == "money"
            self._numbers[concept], self.units[concept] = numbers, set(unit or (_CURRENCIES if is_money else ()))

    def number(self, sentence: list[str], at: int) -> Mention | None:
        if not NUMBER.fullmatch(word := sentence[at]):
            return None
        readings = [self._number_reading(name, word) for name in self._numbers]
        is_pronoun = word == "1" and sentence[at - 1 : at] in (["the"], ["that"], ["this"])
        if word.isdecimal() and len(word) <= 2 and not is_pronoun and (hour := read_moment(f"{word}:00")):
            readings += [self._reading(name, hour, _ANY_DAY)._replace(needs=Needs.CONTEXT) for name in self._timed]
        return Mention(at, at + 1, readings, number=True)

    def _number_reading(self, concept: str, word: str) -> Reading:
        numbers, number = self._numbers[concept], Decimal(word)
        if found := numbers.get(number):
            return Reading(concept, (word,) if word in found else found, needs=Needs.CONTEXT)
        if concept not in self._searched:
            return Reading(concept, (), needs=Needs.CONTEXT)
        least, most = self._ends[concept]
        (example, *_), is_near = numbers[most], least / 3 <= number <= 3 * most
        return Reading(concept, (), needs=Needs.CONTEXT, other=_FIGURES.sub(word, example, 1), is_far=not is_near)

    def moments(self, sentence: list[str], now: datetime) -> Iterator[Mention]:
        """A date gives two mentions in a domain that asks for its month and its day apart."""
        yield from self._weeks(sentence, now.date())
        found = sorted(find_moments(sentence, now, bool(self._timed)), key=lambda each: each[0])
        dates = [moment for *_, moment in found if moment.day]
        months = {moment.month for moment in dates} - {None}
        one_month = len(dates) == 2 and len(months) == 1 and (dates[0].day or 0) < (dates[1].day or 0)
        for start, end, moment in found:
            if one_month and moment.day:  # from the 3rd to the 7th of May
                moment = moment._replace(month=next(iter(months)))
            # "sat" and "first" are often no dates.
            led = start > 0 and sentence[start - 1] in _LEADS
            by_chance = (
                not led and end == start + 1 and (sentence[start] in _ALSO_WORDS or moment == Moment(day=moment.day))
            )
            needs = Needs.CONTEXT if by_chance else Needs.NOTHING
            if concepts := [name for name, values in self._moments.items() if _alike(moment, values)]:
                readings = [self._reading(name, moment, now.date()) for name in concepts]
                yield Mention(start, end, [reading._replace(needs=needs) for reading in readings])
                continue
            if not (moment.month and self.months) and not (moment.day and self._days):
                yield from [Mention(start, end, [])] * (not by_chance)
            if moment.month and self.months:
                yield Mention(
                    start,
                    end,
                    [
                        Reading(name, (each[moment.month],) if moment.month in each else (), 1, needs)
                        for name, each in self.months.items()
                    ],
                )
            if moment.day and self._days:
                possible = moment.day <= 31 and (not moment.month or read_moment(f"2000-{moment.month}-{moment.day}"))
                yield Mention(
                    start, end, [Reading(name, (str(moment.day),) if possible else (), 1, needs) for name in self._days]
                )

    def _weeks(self, sentence: list[str], today: date) -> Iterator[Mention]:
        """As in "next week" and "this weekend": any of its days."""
        monday = today - timedelta(today.weekday())
        for at, word in enumerate(sentence):
            lead = sentence[at - 1] if at else ""
            if word == "weekend" or (word == "week" and lead in ("this", "next")):
                days = [monday + timedelta(7 * (lead == "next") + day) for day in range(5 * (word == "weekend"), 7)]
                readings = []
                for name in [name for name in self._moments if self._scales[name].type != "time"]:
                    each = [self._reading(name, Moment.of_day(day), today) for day in days if day >= today]
                    values = tuple(value for reading in each for value in reading.values)
                    readings.append(Reading(name, values, any_of=True) if values else each[0])
                yield Mention(at - (lead in ("this", "next")), at + 1, readings)

    def _may_fit(self, concept: str, said: Moment) -> dict[str, Moment]:
        """Of a concept's dates, those that agree in the day, or else in the weekday or the month."""
        field = next((field for field in (_DAY, _WEEKDAY, _MONTH) if said[field] is not None), None)
        if field is None or self._scales[concept].type != "date":
            return self._moments[concept]
        if (key := (concept, field, said[field])) not in self._candidates:
            values = self._moments[concept].items()
            self._candidates[key] = {value: each for value, each in values if each[field] in (None, said[field])}
        return self._candidates[key]

    def _reading(self, concept: str, said: Moment, today: date) -> Reading:
        """The values that fit. If none does, the moment itself; and for a part of the day, its two ends."""
        scale, values = self._scales[concept], self._may_fit(concept, said)
        if scale.type == "date":
            values = values | _relative_days(scale, today)
        fitting = tuple(value for value, moment in values.items() if said.fits(moment))
        if scale.type == "date" and not said.year:  # "Monday" is none that has gone by
            fitting = tuple(value for value in fitting if (scale.place(value, today) or 0) >= today.toordinal())
        if scale.type == "date" and not fitting:  # "January 2" is also `Saturday`, if that is the coming one
            said = _next_such_day(said, today)
            values = self._may_fit(concept, said) | _relative_days(scale, today)
        if scale.type == "date" and said.year and said.month and said.day:
            day = date(said.year, said.month, said.day).toordinal()
            fitting = tuple(
                each for each in values if said.fits(values[each]) and int(scale.place(each, today) or 0) == day
            )
        if scale.type == "time" and len(said.minutes) > 2:
            last = min(said.minutes[-1] + 1, MINUTES_A_DAY - 1)
            return Reading(concept, fitting, ends=(clock_time(said.minutes[0]), clock_time(last)))
        if fitting or concept not in self._searched:
            return Reading(concept, fitting, any_of=scale.type != "time")
        if scale.type == "time":
            times = [scale.place(value, today) or 0 for value in values]
            minutes = min(said.minutes, key=lambda mine: min(abs(mine - theirs) for theirs in times))
            return Reading(concept, (), other=clock_time(minutes))
        if scale.type == "date" and said.year and said.month and said.day:
            return Reading(concept, (), other=f"{said.year}-{said.month:02}-{said.day:02}")
        return Reading(concept, (), other=None if said.weekday is None else NAMES.WEEKDAYS[said.weekday][-1])


def _relative_days(scale: Scale, today: date) -> dict[str, Moment]:
    """Values such as `tomorrow`, as the days that they now are."""
    relative = [value for value in scale.values[:50] if fold(value) in DAYS_FROM_TODAY]
    return {value: Moment.of_day(today + timedelta(DAYS_FROM_TODAY[fold(value)])) for value in relative}


def _next_such_day(said: Moment, today: date) -> Moment:
    """The whole date that "January 7" or "the 7th" next stands for. Anything else stays as it is."""
    if said.day is None or said.year:
        return said
    days = (today + timedelta(ahead) for ahead in range(4 * 366))
    return next((Moment.of_day(day) for day in days if day.day == said.day and said.month in (None, day.month)), said)


def _alike(said: Moment, values: Mapping[str, Moment]) -> bool:
    example = next(iter(values.values()), Moment(weekday=0))
    return (said.dated and example.dated) or bool(said.minutes and example.minutes)
