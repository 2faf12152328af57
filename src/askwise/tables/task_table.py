"""Gives a task the rows that are on offer, in the columns that its domain names."""

from collections.abc import Iterable, Mapping
from datetime import date
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from askwise.domain.schema import DomainSpec
from askwise.domain.symbols import column_key, fold
from askwise.domain.table import Table
from askwise.domain.task import Task
from askwise.domain.types import Scale
from askwise.tables import table_file
from askwise.tables.availability import EMPTY
from askwise.tables.columns import is_key
from askwise.tables.dates import DayFirst, column_type, judge_order, rewritten, rewritten_values
from askwise.tables.sheets import read_sheet
from askwise.tables.table_file import Cells
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import read_bytes
from askwise.util.validation import Keys, Locate


class NoRows(AskwiseError):
    """The table has rows, but none is on offer."""


class TaskTable(NamedTuple):
    task: Task
    day_first: DayFirst  # of the concepts whose dates were rewritten


def check_values(values: Iterable[str], known: list[str], place: str) -> None:
    folded = set(map(fold, known))
    for value in values:
        if fold(value) not in folded:
            raise AskwiseError(f'{place}: there is no value "{value}". {suggest(value, known)}')


def named_columns(spec: DomainSpec, name: str) -> tuple[dict[str, str], dict[str, Keys]]:
    """Role to the column that it matches if the table has it, and the columns that the table must have."""
    task, on_the_way = spec.tasks[name], spec.root().roles(name)
    match = dict(task.match or {})
    wanted: dict[str, Keys] = {column: ("tasks", name, "match", role) for role, column in match.items()}
    for role in spec.roles:
        if task.match is None and role in on_the_way and not spec.roles[role].open_type():
            concept = spec.concepts.get(spec.concept_of(role))
            match[role] = spec.column_of(role)
            if concept is None or concept.column:
                wanted[match[role]] = ("concepts", spec.concept_of(role)) if concept else ("roles", role)
    for key, columns in (
        ("tell", [match.get(slot, slot) for slot in task.tell]),
        ("complete", task.row_columns()),
        ("only", list(task.only)),
        ("capacity", list(filter(None, [task.capacity_column()]))),
    ):
        for column in columns:
            wanted.setdefault(column, ("tasks", name, key))
    return match, wanted


def table_content(spec: DomainSpec, name: str, folder: Path, locate: Locate) -> tuple[bytes, Path]:
    path = folder / str(spec.tasks[name].table)
    if not path.is_file():
        hint = suggest(path.name, sorted(other.name for other in path.parent.glob("*.*sv")))
        raise AskwiseError(f"{locate(('tasks', name, 'table'))}: there is no table {path}. {hint}")
    return read_bytes(path, table_file.MAX_MEGABYTES), path


def read_task(spec: DomainSpec, name: str, content: bytes, path: Path, locate: Locate, is_saved: bool) -> Task:
    return read_task_table(spec, name, content, path, locate, is_saved).task


