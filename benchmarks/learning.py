"""How well each manager does, over five seeds, as a Markdown table. Needs the benchmark's data.

python benchmarks/learning.py [paper] [variants] [default] [noise]
"""

import csv
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

from measure import ASKWISE, Targets, askwise_json, cost

SEEDS = range(5)  # settings were tried out on seeds from 100 up
PAPER = "miulab-movie --preset paper"
GROUPS = {
    "paper": [
        "miulab-movie --manager script",
        "miulab-movie --manager rule",
        f"{PAPER} --manager dqn",
        f"{PAPER} --manager ddq",
    ],
    "variants": [
        f"{PAPER} --set pretrain_world_model=false",
        f"{PAPER} --set freeze_world_model=true",
        f"{PAPER} --set plan_with=user",
        f"{PAPER} --set simulation.held_out=0.2",
    ],
    "default": [
        *(f"movie --manager {manager}" for manager in ("script", "rule", "dqn", "ddq")),
        "miulab-movie --manager ddq",
    ],
    "noise": [
        f"{domain} --manager {manager}"
        for domain in ("tourist", "movie --set simulation.channel.error_rate=0.25")
        for manager in ("rule", "pomdp", "ddq")
    ],
}


def run(arguments, seed):
    """The final policy on 5,000 new dialogues, and the learning curve's mean over epochs 25 to 100."""
    with tempfile.TemporaryDirectory() as folder:
        cost(*ASKWISE, "train", *arguments.split(), "--seed", seed, "--out", folder)
        result, curve = askwise_json("evaluate", folder, "--dialogues", 5000, "--seed", seed), Path(folder, "curve.csv")
        if curve.exists():
            points = csv.DictReader(curve.read_text().splitlines())
            result["early"] = fmean(float(point["success"]) for point in points if 25 <= int(point["epoch"]) <= 100)
    return result


def row(arguments):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda seed: run(arguments, seed), SEEDS))
    mean = {
        key: fmean(each[key] for each in results)
        for key in ("success", "turns", "reward", "early")
        if key in results[0]
    }
    seeds = " ".join(f"{result['success']:.2f}" for result in results)
    cells = [f"`{arguments}`", results[0]["real_dialogues"], f"{mean['success']:.3f}", seeds, f"{mean['turns']:.1f}"]
    cells += [f"{mean['reward']:.1f}", f"{mean['early']:.3f}" if "early" in mean else ""]
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
    return mean


if __name__ == "__main__":
    print("| `askwise train` | Real dialogues | Success | Each seed | Turns | Reward | Epochs 25-100 |")
    print("|---|---|---|---|---|---|---|")
    means = {arguments: row(arguments) for group in sys.argv[1:] or GROUPS for arguments in GROUPS[group]}
    targets = Targets()
    if ddq := means.get(f"{PAPER} --manager ddq"):
        targets.check("DDQ(10), final success", ddq["success"], at_least=0.70)
        lead = ddq["early"] - means[f"{PAPER} --manager dqn"]["early"]
        targets.check("its lead over DQN in epochs 25-100", lead, at_least=0.001)
    targets.exit()
