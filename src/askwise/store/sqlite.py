"""Shares one SQLite file between threads and processes. All writers take turns.

Up to SQLite 3.51.2, a commit at the very moment of another connection's checkpoint can corrupt a file in WAL mode.
So both happen only under a lock of our own, which holds across processes.
"""

import os
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, cast

from filelock import lock_descriptor
from sqlalchemy import Connection, QueuePool, create_engine, text

from askwise.store.connections import WAIT_SECONDS, Connections, seconds_until, write_deadline
from askwise.store.prepared import Prepared
from askwise.util.errors import AskwiseError

FORMAT = 3  # of the records; a new one also needs a revision in upgrades/migrations, which guards PostgreSQL
APPLICATION = int.from_bytes(b"askw")
READERS = 16  # connections that are kept open
POLL_SECONDS = 0.0003  # about as long as another worker takes to store a turn


@contextmanager
def locked(store: Path, deadline: float) -> Iterator[None]:
    """Holds the lock under which the store or a file beside it is written."""
    descriptor = os.open(store.with_name(f".{store.name}.lock"), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        while not lock_descriptor(descriptor, blocking=False):
            time.sleep(min(seconds_until(deadline), POLL_SECONDS))
        yield
    finally:
        os.close(descriptor)


class SqliteFile(Connections):
    advice = "Check the file, its permissions and the free space."

    def __init__(self, path: Path, create: bool) -> None:
        if create:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not path.exists():  # closing any other handle on an open database would drop SQLite's locks
                os.close(os.open(path, os.O_CREAT, 0o600))
        if not path.is_file():
            raise AskwiseError(f"{path}: there is no store here. `askwise serve` makes one.")
        self._scratch = None if create or os.access(path, os.W_OK) else tempfile.TemporaryDirectory()
        self.is_writable = not self._scratch
        own = Path(self._scratch.name, path.name) if self._scratch else path
        engine = create_engine(
            "sqlite://",
            creator=lambda: sqlite3.connect(own, WAIT_SECONDS, isolation_level=None, check_same_thread=False),
            poolclass=QueuePool,
            pool_size=READERS,
            max_overflow=-1,
            pool_reset_on_return=None,
            hide_parameters=True,
        )
        super().__init__(str(path), engine)
        self._thread_lock, self._path = threading.Lock(), own
        self._erasing = own.with_name(f".{own.name}.erasing")
        with self.explained():
            self._writer = engine.connect()
            self._driver: Any = self._writer.connection.driver_connection
            if self._scratch:  # a file that cannot be brought up to date is read through a copy
                with closing(sqlite3.connect(path)) as original, closing(sqlite3.connect(own)) as copy:
                    original.backup(copy)
            for setting in "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON":
                self._writer.exec_driver_sql(f"PRAGMA {setting}")
            self._check(create)

    def _check(self, create: bool) -> None:
        if create:
            with self._writing() as db:
                if not db.scalar(text("SELECT count(*) FROM sqlite_master")):
                    db.exec_driver_sql("PRAGMA journal_mode = WAL")
                    db.exec_driver_sql(f"PRAGMA application_id = {APPLICATION}")
        ((application, version),) = self.rows(text("SELECT * FROM pragma_application_id, pragma_user_version"))
        if application != APPLICATION:
            raise AskwiseError(f"{self.name}: this is not a store of askwise's. Give another path.")
        if version > FORMAT:
            raise AskwiseError(
                f"{self.name}: format {version} is newer than this askwise reads ({FORMAT}). Upgrade askwise."
            )
        if create and version < FORMAT:  # a server is about to write records of this version
            with self._writing() as db:
                db.exec_driver_sql(f"PRAGMA user_version = {FORMAT}")

    def close(self) -> None:
        with self._thread_lock:
            self._writer.close()
            super().close()
        if self._scratch:
            self._scratch.cleanup()

    def before_deleting(self) -> None:
        if self._scratch:
            raise AskwiseError(f"{self.name} is read-only. Change its permissions.")
        self._erasing.touch(0o600)

    def erase(self) -> bool:
        """Returns False while a reader still sees the store as it was, since its text cannot be overwritten then."""
        if not self._erasing.exists():
            return True
        with self.explained(), self._writing() as db:
            db.exec_driver_sql("PRAGMA busy_timeout = 20")  # while it waits, no turn can be stored
            is_busy = db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
            if not is_busy:
                self._erasing.unlink(missing_ok=True)
        return not is_busy

    def prepared_rows(self, query: Prepared, **values: Any) -> Sequence[Any]:
        with self.explained(), closing(self._readers.raw_connection()) as reader:
            return query.run_on(cast(sqlite3.Connection, reader.driver_connection), values).fetchall()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        with self.explained(), self._readers.connect() as db, db.begin():
            db.exec_driver_sql("BEGIN")
            yield db

    @contextmanager
    def _transaction(self, lock: str | None) -> Iterator[Connection]:
        with self._writing() as db:
            self._driver.execute("BEGIN IMMEDIATE")
            try:
                yield db
                self._driver.commit()
            finally:
                self._driver.rollback()

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        """Gives the connection that writes, under both locks and outside a transaction."""
        deadline = write_deadline()
        if not self._thread_lock.acquire(timeout=seconds_until(deadline)):
            raise TimeoutError
        try:
            with locked(self._path, deadline):
                self._driver.execute(f"PRAGMA busy_timeout = {1000 * seconds_until(deadline):.0f}")
                yield self._writer
        finally:
            self._thread_lock.release()
