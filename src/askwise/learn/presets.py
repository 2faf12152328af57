"""The presets, and how options, `--set` and a preset become the settings of a run."""

import json
from bisect import bisect_right
from collections.abc import Mapping
from typing import Any

from askwise.domain.domain import Domain
from askwise.learn.settings import (
    BaselineSettings,
    BayesSettings,
    ConfirmSettings,
    DynaSettings,
    HybridSettings,
    PaperSettings,
    RoundSettings,
    Settings,
)
from askwise.simulate.outside import Environment, Users
from askwise.tables.overrides import check_override
from askwise.util.errors import AskwiseError, suggest
from askwise.util.validation import Keys, validate

SETTINGS_CLASSES: dict[str, type[Settings]] = {
    "script": Settings,
    "rule": ConfirmSettings,
    "pomdp": ConfirmSettings,
    "bayes": BayesSettings,
    "random": BaselineSettings,
    "entropy": BaselineSettings,
    "dqn": RoundSettings,
    "ddq": RoundSettings,
    "hybrid": HybridSettings,
}
_PAPER_POMDP = {"manager": "pomdp", "calibrated": False, "backups": 3000, "labels": True}
# The four systems of Varges et al. Each of these presets is for one manager.
SYSTEMS: dict[str, dict[str, Any]] = {
    "RULE": {"manager": "rule", "context": False, "verify": False, "labels": True},
    "POMDP-Ia": _PAPER_POMDP | {"context": False, "bins": False},
    "POMDP-Ib": _PAPER_POMDP | {"bins": False},
    "POMDP-IIb": _PAPER_POMDP,
}
# Zhou and Li, section 3.1, with the sizes of MiuLab's Deep Dyna-Q.
_PAPER_DYNA = {"warm_start": 100, "pretrain_passes": 5, "epochs": 500, "epsilon": 0.3, "hidden": 80, "discount": 0.9}
_PAPER_DYNA |= {"learning_rate": 1e-3, "batch_size": 16, "evaluation_dialogues": 50}
# Recognition errors make returns noisy, so the hybrid averages over more of everything.
_HYBRID = {"epochs": 100, "k": 4, "trace": 0.7, "batch_size": 256, "kept_sweeps": 12, "memory": 0.997}
_HYBRID |= {"model_updates": 400, "discount": 1, "sweeps": 4, "middle_sweeps": 4}
_BY_MANAGER: dict[str, dict[str, dict[str, Any]]] = {
    "default": {"dqn": {"k": 1, "middle_sweeps": 5, "discount": 0.995}, "hybrid": _HYBRID},
    "paper": {
        "dqn": _PAPER_DYNA | {"k": 1},
        "ddq": _PAPER_DYNA,
        "rule": SYSTEMS["RULE"],
        "pomdp": SYSTEMS["POMDP-IIb"],
    },
}
# A call through speech takes seconds, and too few succeed for hindsight to teach a word model.
_SPOKEN = {"collection": 150, "evaluate_every": 0, "labels": True}
PATH_SETTINGS = "examples", "pairs", "model", "source"  # the settings that name a file or a folder
_SETTING_NAMES = [
    *PaperSettings.model_fields
    | HybridSettings.model_fields
    | BaselineSettings.model_fields
    | BayesSettings.model_fields
]


def default_manager(domain: Domain, users: Users = None) -> str:
    """Returns the manager that scores best. Under speech errors, only those that can verify a value are considered."""
    channel = domain.spec.simulation.channel
    if domain.spec.simulation.speech:  # a spoken call takes seconds, and the others have not been measured through it
        return "pomdp"
    if isinstance(users, Environment) or (channel.noisy and channel.error_kind == "speech"):
        return "bayes" if domain.spec.user == "goal" else "hybrid"
    return "ddq"


def _manager_for(given: Mapping[str, Any], default: str) -> str:
    """Returns the manager of a run that names none: the default, unless the run asks for what only another has."""
    if "model" in given or (default != "ddq" and str(given.get("preset")).lower() == "paper"):
        return "pomdp"
    takers = (
        name for name in (default, "hybrid", "pomdp") if given.keys() <= SETTINGS_CLASSES[name].model_fields.keys()
    )
    return next(takers, default) if default in ("bayes", "hybrid") else default


def split_settings(assigned: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Splits what `--set` gives into the run's settings and the domain's overrides, as plain JSON values."""
    given, overrides = {}, {}
    for key, value in json.loads(json.dumps(dict(assigned), default=_plain)).items():
        if (name := key.lower().replace("-", "_")) in _SETTING_NAMES:
            given[name] = value
        else:
            check_override(key, _SETTING_NAMES)
            overrides[key] = value
    return given, overrides


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def choose_settings(
    given: Mapping[str, Any], real_dialogues: int | None, fallback: str, spoken: bool = False
) -> Settings:
    """Returns the preset's settings, changed by those given. `real_dialogues` sets the length of the run."""
    fallback = fallback if "manager" in given else _manager_for(given, fallback)
    values = _preset(str(given.get("preset", "default")), given.get("manager"), fallback)
    values = values | dict(given) | {"preset": values["preset"]}
    settings_class = SETTINGS_CLASSES[values["manager"]]
    if values["preset"] == "paper" and settings_class is HybridSettings:
        raise AskwiseError("--preset: neither paper built a hybrid. Leave out --preset, or choose another manager.")
    settings_class = (
        PaperSettings if values["preset"] == "paper" and settings_class is RoundSettings else settings_class
    )
    for key in given:
        if key not in settings_class.model_fields:
            users = (
                ", ".join(name for name, other in SETTINGS_CLASSES.items() if key in other.model_fields)
                or "--preset paper"
            )
            chosen = "--preset paper" if settings_class is PaperSettings else values["manager"]
            raise AskwiseError(f"{_locate((key,))}: this is a setting of {users}, not of {chosen}. Leave it out.")
    values = {key: each for key, each in _SPOKEN.items() if spoken and key in settings_class.model_fields} | values
    if settings_class in (BaselineSettings, BayesSettings) and fallback == "ddq":  # as many as that has
        values = {"collection": RoundSettings().warm_start + RoundSettings().epochs} | values
    settings = validate(settings_class, values, _locate)
    if real_dialogues is None or settings_class is Settings:
        return settings
    length = (
        _epochs(settings, real_dialogues, given)
        if isinstance(settings, DynaSettings)
        else {"collection": real_dialogues}
    )
    return validate(settings_class, values | length, lambda _: "--real-dialogues")


def _preset(name: str, manager: Any, fallback: str) -> dict[str, Any]:
    if manager is not None and str(manager) not in SETTINGS_CLASSES:
        raise AskwiseError(f'--manager: there is no manager "{manager}". {suggest(str(manager), SETTINGS_CLASSES)}')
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
        least = 1 if isinstance(settings, HybridSettings) else 0  # its concept policies need some data
        warm_start = max(real_dialogues // 2, least)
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
