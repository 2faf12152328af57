"""Tables 1 and 2 of Varges et al., for simulated calls and for those of people."""

from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.simulate.precision import ALL, Mention, concluded, precision

SUBSAMPLES = 25  # of half the dialogues each


class Call(NamedTuple):
    task: str | None
    concluded: bool
    exchanges: int


def call(domain: Domain, transcript: Transcript) -> Call:
    return Call(domain.goal_plan(transcript.goal).task, concluded(transcript), transcript.turns // 2)


def table_1(calls: Sequence[Call], tasks: Iterable[str]) -> dict[str, dict[str, float]]:
    table = {}
    for task in *tasks, ALL:
        if own := [each for each in calls if task in (each.task, ALL)]:
            lengths = np.array([each.exchanges for each in own])
            table[task] = {
                "calls": len(own),
                "completion": sum(each.concluded for each in own) / len(own),
                "exchanges": lengths.mean(),
                "deviation": lengths.std(),
            }
    return table


def table_2(concepts: list[str], heard: list[list[Mention]], rng: Random) -> dict[str, Any]:
    def measure(dialogues: list[list[Mention]], concepts: list[str]) -> dict[str, dict[str, Any]]:
        table = precision(Counter(mention for each in dialogues for mention in each), concepts)
        for row in table.values():
            row["change"] = row["final"] / row["first"] - 1 if row["first"] and row["final"] is not None else None
        return table

    halves = [measure(rng.sample(heard, len(heard) // 2), [])[ALL] for _ in range(SUBSAMPLES)]
    deviation = {key: np.std([half[key] or 0 for half in halves]) for key in halves[0]}
    return {"precision": measure(heard, concepts), "deviation": deviation}
