"""A stored conversation and its entries."""

import json
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, get_args

from pydantic import TypeAdapter

from askwise.confirm import Decision
from askwise.dialogue.status import RoleView
from askwise.dialogue.turn import Result, Turn
from askwise.domain.goal import Goal
from askwise.domain.symbols import SPECIAL_VALUES
from askwise.upgrades.dialogues import upgraded_entry

Channel = Literal["api", "confirmer", "rasa", "twilio", "voicexml"]
Ending = Literal["closed", "handed off", "left"]
Standing = Ending | Literal["open", "expired"]
ENTRY_FORMAT = 3
CHANNELS: tuple[Channel, ...] = get_args(Channel)


@dataclass
class Conversation:
    """A chat with an agent or, on the channel `confirmer`, one slot."""

    id: str
    channel: Channel
    agent: str  # the name that it was served under
    version: str  # of the agent or the policy, which the store keeps a copy of
    began: float
    expires: float
    snapshot: dict[str, Any]  # of the chat or the slot
    turns: int = 0
    ending: Ending | None = None
    success: bool | None = None  # as the user has judged it
    goal: Goal | None = None  # from a goal card, or from the client
    result: Result | None = None  # as it stands
    label: str | None = None  # the client's, such as a participant's code
    caller: str | None = None  # a hash of the name that the channel has for the caller or the call
    owner: str | None = None  # by which the agent's folder finds it. Without one, that is `agent`.
    operation: str | None = None  # the key of one whose outcome the user has not been told
    hand_off: bool = False  # the client has said that it can pass the user on to a person
    source: str | None = None  # a hash of the caller's own address or number, if the channel shows it

    @property
    def began_at(self) -> datetime:
        return datetime.fromtimestamp(self.began, UTC)

    @property
    def owned_by(self) -> str:
        return self.owner or self.agent

    @property
    def status(self) -> Standing:
        return self.ending or ("open" if time.time() < self.expires else "expired")


@dataclass
class Entry:
    """A turn of the user, and the answer to it."""

    number: int  # from 1
    at: float
    hypotheses: list[tuple[str, float | None]]  # typed text is one, of confidence 1; an act or silence is none
    spoken: bool
    turn: Turn | None = None  # in a chat
    roles: dict[str, RoleView] = field(default_factory=dict)
    decision: Decision | None = None  # in a slot
    now: datetime | None = None  # the chat's clock
    is_words: bool = False  # in a slot: the hypotheses are a recogniser's own, and not values.

    @property
    def text(self) -> str | None:
        return max(self.hypotheses, key=lambda each: each[1] or 0)[0] if self.hypotheses else None

    @property
    def values(self) -> list[str]:
        """Those that the turn was understood to give, such as a phone number that was said in words."""
        if not self.turn:
            return [self.decision.value] if self.decision and self.decision.value else []
        heard = self.turn.heard
        references = [each.value for each in heard.others if each.kind == "reference" and each.value]
        checked = (
            self.turn.acts[-1].inform.values() if self.turn.expects == "check" else ()
        )  # whole, if it came in parts
        given = dict.fromkeys((*heard.inform.values(), *references, *checked))
        return [each for each in given if each not in SPECIAL_VALUES]

    @property
    def words(self) -> list[str]:
        """All that it can be found by."""
        return [self.text or "", *self.values]


_CONVERSATION, _ENTRY = TypeAdapter(Conversation), TypeAdapter(Entry)


def to_record(stored: Conversation | Entry) -> str:
    if isinstance(stored, Conversation):
        return _CONVERSATION.dump_json(stored, exclude_defaults=True).decode()
    return f'{{"format":{ENTRY_FORMAT},{_ENTRY.dump_json(stored, exclude_defaults=True).decode().removeprefix("{")}'


def read_conversation(record: str) -> Conversation:
    return _CONVERSATION.validate_json(record)


def read_entry(record: str) -> Entry:
    return _ENTRY.validate_python(upgraded_entry(json.loads(record)))
