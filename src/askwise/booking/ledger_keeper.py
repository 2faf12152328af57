"""The keeper that books in the server's own ledger."""

from collections.abc import Callable

from askwise.booking.finding import first_that_fits
from askwise.booking.journal import Journal
from askwise.booking.keeper import Occasion
from askwise.booking.places import PlacesTaken
from askwise.dialogue.state import Booking, DialogueState, Operation
from askwise.dialogue.world import Facts, Find, Outcome, Request
from askwise.domain.domain import Domain
from askwise.store.ledger import REFERENCE_DIGITS


class LedgerKeeper:
    """`is_table_settled` says whether a domain's rows are still those of the file that the server follows."""

    books_by_default = False

    def __init__(self, journal: Journal, places: PlacesTaken, is_table_settled: Callable[[Domain], bool]) -> None:
        self._journal, self._places, self._is_table_settled = journal, places, is_table_settled

    def facts(self, occasion: Occasion, state: DialogueState) -> Facts:
        bookings = [frame.booking for frame in state.frames if frame.booking and frame.booking.reference]
        return Facts(
            occasion.now,
            vacancies=self._places.read(occasion.domain, self._journal.scope, occasion.now.date()),
            can_find=occasion.domain.books,
            reference_digits=REFERENCE_DIGITS,
            begun=self._journal.begun(occasion),
            changed=[(each, now) for each in bookings if (now := self._as_it_stands(occasion, each)) is not each],
        )

    def perform(self, occasion: Occasion, request: Request) -> Outcome:
        journal, domain = self._journal, occasion.domain
        if isinstance(request, Find):
            standing = journal.standing(occasion, request.reference)
            return journal.guess(request, lambda: first_that_fits(domain, request, standing, occasion.now.date()))
        if request.kind == "book" and not journal.operation and not self._is_table_settled(domain):
            return Outcome("failed")
        intent = journal.intent(occasion, request, by_backend=False)
        outcome = journal.ledger.decide(
            journal.conversation, intent, lambda: self._has_room(occasion, request, intent.places)
        )
        journal.operation = intent.key
        return outcome

    def _has_room(self, occasion: Occasion, operation: Operation, places: int) -> bool:
        """The ledger is locked meanwhile, so what is read here holds until the booking is written."""
        domain, option, today = occasion.domain, operation.booking.option, occasion.now.date()
        if (taken := self._places.read(domain, self._journal.scope, today)) is None:
            return True
        catalogue = domain.inventories[option.task].catalogue_of(option, today)
        left = taken.beside(operation.replaces).places_left(catalogue)
        return left is None or any(left[row] >= places for row in catalogue.rows_of(option)[:1])

    def _as_it_stands(self, occasion: Occasion, booking: Booking) -> Booking | None:
        """The booking itself, unless somebody else has moved or cancelled it."""
        for each in self._journal.standing(occasion, booking.reference, even_if_past=True):
            is_same = (each.option.row, each.values, each.notes) == (booking.option.row, booking.values, booking.notes)
            return booking if is_same else each
        return None
