"""All that the agent knows of one dialogue."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from askwise.confirm import Decision, Observation
from askwise.dialogue.acts import Act, Action
from askwise.dialogue.agent_acts import ENDINGS, AgentAct, Check
from askwise.domain.domain import SOME_MIDNIGHT
from askwise.domain.index import Order
from askwise.domain.option import Option
from askwise.domain.wishes import OPEN, Alternative, Wish

Phase = Literal["none", "listed", "chosen", "read_back", "booked", "found"]


@dataclass(slots=True)
class Role:
    """What the user has said of one role, or of a column that they choose by."""

    wish: Wish = OPEN  # as committed, with calendar dates. Only this reaches the inventory.
    evidence: list[Observation] = field(default_factory=list)  # what was heard, from which a decision follows
    form: Wish | None = None  # if the evidence is about the first value of a range or of alternatives
    pending: Decision | None = None  # to verify the value or ask again, while it is in doubt
    asked: int = 0  # how often the agent has asked or verified it
    given: int = 0  # the turn in which the user last spoke of it
    was_ignored: bool = False  # its open check has been put, and the user went on to something else

    @property
    def is_unsure(self) -> bool:
        """Whether the latest value may have been meant otherwise, and has yet to be checked."""
        return self.pending is not None and bool(self.evidence) and self.evidence[-1].unsure


class Offer(NamedTuple):
    """An option is chosen, read back and booked; or, in a task that does not book, chosen and found."""

    phase: Phase = "none"
    rows: tuple[Option, ...] = ()  # those listed, or the one in hand
    passed: tuple[Option, ...] = ()  # those that the user has heard of and did not take


@dataclass(frozen=True, slots=True)
class Booking:
    option: Option
    values: dict[str, str]  # the user's, by role
    reference: str = ""
    notes: tuple[str, ...] = ()
    total: str = ""  # the whole price, as it was read back
    is_partial: bool = False  # it was found without its reference, so it has only what the user has said of it

    @property
    def told_reference(self) -> str:
        return "" if self.is_partial else self.reference

    @property
    def task(self) -> str:
        return self.option.task


class Tries(NamedTuple):
    """The calls to a backend that have not told how an operation came out. Times are by the machine's clock."""

    failed: int = 0
    running_until: float = 0  # one got no answer, and may be at work in the backend until then
    not_before: float = 0  # the backend has asked for no call before this
    stop_at: float = 0  # after which there is no other
    has_bare_key: bool = False  # they had the key without quotes, and so must the next


class Operation(NamedTuple):
    """What the user has agreed to. The step returns it, and its caller performs it."""

    kind: Literal["book", "cancel"]
    booking: Booking
    turn: int  # in which they agreed
    replaces: Booking | None = None  # if it is a move
    tries: Tries = Tries()


class Lookup(NamedTuple):
    """What has been said so far of a booking from another dialogue."""

    purpose: str  # cancel, move or status
    reference: str = ""
    details: dict[str, str] = {}  # noqa: RUF012  by role
    wanted: Act | None = None  # the wishes that came with a move
    begun: str = ""  # the first digits of the reference
    needs: tuple[str, ...] = ()  # the roles that stand in for the reference, if the user does not have that


class Line(NamedTuple):
    speaker: Literal["user", "agent"]
    text: str


NO_OFFER, NO_ROLE = Offer(), Role()


@dataclass(slots=True)
class Frame:
    """One task of a dialogue: what the user wishes for it, what is on offer, and what has come of it."""

    roles: dict[str, Role] = field(default_factory=dict)  # a value that is still for no role waits under its concept
    order: Order | None = None
    offer: Offer = NO_OFFER
    booking: Booking | None = None  # it stands while other rows are on offer
    wanted: list[str] = field(default_factory=list)  # questions that wait for a row
    told: dict[str, str] = field(default_factory=dict)  # the latest answer to each
    finished: int = 0  # the turn in which it first had a result
    notes: tuple[str, ...] = ()  # the user's remarks that no role holds, in their own words
    alternatives: tuple[Alternative, ...] = ()  # if there are any, a row has to meet one of them whole
    held: tuple[Check, ...] = ()  # the checks of refusals and alternatives that count only after a yes
    is_moving: bool = False  # the booking's day and time have been opened again
    tentative: bool = False  # while it is in doubt whether the user has really left the frame before it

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
    def has_result(self) -> bool:
        return self.booking is not None or self.offer.phase == "found"

    @property
    def has_doubts(self) -> bool:
        for role in self.roles.values():  # noqa: SIM110  every turn asks this, and `any` is slower
            if role.pending:
                return True
        return False

    @property
    def row(self) -> Option | None:
        """The option on offer, if there is just one."""
        return self.offer.rows[0] if len(self.offer.rows) == 1 else None

    def role(self, name: str) -> Role:
        """A role's record, which is made if there is none."""
        if name not in self.roles:
            self.roles[name] = Role()
        return self.roles[name]


@dataclass(slots=True)
class DialogueState(Frame):
    """Plain data that can be stored and restored. Only the step changes it, and it never holds the user's goal.

    The fields that it has as a frame are those of the task in hand.
    """

    set_aside: tuple[Frame, ...] = ()  # the other tasks, the one that was left last at the end
    called_off: Frame | None = None  # by the user's last turn, so that the next can still go on with it
    unsettled: Operation | None = None  # while nobody knows how it came out
    lookup: Lookup | None = None
    guesses: int = 0  # lookups that found nothing
    gone: tuple[Option, ...] = ()  # those that could not be booked, or that a booking is being moved from
    verdicts: list[bool] = field(default_factory=list)  # for each offer, whether the user took it
    repeats: int = 0  # how often the user has had to repeat something, or to say no to a verify
    misses: int = 0  # turns in a row that led nowhere
    user_act: Act | None = None
    agent_act: AgentAct | None = None  # the prompt that ended the agent's turn
    turns: int = 0  # so far, of both speakers
    now: datetime = SOME_MIDNIGHT  # on the domain's clock
    # While the agent is to speak:
    allowed: list[Action] = field(default_factory=list)  # what a manager can sensibly choose, in the graph's order
    due: AgentAct | None = None  # the prompt, if the step's rules leave no choice
    # These come with each turn, and are not stored:
    vacancies: Annotated[Any, Field(exclude=True)] = field(default=None, compare=False)  # if a ledger counts places
    can_find: Annotated[bool, Field(exclude=True)] = field(default=False, compare=False)  # bookings, by a reference
    can_hand_off: Annotated[bool, Field(exclude=True)] = field(default=True, compare=False)
    # Only in the copy that a chat gives to its understander, so that no stored state holds whole turns:
    recent: tuple[Line, ...] = ()  # the turns before this one, the oldest first

    @property
    def frames(self) -> tuple[Frame, ...]:
        """Every task, with the one in hand last."""
        return *self.set_aside, self

    @property
    def earlier(self) -> tuple[Booking, ...]:
        """The bookings that stand beside that of the task in hand."""
        return tuple([frame.booking for frame in self.set_aside if frame.booking])

    @property
    def done(self) -> bool:
        return self.agent_act is not None and self.agent_act.type in ENDINGS

    @property
    def prompted(self) -> str | None:
        """The role that the agent has just asked about."""
        return self.agent_act.role if self.agent_act else None

    def swap_frame(self, other: Frame) -> Frame:
        """Take another frame in hand, and return the one that was."""
        names = [each.name for each in fields(Frame)]
        left = Frame(*(getattr(self, name) for name in names))
        for name in names:
            setattr(self, name, getattr(other, name))
        return left
