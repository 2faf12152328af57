"""What a chat takes its rows from and books through: nothing, a callback or a backend. The server adds its store."""

import hashlib
import inspect
import json
import logging
import time
from collections.abc import Callable, Mapping
from datetime import date
from typing import TYPE_CHECKING

from askwise.booking.backend import Backend
from askwise.dialogue.acts import Act
from askwise.dialogue.bookings import Bookings, Outcome, Unreachable
from askwise.dialogue.state import Booking, DialogueState, Operation
from askwise.dialogue.turn import Result
from askwise.domain.catalogue import Vacancies
from askwise.domain.domain import Domain
from askwise.domain.wishes import Wish
from askwise.util.errors import AskwiseError, Refusal

if TYPE_CHECKING:
    from askwise.agent import Agent

Book = Callable[[Result], object]
TURN_SECONDS = 2.5  # for all that one turn asks of a backend
log = logging.getLogger("askwise")


def as_result(domain: Domain, booking: Booking) -> Result:
    values = {role: value for role, value in booking.values.items() if role in domain.roles}
    return Result(booking.task, values, dict(booking.cells), booking.row, booking.reference or None)


def operation_key(chat: str, operation: Operation) -> str:
    """The same for the same consent in the same chat, whichever number its row has."""
    booking = operation.booking
    asked = chat, operation.turn, operation.kind, booking.task, booking.values, booking.cells, booking.reference
    return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()[:32]


class Service(Bookings):
    books_by_default = False
    is_partial = False  # the last rows were only some, so new wishes need a new search

    def __init__(self, trained: "Agent") -> None:
        self.trained, self.chat_id = trained, ""

    def begin_turn(self) -> None:
        pass

    def table_agent(self) -> "Agent":
        """The one over the table, for when no backend has rows."""
        return self.trained

    def known_agent(self, data_hash: str) -> "Agent":
        """Without asking anybody: the one over the table with this hash if there is one, or else the latest."""
        return self.trained

    def current_agent(self, data_hash: str, state: DialogueState, heard: Act | None) -> "Agent":
        """Over the rows as they are now. Raises Unreachable."""
        return self.table_agent()

    def vacancies(self, domain: Domain, today: date, own: Booking | None) -> dict[str, Vacancies]:
        return {}


class CallbackService(Service):
    books_by_default = ends_dialogue = True

    def __init__(self, trained: "Agent", book: Book) -> None:
        if not callable(book) or inspect.iscoroutinefunction(book):
            raise AskwiseError(
                "book must be an ordinary function of one result. Run an async one to its end inside it."
            )
        super().__init__(trained)
        self._book = book

    def perform(self, operation: Operation) -> Outcome:
        try:
            answer = self._book(as_result(self.trained.domain, operation.booking))
        except Refusal as refusal:
            return Outcome("refused", message=str(refusal) or "Sorry, I could not book that.")
        if inspect.isawaitable(answer):
            raise AskwiseError("book returned an awaitable, so nothing was booked. Run it to its end inside book.")
        if answer is False:
            return Outcome("refused", message="Sorry, I could not book that.")
        return Outcome("done", message=answer if isinstance(answer, str) else "")


class BackendService(Service):
    books_by_default = True

    def __init__(self, trained: "Agent", backend: Backend) -> None:
        super().__init__(trained)
        self.backend, self.can_find = backend, backend.can_find
        self.begin_turn()

    def begin_turn(self) -> None:
        self.deadline = time.monotonic() + TURN_SECONDS

    def known_agent(self, data_hash: str) -> "Agent":
        return self.trained.live.kept(data_hash) or self.trained

    def current_agent(self, data_hash: str, state: DialogueState, heard: Act | None) -> "Agent":
        """It asks for all the rows, which the nearest are among. Only if they are too many does it give the wishes."""
        domain, kept, rows = self.trained.domain, self.trained.live.kept(data_hash), {}
        if kept and not heard and not _is_about_rows(domain, state):
            return kept
        self.is_partial = False
        for name, task in domain.tasks.items():
            if (found := self.backend.search(name, {}, self.deadline)) is None:
                return self.table_agent()
            rows[name], wishes = found.rows, _wishes(task.spoken, state, heard)
            self.is_partial |= not found.is_whole
            if not found.is_whole and wishes and (narrowed := self.backend.search(name, wishes, self.deadline)):
                rows[name] = narrowed.rows or found.rows
        try:
            return self.trained.live.over_rows(rows)
        except AskwiseError:
            raise Unreachable("the rows lack a column that the domain uses, or have no value in one") from None

    def perform(self, operation: Operation) -> Outcome:
        """A move takes the new place first, and then gives up the old."""
        outcome = self._attempt(operation)
        if release := follow_up(operation, outcome):
            released = self._attempt(release)
            return outcome._replace(release="done" if released.status == "done" else "refused")
        return outcome

    def _attempt(self, operation: Operation) -> Outcome:
        return attempt(self.backend, operation, operation_key(self.chat_id, operation), self.deadline)

    def find(self, reference: str, details: Mapping[str, str]) -> list[Booking]:
        try:
            return self.backend.find(self.trained.domain, reference, details, self.deadline)
        except Unreachable as fault:
            log.warning("The backend failed: %s.", fault)
            raise


def attempt(backend: Backend, operation: Operation, key: str, deadline: float) -> Outcome:
    try:
        return backend.perform(operation, key, deadline)
    except Unreachable as fault:
        log.warning("The outcome of operation %s is not known: %s.", key, fault)
        return Outcome("unknown")


def follow_up(operation: Operation, outcome: Outcome) -> Operation | None:
    """The cancellation that completes a move, unless the backend has moved the booking under its own reference."""
    old = operation.replaces
    is_needed = old and outcome.status == "done" and not (old.reference and old.reference == outcome.reference)
    return Operation("cancel", old, operation.turn) if old and is_needed else None


def _is_about_rows(domain: Domain, state: DialogueState) -> bool:
    """Whether the answer to the last prompt is likely to need them. A name or a yes does not."""
    prompt = state.agent_act
    if prompt is None or prompt.type in ("offer", "ask_more", "ask_change"):
        return state.unsettled is None
    return prompt.role in domain.searched and not state.lookup


def _wishes(columns: Mapping[str, str], state: DialogueState, heard: Act | None) -> dict[str, Wish]:
    wishes = {slot: role.wish for slot, role in state.roles.items() if role.wish.value}
    wishes |= {slot: heard.wish(slot) for slot in heard.inform} if heard else {}
    return {columns[slot]: wish for slot, wish in wishes.items() if slot in columns}
