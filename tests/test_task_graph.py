"""Dialogues under the task graph, at the level of acts, with both kinds of concept policy."""

import json
import re
from dataclasses import replace

import pytest
from deadlines import Deadline
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

import askwise
from askwise import ANY, Act, AskwiseError, DialogueState
from askwise.dialogue.acts import ACT_TYPES
from askwise.dialogue.status import role_status
from askwise.dialogue.step import MAX_EXCHANGES
from askwise.english.speaking.phrasing import Phrasing

QUICK = {"collection": 200}
STAY = {"checkin_month": "May", "checkin_day": "3", "checkout_month": "May", "checkout_day": "7"}
DINNER = """\
format: 1
concepts: {guests: {range: [1, 8]}}
roles: {guests: {}, food: {}, area: {}}
tasks: {meal: {table: table.csv, tell: [name]}}
simulation: {channel: {error_rate: 0.2}}
"""


def fit(domain, manager):
    return askwise.train(domain, manager=manager, settings=QUICK if manager == "pomdp" else {})


@pytest.fixture(scope="module", params=["rule", "pomdp"])
def tourist(request):
    return fit("tourist", request.param)


@pytest.fixture(scope="module", params=["rule", "pomdp"])
def dinner(request, make_domain):
    return fit(make_domain(DINNER), request.param)


class Call:
    """A caller who is heard clearly, and says yes whenever the agent verifies a value that they gave."""

    def __init__(self, agent):
        self.agent, self.state, self.given = agent, DialogueState(), set()

    def say(self, kind="inform", **inform):
        self.given |= {value.lower() for value in inform.values()}
        act = self.agent.turn(self.state, Act(kind, inform))
        deadline = Deadline()
        while act.type == "confirm_question" and {value.lower() for value in act.inform.values()} <= self.given:
            deadline.check()
            act = self.agent.turn(self.state, Act("confirm_answer"))
        return act

    def status(self, role):
        domain = self.agent.domain
        return role_status(domain, self.state, role, domain.graph.plan(self.state.known).roles)

    def name(self, **inform):
        """Of the row that the agent presents."""
        act = self.say(**inform)
        return act.row.cells["name"]


def test_month_for_check_in_leaves_check_out_open(tourist):
    call = Call(tourist)
    assert call.say(activity="lodging", location="Trento", stars=ANY).request == ("checkin_month",)
    assert call.say(month="may").request == ("checkin_day",)
    assert call.state.known["checkin_month"] == "May"
    roles = "checkin_month", "checkin_day", "checkout_month", "event_month"
    assert list(map(call.status, roles)) == ["PASSIVE", "ACTIVE", "OPEN", "BLOCKED"]
    assert call.say(day="3").request == ("checkout_month",)


def test_over_answer_fills_both_roles_and_the_second_is_not_asked(tourist):
    call = Call(tourist)
    assert call.say(activity="lodging").request == ("location",)
    assert call.say(location="Trento", stars="4").request == ("checkin_month",)
    assert call.state.known == {"activity": "lodging", "location": "Trento", "stars": "4"}


def test_over_answer_waits_for_the_first_role_of_its_concept_and_is_used_once(tourist):
    call = Call(tourist)
    call.say(month="June")
    call.say(activity="lodging")
    assert call.say(location="Trento", stars=ANY).request == ("checkin_day",)
    assert call.state.known["checkin_month"] == "June"
    assert call.say(day="3").request == ("checkout_month",)


def test_over_answer_that_is_said_twice_still_fills_one_role(tourist):
    call = Call(tourist)
    call.say(month="May")
    call.say(activity="lodging", month="May")
    call.say(location="Trento", stars=ANY)
    assert call.say(day="3").request == ("checkout_month",)


def test_correction_to_what_an_earlier_answer_said_still_books_again(make_domain):
    keys = DINNER.replace("area: {}", "area: {optional: true}")
    call = Call(askwise.train(make_domain(keys), manager="rule"))
    call.agent.turn(call.state, Act("request", {"guests": "2", "food": "italian"}, ("area",)))
    assert call.name(food="thai") == "Thai Orchid"
    assert call.say(area="north").type == "offer"


