"""Serve a script, train on its stored conversations alone, and serve the result, beside offline training.

python benchmarks/people.py [FIRST_SEED [SEEDS]]

The people are simulated, and call over HTTP. Every agent is scored in that way, on the same callers. They send acts,
and in a second run sentences, which the agent has to understand.
"""

import sys
import tempfile
from pathlib import Path
from statistics import fmean

from callers import Caller, Server
from measure import ASKWISE, Targets, cost

import askwise
from askwise.util.streams import dialogue_streams

DOMAIN, DIALOGUES, SCORED = "movie", 200, 500


def one_seed(seed, words, folder):
    caller, live, offline = Caller(askwise.load_domain(DOMAIN), words), folder / "live", folder / "offline"
    train = [*ASKWISE, "train", DOMAIN, "--seed", seed]

    def play(server, count, purpose):
        calls = [caller.call(server, rng) for rng in dialogue_streams(count, purpose, seed)]
        return fmean(each["success"] for each in calls), fmean(len(each["turns"]) for each in calls)

    cost(*train, "--manager", "script", "--out", live)
    with Server(live) as server:
        scores = {"script": play(server, DIALOGUES, "people")}
        cost(*train, "--from", live, "--out", live, "--overwrite")
        assert askwise.Agent.load(live).real_dialogues == DIALOGUES
        scores["from the store"] = play(server, SCORED, "scoring")
    cost(*train, "--real-dialogues", DIALOGUES, "--out", offline)
    with Server(offline) as server:
        scores["offline"] = play(server, SCORED, "scoring")
    print(
        f"seed {seed}:",
        "; ".join(f"{name} {a:.3f} in {b:.1f} exchanges" for name, (a, b) in scores.items()),
        flush=True,
    )
    return scores


def main(first=0, seeds=3):
    targets = Targets()
    for words in False, True:
        runs, how = [], "sentences" if words else "acts"
        for seed in range(first, first + seeds):
            with tempfile.TemporaryDirectory() as folder:
                runs.append(one_seed(seed, words, Path(folder)))
        for name in runs[0]:
            success, exchanges = (fmean(run[name][at] for run in runs) for at in (0, 1))
            print(f"In {how}, {name}: {success:.3f} in {exchanges:.1f} exchanges")
        gap = max(run["offline"][0] - run["from the store"][0] for run in runs)
        targets.check(f"In {how}, success behind offline training on the worst seed", gap, at_most=0.05)
    targets.exit()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
