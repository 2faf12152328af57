"""The goal user, whose behaviour is fixed at version 3."""

import json
from collections import Counter
from dataclasses import replace
from datetime import date, datetime
from random import Random

import pytest

import askwise
from askwise.dialogue.agent_acts import AboutWishes, Check, Inform, Listing, Question, Remark, Summary
from askwise.domain.goal import Goal
from askwise.domain.goals import Goals
from askwise.domain.wishes import exactly
from askwise.simulate.goal_user import GoalUser

STEADY = dict.fromkeys(("unmet_rate", "change_rate", "leave_rate", "browse_rate", "decline_rate", "ask_first_rate"), 0)
STAY = {"checkin_month": "May", "checkin_day": "3", "checkout_month": "May", "checkout_day": "7"}
GOAL = Goal({"activity": "lodging", "location": "Trento", "stars": "4", **STAY})
HOTELS = askwise.load_domain("tourist").inventories["lodging"].at(datetime(2027, 1, 4)).search(()).first(3)
IBEX = Summary("read_back", "lodging", HOTELS[2], GOAL.constraints, ("name", "location", "stars"))
LYNX, GOODBYE, MORE = replace(IBEX, row=HOTELS[1]), Remark("thanks"), Remark("ask_more")
ASK_TOWN = Question("request", "location")


def domain_with(**habits):
    return askwise.load_domain("tourist", {"simulation.goal_user": STEADY | habits})


def play(domain, *turns, seed=0, goal=GOAL):
    user = GoalUser(domain, goal, Random(seed))
    return user, [user.reply(turn if isinstance(turn, list) else [turn]) for turn in turns]


def last_replies(domain, *turns):
    return Counter(str(play(domain, *turns, seed=seed)[1][-1]) for seed in range(1000))


def booked(read_back):
    return [replace(read_back, type="booked"), MORE]


def test_it_succeeds_only_with_the_row_that_it_agreed_to():
    domain = domain_with()
    for turns, verdict in [
        ((IBEX, booked(IBEX), GOODBYE), (True, False)),
        ((IBEX, GOODBYE), (False, False)),
        ((booked(IBEX), GOODBYE), (False, True)),
        ((IBEX, booked(LYNX), GOODBYE), (False, True)),
        ((LYNX, booked(LYNX), GOODBYE), (False, True)),
    ]:
        user, _ = play(domain, *turns)
        assert (user.success, user.unwanted) == verdict


def test_it_objects_to_a_wrong_row_and_to_a_read_back_that_leaves_a_wish_out():
    for read_back in LYNX, replace(IBEX, slots=("name", "location")):
        assert last_replies(domain_with(), read_back) == {"deny(stars=4)": 1000}


def test_answer_about_another_row_does_not_count():
    goal = Goal({"activity": "lodging", "location": "Trento", **STAY}, ("stars",))
    read_back = replace(IBEX, slots=("name", "location"))
    for stars, success in ("2", False), ("4", True):
        answer = [Inform("inform", {"stars": stars}), read_back]
        assert play(domain_with(), answer, booked(read_back), GOODBYE, goal=goal)[0].success is success


def test_one_who_leaves_is_served_only_if_nothing_is_booked():
    domain = domain_with(leave_rate=1)
    user, replies = play(domain, IBEX, GOODBYE)
    assert (replies[0].type, user.success) == ("closing", True)
    user, _ = play(domain, IBEX, booked(IBEX), GOODBYE)
    assert (user.success, user.unwanted) == (False, True)


def test_it_picks_by_what_a_list_says_and_otherwise_gives_a_wish_that_it_had_kept_back():
    offer, domain = (
        Listing("offer", task="lodging", rows=tuple(HOTELS), slots=("name", "stars"), count=3, total=4),
        domain_with(),
    )
    quiet = domain_with(over_answer_rate=0)
    assert last_replies(domain, ASK_TOWN, offer) == {"confirm_answer(choose(=3))": 1000}
    assert last_replies(quiet, ASK_TOWN, replace(offer, slots=("name",))) == {"inform(stars=4)": 1000}


def test_it_answers_a_verify_over_answers_and_redirects_at_its_rates():
    domain = domain_with()
    assert last_replies(domain, Check("confirm_question", "location", exactly("Trento"))) == {"confirm_answer()": 1000}
    denials = last_replies(domain, Check("confirm_question", "location", exactly("Arco")))
    assert denials == {"deny()": pytest.approx(500, abs=50), "deny(location=Trento)": pytest.approx(500, abs=50)}
    assert last_replies(domain, ASK_TOWN)["inform(location=Trento)"] == pytest.approx(780, abs=40)
    assert last_replies(domain, Question("request", "event_month")) == {"deny(activity=lodging)": 1000}


def test_it_hangs_up_when_its_patience_is_spent():
    domain = domain_with(least_patience=2, most_patience=2)
    assert [last_replies(domain, *[ASK_TOWN] * times)["closing()"] for times in (3, 4)] == [0, 1000]


