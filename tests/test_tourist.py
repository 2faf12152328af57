"""The speech channel, whose behaviour is fixed at version 1, and the paper's experiment."""

import json
from collections import Counter
from random import Random

import numpy as np
import pytest

import askwise
from askwise import Act
from askwise.dialogue.agent_acts import ASK_CHANGE
from askwise.dialogue.state import Role
from askwise.dialogue.transcript import Exchange, Reply, Transcript
from askwise.domain.goal import Goal
from askwise.domain.wishes import Wish
from askwise.simulate.channel import Channel
from askwise.simulate.precision import Mention, concluded, mentions

GOAL = Goal({"activity": "event", "location": "Trento", "event_month": "March"})


def domain_with(**keys):
    return askwise.load_domain("tourist", {f"simulation.{key}": value for key, value in keys.items()})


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
    transcript = Transcript(GOAL, opening, [Exchange(None, ASK_CHANGE, again, -1)])
    transcript.state.roles = {"activity": Role(Wish("event")), "location": Role(Wish("Trento"))}
    assert [*mentions(askwise.load_domain("tourist"), transcript).values()] == [
        Mention("activity", True, True),
        Mention("location", False, True),
        Mention("month", None, None),
    ]
    assert not concluded(transcript)


@pytest.mark.quality
def test_pomdp_beats_rule_even_under_more_errors_than_it_assumes(cli):
    systems = json.loads(cli("tables", "--dialogues", 400, "--error-scale", 1.5, "--json").stdout)["systems"]
    assert list(systems) == ["RULE", "POMDP-Ia", "POMDP-Ib", "POMDP-IIb", "thresholds", "pomdp"]
    assert systems["pomdp"]["precision"]["all"]["first"] == pytest.approx(1 - 0.26 * 1.5, abs=0.02)
    assert systems["pomdp"]["precision"]["all"]["final"] >= 0.97
    assert systems["pomdp"]["lead_over_rule"]["low"] > 0
    assert systems["RULE"]["p"] < 0.05


@pytest.mark.thorough
def test_tables_stand_beside_the_papers_and_say_that_they_are_simulated(cli, make_domain):
    options = ["--dialogues", 20, "--set", "collection=20"]
    printed = cli("tables", make_domain(), *options, "--set", "simulation.channel.error_rate=0.2").stdout
    assert printed.startswith("SIMULATION")
    assert "82 > 88" in printed
    assert "has a clean channel" in cli("tables", "movie", *options, status=1).stderr


@pytest.mark.quality
def test_on_a_noisy_movie_domain_pomdp_beats_thresholds_and_ends_with_the_right_values():
    settings = {"simulation.channel.error_rate": 0.25}
    rule, pomdp = (askwise.evaluate(askwise.train("movie", manager=m, settings=settings)) for m in ("rule", "pomdp"))
    assert pomdp["reward"] > rule["reward"]
    assert pomdp["precision"]["all"]["final"] > 0.95 > pomdp["precision"]["moviename"]["first"]
    assert pomdp["completion"] >= pomdp["success"]
