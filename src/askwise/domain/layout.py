"""Which cells of a task say when a row is and which one it is, and so how a row becomes an option."""

import math
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cached_property, lru_cache
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from askwise.domain.index import when_slots
from askwise.domain.intervals import Interval, holds_ends, read_end, read_length
from askwise.domain.option import AnyRow, Option
from askwise.domain.schema import as_column
from askwise.domain.symbols import column_key, name_key
from askwise.domain.task import Task
from askwise.domain.types import ANY_DAY, MINUTES_A_DAY, Scale
from askwise.util.moments import instant_of


class Layout:
    def __init__(self, task: Task, scales: Mapping[str, Scale], zone: ZoneInfo) -> None:
        self.task, self.scales, self.zone = task, scales, zone
        types = {slot: scales[slot].type for slot in task.spoken if slot in scales}
        self.when = when_slots(task, scales)
        self.dates = [slot for slot in types if types[slot] == "date"]
        # The first of each type is taken to say when a row takes place.
        self.day = next(iter(self.dates), None)
        self.time = next((slot for slot in types if types[slot] == "time"), None)
        self.identifying = [
            slot
            for slot, column in task.spoken.items()
            if slot in (*task.match, task.naming, task.spec.resource) or types.get(slot) in ("date", "weekday", "time")
            if types.get(slot) != "money" and column != task.capacity_column
        ]
        self.last_chance = lru_cache(1024)(self._last_chance)

    def option_of(self, row: AnyRow, today: date) -> Option:
        """The option that a row stands for on a day. The row may be of another version of the table."""
        cells = self.task.by_slot(row)
        dates = {slot: self.scales[slot].resolve(cells[slot], today) for slot in self.dates if slot in cells}
        by_column = {column_key(self.task.spoken[slot]): day for slot, day in dates.items() if day != cells[slot]}
        resolved = {column: by_column[key] for column in row if (key := column_key(column)) in by_column}
        spelled = {column: row[column] for column in resolved if self.task.is_backends}
        cells |= dates
        key = "|".join(self.identity(slot, cells[slot]) if slot in cells else "" for slot in self.identifying)
        return Option(self.task.name, key, cells, {**row, **resolved}, spelled)

    def identity(self, slot: str, cell: str) -> str:
        """What the spellings of a cell share, as `Dr Amari` and `Dr. Amari` do, or `2 pm` and `14:00`."""
        match self.scales[slot].key(cell) if slot in self.scales else cell:
            case (amount, unit):
                return repr(amount).removesuffix(".0") + str(unit)
            case int() | float() as minutes:
                return "{:02}:{:02}".format(*divmod(int(minutes), 60))
            case text:
                return name_key(str(text))

    def is_said_alike(self, one: Option, other: Option) -> bool:
        """Whether all that a user may have heard of one option is true of the other. Places left do not count."""
        return one == other or all(
            self.identity(slot, cell) == self.identity(slot, other.cells.get(slot, ""))
            for slot, cell in one.cells.items()
            if slot in self.task.spoken and self.task.spoken[slot] != self.task.capacity_column
        )

    def date_of(self, option: Option) -> date | None:
        start = self.start_of(option)
        return start and start.date()

    def start_of(self, option: Option) -> datetime | None:
        """When an option begins, in the domain's zone. One that has a day and no time begins at midnight."""
        return self._start(option.cells.get(self.day or ""), option.cells.get(self.time or ""))[0]

    def has_time(self, option: Option) -> bool:
        return self._start(option.cells.get(self.day or ""), option.cells.get(self.time or ""))[1]

    def end_of(self, option: Option, values: Mapping[str, str]) -> datetime | None:
        """When a booking ends, if it takes time. A stay ends at the midnight with which its last day begins."""
        if (checkout := self.task.demand(values).checkout) is not None:
            return datetime.combine(date.fromordinal(checkout), time(), self.zone)
        interval = self.interval_of(option)
        return interval and datetime.fromtimestamp(interval.end, self.zone)

    def resource_of(self, option: Option) -> str | None:
        return self._cell(option, self.task.spec.resource)

    def interval_of(self, option: Option) -> Interval | None:
        """What a booking of an option holds. None if the task has no `duration`, or the row does not say."""
        spec, start = self.task.spec, self.start_of(option)
        resource = self.resource_of(option)
        cell = self._cell(option, column) if (column := as_column(spec.duration)) else spec.duration
        if not (start and cell) or (spec.resource and not resource) or not (end := self.end_after(start, cell)):
            return None
        return Interval(self.resource_key(resource), start.timestamp(), end)

    def end_after(self, start: datetime, duration: str) -> float | None:
        column = as_column(self.task.spec.duration) or ""
        if holds_ends(column):
            return read_end(duration, start)
        return (minutes := read_length(duration, column)) and start.timestamp() + 60 * minutes

    def resource_key(self, name: str | None) -> str:
        """Tasks share a resource if their columns have one name. Without a column, a task's rows share one."""
        column = self.task.spec.resource
        return f"{column_key(column)}={name_key(name or '')}" if column else f"{self.task.name}:"

    @cached_property
    def kinds(self) -> NDArray[np.intp]:
        """For each row of the table a number, which the nights of one kind of room share."""
        return self.task.table.groups(self.task.spoken[slot] for slot in self.identifying if slot != self.day)

    def _cell(self, option: Option, column: str | None) -> str | None:
        return self.task.by_column(option.row, [column]).get(column) if column else None

    def is_past(self, option: Option, now: datetime) -> bool:
        return self.last_chance(option.cells.get(self.day or ""), option.cells.get(self.time or "")) < self.minute(now)

    def _last_chance(self, day: str | None, clock: str | None) -> float:
        """The last minute at which a row is on offer, as a timestamp: its start or, without a time, its day's end."""
        start, has_time = self._start(day, clock)
        if start is None:
            return math.inf
        return self.minute(start if has_time else start.replace(hour=23, minute=59))

    def minute(self, local: datetime) -> float:
        """The timestamp of a time on the domain's clock, without its seconds."""
        return _timestamp(local, local.fold, self.zone)

    def _start(self, day: str | None, clock: str | None) -> tuple[datetime | None, bool]:
        """The start of a row with these cells, and whether either gives a time of day."""
        if not self.day or not day or (place := self.scales[self.day].place(day, ANY_DAY)) is None:
            return None, False
        if instant := instant_of(day):
            return instant.astimezone(self.zone), True
        minutes: float | None = None
        if (moment := self.scales[self.day].moment(day)) and moment.minutes:
            minutes = round(place % 1 * MINUTES_A_DAY)
        elif self.time and clock:
            minutes = self.scales[self.time].place(clock, ANY_DAY)
        midnight = datetime.combine(date.fromordinal(int(place)), time(), self.zone)
        return midnight + timedelta(minutes=minutes or 0), minutes is not None


@lru_cache(64)
def _timestamp(local: datetime, fold: int, zone: tzinfo) -> float:
    """Two times that differ only in their `fold` are equal, so that is part of the key."""
    return local.replace(tzinfo=zone, fold=fold, second=0, microsecond=0).timestamp()
