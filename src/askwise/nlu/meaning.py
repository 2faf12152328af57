"""What an understander returns, and how that becomes the user's act."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from askwise.dialogue.acts import ANOTHER, RESTART, Act
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY

WITH_VALUE = ("inform", "maybe", "refuse", "check")
KINDS = (
    *WITH_VALUE,
    "request",
    "help",
    "yes",
    "no",
    "ok",
    "skip",
    "another",
    "thanks",
    "bye",
    "hello",
    "restart",
    "repeat",
    "human",
    "consent",
    "unused",
)
MAX_RUNNERS = 50
GUESS = 0.4  # the confidence in words that are no value


class Meaning(NamedTuple):
    """One thing that a turn says. docs/understanding.md lists the kinds."""

    kind: str
    slot: str | None = None
    value: str | None = None
    confidence: float = 1

    def __str__(self) -> str:
        return f"{self.kind}({self.slot or ''}{'' if self.value is None else f'={self.value}'})"


class Understander(Protocol):
    """Keeps nothing per dialogue, so one serves any number of them."""

    def understand(self, text: str, state: DialogueState) -> list[Meaning]:
        """All that the text says, and nothing if it is out of scope. Several values for a slot are an n-best list."""
        ...


def prompted(state: DialogueState) -> str | None:
    """The role that the agent has just asked about."""
    act = state.agent_act
    return next(iter((*act.request, *act.inform)), None) if act and act.type != "inform" else None


def in_doubt(role: str, said: str, values: tuple[str, ...]) -> list[Meaning]:
    """Words that are no value, with those that may be meant. The agent will ask."""
    return [
        Meaning("inform", role, said, GUESS),
        *(Meaning("maybe", role, each, GUESS / len(values)) for each in values),
    ]


def to_act(meanings: Iterable[Meaning], state: DialogueState, domain: Domain) -> Act:
    """An act of type `not_sure` if the meanings give the dialogue nothing to go on."""
    ranked = sorted(meanings, key=lambda each: -each.confidence)
    kinds, asked = {each.kind: each.confidence for each in reversed(ranked)}, prompted(state)
    lists: dict[str, list[tuple[str, float]]] = {}
    for kind, slot, value, confidence in sorted(ranked, key=lambda each: each.kind == "maybe"):
        if (slot := slot or asked) and value and (kind == "inform" or (kind == "maybe" and slot in lists)):
            lists.setdefault(slot, []).append((value, confidence))
    if asked in domain.roles and asked not in lists and state.agent_act:
        if len(options := state.agent_act.options) == 1 and kinds.keys() & {"yes", "ok"} and "no" not in kinds:
            lists[asked] = [(options[0], kinds.get("yes") or kinds["ok"])]
        elif lists and state.agent_act.type == "multiple_choice":  # another wish has changed, so this one stands
            lists[asked] = [(state.agent_act.inform[asked], 1)]
        elif "skip" in kinds and asked not in state.known and domain.roles[asked].optional:
            lists[asked] = [(ANY, kinds["skip"])]
    act = Act(
        "inform",
        {slot: each[0][0] for slot, each in lists.items()},
        tuple({each.slot: None for each in ranked if each.slot and each.kind in ("request", "check")}),
        confidence={slot: each[0][1] for slot, each in lists.items() if each[0][1] < 1} or None,
        runners={slot: tuple(each[1:MAX_RUNNERS]) for slot, each in lists.items() if each[1:]} or None,
        refuse=tuple((slot, value) for kind, slot, value, _ in ranked if kind == "refuse" and slot and value),
    )
    if asked and asked not in lists and "no" in kinds and state.agent_act and state.agent_act.type == "not_sure":
        act.refuse += tuple((asked, value) for value in state.agent_act.options if asked not in state.known)
    act.type, act.type_confidence = _type(act, kinds, state)
    if act.type == "request" and not act.request:
        act.request = (domain.booking_slot,)
    return act


def _type(act: Act, kinds: dict[str, float], state: DialogueState) -> tuple[str, float]:
    """The one type that stands for all that a turn says, and the confidence in it if it is a yes or a no."""
    prompt, content = state.agent_act or Act("greeting"), bool(act.inform or act.request or act.refuse)
    yes = max(kinds.get("yes", 0), kinds.get("ok", 0))
    no = kinds.get("no") or float(not prompt.inform.items().isdisjoint(act.refuse))
    if RESTART in kinds:
        return RESTART, 1
    if "bye" in kinds and not content:
        return "closing", 1
    if ANOTHER in kinds and state.booked and not (act.inform or act.refuse):
        return ANOTHER, 1
    if prompt.type in ("confirm_question", "inform") and no and no >= yes:
        return "deny", no
    if prompt.type == "confirm_question" and yes and all(act.inform.get(r, v) == v for r, v in prompt.inform.items()):
        return "confirm_answer", yes
    if content:
        return (
            "request" if act.request or not state.turns else "inform",
            1,
        )  # to open with a wish is to ask for the task
    if prompt.type == "inform" and (yes or "thanks" in kinds):
        return "thanks" if state.booked else "confirm_answer", 1
    if prompt.type in ("deny", "not_sure") and ("skip" in kinds or (no and prompt.request)):  # the matter is let go
        return ("confirm_answer" if prompt.request else "request"), 1
    return "not_sure", 1
