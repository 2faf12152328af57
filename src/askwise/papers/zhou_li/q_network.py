"""The Q-network and its target network (Zhou and Li, section 2.2)."""

from collections.abc import Iterable

import jax
import jax.numpy as jnp
import numpy as np

from askwise.dialogue.step import Step
from askwise.dialogue.transcript import Transcript
from askwise.learn.settings import PaperSettings
from askwise.managers import Manager
from askwise.managers.flat_view import FlatView
from askwise.managers.learned import LearnedManager
from askwise.managers.network import forward, initial_weights
from askwise.papers.zhou_li.experience import transitions
from askwise.papers.zhou_li.gradients import Descent, Tree
from askwise.papers.zhou_li.replay import Replay, draw_batches
from askwise.util.files import Arrays, nest, unnest


@jax.jit
def _with_targets(target_weights: Tree, batches: Tree, discount: float) -> Tree:
    """r + discount * max Q'(s', a'), or r alone at the end. Q' stands still during a pass, so this runs in bulk."""
    values = forward(target_weights, batches["next_state"])
    if "next_mask" in batches:
        values = jnp.where(batches["next_mask"], values, -jnp.inf)
    targets = batches["reward"] + jnp.where(batches["ended"], 0, discount * values.max(axis=-1))
    return {"state": batches["state"], "action": batches["action"], "target": targets}


def _loss(weights: Tree, batch: Tree) -> jax.Array:
    values = forward(weights, batch["state"])
    chosen = (values * jax.nn.one_hot(batch["action"], values.shape[-1])).sum(axis=-1)
    return jnp.mean((batch["target"] - chosen) ** 2)


class QNetwork:
    def __init__(self, view: FlatView, step: Step, settings: PaperSettings, rng: np.random.Generator) -> None:
        self.view, self._step, self._settings = view, step, settings
        weights = initial_weights(view.size, settings.hidden, len(view.actions), rng)
        self.descent = Descent(_loss, weights, view.live, settings.learning_rate)
        self.real, self.planned = Replay(settings.buffer_size), Replay(settings.buffer_size)
        self._target = self.descent.live_weights()

    def manager(self) -> LearnedManager:
        return LearnedManager(self.view, self.descent.weights, self._settings.masks)

    def actor(self, epoch: int, planning: bool, rng: np.random.Generator) -> LearnedManager:
        epsilon = self._settings.epsilon if epoch <= self._settings.explore_epochs else 0
        return LearnedManager(self.view, self.descent.weights, self._settings.masks, epsilon, rng)

    def remember(self, transcripts: list[Transcript], rng: np.random.Generator) -> None:
        self.real.add(transitions(transcripts, self._step, self.view, self._settings.masks))

    def remember_planned(self, transcripts: Iterable[Transcript], actor: Manager, rng: np.random.Generator) -> None:
        self.planned.add(transitions(transcripts, self._step, self.view, self._settings.masks))

    def fit(self, epoch: int, rng: np.random.Generator) -> None:
        """One pass over the buffers, pooled, unless the settings fix the number of updates."""
        target, discount = jax.device_put(self._target), self._settings.discount
        chunks = draw_batches([self.real, self.planned], self._settings.batch_size, rng, self._settings.updates)
        self.descent.fit((_with_targets(target, batches, discount), count) for batches, count in chunks)
        if epoch % self._settings.target_every == 0:
            self._target = self.descent.live_weights()

    def snapshot(self) -> Arrays:
        buffers = {"real": self.real.snapshot(), "planned": self.planned.snapshot()}
        return nest({"descent": self.descent.snapshot(), "target": self._target, **buffers})

    def restore(self, saved: Arrays) -> None:
        parts = unnest(saved)
        self.descent.restore(parts["descent"])
        self.real.restore(parts["real"])
        self.planned.restore(parts["planned"])
        self._target = parts["target"]
