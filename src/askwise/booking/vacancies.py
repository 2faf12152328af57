"""Joins what several sources say is left: the ledger's places, its diary, and busy calendars."""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.dialogue.state import Booking
from askwise.dialogue.world import PlacesLeft
from askwise.domain.catalogue import Catalogue


class _Least(NamedTuple):
    sources: tuple[Any, ...]

    def beside(self, own: Booking | None) -> "_Least":
        return _Least(tuple(each.beside(own) for each in self.sources))

    def places_left(self, catalogue: Catalogue) -> NDArray[np.float64] | None:
        counts = [left for each in self.sources if (left := each.places_left(catalogue)) is not None]
        return reduce(np.minimum, counts) if counts else None


def all_of(*sources: PlacesLeft | None) -> PlacesLeft | None:
    given = tuple(filter(None, sources))
    return _Least(given) if given[1:] else next(iter(given), None)


def none_where(is_taken: NDArray[np.bool_], catalogue: Catalogue) -> NDArray[np.float64]:
    """The places of each row, of which a row that is taken has none."""
    capacities = catalogue.task.capacities
    return np.where(is_taken, 0, np.inf if capacities is None else capacities)
