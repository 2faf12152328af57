"""What the step asks of whatever keeps the bookings."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from askwise.dialogue.state import Booking, Operation

Status = Literal["done", "refused", "unknown"]


class Outcome(NamedTuple):
    status: Status
    reference: str = ""  # of a new booking
    message: str = ""  # to pass on to the user
    release: Status = "done"  # of the booking that a move replaces. It is `unknown` only if it will be tried again.


class Unreachable(Exception):
    """A backend has failed, or is too slow. The message is fit for a log: it holds nothing that was sent."""


class Bookings:
    """This one agrees to everything and keeps nothing, as in simulation."""

    can_find = False  # bookings that were made in other dialogues
    reference_digits = 0  # if every reference has so many
    ends_dialogue = False  # once it has booked

    def perform(self, operation: Operation) -> Outcome:
        """It may be given the same operation again, which must then not be done twice.

        Raises Unreachable if nothing has been done, and the user may agree again.
        """
        return Outcome("done")

    def begun(self) -> Operation | None:
        """One that an earlier delivery of this turn began, before it was cut off."""
        return None

    def current(self, booking: Booking) -> Booking | None:
        """As it stands now. Somebody else may have moved or cancelled it."""
        return booking

    def find(self, reference: str, details: Mapping[str, str]) -> list[Booking]:
        """The step checks the details, and finds the rows. Raises Unreachable."""
        return []

    def note_guess(self, reference: str, details: Mapping[str, str]) -> None:
        """They have led to no booking."""


NO_BOOKINGS = Bookings()
