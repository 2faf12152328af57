"""The times that calendars have as busy, and the keeper that does not offer them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from askwise.booking.keeper import Keeper, Occasion
from askwise.booking.vacancies import all_of, none_where
from askwise.dialogue.state import Booking, DialogueState
from askwise.dialogue.world import Facts, Outcome, Request
from askwise.domain.catalogue import Catalogue
from askwise.domain.intervals import Times, overlapping
from askwise.domain.symbols import name_key
from askwise.domain.task import Task
from askwise.util.errors import AskwiseError

MAX_MEGABYTES = 50
MAX_OCCURRENCES = 200_000
DAYS_AHEAD = 2 * 366  # for which a calendar is read. Any later time counts as busy.
_TOO_OFTEN = {"SECONDLY", "MINUTELY"}


@dataclass(frozen=True, eq=False)
class Calendar:
    name: str | None  # of the one person or thing that it is for
    starts: Times
    ends: Times


def read_calendar(content: bytes, path: Path, name: str | None, zone: ZoneInfo, today: date) -> Calendar:
    """A time without a zone, and a whole day, are in the domain's `zone`."""
    first, last = (datetime.combine(today + timedelta(days), time(), zone) for days in (-1, DAYS_AHEAD))

    def stamp(moment: date) -> float:
        moment = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()

    spans = [(last.timestamp(), np.inf)]
    try:
        for start, end in _busy_spans(content, first, last):
            spans.append((stamp(start), max(stamp(end), stamp(start) + 1)))
            if len(spans) > MAX_OCCURRENCES:
                raise ValueError(f"it is over the limit of {MAX_OCCURRENCES:,} occurrences")
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        reason = str(error).partition("\n")[0][:200].removesuffix(".")
        raise AskwiseError(f"{path}: cannot read the calendar ({reason}). Export it again, as .ics.") from None
    return Calendar(name, *np.array(spans).T)


def _busy_spans(content: bytes, first: datetime, last: datetime) -> Iterator[tuple[date, date]]:
    import icalendar  # slow to import, and seldom needed
    import recurring_ical_events

    # A space at the end of a line is part of its value only if the next line goes on with that.
    tidied = re.sub(rb"(?<![ \t])[ \t]++$(?!\n[ \t])", b"", b"\n".join(content.splitlines()), flags=re.MULTILINE)
    calendars = icalendar.Calendar.from_ical(tidied, multiple=True)
    if not calendars or any(each.name != "VCALENDAR" for each in calendars):
        raise ValueError("it does not go from BEGIN:VCALENDAR to END:VCALENDAR")
    for calendar in calendars:
        events = calendar.walk("VEVENT")
        for event in events:
            _check(event)
        _tell_apart([each for each in events if "RECURRENCE-ID" not in each])
        for event in recurring_ical_events.of(calendar).between(first, last):
            if str(event.get("TRANSP")).upper() != "TRANSPARENT" and str(event.get("STATUS")).upper() != "CANCELLED":
                yield event.start, event.end
        for periods in (each.get("FREEBUSY", []) for each in calendar.walk("VFREEBUSY")):
            listed = periods if isinstance(periods, list) else [periods]
            yield from ((each.start, each.end) for each in listed if each.params.get("FBTYPE") != "FREE")


def _tell_apart(events: list[Any]) -> None:
    """Of events that were copied with their id, the library would keep only one."""
    seen = set()
    for number, event in enumerate(events):
        if (version := (event.get("UID"), event.get("SEQUENCE"))) in seen:
            event["UID"] = f"{number} {version[0]}"
        seen.add(version)


def _check(event: Any) -> None:
    """The library passes over what it cannot read, which would leave a busy time on offer."""
    for name, problem in event.errors:
        if name in (None, "DTSTART", "DTEND", "DURATION", "RRULE", "RDATE"):
            raise ValueError(f"an event has a faulty {name or 'line'}: {problem}")
    start = event["DTSTART"]
    if "TZID" in start.params and isinstance(start.dt, datetime) and not start.dt.tzinfo:
        raise ValueError(f"it does not define the zone {start.params['TZID']}")
    if any(_TOO_OFTEN & {*rule.get("FREQ", ())} or rule.get("BYSECOND", ())[1:] for rule in event.rrules):
        raise ValueError("an event repeats more often than every hour")


def named_columns(task: Task) -> list[str]:
    """The columns in which a calendar's name may stand."""
    return [*dict.fromkeys(filter(None, [task.spec.resource, task.naming, *task.match.values()]))]


class Busy(NamedTuple):
    calendars: tuple[Calendar, ...]

    def beside(self, own: Booking | None) -> "Busy":
        return self

    def places_left(self, catalogue: Catalogue) -> NDArray[np.float64] | None:
        if not catalogue.layout.day:
            return catalogue.task.capacities
        table, is_busy = catalogue.task.table, np.zeros(len(catalogue.numbers), bool)
        for calendar in self.calendars:
            is_theirs = np.full_like(is_busy, calendar.name is None)
            for column in named_columns(catalogue.task) if calendar.name else ():
                spellings = [each for each in table.values(column) if name_key(each) == name_key(calendar.name)]
                is_theirs |= table.among(column, spellings)
            starts, ends = catalogue.last_chances[is_theirs], catalogue.ends[is_theirs]
            is_busy[is_theirs] |= overlapping(starts, ends, calendar.starts, calendar.ends) & np.isfinite(starts)
        return none_where(is_busy, catalogue)


class BusyKeeper:
    """It leaves all to another keeper, but takes the times of some calendars out of what that has left."""

    def __init__(self, keeper: Keeper, calendars: Callable[[], Sequence[Calendar]]) -> None:
        self._keeper, self._calendars, self.books_by_default = keeper, calendars, keeper.books_by_default

    def facts(self, occasion: Occasion, state: DialogueState) -> Facts:
        facts = self._keeper.facts(occasion, state)
        return facts._replace(vacancies=all_of(facts.vacancies, Busy(tuple(self._calendars()))))

    def perform(self, occasion: Occasion, request: Request) -> Outcome:
        return self._keeper.perform(occasion, request)
