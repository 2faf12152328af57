"""Checks that stay open, alternatives that go together, and turns that must not throw a booking's wishes away."""

from dataclasses import replace
from datetime import datetime

import pytest

import askwise
from askwise import Meaning

NOW = datetime(2027, 3, 1, 8)  # a Monday
MONDAY, TUESDAY, WEDNESDAY, THURSDAY = (f"2027-03-0{day}" for day in (1, 2, 3, 4))
YES, NO, CONSENT, QUESTION = (
    [Meaning("yes")],
    [Meaning("no")],
    [Meaning("yes"), Meaning("consent")],
    [Meaning("question")],
)
CANCEL_THE_OLD = [*CONSENT, Meaning("cancel", "appointment")]


def wish(confidence=1, **values):
    return [Meaning("inform", slot, value, confidence) for slot, value in values.items()]


def refusal(slot, *values, confidence=0.6):
    return [Meaning("refuse", slot, value, confidence) for value in values]


def pair(number, day, time, relation="=", confidence=1):
    return [
        Meaning("inform", "date", day, 1, "=", number),
        Meaning("inform", "time", time, confidence, relation, number),
    ]


PAIRS = pair(1, "Monday", "4 pm") + pair(2, "Wednesday", "10 am")
UNSURE_PAIRS = pair(1, "Monday", "4 pm") + pair(2, "Wednesday", "10 am", confidence=0.6)
BOUNDED_PAIRS = pair(1, "Tuesday", "2 pm", ">") + pair(2, "Wednesday", "9 am", "<")
DETAILS = wish(name="Nora Quill"), YES, wish(phone="415 555 0134"), YES
READ_BACK = wish(date="Tuesday", time="2 pm"), *DETAILS


class Caller:
    """Says meanings in place of words. Each turn goes through a snapshot."""

    def __init__(self, agent, **keys):
        self._agent, self._keys = replace(agent, understander=self), keys
        self.chat = self._agent.start(now=NOW, **keys)

    def understand(self, text, state):
        return self._meanings

    def say(self, *turns):
        for self._meanings in turns:
            self.chat = self._agent.restore(self.chat.snapshot(), **self._keys)
            turn = self.chat.reply("hmm")
        return turn


class Diary:
    def book(self, task, row, values):
        return {"reference": "A17"}

    def find(self, reference, details):
        return None


@pytest.fixture(scope="module")
def clinic():
    return askwise.train("clinic", manager="rule")


@pytest.fixture
def caller(clinic):
    return Caller(clinic)


def offered(turn):
    return [(row["date"], row["time"]) for row in turn.rows]


@pytest.mark.parametrize(
    ("answer", "is_refused"),
    [
        (YES, True),
        (YES + wish(doctor="Dr Amari"), True),
        (NO + refusal("date", "Tuesday"), True),
        (NO, False),
        ([Meaning("skip")], False),
        (wish(date="Tuesday"), False),
    ],
)
def test_unsure_refusal_changes_nothing_before_a_yes(caller, answer, is_refused):
    turn = caller.say(*READ_BACK, refusal("date", "Tuesday"))
    assert (turn.text, turn.expects, turn.role) == ("Not on Tuesday, March 2, is that right?", "check", "date")
    assert caller.chat.state.known["date"] == TUESDAY
    turn = caller.say(answer)
    assert caller.chat.allows("date", TUESDAY) != is_refused
    assert (turn.expects, turn.result) == ("choice" if is_refused else "consent", None)


def test_refused_values_of_one_slot_are_one_check(caller):
    assert caller.say(refusal("time", "4 pm", "5 pm")).text == "Not 4 pm or 5 pm, is that right?"
    assert caller.say(YES).expects == "value"
    assert [caller.chat.allows("time", time) for time in ("2 pm", "4 pm", "5 pm")] == [True, False, False]


