"""How much a confidence tells, as likelihoods over bins of it."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from askwise.util.arrays import Flags, Floats

PLANNING_BINS = 6
FIXED_EDGES = expit(np.linspace(-4, 6, 21))
_USUAL_CURVE, _CURVE_DOUBT = np.array([1.5, 0.5, 0]), np.array([2, 0.3, 1.5])  # intercept, log-odds, rank
_GROUP_DOUBT, _GROUP_SHRINKAGE = np.array([1.5, 0.3, 1.5]), 100


class Bins(NamedTuple):
    """From low confidence to high. With no edges there is one bin, and confidence is ignored."""

    edges: Floats
    right: Floats  # the chance of each bin if the value in question is right
    wrong: Floats

    def at(self, confidence: float | None) -> tuple[float, float]:
        if confidence is None:
            return float(self.right.sum()), float(self.wrong.sum())
        index = self.edges.searchsorted(confidence, side="right")
        return float(self.right[index]), float(self.wrong[index])

    def chance(self, confidence: float | None) -> float:
        """That a result of this confidence is right, where `right` and `wrong` total 1 together."""
        right, wrong = self.at(confidence)
        return right / (right + wrong)

    def times(self, right: float, wrong: float) -> "Bins":
        return Bins(self.edges, self.right * right, self.wrong * wrong)

    def swapped(self) -> "Bins":
        """For a no, which is reliable when the value is wrong."""
        return Bins(self.edges, self.wrong, self.right)

    def coarse(self) -> "Bins":
        """Neighbours that tell about the same are merged, to keep the solver's work small."""
        if len(self.right) <= PLANNING_BINS:
            return self
        ratios = np.log(self.right / self.wrong)
        levels = np.round((ratios - ratios.min()) / max(np.ptp(ratios) / (PLANNING_BINS - 1), 0.5))
        starts = np.flatnonzero(np.diff(levels, prepend=-1))
        return Bins(
            self.edges[starts[1:] - 1], np.add.reduceat(self.right, starts), np.add.reduceat(self.wrong, starts)
        )


NO_BINS = Bins(np.zeros(0), np.ones(1), np.ones(1))


def varies(confidences: Floats) -> bool:
    given = confidences[~np.isnan(confidences)]
    return bool(len(given) and np.ptp(given))


def log_odds(confidences: Floats) -> Floats:
    return logit(np.clip(confidences, 0.005, 0.999))


def median_bins(confidences: Floats, right: Flags) -> Bins:
    """Varges et al.: high and low, split at the median."""
    if not varies(confidences):
        return NO_BINS
    edge = np.nanmedian(confidences)
    edge = edge if (confidences < edge).any() else confidences[confidences > edge].min()
    shares = [
        np.array([(each < edge).sum(), (each >= edge).sum()]) + 0.5
        for each in (confidences[right], confidences[~right])
    ]
    return Bins(np.array([edge]), *(each / each.sum() for each in shares))


def calibrated_bins(confidences: Floats, right: Flags, weight: Floats, group: Flags | None = None) -> Bins:
    """Many bins that follow one rising curve, so that a few results are enough to fit them.

    The curve is a logistic regression on the confidence's log-odds and its rank. The rank lets it fit scores that are
    not probabilities at all. Without data it keeps to a usual shape. Each result counts `weight` times. The bins of
    a `group` of the results start from those of all of them.
    """
    if not varies(confidences):
        return NO_BINS
    given = ~np.isnan(confidences)
    confidences, right, weight = confidences[given], right[given], weight[given]
    edges = np.unique(np.concatenate([FIXED_EDGES, np.quantile(confidences, np.arange(1, 12) / 12, method="lower")]))
    index = edges.searchsorted(confidences, side="right")

    def tally(weights: Floats | Flags) -> Floats:
        return np.bincount(index, weight * weights, len(edges) + 1).astype(float)

    results = tally(np.ones(len(index)))
    mass = results + 1 / len(results)
    middles = log_odds((np.append(0, edges) + np.append(edges, 1)) / 2)
    odds = (tally(log_odds(confidences)) + middles / len(mass)) / mass
    features = np.stack([np.ones(len(mass)), odds, (mass.cumsum() - mass / 2) / mass.sum() - 0.5], axis=1)
    curve = _regress(features, results, tally(right), _USUAL_CURVE, _CURVE_DOUBT)
    if group is not None:
        results = tally(group[given])
        curve = _regress(features, results, tally(group[given] & right), curve, _GROUP_DOUBT)
        mass = results + _GROUP_SHRINKAGE * mass / mass.sum()
    chance = np.clip(expit(features @ curve), 1e-4, 1 - 1e-4)
    return Bins(edges, mass * chance / (mass @ chance), mass * (1 - chance) / (mass @ (1 - chance)))


def _regress(features: Floats, results: Floats, hits: Floats, usual: Floats, doubt: Floats) -> Floats:
    from scipy.optimize import minimize  # slow to import, and running a policy never needs it

    def cost(curve: Floats) -> tuple[float, Floats]:
        scores, strain = features @ curve, (curve - usual) / doubt
        gradient = (results * expit(scores) - hits) @ features + strain / doubt
        return float(results @ np.logaddexp(0, scores) - hits @ scores + strain @ strain / 2), gradient

    return minimize(cost, usual, jac=True, method="L-BFGS-B", bounds=[(None, None), (0, None), (0, None)]).x
