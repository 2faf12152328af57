"""Joins a domain file's keys with its tables, and makes the checks that need both."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from askwise.domain import table_file
from askwise.domain.domain import SOME_MIDNIGHT, Domain, Task
from askwise.domain.miulab import read_benchmark
from askwise.domain.rules import read_rule
from askwise.domain.schema import DomainSpec
from askwise.domain.symbols import fold
from askwise.domain.table import Table
from askwise.domain.types import MOST, Scale, Type, propose_type
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import read_bytes
from askwise.util.sheets import column_key
from askwise.util.validation import Keys, Locate


def read_data(spec: DomainSpec, folder: Path, locate: Locate) -> Domain:
    domain = _from_dataset(spec, locate) if spec.dataset else _from_tables(spec, folder, locate)
    for keys, path in spec.root().walk():
        for role, values in path[-1].when.items():
            _check_values(values, domain.heard_values(role), locate((*keys, "when", role)))
    for name, concept in spec.concepts.items():
        if name in domain.concepts:
            _check_values(concept.synonyms, domain.vocabulary(name), locate(("concepts", name, "synonyms")))
        if name in domain.concepts and concept.prior is not None:
            place = locate(("concepts", name, "prior"))
            _check_values(concept.prior, ["default", *domain.vocabulary(name)], place)
            if not any(domain.prior(name) or ()):
                raise AskwiseError(f"{place}: the prior of concept {name} is all zeros. Give some value a weight.")
    domain = replace(domain, types=_types(domain, locate))
    for index, text in enumerate(spec.rules):
        rule = read_rule(text, spec.roles, index)
        later, earlier = ([domain.types.get(role) for role in side] for side in (rule.later, rule.earlier))
        if later != earlier or None in later or (len(later) == 2 and later != ["month", "day"]):
            problem = f'the two sides of "{text}" must be of one ordered type. Set roles.NAME.type for each.'
            raise AskwiseError(f"{locate(('rules', index))}: {problem}")
    return domain


def _types(domain: Domain, locate: Locate) -> dict[str, Type]:
    """A role's own, or else its column's, or else its concept's. Format 1 had none, so there they are proposed."""
    spec, declared = domain.spec, dict[str, tuple[Type, Keys]]()
    for name, task in domain.tasks.items():
        slots = {column_key(column): slot for slot, column in task.spoken.items()}
        for column, type in task.spec.types.items():
            keys = "tasks", name, "types"
            if column_key(column) not in slots:
                hint = suggest(column, task.spoken.values())
                raise AskwiseError(f'{locate(keys)}: the domain neither asks nor tells a column "{column}". {hint}')
            declared[slots[column_key(column)]] = type, keys
    declared |= {name: (role.type, ("roles", name, "type")) for name, role in spec.roles.items() if role.type}
    types: dict[str, Type] = {}
    for slot in dict.fromkeys([*spec.roles, *(slot for task in domain.tasks.values() for slot in task.spoken)]):
        values, concept = domain.values_of(slot), spec.concepts.get(domain.concept_of.get(slot, ""))
        if slot in declared:
            types[slot] = _checked_type(slot, declared[slot][0], values, locate(declared[slot][1]))
        elif concept and (concept.type or concept.range):
            types[slot] = concept.type or "number"
        elif spec.format == 1 and not spec.dataset and (proposed := propose_type(slot, values)):
            types[slot] = proposed
    return types


def _checked_type(slot: str, type: Type, values: list[str], place: str) -> Type:
    scale = Scale(type, values)
    unread = [value for value in values if scale.place(value, SOME_MIDNIGHT.date()) is None]
    if len(unread) > MOST * len(values):
        raise AskwiseError(f'{place}: {slot} has values such as "{unread[0]}", which is no {type}. Change the type.')
    return type


def _check_values(values: Iterable[str], known: list[str], place: str) -> None:
    folded = set(map(fold, known))
    for value in values:
        if fold(value) not in folded:
            raise AskwiseError(f'{place}: there is no value "{value}". {suggest(value, known)}')


