"""The user of every domain but the benchmark. Managers are compared against it, so a change needs a new VERSION."""

from random import Random
from typing import ClassVar

from askwise.dialogue.acts import WHAT_IS_WRONG, Act
from askwise.dialogue.confirmation import verified
from askwise.domain.domain import Domain
from askwise.domain.goals import Goal, other_value
from askwise.domain.symbols import ANY, COMPLETE, NONE, fold

MAX_OPENING_CONSTRAINTS = 3
CHANGE_WITHIN = 6  # exchanges
WRONG_BOOKINGS_FORGIVEN = 1


class GoalUser:
    """Succeeds only if the final booking meets the goal and every question was answered about that row.

    It adds to an answer now and then, but never to the agent's chatter, so an agent gains nothing by that.
    """

    VERSION: ClassVar[int] = 1

    def __init__(self, domain: Domain, goal: Goal, rng: Random) -> None:
        self.success: bool | None = None
        self.goal = Goal(dict(goal.constraints), goal.questions)
        self._domain, self._rng, self._habits = domain, rng, domain.spec.simulation.goal_user
        self._constraints = self.goal.constraints
        plan = domain.goal_plan(goal)
        self._roles, self._task = plan.roles, domain.tasks[plan.task or ""]
        self._patience = rng.randint(self._habits.least_patience, self._habits.most_patience)
        self._change_in = rng.randint(1, CHANGE_WITHIN) if rng.random() < self._habits.change_rate else None
        self._said: list[str] = []  # roles that it has given a value for
        self._confirmed: set[tuple[str, str]] = set()
        self._answers: dict[str, str] = {}
        self._accepted: int | None = None  # the booked row, if the latest booking met the goal
        self._booked: Act | None = None
        self._wrong_bookings = 0

    def open(self) -> Act:
        rng, constraints = self._rng, list(self._constraints.items())
        inform = dict(rng.sample(constraints, min(rng.randint(1, MAX_OPENING_CONSTRAINTS), len(constraints))))
        self._said += inform
        return Act("request", inform, (rng.choice((self._domain.booking_slot, *self.goal.questions)),))

    def reply(self, act: Act) -> Act:
        reply = self._reply(act)
        if self._patience < 0 or self._wrong_bookings > WRONG_BOOKINGS_FORGIVEN:
            self.success = False
            return Act("closing")
        self._said += [role for role in reply.inform if role not in self._said]
        return reply

    def _reply(self, act: Act) -> Act:
        if act.request:
            return self._on_request(act.request[0])
        if question := verified(act):
            return self._on_verify(*question)
        if COMPLETE in act.inform:
            self._answers.update(act.inform)
            self._booked, complaint = act, self._complaint(act)
            self._accepted = None if complaint else act.row
            self._wrong_bookings += bool(complaint)
            return complaint or self._move_on()
        if act.type == "inform":
            self._answers.update(act.inform)
            return self._correction({r: v for r, v in act.inform.items() if r in self._constraints}) or self._move_on()
        if act.type == "thanks":
            self.success = self._accepted is not None and not self._open_questions()
            return Act("closing")
        self._patience -= 1
        if act.type == WHAT_IS_WRONG.type and self._booked:
            return self._complaint(self._booked) or self._move_on()
        return Act("not_sure")

    def _on_request(self, role: str) -> Act:
        if role not in self._roles and (redirection := self._redirection()):
            return redirection
        if role in self.goal.questions and role not in self._answers:
            return Act("request", {}, (role,))
        self._patience -= role in self._said
        inform = {role: self._value(role)}
        untold = [other for other in self._constraints if other not in self._said and other != role]
        if untold and self._rng.random() < self._habits.over_answer_rate:
            other = self._rng.choice(untold)
            inform[other] = self._constraints[other]
        return Act("inform", inform | self._change_of_mind(role))

    def _on_verify(self, role: str, value: str) -> Act:
        if role not in self._roles and (redirection := self._redirection()):
            return redirection
        if fold(value) == fold(self._value(role)):
            self._patience -= (role, value) in self._confirmed
            self._confirmed.add((role, value))
            return Act("confirm_answer", self._change_of_mind(role))
        self._patience -= 1
        return Act("deny", {role: self._value(role)} if self._rng.random() < self._habits.correction_rate else {})

    def _change_of_mind(self, besides: str) -> dict[str, str]:
        """At most once, and before any booking: a new value for a role that it has given already."""
        if self._change_in is None or self._booked:
            return {}
        self._change_in -= 1
        fixed = [besides, *self._domain.graph.deciding]
        roles = [role for role in self._said if role in self._constraints and role not in fixed]
        if self._change_in > 0 or not roles:
            return {}
        self._change_in, role = None, self._rng.choice(roles)
        if (value := other_value(self._domain, self._task, self._constraints, role, self._rng)) is None:
            return {}
        self._constraints[role] = value
        return {role: value}

    def _redirection(self) -> Act | None:
        """The agent is on another branch of the graph, so the user repeats what decides the branch."""
        deciding = {role: self._value(role) for role in self._domain.graph.deciding if role in self._roles}
        self._patience -= bool(deciding)
        return Act("deny", deciding) if deciding else None

    def _complaint(self, booking: Act) -> Act | None:
        task, row = self._task, booking.row
        if row is None or booking.task != task.name:
            stated = {r: v for r, v in booking.inform.items() if r in self._roles and r not in self.goal.questions}
            return self._correction(stated) or Act("deny")
        return self._correction(
            {
                role: (task.value(row, role) if role in task.match else booking.inform.get(role)) or ANY
                for role in self._roles
                if role in self._constraints or role not in task.match
            }
        )

    def _correction(self, stated: dict[str, str]) -> Act | None:
        for role, value in stated.items():
            if fold(value) != fold(self._value(role)):
                return Act("deny", {role: self._value(role)})
        return None

    def _value(self, role: str) -> str:
        return self._constraints.get(role, ANY)

    def _open_questions(self) -> list[str]:
        """Those not answered, and those whose answer is not true of the booked row."""
        row = self._accepted
        return [
            slot
            for slot in self.goal.questions
            if slot not in self._answers
            or (row is not None and fold(self._answers[slot]) != fold(self._task.value(row, slot) or NONE))
        ]

    def _move_on(self) -> Act:
        if questions := self._open_questions():
            return Act("request", {}, (questions[0],))
        return Act("request", {}, (self._domain.booking_slot,)) if self._accepted is None else Act("thanks")
