"""The default understander: readers find candidates, and a pretrained model decides what is meant."""

from copy import copy

from askwise.dialogue.acts import Meaning
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.english.answers import answer_in
from askwise.english.understanding import intents, wishes
from askwise.english.understanding.amounts import Amounts
from askwise.english.understanding.bookings import errand, is_needed, take_reference
from askwise.english.understanding.candidates import candidates
from askwise.english.understanding.choices import position
from askwise.english.understanding.descriptions import with_described_value
from askwise.english.understanding.flags import flags
from askwise.english.understanding.model.inputs import Slots
from askwise.english.understanding.open_values import take_open_values
from askwise.english.understanding.remarks import remarks, unused_quantities, unused_rooms
from askwise.english.understanding.set_phrases import plain_meanings
from askwise.english.understanding.side_questions import SideQuestions
from askwise.english.understanding.spotting import Spotter
from askwise.english.understanding.unknown_values import last_resort, unknown_values
from askwise.english.understanding.utterance import LIKELY, Utterance
from askwise.english.words import FILLERS, QUESTIONS

_MAY_BE_AN_ENTRY = frozenset(
    ("request", "help", "check", "cancel", "move", "new", "status", "robot", "unused", "question")
)
_STATEMENTS = frozenset(("inform", "refuse", "yes", "no", "ok", "choose", "note"))
_COURTESIES = frozenset(("hello", "thanks"))


def _may_be_misread(meaning: Meaning) -> bool:
    """As are the day of "when do you close on Friday?" and the order of "how late are you open?"."""
    is_doubted_wish = meaning.kind == "inform" and meaning.confidence < intents.SURE
    return is_doubted_wish or meaning.kind == "order" or meaning.kind in _MAY_BE_AN_ENTRY


class Lexical:
    """Without `context` it is the simple understanding of Varges et al., which names concepts and not roles."""

    def __init__(self, domain: Domain, context: bool = True) -> None:
        self._domain, self._context, self.spotter = domain, context, Spotter(domain)
        self._slots, self.side_questions = Slots(domain), SideQuestions(domain)

    def over(self, domain: Domain) -> "Lexical":
        """For the same domain with other rows, if those have no new values."""
        other = copy(self)
        other._domain = domain
        return other

    def understand(self, text: str, state: DialogueState) -> list[Meaning]:
        meanings = self.read(text, state)[0]
        if self._context:
            return meanings
        domain = self._domain
        listed = (each.slot if each.value and each.slot not in domain.open_types else None for each in meanings)
        concepts = [domain.concept_of.get(slot or "") for slot in listed]
        # An act holds one value under a name, so several of one concept keep their roles' names as mere places.
        return [
            each._replace(slot=concept) if each.kind == "inform" and concept and concepts.count(concept) == 1 else each
            for each, concept in zip(meanings, concepts, strict=True)
        ]

    def read(self, text: str, state: DialogueState) -> tuple[list[Meaning], str]:
        """Returns the meanings, and the text without what is dictated in it: names, numbers and references.

        That rest is empty if it says nothing.
        """
        if not text.strip():
            return [], ""
        spotted = self.spotter.spot(text, state.now)
        if plain := plain_meanings(self._domain, self._slots, spotted, state):
            return plain, text
        turn = Utterance(self._domain, self._slots, spotted, state)
        dictated = [*take_reference(turn), *take_open_values(turn)]
        rest = turn.rest()
        free = [word for word, place in zip(turn.words, spotted.places, strict=True) if turn.is_free(place)]
        if not free or (dictated and FILLERS.issuperset(free) and not answer_in(rest)):
            return dictated, "" if dictated else rest
        return list(dict.fromkeys(self._meanings(turn, dictated))), rest

    def _meanings(self, turn: Utterance, dictated: list[Meaning]) -> list[Meaning]:
        lexicon, errands = self.spotter.lexicon, errand(turn)
        found = [*dictated, *position(turn)]
        amounts = Amounts(turn)
        meant = candidates(turn)
        if any(each.kind in ("choose", "about") for each in found):  # "the second one" is no day and no count
            meant = [each for each in meant if each.chance > intents.SURE]
        found += wishes.meanings_of(turn, meant, drops_withdrawn=bool(errands))
        found += [*amounts.meanings(found), *flags(turn, has_other_values=bool(found))]
        found += [*intents.about_slots(turn, found)]
        found += unused_rooms(turn)
        if not errands and (found or turn.prompt == "read_back"):
            found += unused_quantities(turn)
        names_a_row = any(each.kind == "inform" and each.slot in self._domain.row_names for each in found)
        if not names_a_row:  # other words beside a row's name are more likely the rest of that name
            found += unknown_values(turn, lexicon, {each.slot for each in found})
        found += remarks(turn)
        asked = self.side_questions.meanings(turn, is_beside_a_wish=bool(found or errands))
        # Of "can we stay one more night?" the words around the amount are no question of their own.
        found += [each for each in asked if not (amounts.is_a_change and each.kind == "question")]
        found += [each for each in errands if is_needed(turn, each, found)]
        found += [*intents.about_the_turn(turn, found)]
        kinds = {each.kind for each in found} - _COURTESIES
        if kinds and kinds <= _MAY_BE_AN_ENTRY:
            return self.side_questions.instead(turn, found) or found
        if kinds and turn.words[0] in QUESTIONS and all(map(_may_be_misread, found)):
            found = self.side_questions.instead(turn, found) or found
        if turn.intents["foreign"] > LIKELY:
            return found
        if kinds == {"about"}:  # a question about a row, which no slot answers
            return [*found, Meaning("question", None, turn.spotted.said)]
        if not kinds or (kinds <= _STATEMENTS and "?" in turn.words):
            found += self.side_questions.overlooked(turn)
        if found := with_described_value(turn, found):
            return found
        if turn.has_phrase("book") and turn.prompt == "open":
            return [Meaning("request", self._domain.booking_slot)]
        if turn.has_phrase("seek"):  # "I'm looking for somewhere to eat"
            return [Meaning("help")]
        return last_resort(turn, lexicon)
