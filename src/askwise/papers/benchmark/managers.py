"""The hand-written managers for the benchmark, which must answer, book and close by themselves."""

from collections.abc import Sequence

from askwise.dialogue.acts import CLOSE, OFFER, Action
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.managers.graph_walker import GraphWalker
from askwise.managers.script import ScriptManager


class BenchmarkScript(ScriptManager):
    def _finish(self, state: DialogueState) -> Action:
        return CLOSE if state.booking else OFFER


class BenchmarkWalker(GraphWalker):
    """The user wants to have stated each of its wishes, so every role is asked that the user has not asked about."""

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        # Only the step of a chat says what is allowed.
        return [GraphWalker.choose(self, [state])[0] if state.allowed else self._next(state) for state in states]

    def _next(self, state: DialogueState) -> Action:
        domain = self._domain
        for name in domain.graph.plan(state.known).roles:
            role = state.roles.get(name, NO_ROLE)
            is_question = domain.roles[name].optional and (name in state.wanted or name in state.told)
            if role.pending or (role.wish.value is None and not is_question):
                return Action("request", name)  # the user does not answer a verify
        wanted = [slot for slot in state.wanted if slot in domain.answerable]
        return Action("inform", wanted[0]) if wanted else CLOSE if state.booked else OFFER
