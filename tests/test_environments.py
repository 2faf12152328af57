"""Training against an outside environment. The one here is a stand-in. PyDial is used if ASKWISE_PYDIAL names it."""

import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

import askwise
from askwise import Meaning

KEYS = """\
format: 2
table: table.csv
ask: [food]
tell: [name]
simulation: {rewards: {success: 20, failure: 0}, goal_user: {timed: false}}
"""
FOODS = {"Thai": "Lotus", "Greek": "Delphi", "Polish": "Wawel"}
BRIEF = {"sweeps": 1, "middle_sweeps": 1, "k": 2}


class Diner:
    """Two in five of its values are misheard, with a low confidence. It takes whatever is found."""

    def __init__(self):
        self.dialogues, self.rewards = 0, []

    def reset(self, seed):
        self.rng, self.dialogues = Random(seed), self.dialogues + 1
        self.food = self.rng.choice([*FOODS])
        return self.say_food()

    def say_food(self):
        if self.rng.random() < 0.6:
            return [([Meaning("inform", "food", self.food)], 0.95)]
        return [([], 0.2), ([Meaning("inform", "food", self.rng.choice(sorted({*FOODS} - {self.food})))], 0.55)]

    def step(self, acts):
        found = [act.row.cells["name"] for act in acts if act.type == "found"]
        verdict = found == [FOODS[self.food]] if found else None
        self.rewards.append(20 * verdict if found else -0.5)
        if acts[-1].type == "confirm_question":
            return [([Meaning("yes" if acts[-1].inform["food"] == self.food else "no")], 0.9)], -0.5, None
        return self.say_food(), self.rewards[-1], verdict


@pytest.fixture(scope="module")
def folder(make_domain):
    return make_domain(KEYS, "name,food\n" + "".join(f"{name},{food}\n" for food, name in FOODS.items()))


@pytest.mark.parametrize("manager", ["script", "rule", "pomdp", "bayes", "random", "entropy", "ddq", "hybrid"])
def test_every_manager_counts_its_dialogues_and_is_paid_by_the_environment(folder, tmp_path, manager):
    teacher, judge, settings = Diner(), Diner(), BRIEF if manager in ("ddq", "hybrid") else {}
    askwise.train(folder, tmp_path, manager=manager, real_dialogues=12, settings=settings, environment=teacher)
    scores = askwise.evaluate(askwise.Agent.load(tmp_path), 30, environment=judge)
    assert scores["real_dialogues"] == teacher.dialogues
    assert (teacher.dialogues > 0) == (manager != "script")
    assert scores["reward"] == pytest.approx(sum(judge.rewards) / 30)
    assert scores["simulator"] == {"user": "Diner"}


def test_default_manager_learns_the_environments_errors(folder):
    agent, trusting = askwise.train(folder, environment=Diner()), askwise.train(folder, manager="script")
    assert askwise.evaluate(trusting, 300, environment=Diner())["success"] < 0.7
    assert askwise.evaluate(agent, 300, environment=Diner())["success"] > 0.95


class Mute(Diner):
    def step(self, acts):
        return [], -1, None


def test_dialogue_without_a_verdict_ends_as_a_failure(folder):
    assert askwise.evaluate(askwise.train(folder, manager="rule"), 3, environment=Mute())["success"] == 0


class Stranger(Diner):
    def reset(self, seed):
        return [([Meaning("inform", "fod", "Thai")], 1)]


@pytest.mark.parametrize(
    ("environment", "options", "message"),
    [
        (Diner, {}, "an object with the methods reset"),
        (object(), {}, "an object with the methods reset"),
        (Diner(), {"store": "chats.sqlite"}, "Leave out resume and store"),
        (Stranger(), {}, 'there is no role "fod". Did you mean "food"'),
    ],
)
def test_faulty_environment_gets_a_message(folder, environment, options, message):
    with pytest.raises(askwise.AskwiseError, match=message):
        askwise.train(folder, environment=environment, **options)


@pytest.mark.skipif("ASKWISE_PYDIAL" not in os.environ, reason="ASKWISE_PYDIAL does not name a copy of PyDial")
def test_pydial_benchmark():
    script, pydial = Path(__file__).parent.parent / "benchmarks" / "pydial.py", os.environ["ASKWISE_PYDIAL"]
    small = "--environments 3 --domains CR --managers handcrafted bayes --seeds 1 --real-dialogues 100 --dialogues 100"
    printed = subprocess.check_output([sys.executable, script, "--pydial", pydial, "--json", *small.split()])
    scores = json.loads(printed)["env3-CR"]
    assert [each["real_dialogues"] for each in scores.values()] == [0, 100]
    assert min(each["success"] for each in scores.values()) > 0.85


def test_run_is_not_resumed_with_the_goal_user(folder, tmp_path):
    askwise.train(folder, tmp_path, manager="dqn", real_dialogues=4, environment=Diner())
    with pytest.raises(askwise.AskwiseError, match="outside environment is not resumed"):
        askwise.train(folder, tmp_path, resume=True, real_dialogues=5)
