"""Trains a word model on a log of a recogniser's words.

The calls are split into folds. Each row's features come from the other folds' associations, and one network is trained
without each fold. So every row is also read as if it were new, which the calibration and the beliefs are fitted to.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import jax
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from askwise.confirm.log import NO_CODE, NOTHING, YES_CODE, Log
from askwise.confirm.word_model import WordModel, as_reading, blended, corrections, shapes
from askwise.confirm.word_model.associations import Associations
from askwise.confirm.word_model.candidates import (
    A_VALUE,
    CANDIDATES,
    FEATURES,
    IMPOSSIBLE,
    NO_AT,
    NOTHING_AT,
    OF_CONCEPT,
    OTHER_AT,
    SHORTLIST,
    YES_AT,
    Candidates,
    Words,
    candidates,
    kind_of,
)
from askwise.confirm.word_model.vocabulary import Synonyms
from askwise.domain.symbols import NO, NONE, YES, fold
from askwise.logs.outcomes import Outcomes, outcomes
from askwise.logs.privacy import FEWEST_CALLS
from askwise.logs.words import Worded
from askwise.util.arrays import Flags, Floats, Ints
from askwise.util.descent import Descent, Tree
from askwise.util.files import Arrays
from askwise.util.streams import array_stream

# These were chosen by cross-validation on DSTC2's training calls.
FOLDS, BATCH, LEARNING_RATE, WEIGHT_DECAY, MEMORY = 5, 128, 4e-3, 0.05, 0.98
PASSES, LEAST_UPDATES, MOST_UPDATES = 12, 300, 2400
NEW_SHARE = 0.1  # of the rows, whose values are trained on as if they had never been met
DESPITE_A_NO = 0.1  # of its chance, that a value keeps when the caller goes on to deny it
BLEND_DOUBT = 0.25  # how far the blend may be from the unfitted one before the rows have their say
_FIXED_AT = {YES_CODE: YES_AT, NO_CODE: NO_AT, NOTHING: NOTHING_AT}
_MEANINGS = {YES_CODE: YES, NO_CODE: NO, NOTHING: NONE}


def fit_words(log: Log, kept: Mapping[int, Sequence[str]], synonyms: Synonyms) -> tuple[WordModel, Log]:
    """The model, and the log as it reads it. `kept` has the concepts to read, with the values that may be stored."""
    worded, unfitted = Worded(log, synonyms, kept), WordModel(synonyms=synonyms)
    rows = worded.rows
    meant = _what_was_meant(worded, unfitted)
    # Beside real rows, synthetic ones teach what each value sounds like, and count for little else.
    weights = np.where(log.synthetic[rows] & ~log.synthetic[rows].all(), 0.2, 1)
    rng = array_stream("word model")
    folds = (rng.permutation(len(log.calls)) % FOLDS)[log.call[rows]]
    turns = _Turns(worded, meant.confirmed, kept)

    features, scores = np.zeros((len(rows), CANDIDATES, FEATURES), np.float32), np.zeros((len(rows), CANDIDATES))
    shortlists, truth = [list[int]() for _ in rows], np.zeros(scores.shape)
    for held_out in range(FOLDS):
        tables = turns.tables(folds != held_out)
        for at in np.flatnonzero(folds == held_out).tolist():
            row = rows[at]
            found = candidates(worded.vocabulary(row), turns.words[at], turns.questions[at], tables)
            shortlists[at], features[at], scores[at] = found
            truth[at] = _truth(found, meant.confirmed[row], meant.trust[row], meant.denied[row])

    counts = (folds[:, None] != np.arange(FOLDS)) * weights[:, None]
    examples = {"features": features, "scores": scores.astype(np.float32), "truth": truth, "counts": counts}
    networks, learned = _train(examples, rng), np.zeros(scores.shape)
    for start in range(0, len(rows), 2000):
        some = slice(start, start + 2000)
        learned[some] = corrections(networks, features[some])[folds[some], np.arange(len(folds[some]))]
    blend = _blend(scores, learned, truth, weights)
    chances = softmax(blended(blend, scores, learned), axis=1)
    readings = map(as_reading, map(worded.vocabulary, rows), shortlists, chances)
    model = replace(unfitted, weights=networks, blend=blend, tables=turns.tables(np.ones(len(rows), bool)))
    return model, worded.with_readings(readings)


def _what_was_meant(worded: Worded, unfitted: WordModel) -> Outcomes:
    """A label is wholly trusted. A row that has none, and no outcome, has its unfitted reading with no trust."""
    log = worded.log
    labels = Outcomes(log.said, np.ones(len(log)), np.full(len(log), NOTHING))
    if log.labelled.all():
        return labels
    confirmed, trust, denied = outcomes(read := worded.read_by(unfitted))
    guesses = np.where(trust > 0, confirmed, np.where(read.heard == denied, NOTHING, read.heard)), trust, denied
    return Outcomes(*(np.where(log.labelled, *pair) for pair in zip(labels, guesses, strict=True)))


def _truth(found: Candidates, meant: int, trust: float, denied: int) -> Floats:
    """The chance of each candidate. What is not trusted to the outcome is left to the unfitted model."""
    at = found.places.index(meant) if meant in found.places else _FIXED_AT.get(meant, OTHER_AT)
    chances = np.exp(found.scores)
    chances[[place for place, value in enumerate(found.places) if value == denied]] *= DESPITE_A_NO
    chances *= (1 - trust) / chances.sum()
    chances[at if found.scores[at] > IMPOSSIBLE else NOTHING_AT] += trust  # a yes to no question says nothing
    return np.where(found.scores > IMPOSSIBLE, chances, 0)


class _Turns:
    """The rows that have words, with what each meant."""

    def __init__(self, worded: Worded, said: Ints, kept: Mapping[int, Sequence[str]]) -> None:
        log, rows = worded.log, worded.rows
        self.words = [Words.of(log.hypotheses[row]) for row in rows]
        self.questions = [*map(worded.question, rows)]
        storable = {concept: {*map(fold, values)} for concept, values in kept.items()}
        self._meant: list[tuple[str, str]] = []  # as each of the question's two tables has it
        for row in rows:
            meaning = _MEANINGS.get(said[row]) or fold(log.values[log.concept[row]][said[row]])
            meaning = meaning if said[row] < 0 or meaning in storable[log.concept[row]] else A_VALUE
            self._meant.append((meaning, kind_of(meaning, worded.vocabulary(row))))
        self._calls, self._is_synthetic = log.call[rows], log.synthetic[rows]

    def tables(self, among: Flags) -> dict[str, Associations]:
        chosen = np.flatnonzero(among).tolist()
        groups: dict[str, list[tuple[int, str]]] = {}
        for at in chosen:
            for name, meaning in zip(self.questions[at].tables, self._meant[at], strict=True):
                groups.setdefault(name, []).append((at, meaning))
        allowed = self._shared_terms(chosen)
        return {
            name: Associations.count([self.words[at].terms for at, _ in group], [each for _, each in group], allowed)
            for name, group in groups.items()
        }

    def _shared_terms(self, chosen: list[int]) -> Ints:
        """Those of several calls, and those of a synthetic voice, which are nobody's."""
        hashes = [self.words[at].terms.hashes for at in chosen]
        each, row = np.concatenate([np.zeros(0, np.int64), *hashes]), np.repeat(chosen, [*map(len, hashes)]).astype(int)
        terms, calls = np.unique(np.unique(self._calls[row] << 32 | each) & 0xFFFFFFFF, return_counts=True)
        return np.union1d(terms[calls >= FEWEST_CALLS], each[self._is_synthetic[row]])


