"""A chat as plain data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter, ValidationError

from askwise.dialogue.state import DialogueState, Line
from askwise.domain.domain import Domain
from askwise.upgrades.dialogues import give_state_options, upgraded_snapshot
from askwise.util.errors import AskwiseError
from askwise.util.validation import check_format, explain

FORMAT = 3
_PLACE = "The chat's snapshot"


@dataclass
class Snapshot:
    state: DialogueState = field(default_factory=DialogueState)
    clock: datetime | None = None  # if the chat was given one
    table: str = ""  # the hash of the rows that it last saw, by which a backend's are reused
    id: str = ""  # from which a backend's idempotency keys are made
    recent: tuple[Line, ...] = ()  # for the understander

    def as_data(self) -> dict[str, Any]:
        return {"format": FORMAT, "state": {}, **_ADAPTER.dump_python(self, mode="json", exclude_defaults=True)}


_ADAPTER = TypeAdapter(Snapshot)


def read_snapshot(
    data: Mapping[str, Any], domain: Domain, now: datetime, books: Callable[[str], bool], has_function: bool = False
) -> Snapshot:
    """The other arguments fill in what a snapshot may not say.

    They are the time of its last turn, whether a task books in this chat, and whether a builder's function does that.
    """
    check_format(data, FORMAT, _PLACE)
    try:
        saved = _ADAPTER.validate_python(upgraded_snapshot(data, books, has_function, now, _PLACE))
    except ValidationError as error:
        raise explain(error, lambda _: _PLACE) from None
    state = saved.state
    frames = [frame for frame in (*state.frames, state.called_off) if frame]
    tasks = {option.task for frame in frames for option in (*frame.offer.rows, *frame.offer.passed)}
    tasks |= {frame.booking.task for frame in state.frames if frame.booking}
    if not give_state_options(state, data, domain) or not tasks <= domain.tasks.keys():
        raise AskwiseError(f"{_PLACE} names rows that this agent never had. Restore it with its own agent.")
    return saved
