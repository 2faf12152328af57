"""The manager that `dqn` and `ddq` train."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askwise.dialogue.acts import Action
from askwise.dialogue.state import DialogueState
from askwise.managers.flat_view import FlatView, stack
from askwise.managers.network import forward
from askwise.util.files import Arrays


@dataclass
class LearnedManager:
    """Takes the action of highest Q-value or, with probability `epsilon`, a random one."""

    view: FlatView
    weights: Arrays
    masks: bool
    epsilon: float = 0
    rng: np.random.Generator | None = None

    def ranking(self, state: DialogueState) -> list[tuple[Action, float]]:
        """The allowed actions with their Q-values, the best first."""
        values = forward(self.weights, stack([self.view.features(state)]))[0].tolist()
        allowed = [n for n, each in enumerate(self.view.mask(state)) if each or not self.masks]
        return sorted(((self.view.actions[n], values[n]) for n in allowed), key=lambda pair: -pair[1])

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        view = self.view
        values = forward(self.weights, stack([view.features(state) for state in states]))
        if self.epsilon and self.rng:
            exploring = self.rng.random((len(states), 1)) < self.epsilon
            values = np.where(exploring, self.rng.random(values.shape), values)
        if self.masks:
            values = np.where(stack([view.mask(state) for state in states]), values, -np.inf)
        return [view.actions[index] for index in values.argmax(axis=1).tolist()]
