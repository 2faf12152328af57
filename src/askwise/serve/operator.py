"""The operator's routes: list, measure, export and delete."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import Response, StreamingResponse
from pydantic import AwareDatetime, BaseModel, Field

from askwise.dialogue.turn import Result
from askwise.logs.stored import export_lines, export_sheet
from askwise.serve.api import overview
from askwise.serve.bookings import ListedBooking, bookings_sheet, cancel_booking, listed_bookings
from askwise.serve.desk import Desk, caller_key
from askwise.serve.measures import measures
from askwise.serve.messages import Overview, Standing
from askwise.store.records import Channel
from askwise.util.errors import AskwiseError


class Listed(BaseModel):
    id: str
    channel: Channel
    agent: str
    label: str | None
    began: datetime
    turns: int
    status: Standing
    success: bool | None
    result: Result | None
    operation: str | None = Field(description="The key of a booking or cancellation whose outcome was not told.")


def routes(desk: Desk) -> APIRouter:
    router, store = APIRouter(prefix="/api/operator", tags=["Operator"]), desk.store.of(desk.placement.shown)

    @router.get("/conversations")
    def list_conversations(count: Annotated[int, Query(ge=1, le=1000)] = 50, before: str | None = None) -> list[Listed]:
        """The latest first. For the next page, give the last one's id as `before`."""
        return [Listed.model_validate(each, from_attributes=True) for each in store.newest(count, before)]

    @router.get("/conversations/{id}")
    def read_conversation(id: str, request: Request) -> Overview:
        """A chat of any channel."""
        if not (found := store.conversation(id)) or found.channel == "confirmer":
            raise HTTPException(404, "There is no such chat. Take an id from the list.")
        return overview(desk, found, request)

    @router.get("/measures")
    def measure() -> list[dict[str, Any]]:
        """Completion, length, success and concept precision, for each version of each agent."""
        return measures([store])

    @router.get("/export", response_class=Response)
    def export(format: Literal["csv", "jsonl"] = "csv") -> Response:
        """Every conversation: as a spreadsheet of turns, or as transcripts that `askwise fit` reads."""
        lines, kind = (export_sheet, "text/csv") if format == "csv" else (export_lines, "application/jsonl")
        headers = {"Content-Disposition": f'attachment; filename="conversations.{format}"'}
        return StreamingResponse(lines([store]), headers=headers, media_type=kind)

    @router.get("/problems")
    def problems() -> list[str]:
        """A table that cannot be read, and bookings that need seeing to."""
        return desk.problems()

    @router.get("/bookings")
    def list_bookings() -> list[ListedBooking]:
        """The oldest first."""
        return listed_bookings([store])

    @router.get("/bookings.csv", response_class=Response)
    def export_bookings() -> Response:
        headers = {"Content-Disposition": 'attachment; filename="bookings.csv"'}
        return StreamingResponse(bookings_sheet(listed_bookings([store])), headers=headers, media_type="text/csv")

    @router.delete("/bookings/{reference}", status_code=204)
    def cancel(reference: str) -> None:
        """Cancel a booking of the server's own ledger. Its caller is not told."""
        cancel_booking([store], reference)

    @router.delete("/conversations/{id}")
    def delete_conversation(id: str) -> dict[str, int]:
        if not store.delete(ids=[id]):
            raise HTTPException(404, "There is no such conversation. Take an id from the list.")
        return {"deleted": 1}

    @router.delete("/conversations")
    def delete_conversations(before: AwareDatetime | None = None, sender: str | None = None) -> dict[str, int]:
        """Those that began before a time. Or those of one of Rasa's senders, with any agent that the store has."""
        if (before is None) == (sender is None):
            raise AskwiseError("Give either before or sender.")
        if before:
            return {"deleted": store.delete(before=before.timestamp())}
        return {"deleted": desk.store.delete(caller=caller_key("rasa", sender or ""))}

    return router
