"""A loaded domain: the file's keys joined with its data."""

import hashlib
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import yaml

from askwise.domain.goals import Goal
from askwise.domain.graph import Graph, Plan
from askwise.domain.schema import DomainSpec, RoleSpec, TaskSpec
from askwise.domain.symbols import ANY, as_flag, fold
from askwise.domain.table import Query, Table
from askwise.domain.table_file import read_all_columns
from askwise.util.sheets.sources import EXCEL, JSON

DOMAIN_FILE = "domain.yaml"


@dataclass(frozen=True)
class Task:
    """What the user is after: a row of a table."""

    name: str
    spec: TaskSpec
    table: Table
    match: dict[str, str]  # role to column
    in_file: Sequence[int]  # the place of each row among the file's, of which `only` may leave some out

    @cached_property
    def columns(self) -> dict[str, str]:
        """Slot to column, for everything that the agent can tell about a row."""
        return self.match | {column: column for column in self.spec.tell if column not in self.match}

    @cached_property
    def naming(self) -> str | None:
        return next((column for column in self.spec.tell[:1] if column not in self.match), None)

    def query(self, known: Mapping[str, str]) -> Query:
        columns = self.columns
        return tuple([(columns[slot], value) for slot, value in known.items() if slot in columns and value != ANY])

    def value(self, row: int, slot: str) -> str | None:
        return self.table.cell(row, self.columns[slot])


@dataclass(frozen=True)
class Domain:
    spec: DomainSpec
    tasks: dict[str, Task]
    concepts: dict[str, list[str]]  # the values of each
    goals: tuple[Goal, ...]  # a dataset's goals; if there are none, goals are made from rows
    data: dict[str, bytes]  # the content of each data file, by the name that `spec` has for it

    @property
    def roles(self) -> dict[str, RoleSpec]:
        return self.spec.roles

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.spec.root(), self.tasks)

    def search(self, known: Mapping[str, str], mentioned: Container[str] = ()) -> tuple[Task | None, Mapping[str, str]]:
        """The task that these values decide on, and the values without those of branches that are not taken."""
        plan = self.graph.plan(known, mentioned)
        if len(plan.roles) < len(self.roles):
            known = {slot: value for slot, value in known.items() if slot in plan.roles or slot not in self.roles}
        return self.tasks.get(plan.task or ""), known

    def goal_plan(self, goal: Goal) -> Plan:
        """The way through the graph that a user with this goal takes."""
        deciding = self.graph.deciding
        return self.graph.plan(dict.fromkeys(deciding, ANY) | goal.constraints if deciding else goal.constraints)

    @cached_property
    def booking_slot(self) -> str:
        return self.spec.booking_slot()

    @cached_property
    def answerable(self) -> list[str]:
        """The slots that the agent can tell about a row."""
        return list(dict.fromkeys(slot for task in self.tasks.values() for slot in task.columns))

    @cached_property
    def row_names(self) -> dict[str, list[str]]:
        """A task's first `tell` column names its rows, so a user can ask for one by it. These are its values."""
        names: dict[str, list[str]] = {}
        for task in self.tasks.values():
            if task.naming:
                names.setdefault(task.naming, []).extend(task.table.values(task.naming))
        return names

    @cached_property
    def concept_of(self) -> dict[str, str]:
        return {role: self.spec.concept_of(role) for role in self.roles}

    @cached_property
    def roles_of(self) -> dict[str, list[str]]:
        return {name: [role for role in self.roles if self.concept_of[role] == name] for name in self.concepts}

    @cached_property
    def flags(self) -> dict[str, dict[bool | None, str]]:
        """Roles such as `parking`, with the values that stand for yes and for no."""
        few = {role: values for role, name in self.concept_of.items() if len(values := self.concepts[name]) <= 3}
        meant = {role: {as_flag(value): value for value in values} for role, values in few.items()}
        return {
            role: values
            for role, values in meant.items()
            if {True, False} <= values.keys() and not str(values.get(None)).isdecimal()
        }

    def whole_row(self, task: Task, row: int) -> dict[str, str | None]:
        """With the columns that dialogues do not use, such as an id. The file is read again for them, once."""
        if task.name not in self._whole_tables:
            file, used = task.spec.table, task.table.columns()
            self._whole_tables[task.name] = read_all_columns(self.data[file], Path(file), used) if file else used
        return {column: cells[task.in_file[row]] for column, cells in self._whole_tables[task.name].items()}

    @cached_property
    def _whole_tables(self) -> dict[str, dict[str, Sequence[str | None]]]:
        return {}

    def heard_values(self, role: str) -> list[str]:
        """What a user can say for a role."""
        return self.concepts[self.concept_of[role]] + [ANY] * self.roles[role].optional

    def vocabulary(self, concept: str) -> list[str]:
        """What a user can say for any role of a concept."""
        return self.concepts[concept] + [ANY] * any(self.roles[role].optional for role in self.roles_of[concept])

    def spelling(self, concept: str, value: str) -> str | None:
        """The concept's own spelling of a value, if it has that value. A dataset's values are taken as they come."""
        return value if self.goals or concept not in self.concepts else self._spellings[concept].get(fold(value))

    @cached_property
    def _spellings(self) -> dict[str, dict[str, str]]:
        return {name: {fold(value): value for value in self.vocabulary(name)} for name in self.concepts}

    def prior(self, concept: str) -> list[float] | None:
        """The weights that the domain file gives to the vocabulary, if it gives any."""
        spec = self.spec.concepts.get(concept)
        if spec is None or spec.prior is None:
            return None
        weights = {fold(value): weight for value, weight in spec.prior.items()}
        return [weights.get(fold(value), weights.get("default", 1)) for value in self.vocabulary(concept)]

    @cached_property
    def max_exchanges(self) -> int:
        """By default there is room to ask every role, and to verify or repeat each twice."""
        return self.spec.simulation.max_exchanges or max(20, 3 * len(self.roles) + 4)

    @cached_property
    def slots(self) -> list[str]:
        """Every name that an act can carry, in the order of the features."""
        return list(dict.fromkeys(self.spec.slots or self.spec.used_slots()))

    @cached_property
    def data_hash(self) -> str:
        return hashlib.sha256(b"".join(hashlib.sha256(content).digest() for content in self.data.values())).hexdigest()

    @cached_property
    def hash(self) -> str:
        """Of the keys and the data, but not of where they are kept."""
        keys = self.spec.model_dump_json(exclude={"name": True, "tasks": {"__all__": {"table"}}}, exclude_defaults=True)
        return hashlib.sha256((keys + self.data_hash).encode()).hexdigest()

    def copy_files(self) -> dict[str, bytes]:
        """The files of a folder that loads as this domain, overrides included. A dataset is named, not copied."""
        spec, files = self.spec.model_dump(mode="json", exclude_none=True), {}
        for number, task in enumerate(spec["tasks"].values(), 1):
            if "table" in task:
                suffix = Path(task["table"]).suffix.lower()
                name = f"table-{number}{suffix if suffix in (*EXCEL, *JSON) else '.csv'}"
                files[name], task["table"] = self.data[task["table"]], name
        return {DOMAIN_FILE: yaml.safe_dump(spec, allow_unicode=True, sort_keys=False).encode(), **files}
