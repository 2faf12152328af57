"""Text to meanings."""

from typing import Protocol

from askwise.dialogue.acts import Meaning
from askwise.dialogue.state import DialogueState


class Understander(Protocol):
    """Keeps nothing per dialogue, so one serves any number of them."""

    def understand(self, text: str, state: DialogueState) -> list[Meaning]:
        """All that the text says, and nothing if it is out of scope. Several values for a slot are an n-best list."""
        ...
