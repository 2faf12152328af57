"""The warm-start manager."""

from collections.abc import Sequence

from askwise.dialogue.acts import BOOK, CLOSE, Action
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain


class ScriptManager:
    """Asks a fixed list of roles whatever the user says, then books and closes."""

    def __init__(self, domain: Domain) -> None:
        roles = domain.spec.script if domain.spec.script is not None else domain.required or list(domain.roles)
        self._actions = [*(Action("request", role) for role in roles), BOOK, CLOSE]

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        last = len(self._actions) - 1
        return [self._actions[min(state.turns // 2, last)] for state in states]
