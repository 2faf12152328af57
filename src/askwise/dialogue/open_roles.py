"""Roles of an open type. Once a caller has begun on one, the step sees it through, whatever the manager."""

from askwise.confirm import MAX_EXCHANGES, Observation, count_exchanges
from askwise.confirm.capture import Capture
from askwise.dialogue.acts import Act
from askwise.dialogue.confirmation import ANSWERS
from askwise.dialogue.hearing import Hearing
from askwise.dialogue.situation import plan_of
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.dialogue.tracker import Tracker
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, YES
from askwise.domain.wishes import ANYTHING, OPEN, exactly
from askwise.english.dictation import DICTATION, wording


def capture_of(domain: Domain, role: str) -> Capture:
    return Capture(domain.open_types[role], DICTATION)


def evidence_of(domain: Domain, state: DialogueState, role: str) -> list[Observation]:
    """A value that was taken over from a booking has none of its own, but it was once agreed to."""
    record = state.roles.get(role, NO_ROLE)
    if record.evidence or not (value := record.wish.single):
        return record.evidence
    return [Observation(domain.open_types[role].characters(value), unprompted=True), Observation(YES, 1, value)]


class OpenRoles:
    def __init__(self, domain: Domain, tracker: Tracker) -> None:
        self._domain, self._tracker = domain, tracker

    def hear(self, turn: Hearing) -> None:
        for role in self._domain.open_types:
            if role in turn.act.inform or role == turn.prompt.role:
                self._hear(turn, role)

    def prompt(self, state: DialogueState) -> Act | None:
        """For the first role that is under way."""
        for name in plan_of(self._domain, state).roles if self._domain.open_types else ():
            role = state.roles.get(name, NO_ROLE)
            if name in self._domain.open_types and role.evidence and role.wish.value is None:
                decision = capture_of(self._domain, name).decide(role.evidence)
                if decision.action == "verify":
                    return Act("confirm_question", {name: decision.value or ""})
                label = self._domain.roles[name].label or name.replace("_", " ")
                question = wording.ask(label, self._domain.open_types[name], decision.retry)
                return Act("request", {}, (name,), message=question)
        return None

    def _hear(self, turn: Hearing, role: str) -> None:
        act, is_asked, words = turn.act, role == turn.prompt.role, turn.act.inform.get(role)
        verifying = turn.prompt.inform.get(role) if is_asked else None
        declines = is_asked and words is None and ("skip" in turn.kinds or (turn.no and verifying is None))
        if words == ANY or declines:
            self._do_without(turn, role)
            return
        hypotheses = [(words, (act.confidence or {}).get(role, 1)), *(act.runners or {}).get(role, ())] if words else []
        answer = ANSWERS.get(act.type) if verifying else None
        reply = Observation(answer, act.type_confidence, verifying, unprompted=not is_asked)
        capture, evidence = capture_of(self._domain, role), evidence_of(self._domain, turn.state, role)
        if not (heard := [each for each in capture.observe(evidence, hypotheses, reply) if each.heard]):
            return
        record = turn.state.role(role)
        is_new = record.wish.value is not None and not is_asked
        record.evidence, record.given = [*evidence[-2:], *heard] if is_new else [*evidence, *heard], turn.state.turns
        decision = capture.decide(record.evidence)
        turn.advance()
        if decision.action == "submit" and decision.value:
            self._tracker.commit(turn, role, exactly(decision.value))
        elif count_exchanges(record.evidence) >= MAX_EXCHANGES:
            self._give_up(turn, role)
        elif record.wish != OPEN:
            record.wish = OPEN
            turn.changed.append(role)

    def _do_without(self, turn: Hearing, role: str) -> None:
        """To drop a change to a booking is left to the offers."""
        if turn.state.booking and role in turn.state.booking.values and "skip" in turn.kinds:
            return
        if self._domain.roles[role].optional:
            self._tracker.forget(turn, role)
            self._tracker.commit(turn, role, ANYTHING)
            turn.advance()
        else:
            turn.told.append(Act("needs_one", {}, (role,)))

    def _give_up(self, turn: Hearing, role: str) -> None:
        self._tracker.forget(turn, role)
        if self._domain.roles[role].optional:
            self._tracker.commit(turn, role, ANYTHING)
            turn.told.append(Act("left_out", {}, (role,)))
        else:
            turn.ask(Act("closing"))
