"""The experiment of Varges et al., section 5, in simulation: their Tables 1 and 2 and their significance test."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from scipy import stats

from askwise.agent import Agent
from askwise.learn.presets import SYSTEMS, split_settings
from askwise.learn.training import train
from askwise.simulate.evaluation import simulate_dialogues, usual_dialogues
from askwise.simulate.precision import Mention, mentions
from askwise.simulate.tables import call, table_1, table_2
from askwise.tables.load import load_domain
from askwise.util.errors import AskwiseError

COMPARED: dict[str, dict[str, Any]] = {
    **{name: {"preset": name} for name in SYSTEMS},
    "thresholds": {"manager": "rule"},
    "pomdp": {"manager": "pomdp"},
}
TESTED_AGAINST = "POMDP-IIb"
_ONE_TASK = {"simulation.goal_user.second_task_rate": 0}  # as the paper's callers had


def run_tables(
    domain: str | Path,
    dialogues: int | None,
    seed: int,
    overrides: Mapping[str, Any],
    error_scale: float,
    log: Callable[[str], None],
) -> dict[str, Any]:
    """Every system meets the same goals. With `error_scale` they meet more errors than they were fitted to."""
    if error_scale != 1 and load_domain(domain, split_settings(overrides)[1]).spec.simulation.speech:
        raise AskwiseError("--error-scale is for the simulated channel. Through speech, set simulation.line.snr.")
    systems, successes, changes = {}, {}, {}
    for name, options in COMPARED.items():
        log(f"Fitting and calling {name}")
        agent = train(domain, seed=seed, settings={**_ONE_TASK, **overrides}, **options)
        if not agent.domain.spec.simulation.noisy:
            raise AskwiseError(f"{domain} has a clean channel. Add --set simulation.channel.error_rate=0.25.")
        dialogues = dialogues or usual_dialogues(agent.domain.spec.simulation.speech)
        transcripts = list(simulate_dialogues(_under_more_errors(agent, error_scale), dialogues, seed))
        heard = [[*mentions(agent.domain, transcript).values()] for transcript in transcripts]
        successes[name] = np.array([transcript.success for transcript in transcripts], float)
        changes[name] = [np.mean(deltas) for each in heard if (deltas := _deltas(each))]
        systems[name] = {
            "success": successes[name].mean(),
            "unwanted": np.mean([transcript.unwanted for transcript in transcripts]),
            "reward": np.mean([transcript.reward for transcript in transcripts]),
            "real_dialogues": agent.real_dialogues,
            "tasks": table_1([call(agent.domain, transcript) for transcript in transcripts], agent.domain.tasks),
            **table_2(list(agent.domain.concepts), heard, Random(seed)),
        }
    for name, system in systems.items():
        lead = successes[name] - successes["RULE"]
        margin = 1.96 * lead.std(ddof=1) / math.sqrt(len(lead))
        system["lead_over_rule"] = {"mean": lead.mean(), "low": lead.mean() - margin, "high": lead.mean() + margin}
        system["p"] = None if name == TESTED_AGAINST else _welch(changes[name], changes[TESTED_AGAINST])
    return {
        "simulated": True,
        "spoken": agent.domain.spec.simulation.speech,
        "dialogues": dialogues,
        "seed": seed,
        "error_scale": error_scale,
        "systems": systems,
    }


def _under_more_errors(agent: Agent, scale: float) -> Agent:
    simulation = agent.domain.spec.simulation
    channel = simulation.channel.model_copy(update={"error_scale": scale * simulation.channel.error_scale})
    spec = agent.domain.spec.model_copy(update={"simulation": simulation.model_copy(update={"channel": channel})})
    return replace(agent, domain=replace(agent.domain, spec=spec))


def _deltas(heard: list[Mention]) -> list[int]:
    """+1 for a value that went from wrong to right, -1 for the other way, and otherwise 0."""
    return [each.final - each.first for each in heard if each.first is not None and each.final is not None]


def _welch(first: Sequence[Any], second: Sequence[Any]) -> float | None:
    """The paper says only "two-sample". Welch's t-test is the usual one."""
    if min(len(first), len(second)) < 2 or not (np.ptp(first) and np.ptp(second)):
        return None
    return float(stats.ttest_ind(first, second, equal_var=False).pvalue)
