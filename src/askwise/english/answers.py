"""The one reader of yes and no. Its words are in answers.yaml."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from askwise.domain.symbols import NO, YES, plain_words

ANSWERS: dict[str, Any] = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.BaseLoader)
ANSWER_WORDS = {YES: "yes", NO: "no"}
BARE: dict[str, list[str]] = {word: forms.split(", ") for word, forms in ANSWERS["bare"].items()}
ACKNOWLEDGING: list[str] = ANSWERS["acknowledging"].split(", ")
SHORT = 50  # characters. Callers give the same short answers, so those are remembered.
_PHRASES = ANSWERS["phrases"]
_BESIDE, _OTHER = "beside", "other"  # what a phrase is, if it is no answer


def _entries(*lists: str) -> list[str]:
    return [entry for each in lists for entry in each.split(", ")]


def _single_words(*lists: str) -> frozenset[str]:
    """Leaves out the shortest, which are more often letters or names."""
    return frozenset(entry for entry in _entries(*lists) if " " not in entry and len(entry) > 2)


YES_WORDS = _single_words(_PHRASES["yes"], _PHRASES["yes alone"]).union(ACKNOWLEDGING)
NO_WORDS = _single_words(_PHRASES["no"], ANSWERS["denying"]).union(BARE["no"])
OK_WORDS = _single_words(_PHRASES["ok"])
_MEANINGS = {
    tuple(entry.split()): meaning
    for meaning, entries in {
        _BESIDE: _entries(ANSWERS["beside"], ANSWERS["harmless"]),
        YES: _entries(_PHRASES["yes"], _PHRASES["ok"], ANSWERS["recognising"]),
        NO: _entries(_PHRASES["no"], ANSWERS["denying"]),
    }.items()
    for entry in entries
}
_MEANINGS |= {(word,): YES for word in YES_WORDS}
_ALONE = dict.fromkeys(_entries(_PHRASES["yes alone"]), YES) | dict.fromkeys(_entries(_PHRASES["no alone"]), NO)
_LONGEST = max(map(len, _MEANINGS))
_UNSURE = re.compile(rf"\b(?:{'|'.join(_entries(ANSWERS['unsure']))})\b.*")  # with all that follows
_BARE_FIRST = re.compile(rf"(?i)^(?:{'|'.join(BARE['yes'] + BARE['no'])})[,.] *")


def answer_in(text: str) -> str | None:
    """Returns NO if a text has a denial anywhere, and YES only if it has nothing but agreement."""
    meanings = _meanings(text)
    if NO in meanings:
        return NO
    return YES if YES in meanings and _OTHER not in meanings else None


def whole_answer(text: str) -> str | None:
    """Returns the answer only if the text says nothing else. "No Frills" has a no in it, but is not one."""
    return None if _OTHER in _meanings(text) else answer_in(text)


def is_bare_answer(text: str) -> bool:
    """Whether the text is one word that can mean nothing but yes or no."""
    return " ".join(plain_words(text)) in (*BARE["yes"], *BARE["no"]) and whole_answer(text) is not None


def after_answer(text: str) -> str:
    """Drops the answer that a text begins with, as in "No, Thai"."""
    return _BARE_FIRST.sub("", text)


def _meanings(text: str) -> frozenset[str]:
    return _remembered(text) if len(text) <= SHORT else _read(text)


def _read(text: str) -> frozenset[str]:
    if text in ANSWER_WORDS:
        return frozenset([text])
    said = " ".join(plain_words(text))
    meanings = {_ALONE[said]} if said in _ALONE else {*_phrases(_UNSURE.sub("", said).split())}
    if "?" in text or said.startswith("is ") or _UNSURE.search(said):  # "right?" asks, and does not agree
        meanings.add(_OTHER)
    return frozenset(meanings)


_remembered = lru_cache(4096)(_read)


def _phrases(words: list[str]) -> Iterator[str]:
    """Yields what each phrase means, taking the longest from left to right."""
    at = 0
    while at < len(words):
        beginnings = (tuple(words[at : at + length]) for length in range(_LONGEST, 0, -1))
        phrase = next((each for each in beginnings if each in _MEANINGS), ())
        yield _MEANINGS.get(phrase, _OTHER)
        at += len(phrase) or 1
