"""Carries stored operations to the backend, and keeps trying until it knows how each came out."""

import threading
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from askwise.booking.backend import Backend, attempt, follow_up
from askwise.booking.http import MAX_SECONDS
from askwise.booking.keeper import operation_key
from askwise.dialogue.world import Outcome
from askwise.store.connections import StoreError
from askwise.store.intents import Intent
from askwise.store.ledger import Ledger

LEASE_SECONDS = MAX_SECONDS + 2  # after which the call of a server that was killed is made again
LONGEST_PAUSE = 300  # seconds, between two tries
MAX_RETRIES = 20  # that are begun at a time


class Outbox:
    def __init__(self, ledger: Ledger, backend: Backend, owners: Collection[str]) -> None:
        self._ledger, self.backend, self._owners = ledger, backend, owners

    def outcome(self, intent: Intent, deadline: float) -> Outcome:
        """As far as it is known by the deadline. A call that takes longer goes on, and its answer is stored."""
        if self._ledger.outcome(intent.key).status == "unknown":
            self._begin(intent).join(deadline - time.monotonic())
        outcome = self._ledger.outcome(intent.key)
        if not (release := _release(intent, outcome)):
            return outcome
        released = self._ledger.outcome(release.key).status
        return outcome._replace(release=released if released in ("done", "refused") else "unknown")

    def retry(self) -> None:
        for intent in [each for each in self._ledger.due() if each.scope.owner in self._owners][:MAX_RETRIES]:
            self._begin(intent)

    def _begin(self, intent: Intent) -> threading.Thread:
        (sending := threading.Thread(target=self._send, args=[intent], daemon=True)).start()
        return sending

    def _send(self, intent: Intent) -> None:
        with suppress(StoreError):  # the lease will run out, and it is sent again
            if not self._ledger.lease(intent.key, LEASE_SECONDS):
                return
            outcome = attempt(self.backend, intent.operation, intent.key, time.monotonic() + MAX_SECONDS)
            if outcome.status == "unknown":
                self._ledger.postpone(intent.key, LONGEST_PAUSE)
                return
            self._ledger.settle(intent, outcome, release := _release(intent, outcome))
            if release:
                self._send(release)


def _release(intent: Intent, outcome: Outcome) -> Intent | None:
    """The cancellation of the old place, after a move has taken the new."""
    if not (operation := follow_up(intent.operation, outcome)):
        return None
    return replace(intent, key=operation_key(intent.conversation, operation), operation=operation, is_release=True)
