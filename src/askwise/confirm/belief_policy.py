"""The solved policy of a concept POMDP."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from askwise.confirm import Decision, Observation, Payoffs
from askwise.confirm.concept_pomdp import ASK, concept_pomdp, shortlist
from askwise.confirm.controller import Controller, fit_controller
from askwise.confirm.observation_model import ObservationModel
from askwise.domain.symbols import ANY, NO, YES
from askwise.util.arrays import Floats, Ints
from askwise.util.files import Arrays

MAX_SOLVED_VALUES = 400  # with more, a budget of backups touches too few beliefs to add anything to the controller


@dataclass(frozen=True, eq=False)
class BeliefPolicy:
    """Acts by the alpha vector, the controller's or the solver's, that has the best inner product with the belief."""

    model: ObservationModel
    controller: Controller
    vectors: Floats
    actions: Ints

    def decide(self, evidence: Sequence[Observation]) -> Decision:
        values, belief = self.model.values, self.model.belief(evidence)
        action, likeliest = self.best(belief)[1], int(belief.argmax())
        # Of two values, verifying either tells the same, and the likelier is the natural one to say.
        value = likeliest if len(values) == 2 else (action - 1) % len(values)
        if action == ASK or (action > len(values) and not self._stands(values[value], evidence)):
            heard_any = any(observation.heard in self.model.index for observation in evidence)
            return Decision("ask", values[likeliest] if heard_any else None, float(belief[likeliest]))
        return Decision("verify" if action <= len(values) else "submit", values[value], float(belief[value]))

    def _stands(self, value: str, evidence: Sequence[Observation]) -> bool:
        """However likely a value is, it is submitted only if the caller gave it and has not since objected.

        The exceptions are "any", and the second of two values once the first is denied.
        """
        for each in reversed(evidence):
            if each.heard == value or (each.heard == YES and each.verifying == value):
                return True
            if each.heard == NO and each.verifying is not None:
                if each.verifying == value or len(self.model.values) == 2:
                    return each.verifying != value
            elif each.heard is not None and not each.is_answer and each.heard not in self.model.index:
                return False
        return value == ANY

    def best(self, belief: Floats) -> tuple[float, int]:
        """A lower bound on the belief's value, and the action to take."""
        best = self.controller.best(belief)
        if len(self.actions) and (worth := self.vectors @ belief).max() > best[0]:
            return float(worth.max()), int(self.actions[worth.argmax()])
        return best

    def arrays(self) -> Arrays:
        solved: Arrays = {"vectors": self.vectors, "actions": self.actions}
        return self.model.arrays() | {"asking": self.controller.asking, "rungs": self.controller.rungs} | solved

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "BeliefPolicy":
        values = arrays["values"]
        controller = Controller(arrays["asking"].reshape(len(values)), arrays["rungs"].reshape(-1, 2, 2))
        vectors = arrays["vectors"].reshape(len(arrays["actions"]), len(values))
        return cls(ObservationModel.from_arrays(arrays), controller, vectors, arrays["actions"])


def solve_concept(model: ObservationModel, payoffs: Payoffs, backups: float, **limits: Any) -> BeliefPolicy:
    """Improve on the controller with SARSOP. `limits` are its other ways to stop."""
    planned = model.for_planning()
    size, controller = len(model.values), fit_controller(planned, payoffs)
    if size > MAX_SOLVED_VALUES or not backups:
        return BeliefPolicy(model, controller, np.zeros((0, size)), np.zeros(0, np.int64))
    from askwise.pomdp.sarsop import solve  # brings in Numba, which running a policy never needs

    first, pomdp = controller.alpha_vectors(), concept_pomdp(planned, payoffs)
    policy = solve(pomdp, backups=backups, first_vectors=first, shortlist=partial(shortlist, size), **limits).policy
    new = slice(len(first.actions), None)
    return BeliefPolicy(model, controller, np.ascontiguousarray(policy.vectors[new, :size]), policy.actions[new])
