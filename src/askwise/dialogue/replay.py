"""Runs a transcript through the step again, so it makes no difference to a learner who produced it."""

from collections.abc import Callable

from askwise.dialogue.state import DialogueState
from askwise.dialogue.step import Step
from askwise.dialogue.transcript import Exchange, Transcript

Watch = Callable[[DialogueState, Exchange], object]


def replay(
    transcript: Transcript, step: Step, before: Watch | None = None, after: Watch | None = None
) -> DialogueState:
    """The last state. `before` and `after` see it each time that the agent is about to speak, and has spoken."""
    state, reply = DialogueState(now=transcript.state.now), transcript.opening
    for exchange in transcript.exchanges:
        step.hear(state, reply.heard, reply.at or state.now)
        if before:
            before(state, exchange)
        step.repeat(state, exchange.action, exchange.acts)
        if after:
            after(state, exchange)
        reply = exchange.user
    if transcript.success is None and not transcript.origin:  # a person's last reply only stands for their leaving
        step.hear(state, reply.heard, state.now)
    return state
