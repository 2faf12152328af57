"""Words and a clock in, spans with their quantities out. Nothing here knows a domain."""

from collections.abc import Iterator
from datetime import datetime
from itertools import accumulate, islice

from askwise.english.quantities import figures, people
from askwise.english.quantities.dates import DATES
from askwise.english.quantities.doubts import judged
from askwise.english.quantities.figures import digits_at, money_at, number_at
from askwise.english.quantities.joining import Joiner
from askwise.english.quantities.kinds import Span
from askwise.english.quantities.lengths import LENGTHS
from askwise.english.quantities.parts import PARTS, with_lead
from askwise.english.quantities.people import people_at
from askwise.english.quantities.times import TIMES

MAX_SPANS = 60  # in a turn
_GRAMMARS = TIMES, DATES, LENGTHS, PARTS
_COUNT_OPENINGS = people.OPENINGS | figures.OPENINGS
_OPENINGS = _COUNT_OPENINGS.union(*(grammar.words for grammar in _GRAMMARS))


def read(words: list[str], now: datetime) -> list[Span]:
    """From left to right. Two spans share their words where those say two things, as "this evening" does."""
    spans = list[Span]()
    for found in islice(_pieces(words, now), MAX_SPANS):
        span = with_lead(words, found, now.date())
        if span.start < found.start:
            spans = [each for each in spans if each.end <= span.start]
        spans.append(span)
    return judged(words, Joiner(words, now.date()).join(spans))


def count_at(words: list[str], at: int, by_age: bool = False) -> Span | None:
    """The quantities that need no clock."""
    if words[at].isalpha() and words[at] not in _COUNT_OPENINGS:  # as most words are
        return None
    return people_at(words, at, by_age) or money_at(words, at) or digits_at(words, at) or number_at(words, at)


def _pieces(words: list[str], now: datetime) -> Iterator[Span]:
    text, offsets, at = " ".join(words), [0, *accumulate(len(word) + 1 for word in words)], 0
    while at < len(words):
        if words[at].isalpha() and words[at] not in _OPENINGS:
            at += 1
            continue
        count = count_at(words, at)
        options = [grammar.spans(text, offsets[at], at, words[at], now) for grammar in _GRAMMARS] + [
            [count] if count else []
        ]
        longest = max(options, key=lambda spans: spans[0].end if spans else 0)
        yield from longest
        at = longest[0].end if longest else at + 1
