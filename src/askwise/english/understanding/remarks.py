"""Finds notes for the staff, and wishes that no role can hold. The user must not think that such a wish was met."""

import re
from collections.abc import Iterator

from askwise.dialogue.acts import Meaning
from askwise.english.places import Place
from askwise.english.understanding.caution import LONG
from askwise.english.understanding.ranges import marker
from askwise.english.understanding.utterance import LIKELY, Utterance
from askwise.english.words import FILLERS, words

KEPT = 0.7  # the least chance of either
MAX_LEAD = 5  # words that a note takes from before it, in its clause
_CLAUSE = re.compile(r"(?:[^,.;!? ]| (?! ))*")
_SEVERAL_ROOMS = re.compile(r"(?i)\b(?P<count>[2-9]|two|three|four|five) (?:\w+ )?(?:rooms|doubles|singles|suites)\b")
_LEAD = re.compile(r"(?i)\b(?:for|with|without|near|under|over) $")  # which belongs to a condition


def remarks(turn: Utterance) -> Iterator[Meaning]:
    text = turn.spotted.said
    for run in turn.runs("remark"):
        if run.chance < KEPT or not turn.is_free(run.place) or FILLERS.issuperset(words(turn.text(run.place))):
            continue
        if run.stance == "note":
            place = _whole_clause(turn, run.place)
        else:
            lead = _LEAD.search(text[: run.place[0]])
            place = lead.start() if lead else run.place[0], run.place[1]
        turn.take(place)
        yield Meaning("note" if run.stance == "note" else "unused", None, turn.text(place))


def _whole_clause(turn: Utterance, place: Place) -> Place:
    """A note must not be cut short, so it goes on to the next punctuation, or to words with another meaning."""
    rest = turn.rest()
    start = max(rest.rfind(mark, 0, place[0]) for mark in ",.;!?") + 1
    following = _CLAUSE.match(rest, place[1])
    lead = rest[start : place[0]]
    start = place[0] if "  " in lead or len(lead.split()) > MAX_LEAD else place[0] - len(lead.lstrip())
    return start, following.end() if following else place[1]


def unused_rooms(turn: Utterance) -> Iterator[Meaning]:
    """A stay is for one room, so "two double rooms" must not pass for a wish that was met."""
    for found in _SEVERAL_ROOMS.finditer(turn.spotted.said) if turn.domain.stays else ():
        if turn.is_free(found.span("count")):
            turn.take(found.span("count"))
            yield Meaning("unused", None, found[0])


def unused_quantities(turn: Utterance) -> Iterator[Meaning]:
    """In a short turn, an amount or a time that has gone to no role is unused, whatever the model makes of it.

    Otherwise "yes, for 7 pm" could book, and "under $20" pass for a wish that was met.
    """
    spotted = turn.spotted
    for mention in (*spotted.others, *spotted.mentions) if len(turn.words) < LONG else ():
        place, found = spotted.place(mention.start, mention.end), marker(spotted, mention)
        is_led = turn.words[: mention.start][-1:] in (["for"], ["at"], ["on"])
        is_a_quantity = mention.moment or (mention.number and turn.text(place).lower() != "one")
        if not (is_a_quantity and (found or is_led)) or (mention.readings and not mention.number):
            continue
        if turn.is_free(place) and turn.stances(place).get("question", 1) < LIKELY:
            has_unit = mention.number and not FILLERS.issuperset(turn.words[mention.end : mention.end + 1])
            first, stop = (found.words.start, found.words.stop) if found else (mention.start - 1, 0)
            place = spotted.place(min(first, mention.start), max(stop, mention.end + has_unit))
            turn.take(place)
            yield Meaning("unused", None, turn.text(place))
