"""What the agent assumes about recognition errors for one concept (Varges et al., sections 3 and 4)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array, csc_array

from askwise.confirm import Observation
from askwise.domain.symbols import YES
from askwise.files import Arrays
from askwise.pomdp.model import Floats

LEAST_ERROR = 1e-3  # an error rate of 0 or 1 would make some updates 0 / 0
CHANGE_OF_MIND = 0.5  # the chance that the goal is new, when a submitted value is contradicted


class Bins(NamedTuple):
    """Confidence bins, from low to high. With no edges there is one bin, and confidence is ignored."""

    edges: Floats
    right: Floats  # the share of right results in each bin
    wrong: Floats

    def of(self, confidence: float) -> int:
        return int(self.edges.searchsorted(confidence, side="right"))


NO_BINS = Bins(np.zeros(0), np.ones(1), np.ones(1))


class Confusions(NamedTuple):
    """P(heard | said). It is `1 - error_rate` if they agree, and else `floor[said] + extra[said, heard]`."""

    error_rate: float
    floor: Floats
    extra: csc_array

    def wrongly(self, weights: Floats) -> Floats:
        """For each said value, the sum over wrong heard values of P(heard | said) * weights[heard]."""
        return np.asarray(self.floor * (weights.sum() - weights) + self.extra @ weights)

    def mistaken_for(self, prior: Floats) -> Floats:
        """For each heard value, the chance that another was said and this one heard."""
        return np.asarray(prior @ self.floor - prior * self.floor + prior @ self.extra)

    def dense(self) -> Floats:
        matrix = self.floor[:, None] + self.extra.toarray()
        np.fill_diagonal(matrix, 1 - self.error_rate)
        return matrix


def smooth(counts: Any, error_rate: float | None = None) -> Confusions:
    """Class-error-rate-adjusted add-one smoothing of `counts` [said, heard], dense or sparse.

    The right observation gets 1 - E, and a wrong one z gets E (m_z + 1) / sum(m_i + 1). The paper's sum seems to run
    over all observations; it runs over the wrong ones here, as only then does a row total 1.
    """
    entries = coo_array(counts)
    size, wrong = entries.shape[0], entries.row != entries.col
    said, heard, seen = entries.row[wrong], entries.col[wrong], entries.data[wrong]
    if error_rate is None:
        error_rate = seen.sum() / entries.data.sum()
    error_rate = float(np.clip(error_rate, LEAST_ERROR, 1 - LEAST_ERROR)) if size > 1 else 0.0
    floor = error_rate / np.maximum(np.bincount(said, seen, size) + size - 1, 1)
    return Confusions(error_rate, floor, csc_array((floor[said] * seen, (said, heard)), shape=(size, size)))


@dataclass(frozen=True)
class ObservationModel:
    values: Sequence[str]
    prior: Floats
    confusions: Confusions
    bins: Bins
    yes_no_error: float
    yes_no_bins: Bins

    @cached_property
    def index(self) -> dict[str, int]:
        return {value: index for index, value in enumerate(self.values)}

    @cached_property
    def answers(self) -> tuple[Floats, Floats]:
        """The chances of yes in each bin and then no in each, if the verified value is right, and if it is wrong."""
        clear, garbled = (1 - self.yes_no_error) * self.yes_no_bins.right, self.yes_no_error * self.yes_no_bins.wrong
        return np.concatenate([clear, garbled]), np.concatenate([garbled, clear])

    def belief(self, evidence: Sequence[Observation]) -> Floats:
        belief = self.prior
        for observation in evidence:
            belief = self.update(belief, observation)
        return belief

    def update(self, belief: Floats, observation: Observation) -> Floats:
        """Equation 1. Transitions are the identity, and an observation carries the action of the turn before it."""
        if observation.reopens:
            belief = (1 - CHANGE_OF_MIND) * belief + CHANGE_OF_MIND * self.prior
        weights = belief * self._likelihood(observation)
        return weights / total if (total := weights.sum()) > 0 else belief

    def _likelihood(self, observation: Observation) -> Floats | float:
        """O(a, s, z) for each s. A value that the concept lacks, or a yes to no question, says nothing."""
        if observation.is_answer and observation.verifying in self.index:
            bins = self.yes_no_bins
            answer = bins.of(observation.confidence) + (observation.heard != YES) * len(bins.right)
            likelihood = np.full(len(self.values), self.answers[1][answer])
            likelihood[self.index[observation.verifying]] = self.answers[0][answer]
            return likelihood
        if observation.heard not in self.index:
            return 1
        heard, level, (error_rate, floor, extra) = (
            self.index[observation.heard],
            self.bins.of(observation.confidence),
            self.confusions,
        )
        likelihood, column = floor.copy(), slice(extra.indptr[heard], extra.indptr[heard + 1])
        likelihood[extra.indices[column]] += extra.data[column]
        likelihood *= self.bins.wrong[level]
        likelihood[heard] = (1 - error_rate) * self.bins.right[level]
        return likelihood

    def arrays(self) -> Arrays:
        extra = self.confusions.extra.tocoo()
        return {
            "prior": self.prior,
            "error_rates": np.array([self.confusions.error_rate, self.yes_no_error]),
            "floor": self.confusions.floor,
            "extra": extra.data,
            "extra_at": np.array([extra.row, extra.col]),
            **{f"bins_{name}": array for name, array in self.bins._asdict().items()},
            **{f"yes_no_{name}": array for name, array in self.yes_no_bins._asdict().items()},
        }

    @classmethod
    def from_arrays(cls, values: Sequence[str], arrays: Arrays) -> "ObservationModel":
        (error_rate, yes_no_error), (said, heard) = arrays["error_rates"].tolist(), arrays["extra_at"]
        extra = csc_array((arrays["extra"], (said, heard)), shape=(len(values), len(values)))
        bins, yes_no_bins = (Bins(*(arrays[f"{kind}_{name}"] for name in Bins._fields)) for kind in ("bins", "yes_no"))
        confusions = Confusions(error_rate, arrays["floor"].reshape(len(values)), extra)
        return cls(values, arrays["prior"].reshape(len(values)), confusions, bins, yes_no_error, yes_no_bins)
