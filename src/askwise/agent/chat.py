"""One conversation with a person, in text."""

import inspect
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Real
from typing import TYPE_CHECKING

from askwise.agent.explanation import RoleView, reason, role_views
from askwise.dialogue.acts import ANOTHER, BOOK, CLOSE, HAND_OFF, RESTART, Act, Action
from askwise.dialogue.search import first_row, matching_rows, options
from askwise.dialogue.state import DialogueState
from askwise.domain.symbols import ANY, SPECIAL_VALUES, fold
from askwise.errors import AskwiseError, Refusal
from askwise.language.meaning import Meaning, pool, prompted, to_act
from askwise.language.phrasing import Phrasing, listing
from askwise.language.words import label
from askwise.managers.repair import repair
from askwise.moments import read_moment

if TYPE_CHECKING:
    from askwise.agent import Agent

MAX_CHARACTERS, MAX_HYPOTHESES = 2000, 20
MAX_MISSES = 10  # turns in a row that are not understood, before a hand-off
MAX_LISTED = 8
SURE = 0.7  # the least confidence in a consent that books
Hypotheses = Sequence[tuple[str, float]]


@dataclass(frozen=True)
class Result:
    task: str
    values: dict[str, str]  # the user's, by role. Those that they had no preference for are left out.
    row: dict[str, str | None]  # every column of the table
    row_number: int  # from 0


Book = Callable[[Result], object]


@dataclass(frozen=True)
class Turn:
    """The agent's side of an exchange."""

    text: str
    heard: Act
    act: Act | None  # None if the agent only helped the user along
    reason: str
    result: Result | None = None
    done: bool = False