def read_task_table(
    spec: DomainSpec, name: str, content: bytes, path: Path, locate: Locate, is_saved: bool
) -> TaskTable:
    task, (match, wanted) = spec.tasks[name], named_columns(spec, name)
    used = [*wanted, *match.values(), *(concept.column for concept in spec.concepts.values() if concept.column)]
    places = dict.fromkeys(task.keep, locate(("tasks", name, "keep"))) | {c: locate(keys) for c, keys in wanted.items()}
    sheet = read_sheet(content, path, places, used, task.sheet, literal=is_saved)
    if not (positions := {column: sheet.positions[column] for column in used if column in sheet.positions}):
        place = f"{path}:{sheet.header_line}"
        raise AskwiseError(f"{place}: the domain uses none of these columns. Name some in match or tell.")

    kept = {
        column: at
        for at, column in enumerate(sheet.header)
        if column and (is_saved or at in sheet.positions.values() or is_key(column))
    }
    heading = {column: sheet.header[at] for column, at in positions.items()}
    matched = {role: column for role, column in match.items() if column in positions}
    searched, filtered = {heading[column] for column in matched.values()}, {heading[column] for column in task.only}
    day_first: DayFirst = {}
    if is_saved:
        columns = table_file.read_saved_columns(sheet, kept)
    else:
        columns, lines = table_file.read_columns(sheet._replace(positions=kept), path, kept, searched)
        columns |= {each: table_file.without_errors(columns[each]) for each in columns.keys() - filtered}
        columns |= {each: table_file.without_stray_periods(columns[each]) for each in searched}
        for column, declared in _said_columns(spec, name, matched).items():
            if column in heading and _holds_dates(column, declared, cells := columns[heading[column]]):
                day_first[heading[column]] = judge_order(heading[column], cells, path, lines)
        columns |= {each: rewritten(columns[each], order) for each, order in day_first.items()}
    by_name = {column: day_first[each] for column, each in heading.items() if each in day_first}
    only = task.only | {each: rewritten_values(task.only[each], by_name[each]) for each in task.only if each in by_name}
    for column in searched or [*columns][:1]:
        if not any(columns[column]):
            raise AskwiseError(f'{path}: the column "{column}" has no values. Add rows below the header.')
    columns |= {each: table_file.in_one_spelling(columns[each]) for each in searched}

    filters = {heading[column]: values for column, values in only.items()}
    on_offer = _on_offer(columns, filters, locate(("tasks", name, "only")))
    if not is_saved:  # a row with nothing in these columns could not be saved
        on_offer = [is_free and any(row) for is_free, *row in zip(on_offer, *columns.values(), strict=True)]
    columns = {column: list(compress(cells, on_offer)) for column, cells in columns.items()}
    table = Table({column: columns[each] for column, each in heading.items()})
    for value in table.values(column) if (column := task.capacity_column() or "") else ():
        if Scale("number", []).place(value, date.min) is None:
            raise AskwiseError(f'{path}: "{column}" is the capacity, and has "{value}". Give a number or nothing.')
    also_said = [each for each in task.row_columns() if each not in (*matched.values(), *task.tell, *spec.roles)]
    read = Task(name, task.model_copy(update={"only": only}), table, matched, columns, tuple(dict.fromkeys(also_said)))
    sources = _concept_columns(spec, matched)
    return TaskTable(read, {concept: by_name[column] for concept, column in sources if column in by_name})


def _concept_columns(spec: DomainSpec, matched: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each concept with each column that can give it values."""
    named = [(name, concept.column) for name, concept in spec.concepts.items() if concept.column]
    return named + [(spec.concept_of(role), column) for role, column in matched.items()]


def _said_columns(spec: DomainSpec, name: str, matched: Mapping[str, str]) -> dict[str, str | None]:
    """The columns that a caller can hear or choose by, each with the type that the file declares, if it does."""
    task = spec.tasks[name]
    types: dict[str, str] = {column_key(column): type for column, type in task.types.items()}
    types |= {column_key(column): type for role, column in matched.items() if (type := spec.roles[role].type)}
    said = [*(column for _, column in _concept_columns(spec, matched)), *task.tell, *task.row_columns()]
    return {column: types.get(column_key(column)) for column in said}


def _holds_dates(column: str, declared: str | None, cells: Cells) -> bool:
    return (declared or column_type(column, [cell for cell in dict.fromkeys(cells) if cell])) == "date"


def _on_offer(columns: Mapping[str, Cells], only: Mapping[str, list[str]], place: str) -> list[bool]:
    on_offer = [True] * len(next(iter(columns.values())))
    for column, values in only.items():
        allowed = set(map(fold, values))
        having = [fold(cell or EMPTY) in allowed for cell in columns[column]]
        if not any(having):
            try:
                check_values(filter(None, values), list(dict.fromkeys(filter(None, columns[column]))), place)
            except AskwiseError as error:
                raise NoRows(error) from None
        on_offer = list(map(min, on_offer, having))
    if not any(on_offer):
        raise NoRows(f"{place}: no row has all of these values. Allow more.")
    return on_offer
