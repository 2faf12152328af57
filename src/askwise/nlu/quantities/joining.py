"""Puts neighbouring spans together: "a week" from "Saturday", "the 4th" of "next month", "5" to "6 pm"."""

import re
from collections.abc import Callable
from datetime import date

from askwise.nlu.quantities.almanac import coming, days_of, each_day, shifted
from askwise.nlu.quantities.grammar import UNCOUNTED
from askwise.nlu.quantities.kinds import Between, Days, Digits, Duration, Hours, Money, Number, Span, Time, Trust
from askwise.nlu.quantities.times import intervals, moved, within
from askwise.util.moments import Moment

_TO = ("to", "-", "until", "through")
_IS_UNCOUNTED = re.compile(UNCOUNTED).match
_GOES_ON = re.compile(rf"({'|'.join(_TO)}) [\d:]+").fullmatch
_DAY_GAP = re.compile(r"(, )?((on|of|in) )?(the )?")
_HOUR_LEADS = ("at", "around", "about", "from", "between", "after", "before", "by", "say")
_HOUR_GAP = re.compile(rf"(, )?(({'|'.join(_HOUR_LEADS)}|on|in|the) )*")


class Joiner:
    def __init__(self, words: list[str], today: date) -> None:
        self._words, self._today = words, today

    def join(self, spans: list[Span]) -> list[Span]:
        for step in self._one_day, self._offset, self._one_time, self._interval:
            spans = _paired(spans, step)
        return self._across_a_day(self._across_a_time(_paired(spans, self._one_time)))

    def _gap(self, first: Span, second: Span) -> str:
        return "".join(f"{word} " for word in self._words[first.end : second.start])

    def _before(self, span: Span) -> str:
        return self._words[span.start - 1] if span.start else ""

    def _is_uncounted(self, span: Span) -> bool:
        return bool(_IS_UNCOUNTED(" " + " ".join(self._words[span.end : span.end + 4])))

    def _one_day(self, first: Span, second: Span) -> Span | None:
        """As in "Friday the 5th", "Tuesday next week" and "next month on the 4th"."""
        if not _DAY_GAP.fullmatch(self._gap(first, second)):
            return None
        trust = _trust(first, second)
        for part, whole in (first.quantity, second.quantity), (second.quantity, first.quantity):
            if not isinstance(part, Moment) or not isinstance(whole, Moment | Days):
                continue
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
        way, trust = -1 if gap == "before" else 1, _trust(second)
        if by.unit in ("minute", "hour"):
            if not isinstance(anchor, Time) or gap not in ("before", "after") or self._before(first) == "for":
                return None
            return Span(first.start, second.end, Time(moved(anchor.minutes, way * by.length.seconds // 60)), trust)
        if not isinstance(anchor, Moment) or not (day := coming(anchor, self._today)):
            return None
        is_weeks, is_stay = by.unit in ("week", "fortnight"), self._before(first) == "for" or by.unit == "night"
        if gap not in ("before", "after"):
            if is_stay and not (is_weeks and gap == "from"):
                return None
            if gap != "from" and not (is_weeks and gap in ("", "on")):
                return None
            trust = Trust.GUESS if is_stay and day != self._today else trust
        return Span(first.start, second.end, Moment.of_day(shifted(day, by, way)), trust)

    def _one_time(self, first: Span, second: Span) -> Span | None:
        """As in "evening 6:30" and "5 to 7 in the evening"."""
        gap = self._gap(first, second)
        if isinstance(first.quantity, Hours) and gap in ("", "at ", ", ", "around ", "at about ", "at around "):
            part, time = first.quantity, second
            is_open = isinstance(second.quantity, Number) and bool(
                _GOES_ON(" ".join(self._words[second.end : second.end + 2]))
            )
        elif isinstance(second.quantity, Hours) and gap in ("", "in the ", "at ", "in "):
            part, time, is_open = second.quantity, first, not gap and isinstance(first.quantity, Number)
        else:
            return None
        # "This evening" is also a day, which must keep its words.
        shares_words = {"this", "tonight"} & {*self._words[first.start : second.end]}
        if is_open or shares_words or not (settled := self._settled(time, part)):
            return None
        if isinstance(settled.quantity, Between):
            ends = settled.quantity
            both = Between(ends.first._replace(start=first.start), ends.last._replace(end=second.end))
            settled = settled._replace(quantity=both)
        return settled._replace(start=first.start, end=second.end)

    def _settled(self, span: Span, part: Hours) -> Span | None:
        """A time, or an interval of times, in the half of the day that the part shows."""
        if isinstance(ends := span.quantity, Between):
            first = self._settled(ends.first, part)
            return self._times(first, ends.last) if first else None
        if not (minutes := _minutes(span)) or not self._is_uncounted(span):
            return None
        if isinstance(span.quantity, Number) and minutes[0] % 5:
            return None
        return Span(span.start, span.end, Time(within(minutes, part)), _trust(span))

    def _across_a_time(self, spans: list[Span]) -> list[Span]:
        """Both ends of "Wednesday evening next week" are the one day."""
        spans = spans[:]
        for at, (first, time, last) in enumerate(zip(spans, spans[1:], spans[2:], strict=False)):
            is_timed = isinstance(time.quantity, Time | Hours | Between) and _HOUR_GAP.fullmatch(self._gap(first, time))
            if is_timed and (both := self._one_day(first._replace(end=time.end), last)) and both.trust == Trust.SURE:
                spans[at], spans[at + 2] = both._replace(end=first.end), both._replace(start=last.start)
        return spans

    def _across_a_day(self, spans: list[Span]) -> list[Span]:
        """In "7 tomorrow evening" and "tonight at 8" the part of the day only says which half is meant."""
        spans = spans[:]
        for at in reversed(range(len(spans))):
            if found := self._time_beside(spans, at, 1) or self._time_beside(spans, at, -1):
                other, time = found
                spans[other] = time
                # It stays where it is the other end, or where "next" says more than was read.
                if self._before(time) not in ("after", "before", "by") and self._before(spans[at]) != "next":
                    del spans[at]
        return spans

    def _time_beside(self, spans: list[Span], at: int, way: int) -> tuple[int, Span] | None:
        if not isinstance(part := spans[at].quantity, Hours):
            return None
        near = at + way if 0 <= at + way < len(spans) and isinstance(spans[at + way].quantity, Moment) else at
        if not 0 <= (other := near + way) < len(spans):
            return None
        gaps = [self._gap(spans[min(pair)], spans[max(pair)]) for pair in ((at, near), (near, other))]
        if not all(map(_HOUR_GAP.fullmatch, gaps)) or not (time := self._settled(spans[other], part)):
            return None
        if not isinstance(spans[other].quantity, Number) or (lead := self._before(time)) in _HOUR_LEADS:
            return other, time
        # A bare number may be a count, as in "for 4 tomorrow evening" and "2 tonight".
        is_count = lead == "for" or near == at or not part.start <= _minutes(time)[0] <= part.stop
        return None if is_count else (other, time._replace(trust=Trust.GUESS))

    def _interval(self, first: Span, second: Span) -> Span | None:
        gap, lead = self._gap(first, second).removesuffix("the ").strip(), self._words[: first.start][-3:]
        if not (gap in _TO or (gap == "and" and "between" in lead)) or {"change", "move"} & {*lead}:
            return None
        mine, theirs = first.quantity, second.quantity
        if isinstance(mine, Moment | Days) or isinstance(theirs, Moment | Days):
            return self._days(first, second)
        if _minutes(first) and _minutes(second) and self._is_uncounted(second):
            return self._times(first, second)
        if isinstance(mine, Number | Money) and isinstance(theirs, Number | Money):
            return Span(first.start, second.end, Between(first, second))
        return None

    def _times(self, first: Span, last: Span) -> Span:
        """Bare numbers stay numbers, unless the other end is a time."""
        ends, is_timed = list[Span](), not (isinstance(first.quantity, Number) and isinstance(last.quantity, Number))
        for span, times in zip(
            (first, last), zip(*intervals(_minutes(first), _minutes(last)), strict=True), strict=True
        ):
            said = span.quantity
            said = said._replace(minutes=times) if isinstance(said, Number) and not is_timed else Time(times)
            ends.append(span._replace(quantity=said))
        return Span(first.start, last.end, Between(*ends), max(first.trust, last.trust))

    def _days(self, first: Span, last: Span) -> Span | None:
        """Each end of "May 3-7" and of "the 28th to the 2nd of May" gets its month."""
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
        days = days_of(start, self._today)
        if days and isinstance(stop, Moment) and not stop.year and (day := coming(stop, days.first)):
            if day != coming(stop, self._today) and (stop.day or start != Moment(weekday=days.first.weekday())):
                stop = Moment.of_day(day)  # "next Monday to Friday" ends after it starts
        trust = _trust(first, last)
        ends = Between(Span(first.start, first.end, start, trust), Span(last.start, last.end, stop, trust))
        return Span(first.start, last.end, ends, trust)

    def _as_day(self, span: Span, other: Span) -> Moment | Days | None:
        if isinstance(said := span.quantity, Moment | Days):
            return said
        if isinstance(said, Number) and isinstance(other.quantity, Moment) and other.quantity.day:
            is_near = self._words[other.end - 1] in ("today", "tomorrow", "tonight")  # "tomorrow until 5"
            if said.figures.isdecimal() and 1 <= int(said.figures) <= 31 and self._is_uncounted(span) and not is_near:
                return Moment(day=int(said.figures))
        return None


def _paired(spans: list[Span], join: Callable[[Span, Span], Span | None]) -> list[Span]:
    joined = list[Span]()
    for span in spans:
        if joined and joined[-1].end <= span.start and (both := join(joined[-1], span)):
            joined[-1] = both
        else:
            joined.append(span)
    return joined


def _trust(*joined: Span) -> Trust:
    """Words that fit together are not there by chance."""
    return Trust.GUESS if any(span.trust == Trust.GUESS for span in joined) else Trust.SURE


def _minutes(span: Span) -> tuple[int, ...]:
    return span.quantity.minutes if isinstance(span.quantity, Time | Number | Digits) else ()


def _in_month_of(said: Moment, other: Moment, months_later: int) -> Moment:
    years, month = divmod((other.month or 1) - 1 + months_later, 12)
    day = other.year and coming(Moment(other.year + years, month + 1, said.day), date.min)
    return Moment.of_day(day) if day else Moment(None, month + 1, said.day)
