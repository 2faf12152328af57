"""The SC-LSTM's cell, written once for NumPy (generating) and JAX (learning)."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Memory(NamedTuple):
    """Each field has a row for each sentence."""

    hidden: Any
    cell: Any
    unsaid: Any  # what is left of the act's vector


def shapes(words: int, features: int, size: int) -> dict[str, tuple[int, ...]]:
    gates = 4 * size + features
    return {
        "words": (words, size),
        "input": (size, gates),
        "recurrent": (size + features, gates),
        "bias": (gates,),
        "act": (features, size),
        "output": (size, words),
        "output_bias": (words,),
    }


def read_words(weights: Mapping[str, Any], vectors: Any) -> Any:
    """The part of the gates that depends on the word alone, which can be worked out in bulk."""
    return vectors @ weights["input"] + weights["bias"]


def advance(weights: Mapping[str, Any], memory: Memory, from_words: Any) -> Memory:
    xp, size = from_words.__array_namespace__(), memory.hidden.shape[-1]
    gates = xp.tanh(from_words + xp.concatenate([memory.hidden, memory.unsaid], axis=-1) @ weights["recurrent"])
    new, opened = gates[:, :size], (1 + gates[:, size:]) / 2  # sigmoids
    enter, keep, show, reading = xp.split(opened, [size, 2 * size, 3 * size], axis=-1)
    unsaid = reading * memory.unsaid
    cell = keep * memory.cell + enter * new + xp.tanh(unsaid @ weights["act"])
    return Memory(show * xp.tanh(cell), cell, unsaid)


def next_words(weights: Mapping[str, Any], hidden: Any) -> Any:
    """Logits over the vocabulary."""
    return hidden @ weights["output"] + weights["output_bias"]
