"""Finds the role of a value that understanding gave only a concept for."""

from collections.abc import Container

from askwise.dialogue.situation import plan_of
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.domain.domain import Domain


def candidates(domain: Domain, state: DialogueState, concept: str, value: str, taken: Container[str]) -> list[str]:
    """The roles that it may be for: none if the graph has not come to any, and several if the user must say which.

    `taken` are the roles that have had a value in this turn.
    """
    roles = [role for role in domain.roles_of[concept] if role not in taken] or domain.roles_of[concept]
    if len(domain.roles_of[concept]) == 1:
        return roles
    if (asked := state.prompted) in roles:
        return [asked]
    records = {role: state.roles.get(role, NO_ROLE) for role in plan_of(domain, state).roles if role in roles}
    repeated = [role for role, record in records.items() if record.wish.value == value]
    if found := repeated or [role for role, record in records.items() if record.wish.value is None]:
        return found[:1]
    # Every role is settled, so this corrects the one that was given last.
    last = max((record.given for record in records.values()), default=0)
    return [role for role, record in records.items() if record.given == last]
