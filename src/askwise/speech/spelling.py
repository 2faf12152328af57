"""Which of a recogniser's tokens can follow each other in a grammar's phrases.

Phrases are matched letter by letter, without case, spaces or punctuation, so every way to write one counts toward it.
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from text_to_num import alpha2digit

from askwise.domain.symbols import bare
from askwise.english.grammar import Grammar
from askwise.util.arrays import Ints


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, bare(text)))


class Tokens:
    def __init__(self, vocabulary: Mapping[str, int]) -> None:
        self.by_letters: dict[str, list[int]] = {}
        for token, number in sorted(vocabulary.items()):
            if not token.startswith("<") and letters(token):
                self.by_letters.setdefault(letters(token), []).append(number)
        self.beginnings = {each[:end] for each in self.by_letters for end in range(1, len(each) + 1)}
        self.marks = [vocabulary[each] for each in (*".,?!-':$\u2581", "...", "\u2581$") if each in vocabulary]


class Part:
    """One grammar, with each phrase in words and in figures."""

    def __init__(self, grammar: Grammar, tokens: Tokens) -> None:
        self._tokens, self._next = tokens, dict[str, dict[str, None]]()
        self.texts: dict[str, dict[str, None]] = {}  # by a phrase's letters. Two values may be written alike.
        self.forms: dict[str, list[str]] = {}  # by text
        for phrase, text in grammar.items():
            for form in dict.fromkeys([phrase, alpha2digit(phrase, "en", 0)]):
                if (spelled := letters(form)) or not phrase:
                    self.texts.setdefault(spelled, {})[text] = None
                    self.forms.setdefault(text, []).append(form)
                for end, letter in enumerate(spelled):
                    self._next.setdefault(spelled[:end], {})[letter] = None
        self.moves = lru_cache(20_000)(self._moves)

    def _moves(self, spelled: str) -> tuple[Ints, list[str]]:
        """The tokens that go on from these letters, and the letters of each."""
        numbers, pieces, waiting = list[int](), list[str](), [""]
        while waiting:
            piece = waiting.pop()
            numbers += (found := self._tokens.by_letters.get(piece, []))
            pieces += [piece] * len(found)
            longer = (piece + letter for letter in self._next.get(spelled + piece, ()))
            waiting += filter(self._tokens.beginnings.__contains__, longer)
        return np.array(numbers, np.int64), pieces
