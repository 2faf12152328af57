"""The operator's page, in headless Chromium, over the conversations of surgery.py."""

import re

import pytest
import yaml
from browsing import browser, page  # noqa: F401
from callers import OPERATOR, TOKEN, Server
from conftest import SHORT_FORM
from playwright.sync_api import expect
from racing import StandIn, make_agent, slots
from surgery import chat, hold_conversations

from askwise.learn.examples import read_examples
from askwise.tables.load import load_domain


@pytest.fixture(scope="module")
def server(saved):
    with Server(saved("clinic", "rule", "old"), saved("clinic", "rule", "new")) as server:
        server.ids = hold_conversations(server)
        yield server


@pytest.fixture
def operator(page):
    page.goto(f"/operator#token={TOKEN}")
    expect(page.locator("#bookings li")).to_have_count(2)
    return page


def rows(page, selector):
    return page.locator(f"{selector} tbody tr")


def test_search_filters_and_total(operator):
    total = operator.locator("#total")
    expect(total).to_have_text("9 conversations")
    operator.locator("#search").get_by_label("Search").fill("wibble")
    expect(total).to_have_text("3 conversations")
    operator.get_by_label("Channel").select_option("Chat widget")
    expect(rows(operator, "#conversations")).to_have_text([re.compile("old.*Chat widget.*Still open")])
    operator.get_by_label("Channel").select_option("All")
    operator.get_by_label("Ending").select_option("Left")
    expect(total).to_have_text("2 conversations")
    operator.get_by_label("Agent").select_option("new")
    expect(total).to_have_text("0 conversations")
    expect(operator.locator("#failures h3")).to_have_text(["new 1 chat over"])
    operator.get_by_label("To", exact=True).fill("2001-01-01")
    expect(operator.locator("#failures")).to_have_text("No chat is over yet.")


def test_link_opens_a_conversation_in_plain_words_and_it_is_saved_as_a_test(operator, server):
    operator.goto(f"/operator#conversation={server.ids['operator cancels']}")
    operator.reload()
    reader = operator.get_by_role("dialog")
    for text in "Agentold", "EndingLeft", "(since cancelled)", "Understood as yes", "doctor: Dr Chen":
        expect(reader).to_contain_text(text)
    expect(reader).not_to_contain_text("inform(")
    with operator.expect_download() as download:
        reader.get_by_role("button", name="Save as a test").click()
    assert yaml.safe_load(download.value.path().read_text())["result"]["doctor"] == "Dr Chen"
    operator.keyboard.press("Escape")
    expect(operator).to_have_url(re.compile("/operator$"))


def test_failures_and_measures_show_the_figures_worked_by_hand(operator):
    old = operator.locator(".agent-failures").last
    expect(rows(old, ".endings").first).to_have_text("Left: no result457%")
    expect(rows(old, ".left-at").first).to_have_text("Asking for the day2")
    expect(rows(old, ".not-understood")).to_have_text(["blah wibble3It meant…"])
    expect(rows(old, ".unmet")).to_have_text(["day: 2026-01-111It meant…"])
    expect(rows(old, ".corrected")).to_have_text(["name1"])
    expect(rows(operator, "#completion").first).to_contain_text("14% of 7 (3% to 51%)")
    expect(operator.locator("#leads")).to_have_text(
        "In completion, new is at +86 points against old (\u22122 to +97). That may be chance."
    )
    expect(operator.locator("#precision tr", has_text="doctor")).to_contain_text("0% of 1 (0% to 79%)")


def test_failed_sentence_becomes_a_synonym_or_an_example(operator):
    def teach(kind):
        operator.get_by_label("and they mean").fill("Tuesday")
        with operator.expect_download() as download:
            operator.get_by_role("button", name=f"Download as {kind}").click()
        return download.value.path()

    operator.locator(".not-understood").get_by_role("button", name="It meant").click()
    operator.get_by_label("and they mean").fill("Tuesdy")
    operator.get_by_role("button", name="Download as a synonym").click()
    expect(operator.get_by_role("dialog").get_by_role("alert")).to_contain_text('Did you mean "Tuesday"?')
    assert yaml.safe_load(teach("a synonym").read_text())["concepts"] == {
        "date": {"synonyms": {"Tuesday": ["blah wibble"]}}
    }
    operator.locator(".not-understood").get_by_role("button", name="It meant").click()
    (example,) = read_examples(teach("an example"), load_domain("clinic"))
    assert (example.text, str(*example.meanings), example.state.prompted) == (
        "blah wibble",
        "inform(date=Tuesday)",
        "date",
    )


