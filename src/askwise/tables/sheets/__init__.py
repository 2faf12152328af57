"""Rows under a header, from CSV, Excel or JSON, as people and spreadsheets save them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from askwise.domain.symbols import column_key, tidy
from askwise.tables.sheets.headers import is_units_row, joined_header
from askwise.tables.sheets.records import Banner, Record, Source, Struck, Uncomputed
from askwise.tables.sheets.sources import first_records, sources
from askwise.util.errors import AskwiseError, suggest

HEADER_WITHIN = 50  # non-empty rows
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Sheet(NamedTuple):
    name: str  # if the file has others that are read too
    header_line: int
    header: list[str]
    positions: dict[str, int]  # of the columns that were asked for and are there
    records: Iterator[Record]
    separator: str | None
    width: int  # up to the header's last name
    length: int  # with any empty cells after that

    def place(self, line: int) -> str:
        return f"{line} of {self.name}" if self.name else str(line)

    def fault(self, cells: list[str]) -> str | None:
        """Why a row's cells cannot be used, if they cannot."""
        if self.separator is None:
            if any(isinstance(cell, Banner) for cell in cells):
                return "this is a heading or a note across the table. Remove it, or give it a column of its own."
            for cell in (cells[at] for at in self.positions.values() if isinstance(cells[at], Uncomputed)):
                return f"{cell} holds a formula without its value. Open the file in Excel, and save it again."
            for cell in (cells[at] for at in self.positions.values() if isinstance(cells[at], Struck)):
                return (
                    f'"{cell}" is struck through, and the rest of its row is not. Strike the whole row, or none of it.'
                )
            return None
        if len(cells) < self.width or (len(cells) > self.length and any(map(str.strip, cells[self.length :]))):
            return (
                f"this row has {len(cells)} cell(s) and the header has {self.length}. Give it a cell for each column "
                f"and closed quotes around any value that holds {self.separator!r}, or remove the line."
            )
        if "\n" in "".join(cells) and any("\n" in c and c.count(self.separator) >= self.width > 1 for c in cells):
            return "a quote here takes in whole rows. Close it, or remove it."
        return None


class _Header(NamedTuple):
    fit: tuple[int, int]  # how many of the names it has, and how many names in all
    line: int
    cells: list[str]
    source: Source

    def lacks(self, wanted: Collection[str]) -> list[str]:
        own = set(map(column_key, self.cells))
        return [name for name in wanted if column_key(name) not in own]


def read_sheet(
    content: bytes,
    path: Path,
    wanted: Mapping[str, str],
    if_present: Collection[str],
    name: str | None = None,
    literal: bool = False,
) -> Sheet:
    """The one table that fits, or the one of this `name`. `wanted` maps each column to the place that asks for it.

    A `literal` reading is for what an agent has saved: no row and no cell is anything but what the file stores.
    """
    ways = sources(content, path, literal)
    if name is not None:
        chosen = choose_table(path, [way.name for way in ways], name, "sheet")
        ways = [way._replace(is_hidden=False) for way in ways if way.name == chosen]
    best, *others = sorted(_headers(ways, path, (*wanted, *if_present), literal), key=lambda h: h.fit, reverse=True)
    rivals = [each for each in others if each.fit[0] and not each.lacks(wanted)]
    if rivals and not literal:
        names = ", ".join(each.source.name for each in (best, *rivals[:30]))
        raise AskwiseError(f"{path} has several tables with these columns: {names}. Choose one with `sheet: NAME`.")
    return _sheet(best, path, wanted, if_present, "", literal)


