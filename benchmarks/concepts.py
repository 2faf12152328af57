"""Concept POMDPs: time to pass APPL's 29-second lower bound, and simulated return. Needs ASKWISE_DATA.

python benchmarks/concepts.py [VALUES ...]
"""

import csv
import itertools
import os
import sys
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from measure import Targets

from askwise.confirm import Observation, Payoffs
from askwise.confirm.belief_policy import solve_concept
from askwise.confirm.bins import NO_BINS, Bins
from askwise.confirm.confusions import smooth
from askwise.confirm.observation_model import Answers, ObservationModel
from askwise.pomdp.sarsop import compile_kernels

DATA, PAYOFFS = Path(os.environ["ASKWISE_DATA"]), Payoffs()
BACKUPS = 3000


def read_model(size, with_bins):
    saved = np.load(DATA / f"pomdp/concept/confusion_N{size}.npz")
    confusions = smooth(saved["counts"])
    assert np.allclose(confusions.dense(), saved["confusion"])
    bins, yes_no_bins = (
        Bins(np.array([0.5]), *np.stack([1 - saved[key], saved[key]], axis=1)) if with_bins else NO_BINS
        for key in ("p_high_value", "p_high_yesno")
    )
    values = [f"v{index}" for index in range(size)]
    return ObservationModel(
        values, np.full(size, 1 / size), confusions, bins, Answers.symmetric(float(saved["yes_no_error"]), yes_no_bins)
    )


def returns(model, choose, calls, seed):
    """Discounted returns, by a belief update written apart from askwise's. A submit scores its expected reward.

    `choose` maps beliefs [calls, values] to actions. Under one seed all policies meet the same values and draws.
    """
    rng, size, matrix = np.random.default_rng(seed), len(model.values), model.confusions.dense()
    asked = np.hstack([matrix * np.where(np.eye(size), *shares) for shares in zip(*model.bins[1:], strict=True)])
    cumulative, (if_right, if_wrong) = asked.cumsum(axis=1), model.answers.outcomes().T
    truth, draws = rng.integers(size, size=calls), rng.random((40, calls))
    beliefs, totals, running = np.tile(model.prior, (calls, 1)), np.zeros(calls), np.arange(calls)
    for step, draw in enumerate(draws):
        actions = choose(beliefs) if step < len(draws) - 1 else 1 + size + beliefs.argmax(axis=1)
        values, submits = (actions - 1) % size, actions > size
        chance = beliefs[np.arange(len(running)), values]
        rewards = np.where(submits, chance * PAYOFFS.right + (1 - chance) * PAYOFFS.wrong, PAYOFFS.exchange)
        totals[running] += PAYOFFS.discount**step * rewards
        running, beliefs, values, asks = running[~submits], beliefs[~submits], values[~submits], actions[~submits] == 0
        if not len(running):
            break
        said, draw = truth[running], draw[running, None]
        beliefs[asks] *= asked.T[(cumulative[said[asks], :-1] < draw[asks]).sum(axis=1)]
        answers = (np.where((said == values)[:, None], if_right, if_wrong).cumsum(axis=1)[:, :-1] < draw).sum(axis=1)
        verified = np.arange(size) == values[~asks, None]
        beliefs[~asks] *= np.where(verified, if_right[answers[~asks], None], if_wrong[answers[~asks], None])
        beliefs /= beliefs.sum(axis=1, keepdims=True)
    return totals


def thresholds(verify, submit):
    def choose(beliefs):
        top, chance = beliefs.argmax(axis=1), beliefs.max(axis=1)
        return np.where(chance >= submit, 1 + beliefs.shape[1] + top, np.where(chance >= verify, 1 + top, 0))

    return choose


def tuned_thresholds(model):
    """The best of a grid on one set of calls, and of its ten best on a larger one. Neither set is the scored one."""
    grid = itertools.product(np.arange(0.15, 1, 0.05), (0.93, 0.95, 0.96, 0.97, 0.975, 0.98, 0.985, 0.99, 0.995))
    for calls, keep in (3000, 10), (30_000, 1):
        grid = sorted(grid, key=lambda pair: -returns(model, thresholds(*pair), calls, seed=calls).mean())[:keep]
    return thresholds(*grid[0])


def against_appl(targets, size, with_bins, appl):
    name, goal = f"{size} values, {'two bins' if with_bins else 'no bins'}", float(appl["lower"])
    model, started = read_model(size, with_bins), time.process_time()
    policy = solve_concept(model, PAYOFFS, backups=0)
    if policy.best(model.prior)[0] <= goal:
        policy = solve_concept(model, PAYOFFS, backups=1e9, seconds=29, should_stop=lambda lower, _: lower > goal)
    seconds = time.process_time() - started
    passed = policy.best(model.prior)[0] > goal
    targets.check(f"{name}: times sooner past {goal}", passed * float(appl["seconds"]) / seconds, at_least=100)

    started = time.process_time()
    policy = solve_concept(model, PAYOFFS, BACKUPS)
    print(f"        {BACKUPS} backups: bound {policy.best(model.prior)[0]:.3f}, {time.process_time() - started:.1f} s")
    ours = returns(model, lambda beliefs: np.array([policy.best(belief)[1] for belief in beliefs]), 40_000, seed=1)
    lead = ours - returns(model, tuned_thresholds(model), 40_000, seed=1)
    error = lead.std() / np.sqrt(len(lead))
    print(f"        simulated return {ours.mean():.3f}, standard error of the lead {error:.3f}")
    targets.check(f"{name}: lead over tuned thresholds on the belief", lead.mean(), at_least=-2 * error)


def thousand_values(targets):
    model, started = read_model(1000, with_bins=True), time.process_time()
    policy = solve_concept(model, PAYOFFS, BACKUPS)
    targets.check("1,000 values: seconds to a policy", time.process_time() - started, at_most=10)
    started = time.process_time()
    for value in model.values:
        policy.decide([Observation(value, 0.3), Observation("v0", 0.9)])
    targets.check("1,000 values: milliseconds a decision", time.process_time() - started, at_most=5)
    ours = returns(model, lambda beliefs: np.array([policy.best(belief)[1] for belief in beliefs]), 10_000, seed=1)
    print(f"        lower bound {policy.best(model.prior)[0]:.3f}, simulated return {ours.mean():.3f}")


if __name__ == "__main__":
    compile_kernels()
    targets = Targets()
    reference = {row["file"]: row for row in csv.DictReader((DATA.parent / "reference/appl_concept.csv").open())}
    for size in map(int, sys.argv[1:] or (12, 31, 100, 300, 1000)):
        if size == 1000:
            thousand_values(targets)
        for with_bins in (False, True) if size < 1000 else ():
            against_appl(
                targets, size, with_bins, reference[f"concept_N{size}_{'bins' if with_bins else 'nobins'}.pomdp"]
            )
    targets.exit()
