"""Hearing and speaking on the CPU. All but this file needs the `speech` extra."""

from collections.abc import Hashable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from askwise.nlu.grammar import Grammar
from askwise.util.errors import AskwiseError

RATE = 16_000
Samples = NDArray[np.float32]  # one channel at that rate, from -1 to 1
_PACKAGES = "huggingface_hub", "onnxruntime", "soundfile", "soxr", "tokenizers"


class Recognition(NamedTuple):
    n_best: list[tuple[str, float]]  # the grammar's texts with confidences; empty if the speech is rejected
    words: str  # as decoded freely
    confidence: float  # in those words


class Recogniser(Protocol):
    def recognise(self, samples: Samples, parts: Sequence[Grammar] = (), lenient: bool = False) -> Recognition:
        """The speech may be one phrase of each part in turn, and a part that has the empty phrase can be left out.

        If `lenient`, less is rejected.
        """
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
