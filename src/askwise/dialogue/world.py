"""All that passes between the step and the world outside it: the facts that come with a turn, and what it asks for."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple, Protocol

from askwise.dialogue.state import Booking, Operation, Tries
from askwise.domain.inventory import Vacancies


class PlacesLeft(Protocol):
    """What a ledger has left, as it was read before the turn."""

    def beside(self, own: Booking | None) -> Vacancies:
        """The vacancies for a user who has a booking, to whom its places are free."""
        ...


class Facts(NamedTuple):
    """How things stand when a turn comes."""

    now: datetime  # on the domain's clock
    vacancies: PlacesLeft | None = None
    has_rows: bool = True  # false if the backend has not answered, so that the domain's rows may be out of date
    can_find: bool = False  # bookings that were made in other dialogues
    can_find_by_details: bool = False  # even without their reference
    can_hand_off: bool = True  # there is a person to pass the user on to
    reference_digits: int = 0  # if every reference has so many
    ends_with_booking: bool = False  # the dialogue may make only one
    begun: Operation | None = None  # by an earlier delivery of this turn, before that was cut off
    changed: Sequence[tuple[Booking, Booking | None]] = ()  # by somebody else: a booking, and what it is now


class Find(NamedTuple):
    """The step asks for the booking that has this reference and these details."""

    reference: str  # it is empty if the user does not have it
    details: dict[str, str]  # by role


class Outcome(NamedTuple):
    """How an operation or a `Find` came out. If it has `failed`, nothing was done, and it may be asked for again.

    A booking is `refused` if its place has gone, and `rejected` if the request itself was no good, so that no other
    place would help. It is `limited` if the user holds too many bookings, or has guessed wrongly too often.
    """

    status: Literal["done", "refused", "rejected", "unknown", "failed", "limited", "ambiguous"]
    reference: str = ""  # of a new booking
    message: str = ""  # to pass on to the user
    release: Literal["done", "refused", "unknown"] = "done"  # of the booking that a move replaces
    found: Booking | None = None
    tries: Tries = Tries()  # so far, if it is `unknown`, or `refused` after one that got no answer


Request = Operation | Find
