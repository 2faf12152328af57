"""The words of a `.pomdp` file, each with its line."""

import re
from pathlib import Path

import numpy as np

from askwise.pomdp.model import MAX_REWARD
from askwise.util.arrays import Floats
from askwise.util.errors import AskwiseError

_TOKEN = re.compile(r"#[^\r\n]*|[:*]|[^\s:*#]+")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]", re.ASCII)


class Tokens:
    def __init__(self, text: str, path: Path) -> None:
        self._text, self.path = text, path
        self._matches = (match for match in _TOKEN.finditer(text) if match[0][0] != "#")
        self._following = next(self._matches, None)
        self.next = ""  # empty at the end of the file
        self.position = 0  # of `next`
        self.take()

    def take(self) -> str:
        taken, current = self.next, self._following
        self._following = next(self._matches, None)
        self.next, self.position = (current[0], current.start()) if current else ("", self.position)
        return taken

    def skip(self, word: str) -> bool:
        """Take the next word if it is this one, in any case."""
        found = self.next.lower() == word
        if found:
            self.take()
        return found

    def expect(self, word: str) -> None:
        if not self.skip(word):
            raise self.unexpected(f'"{word}"')

    def at_number(self) -> bool:
        return _NUMBER.fullmatch(self.next) is not None

    def at_statement(self) -> bool:
        """Whether a list of names ends here: at the end of the file, or at a keyword and its colon."""
        following = self._following[0].lower() if self._following else ""
        return (
            not self.next or following == ":" or (self.next.lower() == "start" and following in ("include", "exclude"))
        )

    def numbers(self, count: int | None, probabilities: bool = True) -> Floats:
        """Exactly `count` numbers, or if that is None as many as there are."""
        start, numbers = self.position, []
        while self.at_number():
            position, word = self.position, self.take()
            if word in "+-" and self.at_number() and self.next[0] not in "+-":
                word += self.take()
            low, high = (0, 1) if probabilities else (-MAX_REWARD, MAX_REWARD)
            if word in "+-" or not low <= float(word) <= high:
                raise self.error(f"{word} should be a number from {low:g} to {high:g}.", position)
            numbers.append(float(word))
        if count is not None and len(numbers) != count:
            if len(numbers) < count and not self.at_statement():
                raise self.unexpected("a number, with a point for decimals")
            raise self.error(f"there should be {count} number(s) here, not {len(numbers)}.", start)
        return np.array(numbers)

    def place(self, position: int | None = None) -> str:
        before = self._text[: self.position if position is None else position]
        return f"{self.path}:{len((before + '.').splitlines())}"

    def error(self, message: str, position: int | None = None) -> AskwiseError:
        return AskwiseError(f"{self.place(position)}: {message}")

    def unexpected(self, wanted: str) -> AskwiseError:
        return self.error(f"expected {wanted}, but found {repr(self.next[:40]) if self.next else 'the end'}.")
