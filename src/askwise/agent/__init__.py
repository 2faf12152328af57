"""An agent is a domain, the step and a manager, with an understander for text."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

from askwise.agent import storage
from askwise.agent.chat import Chat
from askwise.agent.confirmation import Confirmation
from askwise.agent.live import LiveAgents
from askwise.agent.parts import simulation_step
from askwise.agent.rows import RowSource
from askwise.booking.backend import Backend
from askwise.booking.backend_keeper import BackendKeeper
from askwise.booking.http import backend_at
from askwise.booking.keeper import BookingFunction, FunctionKeeper, Keeper, Nobody
from askwise.dialogue.acts import ACT_TYPES, ANOTHER, RESTART, Act
from askwise.dialogue.agent_acts import AgentAct, main_act
from askwise.dialogue.meanings import KINDS
from askwise.dialogue.state import DialogueState
from askwise.dialogue.step import Step
from askwise.dialogue.world import Facts, Outcome
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY
from askwise.domain.wishes import COMPARE
from askwise.english.dictation import DICTATION
from askwise.english.grammar import Grammars
from askwise.english.speaking.phrasing import Phrasing
from askwise.english.understanding.lexical import Lexical
from askwise.managers import Manager
from askwise.nlg.phrasing import LearnedPhrasing
from askwise.nlg.writer import Writer
from askwise.nlu import Understander
from askwise.nlu.beside_default import BesideDefault
from askwise.nlu.llm import LanguageModel
from askwise.nlu.recognised import WordReader
from askwise.nlu.tagger import Tagger
from askwise.util.completions import Completions, asking_within
from askwise.util.endpoint import HOW_TO_NAME, named_endpoint
from askwise.util.errors import AskwiseError, suggest

log = logging.getLogger("askwise")


@dataclass
class Agent:
    domain: Domain
    manager: Manager
    settings: dict[str, Any] = field(default_factory=dict)  # those it was trained with
    real_dialogues: int = 0  # how many it learned from
    confirmation: Confirmation | None = None  # concept policies, if values are confirmed before they are committed
    understander: Understander | None = None  # in place of the lexical one
    finished: bool = True  # false while its training run is under way, or if that was stopped
    folder: Path | None = field(default=None, compare=False)  # where it was loaded from, or last saved
    writer: Writer | None = None  # the learned generator, beside the templates

    @cached_property
    def step(self) -> Step:
        return simulation_step(self.domain, self.confirmation)

    @cached_property
    def chat_steps(self) -> dict[bool, Step]:
        """The steps that people meet, by whether every task books."""
        return {books: Step(self.domain, DICTATION, self.confirmation, books) for books in (False, True)}

    @cached_property
    def live(self) -> LiveAgents:
        return LiveAgents(self)

    @cached_property
    def grammars(self) -> Grammars:
        return Grammars(self.domain)

    @cached_property
    def lexical(self) -> Lexical:
        return Lexical(self.domain, self.confirmation.context if self.confirmation else True)

    @cached_property
    def word_reader(self) -> WordReader | None:
        words = self.confirmation.words if self.confirmation else None
        return WordReader(self.domain, words) if words else None

    @property
    def listener(self) -> Understander:
        """The understander in use, short of a language model. Simulated users meet this, so they cost no requests."""
        return self._own or self.lexical

    @property
    def chat_listener(self) -> Understander:
        """The understander that people meet."""
        return self._own or self._language_model or self.lexical

    @property
    def _own(self) -> Understander | None:
        if self.understander is None or isinstance(self.understander, Lexical | LanguageModel | Tagger):
            return self.understander
        return BesideDefault(self.domain, self.understander.understand, self.lexical)

    @cached_property
    def _language_model(self) -> LanguageModel | None:
        """A saved agent can ask for one, but only the environment can say where it is."""
        if self.settings.get("understanding") != "llm":
            return None
        if not (endpoint := named_endpoint()):
            log.warning("No language model is named, so the default understander stands in. %s", HOW_TO_NAME)
            return None
        log.info("What callers say is sent to the language model at %s.", endpoint.host)
        return LanguageModel(self.domain, self.lexical, Completions(endpoint), endpoint.seconds)

    def phrasing(self, state: DialogueState) -> Phrasing:
        """What words its next turn."""
        if self.writer:
            return LearnedPhrasing(self.domain, state.now, self.writer, state.turns)
        if (today := state.now.date()) not in self._phrasings:
            self._phrasings = {today: Phrasing(self.domain, state.now)}
        return self._phrasings.get(today) or Phrasing(self.domain, state.now)

    @cached_property
    def _phrasings(self) -> dict[date, Phrasing]:
        """That of the latest day, which remembers how it has worded values."""
        return {}

    def prepare(self, now: datetime | None = None) -> None:
        """Do now what the first turns would otherwise wait for. With a large table that takes seconds."""
        chat, domain = self.start(now=now), self.domain
        with asking_within(0):
            chat.reply("warming upp")
        self.lexical.side_questions.vectors  # noqa: B018
        for name in (*domain.concepts, *domain.searched):
            domain.spelling(domain.concept_of.get(name, name), ANY)
        for inventories in domain.inventories.values():
            inventories.at(chat.state.now).search(()).catalogue.prepare()

    def start(
        self,
        book: BookingFunction | None = None,
        backend: object = None,
        now: datetime | None = None,
        hand_off: bool = False,
    ) -> Chat:
        """Begin a chat. `now` takes the place of the clock.

        `backend` is a booking system: an object or an address. `book` is the short way to give only its booking.
        `hand_off` says that you will pass the user on to a person if the chat ends with the act `closing`.
        """
        return Chat(*self._rows_and_keeper(book, backend), now, hand_off=hand_off)

    def restore(
        self,
        snapshot: Mapping[str, Any],
        book: BookingFunction | None = None,
        backend: object = None,
        now: datetime | None = None,
        hand_off: bool = False,
    ) -> Chat:
        """Go on with a chat of this agent from what its `snapshot` returned."""
        return Chat(*self._rows_and_keeper(book, backend), now, snapshot, hand_off=hand_off)

    def _rows_and_keeper(self, book: BookingFunction | None, backend: object) -> tuple[RowSource, Keeper]:
        if backend is None:
            return RowSource(self), Nobody() if book is None else FunctionKeeper(book)
        if book is not None:
            raise AskwiseError("Give book or backend, and not both.")
        system = backend_at(backend) if isinstance(backend, str) else Backend(backend)
        return RowSource(self, system), BackendKeeper(system)

    def turn(self, state: DialogueState, user_act: Act, now: datetime | None = None) -> AgentAct:
        """Hear the user's act, and return the main act of the answer. `state` is updated."""
        return main_act(self.acts(state, user_act, now))

    def acts(self, state: DialogueState, user_act: Act, now: datetime | None = None) -> list[AgentAct]:
        """As `turn`, with all that the agent tells, and last its prompt."""
        self.check(user_act)
        if (hearing := self.step.hear_act(state, user_act, Facts(self.domain.local_time(now)))).request:
            self.step.report(hearing, Outcome("done"))
        return [*hearing.told, *self.step.say(state, self.manager.choose([state])[0])]

    def check(self, user_act: Act) -> None:
        """Refuse an act of a program or an understander that is not one of this domain."""
        others = user_act.others
        slots, roles = self._slots
        for name, choices, kind in [
            (user_act.type, [*ACT_TYPES, RESTART, ANOTHER], "act type"),
            *((each.kind, KINDS, "kind of meaning") for each in others),
            *((each.relation, ["=", "or", *COMPARE], "relation") for each in others),
            *((slot, slots, "slot") for slot in (*user_act.request, *(each.slot for each in others if each.slot))),
            *((slot, roles, "role") for slot in (*user_act.inform, *dict(user_act.refuse))),
        ]:
            if name not in choices:
                raise AskwiseError(f'{user_act}: there is no {kind} "{name}". {suggest(name, choices)}')
        values = *user_act.inform.values(), *dict(user_act.refuse).values(), *(each.value or "" for each in others)
        if not all(isinstance(value, str) for value in values):
            raise AskwiseError(f"{user_act}: values are text. Put quotes around numbers.")
        if any(each.kind == "faq" and not self.domain.is_faq_entry(each.value) for each in others):
            count = len(self.domain.faq_answers)
            raise AskwiseError(f"{user_act}: give the position of an entry of the faq, from 1. It has {count}.")
        confidence = user_act.confidence or {}
        numbers = all(
            isinstance(each, Real) and 0 <= float(each) <= 1
            for each in (user_act.type_confidence, *confidence.values())
        )
        if not numbers or not confidence.keys() <= user_act.inform.keys():
            raise AskwiseError(f"{user_act}: give confidences as numbers from 0 to 1, and only for informed slots.")

    @cached_property
    def _slots(self) -> tuple[list[str], list[str]]:
        """The slots that a user can ask about, and those that they can give a value for."""
        domain, columns = self.domain, sorted(self.domain.searched)
        return [*domain.spec.used_slots(), *columns], [*domain.roles, *domain.concepts, *columns]

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        storage.save(self, Path(folder).expanduser(), overwrite)
        self.folder = Path(folder).expanduser()

    @classmethod
    def load(cls, folder: str | Path, overrides: Mapping[str, Any] | None = None) -> "Agent":
        """`overrides` change the domain, as in `load_domain`: to try the agent under noise, for instance."""
        return cls(**storage.load(Path(folder).expanduser(), overrides))
