"""Several tasks in one conversation, each in a frame of its own."""

from datetime import datetime
from pathlib import Path

import pytest
from callers import Server

import askwise

NOW = datetime(2027, 1, 4, 8)
HOTEL = "a 4-star hotel in Trento from May 3 to May 7"
STAY = {"activity": "lodging", "location": "Trento", "stars": "4"}
STAY |= {"checkin_month": "May", "checkin_day": "3", "checkout_month": "May", "checkout_day": "7"}
TRIP = Path(__file__).parent / "data" / "trip"


@pytest.fixture(scope="module")
def tourist(trained):
    return askwise.Agent.load(trained("tourist", "rule"))


@pytest.fixture(scope="module")
def trip(saved):
    return askwise.Agent.load(saved(TRIP, "rule"))


def talk(chat, *lines):
    """Says the lines, and yes to any check that follows one."""
    for line in lines:
        turn = chat.reply(line)
        for _ in range(5):
            turn = chat.reply("yes") if turn.expects == "check" else turn
    return turn


def types(turn):
    return [act.type for act in turn.acts]


@pytest.fixture
def with_hotel(tourist):
    chat = tourist.start(now=NOW)
    assert talk(chat, HOTEL, "yes").result.values == STAY
    return chat


@pytest.mark.parametrize(
    "line", ["is there an event on the 12th?", "an event in Rovereto on June 12", "no, an event in Rovereto"]
)
def test_nothing_said_about_an_event_changes_the_hotel(with_hotel, line):
    booked = with_hotel.result
    talk(with_hotel, line, "the 14th")
    assert with_hotel.results[0] == booked
    assert talk(with_hotel, "back to the hotel").result == booked
    assert [with_hotel.allows("checkin_day", day) for day in ("3", "12")] == [True, False]


def test_event_there_during_our_stay_takes_the_town_and_the_month_and_says_so(with_hotel):
    turn = with_hotel.reply("is there an event there during our stay?")
    carried = next(act for act in turn.acts if act.type == "carried_over")
    assert {role: wish.value for role, wish in carried.wishes.items()} == {"location": "Trento", "event_month": "May"}
    assert "Trento" in turn.text
    assert "May" in turn.text


def test_results_has_every_task_the_oldest_first(tourist, with_hotel):
    event = talk(with_hotel, "an event there in April").result
    assert (event.task, event.row["town"]) == ("event", "Trento")
    restored = tourist.restore(with_hotel.snapshot())
    assert [each.task for each in restored.results] == ["lodging", "event"]
    assert talk(restored, "cancel the hotel booking").expects == "consent"
    assert restored.reply("yes").acts[0].type == "cancelled"
    assert restored.results == [event]


def test_user_leaves_a_task_and_comes_back_to_where_it_was(tourist):
    chat = tourist.start(now=NOW)
    assert talk(chat, "a 4-star hotel in Trento from May 3").role == "checkout_month"
    found = talk(chat, "first, is there an event in Rovereto in March?")
    found = talk(chat, "the first one") if found.expects == "choice" else found
    assert (found.result.task, types(found)[-2:]) == ("event", ["unfinished", "ask_more"])
    back = talk(chat, "back to the hotel")
    assert (types(back)[0], back.role) == ("resumed", "checkout_month")
    assert talk(chat, "May 7", "yes").result.values == STAY


def test_yes_that_turns_to_another_task_books_nothing_and_says_so(tourist):
    chat = tourist.start(now=NOW)
    assert talk(chat, HOTEL).expects == "consent"
    assert "unfinished" in types(chat.reply("yes, and an event in Rovereto"))
    assert (chat.reply("yes").booking, chat.results) == (None, [])
    assert "Nothing has been booked" in chat.reply("goodbye").text


@pytest.mark.parametrize("correction", ["sorry, I meant a hotel", askwise.Act("deny", {"activity": "lodging"})])
def test_correcting_the_task_keeps_what_both_have(tourist, correction):
    chat = tourist.start(now=NOW)
    talk(chat, "an event in Trento", correction)
    assert chat.state.known == {"activity": "lodging", "location": "Trento"}


def test_domain_without_a_graph_takes_two_bookings(trip):
    chat = trip.start(now=NOW)
    assert talk(chat, "a hotel in Colford on Saturday", "yes").result.task == "hotel"
    assert talk(chat, "Thai food there the same day, for 4 guests").expects == "consent"
    chat.reply("yes")
    assert [(each.task, each.row["name"], each.row["town"], each.row["date"]) for each in chat.results] == [
        ("hotel", "Colwood Lodge", "Colford", "2027-01-09"),
        ("dinner", "Lime Leaf", "Colford", "2027-01-09"),
    ]
    assert talk(chat, "make that Friday", "yes").result.row["date"] == "2027-01-08"
    assert [each.row["date"] for each in chat.results] == ["2027-01-09", "2027-01-08"]


