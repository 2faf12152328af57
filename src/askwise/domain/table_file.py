"""Reads the columns that a domain uses from its table's file."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from askwise.domain.symbols import SPECIAL_VALUES, fold
from askwise.domain.table import Table
from askwise.util.errors import AskwiseError
from askwise.util.moments import Moment, read_moments
from askwise.util.sheets import CONTROL, read_sheet, tidy
from askwise.util.sheets.sources import Record

MAX_MEGABYTES = 200
_BLANKS = ("", "?", "-", "--", "\u2013", "\u2014")
_TOTAL = re.compile(r"((sub|grand)[ -]?)?(totals?|sum):?", re.IGNORECASE)


def read_table(
    content: bytes, path: Path, wanted: Mapping[str, str], if_present: Collection[str], searched: Collection[str]
) -> Table:
    """`wanted` maps each column to the place in the domain file that names it. Users choose by those `searched`."""
    columns = read_columns(content, path, wanted, if_present, searched)
    for name, values in columns.items():
        if not any(values):
            raise AskwiseError(f'{path}: the column "{name}" has no values. Add rows below the header.')
    return Table({name: _one_spelling(cells) if name in searched else cells for name, cells in columns.items()})


def read_columns(
    content: bytes, path: Path, wanted: Mapping[str, str], if_present: Collection[str], searched: Collection[str]
) -> dict[str, list[str | None]]:
    sheet = read_sheet(content, path, wanted, if_present)
    header, positions = f"{path}:{sheet.header_line}", sheet.positions
    if not positions:
        raise AskwiseError(f"{header}: the domain uses none of these columns. Name some in match or tell.")
    columns: dict[str, list[str | None]] = {name: [] for name in positions}
    tidied: dict[str, str | None] = {}  # equal cells are checked once and share one string
    edges: list[Record] = []  # the first row and the last
    for line, cells in sheet.records:
        if fault := sheet.fault(cells):
            raise AskwiseError(f"{path}:{line}: {fault}")
        if _is_total(cells):
            raise _remark(path, line)
        edges[1:] = [(line, cells)]
        for name, position in positions.items():
            cell = cells[position]
            if cell not in tidied:
                tidied[cell] = _value(cell, f"{path}:{line}")
            columns[name].append(tidied[cell])
    chosen_by = [positions[name] for name in searched if name in positions]
    for line, cells in edges if chosen_by and sheet.header_line else ():
        if 2 * sum(map(bool, map(str.strip, cells))) <= len(cells) and not any(cells[at].strip() for at in chosen_by):
            raise _remark(path, line)
    return columns


def read_all_columns(content: bytes, path: Path, used: Collection[str]) -> dict[str, Sequence[str | None]]:
    """Under the file's own names. Those `used` find the header."""
    sheet = read_sheet(content, path, dict.fromkeys(used, str(path)), ())
    rows = [cells for _, cells in sheet.records]
    return {name: [tidy(cells[at]) or None for cells in rows] for at, name in enumerate(sheet.header) if name}


def _one_spelling(cells: list[str | None]) -> list[str | None]:
    """In a column of dates or times, cells that mean the same moment take the spelling of the first."""
    texts, first = [cell for cell in dict.fromkeys(cells) if cell], dict[Moment, str]()
    if 2 * sum(map(bool, read_moments(texts[:20]))) < len(texts[:20]):
        return cells
    spelling: dict[str | None, str] = {
        text: first.setdefault(moment._replace(minutes=moment.minutes[:1]), text)
        for text, moment in zip(texts, read_moments(texts), strict=True)
        if moment
    }
    return [spelling.get(cell, cell) for cell in cells]


def _is_total(cells: list[str]) -> bool:
    label, *rest = filter(str.strip, cells)
    return bool(_TOTAL.fullmatch(label.strip())) and not any(letter.isalpha() for cell in rest for letter in cell)


def _remark(path: Path, line: int) -> AskwiseError:
    return AskwiseError(
        f"{path}:{line}: this looks like a total, a note or a row of units, which users could end up booking. "
        "Remove the line, or fill in its cells."
    )


def _value(cell: str, place: str) -> str | None:
    value = tidy(cell)
    if CONTROL.search(value):
        raise AskwiseError(f"{place}: {value[:40]!r} holds a control character. Remove it.")
    if fold(value) in SPECIAL_VALUES:
        raise AskwiseError(f'{place}: "{value}" has a meaning of its own in dialogues. Empty the cell or reword it.')
    return None if value in _BLANKS else value