def read_sheets(
    content: bytes,
    path: Path,
    wanted: Mapping[str, str],
    if_present: Collection[str],
    stand_ins: Mapping[str, Collection[str]] | None = None,
) -> list[Sheet]:
    """Every table that fits. One that has most of the columns, but not all, is a fault.

    A wanted column may be missing from a table that has one of its `stand_ins`.
    """
    headers = _headers(sources(content, path), path, (*wanted, *if_present), literal=False)

    def needed(header: _Header) -> dict[str, str]:
        replaced = [name for name, others in (stand_ins or {}).items() if len(header.lacks(others)) < len(others)]
        return {name: place for name, place in wanted.items() if name not in replaced}

    fitting = [each for each in headers if 2 * len(each.lacks(needed(each))) < len(wanted)]
    return [
        _sheet(each, path, needed(each), if_present, each.source.name if len(fitting) > 1 else "", literal=False)
        for each in fitting or [max(headers, key=lambda header: header.fit)]
    ]


def read_rows(
    content: bytes, path: Path, wanted: Mapping[str, str], if_present: Collection[str] = ()
) -> Iterator[tuple[str, dict[str, str]]]:
    """The place and the cells of each row of every table that fits."""
    for sheet in read_sheets(content, path, wanted, if_present):
        for line, cells in sheet.records:
            place = f"{path}:{sheet.place(line)}"
            if fault := sheet.fault(cells):
                raise AskwiseError(f"{place}: {fault}")
            yield place, {name: cells[at] for name, at in sheet.positions.items()}


def choose_table(path: Path, names: Collection[str], name: str, option: str) -> str:
    for candidate in names:
        if column_key(candidate) == column_key(name):
            return candidate
    raise AskwiseError(f'{option}: {path} has no table "{name}". {suggest(name, filter(None, names))}')


def _headers(ways: list[Source], path: Path, names: Collection[str], literal: bool) -> list[_Header]:
    """For each table the row, and for text the separator, that gives most of the names."""
    keys, best = set(map(column_key, names)), dict[str, _Header]()
    for way in (each for each in ways if not each.is_hidden):
        rows = first_records(way, HEADER_WITHIN)
        pairs = () if literal else pairwise(rows)
        joined = [(line, cells) for (_, upper), (line, lower) in pairs if (cells := joined_header(upper, lower))]
        for line, cells in (*joined, *rows):
            found = set(map(column_key, cells))
            fit = len(keys & found), sum(map(bool, cells)) if literal else len(found - {""})
            if way.name not in best or (fit, -line) > (best[way.name].fit, -best[way.name].line):
                best[way.name] = _Header(fit, line, cells, way)
    if not best:
        raise AskwiseError(f"{path}:1: the table is empty. Add a header and rows.")
    return list(best.values())


def _sheet(
    found: _Header, path: Path, wanted: Mapping[str, str], if_present: Collection[str], name: str, literal: bool
) -> Sheet:
    _, header_line, header, source = found
    names, place = list(map(column_key, header)), f"{path}:{header_line}" + f" of {name}" * bool(name)
    for column in found.lacks(wanted):
        if CONTROL.search(tidy("".join(header))):
            raise AskwiseError(f"{place}: this is not text. Save the table as CSV, or as .xlsx.")
        raise AskwiseError(f'{wanted[column]}: {place} has no column "{column}". {suggest(column, map(tidy, header))}')
    places, counts = {key: at for at, key in enumerate(names)}, Counter(names)
    positions = {each: places[column_key(each)] for each in (*wanted, *if_present) if column_key(each) in places}
    for column in positions:
        if counts[column_key(column)] > 1:
            raise AskwiseError(f'{place}: two columns are called "{column}". Rename one.')
    width = max(position for position, key in enumerate(names) if key) + 1
    rows = _body(source, header_line, names[:width])
    if not literal and (first := list(islice(rows, 20))):
        has_units = is_units_row(first[0][1], [cells for _, cells in first[1:]])
        rows = chain(first[has_units:], rows)
    return Sheet(name, header_line, list(map(tidy, header)), positions, rows, source.separator, width, len(header))


def _body(source: Source, header_line: int, names: list[str]) -> Iterator[Record]:
    first, width = names[0][:1], len(names)
    for line, cells in source.records():
        repeats = cells[0].lstrip()[:1].casefold() == first and list(map(column_key, cells[:width])) == names
        if line > header_line and not repeats:
            yield line, cells + [""] * (width - len(cells)) if source.separator is None else cells
