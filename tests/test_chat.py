"""Whole conversations in text."""

import asyncio
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

import askwise

OPENING = "italian for two in the north"
DINNER = """\
format: 1
table: table.csv
ask: [food, area]
tell: [name, phone]
concepts: {party: {range: [1, 8]}}
roles: {guests: {concept: party, ask: "For how many?"}}
"""


@pytest.fixture(scope="module")
def dinner(make_domain):
    return askwise.train(make_domain(DINNER), manager="rule")


@pytest.fixture(scope="module")
def tourist(trained):
    return askwise.Agent.load(trained("tourist", "pomdp"))


def talk(chat, *lines):
    return [chat.reply(line) for line in lines][-1]


@pytest.mark.parametrize("manager", ["rule", None])
def test_conversation_like_table_2_of_zhou_and_li_books(trained, manager):
    chat = askwise.Agent.load(trained("movie", manager)).start()
    wishes = ["I want to watch at brightreel harbor 8.", "I want to set it up tomorrow.", "I want 2 tickets please!"]
    turn = talk(chat, "Can I buy tickets for nine wet tuesdays at seattle?", *wishes)
    for _ in range(10):
        turn = turn if turn.result else chat.reply("yes" if turn.expects == "consent" else "any")
    assert turn.text.startswith("I have booked Nine Wet Tuesdays for 2 at Brightreel Harbor 8 in Seattle. It starts")
    assert chat.reply("Thank you!").done
    with pytest.raises(askwise.AskwiseError, match="has ended"):
        chat.reply("hello")


def test_one_sentence_fills_every_lodging_role(tourist):
    chat = tourist.start()
    turn = chat.reply("a four star hotel in Trento from May 3rd to May 7th")
    details = "The Whistling Ibex in Trento, 4-star, from May 3 to May 7, €130 per night"
    assert turn.text == f"This is available: {details}. Shall I book it?"
    assert chat.reply("yes").text.startswith("The Whistling Ibex in Trento is booked from May 3 to May 7, at")


def test_may_for_check_in_leaves_check_out_open(tourist):
    chat = tourist.start()
    assert (
        talk(chat, "a four star hotel in Trento").text
        == "All right: in Trento, 4-star, lodging. In which month do you arrive?"
    )
    assert talk(chat, "May", "the third").text == "All right: from May 3. In which month do you leave?"
    assert (chat.roles()["checkin_month"].value, chat.roles()["checkout_month"].beliefs) == ("May", {})


def test_over_answer_fills_both_roles_is_used_once_and_is_dropped_on_a_restart(tourist):
    chat = tourist.start()
    assert talk(chat, "I need a room").text == "All right: lodging. In which town?"
    assert talk(chat, "Trento, four stars, in June").text.endswith("from June. On which day do you arrive?")
    assert talk(chat, "5").text == "All right: from June 5. In which month do you leave?"
    assert talk(chat, "start over", "a hotel", "Trento").role == "stars"
    assert talk(chat, "any").text == "In which month do you arrive?"


@pytest.mark.parametrize("opening", ["a party of 4", "thai in the centre for 4"])
def test_impossible_correction_leaves_the_value_and_a_possible_one_changes_it(dinner, opening):
    chat = dinner.start()
    assert talk(chat, opening, "make it 40").text.startswith("Sorry, 40 is not possible for the number of guests.")
    assert not chat.reply("never mind").done
    assert chat.state.known["guests"] == "4"
    chat.reply("Make it 5")
    assert chat.state.known["guests"] == "5"


def test_refused_value_and_passed_row_are_not_offered(dinner):
    assert talk(dinner.start(), "for two, anything but italian", "north").result.row["name"] == "Wok On"
    chat = dinner.start()
    assert talk(chat, "italian for two", "the first one").result.row["name"] == "Casa Verde"
    assert talk(chat, "anything else?", "yes").result.row["name"] == "Luigi's"
    assert chat.reply("another one?").text.startswith("There are no others.")


def test_empty_result_offers_a_way_forward_that_yes_takes(dinner):
    chat = dinner.start()
    assert "differs in the area. There is: Thai Orchid in the centre." in chat.reply("thai in the north for 2").text
    assert chat.reply("ok").result == askwise.Result(
        "booking",
        {"guests": "2", "food": "thai", "area": "centre"},
        {"name": "Thai Orchid", "food": "thai", "area": "centre", "phone": "01223 9876"},
        1,
    )


def test_callback_books_once_and_only_after_a_yes(dinner):
    booked = []
    chat = dinner.start(book=lambda result: booked.append(result) or "Your code is {A1}.")
    for line in OPENING, "what's the phone number?", "thanks", "yes, but make it 3":
        turn = chat.reply(line)
        assert ("Shall I book it?" in turn.text, turn.result, booked) == (True, None, [])
    turn = chat.reply("yes please")
    assert (turn.text, turn.done, booked) == ("That is booked. Your code is {A1}.", True, [turn.result])
    assert turn.result.values == {"guests": "3", "food": "italian", "area": "north"}
    assert talk(dinner.start(book=booked.append), OPENING, "bye").text.startswith("Nothing has been")
    assert len(booked) == 1


