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

_TOTAL = re.compile(r"((sub|grand)[ -]?)?(totals?|sum):?", re.IGNORECASE)

_Record = tuple[int, list[str]]  # the line on which a row starts, and its cells


def read_table(
    content: bytes, path: Path, wanted: Mapping[str, str], if_present: Collection[str], searched: Collection[str]
) -> Table:
    """`wanted` maps each column to the place in the domain file that names it. Users choose by those `searched`."""
    text = decode(content, path)
    separator, header_line, header = _find_header(text, path, wanted, if_present)
    names = [_key(name) for name in header]
    positions = {name: names.index(_key(name)) for name in (*wanted, *if_present) if _key(name) in names}
    for name in positions:
        if names.count(_key(name)) > 1:
            raise AskwiseError(f'{path}:{header_line}: two columns are called "{name}". Rename one.')
    if not positions:
        raise AskwiseError(f"{path}:{header_line}: the domain uses none of these columns. Name some in match or tell.")
    width = max(position for position, name in enumerate(names) if name) + 1
    columns: dict[str, list[str | None]] = {name: [] for name in positions}
    tidied: dict[str, str | None] = {}  # equal cells are checked once and share one string
    edges: list[_Record] = []  # the first row and the last
    for line, cells in _records(text, separator, path):
        if line <= header_line or (_key(cells[0]) == names[0] and list(map(_key, cells[:width])) == names[:width]):
            continue
        if len(cells) < width or any(cell.strip() for cell in cells[len(header) :]):
            raise AskwiseError(
                f"{path}:{line}: this row has {len(cells)} cell(s) and the header has {len(header)}. Give it a cell "
                f"for each column and closed quotes around any value that holds {separator!r}, or remove the line."
            )
        if any("\n" in cell and cell.count(separator) >= width > 1 for cell in cells):
            raise AskwiseError(f"{path}:{line}: a quote here takes in whole rows. Close it, or remove it.")
        if _is_total(cells):
            raise _remark(path, line)
        edges[1:] = [(line, cells)]
        for name, position in positions.items():
            cell = cells[position]
            if cell not in tidied:
                tidied[cell] = _value(cell, f"{path}:{line}")
            columns[name].append(tidied[cell])
    chosen_by = [positions[name] for name in searched if name in positions]
    for line, cells in edges if chosen_by else ():
        if 2 * sum(map(bool, map(str.strip, cells))) <= len(cells) and not any(cells[at].strip() for at in chosen_by):
            raise _remark(path, line)
    for name, values in columns.items():
        if not any(values):
            raise AskwiseError(f'{path}:{header_line}: the column "{name}" has no values. Add rows below the header.')
    return Table(columns)


def _is_total(cells: list[str]) -> bool:
    label, *rest = filter(str.strip, cells)
    return bool(_TOTAL.fullmatch(label.strip())) and not any(letter.isalpha() for cell in rest for letter in cell)


def _remark(path: Path, line: int) -> AskwiseError:
    return AskwiseError(
        f"{path}:{line}: this looks like a total, a note or a row of units, which users could end up booking. "
        "Remove the line, or fill in its cells."
    )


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
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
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


def _find_header(
    text: str, path: Path, wanted: Mapping[str, str], if_present: Collection[str]
) -> tuple[str, int, list[str]]:
    """The header is the row, and the separator the one, that gives most of the wanted names."""
    keys = {_key(name) for name in (*wanted, *if_present)}
    candidates: list[tuple[str, int, list[str]]] = []
    for separator in SEPARATORS:
        with suppress(AskwiseError):  # under the wrong separator, a cell can seem endless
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
