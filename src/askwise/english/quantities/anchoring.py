"""Puts together the spans that name one day or one run of days: "the 4th" of "next month", "May 3" to "7"."""

import re
from datetime import date, timedelta

from askwise.english.quantities.almanac import coming, days_of, each_day, shifted, week_of
from askwise.english.quantities.dates import orders
from askwise.english.quantities.grammar import is_uncounted
from askwise.english.quantities.kinds import Between, Days, Duration, Number, Quantity, Span, Time, Trust
from askwise.english.quantities.times import moved
from askwise.util.moments import NAMES, Moment

_DAY_GAP = re.compile(r"(, )?((on|of|in) )?(the )?")
_RANGE_GAP = re.compile(r"(, )?((of|in|from|between) )?(the )?")
_LONGEST_STAY, _FARTHEST_CHOICE = timedelta(31), timedelta(21)


class DayJoiner:
    def __init__(self, words: list[str], today: date) -> None:
        self._words, self._today = words, today

    def _gap(self, first: Span, second: Span) -> str:
        return "".join(f"{word} " for word in self._words[first.end : second.start])

    def _before(self, span: Span) -> str:
        return self._words[span.start - 1] if span.start else ""

    def _is_uncounted(self, span: Span) -> bool:
        return is_uncounted(self._words, span.end)

    def _orders(self, span: Span) -> list[date]:
        """The days that a date in figures can be."""
        said = orders(self._words[span.start], self._today) if span.end == span.start + 1 else []
        return [day for each in said if isinstance(span.quantity, Moment) and (day := coming(each, self._today))]

    def _week_meant(self, span: Span) -> Days | None:
        """Beside a weekday, "in two weeks" is a week and not a day."""
        said, words = span.quantity, {*self._words[span.start : span.end]}
        if isinstance(said, Moment) and words & {"week", "weeks", "fortnight"} and words & {"in", "now"}:
            return (
                week_of(day) if (day := coming(said, self._today)) and day.weekday() == self._today.weekday() else None
            )
        return None

    def _one_day(self, first: Span, second: Span) -> Span | None:
        """As in "Friday the 5th", "Tuesday next week" and "next month on the 4th"."""
        if not _DAY_GAP.fullmatch(self._gap(first, second)):
            return None
        trust = joint_trust(first, second)
        for inner, outer in (first, second), (second, first):
            part, whole = inner.quantity, outer.quantity
            if not isinstance(part, Moment) or not isinstance(whole, Moment | Days):
                continue
            if part.weekday is not None and inner.trust != Trust.GUESS and (days := self._orders(outer))[1:]:
                fitting = [each for day in days if part.fits(each := Moment.of_day(day))]  # "Friday 3/5"
                if len(fitting) == 1:
                    return Span(first.start, second.end, fitting[0])
            if part == Moment(weekday=part.weekday) and (week := self._week_meant(outer)):
                whole = week
            if isinstance(whole, Days):
                fitting = [each for day in each_day(whole) if part.fits(each := Moment.of_day(day))]
                if len(fitting) != 1 or not (part.day or part.weekday is not None):
                    continue
                said = fitting[0]
            elif part.weekday is not None and whole.day and (not part.day or not whole.year):
                day = coming(whole, self._today)
                said, trust = (
                    (Moment.of_day(day), trust) if day and part.fits(Moment.of_day(day)) else (whole, Trust.GUESS)
                )
            elif part == Moment(day=part.day) and whole.month and not whole.day:
                day = coming(said := whole._replace(day=part.day), self._today)
                said = Moment.of_day(day) if day and said.year else said._replace(year=None)
            else:
                continue
            return Span(first.start, second.end, said, trust)
        return None

    def _offset(self, first: Span, second: Span) -> Span | None:
        """As in "the day after Monday" and "a week tomorrow". "For 3 days from Monday" is a stay that starts then."""
        by, anchor, gap = first.quantity, second.quantity, self._gap(first, second).removesuffix("the ").strip()
        if not isinstance(by, Duration):
            return None
        way, trust = -1 if gap == "before" else 1, joint_trust(second)
        if by.unit in ("minute", "hour"):
            if not isinstance(anchor, Time) or gap not in ("before", "after") or self._before(first) == "for":
                return None
            return Span(first.start, second.end, Time(moved(anchor.minutes, way * by.length.seconds // 60)), trust)
        if not isinstance(anchor, Moment) or not (day := coming(anchor, self._today)):
            return None
        lead = self._words[max(first.start - 2, 0) : first.start]
        is_within = lead[-1:] == ["within"]
        if (is_within or lead == ["less", "than"]) and gap in ("before", "after", "from", "of"):
            far, near = shifted(day, by, way), shifted(day, by, -1) if gap == "of" else day
            return Span(first.start - (1 if is_within else 2), second.end, Days(*sorted((near, far))), trust)
        is_weeks, is_stay = by.unit in ("week", "fortnight"), self._before(first) == "for" or by.unit == "night"
        if gap not in ("before", "after"):
            if is_stay and not (is_weeks and gap == "from"):
                return None
            if gap != "from" and not (is_weeks and gap in ("", "on")):
                return None
            trust = Trust.GUESS if is_stay and day != self._today else trust
        return Span(first.start, second.end, Moment.of_day(shifted(day, by, way)), trust)

    def _days_within(self, first: Span, second: Span) -> Span | None:
        """As in "from 4 to 9 next month" and "next week from Tuesday to Friday"."""
        inner, outer = (first, second) if isinstance(first.quantity, Between) else (second, first)
        ends, whole = inner.quantity, outer.quantity
        if not isinstance(ends, Between) or not isinstance(whole, Moment | Days):
            return None
        if not _RANGE_GAP.fullmatch(self._gap(first, second)) or self._before(inner) in ("for", "at"):
            return None
        is_a_month = isinstance(whole, Moment) and not whole.day
        days = each_day(found) if (found := days_of(whole, self._today)) else []
        parts = [_day_in(end.quantity, is_a_month) for end in ends]
        fitting = [[day for day in days if part and part.fits(Moment.of_day(day))] for part in parts]
        if any(len(each) != 1 for each in fitting) or fitting[0] >= fitting[1]:
            return None
        # Bare numbers may be hours or counts, as in "in May from 7 to 9".
        is_led = inner is first and self._before(first) in ("from", "between", "the")
        trust = Trust.GUESS if isinstance(ends.first.quantity, Number) and not is_led else joint_trust(first, second)
        start = Span(first.start, ends.first.end, Moment.of_day(fitting[0][0]), trust)
        stop = Span(ends.last.start, second.end, Moment.of_day(fitting[1][0]), trust)
        return Span(first.start, second.end, Between(start, stop), trust)

    def _in_one_order(self, first: Span, last: Span) -> tuple[Span, Span]:
        """Of the ways to read "5/1 to 5/7", only one may be as short as a stay."""
        starts, stops = self._orders(first), self._orders(last)
        if len(starts) * len(stops) < 2:
            return first, last
        pairs = [
            (start, stop)
            for stop in stops
            for each in orders(self._words[first.start], self._today)
            if (start := coming(each, stop - _LONGEST_STAY))
            and max(self._today, stop - _LONGEST_STAY) <= start < stop
            and self._has_month_first(first, start) == self._has_month_first(last, stop)
        ]
        if len(pairs) != 1:
            return first, last
        start, stop = pairs[0]
        return Span(first.start, first.end, Moment.of_day(start)), Span(last.start, last.end, Moment.of_day(stop))

    def _has_month_first(self, span: Span, day: date) -> bool:
        return int(re.split(r"\D", self._words[span.start])[0]) == day.month

    def _days(self, first: Span, last: Span) -> Span | None:
        """Each end of "May 3-7" and of "the 28th to the 2nd of May" gets its month."""
        first, last = self._in_one_order(first, last)
        start, stop = self._as_day(first, last), self._as_day(last, first)
        if start is None or stop is None:
            return None
        if isinstance(start, Moment) and isinstance(stop, Moment) and start.day and stop.day:
            wraps = start.day > stop.day
            if start.month and not stop.month:
                stop = _in_month_of(stop, start, wraps)
            elif stop.month and not start.month:
                start = _in_month_of(start, stop, -wraps)
            elif stop.year and start.month and stop.month and not start.year:
                start = _in_month_of(start, stop, -((stop.month - start.month) % 12))
        is_a_weekday = isinstance(start, Moment) and start.weekday is not None and not start.day
        if is_a_weekday and "week" in self._words[last.start : last.end] and isinstance(stop, Moment):
            day = coming(stop, self._today)  # "Monday to Friday next week"
            if isinstance(start, Moment) and day and (day := coming(start, max(day - timedelta(7), self._today))):
                start = Moment.of_day(day)
        days = days_of(start, self._today)
        if days and isinstance(stop, Moment) and not stop.year and (day := coming(stop, days.first)):
            if day != coming(stop, self._today) and (stop.day or start != Moment(weekday=days.first.weekday())):
                stop = Moment.of_day(day)  # "next Monday to Friday" ends after it starts
        trust = joint_trust(first, last)
        ends = Between(Span(first.start, first.end, start, trust), Span(last.start, last.end, stop, trust))
        return Span(first.start, last.end, ends, trust)

    def _alternatives(self, spans: list[Span]) -> list[Span]:
        """Both days of "the 12th or 13th of May" and of "Tuesday or Friday next week" are in that month or week."""
        spans = spans[:]
        for at in range(len(spans) - 1):
            first, last = spans[at : at + 2]
            is_placed = any(word == "week" or NAMES.month(word) for word in self._words[first.start : last.end])
            both = self._days(first, last) if is_placed and self._gap(first, last) in ("or ", "or the ") else None
            if both and isinstance(ends := both.quantity, Between):
                days = [coming(end.quantity, self._today) for end in ends if isinstance(end.quantity, Moment)]
                if len(days) == 2 and days[0] and days[1] and timedelta() < days[1] - days[0] <= _FARTHEST_CHOICE:
                    spans[at : at + 2] = ends
        return spans

    def _as_day(self, span: Span, other: Span) -> Moment | Days | None:
        if isinstance(said := span.quantity, Moment | Days):
            return said
        if isinstance(said, Number) and isinstance(other.quantity, Moment) and other.quantity.day:
            is_near = self._words[other.end - 1] in ("today", "tomorrow", "tonight")  # "tomorrow until 5"
            if said.figures.isdecimal() and 1 <= int(said.figures) <= 31 and self._is_uncounted(span) and not is_near:
                return Moment(day=int(said.figures))
        return None


def joint_trust(*joined: Span) -> Trust:
    """Words that fit together are not there by chance."""
    return Trust.GUESS if any(span.trust == Trust.GUESS for span in joined) else Trust.SURE


def _day_in(said: Quantity, is_a_month: bool) -> Moment | None:
    """What an end of a range says about a day of a month or of a week."""
    if isinstance(said, Number):
        return Moment(day=int(said.figures)) if is_a_month and said.figures.isdecimal() else None
    if not isinstance(said, Moment):
        return None
    return Moment(day=said.day) if is_a_month else Moment(weekday=said.weekday)


def _in_month_of(said: Moment, other: Moment, months_later: int) -> Moment:
    years, month = divmod((other.month or 1) - 1 + months_later, 12)
    day = other.year and coming(Moment(other.year + years, month + 1, said.day), date.min)
    return Moment.of_day(day) if day else Moment(None, month + 1, said.day)
