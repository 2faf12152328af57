"""What a learner has to beat: managers with its view and its mask, that learn nothing or one number."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from askwise.dialogue.acts import CLOSE, OFFER, Action
from askwise.dialogue.situation import plan_of, search_of
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.managers.task_view import TaskView


@dataclass
class RandomManager:
    """Any allowed action is as likely as another. The draw is a hash of the state, since a manager keeps nothing."""

    view: TaskView
    seed: int

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        return list(map(self._choose, states))

    def _choose(self, state: DialogueState) -> Action:
        allowed = self.view.allowed(state)
        draw = zlib.crc32(repr((self.seed, state.turns, state.known, state.user_act)).encode())
        return allowed[draw * len(allowed) >> 32]


@dataclass
class EntropyManager:
    """Asks for what is required, and for another role only if the matching rows differ in it by over `bits`.

    It offers as soon as it may, and so leaves a likely value for the read-back to check.
    """

    view: TaskView
    bits: float

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        return list(map(self._choose, states))

    def _choose(self, state: DialogueState) -> Action:
        allowed, domain = self.view.allowed(state), self.view.domain
        if len(allowed) == 1 or (state.booked and CLOSE in allowed):
            return allowed[-1]
        search = search_of(domain, state, plan_of(domain, state))
        spreads, columns = (search.spreads(), search.task.match) if search else ({}, {})

        def worth(action: Action) -> float:
            name = action.slot or ""
            role, is_required = state.roles.get(name, NO_ROLE), name in domain.roles and not domain.roles[name].optional
            if OFFER not in allowed and (role.pending or is_required):
                return math.inf
            if role.pending or (role.asked and not is_required):
                return -math.inf
            return spreads.get(name, 0) if name in columns else math.inf

        questions = [action for action in allowed if action.type in ("request", "confirm_question")]
        if questions and worth(best := max(questions, key=worth)) > self.bits:
            return best
        return next((action for action in allowed if action not in questions), allowed[0])