@pytest.mark.parametrize(
    "turns",
    [
        [refusal("date", "Tuesday", confidence=0.9)],
        [refusal("date", "Tuesday") + wish(date="Thursday")],
        [refusal("date", "Tuesday") + wish(0.6, date="Thursday"), YES],
    ],
)
def test_refusal_needs_no_check_of_its_own_if_it_or_the_wish_beside_it_is_sure(caller, turns):
    assert caller.say(*turns).expects == "value"
    assert not caller.chat.allows("date", TUESDAY)


def test_unsure_wish_and_the_refusal_beside_it_are_one_check(caller):
    turn = caller.say(refusal("time", "4 pm") + wish(0.6, time="2 pm"))
    assert turn.text == "At 2 pm and not 4 pm, is that right?"


@pytest.mark.parametrize("unsure", [wish(0.6, date="Monday"), refusal("date", "Tuesday"), UNSURE_PAIRS])
def test_check_outlasts_questions(caller, unsure):
    assert [caller.say(each).expects for each in (unsure, QUESTION, QUESTION, QUESTION)] == ["check"] * 4


@pytest.mark.parametrize("unsure", [wish(0.6, date="Monday"), refusal("date", "Tuesday"), UNSURE_PAIRS])
def test_ignored_check_is_put_once_more_and_then_let_go(caller, unsure):
    other = wish(doctor="Dr Brook")
    turns = [caller.say(each) for each in (unsure, other, wish(doctor="Dr Amari"), other, QUESTION)]
    assert [turn.expects for turn in turns].count("check") == 2
    assert turns[-1].expects != "check"
    assert "with Dr Amari" in turns[2].text
    assert caller.chat.allows("date", TUESDAY)


def test_check_outlasts_turns_that_say_nothing_and_can_be_answered_after_another_wish(caller):
    turn = caller.say(wish(0.6, date="Monday"), [], [Meaning("wait")], [Meaning("repeat")], wish(doctor="Dr Brook"))
    assert turn.text == "All right: with Dr Brook. The day is Monday, March 1, is that right?"
    caller.say(YES)
    assert caller.chat.state.known == {"date": MONDAY, "doctor": "Dr Brook"}


@pytest.mark.parametrize(
    ("turns", "rows"),
    [
        ([PAIRS], [(MONDAY, "4:00 pm"), (WEDNESDAY, "10:00 am")]),
        ([UNSURE_PAIRS, YES], [(MONDAY, "4:00 pm"), (WEDNESDAY, "10:00 am")]),
        ([wish(date="Monday", time="10 am"), PAIRS], [(MONDAY, "4:00 pm"), (WEDNESDAY, "10:00 am")]),
        ([BOUNDED_PAIRS], [(TUESDAY, "2:30 pm"), (TUESDAY, "3:30 pm"), (WEDNESDAY, "8:30 am")]),
        ([BOUNDED_PAIRS, wish(date="Tuesday")], [(TUESDAY, "2:30 pm"), (TUESDAY, "3:30 pm")]),
        ([PAIRS, [Meaning("revise", "time", relation=">")]], [(MONDAY, "5:00 pm"), (WEDNESDAY, "5:00 pm")]),
        ([PAIRS, [Meaning("skip")], *DETAILS], [(MONDAY, "4:00 pm")]),
        ([PAIRS, wish(date="Wednesday"), *DETAILS], [(WEDNESDAY, "10:00 am")]),
        ([PAIRS, wish(doctor="Dr Chen"), *DETAILS], [(WEDNESDAY, "10:00 am")]),
        ([PAIRS, refusal("date", "Monday", confidence=1), *DETAILS], [(WEDNESDAY, "10:00 am")]),
        ([PAIRS, wish(date="Monday", time="10 am"), *DETAILS], [(MONDAY, "10:00 am")]),
        ([pair(1, "Monday", "11 pm") + pair(2, "Wednesday", "10 am"), *DETAILS], [(WEDNESDAY, "10:00 am")]),
        ([*READ_BACK, CONSENT, [Meaning("move"), *PAIRS]], [(MONDAY, "4:00 pm"), (WEDNESDAY, "10:00 am")]),
    ],
)
def test_pairs_are_never_crossed_unless_the_user_crosses_them(caller, turns, rows):
    assert offered(caller.say(*turns)) == rows


