"""The domain file's keys, and the checks that need no table. docs/domains.md describes them for users."""

import re
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, field_validator, model_validator

from askwise.domain.faq import MAX_ENTRIES, FaqEntry
from askwise.domain.graph import Node
from askwise.domain.intervals import holds_ends
from askwise.domain.open_types import OPEN_NAMES, OpenName, OpenType
from askwise.domain.rules import read_rule
from askwise.domain.simulation import SimulationSpec
from askwise.domain.symbols import COMPLETE, SPECIAL_VALUES, column_key
from askwise.domain.templates import ROW, placeholders
from askwise.domain.types import Type
from askwise.util.errors import suggest
from askwise.util.validation import Model, Names, Problem, check_names, checked_encoding
from askwise.util.zones import machine_zone, suggest_zone, zone_names

FORMAT = 2
MAX_RANGE = 100_000
MAX_SLOTS = 200
CHOOSER = "task"  # the role that chooses among several tasks, where the file has no graph
RESERVED = (COMPLETE, "all")
_TYPES = {
    "month": "January February March April May June July August September October November December".split(),  # noqa: SIM905
    "day": [str(day) for day in range(1, 32)],
}

NumberOrColumn = Annotated[str, BeforeValidator(str, json_schema_input_type=int | str), Field(min_length=1)]


class ConceptSpec(Model):
    """A set of values. Without a source, they come from the column of the concept's name."""

    column: str | None = None
    values: Names | None = Field(default=None, min_length=1)
    range: tuple[int, int] | None = None
    type: Literal["month", "day"] | None = None
    synonyms: dict[str, Names] = Field(default_factory=dict)
    prior: dict[str, Annotated[float, Field(ge=0, le=1e12)]] | None = None

    def listed(self) -> list[str]:
        """The values, unless they come from a column."""
        if self.range:
            return [str(number) for number in range(self.range[0], self.range[1] + 1)]
        return _TYPES[self.type] if self.type else self.values or []

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.column, self.values, self.range, self.type)) > 1:
            raise Problem("a concept takes its values from exactly one of column, values, range and type. Give one.")
        if self.range and not 0 <= self.range[1] - self.range[0] < MAX_RANGE:
            raise Problem(f"write a range as [lowest, highest], with at most {MAX_RANGE:,} values.", "range")
        for index, value in enumerate(self.values or ()):
            if value in SPECIAL_VALUES or not value:
                raise Problem(f'"{value}" cannot be a value. Rename it.', "values", index)
        return self


class RoleSpec(Model):
    """Something that the user gives a value for, with the words for it."""

    concept: str | None = None
    type: Type | OpenName | None = None
    pattern: str | None = None
    region: str | None = None
    optional: bool = False
    label: str | None = None
    phrase: str | None = None
    ask: str | None = None
    verify: str | None = None
    answer: str | None = None
    user_says: str | None = None
    user_asks: str | None = None
    cues: Names = Field(default_factory=list)

    def open_type(self) -> OpenType | None:
        is_open = self.type in OPEN_NAMES or self.pattern is not None or self.region is not None
        return OpenType(self.type or "", self.pattern, self.region) if is_open else None

    @model_validator(mode="after")
    def _open_alone(self) -> Self:
        if self.open_type() and self.concept:
            raise Problem(f"a role of type {self.type} has no list of values. Remove its concept.", "concept")
        return self

    @model_validator(mode="after")
    def _placeholders(self) -> Self:
        for key, takes_value in {
            "ask": False,
            "phrase": True,
            "verify": True,
            "answer": True,
            "user_says": True,
            "user_asks": False,
        }.items():
            for name in placeholders(getattr(self, key) or ""):
                if not (takes_value and name == "value"):
                    raise Problem(
                        f"{key} cannot use {{{name}}}. {'Write {value}' if takes_value else 'Remove it'}.", key
                    )
        return self


