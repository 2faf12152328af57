"""The hand-written baseline."""

from collections.abc import Sequence

from askwise.dialogue.acts import BOOK, CLOSE, Action
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain

MAX_ASKS = 3


class RuleManager:
    """Asks what is open, answers what is wanted, books, and closes."""

    def __init__(self, domain: Domain) -> None:
        roles = dict.fromkeys([*domain.required, *domain.roles])
        self._requests = {role: Action("request", role) for role in roles}
        self._answers = {slot: Action("inform", slot) for slot in domain.task.columns}

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        return [self._choose(state) for state in states]

    def _choose(self, state: DialogueState) -> Action:
        for role, request in self._requests.items():
            settled = role in state.known or role in state.wanted or role in state.told
            if not settled and state.asked.get(role, 0) < MAX_ASKS:
                return request
        for slot in state.wanted:
            if slot in self._answers:
                return self._answers[slot]
        return CLOSE if state.booked else BOOK
