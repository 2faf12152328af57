"""An Excel workbook's sheets, as Excel shows them."""

import io
import re
import warnings
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from askwise.tables.sheets.cell_formats import shown
from askwise.tables.sheets.records import Banner, Record, Source, Struck, Uncomputed
from askwise.upgrades.domains import saved_rows
from askwise.util.errors import AskwiseError

MAX_MEGABYTES = 1000  # unpacked
MAX_CELLS = 50_000_000  # of a sheet, with the empty ones before a row's last
_DAMAGE = zipfile.BadZipFile, zlib.error, LookupError, TypeError, ValueError, OSError, SyntaxError
_TRUE = "1", "true"


def worksheets(content: bytes, path: Path, literal: bool) -> list[Source]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(member.file_size for member in archive.infolist()) > MAX_MEGABYTES * 1e6:
            raise ValueError(f"it unpacks to over the limit of {MAX_MEGABYTES} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not needed
            workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        is_stale = bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml")))
    except _DAMAGE as error:
        raise _unreadable(path, error) from None
    if literal:
        return [Source(partial(saved_rows, each), name=each.title) for each in workbook.worksheets]
    sheets = [(each, _Worksheet(each, path, is_stale)) for each in workbook.worksheets]
    return [
        Source(sheet.records, None, each.title, each.sheet_state != "visible", sheet.hidden_columns)
        for each, sheet in sheets
    ]


def _unreadable(path: Path, error: Exception) -> AskwiseError:
    return AskwiseError(f"{path}: cannot read the workbook ({error}). Save it again, as .xlsx or as CSV.")


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """Only openpyxl's parser gives merged and hidden cells without an object for every cell in memory."""

    def parse_cell(self, element: Any) -> dict[str, Any]:
        is_formula = element.find(FORMULA_TAG) is not None and element.get("t") != "str"  # whose text may be empty
        return super().parse_cell(element) | {"is_formula": is_formula}


class _Worksheet:
    """If the workbook `is_stale`, it was written by a program that asks Excel to compute it, and may have put in 0."""

    def __init__(self, worksheet: Any, path: Path, is_stale: bool) -> None:
        self._worksheet, self._path, self._is_stale, self._cells = worksheet, path, is_stale, 0

    def records(self) -> Iterator[Record]:
        return iter(self._content[0])

    def hidden_columns(self) -> set[int]:
        return self._content[1]

    @cached_property
    def _content(self) -> tuple[list[Record], set[int]]:
        sheet, book = self._worksheet, self._worksheet.parent
        try:
            with sheet._get_source() as file, warnings.catch_warnings(action="ignore"):
                parser = _Parser(
                    file, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
                )
                rows = {line: cells for line, row in parser.parse() if (cells := self._texts(row))}
            self._fill_merged(rows, parser.merged_cells.mergeCell if parser.merged_cells else ())
        except _DAMAGE as error:
            raise _unreadable(self._path, error) from None
        hidden = {int(line) for line, row in parser.row_dimensions.items() if row.get("hidden") in _TRUE} & rows.keys()
        is_filtered = hasattr(parser, "auto_filter") and parser.auto_filter.filterColumn
        if hidden and (is_filtered or parser.tables.tablePart):  # a table keeps its filter to itself
            raise AskwiseError(
                f"{self._path}:{min(hidden)}: a filter hides this row of {sheet.title}, so it is not clear whether it "
                "counts. Show all rows, or delete those that do not count."
            )
        hidden |= {
            line
            for line, cells in rows.items()
            if 2 * sum(isinstance(e, Struck) for e in cells) > sum(map(bool, cells))
        }
        spans = (each for each in parser.column_dimensions.values() if each.get("hidden") in _TRUE)
        width = max(map(len, rows.values()), default=0)
        columns = {at for each in spans for at in range(int(each["min"]) - 1, min(int(each["max"]), width))}
        return [(line, cells) for line, cells in rows.items() if line not in hidden], columns

    def _texts(self, row: list[dict[str, Any]]) -> list[str]:
        texts = {cell["column"]: text for cell in row if (text := self._text(cell)).strip()}
        self._count(width := max(texts, default=0))
        return [texts.get(column, "") for column in range(1, width + 1)]

    def _text(self, cell: dict[str, Any]) -> str:
        value = cell["value"]
        if cell.pop("is_formula") and (value is None or (self._is_stale and value == 0)):
            return Uncomputed(f"{get_column_letter(cell['column'])}{cell['row']}")
        if value is None:
            return ""
        styled = ReadOnlyCell(self._worksheet, **cell)
        text = value if isinstance(value, str) else shown(value, styled.number_format)
        return Struck(text) if cell["style_id"] and styled.font.strike else text

    def _fill_merged(self, rows: dict[int, list[str]], ranges: Any) -> None:
        lines, width = sorted(rows), max(map(len, rows.values()), default=0)
        for merged in ranges:
            first, start, end = rows.get(merged.min_row, []), merged.min_col - 1, min(merged.max_col, width)
            if len(first) <= start or not (text := first[start]):
                continue
            if end - start > 1 and sum(map(bool, first)) == 1:
                first[start] = Banner(text)
                continue
            for line in lines[bisect_left(lines, merged.min_row) : bisect_right(lines, merged.max_row)]:
                self._count(end)
                rows[line] += [""] * (end - len(rows[line]))
                rows[line][start:end] = [text] * (end - start)

    def _count(self, cells: int) -> None:
        self._cells += cells
        if self._cells > MAX_CELLS:
            raise ValueError(f"{self._worksheet.title} is over the limit of {MAX_CELLS:,} cells")
