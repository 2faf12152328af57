"""Dates, times and zones in the cells of a table."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

import askwise
from askwise.util.moments import Moment, instant_of, read_moment, read_moments

NEW_YORK = ZoneInfo("America/New_York")


def domain_with(folder, keys, table="day,room\n2027-03-12,red\n2027-03-13,blue\n"):
    (folder / "table.csv").write_text(table)
    (folder / "domain.yaml").write_text(f"format: 2\ntable: table.csv\nask: [day]\n{keys}\n")
    return askwise.load_domain(folder)


@pytest.mark.parametrize(
    "cell",
    [
        "2027-03-12T14:00:00Z",
        "2027-03-12T14:00:00.000Z",
        "2027-03-12 09:00-05:00",
        "2027-03-12 09:00:00-05",
        "2027-03-12T04:00-10:00",
        "2027-03-12 15:00 +0100",
        "2027-03-12 19:30+05:30",
        "2027-03-13T03:00+13:00",
        "2027-03-12 14:00 UTC",
        "2027-03-12 15:00 UTC+1",
        "Fri, 12 Mar 2027 14:00:00 GMT",
        "March 12, 2027 2:00 pm UTC",
    ],
)
def test_a_cell_with_an_offset_is_read_on_the_clock_of_the_zone(cell):
    assert instant_of(cell) == datetime(2027, 3, 12, 14, tzinfo=UTC)
    assert read_moments([cell], NEW_YORK) == [Moment(2027, 3, 12, 4, (9 * 60,))]


def test_an_offset_can_change_the_day_and_without_a_zone_is_read_as_written():
    assert read_moment("2028-01-01T02:00Z", zone=NEW_YORK) == Moment(2027, 12, 31, 4, (21 * 60,))
    assert read_moment("2028-01-01T02:00Z") == Moment(2028, 1, 1, 5, (2 * 60,))
    assert instant_of("2027-03-12T14:00:01.25Z") == datetime(2027, 3, 12, 14, 0, 1, 250_000, UTC)


@pytest.mark.parametrize(
    "cell",
    [
        "9:00-10:00",
        "9am-5pm",
        "9:00, 10:00",
        "5-7 March",
        "March 5-7, 2027",
        "5-2 09:00",
        "05/02 09:00",
        "5 2 2027 09:00",
        "2027-03-12 09:00-10:00",
        "2027-03-12 9:00-5:00",
        "2027-03-12 12:00-01:00",
        "2027-03-12 09:00-09:30",
        "2027-02-30T09:00Z",
        "0001-01-01T00:00+05:00",
    ],
)
def test_a_span_or_a_date_that_is_unclear_or_impossible_is_no_moment(cell):
    assert instant_of(cell) is None
    assert read_moment(cell, zone=NEW_YORK) is None


def test_a_cell_without_an_offset_stays_on_its_own_clock():
    assert instant_of("2027-03-12 14:00") is None
    assert read_moment("2027-03-12 14:00", zone=NEW_YORK) == Moment(2027, 3, 12, 4, (14 * 60,))


@pytest.mark.parametrize(("variable", "zone"), [("Asia/Tokyo", "Asia/Tokyo"), ("America/Lima", "America/Lima")])
def test_the_zone_is_the_files_or_else_the_machines(tmp_path, monkeypatch, variable, zone):
    monkeypatch.setenv("TZ", variable)
    assert domain_with(tmp_path, "").spec.zone().key == zone
    assert domain_with(tmp_path, "timezone: America/New_York").spec.zone() == NEW_YORK


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("Europe/Lodnon", 'Did you mean "Europe/London"'),
        ("los angeles", 'Did you mean "America/Los_Angeles"'),
        ("PST", "Give an IANA name"),
        ("../etc", "Give an IANA name"),
    ],
)
def test_an_unknown_zone_gets_a_suggestion(tmp_path, name, hint):
    with pytest.raises(askwise.AskwiseError, match=f'domain.yaml:4: there is no time zone "{name}". {hint}'):
        domain_with(tmp_path, f"timezone: {name}")
