"""The benchmark's step performs any action, so its views have masks of their own, against the pointless ones."""

from askwise.dialogue.acts import OFFER, Action
from askwise.dialogue.confirmation import MAX_PROMPTS, is_acceptable
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.domain.domain import Domain
from askwise.domain.graph import Plan
from askwise.managers.bayes import BayesianRule
from askwise.managers.flat_view import FlatView
from askwise.managers.posterior import Posteriors
from askwise.managers.task_view import TaskView

BOOKING, CLOSING = -3, -2  # places among the actions


class BenchmarkFlatView(FlatView):
    def mask(self, state: DialogueState) -> bytearray:
        """Rules out asking what is known, and booking too early or again."""
        allowed, known = bytearray(b"\1" * len(self.actions)), state.known
        for role in known.keys() & self._domain.roles.keys():
            allowed[self.index[Action("request", role)]] = 0
        if state.booked or any(name not in known and not role.optional for name, role in self._domain.roles.items()):
            allowed[self.index[OFFER]] = 0
        return allowed


class BenchmarkTaskView(TaskView):
    def __init__(
        self, domain: Domain, posteriors: Posteriors | None = None, adviser: BayesianRule | None = None
    ) -> None:
        super().__init__(domain, posteriors, adviser)
        self._answerable, self._is_noisy = set(domain.answerable), domain.spec.simulation.channel.noisy
        self._required = {name for name, role in domain.roles.items() if not role.optional}

    def _mask(self, state: DialogueState, plan: Plan, rows: int) -> bytearray:
        """Rules out asking what is known, answering what nobody asked, booking in vain, and closing with work to do.

        Under noise a known role may be asked once more, if a booking was refused or nothing matches.
        """
        if state.allowed:  # in a chat
            return super()._mask(state, plan, rows)
        allowed, place, roles = bytearray(len(self.actions)), self.place, state.roles
        may_repeat = self._is_noisy and (state.verdicts[-1:] == [False] or not rows)
        is_ready, has_required = bool(roles), False
        for name in plan.roles:
            role = roles.get(name, NO_ROLE)
            if role.wish.value is not None:
                allowed[place[name]] = may_repeat and role.asked < 2
            elif role.pending:
                allowed[place[name]] = role.asked < MAX_PROMPTS
                is_ready &= name not in self._required or is_acceptable(role.pending)
            elif name in self._required:  # all have to be asked, so only the first is allowed
                allowed[place[name]] = not has_required and role.asked < MAX_PROMPTS
                is_ready, has_required = False, True
            else:
                allowed[place[name]] = not (name in state.wanted or name in state.told) and role.asked < MAX_PROMPTS
        questions = [slot for slot in state.wanted if slot in self._answerable]
        for slot in questions if rows else ():
            allowed[len(self.slots) + place[slot]] = 1
        allowed[BOOKING] = bool(rows) and is_ready and not state.booked
        is_done = state.booked and not questions
        allowed[CLOSING] = is_done or not rows or not any(allowed)
        return allowed
