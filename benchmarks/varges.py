"""The claims of Varges et al., each as a table over ten seeds. All but `smoothing`, which needs DSTC2, is simulated.

python benchmarks/varges.py --out DIR [tables] [length] [understanding] [smoothing]

Finished runs are kept in DIR.
"""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np
from comparisons import run_parts
from confirming import DEV, replays, returns
from dstc2 import SCORED, ontology, rows_of, write
from loky import get_reusable_executor
from measure import ONE_TASK, kept
from scipy.sparse import csc_array

import askwise
from askwise.confirm import payoffs
from askwise.confirm.belief_policy import solve_concept
from askwise.confirm.confusions import Confusions
from askwise.confirm.fitting import fit_paper_models
from askwise.confirmer.listed import ListPolicy
from askwise.experiments.statistics import estimate, mean
from askwise.logs.reading import read_logs
from askwise.papers.varges.experiment import run_tables
from askwise.util.threads import ONE_THREAD

SEEDS, BACKUPS = range(10), 1000


def over_seeds(out, work, *arguments):
    pool = get_reusable_executor(2, env=ONE_THREAD)
    jobs = [
        pool.submit(kept, out / work.__name__, (*arguments, seed), partial(work, *arguments, seed)) for seed in SEEDS
    ]
    return [job.result() for job in jobs]


def show(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def lead(ours, theirs, digits=3):
    """With a 95% interval over the seeds, each of which gives both the same users."""
    found = estimate(mean, np.subtract(ours, theirs))
    return "{value:+.{n}f} ({low:+.{n}f} to {high:+.{n}f})".format(**found, n=digits)


def column(runs, *keys):
    for key in keys:
        runs = [run[key] for run in runs]
    return runs


def experiment(seed):
    return run_tables("tourist", 1000, seed, {}, 1, lambda line: None)["systems"]


def tables(out):
    runs = over_seeds(out, experiment)
    show("System", "Completion", "Exchanges", "Precision", "Unwanted", "Success", "Final precision over RULE")
    for name in runs[0]:
        completion, exchanges = (fmean(column(runs, name, "tasks", "all", key)) for key in ("completion", "exchanges"))
        first, final = (column(runs, name, "precision", "all", key) for key in ("first", "final"))
        show(
            name,
            f"{completion:.1%}",
            f"{exchanges:.1f}",
            f"{fmean(first):.1%} > {fmean(final):.1%}",
            f"{fmean(column(runs, name, 'unwanted')):.1%}",
            f"{fmean(column(runs, name, 'success')):.3f}",
            lead(final, column(runs, "RULE", "precision", "all", "final")),
        )
    with_bins, without = (column(runs, name, "precision", "all", "final") for name in ("POMDP-IIb", "POMDP-Ib"))
    print("Final precision of POMDP-IIb over POMDP-Ib:", lead(with_bins, without, 4))


def scores(preset, settings, dialogues, seed):
    agent = askwise.train("tourist", preset=preset, seed=seed, settings=ONE_TASK | settings)
    result = askwise.evaluate(agent, dialogues, seed)
    return {key: result[key] for key in ("completion", "success", "turns")} | result["precision"]["all"]


def show_scores(name, runs):
    completion, success, turns, final = (
        fmean(column(runs, key)) for key in ("completion", "success", "turns", "final")
    )
    show(name, f"{completion:.1%}", f"{turns / 2:.1f}", f"{final:.1%}", f"{success:.3f}")


def at_cost(cost, seed):
    return scores("POMDP-IIb", {"exchange_cost": cost}, 1000, seed)


def length(out):
    show("exchange_cost", "Completion", "Exchanges", "Final precision", "Success")
    for cost in 0.1, 0.3, 1, 2, 4:
        show_scores(cost, over_seeds(out, at_cost, cost))


def in_text(preset, seed):
    return scores(preset, {"simulation.text": True}, 300, seed)


def understanding(out):
    show("System", "Completion", "Exchanges", "Final precision", "Success")
    simple, advanced = (over_seeds(out, in_text, preset) for preset in ("POMDP-Ia", "POMDP-Ib"))
    show_scores("POMDP-Ia", simple)
    show_scores("POMDP-Ib", advanced)
    for key in "completion", "success", "final":
        print(f"Advanced over simple, {key}:", lead(column(advanced, key), column(simple, key)))


def add_one(model, rows):
    """Each value is taken to have been heard once more for each that was said."""
    counts = np.zeros((len(model.values),) * 2)
    for row in rows:
        if row["said"] in model.index and row["heard"] in model.index:
            counts[model.index[row["said"]], model.index[row["heard"]]] += 1
    totals, right = counts.sum(axis=1) + len(counts), counts.diagonal()
    wrong = csc_array((counts - np.diag(right)) / totals[:, None])
    return replace(model, confusions=Confusions((right + 1) / totals, 0 * totals, 1 / totals, 1 + 0 * totals, wrong))


def smoothed(calls, seed):
    """Both have the paper's model, with all of the ontology's values, and differ in their confusions alone."""
    rows, dev = rows_of("observations_train"), replays(DEV)
    chosen = set(Random(seed).sample(sorted({row["call"] for row in rows}), calls))
    rows = [row for row in rows if row["call"] in chosen]
    with tempfile.TemporaryDirectory() as name:
        log = read_logs([write(Path(name, "log.csv"), rows)], {}, ontology()).log
    theirs = {name: model for name, model in zip(log.concepts, fit_paper_models(log), strict=True) if name in SCORED}
    plain = {name: add_one(model, [row for row in rows if row["concept"] == name]) for name, model in theirs.items()}
    result = {}
    for name, models in ("adjusted", theirs), ("add-one", plain):
        policies = {
            concept: ListPolicy(solve_concept(model, payoffs(100), BACKUPS)) for concept, model in models.items()
        }
        result[name] = {
            "food_error": 1 - float(models["food"].confusions.accuracy.mean()),
            "return": float(returns(askwise.Confirmer(None, policies), dev)[1]),
        }
    return result


def smoothing(out):
    """A seed draws the training calls. The dev calls are replayed with their errors correlated."""
    show("Calls", "Food's error rate, adjusted", "Add-one", "Return, adjusted", "Add-one", "Lead")
    for calls in 50, 200, 800:
        runs = over_seeds(out, smoothed, calls)
        errors, gains = ([column(runs, name, key) for name in runs[0]] for key in ("food_error", "return"))
        show(calls, *(f"{fmean(each):.2f}" for each in (*errors, *gains)), lead(*gains, 2))
    food = [row for row in rows_of("observations_dev") if row["concept"] == "food"]
    said = [row for row in food if {row["said"], row["heard"]} <= {*ontology()["food"]}]
    print(f"Food's error rate in the dev calls: {fmean(row['said'] != row['heard'] for row in said):.2f}")


if __name__ == "__main__":
    run_parts(tables, length, understanding, smoothing)
