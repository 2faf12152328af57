"""Fits on DSTC2's training calls and replays its dev calls, at a wrong-value cost of 100. Needs ASKWISE_DATA.

python benchmarks/confirming.py [replay] [default] [few] [tracking] [speed]
"""

import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import fmean

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from dstc2 import DSTC2, SCORED, prompts, raw_calls, results, rows_of, with_nbest, write
from measure import ASKWISE, Targets, cost

import askwise
from askwise.confirm import Observation, payoffs
from askwise.confirm.belief_policy import solve_concept
from askwise.confirm.thresholds import Thresholds
from askwise.confirmer.listed import ListPolicy
from askwise.logs.reading import read_logs
from askwise.logs.replay import Replay

TRAIN, DEV = DSTC2 / "observations_train.csv", DSTC2 / "observations_dev.csv"
CHANNELS = "independent", "correlated"


def fitted(scratch, *logs, **options):
    askwise.fit(logs, scratch / "policy", overwrite=True, **options)
    return askwise.Confirmer.load(scratch / "policy")


def replays(path):
    log = read_logs([path], {}, {}).log
    return {concept: Replay(log, log.concepts.index(concept)) for concept in SCORED}


def returns(confirmer, dev):
    """The mean over the three concepts, on each channel."""
    played = (
        [each.play(confirmer.policies[name].decide, correlated) for name, each in dev.items()] for correlated in (0, 1)
    )
    return np.array([fmean(outcomes.returns(20, -100).mean() for outcomes in channel) for channel in played])


def show(name, figures):
    print(f"        {name}: {figures[0]:.2f} independent, {figures[1]:.2f} correlated", flush=True)
    return figures


def unlabelled(rows):
    return [{key: value for key, value in row.items() if key not in ("said", "goal")} for row in rows]


def show_audit(audit):
    for label in audit["correlated"]:
        show(label, [audit[channel][label]["return"]["mean"] for channel in CHANNELS])
    leads = (
        "{mean:+.2f} ({low:+.2f} to {high:+.2f})".format(**audit[channel]["tuned"]["lead"]) for channel in CHANNELS
    )
    print(f"        lead over tuned: {', '.join(leads)}. {audit['verdict']}")


def check_food(targets, confirmer, ours, logged, correlated):
    """Our wrong submits at the thresholds' length, read off between the two nearest costs."""
    theirs = logged.play(Thresholds(*confirmer.record.concepts["food"].thresholds).decide, correlated)
    model, length = confirmer.policies["food"].policy.model, theirs.exchanges.mean()
    costs = 30, 50, 70, 100, 150, 250, 500, 1000
    curve = [ours.play(ListPolicy(solve_concept(model, payoffs(each), 0)).decide, correlated) for each in costs]
    wrong = np.interp(length, [each.exchanges.mean() for each in curve], [each.wrong.mean() for each in curve])
    print(f"        food at length {length:.2f}: {wrong:.2%} wrong against {theirs.wrong.mean():.2%}")
    targets.check(
        f"{CHANNELS[correlated]}: fewer wrong submits for food", 1 - wrong / theirs.wrong.mean(), at_least=0.3
    )


def replay(targets, scratch):
    dev = replays(DEV)
    paper = show("the paper's model", returns(fitted(scratch, TRAIN, preset="paper"), dev))
    confirmer = fitted(scratch, TRAIN)
    audit = askwise.audit(scratch / "policy", DEV)
    show_audit(audit)
    for n, channel in enumerate(CHANNELS):
        ours = audit[channel]["fitted"]["return"]["mean"]
        targets.check(f"{channel}: lead over the paper's model", ours - paper[n], at_least=0.8)
        targets.check(f"{channel}: lead over tuned thresholds", audit[channel]["tuned"]["lead"]["mean"], at_least=-0.1)
        check_food(targets, confirmer, dev["food"], dev["food"], n)

    print("        The same audit without the dev calls' labels:")
    bare = [
        write(scratch / f"{name}.csv", unlabelled(rows_of(f"{name}_dev"))) for name in ("observations", "insertions")
    ]
    show_audit(askwise.audit(scratch / "policy", bare))

    train, test = (
        write(scratch / f"{s}.csv", with_nbest(rows_of(f"observations_{s}"), raw_calls(s))) for s in ("train", "dev")
    )
    show("with n-best lists", returns(fitted(scratch, train), replays(test)))


def default(targets, scratch):
    """The Confirmer without logs, given the ontology's values."""
    dev, values = replays(DEV), json.loads((DSTC2 / "ontology_dstc2.json").read_text())["informable"]
    policies = {name: askwise.Confirmer.default().start(name, [*values[name], "dontcare"]).policy for name in SCORED}
    assumed = show("no logs", returns(askwise.Confirmer(None, policies), dev))
    targets.check("no logs: loss", (show("fitted", returns(fitted(scratch, TRAIN), dev)) - assumed).max(), at_most=0.7)


