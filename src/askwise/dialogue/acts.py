"""What is said (meanings and acts), and what a manager chooses (an action)."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from askwise.confirm import Runners
from askwise.domain.symbols import COMPLETE
from askwise.domain.wishes import Wish, exactly

# Zhou and Li, Table 1, in the order of the benchmark's features. The type of a user's act is one of these.
ACT_TYPES = (
    "request",
    "inform",
    "confirm_question",
    "confirm_answer",
    "greeting",
    "closing",
    "multiple_choice",
    "thanks",
    "welcome",
    "deny",
    "not_sure",
)
RESTART, ANOTHER = "restart", "another"  # or one of these: to start over, and to hear of other rows

# The agent's turn is any number of acts that tell, and then one of these. docs/dialogue.md says what each means.
# With each goes what the user is expected to give.
PROMPTS = {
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
REFERENCE = "booking reference"  # the slot that `ask_reference` requests
ENDINGS = "thanks", "closing"  # a goodbye, and a hand-off to a person


class Meaning(NamedTuple):
    """One thing that a user's turn says. docs/understanding.md lists the kinds."""

    kind: str
    slot: str | None = None
    value: str | None = None
    confidence: float = 1
    relation: str = "="  # or one of < <= > >=, or "or" for one of several values

    def __str__(self) -> str:
        relation = self.relation if self.value is not None or self.relation != "=" else ""
        return f"{self.kind}({self.slot or ''}{'|=' if relation == 'or' else relation}{self.value or ''})"


@dataclass(slots=True)
class Act:
    """All the meanings of a user's turn, grouped by slot, or one thing that the agent says. It is never changed."""

    type: str
    inform: dict[str, str] = field(default_factory=dict)
    request: tuple[str, ...] = ()
    row: int | None = None  # the row that the agent speaks of, from 0
    task: str | None = None  # and the task whose table it is in
    options: tuple[str, ...] = ()  # values that the agent names for the slot it requests
    confidence: dict[str, float] | None = None  # the recogniser's in each informed value; 1 if it gives none
    type_confidence: float = 1  # and in a yes or a no
    runners: dict[str, Runners] | None = None  # by informed slot
    refuse: tuple[tuple[str, str], ...] = ()  # roles and values that the user does not want
    wishes: dict[str, Wish] | None = None  # ranges and alternatives; a user's `inform` has the first value of each
    others: tuple[Meaning, ...] = ()  # the user's meanings that no field above holds. Without any, the type says it.
    rows: tuple[int, ...] = ()  # those that an offer lists
    slots: tuple[str, ...] = ()  # what the agent says of each row
    count: int = 0  # how many rows or values it has named so far, or how many a check is true of
    total: int = 0  # and how many there are
    message: str = ""  # words that are passed on as they came
    doubted: tuple[str, ...] = ()  # informed slots whose words were heard, but may have been meant otherwise
    cells: dict[str, str] | None = None  # by slot, in place of a `row` that the table does not have
    reference: str = ""  # of a booking

    @property
    def role(self) -> str | None:
        """The role that an act of the agent asks for or verifies."""
        if self.type == "confirm_question":
            return next(iter(self.inform), None)
        return self.request[0] if self.request else None

    @property
    def named_rows(self) -> tuple[int, ...]:
        return self.rows if self.row is None else (self.row,)

    def wish(self, slot: str) -> Wish:
        value = self.inform[slot]
        return self.wishes[slot].led_by(value) if self.wishes and slot in self.wishes else exactly(value)

    def __str__(self) -> str:
        wishes = {slot: self.wish(slot) for slot in self.inform} if self.inform else self.wishes or {}
        parts = [*self.request, *(wish.describe(slot) for slot, wish in wishes.items()), *map("!=".join, self.refuse)]
        parts += [f"row {row}" for row in self.rows]
        parts += [str(each) for each in self.others if each.kind not in _SHOWN_BY_TYPE.get(self.type, ())]
        return f"{self.type}({', '.join(parts)})"


_SHOWN_BY_TYPE = {
    "confirm_answer": ("yes", "ok"),
    "deny": ("no",),
    "thanks": ("thanks", "ok"),
    "closing": ("bye", "thanks"),
    "greeting": ("hello",),
    RESTART: (RESTART,),
    ANOTHER: (ANOTHER,),
}


def main_act(acts: Sequence[Act]) -> Act:
    """Of the agent's turn: the prompt or, if that only asks for more or says goodbye, the result or answer."""
    told = [act for act in acts if act.type in ("booked", "found")] or [act for act in acts if act.type == "inform"]
    return told[-1] if told and acts[-1].type in ("ask_more", "thanks") else acts[-1]


def naming_act(acts: Sequence[Act]) -> Act:
    """Of the agent's turn: the last that names any rows."""
    return next((act for act in reversed(acts) if act.named_rows), Act("inform"))


class Action(NamedTuple):
    """What a manager chooses to pursue. The step makes acts of it."""

    type: str
    slot: str | None = None
    value: str | None = None  # only a verify has one

    def __str__(self) -> str:
        return "offer()" if self == OFFER else f"{self.type}({self.slot or ''}{f'={self.value}' if self.value else ''})"


OFFER = Action("inform", COMPLETE)  # list the matching rows, or read the chosen one back
FOLLOW_UP = Action("follow_up")  # say what the step's rules leave no choice about
CLOSE = Action("thanks")
HAND_OFF = Action("closing")
