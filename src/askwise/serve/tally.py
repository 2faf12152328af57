"""How many places each row of a table has left. The ledger knows a row by its cells, so any edit of it will do."""

import threading
from datetime import date
from typing import NamedTuple
from weakref import WeakKeyDictionary

from askwise.dialogue.state import Booking
from askwise.domain.catalogue import Catalogues, Vacancies
from askwise.domain.domain import Domain
from askwise.store.ledger import Book, Intent, Ledger


class _Held(NamedTuple):
    task: str
    rows: list[int]
    places: int


class _Tally:
    def __init__(self, domain: Domain) -> None:
        capacities = {name: task.capacities for name, task in domain.tasks.items()}
        self.vacancies = {name: Vacancies(each) for name, each in capacities.items() if each is not None}
        self.held, self.change, self.lock = dict[str, _Held](), 0, threading.Lock()
        self.unlisted: dict[str, str] = {}  # the references of bookings whose row the table lacks

    def catch_up(self, domain: Domain, changes: list[tuple[int, str, Intent | None]], today: date) -> None:
        """Catalogues are cached by their vacancies, so those are replaced and never changed."""
        left = {name: each.left.copy() for name, each in self.vacancies.items()}
        for _, key, intent in changes:
            self.unlisted.pop(key, None)
            if freed := self.held.pop(key, None):
                left[freed.task][freed.rows] += freed.places
            if not intent or (task := domain.task_of_booking(intent.booking.task)) not in left:
                continue
            finder, whole_row = domain.finders[task], domain.tasks[task].whole_row
            sought = intent.booking.cells, date.fromordinal(intent.day), today
            if rows := finder.rows(*sought):
                taken = whole_row(next((row for row in rows if left[task][row] >= intent.places), rows[0]))
                rows = [row for row in rows if whole_row(row) == taken]  # a row that was pasted twice is one
            else:
                rows, self.unlisted[key] = finder.clashes(*sought), intent.booking.reference
            left[task][rows] -= intent.places
            self.held[key] = _Held(task, rows, intent.places)
        self.vacancies, self.change = {name: Vacancies(each) for name, each in left.items()}, changes[-1][0]


class Tallies:
    """One for each table in use. Each reads only what has changed in the ledger since it last looked."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._lock = ledger, threading.Lock()
        self._tallies = WeakKeyDictionary[Catalogues, dict[tuple[Book, date], _Tally]]()

    def vacancies(self, domain: Domain, book: Book, today: date, own: Booking | None) -> dict[str, Vacancies]:
        """The places of the user's `own` booking are free for them."""
        if not domain.has_capacity:
            return {}
        tally = self._tally(domain, book, today)
        with tally.lock:
            if changes := self._ledger.changes(book, tally.change, today.toordinal()):
                tally.catch_up(domain, changes, today)
            standing = self._ledger.standing(book, own.reference, today.toordinal()) if own else []
            vacancies, held = tally.vacancies, tally.held.get(standing[0].key) if standing else None
        if not held:
            return vacancies
        left = vacancies[held.task].left.copy()
        left[held.rows] += held.places
        return vacancies | {held.task: Vacancies(left)}

    def unlisted(self, domain: Domain, book: Book, today: date) -> list[str]:
        self.vacancies(domain, book, today, None)
        with (tally := self._tally(domain, book, today)).lock:
            return [*tally.unlisted.values()]

    def _tally(self, domain: Domain, book: Book, today: date) -> _Tally:
        with self._lock:
            kept = self._tallies.setdefault(next(iter(domain.catalogues.values())), {})
            if (book, today) not in kept:
                kept.pop((book, date.fromordinal(today.toordinal() - 2)), None)
                kept[book, today] = _Tally(domain)
            return kept[book, today]