def _columns(spec: DomainSpec, name: str) -> tuple[dict[str, str], dict[str, Keys]]:
    """Role to the column that it matches if the table has it, and the columns that the table must have."""
    task, on_the_way = spec.tasks[name], spec.root().roles(name)
    match = dict(task.match or {})
    wanted: dict[str, Keys] = {column: ("tasks", name, "match", role) for role, column in match.items()}
    for role in spec.roles:
        if task.match is None and role in on_the_way:
            concept = spec.concepts.get(spec.concept_of(role))
            match[role] = (concept and concept.column) or role
            if concept is None or concept.column:
                wanted[match[role]] = ("concepts", spec.concept_of(role)) if concept else ("roles", role)
    for key, columns in (
        ("tell", [match.get(slot, slot) for slot in task.tell]),
        ("complete", task.row_columns()),
        ("only", list(task.only)),
    ):
        for column in columns:
            wanted.setdefault(column, ("tasks", name, key))
    return match, wanted


def _from_dataset(spec: DomainSpec, locate: Locate) -> Domain:
    ((name, task),) = spec.tasks.items()
    match, wanted = _columns(spec, name)
    benchmark = read_benchmark(list(wanted))
    needed = {slot for goal in benchmark.goals for slot in (*goal.constraints, *goal.questions)}
    if misfits := sorted((needed - set(spec.roles)) | (set(spec.roles) - set(benchmark.values))):
        raise AskwiseError(f"{locate(('roles',))}: to fit the dataset, add or remove {', '.join(misfits)}.")
    match = {role: column for role, column in match.items() if column in wanted}
    concepts = {spec.concept_of(role): benchmark.values[role] for role in spec.roles}
    return Domain(
        spec,
        {name: Task(name, task, benchmark.table, match, range(len(benchmark.table)))},
        concepts,
        benchmark.goals,
        benchmark.files,
        {},
    )


def _on_offer(table: Table, only: dict[str, list[str]], place: str) -> list[int]:
    kept = np.ones(len(table), bool)
    for column, allowed in only.items():
        if not (having := table.among(column, allowed)).any():
            _check_values(allowed, table.values(column), place)
        kept &= having
    if not kept.any():
        raise AskwiseError(f"{place}: no row has all of these values. Allow more.")
    return np.flatnonzero(kept).tolist()


def _from_tables(spec: DomainSpec, folder: Path, locate: Locate) -> Domain:
    tasks, files = {}, {}
    sources = [concept.column for concept in spec.concepts.values() if concept.column]
    for name, task in spec.tasks.items():
        path = folder / str(task.table)
        if not path.is_file():
            hint = suggest(path.name, sorted(other.name for other in path.parent.glob("*.*sv")))
            raise AskwiseError(f"{locate(('tasks', name, 'table'))}: there is no table {path}. {hint}")
        content = files[str(task.table)] = read_bytes(path, table_file.MAX_MEGABYTES)
        match, wanted = _columns(spec, name)
        places = {column: locate(keys) for column, keys in wanted.items()}
        table = table_file.read_table(content, path, places, [*match.values(), *sources], searched=match.values())
        rows: Sequence[int] = range(len(table))
        if task.only:
            rows = _on_offer(table, task.only, locate(("tasks", name, "only")))
            table = Table({column: [cells[row] for row in rows] for column, cells in table.columns().items()})
        matched = {role: column for role, column in match.items() if column in table}
        also_said = [each for each in task.row_columns() if each not in (*matched.values(), *task.tell, *spec.roles)]
        tasks[name] = Task(name, task, table, matched, rows, tuple(dict.fromkeys(also_said)))

    concepts: dict[str, dict[str, str]] = {}
    for role in spec.roles:
        concept = spec.concepts.get(spec.concept_of(role))
        values = list(concept.listed() if concept else ())
        for found in tasks.values() if not values else ():
            column = found.match.get(role) or (concept and concept.column)
            values += found.table.values(column) if column and column in found.table else ()
        if not values:
            raise AskwiseError(
                f"{locate(('roles', role))}: role {role} has no values. Give it a concept, or a column in match."
            )
        for value in values:
            concepts.setdefault(spec.concept_of(role), {}).setdefault(fold(value), value)
    return Domain(spec, tasks, {name: list(values.values()) for name, values in concepts.items()}, (), files, {})