class DiaryKeys(Model):
    """A task's keys that say what a booking holds, and what it costs. Both forms of the file have them."""

    resource: str | None = None  # a column
    duration: NumberOrColumn | None = None  # minutes
    hours: str | None = None  # a file
    every: NumberOrColumn | None = None  # minutes between starts
    stay: Annotated[Names, Field(min_length=2, max_length=2)] | None = None  # the roles of the first and the last day
    price: str | None = None  # a column
    independent: bool = False  # the rows only look like a diary's, or like variants of products

    @model_validator(mode="after")
    def _go_together(self) -> Self:
        for key, needed in ("resource", "duration"), ("hours", "duration"), ("every", "hours"):
            if getattr(self, key) and not getattr(self, needed):
                raise Problem(f"{key} needs the key {needed} beside it. Add that, or remove this.", key)
        if self.stay and self.duration:
            raise Problem("a stay lasts from its first day to its last. Remove duration.", "duration")
        for key in "duration", "every":
            if (given := getattr(self, key)) and not as_column(given) and not re.fullmatch("[1-9][0-9]{0,4}", given):
                raise Problem(f"{key} is a whole number of minutes, or the name of a column. Correct it.", key)
        return self


def as_column(given: str | None) -> str | None:
    """The column that a key names, if it does not give a number."""
    return None if given is None or re.fullmatch(r"-?[0-9.]+", given) else given


Encoding = Annotated[str, AfterValidator(checked_encoding)]  # of a table that is not Unicode


class TaskSpec(DiaryKeys):
    """What the user is after: a row of a table."""

    table: str | None = None
    sheet: str | None = None
    encoding: Encoding | None = None
    match: dict[str, str] | None = None
    roles: Names | None = None  # for a graph that is generated
    only: dict[str, Names] = Field(default_factory=dict)
    tell: Names = Field(default_factory=list)
    keep: Names = Field(default_factory=list)
    types: dict[str, Type] = Field(default_factory=dict)  # by column
    books: bool | None = None
    capacity: NumberOrColumn | None = None
    party: str | None = None  # the role that says how many places a booking takes
    complete: str | None = None
    user_asks: str | None = None

    def makes_bookings(self) -> bool:
        """Whether the task books, where no callback or backend makes it do so."""
        return bool(self.complete or self.can_run_out()) if self.books is None else self.books

    def can_run_out(self) -> bool:
        """Whether one booking can stand in the way of another."""
        return bool(self.capacity or self.duration or self.stay)

    def capacity_column(self) -> str | None:
        return as_column(self.capacity)

    def told(self) -> list[str]:
        """The columns that a user can ask about, beside those that they choose by."""
        length = column if (column := as_column(self.duration)) and not holds_ends(column) else None
        return [*dict.fromkeys(filter(None, [*self.tell, self.price, length]))]

    @model_validator(mode="after")
    def _capacity(self) -> Self:
        if self.capacity and not self.capacity_column() and not re.fullmatch("[1-9][0-9]{0,8}", self.capacity):
            raise Problem("a capacity is a whole number from 1, or the name of a column. Correct it.", "capacity")
        if self.party and not (self.capacity or self.price):
            raise Problem("party counts against a capacity, or towards a price. Add one, or remove it.", "party")
        return self

    def row_columns(self) -> list[str]:
        """The columns that the `complete` sentence reads."""
        return [name.removeprefix(ROW) for name in placeholders(self.complete or "") if name.startswith(ROW)]


class BothForms(Model):
    format: int = Field(ge=1)
    name: str | None = None
    timezone: str | None = None
    greeting: str | None = None
    wording: dict[str, str] = Field(default_factory=dict)
    faq: list[FaqEntry] = Field(default_factory=list, max_length=MAX_ENTRIES)
    answers: Literal["describe", "constrain"] = "describe"
    user: Literal["goal", "benchmark"] = "goal"
    script: Names | None = None
    concepts: dict[str, ConceptSpec] = Field(default_factory=dict)
    rules: Names = Field(default_factory=list)
    goals: str | None = None  # a file
    simulation: SimulationSpec = SimulationSpec()

    def zone(self) -> ZoneInfo:
        """The zone that the domain's dates and times are in, which is the machine's unless the file names one."""
        return ZoneInfo(self.timezone) if self.timezone else machine_zone()

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        if name is not None and name not in zone_names():
            raise Problem(f'there is no time zone "{name}". {suggest_zone(name)}')
        return name


