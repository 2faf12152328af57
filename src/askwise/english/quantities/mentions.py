"""Turns the reader's spans into mentions of a domain's concepts."""

import re
from collections.abc import Iterator
from datetime import date, datetime

from askwise.domain.domain import Domain
from askwise.english.quantities.almanac import coming, days_of
from askwise.english.quantities.bounds import OPPOSITES, marker_after, marker_before
from askwise.english.quantities.dates import orders
from askwise.english.quantities.figures import number_at
from askwise.english.quantities.grammar import is_uncounted
from askwise.english.quantities.kinds import (
    DOUBTED,
    Between,
    Days,
    Digits,
    Duration,
    Hours,
    Money,
    Number,
    People,
    Span,
    Time,
    Trust,
)
from askwise.english.quantities.moments import Moments
from askwise.english.quantities.numbers import Numbers
from askwise.english.quantities.reader import count_at, read
from askwise.english.understanding.lexicon import Mention, Needs, Reading
from askwise.english.words import FILLERS
from askwise.util.moments import NAMES, Moment

_DOTTED_DATE, _DAY = re.compile(r"\d\d?\.\d\d"), re.compile(r"[1-9]|[12]\d|3[01]")
SHORTEST_PHONE = 7  # digits
_ANY = frozenset(("a", "any", "some", "every", "each"))


