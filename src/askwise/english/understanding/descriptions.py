"""Finds the value that a caller describes and does not name, as "the music one" is jazz. The user is always asked."""

from askwise.dialogue.acts import Meaning
from askwise.english.understanding.model import vector_of
from askwise.english.understanding.spotting import covered
from askwise.english.understanding.utterance import LIKELY, Utterance
from askwise.english.understanding.wishes import FEW, GUESS
from askwise.english.words import FILLERS, is_rare

ALIKE, ALIKE_UNASKED = 0.25, 0.4  # the least cosine between some words and a value
LEAD = 0.08  # and by how much it must exceed that of any other value
_EVERYDAY = 300e-6  # how often a word is used that describes nothing
_LEAVE_IT_OPEN = frozenset(("inform", "maybe", "hello", "thanks", "note", "unused"))


def alike(turn: Utterance, role: str, said: str, least: float = ALIKE) -> str | None:
    """Returns the value that means much the same, if one stands out."""
    values = turn.domain.values_of(role)
    if not 1 < len(values) <= FEW or turn.slots.kinds[role] != "list":
        return None
    cosines = {value: float(vector_of(value) @ vector_of(said)) for value in values}
    best, second = sorted(values, key=cosines.__getitem__, reverse=True)[:2]
    return best if cosines[best] >= least and cosines[best] - cosines[second] >= LEAD else None


def with_described_value(turn: Utterance, found: list[Meaning]) -> list[Meaning]:
    """It is for the role that was asked or, in an opening, for the first with a list. It replaces any mere guess."""
    domain = turn.domain
    kinds = {each.kind for each in found if each.slot != domain.booking_slot}
    if turn.prompt not in ("ask", "open") or turn.intents["chat"] > LIKELY or not kinds <= _LEAVE_IT_OPEN:
        return found
    named = covered(turn.spotted.mentions) | covered(turn.spotted.cues)
    if all(at in named or word in FILLERS for at, word in enumerate(turn.words)):  # as "modern" is two cuisines
        return found
    given = {each.slot for each in found if each.kind == "inform" and each.confidence != GUESS}
    for role in (each for each in _roles(turn) if each in turn.shown and each not in given):
        said = turn.spotted.said if role == turn.asked else _telling_words(turn)
        if said and (value := alike(turn, role, said, ALIKE if role == turn.asked else ALIKE_UNASKED)):
            others = [each for each in found if each.slot != role and each.kind != "unused"]
            return [*others, Meaning("inform", role, value, LIKELY)]
    return found


def _roles(turn: Utterance) -> list[str]:
    """Not those whose values the turn names outright, and not those that are told apart only by words such as "to"."""
    domain, state = turn.domain, turn.state
    named = {one.concept for each in turn.spotted.mentions for one in each.readings if one.is_clear(supported=False)}
    first = [role for role in domain.roles if turn.slots.kinds[role] == "list"][:1]
    own = [role for role in first if len(domain.roles_of[domain.concept_of[role]]) == 1 and role not in state.roles]
    roles = [turn.asked] if turn.asked else own
    return [role for role in roles if role in domain.roles and domain.concept_of[role] not in named]


def _telling_words(turn: Utterance) -> str:
    spotted = turn.spotted
    clear = (each for each in spotted.mentions if any(not one.doubtful and not one.needs for one in each.readings))
    known = covered(clear) | covered(spotted.phrases) | covered(spotted.cues)
    rest = (word for at, word in enumerate(turn.words) if at not in known and word.isalpha() and word not in FILLERS)
    return " ".join(word for word in rest if is_rare(word, _EVERYDAY))
