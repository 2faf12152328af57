"""Finds a domain, applies overrides, and reads its data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from askwise.domain import table_file
from askwise.domain.domain import DOMAIN_FILE, Domain, Task
from askwise.domain.miulab import read_benchmark
from askwise.domain.overrides import apply_override
from askwise.domain.schema import FORMAT, DomainSpec, ShortSpec
from askwise.domain.table import Table
from askwise.domain.yaml_file import YamlFile
from askwise.errors import AskwiseError, suggest
from askwise.files import read_bytes
from askwise.validation import Keys, Locate, check_format, validate

BUNDLED = Path(__file__).parent.parent / "domains"
SHORT_FORM_TASK = "booking"


def load_domain(source: str | Path, overrides: Mapping[str, Any] | None = None) -> Domain:
    """Load a bundled domain by name, or a folder or YAML file. `overrides` has dotted keys, as `--set` does."""
    file = YamlFile(_find(source))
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
        if "roles" not in data and "tasks" not in data:
            data = _expand(validate(ShortSpec, data, locate), file)
    return _read_data(validate(DomainSpec, data, locate), file.path.parent, locate)


def _expand(short: ShortSpec, file: YamlFile) -> dict[str, Any]:
    """The long form of a short file. Its keys are given the lines that they came from."""
    file.alias(("roles",), ("ask",))
    for index, column in enumerate(short.ask):
        file.alias(("roles", column), ("ask", index))
    file.alias(("tasks",), ("table",))
    file.alias(("tasks", SHORT_FORM_TASK, "tell"), ("tell",))
    return short.model_dump(exclude={"table", "ask", "tell"}) | {
        "roles": {column: {"optional": True} for column in short.ask},
        "tasks": {SHORT_FORM_TASK: {"table": short.table, "tell": short.tell}},
    }


def _find(source: str | Path) -> Path:
    """A bundled name always means the bundled domain; `./movie` is the folder."""
    bundled = sorted(path.parent.name for path in BUNDLED.glob(f"*/{DOMAIN_FILE}"))
    path = BUNDLED / source if source in bundled else Path(source).expanduser()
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


def _read_data(spec: DomainSpec, folder: Path, locate: Locate) -> Domain:
    ((name, task),) = spec.tasks.items()
    match = spec.match(task)
    wanted: dict[str, Keys] = dict.fromkeys(task.row_columns(), ("tasks", name, "complete"))
    wanted |= {column: ("tasks", name, "tell") for column in task.tell if column not in match}
    wanted |= {
        column: ("tasks", name, "match", role) if task.match else ("roles", role) for role, column in match.items()
    }
    wanted |= {concept.column: ("concepts", key) for key, concept in spec.concepts.items() if concept.column}
    if task.table is None:
        benchmark = read_benchmark(list(wanted))
        needed = {slot for goal in benchmark.goals for slot in (*goal.constraints, *goal.questions)}
        if misfits := sorted((needed - set(spec.roles)) | (set(spec.roles) - set(benchmark.values))):
            raise AskwiseError(f"{locate(('roles',))}: to fit the dataset, add or remove {', '.join(misfits)}.")
        values = {role: benchmark.values[role] for role in spec.roles}
        return Domain(spec, Task(name, task, benchmark.table, match), values, benchmark.goals, benchmark.files)

    place, path = locate(("tasks", name, "table")), folder / task.table
    if not wanted:
        raise AskwiseError(f"{place}: no column of the table is used. Name some under match or tell.")
    if not path.is_file():
        hint = suggest(path.name, sorted(other.name for other in path.parent.glob("*.*sv")))
        raise AskwiseError(f"{place}: there is no table {path}. {hint}")
    content = read_bytes(path, table_file.MAX_MEGABYTES)
    places = {column: locate(keys) for column, keys in wanted.items()}
    table = table_file.read_table(content, path, places, searched=match.values())
    values = {role: _values(spec, role, table, match) for role in spec.roles}
    return Domain(spec, Task(name, task, table, match), values, (), {task.table: content})


def _values(spec: DomainSpec, role: str, table: Table, match: Mapping[str, str]) -> list[str]:
    concept = spec.concepts.get(spec.roles[role].concept or role)
    if concept and concept.range:
        return [str(number) for number in range(concept.range[0], concept.range[1] + 1)]
    if concept and concept.values:
        return list(dict.fromkeys(concept.values))
    return table.values(concept.column if concept and concept.column else match[role])
