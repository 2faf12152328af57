"""Shares one SQLite file between threads and processes. Readers never wait, and writers take turns.

Up to SQLite 3.51.2, a commit at the very moment of another connection's checkpoint can corrupt a file in WAL mode.
So both happen only under a lock of our own, which holds across processes.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from askwise.util.errors import AskwiseError

WAIT_SECONDS = 10  # for other writers
_DEADLINE: ContextVar[float | None] = ContextVar("deadline", default=None)


class StoreError(AskwiseError):
    """The file cannot be read or written just now."""


@contextmanager
def writing_within(seconds: float) -> Iterator[None]:
    """No write begins later than this, so that nothing is stored for a caller who has been given up."""
    token = _DEADLINE.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _DEADLINE.reset(token)


def lock_of(store: Path) -> FileLock:
    """Held while the store or a file beside it is written."""
    return FileLock(store.with_name(f".{store.name}.lock"), mode=0o600, thread_local=False)


def release(store: Path) -> bool:
    """Leaves all of a store in its one file. False if another program has it open."""
    try:
        with closing(sqlite3.connect(store, 0)) as connection:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.DatabaseError:
        return False
    return not Path(f"{store}-wal").exists()


class Connections:
    def __init__(self, path: Path) -> None:
        self._path, self._readers = path, list[sqlite3.Connection]()
        self._thread_lock, self._file_lock = threading.Lock(), lock_of(path)
        self.written_at: float | None = None  # unless the last write failed
        with self._explained():
            self._writer = self._connect()
            self._writer.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")

    def close(self) -> None:
        with self._thread_lock:
            for connection in (*self._readers, self._writer):
                connection.close()

    def rows(self, query: str, *values: Any) -> list[Any]:
        with self._explained():
            try:
                reader = self._readers.pop()
            except IndexError:
                reader = self._connect()
            try:
                return reader.execute(query, values).fetchall()
            finally:
                self._readers.append(reader)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self.writer() as connection, connection:
                connection.execute("BEGIN IMMEDIATE")
                yield connection
        except StoreError:
            self.written_at = None
            raise
        self.written_at = time.monotonic()

    @contextmanager
    def writer(self) -> Iterator[sqlite3.Connection]:
        """The connection that writes, outside a transaction."""
        deadline = _DEADLINE.get() or time.monotonic() + WAIT_SECONDS
        with self._explained():
            if not self._thread_lock.acquire(timeout=self._left(deadline)):
                raise TimeoutError
            try:
                with self._file_lock.acquire(self._left(deadline), poll_interval=0.001):
                    self._writer.execute(f"PRAGMA busy_timeout = {1000 * self._left(deadline):.0f}")
                    yield self._writer
            finally:
                self._thread_lock.release()

    def _left(self, deadline: float) -> float:
        if (seconds := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self._path, WAIT_SECONDS, isolation_level=None, check_same_thread=False)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (Timeout, TimeoutError):
            raise StoreError(f"{self._path}: other writers hold it for too long. Try again.") from None
        except (sqlite3.DatabaseError, OSError) as error:
            raise StoreError(f"{self._path}: {error}. Check the file, its permissions and the free space.") from None
