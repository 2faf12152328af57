"""How likely it is that a value was meant as it was read, given that its clause is a wish."""

import math

import numpy as np
from scipy.special import expit

from askwise.dialogue.state import NO_ROLE
from askwise.english.understanding.model.sentence import WORD
from askwise.english.understanding.roles import CLEAR_LEAD, Bound
from askwise.english.understanding.utterance import Utterance
from askwise.english.words import PAUSES, stem, words

SUSPECT = 0.7  # the most for the readings of `_is_suspect`, which the calibration seldom met


def evidence(turn: Utterance, bound: Bound) -> list[float]:
    """From the match, the prompt, the other roles, and how much of the clause is accounted for."""
    mention, role, reading = bound.mention, bound.role, bound.reading
    clause, domain = turn.spotted.around(mention.start, PAUSES), turn.domain
    beside = turn.unknown(range(max(mention.start - 1, 0), min(mention.end + 1, len(turn.words))))
    is_name = role not in domain.types and not mention.number
    earlier = turn.state.roles.get(role, NO_ROLE).wish.single
    rivalry = 1 - min(bound.lead / CLEAR_LEAD, 1)
    others_of_its_role = sum(each.role == role and each.reading.values != reading.values for each in turn.bound)
    unsaid = {*map(stem, words(reading.values[0]))} - {*map(stem, turn.words)} if reading.values and is_name else set()
    signs = (
        1,
        math.log(reading.confidence),
        reading.doubtful,
        reading.needs > 0,
        mention.number,
        bound.supported,
        role == turn.asked,
        rivalry,
        rivalry**4,
        min(len(turn.unknown(clause)), 4) / 4,
        len(beside) * is_name,
        len(beside) * mention.number,
        earlier is not None and earlier not in reading.values,
        min(others_of_its_role, 1),
        min(len(unsaid), 3) * (reading.confidence < 1),
    )
    return [*map(float, signs)]


def confidence(turn: Utterance, bound: Bound, stances: tuple[str, ...] = ("wish",)) -> float:
    """A reading that is known to be a guess, such as "for" for 4, stays one."""
    if bound.mention.start in turn.task_words:
        return bound.reading.confidence
    match = float(expit(np.dot(turn.model.weights["calibration"], evidence(turn, bound))))
    match = min(match, SUSPECT) if _is_suspect(turn, bound) else match
    chances = turn.stance(bound.mention.start)
    return round(min(match * sum(chances[each] for each in stances), bound.reading.confidence), 2)


def _is_suspect(turn: Utterance, bound: Bound) -> bool:
    """An everyday word among others with no cue; or part of a name, within a longer name that the table lacks."""
    mention, reading = bound.mention, bound.reading
    if turn.judged.token(mention.start) == WORD and not bound.supported:
        if turn.unknown(turn.part_around(mention.start))[1:]:
            return True
    if reading.confidence == 1 or mention.number or mention.moment or not reading.values:
        return False
    beside = {*turn.words[max(mention.start - 1, 0) : mention.end + 1]} - {*words(reading.values[0])}
    beside -= {*turn.words[mention.start : mention.end]}
    return any(word in turn.spotted.capitals or word.isdecimal() for word in beside)
