"""One conversation with a person. It does the I/O around the step: rows and facts in, operations and words out."""

import secrets
import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from askwise.agent.explanation import reason, role_views
from askwise.agent.rows import RowSource
from askwise.booking.keeper import FunctionKeeper, Keeper, Occasion, as_result
from askwise.confirm import Hypotheses
from askwise.dialogue.acts import Act, Action, Meaning
from askwise.dialogue.agent_acts import PROMPTS, AgentAct, main_act, named_rows
from askwise.dialogue.consent import without_early_agreement
from askwise.dialogue.keypad import single_keys, wants_yes_or_no
from askwise.dialogue.meanings import meanings_of, to_act
from askwise.dialogue.prompts import about_booking
from askwise.dialogue.situation import plan_of, values_of
from askwise.dialogue.state import NO_ROLE, Booking, DialogueState, Frame, Line
from askwise.dialogue.status import RoleView
from askwise.dialogue.turn import Result, Turn
from askwise.dialogue.world import Facts
from askwise.domain.option import Option
from askwise.domain.wishes import OPEN
from askwise.english.keypad import as_words
from askwise.english.speaking.buttons import choices
from askwise.english.speaking.phrasing import Phrasing
from askwise.nlu.hypotheses import understand
from askwise.nlu.llm import one_turn
from askwise.store.snapshots import Snapshot, read_snapshot
from askwise.util.errors import AskwiseError, suggest

RECENT_LINES, LINE_CHARACTERS = 6, 600  # that an understander sees of the turns before
TURN_SECONDS = 2.5  # for all that one turn asks of a backend


