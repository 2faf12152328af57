"""Real dates: the domain's zone, weekday rows, and what is past."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from callers import OPERATOR, Server
from deadlines import wait_until

import askwise

PACIFIC = ZoneInfo("America/Los_Angeles")
MONDAY = datetime(2027, 1, 4, 8)
KEYS = """\
format: 2
name: diary
timezone: America/Los_Angeles
table: table.csv
ask: [doctor, date, time]
types: {date: date, time: time}
capacity: 1
roles: {name: {type: name}}
"""
STAMPS = """\
format: 2
timezone: America/Los_Angeles
table: table.csv
ask: [start]
types: {start: date}
capacity: 1
"""
DAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
WEEK = "doctor,date,time\n" + "".join(f"Dr Amari,{day},{time}\n" for day in DAYS for time in ("9:00 am", "2:00 pm"))
NAME = "Jane Doe", "yes"


def table(*rows):
    return "doctor,date,time\n" + "".join(f"{row}\n" for row in rows)


@pytest.fixture(scope="module")
def agent_of(make_domain, tmp_path_factory):
    def train(rows, keys=KEYS):
        return askwise.train(make_domain(keys, rows), tmp_path_factory.mktemp("time") / "agent", manager="rule")

    return train


@pytest.fixture(scope="module")
def weekly(agent_of):
    return agent_of(WEEK)


def talk(chat, *lines):
    return [chat.reply(line) for line in lines][-1]


def call(server, *lines):
    id = server.post("conversations")["id"]
    return [server.post(f"conversations/{id}/turns", text=line) for line in lines][-1]


def on_offer(agent, now, column="date"):
    """The cells of everything that a caller who minds nothing is offered first."""
    turn = agent.start(now=now).reply(askwise.Act("inform", dict.fromkeys(agent.domain.searched, askwise.ANY)))
    return [row[column] for row in turn.rows]


@pytest.mark.parametrize(
    ("now", "said", "day", "spoken"),
    [
        (MONDAY, "Friday", "2027-01-08", "Friday, January 8"),
        (MONDAY, "Monday", "2027-01-04", "Monday, January 4"),
        (MONDAY.replace(hour=19), "Monday", "2027-01-11", "Monday, January 11"),
        (MONDAY, "tomorrow", "2027-01-05", "Tuesday, January 5"),
        (MONDAY, "Tuesday the 12th", "2027-01-12", "Tuesday, January 12"),
        (MONDAY, "Wednesday next week", "2027-01-13", "Wednesday, January 13"),
        (MONDAY, "October 7", "2027-10-07", "Thursday, October 7"),
        (datetime(2027, 12, 31, 15), "tomorrow", "2028-01-01", "Saturday, January 1, 2028"),
        (datetime(2027, 12, 30, 15), "Monday", "2028-01-03", "Monday, January 3, 2028"),
        (datetime(2027, 12, 30, 15), "January 11", "2028-01-11", "Tuesday, January 11, 2028"),
        (datetime(2027, 1, 5, 1, 30, tzinfo=UTC), "tomorrow", "2027-01-05", "Tuesday, January 5"),  # 17:30 on the 4th
    ],
)
def test_weekday_row_is_booked_for_the_date_that_was_meant(weekly, now, said, day, spoken):
    chat = weekly.start(now=now)
    read_back = talk(chat, f"{said} at 2 pm", *NAME)
    assert (read_back.expects, read_back.rows[0]["date"]) == ("consent", day)
    assert spoken in read_back.text
    result = chat.reply("yes").result
    assert (result.values["date"], result.row["date"]) == (day, day)
    assert result.start == datetime.fromisoformat(f"{day}T14:00").replace(tzinfo=PACIFIC)
    assert spoken in chat.booking


def test_bare_weekday_is_the_coming_one_in_a_table_of_dates(agent_of):
    chat = agent_of(table("Dr Amari,2027-01-08,9:00 am", "Dr Amari,2027-01-15,9:00 am")).start(now=MONDAY)
    chat.reply("Friday")
    assert [chat.allows("date", day) for day in ("2027-01-08", "Friday", "2027-01-15")] == [True, True, False]


def test_today_is_today_though_nothing_is_left_of_it(weekly):
    turn = weekly.start(now=MONDAY.replace(hour=19)).reply("today")
    assert (turn.acts[-2].type, turn.rows[0]["date"]) == ("no_match", "2027-01-05")


def test_days_are_named_and_refused_in_the_week_that_is_being_talked_of(weekly):
    chat = weekly.start(now=MONDAY)
    assert talk(chat, "next week", "which days are there?").acts[0].options[0] == "2027-01-11"
    chat.reply("not Tuesday")
    assert [chat.allows("date", f"2027-01-{day}") for day in (11, 12, 13)] == [True, False, True]


def test_weekday_and_today_are_one_day(agent_of):
    agent = agent_of(table("Dr Amari,today,9:00 am", "Dr Brook,Saturday,2:00 pm", "Dr Brook,Sunday,2:00 pm"))
    for said in "Saturday", "today":
        turn = agent.start(now=datetime(2027, 1, 9, 8)).reply(said)
        assert [(row["doctor"], row["date"]) for row in turn.rows] == [
            ("Dr Amari", "2027-01-09"),
            ("Dr Brook", "2027-01-09"),
        ]


def test_tomorrow_stays_the_day_that_it_was_when_midnight_passes(weekly):
    chat = weekly.start(now=datetime(2027, 1, 4, 23, 59))
    chat.reply("tomorrow at 2 pm")
    later = weekly.restore(chat.snapshot(), now=datetime(2027, 1, 5, 0, 1))
    assert talk(later, *NAME, "yes").result.start == datetime(2027, 1, 5, 14, tzinfo=PACIFIC)
    assert "January 5" in weekly.restore(later.snapshot(), now=datetime(2027, 1, 6)).booking


@pytest.mark.parametrize(
    ("now", "times"),
    [
        ("2027-03-14T09:15Z", ["1:30 am", "3:30 am"]),  # 1:15 in standard time
        ("2027-03-14T10:15Z", ["3:30 am"]),  # an hour later, the clocks show 3:15
        ("2027-03-14T10:31Z", []),
    ],
)
def test_when_the_clocks_go_forward(agent_of, now, times):
    agent = agent_of(table("Dr Amari,2027-03-14,1:30 am", "Dr Amari,2027-03-14,3:30 am"), KEYS.replace("roles", "#"))
    assert on_offer(agent, datetime.fromisoformat(now), "time") == times


@pytest.mark.parametrize(
    ("now", "starts"),
    [
        ("2027-11-07T08:10Z", ["2027-11-07T08:30Z", "2027-11-07T09:30Z"]),  # 1:10, for the first time
        ("2027-11-07T09:10Z", ["2027-11-07T09:30Z"]),  # 1:10 again, when the first 1:30 is past
    ],
)
def test_when_the_clocks_go_back(agent_of, now, starts):
    agent, now = agent_of("start\n2027-11-07T08:30:00Z\n2027-11-07T09:30:00Z\n", STAMPS), datetime.fromisoformat(now)
    assert len(on_offer(agent, now, "start")) == len(starts)
    for place, start in enumerate(starts, 1):
        chat = agent.start(now=now)
        if chat.reply(askwise.Act("inform", {"start": askwise.ANY})).expects == "choice":
            chat.reply(askwise.Act("confirm_answer", others=(askwise.Meaning("choose", None, str(place)),)))
        assert chat.reply("yes").result.start.astimezone(UTC) == datetime.fromisoformat(start)


def test_hours_have_no_start_that_the_clocks_skip_and_a_shift_ends_by_the_clock(make_domain):
    keys = "format: 2\ntimezone: America/Los_Angeles\ntable: table.csv\nask: [date, time]\nduration: minutes\n"
    folder = make_domain(keys + "types: {date: date, time: time}\nhours: hours.csv\n", "service,minutes\ntow,60\n")
    (folder / "hours.csv").write_text("day,from,to\nSunday,01:00,03:00\n")
    agent = askwise.train(folder, manager="rule")
    assert on_offer(agent, datetime(2027, 3, 6), "time") == ["01:00", "01:30", "02:00"]
    assert on_offer(agent, datetime(2027, 3, 13), "time") == ["01:00"]


def test_weekly_time_keeps_its_hour_over_a_change_of_the_clocks(weekly):
    result = talk(weekly.start(now=datetime(2027, 3, 8, 8)), "March 15 at 9 am", *NAME, "yes").result
    assert (result.start.hour, result.start.utcoffset()) == (9, timedelta(hours=-7))


def test_cells_with_a_zone_are_said_in_the_domains(agent_of):
    cells = "2027-03-12T17:00:00Z", "2027-03-12T20:00:00-05:00", "2027-03-13T18:00:00Z", "2027-03-01T17:00:00Z"
    agent = agent_of("start\n" + "\n".join(cells), STAMPS)
    turn = agent.start(now=datetime(2027, 3, 2)).reply("March 12")
    assert [row["start"] for row in turn.rows] == ["2027-03-12 09:00", "2027-03-12 17:00"]
    assert "Friday, March 12 at 9 am" in turn.text
    assert "2027-03-01 09:00" not in on_offer(agent, datetime(2027, 3, 2), "start")


def test_time_in_another_zone_is_not_taken_without_a_word(weekly):
    assert "local" in weekly.start(now=MONDAY).reply("Friday at 2 pm Eastern time").text
    chat = weekly.start(now=MONDAY)
    asked = talk(chat, "Friday at 2 pm", *NAME, "is that Eastern time?")
    assert ("local" in asked.text, asked.expects, asked.rows[0]["date"]) == (True, "consent", "2027-01-08")


def test_times_without_am_or_pm_have_one_reading(agent_of):
    agent = agent_of(table(*(f"Dr Amari,2027-01-04,{time}" for time in ("9:00", "10:00", "2:00"))))
    assert on_offer(agent, MONDAY.replace(hour=13), "time") == []  # the one that is left waits for a name
    assert talk(agent.start(now=MONDAY.replace(hour=13)), "today", *NAME).rows[0]["time"] == "2:00"
    chat = agent.start(now=MONDAY.replace(minute=55))
    assert talk(chat, "today at 9", *NAME).expects == "consent"
    late = agent.restore(chat.snapshot(), now=MONDAY.replace(hour=9, minute=20)).reply("yes")
    assert (late.result, late.acts[0].type) == (None, "unavailable")


@pytest.mark.parametrize("wish", ["cancel my appointment", "move my appointment to Friday"])
def test_booking_that_is_past_stays_as_it_is(weekly, wish):
    chat = weekly.start(now=MONDAY)
    booked = talk(chat, "today at 9 am", *NAME, "yes").result
    evening = weekly.restore(chat.snapshot(), now=MONDAY.replace(hour=19))
    assert [act.type for act in evening.reply(wish).acts] == ["past", "ask_more"]
    assert evening.result == booked


def test_date_without_a_year_that_has_just_passed_is_not_next_years(agent_of):
    agent = agent_of(table("Dr Amari,30 December,9:00 am", "Dr Amari,6 January,9:00 am", "Dr Amari,7 January,9:00 am"))
    assert on_offer(agent, MONDAY) == ["2027-01-06", "2027-01-07"]


def test_server_in_another_zone_keeps_the_domains_day(agent_of):
    """These two zones are 25 hours apart, so they never have the same date."""
    agent = agent_of(WEEK, KEYS.replace("America/Los_Angeles", "Pacific/Pago_Pago"))
    with Server(agent.folder, has_clock=False, TZ="Pacific/Kiritimati") as server:
        assert "Pacific/Pago_Pago" in server.log()
        before = datetime.now(ZoneInfo("Pacific/Pago_Pago"))
        result = call(server, "tomorrow at 2 pm", *NAME, "yes")["result"]
        days = {(now + timedelta(1)).date() for now in (before, datetime.now(before.tzinfo))}
    assert result["start"] in {f"{day}T14:00:00-11:00" for day in days}


def test_each_week_of_a_weekday_row_is_booked_by_itself(agent_of):
    agent = agent_of(table("Dr Amari,Tuesday,9:00 am", "Dr Brook,Friday,9:00 am"))
    with Server(agent.folder, "--now", MONDAY.isoformat()) as server:
        lines = "Tuesday the 12th", "Dr Amari", "Dr Amari"  # where no day is named, the first that is free
        days = [call(server, line, *NAME, "yes")["result"]["row"]["date"] for line in lines]
        assert days == ["2027-01-12", "2027-01-05", "2027-01-19"]
        taken = call(server, "January 12")
        assert taken["acts"][-2]["type"] == "no_match"
        assert [row["date"] for row in taken["rows"]] == ["2027-01-15", "2027-01-08", "2027-01-22"]
        assert sorted(each["day"] for each in server.get("operator/bookings")) == sorted(days)
        sheet = server.client.get("/api/operator/bookings", params={"format": "csv"}, headers=OPERATOR).text
        assert all(day in sheet for day in days)


def test_booking_holds_its_place_however_its_cells_are_respelled(agent_of, tmp_path):
    rows = table(*(f"Dr Amari,{day},14:00" for day in ("29/01/2027", "01/02/2027", "05/02/2027")))
    (live := tmp_path / "slots.csv").write_text(rows)
    with Server(agent_of(rows).folder, "--table", live, "--now", MONDAY.isoformat()) as server:
        assert call(server, "February 5", *NAME, "yes")["result"]["row"]["date"] == "2027-02-05"
        live.write_text(table(*(f"Dr. Amari,2027-02-0{day},2:00 pm" for day in (1, 5, 8))))
        turn = call(server, "February 5")
        assert [row["date"] for row in turn["rows"]] == ["2027-02-08", "2027-02-01"]
        assert server.get("operator/problems") == []

        live.write_text(table("Dr Amari,01/02/2027,14:00", "Dr Amari,05/02/2027,14:00"))
        wait_until(lambda: "01/02/2027" in " ".join(server.get("operator/problems")))


def test_check_of_a_weekday_says_its_date(agent_of):
    turn = agent_of(WEEK).start(now=MONDAY).reply(askwise.Act("inform", {"date": "Friday"}, doubted=("date",)))
    assert (turn.expects, "Friday, January 8" in turn.text) == ("check", True)


def test_asking_about_the_time_zone_is_no_miss(agent_of):
    chat = agent_of(WEEK).start(now=MONDAY)
    asked = chat.reply("Friday")
    turn = chat.reply("what time zone is that?")
    assert ("Los Angeles" in turn.text, turn.role, chat.state.misses) == (True, asked.role, 0)