def test_each_impossible_value_of_a_turn_is_mentioned(dinner):
    *told, prompt = dinner.acts(DialogueState(), Act("inform", {"food": "sushi", "guests": "40"}))
    assert ([act.inform for act in told], prompt.role) == ([{"food": "sushi"}, {"guests": "40"}], "food")


def test_value_from_an_abandoned_branch_does_not_narrow_the_search(make_domain):
    graph = "graph: [guests, {one: [{role: food, when: {guests: 1}}, area]}]"
    call = Call(askwise.train(make_domain(DINNER + graph), manager="rule"))
    assert call.name(guests="1", food="french") == "Café Zoë"
    assert [row.cells["name"] for row in call.say(guests="2", area="centre").rows] == ["Thai Orchid", "Luigi's"]


@pytest.mark.thorough
def test_value_with_a_prior_of_zero_can_still_be_given(make_domain):
    call = Call(askwise.train(make_domain(DINNER.replace("[1, 8]}", "[1, 8], prior: {8: 0}}"))))
    for _ in range(3):
        call.say(guests="8")
    assert call.state.known["guests"] == "8"


def test_restart_drops_what_was_held_and_what_was_known(tourist):
    call = Call(tourist)
    call.say(activity="lodging", month="June", checkout_day="7")
    call.say("restart")
    assert call.state.known == {}
    assert call.say(activity="event", location="Trento").request == ("event_month",)


def test_without_context_a_value_goes_to_the_first_role_of_its_concept(tourist):
    for context, role in (True, "checkout_month"), (False, "checkin_month"):
        call = Call(replace(tourist, confirmation=replace(tourist.confirmation, context=context)))
        call.say(activity="lodging", checkout_month="June")
        call.say(location="Trento", stars=ANY)
        assert [name for name, each in call.state.roles.items() if each.evidence and name.endswith("month")] == [role]


def test_impossible_correction_and_never_mind_leave_the_value_but_a_possible_one_changes_it(dinner):
    call = Call(dinner)
    call.say(guests="4")
    refusal = dinner.acts(call.state, Act("inform", {"guests": "40"}))
    assert Phrasing(dinner.domain).turn(refusal).startswith("Sorry, 40 is not possible for the number of guests.")
    assert call.say("deny").request == ("food",)
    assert call.state.known["guests"] == "4"
    call.say(guests="5")
    assert call.say(food="thai", area="centre").inform["guests"] == "5"


def test_correction_after_the_booking_reopens_the_role_and_books_again(tourist):
    call = Call(tourist)
    assert call.say(activity="lodging", location="Trento", stars="2", **STAY).type == "read_back"
    first = call.say("confirm_answer")
    call.given.remove("trento")
    change = call.say("deny", location="Rovereto")
    assert (change.type, call.state.booking.option) == ("read_back", first.row)
    assert call.say("confirm_answer").row == call.state.booking.option == change.row != first.row
    assert call.say("thanks").type == "thanks"


def test_change_of_activity_takes_the_other_branch_and_keeps_the_shared_role(tourist):
    call = Call(tourist)
    call.say(activity="lodging", location="Trento", stars="4")
    call.given.remove("lodging")
    assert call.say(activity="event").request == ("event_month",)
    booking = call.say(event_month=tourist.domain.tasks["event"].value(0, "event_month"))
    assert (booking.task, booking.row.cells["location"], "stars" in booking.inform) == ("event", "Trento", False)


def test_empty_result_offers_the_nearest_rows(dinner):
    call = Call(dinner)
    offer = call.say(guests="2", food="italian", area="south")
    assert ([row.cells["name"] for row in offer.rows], offer.total) == (["Casa Verde", "Luigi's"], 0)
    assert call.name(food="french") == "Café Zoë"


