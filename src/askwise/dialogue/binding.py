"""Finds the role of a value that understanding gave only a concept for."""

from collections.abc import Container

from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain


def bind(domain: Domain, state: DialogueState, concept: str, value: str, taken: Container[str]) -> tuple[str, bool]:
    """The role, and whether the value is an over-answer that could as well be for a later one.

    `taken` are the roles that have had a value in this turn.
    """
    roles, prompt = domain.roles_of[concept], state.agent_act
    if len(roles) == 1:
        return roles[0], False
    if prompt and prompt.type != "inform":
        for role in (*prompt.request, *prompt.inform):
            if role in roles and role not in taken:
                return role, False
    plan = domain.graph.plan(state.known, state.evidence)
    on_the_way = [role for role in plan.roles if role in roles]
    if waiting := [
        role for role in (on_the_way if plan.task else roles) if role not in state.known and role not in taken
    ]:
        return waiting[0], True
    # Every role is settled, so this repeats one of them or corrects the last.
    return next((role for role in on_the_way if state.known.get(role) == value), (on_the_way or roles)[-1]), False
