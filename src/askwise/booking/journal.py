"""The ledger as one turn of one served conversation uses it, whoever keeps the bookings."""

import time
from collections.abc import Callable
from datetime import date

from askwise.booking.keeper import Occasion, operation_key
from askwise.dialogue.state import Booking, Operation
from askwise.dialogue.world import Find, Outcome
from askwise.domain.domain import Domain
from askwise.store.ledger import Intent, Ledger, Scope
from askwise.store.records import Conversation
from askwise.upgrades.ledger import dated_row


class Journal:
    def __init__(self, ledger: Ledger, conversation: Conversation, domain: Domain) -> None:
        self.ledger, self.conversation = ledger, conversation
        self.scope = Scope(domain.spec.name or "", conversation.owned_by)
        self.operation = conversation.operation  # the key with which the stored conversation is marked

    def begun(self, occasion: Occasion) -> Operation | None:
        """The operation that an earlier delivery of this turn began, or whose outcome the user has yet to hear."""
        if not self.operation or not (intent := self.ledger.intent(self.operation)):
            return None
        return intent.operation._replace(booking=booking_of(occasion.domain, intent) or intent.booking)

    def intent(self, occasion: Occasion, operation: Operation, by_backend: bool) -> Intent:
        booking, id = operation.booking, self.conversation.id
        day = occasion.domain.inventories[booking.task].layout.date_of(booking.option)
        return Intent(
            key=self.operation or operation_key(id, operation),
            operation=operation,
            conversation=id,
            scope=self.scope,
            at=time.time(),
            day=occasion.now.toordinal(),
            last_day=day.toordinal() if day else None,
            places=occasion.domain.tasks[booking.task].places(booking.values),
            by_backend=by_backend,
        )

    def standing(self, occasion: Occasion, reference: str, even_if_past: bool = False) -> list[Booking]:
        intents = self.ledger.standing(self.scope, reference, 0 if even_if_past else occasion.now.toordinal())
        return [booking for each in intents if (booking := booking_of(occasion.domain, each))]

    def guess(self, find: Find, look: Callable[[], Outcome]) -> Outcome:
        """Look for a booking, unless its reference or a detail has been part of too many wrong guesses."""
        outcome = look() if self.ledger.may_guess(*find) else Outcome("refused")
        if outcome.status == "refused":
            self.ledger.note_guess(*find)
        return outcome


def booking_of(domain: Domain, intent: Intent) -> Booking | None:
    """A stored booking as this domain knows it, if it has the task. The agent may have been trained again since."""
    stored, day = intent.booking, date.fromordinal(intent.day)
    if (task := domain.task_of_booking(stored.task)) not in domain.tasks:
        return None
    layout = domain.inventories[task].layout
    option = layout.option_of(dated_row(layout, stored.option.row, day, intent.last_day), day)
    dates = {role: option.cells[role] for role in layout.dates if role in stored.values and role in option.cells}
    return Booking(option, domain.resolved_values(stored.values, day) | dates, stored.reference, stored.notes)
