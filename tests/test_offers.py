"""Offers, questions, consent, types and rules, as whole chats."""

import re
from datetime import datetime

import pytest

import askwise
from askwise import AskwiseError

NOW = datetime(2026, 12, 31, 10)
MOVIE_NOW = datetime(2026, 12, 30, 10)  # a Wednesday, so that the rows of tomorrow and Friday are on different days
SHOWING = "two tickets for Velvet Avalanche tomorrow at 7:30 in Seattle"
SHOWINGS = "two tickets for Velvet Avalanche tomorrow in Seattle", "after 7 pm"
SLOTS = """\
day,time,fee,room
31/12/2026,09:30,$40,A
31/12/2026,14:00,"$1,200",B
04/01/2027,08:15,$35.50,A
04/01/2027,08:15,$35.50,A
"""
SLOT_KEYS = """\
format: 2
table: table.csv
ask: [day, time]
tell: [room, fee]
types: {day: date, time: time, fee: money}
books: true
"""


@pytest.fixture(scope="module")
def movie(trained):
    return askwise.Agent.load(trained("movie", "rule"))


@pytest.fixture(scope="module")
def slots(make_domain):
    return askwise.train(make_domain(SLOT_KEYS, SLOTS), manager="rule")


def talk(agent, *lines, now=None):
    chat = agent.start(now=now or (MOVIE_NOW if agent.domain.spec.name == "movie" else NOW))
    return [chat.reply(line) for line in lines][-1]


def times(turn):
    return [row["starttime"] for row in turn.rows]


def test_list_has_three_rows_in_order_with_a_count_and_goes_on(movie):
    turn = talk(movie, *SHOWINGS)
    assert (turn.expects, times(turn)) == ("choice", ["7:30 pm", "8:45 pm", "10:00 pm"])
    assert "There are 4, and here are the first 3. First: Brightreel Harbor 8 at 7:30 pm, $18" in turn.text
    assert [each.label for each in turn.choices][2:] == ["Brightreel Harbor 8 at 10:00 pm, $12 a ticket", "More"]
    assert times(talk(movie, *SHOWINGS, turn.choices[-1].text)) == ["10:00 pm"]


@pytest.mark.parametrize("text", ["the second one", "2", "number two", "second please", "the 8:45", "the Copper Heron"])
def test_row_is_picked_by_position_value_or_name(movie, text):
    turn = talk(movie, *SHOWINGS, text)
    assert (turn.expects, times(turn), turn.result) == ("consent", ["8:45 pm"], None)


@pytest.mark.parametrize("text", ["yes", "the fifth one", "not the first one", "first let me check", "wait a second"])
def test_what_picks_no_row_leaves_the_list(movie, text):
    assert talk(movie, *SHOWINGS, text).expects == "choice"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("is it under $20?", "Yes, that is so for all 4."),
        ("are they under $15?", "Of the 4, 3 are under $15 a ticket."),
        ("is it 3D?", "No, that is so for none of the 4."),
        ("how much are they?", "There are 2 prices: $12 and $18."),
    ],
)
def test_question_is_answered_about_all_matching_rows_and_changes_no_wish(movie, question, answer):
    turn = talk(movie, *SHOWINGS, question)
    assert (turn.text.startswith(answer), times(turn)) == (True, ["7:30 pm", "8:45 pm", "10:00 pm"])


@pytest.mark.parametrize(
    "text",
    ["ok wait", "yes, but later", "ok bye", "ok, how much is it?", "yes, for three", "yes, can I pay later?", "thanks"],
)
def test_reservation_does_not_book(movie, text):
    turn = talk(movie, SHOWING, text)
    assert (turn.result, "have booked" in turn.text) == (None, False)


def test_booking_changes_or_goes_only_after_a_yes(movie):
    booked, change = (SHOWING, "yes"), "make it three tickets"
    for lines in [change], [change, "no"], [change, "ok bye"], ["start over"], ["cancel it"], ["cancel it", "no"]:
        assert talk(movie, *booked, *lines).result.values["numberofpeople"] == "2"
    assert talk(movie, *booked, change, "yes").result.values["numberofpeople"] == "3"
    turn = talk(movie, *booked, "cancel my booking", "yes, cancel it")
    assert (turn.result, turn.booking) == (None, None)


