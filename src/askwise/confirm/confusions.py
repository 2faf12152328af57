"""Which value is heard for which, and two ways to estimate that from sparse counts."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array, csc_array

from askwise.util.arrays import Floats, Ints

LEAST_ERROR = 1e-3  # an error rate of 0 or 1 would make some updates 0 / 0
# How many results a value needs before its own figures count as much as its concept's. Chosen by cross-validation.
ACCURACY_SHRINKAGE, SILENCE_SHRINKAGE, CONFUSION_SHRINKAGE = 100, 30, 20
COLUMN_SHRINKAGE = 1000  # errors, spread as the prior is


class Confusions(NamedTuple):
    """A said value is heard right with chance `accuracy[said]`, and not at all with `silence[said]`.

    It is heard as another with `floor[said] * column[heard] + extra[said, heard]`, so no N by N matrix is needed.
    """

    accuracy: Floats
    silence: Floats
    floor: Floats
    column: Floats
    extra: csc_array

    def heard_as(self, heard: int) -> Floats:
        """P(heard | said) for each said value."""
        chances, span = self.floor * self.column[heard], slice(*self.extra.indptr[heard : heard + 2])
        chances[self.extra.indices[span]] += self.extra.data[span]
        chances[heard] = self.accuracy[heard]
        return chances

    def wrongly(self, weights: Floats) -> Floats:
        """For each said value, the sum over wrong heard values of P(heard | said) * weights[heard]."""
        return self.floor * (self.column @ weights - self.column * weights) + self.extra @ weights

    def mistaken_for(self, prior: Floats) -> Floats:
        """For each heard value, the chance that another was said and this one heard."""
        return (prior @ self.floor - prior * self.floor) * self.column + prior @ self.extra

    def dense(self) -> Floats:
        return np.stack([self.heard_as(heard) for heard in range(len(self.floor))], axis=1)

    def chosen(self, places: Ints, prior: Floats, unseen: float) -> "Confusions":
        """For another list of values, given their places in this one. A new value, at -1, is an average one."""
        new = places < 0
        accuracy, silence = (np.where(new, prior @ each, each[places]) for each in (self.accuracy, self.silence))
        kept = np.outer(~new, 1.0)
        extra = csc_array(self.extra[places][:, places].multiply(kept).multiply(kept.T))
        return _with_floor(
            accuracy, silence, np.where(new, max(unseen * self.column.sum(), 1), self.column[places]), extra
        )


def _with_floor(accuracy: Floats, silence: Floats, column: Floats, extra: Any) -> Confusions:
    """Whatever chance is left in a row goes to its floor. A lone value has nothing to be confused with."""
    if len(column) == 1:
        return Confusions(1 - silence, silence, np.zeros(1), column, csc_array((1, 1)))
    left = np.maximum(1 - accuracy - silence - extra.sum(axis=1), 1e-9)
    return Confusions(accuracy, silence, left / (column.sum() - column), column, csc_array(extra))


def _errors(counts: Any) -> tuple[coo_array, Floats]:
    """The counts off the diagonal, and their total in each row."""
    entries = coo_array(counts)
    wrong = entries.row != entries.col
    errors = coo_array(
        (entries.data[wrong].astype(float), (entries.row[wrong], entries.col[wrong])), shape=entries.shape
    )
    return errors, np.bincount(errors.row, errors.data, errors.shape[0]).astype(float)


def smooth(counts: Any, error_rate: float | None = None) -> Confusions:
    """Class-error-rate-adjusted add-one smoothing of `counts` [said, heard] (Varges et al., section 4).

    The right observation gets 1 - E, and a wrong one z gets E (m_z + 1) / sum(m_i + 1). The paper's sum seems to run
    over all observations; it runs over the wrong ones here, as only then does a row total 1.
    """
    errors, totals = _errors(counts)
    size = len(totals)
    rate = np.clip(totals.sum() / counts.sum() if error_rate is None else error_rate, LEAST_ERROR, 1 - LEAST_ERROR)
    extra = errors.multiply((rate / np.maximum(totals + size - 1, 1))[:, None])
    return _with_floor(np.full(size, 1 - rate), np.zeros(size), np.ones(size), extra)


def shrink(counts: Any, silences: Floats, prior: Floats, error_rate: float, silence_rate: float) -> Confusions:
    """Each row is drawn toward the concept's rates, and toward the values that are most often heard by mistake.

    Those in turn are drawn toward the prior, under which a value that is heard is no likelier for being a common one.
    """
    errors, totals = _errors(counts)
    heard = counts.sum(axis=1)
    wrong = np.clip(
        (totals + ACCURACY_SHRINKAGE * error_rate) / (heard + ACCURACY_SHRINKAGE), LEAST_ERROR, 1 - LEAST_ERROR
    )
    silence = (silences + SILENCE_SHRINKAGE * silence_rate) / (heard + silences + SILENCE_SHRINKAGE)
    extra = errors.multiply(((1 - silence) * wrong / (totals + CONFUSION_SHRINKAGE))[:, None])
    return _with_floor((1 - silence) * (1 - wrong), silence, errors.sum(axis=0) + COLUMN_SHRINKAGE * prior + 1, extra)
