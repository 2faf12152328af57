"""A chat, a Confirmer and a log all read a yes or a no alike."""

import csv
import datetime

import pytest

import askwise
from askwise import NO, YES
from askwise.confirm.log import NO_CODE, YES_CODE
from askwise.logs.reading import read_logs

ANSWERS = [
    ("yes", YES),
    ("Yep.", YES),
    ("of course", YES),
    ("Certainly!", YES),
    ("that's right", YES),
    ("go ahead", YES),
    ("uh huh", YES),
    ("sounds good", YES),
    ("great, thanks", YES),
    ("Okay.", YES),
    ("no", NO),
    ("Nah.", NO),
    ("of course not", NO),
    ("not quite", NO),
    ("that's wrong", NO),
    ("I'm afraid not", NO),
    ("way off", NO),
    ("not sure", None),
    ("right?", None),
    ("hold on", None),
    ("pardon?", None),
]
each_answer = pytest.mark.parametrize(("text", "answer"), ANSWERS)


@pytest.fixture(scope="module")
def agents():
    return {name: askwise.train(name, manager="rule") for name in ("tourist", "clinic")}


class Diary:
    def book(self, task, row, values, key):
        return "4821"


@each_answer
def test_a_chat_reads_the_answer_to_a_check(agents, text, answer):
    chat = agents["tourist"].start()
    chat.reply("a hotel")
    assert chat.reply([("Trento", 0.5)]).expects == "check"
    turn = chat.reply(text)
    assert {"confirm_answer": YES, "deny": NO}.get(turn.heard.type) == answer


@each_answer
def test_a_chat_reads_the_answer_to_a_read_back(agents, text, answer):
    chat = agents["clinic"].start(backend=Diary(), now=datetime.datetime(2027, 1, 4, 8))
    lines = iter(["Monday at 9 am with Dr Amari", "Jane Doe", "yes", "415 555 0134", "yes"])
    while chat.reply(next(lines)).expects != "consent":
        pass
    turn = chat.reply(text)
    assert (turn.result is not None, turn.heard.type == "deny") == (answer == YES, answer == NO)


@each_answer
@pytest.mark.parametrize(
    ("concept", "value"), [({"values": ["Austin", "Boston"]}, "Austin"), ({"type": "phone"}, "415 555 0134")]
)
def test_a_confirmer_reads_the_answer(concept, value, text, answer):
    slot = askwise.Confirmer.default().start("detail", **concept)
    slot.hear(value, 0.7)
    assert slot.decide().action == "verify"
    slot.hear(text, 0.99)
    assert [each.heard for each in slot.evidence if each.is_answer] == ([answer] if answer else [])
    assert (slot.decide().action == "submit") == (answer == YES)


def logged(folder, column, rows, values):
    with open(folder / "log.csv", "w", newline="") as file:
        csv.writer(file).writerows([["call", "concept", "prompt", column], *([1, "side", *row] for row in rows)])
    return read_logs(folder / "log.csv", {}, values).log


@each_answer
@pytest.mark.parametrize("column", ["heard", "text"])
def test_a_log_reads_the_answer(tmp_path, column, text, answer):
    log = logged(tmp_path, column, [("ask", "north"), ("verify", text)], {"side": ["north", "south"]})
    assert {YES_CODE: YES, NO_CODE: NO}.get(log.heard[1]) == answer


def test_a_word_for_yes_may_be_a_value(tmp_path):
    log = logged(tmp_path, "heard", [("ask", "right"), ("ask", "right"), ("ask", "left"), ("verify", "right")], {})
    assert [log.values[0][code] for code in log.heard] == ["right", "right", "left", "right"]

    slot = askwise.Confirmer.default().start("rating", values=["good", "poor"])
    slot.hear("poor", 0.7)
    slot.hear("good", 0.99, verifying="poor")
    assert slot.decide().value == "good"