class Chat:
    def __init__(self, agent: "Agent", book: Book | None = None) -> None:
        if book is not None and (not callable(book) or inspect.iscoroutinefunction(book)):
            raise AskwiseError(
                "book must be an ordinary function of one result. Run an async one to its end inside it."
            )
        self.state = DialogueState()
        self._lock = threading.Lock()
        self.done = False
        self._agent, self._domain, self._phrasing, self._book = agent, agent.domain, Phrasing(agent.domain), book
        self._booked: Result | None = None  # what the callback has accepted
        self._misses = 0
        self.greeting = self._phrasing.greeting()

    @property
    def result(self) -> Result | None:
        """The finished task: the one that the callback booked or, without a callback, the one that stands."""
        return self._booked if self._book else self._on_offer()

    def roles(self) -> dict[str, RoleView]:
        """Where each role stands, and what the agent believes of it."""
        return role_views(self._agent, self.state)

    def reply(self, text: str | Hypotheses) -> Turn:
        """Answer a turn: text, or a recogniser's list of texts with confidences."""
        with self._lock:  # a double click must not book twice
            return self._reply(text)

    def _reply(self, text: str | Hypotheses) -> Turn:
        if self.done:
            raise AskwiseError("This chat has ended. Call agent.start() for a new one.")
        meanings = self._understand(text)
        heard = to_act(meanings, self.state, self._domain)
        if self._book and (offer := self._on_offer()) and self._accepts(offer, heard, meanings):
            return self._make_booking(self._book, offer)
        if any(each.kind == "human" for each in meanings):
            return self._say(HAND_OFF, heard)
        if heard.type == RESTART and not (heard.inform or heard.request):
            self._agent.hear(self.state, heard)
            return self._say(self._first_question(), heard, "Let us start again. ")
        if heard.type == ANOTHER and self._is_only_match():
            return self._help("That is the only one that matches. You can change what you asked for.", heard)
        if heard.type == "not_sure" or (self._book and heard.type == "thanks"):
            return self._reprompt(heard, meanings)
        self._misses = 0
        self._agent.hear(self.state, heard)
        action, unused = self._choose(heard), [f'"{each.value}"' for each in meanings if each.kind == "unused"]
        lead = f"I cannot search by {listing(unused)}. " if unused else ""
        if action.type == "request" and any(
            slot not in self._domain.roles for slot in set(heard.request) & set(self._domain.answerable)
        ):
            lead += "I will tell you once I have found one. "
        return self._say(action, heard, lead)

    def _choose(self, heard: Act) -> Action:
        """Whatever the manager thinks, a question about the result is answered, required values are asked for, and
        it is for the user to end the chat.
        """
        action, state = self._agent.choose(self.state), self.state
        wanted = [slot for slot in state.wanted if slot in self._domain.answerable]
        if wanted and self._is_standing() and not repair(self._domain, state):
            return Action("inform", wanted[0])
        if action == BOOK or (action == CLOSE and heard.type not in ("thanks", "closing")):
            roles = self._domain.graph.plan(state.known, state.evidence).roles
            missing = [role for role in roles if role not in state.known and not self._domain.roles[role].optional]
            return Action("request", missing[0]) if missing else self._refuse_impossible_date(roles) or BOOK
        return action

    def _refuse_impossible_date(self, roles: Sequence[str]) -> Action | None:
        """A day belongs with the month that is asked just before it."""
        state, concepts = self.state, self._domain.spec.concepts
        types = [getattr(concepts.get(self._domain.concept_of[role]), "type", None) for role in roles]
        for (month, day), kinds in zip(pairwise(roles), pairwise(types), strict=True):
            date = state.known.get(month, ANY), state.known.get(day, ANY)
            if kinds == ("month", "day") and ANY not in date and not read_moment(f"{' '.join(date)} 2000"):
                state.invalid[day], state.evidence[day] = " ".join(date), []
                del state.known[day]
                return Action("deny", day)
        return None

    def _understand(self, text: str | Hypotheses) -> list[Meaning]:
        hypotheses = [(text, 1.0)] if isinstance(text, str) else text
        if not isinstance(hypotheses, Sequence) or not all(map(_is_hypothesis, hypotheses)):
            raise AskwiseError("Give text, or a list of (text, confidence) with confidences from 0 to 1.")
        if len(hypotheses) > MAX_HYPOTHESES or any(len(each) > MAX_CHARACTERS for each, _ in hypotheses):
            raise AskwiseError(
                f"A turn has at most {MAX_CHARACTERS} characters and {MAX_HYPOTHESES} hypotheses. Shorten it."
            )
        ranked = sorted(hypotheses, key=lambda each: -each[1]) or [("", 1.0)]
        return pool([(self._agent.listener.understand(each, self.state), weight) for each, weight in ranked])

    def _say(self, action: Action, heard: Act, lead: str = "") -> Turn:
        why = reason(self._agent, self.state, action)
        act = self._agent.tracker.say(self.state, action)
        self.done = action in (CLOSE, HAND_OFF)
        text = self._phrasing.offer(act) if self._book and act.row is not None else self._phrasing.agent(act)
        if action.type == "request" and action.slot in heard.request:  # the user has asked the same of the agent
            text = f"{self._choices(action.slot)} {text}".strip()
        if act.type == "inform" and act.row is None and not self.state.booked and (name := self._name_of_row()):
            text = f"For {name}: {text}"
        if self._book and act.type == "inform" and self._on_offer():
            text += " Shall I book it?"
        if self._book and self.done:
            lead += "Nothing has been booked. "
        return Turn(lead + text, heard, act, why, self.result, self.done)

    def _help(self, text: str, heard: Act) -> Turn:
        return Turn(text, heard, None, "The turn gave nothing to act on, so the state is as it was.", self.result)

    def _reprompt(self, heard: Act, meanings: list[Meaning]) -> Turn:
        self._misses += 1
        if self._misses > MAX_MISSES:
            return self._say(HAND_OFF, heard)
        lead, last = "" if meanings else "Sorry, I did not understand that. ", self.state.agent_act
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

    def _is_standing(self) -> bool:
        return self.state.booked and not self.state.complaints and not self.state.decision

    def _on_offer(self) -> Result | None:
        """The row that the agent has named, unless the user has since objected or changed something."""
        state, domain = self.state, self._domain
        handed_off = state.agent_act and state.agent_act.type == HAND_OFF.type
        if handed_off or not self._is_standing() or not (found := first_row(domain, state)):
            return None
        task, row = found
        if not state.booking or (state.booking.task, state.booking.row) != (task.name, row):
            return None
        _, stated = domain.search(state.known, state.evidence)
        values = {role: each for role, each in stated.items() if role in domain.roles and each not in SPECIAL_VALUES}
        return Result(task.name, values, domain.whole_row(task, row), row)

    def _name_of_row(self) -> str | None:
        if not (found := first_row(self._domain, self.state)):
            return None
        task, row = found
        return task.value(row, task.naming) if task.naming and task.naming not in self._domain.roles else None

    def _is_only_match(self) -> bool:
        task, stated = self._domain.search(self.state.known, self.state.evidence)
        return task is not None and len(matching_rows(task, stated, self.state)) <= 1

    def _accepts(self, offer: Result, heard: Act, meanings: list[Meaning]) -> bool:
        """A sure consent to the offer as it was made, with no value that changes it."""
        task, last = self._domain.tasks[offer.task], self.state.agent_act
        standing = {slot: task.value(offer.row_number, slot) or "" for slot in task.columns} | offer.values
        unchanged = all(fold(standing.get(slot, "")) == fold(value) for slot, value in heard.inform.items())
        consent = any(each.kind == "consent" and each.confidence >= SURE for each in meanings)
        ignored = any(each.kind == "unused" for each in meanings)
        return bool(consent and unchanged and not ignored and last and last.type == "inform")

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
        return Turn(text, heard, act, "The user agreed, and the callback made the booking.", offer, True)


def _is_hypothesis(each: object) -> bool:
    match each:
        case (str(), Real() as confidence):
            return 0 <= float(confidence) <= 1
    return False
