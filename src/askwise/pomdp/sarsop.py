"""SARSOP (Kurniawati, Hsu and Lee, 2008): sample beliefs that a good policy reaches, back up, prune."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from askwise.pomdp import kernels
from askwise.pomdp.bounds import LowerBound, UpperBound, blind, informed
from askwise.pomdp.model import AlphaVectors, Pomdp
from askwise.util.arrays import Floats, Ints

TRIAL_GAP = 0.5  # a trial aims to shrink the gap at the start to this share
MAX_DEPTH = 1000
Shortlist = Callable[[Ints, Floats], Ints]


class Solution(NamedTuple):
    policy: AlphaVectors
    lower: float
    upper: float
    backups: int
    seconds: float


@dataclass(slots=True, eq=False)
class _Node:
    states: Ints
    chances: Floats
    edges: kernels.Edges
    lower: float = -math.inf
    upper: float = math.inf
    promising: int = 0  # the place in `edges` of the action with the best upper bound
    point: int | None = None
    uses: Ints = field(default_factory=lambda: np.zeros((0, 2), np.int64))  # the vectors its best action goes on with
    children: dict[int, "_Node"] = field(default_factory=dict)


def solve(
    pomdp: Pomdp,
    *,
    precision: float = 1e-3,
    backups: float = math.inf,
    seconds: float = math.inf,
    first_vectors: AlphaVectors | None = None,
    shortlist: Shortlist | None = None,
    should_stop: Callable[[float, float], bool] = lambda lower, upper: False,
) -> Solution:
    """Stop at a gap of `precision`, after so many backups or CPU seconds, or when `should_stop` says so.

    `first_vectors` must be the values of real policies. With a `shortlist` of the actions to try at a belief, the
    search says nothing about the other actions, so the upper bound that is reported is the initial one.
    """
    compile_kernels()
    started = time.process_time()
    search = _Search(pomdp, first_vectors or blind(pomdp), shortlist)

    def out_of_budget() -> bool:
        return search.backups >= backups or time.process_time() - started >= seconds

    lower, upper = search.bounds()
    while upper - lower > precision and not out_of_budget() and not should_stop(lower, upper):
        path = search.sample(TRIAL_GAP * (upper - lower), out_of_budget)
        search.back_up_path(path)
        search.prune()
        lower, upper = search.bounds()
    upper = max(search.initial_upper if shortlist else upper, lower)  # rounding can cross bounds that have met
    return Solution(search.lower.policy(), lower, upper, search.backups, time.process_time() - started)


class _Search:
    def __init__(self, pomdp: Pomdp, first_vectors: AlphaVectors, shortlist: Shortlist | None) -> None:
        self._tables, self._q_first = _tables(pomdp), informed(pomdp)
        self._shortlist, self._actions = shortlist, np.arange(len(pomdp.rewards))
        self.lower, self._upper = LowerBound(pomdp, first_vectors), UpperBound(pomdp, self._q_first.max(axis=1))
        self._nodes: dict[bytes, _Node] = {}
        self._rng = np.random.default_rng(0)
        self.backups, self._prune_at = 0, int(self.lower.counts.sum()) + 50
        # The visible part of the first state is seen, so each has a root of its own.
        shares = pomdp.start.reshape(-1, pomdp.hidden)
        self._weights, self._roots = shares.sum(axis=1)[shares.any(axis=1)], []
        for visible in np.flatnonzero(shares.any(axis=1)):
            states = np.flatnonzero(shares[visible]) + visible * pomdp.hidden
            self._roots.append(self._node(states, pomdp.start[states] / pomdp.start[states].sum()))
        self.initial_upper = float((shares[:, None] @ self._q_first.reshape(*shares.shape, -1)).max(axis=2).sum())

    def bounds(self) -> tuple[float, float]:
        lower, upper = self._weights @ [(root.lower, root.upper) for root in self._roots]
        return float(lower), float(upper)

    def sample(self, gap: float, out_of_budget: Callable[[], bool]) -> list[tuple[_Node, int]]:
        """Go down by the action with the best upper bound, until a node is known well enough for the start's sake."""
        node = self._roots[self._draw(self._weights * [root.upper - root.lower for root in self._roots])]
        discount, path = self._tables.discount, []
        target = -math.inf  # an upper bound this low here would bring the start's gap within `gap`
        while True:
            edges, n = node.edges, node.promising
            span = slice(edges.starts[n], edges.starts[n + 1])
            edge = span.start + self._draw(edges.chances[span] * (edges.upper[span] - edges.lower[span]))
            path.append((node, edge))
            target = max(target, node.lower + gap)
            target = edges.upper[edge] - (node.upper - target) / (discount * edges.chances[edge])
            gap /= discount
            if edge in node.children:
                node = node.children[edge]
                self._back_up(node)
            else:
                belief = kernels.follow(self._tables, node.states, node.chances, edges.actions[n], edge - span.start)
                node = node.children.setdefault(edge, self._node(*belief))
            if node.upper <= max(target, node.lower + gap) or len(path) == MAX_DEPTH or out_of_budget():
                return path

    def back_up_path(self, path: list[tuple[_Node, int]]) -> None:
        for node, edge in reversed(path):
            node.edges.upper[edge] = min(node.edges.upper[edge], node.children[edge].upper)
            self._back_up(node)

    def prune(self) -> None:
        if self.lower.counts.sum() >= self._prune_at:
            nodes = self._nodes.values()
            self.lower.prune(((node.states, node.chances) for node in nodes), [node.uses for node in nodes])
            self._prune_at = int(1.3 * self.lower.counts.sum()) + 50

    def _draw(self, weights: Floats) -> int:
        totals = np.maximum(weights, 0).cumsum()
        return int(totals.searchsorted(self._rng.random() * totals[-1]))

    def _node(self, states: Ints, chances: Floats) -> _Node:
        """The node of a belief, freshly backed up. Paths that reach the same belief share it."""
        key = states.tobytes() + chances.round(13).tobytes()
        if key not in self._nodes:
            actions = self._shortlist(states, chances) if self._shortlist else self._actions
            self._nodes[key] = _Node(
                states, chances, kernels.expand(self._tables, states, chances, actions, self._q_first)
            )
        self._back_up(self._nodes[key])
        return self._nodes[key]

    def _back_up(self, node: _Node) -> None:
        lower, upper, belief = self.lower, self._upper, (self._tables, node.states, node.chances, node.edges)
        node.promising = kernels.back_up_upper(*belief, upper.points, upper.count)
        if (value := float(node.edges.q_upper[node.promising])) < node.upper:
            node.upper, node.point = value, upper.add(node.states, node.chances, value, node.point)
        now = lower.best(node.states, node.chances)[1]
        value, action, vector, node.uses = kernels.back_up_lower(*belief, lower.vectors, lower.counts, now)
        if len(vector):
            lower.add(vector, action, node.states[0] // self._tables.hidden)
        node.lower = value if len(vector) else now
        self.backups += 1


def _tables(pomdp: Pomdp) -> kernels.Tables:
    def arrays(matrix: csr_array) -> tuple[Ints, Ints, Floats]:
        matrix = matrix.sorted_indices()
        return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data.astype(np.float64)

    left, right = pomdp.background or (np.zeros((0, 0)), np.zeros((0, pomdp.observations.shape[1])))
    left, right, rewards = (np.array(array, np.float64, order="C") for array in (left, right, pomdp.rewards))
    moves, sights = arrays(pomdp.transitions), arrays(pomdp.observations)
    return kernels.Tables(*moves, *sights, left, right, rewards, float(pomdp.discount), pomdp.hidden)


def compile_kernels() -> None:
    """Run every kernel once on a model of one state, so that compiling is not charged to a time limit."""
    one = csr_array(np.ones((1, 1)))
    pomdp = Pomdp(0.5, np.ones(1), one, one, np.ones((1, 1)), hidden=1)
    _Search(pomdp, blind(pomdp), None).sample(1, lambda: True)
