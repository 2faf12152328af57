"""An agent over the table and the hours that `--table` and `--hours` name, as those are now."""

from datetime import datetime
from pathlib import Path

from askwise.agent import Agent
from askwise.serve.faults import log
from askwise.serve.followed import Followed
from askwise.tables.live import File, with_files
from askwise.tables.table_file import MAX_MEGABYTES
from askwise.util.errors import AskwiseError
from askwise.util.files import read_bytes

MAX_PROBLEMS = 10  # that the operator is shown


class TableFile:
    def __init__(self, trained: Agent, table: Path | None, hours: Path | None, now: datetime | None) -> None:
        self._trained, self._paths, self._now = trained, (table, hours), now
        self._task, self._files = _task_of(trained, table, hours), dict[Path, File]()
        self._bad_rows: list[str] = []
        self.followed = Followed("table", [*filter(None, self._paths)], self._read)

    @property
    def agent(self) -> Agent:
        return self.followed.latest

    def current(self) -> Agent:
        return self.followed.current()

    def problems(self) -> list[str]:
        return [*filter(None, [self.followed.problem]), *self._bad_rows]

    def _read(self) -> Agent:
        files = {path: self._whole(path) for path in self._paths if path}
        if files == self._files:
            return self.agent
        table, hours = (files[path] if path else None for path in self._paths)
        domain, problems = with_files(self._trained.domain, self._task, table, hours)
        agent = self._trained.live.over(domain)
        agent.prepare(self._now)
        self._files, self._bad_rows = files, [f"A row is left out. {each}" for each in problems[:MAX_PROBLEMS]]
        for each in self._bad_rows:
            log.warning("%s", each)
        return agent

    def _whole(self, path: Path) -> File:
        content, before = read_bytes(path, MAX_MEGABYTES), self._files[path].content if self._files else b""
        rest = before.removeprefix(content) if before.startswith(content) else b"\n"
        if rest and not (content.endswith((b"\n", b"\r")) or rest.startswith((b"\n", b"\r"))):
            raise AskwiseError(f"{path}: it is cut off in the middle. Save it again.")
        return File(content, path)


def _task_of(agent: Agent, table: Path | None, hours: Path | None) -> str:
    tasks = [name for name, task in agent.domain.tasks.items() if task.hours or not hours]
    if not tasks:
        raise AskwiseError("--hours: the domain has no `hours`. Add that key and train again, or leave this out.")
    named = (table or hours or Path()).stem
    if named not in tasks and (len(tasks) > 1 or (table and len(agent.domain.tasks) > 1)):
        option = "--table" if table else "--hours"
        raise AskwiseError(f"{option}: the domain has several tasks. Name the file after one: {', '.join(tasks)}.")
    return named if named in tasks else tasks[0]
