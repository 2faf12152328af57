"""Tells the user how a booking, a move or a cancellation has come out, and brings the state up to date with it."""

from dataclasses import replace

from askwise.dialogue import prompts
from askwise.dialogue.agent_acts import Remark
from askwise.dialogue.frames import forget_wishes, frame_of, take_up
from askwise.dialogue.state import NO_OFFER, Booking, Offer, Operation
from askwise.dialogue.user_turn import UserTurn
from askwise.dialogue.world import Outcome
from askwise.domain.domain import Domain


def tell_outcome(domain: Domain, turn: UserTurn, operation: Operation, outcome: Outcome) -> None:
    state, old, new = turn.state, operation.replaces, operation.booking
    state.unsettled = operation._replace(tries=outcome.tries) if outcome.status == "unknown" else None
    turn.advance()
    if state.unsettled:
        turn.tell(Remark("unknown"))
    elif outcome.status == "limited":
        forget_wishes(domain, state, keeps_identity=True)
        turn.tell(Remark("too_many_bookings"))
    elif operation.kind == "cancel" and outcome.status != "done":
        turn.tell(Remark("not_cancelled", outcome.message))
    elif operation.kind == "cancel":
        state.booking = None
        forget_wishes(domain, state, keeps_identity=True)
        turn.tell(Remark("cancelled"))
    elif old and (outcome.status == "rejected" or (outcome.status == "refused" and _adds_only_notes(old, new))):
        take_up(state, old)
        turn.tell(Remark("not_changed"), Remark("stands"))
    elif outcome.status == "rejected":
        forget_wishes(domain, state, keeps_identity=True)
        turn.tell(Remark("rejected"))
    elif outcome.status == "refused":
        state.gone += (new.option,)
        withdraw(turn, outcome.message)
    else:
        _tell_booking(domain, turn, operation, outcome)


def _adds_only_notes(old: Booking, new: Booking) -> bool:
    return (old.option, old.values) == (new.option, new.values)


def withdraw(turn: UserTurn, message: str = "") -> None:
    """The option in hand can no longer be had."""
    turn.state.offer = NO_OFFER
    turn.tell(Remark("unavailable", message))
    turn.advance()


def _tell_booking(domain: Domain, turn: UserTurn, operation: Operation, outcome: Outcome) -> None:
    state, old = turn.state, operation.replaces
    if old and outcome.release == "refused":
        state.set_aside += (frame_of(old, state.finished),)
        state.finished = 0
    elif old:
        turn.tell(Remark("changed"))
    state.booking = replace(operation.booking, reference=outcome.reference)
    state.offer = Offer("booked", (state.booking.option,), state.offer.passed)
    state.is_moving = False
    state.verdicts.append(True)
    booked = prompts.about_booking("booked", domain, state.booking)
    turn.tell(replace(booked, message=outcome.message, slots=turn.prompt.slots or booked.slots))
    if old and outcome.release != "done":
        turn.tell(Remark("both_stand" if outcome.release == "refused" else "old_stands"))
