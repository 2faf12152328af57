"""Finds the characters of a phone number, a code, an e-mail address or a note in a caller's words."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

from askwise.domain.open_types import EXTENSION, OpenType
from askwise.domain.symbols import plain_words
from askwise.english.dictation.spelling import MARKS, Piece, pieces_of, spelled_letter, tokens_of
from askwise.english.everyday import COMMON, GLUE

PROVIDERS = frozenset(("gmail", "yahoo", "hotmail", "outlook", "icloud", "aol", "example"))
MAX_TRIMMED = 3  # doubtful words at either end of a run
_TYPED_ADDRESS = re.compile(r"(?<![\w.+'%-])[\w.+'%-]{1,100}@[\w-]{1,100}(?:\.[\w-]+)+")
_NOT_IN_ADDRESSES = re.compile(
    r"(?i)\b(?:all (?:one word|lower ?case|together)|no (?:spaces?|caps)|u[hm]"
    r"|(?<=at )(?:sign|the rate(?: of)?)|(?<=\w )the number)\b"
)
_COUNTRY_CODE = re.compile(r"(?i)\b(?:country|international) code(?: is)?(?: plus)?")
_EXTENSION = re.compile(r"(?i)(?:\b(?:extension|ext)|(?<![a-z])x)(?![a-z])\W*(?:(?:is|number) )?")
_BEFORE_ADDRESSES = "is", "its", "thats", "use", "address", "email", "be"


class Dictated(NamedTuple):
    characters: str
    start: int  # of the words in the text
    end: int


def read_phone(text: str, type: OpenType) -> Dictated | None:
    """With its country code, and with its extension after an `EXTENSION`."""
    text = _COUNTRY_CODE.sub(lambda found: "+".ljust(len(found[0])), text)
    word = _EXTENSION.search(text)
    rest = pieces_of(text[word.end() :], letters=False) if word else ()
    digits = [*takewhile(lambda piece: piece.kind in ("sure", "likely"), rest)]
    if not word or not digits:
        return read_characters(text, type)
    end = word.end() + digits[-1].end
    extension = Dictated(EXTENSION + "".join(piece.characters for piece in digits), word.start(), end)
    if not (number := read_characters(text[: word.start()].ljust(end) + text[end:], type)):
        return extension
    return Dictated(number.characters + extension.characters, min(number.start, word.start()), max(number.end, end))


def read_characters(text: str, type: OpenType) -> Dictated | None:
    """The run that makes a value, or all runs together, or else the longest."""
    pieces = pieces_of(text, type.has_letters, "+" if type.name == "phone" else type.marks)
    if found_oh := re.match(r"(?i)\W*oh,(?= *(?:\d\d|[a-z]+ [a-z]+))", text):  # an exclamation, unless it is needed
        pieces = (
            each._replace(kind="unlikely") if each.end < found_oh.end() and each.characters else each for each in pieces
        )
    pieces = _without_words_of_a_story(text, pieces)
    runs = ([*run] for is_other, run in groupby(pieces, lambda piece: piece.kind == "other") if not is_other)
    found = [best for run in runs if (best := _trimmed([piece for piece in run if piece.characters], type))]
    if not found:
        return None
    together = Dictated("".join(each.characters for each in found), found[0].start, found[-1].end)
    turned = together._replace(characters="".join(each.characters for each in found[::-1]))  # "..., area code 415"
    longest_first = sorted(found, key=lambda each: -len(each.characters))
    best = next((each for each in (*longest_first, together, turned) if type.valid(each.characters)), longest_first[0])
    if re.search(r"(?i)\b(?:the|that|this|which) $", text[: best.start]) and best.characters == "1":
        return None
    is_alone = GLUE.issuperset(plain_words(f"{text[: best.start]} {text[best.end :]}"))
    return best if is_alone or len(best.characters) > 2 else None  # "one moment" is no digit


def _without_words_of_a_story(text: str, pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Straight after a word such as "ordered", an everyday word such as "on" is no run of letters."""
    follows_a_word = False
    for piece in pieces:
        word = text[piece.start : piece.end].lower()
        if follows_a_word and piece.kind == "unlikely" and word in COMMON and piece.characters.lower() == word:
            piece = piece._replace(characters="", kind="other")
        follows_a_word = piece.kind in ("other", "unlikely") and word.isalpha() and len(word) > 3 and word not in GLUE
        yield piece


