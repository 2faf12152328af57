"""The model-written conversations of data/cases with what each should come to, for `rule` and the default manager."""

import json
import re
from datetime import datetime
from pathlib import Path

import pytest

import askwise

CASES = Path(__file__).parent / "data" / "cases"
CONVERSATIONS = [json.loads(line) for line in (CASES / "conversations.jsonl").read_text(encoding="utf-8").splitlines()]
NOW = datetime(2026, 12, 31, 10)
TIMES = ["1:00 pm", "3:30 pm", "6:10 pm", "7:30 pm", "8:45 pm", "10:00 pm"]
SHOWING = {"moviename": "Velvet Avalanche", "date": "tomorrow", "starttime": "7:30 pm", "city": "Seattle"}


class Talk:
    """Says the lines, and between them answers the questions that a manager adds."""

    def __init__(self, agent, lines):
        self.agent, self.chat, self.turns = agent, agent.start(now=NOW), []
        for line in lines:
            self.say(line)

    def say(self, line):
        while self.turns and self.turns[-1].expects == "check":
            self.turns.append(self.chat.reply("yes"))
        # The lines say "any" to the question of stars, which a learned manager may ask later or not at all.
        if line != "any" or self.turns[-1].role == "stars":
            self.turns.append(self.chat.reply(line))
        return self.turns[-1]

    def until_rows(self):
        while not self.turns[-1].rows:
            self.turns.append(self.chat.reply("yes" if self.last.expects == "check" else "any"))
        return self.turns[-1].rows

    def settled(self):
        while self.last.expects == "check":
            self.turns.append(self.chat.reply("yes"))
        return {role: view.value for role, view in self.chat.roles().items()}

    def stay(self):
        values = self.settled()
        return [values[f"check{side}_{part}"] for side in ("in", "out") for part in ("month", "day")]

    def named(self, turn, slot):
        """The slot's values that a turn says, in its order."""
        found = [(re.search(rf"(?<![\d:]){re.escape(v)}", turn.text), v) for v in self.agent.domain.values_of(slot)]
        return [value for _, value in sorted((match.start(), value) for match, value in found if match)]

    @property
    def last(self):
        return self.turns[-1]


def nothing_is_booked(talk):
    assert all(turn.result is None and "are booked" not in turn.text for turn in talk.turns)


def asks_or_lists(talk):
    nothing_is_booked(talk)
    assert talk.last.expects in ("value", "choice")


def says_that_it_is_free(talk):
    nothing_is_booked(talk)
    assert "is available" in talk.turns[0].text
    assert "Thursday, January 7 at 2 pm" in talk.turns[0].text


def nine_and_never_two(talk):
    assert talk.last.result.row["time"] == "09:00"


def is_booked(talk):
    assert talk.last.result.row.items() >= SHOWING.items()
    assert ("$18" in talk.last.text) == bool(talk.last.heard.request)


def names_other_films(talk):
    first, second = (talk.named(turn, "moviename") for turn in talk.turns)
    assert (len(first), len(second), len({*first, *second})) == (6, 6, 12)


def names_all_days(talk):
    assert talk.named(talk.last, "date") == ["today", "tomorrow", "Friday", "Saturday"]


def names_both_cinemas(talk):
    assert talk.named(talk.last, "theater") == ["Brightreel Harbor 8", "The Copper Heron"]


def names_the_times(talk):
    assert talk.named(talk.last, "starttime") == [time for time in TIMES if time != "6:10 pm"]


def reads_the_second_back(talk):
    assert talk.last.expects == "consent"
    assert talk.last.rows[0]["starttime"] == talk.named(talk.turns[-2], "starttime")[1] == "6:10 pm"


def offers_one_near_seven(talk):
    assert (talk.last.rows[0]["starttime"], talk.settled()["numberofpeople"]) == ("7:30 pm", "2")


def offers_later_ones(talk):
    assert [row["starttime"] for row in talk.last.rows] == ["8:45 pm", "10:00 pm", "10:00 pm"]


def offers_the_nearest(talk):
    assert "nothing matches: in Folsom, 3 beds, price under 500000" in talk.last.text
    assert "differs in the beds" in talk.last.text
    assert ([row["street"] for row in talk.last.rows], talk.last.result) == (["3 Ash St"], None)


def booking_stands(talk):
    assert all(turn.result.row.items() >= SHOWING.items() for turn in talk.turns[1:])
    assert talk.chat.result == talk.turns[1].result


def hands_off(talk):
    booking_stands(talk)
    assert (talk.last.done, talk.last.act.type) == (True, "closing")


def answers_about_another_film(talk):
    booking_stands(talk)
    table = talk.agent.domain.tasks["ticket"].table
    rows = table.find((("moviename", "Orbit of Moths"), ("date", "Friday"), ("city", "Seattle")))
    assert talk.named(talk.last, "starttime") == [t for t in TIMES if t in {table.cell(r, "starttime") for r in rows}]


def stays(*dates):
    def check(talk):
        assert talk.stay() == list(dates)

    return check


def objects_and_asks(talk):
    assert "August 10, must come after the day of arrival, August 20" in talk.last.text
    assert (talk.last.role, talk.stay()) == ("checkout_day", ["August", "20", "August", None])


def three_stars_or_more(talk):
    assert talk.settled()["stars"] is None
    talk.say("from June 10 to June 14")
    assert [row["stars"] for row in talk.until_rows()] == ["4", "5"]


def offers(column, *values):
    def check(talk):
        assert [row[column] for row in talk.until_rows()] == list(values)

    return check


def answers_no(talk):
    assert talk.last.text.startswith("No. The price is 500000.")


def offers_nothing_italian(talk):
    talk.until_rows()
    talk.say("what else is there?")
    assert {row["food"] for turn in talk.turns for row in turn.rows} == {"Thai", "Indian"}


def offers_nothing_past(talk):
    assert "2020" not in talk.last.text
    assert all(row["date"] > "2026" for row in talk.until_rows())


def waits(talk):
    for _ in range(15):
        assert talk.say("hold on, let me ask").text == "Take your time."
    assert talk.say("four").result.values["guests"] == "4"


CHECKS = [
    *(asks_or_lists, says_that_it_is_free, nothing_is_booked, nine_and_never_two, *[is_booked] * 4),
    *(names_other_films, names_all_days, names_both_cinemas, names_the_times),
    *(reads_the_second_back, offers_one_near_seven, offers_later_ones, offers_the_nearest),
    *(booking_stands, hands_off, answers_about_another_film),
    *(stays("June", "12", None, None), stays("June", "10", "June", "17"), *[stays("June", "10", "June", "15")] * 2),
    *(objects_and_asks, stays("December", "30", "January", "2"), three_stars_or_more),
    *(offers("model", "Ciaz"), offers("street", "4 Fir St"), offers("street", "3 Ash St"), answers_no),
    *(offers("street", "3 Ash St", "2 Elm St"), offers_nothing_italian, offers_nothing_past, waits),
]


@pytest.mark.parametrize("manager", ["rule", None])
@pytest.mark.parametrize(
    ("case", "check"),
    list(zip(CONVERSATIONS, CHECKS, strict=True)),
    ids=[f"{number}-{case['kind']}" for number, case in enumerate(CONVERSATIONS, 1)],
)
def test_conversation(trained, case, check, manager):
    folder = CASES / "domains" / case["domain"]
    agent = askwise.Agent.load(trained(folder if folder.exists() else case["domain"], manager))
    check(Talk(agent, case["lines"]))
