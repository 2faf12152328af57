"""How an agent doubts what it hears."""

from dataclasses import dataclass

from askwise.dialogue.confirmation import Policies
from askwise.nlu.word_model import WordModel


@dataclass(frozen=True)
class Confirmation(Policies):
    words: WordModel | None = None  # if the policies were fitted to the readings of one
