"""The agent's default sentences, and a domain's own."""

import re
from datetime import datetime
from pathlib import Path

import pytest

import askwise
from askwise.dialogue.agent_acts import (
    PROMPTS,
    AboutSlot,
    AboutWishes,
    Check,
    Inform,
    Listing,
    Question,
    Remark,
    Summary,
)
from askwise.domain.symbols import ANY
from askwise.domain.wishes import Wish, bounded, exactly
from askwise.english.speaking.phrasing import Phrasing
from askwise.english.speaking.sentences import DEFAULTS, OPTIONAL

NOW = datetime(2027, 1, 4, 7)  # a Monday
COURTS = "court,date,time,price\nWillow,2027-01-05,9:00,$60\nAsh,2027-01-05,2:30,$40\n"
CLUB = """\
format: 2
table: table.csv
ask: [court, date, time]
tell: [price]
types: {date: date, time: time, price: money}
books: true
concepts: {party: {range: [1, 8]}}
roles:
  players: {concept: party}
  name: {type: name}
"""
FLATS = """\
address,furnished,parking,pets,bedrooms,rent,brand
1 Oak St,no,no,no,2,$900,Acme
2 Oak St,no,no,no,2,$900,Acme
3 Oak St,no,no,no,2,$900,Acme
4 Oak St,yes,yes,yes,1,$700,Zenith
"""


class Offering:
    """A manager that offers rows as soon as it may."""

    def choose(self, states):
        offer = askwise.Action("inform", "taskcomplete")
        return [offer if offer in state.allowed else state.allowed[0] for state in states]


def answers(agent, *turns):
    chat = agent.start(now=NOW)
    return [chat.reply(turn).text for turn in turns]


def read_back(agent):
    return answers(agent, "Willow for 7 players", "Jane Doe", "yes")[-1]


def options(domain):
    return tuple(domain.inventories["booking"].at(domain.simulated_now).search(()).first(3))


@pytest.fixture
def club(make_domain):
    return lambda keys="": askwise.Agent(askwise.load_domain(make_domain(CLUB + keys, COURTS)), Offering())


@pytest.fixture
def column(make_domain):
    """Words acts about a table of one column."""

    def make(name, values, type=None):
        keys = f"format: 2\ntable: table.csv\nask: [{name}]\n" + (f"types: {{{name}: {type}}}\n" if type else "")
        return Phrasing(askwise.load_domain(make_domain(keys, "\n".join([name, *values]))), NOW)

    return make


@pytest.fixture(scope="module")
def flats(make_domain):
    keys = "format: 2\ntable: table.csv\nask: [furnished, parking, pets, bedrooms, rent, brand]\ntell: [address]\n"
    return Phrasing(askwise.load_domain(make_domain(keys + "types: {bedrooms: number, rent: money}", FLATS)), NOW)


@pytest.mark.parametrize(
    ("name", "type", "values", "words"),
    [
        ("furnished", None, ["no", "yes"], "not furnished"),
        ("spicy", None, ["yes", "no"], "spicy"),
        ("is_remote", None, ["False", "True"], "not remote"),
        ("wheelchair accessible", None, ["no", "yes"], "not wheelchair accessible"),
        ("in stock", None, ["no", "yes"], "not in stock"),
        ("balcony", None, ["yes", "no"], "with balcony"),
        ("has_garden", None, ["0", "1"], "no garden"),
        ("breakfast included", None, ["no", "yes"], "no breakfast included"),
        ("pets", None, ["yes", "no"], "pets allowed"),
        ("animal", None, ["cat", "dog"], "cat"),
        ("seating", None, ["bar", "terrace"], "bar seating"),
        ("spice level", None, ["high", "low"], "high spice level"),
        ("instructor", None, ["Sam", "Robin"], "Sam as the instructor"),
        ("doctor_name", None, ["Dr Chen", "Dr Brook"], "with Dr Chen"),
        ("gate", None, ["B12", "A3"], "gate B12"),
        ("bedrooms", "number", ["1", "2"], "1 bedroom"),
        ("people", "number", ["1", "2"], "1 person"),
        ("calories", "number", ["1", "2"], "1 calorie"),
        ("duration_minutes", "number", ["60", "90"], "60 minutes"),
        ("length (mins)", "number", ["60", "90"], "60 mins"),
        ("stars", "number", ["3 stars", "4 stars"], "3 stars"),
        ("price", "money", ["70", "80"], "priced at 70"),
        ("price per night", "money", ["$120", "$150"], "$120 per night"),
        ("time", "time", ["9:00", "2:30"], "at 9 am"),
        ("time", "time", ["2:30", "9:00"], "at 2:30 pm"),
        ("time", "time", ["14:30", "7:00"], "at 2:30 pm"),
        ("time", "time", ["7:00", "14:30"], "at 7 am"),
        ("date", "date", ["2027-01-04"], "on Monday, January 4"),
        ("date", "date", ["2027-12-31"], "on Friday, December 31"),
        ("date", "date", ["2028-01-01"], "on Saturday, January 1, 2028"),
        ("date", "date", ["2027-03-12 09:00"], "on Friday, March 12 at 9 am"),
        ("date", "date", ["2027-03-12 2:30"], "on Friday, March 12 at 2:30 pm"),
    ],
)
def test_a_value_is_said_by_its_type_and_its_label(column, name, type, values, words):
    assert (
        column(name, values, type).act(AboutWishes("noted", wishes={name: exactly(values[0])}))
        == f"All right: {words}."
    )