class Quantities:
    """Its concepts are the domain's, and the ordered columns that are only told."""

    def __init__(self, domain: Domain) -> None:
        self.months: dict[str, dict[int | None, str]] = {}
        self._numbers: dict[str, Numbers] = {}
        self._days: list[str] = []
        moments = list[Moments]()
        scales = {domain.concept_of.get(slot, slot): scale for slot, scale in domain.scales.items()}
        searched = {domain.concept_of.get(slot, slot) for slot in domain.takes_any_point}
        for name in dict.fromkeys([*domain.concepts, *scales]):
            scale, values = scales.get(name), domain.concepts.get(name) or domain.values_of(name)
            if scale and scale.type == "month":
                self.months[name] = {NAMES.month(value): value for value in values}
            elif scale and scale.type in ("date", "time", "weekday"):
                moments.append(Moments(name, values, scale, name in searched))
            else:
                self._days += [name] * bool(scale and scale.type == "day")
                if numbers := Numbers(domain, name, values, scale, name in searched):
                    self._numbers[name] = numbers
        self.units = {name: each.units for name, each in self._numbers.items()}  # the words that its numbers come with
        self._dated = [each for each in moments if each.has_days]
        self._timed = [each for each in moments if each.has_times]
        self._people = [each for each in self._numbers.values() if each.counts_people]
        self._by_age = any(each.counts_children for each in self._people)
        self._other_counts = [each for each in self._numbers.values() if each.may_count_people]
        self._stamped = self._timed if all(each.has_days for each in self._timed) else []  # a date and a time in a cell

    def number(self, sentence: list[str], at: int) -> Mention | None:
        """A number, a count of people, a sum of money or a string of digits that starts at a word."""
        span = count_at(sentence, at, self._by_age)
        if span and isinstance(span.quantity, Digits) and not self._number(sentence, span).readings:
            if len(span.quantity.figures) >= SHORTEST_PHONE:  # and none of its groups is a count
                return Mention(span.start, span.end, [], number=True)
            span = number_at(sentence, at)
        mention = span and self._number(sentence, span)
        return None if span and mention and span.trust == Trust.CHANCE and not mention.readings else mention

    def _number(self, sentence: list[str], span: Span) -> Mention:
        (start, end, said, trust), readings, concepts = span, list[Reading](), self._numbers.values()
        if isinstance(said, People):
            readings = self._as_people(said)
            # Where adults and children have roles of their own, the noun is left to be a cue.
            end -= self._by_age and end == start + 2 and bool(said.age)
        elif isinstance(said, Money):
            fitting = [each for each in concepts if each.is_money] or [e for e in concepts if not e.counts_people]
            is_plain = sentence[start] == said.figures  # then the currency is left to be a cue
            readings = [each.reading(said.figures, Needs.CONTEXT if is_plain else Needs.NOTHING) for each in fitting]
            end = start + 1 if is_plain else end
        elif isinstance(said, Number | Digits):
            is_spelt = isinstance(said, Digits)
            readings = [each.reading(said.figures) for each in concepts if not is_spelt or each.is_near(said.figures)]
            if is_spelt and len(said.figures) >= 5:
                readings = [each._replace(needs=Needs.NOTHING) if each.values else each for each in readings]
            readings += self._as_times(said)
        if trust != Trust.SURE:
            readings = [each._replace(needs=Needs.EMPHASIS) for each in readings]
        return Mention(start, end, _trusted(readings, trust), number=True)

    def _as_people(self, said: People) -> list[Reading]:
        """Where no concept is named for such people, they may be the `swimmers` or the `pupils` that it counts."""
        is_child = said.age == "child"
        fitting = [each for each in self._people if not self._by_age or each.counts_children == is_child]
        if fitting:
            return [each.reading(str(said.total), Needs.NOTHING) for each in fitting]
        others = [each for each in self._other_counts if not (each.counts_people and said.age)]
        return [each.reading(str(said.total), Needs.CONTEXT if others[1:] else Needs.NOTHING) for each in others]

    def _as_times(self, said: Number | Digits) -> Iterator[Reading]:
        """ "7 30" and "7.30" are times by themselves. "730" needs a cue, and "2027" a row at 20:27 as well."""
        is_clear = isinstance(said, Digits) or "." in said.figures
        for concept in self._timed if said.minutes else ():
            reading = concept.time(said.minutes, date.min)
            if is_clear or reading.values or said.minutes[0] % 5 == 0:
                yield reading if is_clear else reading._replace(needs=Needs.CONTEXT)

    def moments(self, sentence: list[str], now: datetime) -> Iterator[Mention]:
        """A date gives two mentions in a domain that asks for its month and its day apart."""
        spans = read(sentence, now)
        today = now.date()
        for whole in spans:
            if mention := self._stamps(sentence, whole, today) or self._length(sentence, whole):
                yield mention
            elif days := self._figures_as_days(sentence, whole, today):
                mention = self._number(sentence, whole)
                yield mention._replace(readings=mention.readings + days)
            elif isinstance(whole.quantity, Between):
                for end in self._ends(whole.quantity, today):
                    if isinstance(end.quantity, Number | Money):
                        yield self._number(sentence, end)
                    else:
                        yield from self._moment(sentence, end, spans, today)
            else:
                yield from self._moment(sentence, whole, spans, today)

    def _moment(self, sentence: list[str], span: Span, spans: list[Span], today: date) -> Iterator[Mention]:
        if not isinstance(span.quantity, Moment | Days | Time | Hours):
            return
        needs = Needs.CONTEXT if span.trust == Trust.CHANCE else Needs.NOTHING
        found = [each for each in self._readings(sentence, span, today) if each]
        for readings in found:
            if _is_any_such_day(sentence, span, spans):
                readings = [*map(_with_later_days, readings)]
            readings = [each._replace(needs=needs) for each in readings]
            yield Mention(span.start, span.end, _trusted(readings, span.trust))
        if not found and self._is_a_wish(sentence, span, spans):
            yield Mention(span.start, span.end, [])

    def _stamps(self, sentence: list[str], span: Span, today: date) -> Mention | None:
        """Where a cell holds a date and a time, "after 3 pm" is no bound on it, but names some cells of each day."""
        (start, end, said, trust), concepts = span, self._stamped
        if concepts and isinstance(said, Between):
            first, last = (_clock(sentence, each) for each in self._ends(said, today))
            if first and last and (isinstance(said.first.quantity, Time) or sentence[start - 1] in ("between", "from")):
                readings = [each.hours(Hours(first[0], last[0] + 1), today) for each in concepts]
                return Mention(start, end, _trusted(readings, trust))
        marker = concepts and (marker_before(sentence, start) or marker_after(sentence, end))
        if not marker or "time" not in marker.types:
            return None
        start, end, relation = min(start, marker.words.start), max(end, marker.words.stop), marker.relation
        if sentence[start - 1 : start] in (["not"], ["nothing"]) or sentence[start - 1 : start + 2 : 2] == [
            "no",
            "than",
        ]:
            start, relation = start - 1, OPPOSITES[relation]
        minutes = _clock(sentence, span)
        if isinstance(said, Hours):  # "after lunch"
            minutes = (said.stop - 1 if relation in (">", "<=") else said.start,)
        readings = [each.bounded(relation, minutes, today) for each in concepts if minutes]
        return Mention(start, end, _trusted(readings, trust)) if readings else None

    def _length(self, sentence: list[str], span: Span) -> Mention | None:
        """Figures that need no converting are left to `number`, and their unit to be a cue."""
        if not isinstance(length := span.quantity, Duration):
            return None
        amounts = [(each, figures) for each in self._numbers.values() if (figures := each.in_own_unit(length))]
        if all(sentence[span.start : span.end - 1] == [figures] for _, figures in amounts):
            return None
        readings = [each.reading(figures, Needs.NOTHING) for each, figures in amounts]
        return Mention(span.start, span.end, readings, number=True)

    def _figures_as_days(self, sentence: list[str], span: Span, today: date) -> list[Reading]:
        """ "11.03" may be a date as well as a time or a price, and so may a "14" that is all that was said."""
        if not isinstance(said := span.quantity, Number) or span.trust != Trust.SURE:
            return []
        if _DOTTED_DATE.fullmatch(said.figures) and (days := orders(said.figures, today)):
            day, is_sure = days[0], len(days) == 1
        elif _DAY.fullmatch(said.figures) and FILLERS.issuperset(sentence[: span.start] + sentence[span.end :]):
            day, is_sure = Moment(day=int(said.figures)), int(said.figures) > 12
        else:
            return []
        readings = [each.day(day, today)._replace(needs=Needs.EMPHASIS) for each in self._dated]
        return _trusted([each for each in readings if each.values or day.month], Trust.SURE if is_sure else Trust.GUESS)

    def _is_a_wish(self, sentence: list[str], span: Span, spans: list[Span]) -> bool:
        """Of a span that no concept can hold. "In 3 days" may be a number of days, and "tonight" is held as a day."""
        is_second = not isinstance(span.quantity, Moment) and sum(each.start == span.start for each in spans) > 1
        is_counted = any(each.counts(sentence[span.end - 1]) for each in self._numbers.values())
        return span.trust != Trust.CHANCE and not is_second and not is_counted

    def _ends(self, between: Between, today: date) -> list[Span]:
        """Both ends of "between 7 and 9" are in one half of the day: that with more of the values, or the later."""
        first, last = between.first.quantity, between.last.quantity
        if self._dated and isinstance(first, Moment) and isinstance(last, Moment):  # of all the Mondays, the next
            if (begins := coming(first, today)) and (ends := coming(last, begins)):
                days = zip(between, (begins, ends), strict=True)
                return [end._replace(quantity=Moment.of_day(day)) for end, day in days]
        if not (
            isinstance(first, Time | Number) and isinstance(last, Time | Number) and first.minutes and last.minutes
        ):
            return [*between]
        pairs = zip(first.minutes, last.minutes, strict=False)
        start, stop = max(pairs, key=lambda pair: (sum(each.count_between(*pair) for each in self._timed), pair))
        return [
            between.first._replace(quantity=first._replace(minutes=(start,))),
            between.last._replace(quantity=last._replace(minutes=(stop,))),
        ]

    def _readings(self, sentence: list[str], span: Span, today: date) -> Iterator[list[Reading]]:
        said = span.quantity
        if isinstance(said, Time):
            yield [each.time(said.minutes, today) for each in self._timed]
        elif isinstance(said, Hours):
            yield [each.hours(said, today) for each in self._timed]
        elif isinstance(said, Moment | Days):
            if self._dated and not (self.months and isinstance(said, Moment) and not coming(said, today)):
                said = _bounding_day(sentence, span, said, today)
                yield [e.days(said, today) if isinstance(said, Days) else e.day(said, today) for e in self._dated]
            elif isinstance(said, Moment):
                yield from self._month_and_day(said)

    def _month_and_day(self, said: Moment) -> Iterator[list[Reading]]:
        if said.month:
            yield [
                Reading(name, (each[said.month],) if said.month in each else ()) for name, each in self.months.items()
            ]
        if said.day:
            is_possible = coming(said._replace(year=None), date.min) is not None
            yield [Reading(name, (str(said.day),) * is_possible) for name in self._days]


