"""All that the agent knows of one dialogue."""

from dataclasses import dataclass, field

from askwise.confirm import Decision, Observation
from askwise.dialogue.acts import Act


@dataclass(slots=True)
class DialogueState:
    """Plain data that can be stored and restored. It never holds the user's goal."""

    known: dict[str, str] = field(default_factory=dict)  # committed values; table look-ups read only these
    told: dict[str, str] = field(default_factory=dict)  # what the agent has informed
    wanted: list[str] = field(default_factory=list)  # slots that the user has requested and not yet heard
    asked: dict[str, int] = field(default_factory=dict)  # how often the agent has asked or verified each role
    booked: bool = False  # the agent has tried to book, and the user has changed nothing since
    booked_with: dict[str, str] = field(default_factory=dict)  # what was known then
    booking: Act | None = None  # the latest one
    verdicts: list[bool] = field(default_factory=list)  # for each booking, whether the user let it pass
    complaints: int = 0  # 1 once the user has refused a booking or an answer, and 1 more each time the agent asks why
    strain: int = 0  # how often the user has had to repeat something, or to say no to a verify
    offered: list[str] = field(default_factory=list)  # roles that the agent has reopened after an empty result
    invalid: dict[str, str] = field(default_factory=dict)  # values that roles cannot take, until the agent says so
    refused: list[tuple[str, str]] = field(default_factory=list)  # roles and values that the user does not want
    passed: list[tuple[str, int]] = field(default_factory=list)  # tasks and rows that are no longer on offer
    user_act: Act | None = None
    agent_act: Act | None = None
    turns: int = 0  # acts so far, of both speakers

    # Only where concept policies confirm values before they are committed:
    evidence: dict[str, list[Observation]] = field(default_factory=dict)  # by role; its belief follows from this
    held: dict[str, list[list[Observation]]] = field(default_factory=dict)  # by concept, for its next roles
    active: str | None = None  # the role being settled
    decision: Decision | None = None  # what its policy wants to do next
    doubts: dict[str, Decision] = field(default_factory=dict)  # the same by role, if the manager picks among them

    def needs(self, role: str, optional: bool) -> bool:
        """Whether a role has yet to be settled. An optional one that the user asks about is not theirs to settle."""
        if role in self.known:
            return False
        return not optional or bool(self.evidence.get(role)) or not (role in self.wanted or role in self.told)
