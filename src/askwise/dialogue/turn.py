"""What a chat gives back for each turn of the user."""

from dataclasses import dataclass, field
from datetime import datetime

from askwise.dialogue.acts import Act, Action, Meaning
from askwise.dialogue.agent_acts import AgentAct, Expected
from askwise.domain.option import Row


@dataclass(frozen=True)
class Result:
    task: str
    values: dict[str, str]  # the user's, by role. Those for which they gave no one value are left out.
    row: Row  # every column that is kept, with calendar dates
    row_number: int  # from 0, or -1 if the table no longer has the row
    reference: str | None = None  # from the ledger or the backend
    start: datetime | None = None  # in the domain's zone, if the row has a day
    notes: list[str] = field(default_factory=list)  # the user's remarks that no role holds, such as an allergy
    end: datetime | None = None  # if the task has a `duration` or a `stay`
    total: str | None = None  # the whole price, if the task has a `price`


@dataclass(frozen=True)
class Choice:
    label: str
    text: str  # what to send for it


@dataclass(frozen=True)
class Turn:
    """The agent's side of an exchange."""

    text: str
    heard: Act
    act: AgentAct | None  # the main one; None if the user was not understood
    reason: str
    result: Result | None = None
    done: bool = False
    action: Action | None = None  # the manager's
    acts: tuple[AgentAct, ...] = ()  # all of them, the prompt last
    expects: Expected = "anything"
    role: str | None = None  # of a `value` or a `check`
    rows: list[Row] = field(default_factory=list)  # those that it names, in order
    choices: list[Choice] = field(default_factory=list)  # answers to put on buttons
    booking: str | None = None  # the one that stands, in words
    meanings: list[Meaning] = field(default_factory=list)  # what the user's turn was understood as
    prompt_id: int = 0  # to give with the answer, so that a yes counts only for this prompt
