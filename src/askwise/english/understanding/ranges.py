"""Reads the words that make a value the end of a range: "under $20", "3 or more", "between 6 and 8"."""

import re

from askwise.english.quantities.bounds import MOMENTS, OPPOSITES, Marker, marker_after, marker_before
from askwise.english.understanding.lexicon import Mention
from askwise.english.understanding.spotting import Spotted, covered

_NEGATIONS = frozenset(("not", "no", "nothing", "never", "dont", "cant", "cannot", "wont"))
_FROM_THEN_ON = re.compile(r"(?:\S+ )?from(?: the)? _ on(?:$| [.,?!;]| is| would)")
_JOINS = ("and", "to", "-", "until", "through")


def marker(spotted: Spotted, mention: Mention, negated: bool = False) -> Marker | None:
    """What makes a mention a bound, if anything does. "Not before six" is a bound at the other end.

    With `negated`, the bound is known to be turned round, whatever the words for that.
    """
    words = spotted.words
    if found := marker_before(words, mention.start):
        first, stop = found.words.start, found.words.stop
        clause = spotted.around(first, frozenset((",", ".", "?", "!", ";", "but", "and")))
        lead = [at for at in range(max(clause.start, first - 5), first) if words[at] in _NEGATIONS]
        # "No, after six" without its comma is a correction, while "no more than six" is a bound.
        is_negated = bool(lead) and (words[lead[-1]] != "no" or "than" in words[first:stop])
        if is_negated and not any(lead[-1] < each.start < first for each in spotted.mentions):
            return Marker(OPPOSITES[found.relation], found.types, range(lead[-1], stop))
    elif _FROM_THEN_ON.match(" ".join([*words[: mention.start][-2:], "_", *words[mention.end : mention.end + 2]])):
        found = Marker(">=", MOMENTS, range(mention.end, mention.end + 1))
    else:
        has_unit = mention.end in covered(cue for cue in spotted.cues if not cue.small)
        found = marker_after(words, mention.end) or (marker_after(words, mention.end + 1) if has_unit else None)
    return found._replace(relation=OPPOSITES[found.relation]) if found and negated else found


def spans(spotted: Spotted, first: Mention, second: Mention) -> bool:
    """Whether two mentions are the ends of one range, as in "between 6 and 8" and "$10 to $15"."""
    between = [
        word for word in spotted.words[first.end : second.start] if word not in ("the", "dollar", "pound", "euro")
    ]
    if between == ["and"]:
        return "between" in spotted.words[max(first.start - 3, 0) : first.start]
    return len(between) == 1 and between[0] in _JOINS and "change" not in spotted.words[: first.start]
