"""A chat as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter, ValidationError

from askwise.agent.relocation import NamedRow, named_rows
from askwise.dialogue.state import DialogueState, Line
from askwise.dialogue.step import Step
from askwise.upgrades.format_1 import Data, upgraded_state
from askwise.util.errors import AskwiseError
from askwise.util.validation import check_format, explain, upgraded

FORMAT = 2
_PLACE = "The chat's snapshot"


@dataclass
class Snapshot:
    state: DialogueState = field(default_factory=DialogueState)
    clock: datetime | None = None  # if the chat was given one
    table: str = ""  # the hash of the data that the state's row numbers are of
    rows: list[NamedRow] = field(default_factory=list)  # those rows
    id: str = ""  # from which a backend's idempotency keys are made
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
    state, domain = saved.state, step.domain
    try:
        if not saved.table:  # it is from before tables could change
            saved.table, saved.rows = domain.data_hash, named_rows(domain, state)
        if state.booking and not state.booking.cells:
            state.booking = state.booking._replace(cells=domain.tasks[state.booking.task].whole_row(state.booking.row))
        if any(each.task not in domain.tasks for each in saved.rows) or (
            state.booking and state.booking.task not in domain.tasks
        ):
            raise LookupError
    except LookupError:
        raise AskwiseError(f"{_PLACE} names rows that this agent never had. Restore it with its own agent.") from None
    return saved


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
