"""Reads the roles whose values are yes and no: "with parking", "I have a dog", or an answer to the question."""

from collections.abc import Iterator

from askwise.dialogue.acts import Meaning
from askwise.english.answers import NO_WORDS, YES_WORDS
from askwise.english.understanding.utterance import LIKELY, SHORT, Utterance
from askwise.english.understanding.wishes import DOUBTED

OUTRIGHT = 0.7  # the chance from which a flag that is named stands against a yes or a no


def flags(turn: Utterance, has_other_values: bool) -> Iterator[Meaning]:
    domain, named = turn.domain, dict[str, Meaning]()
    for place, stance, role, chance in turn.runs("value"):
        if role in domain.flags and chance > LIKELY:
            turn.take(place)
            if stance == "ask":
                named[role] = Meaning("request", role)
            elif stance in ("wish", "refuse"):
                chance = turn.stances(place)[stance] * turn.slot_chances(place)[role]
                named[role] = Meaning("inform", role, domain.flags[role][stance == "wish"], round(chance, 2))
    answer = max("yes", "no", key=turn.intents.__getitem__)
    if turn.prompt == "ask" and turn.asked in domain.flags and turn.intents[answer] > LIKELY:
        value = domain.flags[turn.asked or ""][answer == "yes"]
        # Among other values, a "no" may only be part of a correction.
        is_amid = has_other_values and turn.words[0] not in (*YES_WORDS, *NO_WORDS)
        chance = min(turn.intents[answer], DOUBTED if is_amid or len(turn.words) > SHORT else 1)
        own = named.get(turn.asked or "")
        if not own or own.confidence < (chance if own.value == value else min(chance, OUTRIGHT)):
            named[turn.asked or ""] = Meaning("inform", turn.asked, value, round(chance, 2))
    yield from named.values()
