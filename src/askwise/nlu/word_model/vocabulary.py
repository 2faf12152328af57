"""How nearly a recogniser's texts name each value of a concept, by spelling and by sound."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from jellyfish import metaphone
from rapidfuzz import fuzz, process

from askwise.confirm.observation_model import NO_PREFERENCE
from askwise.domain.symbols import fold
from askwise.english.answers import BARE
from askwise.english.naming import INDIFFERENCE, refuses, spoken_words
from askwise.util.arrays import Flags, Floats, Ints

MAX_SPAN = 8  # words, that are compared with a value at once
REFUSAL_REACH = 5  # words, within which the refused value ends

Synonyms = Mapping[str, Mapping[str, str]]  # by folded concept: phrase to value
_sound = lru_cache(20_000)(metaphone)


class Spans(NamedTuple):
    """The distinct runs of words in some texts, against every phrase of a vocabulary. Likeness is from 0 to 100."""

    is_in: Flags  # [texts, spans]
    spelling: Ints  # [spans, phrases]
    sound: Ints
    named: list[set[int]]  # for each text, the values that it names exactly


class Vocabulary:
    """A value has one or more phrases: itself, and its synonyms."""

    def __init__(self, values: Sequence[str], synonyms: Mapping[str, str] | None = None) -> None:
        self.values, self.places = values, {fold(value): place for place, value in enumerate(values)}
        self.indifferent = next((self.places[each] for each in NO_PREFERENCE if each in self.places), None)
        self.flags = {self.places[each] for each in BARE if each in self.places}
        phrases = [[value, *BARE.get(fold(value), ())] for value in values]
        if self.indifferent is not None:
            phrases[self.indifferent] = [*INDIFFERENCE, values[self.indifferent]]
        for phrase, value in (synonyms or {}).items():
            if fold(value) in self.places:
                phrases[self.places[fold(value)]].append(phrase)
        worded = [[*dict.fromkeys(tuple(spoken_words(each)) for each in own)] for own in phrases]
        self._starts = np.cumsum([0, *map(len, worded)])  # of each value's phrases
        every = [words for own in worded for words in own]
        self._letters = ["".join(words) for words in every]
        self._sounds = ["".join(map(_sound, words)) or "".join(words) for words in every]
        self._longest = min(max(map(len, every), default=0) + 1, MAX_SPAN)
        self._by_letters: dict[str, set[int]] = {}
        for place, own in enumerate(worded):
            for words in own:
                self._by_letters.setdefault("".join(words), set()).add(place)
        self.lengths = np.array([len("".join(own[0])) for own in worded])

    def spans(self, texts: Sequence[Sequence[str]]) -> Spans:
        found: dict[tuple[str, str], int] = {}  # by letters and sound
        holders, held, named = [], [], []
        for number, words in enumerate(texts):
            sounds, names = [_sound(word) for word in words], list[tuple[int, int, set[int]]]()
            for start in range(len(words)):
                for end in range(start + 1, min(start + self._longest, len(words)) + 1):
                    letters = "".join(words[start:end])
                    holders.append(number)
                    held.append(found.setdefault((letters, "".join(sounds[start:end]) or letters), len(found)))
                    if letters in self._by_letters:
                        names.append((start, end, self._by_letters[letters]))
            named.append(_outermost(names))
        is_in = np.zeros((len(texts), len(found)), bool)
        is_in[holders, held] = True
        spelling, sound = (
            process.cdist([key[side] for key in found], phrases, scorer=fuzz.ratio, dtype=np.uint8)
            for side, phrases in enumerate((self._letters, self._sounds))
        )
        return Spans(is_in, spelling, sound, named)

    def refused(self, words: Sequence[str], named: set[int]) -> set[int]:
        """Of the values that a text names, the first after each word such as "not"."""
        found: set[int] = set()
        for start in (at + 1 for at in range(len(words)) if named and refuses(words, at)):
            after = self.spans([words[start:end] for end in range(start + 1, start + REFUSAL_REACH + 1)]).named
            found |= next(filter(None, (each & named for each in after)), set())
        return found - {self.indifferent}

    def nearest(self, spans: Spans) -> Floats:
        """For each value, how like it the likest span is, from 0 to 1."""
        both = (spans.spelling + spans.sound).max(axis=0, initial=0)
        return np.maximum.reduceat(both, self._starts[:-1]) / 200

    def likeness(self, spans: Spans, places: Sequence[int]) -> Floats:
        """[spelling, sound or their mean, texts, these values], from 0 to 1."""
        phrases = [np.arange(self._starts[place], self._starts[place + 1]) for place in places]
        columns, starts = np.concatenate(phrases), np.cumsum([0, *map(len, phrases[:-1])])
        spelling, sound = spans.spelling[:, columns], spans.sound[:, columns]
        each = np.stack([2 * spelling, 2 * sound, spelling + sound])[:, None] * spans.is_in[:, :, None]
        return np.maximum.reduceat(each.max(axis=2, initial=0), starts, axis=2) / 200


def _outermost(names: list[tuple[int, int, set[int]]]) -> set[int]:
    """Whoever says "north indian" has not named "indian"."""
    return {
        place
        for start, end, places in names
        if not any(first <= start and end <= last and last - first > end - start for first, last, _ in names)
        for place in places
    }
