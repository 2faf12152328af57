"""Every setting of a training run, and the presets. docs/training.md describes them for users."""

import json
from bisect import bisect_right
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from askwise.agent.storage import ManagerName
from askwise.confirm import Payoffs
from askwise.domain.domain import Domain
from askwise.domain.overrides import check_override
from askwise.errors import AskwiseError, suggest
from askwise.validation import Keys, Model, Problem, Rate, validate


class Settings(Model):
    """What every manager has, and all that `script` has."""

    model_config = ConfigDict(validate_default=True)  # so that 0 is saved as 0.0, as it is once it has been read back

    manager: ManagerName = "ddq"
    preset: str = "default"
    seed: int = Field(default=0, ge=0)
    understanding: Literal["lexical", "learned"] = "lexical"
    examples: str | None = None  # a table of sentences and meanings, for the learned understander

    @model_validator(mode="after")
    def _uses_examples(self) -> Self:
        if self.examples and self.understanding != "learned":
            raise Problem("only the learned understander reads examples. Add --set understanding=learned.", "examples")
        return self


class ConfirmSettings(Settings):
    """For `rule` and `pomdp`."""

    collection: int = Field(default=500, ge=1, le=1_000_000)  # real dialogues to estimate the errors from
    context: bool = True  # understanding gives each value's role, and not only its concept
    max_prompts: int = Field(default=10, ge=1)  # for one role, before a hand-off
    # A user can refuse a booking, so a wrong value costs far less here than where nobody checks it.
    right_reward: float = Field(default=9, gt=0, le=1e6)
    wrong_cost: float = Field(default=9, ge=0, le=1e6)
    exchange_cost: float = Field(default=1, gt=0, le=1e6)  # the length penalty
    discount: float = Field(default=0.99, gt=0, le=0.9999)

    model: str | None = None  # pomdp: a folder from `askwise fit`, in place of the collection
    calibrated: bool = True  # pomdp: the default observation model, and not the paper's
    bins: bool = True  # pomdp: in the paper's model, tell high confidence from low
    backups: int = Field(default=0, ge=0, le=1_000_000)  # pomdp: SARSOP's budget for each concept

    verify: bool = True  # rule: if false, it only accepts or asks again
    accept_above: float | None = Field(default=None, ge=0)  # rule: each threshold is tuned unless it is given
    verify_above: float | None = Field(default=None, ge=0)
    yes_above: float | None = Field(default=None, ge=0)

    def payoffs(self) -> Payoffs:
        return Payoffs(self.right_reward, -self.wrong_cost, -self.exchange_cost, self.discount)


class DynaSettings(Settings):
    """What the learners share. An epoch is one real dialogue, and whatever learning follows it."""

    warm_start: int = Field(default=10, ge=0, le=1_000_000)  # the teacher's dialogues, which spike the replay buffer
    pretrain_passes: int = Field(default=1, ge=0, le=10_000)  # over those dialogues, for each network
    epochs: int = Field(default=290, ge=0, le=1_000_000)
    epsilon: Rate = 0

    k: int = Field(default=10, ge=1, le=10_000)  # the amount of planning; 1 is none
    plan_with: Literal["world_model", "user"] = "world_model"  # the real user gives an upper bound
    pretrain_world_model: bool = True
    freeze_world_model: bool = False  # no learning after pre-training

    hidden: int = Field(default=32, ge=1, le=4096)
    discount: Rate = 0.995
    learning_rate: float = Field(default=1e-3, gt=0, le=1)
    batch_size: int = Field(default=128, ge=1, le=4096)

    evaluate_every: int = Field(default=1, ge=0)  # epochs between points of the learning curve; 0 for no curve
    evaluation_dialogues: int = Field(default=200, ge=1, le=1_000_000)

    @property
    def planned(self) -> int:
        """Dialogues in one sweep of planning."""
        return self.k - 1

    def sweeps_at(self, epoch: int) -> int:
        """How often an epoch plans and then fits the Q-network. The warm start is epoch 0."""
        return int(epoch > 0)

    def real_dialogues(self, epoch: int) -> int:
        """How many have been used by the end of an epoch."""
        sweeps = sum(map(self.sweeps_at, range(epoch + 1))) if self.plan_with == "user" else 0
        return self.warm_start + epoch + sweeps * self.planned

    @model_validator(mode="after")
    def _plans_if_it_should(self) -> Self:
        if self.manager == "dqn" and self.k != 1:
            raise Problem("dqn does not plan, so k is 1. Use --manager ddq.", "k")
        return self


