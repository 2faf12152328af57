"""Finds the rows that cannot be booked as they stand, since a cell that counts cannot be read."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from askwise.domain.intervals import holds_ends, read_end, read_length
from askwise.domain.layout import Layout
from askwise.domain.schema import as_column
from askwise.domain.task import Task
from askwise.domain.types import ANY_DAY, Scale

Faults = dict[int, str]  # by row


def cell_faults(task: Task) -> Faults:
    """In a task's capacities, durations and resources."""
    spec, faults = task.spec, Faults()
    if column := task.capacity_column:
        unread: list[str | None] = [
            each for each in task.table.values(column) if Scale("number", []).place(each, date.min) is None
        ]
        for row in _rows(task, column, unread):
            faults[row] = (
                f'"{column}" is the capacity, and has "{task.table.cell(row, column)}". Give a number or nothing.'
            )
    if column := as_column(spec.duration):
        unread = [] if holds_ends(column) else [e for e in task.table.values(column) if not read_length(e, column)]
        for row in _rows(task, column, [*unread, None]):
            cell = task.table.cell(row, column) or ""
            faults[row] = (
                f'"{column}" is the duration, and has "{cell}". Write a length as 45 min, and an end as 14:30.'
            )
    for row in _rows(task, spec.resource, [None]) if spec.resource and not spec.hours else ():
        faults[row] = f"a row has no {spec.resource}. Complete it, or remove it."
    return faults


def time_faults(layout: Layout, excused: dict[str, set[str | None]]) -> Faults:
    """In a task's days and times, but for the cells of each slot that are `excused`."""
    task, faults = layout.task, Faults()
    for slot in layout.when:
        scale, column = layout.scales[slot], task.spoken[slot]
        unread = [None, *(each for each in task.table.values(column) if scale.place(each, ANY_DAY) is None)]
        for row in _rows(task, column, [each for each in unread if each not in excused.get(slot, ())]):
            cell = task.table.cell(row, column)
            problem = f'"{cell}" is no {scale.type}' if cell else f"a row has no {slot}"
            faults[row] = f"{problem}. Write a date as 2027-05-03, and a time as 14:30."
    return dict(_end_faults(layout)) | dict(_night_faults(layout)) | faults


def _end_faults(layout: Layout) -> Iterator[tuple[int, str]]:
    task = layout.task
    if not (column := as_column(task.spec.duration)) or not holds_ends(column):
        return
    groups = task.table.groups([*(task.spoken[slot] for slot in (layout.day, layout.time) if slot), column])
    for row in np.unique(groups, return_index=True)[1].tolist():
        start = layout.start_of(layout.option_of(task.whole_row(row), ANY_DAY))
        if start and (cell := task.table.cell(row, column)) and not read_end(cell, start):
            problem = f'"{cell}" is no time after the start of its row. Write an end as 14:30.'
            yield from ((each, problem) for each in np.flatnonzero(groups == groups[row]).tolist())


def _night_faults(layout: Layout) -> Iterator[tuple[int, str]]:
    task = layout.task
    if not task.checkout or task.is_backends:
        return
    nights = task.table.groups(task.spoken[slot] for slot in layout.identifying)
    for row in np.setdiff1d(np.arange(len(nights)), np.unique(nights, return_index=True)[1]).tolist():
        yield (
            row,
            (
                "an earlier row is for the same kind of room and night. Give one row with the number of rooms as the "
                "`capacity`, or put the column that tells them apart first in `tell`."
            ),
        )


def _rows(task: Task, column: str, cells: list[str | None]) -> list[int]:
    having = task.table.among(column, filter(None, cells))
    return np.flatnonzero(having | ~task.table.filled(column) if None in cells else having).tolist()
