"""Talking in acts, the scripted managers, the channel and phrasing, on small domains."""

from collections import Counter
from random import Random

import pytest
from conftest import RESTAURANTS
from hypothesis import given
from hypothesis import strategies as st

import askwise
from askwise import ANY, Act, Action, AskwiseError, DialogueState
from askwise.dialogue.acts import ACT_TYPES, OFFER
from askwise.dialogue.transcript import Reply
from askwise.english.speaking.dialogue import dialogue_text
from askwise.managers.flat_view import FlatView
from askwise.simulate.channel import Channel
from askwise.simulate.loop import Simulator


class Always:
    def __init__(self, action):
        self.action = action

    def choose(self, states):
        return [self.action] * len(states)


def test_agent_answers_acts_until_the_table_is_booked(make_domain):
    keys = "format: 2\ntable: table.csv\nask: [food, area]\ntell: [name, phone]\nbooks: true\n"
    agent, state = askwise.train(make_domain(keys), manager="rule"), DialogueState()
    *_, offer = agent.acts(state, Act("request", {"food": "ITALIAN"}, ("phone",)))
    assert ([row.cells["name"] for row in offer.rows], state.wanted) == (["Casa Verde", "Luigi's"], ["phone"])
    _, answer, read_back = agent.acts(state, Act("inform", {"area": "centre"}))
    assert (answer.inform, read_back.type, read_back.row) == ({"phone": "01223 2222"}, "read_back", offer.rows[1])
    assert (agent.turn(state, Act("deny", {"area": "north"})).row, state.booked) == (offer.rows[0], False)
    assert (agent.turn(state, Act("confirm_answer")).type, state.booked) == ("booked", True)
    assert agent.turn(state, Act("thanks")).type == "thanks"
    with pytest.raises(AskwiseError, match=r'no role "fod"\. Did you mean "food"'):
        agent.turn(state, Act("inform", {"fod": "thai"}))


def test_mistakes_of_a_program_get_a_message():
    with pytest.raises(AskwiseError, match="values are text"):
        askwise.train("movie", manager="rule").turn(DialogueState(), Act("inform", {"zip": 98101}))
    for action in Action("inform", "nope"), Action("thank"), Action("request"), Action("thanks", "city"):
        with pytest.raises(AskwiseError, match="The manager chose"):
            askwise.Agent(MOVIE, Always(action)).turn(DialogueState(), Act("greeting"))


@pytest.mark.parametrize("action", [OFFER, Action("thanks"), Action("inform", "price")])
def test_manager_can_neither_book_nor_end_by_itself(action):
    scores = askwise.evaluate(askwise.Agent(MOVIE, Always(action)), 200)
    assert (scores["success"] > 0.8, scores["unwanted_bookings"]) == (True, 0)


def test_rule_meets_nearly_every_goal_and_sooner_than_the_script():
    rule, script = (askwise.evaluate(askwise.train("movie", manager=name), 1000) for name in ("rule", "script"))
    assert (rule["success"] > 0.99, rule["unwanted_bookings"], script["unwanted_bookings"]) == (True, 0, 0)
    assert rule["turns"] < script["turns"] - 2


UNTIMED = {"simulation.goal_user.timed": False}


def test_dialogue_past_the_limit_fails_whatever_the_agent_says():
    agent = askwise.train("movie", manager="script", settings={"simulation.max_exchanges": 3, **UNTIMED})
    result = askwise.evaluate(agent, 50)
    assert (result["success"], result["turns"], result["reward"]) == (0, 8, -43)


MOVIE = askwise.load_domain("movie")
MOVIE_VIEW = FlatView(MOVIE)
NOISE = {"error_rate": 0.3, "error_kind": "mixed", "intent_error_rate": 0.2}
NOISY = Simulator(askwise.load_domain("movie", {"simulation.channel": NOISE, **UNTIMED}))


@given(st.lists(st.sampled_from(MOVIE_VIEW.actions), min_size=41, max_size=41), st.integers(0, 999))
def test_any_actions_leave_a_sound_state(actions, seed):
    dialogue = NOISY.start(Random(seed))
    transcript, state = dialogue.transcript, dialogue.transcript.state
    for action in actions:
        NOISY.exchange([dialogue], [action])
        if transcript.success is not None:
            break
        for role, value in state.known.items():
            assert value in (
                ANY,
                *(MOVIE.resolved_values({role: each}, state.now.date())[role] for each in MOVIE.values_of(role)),
            )
        assert any(MOVIE_VIEW.mask(state))
        assert not any(byte for byte, live in zip(MOVIE_VIEW.features(state), MOVIE_VIEW.live, strict=True) if not live)
    assert transcript.success is not None
    assert transcript.reward == (80 if transcript.success else -40) - (len(transcript.exchanges) - 1)
    assert len(dialogue_text(MOVIE, transcript).splitlines()) == transcript.turns + 2


def replies(**channel):
    """Some openings, and a thousand answers that name a movie."""
    domain = askwise.load_domain("movie", {"simulation.channel": {"error_kind": "value"} | channel})
    simulator, rng = Simulator(domain), Random(0)
    openings = [simulator.start(rng).transcript.opening for _ in range(200)]
    said = Act("inform", {"moviename": "Gravel Sonata"})
    return openings, [Reply(said, Channel(domain).hear(said, rng)) for _ in range(1000)]


def test_slot_noise_replaces_values_at_its_rate_and_hits_the_first_turn_too():
    openings, answers = replies(error_rate=0.3)
    assert all(reply.heard.inform.keys() == reply.said.inform.keys() for reply in openings + answers)
    # One draw in twelve gives the true title back.
    assert sum(reply.heard != reply.said for reply in answers) / 1000 == pytest.approx(0.3 * 11 / 12, abs=0.04)
    assert any(reply.heard != reply.said for reply in openings)


def test_slot_noise_can_drop_a_pair_or_put_another_slot_in_its_place():
    assert all(not reply.heard.inform for reply in replies(error_rate=1, error_kind="drop")[1])
    pairs = [pair for reply in replies(error_rate=1, error_kind="slot")[1] for pair in reply.heard.inform.items()]
    assert len(pairs) == 1000
    assert all(role != "moviename" and value in MOVIE.concepts[role] for role, value in pairs)


def test_intent_noise_draws_from_all_eleven_types():
    types = Counter(reply.heard.type for reply in replies(intent_error_rate=0.5)[1])
    assert set(types) == set(ACT_TYPES)
    assert types["inform"] / 1000 == pytest.approx(0.5 + 0.5 / 11, abs=0.05)


def test_text_in_a_table_is_never_read_as_a_template(make_domain):
    keys = "format: 1\nroles: {food: {}}\ntasks: {meal: {table: table.csv, complete: '{row.name} does {food}.'}}"
    agent = askwise.train(make_domain(keys, RESTAURANTS.replace("Wok On", r"{food} \1 {0}")), manager="rule")
    chat = agent.start()
    assert chat.reply("chinese").text.startswith(r"This is available: {food} \1 {0}, chinese food.")
    assert chat.reply("yes").text.startswith(r"{food} \1 {0} does chinese.")


def test_default_sentence_names_the_row_and_skips_empty_cells(make_domain):
    turn = askwise.train(make_domain(), manager="rule").start().reply("french")
    assert turn.text.startswith("I found Café Zoë, french food in the south.")
