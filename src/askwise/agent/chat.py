"""One conversation with a person: text goes to the understander, through the step, and back into words."""

import inspect
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, cast

from askwise.agent.explanation import reason, role_views
from askwise.agent.snapshot import Snapshot, checksum, read_snapshot
from askwise.dialogue.acts import PROMPTS, Act, Action, main_act, naming_act
from askwise.dialogue.situation import plan_of, values_of
from askwise.dialogue.state import Booking, DialogueState
from askwise.dialogue.status import RoleView
from askwise.dialogue.step import Step
from askwise.dialogue.turn import Expected, Result, Turn
from askwise.nlg.phrasing import Phrasing
from askwise.nlu.hypotheses import Hypotheses, understand
from askwise.util.errors import AskwiseError, Refusal

if TYPE_CHECKING:
    from askwise.agent import Agent

Book = Callable[[Result], object]


class Chat:
    def __init__(
        self,
        agent: "Agent",
        book: Book | None = None,
        now: datetime | None = None,
        snapshot: Mapping[str, Any] | None = None,
    ) -> None:
        if book is not None and (not callable(book) or inspect.iscoroutinefunction(book)):
            raise AskwiseError(
                "book must be an ordinary function of one result. Run an async one to its end inside it."
            )
        if now is not None and not isinstance(now, datetime):
            raise AskwiseError("now must be a datetime, such as datetime(2027, 1, 7, 9, 30).")
        self._agent, self._domain, self._book, self._lock = agent, agent.domain, book, threading.Lock()
        self._step = Step(agent.domain, agent.confirmation, self._make_booking if book else None)
        saved = read_snapshot(snapshot, self._step, book is not None) if snapshot is not None else Snapshot()
        self.state: DialogueState = saved.state
        self._clock = now.replace(tzinfo=None) if now else saved.clock  # if it stands still

    @property
    def greeting(self) -> str:
        return Phrasing(self._domain).greeting()

    @property
    def done(self) -> bool:
        return self.state.done

    @property
    def result(self) -> Result | None:
        """The booking that stands or, in a task that only finds, the row that was chosen."""
        state = self.state
        if state.booking:
            return self._as_result(state.booking)
        if state.offer.phase != "found":
            return None
        values = values_of(state, plan_of(self._domain, state))
        return self._as_result(Booking(state.offer.task or "", state.offer.rows[0], values))

    @property
    def booking(self) -> str | None:
        """The booking that stands, in words."""
        if not (booking := self.state.booking):
            return None
        act = Act("booked", booking.values, row=booking.row, task=booking.task)
        return Phrasing(self._domain, self.state.now).row(act)

    def roles(self) -> dict[str, RoleView]:
        """Where each role stands, and what the agent believes of it."""
        return role_views(self._agent, self.state)

    def snapshot(self) -> dict[str, Any]:
        """Plain data for JSON, from which `Agent.restore` goes on."""
        return Snapshot(self.state, self._clock, checksum(self._step.domain, self.state)).as_data()

    def _now(self) -> datetime:
        return self._clock or datetime.now().replace(microsecond=0)

    def reply(self, said: str | Hypotheses | Act) -> Turn:
        """Answer a turn: text, a recogniser's list of texts with confidences, or an act that needs no understanding."""
        with self._lock:  # a double click must not book twice
            if self.done:
                raise AskwiseError("This chat has ended. Call agent.start() for a new one.")
            agent, state, now = self._agent, self.state, self._now()
            heard = said if isinstance(said, Act) else understand(agent.listener, said, replace(state, now=now))
            agent.check(heard)
            told = self._step.hear(state, heard, now)
            action = self._step.permitted(state, agent.manager.choose([state])[0])
            why = reason(agent, state, action, told)
            acts = (*told, *self._step.say(state, action))
            return self._turn(heard, acts, why, action)

    def _turn(self, heard: Act, acts: tuple[Act, ...], why: str, action: Action) -> Turn:
        domain, state, prompt = self._domain, self.state, acts[-1]
        phrasing = Phrasing(domain, state.now)
        naming = naming_act(acts)
        return Turn(
            phrasing.turn(acts),
            heard,
            None
            if acts[0].type in ("not_understood", "not_heard", "cannot_answer") and not self.done
            else main_act(acts),
            why,
            self.result,
            self.done,
            action,
            acts,
            cast(Expected, PROMPTS[prompt.type]),
            prompt.role,
            [domain.tasks[naming.task or ""].whole_row(row) for row in naming.named_rows],
            phrasing.choices(prompt, state),
            self.booking,
        )

    def _as_result(self, booking: Booking) -> Result:
        values = {role: value for role, value in booking.values.items() if role in self._domain.roles}
        return Result(booking.task, values, self._domain.tasks[booking.task].whole_row(booking.row), booking.row)

    def _make_booking(self, booking: Booking) -> str:
        assert self._book
        if (outcome := self._book(self._as_result(booking))) is False:
            raise Refusal
        if inspect.isawaitable(outcome):
            raise AskwiseError("book returned an awaitable, so nothing was booked. Run it to its end inside book.")
        return outcome if isinstance(outcome, str) else ""
