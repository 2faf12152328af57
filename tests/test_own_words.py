"""Model-written turns in callers' own words that were once misread, each with what it should come to."""

from datetime import datetime
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from score_turns import Diary

import askwise
from askwise.english.places import places_of
from askwise.english.words import words

NOW = datetime(2027, 3, 1, 8)  # a Monday
JANUARY = datetime(2027, 1, 4, 9, 30)
OWN = {name: Path(__file__).parent / "data/cases/domains" / name for name in ("dental", "resto", "rooms", "dealer")}
TUESDAY, WEDNESDAY, THURSDAY, FRIDAY = (f"2027-03-0{day}" for day in (2, 3, 4, 5))
TO_NAME = ["Tuesday at 2 pm"]
TO_READ_BACK = [*TO_NAME, "Nora Quill", "yes", "415 555 0134", "yes"]
TO_PHONE = ["March 3 at 2 pm", "Nora Quill", "yes"]
SHOWING = "3 tickets for Return to Quillmoor in Seattle tomorrow at 8:45 pm"
EVENT = "an event in Trento in January"


@pytest.fixture(scope="module")
def talk(trained):
    @cache
    def agent(domain):
        return askwise.Agent.load(trained(OWN.get(domain, domain), "rule"), {"simulation.channel.error_scale": 0})

    def talk(domain, lines, **how):
        chat = agent(domain).start(now=JANUARY if domain in ("resto", "movie") else NOW, hand_off=True, **how)
        return chat, [chat.reply(line) for line in lines][-1]

    return talk


def settled(chat, turn):
    """The roles' values, once the caller has said yes to any check."""
    for _ in range(3):
        turn = chat.reply("yes") if turn.expects == "check" else turn
    return {role: view.value for role, view in chat.roles().items()}


def types(turn):
    return {act.type for act in turn.acts}


@pytest.mark.parametrize(
    ("domain", "lines", "values"),
    [
        ("clinic", ["Tuesday at 11 for half an hour"], {"date": TUESDAY, "time": "11:00 am"}),
        ("clinic", ["March 10", "sorry, I meant the Thursday"], {"date": "2027-03-11"}),
        ("clinic", ["March 9", "did I say Tuesday? I meant the day after"], {"date": "2027-03-10"}),
        (
            "clinic",
            ["My shift ends at one on the 9th, so I would like 2 pm that day"],
            {"date": "2027-03-09", "time": "2:00 pm"},
        ),
        ("clinic", ["March 2", "sorry, the same day but a week later"], {"date": "2027-03-09"}),
        ("clinic", ["Thursday", "put me down for the nine thirty one"], {"time": "9:30 am"}),
        ("salon", ["Hello, can someone shave me tomorrow"], {"service": "beard trim"}),
        ("clinic", ["I can come on day 9"], {"date": "2027-03-09"}),
        ("clinic", ["Tuesday", "the 11:00 one"], {"time": "11:00 am"}),
        ("clinic", [*TO_NAME, "family name is Quill, first name Nora", "yes"], {"name": "Nora Quill"}),
        ("clinic", ["Tuesday", "no need for a human, 2 pm is fine"], {"time": "2:00 pm"}),
        ("clinic", ["Tuesday", "I work in human resources so 2 pm is best"], {"time": "2:00 pm"}),
        ("clinic", ["Tuesday at 11, uh, sorry, at 2"], {"date": TUESDAY, "time": "2:00 pm"}),
        ("clinic", ["Thursday at 9:30, sorry, 11"], {"date": THURSDAY, "time": "11:00 am"}),
        ("clinic", ["Monday at ten, make that eleven"], {"time": "11:00 am"}),
        ("clinic", ["Thursday at eleven, make it two"], {"time": "2:00 pm"}),
        ("clinic", ["Tuesday", "I finish work at one, so two o'clock would be good"], {"time": "2:00 pm"}),
        ("clinic", [*TO_READ_BACK, "could we make it a day later"], {"date": WEDNESDAY}),
        ("clinic", [*TO_READ_BACK, "All good apart from the name, it should be Tom Doe."], {"name": "Tom Doe"}),
        ("clinic", [*TO_READ_BACK[:3], "um, you can reach me on 415-555-0133"], {"phone": "+14155550133"}),
        (
            "dental",
            ["March 3 at 2 pm", "Marek Dvorak, D as in David, V as in Victor, O R A K"],
            {"name": "Marek Dvorak"},
        ),
        ("dental", ["March 3 at 2 pm", "Katherine with a K, Voss"], {"name": "Katherine Voss"}),
        ("dental", [*TO_PHONE, "plus 44", "20 7946 0958"], {"phone": "+442079460958"}),
        ("dental", [*TO_PHONE, "0044 20 7946 0958"], {"phone": "+442079460958"}),
        ("clinic", [*TO_NAME, "I'm Dana Reeve, but it is for my son, Owen Reeve."], {"name": "Owen Reeve"}),
        ("clinic", [*TO_NAME, "Mrs Ida Ellwood. I'm a bit deaf, so they'll have to fetch me"], {"name": "Ida Ellwood"}),
        ("clinic", [*TO_NAME, "Tom Brandt, Brandt Electric."], {"name": "Tom Brandt"}),
        ("clinic", ["Tuesday with Dr Amari", "any", "The second."], {"date": TUESDAY}),
        ("movie", [SHOWING, "is that for 4 people?"], {"numberofpeople": "3"}),
        ("dental", ["hello", "11.03"], {"date": "2027-03-11"}),
        ("movie", ["tickets for me and two of my roommates"], {"numberofpeople": "3"}),
        ("movie", [SHOWING, "my sister is coming too, so one more"], {"numberofpeople": "4"}),
        (
            "resto",
            ["2 adults and 2 kids and a baby on Sunday the 10th for lunch, we need a high chair"],
            {"guests": "5"},
        ),
        ("tourist", ["a hotel in Trento from May 3 for three nights"], {"checkout_month": "May", "checkout_day": "6"}),
        ("tourist", ["a hotel in Trento from May 30 for a week"], {"checkout_month": "June", "checkout_day": "6"}),
    ],
)
def test_values_are_taken_and_nothing_is_booked_or_ended(talk, domain, lines, values):
    chat, turn = talk(domain, lines)
    assert (turn.done, turn.booking) == (False, None)
    assert settled(chat, turn).items() >= values.items()


