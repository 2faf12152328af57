"""One conversation with a person: text goes to the understander, through the step, and back into words."""

import inspect
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, cast

from askwise.agent.explanation import reason, role_views
from askwise.agent.snapshot import Snapshot, checksum, read_snapshot
from askwise.confirm import Hypotheses
from askwise.dialogue.acts import PROMPTS, Act, Action, main_act, naming_act
from askwise.dialogue.keypad import keys_as_words, single_keys
from askwise.dialogue.situation import plan_of, values_of
from askwise.dialogue.state import Booking, DialogueState, Line
from askwise.dialogue.status import RoleView
from askwise.dialogue.step import Step
from askwise.dialogue.turn import Expected, Result, Turn
from askwise.nlg.phrasing import Phrasing
from askwise.nlu.hypotheses import understand
from askwise.nlu.llm import one_turn
from askwise.util.errors import AskwiseError, Refusal

if TYPE_CHECKING:
    from askwise.agent import Agent

Book = Callable[[Result], object]
RECENT_LINES, LINE_CHARACTERS = 6, 600  # that an understander sees of the turns before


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
        self._step = Step(agent.domain, agent.confirmation, self._make_booking) if book else agent.chat_step
        saved = read_snapshot(snapshot, self._step, book is not None) if snapshot is not None else Snapshot()
        self.state: DialogueState = saved.state
        self._clock = now.replace(tzinfo=None) if now else saved.clock  # if it stands still
        self._recent = saved.recent
        agent.chat_listener  # noqa: B018  a faulty endpoint is told now, and not in the middle of a chat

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
        return Snapshot(self.state, self._clock, checksum(self._step.domain, self.state), self._recent).as_data()

    def _now(self) -> datetime:
        return self._clock or datetime.now().replace(microsecond=0)

    def reply(self, said: str | Hypotheses | Act) -> Turn:
        """Answer a turn: text, a recogniser's list of texts with confidences, or an act that needs no understanding."""
        with self._lock:  # a double click must not book twice
            if self.done:
                raise AskwiseError("This chat has ended. Call agent.start() for a new one.")
            agent, state, now = self._agent, self.state, self._now()
            recent = self._recent if state.turns else (Line("agent", self.greeting[-LINE_CHARACTERS:]),)
            heard = said if isinstance(said, Act) else self._understand(said, replace(state, now=now, recent=recent))
            agent.check(heard)
            told = self._step.hear(state, heard, now)
            action = self._step.permitted(state, agent.manager.choose([state])[0])
            why = reason(agent, state, action, told)
            acts = (*told, *self._step.say(state, action))
            turn = self._turn(heard, acts, why, action)
            lines = Line("user", _best_text(said)[:LINE_CHARACTERS]), Line("agent", turn.text[-LINE_CHARACTERS:])
            self._recent = (*recent, *(line for line in lines if line.text))[-RECENT_LINES:]
            return turn

    def press(self, keys: str) -> Turn:
        """As `reply`, for the keypad. Where a yes or a no is wanted, those are 1 and 2."""
        return self.reply(keys_as_words(keys, self.state))

    @property
    def keys(self) -> int | None:
        """After how many keys an answer is whole. None if it ends with # or a pause."""
        return 1 if single_keys(self.state) else None

    def hints(self, limit: int = 100) -> list[str]:
        """Phrases for a recogniser to favour in the next turn."""
        return self._agent.grammars.hints(self.state, limit)

    def _understand(self, said: str | Hypotheses, state: DialogueState) -> Act:
        with one_turn():
            return understand(self._domain, self._agent.chat_listener, said, state)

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


def _best_text(said: str | Hypotheses | Act) -> str:
    """Empty for an act or for silence. Half a surrogate pair, which JSON cannot hold, is replaced."""
    if isinstance(said, Act) or not said:
        return ""
    text = said if isinstance(said, str) else max(said, key=lambda each: each[1] or 0)[0]
    return text.encode(errors="replace").decode()
