"""Finds which of the things that the agent has just named a turn takes, or asks about."""

import re

from askwise.dialogue.acts import Meaning
from askwise.domain.types import ANY_DAY
from askwise.english.understanding.cues import HINT
from askwise.english.understanding.model.labels import POSITIONS
from askwise.english.understanding.utterance import LIKELY, SHORT, Utterance
from askwise.english.words import FILLERS, words

PICKED, PICKED_IN_A_STORY = 0.6, 0.85  # the least chances
_BARE_NUMBER = re.compile(r"([1-9])(?: ,)?(?: please)?(?: \.)?")
_ORDINAL = re.compile(r"\b(\d\d?)(?:rd|th) (?:1|option|choice)\b")
_NO_CHOICE = frozenset(("?", "not", "neither"))
_LISTED = frozenset(("those", "these", "them"))


def position(turn: Utterance) -> list[Meaning]:
    prompt = turn.state.agent_act
    if not prompt or not (count := len(prompt.rows or prompt.options)):
        return []
    if prompt.type == "which_role" and (place := _role_named(turn, prompt.options)):
        return [Meaning("choose", None, str(place))]
    if prompt.rows[1:] and (bare := _BARE_NUMBER.fullmatch(" ".join(turn.words))) and int(bare[1]) <= count:
        turn.take((0, len(turn.spotted.said)))  # as a keypad gives it
        return [Meaning("choose", None, bare[1])]
    if any(int(found[1]) > count for found in _ORDINAL.finditer(" ".join(turn.words))):  # the model knows of three
        return []
    least = PICKED if len(turn.words) <= SHORT else PICKED_IN_A_STORY
    for intent, kind in ("pick", "choose"), ("about", "about"):
        chances = {value: turn.intents[intent + name] for name, value in POSITIONS.items() if int(value) <= count}
        value = max(chances, key=chances.__getitem__)
        same = {"-1": str(count), str(count): "-1"}.get(value, "")
        if chances[value] + chances.get(same, 0) > (least if kind == "choose" else LIKELY):
            return [Meaning(kind, None, value)]
    return _row_named(turn)


def _role_named(turn: Utterance, roles: tuple[str, ...]) -> int | None:
    """In answer to "is that for the arrival or the departure?"."""
    weights = [sum(cue.weights.get(role, 0) for cue in turn.spotted.cues if not cue.small) for role in roles]
    return weights.index(max(weights)) + 1 if max(weights) > HINT and len({*weights}) > 1 else None


def _row_named(turn: Utterance) -> list[Meaning]:
    """By words that the list has said of just one row, and that no wish can hold: "the one in Birch Lane"."""
    prompt, domain = turn.state.agent_act, turn.domain
    assert prompt
    told = [slot for slot in prompt.slots if slot not in domain.roles and slot not in domain.types]
    own = [{word for slot in told for word in words(row.cells.get(slot, "")) if word.isalpha()} for row in prompt.rows]
    named = [
        (place, at)
        for at, word in enumerate(turn.words)
        for place, each in enumerate(own, 1)
        if word in each and word not in FILLERS and sum(word in other for other in own) == 1
    ]
    if len({place for place, _ in named}) != 1 or len(own) < 2:
        return []
    said = turn.spotted.place(named[0][1], named[-1][1] + 1)
    stances = turn.stances(said)
    is_found = any(each.start <= named[0][1] < each.end for each in turn.spotted.mentions)
    if is_found or stances.get("wish", 0) + stances.get("extra", 0) < LIKELY or "?" in turn.words:
        return []
    turn.take(said)
    return [Meaning("choose", None, str(named[0][0]))]


def among_listed(turn: Utterance, slot: str, relation: str) -> Meaning | None:
    """Makes a choice of "the cheapest of those", which is not about the rows that have not been named."""
    rows, scale = turn.state.agent_act.rows if turn.state.agent_act else (), turn.domain.scales[slot]
    if not any(first == "of" and second in _LISTED for first, second in zip(turn.words, turn.words[1:], strict=False)):
        return None
    places = {at: scale.place(row.cells.get(slot, ""), ANY_DAY) for at, row in enumerate(rows, 1)}
    ordered = sorted((place if relation == "<" else -place, at) for at, place in places.items() if place is not None)
    return Meaning("choose", None, str(ordered[0][1])) if ordered and _NO_CHOICE.isdisjoint(turn.words) else None
