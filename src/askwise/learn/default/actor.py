"""The policy while it learns: it explores, and keeps what it saw, so that no dialogue is observed twice."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from askwise.dialogue.acts import Action
from askwise.dialogue.state import DialogueState
from askwise.dialogue.transcript import Transcript
from askwise.managers.flat_view import stack
from askwise.managers.task_policy import TaskPolicy


class Actor:
    """With several heads it follows one for a whole dialogue, which is Thompson sampling."""

    def __init__(self, policy: TaskPolicy, epsilon: float, rng: np.random.Generator) -> None:
        self._policy, self._epsilon, self._rng = policy, epsilon, rng
        # By the state's id: a draw for its head, and what was seen.
        self._dialogues: dict[int, tuple[float, list[bytes]]] = {}
        self.latest: Any = None  # the observations of the last call

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        view, rng, draws, seen = self._policy.view, self._rng, [], []
        for state in states:
            if state.turns == 1 or id(state) not in self._dialogues:
                self._dialogues[id(state)] = rng.random(), []
            draw, history = self._dialogues[id(state)]
            history.append(view.observe(state))
            draws.append(draw)
            seen.append(history[-1])
        self.latest = stack(seen)
        values = self._policy.values(self.latest) + self._policy.head_starts(self.latest)
        values = values[np.arange(len(states)), :, (np.array(draws) * values.shape[-1]).astype(int)]
        exploring = rng.random((len(states), 1)) < self._epsilon
        values = np.where(exploring & np.isfinite(values), rng.random(values.shape), values)
        return list(map(view.action, states, values.argmax(axis=1).tolist()))

    def seen(self, transcript: Transcript) -> list[bytes]:
        return self._dialogues.pop(id(transcript.state))[1]


def joined(parts: Iterable[dict[str, Any]]) -> dict[str, Any]:
    filled = [part for part in parts if part]
    return {name: np.concatenate([part[name] for part in filled]) for name in filled[0]} if filled else {}
