"""Which of the model's intents count. It is small and can err, so what cannot be undone also needs its words."""

import re
from collections.abc import Iterator

from askwise.dialogue.acts import Meaning
from askwise.domain.symbols import bare
from askwise.english.answers import ACKNOWLEDGING, ANSWERS
from askwise.english.understanding.model.sentence import ASKING
from askwise.english.understanding.utterance import Utterance
from askwise.english.words import QUESTIONS, stem
from askwise.english.words import words as words_of

SURE_TO_LEAVE = 0.97
_COURTESIES = "thanks", "ok", "yes", "no", "help"
_APPROVING = {*map(stem, ANSWERS["approving"].split(", "))}
_ASKING_WORDS = frozenset(("is", "are", "does", "do", "can", "could", "will", "would", "what", "whats", "how"))
_HEDGE = re.compile(
    r"\b(?:but|if|unless|provided|assuming|long as|only|except|though|although|however|maybe|perhaps|probably|first"
    r"|(?<!why )not|never|(?:do|does|did|is|wo|would|should)nt|cant(?! wait)|before|until|later|let you know|keep"
    r"|rather|different|sorry|mistake|wrong"
    r"|my (?:booking|reservation|appointment|tickets) (?:is|are))\b"
)
_RESERVATION = re.compile(r"\?|n['\u2019]t\b|\b(?:instead|not|cant)\b")
_QUESTION = re.compile(r"(?i)\w \w+\s*\?|^\s*(?:what|which|where|when|who|how|is|are|does|do)\b")


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text))


def is_unreserved(text: str) -> bool:
    """Whether a text has no hedge, and not even a question or a negation."""
    return not _RESERVATION.search(bare(text)) and not _is_hedged(words_of(text))


def _is_hedged(words: list[str]) -> bool:
    return bool(_HEDGE.search(" ".join(words)))


def plausible(intents: dict[str, float], turn: Utterance, found: list[Meaning]) -> Iterator[str]:
    """A "no" that only refuses a value answers nothing, and "yes" and "no" rule each other out."""
    prompt = turn.judged.sentence.prompt
    refuses = prompt in ("offer", "more") and any(each.kind == "refuse" for each in found)
    is_about_values = refuses or (prompt in ("open", *ASKING) and any(each.value for each in found))
    is_unsure = {each.kind for each in turn.phrases} == {"repeat"}  # as in "not sure"
    for kind, chance in intents.items():
        if kind in ("yes", "no"):
            is_answer = not is_about_values or (kind == "yes" and any(each.kind == kind for each in turn.phrases))
            is_meant = is_answer and not is_unsure and chance > intents.get("no" if kind == "yes" else "yes", 0)
        elif kind in ("ok", "consent"):
            is_meant = (
                not is_about_values
                and _may_agree(turn, found)
                and ("yes" not in intents if kind == "ok" else _may_consent(turn, found))
            )
        elif kind in ("bye", "thanks", "human") and all(each.kind != kind for each in turn.phrases):
            is_meant = not any(each.value for each in found) and (kind != "bye" or _may_leave(turn, chance))
        else:
            is_meant = kind != "any"
        if is_meant:
            yield kind


def goes_on(turn: Utterance) -> bool:
    """Whether it has a clause beside its courtesies, as in "thanks, one more thing"."""
    courteous = {turn.part_around(each.start) for each in turn.phrases if each.kind in _COURTESIES}
    return any(len(part) > 2 and part not in courteous for part in map(turn.part_around, range(len(turn.words))))


def _may_leave(turn: Utterance, chance: float) -> bool:
    """Without a word of parting."""
    is_courteous = any(each.kind in ("thanks", "no") for each in turn.phrases)
    return "?" not in turn.words and (chance > SURE_TO_LEAVE or (is_courteous and not goes_on(turn)))


def _may_agree(turn: Utterance, found: list[Meaning]) -> bool:
    """To name a value or to ask a question is not to agree. Nor is "ok, how much is it?"."""
    agreeing = [each for each in turn.phrases if each.kind in ("yes", "ok", "book")]
    if "?" in turn.words or any(each.kind in ("check", "help", "request") for each in found):
        opens = turn.part_around(0)
        return turn.words[0] not in _ASKING_WORDS and any(
            each.start in opens and turn.words[each.start] not in ACKNOWLEDGING for each in agreeing
        )
    return bool(agreeing) or not (any(each.value for each in found) or any(each.moment for each in turn.spotted.others))


def _may_consent(turn: Utterance, found: list[Meaning]) -> bool:
    """Whoever gives a value and no yes, as in "book it for three", may think that it was read back otherwise."""
    kinds, prompt = {each.kind for each in turn.phrases}, turn.judged.sentence.prompt
    wishing = (turn.part_around(each.start) for each in turn.phrases if each.kind == "seek")
    wants_more = any(
        turn.unknown(part) and QUESTIONS.isdisjoint(turn.words[part.start : part.stop]) for part in wishing
    )
    if _is_hedged(turn.words) or "no" in kinds or wants_more:
        return False
    if prompt == "cancel":  # "it's fine" and "I'll take it" keep the booking
        return "cancel" in kinds or ("book" not in kinds and ("yes" in kinds or turn.words[0] in ACKNOWLEDGING))
    if kinds.isdisjoint(("yes", "ok")) and any(each.kind == "inform" for each in found):
        return False
    return prompt == "consent" and bool(kinds & {"yes", "ok", "book"} or _APPROVING & {*map(stem, turn.words)})
