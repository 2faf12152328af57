"""Words and a clock in, spans with their quantities out. Nothing here knows a domain."""

from collections.abc import Iterator
from datetime import datetime
from itertools import accumulate, islice

from askwise.nlu.quantities.dates import DATES
from askwise.nlu.quantities.figures import digits_at, money_at, number_at
from askwise.nlu.quantities.joining import Joiner
from askwise.nlu.quantities.kinds import Days, Duration, Hours, Span, Time, Trust
from askwise.nlu.quantities.parts import with_lead
from askwise.nlu.quantities.people import people_at
from askwise.nlu.quantities.times import TIMES
from askwise.util.moments import Moment

MAX_SPANS = 60  # in a turn
_LEADS = {"the", "in", "on", "at", "for", "during", "this", "next", "from", "until", "to", "-", "after", "before", "by"}
_LINKS = {"the", "of"}
_SHIFTS = {"next", "last", "previous", "following", "week", "weeks", "month", "months", "year", "ago"}
_SHIFTS |= {"end", "beginning", "middle", "half", "quarter"}


def read(words: list[str], now: datetime) -> list[Span]:
    """From left to right. Two spans share their words where those say two things, as "this evening" does."""
    spans = list[Span]()
    for found in islice(_pieces(words, now), MAX_SPANS):
        span = with_lead(words, found, now.date())
        if span is not found:
            spans = [each for each in spans if each.end <= span.start]
        spans.append(span)
    spans = Joiner(words, now.date()).join(spans)
    read_words = {at for span in spans if not isinstance(span.quantity, Duration) for at in range(span.start, span.end)}
    return [_judged(words, span, read_words) for span in spans]


def count_at(words: list[str], at: int, by_age: bool = False) -> Span | None:
    """The quantities that need no clock."""
    return people_at(words, at, by_age) or money_at(words, at) or digits_at(words, at) or number_at(words, at)


def _pieces(words: list[str], now: datetime) -> Iterator[Span]:
    text, offsets, at = " ".join(words), [0, *accumulate(len(word) + 1 for word in words)], 0
    while at < len(words):
        count = count_at(words, at)
        options = [grammar.spans(text, offsets[at], at, now) for grammar in (TIMES, DATES)] + [[count] if count else []]
        longest = max(options, key=lambda spans: spans[0].end if spans else 0)
        yield from longest
        at = longest[0].end if longest else at + 1


def _judged(words: list[str], span: Span, read_words: set[int]) -> Span:
    """A date or a time is only a guess beside a word that would shift it and that nothing has read."""
    if not isinstance(span.quantity, Moment | Days | Time | Hours):
        return span
    before = next((at for at in range(span.start - 1, -1, -1) if words[at] not in _LINKS), None)
    after = next((at for at in range(span.end, len(words)) if words[at] not in _LINKS), None)
    if any(at is not None and at not in read_words and words[at] in _SHIFTS for at in (before, after)):
        return span if span.trust == Trust.CHANCE else span._replace(trust=Trust.GUESS)
    if span.trust == Trust.CHANCE and span.start and words[span.start - 1] in _LEADS:
        return span._replace(trust=Trust.SURE)
    return span
