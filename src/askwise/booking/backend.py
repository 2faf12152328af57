"""The builder's own booking system, as a Python object or at an address. Nothing that it returns is trusted."""

import inspect
import re
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from datetime import date
from functools import partial
from typing import Any, NamedTuple, TypeVar

from askwise.dialogue.notes import MAX_NOTES, as_notes
from askwise.dialogue.state import Booking, Operation
from askwise.dialogue.world import Find
from askwise.domain.domain import Domain
from askwise.domain.option import Row
from askwise.domain.symbols import SPECIAL_VALUES
from askwise.domain.wishes import ANYTHING, Wish
from askwise.util.errors import AskwiseError, Refusal

MAX_ROWS, MAX_COLUMNS = 2000, 200  # of one search
MAX_CELL, MAX_MESSAGE, MAX_REFERENCE = 500, 200, 64  # characters
MAX_CALLS = 200  # that are under way at once
RETRY_SEARCH_SECONDS = 60  # after a backend has said that it does not search
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
T = TypeVar("T")


class Unreachable(Exception):
    """A backend has failed, or is too slow. The message is fit for a log: it holds nothing that was sent."""


class Unanswered(Unreachable):
    """The backend may have the request, and be at work on it."""


class ErrorStatus(Unreachable):
    """An HTTP answer that is no success."""

    def __init__(self, route: str, status: int, retry_after: float) -> None:
        super().__init__(f"/{route} gave status {status}")
        self.status, self.retry_after = status, retry_after


class Conflict(Refusal):
    """A 409, which to a retry may also mean that the first try is still running.

    It `is_plain` if it has the body that docs/bookings.md gives a refusal, or none.
    """

    def __init__(self, message: str, is_plain: bool) -> None:
        super().__init__(message)
        self.is_plain = is_plain


class Found(NamedTuple):
    rows: list[Row]
    is_whole: bool  # there are no more


class Backend:
    """Calls an object's `search`, `book`, `find` and `cancel`. Each call has a deadline, by `time.monotonic`."""

    def __init__(self, own: object) -> None:
        methods = [getattr(own, name, None) for name in ("search", "book", "find", "cancel")]
        if not callable(methods[1]) or any(map(inspect.iscoroutinefunction, methods)) or inspect.isclass(own):
            raise AskwiseError("A backend is an address, or an object with an ordinary method book(task, row, values).")
        self._own, self._calls, self._searches_from = own, threading.BoundedSemaphore(MAX_CALLS), 0.0
        self.can_find = callable(methods[2])
        self.on_fault: Callable[[str], object] = lambda call: None  # told of each call that gave no usable answer

    def search(self, task: str, wishes: Mapping[str, Wish], deadline: float) -> Found | None:
        """None if it leaves searching to the table. `wishes` are by column."""
        if time.monotonic() < self._searches_from:
            return None
        given = {column: _as_data(wish) for column, wish in wishes.items() if wish != ANYTHING}
        try:
            rows = _listed(self._call("search", deadline, task=task, wishes=given, limit=MAX_ROWS), "rows")
        except NotImplementedError:
            self._searches_from = time.monotonic() + RETRY_SEARCH_SECONDS
            return None
        except Refusal:
            raise Unreachable("search was refused") from None
        return Found([*map(_row, rows[:MAX_ROWS])], len(rows) < MAX_ROWS)

    def perform(self, operation: Operation, key: str, deadline: float) -> str:
        """Just the one call. Returns the reference, if it gives one. `attempts.py` says what its errors mean."""
        booking, old = operation.booking, operation.replaces
        extras: dict[str, Any] = {"key": key} | ({"has_bare_key": True} if operation.tries.has_bare_key else {})
        try:
            if operation.kind == "cancel":
                answer = self._call("cancel", deadline, extras, reference=booking.reference)
            else:
                extras |= {"replaces": old.reference} if old else {}
                extras |= {"notes": list(booking.notes)} if booking.notes else {}
                row = booking.option.row | booking.option.spelled
                answer = self._call("book", deadline, extras, task=booking.task, row=row, values=dict(booking.values))
        except NotImplementedError:
            if operation.kind == "book":
                raise Unreachable("there is nothing to book with") from None
            raise Refusal("") from None
        if answer is False:
            raise Refusal("")
        return _reference(answer.get("reference") if isinstance(answer, Mapping) else answer)

    def find(self, domain: Domain, find: Find, today: date, deadline: float) -> list[Booking]:
        try:
            found = _listed(
                self._call("find", deadline, reference=find.reference, values=dict(find.details)), "bookings"
            )
        except (NotImplementedError, Refusal):
            return []
        bookings = []
        for each in (each for each in found[:MAX_ROWS] if isinstance(each, Mapping)):
            task = domain.task_of_booking(str(each.get("task")))
            values = {role: value for role, value in _row(each.get("values") or {}).items() if value}
            own = {
                role: domain.spelling(domain.concept_of[role], values[role]) or values[role]
                for role in domain.roles
                if role in values
            }
            if task in domain.tasks:
                option = domain.inventories[task].layout.option_of(_row(each.get("row")), today)
                reference, notes = _reference(each.get("reference")), _notes(each.get("notes"))
                bookings.append(Booking(option, domain.resolved_values(own, today), reference, notes))
        return bookings

    def _call(self, name: str, deadline: float, extras: Mapping[str, Any] | None = None, **given: Any) -> Any:
        """A method gets those `extras` that it takes. One that hangs is left behind."""
        if not callable(method := getattr(self._own, name, None)):
            raise NotImplementedError
        if deadline <= time.monotonic() or not self._calls.acquire(blocking=False):
            raise Unreachable(f"{name} was not tried, as earlier calls take too long")
        arguments = {key: value for key, value in (extras or {}).items() if _takes(method, key)}
        answer = in_a_thread(partial(method, *given.values(), **arguments))
        answer.add_done_callback(lambda _: self._calls.release())
        try:
            return answer.result(deadline - time.monotonic())
        except (Refusal, NotImplementedError):
            raise
        except Exception as error:
            self.on_fault(name)
            if isinstance(error, Unreachable):
                raise
            fault = Unanswered if isinstance(error, TimeoutError) else Unreachable
            raise fault(f"{name} gave {type(error).__name__}") from error


