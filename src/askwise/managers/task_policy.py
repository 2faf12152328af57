"""The manager that `dqn`, `ddq` and `hybrid` train by default."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from askwise.dialogue.acts import Action
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.managers.flat_view import stack
from askwise.managers.slot_network import Sizes, forward
from askwise.managers.task_view import TaskView
from askwise.util.files import Arrays


def q_sizes(view: TaskView, hidden: int, heads: int) -> Sizes:
    whole_outputs = (1 + len(view.actions) - 2 * len(view.slots)) * heads
    return Sizes(len(view.slots), view.slot_features, view.whole_features, hidden, 2 * heads, whole_outputs)


def reward_scale(domain: Domain) -> float:
    """Q-values are in this unit."""
    return max(map(abs, domain.spec.simulation.rewards.model_dump().values())) or 1


def q_values(weights: Mapping[str, Any], slots: Any, whole: Any) -> Any:
    """[batch, actions, heads], as a value of the state plus an advantage of the action, which starts out small."""
    each, together = forward(weights, slots, whole)
    (count, batch, _), xp = each.shape, each.__array_namespace__()
    together = together.reshape(batch, -1, each.shape[-1] // 2)
    each = each.reshape(count, batch, 2, -1).transpose(1, 2, 0, 3).reshape(batch, 2 * count, -1)
    return together[:, :1] + xp.concatenate([each, together[:, 1:]], axis=1) / 4


@dataclass
class TaskPolicy:
    """Takes the allowed action of highest Q-value, averaged over the heads."""

    view: TaskView
    weights: Arrays

    def values(self, observed: Any) -> Any:
        """[batch, actions, heads], with minus infinity for what the mask rules out."""
        slots, whole, allowed = self.view.split(observed)
        return np.where(allowed[..., None], q_values(self.weights, slots, whole), -np.inf)

    def ranking(self, state: DialogueState) -> list[tuple[Action, float]]:
        """The allowed actions with the rewards that they are expected to bring, the best first."""
        values = reward_scale(self.view.domain) * self.values(stack([self.view.observe(state)]))[0].mean(axis=-1)
        return [(self.view.action(state, n), float(values[n])) for n in np.argsort(-values) if np.isfinite(values[n])]

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        if len(states) == 1 and states[0].due:
            return [*states[0].allowed]
        best = self.values(stack([self.view.observe(state) for state in states])).mean(axis=-1).argmax(axis=1)
        return list(map(self.view.action, states, best.tolist()))
