"""A served salon: calendars in and out, callers without a reference, limits, and changes of the domain."""

import shutil
from datetime import UTC, date, datetime
from itertools import count

import icalendar
import pytest
from callers import CHAT_TOKEN, OPERATOR, Server
from calling import CONSENT, Call, inform
from deadlines import wait_until
from racing import Race, make_salon

import askwise
from askwise.tables.load import BUNDLED

FEED_TOKEN = "a-token-for-the-calendar"
CALENDAR = """\
BEGIN:VCALENDAR
VERSION:2.0
PRODID:-//a test//EN
{}END:VCALENDAR
"""
MARTAS = """\
BEGIN:VEVENT
UID:weekly
DTSTART;TZID=America/New_York:20260303T060000
DURATION:PT1H
RRULE:FREQ=WEEKLY
EXDATE;TZID=America/New_York:20260317T060000
END:VEVENT
BEGIN:VEVENT
UID:free
DTSTART:20260304T090000Z
DTEND:20260304T170000Z
TRANSP:TRANSPARENT
END:VEVENT
"""
HOLIDAY = "BEGIN:VEVENT\nUID:holiday\nDTSTART;VALUE=DATE:{}\nEND:VEVENT\n"
_PHONES = count(100)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, store):
    """Each store gets its own, since tests edit the files."""
    folder = shutil.copytree(BUNDLED / "salon", tmp_path_factory.mktemp("served") / "salon")
    with (folder / "domain.yaml").open("a") as keys:
        keys.write("timezone: Europe/London\n")
    askwise.train(folder, folder / "agent", manager="rule")
    (folder / "marta.ics").write_text(CALENDAR.format(MARTAS))
    (folder / "all.ics").write_text(CALENDAR.format(HOLIDAY.format("20260305")))
    return folder


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


@pytest.fixture(scope="module")
def server(folder, store):
    files = "--busy", f"marta={folder / 'marta.ics'}", "--busy", folder / "all.ics", "--hours", folder / "hours.csv"
    with Server(
        folder / "agent", "--store", store, "--open", "api", *files, ASKWISE_CALENDAR_TOKEN=FEED_TOKEN
    ) as server:
        yield server


def wish(day, time, stylist="Marta"):
    return inform(service="haircut", date=day, time=time, stylist=stylist)


def is_free(server, *when):
    return Call(server, wish(*when)).answer["role"] == "name"


def new_phone():
    return f"415 555 0{next(_PHONES)}"


def book(server, *when, phone=None, notes=(), address=None):
    call = Call(server, wish(*when), "Jane Doe", "yes", phone or new_phone(), "yes", address=address)
    call.say(*(inform(["note", None, note]) for note in notes), CONSENT)
    return call


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        (("2026-03-03", "10:00"), True),
        (("2026-03-03", "10:30"), False),  # it would run into the event
        (("2026-03-03", "11:00", "Theo"), True),
        (("2026-03-10", "10:00"), False),  # New York's clocks have gone forward, and London's have not
        (("2026-03-10", "11:00"), True),
        (("2026-03-17", "10:00"), True),  # an exception
        (("2026-03-04", "10:00"), True),  # marked as free
        (("2026-03-05", "10:00", "Theo"), False),
        (("2028-06-06", "15:00", "Theo"), False),  # later than the calendars are read
    ],
)
def test_busy_times_are_not_offered(server, when, expected):
    assert is_free(server, *when) == expected


def test_edits_of_a_calendar_and_of_the_hours_count_at_once_and_a_broken_one_does_not(server, folder):
    call = Call(server, wish("2026-04-01", "10:00"), "Jane Doe", "yes", new_phone(), "yes")
    (folder / "all.ics").write_text(whole := CALENDAR.format(HOLIDAY.format("20260305") + HOLIDAY.format("20260401")))
    assert "no longer available" in call.say("yes")
    for broken in whole[:-30], whole.replace("20260401", "April"):
        (folder / "all.ics").write_text(broken)
        assert not is_free(server, "2026-04-01", "10:00")
        assert "all.ics: cannot read the calendar" in server.get("operator/problems")[0]
    (folder / "all.ics").write_text(whole)
    with (folder / "hours.csv").open("a") as hours:
        hours.write("Marta,2026-04-05,10:00,12:00\n")
    assert is_free(server, "2026-04-05", "10:00")
    assert server.get("operator/problems") == []


