"""What a user has come for."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from askwise.domain.symbols import ANY
from askwise.domain.wishes import Relation, Wish, bounded, exactly


@dataclass(slots=True)
class Goal:
    constraints: dict[str, str]  # role to the value that it must have
    questions: tuple[str, ...] = ()  # slots whose values the user wants to hear
    relations: dict[str, Relation] = field(default_factory=dict)  # of the roles whose value is only a bound

    def wish(self, role: str) -> Wish:
        value = self.constraints.get(role, ANY)
        return bounded(self.relations[role], value) if role in self.relations else exactly(value)


def goal_lines(goals: Sequence[Goal]) -> bytes:
    lines = (json.dumps({"constraints": each.constraints, "questions": each.questions}) for each in goals)
    return "".join(f"{line}\n" for line in lines).encode()
