"""Lets the SC-LSTM speak only where its sentence says an act's values, and no others."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from askwise.english.speaking.phrasing import capital
from askwise.nlg.generator import Candidate, Generator
from askwise.nlg.signatures import Pair, Signature, Words, delexicalise, placeholder, slot_of
from askwise.util.files import Arrays

MOST_COST = 0.6  # for each word, above which the network is only guessing
LEAST_ODDS = 0.2  # of a sentence that is said, against the likeliest
MAX_REMEMBERED = 10_000  # acts
_WORD = re.compile(r" ?(?:\w+|\S)")
Ties = dict[str, dict[str, list[str]]]  # by act type and word: the features of all acts in which training had that word
_TIES = TypeAdapter(Ties)


class Message(NamedTuple):
    """What one sentence has to say."""

    type: str
    forms: Mapping[str, Mapping[str, str]] = {}  # by slot: its value in words, and perhaps as a phrase
    marks: tuple[str, ...] = ()

    @property
    def signature(self) -> Signature:
        return Signature.of(self.type, self.forms, self.marks)

    @property
    def fillers(self) -> dict[str, str]:
        return {placeholder(slot, form): text for slot, forms in self.forms.items() for form, text in forms.items()}

    def pair(self, sentence: str) -> Pair | None:
        """None unless the sentence has each value just once."""
        signature, values = self.signature, [(name, words_of(text)) for name, text in self.fillers.items()]
        words = delexicalise(words_of(sentence), values, signature.slots)
        is_exact = not signature.slot_errors(words) and delexicalise(words, values, signature.slots) == words
        return Pair(signature, words) if is_exact else None


def words_of(text: str) -> Words:
    return tuple(_WORD.findall(" ".join(text.split())))


def ties_of(pairs: Iterable[Pair]) -> Ties:
    ties: Ties = {}
    for signature, words in pairs:
        features, of_type = signature.features(), ties.setdefault(signature.type, {})
        of_type |= {word: [each for each in of_type.get(word, features) if each in features] for word in words}
    return ties


@dataclass(eq=False, repr=False)
class Writer:
    generator: Generator
    ties: Ties
    _found: dict[Signature, list[Candidate]] = field(default_factory=dict)

    def write(self, message: Message, rng: Random, has_capitals: bool = True) -> str | None:
        """Draws one of the likely sentences. None if there is no sound one.

        With `has_capitals`, a value that begins a sentence gets one.
        """
        fillers = message.fillers
        sound = [
            each
            for each in self._candidates(message.signature)
            if all(word.strip() in fillers for word in each.words if slot_of(word))
        ]
        if not sound:
            return None
        least = min(each.cost for each in sound)
        odds = [math.exp(least - each.cost) for each in sound]
        text = ""
        for word in rng.choices(sound, [each * (each >= LEAST_ODDS) for each in odds])[0].words:
            if slot_of(word):
                filler, begins = fillers[word.strip()], not text or text.endswith((".", "?", "!"))
                word = " " * word.startswith(" ") + (capital(filler) if begins and has_capitals else filler)
            text += word
        return text.strip()

    def _candidates(self, signature: Signature) -> list[Candidate]:
        if (found := self._found.get(signature)) is None:
            is_known = set(signature.features()).issubset(self.generator.features)
            made = self.generator.candidates(signature) if is_known else []
            found = [each for each in made if self._is_sound(each, signature)]
            if len(self._found) < MAX_REMEMBERED:
                self._found[signature] = found
        return found

    def _is_sound(self, candidate: Candidate, signature: Signature) -> bool:
        """A word that came only with another type, or only with a slot that this act lacks, would change its sense."""
        ties, features = self.ties.get(signature.type, {}), set(signature.features())
        fits = all(word in ties and features.issuperset(ties[word]) for word in candidate.words)
        return fits and bool(candidate.words) and not candidate.slot_errors and candidate.rank <= MOST_COST

    def arrays(self) -> Arrays:
        return self.generator.arrays() | {"ties": np.array(json.dumps(self.ties))}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Writer":
        return cls(Generator.from_arrays(arrays), _TIES.validate_json(str(arrays["ties"])))
