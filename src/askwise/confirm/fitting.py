"""Estimates observation models from a log whose true values are known or have been inferred."""

import numpy as np
from scipy.sparse import coo_array

from askwise.confirm.bins import NO_BINS, Bins, calibrated_bins, median_bins
from askwise.confirm.confusions import LEAST_ERROR, shrink, smooth
from askwise.confirm.log import NO_CODE, NOTHING, UNPROMPTED, VERIFIED, YES_CODE, Log
from askwise.confirm.observation_model import Answers, ObservationModel
from askwise.util.arrays import Flags, Floats, Ints

# These were chosen by cross-validation on DSTC2's training calls.
URN = 30
PROMPTED_CHANGE = 0.3  # of the logged rate, which includes changes forced by "there is no such thing"
USUAL_DOUBT = 0.5
PRIOR_COUNT = 3  # imagined callers for each value
SYNTHETIC_RESULTS, SYNTHETIC_RESULTS_A_VALUE = 30, 10  # by judgement: there are no paired logs to choose them on
# Yes, no, another value and silence after a verify of a right value and of a wrong one, where logs do not show them.
USUAL_ANSWERS = np.array([[0.92, 0.03, 0.02, 0.03], [0.2, 0.6, 0.15, 0.05]])


def share(log: Log, hits: Flags, among: Flags, usual: float, strength: float = 1) -> float:
    """The share of some rows, with `strength` imagined ones that keep it off 0 and 1 and stand in for missing data."""
    return (log.total(hits & among) + strength * usual) / (log.total(among) + strength)


def concept_share(log: Log, hits: Flags, among: Flags, concept: int, usual: float) -> float:
    """The same for one concept, which leans on the others while it has few rows."""
    return share(log, hits, among & (log.concept == concept), share(log, hits, among, usual), strength=10)


def fit_paper_models(log: Log, bins: bool = True) -> list[ObservationModel]:
    """Varges et al., section 4, with a uniform prior. Bins, and yes and no, are pooled over the concepts.

    If no verify was ever answered, yes and no are taken to be noise, and so the policy will not verify.
    """
    log, for_confusions = as_prior(log), _for_confusions(log)
    right, answered = log.said == log.heard, (log.said < NOTHING) & (log.heard < NOTHING)
    real = ~log.synthetic | log.synthetic.all()  # a median cannot weigh a prior
    value_bins, answer_bins = (
        median_bins(log.confidence[rows], right[rows]) if bins else NO_BINS
        for rows in (log.results & real, answered & real)
    )
    answers = Answers.symmetric(max(share(log, ~right, answered, 0.5), LEAST_ERROR), answer_bins)
    models = []
    for concept, values in enumerate(_vocabularies(log)):
        confusions = smooth(_counts(for_confusions, concept), concept_share(log, ~right, log.results, concept, 0.2))
        models.append(ObservationModel(values, np.full(len(values), 1 / len(values)), confusions, value_bins, answers))
    return models


def fit_models(log: Log) -> list[ObservationModel]:
    """The default model. Answers, n-best lists and changes of goal are pooled over concepts."""
    log, for_confusions = as_prior(log), _for_confusions(log)
    wrong, unprompted = log.said != log.heard, log.prompt == UNPROMPTED
    confidences, right = log.confidence[log.results], ~wrong[log.results]
    answers, runners, changes = _answers(log), _runners(log), _changes(log)
    unsaid = (log.said == NOTHING) & (log.heard >= 0)
    models = []
    for concept, values in enumerate(_vocabularies(log)):
        mine = log.concept == concept
        bins = calibrated_bins(confidences, right, log.weight[log.results], mine[log.results])

        def tally(codes: Ints, rows: Flags | Ints, size: int = len(values)) -> Floats:
            return np.bincount(codes[rows], log.weight[rows], size).astype(float)

        silent = log.heard == NOTHING
        prior = tally(log.said, log.goals(concept)) + PRIOR_COUNT
        confusions = shrink(
            _counts(for_confusions, concept),
            tally(log.said, mine & log.spoken & silent),
            prior / prior.sum(),
            concept_share(log, wrong, log.results, concept, 0.2),
            concept_share(log, silent, log.spoken, concept, 0.05),
        )
        spurious, levels = np.zeros((2, len(bins.right))), bins.edges.searchsorted(log.confidence, side="right")
        for kind, rows in enumerate((mine & ~unprompted, mine & unprompted)):
            seen = tally(levels, rows & unsaid & ~np.isnan(log.confidence), len(bins.right)) + 5 * bins.wrong
            rate = (log.total(rows & unsaid) + 0.1) / (log.total(rows & log.spoken) + 5)
            spurious[kind] = rate * seen / seen.sum()
        unsaid_values = tally(log.heard, mine & unsaid) + 1
        parts = PRIOR_COUNT / prior.sum(), URN, changes, spurious, unsaid_values / unsaid_values.sum(), runners
        is_calibrated = log.is_read[mine].any() and log.labelled[mine].all()  # which a reading is only by labels
        doubt = _doubt(log) if is_calibrated else None
        models.append(ObservationModel(values, prior / prior.sum(), confusions, bins, answers, *parts, doubt))
    return models


