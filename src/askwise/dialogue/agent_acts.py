"""What the agent says. An act holds all that is needed to word it, and no words. docs/dialogue.md has each type.

The agent's turn is any number of acts that tell, and then one prompt. A class serves all types that carry the same.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Discriminator, PlainSerializer

from askwise.confirm import Retry
from askwise.domain.option import Option
from askwise.domain.wishes import OPEN, Alternative, Wish

Expected = Literal["anything", "value", "check", "choice", "consent"]
# The types that end a turn, with what the user is then expected to give.
PROMPTS: dict[str, Expected] = {
    "request": "value",
    "select": "value",
    "ask_reference": "value",
    "ask_detail": "value",
    "confirm_question": "check",
    "which_role": "choice",
    "offer": "choice",
    "read_back": "consent",
    "confirm_cancel": "consent",
    "ask_change": "anything",
    "ask_more": "anything",
    "thanks": "anything",
    "closing": "anything",
}
REFERENCE = "booking reference"  # the role that `ask_reference` asks for
ENDINGS = "thanks", "closing"  # a goodbye, and a hand-off to a person


def _spoken(option: Option) -> dict[str, str | dict[str, str]]:
    return {"task": option.task, "key": option.key, "cells": option.cells}


# Acts are shown to callers' clients, so they are written without the columns that are only kept.
SpokenOption = Annotated[Option, PlainSerializer(_spoken)]


class BaseAct:
    """What may be asked of any act. One that has no such thing gives the empty answer."""

    type: str
    task: str | None = None
    role: str | None = None  # that it asks for or verifies
    options: tuple[str, ...] = ()  # the values, or roles, that it names for the user to choose among
    rows: tuple[Option, ...] = ()  # that it lists
    row: Option | None = None  # the one that it is about
    slots: tuple[str, ...] = ()  # what it says of each of those

    @property
    def inform(self) -> Mapping[str, str]:
        """The values that it states. With `type` and `request`, this is the act as the papers have it."""
        return {}

    @property
    def request(self) -> tuple[str, ...]:
        return ()

    @property
    def named_rows(self) -> tuple[Option, ...]:
        return self.rows if self.row is None else (self.row,)

    def __str__(self) -> str:
        parts = [*self.request, *map("=".join, self.inform.items()), *(f"row {each.key}" for each in self.rows)]
        return f"{self.type}({', '.join(parts)})"


@dataclass
class Remark(BaseAct):
    """An act that carries nothing, but perhaps some words that are passed on as they came."""

    type: Literal[
        # Prompts
        "ask_change", "ask_more", "thanks", "closing",
        # Answers
        "affirm", "negate", "none_left", "one_of_several", "local_time", "faq", "hours",
        "cannot_answer", "automated", "nobody",
        # What has become of a note
        "note", "note_too_long", "note_not_added",
        # How a booking, a cancellation or a search for one came out
        "changed", "cancelled", "unavailable", "not_changed", "not_cancelled", "unknown", "old_stands", "both_stand",
        "cannot_search", "not_found", "cannot_find", "past", "no_earlier", "cancel_later", "cancel_by_reference",
        "rejected", "too_many_bookings", "too_many_guesses", "without_reference",
        # How things stand
        "stands", "not_booked", "no_booking", "one_booking", "several", "changed_elsewhere", "cancelled_elsewhere",
        # The turn has not moved the task on
        "not_understood", "not_heard", "needs_yes", "needs_choice", "unused", "wait", "restarted", "stuck",
        "too_early",
        # The rest of the papers' types, which only the benchmark's step says
        "confirm_answer", "deny", "greeting", "multiple_choice", "welcome", "not_sure",
    ]  # fmt: skip
    message: str = ""


@dataclass
class Question(BaseAct):
    type: Literal["request", "select", "ask_reference", "ask_detail"]
    role: str = field()
    options: tuple[str, ...] = ()
    count: int = 0  # how many values it has named so far
    total: int = 0  # and how many there are
    said: str = ""  # the user's words that only resemble the options
    retry: Retry | None = None  # why a dictated value is asked for again

    @property
    def inform(self) -> Mapping[str, str]:
        return {self.role: self.said} if self.said else {}

    @property
    def request(self) -> tuple[str, ...]:
        return (self.role,)


@dataclass
class Check(BaseAct):
    """It asks whether a wish, a refusal or some alternatives were meant. On the benchmark it may be about nothing."""

    type: Literal["confirm_question"]
    role: str | None = None
    wish: Wish = OPEN
    alternatives: tuple[Alternative, ...] = ()  # then the role is only the first of their slots

    @property
    def inform(self) -> Mapping[str, str]:
        return {self.role: self.wish.lead} if self.role and self.wish.lead else {}


@dataclass
class WhichRole(BaseAct):
    type: Literal["which_role"]
    concept: str
    value: str
    options: tuple[str, ...] = field()

    @property
    def inform(self) -> Mapping[str, str]:
        return {self.concept: self.value}


@dataclass
class Listing(BaseAct):
    type: Literal["offer"]
    task: str = field()
    rows: tuple[SpokenOption, ...] = field()
    slots: tuple[str, ...] = ()  # those that tell the rows apart
    shared: dict[str, str] = field(default_factory=dict)  # what they have in common, unless the user has asked for it
    count: int = 0  # how many rows have been named so far
    total: int = 0  # and how many match. If none does, these are the nearest.
    prices: tuple[str, ...] = ()  # the whole price of each row, for a stay whose nights are known
    is_reminder: bool = False  # the user has just heard the list, and is only asked again to choose

    @property
    def inform(self) -> Mapping[str, str]:
        return self.shared


@dataclass
class Summary(BaseAct):
    """The whole of what is booked or found: the row, and the user's own values."""

    type: Literal["read_back", "confirm_cancel", "booked", "found", "status", "located", "replaces"]
    task: str = field()
    row: SpokenOption = field()
    values: dict[str, str] = field(default_factory=dict)
    slots: tuple[str, ...] = ()
    reference: str = ""
    message: str = ""  # from whoever has made the booking
    notes: tuple[str, ...] = ()
    total: str = ""  # the whole price

    @property
    def inform(self) -> Mapping[str, str]:
        return self.values


