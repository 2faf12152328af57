"""Makes, moves or cancels a booking that the user has agreed to, and tells them how that came out."""

from askwise.dialogue import prompts
from askwise.dialogue.acts import Act
from askwise.dialogue.bookings import Bookings, Outcome
from askwise.dialogue.hearing import Hearing
from askwise.dialogue.state import NO_OFFER, UNLISTED, Booking, DialogueState, Offer, Operation, Role
from askwise.domain.domain import Domain
from askwise.domain.wishes import exactly


def carry_out(domain: Domain, turn: Hearing, operation: Operation, bookings: Bookings) -> None:
    """An error in `bookings` leaves the state as it was."""
    state, outcome = turn.state, bookings.perform(operation)
    state.unsettled = operation if outcome.status == "unknown" else None
    turn.advance()
    if state.unsettled:
        turn.told.append(Act("unknown"))
    elif operation.kind == "cancel":
        _tell_cancellation(domain, turn, outcome)
    elif outcome.status == "refused":
        refused = listed(domain, state, operation.booking)
        state.gone += ((refused.task, refused.row),) * (refused.row != UNLISTED)
        withdraw(turn, outcome.message)
    else:
        state.booking = listed(domain, state, operation.booking)._replace(reference=outcome.reference)
        state.offer = offer_of(state.booking)._replace(passed=state.offer.passed)
        booked = prompts.about_booking("booked", domain, state)
        booked.message, booked.slots = outcome.message, turn.prompt.slots or booked.slots
        old, is_left = operation.replaces, outcome.release == "refused"
        turn.told += [*[Act("changed")] * bool(old and not is_left), booked]
        if old and outcome.release != "done":
            turn.told.append(Act("both_stand" if is_left else "old_stands"))
            state.earlier += (old,) * is_left
        state.verdicts.append(True)


def withdraw(turn: Hearing, message: str = "") -> None:
    """The row in hand can no longer be had."""
    turn.state.offer = NO_OFFER
    turn.told.append(Act("unavailable", message=message))
    turn.advance()


def listed(domain: Domain, state: DialogueState, booking: Booking) -> Booking:
    """With the number that its row has in this table."""
    task, today = domain.tasks[booking.task], state.now.date()
    if 0 <= booking.row < len(task.table) and task.whole_row(booking.row) == booking.cells:
        return booking
    return booking._replace(row=next(iter(domain.finders[task.name].rows(booking.cells, today, today)), UNLISTED))


def offer_of(booking: Booking) -> Offer:
    return Offer("booked", booking.task, (booking.row,) * (booking.row != UNLISTED))


def take_up(state: DialogueState, booking: Booking) -> None:
    """Its values become the user's wishes."""
    state.booking, state.offer, state.order = booking, offer_of(booking), None
    state.roles = {name: Role(exactly(value)) for name, value in booking.values.items()}
    state.gone = tuple(each for each in state.gone if each != booking[:2])


def turn_to(domain: Domain, state: DialogueState, place: str | None) -> None:
    """To one of the earlier bookings, by its place from 1. With none in hand, the latest will do."""
    places = {str(n): each for n, each in enumerate(state.earlier, 1)}
    if chosen := places.get(place or "") or (None if state.booking else places.get(str(len(places)))):
        state.earlier = tuple(each for each in (*state.earlier, state.booking) if each and each is not chosen)
        take_up(state, listed(domain, state, chosen))


def forget_wishes(domain: Domain, state: DialogueState, keeps_identity: bool) -> None:
    """With `keeps_identity`, a name, a phone number and an address need not be given again."""
    own = [name for name, type in domain.open_types.items() if type.name in ("name", "phone", "email")]
    kept = {name: role for name, role in state.roles.items() if keeps_identity and name in own and role.wish.value}
    state.roles, state.order, state.offer, state.wanted, state.told = kept, None, NO_OFFER, [], {}
    state.agent_act, state.lookup = None, None


def _tell_cancellation(domain: Domain, turn: Hearing, outcome: Outcome) -> None:
    if outcome.status == "refused":
        turn.told.append(Act("not_cancelled", message=outcome.message))
        return
    forget_wishes(domain, turn.state, keeps_identity=True)
    turn.state.booking = None
    turn.told.append(Act("cancelled"))