def as_prior(log: Log) -> Log:
    """A voice moves the error rate fourfold, so a few real calls should outweigh all synthetic ones."""
    return log.with_prior(np.full(len(log.concepts), SYNTHETIC_RESULTS))


def _for_confusions(log: Log) -> Log:
    """Which values sound alike is what synthetic rows know best, and what real ones are slowest to show."""
    return log.with_prior(SYNTHETIC_RESULTS_A_VALUE * np.array([len(each) for each in log.values], float))


def _vocabularies(log: Log) -> list[list[str]]:
    """A concept for which no value was ever heard still gets a model, so that the list lines up with the log's."""
    return [values or [""] for values in log.values]


def _counts(log: Log, concept: int) -> coo_array:
    rows, size = log.results & (log.concept == concept), max(len(log.values[concept]), 1)
    counts = coo_array((log.weight[rows], (log.said[rows], log.heard[rows])), shape=(size, size))
    counts.sum_duplicates()
    return counts


def _answers(log: Log) -> Answers:
    """Yes and no have a curve each, since a no is taken for a yes far more often than the other way round."""
    right, wrong = ((log.prompt == VERIFIED) & (log.was_right == truth) for truth in (1, 0))
    yes, no = (log.heard == YES_CODE) | (log.heard == log.verifying), log.heard == NO_CODE
    outcomes = yes, no, (log.heard >= 0) & ~yes, log.heard == NOTHING
    counts = np.array([[log.total(rows & each) for each in outcomes] for rows in (right, wrong)]) + 5 * USUAL_ANSWERS
    yeses, noes, correction, silence = (counts / counts.sum(axis=1, keepdims=True)).T

    def curve(heard: Flags, reliable: Flags) -> Bins:
        rows = heard & (right | wrong)
        return calibrated_bins(log.confidence[rows], reliable[rows], log.weight[rows])

    return Answers(curve(yes, right).times(*yeses), curve(no, wrong).swapped().times(*noes), correction, silence)


def _runners(log: Log) -> Bins | None:
    rows = log.results & (log.prompt != VERIFIED)
    listed = log.runners[rows] >= 0
    if not listed.any():
        return None
    true = (log.runners[rows] == log.said[rows, None])[listed]
    weight = log.weight[rows].repeat(listed.sum(axis=1))
    bins = calibrated_bins(log.runner_confidence[rows][listed], true, weight)
    rate = (weight @ true + 0.2) / (weight.sum() + 1)
    return bins.times(rate, 1 - rate)


def _doubt(log: Log) -> float:
    """How often a reading lacks the value that was said, for each unit of probability that it leaves over."""
    rows = log.results & log.is_read
    lacks = (log.said != log.heard) & (log.runners != log.said[:, None]).all(axis=1)
    left_over = (1 - log.confidence[rows] - log.runner_confidence[rows].sum(axis=1)).clip(0) @ log.weight[rows]
    return min((log.total(rows & lacks) + 10 * USUAL_DOUBT) / (float(left_over) + 10), 1)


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
