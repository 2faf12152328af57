"""What a person should know about a valid domain before training on it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from askwise.domain.domain import Domain
from askwise.domain.goal import Goal
from askwise.domain.goals import Goals
from askwise.domain.symbols import bare, fold

MAX_COMPARED = 20_000  # values of a concept. With more, only those that differ in accents or punctuation are found.
MAX_LISTED = 5


class Review(NamedTuple):
    ceiling: float  # the share of goals that some dialogue can meet
    impossible_goals: list[Goal]
    near_duplicates: dict[str, list[tuple[str, str]]]  # by concept
    missing_prompts: list[str]
    unreachable_roles: list[str]
    notes: list[str]  # all of it, and the rest, as sentences


def review(domain: Domain) -> Review:
    Goals(domain, test=False)  # refuses a task that no user can reach
    impossible = [goal for goal in domain.goals if not _possible(domain, goal)]
    alike = {name: pairs for name, values in domain.concepts.items() if (pairs := _near_duplicates(values))}
    missing, unreachable = [name for name, role in domain.roles.items() if not role.ask], _unreachable(domain)
    notes = [f"{len(impossible)} of the {len(domain.goals)} goals have no row that meets them."] if impossible else []
    needed = 2 + max(sum(not domain.roles[r].optional for r in domain.graph.root.roles(task)) for task in domain.tasks)
    if needed > domain.max_exchanges:
        notes.append(f"A dialogue can need {needed} exchanges, over max_exchanges. Raise that.")
    for name, pairs in alike.items():
        listed = _listed([f'"{first}" and "{second}"' for first, second in pairs])
        notes.append(f"{name} has values that look alike: {listed}. If they are the same, spell them the same.")
    notes += [f"No dialogue reaches the role {role}. Check the conditions above it." for role in unreachable]
    notes += _table_notes(domain)
    notes += _time_notes(domain)
    for role, type in domain.open_types.items():
        if type.name == "phone" and not type.region:
            notes.append(f"{role} has no region, so only the length of a number is checked. Set roles.{role}.region.")
    if missing:
        notes.append(f"Default questions are used for {_listed(missing)}. To word one, set roles.NAME.ask.")
    return Review(ceiling(domain), impossible, alike, missing, unreachable, notes)


def ceiling(domain: Domain) -> float:
    """Over the goals that agents are scored on."""
    goals = Goals(domain, test=True).listed
    return sum(_possible(domain, goal) for goal in goals) / len(goals) if goals else 1.0


def _listed(items: list[str]) -> str:
    return ", ".join(items[:MAX_LISTED]) + (f" and {len(items) - MAX_LISTED:,} more" if len(items) > MAX_LISTED else "")


def _possible(domain: Domain, goal: Goal) -> bool:
    """Goals made from rows always are. Any other needs a row that meets it and can answer its questions."""
    task = domain.tasks[domain.goal_plan(goal).task or ""]
    rows = task.table.find(task.query(goal.constraints)).tolist()
    return any(all(task.value(row, slot) for slot in goal.questions) for row in rows)


def _near_duplicates(values: list[str]) -> list[tuple[str, str]]:
    """Pairs that differ in accents, spaces or punctuation, or in one letter. Other figures mean another value."""
    pairs, by_figures = [], dict[tuple[str, ...], dict[str, str]]()
    for value in {fold(value): value for value in values}.values():
        key = re.sub(r"[\s.,'\u2019_-]", "", bare(value))
        group = by_figures.setdefault(tuple(re.findall(r"\d+", value)), {})
        if group.setdefault(key, value) != value:
            pairs.append((group[key], value))
    for group in by_figures.values():
        keys = [key for key in group if len(re.sub(r"\d", "", key)) >= 5]
        for start in range(0, len(keys) if len(keys) <= MAX_COMPARED else 0, 1000):
            distances = process.cdist(keys[start : start + 1000], keys[start:], scorer=OSA.distance, score_cutoff=1)
            pairs += [(group[keys[start + i]], group[keys[start + j]]) for i, j in np.argwhere(distances == 1) if i < j]
    return pairs


def _unreachable(domain: Domain) -> list[str]:
    """Roles below conditions that contradict each other, or in an alternative that an earlier one always beats."""
    reached = set()
    for _, path in domain.graph.root.walk():
        allowed: dict[str, set[str]] = {}
        for node in path:
            for role, values in node.when.items():
                allowed[role] = allowed.get(role, set(map(fold, values))) & set(map(fold, values))
        for parent, node in pairwise(path):
            for earlier in parent.one or ():
                if earlier is node:
                    break
                if len(earlier.when) == 1:
                    ((role, values),) = earlier.when.items()
                    allowed[role] = allowed.get(role, set(map(fold, domain.heard_values(role)))) - {*map(fold, values)}
        if all(allowed.values()):
            reached.add(path[-1].role)
    return [role for role in domain.roles if role not in reached]


def _time_notes(domain: Domain) -> Iterator[str]:
    if not domain.spec.timezone and {"date", "weekday", "time"} & set(domain.types.values()):
        yield (
            "The domain has dates or times and no timezone, so they are in the zone of whichever machine runs it. "
            "Add a line such as `timezone: Europe/London`."
        )
    for slot, scale in domain.scales.items():
        values = scale.values if scale.type in ("date", "time") else ()
        if unclear := [value for value in values if (moment := scale.moment(value)) and len(moment.minutes) > 1]:
            yield (
                f"{slot} has times that do not show the half of the day: {_listed(unclear)}. 8:00 to 11:59 are taken "
                "as morning, and the rest as afternoon and evening. To be sure, write them as 09:00 and 14:00."
            )


def _table_notes(domain: Domain) -> Iterator[str]:
    for task in () if domain.spec.dataset else domain.tasks.values():
        for role, column in task.match.items():
            if unmet := int((~task.table.among(column, domain.heard_values(role))).sum()):
                effect = 'match only "any"' if domain.roles[role].optional else "can never be booked"
                yield f"{unmet:,} row(s) of {task.spec.table} have no usable {column}, so they {effect}."
    for name, values in domain.concepts.items():
        matched = [
            (task, task.match[role])
            for task in domain.tasks.values()
            for role in domain.roles_of[name]
            if role in task.match
        ]
        present = {fold(value) for task, column in matched for value in task.table.values(column)}
        if (
            matched
            and not domain.spec.dataset
            and (absent := [value for value in values if fold(value) not in present])
        ):
            yield f"No row has the {name} {_listed(absent)}, so a user who wants that cannot succeed."
