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
from askwise.managers.task_view import ADVISED, TaskView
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
    """Takes the allowed action of highest Q-value, averaged over the heads.

    It departs from the advice of its view only for an action that it expects `margin` more reward from.
    """

    view: TaskView
    weights: Arrays
    margin: float = 0

    def values(self, observed: Any) -> Any:
        """[batch, actions, heads], with minus infinity for what the mask rules out."""
        slots, whole, mask = self.view.split(observed)
        return np.where(mask[..., None], q_values(self.weights, slots, whole), -np.inf)

    def head_starts(self, observed: Any) -> Any:
        """[batch, actions, 1], to add to the values before the best is taken."""
        is_advised = self.view.split(observed)[2][..., None] == ADVISED
        return is_advised * np.float32(self.margin / reward_scale(self.view.domain))

    def ranking(self, state: DialogueState) -> list[tuple[Action, float]]:
        """The allowed actions with the rewards that they are expected to bring, the best first."""
        values = reward_scale(self.view.domain) * self.values(stack([self.view.observe(state)]))[0].mean(axis=-1)
        allowed = np.argsort(-values)[: np.isfinite(values).sum()].tolist()
        return [(self.view.action(state, n), float(values[n])) for n in allowed]

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        forced = list(map(self.view.only_action, states))
        undecided = [state for state, action in zip(states, forced, strict=True) if not action]
        chosen = map(self.view.action, undecided, self._best(undecided) if undecided else ())
        return [action or next(chosen) for action in forced]

    def _best(self, states: Sequence[DialogueState]) -> list[int]:
        observed = stack([self.view.observe(state) for state in states])
        best: list[int] = (self.values(observed) + self.head_starts(observed)).mean(axis=-1).argmax(axis=1).tolist()
        return best
