"""The model's layers, for NumPy and for JAX."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from askwise.util.lstm import Scan, bilstm

STANCES = "wish", "refuse", "ask", "none"  # toward a value
SIDES = "neither", "start", "end"  # of a journey or a stay
INTENTS = "yes", "no", "consent", "ok", "bye", "thanks", "another", "wait", "human", "any"


class Logits(NamedTuple):
    stances: Any  # [tokens, batch, STANCES]
    sides: Any
    intents: Any  # [batch, INTENTS]
    queries: Any  # [tokens, batch, size]: what each token asks for


def _layer(weights: Mapping[str, Any], name: str, inputs: Any) -> Any:
    return inputs @ weights[name] + weights[f"{name}_bias"]


def _relu(inputs: Any) -> Any:
    return inputs * (inputs > 0)


def forward(weights: Mapping[str, Any], given: Mapping[str, Any], scan: Scan, kept: Any = 1) -> Logits:
    """`given` has `ids`, `vectors`, `asked` and `present` as [tokens, batch], and `prompt` as [batch]."""
    inputs = weights["words"][given["ids"]] + given["vectors"] @ weights["vectors"]
    inputs = inputs * kept + weights["prompts"][given["prompt"]] + given["asked"][..., None] * weights["asked"]
    states, whole = bilstm(weights, inputs, given["present"], scan)
    tokens = _relu(_layer(weights, "token", states) + whole @ weights["context"])
    intents = _layer(weights, "intents", _relu(_layer(weights, "whole", whole)))
    return Logits(
        _layer(weights, "stances", tokens),
        _layer(weights, "sides", tokens),
        intents,
        _layer(weights, "queries", tokens),
    )


def request_logits(weights: Mapping[str, Any], queries: Any, likenesses: Any, slots: Any) -> Any:
    """[tokens, batch, slots], from `likenesses` [tokens, batch, slots, n] and the slots' vectors [batch, slots, n]."""
    meeting = queries[:, :, None] * _layer(weights, "slots", slots)
    return _layer(weights, "request", _relu(meeting + _layer(weights, "likenesses", likenesses)))[..., 0]
