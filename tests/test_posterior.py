"""Deciding under doubt: the Bayesian rule, short offers, and learning from hindsight."""

from dataclasses import replace
from datetime import datetime
from random import Random

import numpy as np
import pytest

import askwise
from askwise import Act, Action
from askwise.dialogue.confirmation import Policies
from askwise.dialogue.hindsight import without_labels
from askwise.dialogue.replay import replay
from askwise.dialogue.situation import plan_of, search_of
from askwise.dialogue.wish_model import SIGNS, WishModel
from askwise.dialogue.world import Facts
from askwise.domain.goal import Goal
from askwise.learn.default.blame import with_likely_fault
from askwise.managers.bayes import BayesianRule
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


def posterior_after(agent, act, policies):
    agent.step.hear_act(state := askwise.DialogueState(), act, Facts(NOW))
    plan = plan_of(agent.domain, state)
    return Posteriors(agent.domain, policies).of(state, plan, search_of(agent.domain, state, plan))


EVEN_ODDS = WishModel(weights=(0,) * len(SIGNS))


def test_chances_of_an_open_wish_are_those_of_the_rows_that_are_left(bayes):
    """Half of the users mind the area. They want north, south, south or east, and the rows come in that order."""
    posterior = posterior_after(bayes, Act("inform", {"food": "Thai"}), Policies({}, wishes=EVEN_ODDS))
    assert posterior.gains == {"area": 0.5 * 3 / 4}
    assert posterior.suits == (1 - 0.5 * 3 / 4, 1 - 0.5 / 4, 1 - 0.5 / 4)


def test_wish_model_learns_which_role_users_mind_and_is_saved(make_domain, tmp_path):
    keys = KEYS.replace("{channel:", "{constraint_rate: {food: 1, area: 0.02}, channel:")
    askwise.train(make_domain(keys, TABLE), tmp_path)
    agent = askwise.Agent.load(tmp_path)
    gains = posterior_after(agent, Act("greeting"), agent.confirmation).gains
    assert gains["food"] > 2 * gains["area"]  # although the first row's food suits four times as many


@pytest.mark.parametrize(("threshold", "role"), [(0.5, None), (0.99, "area")])
def test_walk_asks_for_an_optional_wish_until_a_list_is_likely_enough_to_suit(folder, tmp_path, threshold, role):
    askwise.train(
        folder, tmp_path, manager="rule", settings={"threshold": threshold, "simulation.channel.error_rate": 0}
    )
    assert askwise.Agent.load(tmp_path).start().reply("Thai food").role == role


def test_rival_reading_that_no_row_has_leaves_less_doubt(bayes):
    def doubt(rival):
        act = Act(
            "inform", {"food": "Thai", "area": "north"}, confidence={"area": 0.6}, runners={"area": ((rival, 0.4),)}
        )
        return posterior_after(bayes, act, bayes.confirmation).doubts["area"].wrong

    assert 0 < doubt("west") < doubt("south") - 0.1


@pytest.mark.parametrize(("threshold", "prompt", "rows"), [(0.1, "offer", 1), (0.8, "offer", 2), (0.99, "request", 0)])
def test_rule_makes_the_shortest_offer_that_is_likely_enough_to_suit(bayes, threshold, prompt, rows):
    policies, limits = replace(bayes.confirmation, wishes=EVEN_ODDS), bayes.manager.limits._replace(threshold=threshold)
    agent = replace(bayes, manager=BayesianRule(bayes.domain, policies, limits))
    turn = agent.start().reply(Act("inform", {"food": "Thai"}))
    assert (turn.acts[-1].type, len(turn.rows)) == (prompt, rows)


def test_rule_checks_a_faint_correction_before_it_reads_back_again(bayes):
    chat = bayes.start()
    assert chat.reply(Act("inform", {"food": "Thai", "area": "north"})).expects == "consent"
    turn = chat.reply(Act("deny", {"area": "east"}, confidence={"area": 0.4}))
    assert turn.role == "area"


class Choosing:
    def choose(self, states):
        return [Action("multiple_choice", "area") if each.turns == 1 else each.allowed[-1] for each in states]


def test_user_chooses_between_the_two_likeliest_values(bayes):
    chat = replace(bayes, manager=Choosing()).start()
    heard = Act(
        "inform", {"food": "Thai", "area": "north"}, confidence={"area": 0.3}, runners={"area": (("east", 0.3),)}
    )
    question = chat.reply(heard).acts[-1]
    assert (question.type, {*question.options}) == ("select", {"north", "east"})
    chat.reply("the second")
    assert chat.roles()["area"].value == question.options[1]


def test_list_echoes_a_doubtful_value_that_it_takes(bayes):
    said, agent = Act("inform", {"food": "Thai"}, confidence={"food": 0.5}), replace(bayes, manager=Offering(None))
    agent.step.hear_act(state := askwise.DialogueState(), said, Facts(NOW))
    assert state.has_doubts
    assert agent.start().reply(said).text.startswith("All right: Thai food. There are 4")


def test_hybrid_with_a_wide_margin_is_the_rule_and_stays_so_when_it_is_saved(folder, tmp_path):
    settings = {"margin": 1000, "warm_start": 40, "epochs": 0, "sweeps": 1, "k": 2, "evaluate_every": 0}
    askwise.train(folder, tmp_path, manager="hybrid", settings=settings)
    hybrid, is_advised = askwise.Agent.load(tmp_path), {1000: [], -1000: []}
    view = hybrid.manager.view
    assert hybrid.manager.margin == 1000
    for margin, seen in is_advised.items():

        def see(state, exchange, seen=seen):
            if not view.only_action(state):
                seen.append(view.index(exchange.action) == view.index(view.adviser.decide(state)))

        for each in askwise.simulate_dialogues(replace(hybrid, manager=replace(hybrid.manager, margin=margin)), 50):
            replay(each, hybrid.step, see)
    assert (all(is_advised[1000]), all(is_advised[-1000])) == (True, False)


def test_result_that_failed_is_blamed_on_a_wish_that_was_really_missed_more_often_than_by_chance():
    agent, is_missed = askwise.train("movie", settings={"simulation.channel.error_rate": 0.3, "wrong_cost": 1}), []
    domain, rng = agent.domain, Random(0)
    for transcript in askwise.simulate_dialogues(agent, 1200):
        guessed = without_labels(domain, transcript)
        blamed = with_likely_fault(agent.step, agent.manager.posteriors, guessed, rng)
        changed = [
            role for role, value in blamed.goal.constraints.items() if guessed.goal.constraints.get(role) != value
        ]
        assert not (changed and transcript.success)
        if transcript.unwanted:
            is_missed += [
                transcript.goal.constraints.get(role) != guessed.goal.constraints.get(role) for role in changed
            ]
    assert len(is_missed) > 20
    assert np.mean(is_missed) > 0.35  # a goal has about five wishes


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
