"""A builder's own booking system: a Python object, the example, and a stand-in on loopback."""

import base64
import json
import os
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from random import Random

import pytest
from callers import Server
from deadlines import wait_until
from racing import FAULTS, Race, StandIn, make_agent, slots
from test_bookings import Call

import askwise
from askwise.booking.http import signed

NOW = datetime(2026, 1, 11, 9)
WISH = "Monday at 1 pm", "Jane Doe", "yes"
SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_agent(tmp_path_factory.mktemp("race"), slots(5))[1]


@pytest.fixture(scope="module")
def agent(folder):
    return askwise.Agent.load(folder)


def say(chat, *lines):
    return [chat.reply(line) for line in lines][-1]


def once(fault, route="book"):
    faults = [fault]
    return lambda asked: faults.pop() if asked == route and faults else None


class Diary:
    def __init__(self):
        self.rows, self.bookings, self.calls = [{"doctor": "Dr Oke", "date": "Sunday", "time": "4 pm"}], {}, []

    def search(self, task, wishes, limit):
        return self.rows

    def book(self, task, row, values):
        self.calls.append("book")
        reference = f"A{16 + len(self.calls)}"
        self.bookings[reference] = {"reference": reference, "task": task, "row": row, "values": values}
        return reference

    def find(self, reference, values):
        return list(self.bookings.values())  # more than was asked for

    def cancel(self, reference):
        self.calls.append("cancel")
        del self.bookings[reference]


def test_python_object_gives_the_rows_and_a_move_books_before_it_cancels(agent):
    turn = say(agent.start(backend=(diary := Diary()), now=NOW), "today at 4 pm", "Jane Doe", "yes", "yes")
    assert (turn.result.reference, turn.result.row["doctor"]) == ("A17", "Dr Oke")
    diary.rows = [{"doctor": "Dr Uy", "date": "Friday", "time": "9 am"}]
    chat = agent.start(backend=diary, now=NOW)
    assert "cannot find" in say(chat, "I want to move my appointment", "A17", "Al Ray").text
    assert "Dr Uy" in say(chat, "a one seven", "Jane Doe", "Friday").text
    chat = agent.restore(json.loads(json.dumps(chat.snapshot())), backend=diary)
    assert chat.reply("yes").result.reference == "A18"
    assert (diary.calls, [*diary.bookings]) == (["book", "book", "cancel"], ["A18"])


@pytest.mark.parametrize("fault", ["fail", "drop", (200, b"<html>"), (307, b"", [("Location", "/elsewhere")])])
def test_unknown_outcome_is_said_to_be_so_and_asked_for_again_under_its_key(agent, fault):
    with StandIn(slots(5), once(fault)) as backend:
        turn = say(chat := agent.start(backend=backend.url, now=NOW), *WISH, "yes")
        assert (turn.result, "do not know yet" in turn.text) == (None, True)
        assert chat.reply("did it work?").result.reference == "B-100"
        keys = [headers["Idempotency-Key"] for route, headers, _ in backend.requests if route != "search"]
        assert (len(keys), len(set(keys)), len(backend.bookings)) == (2, 1, 1)


@pytest.mark.parametrize(
    "fault", ["fail", (200, b"[" * 100_000), (200, b" " * 5_000_000), (200, b'{"rows": [{"x": 1}]}'), (200, b"{}")]
)
def test_search_that_fails_gets_a_plain_sentence_and_the_next_turn_goes_on(agent, fault):
    with StandIn(slots(5), once(fault, "search")) as backend:
        chat = agent.start(backend=backend.url, now=NOW)
        assert chat.reply(WISH[0]).text.startswith("Sorry, I cannot look that up just now.")
        assert say(chat, *WISH, "yes").result.reference


