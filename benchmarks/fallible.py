"""The managers on each bundled domain, clean and noisy, against users who overlook errors more or less often.

python benchmarks/fallible.py [--seeds 10] [--learner-seeds 10] [--dialogues 1000]

Each is trained at the default rate of overlooking, and scored at all three. A clean channel has no error to overlook.
Settings were chosen on seeds from 100.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from statistics import fmean

from measure import Targets

import askwise
from askwise.experiments.statistics import estimate, mean
from askwise.learn.presets import default_manager
from askwise.util.threads import keep_to_one_thread

DOMAINS, RATES, LEARNERS = ("movie", "clinic", "salon", "tourist"), (0, 0.3, 0.6), ("ddq", "hybrid")
ERRORS, OVERLOOKING = "simulation.channel.error_rate", "simulation.goal_user.overlook_rate"
CLEAN = {manager: {"manager": manager} for manager in ("ddq", "bayes", "pomdp", "entropy", "rule")}
NOISY = {manager: {"manager": manager} for manager in ("bayes", "hybrid", "pomdp", "entropy", "rule")}
NOISY["bayes with labels"] = {"manager": "bayes", "labels": True}


def run(domain, settings, seed, rates, dialogues):
    """By rate: success, the share of dialogues with an unwanted booking, and reward."""
    keep_to_one_thread()
    settings = settings | ({"evaluate_every": 0} if settings["manager"] in LEARNERS else {})
    with tempfile.TemporaryDirectory() as folder:
        askwise.train(domain, folder, seed=seed, settings=settings)
        scored = {r: askwise.evaluate(askwise.Agent.load(folder, {OVERLOOKING: r}), dialogues, seed) for r in rates}
    return {rate: (s["success"], s["unwanted_bookings"] / dialogues, s["reward"]) for rate, s in scored.items()}


def lead(ours, theirs, measure):
    """Over the seeds that both have."""
    return estimate(mean, [one[measure] - other[measure] for one, other in zip(ours, theirs, strict=False)])


def report(name, runs, default, targets):
    means = {entry: [*map(fmean, zip(*each, strict=True))] for entry, each in runs.items()}
    print(f"| {name} | " + " | ".join("{} {:.3f}, {:.3f}, {:.1f}".format(e, *m) for e, m in means.items()) + " |")
    leads = {entry: lead(runs[default], runs[entry], 2) for entry in runs if entry != default and entry.isalpha()}
    best, unwanted = min(leads, key=lambda entry: leads[entry]["value"]), lead(runs[default], runs["pomdp"], 1)
    interval = "{low:+.1f} to {high:+.1f}".format(**leads[best])
    targets.check(f"{name}: reward of {default} over {best} ({interval})", leads[best]["value"], at_least=-1)
    more = "{value:+.4f}, up to {high:+.4f}".format(**unwanted)
    targets.check(f"{name}: unwanted bookings over pomdp's ({more}), at least", unwanted["low"], at_most=0)


if __name__ == "__main__":
    parser, targets, jobs = argparse.ArgumentParser(), Targets(), {}
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--learner-seeds", type=int, default=10)
    parser.add_argument("--dialogues", type=int, default=1000)
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        for domain in DOMAINS:
            noise = {} if domain == "tourist" else {ERRORS: 0.25}
            for kind, keys, entries, rates in ("clean", {ERRORS: 0}, CLEAN, [0.3]), ("noisy", noise, NOISY, RATES):
                default = default_manager(askwise.load_domain(domain, keys))
                jobs[f"{domain}, {kind}", default] = {
                    entry: [
                        pool.submit(run, domain, settings | keys, seed, rates, options.dialogues)
                        for seed in range(options.learner_seeds if entry in LEARNERS else options.seeds)
                    ]
                    for entry, settings in entries.items()
                }
        for (name, default), entries in jobs.items():
            for rate in entries[default][0].result():
                runs = {entry: [job.result()[rate] for job in each] for entry, each in entries.items()}
                report(f"{name}, {rate}", runs, default, targets)
    targets.exit()
