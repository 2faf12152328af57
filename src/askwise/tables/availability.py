"""Finds the columns that say whether a row can be had."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from askwise.domain.symbols import as_flag
from askwise.english.columns import CAPACITY, FILLERS, FREE_VALUES, PLACES, REMAINING, SLOTS, WORDS, meaning_words
from askwise.tables.columns import Column, is_key, is_schedule
from askwise.util.errors import AskwiseError

EMPTY = ""  # among the values of `only`, a cell without one
EVERY = "*"  # for `--only`: the column is no filter
_TICKS = {"x", "\u2713", "\u2714", "\u2705", "\u2611"}
_COUNT = re.compile(r"-?\d+([.,]0+)?")


def free_values(
    columns: Mapping[str, Column], settled: Collection[str], recognised: Collection[str], path: Path
) -> dict[str, list[str]]:
    """For each such column that is not `settled`, the values that a row on offer has there."""
    only, unsettled = {}, [column for name, column in columns.items() if name not in settled and column.counts]
    for column in unsettled:
        if (free := _free(column)) is None:
            continue
        if not free:
            raise AskwiseError(
                f'{path}: "{column.name}" does not show any row to be free, with values such as '
                f"{', '.join(column.examples)}. Add free rows, name the values that mean free with --only "
                f'"{column.name}=VALUE", or take them all with --only "{column.name}={EVERY}".'
            )
        only[column.name] = free
    for column in unsettled if is_schedule(columns) and not only else ():
        if column.name not in recognised and _may_name_takers(column):
            raise AskwiseError(
                f'{path}: "{column.name}" is filled in only some rows, so it may say who has taken them. Offer the '
                f'others with --only "{column.name}=", or all with --only "{column.name}={EVERY}". A table needs a row '
                "for each slot."
            )
    return only


def capacity_of(columns: Mapping[str, Column], filters: Collection[str]) -> str | None:
    """For a table of slots: the column that counts their places, or else 1. A timetable has none."""
    if not is_schedule(columns) or not any(each.says_when for each in columns.values()):
        return None
    for column in columns.values():
        is_places = column.words & CAPACITY and column.words - FILLERS <= CAPACITY | PLACES | WORDS["free_if_yes"]
        if is_places and column.counts.total() == column.rows and all(map(_COUNT.fullmatch, column.counts)):
            return column.name
    words = set[str]().union(*(each.words for each in columns.values()))
    is_diary = filters or words & {*WORDS["providers"], *SLOTS} or all(each.says_when for each in columns.values())
    return "1" if is_diary and any(each.has_times for each in columns.values()) else None


def _may_name_takers(column: Column) -> bool:
    is_other = column.words & WORDS["remarks"] or is_key(column.name) or column.type or column.is_flag
    return column.counts.total() < column.rows and not is_other


def _free(column: Column) -> list[str] | None:
    """None if the column is not about that, and empty if it does not show which rows are free."""
    words, values = column.words - FILLERS, list(column.counts)
    blank = [EMPTY] if column.counts.total() < column.rows else []
    said_free = [value for value in values if value in FREE_VALUES]
    counts = [value for value in values if _COUNT.fullmatch(value)]
    if column.names_customers and not words <= WORDS["free_if_no"]:
        return said_free + blank or None
    if not words or (column.says_when and not words <= WORDS["free_if_no"] - {"closed"}):
        return None
    if words <= WORDS["free_if_no"]:
        is_tally = any(value[0] not in "01" for value in counts)  # which is full only at some capacity
        return [] if is_tally else said_free + [value for value in values if _is_yes(value) is False] + blank
    taken = [value for value in values if meaning_words(value) & WORDS["free_if_no"] and value not in FREE_VALUES]
    if counts and words & (REMAINING | WORDS["free_if_yes"]) and words <= PLACES | WORDS["free_if_yes"]:
        free = said_free + [value for value in counts if _is_yes(value)]
        return [] if {*values} - {*counts, *taken, *free} else free if len(free) < len(values) else None
    if not words <= {"status", *WORDS["free_if_yes"]}:
        return None
    free = said_free + [value for value in values if "status" not in words and _is_yes(value)]
    return free or (blank if taken == values else [])


def _is_yes(value: str) -> bool | None:
    if _COUNT.fullmatch(value):
        return float(value.replace(",", ".")) > 0
    return True if value in _TICKS else as_flag(value)
