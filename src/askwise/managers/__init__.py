"""Managers choose the agent's next action."""

from collections.abc import Sequence
from typing import Protocol

from askwise.dialogue.acts import Action
from askwise.dialogue.state import DialogueState


class Manager(Protocol):
    """Keeps nothing per dialogue, so one serves any number of them."""

    def choose(self, states: Sequence[DialogueState]) -> list[Action]:
        """An action for each state. Dialogues come in batches, so that a network runs once for all of them."""
        ...