@pytest.mark.parametrize("text", ["I can't go, please cancel", "sorry, cant go. cancel", "nothing, cancel the booking"])
def test_reason_that_has_a_negation_does_not_undo_a_cancellation(movie, text):
    assert talk(movie, SHOWING, "yes", text).text.endswith("Shall I cancel all of it?")
    assert talk(movie, SHOWING, "yes", "cancel", "no, don't cancel it").result


def test_user_hears_what_is_booked_and_what_a_change_would_replace(movie):
    assert talk(movie, SHOWING, "is it booked?").text.startswith("Nothing has been booked.")
    for lines in ["what do I have booked?"], ["make it Orbit of Moths", "the first", "the first"]:
        chat = movie.start(now=MOVIE_NOW)
        texts = [chat.reply(line).text for line in (SHOWING, "yes", *lines)]
        assert any(text.startswith("Your booking is: Velvet Avalanche at") for text in texts)
    assert talk(movie, SHOWING, "yes", "later", "no, keep the 7:30").text.startswith("Your booking stays as it is.")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("how much is the second one?", "A ticket costs $12."),
        ("is the first one 2D?", "No. The format is large format."),
        (
            "is the first one 2D or 3D?",
            "The format is large format. Would you like the first, the second or the third?",
        ),
        ("is the first one scary?", "Sorry, I do not have the answer"),
    ],
)
def test_question_about_a_listed_row_does_not_choose_it(movie, question, answer):
    turn = talk(movie, *SHOWINGS, question)
    assert (turn.text[: len(answer)], turn.expects) == (answer, "choice")


def test_task_that_only_finds_never_asks_to_book(trained):
    agent = askwise.Agent.load(trained("tourist", "pomdp"))
    turn = agent.start(book=lambda result: pytest.fail("booked")).reply("an event in Trento in April")
    assert (turn.result.row["title"], turn.expects) == ("The Upside-Down Accordion Marathon", "anything")
    assert "book" not in turn.text


def test_correction_that_could_be_for_two_roles_is_asked_about(trained):
    agent, stay = askwise.Agent.load(trained("tourist", "rule")), "a 4 star hotel in Trento from June 10 to June 14"
    assert talk(agent, stay, "sorry, I meant the 12th").text == "Is 12 for the day of arrival or the day of departure?"
    assert "from June 10 to June 12" in talk(agent, stay, "sorry, I meant the 12th", "the departure").text
    assert "from June 10 to July 2" in talk(agent, stay, "the departure day is wrong", "July 2").text


def test_second_date_in_the_same_month_goes_to_one_side_whole_and_can_be_corrected_once_checked():
    agent = askwise.train("tourist", manager="rule", settings={"accept_above": 0.7})
    lines = "a hotel", "from June 10", "June 16", "yes", "yes"
    assert talk(agent, *lines, "sorry, I meant June 17").text.startswith("All right: to June 17.")


def test_past_rows_are_not_offered_twins_count_once_and_dates_are_spoken(slots):
    turn = talk(slots, "what is there?", "the cheapest")
    assert "Monday, January 4, 2027 at 8:15 am" in turn.text
    assert "Thursday, December 31 at 2 pm" in talk(slots, "over $1,000").text
    assert [len(talk(slots, "under $5000", now=NOW.replace(hour=hour)).rows) for hour in (9, 10, 15)] == [3, 2, 1]
    assert talk(slots, "tomorrow", now=NOW.replace(year=2028)).rows == []


def test_row_that_has_begun_since_its_read_back_is_not_booked(slots):
    chat = slots.start(now=NOW)
    assert chat.reply("today at 2 pm").expects == "consent"
    turn = slots.restore(chat.snapshot(), now=NOW.replace(hour=15)).reply("yes")
    assert (turn.result, turn.text.startswith("Sorry, that is no longer available.")) == (None, True)


