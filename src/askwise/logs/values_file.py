"""Reads `--values`: a list of values for each concept, as JSON or YAML, or else a domain."""

from pathlib import Path

from pydantic import RootModel

from askwise.domain.domain import Domain
from askwise.tables.load import load_domain
from askwise.util.folders import read_json
from askwise.util.validation import Model, Names, validate
from askwise.util.yaml_file import YamlFile


class _Values(RootModel[dict[str, Names]]):
    model_config = Model.model_config


def read_values(name: str) -> dict[str, list[str]] | Domain:
    if not (path := Path(name).expanduser()).is_file() and (path.is_dir() or not path.suffix):
        return load_domain(name)
    if path.suffix.lower() == ".json":
        return validate(_Values, read_json(path), lambda _: str(path)).root
    file = YamlFile(path)
    if isinstance(file.data, dict) and not isinstance(file.data.get("format", []), list):
        return load_domain(path)
    return validate(_Values, file.data, file.locate).root
