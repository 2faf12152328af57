"""Proposes which columns of a table to ask for, and which to tell."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from askwise.domain.schema import RESERVED
from askwise.domain.symbols import column_key
from askwise.domain.types import MONEY_NAME, Type
from askwise.english.columns import LODGINGS, NAMING, SERVICES, WORDS
from askwise.tables.columns import Column, is_key

MAX_ASKED, MAX_TOLD = 6, 8
_CONTACT = WORDS["identity"] - {"name", "zip", "zipcode"}
_COORDINATES = re.compile(r"-?\d+\.\d{3,}\s*,\s*-?\d+\.\d{3,}")
_AMOUNT = re.compile(r"[$€£]?\d+([.,]\d+)?( ?[^\W\d]+| ?[$€£])?")


class Proposal(NamedTuple):
    ask: list[Column]
    tell: list[Column]
    left_out: dict[str, str]  # and why
    typed: Sequence[Column] = ()  # others whose type the domain needs

    @property
    def types(self) -> dict[str, Type]:
        return {each.name: each.type for each in (*self.ask, *self.tell, *self.typed) if each.type}

    def for_a_diary(self, columns: Mapping[str, Column], resources: list[str]) -> "Proposal":
        """Callers choose the service or the room by name, and the resource too."""
        named = [each for each in self.tell[:1] if not each.type and each.name not in resources]
        services = [each for each in self.tell if each.words & SERVICES and each not in named]
        lodgings = [each for each in columns.values() if each.words & LODGINGS and not each.type]
        return self._asking([*named, *services, *self.ask, *_resources(columns, resources)] or lodgings)

    def with_hours(self, columns: Mapping[str, Column], resources: list[str]) -> "Proposal":
        """Those give a day and a time."""
        when = _from_the_hours("date"), _from_the_hours("time")
        return self._asking([*self.ask, *_resources(columns, resources), *when])

    def _asking(self, columns: list[Column]) -> "Proposal":
        ask = {each.name: each for each in columns}
        left_out = {name: why for name, why in self.left_out.items() if name not in ask}
        return Proposal([*ask.values()], [each for each in self.tell if each.name not in ask], left_out)


def _resources(columns: Mapping[str, Column], names: list[str]) -> list[Column]:
    """One that the table lacks is from the hours."""
    return [columns.get(name) or Column(name, [], set()) for name in names]


def propose(
    columns: Mapping[str, Column],
    ask: list[str] | None,
    tell: list[str] | None,
    hidden: Collection[str],
    filters: Collection[str],
    recognised: Collection[str],
) -> Proposal:
    """The lists that are given stand. The first column to tell is the one that names a row."""
    left_out = {
        name: why
        for name, column in columns.items()
        if (why := "a filter" if name in filters else "hidden" if name in hidden else _unfit(column, recognised))
    }
    taken = {*left_out, *(ask or ()), *(tell or ())}
    free = [each for name, each in columns.items() if name not in taken]
    naming = _naming(free) if tell is None else None
    if ask is None:
        others = [column for column in free if column is not naming]
        fitting = [each for each in others if _worth_asking(each)] or sorted(others, key=lambda c: len(c.counts))[:1]
        when = {each.type: each for each in reversed(fitting) if each.says_when}.values()  # the first of each type
        fitting = sorted(fitting, key=lambda each: (-round(each.information, 9), each.name))  # in any order of columns
        best = sorted(fitting, key=lambda each: (each not in when, each.is_flag, each.says_when))
        ask = [column.name for column in free if (column in best[:MAX_ASKED] if best else column is naming)]
    if tell is None:
        rest = [each for each in free if each.name not in ask]
        best = sorted(rest, key=lambda column: (column is not naming, column.type is None, column.is_flag))[:MAX_TOLD]
        tell = [each.name for each in sorted(rest, key=lambda column: column is not naming) if each in best]
    left_out = {name: left_out.get(name, "one too many") for name in columns if name not in (*ask, *tell)}
    return Proposal([columns[name] for name in ask], [columns[name] for name in tell], left_out)


def _from_the_hours(type: Type) -> Column:
    column = Column(type, [], {type})
    column.type = type
    return column


def _unfit(column: Column, recognised: Collection[str]) -> str | None:
    if not column.counts:
        return "empty"
    if column.name in RESERVED:
        return "a reserved name"
    if is_key(column.name) or column.share(_COORDINATES) > 0.5:
        return "not for people"
    if column.name not in recognised:
        return "may be private"
    if len(column.counts) == 1 and column.counts.total() == column.rows > 1 and not column.says_when:
        return "the same in every row"
    return None


def _naming(columns: list[Column]) -> Column | None:
    """The column that is called so, or else the first whose values are words that hardly repeat."""
    distinct = [each for each in columns if len(each.counts) > 0.8 * each.rows]
    called = [each for each in distinct or columns if each.words & NAMING]
    wordy = [each for each in distinct if each.share(_AMOUNT) < 0.5 and not each.words & _CONTACT and not each.type]
    exact = [each for each in columns if column_key(each.name) == "name"]
    return next(iter(exact + called + wordy), None)


def _worth_asking(column: Column) -> bool:
    """People choose by a time, or by short values that several rows share, but not by an exact amount or a phone."""
    values, filled = len(column.counts), column.counts.total()
    amounts = sum(map(bool, map(_AMOUNT.fullmatch, column.counts))) > 3 and MONEY_NAME.fullmatch(
        column_key(column.name)
    )
    return column.says_when or (
        2 <= values <= max(filled / 2, 12)
        and 2 * filled >= column.rows
        and sum(len(value.split()) for value in column.counts) <= 4 * values
        and not amounts
        and not column.words & _CONTACT
    )