def test_pairs_are_checked_and_echoed_whole(caller):
    pairs = "Monday, March 1 at 4 pm or on Wednesday, March 3 at 10 am"
    assert caller.say(UNSURE_PAIRS).text == f"On {pairs}, is that right?"
    assert caller.say(YES).text.startswith(f"All right: on {pairs}. There are 2.")


def test_pairs_with_bounds_allow_no_other_time(caller):
    caller.say(BOUNDED_PAIRS)
    assert [caller.chat.allows("time", time) for time in ("8 am", "11 am", "3 pm")] == [True, False, True]


def test_pairs_that_no_row_has_are_each_said_to_match_nothing(caller):
    text = caller.say(pair(1, "Monday", "11 pm") + pair(2, "Wednesday", "6 am")).text
    assert "nothing matches: on Monday, March 1 at 11 pm" in text
    assert "nothing matches: on Wednesday, March 3 at 6 am" in text


def test_heard_act_keeps_its_pairs(clinic, caller):
    turn = caller.say(BOUNDED_PAIRS)
    again = clinic.start(now=NOW).reply(turn.heard)
    assert (again.text, set(again.meanings)) == (turn.text, set(BOUNDED_PAIRS))


@pytest.mark.parametrize(
    ("backend", "before", "told"),
    [
        (None, [], "Sorry, I cannot find or change a booking from an earlier conversation."),
        (Diary(), [], "I can cancel your other booking afterwards, if you give me its reference."),
        (None, [*READ_BACK, CONSENT, [Meaning("new")]], "I can cancel your other booking afterwards."),
    ],
)
def test_yes_and_cancel_my_old_one_reads_the_offer_back_again(clinic, backend, before, told):
    caller = Caller(clinic, backend=backend)
    read_back = caller.say(*before, wish(date="Thursday", time="11 am"), *(() if before else DETAILS))
    assert caller.say(CANCEL_THE_OLD).text == f"{told} {read_back.text}"
    assert THURSDAY not in [each.row["date"] for each in caller.chat.results]
    assert caller.say(CONSENT).result.row["date"] == THURSDAY


@pytest.mark.parametrize("going_on", [CONSENT, [*NO, Meaning("request", "appointment")]])
def test_what_was_called_off_is_read_back_again_if_the_user_goes_on(caller, going_on):
    read_back = caller.say(*READ_BACK)
    turn = caller.say([Meaning("cancel")], going_on)
    assert (turn.text, turn.result) == (read_back.text, None)


def test_what_was_called_off_is_gone_after_a_new_wish(caller):
    caller.say(*READ_BACK, [Meaning("cancel")], wish(date="Thursday"), YES)
    assert (caller.chat.state.known["date"], caller.chat.allows("time", "9 am")) == (THURSDAY, True)


def test_move_with_no_booking_to_find_says_so_and_begins_none(caller):
    turn = caller.say([Meaning("move"), *wish(date="Thursday")])
    assert [act.type for act in turn.acts] == ["no_earlier", "ask_more"]
    assert not caller.chat.state.known


def test_move_while_a_booking_is_arranged_changes_that_one(caller):
    turn = caller.say(*READ_BACK, [Meaning("move"), *wish(date="Thursday")])
    assert (turn.acts[0].type, turn.expects, offered(turn)) == ("no_earlier", "consent", [(THURSDAY, "2:00 pm")])


def test_price_times_the_party_is_confirmed_as_the_total():
    caller = Caller(askwise.train("movie", manager="rule"))
    caller.say(wish(moviename="Return to Quillmoor", city="Seattle", date="tomorrow", starttime="8:45 pm"))
    caller.say(wish(numberofpeople="3"))
    for amount, answer in ("$36", "Yes. That is $36 in all."), ("$12", "Yes. A ticket"), ("$48", "No. A ticket"):
        assert caller.say([Meaning("check", "price", amount)]).text.startswith(answer)
