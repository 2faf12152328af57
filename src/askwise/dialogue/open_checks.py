"""Holds back a refusal or alternatives that may have been meant otherwise, and lets go of a check that is ignored."""

from dataclasses import replace

from askwise.dialogue.agent_acts import Check
from askwise.dialogue.frames import SURE
from askwise.dialogue.meanings import paired_slots, with_alternatives, without_alternatives
from askwise.dialogue.tracker import Tracker
from askwise.dialogue.user_turn import UserTurn
from askwise.domain.domain import Domain
from askwise.domain.wishes import Wish


class OpenChecks:
    """An unsure wish for one role is evidence, which the tracker keeps. What is held here is no role's evidence."""

    def __init__(self, domain: Domain, tracker: Tracker) -> None:
        self._domain, self._tracker = domain, tracker

    def hear(self, turn: UserTurn) -> None:
        """Before the turn's values: its act loses what has to be checked, and gains what the user has confirmed."""
        for check in turn.state.held:
            self._hear_answer(turn, check)
        if turn.act.alternatives:
            self._hold_alternatives(turn)
        for slot in dict(turn.act.refuse):
            if slot in turn.act.doubted and slot not in self._domain.open_types:
                self._hold_refusal(turn, slot)

    def count_ignored(self, turn: UserTurn, check: Check) -> None:
        """After the whole turn. If the user goes on to something else, the check is put once more and no oftener.

        To ask a question is not to go on.
        """
        state, slot = turn.state, check.role or ""
        if (role := state.roles.get(slot)) is None:
            return
        if check not in state.held and not (role.is_unsure and slot not in turn.act.inform):
            role.was_ignored = False
        elif (turn.progress or turn.dealt_with) and (turn.act.inform or not (turn.act.request or turn.asides)):
            if role.was_ignored:
                state.held = tuple(each for each in state.held if each.role != slot)
                if role.is_unsure:
                    self._tracker.let_go(turn, slot)
                turn.dealt_with = True
            role.was_ignored = not role.was_ignored

    def _hear_answer(self, turn: UserTurn, check: Check) -> None:
        """A yes to a wish also counts for the refusal that came with it. Other words about the role end the check."""
        state, act, prompt = turn.state, turn.act, turn.prompt
        refusals = tuple((check.role or "", value) for value in check.wish.refused)
        is_asked = prompt == check or (bool(refusals) and isinstance(prompt, Check) and prompt.role == check.role)
        said = {(slot, self._tracker.as_refused(state, slot, value)) for slot, value in act.refuse}
        is_repeated = said.issuperset(refusals) if refusals else act.alternatives == check.alternatives
        is_replaced = not {check.role, *paired_slots(check.alternatives)}.isdisjoint((*act.inform, *dict(act.refuse)))
        if is_repeated or (is_asked and turn.yes and act.type_confidence > 0.5):
            doubted = tuple(slot for slot in act.doubted if slot != check.role or slot in act.inform)
            turn.act = replace(act, refuse=(*refusals, *act.refuse), doubted=doubted)
            if check.alternatives and (is_repeated or not is_replaced):
                turn.act = with_alternatives(without_alternatives(turn.act), check.alternatives)
        elif not is_replaced and not (prompt == check and (turn.yes or turn.no or "skip" in turn.kinds)):
            return
        state.held = tuple(each for each in state.held if each != check)
        turn.advance()
        if prompt == check:
            turn.hear_instead(turn.act)

    def _hold_alternatives(self, turn: UserTurn) -> None:
        """A concept policy can verify only one role, so a recogniser's doubt about them is checked here too."""
        act, slots = turn.act, paired_slots(turn.act.alternatives)
        if any(slot in act.doubted or (act.confidence or {}).get(slot, 1) < SURE for slot in slots):
            turn.act = without_alternatives(act)
            self._hold(turn, Check("confirm_question", slots[0], alternatives=act.alternatives))

    def _hold_refusal(self, turn: UserTurn, slot: str) -> None:
        act = turn.act
        values = [self._tracker.as_refused(turn.state, slot, value) for name, value in act.refuse if name == slot]
        turn.act = replace(act, refuse=tuple(each for each in act.refuse if each[0] != slot))
        self._hold(turn, Check("confirm_question", slot, Wish(refused=tuple(dict.fromkeys(values)))))

    def _hold(self, turn: UserTurn, check: Check) -> None:
        turn.state.held += (check,)
        turn.advance()
