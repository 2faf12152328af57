"""The managers on each bundled domain, clean and noisy, against users who overlook errors more or less often.

python benchmarks/fallible.py [--seeds 10] [--side-seeds 10] [--dialogues 600] [--keep DIR]

To save time, `rule` and `entropy` have only `--side-seeds`, and so has `hybrid` at rates other than the usual one.
Each is trained with the users that it is scored with. A clean channel has no error to overlook.
Settings were chosen on seed 100. `--keep` holds the finished runs, so that the benchmark can be stopped and go on.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from statistics import fmean

from measure import Targets, kept

import askwise
from askwise.experiments.statistics import estimate, mean
from askwise.learn.presets import default_manager
from askwise.util.threads import keep_to_one_thread

DOMAINS, CONDITIONS = ("movie", "clinic", "salon", "tourist"), ("clean", 0.3, 0, 0.6)
CLEAN, NOISY = ("ddq", "bayes", "pomdp", "entropy", "rule"), ("bayes", "hybrid", "pomdp", "entropy", "rule")
# The walk's own threshold asks more questions than pay with the goal user, who objects to what does not suit.
WALK, LEARNER = {"threshold": 0.3}, {"evaluate_every": 0}
SETTINGS = {"rule": WALK, "pomdp": WALK, "ddq": LEARNER, "hybrid": LEARNER}


def keys_of(domain, condition):
    if condition == "clean":
        return {"simulation.channel.error_rate": 0}
    errors = {} if domain == "tourist" else {"simulation.channel.error_rate": 0.25}
    return errors | {"simulation.goal_user.overlook_rate": condition}


def run(domain, condition, manager, seed, options):
    """Success, the share of dialogues with an unwanted booking, and reward."""

    def work():
        settings = SETTINGS.get(manager, {}) | keys_of(domain, condition)
        agent = askwise.train(domain, manager=manager, seed=seed, settings=settings)
        scores = askwise.evaluate(agent, options.dialogues, seed)
        return scores["success"], scores["unwanted_bookings"] / options.dialogues, scores["reward"]

    keep_to_one_thread()
    return kept(options.keep, (domain, condition, manager, seed, options.dialogues), work)


def lead(ours, theirs, measure):
    """Over the seeds that both have."""
    return estimate(mean, [one[measure] - other[measure] for one, other in zip(ours, theirs, strict=False)])


def report(name, runs, default, targets):
    means = {entry: [*map(fmean, zip(*each, strict=True))] for entry, each in runs.items()}
    print(f"| {name} | " + " | ".join("{} {:.2f}, {:.1%}, {:.1f}".format(e, *m) for e, m in means.items()) + " |")
    leads = {entry: lead(runs[default], runs[entry], 2) for entry in runs if entry != default}
    best, unwanted = min(leads, key=lambda entry: leads[entry]["value"]), lead(runs[default], runs["pomdp"], 1)
    interval = "{low:+.1f} to {high:+.1f}".format(**leads[best])
    targets.check(f"{name}: reward of {default} over {best} ({interval})", leads[best]["value"], at_least=-1)
    more = "{value:+.4f}, up to {high:+.4f}".format(**unwanted)
    targets.check(f"{name}: unwanted bookings over pomdp's ({more}), at least", unwanted["low"], at_most=0)


if __name__ == "__main__":
    parser, targets, jobs = argparse.ArgumentParser(), Targets(), {}
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--side-seeds", type=int, default=10)
    parser.add_argument("--dialogues", type=int, default=600)
    parser.add_argument("--keep")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        for seed, domain, condition in product(range(options.seeds), DOMAINS, CONDITIONS):
            for manager in CLEAN if condition == "clean" else NOISY:
                is_aside = manager in ("rule", "entropy") or (manager == "hybrid" and condition != 0.3)
                if is_aside and seed >= options.side_seeds:
                    continue
                job = pool.submit(run, domain, condition, manager, seed, options)
                jobs.setdefault((domain, condition), {}).setdefault(manager, []).append(job)
        for (domain, condition), entries in jobs.items():
            runs = {manager: [job.result() for job in each] for manager, each in entries.items()}
            default = default_manager(askwise.load_domain(domain, keys_of(domain, condition)))
            report(f"{domain}, {condition}", runs, default, targets)
    targets.exit()