def test_unanswered_question_becomes_an_entry_of_the_faq(operator, server, make_domain):
    id = server.post("conversations", agent="new")["id"]
    for question in "Is there <b>wifi</b>?", "is there  <b>wifi</b>", "Can I get online?":
        server.post(f"conversations/{id}/turns", act={"type": "not_sure", "others": [["question", None, question]]})
    operator.get_by_role("button", name="Refresh").click()
    listed = rows(operator, ".unanswered")
    expect(listed).to_have_text(["is there <b>wifi</b>2Answer it…", "can i get online1Answer it…"])
    for row in listed.all():
        row.get_by_role("button").click()
        operator.get_by_label("Answer", exact=True).fill("Yes: ask for the {code}.")
        with operator.expect_download() as download:
            operator.get_by_role("button", name="Download as an entry").click()
    server.client.delete(f"/api/operator/conversations/{id}", headers=OPERATOR).raise_for_status()
    (entry,) = load_domain(make_domain(SHORT_FORM + download.value.path().read_text())).spec.faq
    assert (entry.ask, entry.answer) == (["is there <b>wifi</b>?", "can i get online?"], "Yes: ask for the {code}.")


@pytest.mark.parametrize("width", [360, 800, 1280])
def test_nothing_is_cut_off(operator, width):
    operator.set_viewport_size({"width": width, "height": 700})
    row = operator.locator("#conversations tr", has_text="participant-no-16")
    row.scroll_into_view_if_needed()
    expect(row.get_by_role("button", name="Delete")).to_be_in_viewport(ratio=1)
    expect(row.get_by_text("Left")).to_be_in_viewport(ratio=1)
    assert operator.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_signing_in_and_out(page):
    page.goto("/operator")
    expect(page.get_by_role("dialog")).to_contain_text("conversations.token")
    page.evaluate(f"location.hash = 'token={TOKEN}'")
    expect(page.locator("#total")).to_have_text("9 conversations")
    assert TOKEN not in page.url
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    expect(rows(page, "#conversations")).to_have_count(0)


@pytest.mark.thorough
def test_long_list_survives_double_clicks_and_deletes(browser, tmp_path):
    """The backend is a stand-in, which never says how a booking came out."""
    _, folder = make_agent(tmp_path, slots(3))
    with (
        StandIn(slots(3), lambda route: "fail" if route == "book" else None) as backend,
        Server(folder, "--backend", backend.url) as server,
        browser.new_page(base_url=server.url) as page,
    ):
        ids = [chat(server, "hello", label=f"P{number % 40}")[0] for number in range(119)]
        chat(server, "Monday", "Jane Doe", "yes", "yes")
        questions, listed = [], rows(page, "#conversations")
        page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))
        page.goto(f"/operator#token={TOKEN}")
        expect(rows(page, ".unknown")).to_have_text([re.compile("2026-01-12.*Jane Doe")])
        page.get_by_role("button", name="Refresh").dblclick()
        page.wait_for_load_state("networkidle")
        page.evaluate("for (const _ of [1, 2]) document.getElementById('more').click()")
        expect(listed).to_have_count(100)

        listed.nth(80).get_by_role("button", name="Delete").click()
        place = page.evaluate("scrollY")
        expect(page.locator("#total")).to_contain_text("119 conversations, of which the latest 100")
        assert ("label P39" in questions[0], ids[39][:8] in questions[0]) == (True, True)
        assert page.evaluate("scrollY") == place > 1000

        page.route("**/operator/conversations/*", lambda route: route.abort(), times=1)
        listed.nth(80).get_by_role("button", name="Delete").click()
        expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
        expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)

        listed.nth(80).get_by_role("button", name="Read").click()
        page.get_by_role("button", name="Delete all with this label").click()
        expect(page.locator("#total")).to_contain_text("116 conversations")
        assert "That is 3 conversations" in questions[-1]
        expect(page.locator("#deleted")).to_have_text("Deleted 3 conversations.")
