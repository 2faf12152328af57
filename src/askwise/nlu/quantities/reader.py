"""Words and a clock in, spans with their quantities out. Nothing here knows a domain."""

from collections.abc import Iterator
from datetime import datetime
from itertools import accumulate, islice

from askwise.nlu.quantities.bounds import marker_before
from askwise.nlu.quantities.dates import DATES
from askwise.nlu.quantities.figures import digits_at, money_at, number_at
from askwise.nlu.quantities.joining import Joiner
from askwise.nlu.quantities.kinds import Between, Days, Digits, Duration, Hours, Number, Quantity, Span, Time, Trust
from askwise.nlu.quantities.parts import with_lead
from askwise.nlu.quantities.people import people_at
from askwise.nlu.quantities.times import TIMES
from askwise.nlu.words import word_set
from askwise.util.moments import Moment

MAX_SPANS = 60  # in a turn
_LEADS = word_set("the in on at for during this next from until to after before by") | {"-"}
_LINKS = word_set("the of")
_SHIFTS = word_set(
    "next last previous following past ago half quarter fortnight week weeks weekday weekdays month months year years"
)


def read(words: list[str], now: datetime) -> list[Span]:
    """From left to right. Two spans share their words where those say two things, as "this evening" does."""
    spans = list[Span]()
    for found in islice(_pieces(words, now), MAX_SPANS):
        span = with_lead(words, found, now.date())
        if span is not found:
            spans = [each for each in spans if each.end <= span.start]
        spans.append(span)
    spans = Joiner(words, now.date()).join(spans)
    by_word = {at: span for span in spans for at in range(span.start, span.end)}
    return [_judged(words, span, by_word) for span in spans]


def count_at(words: list[str], at: int, by_age: bool = False) -> Span | None:
    """The quantities that need no clock."""
    return people_at(words, at, by_age) or money_at(words, at) or digits_at(words, at) or number_at(words, at)


def _pieces(words: list[str], now: datetime) -> Iterator[Span]:
    text, offsets, at = " ".join(words), [0, *accumulate(len(word) + 1 for word in words)], 0
    while at < len(words):
        count = count_at(words, at)
        options = [grammar.spans(text, offsets[at], at, words[at], now) for grammar in (TIMES, DATES)] + [
            [count] if count else []
        ]
        longest = max(options, key=lambda spans: spans[0].end if spans else 0)
        yield from longest
        at = longest[0].end if longest else at + 1


def _judged(words: list[str], span: Span, by_word: dict[int, Span]) -> Span:
    """A date or a time is only a guess beside something that may shift it, and that was not read as a part of it."""
    ends = list(span.quantity) if isinstance(span.quantity, Between) else [span]
    if not isinstance(said := ends[0].quantity, Moment | Days | Time | Hours):
        return span
    before = next((at for at in range(span.start - 1, -1, -1) if words[at] not in _LINKS), None)
    after = next((at for at in range(span.end, len(words)) if words[at] not in _LINKS), None)
    is_shifted = any(_may_shift(said, words[at], by_word.get(at)) for at in (before, after) if at is not None)
    marker = marker_before(words, span.start)  # as in "more than 2 weeks from today"
    is_shifted |= bool(
        marker and "number" in marker.types and words[span.start][0].isdigit() and isinstance(said, Moment)
    )
    if span.trust == Trust.CHANCE and not (span.start and words[span.start - 1] in _LEADS):
        return span
    trust = Trust.GUESS if is_shifted or span.trust == Trust.GUESS else Trust.SURE
    if isinstance(span.quantity, Between):
        return span._replace(quantity=Between(*(end._replace(trust=trust) for end in ends)), trust=trust)
    return span._replace(trust=trust)


def _may_shift(said: Quantity, word: str, neighbour: Span | None) -> bool:
    other = neighbour and neighbour.quantity
    if isinstance(said, Moment | Days) and isinstance(other, Moment | Days):
        return said != other
    if isinstance(other, Duration):
        return not isinstance(said, Time) and word in _SHIFTS
    is_month = isinstance(said, Moment) and said.month and not said.day
    if other is None or isinstance(other, Number | Digits):
        return word in _SHIFTS or bool(is_month and word[0].isdigit()) or (word[0].isdigit() and other is None)
    return False
