"""What a scripted user must be able to do."""

from collections.abc import Callable, Sequence
from random import Random
from typing import ClassVar, Protocol

from askwise.dialogue.acts import Act
from askwise.dialogue.agent_acts import AgentAct
from askwise.domain.domain import Domain
from askwise.domain.goal import Goal


class User(Protocol):
    """One user in one dialogue."""

    VERSION: ClassVar[int]  # moves whenever behaviour does, since results are then no longer comparable
    goal: Goal
    unwanted: bool  # it has been given a booking that it did not agree to, or that fails its goal
    success: bool | None  # the verdict, once the dialogue has ended

    def open(self) -> Act: ...

    def reply(self, acts: Sequence[AgentAct]) -> Act: ...


MakeUser = Callable[[Domain, Goal, Random], User]
