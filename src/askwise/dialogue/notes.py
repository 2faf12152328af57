"""Keeps the user's remarks that no role holds, such as an allergy. They are read back, and go with the booking."""

from collections.abc import Iterable

from askwise.dialogue.agent_acts import Remark
from askwise.dialogue.user_turn import UserTurn
from askwise.domain.symbols import fold

MAX_NOTES = 5  # of one task
MAX_CHARACTERS = 300  # of one note


def hear_notes(turn: UserTurn) -> None:
    """A note that is not kept is said not to be. None is cut short, since its end may be what matters."""
    state = turn.state
    for note in as_notes(each.value or "" for each in turn.notes):
        turn.progress = True
        if fold(note) in map(fold, state.notes):
            turn.tell(Remark("note", note))
        elif len(note) > MAX_CHARACTERS:
            turn.tell(Remark("note_too_long"))
        elif len(state.notes) >= MAX_NOTES or not _can_add(turn):
            turn.tell(Remark("note_not_added"))
        else:
            state.notes += (note,)
            turn.tell(Remark("note", note))
            if state.offer.phase == "booked":  # it is a change like any other, which needs a yes to its read-back
                state.offer = state.offer._replace(phase="chosen")
                turn.advance()


def as_notes(texts: Iterable[str]) -> list[str]:
    """Each on one line, and with only the characters that can be shown. Empty ones are left out."""
    printable = ("".join(each if each.isprintable() else " " for each in text) for text in texts)
    return [" ".join(text.split()) for text in printable if text.strip()]


def _can_add(turn: UserTurn) -> bool:
    """No read-back would follow while a booking is being found, settled or cancelled."""
    state = turn.state
    is_cancelling = "cancel" in turn.kinds or turn.prompt.type == "confirm_cancel"
    is_busy = state.lookup or state.unsettled or turn.request or is_cancelling
    return not (is_busy or (turn.due and state.offer.phase == "booked"))
