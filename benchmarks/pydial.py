"""Our managers and PyDial's handcrafted policy on the benchmark of Casanueva et al. (2017), with PyDial's evaluator.

python benchmarks/pydial.py --pydial DIR [--json] [--environments 1 3 6] [--seeds 5] [--full-offers] ...

DIR is a copy of PyDial for Python 3, with its ontologies' rules files. Settings were chosen on seed 100.
`--keep DIR` holds the finished runs, so that the benchmark can be stopped and go on.
"""

import argparse
import json
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean

from measure import Targets, kept
from pydial_adapter import PyDial

import askwise
from askwise.experiments.statistics import estimate, mean
from askwise.util.streams import dialogue_streams
from askwise.util.threads import keep_to_one_thread

MANAGERS, LEARNER = ("handcrafted", "rule", "pomdp", "bayes", "dqn", "hybrid"), "hybrid"
DOMAINS = "CR", "SFR", "LAP"
SAME_AS = {2: 1, 4: 3}  # these environments differ only in the action masks of PyDial's own learners
OFFERING = {"threshold": 0.88, "longest_offer": 1}  # PyDial hears of one row at a time
# The user hears each wish again in the offer, and objects. So a wrong value costs little.
SETTINGS = dict.fromkeys(("rule", "pomdp"), OFFERING | {"wrong_cost": 3})
SETTINGS |= dict.fromkeys(("bayes", "hybrid"), OFFERING | {"wrong_cost": 5})


def run(pydial, folder, manager, seed, options):
    """Under one seed, every manager is scored on the same goals."""
    if manager == "handcrafted":
        streams = dialogue_streams(options.dialogues, "evaluation", seed)
        successes, rewards = zip(*(pydial.play_handcrafted(each.getrandbits(32)) for each in streams), strict=True)
        return {"success": fmean(successes), "reward": fmean(rewards), "real_dialogues": 0}
    settings = SETTINGS.get(manager)
    agent = askwise.train(
        folder, manager=manager, seed=seed, real_dialogues=options.real_dialogues, settings=settings, environment=pydial
    )
    scores = askwise.evaluate(agent, options.dialogues, seed, environment=pydial)
    return {key: scores[key] for key in ("success", "reward", "real_dialogues")}


def task(environment, domain, options):
    keep_to_one_thread()
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(None):
        pydial, results = PyDial(options.pydial, environment, domain), {}
        pydial.full_offers, seeds = options.full_offers, range(options.first_seed, options.first_seed + options.seeds)
        pydial.write_domain(folder)
        for manager in options.managers:
            name = environment, domain, manager, options.real_dialogues, options.dialogues, options.full_offers
            runs = [kept(options.keep, (*name, n), partial(run, pydial, folder, manager, n, options)) for n in seeds]
            results[manager] = {key: fmean(each[key] for each in runs) for key in runs[0]} | {"runs": runs}
    return results


def report(results, options):
    managers, targets = options.managers, Targets()
    print(f"| Success, reward | {' | '.join(managers)} |")
    means = {m: {k: fmean(each[m][k] for each in results.values()) for k in ("success", "reward")} for m in managers}
    for name, row in (results | {"Mean": means}).items():
        cells = ("{success:.3f}, {reward:.1f}".format(**row[manager]) for manager in managers)
        print(f"| {name} | {' | '.join(cells)} |")
    for other, least in {"handcrafted": 1.5, "bayes": 0}.items():
        if {LEARNER, other} <= {*managers}:
            leads = [
                fmean(row[LEARNER]["runs"][n]["reward"] - row[other]["runs"][n]["reward"] for row in results.values())
                for n in range(options.seeds)
            ]
            lead = estimate(mean, leads)
            name = "{} over {}, {low:+.2f} to {high:+.2f} over seeds".format(LEARNER, other, **lead)
            targets.check(name, lead["value"], at_least=least)
    targets.exit()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--pydial", type=lambda text: Path(text).resolve(), required=True)
    parser.add_argument("--environments", type=int, nargs="+", choices=range(1, 7), default=range(1, 7))
    parser.add_argument("--domains", nargs="+", choices=DOMAINS, default=DOMAINS)
    parser.add_argument("--managers", nargs="+", choices=MANAGERS, default=MANAGERS)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--real-dialogues", type=int, default=500)
    parser.add_argument("--dialogues", type=int, default=300, help="to score each policy")
    parser.add_argument("--full-offers", action="store_true")
    parser.add_argument("--keep", type=lambda text: Path(text).resolve())
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if not (options.pydial / "ontology" / "ontologies" / "CamRestaurants-rules.json").is_file():
        parser.error(f"{options.pydial} has no ontology/ontologies/CamRestaurants-rules.json. Give PyDial's folder.")
    os.environ["PYTHONHASHSEED"] = "0"  # PyDial draws its goals from sets
    with ProcessPoolExecutor(options.jobs, max_tasks_per_child=1) as pool:
        tasks = list(product(options.environments, options.domains))
        distinct = dict.fromkeys((SAME_AS.get(number, number), domain) for number, domain in tasks)
        jobs = {each: pool.submit(task, *each, options) for each in distinct}
        results = {f"env{n}-{domain}": jobs[SAME_AS.get(n, n), domain].result() for n, domain in tasks}
    print(json.dumps(results, indent=2)) if options.json else report(results, options)
