"""What is said (an act), and what a manager chooses (an action)."""

from dataclasses import dataclass, field
from typing import NamedTuple

from askwise.confirm import Runners
from askwise.domain.symbols import COMPLETE

# Zhou and Li, Table 1, in the order of the benchmark's features.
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
RESTART = "restart"  # a user's wish to start over. Once the tracker has done so, it counts as a greeting.
ANOTHER = "another"  # a user's wish for a different row, which then counts as a request


@dataclass(slots=True)
class Act:
    """One turn of either speaker. An act is never changed once it is made."""

    type: str
    inform: dict[str, str] = field(default_factory=dict)
    request: tuple[str, ...] = ()
    row: int | None = None  # the row that a booking is for, from 0
    task: str | None = None  # and the task whose table it is in
    options: tuple[str, ...] = ()  # values that the agent offers for the slot it requests
    confidence: dict[str, float] | None = None  # the recogniser's in each informed value; 1 if it gives none
    type_confidence: float = 1  # and in a yes or a no
    runners: dict[str, Runners] | None = None  # by informed slot
    refuse: tuple[tuple[str, str], ...] = ()  # roles and values that the user does not want

    def __str__(self) -> str:
        informed = [f"{slot}={value}" for slot, value in self.inform.items()]
        return f"{self.type}({', '.join([*self.request, *informed, *map('!='.join, self.refuse)])})"


class Action(NamedTuple):
    """An agent's act before the tracker fills in its values."""

    type: str
    slot: str | None = None
    value: str | None = None  # only a verify has one

    def __str__(self) -> str:
        return f"{self.type}({self.slot or ''}{f'={self.value}' if self.value else ''})"


BOOK = Action("inform", COMPLETE)
CLOSE = Action("thanks")
HAND_OFF = Action("closing")  # the agent gives up, and passes the user on to a person
WHAT_IS_WRONG = Action("not_sure")  # after the user has refused a booking
