"""The manager of `rule` and `pomdp`, which differ only in their concept policies."""

from collections.abc import Sequence

from askwise.dialogue.acts import OFFER, OFFERS, Action
from askwise.dialogue.confirmation import Policies
from askwise.dialogue.prompts import MAX_ROWS
from askwise.dialogue.situation import search_of
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.dialogue.wish_model import WishModel
from askwise.domain.domain import Domain
from askwise.domain.search import Search
from askwise.managers.open_wishes import OpenWishes

USUAL_THRESHOLD = 0.9


class GraphWalker:
    """Settles the roles in the graph's order. It asks for optional wishes until an offer is likely enough to suit."""

    def __init__(
        self,
        domain: Domain,
        policies: Policies | None = None,
        threshold: float = USUAL_THRESHOLD,
        longest_offer: int = MAX_ROWS,
    ) -> None:
        self._domain, self.threshold, self.longest_offer = domain, threshold, longest_offer
        self._open_wishes = OpenWishes(domain, policies.wishes if policies else WishModel())
        self._optional = {name for name, role in domain.roles.items() if role.optional}

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        actions = [state.allowed[0] if len(state.allowed) == 1 else self._choose(state) for state in states]
        return [OFFERS[self.longest_offer - 1] if action is OFFER else action for action in actions]

    def _choose(self, state: DialogueState) -> Action:
        domain, search = self._domain, search_of(self._domain, state)
        columns = search.task.match if search else {}
        shows_all = search is not None and search.count <= MAX_ROWS and OFFER in state.allowed
        may_narrow = not state.order  # whoever wants the cheapest has said how to choose
        for action in state.allowed:
            name = action.slot or ""
            role = state.roles.get(name, NO_ROLE)
            if action is OFFER or role.pending:
                return action
            if name not in self._optional:
                if name not in columns or not shows_all:
                    return action
            elif name not in columns or name in domain.graph.deciding:
                if not role.asked:
                    return action
            elif search and may_narrow:
                if question := self._narrowing(state, search):
                    return question
                may_narrow = False
        return state.allowed[0]

    def _narrowing(self, state: DialogueState, search: Search) -> Action | None:
        """The question for an optional wish that gains most, unless an offer would do without."""
        if search.count <= self.longest_offer:
            return None
        gains, suits = self._open_wishes.weigh(state, search, self._optional)
        if suits[self.longest_offer - 1] >= self.threshold:
            return None
        questions = [action for action in state.allowed if action.slot in gains]
        return max(questions, key=lambda action: gains[action.slot or ""], default=None)