def test_insisting_on_an_empty_result_ends_in_a_hand_off(dinner):
    call = Call(dinner)
    call.say(guests="2", food="italian", area="south")
    assert [call.say(area="south", food="italian").type for _ in range(11)] == [*["offer"] * 10, "closing"]


def test_silence_ends_in_a_hand_off(dinner):
    call = Call(dinner)
    assert [call.say().type == "closing" for _ in range(11)] == [False] * 10 + [True]


values = st.sampled_from(["lodging", "event", "Trento", "Arco", "May", "3", "40", ANY])
slots = st.sampled_from(["activity", "location", "stars", "month", "day", *STAY, "event_month"])
informs = st.dictionaries(slots, values, max_size=4)
acts = st.builds(
    lambda kind, inform, sure: Act(kind, inform, confidence=dict.fromkeys(inform, sure)),
    st.sampled_from(ACT_TYPES),
    informs,
    st.floats(0, 1),
)


@settings(max_examples=20)
@given(st.lists(acts, max_size=12), st.lists(acts, min_size=1, max_size=3))
def test_whatever_a_caller_says_over_and_over_the_call_ends_and_its_state_can_be_stored(tourist, opening, refrain):
    state, adapter = DialogueState(), TypeAdapter(DialogueState)
    for act in opening + refrain * (MAX_EXCHANGES + 1):
        restored = adapter.validate_json(adapter.dump_json(state))
        reply = tourist.turn(state, act)
        assert reply == tourist.turn(restored, act)
        assert Phrasing(tourist.domain).act(reply)
        assert all(value in (*tourist.domain.heard_values(role), ANY, "40") for role, value in state.known.items())
        if state.done:
            return
    pytest.fail("the call did not end")


def test_one_without_conditions_takes_the_alternative_that_the_user_gives(make_domain):
    agent = askwise.train(make_domain(DINNER + "graph: [guests, {one: [food, area]}]"), manager="rule")
    assert Call(agent).say(guests="2").request == ("food",)
    assert Call(agent).name(guests="2", area="south") == "Café Zoë"


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ("[guests, fod, area]", ':6: there is no role "fod". Did you mean "food"?'),
        ("[guests, food]", ":6: the graph never reaches area"),
        ("[{role: guests, when: {food: thai}}, food, area]", ":6: this depends on food, which is not asked before it"),
        ("[guests, food, {role: area, when: {food: tai}}]", ':6: there is no value "tai". Did you mean "thai"?'),
        ("{all: [guests, food, area], task: mael}", ':6: there is no task "mael"'),
        ("{one: [{task: meal, all: [guests, food]}, area]}", ":6: a choice between tasks needs `when`"),
        ("{all: [guests, food], one: [area]}", ":6: a node has exactly one of role, all and one"),
    ],
)
def test_mistake_in_the_graph_is_reported_with_its_line(make_domain, graph, message):
    with pytest.raises(AskwiseError, match=re.escape(message)):
        askwise.load_domain(make_domain(f"{DINNER}graph: {graph}"))


def test_check_reports_and_draws_a_domain(cli, tmp_path):
    assert "`- ALL, task event, when activity is event" in cli("check", "tourist", "--draw", "graph.svg").stdout
    assert "checkout_day" in (tmp_path / "graph.svg").read_text(encoding="utf-8")
    summary = json.loads(cli("check", "tourist", "--json").stdout)
    assert (summary["rows"], len(summary["concepts"]), len(summary["roles"])) == (158, 5, 8)
    assert summary["concepts"]["activity"] == ["lodging", "event"]


def test_check_refuses_a_task_that_another_always_comes_before(cli, make_domain):
    keys = "format: 1\nroles: {food: {}}\ntasks: {a: {table: table.csv}, b: {table: table.csv}}\n"
    folder = make_domain(
        keys + "graph: [food, {one: [{task: a, when: {food: thai}, all: []}, {task: b, when: {food: thai}, all: []}]}]"
    )
    assert "no user can reach a row of task b" in cli("check", folder, status=1).stderr
