"""What every channel does: begin a conversation, take a turn, and end it. Nothing is kept here but in the store."""

import random
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from fastapi import HTTPException, Request

from askwise.agent import Agent
from askwise.agent.chat import Chat
from askwise.agent.rows import RowSource
from askwise.booking.busy import BusyKeeper
from askwise.booking.diary import Diaries
from askwise.booking.http import backend_at
from askwise.booking.journal import Journal, completed
from askwise.booking.keeper import Keeper
from askwise.booking.ledger_keeper import LedgerKeeper, Shared
from askwise.booking.outbox import Outbox
from askwise.booking.outbox_keeper import OutboxKeeper
from askwise.booking.places import PlacesTaken
from askwise.confirm import Hypotheses
from askwise.dialogue.acts import HAND_OFF, Act
from askwise.domain.goal import Goal
from askwise.domain.goals import Goals
from askwise.serve.metrics import Metrics
from askwise.serve.options import Options
from askwise.serve.other_ledgers import check_for_other_ledger
from askwise.serve.rates import WINDOW_SECONDS, Rates
from askwise.serve.registry import Registry, Served
from askwise.serve.summarising import Before, catch_up, goal_columns, summarise_turn
from askwise.store.connections import together
from askwise.store.database import Store, new_id
from askwise.store.hashes import marks_in
from askwise.store.homes import Placement, names_of
from askwise.store.index import HOME
from askwise.store.intents import Scope
from askwise.store.ledger import Stale
from askwise.store.records import Channel, Conversation, Ending, Entry
from askwise.store.requests import SharedCounts
from askwise.store.summaries import SummaryPart
from askwise.util.errors import suggest
from askwise.util.hashing import SECRET_VARIABLE

MAX_TURNS = 300  # of one conversation
MAX_TURN_RATE = 10  # a second, in one conversation


class TakenTurn(NamedTuple):
    entry: Entry
    snapshot: dict[str, Any]  # after it
    ending: Ending | None
    summary: SummaryPart
    operation: str | None = None  # that the stored conversation has been marked with
    is_told: bool = True  # how that came out