@dataclass
class Inform(BaseAct):
    """An answer: about the row in hand if it has one, and otherwise about the user's own wish or their total."""

    type: Literal["inform", "total", "grand_total", "until"]
    values: dict[str, str]
    row: SpokenOption | None = None
    task: str | None = None

    @property
    def inform(self) -> Mapping[str, str]:
        return self.values


@dataclass
class AboutSlot(BaseAct):
    type: Literal["values", "deferred", "needs_one", "left_out", "not_for_task"]
    slot: str
    options: tuple[str, ...] = ()
    count: int = 0  # as in a question
    total: int = 0

    @property
    def request(self) -> tuple[str, ...]:
        return (self.slot,)


@dataclass
class AboutWishes(BaseAct):
    type: Literal["noted", "carried_over", "no_match", "count"]
    wishes: dict[str, Wish] = field(default_factory=dict)
    slots: tuple[str, ...] = ()  # those that the nearest rows miss
    count: int = 0  # how many rows are nearest, or meet the wishes
    total: int = 0

    def __str__(self) -> str:
        return f"{self.type}({', '.join(wish.describe(slot) for slot, wish in self.wishes.items())})"


@dataclass
class EitherOr(BaseAct):
    """The echo of alternatives whose wishes go together."""

    type: Literal["either_or"]
    alternatives: tuple[Alternative, ...]


@dataclass
class Objection(BaseAct):
    """Why some values were not taken, or cannot be met."""

    type: Literal["invalid", "impossible", "out_of_order", "night_full", "stay_too_long"]
    values: dict[str, str]

    @property
    def inform(self) -> Mapping[str, str]:
        return self.values


@dataclass
class AboutTask(BaseAct):
    type: Literal["help", "resumed", "unfinished"]
    task: str | None = None


@dataclass
class NoMore(BaseAct):
    type: Literal["no_more"]
    total: int = 0


@dataclass
class ShortReference(BaseAct):
    type: Literal["short_reference"]
    total: int  # the digits of a whole one
    reference: str = ""  # as far as it has been given


AgentAct = Annotated[
    Remark | Question | Check | WhichRole | Listing | Summary | Inform
    | AboutSlot | AboutWishes | EitherOr | Objection | AboutTask | NoMore | ShortReference,
    Discriminator("type"),
]  # fmt: skip
GOODBYE, PASS_ON, ASK_MORE, ASK_CHANGE = Remark("thanks"), Remark("closing"), Remark("ask_more"), Remark("ask_change")
NO_PROMPT = Remark("greeting")  # what a turn answers if nothing has been asked
_RESTATED_BY = {
    "located": ("confirm_cancel", "replaces"),
    "note": ("read_back",),
    "noted": ("read_back", "no_match", "found", "stands"),
}


def has_type(acts: Sequence[AgentAct], *types: str) -> bool:
    return any(act.type in types for act in acts)


def as_spoken(acts: Sequence[AgentAct]) -> Sequence[AgentAct]:
    """A turn without the acts, and the parts of an echo, that the rest of it says anyway."""
    if len(acts) < 2:
        return acts
    types, last = {act.type for act in acts}, acts[-1]
    spoken: list[AgentAct] = []
    for act in acts:
        if act.type in _RESTATED_BY and not types.isdisjoint(_RESTATED_BY[act.type]):
            continue
        if isinstance(last, Listing) and isinstance(act, AboutWishes) and act.type == "noted":
            listed = *last.shared, *last.slots
            wishes = {slot: wish for slot, wish in act.wishes.items() if slot not in listed or not wish.single}
            spoken += [AboutWishes("noted", wishes)] if wishes else []
        else:
            spoken.append(act)
    return spoken


def main_act(acts: Sequence[AgentAct]) -> AgentAct:
    """The prompt of a turn or, if that only asks for more or says goodbye, the turn's result or answer."""
    results: list[AgentAct] = [act for act in acts if act.type in ("booked", "found")]
    told = results or [act for act in acts if act.type == "inform"]
    return told[-1] if told and acts[-1].type in ("ask_more", "thanks") else acts[-1]


def named_rows(acts: Sequence[AgentAct]) -> tuple[Option, ...]:
    """The rows of the last act in a turn that names any."""
    return next((act.named_rows for act in reversed(acts) if act.named_rows), ())
