"""What must hold between roles: the domain's `rules`, such as `checkout > checkin`, and that a date exists."""

import re
from collections.abc import Collection, Mapping
from datetime import date
from typing import NamedTuple

from askwise.domain.symbols import ANY
from askwise.domain.types import Scale
from askwise.domain.wishes import COMPARE
from askwise.util.errors import suggest
from askwise.util.validation import Problem

HALF_A_YEAR = 183  # a date without a year that is this much earlier in the calendar is one of the next year
_RULE = re.compile(r"\s*([^<>=]+?)\s*([<>]=?)\s*([^<>=]+?)\s*")
_LEAP_YEAR = 2000
Side = tuple[str, ...]  # a role, or a month and a day


class Rule(NamedTuple):
    later: Side
    earlier: Side
    strict: bool


class Breach(NamedTuple):
    later: Side
    earlier: Side = ()  # none if `later` is a date that does not exist


def read_rule(text: str, roles: Collection[str], index: int) -> Rule:
    """A name is a role, or stands for the two roles NAME_month and NAME_day."""
    if not (found := _RULE.fullmatch(text)):
        raise Problem(f'cannot read "{text[:60]}". Write a rule as in: checkout > checkin', "rules", index)

    def side(name: str) -> Side:
        for names in (name,), (f"{name}_month", f"{name}_day"):
            if all(each in roles for each in names):
                return names
        raise Problem(f'there is no role "{name}". {suggest(name, roles)}', "rules", index)

    left, right = side(found[1]), side(found[3])
    later, earlier = (left, right) if found[2][0] == ">" else (right, left)
    return Rule(later, earlier, "=" not in found[2])


class Rules:
    def __init__(self, rules: list[Rule], dates: list[Side], scales: Mapping[str, Scale]) -> None:
        """`dates` are the pairs of a month and a day."""
        self._rules, self.dates, self._scales = rules, dates, scales
        self.roles = {role for rule in rules for role in (*rule.later, *rule.earlier)}.union(*dates)

    def breach(self, known: Mapping[str, str], today: date) -> Breach | None:
        """The first, among the roles that have one value."""
        for side in self.dates:
            if self._is_given(side, known) and self._place(side, known, today) is None:
                return Breach(side)
        for later, earlier, strict in self._rules:
            if self._is_given(later + earlier, known):
                end, start = self._place(later, known, today), self._place(earlier, known, today)
                if end is None or start is None:
                    continue
                in_next_year = len(later) == 2 and start - end > HALF_A_YEAR
                if not (in_next_year or COMPARE[">" if strict else ">="](end, start)):
                    return Breach(later, earlier)
        return None

    def _is_given(self, roles: Side, known: Mapping[str, str]) -> bool:
        return all(known.get(role, ANY) != ANY for role in roles)

    def _place(self, side: Side, known: Mapping[str, str], today: date) -> float | None:
        places = [self._scales[role].place(known[role], today) for role in side]
        if len(side) == 1:
            return places[0]
        try:
            return date(_LEAP_YEAR, int(places[0] or 0), int(places[1] or 0)).toordinal()
        except (ValueError, OverflowError):
            return None
