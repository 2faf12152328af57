"""Serve a script, train on its stored conversations alone, and score the result beside offline training.

python benchmarks/people.py [--seeds 10] [--sentences]

The people are simulated: the hurried users of populations.py. They call over HTTP, in acts or in sentences, and the
agents' own domain has the default user. Every agent is then scored in simulation, with the same hurried users.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean

from callers import Caller, Server
from measure import Targets
from populations import overrides
from scipy import stats

import askwise
from askwise.util.streams import dialogue_streams

DOMAIN, DIALOGUES, SCORED = "movie", 200, 2000
PEOPLE, NO_CURVE = overrides("hurried"), {"evaluate_every": 0}


def one_seed(seed, in_sentences, folder):
    source, served, offline = folder / "source", folder / "served", folder / "offline"
    caller = Caller(askwise.load_domain(DOMAIN, PEOPLE), in_sentences)
    askwise.train(DOMAIN, source, manager="script")
    with Server(source) as server:
        for rng in dialogue_streams(DIALOGUES, "people", seed):
            caller.call(server, rng)
    assert askwise.train(DOMAIN, served, source=source, seed=seed, settings=NO_CURVE).real_dialogues == DIALOGUES
    askwise.train(DOMAIN, offline, seed=seed, real_dialogues=DIALOGUES, settings=NO_CURVE | PEOPLE)
    agents = {each.name: askwise.Agent.load(each, PEOPLE) for each in (source, served, offline)}
    return {name: askwise.evaluate(agent, SCORED, seed)["reward"] for name, agent in agents.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--sentences", action="store_true")
    given, targets, runs = parser.parse_args(), Targets(), []
    for seed in range(given.seeds):
        with tempfile.TemporaryDirectory() as folder:
            runs.append(one_seed(seed, given.sentences, Path(folder)))
        print(f"seed {seed}:", ", ".join(f"{name} {reward:.1f}" for name, reward in runs[-1].items()), flush=True)
    rewards = {name: [run[name] for run in runs] for name in runs[0]}
    for other, least in ("offline", -1), ("source", 0):
        low, high = stats.ttest_rel(rewards["served"], rewards[other]).confidence_interval()
        print(f"served {fmean(rewards['served']):.1f}, {other} {fmean(rewards[other]):.1f} ({low:+.1f} to {high:+.1f})")
        targets.check(f"reward over {other}", (low + high) / 2, at_least=least)
    targets.exit()
