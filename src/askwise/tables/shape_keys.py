"""The keys that `init` proposes for a table's shape, and the services that it makes of a table of working hours."""

from collections.abc import Mapping
from typing import NamedTuple

from askwise.english.columns import SEATS, meaning_words
from askwise.tables import shapes
from askwise.tables.columns import Column
from askwise.tables.table_file import Cells

MINUTES = "30"  # of an appointment, where no column says
COMMENTS = {
    "encoding": "The code page that the table was saved in. If letters look wrong, try another, such as windows-1250.",
    "hours": "When each can be booked: a table of day, from and to. A row with a date replaces that weekday's hours.",
    "resource": "Who or what a booking holds. Two bookings of one never overlap.",
    "duration": "For how long: minutes, or the column of a length or of an end.",
    "every": "The minutes between the times at which a booking can start.",
    "stay": "The caller gives both days, and the booking holds every night between them.",
    "capacity": "How many places a row has: a number, or a column.",
    "party": "The caller says how many they are, and the booking takes that many places.",
    "price": "What one place costs, for one night in a stay. Callers are told the total.",
}


class Keys(NamedTuple):
    keys: dict[str, str | list[str]]
    unasked: list[str]  # columns that the keys take care of
    asked: list[str]  # and those that callers must be able to choose by


def shape_keys(columns: shapes.Columns, capacity: str | None, hours: str | None, working: Column | None) -> Keys:
    """`capacity` is what the rows would have as plain slots. `working` is the column of names in the `hours`."""
    keys, unasked, asked = dict[str, str | list[str]](), list[str](), list[str]()
    if hours:
        length = shapes.service_length(columns)
        resource = shapes.service_resource(columns, working.counts if working else ()) or working
        name = resource.name if resource else None
        keys = {"hours": hours, **({"resource": name} if name else {}), "duration": length.name if length else MINUTES}
        keys |= {"every": length.name} if length and "slot" in length.words else {}
        unasked, asked = [length.name] if length else [], [*filter(None, [name])]
    elif slots := shapes.slots_of(columns):
        keys = {"resource": slots.resource.name, "duration": slots.duration.name}
        unasked, asked = [each.name for each in (slots.duration, *shapes.ends_of(columns))], [slots.resource.name]
    elif nights := shapes.nights_of(columns):
        keys = {"stay": ["checkin", "checkout"], "capacity": nights.rooms.name if nights.rooms else "1"}
        unasked = [each.name for each in nights if each]
    elif capacity:
        keys = {"capacity": capacity, **({"party": "guests"} if meaning_words(capacity) & SEATS else {})}
        unasked = [capacity]
    if keys.keys() - {"capacity"} and (price := shapes.price_of(columns)):
        keys, unasked = keys | {"price": price.name}, [*unasked, price.name]
    return Keys(keys, unasked, asked)


def services_of(cells: Mapping[str, Cells], parts: list[str]) -> dict[str, Cells]:
    """The different rows of a table of working hours, without the `parts` that say when."""
    names = [name for name in cells if name not in parts]
    rows = [row for row in dict.fromkeys(zip(*map(cells.__getitem__, names), strict=True)) if all(row)]
    return {name: [row[at] for row in rows] for at, name in enumerate(names)} if rows else {"service": ["appointment"]}
