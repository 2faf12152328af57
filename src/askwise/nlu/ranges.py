"""Reads the words that make a value the end of a range: "under $20", "3 or more", "between 6 and 8"."""

from typing import NamedTuple

from askwise.domain.types import Type
from askwise.nlu.lexicon import Mention
from askwise.nlu.spotting import Spotted, covered
from askwise.nlu.words import ENGLISH, listed

MOMENTS: tuple[Type, ...] = "date", "time", "weekday", "month", "day"
AMOUNTS: tuple[Type, ...] = "number", "money"
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_NEGATIONS = frozenset(("not", "no", "nothing", "never", "dont", "cant", "cannot", "wont"))
_BETWEEN = frozenset(("the", "a", "about", "around"))  # the words that may stand between such words and the value
_JOINS = ("and", "to", "-", "until")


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


def marker(spotted: Spotted, mention: Mention) -> Marker | None:
    """What makes a mention a bound, if anything does. "Not before six" is a bound at the other end."""
    words, start = spotted.words, mention.start
    while start and words[start - 1] in _BETWEEN and tuple(words[max(start - 2, 0) : start]) not in _BEFORE:
        start -= 1
    for first in range(max(start - _LONGEST, 0), start):
        if found := _BEFORE.get(tuple(words[first:start])):
            clause = spotted.around(first, frozenset((",", ".", "?", "!", ";", "but", "and")))
            lead = [at for at in range(max(clause.start, first - 5), first) if words[at] in _NEGATIONS]
            # "No, after six" without its comma is a correction, while "no more than six" is a bound.
            is_negated = bool(lead) and (words[lead[-1]] != "no" or "than" in words[first:start])
            is_negated = is_negated and not any(lead[-1] < each.start < first for each in spotted.mentions)
            return Marker(
                _OPPOSITES[found[0]] if is_negated else found[0],
                found[1],
                range(lead[-1] if is_negated else first, start),
            )
    units = covered(cue for cue in spotted.cues if not cue.small)
    for end in mention.end, mention.end + (mention.end in units):
        for last in range(end + _LONGEST, end, -1):
            if last <= len(words) and (found := _AFTER.get(tuple(words[end:last]))):
                return Marker(found[0], found[1], range(end, last))
    return None


def spans(spotted: Spotted, first: Mention, second: Mention) -> bool:
    """Whether two mentions are the ends of one range, as in "between 6 and 8" and "$10 to $15"."""
    between = [
        word for word in spotted.words[first.end : second.start] if word not in ("the", "dollar", "pound", "euro")
    ]
    if between == ["and"]:
        return "between" in spotted.words[max(first.start - 2, 0) : first.start]
    return len(between) == 1 and between[0] in _JOINS and "change" not in spotted.words[: first.start]
