"""How many places each option has left. The ledger is read before a turn, so the step needs only memory."""

import threading
from datetime import date
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from askwise.booking.journal import booking_of
from askwise.dialogue.state import Booking
from askwise.domain.catalogue import Catalogue
from askwise.domain.domain import Domain
from askwise.domain.inventory import Inventories
from askwise.domain.task import Task
from askwise.store.intents import Scope
from askwise.store.ledger import Ledger


def _counts_places(task: Task) -> bool:
    """With a duration a booking holds the whole resource, and a capacity only limits the party."""
    return bool(task.spec.capacity or task.spec.stay) and not task.spec.duration


class _Hold(NamedTuple):
    booking: Booking
    places: int


class _Count:
    """The places left in one catalogue, as far as the changes have been counted."""

    def __init__(self, capacities: NDArray[np.float64]) -> None:
        self.left, self.counted = capacities.copy(), 0
        self.held: dict[str, tuple[list[int], int]] = {}  # by a booking's key: the rows, and the places of each

    def change(self, catalogue: Catalogue, key: str, hold: _Hold | None) -> None:
        if freed := self.held.pop(key, None):
            self.left[freed[0]] += freed[1]
        if hold and hold.booking.task == catalogue.task.name and (rows := self._rows(catalogue, hold)):
            self.left[rows] -= hold.places
            self.held[key] = rows, hold.places

    def _rows(self, catalogue: Catalogue, hold: _Hold) -> list[int]:
        """The row that a booking holds, or a stay's nights. One whose row is gone blocks those that clash with it."""
        if checkout := catalogue.task.demand(hold.booking.values).checkout:
            kind, checkin = catalogue.kind_of(hold.booking.option), catalogue.layout.date_of(hold.booking.option)
            nights = (catalogue.nights.get(day, {}) for day in range((checkin or date.max).toordinal(), checkout))
            return [rows[kind] for rows in nights if kind in rows]
        if not (rows := catalogue.rows_of(hold.booking.option)):
            return catalogue.clashes(hold.booking.option)
        return [next((row for row in rows if self.left[row] >= hold.places), rows[0])]


class _Holds:
    """The bookings of one scope that hold places on one day or later, as one version of the table knows them."""

    def __init__(self) -> None:
        self.lock, self.latest_change = threading.Lock(), 0
        self.changes: list[tuple[str, _Hold | None]] = []  # each with the key that the ledger has for its booking
        self.keys: dict[str, str] = {}  # by reference: the key of the latest booking under it
        self.counts = WeakKeyDictionary[Catalogue, _Count]()


class Vacancies(NamedTuple):
    """Inventories are cached by this, so it differs whenever the ledger does."""

    holds: _Holds
    changes: int
    own: str = ""  # the reference of the booking whose places count as free

    def beside(self, own: Booking | None) -> "Vacancies":
        return self._replace(own=own.reference) if own else self

    def places_left(self, catalogue: Catalogue) -> NDArray[np.float64] | None:
        if (capacities := catalogue.task.capacities) is None or not _counts_places(catalogue.task):
            return None
        with self.holds.lock:
            count = self.holds.counts.get(catalogue) or self.holds.counts.setdefault(catalogue, _Count(capacities))
            for key, hold in self.holds.changes[count.counted :]:
                count.change(catalogue, key, hold)
            count.counted, left = len(self.holds.changes), count.left.copy()
            rows, places = count.held.get(self.holds.keys.get(self.own, ""), ([], 0))
        left[rows] += places
        return left


class PlacesTaken:
    """Follows a ledger for each table in use. It reads only what has changed since it last looked."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._lock = ledger, threading.Lock()
        self._holds = WeakKeyDictionary[Inventories, dict[tuple[Scope, date], _Holds]]()

    def read(self, domain: Domain, scope: Scope, today: date) -> Vacancies | None:
        """None if the domain counts no places."""
        if not any(map(_counts_places, domain.tasks.values())):
            return None
        holds = self._holds_of(domain, scope, today)
        with holds.lock:
            for number, key, intent in self._ledger.changes(scope, holds.latest_change, today.toordinal()):
                holds.latest_change = number
                booking = intent and booking_of(domain, intent)
                holds.changes.append((key, _Hold(booking, intent.places) if intent and booking else None))
                if booking:
                    holds.keys[booking.reference] = key
            return Vacancies(holds, len(holds.changes))

    def without_row(self, domain: Domain, scope: Scope, today: date) -> list[str]:
        """The references of the bookings that stand, although the table no longer has their row."""
        if not (vacancies := self.read(domain, scope, today)):
            return []
        with vacancies.holds.lock:
            bookings = [hold.booking for hold in dict(vacancies.holds.changes).values() if hold]
        counted = [each for each in bookings if _counts_places(domain.tasks[each.task])]
        return [e.reference for e in counted if domain.inventories[e.task].number_of(e.option, today) is None]

    def _holds_of(self, domain: Domain, scope: Scope, today: date) -> _Holds:
        with self._lock:
            kept = self._holds.setdefault(next(iter(domain.inventories.values())), {})
            if (scope, today) not in kept:
                for old in [each for each in kept if (today - each[1]).days > 1]:
                    del kept[old]
                kept[scope, today] = _Holds()
            return kept[scope, today]
