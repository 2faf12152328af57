"""Wishes that a goal user sets out with, and later gives up for those of its goal. Each is a role and a value."""

from random import Random

from askwise.domain.domain import Domain
from askwise.domain.goal import Goal
from askwise.domain.search import Search
from askwise.domain.symbols import fold

TRIES = 5


def unmet_wish(domain: Domain, goal: Goal, rng: Random) -> tuple[str, str] | None:
    """One that no row meets together with the rest of the goal, if a few draws find one."""
    task = domain.tasks[domain.goal_plan(goal).task or ""]
    roles = [role for role in _changeable(domain, goal) if role in task.match]
    for _ in range(TRIES if roles else 0):
        role = rng.choice(roles)
        value = rng.choice(domain.values_of(role))
        if fold(_resolved(domain, role, value)) not in map(fold, _without(domain, goal, role).values(role)):
            return (role, value) if _obeys_rules(domain, goal, role, value) else None
    return None


def mistaken_wish(domain: Domain, goal: Goal, rng: Random) -> tuple[str, str] | None:
    """One that could be met as well, if a few draws find one."""
    task, roles = domain.tasks[domain.goal_plan(goal).task or ""], _changeable(domain, goal)
    for _ in range(TRIES if roles else 0):
        role = rng.choice(roles)
        values = _without(domain, goal, role).values(role) if role in task.match else domain.values_of(role)
        value = _as_said(domain, role, rng.choice(values)) if values else None
        if value and value != goal.constraints[role] and _obeys_rules(domain, goal, role, value):
            return role, value
    return None


def _changeable(domain: Domain, goal: Goal) -> list[str]:
    task = domain.tasks[domain.goal_plan(goal).task or ""]
    fixed = *domain.graph.deciding, *goal.relations, *domain.open_types, *domain.stays.values(), *task.demand_roles
    return [role for role in goal.constraints if role not in fixed]


def _without(domain: Domain, goal: Goal, role: str) -> Search:
    task, now = domain.tasks[domain.goal_plan(goal).task or ""], domain.simulated_now
    others = sorted([other for other in goal.constraints if other != role and other in task.match])
    wishes = tuple([(other, domain.resolved(other, goal.wish(other), now.date())) for other in others])
    demand = task.demand(domain.resolved_values(goal.constraints, now.date()) if task.demand_roles else {})
    return domain.inventories[task.name].at(now, demand=demand).search(wishes)


def _resolved(domain: Domain, role: str, value: str) -> str:
    return domain.resolved_values({role: value}, domain.simulated_now.date())[role]


def _as_said(domain: Domain, role: str, cell: str) -> str | None:
    """The role's own value for a cell of an option, which for a calendar date may be `Friday`."""
    days = (each for each in domain.values_of(role) if _resolved(domain, role, each) == cell)
    return domain.spelling(domain.concept_of[role], cell) or next(days, None)


def _obeys_rules(domain: Domain, goal: Goal, role: str, value: str) -> bool:
    return not domain.rules.breach(goal.constraints | {role: value}, domain.simulated_now.date())
