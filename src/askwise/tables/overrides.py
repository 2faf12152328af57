"""Changes to a domain's keys from outside its file, as with `--set simulation.channel.error_rate=0.1`."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any

from askwise.domain.simulation import SimulationSpec
from askwise.util.errors import AskwiseError, suggest
from askwise.util.validation import Model

_TOP_KEYS = ("simulation", "script", "answers", "user")


def _dotted_keys(model: type[Model], prefix: str) -> Iterator[str]:
    for name, field in model.model_fields.items():
        if isinstance(field.default, Model):
            yield from _dotted_keys(type(field.default), f"{prefix}.{name}")
        else:
            yield f"{prefix}.{name}"


def check_override(key: str, other_keys: Iterable[str] = ()) -> None:
    if key.split(".")[0] not in _TOP_KEYS:
        keys = [*other_keys, *_TOP_KEYS[1:], *_dotted_keys(SimulationSpec, "simulation")]
        meant = next((whole for whole in keys if whole.endswith(f".{key}")), key)
        raise AskwiseError(f"--set {key}: there is no such setting. {suggest(meant, keys)}")


def apply_override(data: dict[str, Any], key: str, value: Any) -> None:
    check_override(key)
    *parents, last = key.split(".")
    for parent in parents:
        if not isinstance(data.get(parent), dict):  # a single rate becomes the default of a rate for each name
            data[parent] = {"default": data[parent]} if data.get(parent) else {}
        data = data[parent]
    data[last] = deepcopy(value)
