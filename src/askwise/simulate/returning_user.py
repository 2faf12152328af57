"""A goal user who has a booking already, and calls to cancel it or to move it to the row of their goal."""

from collections.abc import Sequence
from random import Random
from typing import ClassVar

from askwise.dialogue.acts import Act, Meaning
from askwise.dialogue.agent_acts import AgentAct
from askwise.dialogue.state import Booking
from askwise.domain.domain import Domain
from askwise.simulate.user import User

MAX_ANSWERS = 8  # before the booking is found, or it hangs up
_CONSENT = Meaning("yes"), Meaning("consent")


def draw_errand(domain: Domain, rng: Random) -> str | None:
    habits = domain.spec.simulation.goal_user
    rates = habits.cancel_rate, habits.move_rate
    return rng.choices(("cancel", "move", None), (*rates, max(1 - sum(rates), 0)))[0]


class ReturningUser:
    """The loop finds its `booking` for it. A move succeeds as a booking does, if it replaces the old one."""

    VERSION: ClassVar[int] = 1

    def __init__(self, domain: Domain, user: User, errand: str, rng: Random) -> None:
        self.goal, self.unwanted, self._user, self._errand = user.goal, False, user, errand
        self.success: bool | None = None
        task, constraints = domain.tasks[domain.goal_plan(user.goal).task or ""], user.goal.constraints
        today = domain.simulated_now.date()
        values = domain.resolved_values({r: value for r, value in constraints.items() if r not in task.match}, today)
        inventory = domain.inventories[task.name].at(domain.simulated_now, demand=task.demand(values))
        wishes = [
            (role, domain.resolved(role, user.goal.wish(role), today)) for role in constraints if role in task.match
        ]
        everything, wanted = inventory.search(()), inventory.search(tuple(wishes))
        row = rng.choice(sorted({*everything.rows.tolist()} - {*wanted.rows[:1].tolist()}) or [0])
        self.booking = Booking(everything.catalogue.option(row), values, str(rng.randrange(10**7, 10**8)))
        self._known, self._heard_of, self._answers = self.booking.option.cells | values, set[str](), 0

    def open(self) -> Act:
        return Act("inform", others=(Meaning(self._errand),))

    def reply(self, acts: Sequence[AgentAct]) -> Act:
        self._heard_of |= {act.type for act in acts}
        prompt = acts[-1]
        if self._errand == "move" and "located" in self._heard_of:
            reply = self._user.reply(acts)
            self.success, self.unwanted = self._user.success, self._user.unwanted
            if self.success and ("booked" in self._heard_of) != ("changed" in self._heard_of):
                self.success = False
            return reply
        self._answers += 1
        if prompt.type == "thanks" or self._answers > MAX_ANSWERS:
            self.success = self._errand == "cancel" and "cancelled" in self._heard_of
            return Act("closing")
        if prompt.type == "ask_reference":
            return Act("inform", others=(Meaning("reference", None, self.booking.reference),))
        if prompt.type == "ask_detail" and prompt.request[0] in self._known:
            return Act("inform", {prompt.request[0]: self._known[prompt.request[0]]})
        if prompt.type == "confirm_cancel":
            return Act("confirm_answer", others=_CONSENT)
        return Act("thanks", others=(Meaning("thanks"),)) if "cancelled" in self._heard_of else self.open()
