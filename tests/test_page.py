"""The web pages, in headless Chromium."""

import shutil

import pytest
from browsing import browser, page  # noqa: F401
from callers import TOKEN, Server
from deadlines import Deadline
from playwright.sync_api import expect

from askwise.speech import RATE

MARKUP = 'name,area\n"<img src=x onerror=""document.title=1"">",<b>north</b>\nOther,south\n'


@pytest.fixture(scope="module")
def server(saved, make_domain):
    odd = saved(make_domain("format: 1\ntable: table.csv\nask: [area]\ntell: [name]\n", MARKUP), "rule", "odd")
    with Server(saved("tourist", "pomdp", "guide"), odd) as server:
        yield server


def say(page, text):
    """From the keyboard alone. Returns the answer."""
    expect(page.get_by_label("Your message")).to_be_focused()
    count = (answers := page.locator(".bubble.agent")).count()
    page.keyboard.type(text)
    page.keyboard.press("Enter")
    expect(answers).to_have_count(count + 1)
    return answers.last.inner_text()


def role(page, name):
    return page.locator(".role", has_text=name).first


def test_booking_shows_statuses_beliefs_and_reasons_and_survives_a_reload(page):
    page.goto("/?agent=guide")
    assert "How many stars?" in say(page, "a hotel in Trento")
    expect(role(page, "number of stars")).to_contain_text("active")
    expect(role(page, "month of the event")).to_contain_text("blocked")
    expect(role(page, "town")).to_contain_text("settledTrento")
    assert role(page, "town").locator("progress").first.evaluate("bar => bar.value") > 0.9
    expect(page.locator("#reason")).to_contain_text("no answer for the number of stars")
    expect(page.locator(".branch", has_text="event")).to_contain_text("blocked")
    page.reload()
    say(page, "any number of stars, from May 3 until May 7")
    page.get_by_role("button", name="The Yawning Lynx").click()
    expect(page.locator("#log")).to_contain_text("Shall I book it?")
    expect(card := page.locator("#booking")).to_be_hidden()
    page.get_by_role("button", name="Yes").click()
    expect(card).to_contain_text("The Yawning Lynx in Trento, 2-star, from May 3 to May 7")
    say(page, "can I leave on May 9 instead?")
    expect(card).to_contain_text("May 7")
    say(page, "yes")
    expect(card).to_contain_text("May 9")
    page.get_by_role("button", name="That's all").click()
    expect(page.get_by_label("Your message")).to_be_disabled()
    page.reload()
    expect(card).to_contain_text("May 9")


def test_inspector_shows_no_rival_of_a_settled_value(page):
    page.goto("/?agent=guide")
    for text in "a hotel in Trento", "May", "the 5th", "so that's the 5th to the 7th?":
        say(page, text)
    assert {each.locator(".belief").count() for each in page.locator(".role.settled").all()} == {1}


def test_double_click_sends_once_a_slow_answer_shows_and_a_failed_reload_keeps_the_chat(page, server):
    page.goto("/?agent=guide")
    say(page, "a hotel in Trento from May 3 to May 7")
    held = []
    page.route("**/turns", lambda route: held.append(route), times=1)
    page.get_by_role("button", name="4", exact=True).dblclick()
    expect(page.get_by_text("Waiting for the answer")).to_be_visible()
    held[0].continue_()
    expect(page.get_by_text("Waiting for the answer")).to_be_hidden()
    page.route("**/conversations/*", lambda route: route.abort(), times=1)
    page.reload()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#log")).to_contain_text("Shall I book it?")
    assert server.get("operator/conversations")[0]["turns"] == 2


