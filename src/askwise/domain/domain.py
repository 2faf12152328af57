"""A loaded domain: the file's keys joined with its data."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from askwise.domain.faq import HOURS
from askwise.domain.goal import Goal, goal_lines
from askwise.domain.graph import Graph, Plan
from askwise.domain.hours import Hours
from askwise.domain.inventory import Inventories
from askwise.domain.open_types import OpenType
from askwise.domain.option import Option
from askwise.domain.rules import Rule, Rules, read_rule
from askwise.domain.schema import DomainSpec, RoleSpec
from askwise.domain.symbols import ANY, as_flag, fold
from askwise.domain.task import Task
from askwise.domain.types import ANY_DAY, Scale, Type
from askwise.domain.wishes import Wish, Wishes

DOMAIN_FILE = "domain.yaml"
FEW_ROLES = 5  # of a task with no more, every column is worth saying
SOME_MIDNIGHT = datetime(2026, 1, 7)  # a Wednesday, so that `today`, `tomorrow` and `Friday` are different days


@lru_cache(256)
def _with_dates(scale: Scale, wish: Wish, today: date) -> Wish:
    return wish.with_values(lambda value: scale.resolve(value, today))


@dataclass(frozen=True)
class Domain:
    spec: DomainSpec
    tasks: dict[str, Task]
    concepts: dict[str, list[str]]  # the values of each
    goals: tuple[Goal, ...]  # a dataset's goals; if there are none, goals are made from rows
    data_hash: str  # of a dataset's files, or of the cells that dialogues use
    types: dict[str, Type]  # of the ordered slots

    @property
    def roles(self) -> dict[str, RoleSpec]:
        return self.spec.roles

    @cached_property
    def open_types(self) -> dict[str, OpenType]:
        """The type of each role whose values are in no list. Its concept is not in `concepts`."""
        return {name: type for name, role in self.roles.items() if (type := role.open_type())}

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.spec.root(), self.tasks)

    @cached_property
    def scales(self) -> dict[str, Scale]:
        return {slot: Scale(type, self.values_of(slot), self.zone) for slot, type in self.types.items()}

    @cached_property
    def inventories(self) -> dict[str, Inventories]:
        return {name: Inventories(task, self.scales, self.zone) for name, task in self.tasks.items()}

    @cached_property
    def zone(self) -> ZoneInfo:
        return self.spec.zone()

    def local_time(self, now: datetime | None = None) -> datetime:
        """What a clock in the domain's zone shows, by default now. A time without a zone is taken as that."""
        now = now or datetime.now(self.zone).replace(microsecond=0)
        return now.astimezone(self.zone).replace(tzinfo=None) if now.tzinfo else now

    def resolved(self, slot: str, wish: Wish, today: date) -> Wish:
        """The wish with calendar dates in place of days such as `Friday` and `tomorrow`."""
        return _with_dates(self.scales[slot], wish, today) if self.types.get(slot) == "date" else wish

    def resolved_after(self, slot: str, wish: Wish, day: str, today: date) -> Wish:
        """As `resolved`, but a weekday is the first after a calendar date."""
        scale, after = self.scales[slot], self.scales[slot].place(day, today)
        since = date.fromordinal(int(after) + 1) if after else today
        return wish.with_values(lambda value: scale.resolve(value, since if scale.is_weekly(value) else today))

    def resolved_values(self, values: Mapping[str, str], today: date) -> dict[str, str]:
        return {s: self.scales[s].resolve(value, today) if s in self.scales else value for s, value in values.items()}

    def meets(self, option: Option, slot: str, wish: Wish) -> bool:
        """Whether an option meets a wish whose dates are resolved."""
        cell = option.cells.get(slot)
        return (cell is not None and cell == wish.value) or wish.allows(cell, self.scales.get(slot), ANY_DAY)

    def missed(self, option: Option, wishes: Wishes) -> tuple[str, ...]:
        """The slots whose wishes an option does not meet."""
        return tuple([slot for slot, wish in wishes if not self.meets(option, slot, wish)])

    @cached_property
    def tasks_of(self) -> dict[str, set[str]]:
        """For each role, and each column that is no role, the tasks that have a use for it."""
        found: dict[str, set[str]] = {}
        for name, task in self.tasks.items():
            for slot in (*self.graph.root.roles(name), *(task.spoken.keys() - self.roles.keys())):
                found.setdefault(slot, set()).add(name)
        return found

    @cached_property
    def books(self) -> bool:
        """Whether any task does, where no callback or backend makes it."""
        return any(task.books for task in self.tasks.values())

    @cached_property
    def can_run_out(self) -> bool:
        return any(task.spec.can_run_out() for task in self.tasks.values())

    @cached_property
    def stays(self) -> dict[str, str]:
        """For the role of each stay's last day, the role of its first."""
        return {task.spec.stay[1]: task.spec.stay[0] for task in self.tasks.values() if task.spec.stay}

    def task_of_booking(self, name: str) -> str:
        """A domain's only task may have had another name where the booking was made."""
        return name if len(self.tasks) > 1 else next(iter(self.tasks))

    @cached_property
    def rules(self) -> Rules:
        """A day belongs with the month that is asked just before it."""
        asked = pairwise(self.graph.root.roles())
        dates: list[tuple[str, ...]] = [pair for pair in asked if tuple(map(self.types.get, pair)) == ("month", "day")]
        rules = [read_rule(rule, self.roles, n) for n, rule in enumerate(self.spec.rules)]
        return Rules(
            [*rules, *(Rule((last,), (first,), True) for last, first in self.stays.items())], dates, self.scales
        )

    @cached_property
    def simulated_now(self) -> datetime:
        """Scores must not depend on when they are measured, so by default it is a time at which no row is past."""
        first = min(filter(None, (each.first_day() for each in self.inventories.values())), default=None)
        return self.spec.simulation.now or (datetime.combine(first, time()) if first else SOME_MIDNIGHT)

    def is_alone_of_its_type(self, slot: str) -> bool:
        return slot in self.types and list(self.types.values()).count(self.types[slot]) == 1

    def values_of(self, slot: str) -> list[str]:
        """The values of a role's concept, or of a column in any task."""
        if slot in self.roles:
            return self.concepts.get(self.concept_of[slot], [])
        tasks = [task for task in self.tasks.values() if slot in task.spoken]
        return list(dict.fromkeys(value for task in tasks for value in task.table.values(task.spoken[slot])))

    def goal_plan(self, goal: Goal) -> Plan:
        """The way through the graph that a user with this goal takes."""
        if self.graph.only_plan:
            return self.graph.only_plan
        deciding = self.graph.deciding
        return self.graph.plan(dict.fromkeys(deciding, ANY) | goal.constraints)

    @cached_property
    def faq_answers(self) -> dict[str, str]:
        """The answers by the positions of their entries, from 1, as the meaning `faq` gives them."""
        return {str(position): entry.answer for position, entry in enumerate(self.spec.faq, 1)}

    @cached_property
    def opening_hours(self) -> Hours | None:
        """Those of the one task that has any, unless they are only for some dates."""
        every = [task.hours for task in self.tasks.values() if task.hours]
        return every[0] if len(every) == 1 and any(every[0].usual_week()) else None

    def is_faq_entry(self, value: str | None) -> bool:
        return value in self.faq_answers or (value == HOURS and self.opening_hours is not None)

    @cached_property
    def booking_slot(self) -> str:
        return self.spec.booking_slot()

    @cached_property
    def answerable(self) -> list[str]:
        """The slots that the agent can tell about a row."""
        return list(dict.fromkeys(slot for task in self.tasks.values() for slot in task.columns))

    @cached_property
    def topics(self) -> list[str]:
        """The slots that a user can speak of: the roles, and whatever the agent says of a row."""
        spoken = (slot for task in self.tasks.values() for slot in task.spoken)
        return list(dict.fromkeys([*self.roles, *self.answerable, *spoken]))

    @cached_property
    def row_names(self) -> dict[str, list[str]]:
        """The values of each column that names rows, by which a user can ask for one."""
        names: dict[str, list[str]] = {}
        for task in self.tasks.values():
            if task.naming:
                names.setdefault(task.naming, []).extend(task.table.values(task.naming))
        return names

    @cached_property
    def searched(self) -> set[str]:
        """The slots that a wish can narrow some search by."""
        return {slot for task in self.tasks.values() for slot in task.spoken}

    @cached_property
    def takes_any_point(self) -> set[str]:
        """The ordered slots whose wish need not be one of their values, since a search decides what can be had."""
        return (self.searched | self.stays.keys()) & self.types.keys()

    def essentials(self, task: Task) -> tuple[str, ...]:
        """What a person must hear of a row before they agree to it: which it is, when, and at what price."""
        if task.name not in self._essentials:
            said = {*task.spec.told(), *task.also_said, *task.spec.row_columns()}
            self._essentials[task.name] = tuple(
                slot
                for slot, column in task.spoken.items()
                if {slot, column} & said
                or slot in self.types
                or (slot in self.roles and not self.roles[slot].optional)
                or len(task.match) <= FEW_ROLES
            )
        return self._essentials[task.name]

    @cached_property
    def _essentials(self) -> dict[str, tuple[str, ...]]:
        return {}

    def searched_on(self, plan: Plan) -> Collection[str]:
        """The searched slots that count on one way through the graph, sorted."""
        if (slots := self._searched_on.get(plan)) is None:
            spoken = self.tasks[plan.task].spoken if plan.task else ()
            counted = sorted(s for s in spoken if s in plan.roles or s not in self.roles)
            slots = self._searched_on[plan] = dict.fromkeys(counted)
        return slots

    @cached_property
    def _searched_on(self) -> dict[Plan, Collection[str]]:
        return {}

    @cached_property
    def concept_of(self) -> dict[str, str]:
        return {role: self.spec.concept_of(role) for role in self.roles}

    @cached_property
    def roles_of(self) -> dict[str, list[str]]:
        concepts = *self.concepts, *self.open_types
        return {name: [role for role in self.roles if self.concept_of[role] == name] for name in concepts}

    @cached_property
    def flags(self) -> dict[str, dict[bool | None, str]]:
        """Roles such as `parking`, with the values that stand for yes and for no."""
        few = {role: values for role in self.roles if len(values := self.values_of(role)) <= 3}
        meant = {role: {as_flag(value): value for value in values} for role, values in few.items()}
        return {
            role: values
            for role, values in meant.items()
            if {True, False} <= values.keys() and not str(values.get(None)).isdecimal()
        }

    def heard_values(self, role: str) -> list[str]:
        """What a user can say for a role."""
        return self.values_of(role) + [ANY] * self.roles[role].optional

    def vocabulary(self, concept: str) -> list[str]:
        """What a user can say for any role of a concept."""
        return self.concepts[concept] + [ANY] * any(self.roles[role].optional for role in self.roles_of[concept])

    def spelling(self, concept: str, value: str) -> str | None:
        """A concept's or a column's own spelling of a value, if it has it. A dataset's are taken as they come."""
        if self.spec.dataset:
            return value
        if (type := self.open_types.get(concept)) and value != ANY:
            return type.valid(type.characters(value))
        if concept not in self._spellings:
            values = self.vocabulary(concept) if concept in self.concepts else self.values_of(concept)
            self._spellings[concept] = {fold(each): each for each in values}
        return self._spellings[concept].get(fold(value))

    @cached_property
    def _spellings(self) -> dict[str, dict[str, str]]:
        return {}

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
    def hash(self) -> str:
        """The hash of the keys and the data, but not of where they are kept or of the agent's sentences."""
        ignored: dict[str, Any] = dict.fromkeys(("name", "goals", "greeting", "wording", "faq"), True)
        ignored["tasks"] = {"__all__": {"table", "hours", "sheet", "encoding", "keep", "complete"}}
        ignored["roles"] = {"__all__": {"phrase", "ask", "verify", "answer"}}
        keys = self.spec.model_dump_json(exclude=ignored, exclude_defaults=True)
        keys += repr([(task.books, sorted(task.spoken)) for task in self.tasks.values()])  # `complete` bears on these
        goals = goal_lines(self.goals) if self.spec.goals else b""
        return hashlib.sha256((keys + self.data_hash).encode() + goals).hexdigest()
