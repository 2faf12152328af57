"""How each agent has done with people: the measures of Tables 1 and 2 of Varges et al., with intervals."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from askwise.serve.summarising import read_mentions
from askwise.simulate.precision import ALL, Mention
from askwise.store.database import Store
from askwise.store.summaries import Filter

Z = 1.96  # for 95%


def measures(stores: Iterable[Store], chosen: Filter = Filter()) -> list[dict[str, Any]]:  # noqa: B008  it is frozen
    """For each version of each agent, over the chats that are over.

    Success is counted where the user has judged it, and precision where the goal was given: against the values that
    the user accepted, it would be perfect by construction.
    """
    groups = defaultdict(list)
    for store in stores:
        for group in store.summaries.tally(chosen, "agent", "version", "task", "success", "mentions"):
            groups[group.agent, group.version].append(group)
    agents = sorted((_of_version(agent, own) for (agent, _), own in groups.items()), key=lambda each: each["since"])
    latest = [*{each["agent"]: each for each in agents}.values()]
    for each in latest[1:]:
        each["lead"] = _lead(each, latest[0])
    return agents


def _of_version(agent: str, groups: Sequence[Any]) -> dict[str, Any]:
    names = [*sorted({each.task for each in groups if each.task}), ALL]
    tasks = {task: _of_task([each for each in groups if task in (each.task, ALL)]) for task in names}
    heard = Counter[Mention]()
    for group in (each for each in groups if each.mentions):
        for mention in read_mentions(group.mentions):
            heard[mention] += group.chats
    concepts = [*dict.fromkeys(each.concept for each in heard), ALL]
    return {
        "agent": agent,
        "since": min(each.since for each in groups),
        "conversations": tasks[ALL]["calls"],
        "judged": tasks[ALL]["judged"],
        "success": tasks[ALL]["success"],
        "with_goal": sum(each.chats for each in groups if each.mentions),
        "tasks": tasks,
        "precision": {concept: _precision(heard, concept) for concept in concepts},
    }


def _of_task(groups: Sequence[Any]) -> dict[str, Any]:
    calls, judged = sum(each.chats for each in groups), sum(each.chats for each in groups if each.success is not None)
    exchanges, squares = (float(sum(getattr(each, name) for each in groups)) / calls for name in ("turns", "squares"))
    return {
        "calls": calls,
        **_share("completion", sum(each.chats for each in groups if each.outcome == "completed"), calls),
        "exchanges": exchanges,
        "deviation": math.sqrt(max(squares - exchanges**2, 0)),
        "judged": judged,
        **_share("success", sum(each.chats for each in groups if each.success), judged),
    }


def _precision(heard: Counter[Mention], concept: str) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for when in "first", "final":
        own = [(getattr(each, when), count) for each, count in heard.items() if concept in (each.concept, ALL)]
        row[f"{when}_values"] = total = sum(count for is_right, count in own if is_right is not None)
        row |= _share(when, sum(count for is_right, count in own if is_right), total)
    return row | {"change": row["final"] / row["first"] - 1 if row["first"] and row["final"] is not None else None}


def _share(name: str, hits: int, total: int) -> dict[str, Any]:
    """With Wilson's interval, which holds for few chats too."""
    if not total:
        return {name: None, f"{name}_interval": None}
    middle, reach = hits + Z**2 / 2, Z * math.sqrt(hits * (total - hits) / total + Z**2 / 4)
    return {name: hits / total, f"{name}_interval": [(middle + each) / (total + Z**2) for each in (-reach, reach)]}


def _lead(one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """Newcombe's interval for the difference of two shares."""
    lead, rows = {"over": other["agent"]}, (one["tasks"][ALL], other["tasks"][ALL])
    for name in (each for each in ("completion", "success") if all(row[each] is not None for row in rows)):
        (own, low, high), (theirs, their_low, their_high) = ((row[name], *row[f"{name}_interval"]) for row in rows)
        below, above = math.hypot(own - low, their_high - theirs), math.hypot(high - own, theirs - their_low)
        lead |= {name: own - theirs, f"{name}_interval": [own - theirs - below, own - theirs + above]}
    return lead


def report_lines(agents: list[dict[str, Any]]) -> Iterator[str]:
    def shown(row: dict[str, Any], name: str, sign: str = "") -> str:
        low, high = row[f"{name}_interval"]
        return f"{row[name]:{sign}.0%} ({low:{sign}.0%} to {high:{sign}.0%})"

    if not agents:
        yield "No chat is over yet."
    for each in agents:
        whole, precision, lead = each["tasks"][ALL], each["precision"][ALL], each.get("lead", {})
        yield f"{each['agent']}, since {datetime.fromtimestamp(each['since']):%Y-%m-%d %H:%M}"
        completed = shown(whole, "completion")
        yield f"  {whole['calls']} chats, {completed} completed, {whole['exchanges']:.1f} exchanges each"
        if each["judged"]:
            yield f"  success {shown(whole, 'success')} in the {each['judged']} that users have judged"
        if None not in (precision["first"], precision["final"]):
            yield "  precision {first:.0%} at first mention and {final:.0%} in the end".format(**precision) + (
                f", in the {each['with_goal']} with a given goal"
            )
        for name in (name for name in ("completion", "success") if name in lead):
            yield f"  {name} against {lead['over']}: {shown(lead, name, '+')}"
