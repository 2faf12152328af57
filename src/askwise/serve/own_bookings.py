"""A conversation's bookings as the ledger has them now, for its own user."""

from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from askwise.agent.chat import Chat
from askwise.booking.journal import booking_of, in_its_place
from askwise.booking.keeper import as_result
from askwise.dialogue.prompts import about_booking
from askwise.dialogue.state import Booking
from askwise.dialogue.turn import Result
from askwise.english.speaking.phrasing import Phrasing
from askwise.store.database import Store
from askwise.store.intents import Scope
from askwise.store.records import Conversation

Status = Literal["booked", "moved", "cancelled", "unknown", "cancelling"]


class Card(BaseModel):
    status: Status = Field(description="For the last two, the backend has not answered.")
    text: str
    reference: str | None


class OwnBookings:
    def __init__(self, store: Store, conversation: Conversation, chat: Chat) -> None:
        self._store, self._chat, self._domain = store, chat, chat.agent.domain
        self._scope = Scope(self._domain.spec.name or "", conversation.owned_by)
        frames = sorted((each for each in chat.state.frames if each.booking), key=lambda each: each.finished)
        self._bookings = [self._as_it_stands(each.booking) for each in frames if each.booking]
        if conversation.operation:
            self._add_untold(conversation.operation)

    @property
    def cards(self) -> list[Card]:
        phrasing = Phrasing(self._domain, self._chat.state.now)
        return [
            Card(
                status=status,
                text=phrasing.row(about_booking("booked", self._domain, booking)),
                reference=booking.told_reference or None,
            )
            for status, booking in self._bookings
        ]

    @property
    def results(self) -> list[Result]:
        """The rows that were only found, and then the bookings that stand."""
        today, booked = (
            self._chat.state.now.date(),
            {each.booking.task for each in self._chat.state.frames if each.booking},
        )
        found = [each for each in self._chat.results if each.task not in booked]
        return found + [as_result(self._domain, each, today) for status, each in self._bookings if status == "booked"]

    def _as_it_stands(self, booking: Booking) -> tuple[Status, Booking]:
        for status, intent in self._store.ledger.history(self._scope, booking.reference) if booking.reference else ():
            if intent and intent.by_backend and not self._is_under_the_same_details(booking, intent.booking):
                continue  # a backend may give a reference twice
            stored = booking_of(self._domain, intent) if intent and status == "booked" else None
            return status, in_its_place(self._domain, booking, stored) if stored else booking
        return "booked", booking

    def _is_under_the_same_details(self, one: Booking, other: Booking) -> bool:
        return all(one.values.get(role) == other.values.get(role) for role in self._domain.open_types)

    def _add_untold(self, key: str) -> None:
        """The operation whose outcome the user has not heard."""
        ledger = self._store.ledger
        if not (intent := ledger.intent(key)) or not (booking := booking_of(self._domain, intent)):
            return
        outcome, is_cancellation = ledger.outcome(key), intent.operation.kind == "cancel"
        if is_cancellation and outcome.status in ("unknown", "done"):
            later: Status = "cancelling" if outcome.status == "unknown" else "cancelled"
            self._bookings = [(later if e.reference == booking.reference else s, e) for s, e in self._bookings]
        elif outcome.status == "unknown":
            self._bookings.append(("unknown", booking))
        elif outcome.status == "done" and all(each.reference != outcome.reference for _, each in self._bookings):
            self._bookings.append(self._as_it_stands(replace(booking, reference=outcome.reference)))
