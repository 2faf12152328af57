"""The operator's routes: find, read, measure, export and delete."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import Response, StreamingResponse
from pydantic import AwareDatetime, BaseModel, Field

from askwise.agent.saved_chats import SavedChat
from askwise.agent.testing import result_by_slot
from askwise.dialogue.turn import Result
from askwise.domain.domain import Domain
from askwise.domain.faq import MAX_ENTRIES, FaqEntry
from askwise.english.words import label
from askwise.logs.stored import export_lines, export_sheet
from askwise.serve.api import overview
from askwise.serve.bookings import ListedBooking, as_listed
from askwise.serve.conversations import Conversations
from askwise.serve.failures import Failures, failures
from askwise.serve.lessons import Lesson, examples_file, faq_file, synonyms_file
from askwise.serve.measures import measures
from askwise.serve.messages import Body, Name, Overview
from askwise.serve.reader import understood
from askwise.store.records import Channel, Conversation, Standing
from askwise.store.summaries import Filter, Outcome
from askwise.store.transcripts import to_transcript
from askwise.util.errors import AskwiseError

MAX_SHOWN_VALUES = 2000  # of a role, to choose from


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
    outcome: Outcome = Field(default="nothing", description="`cancelled` if its booking has since been.")
    bookings: list[ListedBooking] = Field(default=[], description="Each that it has made, as that stands now.")


class Read(Overview):
    about: Listed
    understood: list[str] = Field(description="For each turn, what the agent made of it, in words.")
    has_sender: bool


class RoleValues(BaseModel):
    label: str
    values: list[str]


class Lessons(Body):
    agent: Name
    lessons: list[Lesson] = Field(min_length=1, max_length=500)


class Answered(Body):
    faq: list[FaqEntry] = Field(min_length=1, max_length=MAX_ENTRIES)


def _period(
    agent: Name | None = None, since: AwareDatetime | None = None, until: AwareDatetime | None = None
) -> Filter:
    return Filter(agent=agent, since=since.timestamp() if since else None, until=until.timestamp() if until else None)


Period = Annotated[Filter, Depends(_period)]


def _search(
    period: Period,
    q: Annotated[str, Query(max_length=500, description="Words, or an id, a reference, a label or a sender.")] = "",
    channel: Channel | None = None,
    status: Standing | None = None,
    outcome: Outcome | None = None,
    label: Name | None = None,
) -> Filter:
    return replace(period, words=q, channel=channel, status=status, outcome=outcome, label=label)


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def routes(conversations: Conversations) -> APIRouter:
    router, store = APIRouter(prefix="/api/operator", tags=["Operator"]), conversations.shown

    def listed(found: list[Conversation], outcomes: dict[str, Outcome]) -> list[Listed]:
        made = as_listed(store.desk.made_in([each.id for each in found]))
        return [
            Listed.model_validate(each, from_attributes=True).model_copy(
                update={"outcome": outcomes[each.id], "bookings": [one for one in made if one.conversation == each.id]}
            )
            for each in found
        ]

    def find_chat(id: str) -> Conversation:
        if not (found := store.conversation(id)) or found.channel == "confirmer":
            raise HTTPException(404, "There is no such chat. It may have been deleted.")
        return found

    def live_domain(agent: str) -> Domain:
        name = conversations.choose(agent, conversations.registry.agents, "agent", "train")
        return conversations.agents_in_use()[conversations.registry.agents.index(name)].domain

    @router.get("/conversations")
    def list_conversations(
        chosen: Annotated[Filter, Depends(_search)],
        response: Response,
        count: Annotated[int, Query(ge=1, le=1000)] = 50,
        before: str | None = None,
    ) -> list[Listed]:
        """The latest first. For the next page, give the last one's id as `before`. X-Total-Count has their number."""
        chosen = replace(chosen, callers=store.hashes_of(chosen.words.strip()))
        outcomes = dict(store.summaries.find(chosen, count, before))
        is_all = not before and len(outcomes) < count
        response.headers["X-Total-Count"] = str(len(outcomes) if is_all else store.summaries.total(chosen))
        return listed(store.conversations([*outcomes]), outcomes)

    @router.get("/conversations/{id}")
    def read_conversation(id: str, request: Request) -> Read:
        """A chat of any channel."""
        whole, domain = (
            overview(conversations, found := find_chat(id), request),
            conversations.served(found).agent.domain,
        )
        words = [understood(domain, each.heard) for each in whole.turns]
        (about,) = listed([found], {id: store.summaries.outcome(id)})
        return Read(**dict(whole), about=about, understood=words, has_sender=bool(found.caller))

    @router.get("/conversations/{id}/test", response_class=Response)
    def export_test(id: str) -> Response:
        """A chat as a file for `askwise test`."""
        domain = conversations.served(found := find_chat(id)).agent.domain
        if not (transcript := to_transcript(found, store.entries(found), domain)).exchanges:
            raise AskwiseError("This chat has no turn to replay. Choose another.")
        saved = SavedChat.of(domain, transcript, result_by_slot(domain, found.result))
        return Response(saved.to_yaml(), headers=attachment("conversation.yaml"), media_type="application/yaml")

    @router.get("/agents")
    def list_agents() -> list[str]:
        """Those that are served, and those that have conversations."""
        return sorted({*conversations.registry.agents, *store.summaries.agents()})

    @router.get("/roles")
    def list_roles(agent: Name) -> dict[str, RoleValues]:
        """Those of an agent that is served, with the values that a user can give."""
        domain = live_domain(agent)
        return {
            role: RoleValues(label=label(domain, role), values=domain.heard_values(role)[-MAX_SHOWN_VALUES:])
            for role in domain.roles
            if role not in domain.open_types
        }

    @router.get("/measures")
    def measure(chosen: Period) -> list[dict[str, Any]]:
        """Completion, length, success and concept precision, for each version of each agent."""
        return measures([store], chosen)

    @router.get("/failures")
    def list_failures(chosen: Period) -> list[Failures]:
        """Where each agent fails people."""
        return failures(store, chosen)

    @router.post("/lessons", response_class=Response)
    def export_lessons(body: Lessons, format: Literal["synonyms", "examples"]) -> Response:
        """What failed sentences meant, as a part of a domain file or as a table of examples. Nothing is stored."""
        domain = live_domain(body.agent)
        if format == "synonyms":
            return Response(
                synonyms_file(domain, body.lessons), headers=attachment("synonyms.yaml"), media_type="application/yaml"
            )
        return Response(examples_file(domain, body.lessons), headers=attachment("examples.csv"), media_type="text/csv")

    @router.post("/faq", response_class=Response)
    def export_faq(body: Answered) -> Response:
        """Questions with their answers, as a part of a domain file. Nothing is stored."""
        return Response(faq_file(body.faq), headers=attachment("faq.yaml"), media_type="application/yaml")

    @router.get("/export", response_class=Response)
    def export(format: Literal["csv", "jsonl"] = "csv", agent: Name | None = None) -> Response:
        """Every conversation, or an agent's: as a spreadsheet of turns, or as transcripts that `askwise fit` reads."""
        chosen = store.of(store.summaries.owners(agent)) if agent else store
        lines, kind = (export_sheet, "text/csv") if format == "csv" else (export_lines, "application/jsonl")
        return StreamingResponse(lines([chosen]), headers=attachment(f"conversations.{format}"), media_type=kind)

    @router.get("/problems")
    def problems() -> list[str]:
        """A table or a calendar that cannot be read, and bookings that need seeing to."""
        return conversations.problems()

    return router
