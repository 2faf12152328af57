"""What follows from a state: the way through the graph, and the rows that meet the wishes."""

from askwise.dialogue.acts import Act
from askwise.dialogue.state import DialogueState
from askwise.domain.catalogue import Search
from askwise.domain.domain import Domain
from askwise.domain.graph import Plan
from askwise.domain.wishes import ANYTHING, OPEN

_VACUOUS = OPEN, ANYTHING


def plan_of(domain: Domain, state: DialogueState) -> Plan:
    graph = domain.graph
    return graph.only_plan or graph.plan(state.known, [name for name, role in state.roles.items() if role.evidence])


def search_of(domain: Domain, state: DialogueState, plan: Plan) -> Search | None:
    """None until the graph has decided on a task. Wishes of branches that are not taken do not count."""
    if plan.task is None:
        return None
    gone = tuple([row for task, row in state.gone if task == plan.task]) if state.gone else ()
    if state.vacancies and plan.task in state.vacancies:
        places = domain.tasks[plan.task].places(values_of(state, plan))
        catalogue = domain.catalogues[plan.task].at(state.now, gone, state.vacancies[plan.task], places)
    else:
        catalogue = domain.catalogues[plan.task].at(state.now, gone)
    slots = domain.searched_on(plan)
    wishes = [(name, role.wish) for name, role in state.roles.items() if name in slots and role.wish not in _VACUOUS]
    wishes.sort()
    return catalogue.search(tuple(wishes))


def values_of(state: DialogueState, plan: Plan) -> dict[str, str]:
    """The one value of each role on the way that has one."""
    roles = state.roles
    return {name: value for name in plan.roles if name in roles and (value := roles[name].wish.single) is not None}


def cells_of(domain: Domain, act: Act, row: int | None = None) -> dict[str, str]:
    """By slot, of the row that an act of the agent is about, or of another of its task."""
    task, row = domain.tasks[act.task or ""], act.row if row is None else row
    return act.cells or {slot: cell for slot, cells in task.cells.items() if row is not None and (cell := cells[row])}
