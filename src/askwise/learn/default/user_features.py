"""What the world model is told beside the policy's view: the agent's act, and how things stand with the user's goal."""

from askwise.dialogue.acts import CLOSE, Act
from askwise.dialogue.state import Booking, DialogueState
from askwise.domain.domain import Domain
from askwise.domain.goals import Goal
from askwise.domain.symbols import ANY, COMPLETE, NONE, fold
from askwise.managers.flat_view import ONE
from askwise.managers.task_view import TaskView

(
    CONSTRAINT,
    UNMET,
    MISHEARD,
    OPEN_QUESTION,
    FAILED_QUESTION,
    OFF_THE_WAY,
    ASKS,
    VERIFIES,
    TELLS,
    AGREES,
    LACKS,
    VIOLATES,
) = range(12)
SLOT_FEATURES = 12
OFFERS, CLOSES, OTHER, WRONG_TASK, WHOLE_FEATURES = range(5)


def _same(first: str | None, second: str) -> bool:
    return first == second or (first is not None and fold(first) == fold(second))


def observe_user(view: TaskView, state: DialogueState, goal: Goal, prompt: Act) -> bytearray:
    """`state` is the one after the agent's turn."""
    size, place, roles, constraints = len(view.slots), view.place, state.roles, goal.constraints
    way = view.domain.goal_plan(goal)
    marks, whole = bytearray(SLOT_FEATURES * size + WHOLE_FEATURES), SLOT_FEATURES * size
    for role in constraints:
        marks[CONSTRAINT * size + place[role]] = marks[UNMET * size + place[role]] = ONE
    for role, record in roles.items():
        if (wish := record.wish).value is not None and role in place:
            if _same(wish.lead if wish.bounds else wish.value, constraints.get(role, ANY)):
                marks[UNMET * size + place[role]] = 0
            elif role not in goal.questions:
                marks[MISHEARD * size + place[role]] = ONE
    for slot in goal.questions:
        if slot not in state.told:
            marks[OPEN_QUESTION * size + place[slot]] = ONE * (slot not in prompt.slots)
        elif state.told[slot] == NONE:
            marks[FAILED_QUESTION * size + place[slot]] = ONE

    if prompt.task or COMPLETE in prompt.inform:
        marks[whole + OFFERS], marks[whole + WRONG_TASK] = ONE, ONE * (prompt.task != way.task)
        marks[whole + OTHER] = ONE * bool(prompt.rows)
    elif prompt.request or prompt.inform:
        if (slot := next(iter(prompt.request or prompt.inform))) in place:
            at, tells = place[slot], prompt.type == "inform"
            marks[(ASKS if prompt.request else TELLS if tells else VERIFIES) * size + at] = ONE
            marks[AGREES * size + at] = ONE * (
                not prompt.request and _same(prompt.inform[slot], constraints.get(slot, ANY))
            )
            marks[OFF_THE_WAY * size + at] = ONE * (not tells and slot not in way.roles)
    else:
        marks[whole + (CLOSES if prompt.type == CLOSE.type else OTHER)] = ONE
    if latest := _latest_row(view.domain, state, goal):
        task, row, stated = view.domain.tasks[latest.task], latest.row, latest.values
        for role, value in constraints.items():
            if not _same(stated.get(role), value):
                marks[LACKS * size + place[role]] = ONE
                if role not in task.match or not _fits(view.domain, state, latest, goal, role):
                    marks[VIOLATES * size + place[role]] = ONE
        for slot in goal.questions:
            if slot in state.told and slot in task.columns and state.told[slot] != (task.value(row, slot) or NONE):
                marks[VIOLATES * size + place[slot]] = ONE
    return marks


def best_position(domain: Domain, state: DialogueState, goal: Goal) -> int:
    """Among the rows on offer, from 0: the one that misses the fewest of the goal's wishes."""
    catalogue, rows = domain.catalogues[state.offer.task or ""].at(state.now, ()), state.offer.rows
    wishes = tuple([(role, goal.wish(role)) for role in goal.constraints if role in catalogue.task.match])
    return min(range(len(rows)), key=lambda at: len(catalogue.missed(rows[at], wishes))) if rows[1:] else 0


def _latest_row(domain: Domain, state: DialogueState, goal: Goal) -> Booking | None:
    """The row that the user has to judge, with the values that the agent holds for it."""
    if state.offer.rows and state.offer.phase != "booked":
        values = {name: role.wish.lead for name, role in state.roles.items() if role.wish.lead is not None}
        return Booking(state.offer.task or "", state.offer.rows[best_position(domain, state, goal)], values)
    return state.booking if state.booking and state.booking.row >= 0 else None


def _fits(domain: Domain, state: DialogueState, latest: Booking, goal: Goal, role: str) -> bool:
    if role in goal.relations:
        return domain.catalogues[latest.task].at(state.now, ()).meets(latest.row, role, goal.wish(role))
    return _same(domain.tasks[latest.task].value(latest.row, role), goal.constraints[role])
