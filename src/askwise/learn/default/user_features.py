"""What the world model is told beside the policy's view: the agent's act, and how things stand with the user's goal."""

from datetime import date

from askwise.dialogue.acts import CLOSE
from askwise.dialogue.agent_acts import AgentAct
from askwise.dialogue.state import Booking, DialogueState
from askwise.domain.domain import Domain
from askwise.domain.goal import Goal
from askwise.domain.symbols import ANY, COMPLETE, NONE, fold
from askwise.domain.wishes import Wish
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


def observe_user(view: TaskView, state: DialogueState, goal: Goal, prompt: AgentAct) -> bytearray:
    """`state` is the one after the agent's turn."""
    size, place, roles, today = len(view.slots), view.place, state.roles, state.now.date()
    constraints = view.domain.resolved_values(goal.constraints, today)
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
                not prompt.request and _same(prompt.inform[slot], goal.constraints.get(slot, ANY))
            )
            marks[OFF_THE_WAY * size + at] = ONE * (not tells and slot not in way.roles)
    else:
        marks[whole + (CLOSES if prompt.type == CLOSE.type else OTHER)] = ONE
    if latest := _latest_row(view.domain, state, goal):
        task, row, stated = view.domain.tasks[latest.task], latest.option, latest.values
        for role, value in constraints.items():
            if not _same(stated.get(role), value):
                marks[LACKS * size + place[role]] = ONE
                if role not in task.match or not view.domain.meets(row, role, _dated(view.domain, goal, role, today)):
                    marks[VIOLATES * size + place[role]] = ONE
        for slot in goal.questions:
            if slot in state.told and slot in task.columns and state.told[slot] != row.cells.get(slot, NONE):
                marks[VIOLATES * size + place[slot]] = ONE
    return marks


def best_position(domain: Domain, state: DialogueState, goal: Goal) -> int:
    """Among the rows on offer, from 0: the one that misses the fewest of the goal's wishes."""
    if len(rows := state.offer.rows) < 2:
        return 0
    columns = [role for role in goal.constraints if role in domain.tasks[rows[0].task].match]
    wishes = tuple([(role, _dated(domain, goal, role, state.now.date())) for role in columns])
    return min(range(len(rows)), key=lambda at: len(domain.missed(rows[at], wishes)))


def _latest_row(domain: Domain, state: DialogueState, goal: Goal) -> Booking | None:
    """The row that the user has to judge, with the values that the agent holds for it."""
    if state.offer.rows and state.offer.phase != "booked":
        values = {name: role.wish.lead for name, role in state.roles.items() if role.wish.lead is not None}
        return Booking(state.offer.rows[best_position(domain, state, goal)], values)
    return state.booking if state.booking and state.booking.option.cells else None


def _dated(domain: Domain, goal: Goal, role: str, today: date) -> Wish:
    return domain.resolved(role, goal.wish(role), today)
