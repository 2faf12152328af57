"""The model-written sentences of data/cases, which were once misread, with what each should come to."""

import json
from datetime import datetime
from pathlib import Path

import pytest

import askwise

CASES = Path(__file__).parent / "data" / "cases"
SENTENCES = [json.loads(line) for line in (CASES / "sentences.jsonl").read_text(encoding="utf-8").splitlines()]
NOW = datetime(2026, 12, 31, 10)


class Talk:
    def __init__(self, agent, lines):
        self.chat, self.turns = agent.start(now=NOW), []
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
        while not self.last.rows:
            self.turns.append(self.chat.reply("yes" if self.last.expects == "check" else "any"))
        return self.last.rows


def takes(**values):
    """None stands for a role that stays open, and is not even put to the user."""

    def check(talk):
        assert {role: talk.value(role) for role in values} == values
        assert talk.last.expects != "check"

    return check


def leaves_out(role, *values):
    def check(talk):
        assert talk.value(role) not in values
        assert all(row[role] not in values for row in talk.last.rows)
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


LATER_DAYS = "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
CHECKS = [
    *[asks_again] * 3,
    says("change"),
    *[leaves_out("day", day) for day in ("Monday", "Monday", "Friday")],
    *[leaves_out("food", food) for food in ("Thai", "Thai", "Thai", "Thai", "Indian", "Thai")],
    takes(food="Italian"),
    *[takes(date=date) for date in ("2027-01-07", "2027-01-08", "2027-01-14")],
    says("nothing matches: Nine Wet Tuesdays, on Saturday, January 9"),
    takes(date="2027-01-14"),
    *(offers("day", "Tuesday", *LATER_DAYS), offers("day", *LATER_DAYS), takes(day="Tuesday")),
    *(*[takes(guests=None)] * 3, takes(time=None), takes(checkin_day=None)),
    *[takes(guests=count) for count in "24542"],
    *[takes(destination="Colne", departure=None)] * 3,
    takes(departure="Ashby", destination=None),
    *[says("cannot search by", stars=None)] * 2,
    *(takes(time="11:45 am"), says("nothing matches: on Tuesday, January 5 at 12:30 pm"), *[takes(time="6:45 pm")] * 2),
    *[takes(time="9:05 am")] * 2,
    *[takes(zip=code) for code in ("02108", "60611", "94110")],
    *[takes(time=time) for time in ("6:30 pm", "9:05 am", "7:30 am")],
    *[offers("time", "2:00 pm", "2:30 pm", "3:00 pm", "3:30 pm", "4:00 pm")] * 2,
    *(*[takes(city=None)] * 3, *[takes(checkin_month=None)] * 2),
    *(*[takes(drink="Iced Caffè Latte", size="tall")] * 2, takes(drink="Iced Caffè Mocha", size="grande")),
    *[takes(numberofpeople="5")] * 3,
    *(stays_open, checks("food", "Thai")),
    *(*[checks("guests", count) for count in "421"], takes(guests="4")),
    *(leaves_out("food", "Italian"), leaves_out("area", "north"), leaves_out("time", "14:00")),
    *(takes(date="2027-01-05"), takes(time="2:00 pm", date=None)),
    *(takes(date="2027-01-06"), takes(date="2027-01-02")),
    *[offers("time", "14:00", "16:30")] * 3,
    offers("starttime", "6:10 pm", "7:30 pm", "8:45 pm", "10:00 pm"),
    *(takes(numberofpeople="2"), hands_off, says("pool"), is_after_september),
]


@pytest.mark.parametrize(
    ("case", "check"),
    list(zip(SENTENCES, CHECKS, strict=True)),
    ids=[f"{number}-{case['kind']}" for number, case in enumerate(SENTENCES, 1)],
)
def test_sentence(trained, case, check):
    folder = CASES / "domains" / case["domain"]
    check(Talk(askwise.Agent.load(trained(folder if folder.exists() else case["domain"], "rule")), case["lines"]))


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
