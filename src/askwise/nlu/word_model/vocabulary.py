"""How nearly a recogniser's texts name each value of a concept, by spelling and by sound."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from jellyfish import metaphone
from rapidfuzz import fuzz, process

from askwise.confirm.observation_model import NO_PREFERENCE
from askwise.domain.symbols import fold, plain_words
from askwise.english.numerals import spelled_out
from askwise.util.arrays import Flags, Floats, Ints

MAX_WORDS, MAX_SPAN = 40, 8  # that are read of one text, and that are compared with a value at once
_INDIFFERENCE = "any", "anything", "anywhere", "whatever", "either", "dont care", "dont mind", "doesnt matter"
_INDIFFERENCE_TOO = "do not care", "do not mind", "does not matter", "no preference"
_REFUSALS = {"not", "dont", "never", "except", "without", "than"}
REFUSAL_REACH = 5  # words, within which the refused value ends
_WITHIN_A_NUMBER = re.compile(
    r"\b((?:twen|thir|for|fif|six|seven|eigh|nine)ty(?= (?:one|two|three|four|five|six|seven|eight|nine|first|second"
    r"|third|fourth|fifth|sixth|seventh|eighth|ninth)\b)|\w+(?= (?:hundred|thousand)\b)) "
)
_FLAGS = {"yes": ("yeah", "yep"), "no": ("nope",)}

Synonyms = Mapping[str, Mapping[str, str]]  # by folded concept: phrase to value
_sound = lru_cache(20_000)(metaphone)


def spoken_words(text: str) -> list[str]:
    """A number such as "twenty four" is one word, so that it does not name four."""
    return _WITHIN_A_NUMBER.sub(r"\1", " ".join(plain_words(spelled_out(text)))).split()[:MAX_WORDS]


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
        self.flags = {self.places[each] for each in _FLAGS if each in self.places}
        phrases = [[value, *_FLAGS.get(fold(value), ())] for value in values]
        if self.indifferent is not None:
            phrases[self.indifferent] = [*_INDIFFERENCE, *_INDIFFERENCE_TOO, values[self.indifferent]]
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
        for start in (at + 1 for at in range(len(words)) if named and _refuses(words, at)):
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


def _refuses(words: Sequence[str], at: int) -> bool:
    is_exception = words[at] == "but" and at > 0 and words[at - 1].startswith(("any", "every", "all"))
    is_indifference = not {"care", "mind", "matter", "know", "sure"}.isdisjoint(words[at + 1 : at + 2])
    return is_exception or (words[at] in _REFUSALS and not is_indifference)


def _outermost(names: list[tuple[int, int, set[int]]]) -> set[int]:
    """Whoever says "north indian" has not named "indian"."""
    return {
        place
        for start, end, places in names
        if not any(first <= start and end <= last and last - first > end - start for first, last, _ in names)
        for place in places
    }
