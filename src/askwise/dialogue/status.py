"""Where a dialogue stands in the task graph."""

from collections.abc import Container
from typing import Literal, NamedTuple

from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.domain.domain import Domain

RoleStatus = Literal["ACTIVE", "OPEN", "PASSIVE", "BLOCKED"]


class RoleView(NamedTuple):
    status: RoleStatus
    value: str | None  # the committed one; None while it is in doubt, and for a range or a set
    beliefs: dict[str, float]  # the likeliest values; without a belief, the last one heard and its confidence


def role_status(domain: Domain, state: DialogueState, role: str, on_the_way: Container[str]) -> RoleStatus:
    """Varges et al. name the four and do not define them; here they mean:

    ACTIVE, being settled now; OPEN, on the way and still to come; PASSIVE, settled, by the user or by the row in hand;
    BLOCKED, behind a condition that does not hold, or an alternative that was not taken.
    """
    if role not in on_the_way:
        return "BLOCKED"
    if role == state.prompted:
        return "ACTIVE"
    in_hand = state.row if state.offer.phase != "listed" else None
    has_row = in_hand is not None and role in domain.tasks[in_hand.task].match
    own = state.roles.get(role, NO_ROLE)
    return "PASSIVE" if has_row or (own.wish.value is not None and not own.pending) else "OPEN"
