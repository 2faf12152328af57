"""An experiment file, and the runs that it asks for. docs/comparing.md describes it for users."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from askwise.domain.domain import Domain
from askwise.learn.presets import PATH_SETTINGS, SETTINGS_CLASSES, choose_settings, default_manager, split_settings
from askwise.tables.load import BUNDLED, load_domain
from askwise.tables.saving import domain_files
from askwise.util.errors import AskwiseError
from askwise.util.files import decode, read_bytes
from askwise.util.validation import Model, Names, check_format, validate
from askwise.util.yaml_file import YamlFile

FORMAT = 1
MAX_SEEDS = 1000
_NAME = re.compile(r"\w[\w .,()=+-]{0,59}")


def _count_up(seeds: Any) -> Any:
    return list(range(min(int(seeds[:9]), MAX_SEEDS + 1))) if isinstance(seeds, str) and seeds.isdecimal() else seeds


class _Entry(Model):
    manager: str | None = None
    preset: str | None = None
    real_dialogues: int | None = Field(default=None, ge=1, le=1_000_000)
    set: dict[str, Any] = Field(default_factory=dict)


class _Experiment(Model):
    format: int = Field(ge=1)
    domain: str
    seeds: Annotated[list[Annotated[int, Field(ge=0)]], BeforeValidator(_count_up)] = Field(
        default=[0, 1, 2, 3, 4], min_length=1, max_length=MAX_SEEDS
    )
    real_dialogues: int | None = Field(default=None, ge=1, le=1_000_000)
    dialogues: int = Field(default=2000, ge=1, le=1_000_000)
    set: dict[str, Any] = Field(default_factory=dict)
    baselines: Names = ["script", "rule", "random", "entropy"]  # noqa: RUF012
    entries: dict[str, _Entry] = Field(min_length=1)


@dataclass(frozen=True)
class Job:
    """One entry on one seed, with all that another machine needs to run it."""

    entry: str
    seed: int
    domain: dict[str, bytes]  # its files
    settings: dict[str, Any]
    overrides: dict[str, Any]  # those of the domain's keys that entries may differ in
    dialogues: int
    code: str | None = None  # of a researcher's own manager

    @cached_property
    def key(self) -> str:
        """Jobs that give the same result have the same key, whatever their entries are called."""
        named = [Path(self.settings[name]) for name in PATH_SETTINGS if self.settings.get(name)]
        files = [file.read_bytes() for path in named for file in (path, *sorted(path.glob("*.json"))) if file.is_file()]
        parts = [asdict(self) | {"entry": None}, files, _source_digest()]
        return _digest(json.dumps(parts, sort_keys=True, default=_digest).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


@cache
def _source_digest() -> str:
    """Returns a digest of askwise's source, since researchers change that between runs."""
    package = Path(__file__).parent.parent
    files = sorted(path for pattern in ("*.py", "*.yaml") for path in package.rglob(pattern))
    return _digest(b"".join(path.read_bytes() for path in files))


def read_plan(path: Path, own_managers: Sequence[Path]) -> tuple[Domain, list[Job]]:
    """Every setting is checked here, before anything runs. Code runs only from files that the caller names."""
    file = YamlFile(path)
    check_format(file.data, FORMAT, file.locate(("format",)))
    experiment = validate(_Experiment, file.data, file.locate)
    code = {each.stem: decode(read_bytes(each, 10), each) for each in own_managers}
    if clashes := code.keys() & SETTINGS_CLASSES.keys():
        raise AskwiseError(f"--with: {clashes.pop()} is one of askwise's own managers. Rename the file.")
    try:
        shared, overrides = split_settings(experiment.set)
        bundled = "/" not in experiment.domain and (BUNDLED / experiment.domain).is_dir()
        domain = load_domain(
            experiment.domain if bundled else path.parent / Path(experiment.domain).expanduser(), overrides
        )
    except AskwiseError as error:
        raise AskwiseError(f"{path}: {error}") from None
    baselines = {name: _Entry(manager=name) for name in experiment.baselines if name not in experiment.entries}
    jobs, files = [], domain_files(domain)
    for name, entry in (experiment.entries | baselines).items():
        try:
            if not _NAME.fullmatch(name):
                raise AskwiseError("name it with up to 60 letters, figures, spaces and . , ( ) = + -, a letter first.")
            budget = entry.real_dialogues or experiment.real_dialogues
            if entry.manager in code:
                settings, own = {"real_dialogues": budget or 300, "set": entry.set}, dict[str, Any]()
            else:
                settings, own = _settings(entry, {} if name in baselines else shared, budget, domain, path.parent)
        except AskwiseError as error:
            raise AskwiseError(f"{file.locate(('entries', name))}: entry {name}: {error}") from None
        source = code.get(entry.manager or "")
        jobs += [
            Job(name, seed, files, settings, own, experiment.dialogues, source)
            for seed in dict.fromkeys(experiment.seeds)
        ]
    return domain, jobs


def _settings(
    entry: _Entry, shared: Mapping[str, Any], budget: int | None, domain: Domain, folder: Path
) -> tuple[dict[str, Any], dict[str, Any]]:
    if (manager := entry.manager) is not None and manager not in SETTINGS_CLASSES:
        known = ", ".join(SETTINGS_CLASSES)
        raise AskwiseError(f'there is no manager "{manager}". Choose from {known}, or add --with {manager}.py.')
    given, overrides = split_settings(entry.set)
    if unlike := [key for key in overrides if key != "script"]:
        raise AskwiseError(f"{unlike[0]} would make its results unlike the others'. Set it for all, at the top.")
    given = {**shared, **given, **entry.model_dump(include={"manager", "preset"}, exclude_none=True)}
    if "seed" in given:
        raise AskwiseError("seeds are the same for all entries. List them under `seeds`.")
    given |= {
        name: str((folder / Path(str(given[name])).expanduser()).resolve()) for name in PATH_SETTINGS if given.get(name)
    }
    for name in PATH_SETTINGS:
        if given.get(name) and not Path(given[name]).exists():
            raise AskwiseError(f"there is no {given[name]}. Give {name} as a path from the experiment file.")
    if budget and (lengths := given.keys() & {"epochs", "collection"}):
        raise AskwiseError(f"real_dialogues and {lengths.pop()} both set the length of the run. Choose one.")
    return choose_settings(given, budget, default_manager(domain)).model_dump(exclude={"seed"}), overrides
