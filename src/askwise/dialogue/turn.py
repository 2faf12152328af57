"""What a chat gives back for each turn of the user."""

from dataclasses import dataclass

from askwise.dialogue.acts import Act, Action


@dataclass(frozen=True)
class Result:
    task: str
    values: dict[str, str]  # the user's, by role. Those that they had no preference for are left out.
    row: dict[str, str | None]  # every column of the table
    row_number: int  # from 0


@dataclass(frozen=True)
class Turn:
    """The agent's side of an exchange."""

    text: str
    heard: Act
    act: Act | None  # None if the agent only helped the user along
    reason: str
    result: Result | None = None
    done: bool = False
    action: Action | None = None  # from which the act was filled
