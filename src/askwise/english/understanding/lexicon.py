"""Finds where a sentence mentions a domain's values. Which role each is for is decided later."""

from collections.abc import Container, Iterable, Iterator
from enum import IntEnum
from itertools import accumulate, takewhile
from typing import NamedTuple

from rapidfuzz import fuzz, process

from askwise.english.understanding.slips import Speller
from askwise.english.words import ENGLISH, FILLERS, NUMBER, PAUSES, is_english, is_rare, listed, stem, words

MAX_WORDS = 16  # in a value that can be recognised
MAX_ALIKE = 500  # values. Words that more of them share name none.
_BEGINNING = 4  # letters, by which most runs of words are known to be no value
_VERY_COMMON = 200e-6  # a value that is such a short word, as `in` is, needs emphasis
INEXACT = 0.85  # the confidence in a value that was misspelt, inflected or shortened


class Needs(IntEnum):
    """What it takes to believe a reading."""

    NOTHING = 0
    CONTEXT = 1  # a cue or a prompt: the words could be there by chance
    EMPHASIS = 2  # a cue beside it, or a prompt and no other words: `no`, `or`, `a`


class Reading(NamedTuple):
    concept: str
    values: tuple[str, ...]  # none if the concept lacks what was said, several if it is not clear which is meant
    confidence: float = 1
    needs: Needs = Needs.NOTHING
    doubtful: bool = False  # even one value is only a guess, to be put to the user
    any_of: bool = False  # several values are all meant, as every Friday is by "Fridays"
    other: str | None = None  # what was said, as a point of the concept's scale, if it is none of its values
    is_far: bool = False  # and that is far from all of them
    ends: tuple[str, str] | None = None  # of the range that was named, as by "in the evening"
    later: tuple[str, ...] = ()  # the values on that weekday of other weeks, where a bare weekday was said

    def is_clear(self, supported: bool) -> bool:
        """Part of a name is enough where a cue or a prompt supports it."""
        return len(self.values) == 1 and (not self.doubtful or (supported and self.confidence < 1))


class Mention(NamedTuple):
    start: int
    end: int
    readings: list[Reading]
    number: bool = False
    moment: bool = False  # a date or a time


class _Entry(NamedTuple):
    concept: str
    value: str
    words: tuple[str, ...]
    stems: int  # how many different ones its words of substance have


