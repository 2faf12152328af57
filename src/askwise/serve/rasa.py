"""Rasa's REST channel, for existing chat widgets."""

import json
import re
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, ConfigDict

from askwise.confirm import Hypotheses
from askwise.domain.symbols import YES
from askwise.english.answers import ANSWER_WORDS, answer_in
from askwise.serve.conversations import Conversations
from askwise.serve.messages import Answer, Name, PromptId, Text, TurnId, answer
from askwise.store.records import Conversation
from askwise.util.validation import Rate

# Rasa's way to send an intent, with any confidence and entities. Widgets send those of a greeting when they open.
_INTENT = re.compile(r"/(?P<name>[^\s{@/]+)(@[\d.]+)?\s*(\{.*\})?", re.DOTALL)
_AGREEMENT = re.compile(r'/affirm\{"prompt_id": (?P<prompt_id>\d{1,9})\}')  # what the button Yes sends at a read-back
_GREETINGS = ("greet", "get_started", "session_start", "start")
SHORTEST_RANDOM_SENDER = 20  # characters, as in a socket's id


class Metadata(BaseModel):
    turn_id: TurnId = None
    prompt_id: PromptId = None
    confidence: Rate | None = None


class RasaMessage(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    sender: Name
    message: Text
    metadata: Metadata | None = None


def routes(conversations: Conversations) -> APIRouter:
    router = APIRouter(prefix="/webhooks/rest", tags=["Rasa"])

    @router.get("/")
    async def rasa_health() -> dict[str, str]:
        return {"status": "ok"}

    @router.post("/webhook", response_model=list[dict[str, Any]])
    def rasa_message(body: RasaMessage, request: Request, stream: bool = False, agent: str | None = None) -> Response:
        """A sender's first message begins a conversation, and so does the next after one has ended."""
        extra, intent = body.metadata or Metadata(), _INTENT.fullmatch(body.message.strip())
        text = intent["name"].replace("_", " ") if intent else body.message
        if agreed := _AGREEMENT.fullmatch(body.message):
            text, extra.prompt_id = ANSWER_WORDS[YES], int(agreed["prompt_id"])
        conversation = conversations.store.latest("rasa", body.sender)
        earlier = conversations.store.delivered(conversation, extra.turn_id) if conversation and extra.turn_id else None
        repeated = conversation and earlier and earlier.number == conversation.turns  # a widget may count afresh
        if not conversation or (conversation.status != "open" and not repeated):
            conversation = conversations.begin("rasa", agent, body.sender, source=request.state.source)
        _check_sender(conversations, conversation, body.sender, request.state.source)
        item: dict[str, Any] = {"recipient_id": body.sender}
        if intent and intent["name"] in _GREETINGS:
            entries = conversations.store.entries(conversation)
            item["text"] = (
                entries[-1].turn.text if entries and entries[-1].turn else conversations.chat(conversation).greeting
            )
        else:
            said: str | Hypotheses = text if extra.confidence is None else [(text, extra.confidence)]
            conversation, entry = conversations.reply(conversation, said, extra.turn_id, extra.prompt_id)
            item |= _item(answer(conversations, conversation, entry, request))
        return Response(f"{json.dumps(item)}\n", media_type="text/event-stream") if stream else JSONResponse([item])

    return router


def _check_sender(conversations: Conversations, conversation: Conversation, sender: str, source: str | None) -> None:
    """A name that another visitor could guess, or have too, holds only at the address where it began."""
    is_guessable = len(sender) < SHORTEST_RANDOM_SENDER or "@" in sender
    if source and is_guessable and conversation.source != conversations.store.hasher.of("source", source):
        raise HTTPException(
            409,
            "This sender is in a conversation from another address. Have the widget give each visitor a random "
            f"sender of {SHORTEST_RANDOM_SENDER} or more characters.",
        )


def _item(reply: Answer) -> dict[str, Any]:
    item: dict[str, Any] = {"text": reply.text}
    if reply.choices:
        item["buttons"] = [{"title": each.label, "payload": each.text} for each in reply.choices]
    if reply.expects == "consent":
        item["metadata"] = {"prompt_id": reply.prompt_id}
        for button in (each for each in item.get("buttons", ()) if answer_in(each["payload"]) == YES):
            button["payload"] = f"/affirm{json.dumps(item['metadata'])}"
    if reply.result or reply.done:
        item["custom"] = reply.model_dump(mode="json", include={"result", "done"})
    return item
