"""The manager of `rule` and `pomdp`, which differ only in their concept policies."""

from collections.abc import Sequence

from askwise.dialogue.acts import OFFER, Action
from askwise.dialogue.prompts import MAX_ROWS
from askwise.dialogue.situation import plan_of, search_of
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.domain.domain import Domain

LEAST_BITS = 0.8  # by which an optional role must narrow the rows, to be worth a question
MAX_NARROWING = 2  # after so many such questions, a user would rather see some rows


class GraphWalker:
    """Settles the roles in the graph's order. It asks only what narrows the rows, and lists them when few are left."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._optional = {name for name, role in domain.roles.items() if role.optional}

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        return [state.allowed[0] if len(state.allowed) == 1 else self._choose(state) for state in states]

    def _choose(self, state: DialogueState) -> Action:
        domain = self._domain
        search = search_of(domain, state, plan_of(domain, state))
        columns = search.task.match if search else {}
        is_few = search is not None and search.count <= MAX_ROWS and OFFER in state.allowed
        narrowing: list[str] | None = None
        for action in state.allowed:
            name = action.slot or ""
            role = state.roles.get(name, NO_ROLE)
            if action == OFFER or role.pending:
                return action
            if name not in self._optional:
                if name not in columns or not is_few:
                    return action
            elif name not in columns or name in domain.graph.deciding:
                if not role.asked:
                    return action
            elif search and not is_few and narrowing is None:
                if narrowing := self._narrowing(state, search.spreads()):
                    return Action("request", narrowing[0])
        return state.allowed[0]

    def _narrowing(self, state: DialogueState, spreads: dict[str, float]) -> list[str]:
        """The optional roles that are worth asking, the best first. A price is better shown than asked."""
        domain, roles = self._domain, state.roles
        asked = [name for name, role in roles.items() if role.asked and name in self._optional]
        if state.order or len(asked) >= MAX_NARROWING:
            return []
        worth = [
            name
            for name, bits in spreads.items()
            if bits >= LEAST_BITS and name in self._optional and domain.types.get(name) != "money"
            if (role := roles.get(name, NO_ROLE)).wish.value is None and not role.asked
        ]
        return sorted(worth, key=spreads.__getitem__, reverse=True)