def in_a_thread(call: Callable[[], T]) -> Future[T]:
    """Unlike a pool's, the thread does not keep the program from ending."""
    answer = Future[T]()

    def run() -> None:
        try:
            answer.set_result(call())
        except BaseException as error:
            answer.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return answer


def plain_message(refusal: Refusal) -> str:
    return _text(str(refusal), MAX_MESSAGE)


def _takes(method: Callable[..., Any], name: str) -> bool:
    parameters = inspect.signature(method).parameters
    return name in parameters or any(each.kind == each.VAR_KEYWORD for each in parameters.values())


def _as_data(wish: Wish) -> dict[str, Any]:
    parts = {
        "value": wish.single,
        "among": [*wish.among],
        "bounds": [*map(list, wish.bounds)],
        "refused": [*wish.refused],
    }
    return {name: part for name, part in parts.items() if part}


def _listed(answer: Any, key: str) -> list[Any]:
    listed = answer.get(key) if isinstance(answer, Mapping) else answer
    if not isinstance(listed, list | tuple):
        raise Unreachable(f"the answer has no list of {key}")
    return list(listed)


def _row(given: Any) -> Row:
    if not isinstance(given, Mapping) or len(given) > MAX_COLUMNS:
        raise Unreachable(f"a row is not an object with at most {MAX_COLUMNS} columns")
    texts = {
        _text(str(column), MAX_CELL): _text(str(cell), MAX_CELL) for column, cell in given.items() if cell is not None
    }
    return {column: None if not cell or cell.lower() in SPECIAL_VALUES else cell for column, cell in texts.items()}


def _notes(given: Any) -> tuple[str, ...]:
    texts = [each[:MAX_CELL] for each in given if isinstance(each, str)] if isinstance(given, list | tuple) else []
    return tuple(as_notes(texts[:MAX_NOTES]))


def _reference(given: Any) -> str:
    return _text(str(given), MAX_REFERENCE) if isinstance(given, str | int) and not isinstance(given, bool) else ""


def _text(text: str, most: int) -> str:
    text = text[:most]
    return text.strip() if text.isprintable() else " ".join(_UNPRINTABLE.sub(" ", text).split())
