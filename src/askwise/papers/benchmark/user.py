"""The agenda-based user of the MiuLab benchmark.

Frozen, loopholes and all: any change breaks comparison with the literature. docs/benchmark.md lists the quirks.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import ClassVar

from askwise.dialogue.acts import Act
from askwise.dialogue.agent_acts import AgentAct
from askwise.domain.domain import Domain
from askwise.domain.goal import Goal
from askwise.domain.symbols import ANY, COMPLETE, NONE, fold


class BenchmarkUser:
    VERSION: ClassVar[int] = 1

    def __init__(self, domain: Domain, goal: Goal, rng: Random) -> None:
        self.success: bool | None = None
        self.goal, self.unwanted = goal, False  # it is never asked to agree
        self._constraints, self._questions, self._rng = goal.constraints, goal.questions, rng
        self._task = domain.booking_slot
        self._first_role = next(iter(domain.roles))
        self._agenda = [*goal.constraints, *goal.questions, self._task]  # slots still to be dealt with
        self._pending: str | None = None  # the request that awaits an answer
        self._memory: dict[str, str] = {}
        self._accepted = False
        self._previous = Act("request")

    def open(self) -> Act:
        constraints = self._constraints
        roles = (self._first_role, self._rng.choice(list(constraints))) if constraints else ()
        inform = {role: constraints[role] for role in roles if role in constraints}
        self._agenda = [slot for slot in self._agenda if slot not in inform]
        self._pending = self._rng.choice(self._questions) if self._questions else self._task
        self._previous = Act("request", inform, (self._pending,))
        return self._previous

    def reply(self, acts: Sequence[AgentAct]) -> Act:
        (act,) = acts
        self._memory.update(self._previous.inform)
        if act.request:
            reply = self._on_request(act.request[0])
        elif COMPLETE in act.inform:
            reply = self._on_booking(act.inform)
        elif act.type == "inform":
            reply = self._on_inform(*next(iter(act.inform.items())))
        elif act.type == "confirm_answer":
            reply = self._bring_up(self._rng.choice(self._agenda)) if self._agenda else self._say("thanks")
        else:
            if act.type == "thanks":
                self.success = self._satisfied()
            reply = Act(self._previous.type, {}, (self._pending,) if self._pending else ())
        self._previous = reply
        return reply

    def _on_request(self, slot: str) -> Act:
        if slot in self._constraints or slot in self._agenda:
            return self._bring_up(slot)
        if slot in self._questions:
            return self._say("inform", {slot: self._memory[slot]})
        return self._say("inform", {slot: ANY}) if self._pending or self._agenda else self._say("thanks")

    def _on_inform(self, slot: str, value: str) -> Act:
        self._memory[slot] = value
        if self._constraints.get(slot, value) != value:
            return self._bring_up(slot)
        self._drop(slot)
        if self._pending and self._pending != slot:
            return self._bring_up(self._pending)
        if others := [slot for slot in self._agenda if slot != self._task]:
            return self._bring_up(self._rng.choice(others))
        return self._bring_up(self._task) if self._agenda else self._say("thanks")

    def _on_booking(self, booked: Mapping[str, str]) -> Act:
        if booked[COMPLETE] == NONE:
            self._memory[self._task] = NONE
            self._drop(self._task)
        self._accepted = all(
            role in booked and fold(booked[role]) == fold(value) for role, value in self._constraints.items()
        )
        return self._say("thanks" if self._accepted else "deny")

    def _satisfied(self) -> bool:
        return (
            self._accepted
            and all(slot == self._task for slot in self._agenda)  # a pending slot is always on the agenda
            and NONE not in self._memory.values()
            and all(self._memory.get(role, value) == value for role, value in self._constraints.items())
        )

    def _bring_up(self, slot: str) -> Act:
        """Tell the slot if it is a constraint, and otherwise ask for it."""
        if slot in self._constraints:
            self._drop(slot)
            return self._say("inform", {slot: self._constraints[slot]})
        self._pending = slot
        return Act("request", {}, (slot,))

    def _say(self, kind: str, inform: dict[str, str] | None = None) -> Act:
        self._pending = None
        return Act(kind, inform or {})

    def _drop(self, slot: str) -> None:
        if slot in self._agenda:
            self._agenda.remove(slot)
