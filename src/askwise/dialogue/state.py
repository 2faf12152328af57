"""All that the agent knows of one dialogue."""

from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from askwise.confirm import Decision, Observation
from askwise.dialogue.acts import ENDINGS, Act, Action
from askwise.domain.domain import SOME_MIDNIGHT
from askwise.domain.index import Order
from askwise.domain.wishes import OPEN, Wish

Phase = Literal["none", "listed", "chosen", "read_back", "booked", "found"]


@dataclass(slots=True)
class Role:
    """What the user has said of one role, or of a column that they choose by."""

    wish: Wish = OPEN  # as committed. Only this reaches the table.
    evidence: list[Observation] = field(default_factory=list)  # from which a concept policy's belief follows
    form: Wish | None = None  # if the evidence is about the first value of a range or of alternatives
    pending: Decision | None = None  # what that policy wants, while the value is in doubt
    asked: int = 0  # how often the agent has asked or verified it
    given: int = 0  # the turn in which the user last spoke of it
    guess: Wish | None = None  # what they may have meant, until that is checked


class Offer(NamedTuple):
    """A row is chosen, read back and booked; or, in a task that does not book, chosen and found."""

    phase: Phase = "none"
    task: str | None = None
    rows: tuple[int, ...] = ()  # those listed, or the one in hand
    passed: tuple[int, ...] = ()  # those that the user has heard of and did not take


class Booking(NamedTuple):
    task: str
    row: int  # or UNLISTED
    values: dict[str, str]  # the user's, by role
    cells: dict[str, str | None] = {}  # noqa: RUF012  the whole row, as it was booked
    reference: str = ""


class Operation(NamedTuple):
    """What the user has agreed to."""

    kind: Literal["book", "cancel"]
    booking: Booking
    turn: int  # in which they did
    replaces: Booking | None = None  # if it is a move


class Lookup(NamedTuple):
    """What has been said so far of a booking from another dialogue."""

    purpose: str  # cancel, move or status
    reference: str = ""
    details: dict[str, str] = {}  # noqa: RUF012  by role
    wanted: Act | None = None  # the wishes that came with a move
    begun: str = ""  # the first digits of the reference


class Line(NamedTuple):
    speaker: Literal["user", "agent"]
    text: str


UNLISTED = -1  # the row of a booking that the table no longer has
NO_OFFER, NO_ROLE = Offer(), Role()
_PENDING = attrgetter("pending")


@dataclass(slots=True)
class DialogueState:
    """Plain data that can be stored and restored. Only the step changes it, and it never holds the user's goal."""

    roles: dict[str, Role] = field(default_factory=dict)  # a value that is still for no role waits under its concept
    order: Order | None = None
    offer: Offer = NO_OFFER
    booking: Booking | None = None  # it stands while other rows are on offer
    earlier: tuple[Booking, ...] = ()  # those that stand too, from tasks before this one
    unsettled: Operation | None = None  # while nobody knows how it came out
    lookup: Lookup | None = None
    guesses: int = 0  # lookups that found nothing
    gone: tuple[tuple[str, int], ...] = ()  # tasks and rows that could not be booked
    wanted: list[str] = field(default_factory=list)  # questions that wait for a row
    told: dict[str, str] = field(default_factory=dict)  # the latest answer to each
    verdicts: list[bool] = field(default_factory=list)  # for each offer, whether the user took it
    strain: int = 0  # how often the user has had to repeat something, or to say no to a verify
    misses: int = 0  # turns in a row that led nowhere
    user_act: Act | None = None
    agent_act: Act | None = None  # the prompt that ended the agent's turn
    turns: int = 0  # so far, of both speakers
    now: datetime = SOME_MIDNIGHT

    # While the agent is to speak:
    allowed: list[Action] = field(default_factory=list)  # what a manager can sensibly choose, in the graph's order
    due: Act | None = None  # the prompt, if the step's rules leave no choice

    # A chat sets these for each turn, and they are not stored:
    vacancies: Annotated[Any, Field(exclude=True)] = field(default=None, compare=False)  # by task, if any are counted
    can_find: Annotated[bool, Field(exclude=True)] = field(default=False, compare=False)  # bookings, by a reference

    # Only in the copy that a chat gives to its understander, so that no stored state holds anyone's words:
    recent: tuple[Line, ...] = ()  # the turns before this one, the oldest first

    @property
    def known(self) -> dict[str, str]:
        """The committed value of each settled role. It is ANY for a range or a set."""
        return {name: value for name, role in self.roles.items() if (value := role.wish.value) is not None}

    @property
    def asked(self) -> dict[str, int]:
        return {name: role.asked for name, role in self.roles.items() if role.asked}

    @property
    def booked(self) -> bool:
        """Whether the task is done, and the user has changed nothing since."""
        return self.offer.phase in ("booked", "found")

    @property
    def done(self) -> bool:
        return self.agent_act is not None and self.agent_act.type in ENDINGS

    @property
    def has_doubts(self) -> bool:
        return any(map(_PENDING, self.roles.values()))

    @property
    def prompted(self) -> str | None:
        """The role that the agent has just asked about."""
        return self.agent_act.role if self.agent_act else None

    @property
    def row(self) -> int | None:
        """The one on offer, if there is just one."""
        return self.offer.rows[0] if len(self.offer.rows) == 1 else None

    def role(self, name: str) -> Role:
        """Its record, which is made if there is none."""
        if name not in self.roles:
            self.roles[name] = Role()
        return self.roles[name]
