"""A labelled turn as arrays: what the model is shown, and what it should say."""

from typing import NamedTuple

import numpy as np

from askwise.dialogue.state import Role
from askwise.domain.wishes import exactly
from askwise.english.understanding.model.inputs import Inputs, prompt_of
from askwise.english.understanding.model.labels import ABOUT_A_SLOT, INTENTS, SLOT_INTENTS, STANCES
from askwise.english.understanding.ranges import marker

UNKNOWN = -1
_ONLY_AT = {"consent": ("read_back", "cancel")}  # elsewhere it is not asked of the model
_STANCE_OF_SIGN = {"": "wish", "!": "refuse", "~": "withdraw", "?": "ask"}


class Example(NamedTuple):
    text: str
    inputs: Inputs
    stances: np.ndarray  # [tokens]
    slots: np.ndarray  # [tokens, slots]: those that a token may be for
    intents: np.ndarray  # [INTENTS]: 0, 1 or UNKNOWN
    slot_intents: np.ndarray  # [slots, SLOT_INTENTS]


class Marked(NamedTuple):
    place: tuple[int, int]
    stance: str | None  # None if it is not known
    slots: tuple[str, ...] = ()


def of_turn(setting, turn, rng):
    """None if the turn needs a slot that this setting has left out."""
    slots_of, labels, marked, at = setting.slots_of, set(), [], 0
    if turn.asked and not slots_of[turn.asked]:
        return None
    for label in turn.labels:
        kind, _, slot = label.replace("?", "request:").partition(":")
        if slot and not slots_of[slot]:
            return None
        labels |= {(kind, each) for each in slots_of[slot][-1:]} if slot else {label}
    for words, slot, sign in turn.spans:
        place, at = (at, at + len(words)), at + len(words)
        if slot in ("note", "extra", "question"):
            marked.append(Marked(place, slot))
        elif slot and slots_of[slot]:
            marked.append(Marked(place, _STANCE_OF_SIGN.get(sign, sign), tuple(slots_of[slot])))
        elif slot and slot not in ("name", "phone", "email"):
            marked.append(Marked(place, "extra" if sign not in ("~", "?") else None))
    state = setting.state(turn.prompt, turn.asked, rng)
    spotted = setting.spotter.spot("".join(span.words for span in turn.spans), state.now)
    _hold_values(setting, state, spotted, marked, "consent" in labels, rng)
    return example_of(setting, state, spotted, marked, labels, turn.known)


def _hold_values(setting, state, spotted, marked, is_consent, rng):
    """A value that is repeated in agreeing is the one that the state has, and so is many a one that is withdrawn."""
    for place, stance, slots in marked:
        chance = 0.9 if is_consent else {"withdraw": 0.7, "refuse": 0.3, "wish": 0.1, "ask": 0.3}.get(stance, 0)
        for mention in (each for each in spotted.mentions if _overlaps(place, spotted.place(each.start, each.end))):
            for slot in (each for each in slots if each in state.roles and rng.random() < chance):
                concept = setting.domain.concept_of[slot]
                values = [value for each in mention.readings if each.concept == concept for value in each.values]
                state.roles[slot] = Role(exactly(values[0])) if values else state.roles[slot]


def _overlaps(one, other):
    return one[0] < other[1] and other[0] < one[1]


def example_of(setting, state, spotted, marked, labels, known=None):
    """`known` are the labels that a source gives. It holds "stances" if all are marked, and "bounds" if those are."""
    if not spotted.words:
        return None
    inputs = setting.slots.inputs(spotted, state)
    stances, slots = np.full(len(inputs.ids), UNKNOWN), np.zeros((len(inputs.ids), len(inputs.slots)), bool)
    mentions = [(each, spotted.place(each.start, each.end)) for each in (*spotted.mentions, *spotted.others)]
    if known is None or not {"stances", "plain words"}.isdisjoint(known):
        stances[1 : 1 + len(inputs.places)] = STANCES.index("none")
    if known is not None and "stances" not in known:
        for each in (*spotted.mentions, *spotted.others, *(cue for cue in spotted.cues if not cue.small)):
            stances[inputs.tokens(spotted.place(each.start, each.end))] = UNKNOWN

    def mark(place, stance, own):
        stances[inputs.tokens(place)] = STANCES.index(stance) if stance else UNKNOWN
        slots[inputs.tokens(place)] = [stance in ABOUT_A_SLOT and slot in own for slot in inputs.slots]

    # A label holds for the whole of a candidate that it touches, since the model is asked about candidates.
    stretched, exact = [], []
    for place, stance, own in marked:
        touched = [(mention, at) for mention, at in mentions if _overlaps(place, at)]
        if known is not None and "bounds" not in known and stance in ("wish", "refuse") and touched:
            found = marker(spotted, touched[0][0])
            is_ordered = any(slot in setting.domain.scales for slot in own)
            stance = (found.relation if stance == "wish" else None) if found and is_ordered else stance
        stretched += [(at, stance, own) for _, at in touched]
        exact.append((place, stance, own))
    for each in (*stretched, *exact):
        mark(*each)

    def truth(label, name):
        if prompt_of(state) not in _ONLY_AT.get(name, [prompt_of(state)]):
            return UNKNOWN
        return 1 if label in labels else 0 if known is None or name in known else UNKNOWN

    intents = np.array([truth(name, name) for name in INTENTS])
    slot_intents = np.array([[truth((kind, slot), f"{kind}:") for kind in SLOT_INTENTS] for slot in inputs.slots])
    compact = inputs._replace(marks=inputs.marks.astype(np.float16), pairs=inputs.pairs.astype(np.float16))
    return Example(spotted.said, compact, stances, slots, intents, slot_intents)


def all_but(*unknown):
    """Returns the `known` of a source that gives every label but these."""
    return frozenset({*INTENTS, *(f"{kind}:" for kind in SLOT_INTENTS), "stances", "plain words"} - {*unknown})
