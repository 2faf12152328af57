"""What the store asks of a database. `sqlite.py` and `postgresql.py` hold all that differs between the two."""

import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Engine, Executable
from sqlalchemy.exc import SQLAlchemyError

from askwise.store.prepared import Prepared
from askwise.upgrades.migrations import REVISIONS, revision_of, upgrade
from askwise.util.errors import AskwiseError

WAIT_SECONDS = 10  # for other writers
_DEADLINE: ContextVar[float | None] = ContextVar("deadline", default=None)


@dataclass
class _Joined:
    ends: ExitStack
    connection: Connection | None = None


_JOINED: ContextVar[_Joined | None] = ContextVar("joined", default=None)


@contextmanager
def together() -> Iterator[None]:
    """So that a booking and the turn that tells of it are both stored, or neither."""
    with ExitStack() as ends:
        ends.callback(_JOINED.reset, _JOINED.set(_Joined(ends)))
        yield


class StoreError(AskwiseError):
    """The store cannot be read or written just now."""


class NotErased(StoreError):
    """Conversations are deleted, but the file still has their text."""


@contextmanager
def writing_within(seconds: float) -> Iterator[None]:
    """No write begins later than this, so that nothing is stored for a caller who has been given up."""
    token = _DEADLINE.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _DEADLINE.reset(token)


def write_deadline() -> float:
    return _DEADLINE.get() or time.monotonic() + WAIT_SECONDS


def seconds_until(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds


class Connections(ABC):
    """Readers never wait, and see only what has been committed, even from within a transaction."""

    advice: str  # for when the database fails
    left_to_owner = ""  # what `erase` cannot do
    is_writable = True

    def __init__(self, name: str, readers: Engine) -> None:
        self.name, self._readers = name, readers  # the name has no password
        self.written_at: float | None = None  # unless the last write failed

    def rows(self, query: Executable, **values: Any) -> Sequence[Any]:
        with self.explained(), self._readers.connect() as connection:
            return connection.execute(query, values).all()

    def prepared_rows(self, query: Prepared, **values: Any) -> Sequence[Any]:
        return self.rows(query.statement, **values)

    @contextmanager
    def transaction(self, lock: str | None = None, goes_on: bool = False) -> Iterator[Connection]:
        """Those that name the same `lock` take turns, on whatever server they are.

        Within `together`, one that `goes_on` ends only with that, and takes in those that follow it.
        """
        if (joined := _JOINED.get()) and goes_on:
            joined.connection = joined.ends.enter_context(self.transaction(lock))
        try:
            with self.explained():
                if joined and joined.connection:
                    yield joined.connection
                    return
                with self._transaction(lock) as connection:
                    yield connection
        except StoreError:
            self.written_at = None
            raise
        self.written_at = time.monotonic()

    @contextmanager
    def explained(self) -> Iterator[None]:
        """The driver's first line alone is told, since the rest may quote what a caller said."""
        try:
            yield
        except TimeoutError:
            raise StoreError(f"{self.name}: other writers hold it for too long. Try again.") from None
        except (SQLAlchemyError, sqlite3.Error, OSError) as error:
            reason = str(getattr(error, "orig", None) or error).partition("\n")[0].removesuffix(".")
            raise StoreError(f"{self.name}: {reason}. {self.advice}") from None

    def is_up_to_date(self) -> bool:
        with self.explained(), self._readers.connect() as connection:
            if (revision := revision_of(connection)) not in (None, *REVISIONS):
                raise AskwiseError(f"{self.name}: its tables are newer than this askwise reads. Upgrade askwise.")
        return revision == REVISIONS[-1]

    def upgrade(self) -> None:
        if not self.is_up_to_date():
            with self.transaction("tables") as connection:
                if self.is_writable:
                    self.before_deleting()
                upgrade(connection)

    def close(self) -> None:
        self._readers.dispose()

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[Connection]:
        """To read all tables as they were at one moment."""

    @abstractmethod
    def _transaction(self, lock: str | None) -> AbstractContextManager[Connection]: ...

    @abstractmethod
    def before_deleting(self) -> None:
        """Within a transaction that deletes users' text."""

    @abstractmethod
    def erase(self) -> bool:
        """Rid the database of deleted text, as far as it can be. False if that has to be tried again."""
