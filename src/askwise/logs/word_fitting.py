"""Trains a word model on a log of a recogniser's words.

The calls are split into folds. Each row's features come from the other folds' associations, and one network is trained
without each fold. So every row is also read as if it were new, which the calibration and the beliefs are fitted to.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import jax
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from askwise.confirm.log import NO_CODE, NOTHING, YES_CODE, Log
from askwise.domain.symbols import fold
from askwise.logs.word_turns import WordedTurn, associations, logged_turns, usual_turns
from askwise.logs.words import Worded
from askwise.nlu.word_model import WordModel, as_reading, blended, corrections, shapes
from askwise.nlu.word_model.candidates import (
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
    candidates,
)
from askwise.nlu.word_model.vocabulary import Synonyms
from askwise.util.arrays import Floats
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


def fit_words(log: Log, kept: Mapping[int, Sequence[str]], synonyms: Synonyms) -> tuple[WordModel, Log]:
    """The model, and the log as it reads it. `kept` has the concepts to read, with the values that may be stored."""
    worded, unfitted = Worded(log, synonyms, kept), WordModel(synonyms=synonyms)
    logged = logged_turns(worded, unfitted)
    turns, rng = [*logged, *usual_turns(logged)], array_stream("word model")
    storable = {log.concepts[concept]: {*map(fold, values)} for concept, values in kept.items()}
    calls, weights = np.array([turn.call for turn in turns]), np.array([turn.weight for turn in turns])
    folds = (rng.permutation(calls.max() + 1) % FOLDS)[calls]

    features, scores = np.zeros((len(turns), CANDIDATES, FEATURES), np.float32), np.zeros((len(turns), CANDIDATES))
    shortlists, truth = [list[int]() for _ in turns], np.zeros(scores.shape)
    for held_out in range(FOLDS):
        tables = associations([*compress(turns, folds != held_out)], storable)
        for at in np.flatnonzero(folds == held_out).tolist():
            turn = turns[at]
            found = candidates(turn.vocabulary, turn.words, turn.question, tables)
            shortlists[at], features[at], scores[at] = found
            truth[at] = _truth(found, turn)

    counts = (folds[:, None] != np.arange(FOLDS)) * weights[:, None]
    examples = {"features": features, "scores": scores.astype(np.float32), "truth": truth, "counts": counts}
    networks, learned = _train(examples, rng), np.zeros(scores.shape)
    for start in range(0, len(turns), 2000):
        some = slice(start, start + 2000)
        learned[some] = corrections(networks, features[some])[folds[some], np.arange(len(folds[some]))]
    blend = _blend(scores, learned, truth, weights)
    chances = softmax(blended(blend, scores, learned), axis=1)
    readings = map(as_reading, map(worded.vocabulary, worded.rows), shortlists, chances)
    model = replace(unfitted, weights=networks, blend=blend, tables=associations(turns, storable))
    return model, worded.with_readings(readings)


def _truth(found: Candidates, turn: WordedTurn) -> Floats:
    """The chance of each candidate. What is not trusted to the outcome is left to the unfitted model."""
    at = found.places.index(turn.meant) if turn.meant in found.places else _FIXED_AT.get(turn.meant, OTHER_AT)
    chances = np.exp(found.scores)
    chances[[place for place, value in enumerate(found.places) if value == turn.denied]] *= DESPITE_A_NO
    chances *= (1 - turn.trust) / chances.sum()
    chances[at if found.scores[at] > IMPOSSIBLE else NOTHING_AT] += turn.trust  # a yes to no question says nothing
    return np.where(found.scores > IMPOSSIBLE, chances, 0)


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
