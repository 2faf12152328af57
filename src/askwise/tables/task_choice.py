"""Makes the graph of a domain that has several tasks and no graph: a choice of task, and then that task's roles."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from askwise.domain.schema import CHOOSER, ConceptSpec, DomainSpec
from askwise.domain.symbols import fold
from askwise.domain.templates import placeholders
from askwise.tables.schedule import made_columns
from askwise.tables.sheets import read_sheet
from askwise.tables.task_table import table_content
from askwise.util.errors import AskwiseError
from askwise.util.validation import Locate, validate

CONTACT_TYPES = ("name", "phone", "email")


def with_task_choice(spec: DomainSpec, folder: Path, locate: Locate) -> DomainSpec:
    """The same domain with an ordinary graph, and with a role and a concept that choose the task."""
    in_table = {task: _roles_in_table(spec, task, folder, locate) for task in spec.tasks}
    chooser = CHOOSER
    while _is_taken(chooser, spec, in_table):
        chooser += "_"
    values = {task: _spoken(task) for task in spec.tasks}
    if len(set(map(fold, values.values()))) < len(values):
        raise AskwiseError(f"{locate(('tasks',))}: the names of two tasks are said alike. Rename one.")
    branches = [
        {"task": task, "when": {chooser: [values[task]]}, "all": sorted(roles, key=lambda r: spec.roles[r].optional)}
        for task, roles in _roles_by_task(spec, chooser, in_table, locate).items()
    ]
    keys = spec.model_dump(exclude_none=True)
    role = keys["roles"].pop(chooser, {}) | {"optional": False}
    keys["roles"] = {chooser: role} | keys["roles"]
    keys["concepts"][chooser] = _concept(spec.concepts.get(chooser, ConceptSpec()), list(values.values()))
    return validate(DomainSpec, keys | {"chooser": chooser, "graph": [chooser, {"one": branches}]}, locate)


def _spoken(task: str) -> str:
    return " ".join(task.replace("_", " ").split())


def _concept(given: ConceptSpec, values: list[str]) -> dict[str, Any]:
    """The file may name a task with its underscores or without."""
    return {
        "values": values,
        "synonyms": {_spoken(task): words for task, words in given.synonyms.items()},
        "prior": given.prior and {_spoken(task): weight for task, weight in given.prior.items()},
    }


def _roles_in_table(spec: DomainSpec, name: str, folder: Path, locate: Locate) -> list[str]:
    task = spec.tasks[name]
    made = [*made_columns(spec, name), *(task.stay or ())]
    if task.match is not None:
        return [*task.match, *made]
    columns = {role: spec.column_of(role) for role in spec.roles if not spec.roles[role].open_type()}
    content, path = table_content(spec, name, folder, locate)
    sheet = read_sheet(content, path, {}, [*columns.values(), *task.tell, *task.row_columns()], task.sheet)
    return [role for role, column in columns.items() if column in sheet.positions or role in made]


def _named_roles(spec: DomainSpec, name: str) -> list[str]:
    """The roles that a task's own keys speak of, apart from its `match`."""
    task = spec.tasks[name]
    return [
        role for role in (task.party, *placeholders(task.complete or ""), *(task.roles or ())) if role in spec.roles
    ]


def _is_taken(name: str, spec: DomainSpec, in_table: Mapping[str, Collection[str]]) -> bool:
    """A role or a concept of this name that has no values of its own does not take it, but words the choice."""
    role, concept = spec.roles.get(name), spec.concepts.get(name)
    if (role and (role.concept or role.type)) or (concept and (concept.listed() or concept.column != name)):
        return True
    slots = [slot for task in spec.tasks.values() for slot in (*task.tell, *task.row_columns())]
    searched = [role for roles in in_table.values() for role in roles]
    return name in (*spec.tasks, *slots, *searched, *(role.concept for role in spec.roles.values()))


def _roles_by_task(
    spec: DomainSpec, chooser: str, in_table: Mapping[str, Collection[str]], locate: Locate
) -> dict[str, list[str]]:
    """A task has the roles of its table and those that it names. Tasks that book also share the roles left over.

    The caller's name, phone number and e-mail address are left over even if one task names them.
    """
    roles = [role for role in spec.roles if role != chooser]
    own = {task: {*in_table[task], *_named_roles(spec, task)} for task in spec.tasks}
    claimed = set[str]().union(*own.values())
    left_over = {role for role in roles if role not in claimed or spec.roles[role].type in CONTACT_TYPES}
    booking = [name for name, task in spec.tasks.items() if task.makes_bookings()] or list(spec.tasks)
    by_task = {}
    for name, task in spec.tasks.items():
        if task.roles is not None:
            by_task[name] = [role for role in dict.fromkeys(task.roles) if role != chooser]
        else:
            by_task[name] = [role for role in roles if role in own[name] or (role in left_over and name in booking)]
    for role in roles:
        if not any(role in each for each in by_task.values()):
            raise AskwiseError(
                f"{locate(('roles', role))}: no task has the role {role}. Add it to a task's roles, or remove it."
            )
    return by_task
