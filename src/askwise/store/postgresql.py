"""Shares one PostgreSQL database between any number of servers."""

import hashlib
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from sqlalchemy import URL, Connection, Engine, create_engine, func, inspect, make_url, select
from sqlalchemy.exc import ArgumentError

from askwise.store.connections import WAIT_SECONDS, Connections, seconds_until, write_deadline
from askwise.store.tables import METADATA
from askwise.upgrades.migrations import revision_of
from askwise.util.errors import AskwiseError

POOL = 5  # connections for reading, and as many for writing, in each worker
CONNECT_SECONDS = 5
ABANDONED_SECONDS = 30  # after which the database ends a transaction whose server has frozen or been cut off
REWRITTEN_MEGABYTES, REWRITE_SECONDS = 50, 2
_WITH_USERS_TEXT = [name for name in METADATA.tables if name not in ("versions", "files")]
_POOLED = {"prepare_threshold": None}  # behind a pooler, a prepared statement is on some other connection


def is_url(place: object) -> bool:
    """Or an attempt at one, which must not become a file with a password in its name."""
    return isinstance(place, str) and bool(
        re.search(r"(?i)^[a-z][\w+:]+://|^postgres(ql)?(\+\w+)?:|(^| )password=", place)
    )


def name_of(place: object) -> str:
    """Of a file or a database, to be shown or saved. It has no password."""
    if not is_url(place):
        return str(place)
    parsed = _parsed(str(place)).set(drivername="postgresql")
    return parsed.difference_update_query(["password", "sslpassword"]).render_as_string(hide_password=True)


def _parsed(url: str) -> URL:
    try:
        # With a second @, a part of the password would be taken for the host, and shown.
        if (parsed := make_url(url)).get_backend_name() in ("postgresql", "postgres") and url.count("@") < 2:
            int(str(parsed.query.get("port", 0)))
            return parsed.set(drivername="postgresql+psycopg")
    except (ArgumentError, ValueError):
        pass
    raise AskwiseError(
        "A store is a file, or an address like postgresql://USER@HOST/DATABASE. Write @ in a password as %40."
    )


class PostgreSql(Connections):
    advice = "Check the address, and that the database is running."
    left_to_owner = (
        "PostgreSQL may still have the deleted text in its write-ahead log, statistics, replicas and backups, and in "
        f"tables that were in use or have over {REWRITTEN_MEGABYTES} MB. For those tables, run VACUUM FULL as the "
        "database's owner."
    )
    _has_deleted = False

    def __init__(self, url: str, create: bool) -> None:
        parsed = _parsed(url)
        if not find_spec("psycopg"):
            raise AskwiseError(
                'This needs the postgresql extra. In the checkout of askwise, run: pip install ".[postgresql]"'
            )

        def engine(isolation: str) -> Engine:
            usual = {
                "connect_timeout": CONNECT_SECONDS,
                "tcp_user_timeout": 1000 * WAIT_SECONDS,
                "client_encoding": "utf8",
            }
            return create_engine(
                parsed,
                connect_args={name: each for name, each in usual.items() if name not in parsed.query} | _POOLED,
                isolation_level=isolation,
                pool_size=POOL,
                max_overflow=0,
                pool_timeout=WAIT_SECONDS,
                pool_pre_ping=True,  # so that nobody notices a restart that is over
                hide_parameters=True,
            )

        # Two pools, since a writer that holds a lock also reads, and must not wait for those who wait for the lock.
        super().__init__(name_of(url), engine("AUTOCOMMIT"))
        self._writers = engine("READ COMMITTED")
        with self.transaction("tables") as db:
            is_new, taken = revision_of(db) is None, {*inspect(db).get_table_names()} & METADATA.tables.keys()
        if is_new and taken:
            raise AskwiseError(f"{self.name} has a table {min(taken)} that is not askwise's. Give another database.")
        if is_new and not create:
            raise AskwiseError(f"{self.name}: there is no store here. `askwise serve` makes one.")

    def close(self) -> None:
        self._writers.dispose()
        super().close()

    def before_deleting(self) -> None:
        self._has_deleted = True

    def erase(self) -> bool:
        """Writes the tables anew, if they are small enough for turns to wait. One that is in use is tried again."""
        if not self._has_deleted:
            return True
        self._has_deleted, deadline = False, time.monotonic() + REWRITE_SECONDS
        files = self._small_tables()
        while files and time.monotonic() < deadline:
            with self.explained(), self._readers.connect() as db:
                db.exec_driver_sql(f"VACUUM (FULL, ANALYZE, SKIP_LOCKED) {', '.join(files)}")
            if files := dict(files.items() & self._small_tables().items()):
                time.sleep(0.05)
        return True

    def _small_tables(self) -> dict[str, int]:
        """Each with the number of its file."""
        about = (
            select(func.pg_relation_filenode(name), func.pg_total_relation_size(name)) for name in _WITH_USERS_TEXT
        )
        found = dict(zip(_WITH_USERS_TEXT, (self.rows(each)[0] for each in about), strict=True))
        return {name: file for name, (file, size) in found.items() if size <= REWRITTEN_MEGABYTES * 10**6}

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        with self.explained(), self._writers.connect() as db:
            yield db.execution_options(isolation_level="REPEATABLE READ")

    @contextmanager
    def _transaction(self, lock: str | None) -> Iterator[Connection]:
        deadline = write_deadline()
        with self._writers.begin() as db:
            limits = {"lock_timeout": seconds_until(deadline), "idle_in_transaction_session_timeout": ABANDONED_SECONDS}
            db.execute(
                select(*(func.set_config(name, f"{1000 * each + 1:.0f}", True) for name, each in limits.items()))
            )
            if lock:
                key = int.from_bytes(hashlib.sha256(f"askwise {lock}".encode()).digest()[:8], signed=True)
                db.execute(select(func.pg_advisory_xact_lock(key)))
            yield db