class Lexicon:
    """`reserved` are the stems that mean something else in the domain. A strict one is for the names of rows."""

    def __init__(self, forms: Iterable[tuple[str, str, str]], reserved: Container[str], strict: bool = False) -> None:
        """Each of the `forms` is a concept, a value, and a way to write it."""
        self._reserved, self._strict = reserved, strict
        self._by_key: dict[str, list[_Entry]] = {}  # by their words run together
        self.forms: dict[tuple[str, str], list[str]] = {}  # by concept and value
        self._by_stem: dict[str, set[_Entry]] = {}
        for concept, value, form in forms:
            self._add(concept, value, words(form))
        for head, others in () if strict else ENGLISH["values"].items():
            for entry in self._by_key.get("".join(word for word in words(head) if word not in PAUSES), [])[:]:
                for other in listed(others):
                    if "".join(other) not in self._by_key:
                        self._add(entry.concept, entry.value, list(other), loosely=len(other) == 1)
        self.speller = Speller(
            {word: None for each in self._by_key.values() for word in each[0].words if word.isalpha()}
        )
        self._beginnings = {key[:length] for key in self._by_key for length in range(1, _BEGINNING + 1)}

    def _add(self, concept: str, value: str, form: list[str], loosely: bool = True) -> None:
        plain = tuple(word for word in form if word not in PAUSES)
        stems = {stem(word) for word in plain if word not in FILLERS}
        entry = _Entry(concept, value, plain, len(stems))
        if not self._strict:
            self.forms.setdefault((concept, value), []).append(" ".join(plain))
        for key in dict.fromkeys(("".join(plain), "".join(form).rstrip(".?!;,"))):
            if key:
                self._by_key.setdefault(key, []).append(entry)
        for each in stems if loosely else ():
            self._by_stem.setdefault(each, set()).add(entry)

    def knows(self, word: str) -> bool:
        return word in self._by_key or stem(word) in self._by_stem

    def find(
        self, sentence: list[str], start: int, slips: Container[str], capitals: Container[str] = ()
    ) -> Mention | None:
        """The longest mention that starts at a word. Only the `slips` may be mistyped.

        A value with a reserved word after it, as in "a Paris hotel", is not taken for part of a longer name.
        """
        exact, loose = self._exact(sentence, start, capitals), self._loose(sentence, start, slips, capitals)
        if exact and loose and all(stem(word) in self._reserved for word in sentence[exact.end : loose.end]):
            return exact
        return loose or exact

    def _exact(self, sentence: list[str], start: int, capitals: Container[str]) -> Mention | None:
        keys = accumulate(sentence[start : start + MAX_WORDS])
        for length, key in reversed([*enumerate(takewhile(lambda key: key[:_BEGINNING] in self._beginnings, keys), 1)]):
            said = sentence[start : (end := start + length)]
            if entries := self._by_key.get(key):
                plain = tuple(word for word in said if word not in PAUSES)
                # Spaces may differ, but `a la` is not Ala and `1 2` is not 12.
                if entries := [each for each in entries if each.words == plain or len(key) >= 5]:
                    if all(word in FILLERS for word in said) or (
                        len(key) <= 2 and key.isalpha() and not is_rare(key, _VERY_COMMON)
                    ):
                        needs = Needs.EMPHASIS
                    elif NUMBER.fullmatch(key) and len(key) < 4:
                        return None  # left to the reader of numbers, which also knows of those that are no value
                    else:
                        chance = self._strict and len(said) == 1 and not (is_rare(key) or key in capitals)
                        needs = Needs.CONTEXT if chance else Needs.NOTHING
                    return Mention(start, end, [Reading(*each, needs=needs) for each in _by_concept(entries)])
        return None

    def _loose(
        self, sentence: list[str], start: int, slips: Container[str], capitals: Container[str]
    ) -> Mention | None:
        """A run of words that one value has, in any order and form, and perhaps not all of that value's."""
        sets: list[set[_Entry]] = []  # what they have in common is what may be meant
        said, end = list[str](), start
        for at in range(start, min(len(sentence), start + MAX_WORDS)):
            word = sentence[at]
            if word in PAUSES or (word in FILLERS and (not said or word not in ("the", "of", "at", "and", "on"))):
                break
            if word in FILLERS:
                continue
            known = self.speller.nearest(word) if word in slips and stem(word) not in self._by_stem else [word]
            having = [self._by_stem.get(stem(each), set()) for each in known]
            own = having[0] if len(having) == 1 else set().union(*having)
            if not own or word in said or not (narrowed := _narrowed([*sets, own])):
                break
            sets, end = narrowed, at + 1
            said.append(word)
        telling = [word for word in said if stem(word) not in self._reserved and not word[0].isdigit()]
        if not telling or len(entries := sets[0]) > MAX_ALIKE:
            return None
        rare, invented = any(is_rare(word) or word in capitals for word in telling), not all(map(is_english, telling))
        whole = [
            entry for entry in entries if entry.stems == len(said) and (rare or len(said) > 1 or len(entry.words) == 1)
        ]
        if len(said) == 1 and not invented and stem(said[0]) not in self._by_stem:  # Trenton is not Trento, but may be
            return (
                Mention(start, end, [Reading(*each, doubtful=True) for each in _by_concept(whole)])
                if whole and not self._strict
                else None
            )
        if whole and (rare or not self._strict):
            return Mention(start, end, [Reading(*each, INEXACT) for each in _by_concept(whole)])
        if self._strict and not (rare and len(entries) <= 3):
            return None
        is_as_spelt = all(stem(word) in self._by_stem for word in said)
        sure = (invented and is_as_spelt) or (len(said) > 1 and 2 * len(said) >= min(each.stems for each in entries))
        needs = Needs.NOTHING if sure or rare else Needs.CONTEXT
        return Mention(start, end, [Reading(*each, INEXACT, needs, not sure) for each in _by_concept(entries)])

    def fuller(self, concept: str, value: str, stems: set[str]) -> str | None:
        """A value with all of another's words and more, which are among the `stems`: "latte, iced" is "Iced Latte"."""
        own = {stem(word) for word in words(value) if word not in FILLERS}
        sets = _narrowed([self._by_stem.get(each, set()) for each in own]) if own else []
        entries = sets[0] if sets and len(sets[0]) <= MAX_ALIKE else set()
        fitting = [
            entry
            for entry in entries
            if entry.concept == concept and entry.stems > len(own) and stems >= {*map(stem, {*entry.words} - FILLERS)}
        ]
        return max(fitting, key=lambda entry: (entry.stems, entry.value)).value if fitting else None

    def guesses(self, text: str, concept: str) -> tuple[str, ...]:
        """The concept's values that look most like a text, if any does."""
        found = process.extract(text, self._by_key.keys(), scorer=fuzz.ratio, score_cutoff=75, limit=20)
        return tuple({e.value: None for key, *_ in found for e in self._by_key[key] if e.concept == concept})


def _narrowed(sets: list[set[_Entry]]) -> list[set[_Entry]]:
    """The one set of what they share, or none if that is nothing. While all are large, that is not worked out."""
    smallest, *others = sorted(sets, key=len)
    if len(smallest) > MAX_ALIKE:
        return sets
    return [shared] if (shared := smallest.intersection(*others)) else []


def _by_concept(entries: Iterable[_Entry]) -> Iterator[tuple[str, tuple[str, ...]]]:
    values: dict[str, dict[str, None]] = {}
    for entry in sorted(entries, key=lambda entry: entry[:2]):
        values.setdefault(entry.concept, {})[entry.value] = None
    return ((concept, tuple(each)) for concept, each in values.items())
