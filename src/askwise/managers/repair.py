"""What an agent does when a dialogue goes off the track, whichever manager it has."""

from askwise.dialogue.acts import CLOSE, HAND_OFF, WHAT_IS_WRONG, Action
from askwise.dialogue.search import matching_rows, options
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY

MAX_PROMPTS = 10  # for one role, unless the manager has a limit of its own
MAX_COMPLAINTS = 2
MAX_REOPENINGS = 2  # of one role


def repair(domain: Domain, state: DialogueState, max_prompts: int = MAX_PROMPTS) -> Action | None:
    """None if all is well. Every way of being stuck has a count that ends in a hand-off, so a dialogue cannot loop."""
    if state.agent_act and state.agent_act.type == HAND_OFF.type:
        return HAND_OFF
    if state.user_act and state.user_act.type == "closing":  # nothing is booked for a caller who has left
        return CLOSE
    for slot in state.invalid:
        return Action("deny", slot) if state.asked.get(slot, 0) < max_prompts else HAND_OFF
    if state.decision:  # a value is still in doubt, so an empty result or a complaint may yet be put right
        return None
    task, stated = domain.search(state.known, state.evidence)
    if task and not state.booked and not len(matching_rows(task, stated, state)):
        # Reopen each role in turn, from the last of those that can give a result alone.
        roles = [r for r in task.match if stated.get(r, ANY) != ANY and state.offered.count(r) < MAX_REOPENINGS]
        role = max(
            reversed(roles), key=lambda r: (-state.offered.count(r), bool(options(domain, state, r))), default=None
        )
        return Action("multiple_choice", role) if role else HAND_OFF
    if (
        state.complaints
        and (state.booked or not state.doubts)
        and not any(slot in domain.answerable for slot in state.wanted)
    ):
        return WHAT_IS_WRONG if state.complaints <= MAX_COMPLAINTS else HAND_OFF
    return None
