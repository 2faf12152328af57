"""How likely an offer is to suit the user, given each role's belief and the options that there are.

The user is taken to want what some option has. So a value that would leave no option is less likely than it sounded,
and a wish that is still to be given is for the value of one of the options that are left.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from askwise.confirm.observation_model import ObservationModel
from askwise.dialogue.acts import Action
from askwise.dialogue.confirmation import ACCEPTABLE, is_acceptable
from askwise.dialogue.prompts import MAX_ROWS
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.domain.domain import Domain
from askwise.domain.graph import Plan
from askwise.domain.index import Order
from askwise.domain.option import Option
from askwise.domain.search import Search
from askwise.domain.symbols import ANY
from askwise.domain.wishes import ANYTHING, OPEN, Wish

MAX_GUESSES = 3  # for a role
UNMET_ODDS = 0.15  # of a wish that leaves no option, against one that leaves some
USUAL_WISH_RATE = 0.5  # of an optional role, where no model has counted it
SAMPLED_ROWS = 200
Models = Mapping[str, ObservationModel]  # by concept
_SURE = (1.0,) * MAX_ROWS


class Doubt(NamedTuple):
    """About a role that has been heard."""

    wrong: float  # the chance that an offer would get it wrong, which a check would mend
    action: Action  # that checks it: a verify of the likeliest value, or the question again


class Posterior(NamedTuple):
    doubts: dict[str, Doubt]
    gains: dict[str, float]  # for each open role, the chance that the first option misses a wish that asking would give
    suits: tuple[float, ...]  # the chance that the first one, two or three options have one that misses none of those
    choices: int  # how many options there are to choose among


NO_POSTERIOR = Posterior({}, {}, (0,) * MAX_ROWS, 0)


class Posteriors:
    """It needs no models. Without one, a role is taken to be as it was heard."""

    def __init__(self, domain: Domain, models: Models) -> None:
        self._domain, self.models = domain, models
        self._wish_rates = {name: self._wish_rate(name) for name in domain.roles if name not in domain.open_types}
        self._of_open_roles = lru_cache(min(task.table.cache_size for task in domain.tasks.values()))(self._weigh_open)

    def __reduce__(self) -> tuple[type["Posteriors"], tuple[Domain, Models]]:
        """For process pools. The cache stays behind."""
        return Posteriors, (self._domain, self.models)

    def of(self, state: DialogueState, plan: Plan, search: Search) -> Posterior:
        """The cells of an option that the user has chosen are beyond doubt, and so are dictated values."""
        columns, is_chosen, heard, unheard = search.task.match, state.offer.phase == "chosen", [], []
        for name in plan.roles:
            role = state.roles.get(name, NO_ROLE)
            if name not in self._wish_rates or (is_chosen and name in columns and not role.pending):
                continue
            if role.pending and name in columns and is_acceptable(role.pending):  # an offer would take that value
                search = self._with(search, name, self._wish(state, name, role.pending.value or ANY))
            if role.pending or role.wish.value:
                heard.append(name)
            elif name in columns:
                unheard.append(name)
        doubts = {}
        if self.models and heard:
            first = next(iter(search.first(1, state.order, state.offer.passed)), None)
            first = state.row if state.row and not self._domain.missed(state.row, search.wishes) else first
            doubts = {name: doubt for name in heard if (doubt := self._doubt(state, search, first, name))}
        count = 1 if is_chosen else search.count
        if not unheard or count < 2:
            return Posterior(doubts, {}, _SURE, count)
        return Posterior(doubts, *self._of_open_roles(search, state.order, tuple(unheard)), count)

    def _doubt(self, state: DialogueState, search: Search, first: Option | None, name: str) -> Doubt | None:
        """None if what was heard of the role is nothing that its model knows."""
        role, model = state.roles[name], self.models[self._domain.concept_of[name]]
        values = [each.heard for each in role.evidence if each.heard and not each.is_answer]
        if (values and values[-1] not in model.index) or not (values or role.pending):
            return None
        belief = model.belief(role.evidence)
        chances = {model.values[at]: float(belief[at]) for at in np.argsort(-belief)[:MAX_GUESSES].tolist()}
        rest, right = 1 - sum(chances.values()), [role.pending.value if role.pending else next(iter(chances))]
        if name in search.task.match:
            wishes = {value: self._wish(state, name, value) for value in chances}
            right = [value for value in chances if self._domain.meets(first, name, wishes[value])] if first else right
            for value in chances:
                is_met = (first and value in right) or self._with(search, name, wishes[value]).count
                chances[value] *= 1 if is_met else UNMET_ODDS
        total, likeliest = sum(chances.values()) + rest, max(chances, key=chances.__getitem__)
        is_likely = likeliest != ANY and chances[likeliest] >= ACCEPTABLE * total
        action = Action("confirm_question", name, likeliest) if is_likely else Action("request", name)
        return Doubt(1 - sum(chance for value, chance in chances.items() if value in right) / total, action)

    def _wish(self, state: DialogueState, name: str, value: str) -> Wish:
        return self._domain.resolved(name, (state.roles[name].form or OPEN).led_by(value), state.now.date())

    def _with(self, search: Search, name: str, wish: Wish) -> Search:
        """The search with another wish for one role."""
        wishes = dict(search.wishes) | {name: wish}
        return search.inventory.search(tuple(sorted(each for each in wishes.items() if each[1] != ANYTHING)))

    def _weigh_open(
        self, search: Search, order: Order | None, roles: tuple[str, ...]
    ) -> tuple[dict[str, float], tuple[float, ...]]:
        """Of several options, only the one that is likeliest to suit counts."""
        codes = np.stack([search.catalogue.index.codes[name] for name in roles])
        in_mind = codes[:, search.rows[:: 1 + len(search.rows) // SAMPLED_ROWS], None]
        offered = codes[:, None, search.in_order(order)[:MAX_ROWS]]
        rates = np.array([self._wish_rates[name] for name in roles])
        misses = rates[:, None, None] * ((in_mind != offered) & (in_mind >= 0))  # [roles, rows in mind, offered]
        suits = np.maximum.accumulate((1 - misses).prod(axis=0), axis=1).mean(axis=0).tolist()
        gains = dict(zip(roles, misses[:, :, 0].mean(axis=1).tolist(), strict=True))
        return gains, tuple(suits + suits[-1:] * (MAX_ROWS - len(suits)))

    def _wish_rate(self, name: str) -> float:
        if not self._domain.roles[name].optional:
            return 1
        model = self.models.get(self._domain.concept_of[name])
        return 1 - float(model.prior[model.index[ANY]]) if model else USUAL_WISH_RATE
