"""The tracker, the goal user, the scripted managers, the channel and phrasing, on small domains."""

from collections import Counter
from random import Random

import pytest
from conftest import RESTAURANTS, SHORT_FORM
from hypothesis import given
from hypothesis import strategies as st

import askwise
from askwise import ANY, Act, Action, AskwiseError, DialogueState
from askwise.dialogue.acts import ACT_TYPES, BOOK, CLOSE
from askwise.dialogue.tracker import Tracker
from askwise.domain.goals import Goal
from askwise.domain.symbols import NONE, OK
from askwise.managers.flat_view import FlatView
from askwise.nlg.phrasing import Phrasing
from askwise.simulate.goal_user import GoalUser
from askwise.simulate.loop import Simulator


@pytest.fixture(scope="module")
def restaurants(make_domain):
    steady = {"simulation.goal_user": {"over_answer_rate": 0, "change_rate": 0}}
    return askwise.load_domain(make_domain(SHORT_FORM.replace("name, phone", "name")), steady)


def play(domain, goal, *steps):
    """A user with this goal, and an agent that takes the actions among `steps` and hears the acts."""
    user, tracker, state, replies = GoalUser(domain, goal, Random(0)), Tracker(domain), DialogueState(), []
    for step in steps:
        if isinstance(step, Action):
            step = user.reply(tracker.say(state, step))
            replies.append(str(step))
        tracker.hear(state, step)
    return user.success, replies


def ask(role):
    return Action("request", role)


def tell(slot):
    return Action("inform", slot)


def test_agent_answers_acts_until_the_table_is_booked(make_domain):
    agent, state = askwise.train(make_domain(), manager="rule"), DialogueState()
    assert agent.turn(state, Act("request", {"food": "ITALIAN"}, ("phone",))) == Act("request", {}, ("area",))
    assert agent.turn(state, Act("inform", {"area": "centre"})) == Act("inform", {"phone": "01223 2222"})
    booking = agent.turn(state, Act("thanks"))
    assert (booking.row, booking.inform["name"], booking.inform["taskcomplete"]) == (4, "Luigi's", OK)
    assert agent.turn(state, Act("deny", {"area": "north"})).inform["name"] == "Casa Verde"
    assert agent.turn(state, Act("thanks")) == Act("thanks")
    with pytest.raises(AskwiseError, match=r'no role "fod"\. Did you mean "food"'):
        agent.turn(state, Act("inform", {"fod": "thai"}))


def test_mistakes_of_a_program_get_a_message(restaurants):
    with pytest.raises(AskwiseError, match="values are text"):
        askwise.train("movie", manager="rule").turn(DialogueState(), Act("inform", {"zip": 98101}))
    for action in Action("inform", "nope"), Action("thank"), Action("request"), Action("thanks", "food"):
        with pytest.raises(AskwiseError, match="The manager chose"):
            Tracker(restaurants).say(DialogueState(), action)


@pytest.mark.parametrize(("answers", "available"), [("describe", OK), ("constrain", NONE)])
def test_only_constraining_answers_narrow_the_search(make_domain, answers, available):
    tracker, state = Tracker(askwise.load_domain(make_domain(), {"answers": answers})), DialogueState()
    assert tracker.say(state, tell("area")).inform == {"area": "north"}
    tracker.hear(state, Act("inform", {"food": "thai"}))
    assert tracker.say(state, tell("booking")).inform == {"booking": available}


def test_booking_that_meets_the_goal_succeeds_and_answers_what_it_names(restaurants):
    assert play(restaurants, Goal({"food": "thai"}, ("name",)), ask("food"), ask("area"), BOOK, CLOSE) == (
        True,
        ["inform(food=thai)", f"inform(area={ANY})", "thanks()", "closing()"],
    )


def test_closing_without_a_booking_or_with_an_open_question_fails(restaurants):
    assert play(restaurants, Goal({"food": "thai"}), ask("food"), CLOSE)[0] is False
    assert play(restaurants, Goal({"food": "thai"}, ("area",)), ask("food"), BOOK, CLOSE)[0] is False


