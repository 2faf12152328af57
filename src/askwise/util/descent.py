"""Weights under AdamW. Many updates run in one compiled loop, which is what makes training fast."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import jax
import numpy as np
import optax

from askwise.util.errors import AskwiseError
from askwise.util.files import Arrays

Tree = Mapping[str, Any]
Loss = Callable[[Tree, Tree], jax.Array]  # of the weights and one batch
CHUNK = 20  # updates in one call to the compiled code
_ADAM = optax.scale_by_adam(b2=0.99)


@partial(jax.jit, static_argnums=0)
def _descend(loss: Loss, carried: Any, batches: Tree, rate: float, decay: float, memory: float) -> Any:
    def update(carried: Any, batch: Tree) -> tuple[Any, None]:
        weights, moments, averaged = carried
        steps, moments = _ADAM.update(jax.grad(loss)(weights, batch), moments)
        weights = jax.tree.map(lambda weight, step: weight - rate * (step + decay * weight), weights, steps)
        return (weights, moments, optax.incremental_update(weights, averaged, 1 - memory)), None

    return jax.lax.scan(update, carried, batches)[0]


class Descent:
    """`weights` is a running average over about 1 / (1 - `memory`) updates, which is steadier than the latest."""

    def __init__(self, loss: Loss, weights: Arrays, rate: float, decay: float, memory: float) -> None:
        self._loss, self._settings, self.updates = loss, (rate, decay, memory), 0
        self.start_from(weights)

    def start_from(self, weights: Arrays) -> None:
        moments = jax.tree.map(lambda each: np.zeros(each.shape, each.dtype), jax.eval_shape(_ADAM.init, weights))
        self.weights, self._carried = weights, (weights, moments, weights)

    def fit(self, examples: Arrays, updates: int, batch_size: int, rng: np.random.Generator) -> None:
        count = len(next(iter(examples.values())))
        for _ in range(0, updates, CHUNK):
            drawn = rng.integers(count, size=(CHUNK, batch_size))
            batches = {name: field[drawn] for name, field in examples.items()}
            self._carried = _descend(self._loss, self._carried, batches, *self._settings)
            self.updates += CHUNK
        self.weights = {name: np.asarray(array) for name, array in self._carried[2].items()}
        if not all(np.isfinite(array).all() for array in self.weights.values()):
            raise AskwiseError("Training diverged. Lower learning_rate.")

    def snapshot(self) -> Arrays:
        carried = {f"carried{n}": np.asarray(leaf) for n, leaf in enumerate(jax.tree.leaves(self._carried))}
        return carried | {"updates": np.array(self.updates)}

    def restore(self, saved: Arrays) -> None:
        structure: Any = jax.tree.structure(self._carried)
        self._carried = structure.unflatten([saved[f"carried{n}"] for n in range(structure.num_leaves)])
        self.weights, self.updates = dict(self._carried[2]), int(saved["updates"])
