"""What planned users want and say first. Both are learned from real dialogues, and varied over the table's rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple, TypeVar

from pydantic import TypeAdapter

from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.domain.goal import Goal
from askwise.domain.goals import Goals
from askwise.domain.symbols import ANY, fold

T = TypeVar("T")
KEPT = 2000  # the latest
# The chance that a role is dealt with as in another dialogue, so that few give many. It falls once there are more.
MIXING, FEW = 0.25, 50


class HeardRole(NamedTuple):
    is_right: bool  # it was heard as the goal has it
    confidence: float


@dataclass
class Opening:
    """A user's goal and the shape of their first turn. It holds neither words nor the value of an open role."""

    goal: Goal
    type: str
    mentions: dict[str, HeardRole]  # by role
    request: tuple[str, ...]


_OPENING = TypeAdapter(Opening)
ChangeGoal = Callable[[Goal, Random], Goal]


class Openings:
    def __init__(self, domain: Domain, new_share: float) -> None:
        """`new_share` of a dataset's goals take the values of a random row. Goals that came from rows all do."""
        self._domain, self._new_share = domain, new_share if domain.goals else 1
        self._rows, self.seen = Goals(domain, test=False), list[Opening]()
        self._optional = [name for name, role in domain.roles.items() if role.optional]
        self.change: ChangeGoal | None = None

    def remember(self, transcript: Transcript) -> None:
        goal, heard, domain = transcript.goal, transcript.opening.heard, self._domain
        mentions = {
            role: HeardRole(fold(value) == fold(goal.constraints.get(role, ANY)), (heard.confidence or {}).get(role, 1))
            for role, value in heard.inform.items()
            if role in domain.roles
        }
        constraints = {role: "" if role in domain.open_types else value for role, value in goal.constraints.items()}
        type = heard.type if heard.type in ("request", "inform") else "inform" if mentions else "greeting"
        self.add(Opening(replace(goal, constraints=constraints), type, mentions, heard.request))

    def add(self, opening: Opening) -> None:
        """Keeps an opening only if its goal is whole in this domain. That of a person who left halfway is not."""
        roles, constraints = self._domain.roles, opening.goal.constraints
        if constraints.keys() <= roles.keys() and (plan := self._domain.goal_plan(opening.goal)).task:
            if all(role in constraints or roles[role].optional for role in plan.roles):
                self.seen = [*self.seen[1 - KEPT :], opening]

    def draw(self, rng: Random) -> Opening:
        opening = rng.choice(self.seen)
        if rng.random() < self._new_share:
            mixed = self._mixed(opening, rng.choice(self.seen), rng)
            opening = replace(mixed, goal=goal) if (goal := self._rows.like(mixed.goal, rng)) else opening
        opening = replace(opening, goal=self._rows.with_open_values(opening.goal, rng))
        return replace(opening, goal=self.change(opening.goal, rng)) if self.change else opening

    def _mixed(self, one: Opening, other: Opening, rng: Random) -> Opening:
        domain = self._domain
        if domain.goal_plan(one.goal).task != domain.goal_plan(other.goal).task:
            return one
        chance = MIXING * min(FEW / len(self.seen), 1)
        borrowed = {role for role in self._optional if rng.random() < chance} - {*domain.graph.deciding}

        def mix(mine: dict[str, T], theirs: dict[str, T]) -> dict[str, T]:
            kept = {role: each for role, each in mine.items() if role not in borrowed}
            return kept | {role: each for role, each in theirs.items() if role in borrowed}

        questions = mix(dict.fromkeys(one.goal.questions), dict.fromkeys(other.goal.questions))
        request = mix(dict.fromkeys(one.request), dict.fromkeys(other.request))
        constraints = mix(one.goal.constraints, other.goal.constraints)
        goal = Goal(constraints, tuple(questions), mix(one.goal.relations, other.goal.relations))
        return Opening(goal, one.type, mix(one.mentions, other.mentions), tuple(request))

    def as_lines(self) -> list[str]:
        return [_OPENING.dump_json(each).decode() for each in self.seen]

    def restore(self, lines: list[str]) -> None:
        self.seen = []
        for line in lines:
            self.add(_OPENING.validate_json(line))
