"""The warm-start manager."""

from collections.abc import Sequence

from askwise.dialogue.acts import BOOK, CLOSE, Action
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain


class ScriptManager:
    """Asks a fixed list of roles whatever the user says, then books and closes."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._scripts: dict[tuple[str, ...], list[Action]] = {}

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        scripts = [self._script(self._domain.graph.plan(state.known).roles) for state in states]
        return [script[min(state.turns // 2, len(script) - 1)] for state, script in zip(states, scripts, strict=True)]

    def _script(self, on_the_way: tuple[str, ...]) -> list[Action]:
        if on_the_way not in self._scripts:
            roles: Sequence[str] | None = self._domain.spec.script
            if roles is None:
                roles = [role for role in on_the_way if not self._domain.roles[role].optional] or on_the_way
            self._scripts[on_the_way] = [*(Action("request", role) for role in roles), BOOK, CLOSE]
        return self._scripts[on_the_way]
