"""The record of one dialogue."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

from pydantic import TypeAdapter

from askwise.dialogue.acts import Act, Action
from askwise.dialogue.agent_acts import AgentAct
from askwise.dialogue.state import DialogueState
from askwise.domain.goal import Goal

FORMAT = 3


@dataclass(slots=True)
class Reply:
    """A user's turn."""

    said: Act
    heard: Act  # after the channel
    text: str | None = None  # if it went through words
    reprompts: tuple[str, ...] = ()  # texts of turns just before it that are no exchanges of their own
    scored: bool = True  # false if the recogniser gave no confidence, so that the act's is assumed
    confidence: float | None = None  # that the simulated channel gave the text
    at: datetime | None = None  # the agent's clock, if it has moved
    hypotheses: tuple[tuple[str, float | None], ...] = ()  # if it came through a recogniser


@dataclass(slots=True)
class Origin:
    """Where a person's conversation is from. What they really said is not known, so `said` is a guess."""

    conversation: str
    channel: str
    agent: str
    version: str
    began: float
    label: str | None
    judged: bool  # by the user. Otherwise `success` is inferred from how the chat ended.
    spoken: bool  # it came through a recogniser
    goal_given: bool  # by a goal card or by the client. Otherwise the goal is what the user finally accepted.


@dataclass(slots=True)
class Exchange:
    action: Action
    agent: AgentAct  # the prompt
    user: Reply
    reward: float
    told: tuple[AgentAct, ...] = ()  # what the agent said before it
    text: str | None = None  # all of that in words, if a person was told it

    @property
    def acts(self) -> tuple[AgentAct, ...]:
        return *self.told, self.agent


@dataclass(slots=True)
class Transcript:
    goal: Goal
    opening: Reply
    exchanges: list[Exchange] = field(default_factory=list)
    state: DialogueState = field(default_factory=DialogueState)  # as the dialogue stands
    success: bool | None = None  # None until the dialogue ends
    concepts: dict[str, str] = field(default_factory=dict)  # of the roles that are not named after theirs
    origin: Origin | None = None
    unwanted: bool = False  # a booking was made that the simulated user did not agree to, or that fails its goal
    open_roles: tuple[str, ...] = ()  # whose values stay out of logs
    second_goal: Goal | None = None  # if the simulated user has come for two tasks

    @property
    def turns(self) -> int:
        return 2 * sum([1 + len(exchange.user.reprompts) for exchange in self.exchanges])

    @property
    def reward(self) -> float:
        return sum([exchange.reward for exchange in self.exchanges])

    @property
    def has_lookup(self) -> bool:
        """Whether the user came about a booking from another dialogue."""
        return any(
            act.type in ("ask_reference", "ask_detail", "located") for each in self.exchanges for act in each.acts
        )

    def replies(self) -> list[Reply]:
        """Every turn of the user."""
        return [self.opening, *(exchange.user for exchange in self.exchanges)]

    def endings(self) -> list[bool]:
        """For each exchange, whether it ended the dialogue."""
        last = len(self.exchanges) if self.success is not None else None
        return [number == last for number in range(1, len(self.exchanges) + 1)]

    def to_line(self) -> bytes:
        record = {"format": FORMAT, **transcript_adapter().dump_python(self, mode="json", exclude_defaults=True)}
        return json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


@cache
def transcript_adapter() -> TypeAdapter[Transcript]:
    return TypeAdapter(Transcript)
