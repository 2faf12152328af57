"""Keeps the pairs of "Monday at 4 or Wednesday at 10".

Each role has the loosest wish that covers them, and the frame's `alternatives` keep other rows out of the inventory.
"""

from askwise.dialogue.agent_acts import AboutWishes, EitherOr
from askwise.dialogue.meanings import paired_slots
from askwise.dialogue.situation import search_of
from askwise.dialogue.state import NO_OFFER, DialogueState
from askwise.dialogue.tracker import Tracker
from askwise.dialogue.user_turn import UserTurn
from askwise.domain.domain import Domain
from askwise.domain.wishes import Alternative, Wish


class Alternatives:
    def __init__(self, domain: Domain, tracker: Tracker) -> None:
        self._domain, self._tracker = domain, tracker

    def hear(self, turn: UserTurn) -> None:
        """After the turn's values. As soon as fewer than two alternatives are open, the roles' own wishes say all."""
        state, act = turn.state, turn.act
        given = self._as_wishes(turn) if act.alternatives else state.alternatives
        state.alternatives = ()
        if act.alternatives:
            state.offer = NO_OFFER
        elif self._is_given_up(turn, paired_slots(given)):
            return
        fitting = [each for each in given if self._fits(state, each)]
        available = [each for each in fitting if self._has_rows(state, each)]
        if len(available) > 1:
            state.alternatives = tuple(fitting)
            if act.alternatives:
                turn.tell(EitherOr("either_or", state.alternatives))
        elif fitting:
            taken = (available or fitting)[0]
            if not available:  # the first is left to the offer, which names the nearest rows
                turn.tell(*(AboutWishes("no_match", self._wishes(state, each)) for each in fitting[1:]))
            for slot, wish in taken:
                if state.role(slot).wish.single is None and self._tracker.can_take(slot, wish):
                    self._tracker.commit(turn, slot, wish)

    def _as_wishes(self, turn: UserTurn) -> tuple[Alternative, ...]:
        """The turn's alternatives in the domain's spelling and with calendar dates. An invalid one is left out."""
        state, found = turn.state, []
        for alternative in turn.act.alternatives:
            spelled = {slot: self._tracker.spelled(state, slot, wish) for slot, wish in alternative}
            if None not in spelled.values():
                today = state.now.date()
                found.append(tuple((s, self._domain.resolved(s, wish, today)) for s, wish in spelled.items() if wish))
        return tuple(found)

    def _is_given_up(self, turn: UserTurn, slots: tuple[str, ...]) -> bool:
        """One value chooses among the alternatives. A range, "any time" or "later" takes their place."""
        act = turn.act
        is_widened = any(slot in slots and act.wish(slot).single is None for slot in act.inform)
        return is_widened or any(each.kind in ("revise", "wrong") and each.slot in slots for each in act.others)

    def _fits(self, state: DialogueState, alternative: Alternative) -> bool:
        """Whether nothing that the user has wished for or refused since rules it out."""
        for slot, wish in alternative:
            own, scale, today = state.role(slot).wish, self._domain.scales.get(slot), state.now.date()
            if own.single and not wish.allows(own.single, scale, today):
                return False
            if wish.single and not own.allows(wish.single, scale, today):
                return False
        return True

    def _has_rows(self, state: DialogueState, alternative: Alternative) -> bool:
        search = search_of(self._domain, state)
        return search is None or search.inventory.search(tuple(self._wishes(state, alternative).items())).count > 0

    def _wishes(self, state: DialogueState, alternative: Alternative) -> dict[str, Wish]:
        """All that would be searched for, if the user had given this alternative alone."""
        search = search_of(self._domain, state)
        assert search
        wishes = dict(search.wishes)
        for slot, wish in alternative:
            if slot in search.task.spoken and (own := state.role(slot).wish).single is None:
                wishes[slot] = wish._replace(refused=own.refused)
        return wishes
