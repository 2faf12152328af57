"""Gives a task the rows that are on offer, in the columns that its domain names."""

from collections.abc import Iterable, Mapping
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from askwise.domain.schema import DomainSpec, as_column
from askwise.domain.symbols import column_key, fold
from askwise.domain.table import Table
from askwise.domain.task import Task
from askwise.english.columns import NIGHT_NAMES, PEOPLE, PRODUCTS, meaning_words
from askwise.tables import table_file
from askwise.tables.availability import EMPTY
from askwise.tables.columns import is_key
from askwise.tables.dates import DayFirst, column_type, judge_order, rewritten, rewritten_values
from askwise.tables.schedule import made_columns
from askwise.tables.sheets import Sheet, read_sheet
from askwise.tables.sheets.sources import in_utf8
from askwise.tables.table_file import Cells
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import read_bytes
from askwise.util.validation import Keys, Locate


class NoRows(AskwiseError):
    """The table has rows, but none is on offer."""


class TaskTable(NamedTuple):
    task: Task
    day_first: DayFirst  # of the concepts whose dates were rewritten
    lines: list[int]  # of the task's rows, in the file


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
        is_checkout = role in (task.stay or ())[1:]
        if task.match is None and role in on_the_way and not (spec.roles[role].open_type() or is_checkout):
            concept = spec.concepts.get(spec.concept_of(role))
            match[role] = spec.column_of(role)
            if concept is None or concept.column:
                wanted[match[role]] = ("concepts", spec.concept_of(role)) if concept else ("roles", role)
    named: dict[str, Iterable[str | None]] = {
        "tell": [match.get(slot, slot) for slot in task.tell],
        "complete": task.row_columns(),
        "only": task.only,
        "resource": [task.resource],
        "price": [task.price],
        **{key: [as_column(getattr(task, key))] for key in ("capacity", "duration", "every")},
    }
    for key, columns in named.items():
        for column in filter(None, columns):
            wanted.setdefault(column, ("tasks", name, key))
    made = made_columns(spec, name)
    may_lack = set(map(column_key, [*made.values(), (task.hours and task.resource) or ""]))
    return made | match, {column: keys for column, keys in wanted.items() if column_key(column) not in may_lack}


def table_content(spec: DomainSpec, name: str, folder: Path, locate: Locate, key: str = "table") -> tuple[bytes, Path]:
    path = folder / getattr(spec.tasks[name], key)
    if not path.is_file():
        hint = suggest(path.name, sorted(other.name for other in path.parent.glob("*.*sv")))
        raise AskwiseError(f"{locate(('tasks', name, key))}: there is no table {path}. {hint}")
    return in_utf8(read_bytes(path, table_file.MAX_MEGABYTES), path, spec.tasks[name].encoding), path


def read_task_table(
    spec: DomainSpec, name: str, content: bytes, path: Path, locate: Locate, is_saved: bool
) -> TaskTable:
    """The rows as the file has them. `schedule.py` makes those that hours or a stay call for."""
    task, (match, wanted) = spec.tasks[name], named_columns(spec, name)
    used = [*wanted, *match.values(), *(concept.column for concept in spec.concepts.values() if concept.column)]
    used += [*filter(None, [task.resource]), *(NIGHT_NAMES if task.stay else ()), *(task.types if task.stay else ())]
    places = dict.fromkeys(task.keep, locate(("tasks", name, "keep"))) | {c: locate(keys) for c, keys in wanted.items()}
    sheet = read_sheet(content, path, places, used, task.sheet, literal=is_saved)
    if not (positions := {column: sheet.positions[column] for column in used if column in sheet.positions}):
        place = f"{path}:{sheet.header_line}"
        raise AskwiseError(f"{place}: the domain uses none of these columns. Name some in match or tell.")

    if task.stay and match[task.stay[0]] not in positions:
        nights = (*(column for column, type in task.types.items() if type in ("date", "weekday")), *NIGHT_NAMES)
        match[task.stay[0]] = next((column for column in nights if column in positions), match[task.stay[0]])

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
        lines = [0] * len(next(iter(columns.values())))
    else:
        columns, lines = _read_with_variants(sheet, path, kept, searched, task.independent)
        columns |= {each: table_file.without_errors(columns[each]) for each in columns.keys() - filtered}
        columns |= {each: table_file.without_stray_periods(columns[each]) for each in searched}
        for column, declared in _said_columns(spec, name, matched).items():
            if column in heading and _holds_dates(column, declared, cells := columns[heading[column]]):
                day_first[heading[column]] = judge_order(heading[column], cells, path, lines)
        columns |= {each: rewritten(columns[each], order) for each, order in day_first.items()}
    by_name = {column: day_first[each] for column, each in heading.items() if each in day_first}
    only = task.only | {each: rewritten_values(task.only[each], by_name[each]) for each in task.only if each in by_name}
    for column in searched - {heading.get(task.resource or "") if task.hours else None} or [*columns][:1]:
        if not any(columns[column]):
            raise AskwiseError(f'{path}: the column "{column}" has no values. Add rows below the header.')
    columns |= {each: table_file.in_one_spelling(columns[each]) for each in searched}

    filters = {heading[column]: values for column, values in only.items()}
    on_offer = _on_offer(columns, filters, locate(("tasks", name, "only")))
    if not is_saved:  # a row with nothing in these columns could not be saved
        on_offer = [is_free and any(row) for is_free, *row in zip(on_offer, *columns.values(), strict=True)]
        on_offer = _without_repeats(columns, on_offer) if task.can_run_out() else on_offer
    columns = {column: list(compress(cells, on_offer)) for column, cells in columns.items()}
    table = Table({column: columns[each] for column, each in heading.items()})
    also_said = [each for each in task.row_columns() if each not in (*matched.values(), *task.tell, *spec.roles)]
    read = Task(name, task.model_copy(update={"only": only}), table, matched, columns, tuple(dict.fromkeys(also_said)))
    sources = _concept_columns(spec, matched)
    return TaskTable(
        read,
        {concept: by_name[column] for concept, column in sources if column in by_name},
        [*compress(lines, on_offer)],
    )


