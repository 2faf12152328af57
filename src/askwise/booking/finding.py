"""Checks that a booking is the one that a caller has described, whatever its keeper has checked."""

from collections.abc import Iterable
from datetime import date, datetime

from askwise.dialogue.lookup import reference_key
from askwise.dialogue.state import Booking
from askwise.dialogue.world import Find, Outcome
from askwise.domain.domain import Domain
from askwise.domain.open_types import EXTENSION_IN_VALUES
from askwise.domain.option import Option
from askwise.domain.symbols import plain_words
from askwise.domain.wishes import exactly


def first_that_fits(domain: Domain, find: Find, bookings: Iterable[Booking], today: date) -> Outcome:
    for booking in bookings:
        if reference_key(booking.reference) == reference_key(find.reference) and _fits(domain, find, booking, today):
            return Outcome("done", found=booking)
    return Outcome("refused")


def only_one_that_fits(domain: Domain, find: Find, bookings: Iterable[Booking], now: datetime) -> Outcome:
    """For a caller without the reference, who is told nothing that they have not said themselves."""
    coming = (each for each in bookings if not domain.inventories[each.task].layout.is_past(each.option, now))
    fitting = [each for each in coming if _fits(domain, find, each, now.date())]
    if len(fitting) != 1:
        return Outcome("ambiguous" if fitting else "refused")
    return Outcome("done", found=partial_booking(domain, fitting[0], find.details))


def partial_booking(domain: Domain, booking: Booking, said: dict[str, str]) -> Booking:
    task = domain.tasks[booking.task]
    cells = {role: booking.option.cells[role] for role in said if role in task.match}
    cells |= {role: said[role] for role in cells if domain.types.get(role) == "date"}  # a cell may have a time too
    option = Option(booking.task, "", cells, {task.match[role]: cell for role, cell in cells.items()})
    return Booking(option, said | cells, booking.reference, is_partial=True)


def _fits(domain: Domain, find: Find, booking: Booking, today: date) -> bool:
    known = booking.values | booking.option.cells
    return all(_is_same(domain, role, said, known.get(role), today) for role, said in find.details.items())


def _is_same(domain: Domain, role: str, said: str, value: str | None, today: date) -> bool:
    """A surname alone will do for a name, and a phone number needs no extension."""
    if value is None:
        return False
    if type := domain.open_types.get(role):
        if type.name == "phone":
            said, value = (each.partition(EXTENSION_IN_VALUES)[0] for each in (said, value))
        words = plain_words(domain.spelling(role, value) or value)
        return plain_words(said) in (words, words[-1:] if type.name == "name" else words)
    return exactly(said).allows(value, domain.scales.get(role), today)
