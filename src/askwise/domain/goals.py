"""What a simulated user wants: one of a dataset's goals, or one made from a row of a table."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from random import Random
from typing import NamedTuple, TypeVar

import numpy as np

from askwise.domain.domain import Domain
from askwise.domain.goal import Goal
from askwise.domain.open_examples import example
from askwise.domain.symbols import ANY, fold
from askwise.domain.table import Rows
from askwise.domain.task import Task
from askwise.domain.wishes import exactly
from askwise.util.errors import AskwiseError

T = TypeVar("T")
DEFAULT_CONSTRAINT_RATE = 0.5
MAX_QUESTIONS = 2
MAX_TRIES = 1000
LONGEST_STAY = 4  # nights


def _identity(goal: Goal) -> tuple[frozenset[tuple[str, str]], frozenset[str]]:
    return frozenset((role, fold(value)) for role, value in goal.constraints.items()), frozenset(goal.questions)


class _Source(NamedTuple):
    task: Task
    conditions: dict[str, list[str]]  # on the way to the task
    rows: Sequence[int]


class Goals:
    """Draws goals for training or, with `test`, for scoring. The two differ only under `simulation.held_out`."""

    def __init__(self, domain: Domain, test: bool, now: datetime | None = None) -> None:
        self._domain, self._test = domain, test
        self._now = now or domain.simulated_now
        simulation = domain.spec.simulation
        self.listed: Sequence[Goal] = domain.goals
        if simulation.held_out and domain.goals:
            distinct = {(*sorted(goal.constraints.items()), *sorted(goal.questions)): goal for goal in domain.goals}
            self.listed = self._split(list(distinct.values()))
        self._others = set(map(_identity, domain.goals)) - set(map(_identity, self.listed))  # across the split
        self._sources = [] if domain.goals else [self._source(task) for task in domain.tasks.values()]
        self._filled: dict[tuple[str, tuple[str, ...]], Rows] = {}  # by task and columns
        default = simulation.constraint_rate.get("default", DEFAULT_CONSTRAINT_RATE)
        self._rates = {
            name: simulation.constraint_rate.get(name, default) if role.optional else 1
            for name, role in domain.roles.items()
        }
        self._range_rate = simulation.goal_user.range_rate if domain.spec.user == "goal" else 0
        fixed = {*domain.graph.deciding, *domain.rules.roles}
        self._rangeable = [
            name for name, role in domain.roles.items() if role.optional and name in domain.types and name not in fixed
        ]
        for source in self._sources:
            self._draw_from(source, Random(0))  # so that a task out of reach is refused now, and not at some draw

    def draw(self, rng: Random) -> Goal:
        """Tasks are equally likely. A goal is true of the row that it is made from, so it can always be met."""
        if not self.listed:
            return self._draw_from(rng.choice(self._sources), rng)
        return self.with_open_values(rng.choice(self.listed), rng)

    def draw_other(self, goal: Goal, rng: Random) -> Goal | None:
        """A goal of another task than this one's, if goals are made from rows and there is such a task."""
        others = [each for each in self._sources if each.task.name != self._domain.goal_plan(goal).task]
        return self._draw_from(rng.choice(others), rng) if others else None

    def like(self, goal: Goal, rng: Random) -> Goal | None:
        """With the same roles and questions, and the values of a random row that has them all, if that gives one."""
        domain = self._domain
        task = domain.tasks[domain.goal_plan(goal).task or ""]
        columns = tuple(task.columns[slot] for slot in sorted({*goal.constraints, *goal.questions} & {*task.columns}))
        if (task.name, columns) not in self._filled:
            rows = next((each.rows for each in self._sources if each.task is task), range(len(task.table)))
            filled = np.logical_and.reduce([np.ones(len(task.table), bool), *map(task.table.filled, columns)])
            self._filled[task.name, columns] = np.array(rows, np.int32)[filled[rows]]
        if not len(usable := self._filled[task.name, columns]):
            return None
        row = int(usable[rng.randrange(len(usable))])
        cells = {role: task.value(row, role) or "" for role in goal.constraints if role in task.match}
        values = goal.constraints | {
            r: domain.spelling(domain.concept_of[r], cell) or cell for r, cell in cells.items()
        }
        new = Goal(values, goal.questions, goal.relations)
        is_valid = domain.goal_plan(new).task == task.name and not domain.rules.breach(values, self._now.date())
        return new if is_valid and self._has_room(task, values) and _identity(new) not in self._others else None

    def with_open_values(self, goal: Goal, rng: Random) -> Goal:
        """Made-up ones, where they are blank."""
        types = self._domain.open_types
        made = {role: example(types[role], rng) for role in types if goal.constraints.get(role) == ""}
        return replace(goal, constraints=goal.constraints | made) if made else goal

    def _draw_from(self, source: _Source, rng: Random) -> Goal:
        for _ in range(MAX_TRIES):
            if goal := self._make(source, rng):
                return goal
        raise self._unreachable(source.task)

    def _make(self, source: _Source, rng: Random) -> Goal | None:
        domain, task, row = self._domain, source.task, rng.choice(source.rows)
        values: dict[str, str] = {}
        plan = domain.graph.plan(values)
        while len(values) < len(plan.roles):
            role = plan.roles[len(values)]
            concept, allowed = domain.concept_of[role], source.conditions.get(role)
            if not allowed and rng.random() >= self._rates[role]:
                value = None
            elif role in task.match:
                value = task.value(row, role)
            elif role in domain.open_types:
                value = example(domain.open_types[role], rng)
            elif role in domain.stays:
                value = self._last_day(role, values.get(domain.stays[role], ANY), rng)
            else:
                value = rng.choice(allowed or domain.concepts[concept])
            values[role] = (value and domain.spelling(concept, value)) or ANY
            if role in domain.graph.deciding:
                plan = domain.graph.plan(values)
        if plan.task != task.name or domain.rules.breach(values, self._now.date()):
            return None
        constraints = {role: value for role, value in values.items() if value != ANY}
        if not self._has_room(task, constraints):
            return None
        unknown = [slot for slot in task.columns if slot not in constraints and slot not in domain.graph.deciding]
        goal = Goal(constraints, tuple(rng.sample(unknown, rng.randint(0, min(MAX_QUESTIONS, len(unknown))))))
        for role in self._rangeable:
            if role in constraints and role in task.match and rng.random() < self._range_rate:
                goal.relations[role] = "<=" if domain.types[role] == "money" else rng.choice(("<=", ">="))
        return goal

    def _last_day(self, role: str, first: str, rng: Random) -> str | None:
        """One of the role's values that lies a few nights after the first day."""
        place, today = self._domain.scales[role].place, self._now.date()
        wanted = (place(first, today) or 0) + rng.randint(1, LONGEST_STAY)
        return next((value for value in self._domain.values_of(role) if place(value, today) == wanted), None)

    def _has_room(self, task: Task, values: dict[str, str]) -> bool:
        """Whether a row with these values has the places and the nights that they call for."""
        if not task.demand_roles:
            return True
        dated = self._domain.resolved_values(values, self._now.date())
        wishes = tuple((role, exactly(value)) for role, value in dated.items() if role in task.match)
        inventory = self._domain.inventories[task.name].at(self._now, demand=task.demand(dated))
        return (not task.checkout or task.checkout in values) and inventory.search(wishes).count > 0

    def _source(self, task: Task) -> _Source:
        """The rows that a user can ask for: those that are not past, and have a value for each required role."""
        domain = self._domain
        path = next((path for _, path in domain.graph.root.walk() if path[-1].task == task.name), ())
        conditions = {role: values for node in path for role, values in node.when.items()}
        usable = np.zeros(len(task.table), bool)
        search = domain.inventories[task.name].at(self._now).search(())
        usable[search.catalogue.numbers[search.rows]] = True
        for role, column in task.match.items():
            if role in conditions or not domain.roles[role].optional:
                usable &= task.table.among(column, conditions.get(role) or domain.heard_values(role))
        rows: list[int] = np.flatnonzero(usable).tolist()
        if not rows:
            raise self._unreachable(task)
        return _Source(task, conditions, self._split(rows) if domain.spec.simulation.held_out else rows)

    def _unreachable(self, task: Task) -> AskwiseError:
        return AskwiseError(
            f"{task.spec.table}: no user can reach a row of task {task.name}. Check that the graph's conditions lead "
            "to it, that the rules can hold, and that some row which is not past has a value for each required role."
        )

    def _split(self, items: list[T]) -> list[T]:
        """The same split for every seed, so that runs can be compared."""
        share = self._domain.spec.simulation.held_out
        Random(0).shuffle(items)
        cut = round(share * len(items))
        if not 0 < cut < len(items):
            raise AskwiseError(f"simulation.held_out: {share} of {len(items)} leaves one side empty. Choose another.")
        return items[:cut] if self._test else items[cut:]
