"""Reads columns from a table's file."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from pathlib import Path

from askwise.domain.symbols import SPECIAL_VALUES, fold, tidy
from askwise.english.columns import DATE_NAMES, TIME_NAMES, meaning_words
from askwise.tables.sheets import CONTROL, Sheet
from askwise.tables.sheets.records import Record
from askwise.util.errors import AskwiseError
from askwise.util.moments import Moment, instant_of, read_moments

MAX_MEGABYTES = 200
Cells = list[str | None]
_BLANKS = ("", "?", "-", "--", "\u2013", "\u2014")
_TOTAL = re.compile(r"((sub|grand)[ -]?)?(totals?|sum):?", re.IGNORECASE)
_ERROR = re.compile(
    r"#(N/A|NV|NAME\?|GETTING_DATA|[A-Z/0]{3,8}!)|#{3,}|Err:\d+|n/a|N/A|NaN|nan|NULL"
)  # as programs write them
_EXPONENT = re.compile(r"-?\d(?:[.,](\d+))?[Ee]([-+]\d\d)")
_DOTTED_TIME = re.compile(r"([01]?\d|2[0-3])[.:][0-5]\d")
_DAY_SERIAL = re.compile(r"[3-5]\d{4}(\.\d+)?")
_FULL_WIDTH = re.compile("[\uff0d-\uff19\uff21-\uff3a\uff41-\uff5a]+")


def read_columns(
    sheet: Sheet, path: Path, positions: Mapping[str, int], searched: Collection[str] = ()
) -> tuple[dict[str, Cells], list[int]]:
    """The columns, and the line of each row. Users choose by the columns that are `searched`.

    Rows that are no rows are refused, and so are cells that have lost their value.
    """
    lines: list[int] = []
    columns: dict[str, Cells] = {name: [] for name in positions}
    tidied: dict[str, str | None] = {}  # equal cells are checked once and share one string
    edges: list[Record] = []  # the first row and the last
    for line, cells in sheet.records:
        if fault := sheet.fault(cells):
            raise AskwiseError(f"{path}:{line}: {fault}")
        if _is_total(cells):
            raise _remark(path, line)
        lines.append(line)
        edges[1:] = [(line, cells)]
        for name, position in positions.items():
            cell = cells[position]
            if cell not in tidied:
                tidied[cell] = _checked(cell, f"{path}:{line}")
            columns[name].append(tidied[cell])
    chosen_by = [positions[name] for name in searched if name in positions]
    for line, cells in edges if chosen_by and sheet.header_line else ():
        if 2 * sum(map(bool, map(str.strip, cells))) <= len(cells) and not any(cells[at].strip() for at in chosen_by):
            raise _remark(path, line)
    for name, column in columns.items():
        if meaning_words(name) in TIME_NAMES and all(map(_DOTTED_TIME.fullmatch, filter(None, column))):
            column[:] = [cell and cell.replace(".", ":") for cell in column]
        if meaning_words(name) & DATE_NAMES and any(column) and all(map(_DAY_SERIAL.fullmatch, filter(None, column))):
            raise AskwiseError(
                f'{path}: "{name}" has numbers such as {next(filter(None, column))}, which is how a spreadsheet counts '
                "days. Format the column as dates, and save it again."
            )
    return columns, lines


def read_saved_columns(sheet: Sheet, positions: Mapping[str, int]) -> dict[str, Cells]:
    """An agent's copy was checked when it was made, and its policies know these very values."""
    rows, tidied = [cells for _, cells in sheet.records], dict[str, str | None]()
    return {
        name: [tidied[cell] if (cell := row[at]) in tidied else tidied.setdefault(cell, _value(cell)) for row in rows]
        for name, at in positions.items()
    }


def without_errors(cells: Cells) -> Cells:
    """`#REF!` and its like are no values."""
    errors = {cell for cell in set(cells) if cell and _ERROR.fullmatch(cell)}
    return [None if cell in errors else cell for cell in cells] if errors else cells


def with_variants_filled(columns: dict[str, Cells], products: Iterable[str]) -> dict[str, Cells]:
    """Where only the first row of each product has its title, the others take the columns that none of them fills."""
    for cells in (columns[name] for name in products if None not in columns[name]):
        first = {cell: row for row, cell in reversed([*enumerate(cells)])}
        later = [row for row, cell in enumerate(cells) if first[cell] != row]
        shared = [name for name, own in columns.items() if later and not any(own[row] for row in later)]
        if any(all(columns[name][row] for row in first.values()) for name in shared):
            return columns | {name: [columns[name][first[cell]] for cell in cells] for name in shared}
    return columns


def without_stray_periods(cells: Cells) -> Cells:
    """`cheap.` is `cheap`, if other rows have that."""
    values = set(map(fold, filter(None, set(cells))))
    return [cell[:-1] if cell and cell[-1] == "." and fold(cell[:-1]) in values else cell for cell in cells]


def in_one_spelling(cells: Cells) -> Cells:
    """In a column of dates or times, cells that mean the same moment take the spelling of the first.

    A cell with an offset stays as it is, since the same hour under another offset is another moment.
    """
    texts, first = [cell for cell in dict.fromkeys(cells) if cell], dict[Moment, str]()
    if 2 * sum(map(bool, read_moments(texts[:20]))) < len(texts[:20]):
        return cells
    spelling: dict[str | None, str] = {
        text: first.setdefault(moment._replace(minutes=moment.minutes[:1]), text)
        for text, moment in zip(texts, read_moments(texts), strict=True)
        if moment and not instant_of(text)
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


def _value(cell: str) -> str | None:
    return None if (value := tidy(cell)) in _BLANKS else value


def _checked(cell: str, place: str) -> str | None:
    if (value := _value(_FULL_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), cell))) is None:
        return None
    if CONTROL.search(value):
        raise AskwiseError(f"{place}: {value[:40]!r} holds a control character. Remove it.")
    if fold(value) in SPECIAL_VALUES:
        raise AskwiseError(f'{place}: "{value}" has a meaning of its own in dialogues. Empty the cell or reword it.')
    if found := _EXPONENT.fullmatch(value):
        if int(found[2]) <= len(found[1] or ""):  # it shows every digit before the point
            return f"{Decimal(value.replace(',', '.')):f}"
        raise AskwiseError(
            f"{place}: {value} is a number with an exponent, which may have lost digits. Write it out, or give the "
            "workbook in place of its CSV."
        )
    return value
