"""Estimates over training seeds, after Agarwal et al. (2021). A run is one seed, not one test dialogue."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.stats import trim_mean

DRAWS = 10_000


def interquartile_mean(scores: Any) -> Any:
    return trim_mean(scores, 0.25, axis=-1)


def mean(scores: Any) -> Any:
    return np.mean(scores, axis=-1)


def difference(first: Any, second: Any) -> Any:
    return mean(first) - mean(second)


def improvement(first: Any, second: Any) -> Any:
    """Returns the chance that a run of the first beats a run of the second. Ties count half."""
    return sum(mean((1 + np.sign(first[..., [n]] - second)) / 2) for n in range(first.shape[-1])) / first.shape[-1]


def estimate(statistic: Callable[..., Any], *samples: Sequence[float], draws: int = DRAWS) -> dict[str, float]:
    """Returns the statistic with a 95% percentile interval, from resampling each sample's runs."""
    rng, arrays = np.random.default_rng(0), [np.array(each, float) for each in samples]
    low, high = np.percentile(statistic(*(rng.choice(each, (draws, len(each))) for each in arrays)), [2.5, 97.5])
    return {"value": float(statistic(*arrays)), "low": float(low), "high": float(high)}
