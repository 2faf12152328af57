"""The default `dqn` and `ddq`, the hybrid, and going on from another agent."""

from random import Random

import numpy as np
import pytest
from deadlines import Deadline

import askwise
from askwise import ANY, Act, Action, AskwiseError
from askwise.dialogue.world import Facts
from askwise.domain.goals import Goals
from askwise.learn.default.actor import Actor
from askwise.learn.default.openings import Opening, Openings
from askwise.managers.baselines import RandomManager
from askwise.simulate.goal_user import GoalUser
from askwise.simulate.metrics import score

BRIEF = {"epochs": 0, "evaluate_every": 0}
PLACES = "name,food,area,size,view,country\n" + "".join(
    f"p{n},f{n % 3},a{n // 3 % 3},s{n // 9 % 2},v{n // 18},UK\n" for n in range(36)
)


def keys(ask):
    return f"format: 1\ntable: table.csv\nask: {ask}\ntell: name\n"


def run(domain, **options):
    runs = []
    askwise.train(domain, watch=runs.append, **options)
    return runs[-1]


@pytest.mark.quality
@pytest.mark.parametrize("manager", ["dqn", "ddq"])
def test_with_defaults_every_learner_beats_random_play_its_teacher_and_untrained_networks(manager, untrained):
    ours = askwise.evaluate(askwise.train("movie", manager=manager, real_dialogues=50))["reward"]
    others = [askwise.evaluate(askwise.train("movie", manager=each))["reward"] for each in ("random", "script")]
    assert ours > max(*others, untrained("movie")) + 0.5


@pytest.mark.parametrize(("domain", "counts"), [("movie", [0, 60]), ("tourist", [48, 58])])
def test_baselines_count_their_dialogues_and_are_saved_whole(domain, counts, tmp_path):
    for manager, count in zip(("random", "entropy"), counts, strict=True):
        agent = askwise.train(askwise.load_domain(domain), tmp_path / manager, manager=manager, real_dialogues=60)
        assert (agent.real_dialogues, agent.confirmation is None) == (count, domain == "movie")
        assert askwise.evaluate(askwise.Agent.load(tmp_path / manager), 50) == askwise.evaluate(agent, 50)


def test_entropy_asks_less_as_its_threshold_rises_and_random_takes_every_allowed_action():
    low, high = (askwise.train("movie", manager="entropy", settings={"bits": bits}) for bits in (0, 9))
    assert askwise.evaluate(low, 100)["turns"] > askwise.evaluate(high, 100)["turns"] + 1
    state = askwise.DialogueState()
    low.step.hear_act(
        state, Act("inform", {"moviename": "Orbit of Moths", "city": "Seattle", "date": "tomorrow"}), Facts(state.now)
    )
    chosen = {RandomManager(low.manager.view, seed).choose([state])[0] for seed in range(200)}
    assert chosen == set(state.allowed)
    assert len(chosen) > 2


def test_planned_users_want_and_say_only_what_real_ones_have():
    planned = []

    def note(dialogues, real):
        planned.extend(dialogues)
        return dialogues

    class Terse(GoalUser):
        def open(self):
            self.goal.questions = ()
            return Act("inform", {"city": self.goal.constraints["city"]})

    noisy = {"simulation.channel.error_rate": 1e-9, "sweeps": 1}
    askwise.train("movie", manager="ddq", settings=BRIEF | noisy, parts=askwise.Parts(filter=note, user=Terse))
    assert {(*each.opening.heard.inform, *each.goal.questions) for each in planned} == {("city",)}
    assert len({each.goal.constraints["moviename"] for each in planned}) > 5


def test_schedule_goals_filter_and_world_model_can_be_changed():
    played = []

    def watched(model):
        usual = model.play
        model.play = lambda manager, streams: [played.append(each) or each for each in usual(manager, streams)]
        return model

    parts = askwise.Parts(
        world_model=watched,
        filter=lambda planned, real: planned[: len(real)],
        schedule=lambda epoch, usual: int(epoch == 1),
        goals=lambda goal, rng: askwise.Goal(goal.constraints | {"numberofpeople": "3"}),
    )
    learner = run("movie", settings=BRIEF | {"epochs": 2, "k": 2}, parts=parts).learner
    assert (len(played), {each.goal.constraints["numberofpeople"] for each in played}) == (56, {"3"})
    assert [int((steps["left"] == 0).sum()) for steps in learner.q.planned] == [11]
    with pytest.raises(AskwiseError, match="default dqn, ddq or hybrid"):
        askwise.train("movie", manager="rule", parts=parts)


def test_round_ends_once_a_sweep_brings_too_little():
    for least, sweeps in (0, 2), (1000, 1):
        assert (
            len(run("movie", settings=BRIEF | {"sweeps": 2, "k": 2, "least_gain": least}).learner.q.planned) == sweeps
        )


@pytest.mark.thorough
@pytest.mark.parametrize(("domain", "least"), [("movie", 0.95), ("tourist", 0.9)])
def test_default_manager_serves_the_goal_user(domain, least, tmp_path):
    assert askwise.evaluate(askwise.train(domain, tmp_path))["success"] >= least
    clean = askwise.Agent.load(tmp_path, {"simulation.channel.error_scale": 0})
    assert askwise.evaluate(clean)["unwanted_bookings"] == 0


@pytest.mark.parametrize("exploration", ["epsilon", "thompson"])
@pytest.mark.quality
def test_benchmark_is_near_its_ceiling_after_thirty_dialogues(data, exploration, untrained):
    agent = askwise.train("miulab-movie", real_dialogues=30, settings={"exploration": exploration})
    scores = askwise.evaluate(agent)
    assert scores["success"] > 0.85
    assert scores["reward"] > untrained("miulab-movie") + 0.5


