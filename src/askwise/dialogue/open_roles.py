"""Hears the values that are in no list, such as a phone number. They are dictated, in parts and with corrections."""

from askwise.confirm import MAX_EXCHANGES, Observation, count_exchanges
from askwise.dialogue.agent_acts import PASS_ON, AboutSlot, Remark
from askwise.dialogue.confirmation import ANSWERS, Doubts
from askwise.dialogue.frames import take_up
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.dialogue.tracker import Tracker
from askwise.dialogue.user_turn import UserTurn
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, YES
from askwise.domain.wishes import ANYTHING


def evidence_of(domain: Domain, state: DialogueState, role: str) -> list[Observation]:
    """A value that was taken over from a booking has no evidence of its own, but it was once agreed to."""
    record = state.roles.get(role, NO_ROLE)
    if record.evidence or not (value := record.wish.single):
        return record.evidence
    return [Observation(domain.open_types[role].characters(value), unprompted=True), Observation(YES, 1, value)]


class OpenRoles:
    def __init__(self, domain: Domain, doubts: Doubts, tracker: Tracker) -> None:
        self._domain, self._captures, self._tracker = domain, doubts.captures, tracker

    def hear(self, turn: UserTurn) -> None:
        for role in self._captures:
            if role in turn.act.inform or role == turn.prompt.role:
                self._hear(turn, role)

    def _hear(self, turn: UserTurn, role: str) -> None:
        act, is_asked, words = turn.act, role == turn.prompt.role, turn.act.inform.get(role)
        verifying = turn.prompt.inform.get(role) if is_asked else None
        declines = is_asked and words is None and ("skip" in turn.kinds or (turn.no and verifying is None))
        if words == ANY or declines:
            self._do_without(turn, role)
            return
        hypotheses = [(words, (act.confidence or {}).get(role, 1)), *(act.runners or {}).get(role, ())] if words else []
        answer = ANSWERS.get(act.type) if verifying else None
        reply = Observation(answer, act.type_confidence, verifying, unprompted=not is_asked)
        evidence = evidence_of(self._domain, turn.state, role)
        if not (heard := [each for each in self._captures[role].observe(evidence, hypotheses, reply) if each.heard]):
            return
        record = turn.state.role(role)
        had_value = record.wish.value is not None
        record.evidence = [*evidence[-2:], *heard] if had_value and not is_asked else [*evidence, *heard]
        record.given = turn.state.turns
        turn.advance()
        self._tracker.decide(turn, role)
        if record.pending and count_exchanges(record.evidence) >= MAX_EXCHANGES:
            self._give_up(turn, role)
        elif record.pending and had_value:
            turn.changed.append(role)

    def _do_without(self, turn: UserTurn, role: str) -> None:
        """To drop a change to a booking is left to the offers, unless this value was all that was to change."""
        booking = turn.state.booking
        if booking and role in booking.values and "skip" in turn.kinds:
            if turn.state.offer.phase == "booked":
                take_up(turn.state, booking)
                turn.tell(Remark("stands"))
                turn.advance()
            return
        if self._domain.roles[role].optional:
            self._tracker.forget(turn, role)
            self._tracker.commit(turn, role, ANYTHING)
            turn.advance()
        else:
            turn.tell(AboutSlot("needs_one", role))

    def _give_up(self, turn: UserTurn, role: str) -> None:
        self._tracker.forget(turn, role)
        if self._domain.roles[role].optional:
            self._tracker.commit(turn, role, ANYTHING)
            turn.tell(AboutSlot("left_out", role))
        else:
            turn.ask(PASS_ON)
