"""What the world model is told beside the policy's view: the agent's act, and how things stand with the user's goal."""

from askwise.dialogue.acts import CLOSE, Act
from askwise.dialogue.state import DialogueState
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
BOOKS, CLOSES, OTHER, WRONG_TASK, WHOLE_FEATURES = range(5)


def _same(first: str | None, second: str) -> bool:
    return first == second or (first is not None and fold(first) == fold(second))


def observe_user(view: TaskView, state: DialogueState, goal: Goal, act: Act) -> bytearray:
    """`state` is the one after the act."""
    size, place, known, constraints = len(view.slots), view.place, state.known, goal.constraints
    way = view.domain.goal_plan(goal)
    marks, whole = bytearray(SLOT_FEATURES * size + WHOLE_FEATURES), SLOT_FEATURES * size
    for role, value in constraints.items():
        marks[CONSTRAINT * size + place[role]] = ONE
        if not _same(known.get(role), value):
            marks[UNMET * size + place[role]] = ONE
    for role, value in known.items():
        if role in place and role not in goal.questions and not _same(value, constraints.get(role, ANY)):
            marks[MISHEARD * size + place[role]] = ONE
    for slot in goal.questions:
        if slot not in state.told:
            marks[OPEN_QUESTION * size + place[slot]] = ONE
        elif state.told[slot] == NONE:
            marks[FAILED_QUESTION * size + place[slot]] = ONE

    if COMPLETE in act.inform:
        marks[whole + BOOKS], marks[whole + WRONG_TASK] = ONE, ONE * (act.task != way.task)
    elif act.request or act.inform:
        if (slot := next(iter(act.request or act.inform))) in place:
            marks[(ASKS if act.request else TELLS if act.type == "inform" else VERIFIES) * size + place[slot]] = ONE
            marks[AGREES * size + place[slot]] = ONE * (
                not act.request and _same(act.inform[slot], constraints.get(slot, ANY))
            )
            marks[OFF_THE_WAY * size + place[slot]] = ONE * (act.type != "inform" and slot not in way.roles)
    else:
        marks[whole + (CLOSES if act.type == CLOSE.type else OTHER)] = ONE
    if (booking := state.booking) and booking.row is not None and booking.task:
        task = view.domain.tasks[booking.task]
        for role, value in constraints.items():
            if not _same(booking.inform.get(role), value):
                marks[LACKS * size + place[role]] = ONE
                if role not in task.match or not _same(task.value(booking.row, role), value):
                    marks[VIOLATES * size + place[role]] = ONE
        for slot in goal.questions:
            if (
                slot in state.told
                and slot in task.columns
                and state.told[slot] != (task.value(booking.row, slot) or NONE)
            ):
                marks[VIOLATES * size + place[slot]] = ONE
    return marks
