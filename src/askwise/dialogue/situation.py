"""What follows from a state: the way through the graph, and the options that meet the wishes."""

from dataclasses import replace

from askwise.dialogue.state import DialogueState, Frame
from askwise.domain.domain import Domain
from askwise.domain.graph import Plan
from askwise.domain.inventory import Inventory
from askwise.domain.search import Search
from askwise.domain.task import ONE_PLACE
from askwise.domain.wishes import ANYTHING, OPEN

_VACUOUS = OPEN, ANYTHING


def plan_of(domain: Domain, frame: Frame) -> Plan:
    graph = domain.graph
    return graph.only_plan or graph.plan(frame.known, [name for name, role in frame.roles.items() if role.evidence])


def inventory_of(domain: Domain, state: DialogueState, task: str) -> Inventory:
    """What this user can have of a task, with the places and the nights that they need."""
    gone = tuple([each for each in state.gone if each.task == task]) if state.gone else ()
    vacancies, own = state.vacancies and state.vacancies.beside(state.booking), domain.tasks[task]
    demand = own.demand(values_of(state, plan_of(domain, state))) if own.demand_roles else ONE_PLACE
    return domain.inventories[task].at(state.now, gone, vacancies, demand, state.alternatives)


def search_of(domain: Domain, state: DialogueState, plan: Plan | None = None) -> Search | None:
    """None until the graph has decided on a task. Wishes of branches that are not taken do not count."""
    plan = plan or plan_of(domain, state)
    if plan.task is None:
        return None
    slots, wishes = domain.searched_on(plan), []
    for name, role in state.roles.items():
        if name in slots and role.wish not in _VACUOUS:
            wishes.append((name, role.wish))
    wishes.sort()
    return inventory_of(domain, state, plan.task).search(tuple(wishes))


def values_of(frame: Frame, plan: Plan) -> dict[str, str]:
    """The one value of each role on the way that has one."""
    roles = frame.roles
    return {name: value for name in plan.roles if name in roles and (value := roles[name].wish.single) is not None}


def has_any_option(domain: Domain, state: DialogueState, task: str) -> bool:
    """Whether anything could be had, with other wishes, a smaller party or a shorter stay."""
    return inventory_of(domain, replace(state, roles={}), task).search(()).count > 0
