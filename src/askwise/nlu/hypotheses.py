"""A turn as a recogniser gives it: texts with confidences, which are understood together."""

import re
from collections.abc import Sequence
from itertools import accumulate
from numbers import Real

from askwise.confirm import ASSUMED_CONFIDENCE, Hypotheses
from askwise.confirm.words import answer_in, plain_words
from askwise.dialogue.acts import Act, Meaning
from askwise.dialogue.meanings import to_act
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.nlu import Understander
from askwise.nlu.bookings import about_a_booking, take_bookings
from askwise.nlu.open_values import take_open_values
from askwise.nlu.words import FILLERS
from askwise.util.errors import AskwiseError

MAX_CHARACTERS, MAX_HYPOTHESES, MAX_IN_ALL = 2000, 20, 4000
MAX_READ, MAX_READ_CHARACTERS = 10, 600  # of the best hypotheses. More would add little but time.
ACCEPT = 0.8  # a value that is understood with a lower probability is checked, whatever the manager
_FINAL, LEAST_FINAL = (
    ("bye", "thanks", "human", "restart", "cancel"),
    0.35,
)  # what cannot be undone is not done on a faint guess
_ASIDES = "about", "ok", "yes", "thanks", "hello"
_QUESTION = re.compile(r"\w \w+\s*\?|^\s*(?:what|which|where|when|who|how|is|are|does|do)\b", re.IGNORECASE)


def understand(domain: Domain, understander: Understander, said: str | Hypotheses, state: DialogueState) -> Act:
    hypotheses = [(said, 1.0)] if isinstance(said, str) else said
    if not isinstance(hypotheses, Sequence) or not all(map(_is_hypothesis, hypotheses)):
        raise AskwiseError("Give text, or a list of (text, confidence) with confidences from 0 to 1.")
    lengths = [len(text) for text, _ in hypotheses]
    if len(lengths) > MAX_HYPOTHESES or max(lengths, default=0) > MAX_CHARACTERS or sum(lengths) > MAX_IN_ALL:
        raise AskwiseError(
            f"A turn has at most {MAX_CHARACTERS} characters, or {MAX_HYPOTHESES} hypotheses with {MAX_IN_ALL} in all. "
            "Shorten it."
        )
    weighed, assumed = [], ASSUMED_CONFIDENCE
    for text, confidence in hypotheses:  # one without a confidence is less likely than the one before it
        weighed.append((text, assumed if confidence is None else confidence))
        assumed = weighed[-1][1] * (1 - ASSUMED_CONFIDENCE)
    if not (ranked := sorted(weighed, key=lambda each: -each[1])) or said == "":
        return to_act([Meaning("silence")])
    ends = accumulate(len(text) for text, _ in ranked[:MAX_READ])
    read = ranked[: max(sum(end <= MAX_READ_CHARACTERS for end in ends), 1)]
    understood = [(_meanings(domain, understander, text, state), weight) for text, weight in read]
    meanings = _pool(understood)
    sure = [each for each in meanings if each.kind not in _FINAL or each.confidence >= LEAST_FINAL]
    if all(each.kind in _ASIDES for each in sure) and _QUESTION.search(ranked[0][0]):
        sure.append(Meaning("question"))
    act = to_act(sure, state.prompted)
    act.doubted = tuple(slot for slot in act.inform if _is_doubted(slot, act, understood))
    return act


def _meanings(domain: Domain, understander: Understander, text: str, state: DialogueState) -> list[Meaning]:
    """References and open values are read in the same way whatever the understander, which gets the rest."""
    about_bookings, rest = take_bookings(domain, text, state)
    values, rest = take_open_values(domain, rest, state)
    if (found := about_bookings + values) and FILLERS.issuperset(plain_words(rest)) and not answer_in(rest):
        return found
    given, meanings = {each.slot for each in values if each.slot}, understander.understand(rest, state)
    return found + [about_a_booking(each, text, domain, state) for each in meanings if each.slot not in given]


def _is_doubted(slot: str, act: Act, understood: Sequence[tuple[list[Meaning], float]]) -> bool:
    """A recogniser's doubts are for the concept policies, unless it gives no weight at all."""
    own = (each for meanings, _ in understood for each in meanings if each.slot in (slot, None))
    chances = [each.confidence for each in own if each.kind == "inform" and each.value == act.inform[slot]]
    return max(chances, default=1) < ACCEPT or (act.confidence or {}).get(slot) == 0


def _pool(hypotheses: Sequence[tuple[list[Meaning], float]]) -> list[Meaning]:
    """The best comes first. Something that only later entries speak of needs half the weight."""
    totals: dict[Meaning, float] = {}
    for meanings, weight in hypotheses:
        for each in meanings:
            key = each._replace(confidence=1)
            totals[key] = totals.get(key, 0) + weight * each.confidence
    topics = {each[:2] for each in hypotheses[0][0]} | {each[:2] for each, total in totals.items() if total >= 0.5}
    return [each._replace(confidence=min(total, 1)) for each, total in totals.items() if each[:2] in topics]


def _is_hypothesis(each: object) -> bool:
    match each:
        case (str(), Real() as confidence):
            return 0 <= float(confidence) <= 1
        case (str(), None):
            return True
    return False
