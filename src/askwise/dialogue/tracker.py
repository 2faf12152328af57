"""The one tracker: it notes what either side says, and fills the agent's actions from the table."""

from askwise.dialogue.acts import Act, Action
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import COMPLETE, NONE, OK


class Tracker:
    """Keeps nothing per dialogue, so one serves any number of them."""

    def __init__(self, domain: Domain) -> None:
        self._task = domain.task
        self._answers_constrain = domain.spec.answers == "constrain"

    def hear(self, state: DialogueState, act: Act) -> None:
        """Note the user's act."""
        for slot, value in act.inform.items():
            if state.known.get(slot) != value:
                state.known[slot] = value
                state.booked = False
            if slot in state.wanted:
                state.wanted.remove(slot)
        for slot in act.request:
            if slot not in state.wanted:
                state.wanted.append(slot)
        state.user_act = act
        state.turns += 1

    def say(self, state: DialogueState, action: Action) -> Act:
        """Fill in the values of the agent's action, note the act, and return it."""
        kind, slot = action
        if slot is None:
            act = Act(kind)
        elif kind == "request":
            act = Act(kind, {}, (slot,))
        else:
            act = self._inform(state, slot)
        self.note(state, act)
        return act

    def note(self, state: DialogueState, act: Act) -> None:
        """Note an act of the agent that is already filled."""
        if act.inform:
            state.told.update(act.inform)
            if self._answers_constrain:
                state.known.update(act.inform)
            state.wanted = [slot for slot in state.wanted if slot not in act.inform]
            state.booked |= COMPLETE in act.inform
        for role in act.request:
            state.asked[role] = state.asked.get(role, 0) + 1
        state.agent_act = act
        state.turns += 1

    def _inform(self, state: DialogueState, slot: str) -> Act:
        task = self._task
        query = task.query(state.known)
        if self._answers_constrain and slot in task.columns:
            value = task.table.commonest(query, task.columns[slot])
            return Act("inform", {slot: NONE if value is None else value})
        # Every other answer is about the first matching row, which is also the one that gets booked.
        rows = task.table.find(query)
        if not len(rows):
            return Act("inform", {**state.known, slot: NONE} if slot == COMPLETE else {slot: NONE})
        row = int(rows[0])
        if slot == COMPLETE:
            details = {column: task.value(row, column) or NONE for column in task.spec.tell}
            return Act("inform", {**state.known, **details, COMPLETE: OK}, (), row)
        return Act("inform", {slot: OK if slot == task.name else task.value(row, slot) or NONE})
