"""The user of every domain but the benchmark: cooperative, and strict about the result."""

from random import Random
from typing import ClassVar

from askwise.dialogue.acts import Act
from askwise.domain.domain import Domain
from askwise.domain.goals import Goal
from askwise.domain.symbols import ANY, COMPLETE, NONE, fold

MAX_OPENING_CONSTRAINTS = 3
WRONG_BOOKINGS_FORGIVEN = 1


class GoalUser:
    """Succeeds only if the final booking meets the goal and every question was answered about that row.

    After its opening it volunteers nothing but corrections, so an agent gains nothing by chatter.
    """

    VERSION: ClassVar[int] = 1

    def __init__(self, domain: Domain, goal: Goal, rng: Random) -> None:
        self.success: bool | None = None
        self._task, self._constraints, self._questions, self._rng = domain.task, goal.constraints, goal.questions, rng
        self._answers: dict[str, str] = {}
        self._accepted: int | None = None  # the booked row, if the latest booking met the goal
        self._wrong_bookings = 0

    def open(self) -> Act:
        rng, constraints = self._rng, list(self._constraints.items())
        count = min(rng.randint(1, MAX_OPENING_CONSTRAINTS), len(constraints))
        return Act("request", dict(rng.sample(constraints, count)), (rng.choice((self._task.name, *self._questions)),))

    def reply(self, act: Act) -> Act:
        if act.type == "request":
            role = act.request[0]
            if role in self._questions and role not in self._answers:
                return Act("request", {}, (role,))
            return Act("inform", {role: self._constraints.get(role, ANY)})
        if COMPLETE in act.inform:
            return self._on_booking(act)
        if act.type == "inform":
            self._answers.update(act.inform)
            return self._correction(act.inform) or self._move_on()
        if act.type == "thanks":
            self.success = self._accepted is not None and not self._open_questions()
            return Act("closing")
        return Act("not_sure")

    def _on_booking(self, act: Act) -> Act:
        self._answers.update(act.inform)
        task, row = self._task, act.row
        if row is None:
            complaint = self._correction(act.inform) or Act("deny")
        else:
            booked = {
                role: (task.value(row, role) if role in task.match else act.inform.get(role)) or ANY
                for role in self._constraints
            }
            if (correction := self._correction(booked)) is None:
                self._accepted = row
                return self._move_on()
            complaint = correction
        self._accepted = None
        self._wrong_bookings += 1
        if self._wrong_bookings > WRONG_BOOKINGS_FORGIVEN:
            self.success = False
            return Act("closing")
        return complaint

    def _correction(self, stated: dict[str, str]) -> Act | None:
        for role, value in stated.items():
            if role in self._constraints and fold(value) != fold(self._constraints[role]):
                return Act("deny", {role: self._constraints[role]})
        return None

    def _open_questions(self) -> list[str]:
        """Those not answered, and those whose answer is not true of the booked row."""
        row = self._accepted
        return [
            slot
            for slot in self._questions
            if slot not in self._answers
            or (row is not None and fold(self._answers[slot]) != fold(self._task.value(row, slot) or NONE))
        ]

    def _move_on(self) -> Act:
        if questions := self._open_questions():
            return Act("request", {}, (questions[0],))
        return Act("request", {}, (self._task.name,)) if self._accepted is None else Act("thanks")
