"""Every setting of a training run, and the presets. docs/training.md describes them for users."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from askwise.agent import SCRIPTED, ManagerName
from askwise.domain.overrides import check_override
from askwise.errors import AskwiseError, suggest
from askwise.validation import Keys, Model, Problem, Rate, validate


class Settings(Model):
    """The values here are the paper's: Zhou and Li, section 3.1, with the sizes of MiuLab's Deep Dyna-Q."""

    manager: ManagerName = "ddq"
    preset: str = "default"
    seed: int = Field(default=0, ge=0)

    warm_start: int = Field(default=100, ge=0, le=1_000_000)  # the script's dialogues, which spike the replay buffer
    pretrain_passes: int = Field(default=5, ge=0, le=10_000)  # over those dialogues, for each network
    epochs: int = Field(default=500, ge=0, le=1_000_000)  # each has one real dialogue
    epsilon: Rate = 0.3
    explore_epochs: int = Field(default=100, ge=0)  # after these, epsilon is 0
    masks: bool = False  # rule out pointless actions

    k: int = Field(default=10, ge=1, le=10_000)  # dialogues an epoch: one real and k - 1 planned
    plan_with: Literal["world_model", "user"] = "world_model"  # the real user gives an upper bound
    pretrain_world_model: bool = True
    freeze_world_model: bool = False  # no learning after pre-training

    hidden: int = Field(default=80, ge=1, le=4096)
    discount: Rate = 0.9
    learning_rate: float = Field(default=1e-3, gt=0, le=1)
    batch_size: int = Field(default=16, ge=1, le=4096)
    buffer_size: int = Field(default=5000, ge=1, le=1_000_000)  # transitions in each buffer
    target_every: int = Field(default=1, ge=1)  # epochs between copies to the target network: the paper's C

    evaluate_every: int = Field(default=1, ge=0)  # epochs between points of the learning curve; 0 for no curve
    evaluation_dialogues: int = Field(default=50, ge=1, le=1_000_000)

    @property
    def real_per_epoch(self) -> int:
        return self.k if self.plan_with == "user" else 1

    def real_dialogues(self, epoch: int) -> int:
        """How many have been used by the end of an epoch. The warm start is epoch 0."""
        return 0 if self.manager in SCRIPTED else self.warm_start + epoch * self.real_per_epoch

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.manager == "dqn" and self.k != 1:
            raise Problem("dqn does not plan, so k is 1. Use --manager ddq.", "k")
        if self.batch_size > self.buffer_size:
            raise Problem("a buffer smaller than a batch gives no updates. Raise buffer_size.", "buffer_size")
        return self


PRESETS: dict[str, dict[str, Any]] = {
    "paper": {},
    "default": {"masks": True, "evaluate_every": 5, "evaluation_dialogues": 200},
}
_OPTIONS = ("manager", "preset", "seed")


def split_settings(assigned: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What `--set` gives, as the run's settings and the domain's overrides."""
    given, overrides = {}, {}
    for key, value in assigned.items():
        if (name := key.lower().replace("-", "_")) in Settings.model_fields:
            given[name] = value
        else:
            check_override(key, Settings.model_fields)
            overrides[key] = value
    return given, overrides


def choose_settings(given: Mapping[str, Any], real_dialogues: int | None = None) -> Settings:
    """The preset's settings, changed by those given. `real_dialogues` sets the number of epochs."""
    preset = given.get("preset", "default")
    if preset not in PRESETS:
        raise AskwiseError(f'--preset: there is no preset "{preset}". {suggest(str(preset), PRESETS)}')
    values = PRESETS[preset] | ({"k": 1} if given.get("manager") == "dqn" else {}) | dict(given)
    settings = validate(Settings, values, _locate)
    if real_dialogues is None:
        return settings
    warm_start = settings.warm_start
    if real_dialogues <= warm_start and "warm_start" not in given:
        warm_start = real_dialogues // 2
    if real_dialogues < warm_start:
        raise AskwiseError(
            f"--real-dialogues: {real_dialogues} do not cover the warm start. Ask for {warm_start} or more."
        )
    epochs = (real_dialogues - warm_start) // settings.real_per_epoch
    return validate(Settings, values | {"warm_start": warm_start, "epochs": epochs}, lambda _: "--real-dialogues")


def _locate(keys: Keys) -> str:
    return f"--{keys[0]}" if keys[0] in _OPTIONS else f"--set {keys[0]}"
