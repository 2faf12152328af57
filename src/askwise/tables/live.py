"""A domain with other rows than it was trained on: those of a file that is being edited, or of a backend."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from askwise.domain.domain import SOME_MIDNIGHT, Domain
from askwise.domain.option import AnyRow
from askwise.domain.symbols import fold
from askwise.domain.task import Task
from askwise.tables.data import concept_values
from askwise.tables.sheets.writing import json_rows
from askwise.tables.task_table import NoRows, read_task
from askwise.util.errors import AskwiseError

_ROWS_NAME = Path("rows.jsonl")


def with_file(domain: Domain, name: str, content: bytes, path: Path) -> Domain:
    """The file takes the place of one task's table."""
    try:
        task = read_task(domain.spec, name, content, path, lambda _: str(path), is_saved=False)
    except NoRows:
        task = replace(domain.tasks[name], is_closed=True)
    live = _with_tasks(domain, {name: task}, hashlib.sha256(content).hexdigest())
    for slot in live.inventories[name].layout.when:
        trained, today = {*domain.tasks[name].cells[slot]}, SOME_MIDNIGHT.date()
        for cell in [each for each in dict.fromkeys(task.cells[slot]) if each not in trained]:
            if cell is None:
                raise AskwiseError(f"{path}: a row has no {slot}. Complete it, or remove it.")
            if live.scales[slot].place(cell, today) is None:
                problem = f'"{cell}" is no {domain.types[slot]}'
                raise AskwiseError(f"{path}: {problem}. Write a date as 2027-05-03, and a time as 14:30.")
    return live


def digest_of(rows: Mapping[str, Sequence[AnyRow]]) -> str:
    return hashlib.sha256(repr(sorted(rows.items())).encode(errors="replace")).hexdigest()


def with_rows(domain: Domain, rows: Mapping[str, Sequence[AnyRow]], digest: str) -> Domain:
    """Rows by task. They are all on offer, and keep every column that they have."""
    unfiltered: dict[str, object] = {"only": {}, "keep": [], "capacity": None, "sheet": None}
    specs = {name: task.model_copy(update=unfiltered) for name, task in domain.spec.tasks.items()}
    spec, tasks = domain.spec.model_copy(update={"tasks": specs}), {}
    for name, task in domain.tasks.items():
        if given := rows.get(name):
            read = read_task(spec, name, json_rows(given), _ROWS_NAME, lambda _: "The rows", is_saved=True)
            keys = task.spec.model_copy(update={"capacity": None, "books": task.books or task.spec.books})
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
