"""The keeper that books in the builder's own system, straight from a chat."""

import time
from functools import partial

from askwise.booking.attempts import (
    LONGEST_TRYING,
    attempt,
    attempt_until,
    follow_up,
    is_doubtful,
    recheck,
    undoing,
    with_stop,
)
from askwise.booking.backend import Backend, Unreachable, in_a_thread
from askwise.booking.finding import first_that_fits
from askwise.booking.keeper import Occasion, log, operation_key
from askwise.dialogue.state import DialogueState, Operation
from askwise.dialogue.world import Facts, Find, Outcome, Request


class BackendKeeper:
    """An operation whose outcome is not known is tried again only in the chat's next turn."""

    books_by_default = True

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def facts(self, occasion: Occasion, state: DialogueState) -> Facts:
        return Facts(occasion.now, can_find=self._backend.can_find)

    def perform(self, occasion: Occasion, request: Request) -> Outcome:
        """A move takes the new place first, and then gives up the old."""
        if isinstance(request, Find):
            return find_in(self._backend, occasion, request)
        outcome = self._attempt(occasion, request)
        if release := follow_up(request, outcome):
            is_released = self._attempt(occasion, release).status == "done"
            return outcome._replace(release="done" if is_released else "refused")
        return outcome

    def _attempt(self, occasion: Occasion, operation: Operation) -> Outcome:
        key, operation = operation_key(occasion.chat, operation), with_stop(occasion, operation)
        outcome = attempt_until(self._backend, operation, key, occasion.deadline)
        if is_doubtful(outcome):
            in_a_thread(partial(self._recheck, occasion.chat, operation, key))
        return outcome

    def _recheck(self, chat: str, operation: Operation, key: str) -> None:
        """With pauses that double, until the operation would no longer be tried or the program ends."""
        pause, outcome = 1, Outcome("unknown")
        while outcome.status == "unknown" and time.time() + pause < operation.tries.stop_at:
            time.sleep(pause)
            pause, outcome = 2 * pause, recheck(self._backend, operation, key, time.monotonic() + LONGEST_TRYING)
        if undo := undoing(operation, outcome):
            undone = attempt(self._backend, undo, operation_key(chat, undo), time.monotonic() + LONGEST_TRYING)
            if undone.status != "done":
                log.error("Booking %s was made after its refusal. Cancel it in your backend.", outcome.reference)


def find_in(backend: Backend, occasion: Occasion, find: Find) -> Outcome:
    domain, today = occasion.domain, occasion.now.date()
    try:
        return first_that_fits(domain, find, backend.find(domain, find, today, occasion.deadline), today)
    except Unreachable as fault:
        log.warning("The backend failed: %s.", fault)
        return Outcome("failed")
