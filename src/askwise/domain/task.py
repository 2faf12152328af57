"""What a user can be after: a row of one table."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from askwise.domain.option import AnyRow, Row
from askwise.domain.schema import TaskSpec
from askwise.domain.symbols import ANY, column_key
from askwise.domain.table import Query, Table
from askwise.domain.types import Scale


@dataclass(frozen=True)
class Task:
    """Its cells are as the table spells them. A `Catalogue` has them with calendar dates."""

    name: str
    spec: TaskSpec
    table: Table
    match: dict[str, str]  # role to column
    kept: Mapping[str, Sequence[str | None]]  # under the file's own names: the table's columns, its keys, and `keep`
    also_said: tuple[str, ...] = ()  # columns that only the `complete` sentence reads
    is_closed: bool = False  # no row is on offer. A table cannot be empty, so it has those of another time.
    is_backends: bool = False  # the rows are a backend's free ones, so a weekday means only the coming one

    @cached_property
    def columns(self) -> dict[str, str]:
        """Slot to column, for everything that the agent can tell about a row."""
        return self.match | {column: column for column in self.spec.tell if column not in self.match}

    @cached_property
    def spoken(self) -> dict[str, str]:
        """Slot to column, for everything that the agent ever says of a row."""
        return self.columns | {column: column for column in self.also_said}

    @cached_property
    def cells(self) -> dict[str, Sequence[str | None]]:
        """The column of each slot that is spoken."""
        columns = self.table.columns()
        return {slot: columns[column] for slot, column in self.spoken.items()}

    @cached_property
    def naming(self) -> str | None:
        """The column that names a row: the first that is told or, if none is, the first that `complete` reads."""
        return next((column for column in (*self.spec.tell, *self.also_said)[:1] if column not in self.match), None)

    @cached_property
    def twins(self) -> NDArray[np.intp] | None:
        """A number that rows share if nothing that is said tells them apart. None if no two do."""
        kinds, numbers = np.unique(self.table.codes(tuple(self.spoken.values())), axis=0, return_inverse=True)
        return numbers.ravel() if len(kinds) < len(self.table) else None

    @property
    def books(self) -> bool:
        """Whether it books, where no callback makes it."""
        return self.spec.makes_bookings()

    @property
    def capacity_column(self) -> str | None:
        return self.spec.capacity_column()

    @cached_property
    def capacities(self) -> NDArray[np.float64] | None:
        """How many places each row has, if that is limited. An empty cell is none."""
        if not (column := self.capacity_column):
            return np.full(len(self.table), float(self.spec.capacity)) if self.spec.capacity else None
        places = [Scale("number", []).place(value, date.min) or 0 for value in self.table.values(column)]
        return np.array([*places, 0])[self.table.code(column)]

    def places(self, values: Mapping[str, str]) -> int:
        """How many places a booking with these values takes."""
        count = Scale("number", []).place(values.get(self.spec.party or "", ""), date.min)
        return max(math.ceil(count or 1), 1)

    def by_slot(self, cells: AnyRow) -> dict[str, str]:
        """The cells of a row that are spoken and not empty."""
        found = self.by_column(cells, self.spoken.values())
        return {slot: found[column] for slot, column in self.spoken.items() if column in found}

    def by_column(self, cells: AnyRow, columns: Iterable[str]) -> dict[str, str]:
        """The cells of a row in some columns, as the domain names those, but for the empty ones."""
        given = {column_key(column): cell for column, cell in cells.items()}
        return {column: cell for column in columns if (cell := given.get(column_key(column)))}

    def query(self, known: Mapping[str, str]) -> Query:
        columns = self.columns
        return tuple([(columns[slot], value) for slot, value in known.items() if slot in columns and value != ANY])

    def value(self, row: int, slot: str) -> str | None:
        return self.cells[slot][row]

    def whole_row(self, row: int) -> Row:
        return {column: cells[row] for column, cells in self.kept.items()}
