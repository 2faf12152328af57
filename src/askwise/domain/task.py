"""What a user can be after: a row of one table."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.domain.hours import Hours
from askwise.domain.option import AnyRow, Row
from askwise.domain.schema import TaskSpec
from askwise.domain.symbols import ANY, column_key
from askwise.domain.table import Query, Table
from askwise.domain.types import Scale

_NUMBERS, _DAYS = Scale("number", []), Scale("date", [])


class Demand(NamedTuple):
    """What a user needs of a row, beside their wishes."""

    places: int = 1
    checkout: int | None = None  # the last day of a stay, as an ordinal


ONE_PLACE = Demand()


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
    hours: Hours | None = None  # if there is a row for each start that they allow
    plain: "Task | None" = None  # as its file has it, if rows were made of that for each day or start
    sources: NDArray[np.intp] | None = None  # and then for each row, the one of the file that it was made of

    @cached_property
    def columns(self) -> dict[str, str]:
        """Slot to column, for everything that the agent can tell about a row."""
        return self.match | {column: column for column in self._told if column not in self.match}

    @property
    def _told(self) -> list[str]:
        return [each for each in self.spec.told() if each in self.spec.tell or each not in self.match.values()]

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
        numbers = self.table.groups(self.spoken.values())
        return numbers if numbers.max() + 1 < len(numbers) else None

    @property
    def checkout(self) -> str | None:
        """The role of a stay's last day, which no row holds."""
        return self.spec.stay[1] if self.spec.stay else None

    @cached_property
    def price_slot(self) -> str | None:
        return next((slot for slot, column in self.spoken.items() if column == self.spec.price), None)

    @cached_property
    def demand_roles(self) -> tuple[str, ...]:
        """The roles that no row holds, but that bear on which rows can be had."""
        return tuple(filter(None, (self.checkout, self.spec.party)))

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
            capacity = self.spec.capacity or (self.spec.stay and not self.is_backends and "1")
            return np.full(len(self.table), float(capacity)) if capacity else None
        places = [_NUMBERS.place(value, date.min) or 0 for value in self.table.values(column)]
        return np.array([*places, 0])[self.table.code(column)]

    def places(self, values: Mapping[str, str]) -> int:
        """How many places a booking with these values takes."""
        count = _NUMBERS.place(values.get(self.spec.party or "", ""), date.min)
        return max(math.ceil(count or 1), 1)

    def demand(self, values: Mapping[str, str]) -> Demand:
        """What a booking with these values needs. Their dates are calendar dates."""
        last_day = _DAYS.place(values.get(self.checkout or "", ""), date.min)
        return Demand(self.places(values), None if last_day is None else int(last_day))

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

    def without(self, rows: Collection[int]) -> "Task":
        def rest(columns: Mapping[str, Sequence[str | None]]) -> dict[str, list[str | None]]:
            return {
                name: [cell for row, cell in enumerate(cells) if row not in rows] for name, cells in columns.items()
            }

        return replace(self, table=Table(rest(self.table.columns())), kept=rest(self.kept))

    def source_of(self, row: int) -> int:
        """The place in the file's rows of the one that a row is, or was made of."""
        return row if self.sources is None else int(self.sources[row])

    def whole_row(self, row: int) -> Row:
        return {column: cells[row] for column, cells in self.kept.items()}
