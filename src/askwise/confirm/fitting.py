"""Estimates observation models from a log whose true values are known or have been inferred."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array

from askwise.arrays import Flags, Floats
from askwise.confirm.bins import NO_BINS, Bins, calibrated_bins, median_bins
from askwise.confirm.confusions import LEAST_ERROR, shrink, smooth
from askwise.confirm.log import NO_CODE, NOTHING, UNPROMPTED, VERIFIED, YES_CODE, Log
from askwise.confirm.observation_model import Answers, ObservationModel

# These were chosen by cross-validation on DSTC2's training calls.
URN = 30
PROMPTED_CHANGE = 0.3  # of the logged rate, which includes changes forced by "there is no such thing"
PRIOR_COUNT = 3  # imagined callers for each value
# Yes, no, another value and silence after a verify of a right value and of a wrong one, worth five results each.
_USUAL_ANSWERS = 5 * np.array([[0.92, 0.03, 0.02, 0.03], [0.2, 0.6, 0.15, 0.05]])


def share(log: Log, hits: Flags, among: Flags, usual: float, strength: float = 1) -> float:
    """The share of some rows, with `strength` imagined ones that keep it off 0 and 1 and stand in for missing data."""
    return float((log.weight * (hits & among).sum() + strength * usual) / (log.weight * among.sum() + strength))


def concept_share(log: Log, hits: Flags, among: Flags, concept: int, usual: float) -> float:
    """The same for one concept, which leans on the others while it has few rows."""
    return share(log, hits, among & (log.concept == concept), share(log, hits, among, usual), strength=10)


def fit_paper_models(log: Log, bins: bool = True) -> list[ObservationModel]:
    """Varges et al., section 4, with a uniform prior. Bins, and yes and no, are pooled over the concepts.

    If no verify was ever answered, yes and no are taken to be noise, and so the policy will not verify.
    """
    right, answered = log.said == log.heard, (log.said < NOTHING) & (log.heard < NOTHING)
    value_bins, answer_bins = (
        median_bins(log.confidence[rows], right[rows]) if bins else NO_BINS for rows in (log.results, answered)
    )
    answers = Answers.symmetric(max(share(log, ~right, answered, 0.5), LEAST_ERROR), answer_bins)
    models = []
    for concept, values in enumerate(_vocabularies(log)):
        confusions = smooth(_counts(log, concept), concept_share(log, ~right, log.results, concept, 0.2))
        models.append(ObservationModel(values, np.full(len(values), 1 / len(values)), confusions, value_bins, answers))
    return models


def fit_models(log: Log) -> list[ObservationModel]:
    """The default model. Answers, n-best lists and changes of goal are pooled over concepts."""
    wrong, unprompted = log.said != log.heard, log.prompt == UNPROMPTED
    confidences, right = log.confidence[log.results], ~wrong[log.results]
    answers, runners, changes = _answers(log), _runners(log), _changes(log)
    unsaid = (log.said == NOTHING) & (log.heard >= 0)
    models = []
    for concept, values in enumerate(_vocabularies(log)):
        mine = log.concept == concept
        bins = calibrated_bins(confidences, right, log.weight, mine[log.results])

        def tally(codes: Any, size: int = len(values)) -> Floats:
            return log.weight * np.bincount(codes, minlength=size).astype(float)

        silent = log.heard == NOTHING
        prior = tally(log.said[log.goals(concept)]) + PRIOR_COUNT
        confusions = shrink(
            _counts(log, concept),
            tally(log.said[mine & log.spoken & silent]),
            prior / prior.sum(),
            concept_share(log, wrong, log.results, concept, 0.2),
            concept_share(log, silent, log.spoken, concept, 0.05),
        )
        spurious = np.zeros((2, len(bins.right)))
        for kind, rows in enumerate((mine & ~unprompted, mine & unprompted)):
            levels = bins.edges.searchsorted(log.confidence[rows & unsaid & ~np.isnan(log.confidence)], side="right")
            seen = tally(levels, len(bins.right)) + 5 * bins.wrong
            rate = (log.weight * (rows & unsaid).sum() + 0.1) / (log.weight * (rows & log.spoken).sum() + 5)
            spurious[kind] = rate * seen / seen.sum()
        unsaid_values = tally(log.heard[mine & unsaid]) + 1
        parts = PRIOR_COUNT / prior.sum(), URN, changes, spurious, unsaid_values / unsaid_values.sum(), runners
        models.append(ObservationModel(values, prior / prior.sum(), confusions, bins, answers, *parts))
    return models


def _vocabularies(log: Log) -> list[list[str]]:
    """A concept for which no value was ever heard still gets a model, so that the list lines up with the log's."""
    return [values or [""] for values in log.values]


def _counts(log: Log, concept: int) -> coo_array:
    rows, size = log.results & (log.concept == concept), max(len(log.values[concept]), 1)
    counts = coo_array((np.full(rows.sum(), log.weight), (log.said[rows], log.heard[rows])), shape=(size, size))
    counts.sum_duplicates()
    return counts


def _answers(log: Log) -> Answers:
    """Yes and no have a curve each, since a no is taken for a yes far more often than the other way round."""
    right, wrong = ((log.prompt == VERIFIED) & (log.was_right == truth) for truth in (1, 0))
    yes, no = (log.heard == YES_CODE) | (log.heard == log.verifying), log.heard == NO_CODE
    outcomes = yes, no, (log.heard >= 0) & ~yes, log.heard == NOTHING
    counts = (
        log.weight * np.array([[(rows & each).sum() for each in outcomes] for rows in (right, wrong)]) + _USUAL_ANSWERS
    )
    yeses, noes, correction, silence = (counts / counts.sum(axis=1, keepdims=True)).T

    def curve(heard: Flags, reliable: Flags) -> Bins:
        rows = heard & (right | wrong)
        return calibrated_bins(log.confidence[rows], reliable[rows], log.weight)

    return Answers(curve(yes, right).times(*yeses), curve(no, wrong).swapped().times(*noes), correction, silence)


def _runners(log: Log) -> Bins | None:
    rows = log.results & (log.prompt != VERIFIED)
    listed = log.runners[rows] >= 0
    if not listed.any():
        return None
    true = (log.runners[rows] == log.said[rows, None])[listed]
    bins = calibrated_bins(log.runner_confidence[rows][listed], true, log.weight)
    rate = (true.sum() + 0.2) / (len(true) + 1)
    return bins.times(rate, 1 - rate)


def _changes(log: Log) -> Floats:
    """How often a value that is said differs from the one said before it, when prompted and when not."""
    stated = log.said >= 0
    earlier = log.before(stated)
    again, changed, unprompted = stated & (earlier >= 0), log.said != log.said[earlier], log.prompt == UNPROMPTED
    return np.array(
        [
            PROMPTED_CHANGE * share(log, changed, again & ~unprompted, 0.05, 10),
            share(log, changed, again & unprompted, 0.3, 10),
        ]
    )
