"""What counts as agreeing to a booking, or to cancelling one."""

from askwise.dialogue.acts import Meaning
from askwise.dialogue.agent_acts import Summary
from askwise.dialogue.meanings import to_act
from askwise.dialogue.user_turn import UserTurn
from askwise.domain.domain import Domain
from askwise.domain.symbols import fold

SURE = 0.7  # the least confidence in a consent
_RESERVATIONS = frozenset((
    "no", "wait", "choose", "another", "revise", "order", "wrong", "skip", "cancel", "move", "new", "reference",
    "restart", "human", "unused", "about", "same", "during", "zone", "note",
))  # fmt: skip


def without_early_agreement(meanings: list[Meaning]) -> list[Meaning]:
    """What counts of a turn that began before a check or a read-back had reached the user whole."""
    if not any(each.kind in ("yes", "ok", "consent") for each in meanings):
        return meanings
    refusals = [each for each in meanings if each.kind == "no"]
    return refusals if to_act(meanings).type == "deny" else [Meaning("early")]


def is_consent(domain: Domain, turn: UserTurn) -> bool:
    """A sure yes to the prompt as it was put, with no reservation and no value that would change it."""
    prompt, act = turn.prompt, turn.act
    if "consent" not in turn.kinds or min(act.type_confidence, turn.kinds["consent"].confidence) < SURE:
        return False
    reservations = _RESERVATIONS.intersection(turn.kinds) - ({"cancel"} if prompt.type == "confirm_cancel" else set())
    if reservations or turn.no or act.refuse or act.wishes or not isinstance(prompt, Summary):
        return False
    told, today = prompt.values | prompt.row.cells, turn.state.now.date()
    given = {slot: domain.resolved(slot, act.wish(slot), today).value or "" for slot in act.inform}
    return all(fold(value) == fold(told.get(slot, "")) for slot, value in given.items())
