"""What a user says, as meanings or as one act of the papers, and what a manager chooses: an action."""

from dataclasses import dataclass, field
from typing import NamedTuple

from askwise.confirm import Runners
from askwise.domain.symbols import COMPLETE
from askwise.domain.wishes import Alternative, Wish, exactly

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


class Meaning(NamedTuple):
    """One thing that a user's turn says. docs/understanding.md lists the kinds."""

    kind: str
    slot: str | None = None
    value: str | None = None
    confidence: float = 1
    relation: str = "="  # or one of < <= > >=, or "or" for one of several values
    alternative: int = 0  # from 1 in "Monday at 4 or Wednesday at 10": values with the same number belong together

    def __str__(self) -> str:
        relation = self.relation if self.value is not None or self.relation != "=" else ""
        return f"{self.kind}({self.slot or ''}{'|=' if relation == 'or' else relation}{self.value or ''})"


@dataclass(slots=True)
class Act:
    """A user's turn as the papers have it: one type, with the meanings grouped by slot. `meanings.py` converts."""

    type: str
    inform: dict[str, str] = field(default_factory=dict)
    request: tuple[str, ...] = ()
    confidence: dict[str, float] | None = None  # the recogniser's in each informed value; 1 if it gives none
    type_confidence: float = 1  # and in a yes or a no
    runners: dict[str, Runners] | None = None  # by informed slot
    refuse: tuple[tuple[str, str], ...] = ()  # roles and values that the user does not want
    wishes: dict[str, Wish] | None = None  # ranges and alternatives; `inform` has the first value of each
    others: tuple[Meaning, ...] = ()  # the meanings that no field above holds. Without any, the type says it.
    doubted: tuple[str, ...] = ()  # informed or refused slots whose words may have been meant otherwise
    alternatives: tuple[Alternative, ...] = ()  # wishes that go together; `inform` and `wishes` cover them all

    def wish(self, slot: str) -> Wish:
        value = self.inform[slot]
        return self.wishes[slot].led_by(value) if self.wishes and slot in self.wishes else exactly(value)

    def __str__(self) -> str:
        parts = [*self.request, *(self.wish(slot).describe(slot) for slot in self.inform), *map("!=".join, self.refuse)]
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


class Action(NamedTuple):
    """What a manager chooses to pursue. The step makes acts of it."""

    type: str
    slot: str | None = None
    value: str | None = None  # that a verify puts to the user, or how many options an offer names at most

    @property
    def is_offer(self) -> bool:
        return self.slot == COMPLETE and self.type == "inform"

    @property
    def is_question(self) -> bool:
        """Whether it asks for a role, verifies a value of it, or has the user choose between its two likeliest."""
        return self.type == "request" or self.type == ("multiple_choice" if self.value is None else "confirm_question")

    def __str__(self) -> str:
        if self.is_offer:
            return f"offer({self.value or ''})"
        return f"{self.type}({self.slot or ''}{f'={self.value}' if self.value else ''})"


OFFER = Action("inform", COMPLETE)  # list the matching rows, or read the chosen one back
OFFERS = OFFER._replace(value="1"), OFFER._replace(value="2"), OFFER  # of up to one, two and three options
FOLLOW_UP = Action("follow_up")  # say what the step's rules leave no choice about
CLOSE = Action("thanks")
HAND_OFF = Action("closing")
