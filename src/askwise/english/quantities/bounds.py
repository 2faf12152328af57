"""The words before or after a value that make it a bound, such as "later than" and "or more"."""

import re
from typing import NamedTuple

from askwise.domain.types import Type
from askwise.english.words import ENGLISH, listed

MOMENTS: tuple[Type, ...] = "date", "time", "weekday", "month", "day"
AMOUNTS: tuple[Type, ...] = "number", "money"
OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_BETWEEN = frozenset(("the", "a", "about", "around"))  # the words that may stand between such words and the value
_COUNTED_DAY = re.compile(r"\S+ (?:day|week|fortnight|month)s? (?:from|after) (?:now|today|tomorrow)")


class Marker(NamedTuple):
    relation: str
    types: tuple[Type, ...]  # of the values that it suits
    words: range


def _markers(side: str) -> dict[tuple[str, ...], tuple[str, tuple[Type, ...]]]:
    return {
        phrase: (relation, types)
        for name, types in (("moments", MOMENTS), ("amounts", AMOUNTS))
        for relation, phrases in ENGLISH["ranges"][side][name].items()
        for phrase in listed(phrases)
    }


_BEFORE, _AFTER = _markers("before"), _markers("after")
_LONGEST = max(map(len, (*_BEFORE, *_AFTER)))


def marker_before(words: list[str], start: int) -> Marker | None:
    """ "More than" suits amounts, and also a day that is counted, such as "two weeks from today"."""
    is_a_day = _COUNTED_DAY.match(" ".join(words[start : start + 4]))
    while start and words[start - 1] in _BETWEEN and tuple(words[max(start - 2, 0) : start]) not in _BEFORE:
        start -= 1
    for first in range(max(start - _LONGEST, 0), start):
        if found := _BEFORE.get(tuple(words[first:start])):
            return Marker(found[0], MOMENTS if is_a_day else found[1], range(first, start))
    return None


def marker_after(words: list[str], end: int) -> Marker | None:
    for last in range(min(end + _LONGEST, len(words)), end, -1):
        if found := _AFTER.get(tuple(words[end:last])):
            return Marker(*found, range(end, last))
    return None
