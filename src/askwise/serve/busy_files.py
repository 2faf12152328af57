"""Follows the calendars that `--busy` names."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from askwise.booking.busy import MAX_MEGABYTES, Calendar, named_columns, read_calendar
from askwise.domain.domain import Domain
from askwise.domain.symbols import name_key
from askwise.serve.followed import Followed
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import read_bytes


def follow_calendars(given: Sequence[str], domain: Domain, now: datetime | None) -> list[Followed[Calendar]]:
    """Each is `FILE` or `NAME=FILE`. It is read again every month, since it is read only so far ahead."""

    def follow(text: str) -> Followed[Calendar]:
        name, _, file = ("", "", text) if Path(text).expanduser().is_file() else text.rpartition("=")
        if name:
            _check_name(name, domain)
        path = Path(file).expanduser()

        def read() -> Calendar:
            return read_calendar(
                read_bytes(path, MAX_MEGABYTES), path, name or None, domain.zone, domain.local_time(now).date()
            )

        return Followed("calendar", [path], read, lambda: domain.local_time(now).month)

    if given and not any(each.layout.day for each in domain.inventories.values()):
        raise AskwiseError("--busy: the domain's rows have no day. Give a column the type date, or leave this out.")
    return [*map(follow, given)]


def _check_name(name: str, domain: Domain) -> None:
    columns = ((task, column) for task in domain.tasks.values() for column in named_columns(task))
    names = [value for task, column in columns for value in task.table.values(column)]
    if name_key(name) not in map(name_key, names):
        raise AskwiseError(f'--busy: no row has the name "{name}". {suggest(name, names)}')
