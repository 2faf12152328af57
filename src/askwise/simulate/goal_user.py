"""The user of every domain but the benchmark. Managers are compared against it, so a change needs a new VERSION."""

from collections.abc import Sequence
from random import Random
from typing import ClassVar

from askwise.dialogue.acts import ANOTHER, Act, Meaning
from askwise.dialogue.agent_acts import AboutWishes, AgentAct, Check, Listing, Summary
from askwise.domain.domain import Domain
from askwise.domain.goal import Goal
from askwise.domain.option import Option
from askwise.domain.symbols import ANY, NONE, fold
from askwise.domain.wishes import ANYTHING, Wish, exactly
from askwise.simulate.first_wishes import mistaken_wish, unmet_wish

MAX_WISHES = 3  # that it gives at once
MANY_ROWS, MANY_VALUES = 3, 6  # a list of so many is a long one
CORRECTS_WITHIN = 6  # exchanges, or else at the read-back
_YES, _NO, _CONSENT = (Meaning("yes"),), (Meaning("no"),), (Meaning("yes"), Meaning("consent"))


class GoalUser:
    """Has not seen the table, so it knows of a row only what the agent says. docs/simulation.md has its ways.

    It succeeds only with the row that it agreed to, if that meets its goal and its questions were answered about it.
    """

    VERSION: ClassVar[int] = 3

    def __init__(self, domain: Domain, goal: Goal, rng: Random) -> None:
        self.goal, self.unwanted = goal, False
        self.success: bool | None = None
        self._domain, self._rng, self._habits = domain, rng, domain.spec.simulation.goal_user
        habits, plan = self._habits, domain.goal_plan(goal)
        self._roles, self._task = plan.roles, domain.tasks[plan.task or ""]
        self._today = domain.simulated_now.date()
        self._patience = rng.randint(habits.least_patience, habits.most_patience)
        self._wishes = {role: goal.wish(role) for role in goal.constraints}  # as they are now
        self._reserved = [r for r in self._wishes if domain.roles[r].optional and rng.random() < habits.reserve_rate]
        # It may set out with one wish that no row meets, and with one that it will correct.
        self._unmet = self._begin_with(rng.random() < habits.unmet_rate and unmet_wish(domain, goal, rng))
        self._mistaken = self._begin_with(rng.random() < habits.change_rate and mistaken_wish(domain, goal, rng))
        self._corrects_in = rng.randint(1, CORRECTS_WITHIN)
        self._browses, self._declines = rng.random() < habits.browse_rate, rng.random() < habits.decline_rate
        self._leaves = self._task.books and rng.random() < habits.leave_rate
        self._said: set[str] = set()  # roles that it has given a wish for
        self._confirmed: set[tuple[str, str] | Option] = set()
        self._overlooked: list[str] = []  # roles that were wrong in the latest read-back or found row, unnoticed
        self._answers: dict[str, str] = {}
        self._agreed: Summary | None = None  # the read-back that it has just said yes to
        self._result: Summary | None = None  # the latest booking, or the row that was found
        self._has_left = self._is_result_wanted = False

    def open(self) -> Act:
        roles = [role for role in self._wishes if role not in self._reserved]
        given = self._rng.sample(roles, min(self._rng.randint(1, MAX_WISHES), len(roles)))
        return self._say("request", given, request=(self._domain.booking_slot,))

    def reply(self, acts: Sequence[AgentAct]) -> Act:
        corrections = [role for act in acts[:-1] for role in self._listen(act)]
        self._agreed = None
        reply = self._answer(acts[-1], corrections)
        if self._patience < 0 and self.success is None:
            self.success = False
            return Act("closing")
        return reply

    def _listen(self, act: AgentAct) -> list[str]:
        """Take in what the agent tells. Returns the roles that it has noticed to be wrong."""
        if act.type == "inform":
            self._answers.update(act.inform)
        elif isinstance(act, Summary) and act.type in ("booked", "found"):
            is_agreed = self._agreed is not None and (self._agreed.row, self._agreed.inform) == (act.row, act.inform)
            self._result, self._is_result_wanted = act, (is_agreed or act.type == "found") and self._meets_goal(act)
            self.unwanted |= act.type == "booked" and not self._is_result_wanted
            self._note_row(act)
            if act.type == "found":
                self._overlook(act)
        elif isinstance(act, AboutWishes) and act.type == "noted":
            return [role for role, wish in act.wishes.items() if self._is_wrong(role, wish) and not self._overlooks()]
        elif isinstance(act, AboutWishes) and act.type == "no_match":
            wishes = act.wishes
            if not (wrong := [role for role in self._roles if role in wishes and wishes[role] != self._dated(role)]):
                wrong, self._unmet = self._revert(self._unmet), None
            return wrong
        elif act.type in ("out_of_order", "impossible"):
            return [role for role, value in act.inform.items() if exactly(value) != self._dated(role)]
        return []

    def _answer(self, prompt: AgentAct, corrections: list[str]) -> Act:
        role = prompt.role
        if prompt.type == "thanks":
            wants_nothing = self._has_left and self._result is None
            self.success = wants_nothing or (self._is_result_wanted and not self._open_questions(self._result))
            return Act("closing")
        is_astray = (role not in self._roles) if role else prompt.task not in (None, self._task.name)
        if is_astray and (deciding := [each for each in self._domain.graph.deciding if each in self._roles]):
            return self._object(deciding)
        if role and isinstance(prompt, Check):
            return self._on_verify(role, prompt, corrections)
        if role:
            return self._on_request(role, prompt, corrections)
        if isinstance(prompt, Listing):
            return self._on_offer(prompt, corrections)
        if isinstance(prompt, Summary) and prompt.type == "read_back":
            return self._on_read_back(prompt)
        if prompt.type == "ask_more" and self._result:
            return self._on_result(self._result)
        self._patience -= 1
        if prompt.type == "which_role":
            for position, option in enumerate(prompt.options, 1):
                if self._wish(option).value in prompt.inform.values():
                    return Act("confirm_answer", others=(Meaning("choose", None, str(position)),))
        elif prompt.type == "ask_more":
            return self.open()
        return self._say("inform", corrections) if corrections else Act("deny", others=(*_NO, Meaning("skip")))

    def _on_request(self, role: str, prompt: AgentAct, corrections: list[str]) -> Act:
        if self._browses and not prompt.options and role in self._task.match:
            self._browses = False
            return Act("request", others=(Meaning("help", role),))
        is_needless = role in self._said or role not in self._wishes
        self._patience -= is_needless + (len(prompt.options) >= MANY_VALUES)
        roles = [role, *corrections]
        kept_back = {*self._said, *self._reserved, role}
        unsaid = [each for each in self._wishes if each not in kept_back]
        if unsaid and self._rng.random() < self._habits.over_answer_rate:
            roles.append(self._rng.choice(unsaid))
        return self._say("inform", roles + self._second_thoughts(role))

    def _on_verify(self, role: str, prompt: Check, corrections: list[str]) -> Act:
        if prompt.wish == self._wish(role):
            self._patience -= (role, prompt.inform[role]) in self._confirmed
            self._confirmed.add((role, prompt.inform[role]))
            return self._say("confirm_answer", corrections + self._second_thoughts(role), _YES)
        return self._object([role] * (self._rng.random() < self._habits.correction_rate) + corrections)

    def _on_offer(self, offer: Listing, corrections: list[str]) -> Act:
        """It takes the agent to have heard the wishes that it gave, but knows nothing of what the list leaves out."""
        self._patience -= len(offer.rows) >= MANY_ROWS
        shown = [role for role in self._wishes if role in offer.slots or role in offer.inform]
        faults = [[role for role in shown if not self._fits(row, role)] for row in offer.rows]
        unseen = [
            role for role in self._wishes if role in self._task.match and not (role in shown or role in self._said)
        ]
        if (
            missing := [role for role in corrections if role not in shown]
            or unseen[:MAX_WISHES]
            or min(faults, key=len)[:1]
        ):
            self._patience -= 1
            return self._say("inform", missing)
        if self._declines and offer.count < offer.total:
            self._declines = False
            self._patience -= 1
            return Act(ANOTHER, others=(Meaning(ANOTHER),))
        position = self._rng.choice([position for position, fault in enumerate(faults, 1) if not fault])
        return Act("confirm_answer", others=_YES if len(faults) == 1 else (Meaning("choose", None, str(position)),))

    def _on_read_back(self, prompt: Summary) -> Act:
        if faults := self._overlook(prompt):
            return self._object(faults[:MAX_WISHES])
        if corrected := self._correct_itself():
            return self._say("deny", corrected, _NO)
        self._patience -= prompt.row in self._confirmed
        self._note_row(prompt)
        rng, questions = self._rng, self._open_questions(prompt)[:1]
        if questions and (self._leaves or rng.random() < self._habits.ask_first_rate):
            return Act("request", {}, questions)
        if self._leaves:
            self._has_left = True
            return Act("closing", others=(Meaning("bye"),))
        self._confirmed.add(prompt.row)
        self._agreed = prompt
        return Act("confirm_answer", {}, questions * (rng.random() < self._habits.ask_with_yes_rate), others=_CONSENT)

    def _on_result(self, result: Summary) -> Act:
        if faults := [role for role in self._faults(result) if role not in self._overlooked]:
            self._patience -= 1
            return self._say("inform", faults[:MAX_WISHES])
        if corrected := self._correct_itself():
            return self._say("inform", corrected)
        if questions := self._open_questions(result):
            return Act("request", {}, questions[:1])
        return Act("thanks", others=(Meaning("thanks"),))

    def _faults(self, act: Summary) -> list[str]:
        """The roles in which a row, as it was read out, is not as wished or not known to be."""
        if act.task != self._task.name:
            return self._domain.graph.deciding
        match, row = self._task.match, act.row
        unmet = [role for role in self._wishes if role in match and not (role in act.slots and self._fits(row, role))]
        own = [role for role in self._roles if role not in match]
        return unmet + [role for role in own if act.inform.get(role, ANY) != self._dated(role).value]

    def _overlook(self, act: Summary) -> list[str]:
        """Returns the faults that it notices. It misses no other task, nor a wish that it has yet to give."""
        faults = self._faults(act)
        errors = [role for role in faults if role in self._said or role not in self._wishes]
        self._overlooked = [role for role in errors if act.task == self._task.name and self._overlooks()]
        return [role for role in faults if role not in self._overlooked]

    def _is_wrong(self, role: str, echoed: Wish) -> bool:
        is_as_said = echoed == self._wishes.get(role)
        return not is_as_said and role in self._roles and echoed._replace(refused=()) != self._dated(role)

    def _overlooks(self) -> bool:
        return self._rng.random() < self._habits.overlook_rate

    def _meets_goal(self, act: Summary) -> bool:
        """In truth, whatever was said of it."""
        domain, constraints = self._domain, self._domain.resolved_values(self.goal.constraints, self._today)
        return act.task == self._task.name and all(
            role not in constraints
            or domain.meets(act.row, role, domain.resolved(role, self.goal.wish(role), self._today))
            if role in self._task.match
            else act.values.get(role, ANY) == constraints.get(role, ANY)
            for role in self._roles
        )

    def _open_questions(self, act: Summary | None) -> tuple[str, ...]:
        """The questions that are not answered, and those whose answer is not true of the act's row."""
        cells = act.row.cells if act else {}
        return tuple(s for s in self.goal.questions if fold(self._answers.get(s, "")) != fold(cells.get(s, NONE)))

    def _note_row(self, act: Summary) -> None:
        for slot in self.goal.questions if act.task == self._task.name else ():
            if slot in act.slots:
                self._answers[slot] = act.row.cells.get(slot, NONE)

    def _second_thoughts(self, besides: str) -> list[str]:
        self._corrects_in -= 1
        is_due = self._corrects_in <= 0 and self._mistaken in self._said and self._mistaken != besides
        return self._correct_itself() if is_due else []

    def _correct_itself(self) -> list[str]:
        corrected, self._mistaken = self._revert(self._mistaken), None
        return corrected

    def _begin_with(self, first: tuple[str, str] | bool | None) -> str | None:
        """Put another value in place of the goal's, unless the role has one already. Returns the role."""
        if not isinstance(first, tuple) or self._wishes[first[0]] != self.goal.wish(first[0]):
            return None
        self._wishes[first[0]] = exactly(first[1])
        return first[0]

    def _revert(self, role: str | None) -> list[str]:
        if role is None:
            return []
        self._wishes[role] = self.goal.wish(role)
        return [role]

    def _object(self, roles: list[str]) -> Act:
        self._patience -= 1
        return self._say("deny", roles, _NO)

    def _say(self, type: str, roles: list[str], others: tuple[Meaning, ...] = (), request: tuple[str, ...] = ()) -> Act:
        act = Act(type, {}, request, others=others)
        for role in roles:
            wish = self._wish(role)
            act.inform[role] = wish.lead or ANY
            if wish.bounds:
                act.wishes = (act.wishes or {}) | {role: wish}
        self._said.update(roles)
        return act

    def _wish(self, role: str) -> Wish:
        return self._wishes.get(role, ANYTHING)

    def _dated(self, role: str) -> Wish:
        """The wish as the agent holds it. The user says "Friday", and knows which date that is."""
        return self._domain.resolved(role, self._wish(role), self._today)

    def _fits(self, row: Option, role: str) -> bool:
        wish = self._wish(role)
        return row.cells.get(role, "") == wish.value or self._domain.meets(row, role, self._dated(role))
