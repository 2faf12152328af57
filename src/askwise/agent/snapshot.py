"""A chat as plain data."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter, ValidationError

from askwise.dialogue.migration import Data, upgraded_state
from askwise.dialogue.state import DialogueState, Line
from askwise.dialogue.step import Step
from askwise.domain.domain import Domain
from askwise.util.errors import AskwiseError
from askwise.util.validation import check_format, explain, upgraded

FORMAT = 2
_PLACE = "The chat's snapshot"


@dataclass
class Snapshot:
    state: DialogueState = field(default_factory=DialogueState)
    clock: datetime | None = None  # if the chat was given one
    checksum: int = 0  # of the rows that are on offer or booked
    recent: tuple[Line, ...] = ()  # for the understander

    def as_data(self) -> dict[str, Any]:
        return {"format": FORMAT, "state": {}, **_ADAPTER.dump_python(self, mode="json", exclude_defaults=True)}


_ADAPTER = TypeAdapter(Snapshot)


def read_snapshot(data: Mapping[str, Any], step: Step, has_callback: bool) -> Snapshot:
    check_format(data, FORMAT, _PLACE)
    try:
        saved = _ADAPTER.validate_python(upgraded(data, lambda old: _upgraded(old, step, has_callback), _PLACE))
    except ValidationError as error:
        raise explain(error, lambda _: _PLACE) from None
    if saved.checksum and saved.checksum != checksum(step.domain, saved.state):
        raise AskwiseError(
            f"{_PLACE} names rows that this table does not have. Restore it with the agent that made it."
        )
    return saved


def checksum(domain: Domain, state: DialogueState) -> int:
    """A state holds rows by their numbers, so in another table a yes would book what was never read back."""
    named = [(state.offer.task, row) for row in state.offer.rows] + ([state.booking[:2]] if state.booking else [])
    rows = [(domain.tasks[name], row) for name, row in named if name in domain.tasks]
    cells = [[task.value(row, slot) for slot in task.spoken] for task, row in rows if row < len(task.table)]
    return zlib.crc32(json.dumps(cells).encode()) if cells else 0


def _upgraded(snapshot: Data, step: Step, has_callback: bool) -> Data:
    """Format 1 called a row booked once it was named, though a task may only find, or a callback wait for a yes."""
    state = upgraded_state(snapshot["state"]) | {"misses": snapshot.get("misses", 0)}
    if made := snapshot.get("booked"):
        state["booking"] = [made["task"], made["row_number"], made["values"]]
    elif "booking" in state and (has_callback or not step.books(state["booking"][0])):
        task, row, values = state.pop("booking")
        state["offer"] = ["read_back" if has_callback else "found", task, [row]]
        if has_callback and not snapshot.get("done"):
            state["agent_act"] = {"type": "read_back", "inform": values, "row": row, "task": task}
    if snapshot.get("done") and state.get("agent_act", {}).get("type") != "closing":
        state["agent_act"] = {"type": "thanks"}
    return {"state": state}
