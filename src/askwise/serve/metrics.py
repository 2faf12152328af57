"""What a server tells Prometheus. No label holds anything that a caller has said."""

import os

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # through which a server's workers add up their counts
_SECONDS = 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10


class Metrics:
    def __init__(self) -> None:
        self._registry = own = CollectorRegistry()
        by_channel = "agent", "channel"
        self.turns = Counter("askwise_turns", "Turns that were stored.", by_channel, registry=own)
        self.seconds = Histogram(
            "askwise_turn_seconds", "To work out and store a turn.", by_channel, registry=own, buckets=_SECONDS
        )
        self.endings = Counter("askwise_endings", "Conversations that were ended.", ("agent", "ending"), registry=own)
        self.backend_faults = Counter(
            "askwise_backend_faults", "Calls without a usable answer.", ("call",), registry=own
        )
        for call in "search", "book", "find", "cancel":
            self.backend_faults.labels(call)
        if os.environ.get(SHARED_FOLDER):
            MultiProcessCollector(shared := CollectorRegistry())  # type: ignore[no-untyped-call]
            self._registry = shared

    def text(self) -> bytes:
        return generate_latest(self._registry)
