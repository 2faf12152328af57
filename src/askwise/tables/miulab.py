"""Reads the MiuLab benchmark's files. Values are kept exactly, with their stray spaces and empty strings."""

import io
import pickle
from typing import Any, NamedTuple, NoReturn

from askwise.domain.goal import Goal
from askwise.domain.table import Table
from askwise.tables.datasets import MIULAB
from askwise.util.errors import AskwiseError


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise AskwiseError(f"The pickle asks for {module}.{name}, but only plain containers are read.")


def read_plain_pickle(content: bytes) -> Any:
    """Read a Python 2 text pickle with Windows line ends. Without classes or functions it can run no code."""
    return _PlainUnpickler(io.BytesIO(content.replace(b"\r\n", b"\n")), encoding="utf-8").load()


class Benchmark(NamedTuple):
    table: Table
    goals: tuple[Goal, ...]
    values: dict[str, list[str]]
    files: dict[str, bytes]


def read_benchmark(columns: list[str]) -> Benchmark:
    files = MIULAB.read()
    rows, goals, values = map(read_plain_pickle, files.values())
    for goal in goals:  # an agent must be able to believe whatever a user can say
        for role, value in goal["inform_slots"].items():
            if value not in values[role]:
                values[role].append(value)
    return Benchmark(
        Table({column: [rows[row].get(column) for row in sorted(rows)] for column in columns}),
        tuple(Goal(goal["inform_slots"], tuple(goal["request_slots"])) for goal in goals),
        values,
        files,
    )
