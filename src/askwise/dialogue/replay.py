"""Runs a transcript through the step again, so it makes no difference to a learner who produced it."""

from collections.abc import Callable, Mapping

from askwise.dialogue.acts import Act
from askwise.dialogue.bookings import Bookings, Outcome
from askwise.dialogue.situation import cells_of
from askwise.dialogue.state import UNLISTED, Booking, DialogueState, Operation
from askwise.dialogue.step import Step
from askwise.dialogue.transcript import Exchange, Transcript
from askwise.domain.domain import Domain

Watch = Callable[[DialogueState, Exchange], object]


class _Recorded(Bookings):
    """Answers as the agent's words in that turn show that it was answered."""

    def __init__(self, domain: Domain, can_find: bool) -> None:
        self._domain, self.can_find, self.told = domain, can_find, dict[str, Act]()

    def perform(self, operation: Operation) -> Outcome:
        is_refused = "unavailable" in self.told or "not_cancelled" in self.told
        reference = self.told["booked"].reference if "booked" in self.told else ""
        return Outcome("unknown" if "unknown" in self.told else "refused" if is_refused else "done", reference)

    def find(self, reference: str, details: Mapping[str, str]) -> list[Booking]:
        return [located_booking(self._domain, self.told["located"])] if "located" in self.told else []


def located_booking(domain: Domain, act: Act) -> Booking:
    """The one that the agent has said it found."""
    task = domain.tasks[act.task or ""]
    cells = {task.spoken[slot]: cell for slot, cell in cells_of(domain, act).items() if slot in task.spoken}
    return Booking(task.name, UNLISTED, act.inform, {**cells}, act.reference)


def replay(
    transcript: Transcript, step: Step, before: Watch | None = None, after: Watch | None = None
) -> DialogueState:
    """The last state. `before` and `after` see it each time that the agent is about to speak, and has spoken."""
    state, reply = DialogueState(now=transcript.state.now), transcript.opening
    bookings = _Recorded(step.domain, transcript.has_lookup)
    for exchange in transcript.exchanges:
        bookings.told = {act.type: act for act in exchange.told}
        step.hear(state, reply.heard, reply.at or state.now, bookings)
        if before:
            before(state, exchange)
        step.repeat(state, exchange.action, exchange.acts)
        if after:
            after(state, exchange)
        reply = exchange.user
    if transcript.success is None and not transcript.origin:  # a person's last reply only stands for their leaving
        step.hear(state, reply.heard, state.now)
    return state