@pytest.mark.parametrize(
    ("domain", "lines", "said"),
    [
        ("clinic", ["Tuesday at 11 for half an hour"], 'half an hour" into account'),
        ("rooms", ["tomorrow at 2 pm for 90 minutes"], '90 minutes" into account'),
        ("clinic", [*TO_NAME, "how long does it take"], "I do not have the answer"),
        ("clinic", [*TO_READ_BACK, "is that Eastern time?"], "Shall I book it?"),
        ("clinic", [*TO_READ_BACK, "yes and cancel my old one"], "Shall I book it?"),
        ("clinic", [*TO_NAME, "Is this a real person?"], "automated"),
        ("clinic", ["every other Thursday at 11"], "Thursday"),
        ("dental", ["March 3", "14h30"], "2:30"),
        ("dealer", ["under 12 thousand dollars"], "under $12"),
        ("dealer", ["my budget's about 30 grand"], "$30"),
        ("dealer", ["Wrangler", "list them from cheapest to most expensive"], "First: 2012"),
        ("dealer", ["do you have any BMWs"], "X3"),
        ("movie", [SHOWING, "so that's $36 total?"], "$36 in all"),
        ("resto", ["Table for 2 tomorrow at noon please, my wife has a severe nut allergy"], "nut allergy"),
        ("clinic", [*TO_NAME, "Could you let the doctor know he is allergic to nuts?"], "he is allergic to nuts"),
        ("resto", ["Table for 2 tomorrow at noon", "that's all"], "Shall I book it?"),
        ("movie", ["two tickets in Chicago"], "Chicago is not possible"),
        ("dental", ["11.03"], "March 11"),
        (
            "dental",
            [*TO_PHONE, "415 555 0134", "yes", "nora at example dot com", "there is a 7 after nora"],
            "N O R A 7",
        ),
        ("tourist", [EVENT, "what day is it?"], "day is 9"),
        ("tourist", [EVENT, "is it on the 12th?"], "No. "),
        ("tourist", [EVENT, "how much is it?"], "I do not have the answer"),
        ("tourist", ["an event in Trento on January 20"], "nothing matches"),
        ("tourist", ["a hotel in Trento from May 3 to May 7", "any", "the cheapest"], "€40 per night. Shall I book"),
    ],
)
def test_reply(talk, domain, lines, said):
    assert said in talk(domain, lines)[1].text


