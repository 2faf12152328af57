"""A loaded domain: the file's keys joined with its data."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import yaml

from askwise.domain.goals import Goal
from askwise.domain.schema import DomainSpec, RoleSpec, TaskSpec
from askwise.domain.symbols import ANY
from askwise.domain.table import Query, Table

DOMAIN_FILE = "domain.yaml"


@dataclass(frozen=True)
class Task:
    """What the user is after. Its name is a slot: the user requests it, and the agent says if it is available."""

    name: str
    spec: TaskSpec
    table: Table
    match: dict[str, str]  # role to column

    @cached_property
    def columns(self) -> dict[str, str]:
        """Slot to column, for everything that the agent can tell about a row."""
        return self.match | {column: column for column in self.spec.tell if column not in self.match}

    def query(self, known: Mapping[str, str]) -> Query:
        columns = self.columns
        return tuple([(columns[slot], value) for slot, value in known.items() if slot in columns and value != ANY])

    def value(self, row: int, slot: str) -> str | None:
        return self.table.cell(row, self.columns[slot])


@dataclass(frozen=True)
class Domain:
    spec: DomainSpec
    task: Task
    values: dict[str, list[str]]  # by role
    goals: tuple[Goal, ...]  # a dataset's goals; if there are none, goals are made from rows
    data: dict[str, bytes]  # the content of each data file, by the name that `spec` has for it

    @property
    def name(self) -> str:
        return self.spec.name or ""

    @property
    def roles(self) -> dict[str, RoleSpec]:
        return self.spec.roles

    @cached_property
    def required(self) -> list[str]:
        return [name for name, role in self.roles.items() if not role.optional]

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
                files[f"table-{number}.csv"] = self.data[task["table"]]
                task["table"] = f"table-{number}.csv"
        return {DOMAIN_FILE: yaml.safe_dump(spec, allow_unicode=True, sort_keys=False).encode(), **files}
