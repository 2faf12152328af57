"""Logged results of a recogniser, as columns of numbers."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from askwise.confirm.bins import varies
from askwise.util.arrays import Flags, Floats, Ints

# In `said`, `heard` and `verifying`, a value is its place in its concept's list. These are the other codes.
NOTHING, YES_CODE, NO_CODE = -1, -2, -3
ASKED, VERIFIED, UNPROMPTED = 0, 1, 2
UNKNOWN = -1  # in `was_right`


@dataclass(frozen=True)
class Log:
    """A row for each result. A *chain* is the rows about one role in one call; they stand together and in order."""

    calls: list[str]
    concepts: list[str]
    values: list[list[str]]  # by concept
    call: Ints
    chain: Ints
    concept: Ints
    prompt: Ints
    verifying: Ints
    was_right: Ints  # the verified value: 1, 0 or UNKNOWN
    labelled: Flags  # `said` and `was_right` were given, and not inferred
    said: Ints
    heard: Ints
    confidence: Floats  # NaN where there is none
    runners: Ints  # [rows, ranks]: the values after the first of the n-best list, then NOTHING
    runner_confidence: Floats
    hypotheses: NDArray[np.object_]  # for each row the recogniser's texts and confidences, or an empty tuple
    is_read: Flags  # by a word model, so that the confidence is a probability
    synthetic: Flags  # from `askwise listen` and its voices, and not from a caller
    weight: Floats  # less than 1 where the log holds several guesses at the same labels, and in a prior

    def __len__(self) -> int:
        return len(self.call)

    def select(self, rows: Flags | Ints) -> "Log":
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{name: each[rows] for name, each in columns.items() if isinstance(each, np.ndarray)})  # type: ignore[arg-type]

    def total(self, rows: Flags) -> float:
        return float(self.weight[rows].sum())

    def real(self) -> "Log":
        """Without the synthetic rows, unless there are no others."""
        return self if self.synthetic.all() else self.select(~self.synthetic)

    def with_prior(self, worth: Floats) -> "Log":
        """Beside real rows, the synthetic ones of each concept together count as at most `worth` [concepts] rows."""
        if self.synthetic.all() or not self.synthetic.any():
            return self
        totals = np.bincount(self.concept, self.weight * self.synthetic, len(self.concepts))
        scale = np.minimum(worth / np.maximum(totals, 1e-9), 1)[self.concept]
        # Where the real recogniser's confidence tells nothing, another's must not stand in for it.
        blank = self.synthetic & (not varies(self.confidence[~self.synthetic]))
        weight, confidence = (
            np.where(self.synthetic, self.weight * scale, self.weight),
            np.where(blank, np.nan, self.confidence),
        )
        return replace(self, weight=weight, confidence=confidence)

    @cached_property
    def spoken(self) -> Flags:
        """Rows in which a value was said, and was not taken for a yes or a no."""
        return (self.said >= 0) & (self.heard >= NOTHING)

    @cached_property
    def results(self) -> Flags:
        """Rows in which a value was said and a value was heard."""
        return (self.said >= 0) & (self.heard >= 0)

    def confidence_at(self, row: int) -> float | None:
        return None if np.isnan(confidence := self.confidence[row]) else float(confidence)

    def before(self, among: Flags) -> Ints:
        """For each row, the nearest earlier one of its chain `among` some, or -1."""
        latest = np.append(-1, np.maximum.accumulate(np.where(among, np.arange(len(self)), -1))[:-1])
        return np.where((latest >= 0) & (self.chain[latest] == self.chain), latest, -1)

    def goals(self, concept: int) -> Ints:
        """One row for each distinct value that was said in a chain."""
        rows = np.flatnonzero((self.concept == concept) & (self.said >= 0))
        return rows[np.unique(self.chain[rows] * len(self.values[concept]) + self.said[rows], return_index=True)[1]]
