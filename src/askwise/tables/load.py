"""Finds a domain, applies overrides, and reads its data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from askwise.domain.domain import DOMAIN_FILE, Domain
from askwise.domain.schema import FORMAT, DomainSpec, RoleSpec, ShortSpec, TaskSpec
from askwise.english.speaking.sentences import check_wording
from askwise.tables.data import read_data
from askwise.tables.overrides import apply_override
from askwise.util.errors import AskwiseError, suggest
from askwise.util.validation import Keys, check_format, validate
from askwise.util.yaml_file import YamlFile

BUNDLED = Path(__file__).parent.parent / "bundled"
PARTY = 1, 20  # the sizes of a party whose concept the short form leaves out


def load_domain(source: str | Path, overrides: Mapping[str, Any] | None = None) -> Domain:
    """Load a bundled domain by name, or a folder or YAML file. `overrides` has dotted keys, as `--set` does."""
    return _load(_find(source), overrides, is_saved=False)


def load_saved_domain(folder: Path, overrides: Mapping[str, Any] | None = None) -> Domain:
    """The copy in an agent, with just the rows and values that the agent was trained on."""
    return _load(_find(folder), overrides, is_saved=True)


def _load(path: Path, overrides: Mapping[str, Any] | None, is_saved: bool) -> Domain:
    file = YamlFile(path)
    check_format(file.data, FORMAT, file.locate(("format",)))
    overrides = overrides or {}

    def locate(keys: Keys) -> str:
        for key in overrides:
            if keys and all(part == found for part, found in zip(key.split("."), keys, strict=False)):
                return f"--set {key}"
        return file.locate(keys)

    data = file.data
    if isinstance(data, dict):
        data.setdefault("name", file.path.resolve().parent.name)
        for key, value in overrides.items():
            apply_override(data, key, value)
        if "tasks" not in data and ("roles" not in data or "table" in data or "ask" in data):
            data = _expand(validate(ShortSpec, data, locate), file)
    spec = validate(DomainSpec, data, locate)
    check_wording(spec.wording, locate)
    return read_data(spec, file.path.parent, locate, is_saved)


def _expand(short: ShortSpec, file: YamlFile) -> dict[str, Any]:
    """The long form of a short file. Its keys are given the lines that they came from."""
    task = "booking"
    while task in (*short.ask, *short.tell, *short.roles):
        task += "_"
    roles: dict[str, Any] = {column: {"optional": True} for column in short.ask}
    roles |= {role: {} for role in short.stay or ()}
    concepts = short.model_dump(include={"concepts"})["concepts"]
    if short.party and short.party not in (*roles, *concepts) and not short.roles.get(short.party, RoleSpec()).concept:
        roles[short.party], concepts[short.party] = {}, {"range": PARTY}
    for index, column in enumerate(short.ask):
        file.alias(("roles", column), ("ask", index))
    for name, role in short.roles.items():
        place = file.locate(("roles", name))
        if name in roles and role.open_type():
            raise AskwiseError(f'{place}: "{name}" is of an open type, so it is in no table. Take it out of ask.')
        if name not in roles and not role.concept and name not in short.concepts and not role.open_type():
            raise AskwiseError(f'{place}: "{name}" is not in ask, and has no concept. {suggest(name, short.ask)}')
        roles[name] = roles.get(name, {}) | role.model_dump(exclude_unset=True)
    file.alias(("roles",), ("ask",))
    file.alias(("tasks",), ("table",))
    of_task = ShortSpec.model_fields.keys() & TaskSpec.model_fields.keys() - {"roles"}
    for key in of_task:
        file.alias(("tasks", task, key), (key,))
    return short.model_dump(exclude={"ask", *of_task}) | {
        "concepts": concepts,
        "roles": roles,
        "tasks": {task: short.model_dump(include=of_task)},
    }


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob(f"*/{DOMAIN_FILE}"))


def _find(source: str | Path) -> Path:
    """A folder here that holds a domain file comes before a bundled domain of its name."""
    bundled = bundled_names()
    path = (
        BUNDLED / source if source in bundled and not Path(source, DOMAIN_FILE).is_file() else Path(source).expanduser()
    )
    if path.is_dir():
        files = [path / DOMAIN_FILE] if (path / DOMAIN_FILE).is_file() else [*path.glob("*.yaml"), *path.glob("*.yml")]
        if len(files) != 1:
            raise AskwiseError(f"{path}: there is no {DOMAIN_FILE} here. Add one, or give the path of the YAML file.")
        return files[0]
    if not path.exists():
        raise AskwiseError(f'"{source}" is neither a folder nor a bundled domain. {suggest(str(source), bundled)}')
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise AskwiseError(f"{path}: this is not a domain file. Give a folder with a {DOMAIN_FILE} that names a table.")
    return path
