"""Rows under a header, from CSV, Excel or JSON, as people and spreadsheets save them."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from askwise.util.errors import AskwiseError, suggest
from askwise.util.sheets.sources import Record, sources

HEADER_WITHIN = 50  # non-empty rows
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Sheet(NamedTuple):
    header_line: int
    header: list[str]
    positions: dict[str, int]  # of the columns that were asked for and are there
    records: Iterator[Record]
    separator: str | None
    width: int  # up to the header's last name
    length: int  # with any empty cells after that

    def fault(self, cells: list[str]) -> str | None:
        """Why a row's cells cannot be told apart, if they cannot."""
        if self.separator is None:
            return None
        if len(cells) < self.width or (len(cells) > self.length and any(map(str.strip, cells[self.length :]))):
            return (
                f"this row has {len(cells)} cell(s) and the header has {self.length}. Give it a cell for each column "
                f"and closed quotes around any value that holds {self.separator!r}, or remove the line."
            )
        if "\n" in "".join(cells) and any("\n" in c and c.count(self.separator) >= self.width > 1 for c in cells):
            return "a quote here takes in whole rows. Close it, or remove it."
        return None


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.replace("\u200b", "").split()))


def column_key(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name.replace("_", " "))).casefold()


def read_sheet(content: bytes, path: Path, wanted: Mapping[str, str], if_present: Collection[str]) -> Sheet:
    """`wanted` maps each column that must be there to the place that asks for it.

    The header is the row, and the separator or the worksheet the one, that gives most of the names.
    """
    keys, candidates = {column_key(name) for name in (*wanted, *if_present)}, []
    for records, separator, _ in sources(content, path):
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
                yield line, cells + [""] * (width - len(cells)) if separator is None else cells

    return Sheet(header_line, list(map(tidy, header)), positions, body(), separator, width, len(header))