def test_planning_changes_neither_the_updates_of_a_sweep_nor_the_count_of_real_dialogues():
    dqn, ddq = (run("movie", manager=manager, settings=BRIEF | {"sweeps": 1}) for manager in ("dqn", "ddq"))
    assert dqn.learner.q.descent.updates == ddq.learner.q.descent.updates > 0
    assert dqn.agent().real_dialogues == ddq.agent().real_dialogues == 10
    assert (dqn.learner.q.planned, len(ddq.learner.q.planned)) == ([], 1)


def test_returns_follow_greedy_actions_to_the_end_and_an_abandoned_dialogue_is_not_a_failure():
    learner = run(
        "movie", manager="dqn", settings=BRIEF | {"trace": 1, "discount": 1, "exploration": "epsilon"}
    ).learner
    (transcript,) = learner.user.play(learner.q.manager(), [Random(1)])
    learner.q.real = {}
    learner.q.remember([transcript], np.random.default_rng(0))
    assert 80 * learner.q.returns(learner.q.real)[0, 0] == pytest.approx(transcript.reward, abs=1e-3)
    transcript.success, transcript.exchanges, learner.q.real = None, transcript.exchanges[:2], {}
    learner.q.remember([transcript], np.random.default_rng(0))
    onward = learner.q.manager().values(learner.q.real["observed"])[1].max()
    assert learner.q.returns(learner.q.real)[0, 0] == pytest.approx(
        onward + transcript.exchanges[0].reward / 80, abs=1e-5
    )


@pytest.fixture(scope="module")
def hybrid(make_domain):
    noisy = {"simulation.channel.error_rate": 0.25, "warm_start": 200, "epochs": 10, "evaluate_every": 0}
    return run(make_domain(keys("food, area, country"), PLACES), manager="hybrid", settings=noisy)


@pytest.mark.quality
def test_world_model_foresees_how_a_policy_does_under_noise(hybrid):
    learner = hybrid.learner
    actor = Actor(learner.q.manager(), 0, np.random.default_rng(0))
    real, planned = (score(user.play(actor, map(Random, range(1500)))) for user in (learner.user, learner.world_model))
    assert planned.success == pytest.approx(real.success, abs=0.05)
    assert planned.turns == pytest.approx(real.turns, rel=0.15)


@pytest.mark.thorough
def test_hybrid_leaves_out_questions_that_the_table_makes_needless(hybrid, make_domain):
    places = make_domain(keys("food, area, country"), PLACES)
    agents = hybrid.agent(), askwise.train(places, manager="pomdp", settings={"simulation.channel.error_rate": 0.25})
    learned, asking = (askwise.evaluate(agent, 500) for agent in agents)
    assert learned["turns"] < asking["turns"] - 2
    assert learned["success"] > asking["success"] - 0.02


def test_offer_takes_a_likely_value_that_is_still_in_doubt(hybrid):
    step, state = hybrid.agent().step, askwise.DialogueState()
    step.hear_act(state, Act("inform", {"food": "f1", "area": ANY}, confidence={"food": 0.65}), Facts(state.now))
    assert "food" not in state.known
    assert (step.say(state, Action("inform", "taskcomplete"))[-1].total, state.known["food"]) == (12, "f1")


def test_hybrid_chat_drops_a_refused_doubt_and_a_faint_value_holds_a_booking_up(hybrid):
    chat = hybrid.agent().start()
    chat.reply([("f1", 0.55)])
    chat.reply("not f1")
    assert chat.state.known.get("food") != "f1"
    chat = hybrid.agent().start(book=lambda result: pytest.fail("booked"))
    turn = chat.reply("f2 in a1")
    deadline = Deadline()
    while turn.expects != "consent":
        deadline.check()
        turn = chat.reply({"check": "yes"}.get(turn.expects, "any"))
    assert chat.reply(Act("confirm_answer", {"area": "a2"}, confidence={"area": 0.1})).result is None


def test_planning_never_meets_a_held_out_goal(data):
    domain, rng = askwise.load_domain("miulab-movie", {"simulation.held_out": 0.2}), Random(0)
    planned, held_out, openings = Goals(domain, test=False), Goals(domain, test=True).listed, Openings(domain, 1)
    for goal in planned.listed:
        openings.add(Opening(goal, "inform", {}, ()))
    drawn = [openings.draw(rng).goal for _ in range(5000)]
    assert not any(goal in held_out for goal in drawn)
    assert sum(goal not in planned.listed for goal in drawn) > 2500


@pytest.mark.thorough
def test_agent_goes_on_after_its_domain_has_grown_or_in_another_domain(make_domain, cli, tmp_path):
    askwise.train(make_domain(keys("food, area"), PLACES), tmp_path / "old", real_dialogues=20)
    grown, untrained = make_domain(keys("food, size, area, view"), PLACES), {"warm_start": 0, "k": 1, "manager": "ddq"}
    going_on, fresh = (
        askwise.train(grown, source=source, settings=BRIEF | untrained) for source in (tmp_path / "old", None)
    )
    assert askwise.evaluate(going_on, 300)["reward"] > max(askwise.evaluate(fresh, 300)["reward"], 70)
    cli("train", "movie", "--from", "old", "--real-dialogues", 2, "--set", "sweeps=1", "--out", "new")
    assert askwise.Agent.load(tmp_path / "new").settings["source"] == "old"
    askwise.train("movie", tmp_path / "rule", manager="rule")
    with pytest.raises(AskwiseError, match="has no network to go on from"):
        askwise.train("movie", source=tmp_path / "rule")
