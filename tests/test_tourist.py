"""The goal user and the speech channel, whose behaviour is fixed at version 1, and the paper's experiment."""

import json
from collections import Counter
from random import Random

import numpy as np
import pytest

import askwise
from askwise import Act
from askwise.dialogue.transcript import Exchange, Reply, Transcript
from askwise.domain.goals import Goal
from askwise.simulate.channel import Channel
from askwise.simulate.goal_user import GoalUser
from askwise.simulate.precision import Mention, concluded, mentions

GOAL = Goal({"activity": "event", "location": "Trento", "event_month": "March"})


def domain_with(**keys):
    return askwise.load_domain("tourist", {f"simulation.{key}": value for key, value in keys.items()})


def replies(domain, *acts, users=1000):
    """The last reply of each of many users."""
    last = []
    for seed in range(users):
        user = GoalUser(domain, GOAL, Random(seed))
        last.append([user.reply(act) for act in acts][-1])
    return Counter(map(str, last))


def test_user_answers_a_verify_and_half_the_time_corrects():
    domain = domain_with(goal_user={"change_rate": 0})
    assert replies(domain, Act("confirm_question", {"location": "trento"})) == {"confirm_answer()": 1000}
    denials = replies(domain, Act("confirm_question", {"location": "Arco"}))
    assert denials == {"deny()": pytest.approx(500, abs=50), "deny(location=Trento)": pytest.approx(500, abs=50)}


def test_user_over_answers_one_time_in_five_and_redirects_from_the_wrong_branch():
    domain = domain_with(goal_user={"change_rate": 0})
    assert replies(domain, Act("request", {}, ("location",)))["inform(location=Trento)"] == pytest.approx(800, abs=40)
    assert replies(domain, Act("request", {}, ("stars",))) == {"deny(activity=event)": 1000}


def test_user_hangs_up_when_its_patience_is_spent():
    domain, ask = domain_with(goal_user={"least_patience": 2, "most_patience": 2}), Act("request", {}, ("location",))
    assert [replies(domain, *[ask] * times, users=20)["closing()"] for times in (3, 4)] == [0, 20]


def test_user_who_changes_its_mind_can_still_be_served():
    settings = {"simulation.channel.error_scale": 0, "simulation.goal_user.change_rate": 1}
    transcripts = list(askwise.simulate_dialogues(askwise.train("tourist", manager="rule", settings=settings), 500))
    assert all(transcript.success for transcript in transcripts)
    said = [{pair for reply in each.replies() for pair in reply.said.inform.items()} for each in transcripts]
    assert sum(len(pairs) > len(dict(pairs)) for pairs in said) > 100


def test_channel_substitutes_drops_and_inserts_at_its_rates_with_telling_confidences():
    channel, rng = Channel(askwise.load_domain("tourist")), Random(0)
    heard = [channel.hear(Act("confirm_answer", {"location": "Trento"}), rng) for _ in range(20_000)]
    towns = Counter(act.inform.get("location") for act in heard)
    assert (towns.pop(None), towns.pop("Trento")) == pytest.approx((20_000 * 0.07, 20_000 * 0.93 * 0.65), rel=0.07)
    assert sum(count for _, count in towns.most_common(3)) / towns.total() == pytest.approx(0.83, abs=0.03)
    assert np.mean([bool(act.inform.keys() - {"location"}) for act in heard]) == pytest.approx(0.04, abs=0.005)
    assert np.mean([act.type == "deny" for act in heard]) == pytest.approx(0.061, abs=0.006)
    for right, mean in (True, 5 / 7), (False, 2.5 / 5.5):
        results = [act for act in heard if "location" in act.inform and (act.inform["location"] == "Trento") == right]
        assert np.mean([act.confidence["location"] for act in results]) == pytest.approx(mean, abs=0.01)


def test_confusions_can_be_other_than_those_the_agent_was_fitted_to():
    def commonest_mistake(seed):
        channel, rng = Channel(domain_with(**{"channel.confusion_seed": seed})), Random(0)
        heard = Counter(
            channel.hear(Act("inform", {"location": "Arco"}), rng).inform.get("location") for _ in range(999)
        )
        return heard.most_common(2)[1][0]

    assert commonest_mistake(0) == commonest_mistake(0) != commonest_mistake(1)


def test_first_and_final_precision_by_hand():
    opening = Reply(Act("inform", GOAL.constraints), Act("inform", {"activity": "event", "location": "Arco"}))
    again = Reply(*[Act("inform", {"location": "Trento"})] * 2)
    transcript = Transcript(GOAL, opening, [Exchange(None, Act("request"), again, -1)])
    transcript.state.known |= {"activity": "event", "location": "Trento"}
    assert mentions(askwise.load_domain("tourist"), transcript) == [
        Mention("activity", True, True),
        Mention("location", False, True),
        Mention("month", None, None),
    ]
    assert not concluded(transcript)


def test_pomdp_beats_rule_even_under_more_errors_than_it_assumes(cli):
    systems = json.loads(cli("tables", "--dialogues", 400, "--error-scale", 1.5, "--json").stdout)["systems"]
    assert list(systems) == ["RULE", "POMDP-Ia", "POMDP-Ib", "POMDP-IIb", "thresholds", "pomdp"]
    assert systems["pomdp"]["precision"]["all"]["first"] == pytest.approx(1 - 0.26 * 1.5, abs=0.02)
    assert systems["pomdp"]["precision"]["all"]["final"] >= 0.97
    assert systems["pomdp"]["lead_over_rule"]["low"] > 0
    assert systems["RULE"]["p"] < 0.05


def test_tables_stand_beside_the_papers_and_say_that_they_are_simulated(cli, make_domain):
    options = ["--dialogues", 20, "--set", "collection=20"]
    printed = cli("tables", make_domain(), *options, "--set", "simulation.channel.error_rate=0.2").stdout
    assert printed.startswith("SIMULATION")
    assert "82 > 88" in printed
    assert "has a clean channel" in cli("tables", "movie", *options, status=1).stderr


@pytest.mark.parametrize("manager", ["rule", "pomdp"])
def test_confirming_pays_on_a_noisy_movie_domain(manager):
    settings = {"simulation.channel.error_rate": 0.25} | ({"backups": 200} if manager == "pomdp" else {})
    result = askwise.evaluate(askwise.train("movie", manager=manager, settings=settings), 400)
    trusting = askwise.train(
        "movie", manager="rule", settings={"simulation.channel.error_rate": 0.25, "accept_above": 0}
    )
    assert result["success"] > askwise.evaluate(trusting, 400)["success"] + {"pomdp": 0.2, "rule": 0.05}[manager]
    assert result["precision"]["all"]["final"] > 0.95 > result["precision"]["moviename"]["first"]
    assert result["completion"] >= result["success"]
