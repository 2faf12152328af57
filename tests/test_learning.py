"""The Dyna loop with the paper's parts."""

import re
from random import Random

import numpy as np
import pytest

import askwise
from askwise import Action, AskwiseError
from askwise.managers.flat_view import stack
from askwise.managers.network import forward
from askwise.managers.script import ScriptManager
from askwise.papers.benchmark.managers import BenchmarkScript
from askwise.papers.zhou_li.experience import transitions
from askwise.papers.zhou_li.replay import Replay, draw_batches
from askwise.simulate.metrics import score

SHORT = {"warm_start": 20, "epochs": 6, "evaluate_every": 0}


def run(domain="movie", manager="ddq", preset="paper", seed=0, **settings):
    runs = []
    askwise.train(domain, manager=manager, preset=preset, seed=seed, settings=SHORT | settings, watch=runs.append)
    return runs[-1]


def same(first, second):
    return all(np.array_equal(first[name], second[name]) for name in first)


def test_paper_preset_has_the_papers_sizes_and_budget(data):
    learner = run("miulab-movie", warm_start=100, epochs=0).learner
    weights = learner.q.descent.weights
    assert (weights["hidden"].shape, weights["output"].shape) == ((273, 80), (80, 29))
    assert (len(learner.q.real), learner.world_model.descent.updates) == (800, 250)
    before = learner.q.descent.updates
    learner.epoch(1)
    assert learner.q.planned.snapshot()["ended"].sum() == 9
    assert learner.q.descent.updates - before == (len(learner.q.real) + len(learner.q.planned)) // 16
    assert learner.world_model.descent.updates == 250 + len(learner.q.real) // 16


def test_evaluating_more_often_does_not_change_training():
    never, often = run(), run(evaluate_every=1, evaluation_dialogues=7)
    assert same(never.agent().manager.weights, often.agent().manager.weights)
    assert [point.real_dialogues for point in often.curve] == list(range(20, 27))
    assert not same(never.agent().manager.weights, run(seed=1).agent().manager.weights)


@pytest.mark.parametrize(("domain", "manager"), [("movie", "ddq"), ("tourist", "pomdp")])
@pytest.mark.thorough
def test_one_seed_gives_the_same_transcripts_whatever_the_hash_seed(cli, tmp_path, domain, manager):
    options = ["--real-dialogues", 10, "--set", "simulation.channel.error_rate=0.2", "--manager", manager]
    options += ["--set", "sweeps=1"] * (manager == "ddq")
    for name in "1", "2":
        cli("train", domain, *options, "--out", name, PYTHONHASHSEED=name)
        cli("evaluate", name, "--dialogues", 200, "--transcripts", f"{name}/scored.jsonl", PYTHONHASHSEED=name)
    for file in "transcripts.jsonl", "scored.jsonl", "agent.json":
        assert (tmp_path / "1" / file).read_bytes() == (tmp_path / "2" / file).read_bytes()


def test_dqn_is_ddq_without_planning():
    dqn = run(manager="dqn")
    assert same(dqn.agent().manager.weights, run(k=1).agent().manager.weights)
    assert (len(dqn.learner.q.planned), dqn.learner.world_model.descent.updates) == (0, 0)


def test_world_model_can_start_untrained_or_stay_frozen():
    pretrained = run(epochs=0).learner.world_model.descent
    assert pretrained.updates > 0
    assert run(epochs=0, pretrain_world_model=False).learner.world_model.descent.updates == 0
    assert same(run(freeze_world_model=True).learner.world_model.descent.weights, pretrained.weights)
    assert not same(run().learner.world_model.descent.weights, pretrained.weights)


def test_planning_with_the_real_user_counts_every_dialogue(tmp_path):
    agent = askwise.train(
        "movie", tmp_path, preset="paper", real_dialogues=50, settings={"plan_with": "user", "warm_start": 20}
    )
    assert agent.real_dialogues == len(list(askwise.read_transcripts(tmp_path / "transcripts.jsonl"))) == 50
    assert agent.settings["epochs"] == 3


def test_small_budget_is_shared_between_the_script_and_the_learner():
    agent = askwise.train("movie", manager="dqn", preset="paper", real_dialogues=11)
    assert (agent.real_dialogues, agent.settings["warm_start"], agent.settings["epochs"]) == (11, 5, 6)


def test_exploration_stops_after_its_epochs():
    greedy = run(epsilon=0).agent().manager.weights
    assert same(greedy, run(explore_epochs=0).agent().manager.weights)
    assert not same(greedy, run(explore_epochs=1).agent().manager.weights)


