"""Follows files as they are edited. What was last made of them stays in use while they cannot be read."""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from askwise.serve.faults import log
from askwise.util.errors import AskwiseError

SETTLE_SECONDS = 0.25  # for which a file must have been left alone, since a program may still be writing it
SMALL_BYTES = 200_000  # up to which files are read so quickly that callers wait for them
WAIT_SECONDS = 2
Stamp = tuple[int, int, int]  # a file's inode, the time of its last change and its size, or zeros
T = TypeVar("T")


class Followed(Generic[T]):
    """`read` makes something of the files. It is also called whenever `occasion` gives something new."""

    def __init__(
        self, what: str, paths: Sequence[Path], read: Callable[[], T], occasion: Callable[[], Hashable] = tuple
    ) -> None:
        self._what, self._paths, self._read, self._occasion = what, paths, read, occasion
        self._lock, self._reading = threading.Lock(), threading.Thread()
        self.problem: str | None = None  # for the operator, while the files are not those in use
        self._seen = self._stamps(), occasion()
        self.latest = read()

    def current(self, always_waits: bool = False) -> T:
        """Large files are read aside, while callers get what was there before."""
        stamps = self._stamps()
        with self._lock:
            if (stamps, self._occasion()) != self._seen and not self._reading.is_alive():
                self._reading = threading.Thread(target=self._follow, daemon=True)
                self._reading.start()
            reading = self._reading
        if reading.is_alive() and (always_waits or sum(size for *_, size in stamps) <= SMALL_BYTES):
            reading.join(WAIT_SECONDS)
        return self.latest

    @property
    def is_being_read(self) -> bool:
        return self._reading.is_alive()

    def _follow(self) -> None:
        while (seen := (self._stamps(), self._occasion())) != self._seen:
            age = min(time.time() - changed / 1e9 if changed else 0 for _, changed, _ in seen[0])
            time.sleep(SETTLE_SECONDS - min(max(age, 0), SETTLE_SECONDS))
            if seen[0] != self._stamps():
                continue
            try:
                self.latest, self.problem = self._read(), None
            except AskwiseError as error:
                self.problem = f"The {self._what} from before stays in use. {error}"
                log.warning("%s", self.problem)
            finally:
                self._seen = seen

    def _stamps(self) -> list[Stamp]:
        return [*map(_stamp, self._paths)]


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return 0, 0, 0
    return status.st_ino, status.st_mtime_ns, status.st_size
