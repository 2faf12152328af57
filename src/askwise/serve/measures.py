"""How each agent has done with people: the measures of Tables 1 and 2 of Varges et al."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from random import Random
from typing import Any

from askwise.simulate.precision import ALL, Mention, mentions
from askwise.simulate.tables import Call, call, table_1, table_2
from askwise.store.database import Store
from askwise.store.transcripts import stored_transcripts


@dataclass
class _Tally:
    since: float
    tasks: list[str]
    concepts: list[str]
    calls: list[Call] = field(default_factory=list)
    verdicts: list[bool] = field(default_factory=list)
    heard: list[list[Mention]] = field(default_factory=list)


def measures(stores: Iterable[Store]) -> list[dict[str, Any]]:
    """For each version of each agent, over the conversations that are over.

    Success is counted where the user has judged it, and precision where the goal was given: against the values that
    the user accepted, it would be perfect by construction.
    """
    tallies: dict[tuple[str, str], _Tally] = {}
    for conversation, domain, transcript in stored_transcripts(stores):
        if conversation.status != "open":
            new = _Tally(conversation.began, list(domain.tasks), list(domain.concepts))
            tally = tallies.setdefault((conversation.agent, conversation.version), new)
            tally.calls.append(call(domain, transcript))
            tally.verdicts += [] if conversation.success is None else [conversation.success]
            tally.heard += [mentions(domain, transcript)] if conversation.goal else []
    return [
        {
            "agent": agent,
            "since": tally.since,
            "conversations": len(tally.calls),
            "judged": len(tally.verdicts),
            "success": sum(tally.verdicts) / len(tally.verdicts) if tally.verdicts else None,
            "with_goal": len(tally.heard),
            "tasks": table_1(tally.calls, tally.tasks),
            **table_2(tally.concepts, tally.heard, Random(0)),
        }
        for (agent, _), tally in tallies.items()
    ]


def report_lines(agents: list[dict[str, Any]]) -> Iterator[str]:
    if not agents:
        yield "No chat is over yet."
    for each in agents:
        whole, precision = each["tasks"][ALL], each["precision"][ALL]
        yield f"{each['agent']}, since {datetime.fromtimestamp(each['since']):%Y-%m-%d %H:%M}"
        yield f"  {whole['calls']} chats, {whole['completion']:.0%} completed, {whole['exchanges']:.1f} exchanges each"
        if each["judged"]:
            yield f"  success {each['success']:.0%} in the {each['judged']} that users have judged"
        if None not in (precision["first"], precision["final"]):
            yield "  precision {first:.0%} at first mention and {final:.0%} in the end".format(**precision) + (
                f", in the {each['with_goal']} with a given goal"
            )
