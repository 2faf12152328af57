"""What a capture needs from a language: which characters some words dictate, and whether they say yes or no."""

from typing import Literal, NamedTuple, Protocol

from askwise.domain.open_types import OpenType

Kind = Literal["whole", "continuation", "part", "correction"]


class Passage(NamedTuple):
    """The words of a text that dictate a value, with all the characters that are in hand after them."""

    characters: str
    kind: Kind
    start: int  # of the words in the text
    end: int


class Context(NamedTuple):
    """What the caller's next words may build on."""

    characters: str = ""  # in hand: the best so far, or the beginning of a value
    part: tuple[int, int] | None = None  # of them, that was asked for
    is_read_back: bool = False  # they have been
    is_refused: bool = False  # just now


class Dictation(Protocol):
    def read(self, text: str, type: OpenType, context: Context) -> Passage | None:
        """Finds the passage that dictates a value of this type, or a piece of one."""

    def answer_in(self, text: str) -> str | None:
        """Returns YES or NO, if the text says either."""
