"""Wishes that a goal user sets out with, and later gives up for those of its goal. Each is a role and a value."""

from random import Random

from askwise.domain.catalogue import Search
from askwise.domain.domain import Domain
from askwise.domain.goals import Goal
from askwise.domain.symbols import fold

TRIES = 5


def unmet_wish(domain: Domain, goal: Goal, rng: Random) -> tuple[str, str] | None:
    """One that no row meets together with the rest of the goal, if a few draws find one."""
    task = domain.tasks[domain.goal_plan(goal).task or ""]
    roles = [role for role in _changeable(domain, goal) if role in task.match]
    for _ in range(TRIES if roles else 0):
        role = rng.choice(roles)
        value = rng.choice(domain.values_of(role))
        if fold(value) not in map(fold, _without(domain, goal, role).values(role)):
            return (role, value) if _obeys_rules(domain, goal, role, value) else None
    return None


def mistaken_wish(domain: Domain, goal: Goal, rng: Random) -> tuple[str, str] | None:
    """One that could be met as well, if a few draws find one."""
    task, roles = domain.tasks[domain.goal_plan(goal).task or ""], _changeable(domain, goal)
    for _ in range(TRIES if roles else 0):
        role = rng.choice(roles)
        values = _without(domain, goal, role).values(role) if role in task.match else domain.values_of(role)
        value = domain.spelling(domain.concept_of[role], rng.choice(values)) if values else None
        if value and value != goal.constraints[role] and _obeys_rules(domain, goal, role, value):
            return role, value
    return None


def _changeable(domain: Domain, goal: Goal) -> list[str]:
    fixed = *domain.graph.deciding, *goal.relations, *domain.open_types
    return [role for role in goal.constraints if role not in fixed]


def _without(domain: Domain, goal: Goal, role: str) -> Search:
    catalogue = domain.catalogues[domain.goal_plan(goal).task or ""].at(domain.simulated_now, ())
    others = [other for other in goal.constraints if other != role and other in catalogue.task.match]
    return catalogue.search(tuple([(other, goal.wish(other)) for other in others]))


def _obeys_rules(domain: Domain, goal: Goal, role: str, value: str) -> bool:
    return not domain.rules.breach(goal.constraints | {role: value}, domain.simulated_now.date())