@pytest.mark.parametrize(
    "text",
    [
        "I don't want to book",
        "stop, don't do it",
        "that's not great",
        "is it good?",
        "can I book later?",
        "ok wait",
        "fine, I'll go elsewhere",
        "yes, but Mexican",
        "yes if it has a ramp",
        "yes?",
        "yes, thai",
        "yes for 7 pm",
        "no",
        [("yes", 0.05)],
        [("yes", 0.5), ("no", 0.4)],
    ],
)
def test_anything_but_plain_consent_does_not_book(dinner, text):
    chat = dinner.start(book=lambda result: pytest.fail("booked"))
    assert talk(chat, OPENING, text).result is None


@pytest.mark.parametrize("text", ["Yes, Italian is fine", "yes book Casa Verde", "sure thing!", "ok thanks", "👍"])
def test_plain_consent_books_also_after_second_thoughts(dinner, text):
    chat = dinner.start(book=lambda result: None)
    assert talk(chat, OPENING, "no", "never mind", text).result.row["name"] == "Casa Verde"


def test_yes_from_two_threads_books_once_and_an_async_callback_is_refused(dinner):
    booked = []
    chat = dinner.start(book=lambda result: (booked.append(result), time.sleep(0.1)))
    chat.reply(OPENING)
    with ThreadPoolExecutor(2) as pool:
        wait([pool.submit(chat.reply, "yes") for _ in range(2)])
    assert len(booked) == 1
    with pytest.raises(askwise.AskwiseError, match="ordinary function"):
        dinner.start(book=asyncio.sleep)


def test_wish_that_was_reopened_stands_if_the_user_changes_another(dinner):
    assert talk(dinner.start(), "french in the north for 2", "chinese").result.values["area"] == "north"


def test_day_that_its_month_lacks_is_not_booked(tourist):
    turn = talk(tourist.start(), "a 4 star hotel in Trento from February 3 to March 31", "leaving in February")
    assert turn.text.startswith("Sorry, there is no February 31.")


def test_callback_can_refuse_or_fail(dinner):
    outcomes = iter([ConnectionError(), askwise.Refusal("It is full."), None])

    def book(result):
        if outcome := next(outcomes):
            raise outcome

    chat = dinner.start(book)
    with pytest.raises(ConnectionError):
        talk(chat, "italian for two", "the first", "yes")
    assert chat.reply("yes").text.startswith("It is full. This is available: Luigi's")
    assert chat.reply("book it").result.row["name"] == "Luigi's"
    assert talk(dinner.start(lambda result: False), "thai for 2 in the centre", "yes").result is None


def test_endless_nonsense_is_handed_off_and_an_overlong_turn_changes_nothing(dinner):
    chat = dinner.start()
    with pytest.raises(askwise.AskwiseError, match="at most 2000 characters"):
        chat.reply("thai " * 500)
    assert chat.state == askwise.DialogueState()
    assert talk(chat, *["blorp"] * 11).done


@pytest.mark.parametrize("value", ["no", "01234", "7:30", "NA", "None", "北京", "{value}", "$$", "C++"])
def test_awkward_value_survives_saving_and_chatting_as_typed(make_domain, tmp_path, value):
    table = "name,城市\nA,上海\nB,no\nC,01234\nD,7:30\nE,NA\nF,None\nG,北京\nH,{value}\nI,$$\nJ,$\nK,C++\nL,C\n"
    askwise.train(make_domain("format: 1\ntable: table.csv\nask: 城市\ntell: name\n", table), tmp_path, manager="rule")
    for line in (value, "我想去北京吧") if value == "北京" else (value,):
        turn = askwise.Agent.load(tmp_path).start().reply(line)
        assert turn.result.values == {"城市": value}
        assert f" {value}. " in turn.text or value == "no"


def test_piped_chat_books_explains_and_ignores_lines_left_over(cli, dinner, tmp_path):
    dinner.save(tmp_path / "agent")
    lines = ["french please", "", "three", "what's the name?", "thanks", "left over"]
    shown = cli("chat", "agent", "--explain", lines=lines).stdout
    assert "agent  I found Café Zoë, french food in the south, for 3 guests." in shown
    assert "| heard  inform(guests=3)" in shown
    assert re.search(r"\| belief food \(passive\): french (0\.9|1\.0)", shown)
    assert "| chose  request(guests). There is no answer for the guests yet." in shown
    assert "left over" not in shown
    assert json.loads(cli("chat", "agent", "--json", lines=lines).stdout)["result"]["row"]["area"] == "south"


def test_chat_goes_on_for_300_turns(trained):
    chat = askwise.Agent.load(trained("movie", "rule")).start()
    assert not any(chat.reply("Seattle" if turn % 2 else "start over").done for turn in range(299))
