"""A saved thing is a JSON record that names a folder of parts, so that replacing the record switches all at once."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field

from askwise.util.errors import AskwiseError
from askwise.util.files import decode, read_bytes, sync_folder, write_bytes
from askwise.util.validation import Model, check_format, validate


class Record(Model):
    format: int
    parts: str = Field(pattern=r"^[a-z]+-[0-9a-f]{12}$")


R = TypeVar("R", bound=Record)


def write_record(path: Path, record: Mapping[str, Any], files: Mapping[str, bytes], unnamed: str = "") -> None:
    """The parts go first, under a name made from all but the `unnamed` one. The earlier record's parts go last."""
    digest = hashlib.sha256(b"".join(content for name, content in files.items() if name != unnamed))
    parts = old_parts = f"{path.stem}-{digest.hexdigest()[:12]}"
    with suppress(AskwiseError, KeyError, TypeError):
        old_parts = validate(Record, {"format": 1, "parts": read_json(path)["parts"]}, str).parts
    for name, content in files.items():
        write_bytes(path.parent / parts / name, content)
    sync_folder(path.parent)
    write_bytes(path, json.dumps({**record, "parts": parts}, indent=2, ensure_ascii=False).encode() + b"\n")
    if old_parts != parts:
        shutil.rmtree(path.parent / old_parts, ignore_errors=True)


def read_record(path: Path, model: type[R], newest: int, command: str) -> tuple[R, Path]:
    """Returns the record and the folder of its parts. `command` is the one that makes such a thing."""
    if not path.is_file():
        raise AskwiseError(f"{path.parent}: there is no {path.stem} here. Make one with `askwise {command} --out DIR`.")
    data = read_json(path)
    check_format(data, newest, str(path))
    record = validate(model, data, lambda _: str(path))
    if not (path.parent / record.parts).is_dir():
        raise AskwiseError(f"{path.parent / record.parts} is missing. Copy the whole of the {path.stem}'s folder.")
    return record, path.parent / record.parts


def read_json(path: Path) -> Any:
    try:
        return json.loads(decode(read_bytes(path, max_megabytes=50), path))
    except (ValueError, RecursionError) as error:
        raise AskwiseError(
            f"{path}:{getattr(error, 'lineno', 1)}: this is not valid JSON. Repair or restore it."
        ) from None


def record_files(path: Path, but: str = "") -> dict[str, bytes]:
    """Returns a record and its parts, `but` one, by their paths within the folder."""
    data = read_json(path)
    named = {"format": 1, "parts": data.get("parts") if isinstance(data, dict) else None}
    parts = path.parent / validate(Record, named, lambda _: str(path)).parts
    paths = path, *sorted(each for each in parts.glob("*") if each.name != but)
    return {each.relative_to(path.parent).as_posix(): each.read_bytes() for each in paths}
