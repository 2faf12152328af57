"""What a served chat books through. Whoever keeps the bookings, the store has each operation before it is done."""

import time
from collections.abc import Mapping
from datetime import date

from askwise.agent import Agent
from askwise.booking.outbox import Outbox
from askwise.booking.service import BackendService, Service, operation_key
from askwise.dialogue.bookings import Outcome, Unreachable
from askwise.dialogue.state import Booking, Operation
from askwise.domain.catalogue import Vacancies
from askwise.domain.domain import Domain
from askwise.serve.registry import Served
from askwise.serve.tally import Tallies
from askwise.store.ledger import REFERENCE_DIGITS, Book, Intent, Ledger, Stale
from askwise.store.records import Conversation


class StoredService(Service):
    """For one turn of one conversation."""

    def __init__(self, served: Served, conversation: Conversation, ledger: Ledger) -> None:
        Service.__init__(self, served.agent)
        self._table, self._conversation, self._ledger = served.table, conversation, ledger
        self._served = served
        self._book = Book(served.agent.domain.spec.name or "", conversation.owned_by)
        self._domain, self._today = served.agent.domain, date.min
        self.operation = conversation.operation  # the key with which the stored conversation is marked

    def table_agent(self) -> Agent:
        return self._table.current() if self._table else self.trained

    def known_agent(self, data_hash: str) -> Agent:
        return self._served.over(data_hash)

    def vacancies(self, domain: Domain, today: date, own: Booking | None) -> dict[str, Vacancies]:
        self._domain, self._today = domain, today
        return {}

    def begun(self) -> Operation | None:
        intent = self._ledger.intent(self.operation) if self.operation else None
        return intent.operation if intent else None

    def note_guess(self, reference: str, details: Mapping[str, str]) -> None:
        self._ledger.note_guess(reference, details)

    def _standing(self, reference: str) -> list[Booking]:
        return [each.booking for each in self._ledger.standing(self._book, reference, self._today.toordinal())]

    def _intent(self, operation: Operation, by_backend: bool) -> Intent:
        booking, id = operation.booking, self._conversation.id
        last_day = self._domain.finders[booking.task].last_day(booking.cells, self._today)
        places, day = self._domain.tasks[booking.task].places(booking.values), self._today.toordinal()
        key = self.operation or operation_key(id, operation)
        return Intent(key, operation, id, self._book, time.time(), day, last_day, places, by_backend)


class LedgerService(StoredService):
    reference_digits = REFERENCE_DIGITS

    def __init__(self, served: Served, conversation: Conversation, ledger: Ledger, tallies: Tallies) -> None:
        super().__init__(served, conversation, ledger)
        self._tallies, self.can_find = tallies, self._domain.books

    def vacancies(self, domain: Domain, today: date, own: Booking | None) -> dict[str, Vacancies]:
        super().vacancies(domain, today, own)
        return self._tallies.vacancies(domain, self._book, today, own)

    def perform(self, operation: Operation) -> Outcome:
        intent, booking = self._intent(operation, by_backend=False), operation.booking

        def has_room() -> bool:
            counted = self._tallies.vacancies(self._domain, self._book, self._today, operation.replaces)
            return booking.task not in counted or bool(counted[booking.task].left[booking.row] >= intent.places)

        if self._table and operation.kind == "book" and not self.operation:  # the row may just have been removed
            if self._table.current(always_waits=True).domain is not self._domain:
                raise Stale
            if self._table.is_being_read:
                raise Unreachable("the table is being read")
        outcome, self.operation = self._ledger.decide(self._conversation, intent, has_room), intent.key
        return outcome

    def current(self, booking: Booking) -> Booking | None:
        """One from before there was a ledger has no reference. One that is past still stands."""
        if not booking.reference:
            return booking
        for each in self._ledger.standing(self._book, booking.reference, 0):
            is_same = (each.booking.cells, each.booking.values) == (booking.cells, booking.values)
            return booking if is_same else each.booking._replace(task=self._domain.task_of_booking(booking.task))
        return None

    def find(self, reference: str, details: Mapping[str, str]) -> list[Booking]:
        found = self._standing(reference) if self._ledger.may_guess(reference, details) else []
        renamed = [each._replace(task=self._domain.task_of_booking(each.task)) for each in found]
        return [each for each in renamed if each.task in self._domain.tasks]


class OutboxService(StoredService, BackendService):
    def __init__(self, served: Served, conversation: Conversation, ledger: Ledger, outbox: Outbox) -> None:
        BackendService.__init__(self, served.agent, outbox.backend)
        StoredService.__init__(self, served, conversation, ledger)
        self._outbox = outbox

    def perform(self, operation: Operation) -> Outcome:
        intent = self._intent(operation, by_backend=True)
        if not self.operation:
            self._ledger.intend(self._conversation, intent)
            self.operation = intent.key
        return self._outbox.outcome(self._ledger.intent(intent.key) or intent, self.deadline)

    def find(self, reference: str, details: Mapping[str, str]) -> list[Booking]:
        """A reference that was made here goes to the backend as that spelt it, however it was said."""
        if not self._ledger.may_guess(reference, details):
            return []
        return super().find(next((each.reference for each in self._standing(reference)), reference), details)
