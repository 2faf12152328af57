"""Runs a transcript through the step again, so it makes no difference to a learner who produced it."""

from collections.abc import Callable, Sequence

from askwise.dialogue.agent_acts import AgentAct, Summary, has_type
from askwise.dialogue.state import Booking, DialogueState
from askwise.dialogue.step import Step
from askwise.dialogue.transcript import Exchange, Transcript
from askwise.dialogue.world import Facts, Outcome

Watch = Callable[[DialogueState, Exchange], object]


def replay(
    transcript: Transcript, step: Step, before: Watch | None = None, after: Watch | None = None
) -> DialogueState:
    """The last state. `before` and `after` see it each time that the agent is about to speak, and has spoken."""
    state, reply = DialogueState(now=transcript.state.now), transcript.opening
    facts = Facts(state.now, can_find=transcript.has_lookup)
    for exchange in transcript.exchanges:
        facts = facts._replace(now=reply.at) if reply.at else facts
        facts = facts._replace(can_hand_off=not has_type(exchange.told, "nobody"))
        if (turn := step.hear_act(state, reply.heard, facts)).request:
            step.report(turn, _recorded_outcome(exchange.told))
        if before:
            before(state, exchange)
        step.repeat(state, exchange.action, exchange.acts)
        if after:
            after(state, exchange)
        reply = exchange.user
    if transcript.success is None and not transcript.origin:  # a person's last reply only stands for their leaving
        if (turn := step.hear_act(state, reply.heard, facts)).request:
            step.report(turn, Outcome("done"))
    return state


def _recorded_outcome(told: Sequence[AgentAct]) -> Outcome:
    """How a request came out, as the agent's words in that turn show."""
    if has_type(told, "unknown"):
        return Outcome("unknown")
    if has_type(told, "unavailable", "not_changed", "not_cancelled", "not_found"):
        return Outcome("refused")
    for act in told:
        if isinstance(act, Summary) and act.type in ("booked", "located"):
            return Outcome("done", act.reference, found=Booking(act.row, act.values, act.reference, act.notes))
    return Outcome("failed" if has_type(told, "cannot_search") else "done")
