"""Bookings as the operator sees them."""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import Literal

from pydantic import BaseModel, Field

from askwise.dialogue.state import Booking
from askwise.store.database import Store
from askwise.store.desk import Listed
from askwise.store.intents import Intent
from askwise.store.ledger import Stale, Status
from askwise.util.errors import AskwiseError


class ListedBooking(BaseModel):
    id: str = Field(description="It changes when the booking is moved, while the reference may stay.")
    reference: str
    status: Status | Literal["cancelling"] = Field(description="For the last two, the backend has not answered.")
    can_cancel: bool = Field(description="False unless it stands in the server's own ledger.")
    task: str
    day: date | None = Field(description="The calendar date of the row, if it has a day.")
    start: datetime | None = Field(description="With the domain's offset, if the row has a day.")
    end: datetime | None
    has_time: bool = Field(description="If not, it takes whole days.")
    resource: str | None
    row: dict[str, str | None]
    values: dict[str, str]
    notes: list[str]
    places: int
    total: str | None
    made: datetime
    conversation: str
    details: dict[str, str] = Field(description="The row, and then what else the user gave, each under its name.")


def as_listed(found: Listed) -> list[ListedBooking]:
    return [_listed(status, intent) for status, intent in found]


def listed_bookings(stores: Iterable[Store], latest: int | None = None) -> list[ListedBooking]:
    """All, or the `latest` to change in each store. Those whose outcome is not known are always among them."""
    return [each for store in stores for each in as_listed(store.desk.everything(latest))]


def _listed(status: Status, intent: Intent) -> ListedBooking:
    booking, period = intent.booking, intent.period
    last_day = date.fromordinal(intent.last_day) if intent.last_day else None
    return ListedBooking(
        id=intent.key,
        reference=booking.reference,
        status="cancelling" if intent.operation.kind == "cancel" else status,
        can_cancel=status == "booked" and not intent.by_backend,
        task=booking.task,
        day=period.start.date() if period else last_day,
        start=period.start if period else None,
        end=period.end if period else None,
        has_time=bool(period and period.has_time),
        resource=period.resource if period else None,
        row=booking.option.row,
        values=booking.values,
        notes=list(booking.notes),
        places=intent.places,
        total=booking.total or None,
        made=datetime.fromtimestamp(int(intent.at), UTC),
        conversation=intent.conversation,
        details=_details(booking, last_day if not period else None),
    )


def _details(booking: Booking, day: date | None) -> dict[str, str]:
    """A role's value is left out if its own column has it, but not if some other column happens to."""
    cells, spoken = {column: cell for column, cell in booking.option.row.items() if cell}, booking.option.cells
    own = {role: value for role, value in booking.values.items() if role not in spoken and cells.get(role) != value}
    if day and not any(cell.startswith(str(day)) for cell in cells.values()):
        cells["calendar date"] = str(day)
    if booking.notes:
        own["notes"] = "; ".join(booking.notes)
    if booking.total:
        own["total"] = booking.total
    return cells | {f"given {role}" if role in cells else role: value for role, value in own.items()}


def cancel_booking(stores: Iterable[Store], reference: str, id: str | None = None) -> None:
    """With an `id`, it raises Stale if the booking under that reference is now another."""
    for store in stores:
        for intent in store.desk.standing(reference):
            if intent.by_backend:
                raise AskwiseError(f"Booking {reference} is the backend's. Cancel it there.")
            if id not in (None, intent.key):
                raise Stale
            store.cancel(intent)
            return
    raise AskwiseError(f"No booking stands under the reference {reference}. Take one from the list.")
