"""The builder's own booking system, as a Python object or at an address. Nothing that it returns is trusted."""

import inspect
import re
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from datetime import date
from typing import Any, NamedTuple

from askwise.booking.keeper import log
from askwise.dialogue.notes import MAX_NOTES, as_notes
from askwise.dialogue.state import Booking, Operation
from askwise.dialogue.world import Find, Outcome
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


class Unreachable(Exception):
    """A backend has failed, or is too slow. The message is fit for a log: it holds nothing that was sent."""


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

    def perform(self, operation: Operation, key: str, deadline: float) -> Outcome:
        """Just the one call. Raises Unreachable if its outcome is not known."""
        booking, old = operation.booking, operation.replaces
        try:
            if operation.kind == "cancel":
                answer = self._call("cancel", deadline, {"key": key}, reference=booking.reference)
            else:
                extras: dict[str, Any] = {"key": key} | ({"replaces": old.reference} if old else {})
                if booking.notes:
                    extras["notes"] = list(booking.notes)
                row = booking.option.row | booking.option.spelled
                given = {"task": booking.task, "row": row, "values": dict(booking.values)}
                answer = self._call("book", deadline, extras, **given)
        except Refusal as refusal:
            return Outcome("refused", message=_text(str(refusal), MAX_MESSAGE))
        except NotImplementedError:
            if operation.kind == "book":
                raise Unreachable("there is nothing to book with") from None
            return Outcome("refused")
        reference = answer.get("reference") if isinstance(answer, Mapping) else answer
        return Outcome("refused") if answer is False else Outcome("done", _reference(reference))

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
        """In a thread of its own, which is left behind if it hangs. A method gets those `extras` that it takes."""
        if not callable(method := getattr(self._own, name, None)):
            raise NotImplementedError
        if deadline <= time.monotonic() or not self._calls.acquire(blocking=False):
            raise Unreachable(f"{name} was not tried, as earlier calls take too long")
        arguments = {key: value for key, value in (extras or {}).items() if _takes(method, key)}
        answer = Future[Any]()

        def call() -> None:
            try:
                answer.set_result(method(*given.values(), **arguments))
            except BaseException as error:
                answer.set_exception(error)
            finally:
                self._calls.release()

        threading.Thread(target=call, daemon=True).start()
        try:
            return answer.result(deadline - time.monotonic())
        except (Refusal, NotImplementedError):
            raise
        except Exception as error:
            self.on_fault(name)
            if isinstance(error, Unreachable):
                raise
            raise Unreachable(f"{name} gave {type(error).__name__}") from error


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
