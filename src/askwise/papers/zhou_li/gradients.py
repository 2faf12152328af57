"""A network's weights under RMSprop. Many updates run in one compiled loop, which is what makes training fast."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import jax
import numpy as np
import optax
from numpy.typing import NDArray

from askwise.util.errors import AskwiseError
from askwise.util.files import Arrays

Tree = Mapping[str, Any]
Loss = Callable[[Tree, Tree], jax.Array]  # of the weights and one batch


def _rmsprop(learning_rate: float) -> Any:
    # An epsilon of 1e-8 beside the root is one of 1e-16 under it, where it saves a division.
    return optax.rmsprop(learning_rate, decay=0.99, eps=1e-16)


@partial(jax.jit, static_argnums=(0, 1))
def _descend(loss: Loss, learning_rate: float, weights: Tree, moments: Any, batches: Tree, count: int) -> Any:
    def update(index: int, carried: tuple[Tree, Any]) -> tuple[Tree, Any]:
        weights, moments = carried
        gradients = jax.grad(loss)(weights, {name: field[index] for name, field in batches.items()})
        steps, moments = _rmsprop(learning_rate).update(gradients, moments)
        return optax.apply_updates(weights, steps), moments

    return jax.lax.fori_loop(0, count, update, (weights, moments))


class Descent:
    """Batches hold only the `live` inputs. The others are always zero, so their weights have no gradient anyway."""

    def __init__(self, loss: Loss, weights: Arrays, live: NDArray[np.bool_], learning_rate: float) -> None:
        self.weights, self.live = weights, live
        self.updates = 0
        self._loss, self._learning_rate = loss, learning_rate
        shapes = jax.eval_shape(_rmsprop(learning_rate).init, self.live_weights())
        self._moments = jax.tree.map(lambda moment: np.zeros(moment.shape, moment.dtype), shapes)

    def live_weights(self) -> Arrays:
        return self.weights | {"hidden": self.weights["hidden"][self.live]}

    def fit(self, chunks: Iterable[tuple[Tree, int]]) -> None:
        weights = self.live_weights()
        for batches, count in chunks:
            weights, self._moments = _descend(self._loss, self._learning_rate, weights, self._moments, batches, count)
            self.updates += count
        hidden = self.weights["hidden"].copy()
        hidden[self.live] = weights["hidden"]
        self.weights = {name: np.asarray(array) for name, array in weights.items()} | {"hidden": hidden}
        if not all(np.isfinite(array).all() for array in self.weights.values()):
            raise AskwiseError("Training diverged. Lower learning_rate, or the size of the rewards.")

    def snapshot(self) -> Arrays:
        moments = {f"moment{n}": np.asarray(moment) for n, moment in enumerate(jax.tree.leaves(self._moments))}
        return self.weights | moments | {"updates": np.array(self.updates)}

    def restore(self, saved: Arrays) -> None:
        self.weights = {name: saved[name] for name in self.weights}
        self.updates = int(saved["updates"])
        structure: Any = jax.tree.structure(self._moments)
        self._moments = structure.unflatten([saved[f"moment{n}"] for n in range(structure.num_leaves)])