@pytest.mark.parametrize(("ending", "day"), [("\r", 12), ("  \r\n", 13), ("\t\n", 14)])
def test_calendar_is_read_however_its_lines_end(server, folder, ending, day):
    before = (folder / "all.ics").read_text()
    assert is_free(server, f"2026-05-{day}", "10:00")
    (folder / "all.ics").write_bytes(CALENDAR.format(HOLIDAY.format(f"202605{day}")).replace("\n", ending).encode())
    assert not is_free(server, f"2026-05-{day}", "10:00")
    assert server.get("operator/problems") == []
    (folder / "all.ics").write_text(before)


def test_feed_has_what_the_caller_was_told_and_its_token_opens_nothing_else(server, store, cli, tmp_path):
    reference = book(server, "2026-06-03", "15:00", notes=["a\nEND:VEVENT; b"]).reference
    feed = server.client.get(f"/calendar.ics?token={FEED_TOKEN}&resource=Marta")
    cli("bookings", store, "--export", "b.ics")
    for content in feed.content, (tmp_path / "b.ics").read_bytes():
        (event,) = (e for e in icalendar.Calendar.from_ical(content).events if e.uid == f"{reference}@askwise")
        assert (event.start, event.end) == (
            datetime(2026, 6, 3, 14, tzinfo=UTC),
            datetime(2026, 6, 3, 14, 45, tzinfo=UTC),
        )
        assert "END:VEVENT; b" in event["DESCRIPTION"]
    assert {server.client.get(f"/calendar.ics?token={each}").status_code for each in ("", CHAT_TOKEN)} == {401}
    assert (
        server.client.get("/api/operator/bookings", headers={"Authorization": f"Bearer {FEED_TOKEN}"}).status_code
        == 401
    )


def without_reference(server, errand, phone, day, address=None):
    return Call(server, errand, "I don't have it", phone, "Doe", day, address=address)


def test_caller_without_a_reference_hears_only_what_they_have_said_and_cancels(server):
    reference = book(server, "2026-02-04", "15:00", phone=(phone := new_phone()), notes=["shy dog"]).reference
    call = without_reference(server, "cancel my appointment", phone, "February 4")
    assert call.answer["expects"] == "consent"
    seen = server.client.get(f"/api/conversations/{call.id}").json()
    seen = str([seen[part] for part in ("turns", "state", "results", "booking")])
    assert [each for each in (reference, "Marta", "haircut", "15:00", "Jane", "shy") if each in seen] == []
    call.say("yes")
    assert is_free(server, "2026-02-04", "15:00")


def test_caller_without_a_reference_moves_one_of_two_and_keeps_their_name_and_notes(server):
    phone = new_phone()
    reference = book(server, "2026-02-11", "15:00", phone=phone, notes=["shy dog"]).reference
    book(server, "2026-02-11", "09:00", phone=phone)
    call = without_reference(server, "I need to move my appointment", phone, "February 11")
    call.say("3 pm", wish("2026-02-11", "15:30"), CONSENT)
    assert ("changed" in call.acts, call.reference) == (True, None)
    (moved,) = server.get(f"operator/diary?q={reference}")
    assert (moved["start"], moved["values"]["name"], moved["notes"]) == (
        "2026-02-11T15:30:00Z",
        "Jane Doe",
        ["shy dog"],
    )
    call.say("thanks")
    assert "changed_elsewhere" not in call.acts


def test_guessing_the_day_is_limited_but_not_for_the_owner(server):
    phone = new_phone()
    reference = book(server, "2026-02-18", "15:00", phone=phone, address="203.0.113.1").reference
    for day in range(1, 7):
        assert (
            "not_found"
            in without_reference(server, "cancel my booking", phone, f"March {day}", f"203.0.113.{day + 1}").acts
        )
    assert (
        "too_many_guesses" in without_reference(server, "cancel my booking", phone, "February 18", "203.0.113.9").acts
    )
    assert "confirm_cancel" in without_reference(server, "cancel my booking", phone, "February 18", "203.0.113.1").acts
    assert "confirm_cancel" in Call(server, "cancel my booking", reference, phone).acts


def test_name_does_not_stand_in_for_the_phone_number_that_was_asked(server):
    reference = book(server, "2026-02-25", "15:00").reference
    call = Call(server, "when is my booking?", reference, "my name is Doe")
    assert (call.answer["role"], call.answer["result"]) == ("phone", None)