def _loss(weights: Tree, batch: Tree) -> jax.Array:
    scores = batch["scores"] + corrections(weights, batch["features"])
    return -(batch["counts"].T * (batch["truth"] * jax.nn.log_softmax(scores)).sum(axis=-1)).mean()


def _train(examples: Arrays, rng: np.random.Generator) -> Arrays:
    def draw(name: str, shape: tuple[int, ...]) -> Floats:
        return (name != "out" and not name.endswith("bias")) * rng.normal(size=shape) / np.sqrt(shape[1])

    weights = {name: draw(name, shape).astype(np.float32) for name, shape in shapes(FOLDS).items()}
    descent, count = Descent(_loss, weights, LEARNING_RATE, WEIGHT_DECAY, MEMORY), len(examples["truth"])
    features = examples["features"].copy()
    features[rng.random(count) < NEW_SHARE, :SHORTLIST, OF_CONCEPT] = 0
    updates = min(max(PASSES * count // BATCH, LEAST_UPDATES), MOST_UPDATES)
    descent.fit(examples | {"features": features}, updates, BATCH, rng)
    return descent.weights


def _blend(scores: Floats, learned: Floats, truth: Floats, weights: Floats) -> Floats:
    """Calibrates on rows that the networks were not fitted to. With few of them it stays near the unfitted model."""
    usual = WordModel().blend

    def cost(blend: Floats) -> float:
        right = (truth * log_softmax(blended(blend, scores, learned), axis=1).clip(IMPOSSIBLE)).sum(axis=1)
        return float(np.sum(((blend - usual) / BLEND_DOUBT) ** 2) / 2 - weights @ right)

    return minimize(cost, usual, method="L-BFGS-B", bounds=[(0.1, 3), (0, 3)]).x
