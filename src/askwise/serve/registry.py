"""The agents and policies on offer. Each version is copied to the store, so a conversation can outlive its folder."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

from askwise.agent import Agent
from askwise.agent.own_understander import own_understander
from askwise.agent.storage import AGENT_FILE, saved_parts
from askwise.booking.busy import Calendar
from askwise.confirmer.confirmer import POLICY_FILE, Confirmer
from askwise.confirmer.fitted_calls import FITTING_FILE
from askwise.domain.domain import Domain
from askwise.english.words import label
from askwise.serve.busy_files import follow_calendars
from askwise.serve.faults import log
from askwise.serve.followed import Followed
from askwise.serve.options import Options
from askwise.serve.table_file import TableFile
from askwise.store.connections import StoreError
from askwise.store.database import Store
from askwise.store.homes import names_of
from askwise.store.ledger import Stale
from askwise.tables.shape_check import check_shape
from askwise.tables.table_file import MAX_MEGABYTES
from askwise.util.errors import AskwiseError
from askwise.util.files import read_bytes
from askwise.util.folders import record_files

RELOAD_SECONDS = 2  # that the one caller who finds a new version waits for it


@dataclass
class Served:
    agent: Agent
    table: TableFile | None = None
    calendars: list[Followed[Calendar]] = field(default_factory=list)

    def busy(self) -> list[Calendar]:
        return [each.current() for each in self.calendars]

    def problems(self) -> list[str]:
        unread = [each.problem for each in self.calendars if each.problem]
        return [*(self.table.problems() if self.table else ()), *unread]

    def is_table_settled(self, domain: Domain) -> bool:
        """Whether a row of this domain may be booked now. Raises Stale if a file has been read again meanwhile."""
        if self.table and self.table.followed.current(always_waits=True).domain is not domain:
            raise Stale
        if any(each.latest is not each.current(always_waits=True) for each in self.calendars):
            raise Stale
        return not (self.table and self.table.followed.is_being_read) and not any(
            e.is_being_read for e in self.calendars
        )

    @cached_property
    def outline(self) -> dict[str, Any]:
        """What is the same in every conversation."""
        domain = self.agent.domain
        labels = {slot: label(domain, slot) for slot in (*domain.roles, *domain.answerable)}
        graph = domain.graph.root.model_dump(exclude_defaults=True)
        return {"domain": domain.spec.name, "greeting": self.agent.start().greeting, "graph": graph, "labels": labels}


@dataclass
class _Source:
    record: Path  # agent.json or policy.json
    version: str = ""
    seen: tuple[int, int] | None = None  # the stamp when it was last read
    lock: threading.Lock = field(default_factory=threading.Lock)

    def stamp(self) -> tuple[int, int] | None:
        """It changes when the record is replaced. While the record is missing, it stays."""
        try:
            status = self.record.stat()
        except OSError:
            return self.seen
        return status.st_ino, status.st_mtime_ns


def record_of(folder: Path) -> Path:
    for name in AGENT_FILE, POLICY_FILE:
        if (folder / name).is_file():
            return folder / name
    raise AskwiseError(f"{folder}: there is no agent or policy here. Make one with `askwise train` or `askwise fit`.")


@dataclass
class _Version:
    loaded: Served | Confirmer | None = None
    used_at: float = field(default_factory=time.monotonic)
    lock: threading.Lock = field(default_factory=threading.Lock)  # so that it is loaded once, however many wait


class Registry:
    def __init__(self, options: Options, store: Store) -> None:
        self._options, self._store, self._versions = options, store, dict[str, _Version]()
        folders = options.folders
        self._sources = {name: _Source(record_of(each)) for name, each in zip(names_of(folders), folders, strict=True)}
        for source in self._sources.values():
            self._read(source)
        self.agents, self.policies = (
            [name for name, source in self._sources.items() if source.record.name == kind]
            for kind in (AGENT_FILE, POLICY_FILE)
        )
        _check_ledgers([self.served(self._sources[name].version).agent.domain for name in self.agents], options)
        for version in store.summaries.open_versions():
            with suppress(AskwiseError):  # its callers will be told
                self._get(version)

    def current(self, name: str) -> str:
        """The version for a new conversation. A changed folder is loaded aside, while callers get the old version."""
        source = self._sources[name]
        if source.seen != source.stamp() and source.lock.acquire(blocking=False):
            (loading := threading.Thread(target=self._reload, args=[source], daemon=True)).start()
            loading.join(RELOAD_SECONDS)
        return source.version

    def _reload(self, source: _Source) -> None:
        try:
            self._read(source)
        except (AskwiseError, OSError) as error:
            log.warning("The earlier %s stays live: %s", source.record.parent, error)
            source.seen = None if isinstance(error, StoreError) else source.seen  # that may pass
        finally:
            source.lock.release()

    def served(self, version: str) -> Served:
        if not isinstance(found := self._get(version), Served):
            raise AskwiseError("This is not a version of an agent.")
        return found

    def confirmer(self, version: str) -> Confirmer:
        found = self._get(version)
        assert isinstance(found, Confirmer)
        return found

    def _read(self, source: _Source) -> None:
        source.seen = source.stamp()  # first, so that a damaged folder is read and reported once
        files = record_files(source.record, but=FITTING_FILE)  # that one is for audits, and about other calls
        loaded = _load_folder(source.record.parent, self._options)
        if isinstance(loaded, Served) and not loaded.agent.finished:
            if source.version:
                return
            log.warning("The training of %s has not finished.", source.record.parent)
        if files != record_files(source.record, but=FITTING_FILE):
            raise AskwiseError(f"{source.record} was replaced while it was being read. Try again.")
        before, version = source.version, self._store.keep_version(files)
        self._forget_unused()
        self._versions[version], source.version = _Version(loaded), version
        if before and before != version:
            self._versions[before].used_at = time.monotonic()
            log.info("A new version of %s is live.", source.record.parent)

    def _get(self, version: str) -> Served | Confirmer:
        kept = self._versions.setdefault(version, _Version())
        with kept.lock:
            try:
                if not kept.loaded:
                    with self._store.unpacked(version) as folder:
                        kept.loaded = _load_folder(folder, self._options)
            except AskwiseError:
                self._versions.pop(version, None)
                raise
        kept.used_at = time.monotonic()
        return kept.loaded

    def _forget_unused(self) -> None:
        """An earlier version stays loaded for as long as a conversation with it can be open."""
        live = {source.version for source in self._sources.values()}
        for version, kept in [*self._versions.items()]:
            if version not in live and time.monotonic() - kept.used_at > 60 * self._options.idle_minutes:
                self._versions.pop(version, None)


def _check_ledgers(domains: list[Domain], options: Options) -> None:
    counted = [each for each in domains if not options.backend and each.can_run_out]
    for one, other in combinations(counted, 2):
        if one.spec.name != other.spec.name and (options.table or one.data_hash == other.data_hash):
            raise AskwiseError(
                f"The domains {one.spec.name} and {other.spec.name} have one table, and would each give away its "
                "places. Give them one name, so that they share their bookings."
            )


def _load_folder(folder: Path, options: Options) -> Served | Confirmer:
    if record_of(folder).name == POLICY_FILE:
        return Confirmer.load(folder)
    agent = Agent.load(folder)
    if options.understander is not None:
        agent.understander = own_understander(options.understander, agent)
    agent.prepare(options.now)
    table, hours = (path and path.expanduser() for path in (options.table, options.hours))
    for task in () if options.backend or agent.domain.spec.dataset else agent.domain.tasks.values():
        path = table if table and len(agent.domain.tasks) == 1 else saved_parts(folder) / str(task.spec.table)
        check_shape(task.spec, read_bytes(path, MAX_MEGABYTES), path, f"{folder}, which has to be trained again")
    followed = TableFile(agent, table, hours, options.now) if table or hours else None
    return Served(
        agent, followed, follow_calendars(options.busy, (followed.agent if followed else agent).domain, options.now)
    )
