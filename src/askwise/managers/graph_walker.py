"""The manager of `rule` and `pomdp`, which differ only in their concept policies."""

from collections.abc import Sequence

from askwise.dialogue.acts import BOOK, CLOSE, HAND_OFF, Action
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.managers.repair import repair


class GraphWalker:
    """Says what the active role's policy wants; then answers what is wanted, books, and closes."""

    def __init__(self, domain: Domain, max_prompts: int) -> None:
        self._domain, self._max_prompts = domain, max_prompts

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        return [repair(self._domain, state, self._max_prompts) or self._choose(state) for state in states]

    def _choose(self, state: DialogueState) -> Action:
        if decision := state.decision:
            if decision.action == "verify":
                return Action("confirm_question", state.active, decision.value)
            return Action("request", state.active) if decision.action == "ask" else HAND_OFF
        if self._domain.search(state.known, state.evidence)[0] is None:
            return HAND_OFF
        for slot in state.wanted:
            if slot in self._domain.answerable:
                return Action("inform", slot)
        return CLOSE if state.booked else BOOK
