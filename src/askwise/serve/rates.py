"""Counts requests, to refuse those that come too often."""

import time
from collections import Counter

WINDOW_SECONDS = 10


class Rates:
    """All counts start again together, so memory holds only the keys of one window."""

    def __init__(self) -> None:
        self._counts, self._until = Counter[str](), 0.0

    def add(self, key: str, cost: int = 1) -> float:
        """Returns the key's requests a second so far."""
        if (now := time.monotonic()) >= self._until:
            self._counts, self._until = Counter(), now + WINDOW_SECONDS
        self._counts[key] += cost
        return self._counts[key] / WINDOW_SECONDS
