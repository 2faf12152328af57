"""Model-written sentences that were once misread, with what each should come to."""

from datetime import datetime
from pathlib import Path

import pytest
from deadlines import Deadline

import askwise

DOMAINS = Path(__file__).parent / "data" / "cases" / "domains"
NOW = datetime(2026, 12, 31, 10)


class Talk:
    def __init__(self, agent, lines):
        self.chat, self.turns = agent.start(now=NOW, hand_off=True), []
        for line in lines:
            if line != "any" or self.last.expects == "value":
                self.turns.append(self.chat.reply(line))

    @property
    def last(self):
        return self.turns[-1]

    def value(self, role):
        return self.chat.roles()[role].value

    def rows(self):
        """Those that are offered in the end, to a user who minds nothing else."""
        deadline = Deadline()
        while not self.last.rows:
            deadline.check()
            self.turns.append(self.chat.reply("yes" if self.last.expects == "check" else "any"))
        return self.last.rows


def takes(**values):
    """None stands for a role that stays open, and is not even put to the user."""

    def check(talk):
        assert {role: talk.value(role) for role in values} == values
        assert talk.last.expects != "check"

    return check


def does_not_take(role):
    """It may be put to the user."""

    def check(talk):
        assert talk.value(role) is None

    return check


def leaves_out(role, *values):
    def check(talk):
        assert not any(talk.chat.allows(role, value) for value in values)
        assert all(talk.chat.allows(role, row[role]) for row in talk.last.rows)
        assert any(pair[0] == role for turn in talk.turns for pair in turn.heard.refuse)

    return check


def offers(column, *values):
    def check(talk):
        assert {row[column] for row in talk.rows()} <= {*values}

    return check


def checks(role, value):
    def check(talk):
        assert (talk.last.expects, talk.last.role, talk.value(role)) == ("check", role, None)
        talk.chat.reply("yes")
        assert talk.value(role) == value

    return check


def says(text, **values):
    def check(talk):
        assert text in talk.last.text
        assert not talk.last.done
        assert {role: talk.value(role) for role in values} == values

    return check


def asks_again(talk):
    assert (talk.value("food"), talk.last.role) == (None, "food")


def stays_open(talk):
    assert not talk.last.done
    assert talk.last.result is None or talk.last.result == talk.turns[-2].result


def hands_off(talk):
    assert talk.last.done
    assert talk.last.acts[-1].type == "closing"


def is_after_september(talk):
    assert talk.value("event_month") != "September"
    assert talk.last.heard.wishes["event_month"].bounds == ((">", "September"),)


