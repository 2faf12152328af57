"""The chat's page shows what the ledger has, whatever happens to its requests or elsewhere. In headless Chromium."""

from itertools import count

import pytest
from browsing import browser, page  # noqa: F401
from callers import OPERATOR, TOKEN, Server
from calling import Call
from deadlines import wait_until
from playwright.sync_api import expect
from racing import StandIn, make_agent, slots
from test_page import say
from test_phone import PUBLIC, SECRET, dial, speak

_SLOTS = count()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_agent(tmp_path_factory.mktemp("cards"), slots(25))[1]


@pytest.fixture(scope="module")
def server(folder):
    with Server(folder) as server:
        yield server


def free_slot():
    slot = slots(25)[next(_SLOTS)]
    return f"January {slot['date'][-2:]} at {slot['time']}"


def come_to_a_read_back(page):
    page.goto("/")
    assert "Shall I book it?" in [say(page, text) for text in (free_slot(), "Jane Doe", "yes")][-1]


def latest(server):
    return server.get("operator/bookings")[-1]


def test_cards_have_every_booking_with_its_reference_as_it_stands(page, server):
    come_to_a_read_back(page)
    say(page, "yes")
    first = latest(server)["reference"]
    for text in f"another appointment on {free_slot()}", "yes":
        say(page, text)
    second, cards = latest(server)["reference"], page.locator("#booking p")
    expect(cards).to_contain_text([second, first])
    server.client.delete(f"/api/operator/bookings/{first}", headers=OPERATOR).raise_for_status()
    Call(server, "move my appointment", second, "Jane Doe", "January 16 at 5 pm", "yes")
    for _ in "by itself", "after a reload":
        expect(cards).to_contain_text(["January 16 at 5:00 pm", "Cancelled"])
        page.reload()
    expect(cards).to_have_count(2)
    page.get_by_role("button", name="New chat").click()
    expect(page.locator("#log")).to_contain_text(second)
    expect(cards).to_have_count(0)


def test_lost_answer_to_a_yes_is_fetched(page, server):
    come_to_a_read_back(page)
    page.route("**/turns", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_role("button", name="Yes").click()
    expect(page.locator("#log")).to_contain_text("Your reference is")
    expect(page.locator("#booking")).to_contain_text(latest(server)["reference"])
    expect(page.get_by_role("button", name="No", exact=True)).to_have_count(0)


def test_new_chat_does_not_wait_for_a_request_that_hangs(page, server):
    come_to_a_read_back(page)
    arrived = []
    page.route("**/turns", lambda route: arrived.append(route.fetch()), times=1)
    before = len(server.get("operator/bookings"))
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_text("Waiting for the answer")).to_be_visible()
    wait_until(lambda: page.title() and arrived)
    page.get_by_role("button", name="New chat").click()
    expect(page.locator(".bubble")).to_have_count(1, timeout=10_000)
    expect(page.locator("#log")).to_contain_text(server.get("operator/bookings")[before]["reference"])


def test_yes_in_a_tab_that_is_behind_books_nothing(page, server):
    come_to_a_read_back(page)
    page.route("**/bookings", lambda route: route.abort())  # so that it stays behind
    id, before = server.get("operator/conversations")[0]["id"], server.get("operator/bookings")
    assert server.post(f"conversations/{id}/turns", text="make it January 15 at 5 pm")["expects"] == "consent"
    page.get_by_role("button", name="Yes").click()
    expect(page.locator(".bubble.agent").last).to_contain_text("January 15")
    assert server.get("operator/bookings") == before


@pytest.mark.thorough
def test_operator_settles_and_erases_a_twilio_callers_booking_with_a_backend_on_postgresql(browser, folder, postgres):
    """Twilio and the backend are stand-ins."""
    with StandIn(slots(5), lambda route: (503, b"", [("Retry-After", "600")]) if route == "book" else None) as backend:
        options = "--public-url", PUBLIC, "--backend", backend.url, "--store", postgres.new_database()
        with (
            Server(folder, *options, TWILIO_AUTH_TOKEN=SECRET) as server,
            browser.new_page(base_url=server.url) as page,
        ):
            document = dial(server, "CA7", "agent")
            for text in "January 12 at 1 pm", "Jane Doe", "yes", "yes":
                document = speak(server, document, "CA7", SpeechResult=text, Confidence="0.95")
            assert "do not know yet" in "".join(document.itertext())

            page.on("dialog", lambda dialog: dialog.accept("B-7"))
            page.goto(f"/operator#token={TOKEN}")
            expect(page.locator("#conversations")).to_contain_text("Twilio")
            page.get_by_role("button", name="It went through").click()
            expect(page.locator("#conversations")).to_contain_text("reference B-7")
            assert "is booked" in "".join(speak(server, document, "CA7", SpeechResult="did it work?").itertext())

            page.locator("#search").get_by_label("Search").fill("doe jane")
            page.reload()
            page.get_by_role("button", name="Erase a person").click()
            page.get_by_role("button", name="Find", exact=True).click()
            expect(page.locator("#traces")).to_contain_text("Found 1 conversation and 1 booking")
            page.get_by_role("button", name="Erase these").click()
            expect(page.locator("#traces p")).to_contain_text(["Erased 1", "B-7 is in your backend", "PostgreSQL may"])
            expect(page.locator("#total")).to_have_text("0 conversations")
