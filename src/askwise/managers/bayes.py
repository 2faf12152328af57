"""The Bayesian rule: offer once that is likely enough to suit, and until then pursue the role that gains most."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from askwise.confirm import Payoffs
from askwise.dialogue.acts import OFFER, OFFERS, Action
from askwise.dialogue.confirmation import Policies
from askwise.dialogue.situation import plan_of, search_of
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.domain.domain import Domain
from askwise.managers.posterior import Posterior, Posteriors, overlooked_share


class Limits(NamedTuple):
    """They are named as the settings are. A check pays if the wrong value that it may catch costs more than it does."""

    threshold: float  # the chance of suiting from which it offers
    longest_offer: int
    wrong_cost: float
    exchange_cost: float


def under_the_rule(domain: Domain, payoffs: Payoffs) -> Payoffs:
    """Those of a concept policy. What it submits is echoed, and the rule may check it after that."""
    return payoffs._replace(wrong=payoffs.wrong * overlooked_share(domain))


class BayesianRule:
    def __init__(self, domain: Domain, policies: Policies, limits: Limits) -> None:
        self.domain, self.limits = domain, limits
        self.posteriors, self._max_prompts = Posteriors(domain, policies), policies.max_prompts

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        return list(map(self.decide, states))

    def decide(self, state: DialogueState, posterior: Posterior | None = None) -> Action:
        """Give the state's posterior if it is at hand."""
        if needed := state.allowed[0] if state.due else self._needed(state):
            return needed
        doubts, gains, suits, _ = posterior or self._posterior(state)
        threshold, longest, wrong_cost, exchange_cost = self.limits
        offers = OFFERS[:longest]
        spent = {name for name, role in state.roles.items() if role.asked >= self._max_prompts}
        worst = max((each for name, each in doubts.items() if name not in spent), key=attrgetter("gain"), default=None)
        if worst and worst.gain * wrong_cost > exchange_cost:
            return worst.action
        for offer, chance in zip(offers, suits, strict=False):
            if chance >= threshold:
                return offer
        useful = [name for name in gains if name not in spent]
        return Action("request", max(useful, key=gains.__getitem__)) if useful else offers[-1]

    def _needed(self, state: DialogueState) -> Action | None:
        """The first question that has to come before a read-back, whichever option that is for."""
        domain, may_offer = self.domain, OFFER in state.allowed
        for action in state.allowed:
            if (name := action.slot or "") not in domain.roles:
                continue
            is_required = name in domain.graph.deciding or not domain.roles[name].optional
            can_wait = may_offer and (name in domain.searched or state.roles.get(name, NO_ROLE).pending)
            if is_required and not can_wait:
                return action
        return None if may_offer else state.allowed[0]

    def _posterior(self, state: DialogueState) -> Posterior:
        search = search_of(self.domain, state, plan := plan_of(self.domain, state))
        assert search
        return self.posteriors.of(state, plan, search)