def january(*days):
    return tuple(f"2027-01-{day:02}" for day in days)


@pytest.mark.parametrize(
    ("dates", "words"),
    [
        (tuple(f"2027-01-05 {hour:02}:00" for hour in range(6, 24)), "on Tuesday, January 5"),
        (january(5, 6), "on Tuesday, January 5 or Wednesday, January 6"),
        (january(*range(4, 22)), "on any day from Monday, January 4 to Thursday, January 21"),
        (january(5, 12, 22), "on Tuesday, January 5; Tuesday the 12th or Friday the 22nd"),
        (january(4, 5, 6, 11, 12, 13), "on one of 6 days from Monday, January 4 to Wednesday, January 13"),
        ((*january(26, 30), "2027-02-02"), "on Tuesday, January 26; Saturday the 30th or Tuesday, February 2"),
    ],
)
def test_an_echo_says_many_dates_briefly(column, dates, words):
    echo = column("date", dates, "date").act(AboutWishes("noted", wishes={"date": Wish(ANY, dates)}))
    assert echo == f"All right: {words}."


def test_an_echo_cuts_any_long_list_short(column):
    animals = "cat", "dog", "rabbit", "horse", "goat", "parrot"
    echo = column("animal", animals).act(AboutWishes("noted", wishes={"animal": Wish(ANY, animals)}))
    assert echo == "All right: cat, dog, rabbit or one of 3 others."


def test_a_question_names_the_day_of_its_options_once(column):
    slots = "2027-01-05 09:00", "2027-01-05 14:00", "2027-01-06 09:00"
    assert column("date", slots, "date").act(Question("request", "date", options=slots, total=3)) == (
        "Which date would you like? I have Tuesday, January 5 at 9 am; 2 pm or Wednesday the 6th at 9 am."
    )


@pytest.mark.parametrize(
    ("shared", "sentence"),
    [
        ({"furnished": "no"}, "All three are not furnished."),
        ({"parking": "no", "bedrooms": "2", "rent": "$900"}, "All three are $900 and have 2 bedrooms and no parking."),
        ({"pets": "no", "brand": "Acme"}, "For all three, the brand is Acme and pets are not allowed."),
    ],
)
def test_what_listed_rows_share_is_a_sentence(flats, shared, sentence):
    offer = Listing("offer", "booking", options(flats._domain), ("address",), shared, 3, 3)
    assert flats.act(offer) == (
        f"There are 3. First: 1 Oak St. Second: 2 Oak St. Third: 3 Oak St. {sentence} Which would you like?"
    )


@pytest.mark.parametrize(
    ("act", "sentence"),
    [
        (Question("request", "furnished"), "Should it be furnished?"),
        (Question("request", "parking"), "Should it have parking?"),
        (Question("request", "pets"), "Should pets be allowed?"),
        (Question("request", "bedrooms"), "How many bedrooms?"),
        (Inform("inform", {"furnished": "no"}), "It is not furnished."),
        (Inform("inform", {"parking": "yes"}), "It has parking."),
        (Inform("inform", {"pets": "no"}), "Pets are not allowed."),
        (Inform("inform", {"bedrooms": "1"}), "It has 1 bedroom."),
        (Check("confirm_question", "furnished", exactly("no")), "Not furnished, is that right?"),
        (AboutWishes("count", wishes={"parking": exactly("yes")}, count=1, total=4), "Of the 4, 1 has parking."),
        (AboutWishes("count", wishes={"rent": bounded("<", "$950")}, count=3, total=4), "Of the 4, 3 are under $950."),
        (
            AboutWishes("count", wishes={"brand": exactly("Acme")}, count=3, total=4),
            "The brand is Acme for 3 of the 4.",
        ),
        (AboutSlot("values", "bedrooms", options=("1", "2"), total=2), "The number of bedrooms can be 1 or 2."),
        (AboutSlot("values", "parking", options=("no",), total=1), "All of them have no parking."),
        (AboutWishes("noted", wishes={"furnished": Wish(ANY, refused=("yes",))}), "All right: not furnished."),
        (AboutSlot("deferred", "furnished"), "I can tell you whether it is furnished once you have chosen one."),
        (Remark("unused", message="20"), "I am not sure what you meant by 20."),
        (Remark("unused", message="pool"), 'I cannot take "pool" into account.'),
    ],
    ids=str,
)
def test_an_act_is_said_as_a_person_would(flats, act, sentence):
    assert flats.act(act) == sentence


