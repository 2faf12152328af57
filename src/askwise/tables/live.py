"""A domain with other rows than it was trained on: those of a file that is being edited, or of a backend."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from askwise.domain.domain import Domain
from askwise.domain.option import AnyRow
from askwise.domain.symbols import fold
from askwise.domain.task import Task
from askwise.tables.data import concept_values
from askwise.tables.hours_file import read_shifts
from askwise.tables.row_faults import cell_faults, time_faults
from askwise.tables.schedule import with_hours, with_nights
from askwise.tables.sheets.sources import in_utf8
from askwise.tables.sheets.writing import json_rows
from askwise.tables.task_table import NoRows, read_task_table
from askwise.util.errors import AskwiseError

_ROWS_NAME = Path("rows.jsonl")


class File(NamedTuple):
    content: bytes
    path: Path


class Edited(NamedTuple):
    domain: Domain
    problems: list[str]  # about the rows that were left out


def with_files(domain: Domain, name: str, table: File | None, hours: File | None) -> Edited:
    """The files take the place of one task's own. A row that cannot be read is left out, so that the others count."""
    spec, trained = domain.spec, domain.tasks[name]
    digest = hashlib.sha256(b"\0".join(each.content for each in (table, hours) if each)).hexdigest()
    table, hours = (each and File(in_utf8(*each, trained.spec.encoding), each.path) for each in (table, hours))
    shifts = read_shifts(*hours, trained.spec.resource) if hours else trained.hours and trained.hours.shifts

    def over(task: Task) -> Domain:
        task = with_hours(spec, task, shifts, str(hours.path) if hours else "The hours") if shifts else task
        return _with_tasks(domain, {name: with_nights(spec, task)}, digest)

    if not table:
        return Edited(over(trained.plain or trained), [])
    try:
        plain, _, lines = read_task_table(spec, name, *table, lambda _: str(table.path), is_saved=False)
    except NoRows:
        return Edited(_with_tasks(domain, {name: replace(trained, is_closed=True)}, digest), [])
    faults = cell_faults(plain)
    if not (faults and shifts):
        layout = (live := over(plain)).inventories[name].layout
        excused = {slot: {*trained.cells[slot]} for slot in layout.when if not trained.plain}
        faults |= {layout.task.source_of(row): problem for row, problem in time_faults(layout, excused).items()}
    problems = [f"{table.path}:{lines[row]}: {problem}" for row, problem in sorted(faults.items())]
    if len(faults) == len(plain.table):
        raise AskwiseError(problems[0])
    return Edited(over(plain.without(faults)) if faults else live, problems)


def digest_of(rows: Mapping[str, Sequence[AnyRow]]) -> str:
    return hashlib.sha256(repr(sorted(rows.items())).encode(errors="replace")).hexdigest()


def with_rows(domain: Domain, rows: Mapping[str, Sequence[AnyRow]], digest: str) -> Domain:
    """Rows by task. They are all on offer, and keep every column that they have."""
    unlimited = dict.fromkeys(("capacity", "resource", "duration", "hours", "every"))
    unfiltered: dict[str, object] = {"only": {}, "keep": [], "sheet": None, **unlimited}
    specs = {name: task.model_copy(update=unfiltered) for name, task in domain.spec.tasks.items()}
    spec, tasks = domain.spec.model_copy(update={"tasks": specs}), {}
    for name, task in domain.tasks.items():
        if given := rows.get(name):
            read = read_task_table(spec, name, json_rows(given), _ROWS_NAME, lambda _: "The rows", is_saved=True).task
            keys = task.spec.model_copy(update=unlimited | {"books": task.books or task.spec.books})
            tasks[name] = replace(read, spec=keys, is_backends=True)
        else:
            tasks[name] = replace(task, is_closed=True)
    return _with_tasks(domain, tasks, digest)


def _with_tasks(domain: Domain, new: Mapping[str, Task], digest: str) -> Domain:
    """A name that no row has just now is still understood. A date or a number needs no row for that."""
    for name, task in new.items():
        if lacking := domain.tasks[name].match.keys() - task.match.keys():
            raise AskwiseError(f"The rows of {name} have no column for {', '.join(sorted(lacking))}. Add it.")
    tasks = domain.tasks | dict(new)
    concepts = concept_values(domain.spec, tasks, lambda _: "The rows")
    for name, trained in domain.concepts.items():
        if not any(role in domain.types for role in domain.roles_of[name]):
            known = {fold(value) for value in trained}
            concepts[name] = [*trained, *(value for value in concepts[name] if fold(value) not in known)]
    return replace(domain, tasks=tasks, concepts=concepts, data_hash=digest)
