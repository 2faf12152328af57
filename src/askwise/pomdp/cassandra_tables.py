"""Collects the statements of a `.pomdp` file, in which later ones override earlier ones, into sparse tables."""

from array import array
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from askwise.pomdp.model import MAX_ENTRIES, check_entries
from askwise.util.arrays import Floats, Ints

Index = int | None  # None is the wildcard
Place = Callable[[int], str]  # from a position in the file


class ProbabilityTable:
    """T or O. Entries are logged with the position of their statement, and sorted out once at the end."""

    def __init__(self, actions: int, states: int, columns: int, place: Place) -> None:
        self._actions, self._states, self.columns, self._place = actions, states, columns, place
        self._cells, self._values, self._positions = array("q"), array("d"), array("q")
        self._cleared = np.zeros(actions * states, np.int64)  # entries before this position are void
        self._work = 0

    def rows(self, action: Index, state: Index) -> Ints:
        actions = np.arange(self._actions) if action is None else np.array([action])
        states = np.arange(self._states) if state is None else np.array([state])
        return (actions[:, None] * self._states + states).ravel()

    def set_entry(self, action: Index, state: Index, column: int, value: float, position: int) -> None:
        if action is None or state is None:
            self._log(self.rows(action, state), np.array([column]), np.array([value]), position)
        else:
            self._cells.append((action * self._states + state) * self.columns + column)
            self._values.append(value)
            self._positions.append(position)

    def set_rows(self, action: Index, state: Index, row: Floats, position: int) -> None:
        rows = self.rows(action, state)
        self._cleared[rows] = position
        self._log(rows, np.flatnonzero(row), row[row != 0], position)

    def set_matrix(self, action: Index, matrix: csr_array, position: int) -> None:
        self._cleared[self.rows(action, None)] = position
        entries = matrix.tocoo()
        self._log(
            self.rows(action, 0), entries.row.astype(np.int64) * self.columns + entries.col, entries.data, position
        )

    def _log(self, rows: Ints, offsets: Ints, values: Floats, position: int) -> None:
        self._work += len(rows) * max(len(offsets), 1)
        if self._work > MAX_ENTRIES:
            check_entries(self._work, self._place(position))
        self._cells.frombytes((rows[:, None] * self.columns + offsets).tobytes())
        self._values.frombytes(np.tile(values, len(rows)).tobytes())
        self._positions.frombytes(np.full(len(rows) * len(offsets), position, np.int64).tobytes())

    def last_set(self, row: int) -> int:
        """The position of the last statement about a row, or 0."""
        positions = np.array(self._positions)[np.array(self._cells) // self.columns == row]
        return int(positions.max(initial=self._cleared[row]))

    def matrix(self) -> csr_array:
        cells, latest = np.unique(np.array(self._cells)[::-1], return_index=True)
        values, positions = np.array(self._values)[::-1][latest], np.array(self._positions)[::-1][latest]
        rows, columns = np.divmod(cells, self.columns)
        kept = (positions >= self._cleared[rows]) & (values > 0)
        return csr_array((values[kept], (rows[kept], columns[kept])), shape=(len(self._cleared), self.columns))


class Reward(NamedTuple):
    action: Index
    state: Index
    next_state: Index
    observation: Index
    values: Floats  # [next states or 1, observations or 1]
    position: int


def expected_rewards(statements: list[Reward], transitions: csr_array, observations: csr_array, place: Place) -> Floats:
    """[actions, states]. R(a, s, s', z) is only ever laid out for the outcomes that can happen."""
    states = transitions.shape[1]
    actions = transitions.shape[0] // states
    outcomes = transitions.tocoo()
    rows, next_states, chances = outcomes.row.astype(np.int64), outcomes.col, outcomes.data
    seen = np.zeros_like(next_states)
    if by_observation := [each for each in statements if each.observation is not None or each.values.shape[1] > 1]:
        arrivals = rows // states * states + next_states
        check_entries(int(np.diff(observations.indptr)[arrivals].sum()), place(by_observation[0].position))
        joint = observations[arrivals].tocoo()
        rows, next_states, chances, seen = (
            rows[joint.row],
            next_states[joint.row],
            chances[joint.row] * joint.data,
            joint.col,
        )
    bounds, rewards, work = np.searchsorted(rows, np.arange(actions * states + 1)), np.zeros(len(rows)), 0
    for statement in statements:
        for action in range(actions) if statement.action is None else [statement.action]:
            first = action * states + (statement.state or 0)
            span = slice(bounds[first], bounds[first + (states if statement.state is None else 1)])
            work += (span.stop - span.start) // 100 + 1  # a cheap pass, so it counts for little
            if work > MAX_ENTRIES:
                check_entries(work, place(statement.position))
            hit = np.ones(span.stop - span.start, bool)
            for index, found in (statement.next_state, next_states), (statement.observation, seen):
                if index is not None:
                    hit &= found[span] == index
            height, width = statement.values.shape
            rewards[span][hit] = statement.values[next_states[span][hit] % height, seen[span][hit] % width]
    return np.bincount(rows, chances * rewards, actions * states).astype(np.float64).reshape(actions, states)
