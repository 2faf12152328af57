"""The learned belief tracker: one model for all values, from a recogniser's words to what the caller meant.

It stands where Zhou and Li have the neural belief tracker of Mrkšić et al. No weight belongs to a value, so it reads
values that it was never fitted to. `logs/word_fitting.py` trains it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax

from askwise.confirm import Hypotheses
from askwise.domain.symbols import NO, YES
from askwise.nlu.word_model.associations import Associations
from askwise.nlu.word_model.candidates import (
    FEATURES,
    IMPOSSIBLE,
    NOTHING_AT,
    SHORTLIST,
    Question,
    Words,
    candidates,
)
from askwise.nlu.word_model.vocabulary import Synonyms, Vocabulary
from askwise.util.arrays import Floats
from askwise.util.errors import AskwiseError
from askwise.util.files import Arrays, nest, pack_arrays, read_arrays, unnest

WORDS_FILE = "words.npz"
HIDDEN = 24
LEAST_LISTED = 0.005


class Reading(list[tuple[str, float]]):
    """Values, YES or NO with their probabilities, the best first. A slot takes these as they are."""


def shapes(members: int) -> dict[str, tuple[int, ...]]:
    layers = {"own": (FEATURES, HIDDEN), "mix": (HIDDEN, HIDDEN), "rivals": (2 * HIDDEN, HIDDEN), "out": (HIDDEN, 1)}
    biases = {"own_bias": (1, HIDDEN), "mix_bias": (1, HIDDEN)}
    return {name: (members, *shape) for name, shape in (layers | biases).items()}


def corrections(weights: Mapping[str, Any], features: Any) -> Any:
    """[turns, candidates, features] to what each network adds to the scores, [members, turns, candidates].

    It is written once for NumPy (reading) and JAX (learning).
    """
    xp, (turns, count, _), members = weights["own"].__array_namespace__(), features.shape, len(weights["own"])
    own = xp.maximum(features.reshape(1, turns * count, -1) @ weights["own"] + weights["own_bias"], 0)
    by_turn = own.reshape(members, turns, count, -1)
    rivals = xp.concatenate([by_turn.max(axis=2), by_turn.mean(axis=2)], axis=-1) @ weights["rivals"]
    mixed = (own @ weights["mix"] + weights["mix_bias"]).reshape(by_turn.shape) + rivals[:, :, None]
    return (xp.maximum(mixed, 0).reshape(own.shape) @ weights["out"]).reshape(members, turns, count)


def as_reading(vocabulary: Vocabulary, places: list[int], chances: Floats) -> Reading:
    """Empty if nothing is likelier than any of them."""
    named = [*zip((vocabulary.values[place] for place in places), chances.tolist(), strict=False)]
    named += zip((YES, NO), chances[SHORTLIST:].tolist(), strict=False)
    listed = sorted((each for each in named if each[1] >= LEAST_LISTED), key=lambda each: -each[1])
    return Reading(listed if listed and listed[0][1] > chances[NOTHING_AT] else [])


@dataclass(frozen=True, eq=False)
class WordModel:
    """With the defaults nothing has been fitted, and it goes by spelling and sound alone."""

    weights: Arrays = field(default_factory=dict)
    # How much the unfitted scores count, and the networks' corrections. With few calls the second stays small.
    blend: Floats = field(default_factory=lambda: np.array([1.0, 0.0]))
    tables: Mapping[str, Associations] = field(default_factory=dict)
    synonyms: Synonyms = field(default_factory=dict)

    def read(self, vocabulary: Vocabulary, hypotheses: Hypotheses, question: Question) -> Reading:
        if not vocabulary.values or not any(text.strip() for text, _ in hypotheses):
            return Reading()
        places, features, scores = candidates(vocabulary, Words.of(hypotheses), question, self.tables)
        learned = corrections(self.weights, features[None]).mean(axis=0)[0] if self.weights else 0 * scores
        return as_reading(vocabulary, places, softmax(blended(self.blend, scores, learned)))

    def pack(self) -> bytes:
        synonyms = [(concept, *pair) for concept, each in self.synonyms.items() for pair in each.items()]
        whole: Arrays = {"blend": self.blend, "synonyms": np.array(synonyms, str).reshape(-1, 3)}
        tables = {name: each.arrays() for name, each in self.tables.items()}
        return pack_arrays(nest({"whole": whole, "weights": self.weights, **tables}))

    @classmethod
    def load(cls, parts: Path) -> "WordModel | None":
        """From the parts of a policy or an agent, if they have one."""
        if not (path := parts / WORDS_FILE).exists():
            return None
        try:
            arrays, synonyms = unnest(read_arrays(path)), dict[str, dict[str, str]]()
            whole, weights = arrays.pop("whole"), arrays.pop("weights", {})
            if weights and {name: each.shape for name, each in weights.items()} != shapes(len(weights["own"])):
                raise ValueError("its networks have another size")
            for concept, phrase, value in whole["synonyms"].tolist():
                synonyms.setdefault(concept, {})[phrase] = value
            tables = {name: Associations.from_arrays(each) for name, each in arrays.items()}
            return cls(weights, whole["blend"].reshape(2), tables, synonyms)
        except (KeyError, ValueError, TypeError) as error:
            raise AskwiseError(f"{path}: this is not askwise's word model ({error}). Restore the file.") from None


def blended(blend: Floats, scores: Floats, learned: Floats) -> Floats:
    return np.where(scores > IMPOSSIBLE, blend[0] * scores + blend[1] * learned, -np.inf)
