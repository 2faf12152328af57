"""The Q-network and its target network (Zhou and Li, section 2.2)."""

import jax
import jax.numpy as jnp
import numpy as np

from askwise.files import Arrays
from askwise.learn.gradients import Descent, Tree
from askwise.learn.replay import Replay, one_pass
from askwise.learn.settings import DynaSettings
from askwise.managers.network import forward, initial_weights
from askwise.managers.view import FlatView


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
    def __init__(self, view: FlatView, settings: DynaSettings, rng: np.random.Generator) -> None:
        self._settings = settings
        weights = initial_weights(view.size, settings.hidden, len(view.actions), rng)
        self.descent = Descent(_loss, weights, view.live, settings.learning_rate)
        self.update_target()

    def fit(self, buffers: list[Replay], rng: np.random.Generator) -> None:
        """One pass over the buffers, pooled."""
        target, discount = jax.device_put(self._target), self._settings.discount
        chunks = one_pass(buffers, self._settings.batch_size, rng)
        self.descent.fit((_with_targets(target, batches, discount), count) for batches, count in chunks)

    def update_target(self) -> None:
        self._target = self.descent.live_weights()

    def snapshot(self) -> Arrays:
        return self.descent.snapshot() | {f"target_{name}": array for name, array in self._target.items()}

    def restore(self, saved: Arrays) -> None:
        self.descent.restore(saved)
        self._target = {name: saved[f"target_{name}"] for name in self._target}
