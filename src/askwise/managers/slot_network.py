"""A network that treats every slot alike, written once for NumPy (acting) and JAX (learning).

What it learns about one slot therefore holds for the others, and for those of another domain.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from askwise.managers.flat_view import ONE
from askwise.util.files import Arrays

IDENTITY = "identity"  # [slots, hidden]: the only weights that belong to particular slots


class Sizes(NamedTuple):
    slots: int
    slot_inputs: int
    whole_inputs: int
    hidden: int
    slot_outputs: int
    whole_outputs: int

    def shapes(self) -> dict[str, tuple[int, ...]]:
        slots, slot_inputs, whole_inputs, hidden, slot_outputs, whole_outputs = self
        layers = {
            "slot": (slot_inputs, hidden),
            "pool": (2 * hidden + whole_inputs, 2 * hidden),
            "mix": (hidden, hidden),
            "slot_output": (hidden, slot_outputs),
            "whole_output": (2 * hidden, whole_outputs),
        }
        biases = {f"{name}_bias": shape[1:] for name, shape in layers.items()}
        return layers | biases | {"back": (2 * hidden, hidden), IDENTITY: (slots, hidden)}

    def initial_weights(self, rng: np.random.Generator) -> Arrays:
        def draw(name: str, shape: tuple[int, ...]) -> Any:
            scale = 0 if name.endswith("bias") or name == IDENTITY else 0.1 if name.endswith("output") else 1.2
            return (scale * rng.normal(size=shape) / np.sqrt(shape[0])).astype(np.float32)

        return {name: draw(name, shape) for name, shape in self.shapes().items()}


def forward(weights: Mapping[str, Any], slots: Any, whole: Any) -> tuple[Any, Any]:
    """Bytes [slots, batch, inputs] and [batch, inputs] to floats [slots, batch, outputs] and [batch, outputs]."""
    xp, scale, (count, batch, _) = weights["slot"].__array_namespace__(), np.float32(1 / ONE), slots.shape

    def layer(name: str, inputs: Any) -> Any:  # as one large product, which is much faster than one for each slot
        return (inputs.reshape(count * batch, -1) @ weights[name]).reshape(count, batch, -1)

    each = xp.maximum(layer("slot", slots * scale) + (weights["slot_bias"] + weights[IDENTITY])[:, None], 0)
    pooled = xp.concatenate([each.sum(axis=0) / 4, each.max(axis=0), whole * scale], axis=-1)
    together = xp.maximum(pooled @ weights["pool"] + weights["pool_bias"], 0)
    each = xp.maximum(layer("mix", each) + (together @ weights["back"] + weights["mix_bias"]), 0)
    return layer("slot_output", each) + weights["slot_output_bias"], together @ weights["whole_output"] + weights[
        "whole_output_bias"
    ]
