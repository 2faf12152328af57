"""Finds the table in a file whose columns nobody has named yet."""

import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from askwise.domain.symbols import column_key, tidy
from askwise.tables.sheets import CONTROL, HEADER_WITHIN, choose_table
from askwise.tables.sheets.headers import column_groups, joined_header
from askwise.tables.sheets.records import Record, Source
from askwise.tables.sheets.sources import first_records, in_utf8, sources
from askwise.tables.sheets.writing import json_rows
from askwise.util.errors import AskwiseError
from askwise.util.files import open_to_read, read_bytes

_SQLITE = b"SQLite format 3\0"
_NUMBER = re.compile(r"[-+$€£]?\d[\d\s.,:/-]*")


class Found(NamedTuple):
    """The file itself or, for a database, the table as JSON Lines."""

    content: bytes
    suffix: str
    header: list[str]
    hidden: Collection[str]  # of those columns
    groups: Mapping[str, str]  # the name above each, in a header of two rows
    sheet: str | None = None  # if the file has others


def find_table(
    path: Path, name: str | None, named: Collection[str], max_megabytes: int, encoding: str | None = None
) -> Found:
    """`name` chooses a worksheet or a database's table. Failing that, the columns `named` may."""
    with open_to_read(path) as file:
        if file.read(len(_SQLITE)) == _SQLITE:
            return _from_database(path, name, named, max_megabytes)
    content = read_bytes(path, max_megabytes)
    return find_in(in_utf8(content, path, encoding), path, name, named)._replace(content=content)


def find_in(content: bytes, path: Path, name: str | None, named: Collection[str]) -> Found:
    """As `find_table`, in the content of any file but a database."""
    ways = sources(content, path)
    tables = [(way, *found) for way in ways if (name or not way.is_hidden) and (found := _header(way))]
    if not tables:
        list(islice(ways[0].records(), 2 * HEADER_WITHIN) if ways else ())  # it raises the cause, if a cell is that
        raise AskwiseError(f"{path}:1: there is no table here. It needs a header of two columns or more, and rows.")
    if ways[0].separator:
        source, (line, header), _ = max(tables, key=lambda table: table[2])
    else:
        chosen = _choose(path, {source.name: header for source, (_, header), _ in tables}, name, named)
        source, (line, header), _ = next(table for table in tables if table[0].name == chosen)
    _check_header(source, line, header, f"{path}:{line}")
    names = [tidy(cell) for cell in header if cell.strip()]
    hidden = [tidy(cell) for at, cell in enumerate(header) if at in source.hidden_columns()]
    above = [cells for at, cells in first_records(source, HEADER_WITHIN) if at < line][-1:]
    groups = dict(zip(map(tidy, header), column_groups(above[0], header), strict=False)) if above else {}
    groups = groups if len(set(groups.values())) > 1 else {}  # one name is a title
    sheet = source.name if len(ways) > 1 and not source.separator else None
    return Found(content, ".csv" if source.separator else path.suffix.lower(), names, hidden, groups, sheet)


def _header(source: Source) -> tuple[Record, tuple[float, int]] | None:
    """The first row that is as full as those below it, and how much the rows look like a table."""
    rows = first_records(source, 2 * HEADER_WITHIN)
    filled = [sum(map(bool, map(str.strip, cells))) for _, cells in rows]
    if not (wide := [count for count in filled if count > 1]):
        return None
    usual, _ = max(Counter(wide).items(), key=lambda pair: (pair[0] * pair[1], pair[0]))
    for index, (line, cells) in enumerate(rows[:-1][:HEADER_WITHIN]):
        unnamed_first = not cells[0].strip() and all(map(str.strip, cells[1:]))  # as a data frame's index is saved
        joined = joined_header(cells, rows[index + 1][1])
        if joined and sum(map(bool, joined)) >= usual:
            line, cells, filled[index] = rows[index + 1][0], joined, sum(map(bool, joined))
        if filled[index] + unnamed_first >= usual:
            alike = sum(len(other) == len(cells) for _, other in rows[index:])
            return (line, cells), (round(alike / len(rows), 1), filled[index])
    return None


def _check_header(source: Source, line: int, header: list[str], place: str) -> None:
    if CONTROL.search(tidy("".join(header))):
        raise AskwiseError(f"{place}: this is not text. Save the table as CSV, or as .xlsx.")
    below = [cells for at, cells in first_records(source, 1000) if at > line and cells != header]
    values = sum(
        bool(_NUMBER.fullmatch(name.strip())) or sum(cells[at : at + 1] == [name] for cells in below) > 1
        for at, name in enumerate(header)
        if name.strip()
    )
    if line and 3 * values >= len(header):
        raise AskwiseError(f"{place}: this row holds values, so the header is missing. Add a row of column names.")


def _choose(path: Path, headers: Mapping[str, list[str]], name: str | None, named: Collection[str]) -> str:
    if name is not None:
        return choose_table(path, headers, name, "--sheet")
    wanted = set(map(column_key, named))
    fitting = [each for each, header in headers.items() if wanted <= set(map(column_key, header))] or list(headers)
    if len(fitting) > 1:
        raise AskwiseError(f"{path} holds several tables: {', '.join(fitting[:30])}. Choose one with --sheet NAME.")
    return fitting[0]


def _from_database(path: Path, name: str | None, named: Collection[str], max_megabytes: int) -> Found:
    """Views are left out, since reading one runs a query from the file."""
    listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite_%'"
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            headers = {
                table: [column for (column,) in database.execute("SELECT name FROM pragma_table_info(?)", (table,))]
                for (table,) in database.execute(listing).fetchall()
            }
            if not headers:
                raise AskwiseError(f"{path}: the database has no tables. Give one that has.")
            header, rows, size = headers[table := _choose(path, headers, name, named)], [], 0
            for cells in database.execute(f"SELECT {', '.join(map(_quoted, header))} FROM {_quoted(table)}"):
                rows.append({key: cell for key, cell in zip(header, cells, strict=True) if not isinstance(cell, bytes)})
                if (size := size + len(str(rows[-1]))) > max_megabytes * 1e6:
                    raise AskwiseError(f"{path}: {table} is over the limit of {max_megabytes} MB. Make it smaller.")
    except sqlite3.Error as error:
        raise AskwiseError(f"{path}: cannot read the database ({error}). Repair it, or export it as CSV.") from None
    if not rows:
        raise AskwiseError(f"{path}: the table {table} has no rows. Add some, or choose another with --sheet.")
    return Found(json_rows(rows), ".jsonl", [tidy(key) for key in header if any(key in row for row in rows)], (), {})


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
