"""Where a dialogue stands in the task graph."""

from collections.abc import Container
from typing import Literal, NamedTuple

from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.graph import Node

Status = Literal["ACTIVE", "OPEN", "PASSIVE", "BLOCKED"]
_PRECEDENCE: tuple[Status, ...] = ("ACTIVE", "OPEN", "PASSIVE")


class RoleView(NamedTuple):
    status: Status
    value: str | None  # the committed one
    beliefs: dict[str, float]  # the likeliest values; without a belief, the last one heard and its confidence


def status(domain: Domain, state: DialogueState, node: Node | str) -> Status:
    """Of a node or a role. Varges et al. name the four and do not define them; here they mean:

    ACTIVE, being settled now; OPEN, on the way and still to come; PASSIVE, settled; BLOCKED, behind a condition that
    does not hold, or an alternative that was not taken.
    """
    node = Node(role=node) if isinstance(node, str) else node
    if not node.is_open_to(state.known):
        return "BLOCKED"
    if node.role is None:
        below = {status(domain, state, child) for child in node.children}
        return next((each for each in _PRECEDENCE if each in below), "BLOCKED")
    return role_status(domain, state, node.role, domain.graph.plan(state.known, state.evidence).roles)


def role_status(domain: Domain, state: DialogueState, role: str, on_the_way: Container[str]) -> Status:
    if role not in on_the_way:
        return "BLOCKED"
    if role == state.active:
        return "ACTIVE"
    return "OPEN" if state.needs(role, domain.roles[role].optional) else "PASSIVE"
