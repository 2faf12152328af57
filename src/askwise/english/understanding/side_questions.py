"""Finds the entry of a domain's `faq` that answers a side question."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from askwise.dialogue.acts import Meaning
from askwise.domain.domain import Domain
from askwise.domain.faq import HOURS
from askwise.english.places import Place
from askwise.english.understanding.model import vector_of
from askwise.english.understanding.model.inputs import Floats
from askwise.english.understanding.utterance import LIKELY, Run, Utterance
from askwise.english.words import PAUSES, QUESTIONS, word_set, words

# The least cosine between an entry and a side question; words that may be one; and a turn that seems to be none.
ANSWERED, CLEARLY_ANSWERED, SAME = 0.47, 0.6, 0.65
VERY_SAME = 0.8  # and one that the row in hand answers too
SURE, FAINT = 0.6, 0.3  # the least chance that some words are a side question, and that a whole turn is
CERTAIN = 0.9  # that from which a question about a slot gives way only to the very same question
MAX_QUESTIONS = 2  # in a turn
_ERRANDS = "cancel", "move", "new", "status"
_ASKING = QUESTIONS | word_set("is are do does can could will would should any wondering whether if ?")
_ABOUT_HOURS = (
    "What are your opening hours?",
    "When do you open?",
    "What time do you close?",
    "How late are you open?",
)
_SENTENCE = re.compile(r"[^.!?]+[.!?]?")


class SideQuestions:
    def __init__(self, domain: Domain) -> None:
        self._entries = {str(at): (*each.ask, each.answer) for at, each in enumerate(domain.spec.faq, 1)}
        self._has_hours = domain.opening_hours is not None

    @cached_property
    def vectors(self) -> dict[str, Floats]:
        """For each entry, the mean of those of its questions and its answer.

        The opening hours are one more entry, unless the faq has one like it.
        """
        vectors = {entry: _mean_vector(texts) for entry, texts in self._entries.items()}
        if self._has_hours:
            hours = _mean_vector(_ABOUT_HOURS)
            vectors |= {} if any(each @ hours >= SAME for each in vectors.values()) else {HOURS: hours}
        return vectors

    def meanings(self, turn: Utterance, is_beside_a_wish: bool) -> list[Meaning]:
        """The parts of a turn are taken together, unless each finds an entry of its own."""
        parts = self._parts(turn, [run for run in turn.runs("question") if run.chance >= SURE])[:MAX_QUESTIONS]
        if not parts:
            return []
        if len(parts) > 1 and all(entries := [self._entry(each, ANSWERED) for each in parts]):
            return [Meaning("faq", None, each) for each in dict.fromkeys(entries)]
        said = " ".join(parts)
        is_a_reason = is_beside_a_wish and _ASKING.isdisjoint(words(said))  # which nobody needs to answer
        entry = self._entry(said, SAME if is_a_reason else ANSWERED)
        if entry := entry or (None if is_a_reason else self._entry(_squeezed(turn.rest()), CLEARLY_ANSWERED)):
            return [Meaning("faq", None, entry)]
        return [] if is_a_reason else [Meaning("question", None, said)]

    def overlooked(self, turn: Utterance) -> list[Meaning]:
        """Returns the question among the words that have no other meaning, if the model has found none.

        It does not see the entries, so one that fits well counts for more than its doubts.
        """
        rest = turn.rest()
        asking = [each for each in _SENTENCE.finditer(rest) if each[0].endswith("?") and turn.is_free(each.span())]
        place = asking[-1].span() if asking else (0, len(rest))
        said = _squeezed(rest[place[0] : place[1]])
        if not turn.is_free(place) or len(said.split()) < 3:
            return []
        is_likely = turn.stances(place).get("question", 0) > FAINT
        asks_nothing = not is_likely and _ASKING.isdisjoint(turn.words)
        if entry := self._entry(said, VERY_SAME if asks_nothing else ANSWERED if is_likely else CLEARLY_ANSWERED):
            return [Meaning("faq", None, entry)]
        is_all = rest == turn.spotted.said and turn.intents["chat"] < LIKELY
        return [Meaning("question", None, said)] if is_likely or (asking and is_all) else []

    def instead(self, turn: Utterance, found: list[Meaning]) -> list[Meaning]:
        """Returns the entry that is the very same question, though that seems to be about a column or a booking."""
        kinds = {each.kind for each in found}
        if not kinds.isdisjoint(_ERRANDS) and turn.words[0] not in QUESTIONS:  # "please cancel it" asks for no rules
            return []
        is_doubted = any(each.kind in ("request", "help") and each.confidence < CERTAIN for each in found)
        is_about_a_row = turn.state.row is not None and "request" in kinds
        least = ANSWERED if is_doubted or "question" in kinds else VERY_SAME if is_about_a_row else SAME
        entry = self._entry(turn.spotted.said, least)
        return [Meaning("faq", None, entry)] if entry else []

    def _parts(self, turn: Utterance, runs: list[Run]) -> list[str]:
        """Each is widened to its clauses, but for the words that have another meaning."""
        spotted, rest, places = turn.spotted, turn.rest(), list[Place]()
        for own in filter(None, (spotted.words_in(run.place) for run in runs)):
            first, last = (spotted.around(at, PAUSES) for at in (own[0], max(own[-1] - 1, own[0])))
            start, end = spotted.place(min(first.start, own[0]), max(last.stop, own[-1] + 1))
            if places and not rest[places[-1][1] : start].strip(" ,"):
                start = places.pop()[0]
            places.append((start, end))
        return [_squeezed(rest[start:end]) for start, end in places]

    def _entry(self, text: str, least: float) -> str | None:
        cosines = {entry: float(each @ vector_of(text)) for entry, each in self.vectors.items()}
        return max(cosines, key=cosines.__getitem__) if max(cosines.values(), default=0) >= least else None


def _mean_vector(texts: Sequence[str]) -> Floats:
    mean = np.mean([*map(vector_of, texts)], axis=0)
    return mean / np.linalg.norm(mean)


def _squeezed(text: str) -> str:
    return " ".join(text.split()).strip(" .,;!")
