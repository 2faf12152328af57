"""SARSOP's inner loops, compiled by Numba.

A belief is sparse: ascending `states`, all with the same visible part, and their `chances`. An *edge* leads from a
belief through an action to the next belief, and is named by its key: visible state * observations + observation.
Alpha vectors are stored by state, as [states, capacity], so that one belief meets all of them in a contiguous sweep.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from askwise.util.arrays import Floats, Ints

NEGLIGIBLE = 1e-12  # an edge with a chance this small is rounding error
SAWTOOTH_CHANCE = 0.004  # rarer edges keep their upper bound until they are sampled


class Tables(NamedTuple):
    """A `Pomdp` as bare arrays. Without a background, `left` and `right` have no rows."""

    t_starts: Ints
    t_states: Ints
    t_chances: Floats
    o_starts: Ints
    o_seen: Ints
    o_chances: Floats
    left: Floats
    right: Floats
    rewards: Floats
    discount: float
    hidden: int


class Successors(NamedTuple):
    """Edge e has the unnormalised belief scales[e] * base, plus weights[i] at states[i] for each i in its span."""

    keys: Ints
    chances: Floats
    spans: Ints  # [edges, 2]
    states: Ints
    weights: Floats
    scales: Floats
    base_states: Ints
    base: Floats


class Edges(NamedTuple):
    """A node's edges. Those of its n-th action run from starts[n] to starts[n + 1]."""

    actions: Ints
    rewards: Floats
    starts: Ints
    chances: Floats
    lower: Floats
    upper: Floats
    q_upper: Floats  # by action
    points_seen: Ints  # by action: its edges have met the points before this one


class Points(NamedTuple):
    """The upper bound's beliefs. Point p is worth `gains[p]` more than its corners, which is 0 or less."""

    corners: Floats
    latest: Ints  # by visible state
    earlier: Ints  # the point before this one with the same visible state, or -1
    spans: Ints  # [points, 2] into `states` and `chances`
    gains: Floats
    states: Ints
    chances: Floats


