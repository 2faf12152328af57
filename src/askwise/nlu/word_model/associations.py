"""What a recogniser writes when callers say each thing: counts of its words and word pairs, by what was meant.

Only a hash of each is kept, and only of ordinary ones that occur in several calls. So nothing personal is in here.
"""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array

from askwise.util.arrays import Floats, Ints
from askwise.util.files import Arrays

FEATURES = 5
IMAGINED = 3  # turns in which a term came with nothing in particular


class Terms(NamedTuple):
    """The words and word pairs of one turn."""

    hashes: Ints
    weights: Floats  # the share of its hypotheses that have each
    is_in_best: Floats


def words_and_pairs(words: Sequence[str]) -> list[tuple[str, ...]]:
    """An empty word stands for each end of the text."""
    return [*zip(words), *pairwise(["", *words, ""])]


def hashes_of(terms: Iterable[str]) -> Ints:
    return np.array([zlib.crc32(term.encode(errors="replace")) for term in terms], np.int64)


def terms_of(texts: Sequence[Sequence[str]], weights: Floats) -> Terms:
    totals: dict[str, float] = {}
    in_best = 0
    for words, weight in zip(texts, weights.tolist(), strict=True):
        for term in dict.fromkeys(map(" ".join, words_and_pairs(words))):
            totals[term] = totals.get(term, 0) + weight
        in_best = in_best or len(totals)
    hashes = hashes_of(totals)
    return Terms(hashes, np.array([*totals.values()]), (np.arange(len(totals)) < in_best).astype(float))


@dataclass(frozen=True)
class Associations:
    meanings: list[str]
    turns: Floats  # for each meaning
    hashes: Ints  # in order
    counts: csr_array  # [terms, meanings]

    @classmethod
    def count(cls, turns: Sequence[Terms], meant: Sequence[str], allowed: Ints) -> "Associations":
        """Of the terms, only the `allowed` are kept."""
        meanings, codes = np.unique(np.array(meant, str), return_inverse=True)
        hashes = np.concatenate([np.zeros(0, np.int64), *(each.hashes for each in turns)])
        weights = np.concatenate([np.zeros(0), *(each.weights for each in turns)])
        columns, kept = codes.repeat([len(each.hashes) for each in turns]), np.isin(hashes, allowed)
        known, rows = np.unique(hashes[kept], return_inverse=True)
        counts = coo_array((weights[kept], (rows, columns[kept])), shape=(len(known), len(meanings))).tocsr()
        return cls(meanings.tolist(), np.bincount(codes, minlength=len(meanings)).astype(float), known, counts)

    @cached_property
    def places(self) -> dict[str, int]:
        return {meaning: place for place, meaning in enumerate(self.meanings)}

    @cached_property
    def _totals(self) -> Floats:
        return self.counts.sum(axis=1) + IMAGINED

    def features(self, terms: Terms) -> Floats:
        """[meanings + 1, FEATURES]: how strongly a turn's terms point to each. The last row is for one never met."""
        found = np.zeros((FEATURES, len(self.meanings) + 1))
        if not len(self.hashes):
            return found.T
        rows = self.hashes.searchsorted(terms.hashes).clip(max=len(self.hashes) - 1)
        is_known = self.hashes[rows] == terms.hashes
        rows, weights, is_in_best = rows[is_known], terms.weights[is_known], terms.is_in_best[is_known]
        starts, sizes = self.counts.indptr[rows], self.counts.indptr[rows + 1] - self.counts.indptr[rows]
        term = np.arange(len(rows)).repeat(sizes)
        cells = np.arange(len(term)) + (starts - sizes.cumsum() + sizes)[term]
        meaning, counts, totals = self.counts.indices[cells], self.counts.data[cells], self._totals[rows]
        shares = counts / totals[term]
        for row, strength in enumerate((shares * weights[term], shares * is_in_best[term], shares)):
            np.maximum.at(found[row], meaning, strength)
        # Naive Bayes, tempered since the terms of a turn are far from independent
        lifts = weights[term] * np.log1p(counts * self.turns.sum() / (IMAGINED * self.turns[meaning]))
        odds = np.bincount(meaning, lifts, len(self.meanings)) + weights @ np.log(IMAGINED / totals)
        found[3, :-1] = np.tanh(odds / (4 * np.sqrt(weights.sum() + 1)))
        found[4, :-1] = np.log1p(self.turns) / 6
        return found.T

    def arrays(self) -> Arrays:
        counts = self.counts.tocoo()
        own: Arrays = {"meanings": np.array(self.meanings, str), "turns": self.turns, "hashes": self.hashes}
        return own | {"counts": counts.data.astype(np.float32), "at": np.array([counts.row, counts.col])}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Associations":
        meanings, hashes, (rows, columns) = arrays["meanings"].tolist(), arrays["hashes"], arrays["at"]
        counts = csr_array((arrays["counts"].astype(float), (rows, columns)), shape=(len(hashes), len(meanings)))
        return cls(meanings, arrays["turns"].reshape(len(meanings)), hashes, counts)


NO_ASSOCIATIONS = Associations.count([], [], np.zeros(0, np.int64))