def test_one_person_and_one_address_hold_only_a_few_bookings(server):
    days = [str(date(2026, 7, day)) for day in (6, 7, 8, 9, 10, 13, 14, 15, 16, 17, 20, 21)]
    phone, address = new_phone(), "198.51.100.7"
    calls = [
        book(server, day, "09:00", "Theo", phone=phone if at < 6 else None, address=address)
        for at, day in enumerate(days)
    ]
    assert ["too_many_bookings" in each.acts for each in calls] == [*[False] * 5, True, *[False] * 5, True]
    assert "Jane Doe" in server.get("operator/failures")[0]["limited"][0]["text"]
    server.client.delete(f"/api/operator/bookings/{calls[0].reference}", headers=OPERATOR).raise_for_status()
    assert "booked" in book(server, days[0], "09:00", "Theo", phone=phone).acts


def test_operator_sees_what_became_of_each_booking_and_cancels_none_that_has_moved(server):
    first = book(server, "2026-05-06", "15:00", phone=(phone := new_phone()))
    (listed,) = server.get(f"operator/diary?q={phone}")
    Call(server, "move my booking", first.reference, phone, wish("2026-05-07", "15:00"), CONSENT)
    assert [each["status"] for each in server.get(f"operator/conversations/{first.id}")["about"]["bookings"]] == [
        "moved"
    ]
    assert (
        server.client.delete(
            f"/api/operator/bookings/{first.reference}?id={listed['id']}", headers=OPERATOR
        ).status_code
        == 409
    )
    assert not is_free(server, "2026-05-07", "15:00")


SLOTS = "date,time,minutes,stylist\n2026-03-02,10:00,90,Marta\n2026-03-02,10:30,30,Marta\n2026-03-02,11:30,30,Marta\n"
PLAIN = (
    "format: 2\nname: slots\ntable: table.csv\nask: [date, time]\ntell: [stylist]\ntypes: {date: date, time: time}\n"
)


def test_earlier_booking_holds_its_time_once_the_domain_has_a_resource_and_stays_in_the_diary(make_domain, new_store):
    def serve(keys, name):
        askwise.train(folder := make_domain(PLAIN + keys, SLOTS), folder / name, manager="rule")
        return Server(folder / name, "--store", store)

    store = new_store()
    with serve("capacity: 1\nindependent: true\n", "old") as server:
        reference = Call(server, inform(time="10:00"), CONSENT).reference
    with serve("resource: stylist\nduration: minutes\n", "new") as server:
        assert [Call(server, inform(time=time)).answer["expects"] for time in ("10:30", "11:30")] == [
            "choice",
            "consent",
        ]
        assert [each["reference"] for each in server.get("operator/diary")] == [reference]


def test_three_rows_that_are_the_same_take_three_bookings_and_a_bad_row_spoils_no_other(make_domain, tmp_path, cli):
    keys = "format: 2\ntable: table.csv\nask: [date, time]\ntypes: {date: date, time: time}\ncapacity: 1\n"
    rows = "date,time\n" + "2099-03-02,10:00\n" * 3 + "2099-03-02,11:00\n"
    askwise.train(folder := make_domain(keys, rows), folder / "agent", manager="rule")
    state = {"XDG_STATE_HOME": str(tmp_path)}
    with Server(folder / "agent", "--table", folder / "table.csv", **state) as server:
        assert ["booked" in Call(server, inform(time="10:00"), CONSENT).acts for _ in range(4)] == [True] * 3 + [False]
        (folder / "table.csv").write_text(rows.replace("11:00", "tbc"))
        wait_until(lambda: server.get("operator/problems"))
        assert 'table.csv:5: "tbc" is no time' in server.get("operator/problems")[0]
        assert "read_back" not in Call(server, inform(time="11:00")).acts
    askwise.train(other := make_domain(keys, rows), other / "agent", manager="rule")
    assert f"add --store {server.store}" in cli("serve", other / "agent", "--port", 0, status=1, **state).stderr


@pytest.mark.thorough
def test_callers_who_race_for_overlapping_services_through_a_kill_get_what_they_were_told(tmp_path, new_store):
    with Race(*make_salon(tmp_path), "--workers", 2, "--store", new_store()) as race:
        race.run(40, seed=0, kills=1)
        assert (race.refused > 0, len(race.settled()) > 5, set(race.faults().values())) == (True, True, {0})
