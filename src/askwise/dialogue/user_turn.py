"""One turn of the user, while the step deals with it."""

from typing import TypeVar

from askwise.dialogue.acts import Act
from askwise.dialogue.agent_acts import NO_PROMPT, AgentAct
from askwise.dialogue.meanings import kinds_of, likely
from askwise.dialogue.state import DialogueState
from askwise.dialogue.world import Facts, Request

T = TypeVar("T")
_ASIDES = frozenset(("faq", "question", "robot", "human"))


class UserTurn:
    __slots__ = (
        "act", "asides", "changed", "corrected", "dealt_with", "due", "facts", "kinds", "notes", "progress", "prompt",
        "request", "state", "task", "told",
    )  # fmt: skip

    def __init__(self, state: DialogueState, act: Act, facts: Facts) -> None:
        self.state, self.facts = state, facts
        self.act, self.kinds = act, kinds_of(act)  # the turn's meanings: values by slot, and the others by kind
        # These are answered whatever becomes of the rest:
        self.asides = [] if _ASIDES.isdisjoint(self.kinds) else likely(act, *_ASIDES)
        self.notes = likely(act, "note") if "note" in self.kinds else []
        self.prompt: AgentAct = state.agent_act or NO_PROMPT  # what the turn answers
        self.task: str | None = None  # that the turn says it is about, if the domain has several
        self.told: list[AgentAct] = []  # what the agent has to tell in return
        self.due: AgentAct | None = None  # and what it has to ask
        self.request: Request | None = None  # what the step's caller has to do and report, before the turn is over
        self.changed: list[str] = []  # the slots whose committed wish has changed
        self.corrected: list[str] = []  # and those of them in which one value has replaced another
        self.dealt_with = False  # if not, the prompt is put again
        self.progress = False  # if not, the turn counts as a miss

    @classmethod
    def silent(cls, state: DialogueState) -> "UserTurn":
        """A turn without meanings, for changing wishes while it is the agent that speaks."""
        return cls(state, Act("not_sure"), Facts(state.now, state.vacancies))

    @property
    def yes(self) -> bool:
        return self.act.type == "confirm_answer"

    @property
    def no(self) -> bool:
        return self.act.type == "deny"

    def choice(self, items: tuple[T, ...], kind: str = "choose") -> T | None:
        """The item at the position that a meaning of this kind gives, which counts from 1, or is -1 for the last."""
        positions = {str(n): item for n, item in enumerate(items, 1)} | ({"-1": items[-1]} if items else {})
        return positions.get(self.kinds[kind].value or "") if kind in self.kinds else None

    def ignore_the_rest(self) -> None:
        """What the turn says has been dealt with, or is to be ignored, but for a wish to leave or to wait."""
        others = tuple(each for each in self.act.others if each.kind in ("bye", "wait", "silence"))
        self.hear_instead(Act("closing" if self.act.type == "closing" else "not_sure", others=others))

    def hear_instead(self, act: Act) -> None:
        """Go on with this act, as one that answers no prompt."""
        self.act, self.kinds, self.prompt = act, kinds_of(act), NO_PROMPT

    def advance(self) -> None:
        """The turn has moved the task on, so it is no miss, and the next prompt is chosen anew."""
        self.dealt_with = self.progress = True

    def tell(self, *acts: AgentAct) -> None:
        self.told += acts

    def tell_aside(self, act: AgentAct) -> None:
        """Answer a side remark. It is no miss, and the prompt is put again."""
        self.tell(act)
        self.progress = True

    def ask(self, prompt: AgentAct) -> None:
        """A turn asks one thing, so the first question that comes up stands."""
        self.due, self.dealt_with = self.due or prompt, True
