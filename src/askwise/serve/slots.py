"""The Confirmer over HTTP."""

import time
from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from askwise.confirm import Decision
from askwise.confirm.hypotheses import MAX_HYPOTHESES
from askwise.confirmer.listed import ListPolicy
from askwise.domain.open_types import OpenName
from askwise.serve.conversations import Conversations, TakenTurn
from askwise.serve.messages import Body, Name, TurnId
from askwise.store.records import Conversation, Entry
from askwise.store.summaries import SummaryPart

Value = Annotated[str, Field(max_length=200)]
Confidence = Annotated[float, Field(ge=0, le=100, description="On the scale of the logs that were fitted.")]


class SlotBeginning(Body):
    concept: Name
    policy: Name | None = Field(default=None, description="By default, one at random.")
    values: list[Value] | None = Field(default=None, description="In place of those that were fitted.")
    type: OpenName | None = None
    pattern: Name | None = Field(default=None, description="Of a code.")
    region: Name | None = Field(default=None, description="Of a phone number.")
    label: Name | None = Field(default=None, description="Shown to the operator: your id of the call, say.")


class Hearing(Body):
    heard: Value | Annotated[list[tuple[Value, Confidence]], Field(max_length=MAX_HYPOTHESES)] | None = Field(
        description="A value or words, yes or no, an n-best list of [text, confidence], or null for silence."
    )
    confidence: Confidence | None = None
    unprompted: bool = False
    verifying: Name | None = None
    turn_id: TurnId = None


class SlotAnswer(BaseModel):
    id: str
    action: Literal["ask", "verify", "submit", "give_up"]
    value: str | None
    probability: float | None
    reason: str
    prompt: str = Field(description="What to say for an ask or a verify.")


def routes(conversations: Conversations) -> APIRouter:
    router = APIRouter(prefix="/api/slots", tags=["Confirmer"])

    @router.post("", status_code=201)
    def begin_slot(body: SlotBeginning) -> SlotAnswer:
        """Begin to settle one value, and get the first decision."""
        name = conversations.choose(body.policy, conversations.registry.policies, "policy", "fit")
        slot = conversations.registry.confirmer(version := conversations.registry.current(name)).start(
            body.concept, body.values, body.type, body.pattern, body.region
        )
        new = conversations.conversation("confirmer", name, version, slot.state())
        new.label = body.label
        return _answer(conversations.store.begin(new), slot.decide())

    @router.get("/{id}")
    def decide(id: str) -> SlotAnswer:
        """The decision as it stands."""
        found = conversations.find("confirmer", id)
        return _answer(found, conversations.registry.confirmer(found.version).restore(found.snapshot).decide())

    @router.post("/{id}/turns")
    def hear(id: str, body: Hearing) -> SlotAnswer:
        """Send the reply to the last decision, and get the next."""

        def take_turn(found: Conversation) -> TakenTurn:
            slot = conversations.registry.confirmer(found.version).restore(found.snapshot)
            slot.hear(body.heard, body.confidence, unprompted=body.unprompted, verifying=body.verifying)
            heard: list[Any] = [(body.heard, body.confidence)] if isinstance(body.heard, str) else body.heard or []
            scaled = [(text, confidence and confidence / slot.confidence_scale) for text, confidence in heard]
            entry = Entry(found.turns + 1, time.time(), scaled, True, decision=slot.decide())
            entry.is_words = isinstance(slot.policy, ListPolicy) and slot.policy.are_words(scaled)
            return TakenTurn(entry, slot.state(), None, SummaryPart(words=entry.words))

        found, entry = conversations.advance(conversations.find("confirmer", id), body.turn_id, take_turn)
        assert entry.decision
        return _answer(found, entry.decision)

    return router


def _answer(slot: Conversation, decision: Decision) -> SlotAnswer:
    return SlotAnswer(id=slot.id, **asdict(decision))
