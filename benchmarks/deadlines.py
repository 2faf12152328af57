"""Loops and waits that fail after a while, so that a fault cannot hang a test or a benchmark."""

import threading
import time
from contextlib import contextmanager


class Deadline:
    """Make one before a `while` loop, and check it in each round."""

    def __init__(self, seconds=60):
        self._seconds, self._end = seconds, time.monotonic() + seconds

    def check(self):
        if time.monotonic() > self._end:
            raise TimeoutError(f"The loop had not ended after {self._seconds} seconds.")


def wait_until(condition, seconds=60, pause=0.05):
    deadline = Deadline(seconds)
    while not condition():
        deadline.check()
        time.sleep(pause)


@contextmanager
def killed_after(process, seconds=120):
    """Kills a process that outlasts its time, which ends any wait for its output."""
    timer = threading.Timer(seconds, process.kill)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
