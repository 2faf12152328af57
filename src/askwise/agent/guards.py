"""What holds in a chat with a person, whatever the manager thinks."""

from collections.abc import Sequence
from itertools import pairwise

from askwise.agent.offer import is_standing
from askwise.dialogue.acts import BOOK, CLOSE, Act, Action
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY
from askwise.managers.repair import repair
from askwise.moments import read_moment


def guard(domain: Domain, state: DialogueState, heard: Act, action: Action) -> Action:
    """A question about the result is answered, required values are asked for, and it is for the user to end."""
    wanted = [slot for slot in state.wanted if slot in domain.answerable]
    if wanted and is_standing(state) and not repair(domain, state):
        return Action("inform", wanted[0])
    if action == BOOK or (action == CLOSE and heard.type not in ("thanks", "closing")):
        roles = domain.graph.plan(state.known, state.evidence).roles
        missing = [role for role in roles if role not in state.known and not domain.roles[role].optional]
        return Action("request", missing[0]) if missing else _refuse_impossible_date(domain, state, roles) or BOOK
    return action


def _refuse_impossible_date(domain: Domain, state: DialogueState, roles: Sequence[str]) -> Action | None:
    """A day belongs with the month that is asked just before it."""
    types = [getattr(domain.spec.concepts.get(domain.concept_of[role]), "type", None) for role in roles]
    for (month, day), kinds in zip(pairwise(roles), pairwise(types), strict=True):
        date = state.known.get(month, ANY), state.known.get(day, ANY)
        if kinds == ("month", "day") and ANY not in date and not read_moment(f"{' '.join(date)} 2000"):
            state.invalid[day], state.evidence[day] = " ".join(date), []
            del state.known[day]
            return Action("deny", day)
    return None
