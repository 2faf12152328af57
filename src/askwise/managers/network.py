"""The paper's network, one tanh layer, written once for NumPy (acting) and JAX (learning)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from askwise.managers.flat_view import ONE
from askwise.util.files import Arrays


def shapes(inputs: int, hidden: int, outputs: int) -> dict[str, tuple[int, ...]]:
    return {
        "hidden": (inputs, hidden),
        "hidden_bias": (hidden,),
        "output": (hidden, outputs),
        "output_bias": (outputs,),
    }


def initial_weights(inputs: int, hidden: int, outputs: int, rng: np.random.Generator) -> Arrays:
    """Each layer starts uniform within 1 / sqrt(its inputs) of zero."""
    return {
        name: (rng.uniform(-1, 1, shape) / np.sqrt(inputs if name.startswith("hidden") else hidden)).astype(np.float32)
        for name, shape in shapes(inputs, hidden, outputs).items()
    }


def forward(weights: Mapping[str, Any], features: Any) -> Any:
    """Bytes [batch, inputs] to floats [batch, outputs]."""
    tanh = features.__array_namespace__().tanh
    hidden = tanh(features * np.float32(1 / ONE) @ weights["hidden"] + weights["hidden_bias"])
    return hidden @ weights["output"] + weights["output_bias"]
