"""Dates in figures are settled when a table is read, and `init`, `check` and `serve` say which zone they are in."""

import json

import pytest
from callers import Server

import askwise
from askwise.domain.review import review
from askwise.english.synonyms import synonyms_of
from askwise.tables.live import File, with_files

KEYS = "format: 2\ntable: table.csv\nask: [day]\ntell: [room]\n"


def table_of(*days):
    return "day,room\n" + "".join(f"{day},room {number}\n" for number, day in enumerate(days))


@pytest.fixture
def load(tmp_path):
    def run(table, keys="types: {day: date}"):
        (tmp_path / "table.csv").write_text(table)
        (tmp_path / "domain.yaml").write_text(KEYS + keys)
        return askwise.load_domain(tmp_path)

    return run


@pytest.mark.parametrize("keys", ["types: {day: date}", "roles: {day: {type: date}}", ""])
@pytest.mark.parametrize(
    "days",
    [
        {"29/01/2027": "2027-01-29", "05/02/2027": "2027-02-05"},
        {"1/29/27": "2027-01-29", "5/2/27": "2027-05-02"},
        {"15-03-2027 09:00": "2027-03-15 09:00", "01-04-2027 2:30 pm": "2027-04-01 2:30 pm"},
        {"29.01.2027": "2027-01-29", "5.2.2027": "2027-02-05"},
        {"Fri 05/02/2027": "Fri 2027-02-05", "06/02/2027": "2027-02-06"},
        {"09:00 05/02/2027": "09:00 2027-02-05", "09:00 25/02/2027": "09:00 2027-02-25"},
        {"2027/2/5": "2027-02-05", "03/03/2027": "2027-03-03"},
        {"Monday": "Monday", "tomorrow": "tomorrow", "30 December": "30 December", "13/01/2027": "2027-01-13"},
    ],
)
def test_dates_in_figures_become_iso(load, days, keys):
    assert load(table_of(*days), keys).concepts["day"] == list(days.values())


@pytest.mark.parametrize(
    ("days", "problem"),
    [
        (["2027-01-29", "01/02/2027"], "table.csv:3: 01/02/2027 could start .* as 2027-02-01 or 2027-01-02"),
        (["27-02-05", "27-02-08"], "table.csv:2: .* such as 27-02-05, could start with the year"),
        (["29/01/2027", "01/30/2027"], r"table.csv:3: .*01/30/2027 starts with the month, but 29/01/2027 \(.*csv:2\)"),
    ],
)
def test_an_unclear_order_is_an_error_wherever_the_table_is_read(load, tmp_path, days, problem):
    trained = load(table_of("29/01/2027", "01/02/2027"))
    with pytest.raises(askwise.AskwiseError, match=problem):
        with_files(trained, "booking", File(table_of(*days).encode(), tmp_path / "table.csv"), None)
    with pytest.raises(askwise.AskwiseError, match=problem):
        load(table_of(*days), "")
    with pytest.raises(askwise.AskwiseError, match=problem):
        askwise.init(tmp_path / "table.csv", tmp_path / "made")
    assert not (tmp_path / "made").exists()


def test_a_row_that_is_not_on_offer_shows_the_order(load):
    domain = load("day,room,status\n29/01/2027,red,taken\n05/02/2027,red,free\n", "only: {status: free}")
    assert domain.concepts["day"] == ["2027-02-05"]


def test_columns_that_are_not_said_or_not_dates_stay_as_they_are(load):
    table = "day,room,made\nMonday,1.2.10,01/02/2027\nFriday,1.3.11,02/03/2027\n"
    task = load(table, "keep: [made]").tasks["booking"]
    assert task.whole_row(0) == {"day": "Monday", "room": "1.2.10", "made": "01/02/2027"}


def test_the_domain_file_and_its_goals_may_spell_dates_as_the_table_does(load, tmp_path):
    (tmp_path / "goals.jsonl").write_text(json.dumps({"constraints": {"day": "05/02/2027"}}))
    keys = """
only: {day: [05/02/2027, 02/05/2027]}
concepts: {day: {synonyms: {05/02/2027: [opening night]}, prior: {02/05/2027: 3}}}
goals: goals.jsonl
"""
    table = table_of("29/01/2027", "05/02/2027", "02/05/2027")
    askwise.train(load(table, keys), manager="rule").save(tmp_path / "agent")
    domain = askwise.Agent.load(tmp_path / "agent").domain
    assert domain.concepts["day"] == ["2027-02-05", "2027-05-02"]
    assert synonyms_of(domain)["day"] == {"opening night": "2027-02-05"}
    assert domain.prior("day")[:2] == [1, 3]
    assert domain.goals[0].constraints == {"day": "2027-02-05"}
    served = with_files(domain, "booking", File(table.encode(), tmp_path / "table.csv"), None).domain
    assert served.tasks["booking"].table.values("day") == ["2027-02-05", "2027-05-02"]


def test_init_writes_the_zone_and_types_cells_with_an_offset(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    starts = ["2027-03-12T14:00:00Z", "2027-03-12T14:00:00-05:00", "2027-03-13 09:00 +0100"]
    (tmp_path / "slots.csv").write_text(table_of(*starts).replace("day", "start"))
    domain = askwise.init(tmp_path / "slots.csv", tmp_path / "made")
    assert domain.spec.timezone == "Asia/Tokyo"
    assert domain.types["start"] == "date"
    assert domain.concepts["start"] == starts


@pytest.mark.parametrize(
    ("cells", "keys", "note", "is_noted"),
    [
        (["Monday", "Friday"], "types: {day: weekday}", "no timezone", True),
        (["Monday", "Friday"], "types: {day: weekday}\ntimezone: Europe/Rome", "no timezone", False),
        (["early", "late"], "", "no timezone", False),
        (["9:00", "2:00"], "types: {day: time}", "9:00, 2:00. 8:00 to 11:59 are taken as morning", True),
        (["9:00", "14:00"], "types: {day: time}", "half of the day", False),
        (["9:00 am", "2:00 pm"], "types: {day: time}", "half of the day", False),
    ],
)
def test_check_notes_what_is_assumed_about_time(load, cells, keys, note, is_noted):
    assert (note in " ".join(review(load(table_of(*cells), keys)).notes)) == is_noted


def test_serve_names_the_zone_of_each_agent(load, tmp_path):
    for name, keys in ("rome", "timezone: Europe/Rome"), ("anywhere", ""):
        askwise.train(load(table_of("Monday", "Friday"), keys), manager="rule").save(tmp_path / name)
    with Server(tmp_path / "rome", tmp_path / "anywhere", TZ="Asia/Tokyo") as server:
        assert "Europe/Rome for rome\n" in server.log()
        assert "Asia/Tokyo for anywhere. That is only this machine's" in server.log()
