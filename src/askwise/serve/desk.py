"""The operator's routes for bookings: the diary, the exports, the calendar's feed, and cancelling."""

from datetime import date, timedelta
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import Response, StreamingResponse
from pydantic import Field, StringConstraints

from askwise.booking.backend import MAX_REFERENCE
from askwise.booking.outbox import settle_by_hand
from askwise.dialogue.world import Outcome
from askwise.serve.bookings import ListedBooking, as_listed, cancel_booking, listed_bookings
from askwise.serve.conversations import Conversations
from askwise.serve.exports import bookings_calendar, bookings_sheet
from askwise.serve.messages import Body, Name
from askwise.serve.operator import attachment
from askwise.store.desk import DiaryFilter
from askwise.store.ledger import Stale
from askwise.util.errors import AskwiseError

FEED_DAYS = 30  # for which the feed keeps a booking that is past
CALENDAR = "text/calendar"


class Settlement(Body):
    done: bool = Field(description="Whether the backend has made the booking, or the cancellation.")
    reference: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_REFERENCE)] | None = None


def routes(conversations: Conversations) -> APIRouter:
    router, store = APIRouter(tags=["Operator"]), conversations.shown

    def today() -> date:
        return min(map(conversations.today, conversations.agents_in_use()), default=date.today())

    @router.get("/api/operator/diary")
    def read_diary(
        response: Response,
        since: Annotated[date | None, Query(description="By default today or, with `q` or `until`, any day.")] = None,
        until: date | None = None,
        resource: Name | None = None,
        q: Annotated[str, Query(max_length=500, description="A reference, or words of the booking.")] = "",
        agent: Name | None = None,
        closed: Annotated[bool, Query(description="Also those that were moved or cancelled.")] = False,
        count: Annotated[int, Query(ge=1, le=1000)] = 100,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> list[ListedBooking]:
        """By day, by resource and then by time. X-Total-Count has their number."""
        since = since or (None if q.strip() or (until and until < today()) else today())
        chosen = DiaryFilter(since, until, resource, q, agent, only_standing=not closed)
        response.headers["X-Total-Count"] = str(store.desk.total(chosen))
        return as_listed(store.desk.diary(chosen, count, offset))

    @router.get("/api/operator/resources")
    def list_resources() -> list[str]:
        """Those that have bookings."""
        return store.desk.resources()

    @router.get("/api/operator/bookings")
    def list_bookings(latest: Annotated[int | None, Query(ge=0, le=1_000_000)] = None) -> list[ListedBooking]:
        """The oldest first: all, or the `latest` to change and any whose outcome is not known."""
        return listed_bookings([store], latest)

    @router.get("/api/operator/bookings.csv", response_class=Response)
    def export_bookings() -> Response:
        headers = attachment("bookings.csv")
        return StreamingResponse(bookings_sheet(listed_bookings([store])), headers=headers, media_type="text/csv")

    @router.get("/api/operator/bookings.ics", response_class=Response)
    def export_calendar() -> Response:
        headers = attachment("bookings.ics")
        return StreamingResponse(bookings_calendar(listed_bookings([store])), headers=headers, media_type=CALENDAR)

    @router.get("/calendar.ics", response_class=Response)
    def feed(resource: Name | None = None) -> Response:
        """For a calendar to subscribe to, with the calendar's token as `?token=`."""
        found = store.desk.diary(DiaryFilter(today() - timedelta(FEED_DAYS), resource=resource))
        return StreamingResponse(bookings_calendar(as_listed(found)), media_type=CALENDAR)

    @router.delete("/api/operator/bookings/{reference}", status_code=204)
    def cancel(reference: str, id: Name | None = None) -> None:
        """Cancel a booking of the server's own ledger. Its caller is not told. With `id`, only if it has not moved."""
        try:
            cancel_booking([store], reference, id)
        except Stale:
            raise HTTPException(409, f"Booking {reference} has been changed meanwhile. Look at it again.") from None

    @router.post("/api/operator/operations/{id}", status_code=204)
    def settle(id: str, body: Settlement) -> None:
        """Say how a booking or a cancellation came out that the backend has not answered. It is tried no more."""
        if not (intent := store.ledger.intent(id)) or not store.desk.has(intent):
            raise HTTPException(404, "There is no such operation. Take the id of a booking whose status is unknown.")
        is_booked = body.done and intent.operation.kind == "book"
        if is_booked and not body.reference:
            raise AskwiseError("reference: a booking that was made needs one. Take it from your backend.")
        outcome = Outcome("done" if body.done else "rejected", (is_booked and body.reference) or "")
        try:
            settle_by_hand(store.ledger, intent, outcome)
        except Stale:
            raise HTTPException(409, "The backend has given another answer meanwhile. Look at it again.") from None

    return router
