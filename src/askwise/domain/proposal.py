"""Proposes which columns of a table to ask for, and which to tell."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from askwise.domain.schema import RESERVED
from askwise.domain.symbols import fold
from askwise.domain.types import MONEY_NAME, Type, propose_type
from askwise.util.sheets import column_key

MAX_ASKED, MAX_TOLD = 6, 8
_NAME = re.compile(r"(.* )?(name|title)|nom|nome|nombre|名称|名字")
_INTERNAL = re.compile(r"(.* )?(id|uuid|guid|key|sku|ref|index|lat|latitude|lng|lon|longitude)|#|no\.?|unnamed.*")
_CONTACT = re.compile(r"(.* )?((tele)?phone.*|tel|mobile|fax|e-?mail|url|web ?site|link|addr(ess)?|post ?code|notes?)")
_PRIVATE = re.compile(
    r"(.* )?(patient|customer|client|booked by|password|secret|token|salary|birth|internal|private)( .*)?"
)
_STATUS, _FREE = re.compile(r"status|availab(le|ility)|free"), ("free", "available", "open", "vacant", "yes", "true")
_COORDINATES = re.compile(r"-?\d+\.\d{3,}\s*,\s*-?\d+\.\d{3,}")
_AMOUNT = re.compile(r"[$€£]?\d+([.,]\d+)?( ?[^\W\d]+| ?[$€£])?")


class Column(NamedTuple):
    name: str
    counts: Counter[str]  # of each value, ignoring case
    examples: list[str]
    rows: int

    @classmethod
    def of(cls, name: str, cells: Sequence[str | None]) -> "Column":
        spellings, counts, first = Counter(filter(None, cells)), Counter[str](), dict[str, str]()
        for spelling, count in spellings.items():
            counts[fold(spelling)] += count
            first.setdefault(fold(spelling), spelling)
        return cls(name, counts, [first[value] for value, _ in counts.most_common(3)], len(cells))

    @property
    def information(self) -> float:
        """How much an answer narrows the search."""
        return sum(count / self.rows * math.log(self.counts.total() / count) for count in self.counts.values())

    def share(self, pattern: re.Pattern[str]) -> float:
        return sum(count for value, count in self.counts.items() if pattern.fullmatch(value)) / self.counts.total()


class Proposal(NamedTuple):
    ask: list[Column]
    tell: list[Column]
    only: dict[str, list[str]]  # the values of a status column that mean a row can be had
    left_out: dict[str, str]  # and why

    @property
    def types(self) -> dict[str, Type]:
        proposed = {each.name: propose_type(each.name, list(each.counts)) for each in (*self.ask, *self.tell)}
        return {name: type for name, type in proposed.items() if type}


def propose(cells: Mapping[str, Sequence[str | None]], ask: list[str] | None, tell: list[str] | None) -> Proposal:
    """The lists that are given stand. The first column to tell is the one that names a row."""
    columns = {name: Column.of(name, values) for name, values in cells.items()}
    left_out = {name: why for name, column in columns.items() if (why := _useless(column))}
    statuses = [
        name for name in columns if _STATUS.fullmatch(column_key(name)) and name not in (*left_out, *(ask or ()))
    ]
    only = {name: found for name in statuses if (found := [value for value in _FREE if value in columns[name].counts])}
    left_out |= dict.fromkeys(only, "a filter")
    free = [each for name, each in columns.items() if name not in (*left_out, *(ask or ()), *(tell or ()))]
    naming = _naming(free) if tell is None else None
    if ask is None:
        others = [column for column in free if column is not naming]
        fitting = [each for each in others if _worth_asking(each)] or sorted(others, key=lambda c: len(c.counts))[:1]
        best = sorted(fitting, key=lambda column: -column.information)[:MAX_ASKED]
        ask = [column.name for column in free if (column in best if best else column is naming)]
    if tell is None:
        told = sorted((each for each in free if each.name not in ask), key=lambda column: column is not naming)
        tell = [column.name for column in told[:MAX_TOLD]]
    left_out = {name: left_out.get(name, "") for name in columns if name not in (*ask, *tell)}
    return Proposal([columns[name] for name in ask], [columns[name] for name in tell], only, left_out)


def _useless(column: Column) -> str | None:
    if not column.counts:
        return "empty"
    if column.name in RESERVED:
        return "a reserved name"
    if _PRIVATE.fullmatch(column_key(column.name)):
        return "may be private"
    if 2 * column.counts.total() < column.rows:
        return "mostly empty"
    if len(column.counts) == 1 and column.counts.total() == column.rows > 1:
        return "the same in every row"
    if _INTERNAL.fullmatch(column_key(column.name)) or column.share(_COORDINATES) > 0.5:
        return "not for people"
    return None


def _naming(columns: list[Column]) -> Column | None:
    """The column that is called so, or else the first whose values are words that hardly repeat."""
    distinct = [each for each in columns if len(each.counts) > 0.8 * each.rows]
    called = [each for each in distinct or columns if _NAME.fullmatch(column_key(each.name))]
    wordy = [each for each in distinct if each.share(_AMOUNT) < 0.5 and not _CONTACT.fullmatch(column_key(each.name))]
    exact = [each for each in columns if column_key(each.name) == "name"]
    return next(iter(exact + called + wordy), None)


def _worth_asking(column: Column) -> bool:
    """People choose by short values that several rows share. They do not name an exact amount or a phone number."""
    name, values, filled = column_key(column.name), len(column.counts), column.counts.total()
    amounts = sum(map(bool, map(_AMOUNT.fullmatch, column.counts))) > 3 and MONEY_NAME.fullmatch(name)
    return (
        2 <= values <= max(filled / 2, 12)
        and sum(len(value.split()) for value in column.counts) <= 4 * values
        and not amounts
        and not _CONTACT.fullmatch(name)
    )
