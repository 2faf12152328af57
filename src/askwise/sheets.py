"""Rows under a header, from CSV or Excel, as people and spreadsheets save them."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from askwise.errors import AskwiseError, suggest
from askwise.files import decode

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # non-empty rows
EXCEL = (".xlsx", ".xlsm")
MAX_EXCEL_MEGABYTES = 1000  # unpacked
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")

Record = tuple[int, list[str]]  # the line on which a row starts, and its cells


class Sheet(NamedTuple):
    header_line: int
    positions: dict[str, int]  # of the columns that were asked for and are there
    records: Iterator[Record]
    separator: str
    width: int  # up to the header's last name
    length: int  # with any empty cells after that

    def fault(self, cells: list[str]) -> str | None:
        """Why a row's cells cannot be told apart, if they cannot."""
        if len(cells) < self.width or (len(cells) > self.length and any(map(str.strip, cells[self.length :]))):
            return (
                f"this row has {len(cells)} cell(s) and the header has {self.length}. Give it a cell for each column "
                f"and closed quotes around any value that holds {self.separator!r}, or remove the line."
            )
        if "\n" in "".join(cells) and any("\n" in c and c.count(self.separator) >= self.width > 1 for c in cells):
            return "a quote here takes in whole rows. Close it, or remove it."
        return None


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def column_key(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name.replace("_", " "))).casefold()


def read_sheet(content: bytes, path: Path, wanted: Mapping[str, str], if_present: Collection[str]) -> Sheet:
    """`wanted` maps each column that must be there to the place that asks for it.

    The header is the row, and the separator or the worksheet the one, that gives most of the names.
    """
    sources = _worksheets(content, path) if path.suffix.lower() in EXCEL else _separated(content, path)
    keys, candidates = {column_key(name) for name in (*wanted, *if_present)}, []
    for separator, records in sources:
        with suppress(AskwiseError):  # under the wrong separator, a cell can seem endless
            for line, cells in islice(records(), HEADER_WITHIN):
                fit = len(keys.intersection(map(column_key, cells))), sum(map(bool, cells))
                candidates.append((fit, line, cells, separator, records))
    if not candidates:
        raise AskwiseError(f"{path}:1: the table is empty. Add a header and rows.")
    _, header_line, header, separator, records = max(candidates, key=lambda candidate: candidate[0])
    names = [column_key(name) for name in header]
    for name, place in wanted.items():
        if column_key(name) not in names:
            if CONTROL.search(tidy("".join(header))):
                raise AskwiseError(f"{path}:{header_line}: this is not UTF-8 text. Save the table as CSV in UTF-8.")
            raise AskwiseError(
                f'{place}: {path}:{header_line} has no column "{name}". {suggest(name, map(tidy, header))}'
            )
    positions = {name: names.index(column_key(name)) for name in (*wanted, *if_present) if column_key(name) in names}
    for name in positions:
        if names.count(column_key(name)) > 1:
            raise AskwiseError(f'{path}:{header_line}: two columns are called "{name}". Rename one.')
    width = max(position for position, name in enumerate(names) if name) + 1
    first = names[0][:1]

    def body() -> Iterator[Record]:
        for line, cells in records():
            repeats = (
                cells[0].lstrip()[:1].casefold() == first and list(map(column_key, cells[:width])) == names[:width]
            )
            if line > header_line and not repeats:
                yield line, cells + [""] * (width - len(cells)) if path.suffix.lower() in EXCEL else cells

    return Sheet(header_line, positions, body(), separator, width, len(header))


def _separated(content: bytes, path: Path) -> list[tuple[str, Any]]:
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

    return [(separator, partial(records, separator)) for separator in SEPARATORS]


def _worksheets(content: bytes, path: Path) -> list[tuple[str, Any]]:
    import openpyxl  # slow to import

    def records(worksheet: Any) -> Iterator[Record]:
        worksheet.reset_dimensions()  # a file may claim a size that it does not have
        for line, values in enumerate(worksheet.iter_rows(values_only=True), 1):
            if any(map(str.strip, cells := ["" if value is None else str(value) for value in values])):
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
    return [(",", partial(records, worksheet)) for worksheet in workbook.worksheets]
