"""The experiment of Varges et al., section 5, in simulation: their Tables 1 and 2 and their significance test."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from scipy import stats

from askwise.agent import Agent
from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.errors import AskwiseError
from askwise.learn.presets import SYSTEMS
from askwise.learn.training import train
from askwise.simulate.evaluation import simulate_dialogues
from askwise.simulate.precision import ALL, Mention, concluded, mentions, precision

COMPARED: dict[str, dict[str, Any]] = {
    **{name: {"preset": name} for name in SYSTEMS},
    "thresholds": {"manager": "rule"},
    "pomdp": {"manager": "pomdp"},
}
TESTED_AGAINST = "POMDP-IIb"
SUBSAMPLES = 25  # of half the dialogues each


def run_tables(
    domain: str | Path,
    dialogues: int,
    seed: int,
    overrides: Mapping[str, Any],
    error_scale: float,
    log: Callable[[str], None],
) -> dict[str, Any]:
    """Every system meets the same goals. With `error_scale` they meet more errors than they were fitted to."""
    systems, successes, changes = {}, {}, {}
    for name, options in COMPARED.items():
        log(f"Fitting and calling {name}")
        agent = train(domain, seed=seed, settings=overrides, **options)
        if not agent.domain.spec.simulation.channel.noisy:
            raise AskwiseError(f"{domain} has a clean channel. Add --set simulation.channel.error_rate=0.25.")
        transcripts = list(simulate_dialogues(_under_more_errors(agent, error_scale), dialogues, seed))
        heard = [mentions(agent.domain, transcript) for transcript in transcripts]
        successes[name] = np.array([transcript.success for transcript in transcripts], float)
        changes[name] = [np.mean(deltas) for each in heard if (deltas := _deltas(each))]
        systems[name] = {
            "success": successes[name].mean(),
            "reward": np.mean([transcript.reward for transcript in transcripts]),
            "real_dialogues": agent.real_dialogues,
            "tasks": _table_1(agent.domain, transcripts),
            **_table_2(list(agent.domain.concepts), heard, Random(seed)),
        }
    for name, system in systems.items():
        lead = successes[name] - successes["RULE"]
        margin = 1.96 * lead.std(ddof=1) / math.sqrt(dialogues)
        system["lead_over_rule"] = {"mean": lead.mean(), "low": lead.mean() - margin, "high": lead.mean() + margin}
        system["p"] = None if name == TESTED_AGAINST else _welch(changes[name], changes[TESTED_AGAINST])
    return {"simulated": True, "dialogues": dialogues, "seed": seed, "error_scale": error_scale, "systems": systems}


def _under_more_errors(agent: Agent, scale: float) -> Agent:
    simulation = agent.domain.spec.simulation
    channel = simulation.channel.model_copy(update={"error_scale": scale * simulation.channel.error_scale})
    spec = agent.domain.spec.model_copy(update={"simulation": simulation.model_copy(update={"channel": channel})})
    return replace(agent, domain=replace(agent.domain, spec=spec))


def _table_1(domain: Domain, transcripts: Sequence[Transcript]) -> dict[str, dict[str, float]]:
    table = {}
    for task in *domain.tasks, ALL:
        if calls := [each for each in transcripts if task in (domain.goal_plan(each.goal).task, ALL)]:
            lengths = np.array([len(call.exchanges) for call in calls])
            table[task] = {
                "calls": len(calls),
                "completion": sum(map(concluded, calls)) / len(calls),
                "exchanges": lengths.mean(),
                "deviation": lengths.std(),
            }
    return table


def _table_2(concepts: list[str], heard: list[list[Mention]], rng: Random) -> dict[str, Any]:
    def measure(dialogues: list[list[Mention]], concepts: list[str]) -> dict[str, dict[str, Any]]:
        table = precision(Counter(mention for each in dialogues for mention in each), concepts)
        for row in table.values():
            row["change"] = row["final"] / row["first"] - 1 if row["first"] and row["final"] is not None else None
        return table

    halves = [measure(rng.sample(heard, len(heard) // 2), [])[ALL] for _ in range(SUBSAMPLES)]
    deviation = {key: np.std([half[key] or 0 for half in halves]) for key in halves[0]}
    return {"precision": measure(heard, concepts), "deviation": deviation}


def _deltas(heard: list[Mention]) -> list[int]:
    """+1 for a value that went from wrong to right, -1 for the other way, and otherwise 0."""
    return [each.final - each.first for each in heard if each.first is not None and each.final is not None]


def _welch(first: Sequence[Any], second: Sequence[Any]) -> float | None:
    """The paper says only "two-sample". Welch's t-test is the usual one."""
    if min(len(first), len(second)) < 2 or not (np.ptp(first) and np.ptp(second)):
        return None
    return float(stats.ttest_ind(first, second, equal_var=False).pvalue)