def test_learner_copes_with_all_noise_and_with_no_warm_start():
    noise = {"error_rate": 0.3, "error_kind": "mixed", "intent_error_rate": 0.5}
    assert run(warm_start=0, **{"simulation.channel": noise}).agent().real_dialogues == 6


@pytest.mark.thorough
def test_q_values_converge_to_the_discounted_return(make_domain):
    """With one row, booking at once is worth -1 + 0.5 * 8, and a needless question first -1 + 0.5 * 3."""
    folder = make_domain("format: 1\nroles: {food: {}}\ntasks: {meal: {table: table.csv}}", "food\nthai\n")
    rewards = {"simulation.rewards": {"success": 8, "failure": -4}, "user": "benchmark"}
    learner = run(folder, plan_with="user", epsilon=1, epochs=100, discount=0.5, learning_rate=3e-4, **rewards).learner
    state = learner.user.start(Random(0)).transcript.state
    values = forward(learner.q.descent.weights, stack([learner.q.view.features(state)]))[0]
    actions = [Action("inform", "taskcomplete"), Action("request", "food"), Action("thanks")]
    assert [values[learner.q.view.index[action]] for action in actions] == pytest.approx([3, 0.5, -4], abs=0.3)


@pytest.mark.quality
def test_world_model_learns_to_stand_in_for_the_user(data):
    learner = run("miulab-movie", warm_start=600, pretrain_passes=15, epochs=0).learner
    script = BenchmarkScript(learner.user.domain)
    real, planned = (list(user.play(script, map(Random, range(600)))) for user in (learner.user, learner.world_model))
    assert score(planned).success == pytest.approx(score(real).success, abs=0.08)
    assert score(planned).turns == pytest.approx(16, abs=0.2)
    assert {each.exchanges[-1].reward for each in planned} == {80, -40}
    agree = [ours.exchanges[0].user == theirs.exchanges[0].user for ours, theirs in zip(planned, real, strict=True)]
    assert np.mean(agree) > 0.97


def test_unfinished_dialogue_is_cut_off_and_not_ended():
    learner = run(epochs=0).learner
    transcript = next(learner.user.play(ScriptManager(learner.user.domain), [Random(0)]))
    assert transitions([transcript], learner.user.step, learner.q.view, False)["ended"].tolist() == [0] * (
        len(transcript.exchanges) - 1
    ) + [1]
    transcript.success, transcript.exchanges = None, transcript.exchanges[:3]
    assert transitions([transcript], learner.user.step, learner.q.view, False)["ended"].tolist() == [0] * 3


def test_a_pass_draws_evenly_from_the_latest_of_both_buffers():
    first, second = Replay(1000), Replay(3000)
    for start in range(0, 1500, 300):
        first.add({"x": np.arange(start, start + 300)})
    second.add({"x": -np.arange(1, 5001)})
    chunks = draw_batches([first, second], 16, np.random.default_rng(0))
    drawn = np.concatenate([batches["x"][:count].ravel() for batches, count in chunks])
    assert len(drawn) == 4000
    assert ((drawn >= 500) | (drawn < -2000)).all()
    assert (drawn > 0).mean() == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"settings": {"epsilom": 0}}, '--set epsilom: there is no such setting. Did you mean "epsilon"?'),
        ({"settings": {"error_rate": 0.1}}, 'Did you mean "simulation.channel.error_rate"?'),
        ({"settings": {"K": "ten"}}, "--set k: k should be a valid integer"),
        ({"settings": {"k": 5}, "manager": "dqn"}, "--set k: dqn does not plan"),
        ({"manager": "dyna"}, '--manager: there is no manager "dyna"'),
        ({"settings": {"k": 5}, "manager": "rule"}, "--set k: this is a setting of dqn, ddq, hybrid, not of rule"),
        ({"preset": "pomdp-ia", "manager": "rule"}, "POMDP-Ia is for --manager pomdp"),
        ({"settings": {"masks": True}}, "this is a setting of --preset paper, not of ddq"),
        ({"preset": "paper", "manager": "hybrid"}, "neither paper built a hybrid"),
        ({"resume": True}, "holds no run of a learner"),
        ({"preset": "papr"}, 'Did you mean "paper"?'),
        ({"real_dialogues": 10, "settings": {"warm_start": 20}}, "10 do not cover the warm start"),
        ({"real_dialogues": 200, "settings": {"epochs": 5}}, "Choose one"),
    ],
)
def test_bad_setting_is_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(AskwiseError, match=re.escape(message)):
        askwise.train("movie", tmp_path / "agent", **options)
    assert not (tmp_path / "agent").exists()