def _read_with_variants(
    sheet: Sheet, path: Path, kept: dict[str, int], searched: set[str], is_independent: bool
) -> tuple[dict[str, Cells], list[int]]:
    """The column that shows whose variant a row is need not be one that is kept."""
    products = {
        name: at for at, name in enumerate(sheet.header) if meaning_words(name) & PRODUCTS and not is_independent
    }
    read = kept | products
    columns, lines = table_file.read_columns(sheet._replace(positions=read), path, read, {*searched, *products})
    filled = table_file.with_variants_filled(columns, products)
    return {name: filled[name] for name in kept}, lines


def _concept_columns(spec: DomainSpec, matched: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each concept with each column that can give it values."""
    named = [(name, concept.column) for name, concept in spec.concepts.items() if concept.column]
    return named + [(spec.concept_of(role), column) for role, column in matched.items()]


def _said_columns(spec: DomainSpec, name: str, matched: Mapping[str, str]) -> dict[str, str | None]:
    """The columns that a caller can hear or choose by, each with the type that the file declares, if it does."""
    task = spec.tasks[name]
    types: dict[str, str] = {column_key(column): type for column, type in task.types.items()}
    types |= {column_key(column): type for role, column in matched.items() if (type := spec.roles[role].type)}
    types |= {column_key(column): "date" for role, column in matched.items() if role in (task.stay or ())}
    said = [*(column for _, column in _concept_columns(spec, matched)), *task.tell, *task.row_columns()]
    said += filter(None, [as_column(task.duration)])  # an end may have a date
    return {column: types.get(column_key(column)) for column in said}


def _holds_dates(column: str, declared: str | None, cells: Cells) -> bool:
    return (declared or column_type(column, [cell for cell in dict.fromkeys(cells) if cell])) == "date"


def _without_repeats(columns: Mapping[str, Cells], on_offer: list[bool]) -> list[bool]:
    """Rows that are the same each have their own places, unless they name a person, who cannot be had twice."""
    if not any(meaning_words(name) & PEOPLE for name in columns):
        return on_offer
    rows = [*zip(on_offer, *columns.values(), strict=True)]
    first = {row: number for number, row in reversed([*enumerate(rows)])}
    return [bool(row[0]) and first[row] == number for number, row in enumerate(rows)]


def _on_offer(columns: Mapping[str, Cells], only: Mapping[str, list[str]], place: str) -> list[bool]:
    on_offer = [True] * len(next(iter(columns.values())))
    for column, values in only.items():
        allowed = {fold(value).rstrip(".") for value in values}
        having = [fold(cell or EMPTY).rstrip(".") in allowed for cell in columns[column]]
        if not any(having):
            try:
                check_values(filter(None, values), list(dict.fromkeys(filter(None, columns[column]))), place)
            except AskwiseError as error:
                raise NoRows(error) from None
        on_offer = list(map(min, on_offer, having))
    if not any(on_offer):
        raise NoRows(f"{place}: no row has all of these values. Allow more.")
    return on_offer
