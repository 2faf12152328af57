"""Finds a row again by its cells, in a table that may have been edited, sorted or replaced since."""

import math
from collections.abc import Hashable, Mapping
from datetime import date
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING

from askwise.domain.symbols import column_key, fold
from askwise.domain.types import Scale

if TYPE_CHECKING:
    from askwise.domain.domain import Task

Cells = Mapping[str, str | None]  # by column
_DAYS = "date", "weekday"
_WHEN = *_DAYS, "time"


class RowFinder:
    """A row is known by when it is, what it is called, and what it is searched by. Its price and its id may change."""

    def __init__(self, task: "Task", scales: Mapping[str, Scale]) -> None:
        self._task, self._scales = task, {slot: scales[slot] for slot in task.spoken if slot in scales}
        types = {slot: scale.type for slot, scale in self._scales.items()}
        self._day_slot = next((slot for type in _DAYS for slot in types if types[slot] == type), None)
        self._slots = [
            slot
            for slot, column in task.spoken.items()
            if (slot in task.match or slot == task.naming or types.get(slot) in _WHEN)
            and types.get(slot) != "money"
            and column != task.capacity_column
        ]
        self._spellings = lru_cache(2 * len(self._slots))(self._spell)

    def __reduce__(self) -> tuple[type["RowFinder"], tuple["Task", Mapping[str, Scale]]]:
        """For process pools. The cache stays behind."""
        return RowFinder, (self._task, self._scales)

    def rows(self, cells: Cells, said_on: date, today: date) -> list[int]:
        """The likeliest first. `Monday` and `tomorrow` are the days that they were on the day they were `said_on`."""
        return self._rows(cells, said_on, today, None)

    def clashes(self, cells: Cells, said_on: date, today: date) -> list[int]:
        """Rows at the same time that differ in just one of several things, such as a doctor's in another room."""
        others = [slot for slot in self._slots if slot not in self._scales or self._scales[slot].type not in _WHEN]
        has_time = len(others) < len(self._slots)
        return [
            row for slot in others if has_time and len(others) > 1 for row in self._rows(cells, said_on, today, slot)
        ]

    def _rows(self, cells: Cells, said_on: date, today: date, ignored: str | None) -> list[int]:
        task, given, choices = self._task, self._task.by_slot(cells), []
        for slot in self._slots:
            if slot != ignored and (value := given.get(slot)):
                found = self._spellings(slot, today).get(self._key(slot, value, said_on), ())
                choices.append([(task.spoken[slot], spelling) for spelling in found])
        rows = [row for query in product(*choices) for row in task.table.find(query).tolist()] if choices else []
        named = {column_key(column): cell for column, cell in cells.items()}
        others = [(column, named[key]) for name, column in task.kept.items() if (key := column_key(name)) in named]
        return sorted(rows, key=lambda row: sum(column[row] != cell for column, cell in others))

    def last_day(self, cells: Cells, said_on: date) -> int | None:
        """As an ordinal, if the row has a day."""
        value = self._task.by_slot(cells).get(self._day_slot or "")
        day = self._scales[self._day_slot].day(value, said_on) if self._day_slot and value else None
        return None if day is None else math.floor(day)

    def _key(self, slot: str, value: str, today: date) -> Hashable:
        if not (scale := self._scales.get(slot)):
            return fold(value)
        place = scale.day(value, today) if scale.type in _DAYS else scale.place(value, today)
        return scale.key(value) if place is None or scale.type == "number" else round(place, 5)

    def _spell(self, slot: str, today: date) -> dict[Hashable, list[str]]:
        spellings: dict[Hashable, list[str]] = {}
        for value in self._task.table.values(self._task.spoken[slot]):
            spellings.setdefault(self._key(slot, value, today), []).append(value)
        return spellings
