"""Which wish a result most likely missed, in a dialogue that had one and failed all the same.

Without such a guess, hindsight shows only the errors that users have corrected, and none that they have overlooked.
"""

from dataclasses import replace
from random import Random

from askwise.dialogue.hindsight import with_likely_words
from askwise.dialogue.replay import replay
from askwise.dialogue.situation import plan_of, search_of
from askwise.dialogue.state import DialogueState
from askwise.dialogue.step import Step
from askwise.dialogue.transcript import Exchange, Transcript
from askwise.domain.symbols import ANY
from askwise.managers.posterior import Posteriors

OTHER_CAUSES = 0.05  # the chance that a dialogue fails although its result is right


def with_likely_fault(step: Step, posteriors: Posteriors, transcript: Transcript, rng: Random) -> Transcript:
    """The goal gets another value for one role, which is drawn by the posterior of the last offer."""
    if transcript.success is not False or not transcript.state.has_result:
        return transcript
    risks = _risks(step, posteriors, transcript)
    (role,) = rng.choices([*risks, None], [*risks.values(), OTHER_CAUSES])
    if role is None:
        return transcript
    state, goal = transcript.state, transcript.goal
    row = state.booking.option if state.booking else state.offer.rows[0]
    taken = ANY, goal.constraints.get(role), row.cells.get(role)
    if not (others := [value for value in step.domain.values_of(role) if value not in taken]):
        return transcript
    goal = replace(goal, constraints=goal.constraints | {role: rng.choice(others)})
    return with_likely_words(step.domain, replace(transcript, goal=goal))


def _risks(step: Step, posteriors: Posteriors, transcript: Transcript) -> dict[str, float]:
    """A chosen option leaves no doubt about its cells, so theirs are those of the offer that it was chosen from."""
    risks: dict[str, float] = {}

    def see(state: DialogueState, exchange: Exchange) -> None:
        if exchange.action.is_offer and (search := search_of(step.domain, state, plan := plan_of(step.domain, state))):
            if state.offer.phase != "chosen":
                risks.clear()
            doubts, gains, *_ = posteriors.of(state, plan, search)
            risks.update({name: max(doubt.wrong, 0) for name, doubt in doubts.items()} | gains)

    replay(transcript, step, see)
    return risks
