"""The step for the benchmark's user, who hears one act at a time, follows no repair and gives no consent.

So the manager answers, books and closes by itself, and any action is performed. A chat never takes this step.
"""

from collections.abc import Sequence
from typing import Any, cast

from askwise.confirm import Observation
from askwise.dialogue.acts import Act, Action
from askwise.dialogue.agent_acts import AgentAct, Check, Inform, Question, Remark
from askwise.dialogue.state import NO_OFFER, Booking, DialogueState, Offer
from askwise.dialogue.step import Step
from askwise.dialogue.user_turn import UserTurn
from askwise.dialogue.world import Facts
from askwise.domain.option import Option
from askwise.domain.symbols import ANY, COMPLETE, NONE, OK
from askwise.domain.wishes import exactly


class BenchmarkStep(Step):
    def hear_act(self, state: DialogueState, act: Act, facts: Facts) -> UserTurn:
        """The paper's features are those of the act as it came, so it does not go through meanings."""
        turn = UserTurn(state, act, facts)
        if state.agent_act and COMPLETE in state.agent_act.inform:
            state.verdicts.append(act.type != "deny")
        if act.inform:
            self._take_values(turn)
        for slot in act.request:
            if slot not in state.wanted:
                state.wanted.append(slot)
        state.user_act = act
        state.turns += 1
        return turn

    def say(self, state: DialogueState, action: Action) -> list[AgentAct]:
        type, slot, value = action
        self.check(action)
        act: AgentAct
        if slot is None:
            act = Check("confirm_question") if type == "confirm_question" else Remark(cast(Any, type))
        elif type == "inform":
            if slot == COMPLETE and self._confirms:
                self._tracker.accept_doubts(UserTurn.silent(state))
            act = self._inform(state, slot)
        else:
            act = Question("request", slot) if value is None else Check("confirm_question", slot, exactly(value))
        self._note(state, [act])
        return [act]

    def repeat(self, state: DialogueState, action: Action, acts: Sequence[AgentAct]) -> None:
        if action.slot == COMPLETE and self._confirms:
            self._tracker.accept_doubts(UserTurn.silent(state))
        self._note(state, acts)

    def _take_values(self, turn: UserTurn) -> None:
        state, act, roles = turn.state, turn.act, self.domain.roles
        for name, value in act.inform.items():
            if name not in roles or (value == ANY and not roles[name].optional):
                continue
            role, wish = state.role(name), exactly(value)
            is_new = role.wish != wish
            if self._confirms:
                confidence = (act.confidence or {}).get(name, 1)
                self._tracker.take(turn, name, wish, Observation(value, confidence, unprompted=name != state.prompted))
            else:
                role.wish = wish
            if is_new:
                state.offer = NO_OFFER
            if name in state.wanted and role.wish.value is not None:
                state.wanted.remove(name)

    def _inform(self, state: DialogueState, slot: str) -> Inform:
        """With `answers: constrain`, the commonest value. Otherwise that of the first matching row, which is booked."""
        (task,), known = self.domain.tasks.values(), state.known
        query = task.query(known)
        if self.domain.spec.answers == "constrain" and slot in task.columns:
            value = task.table.commonest(query, task.columns[slot])
            return Inform("inform", {slot: NONE if value is None else value})
        if not len(rows := task.table.find(query)):
            return Inform("inform", {**known, slot: NONE} if slot == COMPLETE else {slot: NONE})
        row = int(rows[0])
        if slot == COMPLETE:
            details = {column: task.value(row, column) or NONE for column in task.spec.tell}
            option = self.domain.inventories[task.name].catalogue(state.now.date()).option(row)
            return Inform("inform", {**known, **details, COMPLETE: OK}, option, task.name)
        return Inform("inform", {slot: (task.value(row, slot) or NONE) if slot in task.columns else OK})

    def _note(self, state: DialogueState, acts: Sequence[AgentAct]) -> None:
        act = acts[-1]
        if act.type == "inform":
            self._note_answer(state, act)
        elif name := act.role:
            role = state.role(name)
            state.repeats += bool(act.request and (role.asked or role.evidence or role.wish.value is not None))
            role.asked += 1
        state.agent_act = act
        state.turns += 1

    def _note_answer(self, state: DialogueState, act: AgentAct) -> None:
        state.told.update(act.inform)
        if self.domain.spec.answers == "constrain":
            for slot, value in act.inform.items():
                state.role(slot).wish = exactly(value)
        if state.wanted:
            state.wanted = [slot for slot in state.wanted if slot not in act.inform]
        if COMPLETE in act.inform:
            row = act.row or Option(self.domain.booking_slot, "", {})  # it also books when it has found nothing
            state.offer, state.booking = Offer("booked", (row,)), Booking(row, dict(act.inform))
