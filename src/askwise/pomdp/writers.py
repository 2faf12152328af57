"""Writes models in Cassandra's format, and policies in APPL's."""

from collections.abc import Iterator, Sequence
from xml.sax.saxutils import quoteattr

import numpy as np

from askwise.pomdp.model import AlphaVectors, Names, Pomdp
from askwise.util.arrays import Floats


def cassandra_lines(pomdp: Pomdp, names: Names) -> Iterator[str]:
    """For a model with no visible part. Numbers read back exactly."""
    size = len(names.states)
    yield from (f"discount: {pomdp.discount!r}", "values: reward")
    yield from (f"{kind}: {' '.join(words)}" for kind, words in names._asdict().items())
    yield f"start: {_numbers(pomdp.start)}"
    for number, action in enumerate(names.actions):
        rows = slice(number * size, (number + 1) * size)
        transitions, seen = pomdp.transitions[rows].toarray(), pomdp.observations[rows].toarray()
        if pomdp.background:
            seen += np.outer(pomdp.background[0][number], pomdp.background[1][number])
        if np.array_equal(transitions, np.eye(size)):
            yield f"T: {action} identity"
        else:
            yield from _statements(f"T: {action}", transitions, names.states, names.states)
        yield from _statements(f"O: {action}", seen, names.states, names.observations)
        yield from _statements(f"R: {action}", pomdp.rewards[number][:, None], names.states, ["* : *"])


def _statements(head: str, matrix: Floats, rows: Sequence[str], columns: Sequence[str]) -> Iterator[str]:
    """The middle value of each column under a wildcard, and then the entries that differ from it."""
    usual = np.sort(matrix, axis=0)[len(matrix) // 2]
    for column in np.flatnonzero(usual).tolist():
        yield f"{head} : * : {columns[column]} {_numbers(usual[column : column + 1])}"
    for row, column in np.argwhere(matrix != usual).tolist():
        yield f"{head} : {rows[row]} : {columns[column]} {_numbers(matrix[row, column : column + 1])}"


def _numbers(values: Floats) -> str:
    """Without exponents, which the format's grammar does not have."""
    return " ".join(np.format_float_positional(value, trim="0") for value in values)


def policy_lines(policy: AlphaVectors, model_name: str) -> Iterator[str]:
    """APPL calls the visible state `obsValue`."""
    count, length = policy.vectors.shape
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield f'<Policy version="0.1" type="value" model={quoteattr(model_name)}>'
    yield f'<AlphaVector vectorLength="{length}" numObsValue="{policy.visible.max() + 1}" numVectors="{count}">'
    for vector, action, visible in zip(*policy, strict=True):
        yield f'<Vector action="{action}" obsValue="{visible}">{" ".join(map(repr, vector.tolist()))} </Vector>'
    yield "</AlphaVector> </Policy>"
