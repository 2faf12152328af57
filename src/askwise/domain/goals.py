"""What a simulated user wants: one of a dataset's goals, or one made from a row of the table."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, TypeVar

from askwise.errors import AskwiseError

if TYPE_CHECKING:
    from askwise.domain.domain import Domain

T = TypeVar("T")
DEFAULT_CONSTRAINT_RATE = 0.5
MAX_QUESTIONS = 2


@dataclass(slots=True)
class Goal:
    constraints: dict[str, str]  # role to the value that it must have
    questions: tuple[str, ...] = ()  # slots whose values the user wants to hear


class Goals:
    """Draws goals for training or, with `test`, for scoring. The two differ only under `simulation.held_out`."""

    def __init__(self, domain: "Domain", test: bool) -> None:
        self._domain = domain
        simulation = domain.spec.simulation
        self._listed: Sequence[Goal] = domain.goals
        self._rows: Sequence[int] = range(len(domain.task.table))
        if simulation.held_out and domain.goals:
            distinct = {(*sorted(goal.constraints.items()), *sorted(goal.questions)): goal for goal in domain.goals}
            self._listed = _split(list(distinct.values()), simulation.held_out, test)
        elif simulation.held_out:
            self._rows = _split(list(self._rows), simulation.held_out, test)
        default = simulation.constraint_rate.get("default", DEFAULT_CONSTRAINT_RATE)
        self._rates = {
            name: simulation.constraint_rate.get(name, default) if role.optional else 1
            for name, role in domain.roles.items()
        }

    def draw(self, rng: Random) -> Goal:
        if self._listed:
            return rng.choice(self._listed)
        # A goal is true of the row that it is made from, so it can always be met.
        task, row = self._domain.task, rng.choice(self._rows)
        constraints = {}
        for role, rate in self._rates.items():
            if rng.random() < rate:
                value = task.value(row, role) if role in task.match else rng.choice(self._domain.values[role])
                if value is not None:
                    constraints[role] = value
        unknown = [slot for slot in task.columns if slot not in constraints]
        return Goal(constraints, tuple(rng.sample(unknown, rng.randint(0, min(MAX_QUESTIONS, len(unknown))))))


def _split(items: list[T], share: float, test: bool) -> list[T]:
    """The same split for every seed, so that runs can be compared."""
    Random(0).shuffle(items)
    cut = round(share * len(items))
    if not 0 < cut < len(items):
        raise AskwiseError(f"simulation.held_out: {share} of {len(items)} leaves one side empty. Choose another share.")
    return items[:cut] if test else items[cut:]
