"""What a backend's answer to one try of an operation means, as the IETF's draft of Idempotency-Key has it."""

import time
from collections import OrderedDict
from concurrent.futures import Future, wait
from dataclasses import replace
from datetime import timedelta
from functools import partial

from askwise.booking.backend import Backend, Conflict, ErrorStatus, Unanswered, Unreachable, in_a_thread, plain_message
from askwise.booking.keeper import Occasion, log
from askwise.dialogue.state import Operation, Tries
from askwise.dialogue.world import Outcome
from askwise.util.errors import Refusal

RUNNING_SECONDS = 30  # for which a request that got no answer may go on in the backend
SHORTEST_TRYING, LONGEST_TRYING = 5, 86400  # seconds
_MAY_PASS = 408, 409, 425, 429  # of the statuses from 400 to 499
_FROM_A_PROXY = 502, 504  # which has lost patience or contact, and not the backend
MAX_LATE_TRIES = 10_000
_late_tries = OrderedDict[str, Future[Outcome]]()  # by key, and for all chats, since a chat may be restored meanwhile


def with_stop(occasion: Occasion, operation: Operation) -> Operation:
    """It is tried for a day, and no longer once the booking's time has come."""
    if operation.tries.stop_at:
        return operation
    option, seconds = operation.booking.option, float(LONGEST_TRYING)
    layout = occasion.domain.inventories[option.task].layout
    if start := layout.start_of(option):
        last_moment = start if layout.has_time(option) else start + timedelta(days=1)
        seconds = min(seconds, (last_moment - occasion.now.replace(tzinfo=start.tzinfo)).total_seconds())
    return operation._replace(tries=operation.tries._replace(stop_at=time.time() + max(seconds, SHORTEST_TRYING)))


def attempt(backend: Backend, operation: Operation, key: str, deadline: float) -> Outcome:
    tries = operation.tries
    try:
        return Outcome("done", backend.perform(operation, key, deadline))
    except Refusal as refusal:
        if not (isinstance(refusal, Conflict) and _may_be_running(refusal, tries)):
            is_in_doubt = isinstance(refusal, Conflict) and tries.running_until
            return Outcome("refused", message=plain_message(refusal), tries=tries if is_in_doubt else Tries())
        log.warning("The outcome of operation %s is not known: an earlier try may still be running.", key)
        return Outcome("unknown", tries=tries)
    except Unreachable as fault:
        if isinstance(fault, ErrorStatus) and _is_final(fault, tries):
            log.error("Operation %s was not done: %s.", key, fault)
            return Outcome("rejected")
        log.warning("The outcome of operation %s is not known: %s.", key, fault)
        return Outcome("unknown", tries=_after(fault, tries))


def attempt_until(backend: Backend, operation: Operation, key: str, deadline: float) -> Outcome:
    """A try that is not over by the deadline goes on, and the next with its key waits for it in place of calling."""
    if not (running := _late_tries.pop(key, None)):
        if not operation.tries.not_before <= time.time() < operation.tries.stop_at:
            return Outcome("unknown", tries=operation.tries)
        running = in_a_thread(partial(attempt, backend, operation, key, time.monotonic() + LONGEST_TRYING))
    if wait([running], deadline - time.monotonic()).done:
        return running.result()
    _late_tries[key] = running
    if len(_late_tries) > MAX_LATE_TRIES:
        _late_tries.popitem(last=False)
    return Outcome("unknown", tries=_after(Unanswered(), operation.tries))


def is_doubtful(outcome: Outcome) -> bool:
    """Whether a refusal may only have meant that a try which got no answer was still running, after all that time."""
    return outcome.status == "refused" and outcome.tries.running_until > 0


def recheck(backend: Backend, operation: Operation, key: str, deadline: float) -> Outcome:
    """Asks again after a doubtful refusal. Nothing but a success is news."""
    try:
        return Outcome("done", backend.perform(operation, key, deadline))
    except (Refusal, Unreachable):
        return Outcome("unknown")


def undoing(operation: Operation, outcome: Outcome) -> Operation | None:
    """The cancellation of a booking that was made although its caller was told that it was not."""
    is_moved = operation.replaces and operation.replaces.reference == outcome.reference
    if operation.kind != "book" or outcome.status != "done" or is_moved:
        return None
    return Operation("cancel", replace(operation.booking, reference=outcome.reference), operation.turn)


def follow_up(operation: Operation, outcome: Outcome) -> Operation | None:
    """The cancellation that completes a move, unless the backend has moved the booking under its own reference."""
    old = operation.replaces
    is_needed = old and outcome.status == "done" and not (old.reference and old.reference == outcome.reference)
    return Operation("cancel", old, operation.turn) if old and is_needed else None


def _may_be_running(conflict: Conflict, tries: Tries) -> bool:
    """Only a try that got no answer can be. A plain refusal is believed once that try has had its time."""
    return time.time() < tries.running_until if conflict.is_plain else tries.running_until > 0


def _is_final(error: ErrorStatus, tries: Tries) -> bool:
    """Every try has the same body, so a 400 holds for them all. Any other error says nothing of an earlier try."""
    is_first = not (tries.failed or tries.running_until)
    cannot_pass = 400 <= error.status < 500 and error.status not in _MAY_PASS and not error.retry_after
    return cannot_pass and (is_first or error.status == 400)


def _after(fault: Unreachable, tries: Tries) -> Tries:
    now, tries = time.time(), tries._replace(failed=tries.failed + 1)
    if isinstance(fault, ErrorStatus):
        tries = tries._replace(not_before=now + fault.retry_after)
    if isinstance(fault, Unanswered) or (isinstance(fault, ErrorStatus) and fault.status in _FROM_A_PROXY):
        tries = tries._replace(running_until=now + RUNNING_SECONDS)
    return tries
