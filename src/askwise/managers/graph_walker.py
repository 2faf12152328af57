"""The manager of `rule` and `pomdp`, which differ only in their concept policies."""

from collections.abc import Mapping, Sequence

from askwise.dialogue.acts import BOOK, CLOSE, HAND_OFF, WHAT_IS_WRONG, Action
from askwise.dialogue.state import DialogueState
from askwise.dialogue.tracker import Tracker
from askwise.domain.domain import Domain, Task
from askwise.domain.symbols import ANY

MAX_COMPLAINTS = 2


class GraphWalker:
    """Says what the active role's policy wants; then answers what is wanted, books, and closes.

    Every way of being stuck has a count that ends in a hand-off, so a dialogue cannot loop.
    """

    def __init__(self, domain: Domain, max_prompts: int) -> None:
        self._domain, self._max_prompts, self._tracker = domain, max_prompts, Tracker(domain)

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        return [self._choose(state) for state in states]

    def _choose(self, state: DialogueState) -> Action:
        if state.agent_act and state.agent_act.type == HAND_OFF.type:
            return HAND_OFF
        if state.user_act and state.user_act.type == "closing":  # nothing is booked for a caller who has left
            return CLOSE
        for role in state.invalid:
            return Action("deny", role) if state.asked.get(role, 0) < self._max_prompts else HAND_OFF
        if decision := state.decision:
            if decision.action == "verify":
                return Action("confirm_question", state.active, decision.value)
            return Action("request", state.active) if decision.action == "ask" else HAND_OFF
        task, stated = self._domain.search(state.known, state.evidence)
        if task is None:
            return HAND_OFF
        if not state.booked and not len(task.table.find(task.query(stated))):
            return self._way_forward(state, task, stated)
        for slot in state.wanted:
            if slot in self._domain.answerable:
                return Action("inform", slot)
        if state.complaints:
            return WHAT_IS_WRONG if state.complaints <= MAX_COMPLAINTS else HAND_OFF
        return CLOSE if state.booked else BOOK

    def _way_forward(self, state: DialogueState, task: Task, stated: Mapping[str, str]) -> Action:
        """Nothing matches, so reopen a role: the last of those that can give a result alone, and each at most once."""
        roles = [role for role in task.match if stated.get(role, ANY) != ANY and role not in state.offered]
        if not roles:
            return HAND_OFF
        return Action(
            "multiple_choice", max(reversed(roles), key=lambda role: bool(self._tracker.options(state, role)))
        )
