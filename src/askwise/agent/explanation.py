"""What an agent believes, and why it chose an action."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from askwise.confirm.belief_policy import BeliefPolicy
from askwise.dialogue.acts import HAND_OFF, Action
from askwise.dialogue.agent_acts import AgentAct
from askwise.dialogue.situation import plan_of, search_of
from askwise.dialogue.state import NO_ROLE, DialogueState, Role
from askwise.dialogue.status import RoleView, role_status
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY
from askwise.domain.wishes import ANYTHING
from askwise.english.words import label
from askwise.managers.learned import LearnedManager
from askwise.managers.task_policy import TaskPolicy

if TYPE_CHECKING:
    from askwise.agent import Agent

_AFTER_TELLING = {
    "wait": "The user has asked for time.",
    "not_understood": "Nothing in the turn was understood.",
    "not_heard": "Nothing was heard.",
    "needs_yes": "A booking is made or cancelled only on a sure yes.",
    "needs_choice": "The turn does not say which of the rows.",
    "cannot_answer": "Neither the table nor the faq answers the question.",
    "faq": "The faq answers the question.",
    "hours": "The user has asked for the opening hours.",
    "automated": "The user has asked whether this is a machine.",
    "nobody": "The user wants a person, and this chat has none to hand off to.",
    "note": "No role holds the remark, so it is kept as a note.",
    "status": "The user has asked about the booking.",
    "invalid": "What was said is no value of the role.",
    "needs_one": "The role needs one value.",
    "unknown": "The backend has not said how it came out.",
    "cannot_search": "The backend has failed.",
    "not_found": "No booking has that reference and that detail.",
    "located": "The reference and the detail are those of a booking.",
    "left_out": "The value could not be captured, and is not needed.",
    "impossible": "The date does not exist.",
    "out_of_order": "The values break one of the domain's rules.",
    "booked": "The user has agreed to the read-back.",
    "cancelled": "The user has agreed to cancel.",
    "past": "The booking's time has come.",
    "no_booking": "There is nothing to cancel.",
    "no_more": "Every matching row has been offered.",
    "values": "The user has asked what there is.",
    "inform": "The user has asked a question.",
}
_OF_PROMPTS = {
    "thanks": "The user has said goodbye.",
    "closing": "The user wants a person, or the dialogue is not getting anywhere.",
    "confirm_question": "The value needs a yes before it counts.",
    "ask_reference": "A booking from another conversation is found by its reference.",
    "ask_detail": "A reference alone could have been guessed.",
    "select": "What was said is not one clear value.",
    "which_role": "The correction could be for more than one role.",
    "ask_change": "The user has objected without saying to what.",
    "ask_more": "The task is done.",
    "confirm_cancel": "A booking is cancelled only after a yes.",
    "offer": "The user has yet to choose among the rows.",
    "read_back": "A booking needs a yes to its read-back.",
}


def role_views(agent: "Agent", state: DialogueState) -> dict[str, RoleView]:
    domain = agent.domain
    way = plan_of(domain, state).roles
    return {
        name: RoleView(role_status(domain, state, name, way), _value(domain, name, role), _beliefs(agent, name, role))
        for name in domain.roles
        for role in [state.roles.get(name, NO_ROLE)]
    }


def _value(domain: Domain, name: str, role: Role) -> str | None:
    if role.wish == ANYTHING:
        return ANY
    if (value := role.wish.single) is None or domain.types.get(name) == "date":
        return value
    return domain.spelling(domain.concept_of[name], value)


def _beliefs(agent: "Agent", name: str, role: Role) -> dict[str, float]:
    if role.wish.among or role.wish.bounds or role.wish.refused:
        return {role.wish.describe("").removeprefix("="): 1}
    evidence = role.evidence
    if name in agent.domain.open_types and evidence:
        decision = agent.step.doubts.decide(name, evidence)
        return {decision.value: decision.probability or 0} if decision.value else {}
    policy = agent.confirmation and agent.confirmation.policies.get(agent.domain.concept_of[name])
    if isinstance(policy, BeliefPolicy) and any(each.heard in policy.model.index for each in evidence):
        return dict(policy.model.likeliest(evidence))
    for each in reversed(evidence):
        if each.heard and not each.is_answer:
            return {each.heard: 1 if each.confidence is None else each.confidence}
    return {} if role.wish.value is None else {role.wish.value: 1}


def reason(agent: "Agent", state: DialogueState, action: Action, told: Sequence[AgentAct]) -> str:
    """Why the agent takes this action. Call it before the action is said."""
    if state.due:
        causes = [] if state.due.type == "closing" else [act.type for act in told if act.type in _AFTER_TELLING]
        return _AFTER_TELLING[causes[0]] if causes else _OF_PROMPTS.get(state.due.type, "The question is still open.")
    if action == HAND_OFF:
        return "The manager has given up."
    why = _for_offer(agent.domain, state) if action.is_offer else _for_role(agent.domain, state, action)
    if isinstance(agent.manager, LearnedManager | TaskPolicy) and (len(state.allowed) > 1 or action.is_offer):
        ranking = agent.manager.ranking(state)
        if isinstance(agent.manager, LearnedManager):  # which ranks pointless actions too
            ranking = [(each, value) for each, value in ranking if each in state.allowed]
        if len(ranking) > 1 and ranking[0][0] == action:
            ranked = ", ".join(f"{each} {value:.1f}" for each, value in ranking[:3])
            return f"{why} It has the highest expected reward: {ranked}."
    return why


def _for_offer(domain: Domain, state: DialogueState) -> str:
    search = search_of(domain, state, plan_of(domain, state))
    count = search.count if search else 0
    if state.offer.phase == "chosen" or count == 1:
        return "A row is chosen." if state.offer.phase == "chosen" else "Just one row matches."
    return f"{count} rows match." if count else "No row matches, so the nearest are offered."


def _for_role(domain: Domain, state: DialogueState, action: Action) -> str:
    role = state.roles.get(action.slot or "", NO_ROLE)
    if action.type == "multiple_choice":
        return f"Two values of the {label(domain, action.slot or '')} are about as likely."
    if not (doubt := role.pending) and role.wish.value:
        return f"The {label(domain, action.slot or '')} may have been misheard, and an offer would rest on it."
    if doubt is None or doubt.value is None:
        return f"There is no answer for the {label(domain, action.slot or '')} yet."
    chance = f" is {doubt.probability:.0%} likely, which" if doubt.probability is not None else ""
    return f"{doubt.value}{chance} is {'too unsure to accept' if action.value else 'too unsure even to verify'}."
