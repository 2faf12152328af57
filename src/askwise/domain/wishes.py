"""A wish is a constraint on one slot: one value, one of several, none of several, a range, or any."""

import math
import operator
from collections.abc import Callable, Sequence
from datetime import date
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from askwise.domain.symbols import ANY, fold
from askwise.domain.types import Scale

Relation = Literal["<", "<=", ">", ">="]
Bound = tuple[Relation, str]
COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Wish(NamedTuple):
    value: str | None = None  # the one value; ANY if the other fields say all there is; None if it is still open
    among: tuple[str, ...] = ()
    bounds: tuple[Bound, ...] = ()
    refused: tuple[str, ...] = ()

    @property
    def single(self) -> str | None:
        return None if self.value == ANY else self.value

    @property
    def wanted(self) -> tuple[str, ...]:
        return self.among or ((self.single,) if self.single else ())

    @property
    def lead(self) -> str | None:
        """The value that stands for the wish in evidence, since beliefs are over single values."""
        return self.bounds[0][1] if self.bounds else self.among[0] if self.among else self.value

    def led_by(self, value: str) -> "Wish":
        """A wish of the same form about another value."""
        if value == ANY or not (self.bounds or self.among):
            return exactly(value)
        if self.bounds:
            return self._replace(bounds=((self.bounds[0][0], value), *self.bounds[1:]))
        return self._replace(among=(value, *self.among[1:]))

    def with_values(self, change: Callable[[str], str]) -> "Wish":
        """The same wish with each value changed. Alternatives that become the same count once."""
        among, refused = (tuple(dict.fromkeys(map(change, each))) for each in (self.among, self.refused))
        if self.single is not None or len(among) == 1:
            return Wish(change(self.single) if self.single else among[0], refused=refused)
        return Wish(self.value, among, tuple([(relation, change(value)) for relation, value in self.bounds]), refused)

    def allows(self, value: str | None, scale: Scale | None, today: date) -> bool:
        """An empty cell meets only a wish that asks for nothing."""
        wanted = self.wanted
        if value is None:
            return not (wanted or self.bounds)
        keys = scale.keys(value, today) if scale else (fold(value),)

        def is_among(values: tuple[str, ...]) -> bool:
            return any((scale.key(each, today) if scale else fold(each)) in keys for each in values)

        if (wanted and not is_among(wanted)) or (self.refused and is_among(self.refused)):
            return False
        place = scale.place(value, today) if scale and self.bounds else None
        return all(scale and place is not None and is_within(place, bound, scale, today) for bound in self.bounds)

    def describe(self, slot: str) -> str:
        """As in `stars>=3` or `food=Thai|Indian`."""
        values = "|".join(self.among) or (None if self.bounds else self.value)
        parts = [
            *([("=", values)] if values is not None else ()),
            *self.bounds,
            *(("!=", each) for each in self.refused),
        ]
        return ", ".join(f"{slot}{relation}{value}" for relation, value in parts)


Wishes = tuple[tuple[str, Wish], ...]  # by slot
Alternative = Wishes  # one side of "Monday at 4 or Wednesday at 10"
OPEN, ANYTHING = Wish(), Wish(ANY)


@lru_cache(4096)
def exactly(value: str) -> Wish:
    return Wish(value)


def bounded(relation: Relation, value: str) -> Wish:
    return Wish(ANY, bounds=((relation, value),))


def covering(wishes: Sequence[Wish]) -> Wish:
    """A wish that admits all that any of these does."""
    if len(set(wishes)) == 1:
        return wishes[0]
    if not all(wish.wanted for wish in wishes):
        return ANYTHING
    return Wish(ANY, tuple(dict.fromkeys(value for wish in wishes for value in wish.wanted)))


def is_within(places: Any, bound: Bound, scale: Scale, today: date) -> Any:
    """For one place on the scale, or an array of them."""
    if (limit := scale.place(bound[1], today)) is None:
        return False
    whole_days = scale.type == "date" and limit == math.floor(limit)  # Monday at nine is not "after Monday"
    return COMPARE[bound[0]](np.floor(places) if whole_days else places, limit)
