"""The pretrained model that decides what rules cannot. It knows no domain. `tools/model` makes it.

Its weights are adapted from Schema-Guided Dialogue and so are under CC BY-SA 4.0: see NOTICE beside them.
"""

from bisect import bisect_right
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, softmax

from askwise.english.understanding.model.network import INTENTS, SIDES, STANCES, Logits, forward, request_logits
from askwise.english.understanding.model.sentence import PROMPTS, Sentence
from askwise.english.understanding.model.slots import Slots
from askwise.english.understanding.model.vectors import Vectors
from askwise.english.understanding.spotting import Spotted
from askwise.english.words import PAUSES
from askwise.util.files import Arrays, read_arrays
from askwise.util.lstm import numpy_scan

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
_UNREAD = dict.fromkeys(STANCES, 0.0) | {"wish": 0.5}  # of a value beyond the tokens that are read


class Judgement(NamedTuple):
    """Probabilities. A word is given by its place in the turn."""

    sentence: Sentence
    stances: Any
    sides: Any
    intents: dict[str, float]
    requests: dict[str, tuple[float, int]]  # for each slot, with the word that asks for it
    familiar: int  # how many tokens it knows, full stops aside

    def stance(self, word: int) -> dict[str, float]:
        if word > self.sentence.starts[-1] + 4:
            return _UNREAD
        return dict(zip(STANCES, self.stances[bisect_right(self.sentence.starts, word) - 1].tolist(), strict=True))

    def token(self, word: int) -> str:
        return self.sentence.tokens[bisect_right(self.sentence.starts, word) - 1]

    def side(self, word: int) -> dict[str, float]:
        return dict(zip(SIDES, self.sides[bisect_right(self.sentence.starts, word) - 1].tolist(), strict=True))


class Model:
    def __init__(self, arrays: Arrays) -> None:
        self.vectors = Vectors(arrays["vocabulary"].tobytes().decode().split("\n"), arrays["word_vectors"])
        self.ids = {token: id for id, token in enumerate(arrays["tokens"].tolist(), 1)}
        self.weights = {name: each.astype(np.float32) for name, each in arrays.items() if each.dtype.kind == "f"}
        self._chances = lru_cache(2048)(self._forward)

    def judge(self, sentence: Sentence, spotted: Spotted, slots: Slots) -> Judgement:
        chances, likenesses = self._chances(*sentence[:3]), slots.likenesses(spotted, sentence)
        asking = request_logits(self.weights, chances.queries, likenesses[:, None], slots.vectors[None])[:, 0]
        words = [sentence.starts[at] for at in asking.argmax(axis=0)]
        requests = dict(zip(slots.names, zip(expit(asking.max(axis=0)).tolist(), words, strict=True), strict=True))
        known = [each for each in sentence.tokens if each in self.ids or each in self.vectors.numbers]
        is_familiar = bool(spotted.phrases) or any(each in self.ids for each in known if each not in PAUSES)
        intents = dict(zip(INTENTS, (is_familiar * chances.intents).tolist(), strict=True))
        familiar = sum(each not in ".!" for each in known)
        return Judgement(sentence, chances.stances, chances.sides, intents, requests, familiar)

    def _forward(self, tokens: tuple[str, ...], asked: tuple[bool, ...], prompt: str) -> Logits:
        """With probabilities in place of the logits."""
        given = {
            "ids": np.array([self.ids.get(token, 0) for token in tokens])[:, None],
            "vectors": self.vectors.of(tokens)[:, None],
            "asked": np.array(asked, np.float32)[:, None],
            "present": np.ones((len(tokens), 1), bool),
            "prompt": np.array([PROMPTS.index(prompt)]),
        }
        stances, sides, intents, queries = forward(self.weights, given, numpy_scan)
        return Logits(softmax(stances[:, 0], 1), softmax(sides[:, 0], 1), expit(intents[0]), queries)


@cache
def pretrained() -> Model:
    return Model(read_arrays(WEIGHTS_FILE))
