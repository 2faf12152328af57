"""Task completion and concept precision, as in Tables 1 and 2 of Varges et al."""

from collections import Counter
from typing import Any, NamedTuple

from askwise.dialogue.situation import plan_of
from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, fold

ALL = "all"


class Mention(NamedTuple):
    """Whether a role's value was right when first heard, and as finally committed. None if there was no such value."""

    concept: str
    first: bool | None
    final: bool | None


def concluded(transcript: Transcript) -> bool:
    """The dialogue came as far as one row, read back or found, whether or not that was right."""
    return any(act.row is not None for exchange in transcript.exchanges for act in exchange.acts)


def mentions(domain: Domain, transcript: Transcript) -> dict[str, Mention]:
    """For the roles on the user's way through the graph, and any others that the agent's own way has values for."""
    goal, state = transcript.goal, transcript.state
    task = domain.goal_plan(goal).task
    frame = next((each for each in reversed(state.frames) if plan_of(domain, each).task == task), state)
    known = {name: role.wish.lead for name, role in frame.roles.items() if role.wish.lead is not None}
    first: dict[str, bool] = {}
    asked = [None, *(exchange.agent.role for exchange in transcript.exchanges)]
    for prompt, reply in zip(asked, transcript.replies(), strict=True):
        for slot, value in reply.heard.inform.items():
            role = slot
            if slot not in domain.roles:  # understanding without context names only the concept
                meant = [each for each in (*reply.said.inform, prompt or "") if each in domain.roles_of.get(slot, ())]
                role = meant[0] if meant else slot
            first.setdefault(role, fold(value) == fold(reply.said.inform.get(role) or goal.constraints.get(role, ANY)))
    used = [role for role in domain.graph.plan(known).roles if role in known]
    wanted = domain.resolved_values(goal.constraints, state.now.date())
    final = {role: fold(known[role]) == fold(wanted.get(role, ANY)) for role in used}
    return {
        role: Mention(domain.concept_of[role], first.get(role), final.get(role))
        for role in dict.fromkeys([*domain.goal_plan(goal).roles, *used])
        if role not in goal.questions
    }


def precision(counted: Counter[Mention], concepts: list[str]) -> dict[str, dict[str, Any]]:
    """By concept and over `all` values: the share that was right at `first` and in the end, if any."""

    def share(concept: str, when: str) -> float | None:
        tally: Counter[bool | None] = Counter()
        for mention, count in counted.items():
            tally[getattr(mention, when)] += count * (concept in (mention.concept, ALL))
        return tally[True] / total if (total := tally[True] + tally[False]) else None

    return {concept: {when: share(concept, when) for when in ("first", "final")} for concept in [*concepts, ALL]}