class ShortSpec(DiaryKeys, BothForms):
    """One table. `roles` words the columns of `ask`, or adds roles that have no column."""

    table: str
    sheet: str | None = None
    encoding: Encoding | None = None
    ask: Names = Field(min_length=1)
    tell: Names = Field(default_factory=list)
    keep: Names = Field(default_factory=list)
    only: dict[str, Names] = Field(default_factory=dict)
    types: dict[str, Type] = Field(default_factory=dict)
    books: bool | None = None
    capacity: NumberOrColumn | None = None
    party: str | None = None
    complete: str | None = None
    roles: dict[str, RoleSpec] = Field(default_factory=dict)


class DomainSpec(BothForms):
    """Concepts, roles, and tasks under a graph."""

    dataset: Literal["miulab-movie"] | None = None
    roles: dict[str, RoleSpec] = Field(min_length=1)
    tasks: dict[str, TaskSpec] = Field(min_length=1)
    graph: Node | None = None
    chooser: str | None = None  # the role that chooses the task, if the graph was generated
    slots: Names | None = None

    def concept_of(self, role: str) -> str:
        return self.roles[role].concept or role

    def column_of(self, role: str) -> str:
        """The column that a role is matched with, in a task without `match`."""
        concept = self.concepts.get(self.concept_of(role))
        return (concept and concept.column) or role

    def role_of_type(self, task: str, type: Type) -> str | None:
        """The first role of a task to which the file gives a type, directly or through its column."""
        keys, roles = self.tasks[task], self.roles if self.lacks_graph() else self.root().roles(task)
        typed = {column_key(column) for column, each in keys.types.items() if each == type}
        for role in keys.roles or roles:
            if self.roles[role].type == type or column_key((keys.match or {}).get(role, self.column_of(role))) in typed:
                return role
        return None

    def lacks_graph(self) -> bool:
        """Whether there are several tasks, and the graph that chooses between them has yet to be generated."""
        return len(self.tasks) > 1 and self.graph is None

    def root(self) -> Node:
        """Without a graph, the required roles come first."""
        return self.graph or Node(
            all=[Node(role=role) for role in sorted(self.roles, key=lambda r: self.roles[r].optional)]
        )

    def used_slots(self) -> list[str]:
        told = [column for task in self.tasks.values() for column in task.told()]
        return list(dict.fromkeys([*self.roles, *told, COMPLETE, self.booking_slot()]))

    def booking_slot(self) -> str:
        """What a user requests in order to book. With several tasks, a task's name would give it away."""
        return next(iter(self.tasks)) if len(self.tasks) == 1 else COMPLETE

    @field_validator("concepts")
    @classmethod
    def _default_columns(cls, concepts: dict[str, ConceptSpec]) -> dict[str, ConceptSpec]:
        return {
            name: each if each.column or each.listed() else each.model_copy(update={"column": name})
            for name, each in concepts.items()
        }

    @model_validator(mode="after")
    def _references(self) -> Self:
        if max(len(self.used_slots()), len(self.slots or ()), len(self.tasks)) > MAX_SLOTS:
            raise Problem(f"a domain has at most {MAX_SLOTS} slots. Leave some out.", "roles")
        for name, role in self.roles.items():
            if name == COMPLETE or self.concept_of(name) == "all":
                raise Problem(f'the names "{COMPLETE}" and "all" are reserved. Rename this one.', "roles", name)
            if role.concept and role.concept not in self.concepts:
                hint = suggest(role.concept, self.concepts)
                raise Problem(f'role {name} uses concept "{role.concept}". {hint}', "roles", name, "concept")
            if role.open_type():
                self._check_open(name)
        for name, task in self.tasks.items():
            self._check_task(name, task)
        if len(self.tasks) > 1 and (self.dataset or self.user == "benchmark"):
            raise Problem("a domain with a dataset or the benchmark's user has one task. Remove the others.", "tasks")
        if self.chooser is not None and not any(self.chooser in path[-1].when for _, path in self.root().walk()):
            raise Problem("chooser is set by askwise, for a graph that it generates. Remove it.", "chooser")
        if not self.lacks_graph():  # otherwise the rest is checked once there is a role that chooses the task
            self._check_uses_of_roles()
        return self

    def _check_uses_of_roles(self) -> None:
        for name in self.concepts:
            if self.concepts[name].synonyms and name not in (used := list(map(self.concept_of, self.roles))):
                raise Problem(f'no role uses concept "{name}". {suggest(name, used)}', "concepts", name)
        self.root().check(self.roles, self.tasks)
        for index, rule in enumerate(self.rules):
            read_rule(rule, self.roles, index)
        check_names(self.script or (), self.roles, "role", "script")
        check_names(self.simulation.constraint_rate, ["default", *self.roles], "role", "simulation", "constraint_rate")
        concepts = ["default", *map(self.concept_of, self.roles)]
        check_names(self.simulation.channel.error_rate, concepts, "concept", "simulation", "channel", "error_rate")
        if self.slots is not None and (missing := [slot for slot in self.used_slots() if slot not in self.slots]):
            raise Problem(f"slots leaves out {', '.join(missing)}. List every slot, or remove the key.", "slots")

    def _check_open(self, name: str) -> None:
        columns = [slot for task in self.tasks.values() for slot in (*task.tell, *(task.match or ()))]
        conditions = [role for _, path in self.root().walk() for role in path[-1].when]
        if name in (*columns, *self.concepts, *conditions) or self.dataset or self.user == "benchmark":
            problem = f"role {name} is of an open type, so no column, concept or condition can have its name."
            raise Problem(f"{problem} Rename it.", "roles", name)

    def _check_task(self, name: str, task: TaskSpec) -> None:
        if name in (*self.roles, *task.tell, COMPLETE):
            raise Problem(f'"{name}" names both a task and another slot. Rename one.', "tasks", name)
        if COMPLETE in task.tell:
            raise Problem(f'"{COMPLETE}" is the slot for booking. Rename the column.', "tasks", name, "tell")
        if (task.table is None) == (self.dataset is None):
            raise Problem(f"task {name} needs `table: FILE`, unless the domain has a dataset.", "tasks", name)
        check_names(task.match or (), self.roles, "role", "tasks", name, "match")
        if task.party and task.party not in self.roles:
            raise Problem(f'there is no role "{task.party}". {suggest(task.party, self.roles)}', "tasks", name, "party")
        check_names(task.stay or (), self.roles, "role", "tasks", name, "stay")
        if task.stay and ({self.roles[role].type for role in task.stay} - {"date", None} or len({*task.stay}) < 2):
            raise Problem("stay names two roles of the type date, as in [checkin, checkout].", "tasks", name, "stay")
        if task.roles is not None:
            needed = [*(task.match or ()), *filter(None, [task.party]), *(task.stay or ())]
            self._check_task_roles(name, task.roles, needed)
        for slot in task.tell:
            if task.match is not None and slot in self.roles and slot not in task.match:
                raise Problem(f"{slot} is a role and a column. Add it to match, or rename it.", "tasks", name, "tell")
        for slot in placeholders(task.complete or ""):
            if not slot.startswith(ROW) and slot not in (slots := [*self.roles, *task.tell]):
                hint = f"{suggest(slot, slots)} For a column, write {{row.{slot}}}."
                raise Problem(f'complete uses "{slot}", which is no role. {hint}', "tasks", name, "complete")

    def _check_task_roles(self, name: str, roles: list[str], needed: list[str]) -> None:
        keys = "tasks", name, "roles"
        if not (self.lacks_graph() or self.chooser):
            raise Problem("a task has roles of its own only among several tasks without a graph. Remove them.", *keys)
        check_names(roles, self.roles, "role", *keys)
        if missing := [role for role in needed if role not in roles]:
            raise Problem(f"task {name} uses {missing[0]}, which is not among its roles. Add it.", *keys)


def json_schema() -> dict[str, Any]:
    """Of either form. Checks that span several keys, or need the table, are left to `askwise check`."""
    heading = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "askwise domain file"}
    schema: dict[str, Any] = heading | TypeAdapter(ShortSpec | DomainSpec).json_schema()
    for model in schema["$defs"].values():
        model["additionalProperties"] = False
    node = schema["$defs"]["Node"]
    schema["$defs"]["Node"] = {
        "anyOf": [node, {"type": "string"}, {"type": "array", "items": {"$ref": "#/$defs/Node"}}]
    }
    return schema
