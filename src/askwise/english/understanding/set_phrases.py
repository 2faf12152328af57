"""A bare yes or no, and a turn of nothing but set phrases, need no model. Buttons and keypads send such turns."""

import re

from askwise.dialogue.acts import Meaning
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, YES
from askwise.english.answers import answer_in, is_bare_answer
from askwise.english.understanding.model.inputs import Slots, prompt_of
from askwise.english.understanding.spotting import Spotted, covered
from askwise.english.words import PAUSES

_AS_NAMED = "restart", "skip", "wait", "repeat", "another", "human", "bye", "status", "move"
_OF_PHRASES = {kind: Meaning(kind) for kind in _AS_NAMED}
_OF_PHRASES |= {"any": Meaning("inform", None, ANY), "browse": Meaning("help")}
_AROUND_ANY = "please", "i", "is", "fine"
_COMPARISONS = {"later": ("time", ">"), "earlier": ("time", "<"), "cheaper": ("money", "<")}
_COMPARISON = re.compile(rf"(?:anything |something )?({'|'.join(_COMPARISONS)})(?: \?)?")


def plain_meanings(domain: Domain, slots: Slots, spotted: Spotted, state: DialogueState) -> list[Meaning]:
    """It is empty for any other turn, and for one that may be a value, as "NO" is among countries."""
    fitting = [slot for each in spotted.mentions for slot in slots.fitting(each)]
    if state.prompted in fitting if state.agent_act else fitting:
        return []
    if is_bare_answer(spotted.said):
        return _answer(domain, answer_in(spotted.said) == YES, state)
    if state.offer.rows and (comparison := _COMPARISON.fullmatch(" ".join(spotted.words))):
        wanted, relation = _COMPARISONS[comparison[1]]
        slots_of_type = [slot for slot, type in domain.types.items() if type == wanted and slot in domain.searched]
        return [Meaning("revise", slot, relation=relation) for slot in slots_of_type[:1]]
    phrases = [each for each in spotted.phrases if each.kind in _OF_PHRASES]
    in_phrases = covered(phrases)
    spare = _AROUND_ANY if all(each.kind == "any" for each in phrases) else ("please",)
    is_whole = all(at in in_phrases or word in PAUSES or word in spare for at, word in enumerate(spotted.words))
    is_dictating = state.prompted in domain.open_types or state.lookup  # there, "that's all" may end only a remark
    return [*dict.fromkeys(_OF_PHRASES[each.kind] for each in phrases)] if is_whole and not is_dictating else []


def _answer(domain: Domain, is_yes: bool, state: DialogueState) -> list[Meaning]:
    prompt, flag = prompt_of(state), domain.flags.get(state.prompted or "")
    if flag and prompt == "ask":
        return [Meaning("inform", state.prompted, flag[is_yes])]
    if is_yes and prompt in ("read_back", "cancel"):
        return [Meaning("yes"), Meaning("consent")]
    return [Meaning("yes" if is_yes else "no")]
