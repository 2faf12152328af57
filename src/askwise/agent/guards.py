"""What holds in a chat with a person, whatever the manager thinks."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from askwise.agent.offer import is_standing
from askwise.dialogue.acts import BOOK, CLOSE, Act, Action
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY
from askwise.managers.repair import repair
from askwise.util.moments import read_moment


def guard(domain: Domain, state: DialogueState, heard: Act, action: Action) -> Action:
    """A question about the result is answered, required values are asked for, and it is for the user to end."""
    wanted = [slot for slot in state.wanted if slot in domain.answerable]
    if wanted and is_standing(state) and not repair(domain, state):
        return Action("inform", wanted[0])
    if action != BOOK and (action != CLOSE or heard.type in ("thanks", "closing")):
        return action
    roles = domain.graph.plan(state.known, state.evidence).roles
    if missing := [role for role in roles if role not in state.known and not domain.roles[role].optional]:
        return Action("request", missing[0])
    for day, date in impossible_dates(domain, state.known, roles):
        state.invalid[day], state.evidence[day] = date, []
        del state.known[day]
        return Action("deny", day)
    return BOOK


def impossible_dates(domain: Domain, values: Mapping[str, str], roles: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The role of each such day, and the date. A day belongs with the month that is asked just before it."""
    types = [getattr(domain.spec.concepts.get(domain.concept_of[role]), "type", None) for role in roles]
    for (month, day), kinds in zip(pairwise(roles), pairwise(types), strict=True):
        date = values.get(month, ANY), values.get(day, ANY)
        if kinds == ("month", "day") and ANY not in date and not read_moment(f"{' '.join(date)} 2000"):
            yield day, " ".join(date)
