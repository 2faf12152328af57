"""Places a day by the date that is being talked of: "the Thursday of that week", "not Tuesday, the day after"."""

import re
from datetime import date, timedelta

from askwise.dialogue.state import NO_ROLE
from askwise.english.understanding.lexicon import Mention, Reading
from askwise.english.understanding.utterance import Utterance
from askwise.util.moments import NAMES

_COUNTED = re.compile(r"(?:the )?(?:\w+ (?:after|before)(?: that)?|(?:following|next) day)")  # from an earlier mention
_THAT_WEEK = re.compile(r"\b(?:that|same) week\b")
_THAT_DAY = re.compile(r"\b(?:that|same) (?:day|night|morning|afternoon|evening)\b")


def in_the_week_in_hand(turn: Utterance, mention: Mention, slot: str, reading: Reading) -> Reading:
    """The readers take a weekday for the coming one. That stands, unless the turn points to another week."""
    said, weekday = turn.spotted.text(mention.start, mention.end), _weekday(turn, mention)
    if not (day := _first_day(turn, slot, reading)) or (weekday is None and not _COUNTED.fullmatch(said)):
        return reading
    earlier = [each for each in turn.spotted.mentions if each.end <= mention.start]
    dated = [one for each in earlier if (one := _whole_date(turn, slot, each))]
    held = turn.state.roles.get(slot, NO_ROLE).wish.single
    if not (anchor := dated[-1] if dated else _day(turn, slot, held)):
        return reading
    is_named = anchor.weekday() in (_weekday(turn, each) for each in earlier)
    is_definite = turn.words[: mention.start][-1:] == ["the"] and (not dated or weekday == anchor.weekday() or is_named)
    if weekday is not None and (is_definite or _THAT_WEEK.search(" ".join(turn.words))):
        day = anchor + timedelta(weekday - anchor.weekday())
    elif weekday is None and is_named and not dated:
        today = turn.state.now.date()
        day += anchor - (today + timedelta((anchor.weekday() - today.weekday()) % 7))
    else:
        return reading
    return reading._replace(values=(), other=str(day), later=()) if day >= turn.state.now.date() else reading


def is_that_day(turn: Utterance, mention: Mention, slot: str) -> bool:
    """Whether it is the turn's one date, and what follows points back to it, as "that evening" does."""
    days = [each for each in turn.spotted.mentions if _whole_date(turn, slot, each)]
    return days == [mention] and bool(_THAT_DAY.search(turn.spotted.text(mention.end, len(turn.words))))


def _weekday(turn: Utterance, mention: Mention) -> int | None:
    return NAMES.weekday(turn.spotted.text(mention.start, mention.end).removesuffix("s"))


def _whole_date(turn: Utterance, slot: str, mention: Mention) -> date | None:
    """Of one that is given in figures."""
    own = [each for each in mention.readings if each.concept == turn.domain.concept_of.get(slot, slot)]
    has_figures = any(word[0].isdigit() for word in turn.words[mention.start : mention.end])
    return _first_day(turn, slot, own[0]) if own and has_figures and len(own[0].values) <= 1 else None


def _first_day(turn: Utterance, slot: str, reading: Reading) -> date | None:
    return _day(turn, slot, reading.other or next(iter(reading.values), None))


def _day(turn: Utterance, slot: str, value: str | None) -> date | None:
    is_date = value and turn.domain.types.get(slot) == "date"
    place = turn.domain.scales[slot].place(value or "", turn.state.now.date()) if is_date else None
    return date.fromordinal(int(place)) if place else None
