"""The step for the benchmark's user, who hears one act at a time, follows no repair and gives no consent.

So the manager answers, books and closes by itself, and any action is performed. A chat never takes this step.
"""

from collections.abc import Sequence
from datetime import datetime

from askwise.confirm import Observation
from askwise.dialogue.acts import Act, Action
from askwise.dialogue.bookings import NO_BOOKINGS, Bookings
from askwise.dialogue.hearing import Hearing
from askwise.dialogue.state import NO_OFFER, Booking, DialogueState, Offer
from askwise.dialogue.step import Step
from askwise.domain.symbols import ANY, COMPLETE, NONE, OK
from askwise.domain.wishes import exactly

NO_ROW = -1  # of a booking that found nothing


class BenchmarkStep(Step):
    def hear(
        self, state: DialogueState, act: Act, now: datetime, bookings: Bookings = NO_BOOKINGS, news: Act | None = None
    ) -> list[Act]:
        if state.agent_act and COMPLETE in state.agent_act.inform:
            state.verdicts.append(act.type != "deny")
        if act.inform:
            self._hear_values(state, act)
        for slot in act.request:
            if slot not in state.wanted:
                state.wanted.append(slot)
        state.user_act = act
        state.turns += 1
        return []

    def say(self, state: DialogueState, action: Action) -> list[Act]:
        type, slot, value = action
        self.check(action)
        if slot is None:
            act = Act(type)
        elif type == "inform":
            if slot == COMPLETE and self._confirms:
                self._tracker.accept_doubts(Hearing(state, Act("inform")))
            act = self._inform(state, slot)
        else:
            act = Act(type, {}, (slot,)) if value is None else Act(type, {slot: value})
        self._note(state, acts := [act])
        return acts

    def repeat(self, state: DialogueState, action: Action, acts: Sequence[Act]) -> None:
        if action.slot == COMPLETE and self._confirms:
            self._tracker.accept_doubts(Hearing(state, Act("inform")))
        self._note(state, acts)

    def _hear_values(self, state: DialogueState, act: Act) -> None:
        roles = self.domain.roles
        for name, value in act.inform.items():
            if name not in roles or (value == ANY and not roles[name].optional):
                continue
            role, wish = state.role(name), exactly(value)
            is_new = role.wish != wish
            if self._confirms:
                confidence, turn = (act.confidence or {}).get(name, 1), Hearing(state, act)
                self._tracker.take(turn, name, wish, Observation(value, confidence, unprompted=name != state.prompted))
            else:
                role.wish = wish
            if is_new:
                state.offer = NO_OFFER
            if name in state.wanted and role.wish.value is not None:
                state.wanted.remove(name)

    def _inform(self, state: DialogueState, slot: str) -> Act:
        """With `answers: constrain`, the commonest value. Otherwise that of the first matching row, which is booked."""
        (task,), known = self.domain.tasks.values(), state.known
        query = task.query(known)
        if self.domain.spec.answers == "constrain" and slot in task.columns:
            value = task.table.commonest(query, task.columns[slot])
            return Act("inform", {slot: NONE if value is None else value})
        if not len(rows := task.table.find(query)):
            return Act("inform", {**known, slot: NONE} if slot == COMPLETE else {slot: NONE})
        row = int(rows[0])
        if slot == COMPLETE:
            details = {column: task.value(row, column) or NONE for column in task.spec.tell}
            return Act("inform", {**known, **details, COMPLETE: OK}, (), row, task.name)
        return Act("inform", {slot: (task.value(row, slot) or NONE) if slot in task.columns else OK})

    def _note(self, state: DialogueState, acts: Sequence[Act]) -> None:
        act = acts[-1]
        if act.type == "inform":
            self._note_answer(state, act)
        elif name := act.role:
            role = state.role(name)
            state.strain += bool(act.request and (role.asked or role.evidence or role.wish.value is not None))
            role.asked += 1
        state.agent_act = act
        state.turns += 1

    def _note_answer(self, state: DialogueState, act: Act) -> None:
        state.told.update(act.inform)
        if self.domain.spec.answers == "constrain":
            for slot, value in act.inform.items():
                state.role(slot).wish = exactly(value)
        if state.wanted:
            state.wanted = [slot for slot in state.wanted if slot not in act.inform]
        if COMPLETE in act.inform:
            task, row = self.domain.booking_slot, NO_ROW if act.row is None else act.row
            state.offer, state.booking = Offer("booked", task, (row,)), Booking(task, row, act.inform)
