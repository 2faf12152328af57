"""The ledger as one turn of one served conversation uses it, whoever keeps the bookings."""

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta

from askwise.booking.finding import partial_booking
from askwise.booking.keeper import Occasion, operation_key
from askwise.dialogue.lookup import reference_key
from askwise.dialogue.state import Booking, Operation
from askwise.dialogue.world import Find, Outcome
from askwise.domain.domain import Domain
from askwise.domain.open_types import EXTENSION_IN_VALUES
from askwise.store.database import Store
from askwise.store.guesses import DAY, HOUR, Allowance
from askwise.store.intents import Intent, Period, Scope
from askwise.store.records import Conversation
from askwise.upgrades.ledger import dated_row

SOURCE_GUESSES = 20  # wrong ones in an hour, from one address or number
REFERENCE_GUESSES, DAY_GUESSES = 30, 5  # in an hour with one reference: at a detail that is dictated, and at any other
PHONE_GUESSES = 6  # in a day, with one phone number and no reference


class Journal:
    def __init__(self, store: Store, conversation: Conversation, domain: Domain) -> None:
        self.ledger, self._guesses, self.conversation = store.ledger, store.guesses, conversation
        self._hasher = store.hasher
        self.scope = Scope(domain.spec.name or "", conversation.owned_by)
        self.operation = conversation.operation  # the key with which the stored conversation is marked

    def begun(self, occasion: Occasion) -> Operation | None:
        """The operation that an earlier delivery of this turn began, or whose outcome the user has yet to hear."""
        if not self.operation or not (intent := self.ledger.intent(self.operation)):
            return None
        return intent.operation._replace(booking=booking_of(occasion.domain, intent) or intent.booking)

    def intent(self, occasion: Occasion, operation: Operation, by_backend: bool) -> Intent:
        booking, id = operation.booking, self.conversation.id
        intent = Intent(
            key=self.operation or operation_key(id, operation),
            operation=operation,
            conversation=id,
            scope=self.scope,
            at=time.time(),
            day=occasion.now.toordinal(),
            last_day=None,
            places=occasion.domain.tasks[booking.task].places(booking.values),
            by_backend=by_backend,
            holders=(*self._people(occasion.domain, booking), *filter(None, [self.conversation.source])),
        )
        return _with_period(occasion.domain, intent, booking)

    def is_over_limit(self, intent: Intent, most: int) -> bool:
        """Whether a person or a chat holds the `most` bookings. An address may be shared, and gets twice that."""
        limits = {each: 2 * most if each == self.conversation.source else most for each in intent.holders}
        return any(self.ledger.held_by(self.scope, holder) >= limit for holder, limit in limits.items())

    def standing(self, occasion: Occasion, reference: str, even_if_past: bool = False) -> list[Booking]:
        intents = self.ledger.standing(self.scope, reference, 0 if even_if_past else occasion.now.toordinal())
        return [booking for each in intents if (booking := booking_of(occasion.domain, each))]

    def guess(self, occasion: Occasion, find: Find, look: Callable[[], Outcome]) -> Outcome:
        """Looks for a booking, unless there have been too many wrong guesses from here, or at that one.

        Nobody else's guesses keep a caller out who comes from where the booking was made.
        """
        source, target = self.conversation.source, self._allowance(occasion.domain, find)
        own = [Allowance(source, SOURCE_GUESSES, HOUR)] if source else []
        if any(map(self._guesses.is_used_up, own)):
            return Outcome("limited")
        outcome = look()
        if self._guesses.is_used_up(target):
            made = self.ledger.standing(self.scope, outcome.found.reference, 0) if outcome.found else []
            if any(source in each.holders for each in made):
                return outcome
            self._guesses.note(self.conversation.id, own)
            return Outcome("limited")
        if outcome.status == "refused":
            self._guesses.note(self.conversation.id, [*own, target])
        return outcome

    def _people(self, domain: Domain, booking: Booking) -> list[str]:
        """Many people have one name, so a person is known by their chat, phone number and e-mail address."""
        types = {role: type.name for role, type in domain.open_types.items() if type.name in ("phone", "email")}
        own = [self._hash(type, booking.values[role]) for role, type in types.items() if role in booking.values]
        return [*dict.fromkeys([self._hasher.of("chat", self.conversation.id), *own])]

    def _hash(self, type: str, value: str) -> str:
        return self._hasher.of(
            type, reference_key(value.partition(EXTENSION_IN_VALUES)[0] if type == "phone" else value)
        )

    def _allowance(self, domain: Domain, find: Find) -> Allowance:
        if not find.reference:
            return Allowance(self._hash("phone", next(iter(find.details.values()))), PHONE_GUESSES, DAY)
        most = REFERENCE_GUESSES if find.details.keys() <= domain.open_types.keys() else DAY_GUESSES
        return Allowance(self._hash("reference", find.reference), most, HOUR)


def completed(domain: Domain, intent: Intent) -> Intent:
    """A stored booking with its period, as far as this domain can tell it."""
    if not (booking := booking_of(domain, intent)):
        return intent
    return _with_period(domain, replace(intent, operation=intent.operation._replace(booking=booking)), booking)


def _with_period(domain: Domain, intent: Intent, booking: Booking) -> Intent:
    layout, option = domain.inventories[booking.task].layout, booking.option
    if not (start := layout.start_of(option)):
        return intent
    end, interval = layout.end_of(option, booking.values), layout.interval_of(option)
    period = Period(start, end, layout.has_time(option), layout.resource_of(option), interval and interval.resource)
    return replace(intent, period=period, last_day=(end - timedelta(minutes=1) if end else start).toordinal())


def booking_of(domain: Domain, intent: Intent) -> Booking | None:
    """A stored booking as this domain knows it, if it has the task. The agent may have been trained again since."""
    stored, day = intent.booking, date.fromordinal(intent.day)
    if (task := domain.task_of_booking(stored.task)) not in domain.tasks:
        return None
    layout = domain.inventories[task].layout
    row = stored.option.row if intent.period else dated_row(layout, stored.option.row, day, intent.last_day)
    option = layout.option_of(row, day)
    dates = {role: option.cells[role] for role in layout.dates if role in stored.values and role in option.cells}
    return replace(stored, option=option, values=domain.resolved_values(stored.values, day) | dates)


def in_its_place(domain: Domain, known: Booking, stored: Booking) -> Booking:
    """The very booking that a user knows, unless it has been changed. Of a partial one they learn no more than then."""
    if known.is_partial:
        is_same = all(stored.option.cells.get(slot, "").startswith(cell) for slot, cell in known.option.cells.items())
        own = {role: value for role, value in known.values.items() if role in domain.open_types}
        return known if is_same else partial_booking(domain, stored, own)
    is_same = (stored.option.row, stored.values, stored.notes) == (known.option.row, known.values, known.notes)
    return known if is_same else stored
