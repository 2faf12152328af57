"""Reads numbers, dates and times as values of the concepts that have such values."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from decimal import Decimal

from askwise.domain.domain import Domain
from askwise.nlu.lexicon import Mention, Needs, Reading
from askwise.nlu.when import find_moments
from askwise.nlu.words import NUMBER, words
from askwise.util.moments import NAMES, Moment, read_moment, read_moments

_LEADS = {"the", "in", "on", "for", "during", "this", "next", "from", "until", "to", "-"}
_ALSO_WORDS = {"sat", "sun", "wed", "mar", "jan"}
MOST = 0.7  # of a concept's values, for it to count as one of numbers or of moments


class Quantities:
    def __init__(self, domain: Domain) -> None:
        self.units: dict[str, set[str]] = {}  # by concept: the words that its numbers come with
        self._numbers: dict[str, dict[Decimal, tuple[str, ...]]] = {}
        self._moments: dict[str, dict[str, Moment]] = {}
        self.months: dict[str, dict[int | None, str]] = {}
        self._days = [
            name for name, spec in domain.spec.concepts.items() if spec.type == "day" and name in domain.concepts
        ]
        for name, values in domain.concepts.items():
            sample = values[:50]
            if all(map(NAMES.month, sample)):
                self.months[name] = {NAMES.month(value): value for value in values}
            elif sum(
                bool(each) or value.lower() in ("today", "tomorrow")
                for value, each in zip(sample, read_moments(sample), strict=True)
            ) >= MOST * len(sample):
                self._moments[name] = {
                    value: each for value, each in zip(values, read_moments(values), strict=True) if each
                }
            else:
                self._add_numbers(name, values)
        self._timed = [name for name, values in self._moments.items() if any(each.minutes for each in values.values())]

    def _add_numbers(self, concept: str, values: list[str]) -> None:
        """Bare numbers, or numbers with one and the same unit."""
        unit = next((form[1:] for form in map(words, values[:50]) if form and NUMBER.fullmatch(form[0])), None)
        numbers: dict[Decimal, tuple[str, ...]] = {}
        for value in values if unit is not None else ():
            if (form := words(value)) and form[1:] == unit and NUMBER.fullmatch(form[0]):
                numbers[Decimal(form[0])] = (*numbers.get(Decimal(form[0]), ()), value)
        if sum(map(len, numbers.values())) >= MOST * len(values):
            self._numbers[concept], self.units[concept] = numbers, set(unit or ())

    def number(self, sentence: list[str], at: int) -> Mention | None:
        if not NUMBER.fullmatch(word := sentence[at]):
            return None
        readings = [
            Reading(name, (word,) if word in (found := each.get(Decimal(word), ())) else found, needs=Needs.CONTEXT)
            for name, each in self._numbers.items()
        ]
        if word.isdecimal() and len(word) <= 2 and (hour := read_moment(f"{word}:00")):
            readings += [self._reading(name, hour)._replace(needs=Needs.CONTEXT) for name in self._timed]
        return Mention(at, at + 1, readings, number=True)

    def moments(self, sentence: list[str]) -> Iterator[Mention]:
        """A date gives two mentions in a domain that asks for its month and its day apart."""
        found = sorted(find_moments(sentence, datetime.now(), bool(self._timed)), key=lambda each: each[0])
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
            if readings := [
                self._reading(name, moment) for name, values in self._moments.items() if _alike(moment, values)
            ]:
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

    def _reading(self, concept: str, said: Moment) -> Reading:
        """The values that fit or, for a time that none does, the two nearest as guesses."""
        values = self._moments[concept]
        if fitting := tuple(value for value, moment in values.items() if said.fits(moment)):
            return Reading(concept, fitting)
        gaps = {
            value: min(abs(mine - theirs) for mine in said.minutes for theirs in moment.minutes)
            for value, moment in values.items()
            if said.minutes and moment.minutes and not moment.dated
        }
        return Reading(concept, tuple(sorted(gaps, key=gaps.__getitem__)[:2]), doubtful=True)


def _alike(said: Moment, values: Mapping[str, Moment]) -> bool:
    example = next(iter(values.values()), Moment(weekday=0))
    return (said.dated and example.dated) or bool(said.minutes and example.minutes)
