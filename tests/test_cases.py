"""Model-written conversations with what each should come to, for `rule` and the default manager."""

import re
from datetime import datetime
from pathlib import Path

import pytest
from deadlines import Deadline

import askwise

DOMAINS = Path(__file__).parent / "data" / "cases" / "domains"
NOW = datetime(2026, 12, 31, 10)
MOVIE_NOW = datetime(2026, 12, 30, 10)  # a Wednesday, so that the rows of tomorrow and Friday are on different days
TIMES = ["1:00 pm", "3:30 pm", "6:10 pm", "7:30 pm", "8:45 pm", "10:00 pm"]
SHOWING = {"moviename": "Velvet Avalanche", "date": "2026-12-31", "starttime": "7:30 pm", "city": "Seattle"}


class Talk:
    """Says the lines, and between them answers the questions that a manager adds."""

    def __init__(self, agent, lines):
        self.agent, self.chat, self.turns = (
            agent,
            agent.start(now=MOVIE_NOW if agent.domain.spec.name == "movie" else NOW, hand_off=True),
            [],
        )
        for line in lines:
            self.say(line)

    def confirm(self):
        deadline = Deadline()
        while self.turns and self.turns[-1].expects == "check":
            deadline.check()
            self.turns.append(self.chat.reply("yes"))

    def say(self, line):
        self.confirm()
        # The lines say "any" to the question of stars. A manager may ask that, or any other, later or not at all.
        is_needless = (line == "any" and self.last.role != "stars") or (line == "I don't mind" and not self.last.role)
        if not is_needless:
            self.turns.append(self.chat.reply(line))
        return self.turns[-1]

    def until_rows(self):
        deadline = Deadline()
        while not self.turns[-1].rows:
            deadline.check()
            self.turns.append(self.chat.reply("yes" if self.last.expects == "check" else "any"))
        return self.turns[-1].rows

    def settled(self):
        deadline = Deadline()
        while self.last.expects == "check":
            deadline.check()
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
    assert "Thursday, January 7, 2027 at 2 pm" in talk.turns[0].text


def nine_and_never_two(talk):
    assert talk.last.result.row["time"] == "09:00"


def is_booked(talk):
    assert talk.last.result.row.items() >= SHOWING.items()
    assert ("$18" in talk.last.text) == bool(talk.last.heard.request)


def names_other_films(talk):
    first, second = (talk.named(turn, "moviename") for turn in talk.turns)
    assert (len(first), len(second), len({*first, *second})) == (6, 6, 12)


def names_all_days(talk):
    (days,) = (act.options for act in talk.last.acts if act.type == "values")
    assert days == ("2026-12-30", "2026-12-31", "2027-01-01", "2027-01-02")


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
    assert "differs in the number of beds" in talk.last.text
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
    talk.confirm()  # an agent for a noisy line may doubt the month and the day first
    assert "August 10, must come after the day of arrival, August 20" in talk.last.text
    assert (talk.last.role, talk.stay()) == ("checkout_day", ["August", "20", "August", None])


def three_stars_or_more(talk):
    assert talk.settled()["stars"] is None
    talk.say("from June 10 to June 14")
    stars = [row["stars"] for row in talk.until_rows()]
    assert stars + [row["stars"] for row in talk.say("what else is there?").rows if len(stars) == 1] == ["4", "5"]


def offers_cheapest_first(talk):
    assert [row["street"] for row in talk.until_rows()] in (["3 Ash St"], ["3 Ash St", "2 Elm St"])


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