@pytest.mark.parametrize("habit", ["unmet_rate", "change_rate", "range_rate", "browse_rate", "decline_rate"])
def test_each_habit_shows_and_can_be_served(habit):
    def play_all(rate):
        settings = {"simulation.goal_user": STEADY | {"range_rate": 0, habit: rate}}
        transcripts = list(askwise.simulate_dialogues(askwise.train("movie", manager="rule", settings=settings), 200))
        assert sum(each.success for each in transcripts) >= 198
        return sum(map(shows, transcripts))

    def shows(transcript):
        said = [reply.said for reply in transcript.replies()]
        pairs = {pair for act in said for pair in act.inform.items()}
        kinds = {each.kind for act in said for each in act.others}
        return {
            "unmet_rate": any(act.type == "no_match" for each in transcript.exchanges for act in each.told),
            "change_rate": len(pairs) > len(dict(pairs)),
            "range_rate": any(act.wishes for act in said),
            "browse_rate": "help" in kinds,
            "decline_rate": "another" in kinds,
        }[habit]

    assert play_all(0) == 0
    assert play_all(1) >= 5


def test_goals_leave_after_they_arrive_on_days_that_exist():
    domain, rng = askwise.load_domain("tourist"), Random(0)
    goals, months = Goals(domain, test=False), domain.concepts["month"]
    for stay in [goal.constraints for goal in map(goals.draw, [rng] * 500) if "checkin_day" in goal.constraints]:
        start, end = (
            date(2000, 1 + months.index(stay[f"{side}_month"]), int(stay[f"{side}_day"]))
            for side in ("checkin", "checkout")
        )
        assert end > start or (start - end).days > 183


GOAL_KEYS = "format: 2\ntable: table.csv\nask: [food, area]\ntell: [name, phone]\ngoals: g.jsonl\nbooks: true\n"
GOAL_KEYS += "roles: {surname: {type: name}}\n"


def test_real_goals_are_drawn_checked_and_saved_without_anybodys_name(make_domain, cli, tmp_path):
    lines = [
        {"constraints": {"food": "THAI", "surname": "Quenby"}, "questions": ["phone"]},
        {"constraints": {"food": "italian", "area": "north"}},
        {"constraints": {"food": "thai", "area": "south"}},
        {"constraints": {"food": "martian"}},
    ]
    ((folder := make_domain(GOAL_KEYS)) / "g.jsonl").write_text("\r\n\r\n".join(map(json.dumps, lines)))
    assert "2 of the 4 goals have no row" in cli("check", folder).stdout
    trained = askwise.train(folder, tmp_path / "agent", manager="rule")
    agent = askwise.Agent.load(tmp_path / "agent", {"simulation.channel.error_rate": 0.01})
    outcomes = {(each.goal.constraints["food"], each.success) for each in askwise.simulate_dialogues(agent, 60)}
    assert outcomes >= {("thai", True), ("thai", False), ("martian", False)}
    assert ("martian", True) not in outcomes
    assert askwise.Agent.load(tmp_path / "agent").domain.hash == trained.domain.hash
    assert not any(b"Quenby" in path.read_bytes() for path in (tmp_path / "agent").rglob("*.*") if path.is_file())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"constraints": {"fod": "thai"}}', 'g.jsonl:2: there is no slot "fod".*Did you mean "food"'),
        ('{"constraints": {}, "questions": ["fax"]}', 'g.jsonl:2: there is no slot "fax"'),
        ("food=thai", "g.jsonl:2"),
        ("", "there is no goal"),
    ],
)
def test_faulty_goal_is_named_by_its_line(make_domain, line, message):
    ((folder := make_domain(GOAL_KEYS)) / "g.jsonl").write_text(f"\n{line}\n")
    with pytest.raises(askwise.AskwiseError, match=message):
        askwise.load_domain(folder)


def told_everything(domain, *turns, seed):
    """The user, and their last reply, after they have been asked for every wish."""
    user, replies = play(domain, *(Question("request", role) for role in GOAL.constraints), *turns, seed=seed)
    return user, replies[-1]


@pytest.mark.parametrize("rate", [0, 0.3, 1])
def test_it_overlooks_errors_at_its_rate_and_then_has_an_unwanted_booking(rate):
    domain = domain_with(overlook_rate=rate, over_answer_rate=0, least_patience=16)
    echo = [AboutWishes("noted", {"stars": exactly("2")}), ASK_TOWN]
    missed_echoes = sum("stars" not in told_everything(domain, echo, seed=seed)[1].inform for seed in range(500))
    agreeing = [seed for seed in range(500) if told_everything(domain, LYNX, seed=seed)[1].type == "confirm_answer"]
    assert (missed_echoes / 500, len(agreeing) / 500) == pytest.approx((rate, rate), abs=0.06)
    for seed in agreeing[:20]:
        assert told_everything(domain, LYNX, booked(LYNX), seed=seed)[1].type == "thanks"
        user, _ = told_everything(domain, LYNX, booked(LYNX), GOODBYE, seed=seed)
        assert (user.success, user.unwanted) == (False, True)


def test_an_exchange_costs_by_the_values_in_it():
    agent = askwise.train("movie", manager="rule")
    exchanges = [each for transcript in askwise.simulate_dialogues(agent, 100) for each in transcript.exchanges[:-1]]
    plain = [e for e in exchanges if not (e.told or e.agent.options) and e.agent.role and len(e.user.heard.inform) == 1]
    assert {each.reward for each in plain} == {-1}
    assert max(each.reward for each in exchanges if len(each.agent.rows) == 3) < -1.5
    untimed = askwise.train("movie", manager="rule", settings={"simulation.goal_user.timed": False})
    assert {e.reward for each in askwise.simulate_dialogues(untimed, 20) for e in each.exchanges[:-1]} == {-1}
