"""Checks data against a pydantic model, and turns the first failure into a message with a place."""

from collections.abc import Callable, Collection, Iterable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from askwise.util.errors import AskwiseError, suggest

Keys = tuple[str | int, ...]
Locate = Callable[[Keys], str]
M = TypeVar("M", bound=BaseModel)


def _by_name(rate: Any) -> Any:
    return rate if isinstance(rate, dict) else {"default": rate}


def split_names(value: Any) -> Any:
    return [name.strip() for name in value.split(",") if name.strip()] if isinstance(value, str) else value


_Typed = str | float | bool  # what an editor takes `3` and `no` for
# A list, or "a, b, c".
Names = Annotated[list[str], BeforeValidator(split_names, json_schema_input_type=list[_Typed] | _Typed)]
Rate = Annotated[float, Field(ge=0, le=1)]


# One rate for everything, or a rate for each name with `default` for the rest.
Rates = Annotated[dict[str, Rate], BeforeValidator(_by_name, json_schema_input_type=dict[str, Rate] | Rate)]


class Problem(ValueError):
    """Raised by a validator, with the keys that lead from its model to the faulty value."""

    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys = keys


def check_names(names: Iterable[str], known: Collection[str], kind: str, *keys: str | int) -> None:
    for index, name in enumerate(names):
        if name not in known:
            at = name if isinstance(names, dict) else index
            raise Problem(f'there is no {kind} "{name}". {suggest(name, known)}', *keys, at)


class Model(BaseModel):
    """A model that refuses unknown keys, with a suggestion."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if data == "":  # a YAML key with nothing after it
            return {}
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise Problem(f'unknown key "{key}". {suggest(str(key), cls.model_fields)}', key)
        return data


def validate(model: type[M], data: Any, locate: Locate) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise explain(error, locate) from None


def explain(error: ValidationError, locate: Locate) -> AskwiseError:
    first = error.errors()[0]
    keys, cause = first["loc"], first.get("ctx", {}).get("error")
    if isinstance(cause, Problem):
        return AskwiseError(f"{locate(keys + cause.keys)}: {cause}")
    name = ".".join(map(str, keys)) or "the content"
    if first["type"] in ("missing", "missing_argument"):
        return AskwiseError(f'{locate(keys)}: "{name}" is missing. Add it.')
    wanted = "should be a mapping of `key: value`" if first["type"] in ("model_type", "dict_type") else first["msg"]
    if not wanted.startswith(("Input should", "should")):
        return AskwiseError(f"{locate(keys)}: {name}: {wanted}.")
    return AskwiseError(f"{locate(keys)}: {name} {wanted.removeprefix('Input ')}, not {repr(first['input'])[:60]}.")


def check_format(data: Any, newest: int, place: str) -> None:
    """Refuse a file from a later release by its version, before its unknown keys confuse the message."""
    version = str(data.get("format", "")) if isinstance(data, dict) else ""
    if version.isdecimal() and float(version) > newest:
        raise AskwiseError(f"{place}: format {version} is newer than this askwise reads ({newest}). Upgrade askwise.")


def checked_encoding(name: str) -> str:
    try:
        b"a".decode(name, errors="ignore")
    except (LookupError, ValueError):
        raise Problem(f'there is no encoding "{name}". Write one such as windows-1250 or shift_jis.') from None
    return name
