"""What the readers hand to the step for days, earlier tasks, time zones and wishes that no role holds."""

import datetime

import pytest

import askwise

MONDAY = datetime.datetime(2027, 1, 4, 8)
DATED = "date,time\n" + "".join(
    f"2027-01-{day:02},{time}\n" for day in (4, 8, 15, 19, 22) for time in ("9:00 am", "3:00 pm")
)
NEAR = "date,time\ntoday,9:00 am\ntomorrow,3:00 pm\n"
WEEKLY = "date,time\nMonday,9:00 am\nTuesday,3:00 pm\n"
KEYS = (
    "format: 2\nroles: {date: {type: date}, time: {type: time, optional: true}}\ntasks: {visit: {table: table.csv}}\n"
)
HOTEL = ["a 4 star hotel in Trento from May 3 to May 7"]
APPOINTMENT = ["Monday at 9 am with Dr Amari", "Jane Doe", "yes", "415 555 0134", "yes"]
STAY = ["checkin_month", "checkin_day", "checkout_month", "checkout_day", "event_month"]
EVENT, LODGING = ("inform", "activity", "event"), ("inform", "activity", "lodging")


class Diary:
    def book(self, task, row, values, key):
        return "4821"


@pytest.fixture(scope="module")
def meanings(make_domain):
    """Gives the meanings of the last of some lines, each as its kind, slot and value."""
    domains = {"dated": make_domain(KEYS, DATED), "near": make_domain(KEYS, NEAR), "clinic": "clinic"}
    domains |= {"weekly": make_domain(KEYS.replace("type: date", "type: weekday"), WEEKLY), "tourist": "tourist"}
    agents = {name: askwise.train(domain, manager="rule") for name, domain in domains.items()}

    def of_last(domain, *lines):
        chat = agents[domain].start(backend=Diary(), now=MONDAY)
        act = [chat.reply(line) for line in lines][-1].heard
        found = {each[:3] for each in act.others} | {("request", slot, None) for slot in act.request}
        return found | {("inform", slot, act.wish(slot).describe("").removeprefix("=")) for slot in act.inform}

    return of_last


@pytest.mark.parametrize(
    ("domain", "lines", "date"),
    [
        ("dated", ["Friday"], "2027-01-08"),
        ("dated", ["Monday"], "2027-01-04"),
        ("dated", ["Tuesday"], "2027-01-05"),
        ("dated", ["Fridays"], "2027-01-08|2027-01-15|2027-01-22"),
        ("dated", ["any Friday"], "2027-01-08|2027-01-15|2027-01-22"),
        ("dated", ["the week after next", "Friday"], "2027-01-22"),
        ("clinic", ["Tuesday the 5th"], "Tuesday"),
        ("clinic", ["Tuesday the 12th"], "2027-01-12"),
        ("clinic", ["next Tuesday"], "2027-01-12"),
        ("clinic", ["next week"], "2027-01-11|2027-01-12|2027-01-13|2027-01-14|2027-01-15|2027-01-16"),
        ("clinic", ["next week", "Friday"], "2027-01-15"),
        ("clinic", ["a Friday in February"], "2027-02-05|2027-02-12|2027-02-19|2027-02-26"),
        ("clinic", ["Monday to Wednesday next week"], ">=2027-01-11, <=2027-01-13"),
        ("weekly", ["tomorrow"], "Tuesday"),
        ("weekly", ["Wednesday"], "2027-01-06"),
        ("weekly", ["next week"], "2027-01-11|2027-01-12"),
        ("near", ["Tuesday"], "tomorrow"),
        ("near", ["the week after next"], ">=2027-01-18, <2027-01-25"),
        ("near", ["in February"], ">=2027-02-01, <2027-03-01"),
    ],
)
def test_a_date_is_the_day_that_was_said(meanings, domain, lines, date):
    assert meanings(domain, *lines) == {("inform", "date", date)}


def each(kind, *roles):
    return {(kind, role, None) for role in roles}


@pytest.mark.parametrize("before", [HOTEL, [*HOTEL, "yes"]], ids=["at the read-back", "after the booking"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Is there an event?", {EVENT}),
        ("what events are there?", {EVENT}),
        ("and I'd also like an event", {EVENT}),
        ("what about the hotel?", {LODGING}),
        ("back to the hotel", {LODGING}),
        ("is there an event there?", {EVENT} | each("same", "location")),
        ("any events in the same town?", {EVENT} | each("same", "location")),
        ("a concert near the hotel", {EVENT} | each("same", "location")),
        ("something nearby", each("same", "location")),
        ("a concert that evening", {EVENT} | each("same", *STAY)),
        ("an event during our stay", {EVENT} | each("during", *STAY)),
        ("what's on while we are there?", each("during", *STAY)),
        ("an event there, in Rovereto", {EVENT, ("inform", "location", "Rovereto")}),
        ("what is there?", each("help", None)),
        ("hi there", each("hello", None)),
    ],
)
def test_a_turn_names_a_task_and_refers_to_another(meanings, before, text, expected):
    assert meanings("tourist", *before, text) == expected


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("another appointment the same day", ["date"]),
        ("book another with the same doctor at the same time", ["doctor", "time"]),
        ("book another, but not the same day", []),
    ],
)
def test_a_second_booking_refers_to_the_first(meanings, text, roles):
    found = meanings("clinic", *APPOINTMENT, "yes", text)
    assert {meaning for meaning in found if meaning[0] == "same"} == each("same", *roles)


def test_one_task_without_a_booking_has_nothing_to_refer_to(meanings):
    assert {kind for kind, *_ in meanings("clinic", "the same day")} <= {"unused"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("11 am Pacific time", {("zone", None, "Pacific time"), ("inform", "time", "11:00 am")}),
        ("4pm EST", {("zone", None, "EST"), ("inform", "time", "4:00 pm")}),
        ("11 am UTC+2", {("zone", None, "UTC+2"), ("inform", "time", "11:00 am")}),
        ("is that Eastern time?", {("zone", None, "Eastern time")}),
    ],
)
def test_a_time_zone_stands_beside_the_time(meanings, text, expected):
    assert meanings("clinic", text) == expected


def test_a_yes_with_a_time_zone_is_no_consent(meanings):
    assert meanings("clinic", *APPOINTMENT, "yes, Pacific time") == {
        ("yes", None, None),
        ("zone", None, "Pacific time"),
    }


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("Friday under $20", "under $20"),
        ("I want Friday, under twenty-five dollars.", "under twenty-five dollars"),
        ("I need Friday at 9 am for 90 minutes please", "for 90 minutes"),
        ("Friday with a free car park", "with a free car park"),
    ],
)
def test_an_unused_wish_is_quoted_as_it_was_said(meanings, text, quoted):
    assert [value for kind, _, value in meanings("clinic", text) if kind == "unused"] == [quoted]