def few(targets, scratch):
    dev, labelled = replays(DEV), rows_of("observations_train")
    full = show("all labelled calls", returns(fitted(scratch, TRAIN), dev))
    bare, calls = unlabelled(labelled + rows_of("insertions_train")), sorted({row["call"] for row in labelled})

    def from_calls(rows, count):
        """The mean over five draws of so many calls."""
        draws = [set(Random(seed).sample(calls, count)) for seed in range(5 if count < len(calls) else 1)]
        logs = (write(scratch / "some.csv", [row for row in rows if row["call"] in chosen]) for chosen in draws)
        return np.mean([returns(fitted(scratch, log), dev) for log in logs], axis=0)

    targets.check(
        "50 labelled calls: loss", (full - show("50 labelled calls", from_calls(labelled, 50))).max(), at_most=0.7
    )
    by_size = [show(f"{count} calls without labels", from_calls(bare, count)) for count in (50, 400, len(calls))]
    targets.check("no labels: loss", (full - by_size[-1]).max(), at_most=0.9)
    targets.check("no labels: gain of all calls over fewer", (by_size[-1] - by_size[:-1]).min(), at_least=0)


def focus_goals(turns):
    """The challenge's focus rule: a turn's scores replace that much of what was believed before."""
    beliefs = defaultdict(dict)
    for turn, _ in turns:
        verified = prompts(turn)
        for concept, symbols in results(turn).items():
            heard = defaultdict(float)
            for symbol, score in symbols:
                if symbol != "no":
                    heard[verified[concept] if symbol == "yes" else symbol] += score
            kept = max(1 - sum(heard.values()), 0)
            beliefs[concept] = {
                v: kept * beliefs[concept].get(v, 0) + heard.get(v, 0) for v in {*beliefs[concept], *heard}
            }
        best = {concept: max(sorted(belief), key=belief.get) for concept, belief in beliefs.items() if belief}
        yield {c: value for c, value in best.items() if beliefs[c][value] > 1 - sum(beliefs[c].values())}


def tracked_goals(turns, models):
    """Our belief after each turn, with a value wherever it is likelier than that none has been stated."""
    evidence = defaultdict(list)
    for turn, _ in turns:
        prompted, heard = prompts(turn), results(turn)
        for concept in models.keys() & (prompted.keys() | heard.keys()):
            (symbol, score), *runners = heard.get(concept, [(None, None)])
            symbol = {"yes": askwise.YES, "no": askwise.NO}.get(symbol, symbol)
            how = {"verifying": prompted.get(concept), "unprompted": concept not in prompted, "runners": tuple(runners)}
            evidence[concept].append(Observation(symbol, score, **how))
        beliefs = {concept: models[concept].track(each) for concept, each in evidence.items()}
        yield {c: models[c].values[b.stated.argmax()] for c, b in beliefs.items() if b.stated.max() > b.unstated}


def tracking(targets, scratch):
    values = json.loads((DSTC2 / "ontology_dstc2.json").read_text())["informable"]
    rows = with_nbest(rows_of("observations_train") + rows_of("insertions_train"), raw_calls("train"))
    confirmer = fitted(
        scratch, write(scratch / "nbest.csv", rows), values={c: [*v, "dontcare"] for c, v in values.items()}
    )
    models, calls = {name: each.policy.model for name, each in confirmer.policies.items()}, raw_calls("dev")

    def accuracy(tracker):
        pairs = (pair for turns in calls.values() for pair in zip(tracker(turns), turns, strict=True))
        return fmean(goal == label["goal-labels"] for goal, (_, label) in pairs)

    targets.check(
        "joint-goal accuracy over all turns",
        accuracy(lambda turns: tracked_goals(turns, models)),
        at_least=accuracy(focus_goals),
    )


def speed(targets, scratch):
    rows = rows_of("observations_train")
    million = [row | {"call": f"{row['call']}-{copy}"} for copy in range(153) for row in rows][:1_000_000]
    for name, each in ("labelled", million), ("unlabelled", unlabelled(million)):
        write(scratch / f"{name}.csv", each)
    del million, each  # a child's peak memory starts from its parent's
    for name in "labelled", "unlabelled":
        run = cost(*ASKWISE, "fit", scratch / f"{name}.csv", "--out", scratch / name)
        targets.check(f"a million rows, {name}: seconds", run.wall_seconds, at_most=60)
        targets.check(f"a million rows, {name}: peak MB", run.megabytes, at_most=2000)
    slot = fitted(scratch, TRAIN, values={"food": [f"food {n}" for n in range(21)]}).start("food")
    for value in "thai", "indian", "thai":
        slot.hear([(value, 0.4), ("chinese", 0.3)])
    started = time.perf_counter()
    for _ in range(1000):
        slot.decide()
    targets.check(
        f"a decision among {len(slot.policy.spellings)} values: milliseconds", time.perf_counter() - started, at_most=1
    )
    for given, value in (
        ({"pattern": "[A-Z0-9]{20}"}, "AB12CD34EF56GH78IJ9{}"),
        ({"type": "email"}, "jo.smit{}@example.com"),
    ):
        slot = askwise.Confirmer.default().start("value", **given)
        for first in range(3):
            slot.hear([(value.format(first + rank), 0.15) for rank in range(5)])
            slot.hear(askwise.NO, 0.9)
        started = time.perf_counter()
        for _ in range(1000):
            slot.decide()
        targets.check(f"a decision on 20 characters, {given}: milliseconds", time.perf_counter() - started, at_most=2)


if __name__ == "__main__":
    parts, targets = {part.__name__: part for part in (replay, default, few, tracking, speed)}, Targets()
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](targets, Path(folder))
    targets.exit()
