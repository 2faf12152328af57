"""A stay needs a place on each of its nights. Its option is the row of the first."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from askwise.domain.catalogue import Catalogue

MAX_NIGHTS = 90
HasRoom = Callable[[Catalogue], NDArray[np.bool_]]


class Stays:
    """Days are ordinals. `catalogue_on` gives the catalogue that has a day, and `has_room` its rows that are free."""

    def __init__(self, catalogue_on: Callable[[int], Catalogue], has_room: HasRoom) -> None:
        self._catalogue_on, self._has_room = catalogue_on, has_room

    def can_begin(self, catalogue: Catalogue, checkout: int | None) -> NDArray[np.bool_]:
        """For each row, whether its kind is free from its night until `checkout` or, without that, for one night."""
        possible = np.zeros(len(catalogue.numbers), bool)
        if checkout is None:
            possible[[row for rows in catalogue.nights.values() for row in rows.values()]] = True
            return possible
        kinds = {kind for rows in catalogue.nights.values() for kind in rows}
        for day in range(checkout - 1, max(checkout - MAX_NIGHTS, min(catalogue.nights)) - 1, -1):
            if not (kinds := {kind for kind in kinds if self._is_free(kind, day)}):
                break
            possible[[row for kind, row in catalogue.nights.get(day, {}).items() if kind in kinds]] = True
        return possible

    def first_full(self, kinds: set[int], checkin: int, checkout: int) -> int | None:
        """The night by which each of some kinds has had one without room, if there is such a night."""
        for day in range(checkin, min(checkout, checkin + MAX_NIGHTS)):
            if not (kinds := {kind for kind in kinds if self._is_free(kind, day)}):
                return day
        return None

    def prices(self, kind: int, checkin: int, checkout: int, column: str) -> Iterator[str | None]:
        for day in range(checkin, min(checkout, checkin + MAX_NIGHTS)):
            catalogue = self._catalogue_on(day)
            row = catalogue.nights.get(day, {}).get(kind)
            yield None if row is None else catalogue.task.table.cell(row, column)

    def _is_free(self, kind: int, day: int) -> bool:
        catalogue = self._catalogue_on(day)
        row = catalogue.nights.get(day, {}).get(kind)
        return row is not None and bool(self._has_room(catalogue)[row])
