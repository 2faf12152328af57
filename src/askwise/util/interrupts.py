"""Lets long work reach a safe point before Ctrl-C takes effect."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from askwise.util.errors import AskwiseError


@contextmanager
def postponed_signals() -> Iterator[list[int]]:
    """Collect Ctrl-C and `kill`, and deliver the first of them on leaving. A second one does not wait."""
    caught: list[int] = []

    def catch(number: int, frame: object) -> None:
        if caught:
            raise AskwiseError("Stopped at once. What was not yet saved is lost.")
        caught.append(number)

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    numbers_in_use = [number for number in numbers if signal.getsignal(number) not in (signal.SIG_IGN, None)]
    handlers = {number: signal.signal(number, catch) for number in numbers_in_use}
    try:
        yield caught
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if caught:
        signal.raise_signal(caught[0])
