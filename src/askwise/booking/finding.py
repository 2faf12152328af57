"""Checks that a booking is the one that a caller has described, whatever its keeper has checked."""

from collections.abc import Iterable
from datetime import date

from askwise.dialogue.lookup import reference_key
from askwise.dialogue.state import Booking
from askwise.dialogue.world import Find, Outcome
from askwise.domain.domain import Domain
from askwise.domain.open_types import EXTENSION_IN_VALUES
from askwise.domain.symbols import plain_words
from askwise.domain.wishes import exactly


def first_that_fits(domain: Domain, find: Find, bookings: Iterable[Booking], today: date) -> Outcome:
    for booking in bookings:
        known = booking.values | booking.option.cells
        is_its_reference = reference_key(booking.reference) == reference_key(find.reference)
        if is_its_reference and all(_is_same(domain, r, said, known.get(r), today) for r, said in find.details.items()):
            return Outcome("done", found=booking)
    return Outcome("refused")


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
