"""Hearing and speaking on the CPU. All but this file needs the `speech` extra."""

from collections.abc import Hashable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from askwise.english.grammar import Grammar
from askwise.util.errors import AskwiseError

RATE = 16_000
Samples = NDArray[np.float32]  # one channel at that rate, from -1 to 1
FREE_DOUBT = 0.8  # freely decoded words are less sure than their tokens' probabilities say
REJECTED_SHARE = 0.5
CLEAR = 0.7  # the confidence from which they can overrule a grammar
_PACKAGES = "huggingface_hub", "soundfile", "soxr"


class Recognition(NamedTuple):
    n_best: list[tuple[str, float]]  # the grammar's texts with confidences; empty if the speech is rejected
    words: str  # as decoded freely
    confidence: float  # in those words
    rejected: Sequence[tuple[str, float]] = ()  # what the n-best list would have been

    def freely(self) -> list[tuple[str, float]]:
        """The words as hypotheses. Far behind them come the texts that were rejected, for a word model to weigh."""
        confidence = FREE_DOUBT * self.confidence
        faint = [(text, REJECTED_SHARE * confidence * chance) for text, chance in self.rejected]
        return [(text, round(each, 4)) for text, each in [(self.words, confidence), *faint]] if self.words else []


class Recogniser(Protocol):
    def recognise(self, samples: Samples, parts: Sequence[Grammar] = (), lenient: bool = False) -> Recognition:
        """The speech may be one phrase of each part in turn, and a part that has the empty phrase can be left out.

        If `lenient`, less is rejected.
        """
        ...

    def dictate(self, samples: Samples, positions: Sequence[Grammar]) -> Recognition:
        """The speech is one character for each position. The n-best list has them run together."""
        ...


class Voice(Hashable, Protocol):
    name: str

    def speak(self, text: str) -> Samples: ...


@cache
def is_installed() -> bool:
    return all(map(find_spec, _PACKAGES))


def require_speech() -> None:
    if not is_installed():
        raise AskwiseError('This needs the speech extra. In the checkout of askwise, run: pip install ".[speech]"')
