"""Joins a domain file's keys with its tables, and makes the checks that need both."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import cast

from askwise.domain.domain import SOME_MIDNIGHT, Domain
from askwise.domain.rules import read_rule
from askwise.domain.schema import DomainSpec, as_column
from askwise.domain.symbols import column_key, fold
from askwise.domain.task import Task
from askwise.domain.types import MOST, Scale, Type
from askwise.tables.dates import DayFirst, with_iso_dates
from askwise.tables.goal_file import read_goals
from askwise.tables.hours_file import read_shifts, shift_lines
from askwise.tables.miulab import read_benchmark
from askwise.tables.row_faults import Faults, cell_faults, time_faults
from askwise.tables.schedule import with_hours, with_nights
from askwise.tables.shape_check import check_shape
from askwise.tables.task_choice import with_task_choice
from askwise.tables.task_table import check_values, named_columns, read_task_table, table_content
from askwise.upgrades.domains import upgraded_domain
from askwise.util.errors import AskwiseError, suggest
from askwise.util.validation import Keys, Locate


def read_data(spec: DomainSpec, folder: Path, locate: Locate, is_saved: bool) -> Domain:
    if spec.lacks_graph():
        spec = with_task_choice(spec, folder, locate)
    if spec.dataset:
        domain, day_first, lines = _from_dataset(spec, locate), DayFirst(), dict[str, list[int]]()
    else:
        domain, day_first, lines = _from_tables(spec, folder, locate, is_saved)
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
        if task.duration or task.stay:
            _check_diary(domain, name, locate, folder / str(task.table), lines[name])
    for index, text in enumerate(spec.rules):
        rule = read_rule(text, spec.roles, index)
        later, earlier = ([domain.types.get(role) for role in side] for side in (rule.later, rule.earlier))
        if later != earlier or None in later or (len(later) == 2 and later != ["month", "day"]):
            problem = f'the two sides of "{text}" must be of one ordered type. Set roles.NAME.type for each.'
            raise AskwiseError(f"{locate(('rules', index))}: {problem}")
    return replace(domain, goals=read_goals(domain, folder / spec.goals, day_first)) if spec.goals else domain


def _check_diary(domain: Domain, name: str, locate: Locate, path: Path, lines: list[int]) -> None:
    task, layout = domain.tasks[name], domain.inventories[name].layout
    if task.spec.duration and not (layout.time and layout.day):
        moments = (
            map(domain.scales[layout.day].moment, task.table.values(task.spoken[layout.day])) if layout.day else [None]
        )
        if not all(moment and moment.minutes for moment in moments):
            problem = "a duration needs a day and a time. Ask for both, with the types date and time, or add `hours`."
            raise AskwiseError(f"{locate(('tasks', name, 'duration'))}: {problem}")
    if task.checkout in task.spoken or (task.spec.stay and layout.day != task.spec.stay[0]):
        problem = "the table of a stay has one date, which is the night. Match only the first day with it."
        raise AskwiseError(f"{locate(('tasks', name, 'stay'))}: {problem}")
    _refuse(time_faults(layout, {}), task, path, lines)


def _refuse(faults: Faults, task: Task, path: Path, lines: list[int]) -> None:
    for row, problem in sorted(faults.items())[:1]:
        raise AskwiseError(f"{path}:{lines[task.source_of(row)]}: {problem}")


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
        length = as_column(task.spec.duration) or ""
        if length in task.spoken and all(map(str.isdecimal, task.table.values(length))):
            declared.setdefault(length, ("number", ("tasks", name, "duration")))
        if price := task.spec.price:
            declared[slots[column_key(price)]] = "money", ("tasks", name, "price")
        declared |= dict.fromkeys(task.spec.stay or (), ("date", ("tasks", name, "stay")))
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


def _from_tables(
    spec: DomainSpec, folder: Path, locate: Locate, is_saved: bool
) -> tuple[Domain, DayFirst, dict[str, list[int]]]:
    """It also returns the line of each row of each task's file."""
    tasks, day_first, lines = {}, DayFirst(), {}
    for name, keys in spec.tasks.items():
        if keys.hours and not (spec.role_of_type(name, "date") and spec.role_of_type(name, "time")):
            problem = "hours need a role of the type date, and one of the type time. Add them."
            raise AskwiseError(f"{locate(('tasks', name, 'hours'))}: {problem}")
        content, path = table_content(spec, name, folder, locate)
        if not is_saved:
            check_shape(keys, content, path, locate(("tasks", name, "table")))
        task, orders, lines[name] = read_task_table(spec, name, content, path, locate, is_saved)
        _refuse(cell_faults(task), task, path, lines[name])
        if keys.hours:
            content, path = table_content(spec, name, folder, locate, "hours")
            task = with_hours(spec, task, read_shifts(content, path, keys.resource), str(path))
        tasks[name] = with_nights(spec, task)
        day_first |= {concept: order for concept, order in orders.items() if day_first.get(concept) is None}
    spec = with_iso_dates(spec, day_first).model_copy(update={"tasks": {name: tasks[name].spec for name in tasks}})
    cells = [json.dumps((task.plain or task).table.columns(), sort_keys=True).encode() for task in tasks.values()]
    hours = [shift_lines(task.hours.shifts, task.spec.resource) for task in tasks.values() if task.hours]
    return Domain(spec, tasks, concept_values(spec, tasks, locate), (), _digest(cells + hours), {}), day_first, lines


def concept_values(spec: DomainSpec, tasks: Mapping[str, Task], locate: Locate) -> dict[str, list[str]]:
    concepts: dict[str, dict[str, str]] = {}
    for role in (name for name, each in spec.roles.items() if not each.open_type()):
        concept = spec.concepts.get(spec.concept_of(role))
        values = list(concept.listed() if concept else ())
        for found in tasks.values() if not values else ():
            matched = found.spec.stay[0] if found.spec.stay and role == found.checkout else role
            column = found.match.get(matched) or (concept and concept.column)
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
