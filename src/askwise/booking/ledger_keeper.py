"""The keeper that books in the server's own ledger."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from askwise.booking.diary import Diaries
from askwise.booking.finding import first_that_fits, only_one_that_fits
from askwise.booking.journal import Journal, booking_of, in_its_place
from askwise.booking.keeper import Occasion
from askwise.booking.places import PlacesTaken
from askwise.booking.vacancies import all_of
from askwise.dialogue.state import Booking, DialogueState, Operation
from askwise.dialogue.world import Facts, Find, Outcome, PlacesLeft, Request
from askwise.domain.domain import Domain
from askwise.store.intents import Intent
from askwise.store.ledger import REFERENCE_DIGITS


class Shared(NamedTuple):
    """What all the keepers of one server have in common."""

    places: PlacesTaken
    diaries: Diaries
    max_bookings: int  # of one person or chat, or 0


class LedgerKeeper:
    """`is_table_settled` says whether a domain's rows are still those of the file that the server follows."""

    books_by_default = False

    def __init__(self, journal: Journal, shared: Shared, is_table_settled: Callable[[Domain], bool]) -> None:
        self._journal, self._shared, self._is_table_settled = journal, shared, is_table_settled

    def facts(self, occasion: Occasion, state: DialogueState) -> Facts:
        bookings = [frame.booking for frame in state.frames if frame.booking and frame.booking.reference]
        return Facts(
            occasion.now,
            vacancies=self._vacancies(occasion),
            can_find=occasion.domain.books,
            can_find_by_details=True,
            reference_digits=REFERENCE_DIGITS,
            begun=self._journal.begun(occasion),
            changed=[(each, now) for each in bookings if (now := self._as_it_stands(occasion, each)) is not each],
        )

    def perform(self, occasion: Occasion, request: Request) -> Outcome:
        journal = self._journal
        if isinstance(request, Find):
            return journal.guess(occasion, request, lambda: self._find(occasion, request))
        if request.kind == "book" and not journal.operation and not self._is_table_settled(occasion.domain):
            return Outcome("failed")
        intent = journal.intent(occasion, self._whole(occasion, request), by_backend=False)
        outcome = journal.ledger.decide(journal.conversation, intent, lambda: self._obstacle(occasion, intent))
        journal.operation = intent.key
        return outcome

    def _vacancies(self, occasion: Occasion) -> PlacesLeft | None:
        asked = occasion.domain, self._journal.scope, occasion.now.date()
        return all_of(self._shared.places.read(*asked), self._shared.diaries.read(*asked))

    def _find(self, occasion: Occasion, find: Find) -> Outcome:
        domain, journal = occasion.domain, self._journal
        if find.reference:
            return first_that_fits(domain, find, journal.standing(occasion, find.reference), occasion.now.date())
        role = next(each for each in find.details if domain.types.get(each) == "date")
        intents = journal.ledger.on_day(
            journal.scope, int(domain.scales[role].place(find.details[role], date.min) or 0)
        )
        return only_one_that_fits(
            domain, find, filter(None, (booking_of(domain, each) for each in intents)), occasion.now
        )

    def _whole(self, occasion: Occasion, operation: Operation) -> Operation:
        """A move keeps the notes and the dictated values that were not read out, for want of a reference."""
        old, new = operation.replaces, replace(operation.booking, is_partial=False)
        for stored in self._journal.standing(occasion, old.reference) if old and old.is_partial else ():
            assert old
            own = occasion.domain.open_types
            kept = {
                r: value for r, value in stored.values.items() if r in own and new.values.get(r) == old.values.get(r)
            }
            new = replace(new, values=new.values | kept, notes=tuple(dict.fromkeys((*stored.notes, *new.notes))))
        return operation._replace(booking=new)

    def _obstacle(self, occasion: Occasion, intent: Intent) -> Outcome | None:
        """The ledger is locked meanwhile, so what is read here holds until the booking is written."""
        domain, booking, old = occasion.domain, intent.booking, intent.operation.replaces
        task, most = domain.tasks[booking.task], self._shared.max_bookings
        if not task.spec.can_run_out() or not (vacancies := self._vacancies(occasion)):
            return None
        if most and not old and self._journal.is_over_limit(intent, most):
            return Outcome("limited")
        inventory = domain.inventories[task.name].at(
            occasion.now, (), vacancies.beside(old), task.demand(booking.values)
        )
        return None if inventory.has_room_for(booking.option) else Outcome("refused")

    def _as_it_stands(self, occasion: Occasion, booking: Booking) -> Booking | None:
        """The booking itself, unless somebody else has moved or cancelled it."""
        for each in self._journal.standing(occasion, booking.reference, even_if_past=True):
            return in_its_place(occasion.domain, booking, each)
        return None
