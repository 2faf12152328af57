"""What is made of a backend's errors, against a stand-in on loopback that follows the draft of Idempotency-Key."""

import json
import re
import sqlite3
import threading
import time
from contextlib import closing
from datetime import datetime
from email.utils import formatdate

import pytest
from callers import OPERATOR, Server
from calling import Call
from deadlines import wait_until
from racing import StandIn, make_agent, slots
from test_backends import NOW, WISH, once, say

import askwise
from askwise.booking.outbox import pause_after


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_agent(tmp_path_factory.mktemp("retries"), slots(5))[1]


@pytest.fixture(scope="module")
def agent(folder):
    return askwise.Agent.load(folder)


def in_turn(*faults):
    waiting = [*faults]
    return lambda route: waiting.pop(0) if route == "book" and waiting else None


def keys(backend):
    return [headers["Idempotency-Key"] for route, headers, _ in backend.requests if route == "book"]


def types(turn):
    return [act.type for act in turn.acts]


def test_conflict_while_the_first_try_runs_is_no_refusal(agent):
    with StandIn(slots(5), once("work on")) as backend:
        say(chat := agent.start(backend=backend.url, now=NOW), *WISH, "yes")
        chat = agent.restore(json.loads(json.dumps(chat.snapshot())), backend=backend.url)
        assert types(chat.reply("did it work?"))[0] == "unknown"
        wait_until(lambda: backend.bookings)
        assert chat.reply("and now?").result.reference == "B-100"
        assert len(keys(backend)) == 3
        assert all(re.fullmatch(r'"[0-9a-f]{32}"', key) for key in keys(backend))


SENDER = "7f3c9a52d1e84b06a9c4f0e2b8d71c35"
REFUSAL, BUSY = (409, b'{"message": "Taken."}'), (409, b'{"title": "Still running"}')


@pytest.mark.parametrize(
    ("answers", "told"),
    [
        ([REFUSAL], "unavailable"),
        ([BUSY], "unavailable"),  # no earlier try can be running
        (["fail", REFUSAL], "unavailable"),
        ([(504, b""), REFUSAL], "unknown"),
        ([(504, b""), BUSY], "unknown"),
        ([(409, b"", [("Retry-After", "0")])], "unknown"),
        *(([(status, b"")], "rejected") for status in (400, 401, 403, 404, 422)),
        *(([(status, b"")], "unknown") for status in (408, 429, 500, 503)),
        (["fail", (400, b"")], "rejected"),
        (["fail", (401, b"")], "unknown"),  # the first may have booked
    ],
)
def test_what_the_caller_is_told(agent, answers, told):
    with StandIn(slots(5), in_turn(*answers)) as backend:
        turn = say(agent.start(backend=backend.url, now=NOW), *WISH, "yes", *["did it work?"] * (len(answers) - 1))
        assert (types(turn)[0], turn.result) == (told, None)
        assert ("nothing was booked" in turn.text) == (told == "rejected")


def test_plain_refusal_is_believed_once_a_lost_try_has_had_its_time(agent, monkeypatch):
    with StandIn(slots(5), in_turn((504, b""), REFUSAL, REFUSAL)) as backend:
        assert types(say(chat := agent.start(backend=backend.url, now=NOW), *WISH, "yes", "well?"))[0] == "unknown"
        later = time.time() + 31
        monkeypatch.setattr(time, "time", lambda: later)
        assert chat.reply("well?").text.startswith("Taken.")


def test_booking_that_is_made_after_its_refusal_was_believed_is_cancelled(agent, monkeypatch):
    """The backend's 409 had the form of a refusal, and meant that the first try was still running."""
    monkeypatch.setattr("askwise.booking.attempts.RUNNING_SECONDS", 0)
    with StandIn(slots(5), in_turn((504, b""), REFUSAL, REFUSAL)) as backend:
        assert say(agent.start(backend=backend.url, now=NOW), *WISH, "yes", "well?").text.startswith("Taken.")
        wait_until(lambda: len(backend.answers) == 2)
        assert (backend.bookings, len(keys(backend)), len({*keys(backend)})) == ({}, 4, 1)


@pytest.mark.thorough
def test_server_cancels_a_booking_that_is_made_after_its_refusal_was_believed(folder, tmp_path):
    def fault(route):
        is_running = route == "book" and not is_over.is_set()
        return ((504, b"") if len(keys(backend)) == 1 else REFUSAL) if is_running else None

    is_over = threading.Event()
    with (
        StandIn(slots(5), fault) as backend,
        Server(folder, "--backend", backend.url, "--store", tmp_path / "s.sqlite") as server,
    ):
        call = Call(server, *WISH, "yes")
        wait_until(lambda: not unsettled(server), seconds=90, pause=0.5)
        assert call.say("did it work?").startswith("Taken.")
        is_over.set()
        wait_until(lambda: len(backend.answers) == 2)
        wait_until(lambda: [each["status"] for each in server.get("operator/bookings")] == ["cancelled"])
        assert (backend.bookings, server.get("operator/problems")) == ({}, [])
        assert not any(each["status"] == "booked" for each in server.get(f"conversations/{call.id}")["bookings"])


def test_late_booking_that_cannot_be_cancelled_is_logged_with_its_reference(agent, monkeypatch, caplog):
    monkeypatch.setattr("askwise.booking.attempts.RUNNING_SECONDS", 0)
    for_booking = in_turn((504, b""), REFUSAL)
    with StandIn(slots(5), lambda route: REFUSAL if route == "cancel" else for_booking(route)) as backend:
        say(agent.start(backend=backend.url, now=NOW), *WISH, "yes", "well?")
        wait_until(lambda: "Booking B-100 was made after its refusal" in caplog.text)
        assert [*backend.bookings] == ["B-100"]


