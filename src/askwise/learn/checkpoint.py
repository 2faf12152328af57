"""A run's progress in one file, and the rules for going on from it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from askwise.agent import Agent
from askwise.domain.domain import Domain
from askwise.learn.curve import Point
from askwise.learn.presets import choose_settings
from askwise.learn.settings import DynaSettings
from askwise.upgrades.checkpoints import upgraded_checkpoint
from askwise.util.errors import AskwiseError
from askwise.util.files import Arrays, nest, pack_arrays, read_arrays, unnest, write_bytes
from askwise.util.validation import Model, check_format, validate

FORMAT = 3
_MAY_CHANGE = ("epochs", "evaluate_every", "evaluation_dialogues")  # these leave the epochs so far as they were


class RunRecord(Model):
    format: int = FORMAT
    settings: dict[str, Any]
    overrides: dict[str, Any]  # of the domain's keys
    domain_hash: str
    epoch: int
    curve: list[Point]
    has_environment: bool = False  # which gave the real dialogues


@dataclass
class Checkpoint:
    record: RunRecord
    parts: dict[str, Arrays]

    def write(self, path: Path) -> None:
        write_bytes(path, pack_arrays({"record": np.array(self.record.model_dump_json()), **nest(self.parts)}))

    @classmethod
    def read(cls, path: Path, domain: Domain) -> "Checkpoint":
        """Reads a checkpoint for a run that goes on from it with this domain."""
        record, arrays = _read(path)
        data, arrays = upgraded_checkpoint(record.model_dump(), arrays, path.parent, domain, _domain_in)
        return cls(RunRecord(**data), unnest(arrays, deep=True))

    def continued(self, domain: Domain, given: Mapping[str, Any], real_dialogues: int | None) -> DynaSettings:
        """Returns the settings to go on with. Those that are given must agree with the run's, but for its length."""
        record, advice = self.record, "or start again with --overwrite"
        if domain.hash != record.domain_hash:
            raise AskwiseError(
                f"--resume: the domain or its table is not the one of this run. Give that one, {advice}."
            )
        before = choose_settings(record.settings, None, record.settings["manager"]).model_dump()
        if before.get("store"):
            raise AskwiseError("--resume: a run on stored conversations is not resumed. Start again with --overwrite.")
        if record.has_environment:
            raise AskwiseError("--resume: a run with an outside environment is not resumed. Train again with it.")
        if given.get("manager", before["manager"]) != before["manager"]:
            raise AskwiseError(f"--resume: this is a run of {before['manager']}. Leave out --manager, {advice}.")
        settings = choose_settings(record.settings | dict(given), real_dialogues, before["manager"])
        assert isinstance(settings, DynaSettings)
        for key, value in settings.model_dump().items():
            if value != before.get(key) and key not in _MAY_CHANGE:
                raise AskwiseError(
                    f"--resume: this run has {key}={before.get(key)}, not {value}. Leave it out, {advice}."
                )
        if settings.plan_with == "user" and settings.epochs != before["epochs"] and settings.preset != "paper":
            raise AskwiseError(f"--resume: a run that plans with the user cannot change its length. Keep it, {advice}.")
        if settings.epochs < record.epoch:
            used = settings.real_dialogues(record.epoch)
            raise AskwiseError(f"--resume: this run has used {used} real dialogues already. Ask for more, {advice}.")
        return settings


def read_overrides(path: Path) -> dict[str, Any]:
    """Returns the domain's keys that the run of a checkpoint has changed."""
    return _read(path)[0].overrides


def _read(path: Path) -> tuple[RunRecord, Arrays]:
    arrays = read_arrays(path)
    try:
        data = json.loads(str(arrays.pop("record")))
    except (KeyError, ValueError):
        raise AskwiseError(f"{path}: this is not an askwise checkpoint. Choose another --out.") from None
    check_format(data, FORMAT, str(path))
    return validate(RunRecord, data, lambda _: str(path)), arrays


def _domain_in(folder: Path) -> Domain:
    return Agent.load(folder).domain
