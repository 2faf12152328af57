"""Bookings as a spreadsheet and as a calendar."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from askwise.serve.bookings import ListedBooking
from askwise.tables.sheets.writing import UTF8_MARK, csv_lines

MAX_SUMMARY = 4  # details in an event's title


def bookings_sheet(bookings: list[ListedBooking]) -> Iterator[bytes]:
    columns = dict.fromkeys(column for each in bookings for column in each.details)
    yield UTF8_MARK
    yield from csv_lines(
        [("reference", "status", "task", *columns, "places", "made", "conversation", "starts", "ends")]
    )
    for each in bookings:
        cells = [each.details.get(column, "") for column in columns]
        about = each.places, each.made.isoformat(), each.conversation, _shown(each, each.start), _shown(each, each.end)
        yield from csv_lines([(each.reference, each.status, each.task, *cells, *about)])


def _shown(booking: ListedBooking, moment: datetime | None) -> str:
    if not moment:
        return ""
    return moment.isoformat(timespec="minutes") if booking.has_time else moment.date().isoformat()


def bookings_calendar(bookings: Iterable[ListedBooking]) -> Iterator[bytes]:
    """An event for each booking that stands and has a day. A move keeps its event, if it keeps its reference."""
    from icalendar import Calendar, Event  # slow to import, and seldom needed

    calendar = Calendar(version="2.0", prodid="-//askwise//bookings//EN")
    calendar.add("x-wr-calname", "Bookings")
    for each in (each for each in bookings if each.status == "booked" and each.day):
        event, details = Event(), each.details
        event.add("uid", f"{each.reference or each.id}@askwise")
        event.add("dtstamp", each.made)
        event.add("sequence", int(each.made.timestamp()) // 10)  # which grows with each move
        for name, moment in ("dtstart", each.start), ("dtend", each.end):
            if moment:
                event.add(name, moment.astimezone(UTC) if each.has_time else moment.date())
        if not each.start:
            event.add("dtstart", each.day)
        named = [value for name, value in details.items() if not any(map(str.isdigit, value)) and name != "notes"]
        event.add("summary", ", ".join(named[:MAX_SUMMARY]) or f"Booking {each.reference}")
        lines = {"reference": each.reference, **details}
        event.add("description", "\n".join(f"{name}: {value}" for name, value in lines.items()))
        calendar.add_component(event)
    yield calendar.to_ical()
