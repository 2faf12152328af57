"""The domain file's keys, and the checks that need no table. docs/domains.md describes them for users."""

from collections.abc import Collection, Iterable
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from askwise.domain.symbols import COMPLETE, SPECIAL_VALUES
from askwise.domain.templates import ROW, placeholders
from askwise.errors import suggest
from askwise.validation import Model, Names, Problem, Rate

FORMAT = 1
MAX_RANGE = 100_000
MAX_SLOTS = 200

# One rate for everything, or a rate for each name with `default` for the rest.
Rates = Annotated[dict[str, Rate], BeforeValidator(lambda rate: rate if isinstance(rate, dict) else {"default": rate})]


def check_names(names: Iterable[str], known: Collection[str], kind: str, *keys: str) -> None:
    for index, name in enumerate(names):
        if name not in known:
            at = name if isinstance(names, dict) else index
            raise Problem(f'there is no {kind} "{name}". {suggest(name, known)}', *keys, at)


class ConceptSpec(Model):
    column: str | None = None
    values: Names | None = Field(default=None, min_length=1)
    range: tuple[int, int] | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.column, self.values, self.range)) != 1:
            raise Problem("a concept takes its values from exactly one of column, values and range. Give one.")
        if self.range and not 0 <= self.range[1] - self.range[0] < MAX_RANGE:
            raise Problem(f"write a range as [lowest, highest], with at most {MAX_RANGE:,} values.", "range")
        for index, value in enumerate(self.values or ()):
            if value in SPECIAL_VALUES or not value:
                raise Problem(f'"{value}" cannot be a value. Rename it.', "values", index)
        return self


class RoleSpec(Model):
    concept: str | None = None
    optional: bool = False
    label: str | None = None
    ask: str | None = None
    answer: str | None = None
    user_says: str | None = None
    user_asks: str | None = None

    @model_validator(mode="after")
    def _placeholders(self) -> Self:
        for key, takes_value in {"ask": False, "answer": True, "user_says": True, "user_asks": False}.items():
            for name in placeholders(getattr(self, key) or ""):
                if not (takes_value and name == "value"):
                    raise Problem(
                        f"{key} cannot use {{{name}}}. {'Write {value}' if takes_value else 'Remove it'}.", key
                    )
        return self


class TaskSpec(Model):
    table: str | None = None
    match: dict[str, str] | None = None
    tell: Names = Field(default_factory=list)
    complete: str | None = None
    user_asks: str | None = None

    def row_columns(self) -> list[str]:
        """The columns that the `complete` sentence reads."""
        return [name.removeprefix(ROW) for name in placeholders(self.complete or "") if name.startswith(ROW)]


class ChannelSpec(Model):
    error_rate: Rate = 0
    error_kind: Literal["value", "slot", "drop", "mixed"] = "value"
    intent_error_rate: Rate = 0


class RewardsSpec(Model):
    success: float = Field(default=80, ge=-1e6, le=1e6)
    failure: float = Field(default=-40, ge=-1e6, le=1e6)
    exchange: float = Field(default=-1, ge=-1e6, le=1e6)


class SimulationSpec(Model):
    max_exchanges: int = Field(default=20, ge=1, le=500)
    rewards: RewardsSpec = RewardsSpec()
    channel: ChannelSpec = ChannelSpec()
    constraint_rate: Rates = Field(default_factory=dict)
    held_out: float = Field(default=0, ge=0, lt=1)


class BothForms(Model):
    format: int = Field(ge=1)
    name: str | None = None
    answers: Literal["describe", "constrain"] = "describe"
    user: Literal["goal", "benchmark"] = "goal"
    script: Names | None = None
    simulation: SimulationSpec = SimulationSpec()


class ShortSpec(BothForms):
    table: str
    ask: Names = Field(min_length=1)
    tell: Names = Field(default_factory=list)


class DomainSpec(BothForms):
    dataset: Literal["miulab-movie"] | None = None
    concepts: dict[str, ConceptSpec] = Field(default_factory=dict)
    roles: dict[str, RoleSpec] = Field(min_length=1)
    tasks: dict[str, TaskSpec] = Field(min_length=1, max_length=1)
    slots: Names | None = None

    def match(self, task: TaskSpec) -> dict[str, str]:
        """Role to column, for the roles that narrow the search."""
        if task.match is not None:
            return task.match
        concepts = {name: self.concepts.get(role.concept or name) for name, role in self.roles.items()}
        columns = {name: concept.column if concept else name for name, concept in concepts.items()}
        return {name: column for name, column in columns.items() if column}

    def used_slots(self) -> list[str]:
        told = [column for task in self.tasks.values() for column in task.tell]
        return list(dict.fromkeys([*self.roles, *told, COMPLETE, *self.tasks]))

    @model_validator(mode="after")
    def _references(self) -> Self:
        if max(len(self.used_slots()), len(self.slots or ())) > MAX_SLOTS:
            raise Problem(f"a domain has at most {MAX_SLOTS} slots. Leave some out.", "roles")
        for name, role in self.roles.items():
            if name == COMPLETE:
                raise Problem(f'"{name}" is the slot for booking. Rename the role.', "roles", name)
            if role.concept and role.concept not in self.concepts:
                hint = suggest(role.concept, self.concepts)
                raise Problem(f'role {name} uses concept "{role.concept}". {hint}', "roles", name, "concept")
        for name, task in self.tasks.items():
            self._check_task(name, task)
        check_names(self.script or (), self.roles, "role", "script")
        check_names(self.simulation.constraint_rate, ["default", *self.roles], "role", "simulation", "constraint_rate")
        if self.slots is not None and (missing := [slot for slot in self.used_slots() if slot not in self.slots]):
            raise Problem(f"slots leaves out {', '.join(missing)}. List every slot, or remove the key.", "slots")
        return self

    def _check_task(self, name: str, task: TaskSpec) -> None:
        if name in (*self.roles, *task.tell, COMPLETE):
            raise Problem(f'"{name}" names both a task and another slot. Rename one.', "tasks", name)
        if COMPLETE in task.tell:
            raise Problem(f'"{COMPLETE}" is the slot for booking. Rename the column.', "tasks", name, "tell")
        if (task.table is None) == (self.dataset is None):
            raise Problem(f"task {name} needs `table: FILE`, unless the domain has a dataset.", "tasks", name)
        check_names(task.match or (), self.roles, "role", "tasks", name, "match")
        for role, spec in self.roles.items():
            if (spec.concept or role) not in self.concepts and role not in self.match(task):
                raise Problem(f"role {role} has no values. Give it a concept, or a column in match.", "roles", role)
        for slot in placeholders(task.complete or ""):
            if not slot.startswith(ROW) and slot not in (slots := [*self.roles, *task.tell]):
                hint = f"{suggest(slot, slots)} For a column, write {{row.{slot}}}."
                raise Problem(f'complete uses "{slot}", which is no role. {hint}', "tasks", name, "complete")
