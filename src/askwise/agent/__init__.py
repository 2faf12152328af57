"""An agent is a domain, the tracker and a manager, with an understander for text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

from askwise.agent import storage
from askwise.agent.chat import Book, Chat
from askwise.dialogue.acts import ACT_TYPES, ANOTHER, RESTART, Act, Action
from askwise.dialogue.confirmation import Confirmation
from askwise.dialogue.state import DialogueState
from askwise.dialogue.tracker import Tracker
from askwise.domain.domain import Domain
from askwise.managers import Manager
from askwise.managers.graph_walker import GraphWalker
from askwise.managers.repair import repair
from askwise.nlu.lexical import Lexical
from askwise.nlu.meaning import Understander
from askwise.util.errors import AskwiseError, suggest


@dataclass
class Agent:
    domain: Domain
    manager: Manager
    settings: dict[str, Any] = field(default_factory=dict)  # those it was trained with
    real_dialogues: int = 0  # how many it learned from
    confirmation: Confirmation | None = None  # concept policies, if values are confirmed before they are committed
    understander: Understander | None = None  # in place of the lexical one
    finished: bool = True  # false while its training run is under way, or if that was stopped

    @cached_property
    def tracker(self) -> Tracker:
        return Tracker(self.domain, self.confirmation)

    @cached_property
    def _lexical(self) -> Lexical:
        return Lexical(self.domain, self.confirmation.context if self.confirmation else True)

    @property
    def listener(self) -> Understander:
        """The understander in use."""
        return self.understander or self._lexical

    def start(self, book: Book | None = None) -> Chat:
        """Begin a chat. With `book`, the agent asks before it books, and then calls that function."""
        return Chat(self, book)

    def restore(self, snapshot: Mapping[str, Any], book: Book | None = None) -> Chat:
        """Go on with a chat of this agent from what its `snapshot` returned."""
        return Chat(self, book, snapshot)

    def turn(self, state: DialogueState, user_act: Act) -> Act:
        """Hear the user's act and answer it. `state` is updated."""
        self.hear(state, user_act)
        return self.tracker.say(state, self.choose(state))

    def choose(self, state: DialogueState) -> Action:
        """People go where simulated users do not, so repairs come first even for a manager that has none."""
        repaired = None if isinstance(self.manager, GraphWalker) else repair(self.domain, state)
        return repaired or self.manager.choose([state])[0]

    def hear(self, state: DialogueState, user_act: Act) -> None:
        domain = self.domain
        slots, roles = domain.spec.used_slots(), [*domain.roles, *domain.concepts, *domain.row_names]
        for name, choices, kind in [
            (user_act.type, [*ACT_TYPES, RESTART, ANOTHER], "act type"),
            *((slot, slots, "slot") for slot in user_act.request),
            *((slot, roles, "role") for slot in (*user_act.inform, *dict(user_act.refuse))),
        ]:
            if name not in choices:
                raise AskwiseError(f'{user_act}: there is no {kind} "{name}". {suggest(name, choices)}')
        if not all(isinstance(value, str) for value in user_act.inform.values()):
            raise AskwiseError(f"{user_act}: values are text. Put quotes around numbers.")
        confidence = user_act.confidence or {}
        numbers = all(
            isinstance(each, Real) and 0 <= float(each) <= 1
            for each in (user_act.type_confidence, *confidence.values())
        )
        if not numbers or not confidence.keys() <= user_act.inform.keys():
            raise AskwiseError(f"{user_act}: give confidences as numbers from 0 to 1, and only for informed slots.")
        self.tracker.hear(state, user_act)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        storage.save(self, Path(folder).expanduser(), overwrite)

    @classmethod
    def load(cls, folder: str | Path, overrides: Mapping[str, Any] | None = None) -> "Agent":
        """`overrides` change the domain, as in `load_domain`: to try the agent under noise, for instance."""
        return cls(**storage.load(Path(folder).expanduser(), overrides))
