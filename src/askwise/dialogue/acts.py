"""What is said (an act), and what a manager chooses (an action)."""

from dataclasses import dataclass, field
from typing import NamedTuple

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


@dataclass(slots=True)
class Act:
    """One turn of either speaker. An act is never changed once it is made."""

    type: str
    inform: dict[str, str] = field(default_factory=dict)
    request: tuple[str, ...] = ()
    row: int | None = None  # the row that a booking is for, from 0

    def __str__(self) -> str:
        return f"{self.type}({', '.join([*self.request, *(f'{slot}={value}' for slot, value in self.inform.items())])})"


class Action(NamedTuple):
    """An agent's act before the tracker fills in its values."""

    type: str
    slot: str | None = None

    def __str__(self) -> str:
        return f"{self.type}({self.slot or ''})"


BOOK = Action("inform", COMPLETE)
CLOSE = Action("thanks")
