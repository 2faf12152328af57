"""Finds the columns that say whether a row can be had."""

import re
from collections.abc import Mapping
from pathlib import Path

from askwise.domain.columns import FREE_VALUES, WORDS, Column
from askwise.domain.symbols import as_flag
from askwise.util.errors import AskwiseError

EMPTY = ""  # among the values of `only`, a cell without one
_FILLERS = {"is", "in", "out", "currently", "still", "now", "slot", "booking", "appointment", "room", "table", "fully"}
_PLACES = {"seat", "space", "place", "spot", "spots", "ticket", "left", "remaining", "quantity", "qty", "number", "of"}
_TICKS = {"x", "\u2713", "\u2714", "\u2705", "\u2611"}
_COUNT = re.compile(r"-?\d+([.,]0+)?")


def free_values(columns: Mapping[str, Column], path: Path) -> dict[str, list[str]]:
    """For each such column, the values that a row on offer has there."""
    only = {}
    for name, column in columns.items():
        if (free := _free(column) if column.counts else None) is None:
            continue
        if not free:
            raise AskwiseError(
                f'{path}: no row is on offer, since "{name}" has only {", ".join(column.examples)}. Add rows that are '
                f'free, or name the values that mean so with --only "{name}=VALUE".'
            )
        only[name] = free
    return only


def _free(column: Column) -> list[str] | None:
    """None if the column is not about that."""
    words, values = column.words - _FILLERS, list(column.counts)
    blank = [EMPTY] if column.counts.total() < column.rows else []
    if column.names_customers and not words <= WORDS["free_if_no"]:
        return blank or None
    if words and words <= WORDS["free_if_no"]:
        if column.type in ("weekday", "date", "time") or (column.type == "number" and "closed" in words):
            return None
        return [value for value in values if _is_yes(value) is False] + blank
    is_count = all(map(_COUNT.fullmatch, values))
    if is_count and words & {"left", "remaining", *WORDS["free_if_yes"]} and words <= _PLACES | WORDS["free_if_yes"]:
        return [value for value in values if _is_yes(value)]
    if not words or not words <= {"status", *WORDS["free_if_yes"]} or column.type in ("weekday", "date", "time"):
        return None
    if free := [value for value in values if value in FREE_VALUES or ("status" not in words and _is_yes(value))]:
        return free
    return blank if all(value in WORDS["free_if_no"] for value in values) else []


def _is_yes(value: str) -> bool | None:
    if _COUNT.fullmatch(value):
        return float(value.replace(",", ".")) > 0
    return True if value in _TICKS else False if value in FREE_VALUES else as_flag(value)
