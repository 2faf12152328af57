"""One turn of the user, while the step deals with it."""

from typing import TypeVar

from askwise.dialogue.acts import Act
from askwise.dialogue.meanings import kinds_of
from askwise.dialogue.state import DialogueState

T = TypeVar("T")
_NO_PROMPT = Act("greeting")


class Hearing:
    __slots__ = ("act", "changed", "corrected", "dealt_with", "due", "kinds", "progress", "prompt", "state", "told")

    def __init__(self, state: DialogueState, act: Act) -> None:
        self.state, self.act, self.kinds = state, act, kinds_of(act)
        self.prompt = state.agent_act or _NO_PROMPT  # what the turn answers
        self.told: list[Act] = []  # what the agent has to tell in return
        self.due: Act | None = None  # and what it has to ask
        self.changed: list[str] = []  # the slots whose committed wish has changed
        self.corrected: list[str] = []  # and those of them in which one value has replaced another
        self.dealt_with = False  # if not, the prompt is put again
        self.progress = False  # if not, the turn counts as a miss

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

    def pass_over(self) -> None:
        """What the turn says has been dealt with, or is to be ignored, but for a wish to leave or to wait."""
        others = tuple(each for each in self.act.others if each.kind in ("bye", "wait", "silence"))
        self.hear_instead(Act("closing" if self.act.type == "closing" else "not_sure", others=others))

    def hear_instead(self, act: Act) -> None:
        self.act, self.kinds, self.prompt = act, kinds_of(act), _NO_PROMPT

    def advance(self) -> None:
        self.dealt_with = self.progress = True

    def ask(self, prompt: Act) -> None:
        """A turn asks one thing, so the first question that comes up stands."""
        self.due, self.dealt_with = self.due or prompt, True
