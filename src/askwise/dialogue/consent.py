"""Bookings: what counts as agreeing to one, and making, changing and cancelling it."""

from collections.abc import Callable

from askwise.dialogue.acts import Act
from askwise.dialogue.hearing import Hearing
from askwise.dialogue.state import NO_OFFER, Booking
from askwise.domain.domain import Domain
from askwise.domain.symbols import fold
from askwise.util.errors import Refusal

SURE = 0.7  # the least confidence in a consent
Book = Callable[[Booking], str]  # makes a booking and returns what to add to the sentence for it, or raises Refusal
_RESERVATIONS = frozenset(
    (
        "no",
        "wait",
        "choose",
        "another",
        "revise",
        "order",
        "wrong",
        "skip",
        "cancel",
        "restart",
        "human",
        "unused",
        "about",
    )
)


def is_consent(domain: Domain, turn: Hearing) -> bool:
    """A sure yes to the prompt as it was put, with no reservation and no value that would change it."""
    prompt, act = turn.prompt, turn.act
    if "consent" not in turn.kinds or min(act.type_confidence, turn.kinds["consent"].confidence) < SURE:
        return False
    reservations = _RESERVATIONS.intersection(turn.kinds) - ({"cancel"} if prompt.type == "confirm_cancel" else set())
    if reservations or turn.no or act.refuse or act.wishes or prompt.row is None:
        return False
    task, row = domain.tasks[prompt.task or ""], prompt.row
    return all(
        fold(value) == fold((task.value(row, slot) if slot in task.spoken else prompt.inform.get(slot)) or "")
        for slot, value in act.inform.items()
    )


def make_booking(turn: Hearing, book: Book | None) -> None:
    """Of the row that was read back. Any error but a refusal leaves the state as it was."""
    state, offer = turn.state, turn.prompt
    assert offer.task is not None
    assert offer.row is not None
    try:
        message = book(Booking(offer.task, offer.row, offer.inform)) if book else ""
    except Refusal as refusal:
        withdraw(turn, str(refusal))
        return
    told = Act("booked", offer.inform, row=offer.row, task=offer.task, slots=offer.slots, message=message)
    turn.told += [Act("changed"), told] if state.booking else [told]
    state.verdicts.append(True)
    turn.advance()


def withdraw(turn: Hearing, message: str = "") -> None:
    """The row that was read back can no longer be had."""
    state = turn.state
    state.gone, state.offer = (*state.gone, (turn.prompt.task or "", turn.prompt.row or 0)), NO_OFFER
    turn.told.append(Act("unavailable", message=message))
    turn.advance()
