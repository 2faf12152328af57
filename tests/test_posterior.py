"""Deciding under doubt: the Bayesian rule, short offers, and learning from hindsight."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

import askwise
from askwise import Act, Action
from askwise.dialogue.hindsight import without_labels
from askwise.dialogue.situation import plan_of, search_of
from askwise.dialogue.world import Facts
from askwise.domain.goal import Goal
from askwise.managers.posterior import Posteriors

KEYS = """\
format: 2
roles: {food: {optional: true}, area: {optional: true}}
tasks: {table: {table: table.csv, tell: [name], books: true}}
simulation: {channel: {error_rate: 0.25}}
"""
TABLE = "name,food,area\nLotus,Thai,north\nSiam,Thai,south\nMekong,Thai,south\nOrchid,Thai,east\nRoma,Italian,west\n"
NOW = datetime(2027, 1, 4, 9)


@pytest.fixture(scope="module")
def folder(make_domain):
    return make_domain(KEYS, TABLE)


@pytest.fixture(scope="module")
def bayes(folder):
    return askwise.train(folder)


def posterior_after(agent, act, models):
    agent.step.hear_act(state := askwise.DialogueState(), act, Facts(NOW))
    plan = plan_of(agent.domain, state)
    return Posteriors(agent.domain, models).of(state, plan, search_of(agent.domain, state, plan))


def test_chances_of_an_open_wish_are_those_of_the_rows_that_are_left(bayes):
    """Half of the users mind the area. They want north, south, south or east, and the rows come in that order."""
    posterior = posterior_after(bayes, Act("inform", {"food": "Thai"}), {})
    assert posterior.gains == {"area": 0.5 * 3 / 4}
    assert posterior.suits == (1 - 0.5 * 3 / 4, 1 - 0.5 / 4, 1 - 0.5 / 4)


def test_rival_reading_that_no_row_has_leaves_less_doubt(bayes):
    def doubt(rival):
        act = Act(
            "inform", {"food": "Thai", "area": "north"}, confidence={"area": 0.6}, runners={"area": ((rival, 0.4),)}
        )
        return posterior_after(bayes, act, bayes.confirmation.models).doubts["area"].wrong

    assert 0 < doubt("west") < doubt("south") - 0.1


@pytest.mark.parametrize(("threshold", "prompt", "rows"), [(0.1, "offer", 1), (0.8, "offer", 2), (0.99, "request", 0)])
def test_rule_makes_the_shortest_offer_that_is_likely_enough_to_suit(folder, tmp_path, threshold, prompt, rows):
    askwise.train(folder, tmp_path, settings={"threshold": threshold})
    turn = askwise.Agent.load(tmp_path).start().reply(Act("inform", {"food": "Thai"}))
    assert (turn.acts[-1].type, len(turn.rows)) == (prompt, rows)


def test_rule_checks_a_faint_correction_before_it_reads_back_again(bayes):
    chat = bayes.start()
    assert chat.reply(Act("inform", {"food": "Thai", "area": "north"})).expects == "consent"
    turn = chat.reply(Act("deny", {"area": "east"}, confidence={"area": 0.4}))
    assert turn.role == "area"


class Offering:
    def __init__(self, most):
        self.offer = Action("inform", "taskcomplete", most)

    def choose(self, states):
        return [self.offer for _ in states]


def test_one_option_of_several_asks_for_no_consent_and_a_no_brings_the_others(bayes):
    chat = replace(bayes, manager=Offering("1")).start()
    first = chat.reply("Thai food")
    assert (first.expects, [row["name"] for row in first.rows]) == ("choice", ["Lotus"])
    assert first.text.count("There are 4") == 1
    assert [row["name"] for row in chat.reply("no").rows] == ["Siam", "Mekong", "Orchid"]
    again = chat.reply("any others?")
    assert ("no others" in again.text, len(again.rows)) == (True, 3)


def test_one_option_of_several_is_found_at_once_if_nothing_is_booked(make_domain):
    agent = askwise.train(make_domain(KEYS.replace("books: true", "books: false"), TABLE), manager="script")
    turn = replace(agent, manager=Offering("1")).start().reply("Thai food")
    assert (turn.result.row["name"], "There are several" in turn.text) == ("Lotus", True)


def test_offer_of_another_length_is_refused(bayes):
    with pytest.raises(askwise.AskwiseError, match="offer\\(7\\)"):
        replace(bayes, manager=Offering("7")).start().reply("Thai food")


def test_rule_earns_more_than_the_graph_walk_with_few_wrong_bookings():
    noisy = {"simulation.channel.error_rate": 0.25}
    ours, walk = (askwise.evaluate(askwise.train("clinic", manager=m, settings=noisy), 800) for m in (None, "pomdp"))
    assert ours["settings"]["manager"] == "bayes"
    assert ours["reward"] > walk["reward"] + 3
    assert ours["unwanted_bookings"] < 0.025 * 800


def test_hindsight_takes_nothing_from_the_true_goal_or_words_and_mostly_finds_them():
    agent, is_found = askwise.train("tourist", manager="pomdp"), []
    for transcript in askwise.simulate_dialogues(agent, 150):
        blank = [replace(each, said=Act("not_sure")) for each in transcript.replies()]
        exchanges = [replace(each, user=reply) for each, reply in zip(transcript.exchanges, blank[1:], strict=True)]
        hidden = replace(transcript, goal=Goal({}), second_goal=None, opening=blank[0], exchanges=exchanges)
        guessed = without_labels(agent.domain, transcript)
        assert without_labels(agent.domain, hidden) == guessed
        for truth, guess in zip(transcript.replies(), guessed.replies(), strict=True):
            misheard = [role for role, value in truth.heard.inform.items() if truth.said.inform.get(role) != value]
            is_found += [guess.said.inform.get(role) == truth.said.inform.get(role) for role in misheard]
    assert len(is_found) > 100
    assert np.mean(is_found) > 0.7
