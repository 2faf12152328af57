"""A turn as a recogniser gives it: texts with confidences, which are understood together."""

from collections.abc import Sequence
from itertools import accumulate

from askwise.confirm import Hypotheses
from askwise.confirm.hypotheses import MAX_READ, check_hypotheses, ranked
from askwise.dialogue.acts import Act, Meaning
from askwise.dialogue.meanings import to_act
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import plain_words
from askwise.english.answers import answer_in
from askwise.english.understanding.references import beside_references, take_references
from askwise.english.words import FILLERS
from askwise.nlu import Understander
from askwise.nlu.recognised import WordReader

MAX_READ_CHARACTERS = 600  # of the best hypotheses together
ACCEPT = 0.8  # a value that is understood with a lower probability is checked, whatever the manager
_FINAL, LEAST_FINAL = (
    ("bye", "thanks", "human", "restart", "cancel"),
    0.35,
)  # what cannot be undone is not done on a faint guess


def understand(
    domain: Domain,
    understander: Understander,
    said: str | Hypotheses,
    state: DialogueState,
    words: WordReader | None = None,
) -> list[Meaning]:
    """A word model has a say in what came through a recogniser, and none in typed text."""
    hypotheses = [(said, 1.0)] if isinstance(said, str) else said
    check_hypotheses(hypotheses)
    if not (weighed := ranked(hypotheses)) or said == "":
        return [Meaning("silence")]
    ends = accumulate(len(text) for text, _ in weighed[:MAX_READ])
    read = weighed[: max(sum(end <= MAX_READ_CHARACTERS for end in ends), 1)]
    understood = [([*map(_if_heard, _meanings(domain, understander, text, state))], weight) for text, weight in read]
    meanings = pool(understood)
    if words and not isinstance(said, str) and (reread := words.reread(meanings, said, state)):
        return reread
    sure = without_faint_endings(meanings)
    act = to_act(sure, state.prompted)
    doubted = [slot for slot in act.inform if _is_doubted(slot, act, understood)]
    doubted += [slot for slot in dict(act.refuse) if slot not in act.inform and _is_refusal_doubted(slot, understood)]
    return sure + [Meaning("unsure", slot) for slot in doubted]


def _meanings(domain: Domain, understander: Understander, text: str, state: DialogueState) -> list[Meaning]:
    """References are read in the same way whatever the understander, which gets the rest."""
    references, rest = take_references(domain, text, state)
    if references and FILLERS.issuperset(plain_words(rest)) and not answer_in(rest):
        return references
    found = understander.understand(rest, state)
    if any(each.kind == "zone" for each in references):
        found = [each for each in found if each.kind != "question"]
    elif found and all(each.kind in ("question", "faq") for each in found):  # "can I park there?" wants no place
        return found
    return beside_references(references, found)


def _if_heard(meaning: Meaning) -> Meaning:
    """Concept policies read a confidence as a recogniser's. A value that is understood adds no doubt to that."""
    return meaning._replace(confidence=1) if meaning.kind == "inform" and meaning.confidence >= ACCEPT else meaning


def _is_doubted(slot: str, act: Act, understood: Sequence[tuple[list[Meaning], float]]) -> bool:
    """A recogniser's doubts are for the concept policies, unless it gives no weight at all."""
    own = (each for meanings, _ in understood for each in meanings if each.slot in (slot, None))
    chances = [each.confidence for each in own if each.kind == "inform" and each.value == act.inform[slot]]
    return max(chances, default=1) < ACCEPT or (act.confidence or {}).get(slot) == 0


def _is_refusal_doubted(slot: str, understood: Sequence[tuple[list[Meaning], float]]) -> bool:
    own = (each for meanings, _ in understood for each in meanings if each.slot in (slot, None))
    return any(each.kind == "refuse" and each.confidence < ACCEPT for each in own)


def without_faint_endings(meanings: list[Meaning]) -> list[Meaning]:
    return [each for each in meanings if each.kind not in _FINAL or each.confidence >= LEAST_FINAL]


def pool(hypotheses: Sequence[tuple[Sequence[Meaning], float]]) -> list[Meaning]:
    """The best comes first. Something that only later entries speak of needs half the weight."""
    totals: dict[Meaning, float] = {}
    for meanings, weight in hypotheses:
        for each in meanings:
            key = each._replace(confidence=1)
            totals[key] = totals.get(key, 0) + weight * each.confidence
    topics = {each[:2] for each in hypotheses[0][0]} | {each[:2] for each, total in totals.items() if total >= 0.5}
    return [each._replace(confidence=min(total, 1)) for each, total in totals.items() if each[:2] in topics]
