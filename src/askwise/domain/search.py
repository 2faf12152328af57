"""Some wishes, and the options of an inventory that meet them."""

import math
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from itertools import combinations
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from askwise.domain.catalogue import Catalogue
from askwise.domain.index import Order
from askwise.domain.option import Option
from askwise.domain.table import Rows
from askwise.domain.types import ANY_DAY
from askwise.domain.wishes import OPEN, Wish, Wishes

if TYPE_CHECKING:
    from askwise.domain.inventory import Inventory

T = TypeVar("T")
_SETS_TRIED = 50  # of wishes to give up


class Search:
    """What is worked out about the options is kept, as dialogues ask often."""

    __slots__ = (
        "_derived",
        "_orders",
        "_spreads",
        "_values",
        "catalogue",
        "count",
        "inventory",
        "rows",
        "task",
        "wishes",
    )

    def __init__(self, inventory: "Inventory", catalogue: Catalogue, wishes: Wishes, rows: Rows) -> None:
        self.inventory, self.catalogue, self.task = inventory, catalogue, catalogue.task
        self.wishes, self.rows = wishes, rows
        self.count = len(self._distinct())
        self._spreads: dict[str, float] | None = None
        self._values: dict[str, tuple[str, ...]] = {}
        self._orders: dict[Order | None, Rows] = {}
        self._derived: dict[Hashable, Any] = {}

    def derived(self, key: Hashable, work: Callable[[], T]) -> T:
        """Whatever else follows from these options. It is worked out once for each key."""
        if key not in self._derived:
            self._derived[key] = work()
        result: T = self._derived[key]
        return result

    def first(self, count: int = 1, order: Order | None = None, without: Collection[Option] = ()) -> list[Option]:
        return self._options(self.in_order(order), count, without)

    def without(self, slot: str) -> "Search":
        wishes = tuple([each for each in self.wishes if each[0] != slot])
        return self if len(wishes) == len(self.wishes) else self.inventory.search(wishes)

    def opened(self, slot: str) -> "Search":
        """The search without what is wished for a slot, but still with what is refused."""
        rest = tuple([each for each in self.wishes if each[0] != slot])
        if refused := dict(self.wishes).get(slot, OPEN).refused:
            rest += ((slot, Wish(refused=refused)),)
        return self.inventory.search_near(rest, self.wishes, weeks_off=0)

    def count_meeting(self, slot: str, wish: Wish) -> int:
        """How many of these options also meet one more wish."""
        rows = np.intersect1d(self.rows, self.catalogue.index.rows(((slot, wish),)))
        return Search(self.inventory, self.catalogue, self.wishes, rows).count

    def values(self, slot: str) -> tuple[str, ...]:
        """The distinct values of a slot, in order."""
        if slot not in self._values:
            ordering = self.catalogue.index.ordering(slot)
            counts = np.bincount(ordering.ranks.take(self.rows) + 1, minlength=len(ordering.values) + 1)
            self._values[slot] = tuple(ordering.values[counts[1:] > 0].tolist())
        return self._values[slot]

    def has_empty(self, slot: str) -> bool:
        return bool((self.catalogue.index.codes[slot].take(self.rows) < 0).any())

    def spreads(self) -> dict[str, float]:
        """For each role in which the options differ, how far its value would narrow them: their entropy, in bits."""
        if self._spreads is None:
            self._spreads = self._entropies() if self.count > 1 and self.task.match else {}
        return self._spreads

    def nearest(self, count: int, costs: Mapping[str, float], without: Collection[Option]) -> list[Option]:
        """The options that miss the wishes which cost least to miss, the nearest first."""
        for missed in _cheapest_first(costs):
            rest = self.inventory.search_near(tuple([e for e in self.wishes if e[0] not in missed]), self.wishes, 1)
            if not len(rows := rest.in_order(None)):
                continue
            distances = np.zeros(len(rows))
            for slot, wish in self.wishes:
                if slot in missed:
                    distances += rest._distances(rows, slot, wish)
            if options := rest._options(rows[np.argsort(distances, kind="stable")], count, without):
                return options
        return []

    def _options(self, rows: Rows, count: int, without: Collection[Option]) -> list[Option]:
        options = map(self.catalogue.option, rows[: count + len(without)].tolist())
        return [each for each in options if each not in without][:count]

    def _distinct(self) -> Rows:
        """Rows that a user could not tell apart count once."""
        rows, twins = self.rows, self.catalogue.twins
        return rows if twins is None else rows[np.sort(np.unique(twins[rows], return_index=True)[1])]

    def in_order(self, order: Order | None) -> Rows:
        if order not in self._orders:
            rows = self._distinct()
            if len(rows) > 1:
                rows = rows.take(np.argsort(self.catalogue.index.ranks(order).take(rows)))
            self._orders[order] = rows
        return self._orders[order]

    def _entropies(self) -> dict[str, float]:
        index, total = self.catalogue.index, len(self.rows)
        counts = np.bincount(index.all_codes.take(self.rows, axis=0).ravel(), minlength=index.starts[-1])
        sums, whole = np.add.reduceat(xlogy(counts, counts), index.starts[:-1]).tolist(), total * math.log(total)
        return {
            role: (whole - each) / (total * math.log(2))
            for role, each in zip(self.task.match, sums, strict=True)
            if each < whole - 1e-6
        }

    def _distances(self, rows: Rows, slot: str, wish: Wish) -> NDArray[np.float64] | float:
        """How far each row is from a wish: from 0 to 1, or NaN, which sorts last."""
        scale = self.catalogue.layout.scales.get(slot)
        if (aim := scale.place(wish.lead, ANY_DAY) if scale and wish.lead else None) is None:
            return 0
        gaps = np.abs(self.catalogue.index.ordering(slot).by_row.take(rows) - aim)
        return gaps / (np.fmax.reduce(gaps) or 1)


def _cheapest_first(costs: Mapping[str, float]) -> Iterator[set[str]]:
    """The sets of wishes that can be given up, by what that costs. The last one tried is all of them."""
    slots = sorted((slot for slot in costs if costs[slot] < math.inf), key=costs.__getitem__)
    sets = [set(each) for size in (1, 2) for each in combinations(slots, size)]
    yield from sorted(sets, key=lambda each: sum(map(costs.__getitem__, each)))[:_SETS_TRIED]
    yield from (set(slots[:size]) for size in range(2, len(slots) + 1))
