"""`goals: FILE`: what real users wanted, as JSON Lines."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import ConfigDict, ValidationError

from askwise.domain.domain import Domain
from askwise.domain.goal import Goal
from askwise.domain.symbols import ANY
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import decode, read_bytes
from askwise.util.moments import as_iso
from askwise.util.validation import Model, explain

MAX_MEGABYTES = 50


class _Line(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    constraints: dict[str, str]
    questions: tuple[str, ...] = ()


def read_goals(domain: Domain, path: Path, day_first: Mapping[str, bool | None]) -> tuple[Goal, ...]:
    """Dates in figures are read in the order that `day_first` gives for their concept."""
    goals = []
    for number, line in enumerate(decode(read_bytes(path, MAX_MEGABYTES), path).split("\n"), 1):
        if line.strip():
            goals.append(_goal(domain, line, f"{path}:{number}", day_first))
    if not goals:
        raise AskwiseError(f"{path}: there is no goal here. Add one a line, or remove the key goals.")
    return tuple(goals)


def _goal(domain: Domain, line: str, place: str, day_first: Mapping[str, bool | None]) -> Goal:
    """The value of an open role is left blank, so that no agent keeps it. Simulated users make one up."""
    try:
        given = _Line.model_validate_json(line)
    except ValidationError as error:
        raise explain(error, lambda _: place) from None
    for names, known in (given.constraints, domain.roles), (given.questions, domain.answerable):
        for name in (each for each in names if each not in known):
            raise AskwiseError(f'{place}: there is no slot "{name}" for that. {suggest(name, known)}')
    wanted = {
        role: as_iso(value, day_first[concept]) if (concept := domain.concept_of[role]) in day_first else value
        for role, value in given.constraints.items()
    }
    constraints = {
        role: "" if role in domain.open_types else domain.spelling(domain.concept_of[role], value) or value
        for role, value in wanted.items()
        if role in domain.open_types or value.strip() not in ("", ANY)
    }
    plan = domain.goal_plan(Goal(constraints))
    required = [role for role in plan.roles if not domain.roles[role].optional and role not in constraints]
    if lacking := [role for role in required if role not in domain.open_types]:
        raise AskwiseError(f"{place}: the goal has no {lacking[0]}. Add it, or make the role optional.")
    if not plan.task or constraints.keys() - {*plan.roles}:
        raise AskwiseError(f"{place}: the goal is not one of a single task. Remove the roles of the others.")
    return Goal(constraints | dict.fromkeys(required, ""), tuple(dict.fromkeys(given.questions)))
