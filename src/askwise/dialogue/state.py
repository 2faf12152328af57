"""All that the agent knows of one dialogue."""

from dataclasses import dataclass, field

from askwise.dialogue.acts import Act


@dataclass(slots=True)
class DialogueState:
    """Plain data that can be stored and restored. It never holds the user's goal."""

    known: dict[str, str] = field(default_factory=dict)  # committed values; table look-ups read only these
    told: dict[str, str] = field(default_factory=dict)  # what the agent has informed
    wanted: list[str] = field(default_factory=list)  # slots that the user has requested and not yet heard
    asked: dict[str, int] = field(default_factory=dict)  # how often the agent has requested each role
    booked: bool = False  # the agent has tried to book, and the user has changed nothing since
    user_act: Act | None = None
    agent_act: Act | None = None
    turns: int = 0  # acts so far, of both speakers
