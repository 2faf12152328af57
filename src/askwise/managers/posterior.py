"""How likely an offer is to suit the user, given each role's belief and the options that there are.

The user is taken to want what some option has. So a value that would leave no option is less likely than it sounded.
"""

from collections.abc import Mapping
from typing import NamedTuple

from askwise.confirm import count_exchanges
from askwise.dialogue.acts import Action
from askwise.dialogue.confirmation import ACCEPTABLE, Policies, is_acceptable
from askwise.dialogue.prompts import MAX_ROWS
from askwise.dialogue.state import NO_ROLE, DialogueState, Role
from askwise.domain.domain import Domain
from askwise.domain.graph import Plan
from askwise.domain.option import Option
from askwise.domain.search import Search
from askwise.domain.symbols import ANY
from askwise.domain.wishes import ANYTHING, OPEN, Wish
from askwise.managers.open_wishes import OpenWishes

UNMET_ODDS = 0.15  # of a wish that leaves no option, against one that leaves some
LEAST_REST = 0.02  # below this, the values beyond the likeliest are not worth a search
EITHER = 0.75  # the chance of two values together from which the user is asked to choose between them
ANSWERED_AGAIN = 0.3  # the chance of an answer to a check that the user has passed over
LOST_OBJECTIONS = 0.2  # the share that are misheard in turn
NO_POLICIES = Policies({})


class Doubt(NamedTuple):
    """About a role that has been heard."""

    wrong: float  # the chance that an offer would get it wrong
    gain: float  # and that a check would mend that
    action: Action  # that checks it: a verify, a choice between two values, or the question again


class Posterior(NamedTuple):
    doubts: dict[str, Doubt]
    gains: dict[str, float]  # for each open role, the chance that the first option misses a wish that asking would give
    suits: tuple[float, ...]  # the chance that the first one, two or three options miss none of those
    choices: int  # how many options there are to choose among


NO_POSTERIOR, _SURE = Posterior({}, {}, (0,) * MAX_ROWS, 0), (1,) * MAX_ROWS


def overlooked_share(domain: Domain) -> float:
    """Of the errors in an echo, those that stay."""
    return 1 - (1 - domain.spec.simulation.goal_user.overlook_rate) * (1 - LOST_OBJECTIONS)


class Posteriors:
    """Without a concept's model, its roles are taken to be as they were heard."""

    def __init__(self, domain: Domain, policies: Policies | None = None) -> None:
        self._domain, self.policies = domain, policies or NO_POLICIES
        self._models, self._open_wishes = self.policies.models, OpenWishes(domain, self.policies.wishes)
        self._overlooked = overlooked_share(domain)

    def of(self, state: DialogueState, plan: Plan, search: Search) -> Posterior:
        """Dictated values are beyond doubt, and so are the cells that the user has chosen an option by."""
        doubts, is_chosen = {}, state.offer.phase == "chosen"
        if self._models:
            search = self._as_offered(state, plan, search)
            doubts = self._doubts(state, plan, search, is_chosen)
        if is_chosen or search.count < 2:
            return Posterior(doubts, {}, _SURE, 1 if is_chosen else search.count)
        return Posterior(doubts, *self._open_wishes.weigh(state, search, plan.roles), search.count)

    def _as_offered(self, state: DialogueState, plan: Plan, search: Search) -> Search:
        """An offer would take each value in doubt that is more likely than not."""
        for name in plan.roles:
            doubt = state.roles.get(name, NO_ROLE).pending
            if doubt and name in search.task.match and is_acceptable(doubt):
                search = self._with(search, name, self._wish(state, name, doubt.value or ANY))
        return search

    def _doubts(self, state: DialogueState, plan: Plan, search: Search, is_chosen: bool) -> dict[str, Doubt]:
        is_in_hand = state.row and not self._domain.missed(state.row, search.wishes)
        first = state.row if is_in_hand else next(iter(search.first(1, state.order, state.offer.passed)), None)
        doubts = {}
        for name in plan.roles:
            role = state.roles.get(name, NO_ROLE)
            is_shown = is_chosen and name in search.task.match and not role.wish.single
            is_open_to_doubt = role.pending or (role.wish.value and not is_shown)
            if is_open_to_doubt and name not in self._domain.open_types:
                if doubt := self._doubt(state, search, first, name):
                    doubts[name] = doubt
        return doubts

    def _doubt(self, state: DialogueState, search: Search, first: Option | None, name: str) -> Doubt | None:
        """None if what was heard of the role is nothing that its model knows."""
        role, model = state.roles[name], self._models[self._domain.concept_of[name]]
        values = [each.heard for each in role.evidence if each.heard and not each.is_answer]
        if (values and values[-1] not in model.index) or not (values or (role.pending and role.evidence)):
            return None
        chances = dict(heard := model.likeliest(role.evidence))
        rest, right = 1 - sum(chances.values()), [role.pending.value if role.pending else next(iter(chances))]
        if name in search.task.match:
            wishes = {value: self._wish(state, name, value) for value in chances}
            right = [value for value in chances if self._domain.meets(first, name, wishes[value])] if first else right
            for value in chances:
                is_met = (first and value in right) or self._with(search, name, wishes[value]).count
                chances[value] *= 1 if is_met else UNMET_ODDS
            if rest > LEAST_REST and first:
                share = min(len(search.without(name).values(name)) / len(model.values), 1)
                rest *= share + (1 - share) * UNMET_ODDS
        total = sum(chances.values()) + rest
        wrong = 1 - sum(chance for value, chance in chances.items() if value in right) / total
        check = _check(name, heard, {value: chance / total for value, chance in chances.items()})
        wrong, if_unchecked = self._with_echo(state, search, role, wrong)
        passed_over = max(role.asked - count_exchanges(role.evidence), 0)
        return Doubt(wrong, if_unchecked * ANSWERED_AGAIN**passed_over, check)

    def _with_echo(self, state: DialogueState, search: Search, role: Role, wrong: float) -> tuple[float, float]:
        """The chance of an error now, and at the read-back. It is less once the user has let an echo pass."""
        if (role.pending.value if role.pending else role.wish.lead) == ANY or role.evidence[-1].is_answer:
            return wrong, wrong
        unnoticed = wrong * self._overlooked / (1 - wrong + wrong * self._overlooked)
        if not role.pending and role.given < state.turns - 1:
            return unnoticed, unnoticed
        is_listed_first = search.task.books and search.count > 1 and state.offer.phase != "chosen"
        return wrong, unnoticed if is_listed_first else wrong

    def _wish(self, state: DialogueState, name: str, value: str) -> Wish:
        return self._domain.resolved(name, (state.roles[name].form or OPEN).led_by(value), state.now.date())

    def _with(self, search: Search, name: str, wish: Wish) -> Search:
        """The search with another wish for one role."""
        wishes = dict(search.wishes) | {name: wish}
        return search.inventory.search(tuple(sorted(each for each in wishes.items() if each[1] != ANYTHING)))


def _check(role: str, heard: Mapping[str, float], chances: Mapping[str, float]) -> Action:
    """A value that was heard well is verified even if no option has it, since the user may want just that."""
    for each in chances, heard:
        if each[likeliest := max(each, key=each.__getitem__)] >= ACCEPTABLE:
            return Action("request", role) if likeliest == ANY else Action("confirm_question", role, likeliest)
    two = [*heard][:2]
    is_either = ANY not in two and sum(chances[value] for value in two) >= EITHER
    return Action("multiple_choice" if is_either else "request", role)
