"""The JSON API for conversations, which the web page uses too."""

from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Request, Response

from askwise.domain.domain import Domain
from askwise.domain.goal import Goal
from askwise.serve.conversations import Conversations
from askwise.serve.messages import (
    Answer,
    Beginning,
    Cards,
    Leaving,
    Overview,
    OwnGoal,
    Saying,
    answer,
    as_spoken,
    role_states,
)
from askwise.serve.own_bookings import OwnBookings
from askwise.speech import is_installed
from askwise.store.records import Conversation
from askwise.util.errors import AskwiseError, suggest


def routes(conversations: Conversations) -> APIRouter:
    router = APIRouter(prefix="/api/conversations", tags=["Conversations"])

    @router.post("", status_code=201)
    def begin(request: Request, body: Beginning | None = None) -> Overview:
        """Begin a conversation. Its `id` is all that the other routes need, so keep it from other users."""
        body = body or Beginning()
        new = conversations.begin(
            "api", body.agent, study=body.study, label=body.label, hand_off=body.hand_off, source=request.state.source
        )
        return overview(conversations, new, request)

    @router.get("/{id}")
    def read(id: str, request: Request) -> Overview:
        """The conversation so far."""
        return overview(conversations, conversations.find("api", id), request)

    @router.get("/{id}/bookings")
    def read_bookings(id: str) -> Cards:
        """They change when the operator, another conversation or a late backend changes them."""
        found = conversations.find("api", id)
        return Cards(
            turns=found.turns, bookings=OwnBookings(conversations.store, found, conversations.chat(found)).cards
        )

    @router.post("/{id}/turns", response_model=Answer)
    async def say(id: str, body: Saying, request: Request) -> Response:
        """Send the user's turn, and get the agent's."""

        def reply() -> Response:
            found = conversations.find("api", id)
            conversation, entry = conversations.reply(found, body.said(), body.turn_id, body.prompt_id)
            body_text = answer(conversations, conversation, entry, request).model_dump_json()
            return Response(body_text, media_type="application/json")

        return await to_thread.run_sync(reply)  # a plain route would take a second thread to check its answer

    @router.post("/{id}/end")
    def end(id: str, request: Request, body: Leaving | None = None) -> Overview:
        """Say that the user has left, or whether the task succeeded. The first verdict stands."""
        conversation, body = conversations.find("api", id), body or Leaving()
        goal = _goal(body.goal, conversations.served(conversation).agent.domain) if body.goal else None
        return overview(conversations, conversations.end(conversation, body.success, goal), request)

    return router


def overview(conversations: Conversations, conversation: Conversation, request: Request) -> Overview:
    chat, entries = conversations.chat(conversation), conversations.store.entries(conversation)
    own = OwnBookings(conversations.store, conversation, chat)
    state, results, cards = chat.snapshot()["state"], own.results, own.cards
    if not request.state.is_operator:
        state, results = _without_whole_rows(state), [as_spoken(chat.agent.domain.tasks[e.task], e) for e in results]
    return Overview(
        **conversations.served(conversation).outline,
        id=conversation.id,
        prompt_id=chat.prompt_id,
        agent=conversation.agent,
        status=conversation.status,
        goal=conversation.goal,
        success=conversation.success,
        roles=role_states(chat.roles()),
        turns=[answer(conversations, conversation, entry, request) for entry in entries],
        state=state,
        results=results,
        booking=next((each.text for each in reversed(cards) if each.status == "booked"), None),
        bookings=cards,
        speech=conversations.options.recogniser != "none" and is_installed(),
    )


def _without_whole_rows(data: Any) -> Any:
    """A state's options hold every column that is kept, and a booking may hold a reference that was not given."""
    if isinstance(data, list):
        return [*map(_without_whole_rows, data)]
    if not isinstance(data, dict):
        return data
    if isinstance(data.get("key"), str) and isinstance(data.get("cells"), dict):
        return {name: data[name] for name in ("task", "key", "cells")}
    if data.get("is_partial") is True:
        data = data | {"reference": ""}
    return {name: _without_whole_rows(each) for name, each in data.items()}


def _goal(given: OwnGoal, domain: Domain) -> Goal:
    for names, known in (given.constraints, domain.roles), (given.questions, domain.answerable):
        for name in names:
            if name not in known:
                raise AskwiseError(f'goal: there is no slot "{name}" for that. {suggest(name, known)}')
    constraints = {}
    for role, value in given.constraints.items():
        if (spelled := domain.spelling(domain.concept_of[role], value)) is None:
            raise AskwiseError(f'goal: {role} has no value "{value}". {suggest(value, domain.heard_values(role))}')
        constraints[role] = spelled
    if unordered := [role for role in given.relations if role not in constraints or role not in domain.types]:
        raise AskwiseError(f"goal: {unordered[0]} has a relation, but no ordered value. Remove the relation.")
    return Goal(constraints, tuple(dict.fromkeys(given.questions)), given.relations)
