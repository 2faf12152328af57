"""Carries stored operations to the backend, and keeps trying until it knows how each came out or it is too late."""

import threading
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from askwise.booking.attempts import LONGEST_TRYING, RUNNING_SECONDS, attempt, follow_up, is_doubtful, recheck, undoing
from askwise.booking.backend import Backend
from askwise.booking.http import MAX_SECONDS
from askwise.booking.keeper import operation_key
from askwise.dialogue.state import Operation, Tries
from askwise.dialogue.world import Outcome
from askwise.store.connections import StoreError
from askwise.store.intents import RECHECK, Intent
from askwise.store.ledger import Ledger, Stale

LEASE_SECONDS = MAX_SECONDS + 2  # after which the call of a server that was killed is made again
LONGEST_PAUSE = 300  # seconds, between two tries
MAX_RETRIES = 20  # that are begun at a time


class Outbox:
    def __init__(self, ledger: Ledger, backend: Backend, owners: Collection[str]) -> None:
        self._ledger, self._retries, self.backend, self._owners = ledger, ledger.retries, backend, owners

    def outcome(self, intent: Intent, deadline: float) -> Outcome:
        """As far as it is known by the deadline. A call that takes longer goes on, and its answer is stored."""
        if self._ledger.outcome(intent.key).status == "unknown":
            self._begin(intent).join(deadline - time.monotonic())
        outcome = self._ledger.outcome(intent.key)
        if not (release := _release(intent, outcome)):
            return outcome
        released = self._ledger.outcome(release.key).status
        return outcome._replace(
            release="done" if released == "done" else "unknown" if released == "unknown" else "refused"
        )

    def retry(self) -> None:
        for intent in [each for each in self._retries.due() if each.scope.owner in self._owners][:MAX_RETRIES]:
            self._begin(intent)

    def _begin(self, intent: Intent) -> threading.Thread:
        (sending := threading.Thread(target=self._send, args=[intent], daemon=True)).start()
        return sending

    def _send(self, intent: Intent) -> None:
        with suppress(StoreError):  # the lease will run out, and it is sent again
            if not (tries := self._retries.lease(intent, LEASE_SECONDS, MAX_SECONDS + RUNNING_SECONDS)):
                return
            if intent.rechecks:
                self._recheck(intent, tries)
                return
            if self._is_too_late(intent):
                self._retries.postpone(intent.key, tries, 0)
                self._retries.stop(intent.key)
                return
            operation = intent.operation._replace(tries=tries)
            outcome = attempt(self.backend, operation, intent.key, time.monotonic() + MAX_SECONDS)
            if outcome.status == "unknown":
                pause = pause_after(outcome.tries.failed, time.time() - intent.at)
                self._retries.postpone(intent.key, outcome.tries, pause)
                return
            if is_doubtful(outcome):
                again = replace(intent, key=intent.key + RECHECK, rechecks=intent.key, at=time.time())
                self._ledger.settle(intent, outcome, again)
                return
            self._settle(intent, outcome, _release(intent, outcome))

    def _recheck(self, intent: Intent, tries: Tries) -> None:
        """It goes on for as long as the operation itself would have been tried, with pauses that double."""
        outcome = Outcome("refused")
        if not self._is_too_late(intent):
            outcome = recheck(self.backend, intent.operation, intent.rechecks, time.monotonic() + MAX_SECONDS)
        if outcome.status == "unknown":
            self._retries.postpone(intent.key, tries, max(time.time() - intent.at, 1))
        else:
            self._settle(intent, outcome, _cancelling(intent, undoing(intent.operation, outcome)))

    def _settle(self, intent: Intent, outcome: Outcome, release: Intent | None) -> None:
        self._ledger.settle(intent, outcome, release)
        if release:
            self._send(release)

    def _is_too_late(self, intent: Intent) -> bool:
        """Nor is a booking made for somebody whose conversation has been deleted."""
        stop_at = intent.operation.tries.stop_at or intent.at + LONGEST_TRYING
        return time.time() > stop_at or (intent.operation.kind == "book" and self._retries.is_orphan(intent))


def pause_after(failed: int, age_seconds: float) -> float:
    """It doubles with each failure. A backend that is still at work has not failed, so it also grows with time."""
    return min(max(2.0 ** min(failed - 1, 30), 1, age_seconds / 20), LONGEST_PAUSE)


def settle_by_hand(ledger: Ledger, intent: Intent, outcome: Outcome) -> None:
    """Waits for a call that is under way. Raises Stale if the backend has told another outcome."""
    ledger.retries.stop(intent.key)
    while ledger.retries.is_leased(intent.key):
        time.sleep(0.1)
    if ledger.settle(intent, outcome, _release(intent, outcome))[:2] != outcome[:2]:
        raise Stale


def _release(intent: Intent, outcome: Outcome) -> Intent | None:
    """The cancellation of the old place, after a move has taken the new."""
    return _cancelling(intent, follow_up(intent.operation, outcome))


def _cancelling(intent: Intent, operation: Operation | None) -> Intent | None:
    if not operation:
        return None
    key = operation_key(intent.conversation, operation)
    return replace(
        intent,
        key=key,
        operation=operation,
        is_release=True,
        is_undoing=bool(intent.rechecks),
        rechecks="",
        at=time.time(),
    )
