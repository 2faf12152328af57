"""SARSOP's two bounds on the optimal value: alpha vectors from below, and belief points from above."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from askwise.pomdp.kernels import Points, best_vector
from askwise.pomdp.model import AlphaVectors, Pomdp
from askwise.util.arrays import Floats, Ints

_SWEEP_BUDGET = 300_000_000  # multiplications for an initial bound
_MOST_ENTRIES = 300_000  # of moves with their observations, for the informed bound


def _iterate(pomdp: Pomdp, ahead: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
    """Value iteration on [actions, states]. Returns the values and their last change times discount / (1 - discount).

    Adding the least or the greatest of those changes gives a true bound, however early the iteration stops.
    """
    values = np.zeros_like(pomdp.rewards)
    for _ in range(min(_SWEEP_BUDGET // pomdp.transitions.nnz + 1, 20_000)):
        values, before = pomdp.rewards + pomdp.discount * ahead(values).reshape(values.shape), values
        slack = (values - before) * pomdp.discount / (1 - pomdp.discount)
        if np.ptp(slack) < 1e-5:
            break
    return values, slack


def fully_observed(pomdp: Pomdp) -> Floats:
    """Q [states, actions] if every later state could be seen, which no policy beats."""
    values, slack = _iterate(pomdp, lambda values: pomdp.transitions @ values.max(axis=0))
    return np.ascontiguousarray((values + slack.max()).T)


def informed(pomdp: Pomdp) -> Floats:
    """Hauskrecht's fast informed bound, as Q [states, actions]: a state is seen only one step late.

    Each sweep from full observability is a bound too. Where all moves are certain, the two are the same.
    """
    q, moves, states = fully_observed(pomdp), pomdp.transitions.tocoo(), len(pomdp.start)
    arrivals = moves.row // states * states + moves.col
    entries = int(np.diff(pomdp.observations.indptr)[arrivals].sum())
    if moves.nnz == moves.shape[0] or pomdp.background or entries > _MOST_ENTRIES:
        return q
    sights = pomdp.observations[arrivals].tocoo()  # a row for each move
    rows, reached = moves.row[sights.row], moves.col[sights.row]
    keys = np.stack([rows, reached // pomdp.hidden, sights.col])
    distinct, outcomes = np.unique(keys, axis=1, return_inverse=True)
    chances = csr_array((moves.data[sights.row] * sights.data, (outcomes, reached)), (distinct.shape[1], states))
    for _ in range(_SWEEP_BUDGET // (entries * q.shape[1])):
        ahead = np.bincount(distinct[0], (chances @ q).max(axis=1), moves.shape[0]).reshape(-1, states)
        q, before = np.minimum(q, (pomdp.rewards + pomdp.discount * ahead).T), q
        if (before - q).max() < 1e-5:
            break
    return np.ascontiguousarray(q)


def blind(pomdp: Pomdp) -> AlphaVectors:
    """The value of repeating each action for ever."""
    actions, states = pomdp.rewards.shape
    moves = pomdp.transitions.tocoo()
    same_action = csr_array(
        (moves.data, (moves.row, moves.row // states * states + moves.col)), (actions * states,) * 2
    )
    values, slack = _iterate(pomdp, lambda values: same_action @ values.ravel())
    vectors, visible = values + slack.min(axis=1, keepdims=True), states // pomdp.hidden
    return AlphaVectors(
        vectors.reshape(-1, pomdp.hidden), np.arange(actions).repeat(visible), np.tile(np.arange(visible), actions)
    )


def _with_room(array: NDArray[Any], needed: int, axis: int = 0) -> NDArray[Any]:
    if needed <= array.shape[axis]:
        return array
    return np.pad(
        array, [(0, needed // 2 + needed - size + 1 if n == axis else 0) for n, size in enumerate(array.shape)]
    )


class LowerBound:
    """The first vectors are never pruned: they cover the beliefs that sampling has not reached."""

    def __init__(self, pomdp: Pomdp, first: AlphaVectors) -> None:
        self._hidden, states = pomdp.hidden, len(pomdp.start)
        self.counts = np.zeros(states // pomdp.hidden, np.int64)
        room = np.bincount(first.visible).max() + 1
        self.vectors, self._actions = np.zeros((states, room)), np.zeros((len(self.counts), room), np.int64)
        for vector, action, visible in zip(*first, strict=True):
            self.add(vector, action, visible)
        self._first = self.counts.copy()

    def add(self, vector: Floats, action: int, visible: int) -> None:
        number = self.counts[visible]
        self.vectors, self._actions = _with_room(self.vectors, number + 1, 1), _with_room(self._actions, number + 1, 1)
        self._block(visible)[:, number], self._actions[visible, number] = vector, action
        self.counts[visible] += 1

    def best(self, states: Ints, chances: Floats) -> tuple[int, float]:
        return best_vector(self.vectors, self.counts[states[0] // self._hidden], states, chances)

    def prune(self, beliefs: Iterable[tuple[Ints, Floats]], in_use: list[Ints]) -> None:
        """Keep what is best at a belief, and what is `in_use`: arrays of (visible state, number), renumbered here."""
        keep = np.arange(self.vectors.shape[1]) < self._first[:, None]
        for states, chances in beliefs:
            keep[states[0] // self._hidden, self.best(states, chances)[0]] = True
        keep[*np.concatenate(in_use).T] = True
        numbers, self.counts = keep.cumsum(axis=1) - 1, keep.sum(axis=1)
        for used in in_use:
            used[:, 1] = numbers[used[:, 0], used[:, 1]]
        for visible, (kept, count) in enumerate(zip(keep, self.counts, strict=True)):
            self._block(visible)[:, :count] = self._block(visible)[:, kept]
            self._actions[visible, :count] = self._actions[visible, kept]

    def policy(self) -> AlphaVectors:
        vectors = np.concatenate([self._block(visible)[:, :count].T for visible, count in enumerate(self.counts)])
        filled = np.arange(self.vectors.shape[1]) < self.counts[:, None]
        return AlphaVectors(np.ascontiguousarray(vectors), self._actions[filled], np.nonzero(filled)[0])

    def _block(self, visible: int) -> Floats:
        return self.vectors[visible * self._hidden : (visible + 1) * self._hidden]


class UpperBound:
    """Points are only ever appended, so an edge needs to meet just those that came since it last looked."""

    def __init__(self, pomdp: Pomdp, corners: Floats) -> None:
        self._hidden, self.count, self._stored = pomdp.hidden, 0, 0
        none = np.zeros(0, np.int64)
        latest = np.full(len(corners) // pomdp.hidden, -1)
        self.points = Points(corners, latest, none, np.zeros((0, 2), np.int64), np.zeros(0), none, np.zeros(0))

    def add(self, states: Ints, chances: Floats, value: float, replaces: int | None) -> int:
        points, point, visible = self.points, self.count, states[0] // self._hidden
        if point == len(points.gains) or self._stored + len(states) > len(points.states):
            by_point = (_with_room(array, point + 1) for array in (points.earlier, points.spans, points.gains))
            stored = (_with_room(array, self._stored + len(states)) for array in (points.states, points.chances))
            points = self.points = Points(points.corners, points.latest, *by_point, *stored)
        if replaces is None:
            span = slice(self._stored, self._stored + len(states))
            order = np.argsort(-chances, kind="stable")  # likely states rule a point out soonest
            points.states[span], points.chances[span] = states[order], chances[order]
            points.spans[point], self._stored = (span.start, span.stop), span.stop
        else:
            points.spans[point], points.gains[replaces] = points.spans[replaces], 0
        points.gains[point] = min(value - float(points.corners[states] @ chances), 0)
        points.earlier[point], points.latest[visible] = points.latest[visible], point
        self.count += 1
        return point
