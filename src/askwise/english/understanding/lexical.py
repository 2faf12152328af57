"""The default understander: rules find the values, and a pretrained model judges what is meant by them."""

import re
from copy import copy

from askwise.dialogue.acts import Meaning
from askwise.dialogue.meanings import KINDS
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.english.understanding import choices, wishes
from askwise.english.understanding.intents import goes_on, plausible
from askwise.english.understanding.model import pretrained
from askwise.english.understanding.model.slots import Slots
from askwise.english.understanding.requests import requests
from askwise.english.understanding.spotting import Spotted, Spotter
from askwise.english.understanding.utterance import Utterance
from askwise.english.words import FILLERS, PAUSES, stem

_STATUS = re.compile(
    r"\b(?:(?:is|was|whats|what is|what was|when is|whens) (?:my|our|the) (?:booking|reservation|appointment)"
    r"|(?:do|did) (?:i|we) still have|(?:have|did) (?:i|we|you) book(?:ed)?|do (?:i|we) have (?:booked|a booking)"
    r"|what bookings?|(?:am i|are we|is it|is that|is this) (?:booked|cancelled|canceled|confirmed))\b"
)
_ABOUT_CANCELLING = re.compile(r"^(?:what|whats|how|is there)\b|\bif (?:i|we)\b|\b(?:later|policy|fee)\b")
_JUDGED = "yes", "no", "consent", "bye", "another"  # by the model alone


class Lexical:
    """Without `context` it is the simple understanding of Varges et al., which names concepts and not roles."""

    def __init__(self, domain: Domain, context: bool = True) -> None:
        self._domain, self._context, self.spotter = domain, context, Spotter(domain)
        self._slots = Slots(domain, pretrained().vectors)

    def over(self, domain: Domain) -> "Lexical":
        """For the same domain with other rows, if those have no new values."""
        other = copy(self)
        other._domain = domain
        return other

    def understand(self, text: str, state: DialogueState) -> list[Meaning]:
        meanings = self.read(self.spotter.spot(text, state.now), state)
        if self._context:
            return meanings
        concepts = [self._domain.concept_of.get(each.slot or "") if each.value else None for each in meanings]
        # An act holds one value under a name, so several of one concept keep their roles' names as mere places.
        return [
            each._replace(slot=concept) if each.kind == "inform" and concept and concepts.count(concept) == 1 else each
            for each, concept in zip(meanings, concepts, strict=True)
        ]

    def read(self, spotted: Spotted, state: DialogueState) -> list[Meaning]:
        if not spotted.words:
            return []
        prompt = state.agent_act.type if state.agent_act else None
        found, spotted = choices.take_choice(self._domain, state, spotted)
        turn = self.utterance(spotted, state)
        intents = {kind: round(chance, 2) for kind, chance in turn.judged.intents.items() if chance > 0.5}
        consents = "consent" in intents and prompt in ("read_back", "confirm_cancel")
        if _asks_for_status(spotted):
            status = Meaning("status")
            agrees = "consent" in plausible(intents, turn, [Meaning("check")])  # as in "yes. Is it booked?"
            return [Meaning("consent", confidence=intents["consent"]), status] if agrees else [status]
        found += [*wishes.values(turn), *wishes.flags(turn), *choices.chosen_role(turn)]
        found += choices.comparisons(turn, {each.slot for each in found})
        found += () if consents else choices.objections(turn, {each.slot for each in found})
        found += wishes.indifference(turn, {each.slot for each in found})
        found += wishes.unknown_values(turn, self.spotter.lexicon, {each.slot for each in found})
        found += requests(turn, {each.slot for each in found})
        kinds = dict.fromkeys(phrase.kind for phrase in turn.phrases if phrase.kind not in _JUDGED)
        kinds |= dict.fromkeys(plausible(intents, turn, found))
        found += _about_booking(turn, kinds, found)
        _drop_asides(turn, kinds, found)
        is_objection = "no" in kinds and kinds.keys().isdisjoint(("bye", "thanks")) and len({*turn.words} - PAUSES) > 2
        found += [Meaning("wrong")] * (prompt == "ask_more" and is_objection and not found)
        if found or consents or any(each.number and each.end > each.start + 1 for each in spotted.others):
            found += wishes.unused(turn)
        found += [
            Meaning(kind, confidence=intents[kind] if kind in _JUDGED and kind in intents else 1)
            for kind in kinds
            if kind in KINDS
        ]
        return list(dict.fromkeys(found)) or self._last_resort(turn) or [Meaning("help")] * ("seek" in kinds)

    def utterance(self, spotted: Spotted, state: DialogueState) -> Utterance:
        return Utterance(self._domain, state, spotted, pretrained(), self._slots)

    def _last_resort(self, turn: Utterance) -> list[Meaning]:
        """A short answer that looks like one of the prompted role's values is put to the user."""
        said = [word for word in turn.words if word not in FILLERS]
        if turn.asked in self._domain.roles and 0 < len(said) <= 4:
            if values := self.spotter.lexicon.guesses("".join(said), self._domain.concept_of[turn.asked]):
                return wishes.in_doubt(turn.asked, " ".join(said), values)
        return []


