"""The default understander, which needs no training."""

import re
from collections.abc import Iterator

from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.nlu import wishes
from askwise.nlu.consent import is_consent
from askwise.nlu.meaning import KINDS, Meaning, in_doubt, prompted
from askwise.nlu.spotting import Cue, Spotted, Spotter
from askwise.nlu.utterance import Utterance
from askwise.nlu.words import FILLERS, PAUSES, QUESTIONS, stem

_CHOICE = re.compile(r"(?:the )?(?:(\d)(?:st|nd|rd)|(last|latter|former))(?: 1| option)?(?: ,)?(?: please)?(?: \.)?")
_NOT_ASKING = {"book", "seek", "thanks", "repeat", "no", "restart", "bye", "skip", "another"}


class Lexical:
    """Without `context` it is the simple understanding of Varges et al., which names concepts and not roles."""

    def __init__(self, domain: Domain, context: bool = True) -> None:
        self._domain, self._context, self.spotter = domain, context, Spotter(domain)

    def understand(self, text: str, state: DialogueState) -> list[Meaning]:
        meanings = self.read(self.spotter.spot(text), state)
        if self._context:
            return meanings
        concepts = [self._domain.concept_of.get(each.slot or "") if each.value else None for each in meanings]
        # An act holds one value under a name, so several of one concept keep their roles' names as mere places.
        return [
            each._replace(slot=concept) if each.kind == "inform" and concept and concepts.count(concept) == 1 else each
            for each, concept in zip(meanings, concepts, strict=True)
        ]

    def read(self, spotted: Spotted, state: DialogueState) -> list[Meaning]:
        if choice := _chosen_option(spotted, state):
            return [choice]
        turn = Utterance(self._domain, state, spotted)
        found = [*wishes.values(turn), *wishes.flags(turn)]
        found += wishes.indifference(turn, {each.slot for each in found})
        found += wishes.unknown_values(turn, self.spotter.lexicon, {each.slot for each in found})
        found += _requests(turn, {each.slot for each in found})
        kinds, task = dict.fromkeys(phrase.kind for phrase in turn.phrases), self._domain.booking_slot
        if "book" in kinds and "not" in kinds and not found:
            kinds = {"no": None}
        elif "book" in kinds or (not found and kinds.keys() <= {"seek"} and stem(task) in map(stem, turn.words)):
            found.append(Meaning("request", task))
        if found:
            kinds = {"another" if kind == "instead" else kind: None for kind in kinds if kind != "help"}
        if kinds.keys() & {"thanks", "bye", "another"} or (
            found and not turn.state.agent_act
        ):  # then it is only a filler
            kinds.pop("ok", None)
        found += wishes.unused(turn) if found else ()
        found += [Meaning(kind) for kind in kinds if kind in KINDS]
        found += [Meaning("consent")] if state.booked and is_consent(spotted) else []
        return list(dict.fromkeys(found)) or self._last_resort(turn) or [Meaning("help")] * ("seek" in kinds)

    def _last_resort(self, turn: Utterance) -> list[Meaning]:
        """A short answer that looks like one of the prompted role's values is put to the user."""
        said = [word for word in turn.words if word not in FILLERS]
        if turn.asked in self._domain.roles and 0 < len(said) <= 4:
            if values := self.spotter.lexicon.guesses("".join(said), self._domain.concept_of[turn.asked]):
                return in_doubt(turn.asked, " ".join(said), values)
        return []


def _chosen_option(spotted: Spotted, state: DialogueState) -> Meaning | None:
    """As in "the second one", after the agent has offered some. Where the options are numbers, that is a value."""
    options = state.agent_act.options if state.agent_act else ()
    if options and not options[0].isdecimal() and (found := _CHOICE.fullmatch(" ".join(spotted.words))):
        place = int(found[1]) if found[1] else 1 if found[2] == "former" else len(options)
        return Meaning("inform", prompted(state), options[place - 1]) if 0 < place <= len(options) else None
    return None


def _requests(turn: Utterance, given: set[str | None]) -> Iterator[Meaning]:
    """A slot that is named in a question, or in a sentence that says little else."""
    slots = [slot for slot in turn.domain.answerable if slot not in given]
    for sentence in dict.fromkeys(turn.spotted.around(cue.start) for cue in turn.cues):
        cues = [cue for cue in turn.cues if cue.start in sentence]
        kinds = {phrase.kind for phrase in turn.phrases if phrase.start in sentence}
        valued = not turn.valued.isdisjoint(sentence)
        chatty = len(turn.unknown(sentence)) > 1 and QUESTIONS.isdisjoint(turn.words[sentence.start : sentence.stop])
        if valued or chatty or kinds & _NOT_ASKING:
            cues = [cue for cue in cues if _is_asked_for(turn, cue, sentence, valued)]
        for slot in turn.slots(cues, slots):
            plural = any(slot in cue.weights and turn.words[cue.end - 1].endswith("s") for cue in cues)
            lists = slot in turn.domain.roles and not valued and "help" in kinds and (plural or not turn.state.booked)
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
