"""How likely a user is to have a wish for a role that they have not spoken of: a logistic regression."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import mul

import numpy as np

from askwise.dialogue.state import DialogueState
from askwise.domain.symbols import ANY
from askwise.util.files import Arrays

FEW_OPTIONS = 3
# Each sign, with its weight before any fit. People have few wishes, and one that they have they give when asked.
SIGNS = {
    "has given a wish": -0.4,
    "has given two": -0.8,
    "has given three": -1.2,
    "roles that they have waived unasked": -0.4,
    "logarithm of the options left": 0.0,
    "few options are left": -1.0,
    "logarithm of the turns": 0.0,
    "has heard an offer": -0.7,
    "is moving a booking": 4.0,
}
USUAL_PASSED = -1.0  # the weight for each time that the role was asked in vain


def signs_of(state: DialogueState, options: int) -> tuple[float, ...]:
    given = waived = 0
    for role in state.roles.values():
        wish = role.wish
        if (value := role.pending.value if role.pending else wish.lead) == ANY:
            waived += bool(role.evidence and role.evidence[0].unprompted)
        elif value:
            given += 1
    of_options = math.log(options) / 2, options <= FEW_OPTIONS
    of_dialogue = math.log((state.turns + 1) / 2), bool(state.finished or state.verdicts), state.is_moving
    return given > 0, given > 1, given > 2, min(waived, 2), *of_options, *of_dialogue


@dataclass(frozen=True)
class WishModel:
    """All its numbers are log odds."""

    weights: tuple[float, ...] = tuple(SIGNS.values())
    passed: float = USUAL_PASSED
    roles: Mapping[str, float] = field(default_factory=dict)  # one that it lacks starts from even odds

    def log_odds(self, state: DialogueState, options: int) -> float:
        """The part that all roles share."""
        total: float = sum(map(mul, self.weights, signs_of(state, options)))
        return total

    def arrays(self) -> Arrays:
        by_role = {"roles": np.array([*self.roles], str), "role_weights": np.array([*self.roles.values()])}
        return by_role | {"weights": np.array([*self.weights, self.passed])}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "WishModel":
        *weights, passed = arrays["weights"].astype(float).reshape(len(SIGNS) + 1).tolist()
        roles = zip(arrays["roles"].tolist(), arrays["role_weights"].astype(float).tolist(), strict=True)
        return cls(tuple(weights), passed, dict(roles))