def test_question_can_be_read_on_a_phone_with_its_keyboard_open(page):
    page.set_viewport_size({"width": 360, "height": 340})
    page.goto("/?agent=guide")
    for line in "a hotel in Trento from May 3 to May 7", "any", "the first", "yes", "anything else?":
        say(page, line)
        expect(page.locator(".bubble.agent").last).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_study_at_phone_width_reaches_the_operators_tables(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto("/study?agent=guide&label=P7")
    expect(page.locator("#wishes dd").first).to_be_visible()
    card = dict(zip(page.locator("dt").all_inner_texts(), page.locator("dd").all_inner_texts(), strict=True))
    card = {name.replace("month of the event", "which month"): value for name, value in card.items()}
    cues = {"town": "town", "stars": "number of stars", "which month?": "which month"}
    cues |= {
        f"{part} do you {verb}": f"{part} of {noun}"
        for part in ("month", "day")
        for verb, noun in (("arrive", "arrival"), ("leave", "departure"))
    }
    answer = say(page, card["activity"])
    deadline = Deadline()
    while "anything else" not in answer:
        deadline.check()
        usual = "the first one" if "Which would" in answer else "yes"
        answer = say(page, next((card.get(name, "any") for cue, name in cues.items() if cue in answer), usual))
    assert card["town"] in answer
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(page.locator("#inspector")).to_be_hidden()
    say(page, "thanks")
    page.get_by_role("dialog").get_by_role("button", name="Yes").press("Enter")
    expect(page.get_by_text("Your answer has been saved")).to_be_visible()

    page.goto("/operator")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator("#completion")).to_contain_text("100% of 1")
    expect(page.locator("#precision tr", has_text="location")).to_contain_text("100% of 1")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    assert '"P7"' in download.value.path().read_text()
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("tr", has_text="P7").get_by_role("button", name="Delete").click()
    expect(page.locator("#conversations")).not_to_contain_text("P7")


def test_markup_from_users_and_tables_stays_text(page):
    page.goto("/?agent=odd&label=<i>me</i>")
    assert "<img src=x" in say(page, "<b>north</b>")
    assert page.locator("main img, main b").count() == 0
    page.goto(f"/operator#token={TOKEN}")
    page.locator("tr", has_text="<i>me</i>").get_by_role("button", name="Read").click()
    expect(page.get_by_role("dialog")).to_contain_text("<img src=x")
    assert (page.locator("main i, dialog img, dialog b").count(), TOKEN in page.url) == (0, False)


def test_turn_whose_answer_was_lost_is_sent_again_and_counts_once(page, server):
    page.goto("/?agent=guide")
    page.route("**/turns", lambda route: (route.fetch(), route.abort()), times=1)
    page.route("**/bookings", lambda route: route.abort())  # so that the page cannot fetch the answer by itself
    expect(page.get_by_label("Your message")).to_be_focused()
    page.keyboard.type("an event\n")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    assert "town" in say(page, "")
    assert server.get("operator/conversations")[0]["turns"] == 1


@pytest.mark.skipif(not shutil.which("flite"), reason="needs flite")
@pytest.mark.thorough
def test_holding_the_button_sends_the_microphone_and_plays_the_reply(page):
    page.goto("/?agent=guide")
    say(page, "an event")
    with page.expect_response("**/speech", timeout=300_000) as spoken:
        page.get_by_role("button", name="Hold to talk").focus()
        page.keyboard.down("Space")
        expect(page.locator("#microphone")).to_have_text("Listening…")
        page.wait_for_timeout(2000)
        page.keyboard.up("Space")
    expect(page.locator(".bubble.user").last).to_contain_text("Rovereto")
    expect(page.locator(".role", has_text="town").last).to_contain_text("Rovereto")
    assert int(spoken.value.headers["content-length"]) > RATE


def test_one_chat_books_moves_and_cancels_and_the_operator_sees_it(browser, saved):
    with Server(saved("clinic", "rule")) as server, browser.new_page(base_url=server.url) as page:
        page.goto("/")
        for text in "Tuesday at 9 am with Dr Amari", "Jane Doe", "yes", "415 555 2671", "yes":
            say(page, text)
        assert "Your reference is" in say(page, "yes")
        assert "Wednesday" in say(page, "can you move it to Wednesday at 10 am with Dr Chen?")
        assert "is changed" in say(page, "yes")
        assert "Shall I cancel it?" in say(page, "actually, please cancel my appointment")
        assert "is cancelled" in say(page, "yes")
        page.goto(f"/operator#token={TOKEN}")
        page.locator("#diary").get_by_label("Show").select_option("true")
        expect(page.locator("#bookings li")).to_contain_text(["cancelled", "moved"])  # by day
