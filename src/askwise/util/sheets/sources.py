"""The ways to read a file as rows of text: under each separator, or from each worksheet or list of records."""

import csv
import io
import json
import zipfile
from collections.abc import Callable, Iterator
from datetime import datetime, time
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from askwise.util.errors import AskwiseError
from askwise.util.files import decode

SEPARATORS = ",;\t|"
EXCEL = (".xlsx", ".xlsm")
JSON = (".json", ".jsonl", ".ndjson")
MAX_EXCEL_MEGABYTES = 1000  # unpacked
MAX_JSON_COLUMNS = 1000

Record = tuple[int, list[str]]  # the line on which a row starts (in JSON, its number), and its cells


class Source(NamedTuple):
    records: Callable[[], Iterator[Record]]  # those that are not empty
    separator: str | None = None
    name: str = ""  # of a worksheet or a list


def sources(content: bytes, path: Path) -> list[Source]:
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise AskwiseError(f"{path}: askwise does not read {suffix} files. Save it as .xlsx or as CSV.")
    return (_worksheets if suffix in EXCEL else _lists if suffix in JSON else _separated)(content, path)


def _separated(content: bytes, path: Path) -> list[Source]:
    decode(content, path)  # for its message, which has the line

    def records(separator: str) -> Iterator[Record]:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")
        reader, line = csv.reader(text, delimiter=separator, skipinitialspace=True), 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise AskwiseError(f"{path}:{line}: cannot read this row ({error}). Close its quotes.") from None

    return [Source(partial(records, separator), separator) for separator in SEPARATORS]


def _worksheets(content: bytes, path: Path) -> list[Source]:
    import openpyxl  # slow to import

    def records(worksheet: Any) -> Iterator[Record]:
        worksheet.reset_dimensions()  # a file may claim a size that it does not have
        for line, row in enumerate(worksheet.iter_rows(), 1):
            if any(map(str.strip, cells := list(map(_shown, row)))):
                yield line, cells

    try:
        if (
            sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > MAX_EXCEL_MEGABYTES * 1e6
        ):
            raise ValueError(f"it unpacks to over the limit of {MAX_EXCEL_MEGABYTES} MB")
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise AskwiseError(f"{path}: cannot read the workbook ({error}). Save it again, as .xlsx or as CSV.") from None
    return [Source(partial(records, worksheet), name=worksheet.title) for worksheet in workbook.worksheets]


def _shown(cell: Any) -> str:
    """Excel holds a date as midnight, `7:30` with seconds, and `01234` as a number with a format."""
    value = cell.value
    if isinstance(value, datetime | time):
        text = str(value).removesuffix(" 00:00:00")
        text = text.removesuffix(":00")
        return text.removeprefix("0") if isinstance(value, time) and cell.number_format.startswith("h:") else text
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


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
