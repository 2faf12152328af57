"""Follows a table's file as it is edited. The last good one stays in use."""

import threading
import time
from datetime import datetime
from pathlib import Path

from askwise.agent import Agent
from askwise.serve.faults import log
from askwise.tables.live import with_file
from askwise.tables.table_file import MAX_MEGABYTES
from askwise.util.errors import AskwiseError
from askwise.util.files import read_bytes

SETTLE_SECONDS = 0.25  # for which a file must have been left alone, since a program may still be writing it
SMALL_BYTES = 200_000  # up to which a file is read so quickly that callers wait for it
WAIT_SECONDS = 2
Stamp = tuple[int, int, int] | None


class TableFile:
    def __init__(self, trained: Agent, path: Path, now: datetime | None) -> None:
        self._trained, self._path, self._now, self._task = trained, path, now, _task_of(trained, path)
        self._lock, self._reading = threading.Lock(), threading.Thread()
        self.agent, self._content = trained, b""
        self.problem: str | None = None  # for the operator, while the file is not the one in use
        self._seen = self._stamp()
        self._read()

    def current(self, always_waits: bool = False) -> Agent:
        """A large file is read aside, while callers get the rows from before."""
        stamp = self._stamp()
        with self._lock:
            if stamp != self._seen and not self._reading.is_alive():
                self._reading = threading.Thread(target=self._follow, daemon=True)
                self._reading.start()
            reading = self._reading
        if reading.is_alive() and (always_waits or not stamp or stamp[-1] <= SMALL_BYTES):
            reading.join(WAIT_SECONDS)
        return self.agent

    @property
    def is_being_read(self) -> bool:
        return self._reading.is_alive()

    def _follow(self) -> None:
        while (stamp := self._stamp()) != self._seen:
            age = time.time() - stamp[1] / 1e9 if stamp else 0
            time.sleep(SETTLE_SECONDS - min(max(age, 0), SETTLE_SECONDS))
            if stamp != self._stamp():
                continue
            try:
                self._read()
                self.problem = None
            except AskwiseError as error:
                self.problem = f"The table from before stays in use. {error}"
                log.warning("%s", self.problem)
            finally:
                self._seen = stamp

    def _read(self) -> None:
        content = read_bytes(self._path, MAX_MEGABYTES)
        if content == self._content and content:
            return
        rest = self._content.removeprefix(content) if self._content.startswith(content) else b"\n"
        if rest and not (content.endswith((b"\n", b"\r")) or rest.startswith((b"\n", b"\r"))):
            raise AskwiseError(f"{self._path}: it is cut off in the middle. Save it again.")
        agent = self._trained.live.over(with_file(self._trained.domain, self._task, content, self._path))
        agent.prepare(self._now)
        self.agent, self._content = agent, content

    def _stamp(self) -> Stamp:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size


def _task_of(agent: Agent, path: Path) -> str:
    tasks = [*agent.domain.tasks]
    if len(tasks) > 1 and path.stem not in tasks:
        raise AskwiseError(f"--table: the domain has several tasks. Name the file after one: {', '.join(tasks)}.")
    return path.stem if len(tasks) > 1 else tasks[0]