# By kind of fault: the domain, what the user says, and the check of what it comes to.
CONVERSATIONS = {
    "booked-unasked": [
        ("movie", ["Velvet Avalanche", "tomorrow", "I'm in Seattle", "two tickets"], asks_or_lists),
        (
            "dentist",
            ["is there a cleaning free on January 7 at 2 pm?", "ok I'll check with my wife and call back"],
            says_that_it_is_free,
        ),
        ("dentist", ["I'd like to cancel my cleaning on January 7 at 2 pm", "yes"], nothing_is_booked),
        ("dentist", ["cleaning on January 7 at 2 pm", "anything earlier?", "ok"], nine_and_never_two),
    ],
    "consent-lost": [
        ("movie", ["two tickets for Velvet Avalanche tomorrow at 7:30 in Seattle", "yes, see you then"], is_booked),
        (
            "movie",
            ["two tickets for Velvet Avalanche tomorrow at 7:30 in Seattle", "yes that's all correct"],
            is_booked,
        ),
        ("movie", ["two tickets for Velvet Avalanche tomorrow at 7:30 in Seattle", "Yes, that is correct."], is_booked),
        (
            "movie",
            ["two tickets for Velvet Avalanche tomorrow at 7:30 in Seattle", "yes please. how much is it?"],
            is_booked,
        ),
    ],
    "what-is-there": [
        ("movie", ["what's on?", "what else is there?"], names_other_films),
        ("movie", ["Velvet Avalanche", "which days is it on?"], names_all_days),
        ("movie", ["Velvet Avalanche tomorrow in Seattle", "which cinemas show it?"], names_both_cinemas),
        ("movie", ["Salt and Semaphore", "what times are there on Friday?"], names_the_times),
    ],
    "choosing": [
        (
            "movie",
            ["two tickets for Velvet Avalanche tomorrow in Seattle", "which times are there?", "the second one"],
            reads_the_second_back,
        ),
        (
            "movie",
            ["two tickets for Velvet Avalanche tomorrow in Seattle", "which times are there?", "7"],
            offers_one_near_seven,
        ),
    ],
    "relative": [
        (
            "movie",
            ["two tickets for Velvet Avalanche tomorrow at 7:30 in Seattle", "is there a later showing?"],
            offers_later_ones,
        ),
        ("homes", ["Folsom, 3 bedrooms", "anything cheaper?"], offers_the_nearest),
    ],
    "booking-vanishes": [
        (
            "movie",
            ["two tickets for Velvet Avalanche tomorrow at 7:30 in Seattle", "yes", "what about Saturday?", "ok bye"],
            booking_stands,
        ),
        (
            "movie",
            ["two tickets for Velvet Avalanche tomorrow at 7:30 in Seattle", "yes", "I want to speak to a human"],
            hands_off,
        ),
        (
            "movie",
            [
                "two tickets for Velvet Avalanche tomorrow at 7:30 in Seattle",
                "yes",
                "what time is Orbit of Moths on Friday?",
            ],
            answers_about_another_film,
        ),
    ],
    "correction": [
        ("tourist", ["a hotel in Trento", "any", "June 10", "sorry, I meant June 12"], stays("June", "12", None, None)),
        (
            "tourist",
            ["a hotel in Trento", "any", "June 10", "June 16", "sorry, I meant June 17"],
            stays("June", "10", "June", "17"),
        ),
        (
            "tourist",
            ["a hotel in Trento", "any", "from June 10 to June 14", "change the 14th to the 15th"],
            stays("June", "10", "June", "15"),
        ),
        (
            "tourist",
            ["a hotel in Trento", "any", "from June 10 to June 14", "the departure date is wrong", "the 15th"],
            stays("June", "10", "June", "15"),
        ),
    ],
    "rule-between-roles": [
        ("tourist", ["a hotel in Trento", "any", "from August 20 to August 10"], objects_and_asks),
        (
            "tourist",
            ["a hotel in Trento", "any", "from December 30 to January 2"],
            stays("December", "30", "January", "2"),
        ),
    ],
    "range": [
        ("tourist", ["a hotel in Trento with at least 3 stars"], three_stars_or_more),
        ("cars", ["petrol newer than 2013"], offers("model", "Ciaz")),
        ("homes", ["3+ bedrooms in Galt"], offers("street", "4 Fir St")),
        ("homes", ["Folsom under 300000"], offers("street", "3 Ash St")),
        ("homes", ["Folsom, 3 bedrooms", "is it under 300000?"], answers_no),
    ],
    "superlative": [
        ("homes", ["cheapest in Folsom"], offers_cheapest_first),
    ],
    "alternatives": [
        ("dining", ["Thai or Indian for 4 people", "I don't mind"], offers_nothing_italian),
    ],
    "past-rows": [
        ("dentist", ["whitening"], offers_nothing_past),
    ],
    "waiting": [
        ("dining", ["Thai in the north", "hold on, let me ask"], waits),
    ],
}


@pytest.mark.parametrize("manager", ["rule", None])
@pytest.mark.parametrize(
    ("domain", "lines", "check"),
    [pytest.param(*case, id=f"{kind}: {case[1][-1]}") for kind, cases in CONVERSATIONS.items() for case in cases],
)
def test_conversation(trained, domain, lines, check, manager):
    folder = DOMAINS / domain
    agent = askwise.Agent.load(trained(folder if folder.exists() else domain, manager))
    check(Talk(agent, lines))
