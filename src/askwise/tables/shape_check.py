"""Stops a domain that would book a diary's table as if each of its rows stood alone."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

from askwise.domain.schema import TaskSpec
from askwise.domain.symbols import tidy
from askwise.english.columns import SEATS, meaning_words
from askwise.tables import shapes
from askwise.tables.columns import Column
from askwise.tables.sheets import read_sheet
from askwise.util.errors import AskwiseError

SAMPLED = 3000  # rows


def check_shape(task: TaskSpec, content: bytes, path: Path, place: str) -> None:
    """It looks at all the file's columns, since the one that shows the shape may not be in the domain."""
    if task.independent or task.duration or task.stay or not task.makes_bookings():
        return
    columns = {}
    with suppress(AskwiseError):  # the reader of the table says more exactly what is wrong with it
        columns = _columns(task, content, path)
    if columns and (problem := _problem(task, columns)):
        raise AskwiseError(f"{place}: {problem} If each row really stands alone, add `independent: true`.")


def _columns(task: TaskSpec, content: bytes, path: Path) -> dict[str, Column]:
    sheet = read_sheet(content, path, {}, [*task.tell, *(task.match or {}).values(), *task.types], task.sheet)
    rows = [cells for _, cells in islice(sheet.records, SAMPLED) if len(cells) >= sheet.width]
    named = {name: at for at, name in enumerate(sheet.header) if name and rows}
    return {
        name: Column(name, [tidy(row[at]) or None for row in rows], meaning_words(name)) for name, at in named.items()
    }


def _problem(task: TaskSpec, columns: shapes.Columns) -> str | None:
    if shapes.shift_parts(columns):
        return (
            "the rows seem to be working hours, so one booking would take a whole shift. Name this file as `hours`, "
            "with a `duration` and a table of services. `askwise init` writes those."
        )
    if (slots := shapes.slots_of(columns)) and shapes.rows_overlap(columns, slots):
        resource, duration = slots.resource.name, slots.duration.name
        keys = f"`resource: {resource}` and `duration: {duration}`"
        return f"rows of one {resource} overlap, and could both be booked. Add {keys}."
    if (nights := shapes.nights_of(columns)) and nights.night:
        return "the rows seem to be nights, and a booking would hold only its first. Add `stay: [checkin, checkout]`."
    if not task.party and meaning_words(task.capacity_column() or "") & SEATS:
        return "a booking would take one seat, however many come. Add `party: guests`."
    return None
