"""Whether a turn agrees to a read-back. The model can be wrong, so its words have a veto."""

import re

from askwise.dialogue.acts import Meaning
from askwise.domain.symbols import YES
from askwise.english.answers import ACKNOWLEDGING, whole_answer
from askwise.english.understanding.utterance import Utterance
from askwise.english.words import PAUSES, words

SURE, CERTAIN = 0.9, 0.97  # the least chance with a word of agreement and no hedge, and otherwise
_CONDITION = re.compile(
    r"\b(?:if(?! you would\b)|unless|provided|providing|assuming|long as|on condition|except|apart from|before you)\b"
)
_HEDGE = re.compile(
    r"\b(?:but|only|though|although|however|maybe|perhaps|probably|first|(?<!why )not|no|never|before|until|later"
    r"|(?:do|does|did|is|wo|would|should)nt|cant(?! wait)|let you know|keep|rather|different|sorry|mistake|wrong)\b"
)
_CHANGING = re.compile(r"\b(?:change|instead|make(?! (?:the|a|my) (?:booking|reservation|appointment)))\b")
# The model takes nearly any "... it" for consent, so the word before must be known to agree to this very prompt.
_DEED = re.compile(
    r"\b(\w+) (?:it|that|this|them|(?:the|my|our|that) (?:booking|reservation|appointment|order))"
    r"(?=$| [,.!;]| (?:please|then|now|for|off|back|thanks?)\b)"
)
_AGREEING = "do doing confirm confirming got is thats exactly appreciate for with about on to of like"
_BOOKING = "book booking reserve take buy purchase order schedule secure finalize finalise complete make place have"
_TAKING = "want need love get grab send"
_MOVING = "move change switch swap shift update replace reschedule rebook rearrange postpone"
_CANCELLING = "cancel cancelling canceling call delete remove drop scrap scratch ditch bin void"
_AGREEING_TO = {
    "book": f"{_AGREEING} {_BOOKING} {_TAKING}".split(),
    "move": f"{_AGREEING} {_BOOKING} {_TAKING} {_MOVING}".split(),
    "cancel": f"{_AGREEING} {_CANCELLING}".split(),
}
_BESIDE_A_YES = frozenset(("inform", "request"))  # the step sees to it that a value is the one that was read back


def chance_of_consent(turn: Utterance, found: list[Meaning]) -> float:
    """It is 0 for a turn that is not to count. `found` are its other meanings."""
    said, opening = " ".join(turn.words), turn.spotted.around(0, PAUSES)
    if turn.prompt not in ("read_back", "cancel") or not turn.is_read_whole or _CONDITION.search(said):
        return 0
    if _names_another_deed(turn, said):
        return 0
    opens_with_yes = any(each.kind == "yes" and each.start in opening for each in turn.spotted.phrases)
    agrees = turn.has_phrase("yes", "ok", "book")
    if turn.prompt == "cancel":  # "it's fine" and "I'll take it" keep the booking
        is_plain_yes = turn.has_phrase("yes") or turn.words[0] in ACKNOWLEDGING
        agrees = turn.has_phrase("cancel") or (is_plain_yes and not turn.has_phrase("book"))
        if not agrees and turn.has_phrase("ok", "book"):
            return 0
    if turn.words[opening.stop : opening.stop + 1] == ["?"]:  # "is it good?"
        return 0
    if _CHANGING.search(said) and any(each.kind == "inform" for each in found):  # they think it was read back otherwise
        return 0
    is_hedged = bool(_HEDGE.search(said))
    if is_hedged and "?" in turn.words:  # "yes, but how much is it?"
        return 0
    if agrees and not is_hedged and _says_no_more(turn, found, opens_with_yes):
        return 1
    is_plain = agrees and not is_hedged and not (turn.prompt == "cancel" or turn.state.booking)  # which would be lost
    return round(turn.intents["consent"], 2) if turn.intents["consent"] > (SURE if is_plain else CERTAIN) else 0


def _names_another_deed(turn: Utterance, said: str) -> bool:
    """As "yes, cancel it" does at a read-back. A question may be about anything."""
    asked = "cancel" if turn.prompt == "cancel" else "move" if turn.state.booking else "book"
    others = [deed for deed in ("move", "cancel") if deed != asked]
    has_other = "?" not in turn.words and turn.has_phrase(*others)
    return has_other or any(deed not in _AGREEING_TO[asked] for deed in _DEED.findall(said))


def _says_no_more(turn: Utterance, found: list[Meaning], opens_with_yes: bool) -> bool:
    """Whether it is a yes as a Confirmer reads one, or a yes with nothing but courtesies and what was read back."""
    if whole_answer(turn.spotted.said) == YES or turn.words == ["yes"]:
        return True
    is_plain = not turn.unexplained() and not turn.has_phrase("wait", "cancel", "another", "seek", "skip", "restart")
    return opens_with_yes and is_plain and _BESIDE_A_YES.issuperset(each.kind for each in found)


def is_unreserved(text: str) -> bool:
    """Whether a text has no condition, no hedge and no question."""
    said = " ".join(words(text))
    return "?" not in text and not _CONDITION.search(said) and not _HEDGE.search(said)
