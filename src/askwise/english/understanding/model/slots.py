"""What the model is shown of a domain's slots, to tell which of them a question is about."""

import numpy as np
from numpy.typing import NDArray

from askwise.domain.domain import Domain
from askwise.domain.templates import fill
from askwise.english.understanding.model.sentence import Sentence
from askwise.english.understanding.model.vectors import Vectors
from askwise.english.understanding.spotting import Spotted
from askwise.english.words import FILLERS, label, name_words, words

LIKENESSES = 6


class Slots:
    def __init__(self, domain: Domain, vectors: Vectors) -> None:
        self._domain, self._vectors = domain, vectors
        self.names = list(dict.fromkeys([*domain.answerable, *domain.row_names]))
        self._concepts = [domain.concept_of.get(slot, slot) for slot in self.names]
        own = [_telling([*name_words(slot), *words(label(domain, slot))]) for slot in self.names]
        self._own, self._described = (_padded(vectors, each) for each in (own, [*map(self._description, self.names)]))
        self._name_lengths = np.maximum(self._own.any(axis=2).sum(axis=1), 1)
        sums = self._own.sum(axis=1)
        self.vectors = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-6)

    def likenesses(self, spotted: Spotted, sentence: Sentence) -> NDArray[np.float32]:
        """[tokens, slots, LIKENESSES]: how much each token has to do with each slot."""
        vectors = self._vectors.of("" if word in FILLERS else word for word in spotted.words[: sentence.starts[-1] + 4])
        by_word = np.zeros((len(vectors), len(self.names), LIKENESSES), np.float32)
        named = np.inner(vectors, self._own)  # [words, slots, the words of its name]
        by_word[..., 0], by_word[..., 1] = named.max(axis=2), np.inner(vectors, self._described).max(axis=2)
        for cue in spotted.cues:
            by_word[cue.start : cue.end, :, 2] = [cue.weights.get(slot, 0) for slot in self.names]
        for mention in spotted.mentions:
            concepts = {reading.concept for reading in mention.readings if reading.values}
            by_word[mention.start : mention.end, :, 3] = [each in concepts for each in self._concepts]
        # How much of its name the whole turn says, and whether another slot has a better claim to the word.
        by_word[..., 4] = named.max(axis=0).sum(axis=1) / self._name_lengths
        claim = np.maximum(by_word[..., 0], by_word[..., 2]) + by_word[..., 4] / 2
        by_word[..., 5] = claim - claim.max(axis=1, keepdims=True)
        return np.maximum.reduceat(by_word, sentence.starts)

    def _description(self, slot: str) -> list[str]:
        role = self._domain.roles.get(slot)
        texts = filter(None, (role.ask, role.answer, role.user_asks, *role.cues)) if role else ()
        return _telling([word for text in texts for word in words(fill(text, {"value": " "}))])


def _telling(found: list[str]) -> list[str]:
    return [word for word in dict.fromkeys(found) if word not in FILLERS][:12]


def _padded(vectors: Vectors, lists: list[list[str]]) -> NDArray[np.float32]:
    longest = max(1, *map(len, lists))
    return np.stack([vectors.of([*each, *[""] * (longest - len(each))]) for each in lists])