class Chat:
    def __init__(
        self,
        rows: RowSource,
        keeper: Keeper,
        now: datetime | None = None,
        snapshot: Mapping[str, Any] | None = None,
        saved_at: datetime | None = None,
        hand_off: bool = False,
    ) -> None:
        if now is not None and not isinstance(now, datetime):
            raise AskwiseError("now must be a datetime, such as datetime(2027, 1, 7, 9, 30).")
        trained, self._rows, self._keeper, self._lock = rows.trained, rows, keeper, threading.Lock()
        saved = Snapshot()
        if snapshot is not None:
            books = trained.chat_steps[keeper.books_by_default].books
            last_turn = trained.domain.local_time(saved_at or now)
            saved = read_snapshot(snapshot, trained.domain, last_turn, books, isinstance(keeper, FunctionKeeper))
        self.state: DialogueState = saved.state
        self._clock, self._recent = now or saved.clock, saved.recent  # the clock is None unless it stands still
        self._id = saved.id or (secrets.token_hex(16) if keeper.books_by_default else "")
        self.agent = rows.latest(saved.table)  # over the latest rows
        self._has_only_some_rows, self._can_hand_off = False, hand_off
        trained.chat_listener  # noqa: B018  a faulty endpoint is told now, and not in the middle of a chat

    @property
    def greeting(self) -> str:
        return Phrasing(self.agent.domain).greeting()

    @property
    def done(self) -> bool:
        return self.state.done

    @property
    def results(self) -> list[Result]:
        """Every result that stands, the oldest first."""
        return [*map(self._result_of, self._finished())]

    @property
    def result(self) -> Result | None:
        """The result of the task in hand or, while that has none, the latest that stands."""
        frame = self.state if self.state.has_result else next(reversed(self._finished()), None)
        return self._result_of(frame) if frame else None

    @property
    def booking(self) -> str | None:
        """The booking of the task in hand or else the latest that stands, in words."""
        bookings = [frame.booking for frame in (*self._finished(), self.state) if frame.booking]
        if not bookings:
            return None
        return self.agent.phrasing(self.state).row(about_booking("booked", self.agent.domain, bookings[-1]))

    @property
    def keys(self) -> int | None:
        """After how many keys an answer is whole. None if it ends with # or a pause."""
        return 1 if single_keys(self.state) else None

    @property
    def prompt_id(self) -> int:
        """That of the latest turn, or of the greeting."""
        return self.state.turns

    def allows(self, role: str, value: str) -> bool:
        """Whether the user's wish for a role, in the task in hand, admits a value. True while there is no wish."""
        domain = self.agent.domain
        if role not in domain.tasks_of:
            raise AskwiseError(f'There is no role "{role}". {suggest(role, domain.tasks_of)}')
        state, asked = self.state, (str(value), domain.scales.get(role), self.state.now.date())
        paired = [dict(each).get(role, OPEN) for each in state.alternatives] or [OPEN]
        return state.roles.get(role, NO_ROLE).wish.allows(*asked) and any(wish.allows(*asked) for wish in paired)

    def hints(self, limit: int = 100) -> list[str]:
        """Phrases for a recogniser to favour in the next turn."""
        return self.agent.grammars.hints(self.state, limit)

    def roles(self) -> dict[str, RoleView]:
        """Where each role stands, and what the agent believes of it."""
        return role_views(self.agent, self.state)

    def snapshot(self) -> dict[str, Any]:
        """Plain data for JSON, from which `Agent.restore` goes on."""
        return Snapshot(self.state, self._clock, self.agent.domain.data_hash, self._id, self._recent).as_data()

    def press(self, keys: str, prompt_id: int | None = None) -> Turn:
        """As `reply`, for the keypad. Where a yes or a no is wanted, those are 1 and 2."""
        return self.reply(as_words(keys, wants_yes_or_no(self.state)), prompt_id)

    def reply(self, said: str | Hypotheses | Act, prompt_id: int | None = None) -> Turn:
        """Answer a turn: text, a recogniser's list of texts with confidences, or an act that needs no understanding.

        `prompt_id` is that of the last prompt which had reached the user whole when they began. By default it is
        the latest.
        """
        prompt_id = self.prompt_id if prompt_id is None else prompt_id
        with self._lock:  # a double click must not book twice
            if self.done:
                raise AskwiseError("This chat has ended. Call agent.start() for a new one.")
            state = self.state
            recent = self._recent if state.turns else (Line("agent", self.greeting[-LINE_CHARACTERS:]),)
            occasion, facts = self._look_around()
            meanings = self._understand(said, facts, recent)
            if is_early := prompt_id != self.prompt_id and wants_yes_or_no(state):
                meanings = without_early_agreement(meanings)
            heard = said if isinstance(said, Act) and not is_early else to_act(meanings, state.prompted)
            if self._has_only_some_rows and heard.inform:
                occasion, facts = self._look_around(heard, occasion.deadline)

            step = self.agent.chat_steps[self._keeper.books_by_default]
            hearing = step.hear_act(state, heard, facts) if heard is said else step.hear(state, meanings, facts)
            if hearing.request:
                step.report(hearing, self._keeper.perform(occasion, hearing.request))
            action = step.permitted(state, self.agent.manager.choose([state])[0])
            why = reason(self.agent, state, action, hearing.told)
            acts = (*hearing.told, *step.say(state, action))

            turn = self._turn(meanings, heard, acts, why, action)
            lines = Line("user", _best_text(said)[:LINE_CHARACTERS]), Line("agent", turn.text[-LINE_CHARACTERS:])
            self._recent = (*recent, *(line for line in lines if line.text))[-RECENT_LINES:]
            return turn

    def _look_around(self, heard: Act | None = None, deadline: float | None = None) -> tuple[Occasion, Facts]:
        """Read the clock, the rows and the bookings, so that the step need not."""
        now, deadline = self.agent.domain.local_time(self._clock), deadline or time.monotonic() + TURN_SECONDS
        fetched = self._rows.fetch(self.agent.domain.data_hash, replace(self.state, now=now), deadline, heard)
        self.agent, self._has_only_some_rows = fetched.agent, fetched.is_partial
        occasion = Occasion(self.agent.domain, now, self._id, deadline)
        facts = self._keeper.facts(occasion, self.state)
        return occasion, facts._replace(has_rows=fetched.has_rows, can_hand_off=self._can_hand_off)

    def _understand(self, said: str | Hypotheses | Act, facts: Facts, recent: tuple[Line, ...]) -> list[Meaning]:
        if isinstance(said, Act):
            self.agent.check(said)
            return meanings_of(said)
        state = replace(self.state, now=facts.now, recent=recent, can_find=facts.can_find)
        with one_turn():
            meanings = understand(self.agent.domain, self.agent.chat_listener, said, state, self.agent.word_reader)
        self.agent.check(to_act(meanings, state.prompted))
        return meanings

    def _finished(self) -> list[Frame]:
        return sorted((frame for frame in self.state.frames if frame.has_result), key=lambda frame: frame.finished)

    def _result_of(self, frame: Frame) -> Result:
        domain = self.agent.domain
        if not (booking := frame.booking):
            option, values = frame.offer.rows[0], values_of(frame, plan_of(domain, frame))
            inventory = domain.inventories[option.task].at(
                self.state.now, demand=domain.tasks[option.task].demand(values)
            )
            booking = Booking(option, values, notes=frame.notes, total=inventory.total(option))
        return as_result(domain, booking, self.state.now.date())

    def _turn(self, meanings: list[Meaning], heard: Act, acts: tuple[AgentAct, ...], why: str, action: Action) -> Turn:
        phrasing, prompt = self.agent.phrasing(self.state), acts[-1]
        is_lost = acts[0].type in ("not_understood", "not_heard") and not self.done
        return Turn(
            text=phrasing.turn(acts),
            heard=heard,
            act=None if is_lost else main_act(acts),
            reason=why,
            result=self.result,
            done=self.done,
            action=action,
            acts=acts,
            expects=PROMPTS[prompt.type],
            role=prompt.role,
            rows=[dict(option.row) for option in self._with_whole_rows(named_rows(acts))],
            choices=choices(self.agent.domain, prompt, self.state, phrasing),
            booking=self.booking,
            meanings=meanings,
            prompt_id=self.prompt_id,
        )

    def _with_whole_rows(self, options: tuple[Option, ...]) -> list[Option]:
        """A prompt that is put again may have come from a snapshot, where acts have only what is said of a row."""
        held = self.state.offer.rows
        return [held[held.index(each)] if not each.row and each in held else each for each in options]


def _best_text(said: str | Hypotheses | Act) -> str:
    """Empty for an act or for silence. Half a surrogate pair, which JSON cannot hold, is replaced."""
    if isinstance(said, Act) or not said:
        return ""
    text = said if isinstance(said, str) else max(said, key=lambda each: each[1] or 0)[0]
    return text.encode(errors="replace").decode()
