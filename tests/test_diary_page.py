"""The desk's diary in headless Chromium, with 500 bookings over three weeks."""

import re
from datetime import date, timedelta
from random import Random

import pytest
from browsing import browser, page  # noqa: F401
from callers import TOKEN, Server
from calling import CONSENT, Call, inform
from playwright.sync_api import expect

import askwise

KEYS = """\
format: 2
timezone: America/Los_Angeles
table: table.csv
ask: [date, service, stylist, time]
types: {date: date, time: time}
hours: hours.csv
resource: stylist
duration: minutes
price: price
"""
STYLISTS = "Ines", "Marta", "Theo <b>"
DAYS = [str(date(2026, 1, 7) + timedelta(later)) for later in range(21)]
STARTS = [(day, stylist, f"{hour:02}:00") for day in DAYS for stylist in STYLISTS for hour in range(9, 17)][:500]


@pytest.fixture(scope="module")
def server(make_domain):
    folder = make_domain(KEYS, "service,minutes,price\nhaircut,45,$48\n")
    (folder / "hours.csv").write_text("stylist,day,from,to\n" + "".join(f"{each},daily,9,17\n" for each in STYLISTS))
    askwise.train(folder, folder / "agent", manager="rule")
    with Server(folder / "agent") as server:
        server.references = {
            (day, stylist, time): Call(server, inform(date=day, stylist=stylist, time=time), CONSENT).reference
            for day, stylist, time in Random(0).sample(STARTS, len(STARTS))
        }
        yield server


@pytest.fixture
def diary(page):
    page.goto(f"/operator#token={TOKEN}")
    expect(page.locator("#booked")).to_have_text("500 bookings from today on, of which 1 to 100 are shown")
    return page.locator("#booking-list")


def test_pages_have_every_booking_once_by_day_resource_and_time(diary, server):
    expect(diary.locator(".day").first.locator("h4")).to_have_text([*STYLISTS])
    expect(diary.locator("li").first).to_contain_text("09:00\u201309:45")
    shown = []
    for first in range(1, 500, 100):
        expect(diary.locator("#booked")).to_contain_text(f"of which {first} to")
        shown += diary.locator("li a").all_inner_texts()
        if first < 401:
            diary.get_by_role("button", name="Next page").click()
    assert shown == [server.references[each] for each in STARTS]
    expect(diary.get_by_role("button", name="Next page")).to_be_hidden()


def test_one_day_of_one_resource_fits_a_phone(diary, page):
    page.set_viewport_size({"width": 360, "height": 700})
    for label in "From day", "To day":
        diary.get_by_label(label).fill(DAYS[15])
    diary.get_by_label("With").select_option("Marta")
    expect(diary.locator("li")).to_have_count(8)
    expect(diary.locator("h3")).to_have_text([re.compile("Thursday.*22")])
    diary.locator("li").last.scroll_into_view_if_needed()
    expect(diary.get_by_role("button", name="Cancel").last).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_booking_is_found_and_cancelled_unless_it_has_just_moved(diary, page, server):
    day, stylist, time = start = STARTS[-1]
    page.on("dialog", lambda dialog: dialog.accept())
    diary.get_by_label("Search").fill(reference := server.references[start])
    expect(diary.locator("li")).to_have_count(1)
    Call(
        server,
        inform(["move"]),
        inform(["reference", None, reference]),
        inform(date=day),
        inform(time="16:00"),
        CONSENT,
    )
    diary.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("has been changed meanwhile")
    expect(diary.locator("li")).to_contain_text("16:00")
    diary.get_by_role("button", name="Cancel").click()
    expect(diary.locator("#booked")).to_have_text("0 bookings")
    server.references[start] = Call(server, inform(date=day, stylist=stylist, time=time), CONSENT).reference
