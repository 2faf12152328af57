"""A goal user who has come for two tasks, and turns to the second when the first is done."""

from collections.abc import Sequence
from typing import ClassVar

from askwise.dialogue.acts import Act
from askwise.dialogue.agent_acts import GOODBYE, AgentAct
from askwise.domain.domain import Domain
from askwise.simulate.user import User


class TwoTaskUser:
    """It succeeds only if it would have succeeded in each task by itself."""

    VERSION: ClassVar[int] = 1

    def __init__(self, domain: Domain, first: User, second: User) -> None:
        self.goal, self.unwanted, self._first, self._second, self._user = first.goal, False, first, second, first
        self.success: bool | None = None
        way = domain.goal_plan(second.goal).roles
        self._naming = {
            role: value
            for role, value in second.goal.constraints.items()
            if role in domain.graph.deciding and role in way
        }

    def open(self) -> Act:
        return self._first.open()

    def reply(self, acts: Sequence[AgentAct]) -> Act:
        reply = self._user.reply(acts)
        self.unwanted = self._first.unwanted or self._second.unwanted
        if self._user is self._first and reply.type in ("thanks", "closing") and self._first.success is None:
            self._first.reply([GOODBYE])  # for its verdict. In place of leaving, it goes on.
            if self._first.success:
                self._user, opening = self._second, self._second.open()
                return Act(opening.type, self._naming | opening.inform, opening.request, wishes=opening.wishes)
        self.success = self._user.success and self._user is self._second
        return reply
