"""Whether a concept's results still look like those that a policy was fitted to."""

import math
from collections.abc import Collection, Iterator

import numpy as np

from askwise.confirm.log import NOTHING, UNPROMPTED, Log
from askwise.util.arrays import Floats

_LEVELS = np.linspace(0, 1, 101)
LARGE = 0.15  # a smaller change in a share does little to a policy


def profile(log: Log, concept: int) -> Floats:
    """The number of rows, the share of silence, and the share of results at or below each confidence."""
    mine = log.concept == concept
    if (
        prompted := mine & (log.prompt != UNPROMPTED)
    ).sum() >= 30:  # what is logged unprompted varies with the exporter
        mine = prompted
    heard = log.confidence[mine & (log.heard != NOTHING)]
    below = np.sort(heard).searchsorted(_LEVELS + 1e-9) / max(len(heard), 1)  # those without one sort last
    return np.array([mine.sum(), 1 - len(heard) / max(mine.sum(), 1), *below])


def share_of_new(log: Log, concept: int, known: Collection[str]) -> float:
    """Of a concept's rows, those whose result is a value that a policy does not keep."""
    heard, kept = log.heard[log.concept == concept], set(known)
    is_new = np.array([value not in kept for value in log.values[concept]])
    return float(is_new[heard[heard >= 0]].sum() / max(len(heard), 1))


def drift(then: Floats, new_then: float, log: Log, concept: int, known: Collection[str]) -> Iterator[str]:
    """A change counts if it is large, and also beyond chance at the 1% level of the Kolmogorov-Smirnov test."""
    now, name = profile(log, concept), log.concepts[concept]
    limit = max(LARGE, 1.63 * math.sqrt(1 / max(then[0], 1) + 1 / max(now[0], 1)))
    level = np.abs(now[2:] - then[2:]).argmax()
    if abs(now[2 + level] - then[2 + level]) > limit:
        shares = f"{now[2 + level]:.0%} of results are at or below {_LEVELS[level]:.2f}, against {then[2 + level]:.0%}"
        yield f"Confidence for {name} has drifted: {shares} at the fit."
    if abs(now[1] - then[1]) > limit:
        yield f"Silence for {name} has drifted from {then[1]:.0%} to {now[1]:.0%} of rows."
    if (new := share_of_new(log, concept, known)) - new_then > limit:
        yield f"Values of {name} have drifted: {new:.0%} of results are ones that the fit never saw."