@pytest.mark.parametrize(
    ("domain", "lines"),
    [
        ("clinic", [*TO_NAME, "it is for my son"]),
        ("clinic", [*TO_NAME, "new patient"]),
        ("clinic", ["Tuesday", "después de las 11"]),
        ("clinic", ["hello", "Monday nahi chalega"]),
        ("movie", ["what is good tonight in Seattle?", "the first film"]),
    ],
)
def test_turn_changes_no_wish_without_asking(talk, domain, lines):
    chat, _ = talk(domain, lines[:-1])
    before, turn = chat.state.known, chat.reply(lines[-1])
    assert {role: value for role, value in chat.state.known.items() if role != "moviename"} == before
    assert "I have the name as" not in turn.text
    assert not any(role.wish.refused for role in chat.state.roles.values())


@pytest.mark.parametrize(
    ("reply", "books"),
    [
        ("yes, a home visit please", False),
        ("yes, a double appointment please", False),
        ("Yea, and make the date Tuesday.", False),
        ("yes, as long as it is with a woman", False),
        ("Yes, that's the one, but before you book it, how much is the deposit?", False),
        ("yes " * 300 + "but not on Tuesday", False),
        ("Lovely, put me down for that", True),
    ],
    ids=lambda each: str(each)[:40],
)
def test_only_a_whole_yes_books(talk, reply, books):
    assert bool(talk("clinic", [*TO_READ_BACK, reply])[1].booking) == books


def test_saying_it_again_after_a_booking_gives_the_reference(talk):
    turn = talk("clinic", [*TO_READ_BACK, "yes", "could you say that again?"], backend=Diary())[1]
    assert "4 8 2, 1 3 9, 5 7" in turn.text


def test_hour_that_the_table_has_room_for_in_both_halves_of_the_day_is_checked(tmp_path):
    (tmp_path / "table.csv").write_text("coach,time\nLark,7:15 am\nSwift,2:30 pm\nOwl,9:20 pm\n")
    (tmp_path / "domain.yaml").write_text("format: 2\ntable: table.csv\nask: [time]\ntypes: {time: time}")
    agent = askwise.train(tmp_path, manager="rule")
    assert [agent.start().reply(text).expects for text in ("by 8:30", "by 3:30")] == ["check", "choice"]


def test_no_group_of_a_phone_number_is_a_count(talk):
    _, turn = talk("movie", ["Return to Quillmoor in Seattle tomorrow", "it's 415 555 0162"])
    assert "inform" not in {each.kind for each in turn.meanings}


def test_side_question_leaves_the_read_back_standing(talk):
    assert talk("movie", [SHOWING, "can I cancel if something comes up?", "ok book it"])[1].booking


@pytest.mark.parametrize("text", ["representative", "customer service", "can I speak to someone at the desk"])
def test_call_for_a_person_hands_off(talk, text):
    assert talk("clinic", ["Tuesday", text])[1].acts[-1].type == "closing"


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("cancel my appointment and book Friday at 4 instead", FRIDAY),
        ("I have an appointment on Tuesday, can we do Thursday instead?", THURSDAY),
    ],
)
def test_move_is_known_in_any_words(talk, text, day):
    chat, turn = talk("clinic", [text], backend=Diary())
    assert "ask_reference" in types(turn)
    assert chat.state.lookup.purpose == "move"
    assert chat.agent.domain.resolved_values(chat.state.lookup.wanted.inform, NOW.date())["date"] == day


def test_alternatives_keep_their_pairs(talk):
    chat, turn = talk("clinic", ["Monday at 4 or Wednesday at 10"])
    answers = {"name": "Nora Quill", "phone": "415 555 0134"}
    for _ in range(8):
        if not turn.rows:
            turn = chat.reply("yes" if turn.expects == "check" else answers.get(turn.role, "any"))
    assert {(row["date"], row["time"]) for row in turn.rows} == {("2027-03-01", "4:00 pm"), (WEDNESDAY, "10:00 am")}


@given(
    st.text(max_size=30)
    | st.lists(st.sampled_from(["twenty", "five", "$3", "a", "dozen", "7pm", "don't", ",", "3-7", "x"])).map(" ".join)
)
def test_every_word_has_a_place_in_the_text(text):
    places = places_of(text, words(text))
    assert len(places) == len(words(text))
    assert all(0 <= start < end <= len(text) for start, end in places)
    assert places == sorted(places)
