"""The warm-start manager."""

from collections.abc import Sequence

from askwise.dialogue.acts import OFFER, Action
from askwise.dialogue.situation import plan_of
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.domain.domain import Domain


class ScriptManager:
    """Asks a fixed list of roles whatever the user says, and then offers."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._scripts: dict[tuple[str, ...], list[Action]] = {}

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        return [self._next_question(state) or self._finish(state) for state in states]

    def _finish(self, state: DialogueState) -> Action:
        return OFFER if OFFER in state.allowed else state.allowed[0]

    def _next_question(self, state: DialogueState) -> Action | None:
        way, roles = plan_of(self._domain, state).roles, state.roles
        if way not in self._scripts:
            script = self._domain.spec.script
            if script is None:
                script = [role for role in way if not self._domain.roles[role].optional] or list(way)
            self._scripts[way] = [Action("request", role) for role in script if role in way]
        for action in () if state.due else self._scripts[way]:
            if not roles.get(action.slot or "", NO_ROLE).asked:
                return action
        return None