def _clock(sentence: list[str], span: Span) -> tuple[int, ...]:
    """The times of day that a span may stand for."""
    said = span.quantity
    is_time = isinstance(said, Time) or is_uncounted(sentence, span.end)
    return said.minutes if isinstance(said, Time | Number | Digits) and is_time else ()


def _is_any_such_day(sentence: list[str], span: Span, spans: list[Span]) -> bool:
    """Whether a weekday is not just the coming one, as in "Fridays", "any Friday" and "Friday in March"."""
    is_general = sentence[span.start].endswith("days") or not _ANY.isdisjoint(sentence[: span.start][-1:])
    said = [each.quantity for each in spans]
    return is_general or any(
        isinstance(each, Days) or (isinstance(each, Moment) and each.month and not each.day) for each in said
    )


def _with_later_days(reading: Reading) -> Reading:
    if not reading.later:
        return reading
    return reading._replace(values=(*reading.values, *reading.later), later=(), other=None, any_of=True)


def _bounding_day(sentence: list[str], span: Span, said: Moment | Days, today: date) -> Moment | Days:
    """ "After next week" is after its last day, and "before May" is before its first."""
    marker = marker_before(sentence, span.start) or marker_after(sentence, span.end)
    days = days_of(said, today)
    if not days or days.first == days.last:
        return said
    if marker and "date" in marker.types:
        return Moment.of_day(days.last if marker.relation in (">", "<=") else days.first)
    return days if isinstance(said, Moment) and said.year else said


def _trusted(readings: list[Reading], trust: Trust) -> list[Reading]:
    return [each._replace(confidence=DOUBTED) for each in readings] if trust == Trust.GUESS else readings
