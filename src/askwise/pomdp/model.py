"""A discrete POMDP, and a policy for one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from askwise.util.arrays import Floats, Ints
from askwise.util.errors import AskwiseError

MAX_MEGABYTES = 200
MAX_ROWS = 10_000_000  # actions times states
MAX_OBSERVATIONS = 1_000_000
MAX_ENTRIES = 30_000_000  # of any one table, once wildcards are expanded
MAX_REWARD = 1e12
TOLERANCE = 1e-3  # files round their probabilities; a row that totals 1 within this is rescaled


@dataclass(frozen=True)
class Pomdp:
    """Row `action * states + state` of each matrix belongs to that action and state.

    The agent sees a state's *visible* part, `state // hidden`; in a plain POMDP, `hidden` is the number of states.
    """

    discount: float
    start: Floats  # [states]
    transitions: csr_array  # [actions * states, next states]
    observations: csr_array  # [actions * next states, observations]
    rewards: Floats  # [actions, states]
    hidden: int
    # A dense part of the observations, of rank one: left[action, next state] * right[action, observation] is added.
    background: tuple[Floats, Floats] | None = None


class Names(NamedTuple):
    states: Sequence[str]
    actions: Sequence[str]
    observations: Sequence[str]


class AlphaVectors(NamedTuple):
    """At a belief, take the action of the vector with the best inner product. That product is a lower bound."""

    vectors: Floats  # [vectors, hidden]
    actions: Ints
    visible: Ints  # the visible state that each vector is for


def check_discount(discount: float, place: str) -> None:
    if not 0 <= discount < 1:
        raise AskwiseError(
            f"{place}: the discount is {discount:g}, but values are only bounded for one from 0 up to, and not "
            "including, 1. Use 0.99 or the like."
        )


def check_size(states: int, actions: int, observations: int, place: str) -> None:
    if states * actions > MAX_ROWS or observations > MAX_OBSERVATIONS:
        raise AskwiseError(
            f"{place}: the model is over the limit of {MAX_ROWS:,} pairs of state and action, "
            f"or of {MAX_OBSERVATIONS:,} observations. Make it smaller."
        )


def check_entries(entries: int, place: str) -> None:
    if entries > MAX_ENTRIES:
        raise AskwiseError(
            f"{place}: this expands to over the limit of {MAX_ENTRIES:,} entries. Make the model sparser."
        )


def first_improper_row(matrix: Any) -> tuple[int, float] | None:
    """The first row that is not a probability distribution, and its total."""
    totals = matrix.sum(axis=1)
    wrong = np.flatnonzero(np.abs(totals - 1) > TOLERANCE)
    return (int(wrong[0]), float(totals[wrong[0]])) if len(wrong) else None


def normalised(matrix: Any) -> csr_array:
    return csr_array(diags_array(1 / matrix.sum(axis=1)) @ csr_array(matrix))
