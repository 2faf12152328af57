"""Puts neighbouring spans together: days, then "evening" and "6:30", or "5" to "6 pm"."""

import re
from collections.abc import Callable

from askwise.english.quantities.anchoring import DayJoiner, joint_trust
from askwise.english.quantities.following import with_following_days
from askwise.english.quantities.kinds import Between, Days, Digits, Hours, Money, Number, Span, Time, Trust
from askwise.english.quantities.times import intervals, within
from askwise.util.moments import Moment

_TO = ("to", "-", "until", "through")
_GOES_ON = re.compile(rf"({'|'.join(_TO)}) [\d:]+").fullmatch
_HOUR_LEADS = ("at", "around", "about", "from", "between", "after", "before", "by", "say")
_HOUR_GAP = re.compile(rf"(, )?(({'|'.join(_HOUR_LEADS)}|on|in|the) )*")


class Joiner(DayJoiner):
    def join(self, spans: list[Span]) -> list[Span]:
        spans = _paired(_paired(spans, self._one_day), self._offset)
        spans = self._alternatives(with_following_days(self._words, spans, self._today))
        for step in self._one_time, self._interval, self._days_within:
            spans = _paired(spans, step)
        return self._across_a_day(self._across_a_time(_paired(spans, self._one_time)))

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
        is_pronoun = not gap and self._words[second.start : second.end] == ["1"]  # "a morning one"
        if is_open or is_pronoun or shares_words or not (settled := self._settled(time, part)):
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
            return self._times(first, ends.last) if first and _minutes(ends.last) else None
        if not (minutes := _minutes(span)) or not self._is_uncounted(span):
            return None
        if isinstance(span.quantity, Number) and minutes[0] % 5:
            return None
        is_a_count = isinstance(span.quantity, Number) and self._before(span) == "for" and minutes[0] < 4 * 60
        if is_a_count and part.start > 15 * 60:  # "for 2 in the evening"
            return None
        return Span(span.start, span.end, Time(within(minutes, part)), joint_trust(span))

    def _across_a_time(self, spans: list[Span]) -> list[Span]:
        """Both ends of "Wednesday evening next week" are the one day."""
        spans = spans[:]
        for at, (first, time, last) in enumerate(zip(spans, spans[1:], spans[2:], strict=False)):
            is_timed = isinstance(time.quantity, Time | Hours | Between) or self._before(time) == "at"
            is_timed &= bool(_HOUR_GAP.fullmatch(self._gap(first, time)))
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
        said = spans[other].quantity
        if not isinstance(said, Number) or "." in said.figures or (lead := self._before(time)) in _HOUR_LEADS:
            return other, time
        # A bare number may be a count, as in "for 4 tomorrow evening" and "2 tonight".
        is_count = lead == "for" or near == at or not part.start <= _minutes(time)[0] <= part.stop
        return None if is_count else (other, time._replace(trust=Trust.GUESS))

    def _interval(self, first: Span, second: Span) -> Span | None:
        gap, lead = self._gap(first, second).removesuffix("the ").strip(), self._words[: first.start][-3:]
        mine, theirs = first.quantity, second.quantity
        # The dash of "from May 30-June 2" is not among the words.
        has_dash = (
            not gap
            and self._before(first) in ("from", "between")
            and all(isinstance(each, Moment) and each.month for each in (mine, theirs))
        )
        if not (gap in _TO or has_dash or (gap == "and" and "between" in lead)) or {"change", "move"} & {*lead}:
            return None
        if isinstance(mine, Moment | Days) or isinstance(theirs, Moment | Days):
            return self._days(first, second)
        if _minutes(first) and _minutes(second) and self._is_uncounted(second):
            return self._times(first, second)
        if isinstance(mine, Number | Money) and isinstance(theirs, Number | Money):
            thousands, rest = divmod(float(theirs.figures), 1000)
            if not rest and thousands / 5 <= float(mine.figures) < thousands:  # "four to six thousand"
                first = first._replace(quantity=theirs._replace(figures=f"{1000 * float(mine.figures):.0f}"))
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


def _paired(spans: list[Span], join: Callable[[Span, Span], Span | None]) -> list[Span]:
    joined = list[Span]()
    for span in spans:
        if joined and joined[-1].end <= span.start and (both := join(joined[-1], span)):
            joined[-1] = both
        else:
            joined.append(span)
    return joined


def _minutes(span: Span) -> tuple[int, ...]:
    return span.quantity.minutes if isinstance(span.quantity, Time | Number | Digits) else ()
