"""Makes the rows that nobody has to write: one for each start that the hours allow, or for each night of a week."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from askwise.domain.hours import Hours, Service, Shift
from askwise.domain.intervals import read_length
from askwise.domain.schema import DomainSpec, as_column
from askwise.domain.symbols import column_key, fold, name_key
from askwise.domain.table import Column, Table, distinct
from askwise.domain.task import Task
from askwise.domain.types import MINUTES_A_DAY
from askwise.english.columns import AND, EVERYONE_WORDS
from askwise.util.errors import AskwiseError, suggest
from askwise.util.moments import NAMES

EVERY = 30  # minutes between starts, by default
MAX_STARTS = 4_000_000  # in a week, of all services and resources together, if they worked day and night
_WEEKDAYS = [names[-1] for names in NAMES.WEEKDAYS]
_CLOCKS = ["{:02}:{:02}".format(*divmod(minutes, 60)) for minutes in range(MINUTES_A_DAY)]


def made_columns(spec: DomainSpec, name: str) -> dict[str, str]:
    """By their roles, the columns that a task's table may lack, since its hours or its stay give them."""
    task = spec.tasks[name]
    roles = (
        [spec.role_of_type(name, "date"), spec.role_of_type(name, "time")] if task.hours else [*(task.stay or ())][:1]
    )
    columns = {role: (task.match or {}).get(role, spec.column_of(role)) for role in (*roles, *spec.roles) if role}
    own = {role: columns[role] for role in roles if role}
    resource = column_key(task.resource or "") if task.hours else None
    return own | {role: column for role, column in columns.items() if column_key(column) == resource}


def with_nights(spec: DomainSpec, task: Task) -> Task:
    """A table of rooms without dates stands for every night."""
    if not task.spec.stay or task.spec.stay[0] in task.match:
        return task
    weekdays, sources = np.divmod(np.arange(7 * len(task.table)), len(task.table))
    matched = made_columns(spec, task.name)
    return _made_of(task, sources, {matched[task.spec.stay[0]]: Column(_WEEKDAYS, weekdays)}, matched)


def with_hours(spec: DomainSpec, task: Task, shifts: Sequence[Shift], place: str) -> Task:
    """`task` has the services, and `place` says where the hours come from."""
    matched, resource = made_columns(spec, task.name), task.spec.resource
    day, time = (matched[spec.role_of_type(task.name, type) or ""] for type in ("date", "time"))
    for column in {column_key(day), column_key(time)} & set(map(column_key, task.kept)):
        raise AskwiseError(f'{task.spec.table}: the hours give the {column}. Remove the column "{column}", or `hours`.')
    offered = _who_offers(task, shifts, place)
    services = [
        Service(name, _minutes(task, row, task.spec.duration), _minutes(task, row, task.spec.every))
        for row, name in offered
    ]
    if sum(7 * MINUTES_A_DAY // each.every for each in services) > MAX_STARTS:
        raise AskwiseError(f"{place}: the services could start over {MAX_STARTS:,} times a week. Raise `every`.")
    hours = Hours(shifts, services)
    if not len(hours.services):
        raise AskwiseError(f"{place}: no service fits into these hours. Check them, and the durations.")
    columns = {day: _in_order(_WEEKDAYS, hours.weekdays), time: _in_order(_CLOCKS, hours.minutes)}
    if resource:
        columns[resource] = _in_order([name for _, name in offered], hours.services)
    sources = np.array([row for row, _ in offered])[hours.services]
    return replace(_made_of(task, sources, columns, matched), hours=hours)


def _in_order(cells: Sequence[str | None], places: NDArray[np.intp]) -> Column:
    """A column with just those of the cells that some row has."""
    used, of_row = distinct(places)
    return Column([cells[each] for each in used.tolist()], of_row)


def _made_of(task: Task, sources: NDArray[np.intp], new: Mapping[str, Column], matched: Mapping[str, str]) -> Task:
    by_key = {column_key(name): column for name, column in new.items()}

    def column(name: str, cells: Sequence[str | None]) -> Column:
        return by_key.get(column_key(name)) or _in_order(cells, sources)

    own, said = task.table.columns(), [*task.spec.tell, *task.also_said]
    names = [*own, *new, *matched.values(), *(each for each in said if column_key(each) in by_key)]
    table = {name: column(name, own.get(name, ())) for name in names}
    kept = {name: column(name, cells).cells for name, cells in task.kept.items()}
    kept |= {name: each.cells for name, each in new.items() if column_key(name) not in map(column_key, kept)}
    return replace(task, table=Table(table), match=task.match | dict(matched), kept=kept, plain=task, sources=sources)


def _minutes(task: Task, row: int, given: str | None) -> int:
    if not (column := as_column(given)):
        return int(given or EVERY)
    if not (minutes := read_length(task.table.cell(row, column) or "", column)):
        raise AskwiseError(f'{task.spec.table}: with hours, "{column}" needs a length in every row, such as 45 min.')
    return minutes


def _who_offers(task: Task, shifts: Sequence[Shift], place: str) -> list[tuple[int, str]]:
    """Each row with each of its resources. A row that names none is offered by all that the hours name."""
    column, rows = task.spec.resource, range(len(task.table))
    if not column:
        return [(row, "") for row in rows]
    working = {name_key(each.resource): each.resource for each in reversed(shifts) if each.resource}
    cells = task.table.columns().get(column, [None] * len(rows))
    named = {cell: _names(cell, working) for cell in dict.fromkeys(cells)}
    listed = {name_key(name): name for names in named.values() for name in names}
    everyone = [*(dict(reversed(working.items())) | listed).values()]
    if not everyone:
        raise AskwiseError(f'{place}: neither this nor the table has a column "{column}". Add it to one of them.')
    for key in working.keys() - listed.keys():
        if idle := listed.keys() - working.keys():  # one of the two is misspelt, and would never be offered
            hint = suggest(working[key], [listed[each] for each in idle])
            raise AskwiseError(f'{place}: the table has no {column} "{working[key]}". {hint}')
    return [(row, name) for row in rows for name in named[cells[row]] or everyone]


def _names(cell: str | None, working: Mapping[str, str]) -> list[str]:
    """A cell may list several, as in `Marta, Ines`."""
    if not cell or fold(cell) in EVERYONE_WORDS:
        return []
    parts = [each for each in re.split(AND, cell) if each]
    return [cell] if name_key(cell) in working else parts