@pytest.mark.thorough
def test_erasing_a_caller_names_and_removes_a_refusal_that_is_in_doubt(folder, tmp_path):
    def fault(route):
        return ((504, b"") if len(keys(backend)) == 1 else REFUSAL) if route == "book" else None

    def operations():
        with closing(sqlite3.connect(store)) as db:
            return db.execute("select record from operations").fetchall()

    with (
        StandIn(slots(5), fault) as backend,
        Server(folder, "--backend", backend.url, "--store", store := tmp_path / "s.sqlite") as server,
    ):
        for text in *WISH, "yes":
            server.client.post("/webhooks/rest/webhook", json={"sender": SENDER, "message": text}).raise_for_status()
        wait_until(lambda: len(operations()) == 2, seconds=90, pause=0.5)
        erased = server.client.post("/api/operator/erasures", json={"person": SENDER}, headers=OPERATOR).json()
        assert [keys(backend)[0].strip('"') in each for each in erased["left"]] == [True]
        assert operations() == []


@pytest.mark.thorough
def test_slow_function_without_a_key_is_called_once(agent):
    class Slow:
        calls = 0

        def book(self, task, row, values):
            self.calls += 1
            time.sleep(3)
            return "A1"

    turn = say(agent.start(backend=(backend := Slow()), now=NOW), *WISH, "yes", "did it work?")
    assert (turn.result.reference, backend.calls) == ("A1", 1)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_kept_to_and_nothing_is_tried_after_a_day(agent, monkeypatch, as_date):
    start = time.time()
    wait = "Retry-After", formatdate(start + 100, usegmt=True) if as_date else "100"
    with StandIn(slots(5), in_turn((503, b"", [wait]), "fail")) as backend:
        say(chat := agent.start(backend=backend.url, now=NOW), *WISH, "yes")
        for seconds, tries in (0, 1), (90, 1), (150, 2), (87_000, 2):
            monkeypatch.setattr(time, "time", lambda later=start + seconds: later)
            assert types(chat.reply("did it work?"))[0] == "unknown"
            assert len(keys(backend)) == tries


def unsettled(server):
    return [each for each in server.get("operator/bookings") if each["status"] == "unknown"]


def settle(server, booking, **body):
    return server.client.post(f"/api/operator/operations/{booking['id']}", json=body, headers=OPERATOR)


@pytest.mark.thorough
def test_server_ends_what_no_retry_can_mend_and_the_operator_settles_the_rest(folder, new_store):
    with (
        StandIn(slots(5), once((400, b""))) as backend,
        Server(folder, "--backend", backend.url, "--store", new_store()) as server,
    ):
        assert "nothing was booked" in Call(server, *WISH).say("yes")
        assert server.get("operator/bookings") == []

        backend.fault = lambda route: (503, b"", [("Retry-After", "600")]) if route == "book" else None
        made, not_made = Call(server, *WISH, "yes"), Call(server, *WISH, "yes", "did it work?")
        first, second = unsettled(server)
        assert settle(server, first, done=True).status_code == 422
        assert settle(server, first, done=True, reference="X-77").status_code == 204
        assert settle(server, second, done=False).status_code == 204
        assert settle(server, second, done=True, reference="X-78").status_code == 409
        assert [each["reference"] for each in server.get(f"conversations/{made.id}")["bookings"]] == ["X-77"]
        made.say("did it work?")
        assert made.reference == "X-77"
        assert "nothing was booked" in not_made.say("did it work?")
        assert len(keys(backend)) == 3


@pytest.mark.thorough
@pytest.mark.parametrize("why", ["the slot has begun", "the conversation is deleted"])
def test_server_stops_trying(folder, tmp_path, why):
    now = datetime(2026, 1, 12, 12, 59, 58) if why == "the slot has begun" else NOW
    with StandIn(slots(5), lambda route: "fail" if route == "book" else None) as backend:
        options = "--backend", backend.url, "--store", tmp_path / "s.sqlite", "--now", now.isoformat()
        with Server(folder, *options, has_clock=False) as server:
            call = Call(server, "January 12 at 1 pm", *WISH[1:], "yes")
            if why == "the conversation is deleted":
                server.client.delete(f"/api/operator/conversations/{call.id}", headers=OPERATOR).raise_for_status()
            wait_until(lambda: any("no longer tried" in each for each in server.get("operator/problems")), pause=0.2)
            assert [each["unknown"] for each in server.get("operator/failures") if each["unknown"]] == [
                unsettled(server)
            ]


@pytest.mark.thorough
def test_reference_that_a_backend_gives_twice_shows_nobody_anothers_booking(folder, tmp_path):
    with (
        StandIn(slots(5), lambda route: (201, b'{"reference": 9}') if route == "book" else None) as backend,
        Server(folder, "--backend", backend.url, "--store", tmp_path / "s.sqlite") as server,
    ):
        first, _ = Call(server, *WISH, "yes"), Call(server, WISH[0], "Carl Poe", "yes", "yes")
        assert "Jane Doe" in server.get(f"conversations/{first.id}/bookings")["bookings"][0]["text"]


@pytest.mark.parametrize(("failed", "age", "pause"), [(0, 0, 1), (1, 2, 1), (4, 10, 8), (0, 600, 30), (0, 80000, 300)])
def test_pauses_grow_with_failures_and_while_a_backend_is_still_at_work(failed, age, pause):
    assert pause_after(failed, age) == pause
