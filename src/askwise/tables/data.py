"""Joins a domain file's keys with its tables, and makes the checks that need both."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import cast

from askwise.domain.domain import SOME_MIDNIGHT, Domain
from askwise.domain.rules import read_rule
from askwise.domain.schema import DomainSpec
from askwise.domain.symbols import column_key, fold
from askwise.domain.task import Task
from askwise.domain.types import MOST, Scale, Type
from askwise.tables.dates import DayFirst, with_iso_dates
from askwise.tables.goal_file import read_goals
from askwise.tables.miulab import read_benchmark
from askwise.tables.task_choice import with_task_choice
from askwise.tables.task_table import check_values, named_columns, read_task_table, table_content
from askwise.upgrades.domains import upgraded_domain
from askwise.util.errors import AskwiseError, suggest
from askwise.util.validation import Keys, Locate


def read_data(spec: DomainSpec, folder: Path, locate: Locate, is_saved: bool) -> Domain:
    if spec.lacks_graph():
        spec = with_task_choice(spec, folder, locate)
    if spec.dataset:
        domain, day_first = _from_dataset(spec, locate), DayFirst()
    else:
        domain, day_first = _from_tables(spec, folder, locate, is_saved)
    spec = domain.spec
    for keys, path in spec.root().walk():
        for role, values in path[-1].when.items():
            check_values(values, domain.heard_values(role), locate((*keys, "when", role)))
    for name, concept in spec.concepts.items():
        if name in domain.concepts:
            check_values(concept.synonyms, domain.vocabulary(name), locate(("concepts", name, "synonyms")))
        if name in domain.concepts and concept.prior is not None:
            place = locate(("concepts", name, "prior"))
            check_values(concept.prior, ["default", *domain.vocabulary(name)], place)
            if not any(domain.prior(name) or ()):
                raise AskwiseError(f"{place}: the prior of concept {name} is all zeros. Give some value a weight.")
    domain = _with_weekdays_as_dates(upgraded_domain(replace(domain, types=_types(domain, locate))))
    for name, task in spec.tasks.items():
        if task.party and (domain.types.get(task.party) != "number" or task.party in domain.searched):
            problem = f"{task.party} must be a number that is in no table. Give its concept a range."
            raise AskwiseError(f"{locate(('tasks', name, 'party'))}: {problem}")
    for index, text in enumerate(spec.rules):
        rule = read_rule(text, spec.roles, index)
        later, earlier = ([domain.types.get(role) for role in side] for side in (rule.later, rule.earlier))
        if later != earlier or None in later or (len(later) == 2 and later != ["month", "day"]):
            problem = f'the two sides of "{text}" must be of one ordered type. Set roles.NAME.type for each.'
            raise AskwiseError(f"{locate(('rules', index))}: {problem}")
    return replace(domain, goals=read_goals(domain, folder / spec.goals, day_first)) if spec.goals else domain


def _types(domain: Domain, locate: Locate) -> dict[str, Type]:
    """A slot has its role's type, or else its column's, or else its concept's."""
    spec, declared = domain.spec, dict[str, tuple[Type, Keys]]()
    for name, task in domain.tasks.items():
        slots = {column_key(column): slot for slot, column in task.spoken.items()}
        for column, type in task.spec.types.items():
            keys = "tasks", name, "types"
            if column_key(column) not in slots:
                hint = suggest(column, task.spoken.values())
                raise AskwiseError(f'{locate(keys)}: the domain neither asks nor tells a column "{column}". {hint}')
            declared[slots[column_key(column)]] = type, keys
    for name, role in spec.roles.items():
        if role.type and name not in domain.open_types:
            declared[name] = cast(Type, role.type), ("roles", name, "type")
    types: dict[str, Type] = {}
    for slot in dict.fromkeys([*spec.roles, *(slot for task in domain.tasks.values() for slot in task.spoken)]):
        values, concept = domain.values_of(slot), spec.concepts.get(domain.concept_of.get(slot, ""))
        if slot in declared:
            types[slot] = _checked_type(slot, declared[slot][0], values, locate(declared[slot][1]))
        elif concept and (concept.type or concept.range):
            types[slot] = concept.type or "number"
    return types


def _with_weekdays_as_dates(domain: Domain) -> Domain:
    """A weekday that users choose by stands for its coming dates, unless its rows have a date as well."""
    undated = [task for task in domain.tasks.values() if "date" not in map(domain.types.get, task.spoken)]
    days = {next((role for role in task.match if domain.types.get(role) == "weekday"), None) for task in undated}
    return replace(domain, types={slot: "date" if slot in days else type for slot, type in domain.types.items()})


def _checked_type(slot: str, type: Type, values: list[str], place: str) -> Type:
    scale = Scale(type, values)
    unread = [value for value in values if scale.place(value, SOME_MIDNIGHT.date()) is None]
    if len(unread) > MOST * len(values):
        raise AskwiseError(f'{place}: {slot} has values such as "{unread[0]}", which is no {type}. Change the type.')
    return type


def _from_dataset(spec: DomainSpec, locate: Locate) -> Domain:
    ((name, task),) = spec.tasks.items()
    match, wanted = named_columns(spec, name)
    benchmark = read_benchmark(list(wanted))
    needed = {slot for goal in benchmark.goals for slot in (*goal.constraints, *goal.questions)}
    if misfits := sorted((needed - set(spec.roles)) | (set(spec.roles) - set(benchmark.values))):
        raise AskwiseError(f"{locate(('roles',))}: to fit the dataset, add or remove {', '.join(misfits)}.")
    match = {role: column for role, column in match.items() if column in wanted}
    concepts = {spec.concept_of(role): benchmark.values[role] for role in spec.roles}
    return Domain(
        spec,
        {name: Task(name, task, benchmark.table, match, benchmark.table.columns())},
        concepts,
        benchmark.goals,
        _digest(benchmark.files.values()),
        {},
    )


def _from_tables(spec: DomainSpec, folder: Path, locate: Locate, is_saved: bool) -> tuple[Domain, DayFirst]:
    tasks, day_first = {}, DayFirst()
    for name in spec.tasks:
        content, path = table_content(spec, name, folder, locate)
        tasks[name], orders = read_task_table(spec, name, content, path, locate, is_saved)
        day_first |= {concept: order for concept, order in orders.items() if day_first.get(concept) is None}
    spec = with_iso_dates(spec, day_first).model_copy(update={"tasks": {name: tasks[name].spec for name in tasks}})
    data_hash = _digest(json.dumps(task.table.columns(), sort_keys=True).encode() for task in tasks.values())
    return Domain(spec, tasks, concept_values(spec, tasks, locate), (), data_hash, {}), day_first


def concept_values(spec: DomainSpec, tasks: Mapping[str, Task], locate: Locate) -> dict[str, list[str]]:
    concepts: dict[str, dict[str, str]] = {}
    for role in (name for name, each in spec.roles.items() if not each.open_type()):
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
    return {name: list(values.values()) for name, values in concepts.items()}


def _digest(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(content).digest() for content in contents)).hexdigest()
