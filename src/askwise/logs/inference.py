"""Infers what was said in calls that have no true values, from confirmations, corrections and repeats.

Confidence is first taken to be roughly a chance of being right. The answers to verifies then bend that curve. Last, a
result that the next one repeats or confirms gains, and one that it contradicts loses, unless the goal has changed.
A word model's probabilities need no bending.

Repeats never bend the curve, and nothing is iterated: a contradiction cannot be told from a change of goal, so a model
that learns from its own guesses explains every error away as one, and gets worse with more calls.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from askwise.confirm.bins import log_odds, varies
from askwise.confirm.log import NO_CODE, NOTHING, UNKNOWN, UNPROMPTED, VERIFIED, YES_CODE, Log
from askwise.util.arrays import Flags, Floats, Ints
from askwise.util.streams import array_stream

# What calls without labels cannot show is assumed.
# The chance that a goal changes between two results. A fit assumes less than is usual, and so blames more on errors:
# that makes up for the confident errors that it cannot see.
CHANGE, CAUTIOUS_CHANGE = 0.55, 0.3
SAME_ERROR = 0.3  # that two errors in a row give the same value
YES_IF_RIGHT = 0.97  # that a yes is heard after a right value is verified
FLUKE = 0.03
READING_ODDS = 0.5  # a word model that had no labels is right more often than it says, by these log-odds
ENOUGH_ROWS, MAX_GUESSES = 30_000, 10
# The curve's intercept, its slope on the confidence's log-odds, the log-odds of its ceiling, and those of
# hearing a yes after a wrong value is verified.
_USUAL, _DOUBT = np.array([0.3, 0.7, 3.3, -0.5]), np.array([1, 0.3, 0.7, 0.7])


def with_inferred_labels(log: Log, for_fitting: bool) -> Log:
    """Labels are drawn from their posterior. For fitting, a small log gets several draws, to even out the luck."""
    if log.labelled.all():
        return log
    chances = _Chances(log, CAUTIOUS_CHANGE if for_fitting else CHANGE)
    guesses = min(-(-ENOUGH_ROWS // len(log)), MAX_GUESSES) if for_fitting else 1
    drawn = [chances.draw(array_stream("labels", guess)) for guess in range(guesses)]
    said, was_right = (np.concatenate(each) for each in zip(*drawn, strict=True))
    copies = log.select(np.tile(np.arange(len(log)), guesses))
    chain = copies.chain + np.arange(guesses).repeat(len(log)) * (log.chain.max() + 1)
    said, was_right = (
        np.where(copies.labelled, copies.said, said),
        np.where(copies.labelled, copies.was_right, was_right),
    )
    return replace(copies, chain=chain, said=said, was_right=was_right, weight=copies.weight / guesses)


class _Chances:
    def __init__(self, log: Log, change: float) -> None:
        self._log, self._change = log, change
        value, answer = log.heard >= 0, log.heard < NOTHING
        earlier = log.before(value)
        answer &= log.verifying == log.heard[earlier]
        self._later = later = np.flatnonzero((value | answer) & (earlier >= 0))
        self._earlier = earlier[later]
        self._agree = (log.heard[later] == log.heard[self._earlier]) | (log.heard[later] == YES_CODE)
        self._is_answer = answer[later]
        self._replies = (log.prompt == VERIFIED)[later] & (log.verifying[later] == log.heard[self._earlier])
        heard = log.confidence[log.heard != NOTHING]
        self._odds = np.nan_to_num(log_odds(log.confidence), nan=1.5) if varies(heard) else np.full(len(log), 1.5)
        from scipy.optimize import minimize  # slow to import, and most runs never need it

        self._curve = minimize(self._cost, _USUAL, method="L-BFGS-B").x

    def _right(self, curve: Floats, rows: Ints | slice) -> Floats:
        odds = self._odds[rows]
        bent = expit(curve[2]) * expit(curve[0] + curve[1] * odds)
        return np.where(self._log.is_read[rows], expit(odds + READING_ODDS), bent)

    def _cost(self, curve: Floats) -> float:
        yes = expit(curve[3]) + (YES_IF_RIGHT - expit(curve[3])) * self._right(curve, self._earlier[self._replies])
        strain = (curve - _USUAL) / _DOUBT
        return float(strain @ strain / 2 - np.log(np.where(self._agree[self._replies], yes, 1 - yes)).sum())

    def _pairs(self) -> Floats:
        """[first wrong or right, second wrong or right, pairs]: the chance that they agree or not, as they did."""
        change = np.where(self._log.is_read[self._later], CHANGE, self._change)
        stays, fluke = np.where(self._is_answer, 1 - FLUKE, 1 - change), np.full(len(self._later), FLUKE)
        agree = np.array([[stays * np.where(self._is_answer, 1, SAME_ERROR), fluke], [fluke, stays]])
        return np.where(self._agree, agree, 1 - agree)

    def draw(self, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """`said` and `was_right` for every row, by a few sweeps of Gibbs sampling over which results are right."""
        log, pairs, places = self._log, np.log(self._pairs()), np.arange(len(self._later))
        chance = self._right(self._curve, slice(None))
        odds, right = np.log(chance / (1 - chance)), rng.random(len(log)) < chance
        for _ in range(12):
            first, second = right[self._earlier].astype(int), right[self._later].astype(int)
            pull = np.bincount(self._earlier, pairs[1, second, places] - pairs[0, second, places], len(log)).astype(
                float
            )
            pull[self._later] += pairs[first, 1, places] - pairs[first, 0, places]
            right = np.where(rng.random(len(log)) < 0.5, rng.random(len(log)) < expit(odds + pull), right)
        return self._labels(right, rng)

    def _labels(self, right: Flags, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """A wrong result stands for a neighbour's value if that is right, and otherwise for one that others say."""
        log = self._log
        said = np.where(right, log.heard, NOTHING)
        for rows, others in (self._later, self._earlier), (self._earlier, self._later):
            borrow = ~right[rows] & right[others] & ~self._agree & ~self._is_answer
            said[rows[borrow]] = log.heard[others[borrow]]
        # What is left of the wrong results that nobody asked for was most likely not said at all.
        open_ = (
            (said == NOTHING)
            & (log.heard >= NOTHING)
            & (log.prompt != UNPROMPTED)
            & ~((log.prompt == VERIFIED) & (log.heard < 0))
        )
        for concept in range(len(log.concepts)):
            mine = log.concept == concept
            if len(pool := log.heard[mine & right & (log.heard >= 0)]):
                rows = np.flatnonzero(open_ & mine)
                for _ in range(5):
                    said[rows] = rng.choice(pool, len(rows))
                    rows = rows[said[rows] == log.heard[rows]]
                said[rows] = NOTHING
        answered = log.heard < NOTHING
        said[answered] = np.where(right, log.heard, YES_CODE + NO_CODE - log.heard)[answered]
        was_right = np.select([answered, said >= 0], [said == YES_CODE, said == log.verifying], UNKNOWN)
        return said, np.where(log.prompt == VERIFIED, was_right, UNKNOWN)