def _about_booking(turn: Utterance, kinds: dict[str, None], found: list[Meaning]) -> list[Meaning]:
    """A wish to book or to cancel. It takes the place of its phrase among the `kinds`."""
    task = turn.domain.booking_slot
    if not found and _is_negated(turn, "cancel" if "cancel" in kinds else "book"):
        for kind in kinds.keys() - {"bye", "thanks"}:
            del kinds[kind]
        kinds["no"] = None
    elif "cancel" in kinds:
        del kinds["cancel"]
        is_question = _ABOUT_CANCELLING.search(" ".join(turn.words))
        return [Meaning("question") if is_question else Meaning("cancel", task if "book" in kinds else None)]
    elif "book" in kinds or (not found and kinds.keys() <= {"seek"} and stem(task) in map(stem, turn.words)):
        return [Meaning("request", task)]
    return []


def _drop_asides(turn: Utterance, kinds: dict[str, None], found: list[Meaning]) -> None:
    """Leaves of the `kinds` those that are meant for themselves, and not as part of something else."""
    if "help" in kinds and turn.words[0] in ("what", "which"):
        kinds["browse"] = None
    if found or kinds.keys() & {"thanks", "bye", "consent"}:
        kinds.pop("help", None)
    if found and "instead" in kinds and not turn.task_words:
        kinds["another"] = None
    if turn.task_words and all(each.kind != "no" for each in turn.phrases):  # to turn to another task refuses nothing
        kinds.pop("no", None)
    is_asking = any(each.kind in ("help", "request") and each.slot != turn.domain.booking_slot for each in found)
    if "browse" in kinds and not is_asking and not turn.task_words:
        kinds["help"] = None
    if kinds.keys() & {"thanks", "bye", "another"} or (found and not turn.state.agent_act):
        kinds.pop("ok", None)
    if turn.judged.sentence.prompt == "more" and "bye" not in kinds:  # where a "no" or a "thanks" ends the chat
        if "?" in turn.words:
            kinds.pop("no", None)
        if "?" in turn.words or goes_on(turn):
            kinds.pop("thanks", None)


def _asks_for_status(spotted: Spotted) -> bool:
    text = " ".join(spotted.words)
    return bool(_STATUS.search(text)) and not {"cancel", "change", "move"} & set(spotted.words)


def _is_negated(turn: Utterance, kind: str) -> bool:
    """As in "I don't want to book it", but not in "I can't go, please cancel"."""
    for phrase in [each for each in turn.phrases if each.kind == kind]:
        clause = turn.part_around(phrase.start)
        for negation in [each for each in turn.phrases if each.kind == "not" and each.start in clause]:
            if {*turn.words[negation.end : phrase.start]} <= {"to", "want", "it", "need", "you", "ready", "going"}:
                return negation.end <= phrase.start or kind == "book"
    return False
