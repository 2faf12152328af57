"""The operator's routes that delete: conversations, or all that there is of one person."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import AwareDatetime, BaseModel, Field

from askwise.serve.bookings import ListedBooking, as_listed
from askwise.serve.conversations import Conversations
from askwise.serve.messages import Body, Name
from askwise.store.database import Store
from askwise.store.people import People
from askwise.store.records import Channel
from askwise.util.errors import AskwiseError

DryRun = Annotated[bool, Query(description="Only count them.")]


class Deleted(BaseModel):
    deleted: int
    left: str | None = Field(default=None, description="What the database's owner has yet to do, if anything.")


class Person(Body):
    person: Name = Field(description="A name, a phone number or an e-mail address, in any spelling.")
    dry_run: bool = Field(default=False, description="Only show what would be erased.")
    keep: list[Name] = Field(default=[], description="Ids or references from a dry run that are somebody else's.")


class Trace(BaseModel):
    id: str
    channel: Channel
    agent: str
    began: datetime
    turns: int
    details: list[str] = Field(description="The names, numbers and addresses that its user gave.")


class Erased(BaseModel):
    conversations: list[Trace]
    bookings: list[ListedBooking] = Field(description="As they stood before.")
    left: list[str] = Field(description="What has to be done elsewhere.")


def erase_person(store: Store, asked: Person) -> Erased:
    """Throughout the store, whichever agent they spoke with."""
    people = People(store)
    traces = people.traces_of(asked.person).without(asked.keep)
    if not asked.dry_run:
        people.erase(traces)
    shown = [
        Trace(
            id=each.id, channel=each.channel, agent=each.agent, began=each.began_at, turns=each.turns, details=details
        )
        for each, details, *_ in traces.calls
    ]
    return Erased(conversations=shown, bookings=as_listed(traces.bookings), left=people.left_after(traces))


def routes(conversations: Conversations) -> APIRouter:
    router, shown, whole = (
        APIRouter(prefix="/api/operator", tags=["Operator"]),
        conversations.shown,
        conversations.store,
    )

    def delete(ids: list[str], dry_run: bool) -> Deleted:
        count = len({*ids}) if dry_run else whole.delete(ids)
        return Deleted(deleted=count, left=whole.connections.left_to_owner or None)

    @router.delete("/conversations/{id}", response_model_exclude_none=True)
    def delete_conversation(id: str, same_sender: bool = False, dry_run: DryRun = False) -> Deleted:
        """With `same_sender`, also the others of its sender, with any agent that the store has."""
        if not (found := shown.conversation(id)):
            raise HTTPException(404, "There is no such conversation. It may have been deleted already.")
        return delete([id, *(whole.chosen([found.caller]) if same_sender and found.caller else ())], dry_run)

    @router.delete("/conversations", response_model_exclude_none=True)
    def delete_conversations(
        before: AwareDatetime | None = None,
        sender: str | None = None,
        label: Name | None = None,
        dry_run: DryRun = False,
    ) -> Deleted:
        """Those that began before a time. Or those of one sender or label, with any agent that the store has."""
        if sum(each is not None for each in (before, sender, label)) != 1:
            raise AskwiseError("Give either before or sender, or else label.")
        if before:
            return delete(shown.chosen(before=before.timestamp()), dry_run)
        return delete(whole.chosen(label=label) if label else whole.chosen(whole.hashes_of(sender or "")), dry_run)

    @router.post("/erasures")
    def erase_a_person(body: Person) -> Erased:
        """Erase a person's conversations and bookings. Those of the server's own ledger that stand are cancelled."""
        return erase_person(whole, body)

    return router
