"""Estimates observation models from recogniser results whose true values are known (Varges et al., section 4)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from askwise.confirm.observation_model import LEAST_ERROR, NO_BINS, Bins, ObservationModel, smooth
from askwise.domain.symbols import NO, YES
from askwise.pomdp.model import Floats


class Result(NamedTuple):
    concept: str
    said: str  # a value or, in answer to a verify, YES or NO
    heard: str
    confidence: float


class Confidences(NamedTuple):
    """Those of the right results, and of the wrong ones."""

    right: Floats
    wrong: Floats

    @classmethod
    def of(cls, results: Sequence[Result]) -> "Confidences":
        return cls(
            *(np.array([r.confidence for r in results if (r.said == r.heard) == right]) for right in (True, False))
        )

    def error_rate(self, if_unseen: float = 0.5) -> float:
        """One imagined result keeps it off 0 and 1, and stands in where there are none."""
        return (len(self.wrong) + if_unseen) / (len(self.right) + len(self.wrong) + 1)

    def median_bins(self) -> Bins:
        if not len(pooled := np.concatenate(self)):
            return NO_BINS
        edge = np.median(pooled)
        right, wrong = (np.array([(each < edge).sum(), (each >= edge).sum()]) + np.array([0.5, 0.5]) for each in self)
        if not (
            pooled < edge
        ).any():  # confidence never varied, so a low one is a surprise that speaks against a result
            wrong = np.ones(2)
        return Bins(np.array([edge]), right / right.sum(), wrong / wrong.sum())


def split_answers(results: Sequence[Result]) -> tuple[list[Result], list[Result]]:
    """The results about values, and the yeses and noes."""
    return [r for r in results if r.said not in (YES, NO)], [r for r in results if r.said in (YES, NO)]


def error_rates(values: Sequence[Result], concepts: Sequence[str]) -> dict[str, float]:
    """Each concept's class error rate. One that was never heard gets that of all the others."""
    pooled = Confidences.of(values).error_rate()
    by_concept = {concept: Confidences.of([r for r in values if r.concept == concept]) for concept in concepts}
    return {concept: each.error_rate(if_unseen=pooled) for concept, each in by_concept.items()}


def fit_models(
    results: Sequence[Result], priors: Mapping[str, Mapping[str, float]], bins: bool
) -> dict[str, ObservationModel]:
    """`priors` has a weight for every value of every concept. Bins, and yes and no, are pooled over the concepts.

    If no verify was ever answered, yes and no are taken to be noise, and so the policy will not verify.
    """
    values, answers = split_answers(results)
    value_bins, answer_bins = (Confidences.of(each).median_bins() if bins else NO_BINS for each in (values, answers))
    yes_no_error = max(Confidences.of(answers).error_rate(), LEAST_ERROR)
    models = {}
    for concept, error_rate in error_rates(values, list(priors)).items():
        index = {value: position for position, value in enumerate(priors[concept])}
        pairs = [
            (index[r.said], index[r.heard])
            for r in values
            if r.concept == concept and {r.said, r.heard} <= index.keys()
        ]
        said, heard = np.array(pairs, np.int64).reshape(-1, 2).T
        counts = coo_array((np.ones(len(pairs)), (said, heard)), shape=(len(index), len(index)))
        weights = np.array(list(priors[concept].values()), float)
        models[concept] = ObservationModel(
            list(index), weights / weights.sum(), smooth(counts, error_rate), value_bins, yes_no_error, answer_bins
        )
    return models
