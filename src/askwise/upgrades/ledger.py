"""The ledger's records of format 2. A booking had a row number, and its day as the table spelled it."""

from datetime import date
from typing import Any

from askwise.domain.layout import Layout
from askwise.domain.option import Row
from askwise.domain.symbols import column_key
from askwise.upgrades.format_2 import Data, upgraded_operation
from askwise.util.moments import clock_time, read_moment


def upgraded_intent(intent: Any) -> Data:
    """The row stays as it was, since a backend may have to be sent the very same request again."""
    if "book" not in intent:
        return intent
    return intent | {"scope": intent["book"], "operation": upgraded_operation(intent["operation"])}


def dated_row(layout: Layout, row: Row, booked_on: date, last_day: int | None) -> Row:
    """The row with the day that the ledger has noted, where a cell such as `05/02/2027` no longer says which."""
    if last_day is None or not layout.day:
        return row
    scale, wanted = layout.scales[layout.day], column_key(layout.task.spoken[layout.day])
    for column, cell in row.items():
        if cell and column_key(column) == wanted and int(scale.place(cell, booked_on) or 0) != last_day:
            moment = read_moment(cell, True)
            time = f" {clock_time(moment.minutes[0])}" if moment and moment.minutes else ""
            return row | {column: f"{date.fromordinal(last_day)}{time}"}
    return row
