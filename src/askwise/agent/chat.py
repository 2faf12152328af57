"""One conversation with a person: text goes to the understander, through the step, and back into words."""

import secrets
import threading
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, cast

from askwise.agent.explanation import reason, role_views
from askwise.agent.relocation import Positions, close_ranks, named_rows, relocate
from askwise.agent.snapshot import Snapshot, read_snapshot
from askwise.booking.service import Service, as_result, log
from askwise.confirm import Hypotheses
from askwise.dialogue.acts import PROMPTS, Act, Action, main_act, naming_act
from askwise.dialogue.bookings import Unreachable
from askwise.dialogue.keypad import keys_as_words, single_keys
from askwise.dialogue.situation import plan_of, values_of
from askwise.dialogue.state import Booking, DialogueState, Line
from askwise.dialogue.status import RoleView
from askwise.dialogue.turn import Expected, Result, Turn
from askwise.english.speaking.phrasing import Phrasing
from askwise.nlu.hypotheses import understand
from askwise.nlu.llm import one_turn
from askwise.util.errors import AskwiseError

RECENT_LINES, LINE_CHARACTERS = 6, 600  # that an understander sees of the turns before


class Chat:
    def __init__(
        self, service: Service, now: datetime | None = None, snapshot: Mapping[str, Any] | None = None
    ) -> None:
        if now is not None and not isinstance(now, datetime):
            raise AskwiseError("now must be a datetime, such as datetime(2027, 1, 7, 9, 30).")
        trained, self._service, self._lock = service.trained, service, threading.Lock()
        saved = Snapshot(table=trained.domain.data_hash)
        if snapshot is not None:
            saved = read_snapshot(snapshot, trained.chat_steps[service.books_by_default], service.ends_dialogue)
        self.state: DialogueState = saved.state
        self._clock = now.replace(tzinfo=None) if now else saved.clock  # if it stands still
        self._recent, self._table, self._rows = saved.recent, saved.table, saved.rows
        self.agent = service.known_agent(self._table)  # over the latest rows
        service.chat_id = saved.id or secrets.token_hex(16) * service.books_by_default
        trained.chat_listener  # noqa: B018  a faulty endpoint is told now, and not in the middle of a chat

    @property
    def greeting(self) -> str:
        return Phrasing(self.agent.domain).greeting()

    @property
    def done(self) -> bool:
        return self.state.done

    @property
    def result(self) -> Result | None:
        """The latest booking that stands or, in a task that only finds, the row that was chosen."""
        state, domain = self.state, self.agent.domain
        if booking := self._standing:
            return as_result(domain, booking)
        if state.offer.phase != "found":
            return None
        task, row, cells = next(each for each in self._rows if each[:2] == (state.offer.task, state.offer.rows[0]))
        return as_result(domain, Booking(task, row, values_of(state, plan_of(domain, state)), cells))

    @property
    def booking(self) -> str | None:
        """The latest booking that stands, in words."""
        if not (booking := self._standing):
            return None
        domain = self.agent.domain
        act = Act("booked", booking.values, task=booking.task, cells=domain.tasks[booking.task].by_slot(booking.cells))
        return Phrasing(domain, self.state.now).row(act)

    @property
    def _standing(self) -> Booking | None:
        return self.state.booking or next(reversed(self.state.earlier), None)

    @property
    def keys(self) -> int | None:
        """After how many keys an answer is whole. None if it ends with # or a pause."""
        return 1 if single_keys(self.state) else None

    def hints(self, limit: int = 100) -> list[str]:
        """Phrases for a recogniser to favour in the next turn."""
        return self.agent.grammars.hints(self.state, limit)

    def roles(self) -> dict[str, RoleView]:
        """Where each role stands, and what the agent believes of it."""
        return role_views(self.agent, self.state)

    def snapshot(self) -> dict[str, Any]:
        """Plain data for JSON, from which `Agent.restore` goes on."""
        return Snapshot(self.state, self._clock, self._table, self._rows, self._service.chat_id, self._recent).as_data()

    def press(self, keys: str) -> Turn:
        """As `reply`, for the keypad. Where a yes or a no is wanted, those are 1 and 2."""
        return self.reply(keys_as_words(keys, self.state))

    def reply(self, said: str | Hypotheses | Act) -> Turn:
        """Answer a turn: text, a recogniser's list of texts with confidences, or an act that needs no understanding."""
        with self._lock:  # a double click must not book twice
            if self.done:
                raise AskwiseError("This chat has ended. Call agent.start() for a new one.")
            state, service, now = self.state, self._service, self._clock or datetime.now().replace(microsecond=0)
            recent = self._recent if state.turns else (Line("agent", self.greeting[-LINE_CHARACTERS:]),)
            service.begin_turn()
            heard, news = self._hear(said, now, recent)
            agent = self.agent
            step = agent.chat_steps[service.books_by_default]
            state.vacancies = service.vacancies(agent.domain, now.date(), state.booking)
            told = step.hear(state, heard, now, service, news)
            action = step.permitted(state, agent.manager.choose([state])[0])
            why = reason(agent, state, action, told)
            acts = (*told, *step.say(state, action))
            self._rows = named_rows(agent.domain, state)
            turn = self._turn(heard, acts, why, action)
            lines = Line("user", _best_text(said)[:LINE_CHARACTERS]), Line("agent", turn.text[-LINE_CHARACTERS:])
            self._recent = (*recent, *(line for line in lines if line.text))[-RECENT_LINES:]
            return turn

    def _hear(self, said: str | Hypotheses | Act, now: datetime, recent: tuple[Line, ...]) -> tuple[Act, Act | None]:
        """Over the rows as they are now. With it comes any news of them for the step."""
        before = replace(self.state), self.agent, self._table, self._rows
        positions, news = self._follow_rows(None)
        try:
            heard = said if isinstance(said, Act) else self._understand(said, now, recent)
            self.agent.check(heard)
        except AskwiseError:  # the turn is refused, so the next one must find the change
            old, self.agent, self._table, self._rows = before
            self.state.offer, self.state.gone = old.offer, old.gone
            self.state.booking, self.state.agent_act = old.booking, old.agent_act
            raise
        heard, is_gone = close_ranks(self.state, heard, positions)
        if self._service.is_partial and heard.inform and not news:
            positions, news = self._follow_rows(heard)
            heard, _ = close_ranks(self.state, heard, positions)
        return heard, Act("unavailable") if is_gone else news

    def _follow_rows(self, heard: Act | None) -> tuple[Positions, Act | None]:
        news, service = None, self._service
        try:
            self.agent = service.current_agent(self._table, self.state, heard)
        except Unreachable as fault:
            log.warning("The backend failed: %s.", fault)
            news, live = Act("cannot_search"), service.trained.live
            rows = {task: [each.cells for each in self._rows if each.task == task] for task in self.agent.domain.tasks}
            self.agent = live.kept(self._table) or live.over_rows(rows)
        if (domain := self.agent.domain).data_hash == self._table:
            return [], news
        positions = relocate(self.state, self._rows, domain)
        self._table, self._rows = domain.data_hash, named_rows(domain, self.state)
        return positions, news

    def _understand(self, said: str | Hypotheses, now: datetime, recent: tuple[Line, ...]) -> Act:
        state = replace(self.state, now=now, recent=recent, can_find=self._service.can_find)
        with one_turn():
            return understand(self.agent.domain, self.agent.chat_listener, said, state, self.agent.word_reader)

    def _turn(self, heard: Act, acts: tuple[Act, ...], why: str, action: Action) -> Turn:
        domain, state, prompt = self.agent.domain, self.state, acts[-1]
        phrasing, naming = Phrasing(domain, state.now), naming_act(acts)
        is_lost = acts[0].type in ("not_understood", "not_heard", "cannot_answer") and not self.done
        return Turn(
            phrasing.turn(acts),
            heard,
            None if is_lost else main_act(acts),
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


def _best_text(said: str | Hypotheses | Act) -> str:
    """Empty for an act or for silence. Half a surrogate pair, which JSON cannot hold, is replaced."""
    if isinstance(said, Act) or not said:
        return ""
    text = said if isinstance(said, str) else max(said, key=lambda each: each[1] or 0)[0]
    return text.encode(errors="replace").decode()
