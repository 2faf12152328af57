"""Tables as JSON Lines, and as CSV that is safe to open in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@\uff1d\uff0b\uff0d\uff20])")

UTF8_MARK = "\ufeff".encode()  # by which Excel knows the encoding


def json_rows(rows: Iterable[Mapping[str, Any]]) -> bytes:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def csv_lines(rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    for row in rows:
        cells = [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        # With every text in quotes, a spreadsheet that splits at semicolons cannot start a cell inside one.
        csv.writer(line := io.StringIO(), lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerow(cells)
        yield line.getvalue().encode()


def unguarded(cell: str) -> str:
    """As it was before `csv_lines` wrote it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