class Conversations:
    def __init__(self, options: Options, placement: Placement) -> None:
        self.options, self.placement = options, placement
        self.store = Store(placement.store, create=True, home=options.folders[0].resolve().parent / HOME)
        catch_up(self.store)
        self.registry, self.metrics = Registry(options, self.store), Metrics()
        self._owners = dict(zip(names_of(options.folders), placement.owners, strict=True))
        is_alone = self.store.path and options.workers == 1
        self.rates = Rates(None if is_alone else SharedCounts(self.store.connections, self.store.hasher))
        self._random = random.SystemRandom()
        if not (options.store or options.backend):
            check_for_other_ledger(self.store, [agent.domain for agent in self.agents_in_use()], options.now)
        ledger, self.outbox = self.store.ledger, None
        self._shared = Shared(PlacesTaken(ledger), Diaries(ledger), options.max_bookings)
        for name, agent in zip(self.registry.agents, self.agents_in_use(), strict=True):
            ledger.complete(self._scope(name, agent), partial(completed, agent.domain))
            self._shared.diaries.read(agent.domain, self._scope(name, agent), self.today(agent))  # before any turn
        self.shown = self.store.of(placement.shown, [each.domain.spec.name or "" for each in self.agents_in_use()])
        if options.backend is not None:
            self.outbox = Outbox(self.store.ledger, backend_at(options.backend), placement.shown or placement.owners)
            self.outbox.backend.on_fault = lambda call: self.metrics.backend_faults.labels(call).inc()

    def begin(
        self,
        channel: Channel,
        agent: str | None = None,
        caller: str | None = None,
        study: bool = False,
        label: str | None = None,
        hand_off: bool = False,
        source: str | None = None,
    ) -> Conversation:
        """With the named agent, or one at random. A caller who has an open conversation gets that.

        `source` is the caller's own address or number.
        """
        name = self.choose(agent, self.registry.agents, "agent", "train")
        version = self.registry.current(name)
        served = self.registry.served(version)
        new = self.conversation(channel, name, version, served.agent.start(now=self.options.now).snapshot())
        now = served.agent.domain.local_time(self.options.now)
        goal = Goals(served.agent.domain, False, now=now).draw(self._random) if study else None
        hashed = self.store.hasher.of
        key, source = caller and hashed(channel, caller), source and hashed("source", source)
        return self.store.begin(replace(new, goal=goal, label=label, caller=key, hand_off=hand_off, source=source))

    def choose(self, name: str | None, names: list[str], kind: str, command: str) -> str:
        if not names:
            raise HTTPException(404, f"This server has no {kind}. Serve a folder from `askwise {command}`.")
        if name is not None and name not in names:
            raise HTTPException(404, f"There is no such {kind}. {suggest(name, names)}")
        return name or self._random.choice(names)

    def conversation(self, channel: Channel, name: str, version: str, snapshot: dict[str, Any]) -> Conversation:
        return Conversation(
            new_id(), channel, name, version, time.time(), self._expiry(), snapshot, owner=self._owners[name]
        )

    def find(self, channel: Channel, id: str) -> Conversation:
        """A channel reaches only its own conversations."""
        if not (found := self.store.conversation(id)) or found.channel != channel:
            raise HTTPException(404, "There is no such conversation. Begin a new one.")
        return found

    def served(self, conversation: Conversation) -> Served:
        return self.registry.served(conversation.version)

    def chat(self, conversation: Conversation) -> Chat:
        """A chat to look at. Turns go through `reply`."""
        return self._restore(conversation)[0]

    def agents_in_use(self) -> list[Agent]:
        """This reads a table that has changed."""
        served = [self.registry.served(self.registry.current(name)) for name in self.registry.agents]
        return [each.table.current() if each.table else each.agent for each in served]

    def problems(self) -> list[str]:
        """What the operator should know of."""
        found = list[str]()
        for name, agent in zip(self.registry.agents, self.agents_in_use(), strict=True):
            served, scope, today = (
                self.registry.served(self.registry.current(name)),
                self._scope(name, agent),
                self.today(agent),
            )
            served.busy()  # which reads a calendar that has changed
            found += served.problems()
            for reference in () if self.outbox else self._shared.places.without_row(agent.domain, scope, today):
                found.append(f"Booking {reference} stands, but its row is no longer on offer in the table.")
            for each in self.store.ledger.refused_releases(scope, today.toordinal()):
                found.append(
                    f"Booking {each.booking.reference} is no longer wanted, but the backend would not cancel it."
                )
        if stopped := [each for each in self.store.ledger.retries.stopped() if self.shown.desk.has(each)]:
            found.append(
                f"{len(stopped)} booking(s) or cancellation(s) are no longer tried, and their outcome is not known. "
                'Look them up in your backend, and settle them under "Where it fails".'
            )
        if marks_in(self.store.connections) - {self.store.hasher.mark}:
            found.append(
                "Some senders were stored under another secret, so this server cannot know them again or find them by "
                f"name. Give every server that secret as {SECRET_VARIABLE}."
            )
        return [*dict.fromkeys(found)]

    def today(self, agent: Agent) -> date:
        return agent.domain.local_time(self.options.now).date()

    def _scope(self, name: str, agent: Agent) -> Scope:
        return Scope(agent.domain.spec.name or "", self._owners[name])

    def _restore(self, conversation: Conversation) -> tuple[Chat, Journal]:
        served, outbox = self.served(conversation), self.outbox
        journal = Journal(self.store, conversation, served.agent.domain)
        keeper: Keeper = (
            OutboxKeeper(journal, outbox) if outbox else LedgerKeeper(journal, self._shared, served.is_table_settled)
        )
        keeper = BusyKeeper(keeper, served.busy) if served.calendars else keeper
        rows = RowSource(served.agent, outbox.backend if outbox else None, served.table)
        is_call = conversation.channel in ("twilio", "voicexml")
        hand_off = self.options.hand_off is not None if is_call else conversation.hand_off
        return Chat(rows, keeper, None, conversation.snapshot, conversation.began_at, hand_off), journal

    def reply(
        self,
        conversation: Conversation,
        said: str | Hypotheses | Act,
        turn_id: str | None,
        prompt_id: int | None = None,
    ) -> tuple[Conversation, Entry]:
        """Without a `prompt_id` the turn answers the prompt of this `conversation`, even if another gets in first."""

        def take_turn(conversation: Conversation) -> TakenTurn:
            nonlocal prompt_id
            chat, journal = self._restore(conversation)
            before, prompt_id = Before.of(chat.state), chat.prompt_id if prompt_id is None else prompt_id
            turn, roles = chat.reply(said, prompt_id), chat.roles()
            if isinstance(said, Act):
                hypotheses, spoken = list[Any](), bool(said.confidence) or said.type_confidence < 1
            else:
                hypotheses, spoken = ([(said, 1.0)], False) if isinstance(said, str) else (list[Any](said), True)
            entry = Entry(conversation.turns + 1, time.time(), hypotheses, spoken, turn, roles, now=chat.state.now)
            ending: Ending = "handed off" if turn.acts[-1].type == HAND_OFF.type else "closed"
            summary = summarise_turn(chat.agent.domain, before, entry, chat.state)
            ended, is_told = ending if turn.done else None, chat.state.unsettled is None
            return TakenTurn(entry, chat.snapshot(), ended, summary, journal.operation, is_told)

        return self.advance(conversation, turn_id, take_turn)

    def advance(
        self, conversation: Conversation, turn_id: str | None, take_turn: Callable[[Conversation], TakenTurn]
    ) -> tuple[Conversation, Entry]:
        """Store a turn, or find it if it has been delivered before. If another gets in first, this one follows it."""
        began, count = time.perf_counter(), self.rates.add(conversation.id, MAX_TURN_RATE)
        if self.rates.is_to_share(count):
            self.rates.share(count)
        if count.is_over:
            problem = f"A conversation takes at most {MAX_TURN_RATE} turns a second. Slow down."
            raise HTTPException(429, problem, {"Retry-After": str(WINDOW_SECONDS)})
        while True:
            if turn_id is not None and (entry := self.store.delivered(conversation, turn_id)):
                return self.find(conversation.channel, conversation.id), entry
            if conversation.status != "open":
                how = "expired" if conversation.status == "expired" else "ended"
                raise HTTPException(410, f"This conversation has {how}. Begin a new one.")
            try:
                with together():
                    after, entry = self._store_turn(conversation, take_turn(conversation), turn_id)
            except Stale:
                conversation = self.find(conversation.channel, conversation.id)
                continue
            self.metrics.turns.labels(after.agent, after.channel).inc()
            self.metrics.seconds.labels(after.agent, after.channel).observe(time.perf_counter() - began)
            return after, entry

    def _store_turn(self, before: Conversation, taken: TakenTurn, turn_id: str | None) -> tuple[Conversation, Entry]:
        entry = taken.entry
        after = replace(before, snapshot=taken.snapshot, turns=entry.number, expires=self._expiry())
        after.ending = taken.ending or ("left" if entry.number >= MAX_TURNS else None)
        after.result = entry.turn.result if entry.turn else None
        after.operation = None if taken.is_told else taken.operation
        if not self._update(replace(before, operation=taken.operation), after, taken.summary, entry, turn_id):
            raise Stale
        return after, entry

    def end(self, conversation: Conversation, success: bool | None = None, goal: Goal | None = None) -> Conversation:
        """The user has left. The first verdict stands, and so does the goal that it was given for."""
        while True:
            after = replace(conversation, ending=conversation.ending or "left")
            if conversation.success is None:
                after = replace(after, success=success, goal=goal or conversation.goal)
            if after == conversation or self._update(conversation, after, SummaryPart(), None, None):
                return after
            conversation = self.find(conversation.channel, conversation.id)

    def _update(
        self, before: Conversation, after: Conversation, summary: SummaryPart, entry: Entry | None, turn_id: str | None
    ) -> bool:
        if after.goal:
            entries = [*self.store.entries(before), *filter(None, [entry])]
            summary.columns |= goal_columns(self.served(after).agent.domain, after, entries)
        if (is_stored := self.store.update(before, after, summary, entry, turn_id)) and after.ending != before.ending:
            self.metrics.endings.labels(after.agent, after.ending).inc()
        return is_stored

    def base_url(self, request: Request) -> str:
        return self.options.public_url or str(request.base_url).rstrip("/")

    def _expiry(self) -> float:
        return time.time() + 60 * self.options.idle_minutes
