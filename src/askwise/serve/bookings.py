"""Bookings as the operator sees them."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from math import inf
from typing import Literal

from pydantic import BaseModel, Field

from askwise.dialogue.lookup import reference_key
from askwise.domain.domain import Domain
from askwise.store.database import Store
from askwise.store.index import HOME, STORE_FILE
from askwise.store.ledger import Intent, Status
from askwise.tables.sheets.writing import UTF8_MARK, csv_lines
from askwise.util.errors import AskwiseError


class ListedBooking(BaseModel):
    reference: str
    status: Status | Literal["cancelling"] = Field(description="The last two are still being tried.")
    task: str
    day: date | None = Field(description="The calendar date of the row, if it has a day.")
    row: dict[str, str | None]
    values: dict[str, str]
    notes: list[str]
    places: int
    made: datetime
    conversation: str


def listed_bookings(stores: Iterable[Store], latest: int | None = None) -> list[ListedBooking]:
    """All, or the `latest` to change in each store. Those whose outcome is not known are always among them."""
    return [_listed(status, intent) for store in stores for status, intent in store.bookings(latest)]


def _listed(status: Status, intent: Intent) -> ListedBooking:
    booking = intent.booking
    return ListedBooking(
        reference=booking.reference,
        status="cancelling" if intent.operation.kind == "cancel" else status,
        task=booking.task,
        day=date.fromordinal(intent.last_day) if intent.last_day else None,
        row=booking.option.row,
        values=booking.values,
        notes=list(booking.notes),
        places=intent.places,
        made=datetime.fromtimestamp(int(intent.at), UTC),
        conversation=intent.conversation,
    )


def cancel_booking(stores: Iterable[Store], reference: str) -> None:
    for store in stores:
        for status, intent in store.bookings():
            if status == "booked" and reference_key(intent.booking.reference) == reference_key(reference):
                if intent.by_backend:
                    raise AskwiseError(f"Booking {reference} is the backend's. Cancel it there.")
                store.cancel(intent)
                return
    raise AskwiseError(f"No booking stands under the reference {reference}. Take one from the list.")


def check_for_other_ledger(store: Store, domains: list[Domain]) -> None:
    """An agent that was trained into a new folder gets a new store, and would give away what is booked in the old."""
    names = {each.spec.name for each in domains if each.has_capacity}
    if not names or not store.path or store.path.parent.parent.name != HOME or store.bookings(latest=1):
        return
    for path in {*store.path.parent.parent.glob(f"*/{STORE_FILE}")} - {store.path}:
        with suppress(AskwiseError), Store(path) as other:
            standing = [
                each for status, each in other.bookings() if status == "booked" and (each.past_at or inf) > time.time()
            ]
            if clash := names & {each.scope.domain for each in standing}:
                break
    else:
        return
    raise AskwiseError(
        f"Another store has bookings of the domain {clash.pop()}, which this server would not see. To go on with them, "
        f"add --store {path}. To start afresh, name a new file."
    )


def details(booking: ListedBooking) -> dict[str, str]:
    """The row, and then what else the user gave."""
    cells = {column: cell for column, cell in booking.row.items() if cell}
    own = {role: value for role, value in booking.values.items() if value not in cells.values()}
    if booking.day and not any(cell.startswith(str(booking.day)) for cell in cells.values()):
        cells["calendar date"] = str(booking.day)
    if booking.notes:
        own["notes"] = "; ".join(booking.notes)
    return cells | {f"given {role}" if role in cells else role: value for role, value in own.items()}


def bookings_sheet(bookings: list[ListedBooking]) -> Iterator[bytes]:
    rows = [details(each) for each in bookings]
    columns = dict.fromkeys(column for row in rows for column in row)
    yield UTF8_MARK
    yield from csv_lines([("reference", "status", "task", *columns, "places", "made", "conversation")])
    for each, row in zip(bookings, rows, strict=True):
        cells = [row.get(column, "") for column in columns]
        about = each.places, each.made.isoformat(), each.conversation
        yield from csv_lines([(each.reference, each.status, each.task, *cells, *about)])