LATER_DAYS = "2027-01-06", "2027-01-07", "2027-01-08"
# By kind of fault: the domain, what the user says, and the check of what it comes to.
SENTENCES = {
    "negated-yes": [
        ("dining", ["4 people", [["Thai", 0.6]], "I don't think that's right"], asks_again),
        ("dining", ["4 people", [["Thai", 0.6]], "I'm not sure that's right"], asks_again),
        ("dining", ["4 people", [["Thai", 0.6]], "I didn't say yes"], asks_again),
        ("dining", ["Thai north for 4 people", "I don't think that's right"], says("change")),
    ],
    "refusal-as-wish": [
        ("coach", ["I'm busy on Monday", "14:00"], leaves_out("day", "Monday")),
        ("coach", ["Monday is no good", "14:00"], leaves_out("day", "Monday")),
        ("coach", ["I work Fridays", "14:00"], leaves_out("day", "Friday")),
        ("dining", ["4 people", "Thai is out", "any"], leaves_out("food", "Thai")),
        ("dining", ["4 people", "Thai, definitely not", "any"], leaves_out("food", "Thai")),
        ("dining", ["4 people", "forget Thai", "any"], leaves_out("food", "Thai")),
        ("dining", ["4 people", "Thai is off the table", "any"], leaves_out("food", "Thai")),
        ("dining", ["4 people", "my wife hates Italian", "yes"], leaves_out("food", "Italian")),
        ("dining", ["4 people", "far from the north"], does_not_take("area")),
        ("dentist", ["cleaning on January 7", "2 pm is no good"], leaves_out("time", "14:00")),
    ],
    "refusal-offered-back": [
        ("dining", ["4 people", "Thai won't work"], leaves_out("food", "Thai")),
        ("dining", ["4 people", "my wife hates Thai, so Italian"], takes(food="Italian")),
    ],
    "date-offset": [
        ("clinic", ["a week from today", "2 pm"], takes(date="2027-01-07")),
        ("clinic", ["a week tomorrow", "2 pm"], takes(date="2027-01-08")),
        ("clinic", ["a fortnight from today", "2 pm"], takes(date="2027-01-14")),
        (
            "movie",
            ["Nine Wet Tuesdays", "a week from Saturday"],
            takes(date="2027-01-09"),
        ),
        ("clinic", ["two weeks from today", "2 pm"], takes(date="2027-01-14")),
    ],
    "before-after-weekday": [
        ("coach", ["after Monday", "14:00"], offers("day", "2027-01-05", *LATER_DAYS)),
        ("coach", ["later than Tuesday", "14:00"], offers("day", *LATER_DAYS)),
        ("coach", ["the day after Monday", "14:00"], takes(day="2027-01-05")),
    ],
    "idiom-as-number": [
        ("dining", ["Thai in the north", "one moment"], takes(guests=None)),
        ("dining", ["Thai in the north", "hang on one sec"], takes(guests=None)),
        ("dining", ["Thai in the north", "one question first"], takes(guests=None)),
        ("clinic", ["January 5", "give me five"], takes(time=None)),
        ("tourist", ["hotel in Trento", "any", "June", "first let me check"], takes(checkin_day=None)),
    ],
    "party-sum": [
        ("dining", ["Thai in the north", "me plus one"], takes(guests="2")),
        ("dining", ["Thai in the north", "three adults and a child"], takes(guests="4")),
        ("dining", ["Thai in the north", "four adults plus my son"], takes(guests="5")),
        ("dining", ["Thai in the north", "2 adults, 2 children"], takes(guests="4")),
        ("dining", ["Thai in the north", "my wife and I"], takes(guests="2")),
    ],
    "origin-destination": [
        ("trains", ["leaving for Colne"], takes(destination="Colne", departure=None)),
        ("trains", ["bound for Colne"], takes(destination="Colne", departure=None)),
        ("trains", ["I need to reach Colne"], takes(destination="Colne", departure=None)),
        ("trains", ["arriving from Ashby"], takes(departure="Ashby", destination=None)),
    ],
    "party-as-stars": [
        ("hotels", ["4 of us"], says("into account", stars=None)),
        ("hotels", ["there are two of us"], says("into account", stars=None)),
    ],
    "minutes-dropped": [
        ("clinic", ["January 5", "quarter to noon"], takes(time="11:45 am")),
        ("clinic", ["January 5", "half past noon"], says("nothing matches: on Tuesday, January 5, 2027 at 12:30 pm")),
        ("clinic", ["January 5", "15 minutes to 7 pm"], takes(time="6:45 pm")),
        ("clinic", ["January 5", "quarter before seven pm"], takes(time="6:45 pm")),
    ],
    "oh-as-zero": [
        ("clinic", ["January 5", "nine oh five am"], takes(time="9:05 am")),
        ("clinic", ["January 5", "nine oh five"], takes(time="9:05 am")),
        ("branches", ["oh two one oh eight"], takes(zip="02108")),
        ("branches", ["six oh six eleven"], takes(zip="60611")),
        ("branches", ["nine four double one zero"], takes(zip="94110")),
    ],
    "time-without-colon": [
        ("clinic", ["January 5", "630"], takes(time="6:30 pm")),
        ("clinic", ["January 5", "905"], takes(time="9:05 am")),
        ("clinic", ["January 5", "0730"], takes(time="7:30 am")),
    ],
    "range-takes-first": [
        (
            "clinic",
            ["January 5", "between 2 and 4"],
            offers("time", "2:00 pm", "2:30 pm", "3:00 pm", "3:30 pm", "4:00 pm"),
        ),
        ("clinic", ["January 5", "2-4"], offers("time", "2:00 pm", "2:30 pm", "3:00 pm", "3:30 pm", "4:00 pm")),
    ],
    "common-word-value": [
        ("cities", ["call my mobile"], does_not_take("city")),
        ("cities", ["a room with a bath"], does_not_take("city")),
        ("cities", ["we will split a room"], does_not_take("city")),
        ("tourist", ["hotel in Trento", "any", "my name is April"], does_not_take("checkin_month")),
        ("tourist", ["hotel in Trento", "any", "it is for my daughter April"], does_not_take("checkin_month")),
    ],
    "menu-modifier": [
        ("drinks", ["tall caffe latte, iced", "no"], takes(drink="Iced Caffè Latte", size="tall")),
        ("drinks", ["caffe latte over ice, tall", "no"], takes(drink="Iced Caffè Latte", size="tall")),
        ("drinks", ["an iced grande caffe mocha"], takes(drink="Iced Caffè Mocha", size="grande")),
    ],
    "early-correction-lost": [
        ("movie", ["4 tickets", "make it 5", "Nine Wet Tuesdays tomorrow in Seattle"], takes(numberofpeople="5")),
        (
            "movie",
            ["4 tickets", "sorry, I meant 5", "Nine Wet Tuesdays tomorrow in Seattle"],
            takes(numberofpeople="5"),
        ),
        ("movie", ["4 tickets", "make that five", "Nine Wet Tuesdays tomorrow in Seattle"], takes(numberofpeople="5")),
    ],
    "weak-thanks-ends-chat": [
        ("dining", ["Thai north for 4 people", [["Thank you.", 0.1]]], stays_open),
    ],
    "zero-confidence": [
        ("dining", ["4 people", [["Thai", 0.0]], [["Thai", 0.0]], [["Thai", 0.0]]], checks("food", "Thai")),
    ],
    "number-wording": [
        ("dining", ["Thai in the north", "for"], checks("guests", "4")),
        ("dining", ["Thai in the north", "too"], checks("guests", "2")),
        ("dining", ["Thai in the north", "won"], checks("guests", "1")),
        ("dining", ["Thai in the north", "two couples"], takes(guests="4")),
    ],
    "idiom-as-date": [
        ("clinic", ["January 5 at 2 pm", "thanks, that's all I need today"], takes(date="2027-01-05")),
        ("clinic", ["on second thought, make it 2 pm"], takes(time="2:00 pm", date=None)),
    ],
    "weekday-as-date": [
        ("clinic", ["next Wednesday"], takes(date="2027-01-06")),
        ("clinic", ["Saturday this week"], takes(date="2027-01-02")),
    ],
    "part-of-day": [
        ("dentist", ["cleaning on Thursday afternoon", "the 7th"], offers("time", "14:00", "16:30")),
        ("dentist", ["cleaning on Jan 7 after 1 pm"], offers("time", "14:00", "16:30")),
        ("dentist", ["cleaning on January 7", "any time after lunch"], offers("time", "14:00", "16:30")),
        (
            "movie",
            ["two tickets for Velvet Avalanche tonight in Seattle"],
            offers("starttime", "6:10 pm", "7:30 pm", "8:45 pm", "10:00 pm"),
        ),
    ],
    "count": [
        ("movie", ["Salt and Semaphore on Friday in Portland", "me and my wife"], takes(numberofpeople="2")),
    ],
    "asks-for-a-person": [
        ("tourist", ["can I talk to a person"], hands_off),
    ],
    "unused-wish": [
        ("homes", ["Folsom with a pool"], says("pool")),
    ],
    "before-after-month": [
        ("tourist", ["an event in Trento", "after September"], is_after_september),
    ],
}


