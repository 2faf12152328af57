"""Reads `--values`: a list of values for each concept, as JSON or YAML."""

from pathlib import Path

from pydantic import RootModel

from askwise.domain.yaml_file import YamlFile
from askwise.util.folders import read_json
from askwise.util.validation import Model, Names, validate


class _Values(RootModel[dict[str, Names]]):
    model_config = Model.model_config


def read_values(path: Path) -> dict[str, list[str]]:
    if path.suffix.lower() == ".json":
        return validate(_Values, read_json(path), lambda _: str(path)).root
    file = YamlFile(path)
    return validate(_Values, file.data, file.locate).root