class PaperSettings(DynaSettings):
    """For `--preset paper`, whose values are in `_PAPER_DYNA`."""

    explore_epochs: int = Field(default=100, ge=0)  # after these, epsilon is 0
    masks: bool = False  # rule out pointless actions
    buffer_size: int = Field(default=5000, ge=1, le=1_000_000)  # transitions in each buffer
    target_every: int = Field(default=1, ge=1)  # epochs between copies to the target network: the paper's C

    @model_validator(mode="after")
    def _buffer_holds_a_batch(self) -> Self:
        if self.batch_size > self.buffer_size:
            raise Problem("a buffer smaller than a batch gives no updates. Raise buffer_size.", "buffer_size")
        return self


_ROUNDS = 0, 5, 10, 15, 20, 30, 40, 50, 70, 90, 115, 140, 190, 240, 290


class RoundSettings(DynaSettings):
    """For the default `dqn` and `ddq`, which learn in rounds."""

    source: str | None = None  # the agent that `--from` names
    source_dialogues: int = Field(default=0, ge=0)  # the real ones behind it, which `train` fills in
    sweeps: int = Field(default=5, ge=1, le=1000)  # in a round
    updates: int = Field(default=240, ge=1, le=1_000_000)  # of the Q-network, in a sweep
    trace: Rate = 0.9  # the lambda of Q(lambda)
    new_goals: Rate = 0.6  # the share of planned dialogues in which a dataset's goal gets new values
    memory: float = Field(default=0.98, ge=0, lt=1)  # of the running average of the weights, for each update
    kept_sweeps: int = Field(default=4, ge=1, le=1000)  # whose planned dialogues are still learned from
    weight_decay: float = Field(default=0.01, ge=0, le=10)
    exploration: Literal["epsilon", "thompson"] = "thompson"
    planning_epsilon: Rate = 0.05
    heads: int = Field(default=5, ge=2, le=64)  # for Thompson sampling
    world_models: int = Field(default=3, ge=1, le=16)
    model_updates: int = Field(default=100, ge=1, le=1_000_000)  # of each, in a round

    @property
    def planned(self) -> int:
        return 56 * (self.k - 1)

    def sweeps_at(self, epoch: int) -> int:
        """After the listed rounds, there is one each time that the real dialogues have grown by a third or so."""
        later = _ROUNDS[-1]
        while later < epoch:
            later += 100 * ((later + 10) // 300)
        return self.sweeps if epoch in _ROUNDS or epoch in (later, self.epochs) else 0


class HybridSettings(RoundSettings):
    """Its warm start is the data collection that its concept policies are fitted to."""

    warm_start: int = Field(default=400, ge=1, le=1_000_000)
    right_reward: float = ConfirmSettings.model_fields["right_reward"]  # type: ignore[assignment]
    wrong_cost: float = ConfirmSettings.model_fields["wrong_cost"]  # type: ignore[assignment]

    def for_concepts(self) -> ConfirmSettings:
        shared = self.model_dump(include={"seed", "right_reward", "wrong_cost"})
        return ConfirmSettings(manager="pomdp", collection=self.warm_start, **shared)


KINDS: dict[str, type[Settings]] = {
    "script": Settings,
    "rule": ConfirmSettings,
    "pomdp": ConfirmSettings,
    "dqn": RoundSettings,
    "ddq": RoundSettings,
    "hybrid": HybridSettings,
}
_PAPER_POMDP = {"manager": "pomdp", "calibrated": False, "backups": 3000}
# The four systems of Varges et al. Each of these presets is for one manager.
SYSTEMS: dict[str, dict[str, Any]] = {
    "RULE": {"manager": "rule", "context": False, "verify": False},
    "POMDP-Ia": _PAPER_POMDP | {"context": False, "bins": False},
    "POMDP-Ib": _PAPER_POMDP | {"bins": False},
    "POMDP-IIb": _PAPER_POMDP,
}
# Zhou and Li, section 3.1, with the sizes of MiuLab's Deep Dyna-Q.
_PAPER_DYNA = {"warm_start": 100, "pretrain_passes": 5, "epochs": 500, "epsilon": 0.3, "hidden": 80, "discount": 0.9}
_PAPER_DYNA |= {"learning_rate": 1e-3, "batch_size": 16, "evaluation_dialogues": 50}
# Recognition errors make returns noisy, so the hybrid averages over more of everything.
_HYBRID = {"epochs": 100, "trace": 0.7, "batch_size": 256, "kept_sweeps": 12, "memory": 0.997}
_HYBRID |= {"model_updates": 400, "discount": 1, "sweeps": 4}
_BY_MANAGER: dict[str, dict[str, dict[str, Any]]] = {
    "default": {"dqn": {"k": 1}, "hybrid": _HYBRID},
    "paper": {
        "dqn": _PAPER_DYNA | {"k": 1},
        "ddq": _PAPER_DYNA,
        "rule": SYSTEMS["RULE"],
        "pomdp": SYSTEMS["POMDP-IIb"],
    },
}
PATHS = "examples", "model", "source"  # the settings that name a file or a folder
_KEYS = [*{**PaperSettings.model_fields, **HybridSettings.model_fields, **ConfirmSettings.model_fields}]


def default_manager(domain: Domain) -> str:
    """Under speech errors the hybrid gains by skipping roles. With few to skip it only ties, and trains for longer."""
    channel = domain.spec.simulation.channel
    if not (channel.noisy and channel.error_kind == "speech"):
        return "ddq"
    return "hybrid" if sum(role.optional for role in domain.roles.values()) > 2 else "pomdp"


def split_settings(assigned: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What `--set` gives, as the run's settings and the domain's overrides. NumPy's numbers become plain ones."""
    given, overrides = {}, {}
    for key, value in json.loads(json.dumps(dict(assigned), default=_plain)).items():
        if (name := key.lower().replace("-", "_")) in _KEYS:
            given[name] = value
        else:
            check_override(key, _KEYS)
            overrides[key] = value
    return given, overrides


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def choose_settings(given: Mapping[str, Any], real_dialogues: int | None, fallback: str) -> Settings:
    """The preset's settings, changed by those given. `real_dialogues` sets the length of the run."""
    values = _preset(str(given.get("preset", "default")), given.get("manager"), fallback)
    values = values | dict(given) | {"preset": values["preset"]}
    kind = KINDS[values["manager"]]
    if values["preset"] == "paper" and kind is HybridSettings:
        raise AskwiseError("--preset: neither paper built a hybrid. Leave out --preset, or choose another manager.")
    kind = PaperSettings if values["preset"] == "paper" and kind is RoundSettings else kind
    for key in given:
        if key not in kind.model_fields:
            users = ", ".join(name for name, other in KINDS.items() if key in other.model_fields) or "--preset paper"
            chosen = "--preset paper" if kind is PaperSettings else values["manager"]
            raise AskwiseError(f"{_locate((key,))}: this is a setting of {users}, not of {chosen}. Leave it out.")
    settings = validate(kind, values, _locate)
    if real_dialogues is None or kind is Settings:
        return settings
    length = (
        _epochs(settings, real_dialogues, given)
        if isinstance(settings, DynaSettings)
        else {"collection": real_dialogues}
    )
    return validate(kind, values | length, lambda _: "--real-dialogues")


def _preset(name: str, manager: Any, fallback: str) -> dict[str, Any]:
    if manager is not None and str(manager) not in KINDS:
        raise AskwiseError(f'--manager: there is no manager "{manager}". {suggest(str(manager), KINDS)}')
    names = {known.lower(): known for known in (*_BY_MANAGER, *SYSTEMS)}
    if (preset := names.get(name.lower())) is None:
        raise AskwiseError(f'--preset: there is no preset "{name}". {suggest(name, names.values())}')
    if preset in _BY_MANAGER:
        manager = manager or fallback
        return _BY_MANAGER[preset].get(manager, {}) | {"manager": manager, "preset": preset}
    if manager not in (None, SYSTEMS[preset]["manager"]):
        raise AskwiseError(f"--preset: {preset} is for --manager {SYSTEMS[preset]['manager']}. Leave out --manager.")
    return SYSTEMS[preset] | {"preset": preset}


def _epochs(settings: DynaSettings, real_dialogues: int, given: Mapping[str, Any]) -> dict[str, Any]:
    warm_start = settings.warm_start
    if real_dialogues <= warm_start and "warm_start" not in given:
        warm_start = max(real_dialogues // 2, isinstance(settings, HybridSettings))
    if real_dialogues < warm_start:
        raise AskwiseError(
            f"--real-dialogues: {real_dialogues} do not cover the warm start. Ask for {warm_start} or more."
        )

    def used(epochs: int) -> int:
        return settings.model_copy(update={"warm_start": warm_start, "epochs": epochs}).real_dialogues(epochs)

    if used(0) > real_dialogues:
        raise AskwiseError(f"--real-dialogues: planning with the user takes {used(0)} at least. Ask for more.")
    return {"warm_start": warm_start, "epochs": bisect_right(range(real_dialogues + 1), real_dialogues, key=used) - 1}


def _locate(keys: Keys) -> str:
    if keys[0] == "source":
        return "--from"
    return f"--{keys[0]}" if keys[0] in ("manager", "preset", "seed") else f"--set {keys[0]}"
