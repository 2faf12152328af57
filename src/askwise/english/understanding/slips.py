"""Finds the words that a mistyped one may stand for."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

LONG = 8  # letters, from which a word may have two slips
_LONGEST = 40


def _letters(word: str) -> int:
    """A bit for each letter, and another if it occurs twice. One slip adds at most one bit, and takes at most one."""
    bits = 0
    for letter in word:
        bit = 1 << (ord(letter) & 31)
        bits |= bit << 32 if bits & bit else bit
    return bits


class Speller:
    """Only the few words with nearly the same length and letters are compared in full."""

    def __init__(self, vocabulary: Iterable[str]) -> None:
        self._words = np.array([*vocabulary], object)
        lengths = np.array([*map(len, self._words)], int)
        self._by_length = np.argsort(lengths, kind="stable")
        self._starts = lengths[self._by_length].searchsorted(np.arange(_LONGEST + 4)).tolist()
        self._letters = np.array([*map(_letters, self._words[self._by_length])], np.uint64)
        self._cached = lru_cache(256)(self._nearest)

    def __reduce__(self) -> tuple[type["Speller"], tuple[list[str]]]:
        """For process pools. The cache stays behind."""
        return Speller, (self._words.tolist(),)

    def nearest(self, word: str) -> list[str]:
        return self._cached(word) if 3 <= len(word) <= _LONGEST and word.isalpha() and word.isascii() else []

    def _nearest(self, word: str) -> list[str]:
        slips, mine = 1 + (len(word) >= LONG), np.uint64(_letters(word))
        start, stop = self._starts[len(word) - slips], self._starts[len(word) + slips + 1]
        theirs = self._letters[start:stop]
        close = np.flatnonzero(np.bitwise_count(~theirs & mine) <= slips)
        close = close[np.bitwise_count(theirs[close] & ~mine) <= slips]
        candidates = self._words[np.sort(self._by_length[start + close])].tolist()
        found = process.extract(word, candidates, scorer=OSA.distance, score_cutoff=slips, limit=10)
        return [
            other
            for other, distance, _ in found
            if distance == found[0][1] and len(other) > 3 and (len(word) > 4 or other[0] == word[0])
        ]
