"""The default understander, which needs no training."""

import re
from collections.abc import Iterator

from askwise.dialogue.acts import Meaning
from askwise.dialogue.meanings import KINDS
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.nlu import choices, wishes
from askwise.nlu.consent import is_consent
from askwise.nlu.spotting import Cue, Spotted, Spotter
from askwise.nlu.utterance import Utterance
from askwise.nlu.words import FILLERS, PAUSES, QUESTIONS, stem

_STATUS = re.compile(
    r"\b(?:(?:is|was|whats|what is|what was|when is|whens) (?:my|our|the) (?:booking|reservation|appointment)"
    r"|(?:do|did) (?:i|we) still have|(?:have|did) (?:i|we|you) book(?:ed)?|do (?:i|we) have (?:booked|a booking)"
    r"|what bookings?|(?:am i|are we|is it|is that|is this) (?:booked|cancelled|canceled|confirmed))\b"
)
_NOT_ASKING = {"book", "seek", "thanks", "repeat", "no", "restart", "bye", "skip", "another", "cancel", "wait"}


class Lexical:
    """Without `context` it is the simple understanding of Varges et al., which names concepts and not roles."""

    def __init__(self, domain: Domain, context: bool = True) -> None:
        self._domain, self._context, self.spotter = domain, context, Spotter(domain)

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
        prompt = state.agent_act.type if state.agent_act else None
        consents = prompt in ("read_back", "confirm_cancel") and is_consent(spotted, prompt == "confirm_cancel")
        if _asks_for_status(spotted):
            return [Meaning("consent")] * consents + [Meaning("status")]
        found, spotted = choices.take_choice(self._domain, state, spotted)
        turn = Utterance(self._domain, state, spotted)
        found += [*wishes.values(turn), *wishes.flags(turn), *choices.chosen_role(turn)]
        found += choices.comparisons(turn, {each.slot for each in found})
        found += () if consents else choices.objections(turn, {each.slot for each in found})
        found += wishes.indifference(turn, {each.slot for each in found})
        found += wishes.unknown_values(turn, self.spotter.lexicon, {each.slot for each in found})
        found += _requests(turn, {each.slot for each in found})
        kinds, task = dict.fromkeys(phrase.kind for phrase in turn.phrases), self._domain.booking_slot
        if not found and _is_negated(turn, "cancel" if "cancel" in kinds else "book"):
            kinds = {"no": None}
        elif "cancel" in kinds:
            found.append(Meaning("cancel", task if "book" in kinds else None))
            del kinds["cancel"]
        elif "book" in kinds or (not found and kinds.keys() <= {"seek"} and stem(task) in map(stem, turn.words)):
            found.append(Meaning("request", task))
        if "help" in kinds and turn.words[0] in ("what", "which"):
            kinds["browse"] = None
        if found:
            kinds = {"another" if kind == "instead" else kind: None for kind in kinds if kind != "help"}
        if "browse" in kinds and not any(each.kind in ("help", "request") and each.slot != task for each in found):
            kinds["help"] = None
        if kinds.keys() & {"thanks", "bye", "another"} or (
            found and not turn.state.agent_act
        ):  # then it is only a filler
            kinds.pop("ok", None)
        if prompt == "ask_more" and "bye" not in kinds:  # a bare "no" or "thanks" would end the chat
            if "?" in turn.words:
                kinds = {kind: None for kind in kinds if kind not in ("no", "thanks")}
            elif "no" in kinds and "thanks" not in kinds and not found and turn.unknown(range(len(turn.words))):
                found.append(Meaning("wrong"))
        found += wishes.unused(turn) if found else ()
        found += [Meaning(kind) for kind in kinds if kind in KINDS]
        found += [Meaning("consent")] * consents
        return list(dict.fromkeys(found)) or self._last_resort(turn) or [Meaning("help")] * ("seek" in kinds)

    def _last_resort(self, turn: Utterance) -> list[Meaning]:
        """A short answer that looks like one of the prompted role's values is put to the user."""
        said = [word for word in turn.words if word not in FILLERS]
        if turn.asked in self._domain.roles and 0 < len(said) <= 4:
            if values := self.spotter.lexicon.guesses("".join(said), self._domain.concept_of[turn.asked]):
                return wishes.in_doubt(turn.asked, " ".join(said), values)
        return []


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


def _requests(turn: Utterance, given: set[str | None]) -> Iterator[Meaning]:
    """A slot that is named in a question, or in a sentence that says little else."""
    slots = [slot for slot in (*turn.domain.answerable, *turn.domain.row_names) if slot not in given]
    for sentence in dict.fromkeys(turn.spotted.around(cue.start) for cue in turn.cues):
        cues = [cue for cue in turn.cues if cue.start in sentence]
        kinds = {phrase.kind for phrase in turn.phrases if phrase.start in sentence}
        valued = not turn.valued.isdisjoint(sentence)
        chatty = len(turn.unknown(sentence)) > 1 and QUESTIONS.isdisjoint(turn.words[sentence.start : sentence.stop])
        if valued or chatty or kinds & _NOT_ASKING:
            cues = [cue for cue in cues if _is_asked_for(turn, cue, sentence, valued)]
        for slot in turn.slots(cues, slots):
            plural = any(slot in cue.weights and turn.words[cue.end - 1].endswith("s") for cue in cues)
            is_countable = turn.domain.types.get(slot) == "number"  # "how many stars?" is about one row
            asks_for_choice = bool(kinds & {"help", "browse"}) and (plural or not turn.state.offer.rows)
            is_choosable = slot in turn.domain.roles or slot in turn.domain.row_names
            lists = is_choosable and (asks_for_choice or (plural and not is_countable and bool(turn.state.roles)))
            yield Meaning("help" if lists else "request", slot)


def _is_asked_for(turn: Utterance, cue: Cue, sentence: range, valued: bool) -> bool:
    before = turn.words[sentence.start : cue.start]
    if turn.words[cue.start] in QUESTIONS:
        return not valued or cue.start == turn.spotted.around(cue.start, PAUSES).start
    if cue.weights.keys().isdisjoint(turn.domain.roles):  # there is nothing to do with such a slot but ask for it
        return not valued or before[-1:] in (["the"], ["their"], ["its"], ["and"])
    if valued:
        return not QUESTIONS.isdisjoint(before[-1:])
    return not QUESTIONS.isdisjoint(before[-3:]) or before[-1:] in (["and"], ["their"], ["its"])
