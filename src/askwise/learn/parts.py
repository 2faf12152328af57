"""The parts of the default learner that a researcher can change. docs/learning.md describes them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

from askwise.dialogue.transcript import Transcript
from askwise.domain.goal import Goal
from askwise.simulate.user import MakeUser

if TYPE_CHECKING:
    from askwise.learn.dyna import WorldModel


@dataclass(frozen=True)
class Parts:
    """What is not given stays as it is."""

    world_model: "Callable[[WorldModel], WorldModel] | None" = None  # from the usual one
    filter: Callable[[list[Transcript], Sequence[Transcript]], Iterable[Transcript]] | None = None  # planned, real
    schedule: Callable[[int, int], int] | None = None  # an epoch's sweeps, from the epoch and the usual number
    goals: Callable[[Goal, Random], Goal] | None = None  # a planned dialogue's goal, from the usual one
    user: MakeUser | None = None  # of the real dialogues and the curve