def test_types_are_declared_or_proposed_by_init_and_never_guessed(make_domain, tmp_path):
    assert askwise.load_domain(make_domain(re.sub("types.*\n", "", SLOT_KEYS), SLOTS)).types == {}
    rows = "A,02108,1 Mill Road,2,900,3 May 2027\nB,98101,2 Mill Road,3,950,4 May 2027"
    (tmp_path / "t.csv").write_text(f"name,zip,address,beds,rent,free from\n{rows}")
    domain = askwise.init(tmp_path / "t.csv", tmp_path / "domain")
    assert domain.types == {"beds": "number", "rent": "money", "free from": "date"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("fee: money", "room: money", ':5: room has values such as "A", which is no money'),
        ("fee: money", "fees: money", ':5: the domain neither asks nor tells a column "fees". Did you mean "fee"?'),
        ("books: true", "rules: [day > tim]", ':6: there is no role "tim". Did you mean "time"?'),
        ("books: true", "rules: [day > time]", ':6: the two sides of "day > time" must be of one ordered type'),
        ("books: true", "rules: [__import__('os')]", ":6: cannot read"),
    ],
)
def test_mistake_in_a_type_or_a_rule_is_reported_with_its_line(make_domain, old, new, message):
    with pytest.raises(AskwiseError, match=re.escape(message)):
        askwise.load_domain(make_domain(SLOT_KEYS.replace(old, new), SLOTS))


def test_rule_between_two_dates_and_the_clock_of_the_command(make_domain, cli, tmp_path):
    roles = "".join(
        f"  {role}: {{concept: day, type: date, cues: [{cue}]}}\n"
        for role, cue in (("start", "from"), ("end", "until"))
    )
    keys = "format: 2\ntable: table.csv\nask: [food]\nconcepts: {day: {values: [2027-01-01, 2027-01-02]}}\n"
    askwise.train(make_domain(f"{keys}rules: [end > start]\nroles:\n{roles}"), tmp_path / "agent", manager="rule")
    shown = cli("chat", "agent", "--now", "2026-12-31 10:00", lines=["from January 2 until tomorrow"]).stdout
    assert "the end, Friday, January 1, 2027, must come after the start, Saturday, January 2" in shown
    assert "Write it like" in cli("chat", "agent", "--now", "soon", status=1).stderr


@pytest.mark.parametrize(
    "text",
    ["yes, when my wife agrees", "sure, will let you know", "sure, do nothing yet"],
)
def test_yes_with_a_condition_is_asked_again(movie, text):
    turn = talk(movie, SHOWING, text)
    assert (turn.booking, turn.done, turn.acts[-1].type) == (None, False, "read_back")


@pytest.mark.parametrize(
    "text",
    ["yes, have a good day", "yes please, nothing else", "sure, why not", "yes; thanks", "yes. Is it confirmed?"],
)
def test_polite_yes_books(movie, text):
    assert talk(movie, SHOWING, text).booking


@pytest.mark.parametrize("text", ["it's fine", "oh, it is all good", "I'll take it", "reserve it", "ok change it"])
def test_words_that_keep_a_booking_do_not_cancel_it(movie, text):
    assert talk(movie, SHOWING, "yes", "cancel my booking", text).booking


@pytest.mark.parametrize("lines", [("hold on",), ("yes", "cancel", "hold on")])
def test_question_that_a_yes_would_answer_is_always_spoken(movie, lines):
    assert re.search(r"Shall I (book|cancel)", talk(movie, SHOWING, *lines).text)


def test_change_is_called_a_change_each_time_it_is_asked(movie):
    change = SHOWING, "yes", "make it three tickets"
    assert re.search("would replace your booking.* instead", talk(movie, *change, "yes book it but keep mine too").text)
    assert "for 2" in talk(movie, *change, "ok, my booking is fine", "no", "what is my booking?").text
    assert "is changed" in talk(movie, *change, "yes, change it").text


