"""Acts and sentences with their values taken out, which is all that the network sees of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Words = tuple[str, ...]  # a word may begin with the space before it


class Signature(NamedTuple):
    """An act without its values."""

    type: str
    slots: tuple[str, ...] = ()  # each is said through a placeholder, once for each time that it is here
    marks: tuple[str, ...] = ()  # the rest, such as a slot that is asked for

    @classmethod
    def of(cls, type: str, slots: Iterable[str] = (), marks: Iterable[str] = ()) -> "Signature":
        return cls(type, tuple(sorted(slots)), tuple(sorted(marks)))

    def features(self) -> list[str]:
        """The names of the ones in the act's vector. Repeats are numbered."""
        counts = Counter([f"type {self.type}", *map("slot {}".format, self.slots), *map("mark {}".format, self.marks)])
        return [f"{name} {n}" for name, count in counts.items() for n in range(count)]

    def slot_errors(self, words: Words) -> int:
        """How many placeholders a sentence lacks, or has too many."""
        wanted, said = Counter(self.slots), Counter(filter(None, map(slot_of, words)))
        return (wanted - said).total() + (said - wanted).total()


class Pair(NamedTuple):
    signature: Signature
    words: Words


def placeholder(slot: str, form: str = "value") -> str:
    """A slot's value may have several forms, such as "north" and "in the north"."""
    return f"{{{form} {slot}}}"


def slot_of(word: str) -> str | None:
    """The slot of a placeholder. No other word has a space inside it."""
    return word.strip().partition(" ")[2][:-1] or None


def delexicalise(words: Words, values: Iterable[tuple[str, Words]], slots: Sequence[str]) -> Words:
    """Puts each placeholder where its value first stands, the longest first, until each of the slots has one."""
    left = Counter(slots)
    for name, value in sorted(values, key=lambda each: -len("".join(each[1]))):
        wanted, plain = _plain(value), _plain(words)
        start = next((n for n in range(len(words)) if plain[n : n + len(wanted)] == wanted), None)
        if wanted and start is not None and left[slot := slot_of(name) or ""]:
            space = " " * words[start].startswith(" ")
            words = (*words[:start], space + name, *words[start + len(wanted) :])
            left[slot] -= 1
    return words


def _plain(words: Words) -> list[str]:
    return [word.strip().casefold() for word in words]
