"""A bi-directional LSTM, for NumPy and for JAX."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

Scan = Callable[..., Any]  # as `jax.lax.scan`


def numpy_scan(step: Scan, carried: Any, sequences: tuple[Any, ...]) -> tuple[Any, Any]:
    outputs = []
    for given in zip(*sequences, strict=True):
        carried, output = step(carried, given)
        outputs.append(output)
    return carried, np.stack(outputs)


def bilstm(weights: Mapping[str, Any], inputs: Any, present: Any, scan: Scan) -> tuple[Any, Any]:
    """Each word's two states beside its input, and their maximum over the sentence. `present` is [words, batch]."""
    xp, present = inputs.__array_namespace__(), present[..., None]

    def run(name: str, order: int) -> Any:
        recurrent = weights[f"{name}_hidden"]
        size = len(recurrent)

        def step(carried: Any, given: Any) -> tuple[Any, Any]:
            (hidden, cell), (gates, live) = carried, given
            gates = xp.tanh(gates + hidden @ recurrent)
            opened = (1 + gates[:, : 3 * size]) / 2  # sigmoids: to enter, to keep and to show
            cell = (opened[:, size : 2 * size] * cell + opened[:, :size] * gates[:, 3 * size :]) * live
            hidden = opened[:, 2 * size :] * xp.tanh(cell)
            return (hidden, cell), hidden

        gates = inputs @ weights[f"{name}_input"] + weights[f"{name}_bias"]
        zeros = xp.zeros((inputs.shape[1], size), gates.dtype)
        return scan(step, (zeros, zeros), (gates[::order], present[::order]))[1][::order]

    states = xp.concatenate([run("forward", 1), run("backward", -1), inputs], axis=-1)
    return states, xp.max(xp.where(present, states, -9), axis=0)
