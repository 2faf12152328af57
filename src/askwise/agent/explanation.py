"""What an agent believes, and why it chose an action."""

from dataclasses import fields
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from askwise.confirm import Observation
from askwise.confirm.belief_policy import BeliefPolicy
from askwise.dialogue.acts import BOOK, CLOSE, HAND_OFF, WHAT_IS_WRONG, Action
from askwise.dialogue.state import DialogueState
from askwise.dialogue.status import RoleView, role_status
from askwise.managers.learned import LearnedManager
from askwise.managers.repair import repair
from askwise.managers.task_policy import TaskPolicy
from askwise.nlu.words import label

if TYPE_CHECKING:
    from askwise.agent import Agent

MAX_BELIEFS = 3
_FIELDS = attrgetter(*(field.name for field in fields(Observation)))


def role_views(agent: "Agent", state: DialogueState) -> dict[str, RoleView]:
    domain = agent.domain
    way = domain.graph.plan(state.known, state.evidence).roles
    return {
        role: RoleView(role_status(domain, state, role, way), state.known.get(role), _beliefs(agent, state, role))
        for role in domain.roles
    }


def _beliefs(agent: "Agent", state: DialogueState, role: str) -> dict[str, float]:
    evidence = state.evidence.get(role, [])
    policy = agent.confirmation and agent.confirmation.policies[agent.domain.concept_of[role]]
    if evidence and isinstance(policy, BeliefPolicy):
        return dict(_likeliest(policy, tuple(map(_FIELDS, evidence))))
    for each in reversed(evidence):
        if each.heard and not each.is_answer:
            return {each.heard: 1 if each.confidence is None else each.confidence}
    return {state.known[role]: 1} if role in state.known else {}


@lru_cache(2048)
def _likeliest(policy: BeliefPolicy, evidence: tuple[tuple[Any, ...], ...]) -> list[tuple[str, float]]:
    """Remembered, since a turn leaves most roles as they were."""
    belief = policy.model.belief([Observation(*each) for each in evidence])
    best = np.argsort(-belief)[:MAX_BELIEFS]
    return [(policy.model.values[at], float(belief[at])) for at in best if belief[at] >= 0.005]


def reason(agent: "Agent", state: DialogueState, action: Action) -> str:
    """Call it before the action is said."""
    name = label(agent.domain, action.slot or "")
    if action == HAND_OFF:
        return "The dialogue is not getting anywhere."
    if action == repair(agent.domain, state):
        return {
            CLOSE.type: "The user has said goodbye.",
            "deny": f"What was said is not one clear value of {name}.",
            "multiple_choice": f"No row matches, so {name} is opened again.",
            WHAT_IS_WRONG.type: "The user objected without saying to what.",
        }[action.type]
    if state.user_act and state.user_act.type == "greeting" and not state.user_act.inform and action.type == "request":
        return "Nothing is known yet."
    if isinstance(agent.manager, LearnedManager | TaskPolicy):
        ranked = ", ".join(f"{each} {value:.1f}" for each, value in agent.manager.ranking(state)[:3])
        return f"It has the highest expected reward: {ranked}."
    if (decision := state.decision) and action.slot == state.active:
        if decision.value is None:
            return f"Nothing is known of {name} yet."
        chance = f" is {decision.probability:.0%} likely, which" if decision.probability is not None else ""
        return f"{decision.value}{chance} is {'too unsure to accept' if action.value else 'too unsure even to verify'}."
    if action == BOOK:
        return "Every role is settled, and a row matches."
    if action.type == "inform":
        return f"The user asked for {name}."
    return "The task is complete." if action == CLOSE and state.booked else "It is the manager's next step."