def test_value_that_only_one_task_has_a_use_for_chooses_it(trip):
    assert talk(trip.start(now=NOW), "Italian food in Ashby on Friday").role == "guests"
    assert trip.start(now=NOW).reply("something in Ashby").acts[-1].options == ("hotel", "dinner")


def test_served_tasks_each_hold_their_places(trip):
    with Server(trip.folder, "--now", NOW.isoformat()) as server:
        id, other = (server.post("conversations")["id"] for _ in range(2))
        for line in "a hotel in Ashby on Friday", "yes", "dinner there that day, Thai, for 6 guests", "yes":
            server.post(f"conversations/{id}/turns", text=line)
        results = server.get(f"conversations/{id}")["results"]
        assert [each["task"] for each in results] == ["hotel", "dinner"]
        turn = server.post(f"conversations/{other}/turns", text="a hotel in Ashby on Friday")
        assert "no_match" in [act["type"] for act in turn["acts"]]
        assert len(server.get("operator/bookings")) == 2


def test_simulated_user_sometimes_has_two_tasks(tourist):
    transcripts = [*askwise.simulate_dialogues(tourist, 200)]
    both = [each for each in transcripts if each.second_goal]
    assert 15 <= len(both) <= 45
    succeeded = [each for each in both if each.success]
    assert len(succeeded) > len(both) / 2
    # A user may leave without booking, once its questions are answered.
    assert sum(sum(frame.has_result for frame in each.state.frames) == 2 for each in succeeded) > len(succeeded) / 2
    alone = askwise.Agent.load(tourist.folder, {"simulation.goal_user.second_task_rate": 0})
    assert not any(each.second_goal for each in askwise.simulate_dialogues(alone, 50))


def test_asking_what_is_on_after_a_booking_is_about_events(with_hotel):
    talk(with_hotel, "what's on in Rovereto in July?")
    hotel, event = with_hotel.results
    assert (hotel.values, event.task, event.row["town"], event.row["month"]) == (STAY, "event", "Rovereto", "July")


@pytest.mark.parametrize("words", ["a second hotel", "another room", "one more hotel"])
def test_another_of_the_same_task_is_booked_beside_the_first(with_hotel, words):
    talk(with_hotel, f"I also need {words} in Rovereto from May 7 to May 9", "4 stars", "yes")
    assert [each.values["location"] for each in with_hotel.results] == ["Trento", "Rovereto"]


def test_naming_a_booked_task_tells_how_it_stands(with_hotel):
    turn = talk(with_hotel, "an event there in October", "and when is my hotel?")
    assert types(turn) == ["resumed", "status", "ask_more"]
    assert "from May 3 to May 7" in turn.text


def faintly(**values):
    """A turn whose task is heard with too little confidence to be taken without a check."""
    return askwise.Act("inform", values, confidence={"activity": 0.5})


@pytest.fixture
def with_half_a_hotel(tourist):
    chat = tourist.start(now=NOW)
    assert talk(chat, "a 4-star hotel in Trento from May 3").role == "checkout_month"
    return chat


@pytest.mark.parametrize("denial", [["no", "lodging"], ["no, a hotel"]])
def test_misheard_task_loses_no_wish_once_it_is_denied(with_half_a_hotel, denial):
    assert with_half_a_hotel.reply(faintly(checkout_month="May", activity="event")).expects == "check"
    assert talk(with_half_a_hotel, *denial).role == "checkout_day"
    assert talk(with_half_a_hotel, "the 7th", "yes").result.values == STAY
    assert with_half_a_hotel.state.set_aside == ()


def test_misheard_task_after_a_booking_leads_back_to_the_booking(with_hotel):
    booked = with_hotel.result
    assert with_hotel.reply(faintly(activity="event", location="Rovereto")).expects == "check"
    assert types(talk(with_hotel, "no", "lodging"))[-1] == "ask_more"
    assert (with_hotel.results, with_hotel.state.known) == ([booked], STAY)


def test_task_that_needed_a_check_changes_no_other(tourist, with_half_a_hotel):
    with_half_a_hotel.reply(faintly(activity="event", location="Rovereto"))
    chat = tourist.restore(with_half_a_hotel.snapshot())
    assert chat.reply("yes").role == "event_month"
    assert chat.state.known == {"activity": "event", "location": "Rovereto"}
    assert talk(chat, "back to the hotel", "May 7", "yes").result.values == STAY


def test_task_that_needed_a_check_takes_the_town_and_says_so(with_half_a_hotel):
    with_half_a_hotel.reply(faintly(activity="event"))
    assert "carried_over" in types(with_half_a_hotel.reply("yes"))
    assert with_half_a_hotel.state.known == {"activity": "event", "location": "Trento"}
