"""One conversation with a person, in text."""

import inspect
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter, ValidationError

from askwise.agent.explanation import reason, role_views
from askwise.agent.guards import guard
from askwise.agent.offer import accepts, is_only_match, name_of_row, on_offer
from askwise.dialogue.acts import ANOTHER, BOOK, CLOSE, HAND_OFF, RESTART, Act, Action
from askwise.dialogue.search import options
from askwise.dialogue.state import DialogueState
from askwise.dialogue.status import RoleView
from askwise.dialogue.turn import Result, Turn
from askwise.nlg.phrasing import Phrasing, listing
from askwise.nlu.hypotheses import Hypotheses, understand
from askwise.nlu.meaning import Meaning, prompted, to_act
from askwise.nlu.words import label
from askwise.util.errors import AskwiseError, Refusal
from askwise.util.validation import check_format, explain

if TYPE_CHECKING:
    from askwise.agent import Agent

FORMAT = 1
MAX_MISSES = 10  # before a hand-off
MAX_LISTED = 8
Book = Callable[[Result], object]


@dataclass
class _Snapshot:
    format: int
    state: DialogueState
    done: bool = False
    misses: int = 0
    booked: Result | None = None


_SNAPSHOT = TypeAdapter(_Snapshot)


class Chat:
    def __init__(self, agent: "Agent", book: Book | None = None, snapshot: Mapping[str, Any] | None = None) -> None:
        if book is not None and (not callable(book) or inspect.iscoroutinefunction(book)):
            raise AskwiseError(
                "book must be an ordinary function of one result. Run an async one to its end inside it."
            )
        self.state = DialogueState()
        self._lock = threading.Lock()
        self.done = False
        self._agent, self._domain, self._phrasing, self._book = agent, agent.domain, Phrasing(agent.domain), book
        self._booked: Result | None = None  # what the callback has accepted
        self.misses = 0  # turns in a row that were not understood
        if snapshot is not None:
            self._restore(snapshot)

    @property
    def greeting(self) -> str:
        return self._phrasing.greeting()

    @property
    def result(self) -> Result | None:
        """The finished task: the one that the callback booked or, without a callback, the one that stands."""
        return self._booked if self._book else self._on_offer()

    def roles(self) -> dict[str, RoleView]:
        """Where each role stands, and what the agent believes of it."""
        return role_views(self._agent, self.state)

    def snapshot(self) -> dict[str, Any]:
        """Plain data for JSON, from which `Agent.restore` goes on."""
        saved = _Snapshot(FORMAT, self.state, self.done, self.misses, self._booked)
        return _SNAPSHOT.dump_python(saved, mode="json", exclude_defaults=True)

    def _restore(self, snapshot: Mapping[str, Any]) -> None:
        check_format(snapshot, FORMAT, "The chat's snapshot")
        try:
            saved = _SNAPSHOT.validate_python(snapshot)
        except ValidationError as error:
            raise explain(error, lambda _: "The chat's snapshot") from None
        self.state, self.done, self.misses, self._booked = saved.state, saved.done, saved.misses, saved.booked

    def reply(self, said: str | Hypotheses | Act) -> Turn:
        """Answer a turn: text, a recogniser's list of texts with confidences, or an act that needs no understanding."""
        with self._lock:  # a double click must not book twice
            if self.done:
                raise AskwiseError("This chat has ended. Call agent.start() for a new one.")
            return self._reply_to_act(said) if isinstance(said, Act) else self._reply(said)

    def _reply_to_act(self, heard: Act) -> Turn:
        """The turn of `Agent.turn` and of the simulator, without the guards that words call for."""
        if self._book:
            raise AskwiseError("A booking needs the user's consent in words. Give text, or start without book.")
        self._agent.hear(self.state, heard)
        return self._say(self._agent.choose(self.state), heard)

    def _reply(self, said: str | Hypotheses) -> Turn:
        meanings = understand(self._agent.listener, said, self.state)
        heard = to_act(meanings, self.state, self._domain)
        if self._book and (offer := self._on_offer()) and accepts(self._domain, self.state, offer, heard, meanings):
            return self._make_booking(self._book, offer)
        if any(each.kind == "human" for each in meanings):
            return self._say(HAND_OFF, heard)
        if heard.type == RESTART and not (heard.inform or heard.request):
            self._agent.hear(self.state, heard)
            return self._say(self._first_question(), heard, "Let us start again. ")
        if heard.type == ANOTHER and is_only_match(self._domain, self.state):
            return self._help("That is the only one that matches. You can change what you asked for.", heard)
        if heard.type == "not_sure" or (self._book and heard.type == "thanks"):
            return self._reprompt(heard, meanings, silent=not said)
        self.misses = 0
        self._agent.hear(self.state, heard)
        action, unused = self._choose(heard), [f'"{each.value}"' for each in meanings if each.kind == "unused"]
        lead = f"I cannot search by {listing(unused)}. " if unused else ""
        if action.type == "request" and any(
            slot not in self._domain.roles for slot in set(heard.request) & set(self._domain.answerable)
        ):
            lead += "I will tell you once I have found one. "
        return self._say(action, heard, lead)

    def _choose(self, heard: Act) -> Action:
        return guard(self._domain, self.state, heard, self._agent.choose(self.state))

    def _say(self, action: Action, heard: Act, lead: str = "") -> Turn:
        why = reason(self._agent, self.state, action)
        act = self._agent.tracker.say(self.state, action)
        self.done = action in (CLOSE, HAND_OFF)
        text = self._phrasing.offer(act) if self._book and act.row is not None else self._phrasing.agent(act)
        if action.type == "request" and action.slot in heard.request:  # the user has asked the same of the agent
            text = f"{self._choices(action.slot)} {text}".strip()
        if act.type == "inform" and act.row is None and not self.state.booked:
            text = f"For {name}: {text}" if (name := name_of_row(self._domain, self.state)) else text
        if self._book and act.type == "inform" and self._on_offer():
            text += " Shall I book it?"
        if self._book and self.done:
            lead += "Nothing has been booked. "
        return Turn(lead + text, heard, act, why, self.result, self.done, action)

    def _help(self, text: str, heard: Act) -> Turn:
        return Turn(text, heard, None, "The turn gave nothing to act on, so the state is as it was.", self.result)

    def _reprompt(self, heard: Act, meanings: list[Meaning], silent: bool) -> Turn:
        self.misses += 1
        if self.misses > MAX_MISSES:
            return self._say(CLOSE if self.result else HAND_OFF, heard)
        lead = "" if meanings else f"Sorry, I did not {'hear anything' if silent else 'understand that'}. "
        last = self.state.agent_act
        role = next((each.slot for each in meanings if each.kind == "help" and each.slot), None)
        if last is None:
            self._agent.hear(self.state, Act("greeting"))
            turn = self._say(Action("request", role) if role else self._first_question(), heard, lead)
            return replace(turn, text=f"{turn.text} {self._choices(prompted(self.state))}".strip())
        if last.type == "confirm_question":
            return self._help(f"{lead}{self._phrasing.agent(last)} Please say yes or no.", heard)
        if (asked := prompted(self.state)) and role in (None, asked):
            return self._help(f"{lead}{self._phrasing.question(asked)} {self._choices(asked)}".strip(), heard)
        if role:
            return self._help(self._choices(role), heard)
        if self._book and self._on_offer():
            return self._help(f"{lead}Shall I book it? Please say yes, or tell me what to change.", heard)
        again = self._phrasing.agent(last) + " " if any(each.kind == "repeat" for each in meanings) else ""
        topics = listing([label(self._domain, slot) for slot in self._domain.answerable[:MAX_LISTED]])
        return self._help(f"{lead}{again}You can ask about the {topics}, change a wish, or say goodbye.", heard)

    def _first_question(self) -> Action:
        return Action("request", self._domain.graph.plan({}).roles[0])

    def _choices(self, role: str | None) -> str:
        domain = self._domain
        if role not in domain.roles:
            return ""
        values = [*options(domain, self.state, role, MAX_LISTED + 1)] or domain.concepts[domain.concept_of[role]]
        shown = values[: 3 if len(values) > MAX_LISTED else None] + ['"any"'] * domain.roles[role].optional
        return f"{'For example,' if len(values) > MAX_LISTED else 'You can say'} {listing(shown)}."

    def _on_offer(self) -> Result | None:
        return on_offer(self._domain, self.state)

    def _make_booking(self, book: Book, offer: Result) -> Turn:
        """Any error but a refusal leaves the chat as it was, so that the turn can be tried again."""
        agent, state, heard = self._agent, self.state, Act("confirm_answer")
        try:
            if (outcome := book(offer)) is False:
                raise Refusal
            if inspect.isawaitable(outcome):
                raise AskwiseError("book returned an awaitable, so nothing was booked. Run it to its end inside book.")
        except Refusal as refusal:
            agent.hear(state, Act(ANOTHER))
            return self._say(self._choose(heard), heard, f"{str(refusal) or 'Sorry, I could not book that.'} ")
        agent.hear(state, Act("thanks"))
        act, self._booked, self.done = agent.tracker.say(state, BOOK), offer, True
        text = self._phrasing.agent(act) if self._domain.tasks[offer.task].spec.complete else "That is booked."
        text += f" {outcome}" if isinstance(outcome, str) else ""
        return Turn(text, heard, act, "The user agreed, and the callback made the booking.", offer, True, BOOK)
