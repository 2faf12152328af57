"""Counts requests, to refuse those that come too often. Workers and servers add up their counts in the store."""

import time
from contextlib import suppress
from dataclasses import dataclass

from askwise.store.connections import StoreError, writing_within
from askwise.store.requests import SharedCounts

WINDOW_SECONDS = 10
UNSHARED = 0.05  # of what a limit allows, that a worker may let through before it tells the others
SHARE_SECONDS = 0.5


@dataclass
class Count:
    key: str
    allowed: float  # in a window
    own: int = 0
    shared: int = 0  # of those
    others: int = 0

    @property
    def is_over(self) -> bool:
        return self.own + self.others > self.allowed


class Rates:
    """All counts start again together, so memory holds only the keys of one window."""

    def __init__(self, shared: SharedCounts | None) -> None:
        self._shared, self._counts, self._until = shared, dict[str, Count](), 0.0

    def add(self, key: str, limit: float, cost: int = 1) -> Count:
        """`limit` is in requests a second."""
        if (now := time.monotonic()) >= self._until:
            self._counts, self._until = {}, now + WINDOW_SECONDS
        count = self._counts.setdefault(key, Count(key, limit * WINDOW_SECONDS))
        count.own += cost
        return count

    def is_to_share(self, count: Count) -> bool:
        """Whoever is over the limit costs the store nothing more."""
        return bool(self._shared) and not count.is_over and count.own - count.shared >= UNSHARED * count.allowed

    def share(self, count: Count) -> None:
        """This waits for the store. Without it, each worker keeps to the limit by itself."""
        assert self._shared
        new, count.shared = count.own - count.shared, count.own
        with suppress(StoreError), writing_within(SHARE_SECONDS):
            count.others = self._shared.add(count.key, new, WINDOW_SECONDS)
