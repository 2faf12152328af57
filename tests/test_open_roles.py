"""Roles of open types in chats, in simulation and in what is stored."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import askwise
from askwise import AskwiseError

SALON = Path(__file__).parent / "data" / "salon"
UP_TO_THE_NUMBER = "Monday with Ben", "2", "John Smith", "yes"
UP_TO_THE_READ_BACK = *UP_TO_THE_NUMBER, "415 555 0134", "yes", "no thanks"


@pytest.fixture(scope="module")
def agent(trained):
    return askwise.Agent.load(trained(SALON, "rule"))


def talk(agent, *lines):
    """Each turn goes through a snapshot."""
    chat = agent.start()
    for line in lines:
        chat = agent.restore(json.loads(json.dumps(chat.snapshot())))
        turn = chat.reply(line)
    return chat, turn


def test_booking_takes_a_name_and_a_number_with_corrections(agent):
    lines = "John Smith", "no, S M Y T H", "yes", "hold on", "415 555", "0134", "no the last digit is 8", "yes", "skip"
    chat, turn = talk(agent, "Monday with Ben", "2", *lines)
    assert "under the name John Smyth, phone number 4 1 5, 5 5 5, 0 1 3 8. Shall I book it?" in turn.text
    values = chat.reply("yes").result.values
    assert (values["name"], values["phone"], values["guests"]) == ("John Smyth", "+14155550138", "2")


def test_value_counts_only_after_its_own_yes(agent):
    chat, turn = talk(agent, *UP_TO_THE_NUMBER, "415 555 0134", "make it three people")
    assert (turn.expects, turn.role, chat.roles()["phone"].value) == ("check", "phone", None)
    assert chat.reply("yes").result is None
    assert (chat.roles()["phone"].value, chat.roles()["guests"].value) == ("+14155550134", "3")


def test_volunteered_values_are_read_back_and_are_no_counts(agent):
    chat, turn = talk(agent, "Hi, this is Jane Doe, I need Friday for two people, my number is 415 555 0134")
    assert "J A N E, D O E" in turn.text
    assert "4 1 5, 5 5 5, 0 1 3 4" in chat.reply("yes").text
    assert (chat.roles()["guests"].value, chat.roles()["time"].value) == ("2", None)


def test_they_are_asked_for_only_once_there_is_a_row(agent):
    assert talk(agent, "Friday for two people")[1].expects == "choice"


@pytest.mark.parametrize(
    "objection",
    [
        "no, the last digit is 9",
        "yes, but my number is 415 555 0139",
        "yes but my number ends in 39",
        "yes. My phone number is 415 555 0139",
    ],
)
def test_change_at_the_read_back_books_nothing_until_both_are_agreed(agent, objection):
    chat, turn = talk(agent, *UP_TO_THE_READ_BACK, objection)
    assert (turn.role, turn.result, chat.reply("yes").result) == ("phone", None, None)
    assert chat.reply("yes").result.values["phone"] == "+14155550139"


@pytest.mark.parametrize("reply", ["yes, Jane Doe", "yes, John Smyth", "yes, S M Y T H"])
def test_yes_with_another_name_books_nothing(agent, reply):
    turn = talk(agent, *UP_TO_THE_READ_BACK, reply)[1]
    assert (turn.role, turn.result) == ("name", None)


@pytest.mark.parametrize("reply", ["yes, John Smith", "yes, that's splendid", "Yes Please"])
def test_yes_that_changes_no_name_books(agent, reply):
    assert talk(agent, *UP_TO_THE_READ_BACK, reply)[1].result


def test_caller_without_an_address_goes_on(agent):
    assert talk(agent, *UP_TO_THE_READ_BACK[:-1], "I don't have one")[1].expects == "consent"


def test_change_after_the_booking_can_be_dropped(agent):
    chat, turn = talk(agent, *UP_TO_THE_READ_BACK, "yes", "my phone number is 212 555 0199", "never mind")
    assert "stays as it is" in turn.text
    assert chat.result.values["phone"] == chat.roles()["phone"].value == "+14155550134"


@pytest.mark.parametrize(
    "aside", ["hold on", "what time is it at?", "make it three people", "skip", "pardon?", "actually make it Monday"]
)
def test_aside_is_no_name(agent, aside):
    chat, turn = talk(agent, "Monday with Ben", "2", aside)
    assert (turn.expects, turn.role, chat.roles()["name"].beliefs) == ("value", "name", {})


def test_number_that_never_comes_right_ends_in_a_hand_off(agent):
    turn = talk(agent, *UP_TO_THE_NUMBER, *["123 456 7890"] * 10)[1]
    assert (turn.acts[-1].type, turn.result) == ("closing", None)


@pytest.mark.parametrize("overrides", [{}, {"simulation.text": True}, {"simulation.channel.error_rate": 0.15}])
def test_simulated_user_gives_them(overrides):
    scores = askwise.evaluate(askwise.train(SALON, manager="rule", settings=overrides | {"collection": 40}), 60)
    assert scores["success"] > 0.85


@pytest.mark.thorough
def test_values_stay_out_of_policies_and_checkpoints(tmp_path):
    settings = {"simulation.channel.error_rate": 0.2, "epochs": 0, "sweeps": 2, "k": 4, "evaluate_every": 0}
    askwise.train(SALON, tmp_path / "agent", manager="hybrid", settings=settings)
    record = askwise.fit(tmp_path / "agent" / "transcripts.jsonl", tmp_path / "policy")
    assert record["concepts"].keys() == {"stylist", "day", "time", "guests"}
    assert "@example.com" in (tmp_path / "agent" / "transcripts.jsonl").read_text()
    texts = [
        str(each.tolist())
        for path in tmp_path.rglob("*.npz")
        for each in np.load(path).values()
        if each.dtype.kind == "U"
    ]
    assert "Monday" in "".join(texts)
    assert not re.search(r"@example|\+1\d{10}", "".join(texts))


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ("food: {type: text}", "Take it out of ask"),
        ("name: {type: name}", "no column, concept or condition can have its name"),
        ("mobile: {type: phone, region: Narnia}", "country code"),
        ("order: {pattern: '\\d+'}", "Set the type to code"),
        ("order: {type: code, pattern: '[0-9'}", "no regular expression"),
    ],
)
def test_faulty_role_is_explained_with_its_line(make_domain, roles, message):
    folder = make_domain(f"format: 2\ntable: table.csv\nask: [food]\ntell: [name]\nroles:\n  {roles}\n")
    with pytest.raises(AskwiseError, match=f"domain.yaml:6.*{message}"):
        askwise.load_domain(folder)