def test_restart_at_a_list_picks_no_row(movie):
    assert talk(movie, *SHOWINGS, "never mind, start over").text.startswith("Let us start again.")


@pytest.mark.parametrize(
    ("question", "answer"), [("is it in the morning?", "No."), ("is it on Monday?", "No."), ("is it today?", "Yes.")]
)
def test_question_about_a_booking_is_answered_and_changes_nothing(slots, question, answer):
    turn = talk(slots, "today at 2 pm", "yes", question)
    assert turn.text.startswith(answer)
    assert turn.acts[-1].type == "ask_more"


def test_amounts_are_compared_however_they_are_written(make_domain):
    keys = "format: 2\ntable: table.csv\nask: [kind, rent]\ntell: [name]\ntypes: {rent: money}\n"
    rows = "Alder;flat;1.200,50 €", "Birch;flat;950 €", "Cedar;flat;1.500 €", "Elm;flat;950,00 €", "Fir;barn;"
    agent = askwise.train(make_domain(keys, "\n".join(("name;kind;rent", *rows))), manager="rule")
    for wish, names in ("over 1000 euros", ["Alder", "Cedar"]), ("for 950 euros", ["Birch", "Elm"]):
        assert [row["name"] for row in talk(agent, f"a flat {wish}").rows] == names
    assert talk(agent, "a barn", "is it under 20 euros?").text.startswith("Sorry, I have no rent")


def test_snapshot_does_not_book_another_row_of_a_changed_table(make_domain, slots):
    chat = slots.start(now=NOW)
    chat.reply("today at 2 pm")
    changed = askwise.train(make_domain(SLOT_KEYS, SLOTS.replace("31/12/2026,09:30,$40,A\n", "")), manager="rule")
    here, there = (agent.restore(chat.snapshot()).reply("yes").result for agent in (slots, changed))
    assert (there.row, there.row_number) == (here.row, here.row_number - 1)


@pytest.mark.parametrize(
    "text", ["thanks, one more thing", "great thanks. is there parking", "thanks, my name is Dana", "okay I'm back"]
)
def test_chat_goes_on_while_the_user_has_more_to_say(movie, text):
    assert not talk(movie, SHOWING, "yes", text).done


@pytest.mark.parametrize("text", ["can I cancel it later?", "what if I need to cancel"])
def test_question_about_cancelling_is_no_wish_to_cancel(movie, text):
    assert talk(movie, SHOWING, "yes", text, "ok great").booking


@pytest.mark.parametrize(
    "text", ["what's the zip?", "ok, how much is it?", "thanks", "for two", "I would like to know the format."]
)
def test_turn_without_a_word_of_agreement_does_not_book(movie, text):
    assert talk(movie, SHOWING, text).booking is None


def test_number_corrects_an_earlier_one(movie):
    assert talk(movie, "two tickets", "scratch that, four").heard.inform == {"numberofpeople": "4"}


@pytest.mark.parametrize(
    "text", ["cancel it", "move it", "yes cancel it", "ok delete it", "fine, scrap it", "withdraw it", "sure, move it"]
)
def test_another_deed_is_no_consent_to_book(movie, text):
    assert talk(movie, SHOWING).expects == "consent"
    assert talk(movie, SHOWING, text).result is None


@pytest.mark.parametrize(("text", "cancels"), [("yes move it", False), ("ok change it", False), ("scrap it", True)])
def test_another_deed_is_no_consent_to_cancel(movie, text, cancels):
    turn = talk(movie, SHOWING, "yes", "cancel my booking", text)
    assert any(act.type == "cancelled" for act in turn.acts) == cancels


@pytest.mark.parametrize("line", ["any", "I don't mind", "either is fine", "I don't care"])
def test_whoever_does_not_mind_gets_the_first_of_a_list(movie, line):
    turn = talk(movie, *SHOWINGS, line)
    assert (turn.expects, times(turn)) == ("consent", ["7:30 pm"])
