"""The rules for what may be pursued next, which hold for every manager."""

from askwise.dialogue import prompts
from askwise.dialogue.acts import OFFER, Action
from askwise.dialogue.confirmation import is_acceptable
from askwise.dialogue.situation import search_of
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.domain.domain import Domain
from askwise.domain.graph import Plan


class Mask:
    def __init__(self, domain: Domain, max_prompts: int) -> None:
        self._domain, self._max_prompts = domain, max_prompts
        self._required = {name for name, role in domain.roles.items() if not role.optional}
        self._columns = {name: task.match.keys() - domain.graph.deciding for name, task in domain.tasks.items()}
        self._other_slots = sorted(domain.searched - domain.roles.keys())  # such as a row's name
        self._requests = {name: Action("request", name) for name in domain.roles}

    def allowed(self, state: DialogueState, plan: Plan) -> list[Action]:
        """The roles worth pursuing in the graph's order, and then the offer if it can be made.

        It is empty if a role that is needed has been asked too often.
        """
        has_row = state.offer.phase not in ("none", "listed")
        search = None if has_row else search_of(self._domain, state, plan)
        count = search.count if search else 0
        may_list, has_nothing = count > 1, search is not None and not count
        # A role that is a column needs no question if the rows agree on it, or if one of them is in hand.
        columns = self._columns[plan.task] if plan.task else ()
        differing = search.spreads() if search and may_list else ()
        roles, actions, may_offer, has_required = state.roles, [], plan.task is not None, False
        for name in plan.roles:
            role = roles.get(name, NO_ROLE)
            if role.pending:
                action = self._pursue(name, state)
                may_offer &= name not in self._required or is_acceptable(role.pending)
            elif role.wish.value is not None or has_nothing or (name in columns and name not in differing):
                continue
            elif name in self._domain.open_types and not (has_row or count == 1):
                continue  # nobody wants to give a phone number before there is something to book
            else:
                action = self._requests[name]
                if name in self._required:
                    may_offer &= may_list and (count <= prompts.MAX_ROWS or name not in columns)
                    may_offer &= name not in self._domain.stays  # no room is known to be free before that
                    if has_required:  # all have to be asked, and the graph's order is the natural one
                        continue
                    has_required = True
            if role.asked < self._max_prompts:
                actions.append(action)
            elif name in self._required:
                return []
        for name in self._other_slots:
            if name in roles and roles[name].pending and roles[name].asked < self._max_prompts:
                actions.append(self._pursue(name, state))
        return [*actions, OFFER] if may_offer else actions

    def permits(self, state: DialogueState, plan: Plan, action: Action) -> bool:
        """Beside what is allowed, a manager may ask for or verify any role on the way, though that is pointless."""
        if action.slot not in plan.roles or state.roles.get(action.slot, NO_ROLE).asked >= self._max_prompts:
            return False
        return action.is_question

    def _pursue(self, name: str, state: DialogueState) -> Action:
        doubt = state.roles[name].pending
        if doubt and doubt.action == "verify":
            return Action("confirm_question", name, doubt.value)
        return Action("request", name)
