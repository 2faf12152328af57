"""A keeper performs what the step asks for. Here are the two that keep nothing: nobody, and a builder's function."""

import hashlib
import inspect
import json
import logging
from collections.abc import Callable
from datetime import date, datetime
from typing import NamedTuple, Protocol

from askwise.dialogue.state import Booking, DialogueState, Operation
from askwise.dialogue.turn import Result
from askwise.dialogue.world import Facts, Outcome, Request
from askwise.domain.domain import Domain
from askwise.util.errors import AskwiseError, Refusal

BookingFunction = Callable[[Result], object]
NOT_IN_TABLE = -1  # the row number of a result whose row the table no longer has
log = logging.getLogger("askwise")


class Occasion(NamedTuple):
    """The turn that a keeper is serving."""

    domain: Domain  # with the rows as they are now
    now: datetime  # on the domain's clock
    chat: str  # the chat's id
    deadline: float  # by `time.monotonic`, for all that the turn asks of a backend


class Keeper(Protocol):
    books_by_default: bool  # whether every task books, unless it says otherwise

    def facts(self, occasion: Occasion, state: DialogueState) -> Facts:
        """What the step has to know of the bookings before it hears a turn."""
        ...

    def perform(self, occasion: Occasion, request: Request) -> Outcome:
        """It may be given the same operation again, which must then not be done twice."""
        ...


class Nobody:
    """It agrees to everything, and gives no references."""

    books_by_default = False

    def facts(self, occasion: Occasion, state: DialogueState) -> Facts:
        return Facts(occasion.now)

    def perform(self, occasion: Occasion, request: Request) -> Outcome:
        return Outcome("done")


class FunctionKeeper:
    """The function cannot cancel, so the chat ends with its first booking. Any error of its own passes through."""

    books_by_default = True

    def __init__(self, book: BookingFunction) -> None:
        if not callable(book) or inspect.iscoroutinefunction(book):
            raise AskwiseError(
                "book must be an ordinary function of one result. Run an async one to its end inside it."
            )
        self._book = book

    def facts(self, occasion: Occasion, state: DialogueState) -> Facts:
        return Facts(occasion.now, ends_with_booking=True)

    def perform(self, occasion: Occasion, request: Request) -> Outcome:
        assert isinstance(request, Operation)
        try:
            answer = self._book(as_result(occasion.domain, request.booking, occasion.now.date()))
        except Refusal as refusal:
            return Outcome("refused", message=str(refusal))
        if inspect.isawaitable(answer):
            raise AskwiseError("book returned an awaitable, so nothing was booked. Run it to its end inside book.")
        if answer is False:
            return Outcome("refused")
        return Outcome("done", message=answer if isinstance(answer, str) else "")


def as_result(domain: Domain, booking: Booking, today: date) -> Result:
    option, inventories = booking.option, domain.inventories[booking.task]
    values = {role: value for role, value in booking.values.items() if role in domain.roles}
    number = None if booking.is_partial else inventories.number_of(option, today)
    return Result(
        booking.task,
        values,
        dict(option.row),
        NOT_IN_TABLE if number is None else number,
        booking.told_reference or None,
        inventories.layout.start_of(option),
        list(booking.notes),
        inventories.layout.end_of(option, booking.values),
        booking.total or None,
    )


def operation_key(chat: str, operation: Operation) -> str:
    """An idempotency key, which is the same for the same consent in the same chat."""
    booking = operation.booking
    row = booking.option.row | booking.option.spelled
    asked = chat, operation.turn, operation.kind, booking.task, booking.values, row, booking.reference
    return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()[:32]
