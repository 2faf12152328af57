"""Pretrained vectors of English words, by which words that training never had are still understood."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Vectors:
    """A word that it lacks has number 0, and a vector of zeros."""

    def __init__(self, words: Sequence[str], vectors: NDArray[np.int8]) -> None:
        self.numbers = {word: number for number, word in enumerate(words, 1)}
        self.table: NDArray[Any] = np.vstack([0 * vectors[0], vectors])

    def of(self, words: Iterable[str]) -> NDArray[np.float32]:
        """Each of length 1."""
        return self.table[[self.numbers.get(word, 0) for word in words]] / np.float32(127)
