"""The operator's routes for bookings: the diary, the exports, the calendar's feed, and cancelling."""

from datetime import date, timedelta
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import Response, StreamingResponse

from askwise.serve.bookings import ListedBooking, as_listed, cancel_booking, listed_bookings
from askwise.serve.conversations import Conversations
from askwise.serve.exports import bookings_calendar, bookings_sheet
from askwise.serve.messages import Name
from askwise.serve.operator import attachment
from askwise.store.desk import DiaryFilter
from askwise.store.ledger import Stale

FEED_DAYS = 30  # for which the feed keeps a booking that is past
CALENDAR = "text/calendar"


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

    return router
