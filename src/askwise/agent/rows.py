"""Where a chat's rows come from: the agent's own table, a file that is being edited, or a backend."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, Protocol

from askwise.booking.backend import Backend, Unreachable
from askwise.booking.keeper import log
from askwise.dialogue.acts import Act
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.wishes import Wish
from askwise.util.errors import AskwiseError

if TYPE_CHECKING:
    from askwise.agent import Agent


class LiveTable(Protocol):
    @property
    def agent(self) -> "Agent":
        """The one over the rows that were read last."""

    def current(self) -> "Agent": ...


class Fetched(NamedTuple):
    agent: "Agent"  # over the rows
    has_rows: bool = True  # false if the backend has failed, so that these are the rows from before
    is_partial: bool = False  # the backend has more, so new wishes need a new search


class RowSource(NamedTuple):
    trained: "Agent"
    backend: Backend | None = None
    table: LiveTable | None = None

    def latest(self, data_hash: str) -> "Agent":
        """The agent over the backend's rows with this hash, or else over the latest table. Nobody is asked."""
        return self.trained.live.kept(data_hash) or (self.table.agent if self.table else self.trained)

    def fetch(self, data_hash: str, state: DialogueState, deadline: float, heard: Act | None = None) -> Fetched:
        """The rows as they are now. `data_hash` is that of the last turn's, which will do for a name or a yes."""
        if self.backend:
            if (kept := self.trained.live.kept(data_hash)) and not heard and not _is_about_rows(kept.domain, state):
                return Fetched(kept)
            try:
                if found := self._search(self.backend, state, heard, deadline):
                    return found
            except Unreachable as fault:
                log.warning("The backend failed: %s.", fault)
                return Fetched(self.latest(data_hash), has_rows=False)
        return Fetched(self.table.current() if self.table else self.trained)

    def _search(self, backend: Backend, state: DialogueState, heard: Act | None, deadline: float) -> Fetched | None:
        """It asks for all the rows, which the nearest are among. Only if they are too many does it give the wishes."""
        rows, is_partial = {}, False
        for name, task in self.trained.domain.tasks.items():
            if (found := backend.search(name, {}, deadline)) is None:
                return None
            rows[name], wishes = found.rows, _wishes(self.trained.domain, task.spoken, state, heard)
            is_partial |= not found.is_whole
            if not found.is_whole and wishes and (narrowed := backend.search(name, wishes, deadline)):
                rows[name] = narrowed.rows or found.rows
        try:
            return Fetched(self.trained.live.over_rows(rows), is_partial=is_partial)
        except AskwiseError:
            raise Unreachable("the rows lack a column that the domain uses, or have no value in one") from None


def _is_about_rows(domain: Domain, state: DialogueState) -> bool:
    """Whether the answer to the last prompt is likely to need the rows."""
    prompt = state.agent_act
    if prompt is None or prompt.type in ("offer", "ask_more", "ask_change"):
        return state.unsettled is None
    return prompt.role in domain.searched and not state.lookup


def _wishes(domain: Domain, columns: Mapping[str, str], state: DialogueState, heard: Act | None) -> dict[str, Wish]:
    wishes = {slot: role.wish for slot, role in state.roles.items() if role.wish.value}
    wishes |= (
        {slot: domain.resolved(slot, heard.wish(slot), state.now.date()) for slot in heard.inform} if heard else {}
    )
    return {columns[slot]: wish for slot, wish in wishes.items() if slot in columns}
