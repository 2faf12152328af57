"""A trained SC-LSTM, which over-generates sentences for an act and ranks them."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.nlg.sc_lstm import Memory, advance, next_words, read_words, shapes
from askwise.nlg.signatures import Signature, Words
from askwise.util.files import Arrays

END, UNKNOWN = 0, 1  # the ids before those of the vocabulary. END also begins a sentence.
BEAM, CANDIDATES, MAX_WORDS = 10, 20, 80


class Candidate(NamedTuple):
    words: Words
    cost: float  # minus the log of its probability
    slot_errors: int

    @property
    def rank(self) -> float:
        return self.cost / (len(self.words) + 1) + self.slot_errors


@dataclass(eq=False, repr=False)
class Generator:
    vocabulary: list[str]
    features: list[str]
    weights: Arrays

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: n for n, word in enumerate(self.vocabulary, UNKNOWN + 1)}

    @cached_property
    def _from_words(self) -> NDArray[np.float32]:
        return read_words(self.weights, self.weights["words"])

    def vector(self, signature: Signature) -> NDArray[np.bool_]:
        features = set(signature.features())
        return np.array([name in features for name in self.features])

    def candidates(self, signature: Signature) -> list[Candidate]:
        """The sentences that a beam search finds, the best first."""
        zeros = np.zeros((1, len(self.weights["input"])), np.float32)
        memory = Memory(zeros, zeros, self.vector(signature)[None].astype(np.float32))
        sentences: list[Words] = [()]
        costs, last, found = np.zeros(1, np.float32), np.array([END]), list[Candidate]()
        while len(found) < CANDIDATES and sentences and len(sentences[0]) < MAX_WORDS:
            memory = advance(self.weights, memory, self._from_words[last])
            logits = next_words(self.weights, memory.hidden)
            logits -= logits.max(axis=1, keepdims=True)
            totals = (costs + np.log(np.exp(logits).sum(axis=1)))[:, None] - logits
            totals[:, UNKNOWN] = np.inf
            best = np.argpartition(totals.ravel(), min(2 * BEAM, totals.size - 1))[: 2 * BEAM]
            best = best[np.isfinite(totals.flat[best])]
            rows, last = np.divmod(best[totals.flat[best].argsort()], totals.shape[1])
            for row in rows[:BEAM][last[:BEAM] == END]:
                found.append(Candidate(sentences[row], float(totals[row, END]), signature.slot_errors(sentences[row])))
            rows, last = rows[last != END][:BEAM], last[last != END][:BEAM]
            sentences = [(*sentences[r], self.vocabulary[n - UNKNOWN - 1]) for r, n in zip(rows, last, strict=True)]
            costs, memory = totals[rows, last], Memory(*(each[rows] for each in memory))
        return sorted(found[:CANDIDATES], key=lambda each: each.rank)

    def arrays(self) -> Arrays:
        return self.weights | {"labels": np.array(json.dumps([self.vocabulary, self.features]))}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Generator":
        vocabulary, features = json.loads(str(arrays["labels"]))
        expected = shapes(len(vocabulary) + UNKNOWN + 1, len(features), len(arrays["input"]))
        if any(arrays[name].shape != shape or arrays[name].dtype.kind != "f" for name, shape in expected.items()):
            raise ValueError("its arrays do not fit each other")
        return cls([*map(str, vocabulary)], [*map(str, features)], {name: arrays[name] for name in expected})