@pytest.mark.parametrize(
    ("domain", "lines", "check"),
    [pytest.param(*case, id=f"{kind}: {case[1][-1]}") for kind, cases in SENTENCES.items() for case in cases],
)
def test_sentence(trained, domain, lines, check):
    folder = DOMAINS / domain
    check(Talk(askwise.Agent.load(trained(folder if folder.exists() else domain, "rule")), lines))


@pytest.mark.xfail(reason="The model takes this for a wish, and the agent echoes it as one.", strict=True)
def test_refusal_without_a_word_of_negation(trained):
    agent = askwise.Agent.load(trained(DOMAINS / "dining", "rule"))
    does_not_take("food")(Talk(agent, ["4 people", "Indian makes me ill"]))


STAYS = """name,city,album,pets,rooms
Novotel London Tower Bridge,London,Thank You,yes,1
Dossier,Paris,Blue Harbour,no,2
"""


@pytest.fixture(scope="module")
def stays(make_domain):
    keys = "format: 2\ntable: table.csv\nask: [city, album, pets]\ntell: [name]\nbooks: true\n"
    return askwise.train(make_domain(keys, STAYS), manager="rule")


def test_part_of_a_longer_name_is_checked(stays):
    assert Talk(stays, ["I want the Novotel Vaugirard Montparnasse"]).last.expects == "check"


def test_courtesy_and_a_question_about_a_feature_are_no_wishes(stays):
    talk = Talk(stays, ["Paris", "What is the pet policy?", "yes", "Thank you."])
    assert (talk.value("pets"), talk.value("album"), talk.last.done) == (None, None, True)


@pytest.mark.parametrize("reply", ["Book it in Paris", "That's right. I want it with a sea view", "sorry, right, yes"])
def test_reply_that_may_hide_a_change_books_nothing(stays, reply):
    assert Talk(stays, ["Paris", reply]).chat.result is None


def test_goodbye_counts_beside_a_refusal_to_book(stays):
    assert Talk(stays, ["Paris", "No, I don't want to book it right now. That will be all."]).last.done


@pytest.fixture(scope="module")
def inns(make_domain):
    table = "inn,city\nParis Hotel Opera,Paris\nSakoon Garden Lodge,Leeds\nDossier,Paris\nMill House,Leeds\n"
    keys = "format: 2\ntable: table.csv\nask: [inn, city]\nroles: {inn: {cues: [hotel]}}\nbooks: true\n"
    return askwise.train(make_domain(keys, table), manager="rule")


def test_value_before_a_cue_is_no_part_of_a_longer_name(inns):
    takes(city="Paris", inn=None)(Talk(inns, ["I need a Paris hotel"]))


def test_misspelt_part_of_a_name_is_checked(inns):
    talk = Talk(inns, ["I heard good things about Sakoom"])
    assert (talk.value("inn"), talk.last.role) == (None, "inn")


def test_values_are_looked_for_only_in_the_words_that_the_model_reads(inns):
    assert Talk(inns, ["so " * 200 + "Leeds"]).value("city") is None
    assert Talk(inns, ["Leeds, " + "so " * 200]).turns[0].heard.inform == {"city": "Leeds"}
