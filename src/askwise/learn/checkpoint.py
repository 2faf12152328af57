"""A run's progress in one file, and the rules for going on from it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from askwise.domain.domain import Domain
from askwise.errors import AskwiseError
from askwise.files import Arrays, pack_arrays, read_arrays, write_bytes
from askwise.learn.curve import Point
from askwise.learn.settings import Settings, choose_settings
from askwise.validation import Model, check_format, validate

FORMAT = 1
_MAY_CHANGE = ("epochs", "evaluate_every", "evaluation_dialogues")  # these leave the epochs so far as they were


class Record(Model):
    format: int = FORMAT
    settings: Settings
    overrides: dict[str, Any]  # of the domain's keys
    domain_hash: str
    epoch: int
    curve: list[Point]


@dataclass
class Checkpoint:
    record: Record
    parts: dict[str, Arrays]

    def write(self, path: Path) -> None:
        arrays = {f"{part}.{name}": array for part, arrays in self.parts.items() for name, array in arrays.items()}
        write_bytes(path, pack_arrays({"record": np.array(self.record.model_dump_json()), **arrays}))

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        arrays = read_arrays(path)
        try:
            data = json.loads(str(arrays.pop("record")))
        except (KeyError, ValueError):
            raise AskwiseError(f"{path}: this is not an askwise checkpoint. Choose another --out.") from None
        check_format(data, FORMAT, str(path))
        parts: dict[str, Arrays] = {}
        for key, array in arrays.items():
            part, _, name = key.partition(".")
            parts.setdefault(part, {})[name] = array
        return cls(validate(Record, data, lambda _: str(path)), parts)

    def continued(self, domain: Domain, given: Mapping[str, Any], real_dialogues: int | None) -> Settings:
        """The settings to go on with. What is not given stays; what is given must agree, but for the run's length."""
        record, advice = self.record, "or start again with --overwrite"
        if domain.hash != record.domain_hash:
            raise AskwiseError(
                f"--resume: the domain or its table is not the one of this run. Give that one, {advice}."
            )
        before = record.settings.model_dump()
        settings = choose_settings(before | dict(given), real_dialogues)
        for key, value in settings.model_dump().items():
            if value != before[key] and key not in _MAY_CHANGE:
                raise AskwiseError(f"--resume: this run has {key}={before[key]}, not {value}. Leave it out, {advice}.")
        if settings.epochs < record.epoch:
            used = settings.real_dialogues(record.epoch)
            raise AskwiseError(f"--resume: this run has used {used} real dialogues already. Ask for more, {advice}.")
        return settings