def test_refusal_is_passed_on_as_short_plain_text(agent):
    with StandIn(slots(5), once((409, json.dumps({"message": "No\x1b\n{row}" + "!" * 999}).encode()))) as backend:
        turn = say(agent.start(backend=backend.url, now=NOW), *WISH, "yes")
        assert (turn.text[:9], turn.result) == ("No {row}!", None)
        assert turn.text.count("!") < 200


def test_signature_is_that_of_the_standard_webhooks_test_vector():
    secret = base64.b64decode(SECRET.removeprefix("whsec_"))
    headers = signed(secret, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, b'{"test": 2432232314}')
    assert headers["webhook-signature"] == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


@pytest.mark.thorough
def test_server_settles_in_the_background_and_flags_the_caller_who_was_not_told(folder, new_store):
    with (
        StandIn(slots(5), once("hang")) as backend,
        Server(folder, "--backend", backend.url, "--store", new_store()) as server,
    ):
        call = Call(server, *WISH)
        assert "do not know yet" in call.say("yes")
        assert [each["status"] for each in server.get("operator/bookings")] == ["unknown"]
        assert "do not know yet" in call.say("bye") or call.answer["result"]
        wait_until(lambda: server.get("operator/bookings")[0]["status"] == "booked", pause=0.1)
        assert bool(server.get("operator/conversations")[0]["operation"]) != bool(call.answer["result"])

        backend.fault = once("fail", "cancel")
        call = Call(server, "move my appointment", "b one zero zero", "Jane Doe", "Tuesday", "yes")
        assert "not cancelled yet" in call.answer["text"]
        wait_until(lambda: len(backend.bookings) <= 1)
        assert [each["row"]["date"] for each in backend.bookings.values()] == ["2026-01-13"]

        backend.fault = once("refuse", "cancel")
        assert "you now have both" in call.say("move it to Friday the 16th", "yes")
        assert "would not cancel" in server.get("operator/problems")[0]
        assert "Tuesday" in call.say("cancel the old one")


@pytest.mark.thorough
def test_no_booking_is_lost_doubled_or_claimed_across_faults_and_kills(folder, agent, tmp_path):
    rng = Random(0)
    with (
        StandIn(slots(5), lambda route: rng.choice((*FAULTS, None, None)) if route == "book" else None) as backend,
        Race(agent.domain, folder, "--backend", backend.url, "--store", tmp_path / "s.sqlite") as race,
    ):
        race.run(15, 0, backend, kills=2)
        backend.fault = once(None)  # so that the rest is soon settled
        assert set(race.faults(backend.bookings).values()) == {0}
        assert race.kills
        assert race.unknown
        assert backend.bookings


def test_example_backend_books_moves_and_cancels_signed_requests_only(trained, tmp_path, monkeypatch):
    command = [sys.executable, Path(__file__).parent.parent / "examples" / "backend.py", tmp_path / "b.sqlite", "0"]
    options = {"env": os.environ | {"ASKWISE_BACKEND_SECRET": SECRET}, "stderr": subprocess.PIPE, "text": True}
    agent = askwise.Agent.load(trained("clinic", "rule"))
    lines = "Tuesday at 9 am with Dr Amari", "Jane Doe", "yes", "415 555 2671", "yes", "yes"
    with subprocess.Popen(command, **options) as process:
        try:
            url = next(found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+", line)))
            assert say(agent.start(backend=url, now=NOW), *lines).result is None
            monkeypatch.setenv("ASKWISE_BACKEND_SECRET", SECRET)
            reference = say(agent.start(backend=url, now=NOW), *lines).result.reference
            assert "just taken" in say(agent.start(backend=url, now=NOW), *lines).text
            chat = agent.start(backend=url, now=NOW)
            found = "reschedule please", reference, "415 555 2671"
            assert "is changed" in say(chat, *found, "Friday at 10 am with Dr Chen", "yes").text
            assert "is cancelled" in say(chat, "cancel it", "yes").text
            assert say(agent.start(backend=url, now=NOW), *lines).result.reference
        finally:
            process.kill()
