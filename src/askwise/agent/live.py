"""An agent over rows that it was not trained on. No policy sees a value, so none has to learn again."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from askwise.agent.parts import task_view
from askwise.confirm import ConceptPolicy, Payoffs
from askwise.confirm.belief_policy import BeliefPolicy, solve_concept
from askwise.dialogue.confirmation import Policies
from askwise.domain.domain import Domain
from askwise.domain.option import AnyRow
from askwise.managers import Manager
from askwise.managers.baselines import EntropyManager, RandomManager
from askwise.managers.bayes import BayesianRule, under_the_rule
from askwise.managers.graph_walker import GraphWalker
from askwise.managers.learned import LearnedManager
from askwise.managers.script import ScriptManager
from askwise.managers.task_policy import TaskPolicy
from askwise.nlu.tagger import Tagger
from askwise.tables.live import digest_of, with_rows

if TYPE_CHECKING:
    from askwise.agent import Agent

MAX_KEPT = 64  # agents over a backend's rows


class LiveAgents:
    def __init__(self, trained: "Agent") -> None:
        self._trained = self._widest = trained  # the latest whose words and concept policies were made anew
        self._kept, self._lock = dict[str, "Agent"](), threading.Lock()

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        """For process pools, which have no use for it."""
        return type(None), ()

    def kept(self, data_hash: str) -> "Agent | None":
        return self._kept.get(data_hash)

    def over_rows(self, rows: Mapping[str, Sequence[AnyRow]]) -> "Agent":
        digest = digest_of(rows)
        with self._lock:
            agent = self._kept.pop(digest, None) or self.over(with_rows(self._trained.domain, rows, digest))
            self._kept[digest] = agent
            if len(self._kept) > MAX_KEPT:
                del self._kept[next(iter(self._kept))]
        return agent

    def over(self, domain: Domain) -> "Agent":
        trained, widest = self._trained, self._widest
        confirmation, has_new_values = widest.confirmation, not _has_no_new_values(domain, widest.domain)
        if has_new_values and (confirmation := trained.confirmation):
            policies = {name: _policy(policy, domain, name, trained) for name, policy in confirmation.policies.items()}
            confirmation = replace(confirmation, policies=policies)
        manager = _manager(trained.manager, domain, confirmation)
        agent = replace(trained, domain=domain, manager=manager, confirmation=confirmation)
        if isinstance(trained.understander, Tagger):
            agent.understander = Tagger.from_arrays(domain, trained.understander.arrays())
        if has_new_values:
            self._widest = agent
        else:
            agent.lexical = widest.lexical.over(domain)
        return agent


def _has_no_new_values(domain: Domain, known: Domain) -> bool:
    """Only the values that users can say count."""
    slots = {*domain.roles, *domain.row_names, *domain.types}
    return all({*known.values_of(slot)}.issuperset(domain.values_of(slot)) for slot in slots)


def _manager(manager: Manager, domain: Domain, policies: Policies | None) -> Manager:
    """One of the user's own is left as it is."""
    if isinstance(manager, BayesianRule) and policies:
        return BayesianRule(domain, policies, manager.limits)
    if isinstance(manager, GraphWalker):
        return type(manager)(domain, policies, manager.threshold, manager.longest_offer)
    if isinstance(manager, TaskPolicy):
        posteriors, adviser = manager.view.posteriors, manager.view.adviser
        view = task_view(domain, policies, posteriors is not None, adviser.limits if adviser else None)
        return replace(manager, view=view)
    if isinstance(manager, LearnedManager | RandomManager | EntropyManager):
        return replace(manager, view=type(manager.view)(domain))  # type: ignore[arg-type]
    return type(manager)(domain) if isinstance(manager, ScriptManager) else manager


def _policy(policy: ConceptPolicy, domain: Domain, concept: str, trained: "Agent") -> ConceptPolicy:
    values, settings = domain.vocabulary(concept), trained.settings
    if not isinstance(policy, BeliefPolicy) or policy.model.index.keys() >= {*values}:
        return policy
    costs = (-settings.get(name, usual) for name, usual in (("wrong_cost", 100), ("exchange_cost", 1)))
    payoffs, manager = Payoffs(settings.get("right_reward", 9), *costs), trained.manager
    if isinstance(manager, BayesianRule) or (isinstance(manager, TaskPolicy) and manager.view.adviser):
        payoffs = under_the_rule(domain, payoffs)
    return solve_concept(policy.model.for_values(values), payoffs, backups=0)
