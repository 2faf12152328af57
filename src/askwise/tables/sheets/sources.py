"""The ways to read a file as rows of text: under each separator, or from each worksheet or list of records."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit

from askwise.tables.sheets.records import Record, Source
from askwise.util.errors import AskwiseError
from askwise.util.files import decode

SEPARATORS = ",;\t|"
EXCEL = (".xlsx", ".xlsm")
JSON = (".json", ".jsonl", ".ndjson")
USUAL_ENCODING = "windows-1252"
MAX_JSON_COLUMNS = 1000
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def sources(content: bytes, path: Path, literal: bool = False) -> list[Source]:
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise AskwiseError(f"{path}: askwise does not read {suffix} files. Save it as .xlsx or as CSV.")
    if suffix in EXCEL:
        from askwise.tables.sheets.workbook import worksheets  # slow to import

        return worksheets(content, path, literal)
    return (_lists if suffix in JSON else _separated)(content, path)


def in_utf8(content: bytes, path: Path, encoding: str | None) -> bytes:
    """`encoding` is that of a file of separated text, if the file is not Unicode."""
    if not encoding or path.suffix.lower() in (*EXCEL, *JSON):
        return content
    return (_decoded(content, encoding).unicode_markup or "").encode()


def is_unicode(content: bytes) -> bool:
    return (_decoded(content, USUAL_ENCODING).original_encoding or "").startswith("utf")


def _decoded(content: bytes, encoding: str) -> UnicodeDammit:
    return UnicodeDammit(content, user_encodings=["utf-8", encoding])


def first_records(source: Source, count: int) -> list[Record]:
    rows: list[Record] = []
    with suppress(*[AskwiseError] if source.separator else []):  # under the wrong one, a cell can seem endless
        rows += islice(source.records(), count)
    return rows


def _separated(content: bytes, path: Path) -> list[Source]:
    text = _decoded(content, USUAL_ENCODING).unicode_markup or ""

    def records(separator: str) -> Iterator[Record]:
        lines = (found[0] for found in _LINE.finditer(text))
        reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error:  # no other fault can come from whole lines
            problem = f"a cell is over the limit of {csv.field_size_limit():,} characters"
            raise AskwiseError(f"{path}:{line}: {problem}. Close its quotes, or shorten it.") from None

    return [Source(partial(records, separator), separator) for separator in SEPARATORS]


def _lists(content: bytes, path: Path) -> list[Source]:
    """A list of objects, one object a line, an object of such lists, or an object of rows or of columns."""
    text, documents, position = decode(content, path).rstrip(), [], 0
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)  # numbers stay as typed
    try:
        while position < len(text):
            while text[position].isspace():
                position += 1
            document, position = decoder.raw_decode(text, position)
            documents.append(document)
        lists = _find_lists(documents[0] if len(documents) == 1 and path.suffix.lower() == ".json" else documents)
        found = [Source(_as_records(rows, path), name=name) for name, rows in lists.items()]
    except json.JSONDecodeError as error:
        raise AskwiseError(f"{path}:{error.lineno}: this is not valid JSON ({error.msg}). Repair it.") from None
    except RecursionError:
        raise AskwiseError(f"{path}: the JSON is nested too deeply. Give a list of flat objects.") from None
    if not found:
        raise AskwiseError(f'{path}: there is no table here. Give a list of objects, as in [{{"name": "Wok On"}}].')
    return found


def _find_lists(data: Any) -> dict[str, list[Any]]:
    if not isinstance(data, dict):
        return {"": data} if isinstance(data, list) and any(isinstance(row, dict) for row in data) else {}
    if lists := {name: rows for name, rows in data.items() if isinstance(rows, list) and _find_lists(rows)}:
        return lists
    parts = list(data.values())
    if parts and all(isinstance(part, dict) for part in parts):
        if not all(key.isdecimal() for part in parts for key in part):
            return {"": parts}
        parts = [list(part.values()) for part in parts]
    if parts and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return {"": [dict(zip(data, cells, strict=True)) for cells in zip(*parts, strict=True)]}
    return {}


def _as_records(rows: list[Any], path: Path) -> Callable[[], Iterator[Record]]:
    flat, names = [], dict[str, str]()  # each name under its spelling without case and spaces
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict | None):
            raise AskwiseError(f"{path}: record {number} is not an object. Write it as the others are, or remove it.")
        flat.append({names.setdefault(name.strip().casefold(), name): cell for name, cell in _cells(row or {}, "")})
        if len(names) > MAX_JSON_COLUMNS:
            raise AskwiseError(f"{path}: the records have over {MAX_JSON_COLUMNS} different keys. Leave some out.")

    def records() -> Iterator[Record]:
        yield 0, list(names.values())
        for number, row in enumerate(flat, 1):
            if any(map(str.strip, row.values())):
                yield number, [row.get(name, "") for name in names.values()]

    return records


def _cells(row: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    """An object within a record gives a column for each of its keys."""
    for name, value in row.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{name} ")
        else:
            yield prefix + name, _text(value)


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        return ", ".join(map(_text, value.values() if isinstance(value, dict) else value))
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # JSON can spell half a character
    return "" if value is None else json.dumps(value)