def _trimmed(run: list[Piece], type: OpenType) -> Dictated | None:
    """A word such as "to" or "a" at an end is taken or left out as the type needs it."""
    options = []
    for start in _cuts(run):
        for cut in _cuts(run[start:][::-1]):
            kept = run[start : len(run) - cut]
            characters = re.sub(r"(?<=.)\+", "", "".join(piece.characters for piece in kept))
            is_valid, doubts = bool(type.valid(characters)), sum(piece.kind == "unlikely" for piece in kept)
            dropped = sum(piece.kind == "likely" for piece in (*run[:start], *run[len(run) - cut :]))
            is_word = doubts == len(kept) and not (is_valid and type.pattern)
            if not is_word and not (len(kept) == 1 and kept[0].kind == "likely" and characters in ("A", "+")):
                options.append((not is_valid, doubts + dropped, Dictated(characters, kept[0].start, kept[-1].end)))
    return min(options)[2] if options else None


def _cuts(run: list[Piece]) -> Iterator[int]:
    for count, piece in enumerate(run[: MAX_TRIMMED + 1]):
        yield count
        if piece.kind == "sure":
            return


def read_email(text: str) -> Dictated | None:
    """Typed, or said as in "john dot smith at gmail dot com", or a part of that."""
    text = _NOT_IN_ADDRESSES.sub(lambda found: " " * len(found[0]), text)
    typed = _TYPED_ADDRESS.search(text)
    before = plain_words(text[: typed.start()])[-1:] if typed else []
    if typed and not (before and (before[0] in MARKS.keys() - {"at"} or len(before[0]) == 1)):
        return Dictated(typed[0].lower(), *typed.span())
    tokens = [token for token in tokens_of(text.rstrip(" .!?")) if token.word not in ',:"']
    words = [token.word for token in tokens]
    ats = [at for at, word in enumerate(words) if word in ("at", "@")]
    local = range(ats[-2] + 1 if ats[1:] else 0, ats[-1] if ats else len(words))
    start = max((at + 1 for at in local if words[at] in _BEFORE_ADDRESSES), default=local.start)
    while start < local.stop - bool(ats) and _is_lead(words[start]):
        start += 1
    dots = [
        at
        for at in range(local.stop, len(words) - 1)
        if words[at] == "dot" or tokens[at][1:3] == (tokens[at + 1].start, ".")
    ]
    end = dots[-1] + 2 if dots else len(words)
    while end < len(words) and len(words[end - 1]) == 1 == len(words[end]):
        end += 1
    said = words[start:end]
    if not said or (not dots and any(_is_lead(word) and word not in ("as", "in", "for", "oh") for word in said)):
        return None
    characters = "".join(_address_parts(text[tokens[start].start : tokens[end - 1].end]))
    return Dictated(characters, tokens[start].start, tokens[end - 1].end)


def _is_lead(word: str) -> bool:
    return word == "." or (word in COMMON and word not in MARKS and len(word) > 1)


def _address_parts(text: str) -> Iterator[str]:
    """A word stands for itself, unless it is a number or a mark."""
    text = re.sub(r"(?<=\b\w)-(?=\w\b)|\.(?= )", " ", text)  # as a recogniser writes spelling
    for start, end, characters, _ in pieces_of(text, True, "._-+@"):
        words = [token.word for token in tokens_of(text[start:end])]
        is_spelled = words[1:] or spelled_letter(words) or words[0] in MARKS or words[0] == "oh"
        is_number = characters.isdecimal() and words[0] not in ("to", "too", "for", "won", "ate", "tree", "fore")
        yield characters.lower() if is_spelled or is_number else words[0] * (words[0] not in ',:"')


def read_text(text: str) -> Dictated | None:
    """All of it, unless it is only a few everyday words, such as "hold on" or "no thanks"."""
    words = plain_words(text)
    if len(words) <= 6 and COMMON.issuperset(words):
        return None
    start = lead.end() if (lead := re.match(r"(?i)\W*(?:no|nope|yes)[,.!] *(?:it'?s |it is |i said )?", text)) else 0
    return Dictated(" ".join(text[start:].split()).removesuffix("."), start, len(text))