def test_answer_about_another_row_does_not_count(restaurants):
    goal, early = Goal({"food": "thai"}, ("area",)), (tell("area"), ask("food"), BOOK)
    assert play(restaurants, goal, *early, CLOSE) == (
        False,
        ["request(booking)", "inform(food=thai)", "request(area)", "closing()"],
    )
    assert play(restaurants, goal, *early, tell("area"), CLOSE)[0] is True


def test_only_the_final_booking_counts(restaurants):
    assert play(restaurants, Goal({"food": "thai"}), BOOK, BOOK, CLOSE) == (
        True,
        ["deny(food=thai)", "thanks()", "closing()"],
    )
    assert (
        play(restaurants, Goal({"food": "thai"}), ask("food"), BOOK, Act("inform", {"food": "french"}), BOOK, CLOSE)[0]
        is False
    )


def test_user_hangs_up_at_the_second_wrong_booking(restaurants):
    goal = Goal({"area": "centre", "food": "thai"})
    assert play(restaurants, goal, BOOK, Act("inform", {"food": "italian"}), BOOK) == (
        False,
        ["deny(food=thai)", "closing()"],
    )


def test_rule_meets_every_goal_and_the_script_only_some():
    rule, script = (askwise.train("movie", manager=name) for name in ("rule", "script"))
    assert askwise.evaluate(rule, 1000)["success"] == 1
    assert 0.2 < askwise.evaluate(script, 1000)["success"] < 0.4
    actions = [exchange.action for exchange in next(askwise.simulate_dialogues(script, 1)).exchanges]
    assert actions == [*map(ask, ["moviename", "date", "numberofpeople", "city"]), BOOK, CLOSE]


def test_dialogue_past_the_limit_fails_whatever_the_agent_says():
    agent = askwise.train("movie", manager="script", settings={"simulation.max_exchanges": 5})
    result = askwise.evaluate(agent, 50)
    assert (result["success"], result["turns"], result["reward"]) == (0, 12, -45)


MOVIE = askwise.load_domain("movie")
MOVIE_VIEW = FlatView(MOVIE)


@given(st.lists(st.sampled_from(MOVIE_VIEW.actions), min_size=41, max_size=41), st.integers(0, 999), st.booleans())
def test_any_actions_leave_a_sound_state(actions, seed, constrain):
    noise = {"error_rate": 0.3, "error_kind": "mixed", "intent_error_rate": 0.2}
    domain = askwise.load_domain(
        "movie", {"simulation.channel": noise, "answers": "constrain" if constrain else "describe"}
    )
    simulator = Simulator(domain)
    dialogue = simulator.start(Random(seed))
    transcript, state = dialogue.transcript, dialogue.transcript.state
    for action in actions:
        simulator.step([dialogue], [action])
        exchange = transcript.exchanges[-1]
        if transcript.success is not None:
            break
        assert exchange.user.heard.inform.items() <= (state.known | state.invalid).items()
        assert set(exchange.user.heard.request) <= set(state.wanted)
        assert len(set(state.wanted)) == len(state.wanted)
        assert not any(byte for byte, live in zip(MOVIE_VIEW.features(state), MOVIE_VIEW.live, strict=True) if not live)
    assert transcript.success is not None
    assert transcript.reward == (80 if transcript.success else -40) - (len(transcript.exchanges) - 1)
    assert len(Phrasing(domain).dialogue(transcript).splitlines()) == transcript.turns + 2


def replies(**channel):
    agent = askwise.train(
        "movie",
        manager="script",
        settings={
            "simulation.channel": {"error_kind": "value"} | channel,
            "simulation.goal_user.over_answer_rate": 0,
            "simulation.goal_user.change_rate": 0,
        },
    )
    transcripts = list(askwise.simulate_dialogues(agent, 1000))
    return [each.opening for each in transcripts], [each.exchanges[0].user for each in transcripts]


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
    booking = agent.turn(DialogueState(), Act("inform", {"food": "chinese"}))
    assert Phrasing(agent.domain).agent(booking) == r"{food} \1 {0} does chinese."


def test_default_booking_sentence_names_the_row_and_skips_empty_cells(make_domain):
    agent = askwise.train(make_domain(), manager="rule")
    booking = agent.turn(DialogueState(), Act("inform", {"food": "french", "area": ANY}))
    assert Phrasing(agent.domain).agent(booking) == "I have Café Zoë for you: food french; area south."
