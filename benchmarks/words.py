"""Fits a word model to the recogniser's texts in DSTC2's training calls, and scores the dev calls. Needs ASKWISE_DATA.

python benchmarks/words.py [--within-train] [replay] [less] [tracking] [speed]

With --within-train, a third of the training callers take the place of dev. Settings were chosen that way.
"""

import argparse
import json
import os
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import fmean, median

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from confirming import CHANNELS, check_food, focus_goals, show, show_audit, unlabelled
from dstc2 import SCORED, hypotheses, ontology, prompts, raw_calls, with_words, write
from measure import ASKWISE, Targets, cost

import askwise
from askwise.confirm.thresholds import Thresholds
from askwise.logs.reading import read_logs
from askwise.logs.replay import Replay
from askwise.logs.words import Worded


class Trial:
    def __init__(self, scratch, within_train):
        self.scratch, calls = scratch, raw_calls("train")
        self.train = with_words("train", calls)
        if within_train:
            callers = sorted({call.split("-")[1] for call in calls})[::3]
            self.calls = {call: turns for call, turns in calls.items() if call.split("-")[1] in callers}
            self.test = [row for row in self.train if row["call"] in self.calls]
            self.train = [row for row in self.train if row["call"] not in self.calls]
        else:
            self.calls = raw_calls("dev")
            self.test = with_words("dev", self.calls)
        self.confirmer = self.fit(self.train, "all")
        self.logged = self.replays(self.test)
        tuned = {name: Thresholds(*each.thresholds) for name, each in self.confirmer.record.concepts.items()}
        self.tuned = show("tuned thresholds on the logged SLU", returns(tuned, self.logged))

    def fit(self, rows, name):
        askwise.fit(write(self.scratch / f"{name}.csv", rows), self.scratch / name, values=ontology(), overwrite=True)
        return askwise.Confirmer.load(self.scratch / name)

    def replays(self, rows, confirmer=None):
        """As the logged SLU heard the rows, or as a policy's word model reads them."""
        log = read_logs(write(self.scratch / "test.csv", rows), {}, ontology()).log
        if confirmer:
            log = Worded(log, {}, range(len(SCORED))).read_by(confirmer.policies["food"].words)
        return {concept: Replay(log, log.concepts.index(concept)) for concept in SCORED}


def returns(policies, replays):
    played = ([each.play(policies[name].decide, channel) for name, each in replays.items()] for channel in (0, 1))
    return np.array([fmean(outcomes.returns(20, -100).mean() for outcomes in channel) for channel in played])


def replay(targets, trial):
    audit = askwise.audit(trial.scratch / "all", write(trial.scratch / "audited.csv", trial.test))
    show_audit(audit)
    food = trial.replays(trial.test, trial.confirmer)["food"]
    for correlated, channel in enumerate(CHANNELS):
        targets.check(f"{channel}: lead over tuned thresholds", audit[channel]["tuned"]["lead"]["mean"], at_least=0.5)
        check_food(targets, trial.confirmer, food, trial.logged["food"], correlated)


def less(targets, trial):
    """These logs have words alone, without what the logged SLU heard."""

    def check(name, train, test, least):
        confirmer = trial.fit([row | {"heard": "", "confidence": ""} for row in train], "less")
        lead = show(name, returns(confirmer.policies, trial.replays(test, confirmer))) - trial.tuned
        targets.check(f"{name}: the smaller lead", lead.min(), at_least=least)

    def best_alone(rows):
        return [row | {"hypotheses": json.dumps(json.loads(row["hypotheses"])[:1])} for row in rows]

    check("the top hypothesis alone", best_alone(trial.train), best_alone(trial.test), 0.2)
    for draw in range(3):
        some = {*Random(draw).sample(sorted({row["call"] for row in trial.train}), 200)}
        check(f"200 labelled calls, draw {draw}", [row for row in trial.train if row["call"] in some], trial.test, 0)
    check("all calls without labels", unlabelled(trial.train), trial.test, 0)


def tracked_goals(turns, confirmer):
    """Our belief after each turn, with a value wherever it is likelier than that none has been stated."""
    slots = {concept: confirmer.start(concept) for concept in SCORED}
    for turn, _ in turns:
        prompted, goal = prompts(turn), {}
        for concept, slot in slots.items():
            slot.hear(hypotheses(turn), verifying=prompted.get(concept), unprompted=concept not in prompted)
            belief = (model := slot.policy.policy.model).track(slot.evidence)
            if belief.stated.max() > belief.unstated:
                goal[concept] = model.values[belief.stated.argmax()]
        yield goal


def tracking(targets, trial):
    accuracy = defaultdict(list)
    for turns in trial.calls.values():
        for name, goals in ("focus", focus_goals(turns)), ("ours", tracked_goals(turns, trial.confirmer)):
            accuracy[name] += [goal == label["goal-labels"] for goal, (_, label) in zip(goals, turns, strict=True)]
    focus = fmean(accuracy["focus"])
    targets.check(f"joint goal (focus: {focus:.3f})", fmean(accuracy["ours"]), at_least=focus + 0.08)


def speed(targets, trial):
    values = trial.scratch / "values.json"
    values.write_text(json.dumps(ontology()))
    tenth, seconds = {*sorted({row["call"] for row in trial.train})[::10]}, []
    for name, rows in ("tenth", [row for row in trial.train if row["call"] in tenth]), ("whole", trial.train):
        log = write(trial.scratch / f"{name}.csv", rows)
        seconds.append(cost(*ASKWISE, "fit", log, "--values", values, "--out", trial.scratch / name).cpu_seconds)
    targets.check("CPU seconds to fit", seconds[1], at_most=120)
    targets.check("over those for a tenth of the calls", seconds[1] / seconds[0], at_most=12)
    turns = [hypotheses(turn) for each in [*trial.calls.values()][:40] for turn, _ in each]
    foods = ontology()["food"]
    for count, most in (100, 5), (5000, 50):
        slot, times = trial.confirmer.start("food", [*foods, *(f"{a} {b}" for a in foods for b in foods)][:count]), []
        for each in (turn for turn in turns if len(turn) == 10):
            started = time.process_time()
            slot.read(each)
            times.append(1000 * (time.process_time() - started))
        name = f"ms to read against {count} values (median {median(times):.1f}), 95th percentile"
        targets.check(name, np.quantile(times, 0.95), at_most=most)


if __name__ == "__main__":
    parts, targets = {part.__name__: part for part in (replay, less, tracking, speed)}, Targets()
    parser = argparse.ArgumentParser()
    parser.add_argument("--within-train", action="store_true")
    parser.add_argument("parts", nargs="*")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(Path(folder), given.within_train)
        for name in given.parts or parts:
            parts[name](targets, trial)
    targets.exit()
