"""One thing that a user can have: a row of a table, on a calendar date if it has a day."""

from collections.abc import Mapping
from dataclasses import dataclass, field

Row = dict[str, str | None]  # by column, under the file's own names
AnyRow = Mapping[str, str | None]


@dataclass(frozen=True, slots=True)
class Option:
    """It stands by itself, so a dialogue can hold it while the table changes. Two are equal if they are said alike."""

    task: str
    key: str  # from when it is, what it is called and what it is searched by. A new price or spelling keeps it.
    cells: dict[str, str]  # by slot: all that the agent may say of it
    row: Row = field(default_factory=dict, compare=False)  # every column that is kept, for results and bookings
    spelled: Row = field(default_factory=dict, compare=False)  # a backend's own spelling of the dates in `row`

    def __hash__(self) -> int:
        return hash(self.key)