def test_a_count_is_checked_as_a_count(club):
    assert (
        Phrasing(club().domain).act(Check("confirm_question", "players", exactly("7")))
        == "For 7 players, is that right?"
    )


def test_a_read_back_keeps_the_price_apart_from_the_name(club):
    assert read_back(club()) == (
        "This is available: Willow, on Tuesday, January 5 at 9 am, for 7 players, $60, under the name Jane Doe. "
        "Shall I book it?"
    )


def test_a_domain_replaces_sentences_and_the_words_within_them_and_a_saved_agent_keeps_them(make_domain, tmp_path):
    wording = """\
wording:
  read_back: "I can give you {details}. Is it a deal?"
  date: "{day} {month}"
  detail_name: "for {value}"
"""
    askwise.train(make_domain(CLUB + wording, COURTS), out=tmp_path / "agent", manager="rule")
    chat = askwise.Agent.load(tmp_path / "agent").start(now=NOW)
    turn, said = chat.reply("Willow for 7 players"), {"name": "Jane Doe"}
    for _ in range(6):
        if turn.expects != "consent":
            turn = chat.reply("yes" if turn.expects == "check" else said.get(turn.role, "any"))
    assert turn.text == "I can give you Willow, on 5 January at 9 am, for 7 players, $60, for Jane Doe. Is it a deal?"


def test_a_role_s_own_question_comes_before_the_wording(club):
    keys = '  level: {concept: party, ask: "How good are you?"}\nwording: {request: "Your {label}, please?"}'
    phrasing = Phrasing(club(keys).domain)
    assert (phrasing.question("level"), phrasing.question("court")) == ("How good are you?", "Your court, please?")


def test_a_button_with_another_label_sends_the_same_text(club):
    chat = club('wording: {button_yes: "Sure"}').start(now=NOW)
    chat.reply("Willow for 7 players")
    assert [(each.label, each.text) for each in chat.reply("Jane Doe").choices] == [("Sure", "Yes"), ("No", "No")]


def test_what_fills_a_placeholder_is_not_read_again(column):
    echo = column("animal", ["{wishes} cat", "dog"]).act(
        AboutWishes("noted", wishes={"animal": exactly("{wishes} cat")})
    )
    assert echo == "All right: {wishes} cat."


def test_complete_reads_a_column_that_has_the_name_of_a_role(make_domain):
    keys = (
        'format: 2\ntable: table.csv\nask: [town]\nroles: {name: {type: name}}\ncomplete: "{row.name} awaits {name}."'
    )
    domain = askwise.load_domain(make_domain(keys, "name,town\nThe Hare,Trento\n"))
    assert (
        Phrasing(domain).act(Summary("booked", "booking", options(domain)[0], {"name": "Jane Doe"}))
        == "The Hare awaits Jane Doe."
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('ask_mor: "More?"', 'there is no sentence "ask_mor". Did you mean "ask_more"?'),
        ('read_back: "{row}?"', "read_back cannot use {row}. It has {details}."),
        ('thanks: "Bye, {name}."', "thanks cannot use {name}. It has no placeholders."),
        ('read_back: "Shall I book it?"', "read_back leaves out {details}, which the caller has to hear."),
        ('confirm_cancel: "Cancel?"', "confirm_cancel leaves out {details}"),
        ('confirm_question: "Is the {label} right?"', "confirm_question leaves out {value}"),
        ('booked_reference: "You have a reference."', "booked_reference leaves out {reference}"),
        ('date: "{weekday}"', "date leaves out {month}"),
        ("ask_more:", "the wording of ask_more is empty."),
    ],
)
def test_a_faulty_wording_is_refused_with_its_line(club, line, message):
    with pytest.raises(askwise.AskwiseError, match=re.escape(f"domain.yaml:13: {message}")):
        club(f'wording:\n  wait: "No hurry."\n  {line}\n')


def test_every_prompt_has_a_sentence_and_no_sentence_asks_twice():
    assert PROMPTS.keys() <= DEFAULTS.keys()
    assert [key for key, sentence in DEFAULTS.items() if sentence.count("?") > 1] == []


def test_the_manual_names_the_placeholders_that_may_be_left_out():
    page = (Path(__file__).parent.parent / "docs" / "wording.md").read_text()
    assert set(re.findall(r"\{(\w+)\}", re.search("It may leave out .*", page)[0])) == OPTIONAL
