"""Reads the columns that a domain uses from a CSV file, as people and spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from askwise.domain.symbols import SPECIAL_VALUES, fold
from askwise.domain.table import Table
from askwise.errors import AskwiseError, suggest
from askwise.files import decode

MAX_MEGABYTES = 200
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # non-empty rows
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")

_Record = tuple[int, list[str]]  # the line on which a row starts, and its cells


def read_table(content: bytes, path: Path, wanted: Mapping[str, str], searched: Collection[str]) -> Table:
    """`wanted` maps each column to the place in the domain file that names it. Users choose by those `searched`."""
    text = decode(content, path)
    separator, header_line, header = _find_header(text, path, wanted)
    names = [_key(name) for name in header]
    for name in wanted:
        if names.count(_key(name)) > 1:
            raise AskwiseError(f'{path}:{header_line}: two columns are called "{name}". Rename one.')
    positions = {name: names.index(_key(name)) for name in wanted}
    width = max(position for position, name in enumerate(names) if name) + 1
    columns: dict[str, list[str | None]] = {name: [] for name in wanted}
    tidied: dict[str, str | None] = {}  # equal cells are checked once and share one string
    edges: list[_Record] = []  # the first row and the last
    for line, cells in _records(text, separator, path):
        if line <= header_line or cells == header:
            continue
        edges[1:] = [(line, cells)]
        if len(cells) < width or any(cell.strip() for cell in cells[len(header) :]):
            raise AskwiseError(
                f"{path}:{line}: this row has {len(cells)} cell(s) and the header has {len(header)}. Give it a cell "
                f"for each column and quotes around any value that holds {separator!r}, or remove the line."
            )
        for name, position in positions.items():
            cell = cells[position]
            if cell not in tidied:
                tidied[cell] = _value(cell, f"{path}:{line}")
            columns[name].append(tidied[cell])
    for line, cells in edges:
        if _is_remark(cells, [positions[name] for name in searched]):
            raise AskwiseError(
                f"{path}:{line}: this looks like a total, a note or a row of units, which users could end up booking. "
                "Remove the line, or fill in its cells."
            )
    for name, values in columns.items():
        if not any(values):
            raise AskwiseError(f'{path}:{header_line}: the column "{name}" has no values. Add rows below the header.')
    return Table(columns)


def _is_remark(cells: list[str], searched: list[int]) -> bool:
    filled = [_key(cell) for cell in cells if cell.strip()]
    if len(filled) < len(cells) and filled[0].rstrip(":") in ("total", "totals", "grand total", "sum"):
        return True
    return 2 * len(filled) <= len(cells) and bool(searched) and not any(cells[at].strip() for at in searched)


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def _key(name: str) -> str:
    return fold(_tidy(name.replace("_", " ")))


def _value(cell: str, place: str) -> str | None:
    value = _tidy(cell)
    if _CONTROL.search(value):
        raise AskwiseError(f"{place}: {value[:40]!r} holds a control character. Remove it.")
    if fold(value) in SPECIAL_VALUES:
        raise AskwiseError(f'{place}: "{value}" has a meaning of its own in dialogues. Empty the cell or reword it.')
    return value or None


def _records(text: str, separator: str, path: Path) -> Iterator[_Record]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise AskwiseError(
            f"{path}:{line}: cannot read this row ({error}). Close each quote, and double any quote inside a value."
        ) from None


def _find_header(text: str, path: Path, wanted: Mapping[str, str]) -> tuple[str, int, list[str]]:
    """The header is the row, and the separator the one, that gives most of the wanted names."""
    keys = {_key(name) for name in wanted}
    candidates: list[tuple[str, int, list[str]]] = []
    for separator in SEPARATORS:
        with suppress(AskwiseError):  # under the wrong separator, quotes seem to stand in the middle of cells
            for line, cells in islice(_records(text, separator, path), HEADER_WITHIN):
                candidates.append((separator, line, cells))
    if not candidates:
        next(_records(text, ",", path), None)  # if the first row cannot be read, this says why
        raise AskwiseError(f"{path}:1: the table is empty. Add a header and rows.")
    best = max(candidates, key=lambda row: (len(keys.intersection(map(_key, row[2]))), sum(map(bool, row[2]))))
    _, line, header = best
    for name, place in wanted.items():
        if _key(name) not in map(_key, header):
            if _CONTROL.search(_tidy("".join(header))):
                raise AskwiseError(f"{path}:{line}: this is not UTF-8 text. Save the table as CSV in UTF-8.")
            raise AskwiseError(f'{place}: {path}:{line} has no column "{name}". {suggest(name, map(_tidy, header))}')
    return best