@njit(cache=True)
def successors(m: Tables, states: Ints, chances: Floats, action: int) -> Successors:
    """The belief update, for every observation at once."""
    size, width = m.rewards.shape[1], m.right.shape[1]
    offset, low, high = action * size, size, 0
    for state in states:
        low = min(low, m.t_states[m.t_starts[offset + state]])
        high = max(high, m.t_states[m.t_starts[offset + state + 1] - 1] + 1)
    arriving = np.zeros(high - low)
    for i in range(len(states)):
        for t in range(m.t_starts[offset + states[i]], m.t_starts[offset + states[i] + 1]):
            arriving[m.t_states[t] - low] += chances[i] * m.t_chances[t]
    reached = np.flatnonzero(arriving) + low

    # A counting sort of the sparse entries by key.
    first_key = low // m.hidden * width
    ends = np.zeros(((high - 1) // m.hidden + 1) * width - first_key + 1, np.int64)
    for state in reached:
        key = state // m.hidden * width - first_key
        for o in range(m.o_starts[offset + state], m.o_starts[offset + state + 1]):
            ends[key + m.o_seen[o] + 1] += 1
    bounds = np.cumsum(ends)
    cursor, totals = bounds.copy(), np.zeros(len(ends) - 1)
    entry_states, weights = np.empty(bounds[-1], np.int64), np.empty(bounds[-1])
    for state in reached:
        first = state // m.hidden * width - first_key
        for o in range(m.o_starts[offset + state], m.o_starts[offset + state + 1]):
            key, weight = first + m.o_seen[o], arriving[state - low] * m.o_chances[o]
            entry_states[cursor[key]], weights[cursor[key]] = state, weight
            cursor[key] += 1
            totals[key] += weight

    base_states, base, scales = reached[:0], np.zeros(0), np.zeros(len(totals))
    if len(m.left):
        base_states, base, scales = reached, arriving[reached - low] * m.left[action][reached], m.right[action].copy()
        totals += scales * base.sum()
    keys = np.flatnonzero(totals > NEGLIGIBLE)
    spans = np.stack((bounds[keys], bounds[keys + 1]), axis=1)
    return Successors(keys + first_key, totals[keys], spans, entry_states, weights, scales[keys], base_states, base)


@njit(cache=True)
def _spread(after: Successors, edge: int, hidden: int, belief: Floats) -> None:
    """Write an edge's belief densely, by hidden state."""
    belief[:] = 0
    for i in range(len(after.base)):
        belief[after.base_states[i]] = after.scales[edge] * after.base[i] / after.chances[edge]
    for i in range(after.spans[edge, 0], after.spans[edge, 1]):
        belief[after.states[i] % hidden] += after.weights[i] / after.chances[edge]


@njit(cache=True)
def follow(m: Tables, states: Ints, chances: Floats, action: int, edge: int) -> tuple[Ints, Floats]:
    after, belief = successors(m, states, chances, action), np.empty(m.hidden)
    _spread(after, edge, m.hidden, belief)
    support = np.flatnonzero(belief > 0)
    return support + after.keys[edge] // m.right.shape[1] * m.hidden, belief[support]


@njit(cache=True, fastmath=True)
def _add_products(scores: Floats, vectors: Floats, states: Ints, weights: Floats) -> None:
    for i in range(len(states)):
        row, weight = vectors[states[i]], weights[i]
        for k in range(len(scores)):
            scores[k] += weight * row[k]


@njit(cache=True, fastmath=True)
def _first_best(scores: Floats) -> int:
    best, top = 0, scores[0]
    for k in range(1, len(scores)):
        if scores[k] > top:
            best, top = k, scores[k]
    return best


@njit(cache=True)
def best_vector(vectors: Floats, count: int, states: Ints, chances: Floats) -> tuple[int, float]:
    scores = np.zeros(count)
    _add_products(scores, vectors, states, chances)
    best = _first_best(scores)
    return best, scores[best]


@njit(cache=True, fastmath=True)
def _best_vectors(m: Tables, after: Successors, vectors: Floats, counts: Ints, values: Floats) -> Ints:
    """The best vector for each edge. Their values go into `values`."""
    best, room, base_scores = np.empty(len(after.keys), np.int64), np.empty(counts.max()), np.zeros(counts.max())
    _add_products(base_scores, vectors, after.base_states, after.base)
    for edge in range(len(best)):
        scores, scale = room[: counts[after.keys[edge] // m.right.shape[1]]], after.scales[edge]
        for k in range(len(scores)):
            scores[k] = scale * base_scores[k]
        first, last = after.spans[edge]
        _add_products(scores, vectors, after.states[first:last], after.weights[first:last])
        best[edge] = _first_best(scores)
        values[edge] = scores[best[edge]] / after.chances[edge]
    return best


@njit(cache=True)
def expand(m: Tables, states: Ints, chances: Floats, actions: Ints, q_first: Floats) -> Edges:
    """A node's edges, with the upper bounds that `q_first` [states, actions] gives."""
    afters = [successors(m, states, chances, action) for action in actions]
    starts = np.cumsum(np.array([0] + [len(after.keys) for after in afters]))
    count = len(actions)
    lower, upper, edge_chances = np.full(starts[-1], -np.inf), np.empty(starts[-1]), np.empty(starts[-1])
    rewards, counts = np.zeros(count), np.full(len(q_first) // m.hidden, q_first.shape[1])
    for n in range(count):
        edge_chances[starts[n] : starts[n + 1]] = afters[n].chances
        _best_vectors(m, afters[n], q_first, counts, upper[starts[n] : starts[n + 1]])
        for i in range(len(states)):
            rewards[n] += chances[i] * m.rewards[actions[n], states[i]]
    return Edges(actions, rewards, starts, edge_chances, lower, upper, np.zeros(count), np.zeros(count, np.int64))


@njit(cache=True)
def _q(m: Tables, edges: Edges, n: int, values: Floats) -> float:
    total = 0.0
    for edge in range(edges.starts[n], edges.starts[n + 1]):
        total += edges.chances[edge] * values[edge]
    return float(edges.rewards[n] + m.discount * total)


@njit(cache=True)
def _sawtooth(points: Points, visible: int, belief: Floats, since: int) -> float:
    """The upper bound that the corners give together with any one point, from `since` on."""
    offset, best, point = visible * len(belief), 0.0, points.latest[visible]
    while point >= since:
        gain, share = points.gains[point], 1.0
        for i in range(points.spans[point, 0], points.spans[point, 1]):
            if share * gain >= best:
                break
            if belief[points.states[i] - offset] < share * points.chances[i]:
                share = belief[points.states[i] - offset] / points.chances[i]
        best = min(best, share * gain)
        point = points.earlier[point]
    for state in range(len(belief)):
        best += belief[state] * points.corners[offset + state]
    return best


@njit(cache=True)
def back_up_upper(m: Tables, states: Ints, chances: Floats, edges: Edges, points: Points, known: int) -> int:
    """Tighten the edges of whichever action looks best, until one that is up to date does. Returns its place."""
    belief, fresh = np.empty(m.hidden), np.zeros(len(edges.actions), np.bool_)
    for n in range(len(edges.actions)):
        edges.q_upper[n] = _q(m, edges, n, edges.upper)
    n = _first_best(edges.q_upper)
    while not fresh[n]:
        after = successors(m, states, chances, edges.actions[n])
        upper = edges.upper[edges.starts[n] : edges.starts[n + 1]]
        for edge in range(len(upper)):
            if after.chances[edge] >= SAWTOOTH_CHANCE:
                _spread(after, edge, m.hidden, belief)
                visible = after.keys[edge] // m.right.shape[1]
                upper[edge] = min(upper[edge], _sawtooth(points, visible, belief, edges.points_seen[n]))
        edges.q_upper[n], edges.points_seen[n], fresh[n] = _q(m, edges, n, edges.upper), known, True
        n = _first_best(edges.q_upper)
    return n


@njit(cache=True)
def back_up_lower(
    m: Tables, states: Ints, chances: Floats, edges: Edges, vectors: Floats, counts: Ints, now: float
) -> tuple[float, int, Floats, Ints]:
    """The best value, its action, its new vector (empty if it does not beat `now`), and the vectors it goes on with.

    Those are given as [edges, 2], by visible state and number.
    """
    value, action, keys, chosen = -np.inf, 0, np.zeros(0, np.int64), np.zeros(0, np.int64)
    for n in np.argsort(-edges.q_upper, kind="mergesort"):
        if edges.q_upper[n] <= value:  # this action and the rest are proved no better
            break
        after = successors(m, states, chances, edges.actions[n])
        best = _best_vectors(m, after, vectors, counts, edges.lower[edges.starts[n] : edges.starts[n + 1]])
        q = _q(m, edges, n, edges.lower)
        if q > value:
            value, action, keys, chosen = q, edges.actions[n], after.keys, best
    size, width = m.rewards.shape[1], m.right.shape[1]
    used = np.stack((keys // width, chosen), axis=1)
    if value <= now + 1e-9 * (1 + abs(now)):
        return value, action, np.zeros(0), used

    # Any vector is sound after an observation that cannot happen here; one that suits a neighbour is a good guess.
    then = np.zeros((len(counts), width), np.int64)
    for edge in range(len(keys)):
        then[keys[edge] // width] = chosen[edge]
    for edge in range(len(keys)):
        then[keys[edge] // width, keys[edge] % width] = chosen[edge]
    first, offset, future = states[0] // m.hidden * m.hidden, action * size, np.full(size, np.nan)
    vector = m.rewards[action, first : first + m.hidden].copy()
    for hidden in range(m.hidden):
        for t in range(m.t_starts[offset + first + hidden], m.t_starts[offset + first + hidden + 1]):
            state = m.t_states[t]
            if np.isnan(future[state]):
                row, choice, total = vectors[state], then[state // m.hidden], 0.0
                for o in range(m.o_starts[offset + state], m.o_starts[offset + state + 1]):
                    total += m.o_chances[o] * row[choice[m.o_seen[o]]]
                for seen in range(width if len(m.left) else 0):
                    total += m.left[action, state] * m.right[action, seen] * row[choice[seen]]
                future[state] = total
            vector[hidden] += m.discount * m.t_chances[t] * future[state]
    return value, action, vector, used
