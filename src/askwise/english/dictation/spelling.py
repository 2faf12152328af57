"""Words as the characters that they spell: "double five", "twenty-three", "oh", "K as in kilo"."""

import re
import string
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from askwise.english.everyday import COMMON, HESITATIONS

UNITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_NUMBERS = {word: n for n, word in enumerate([*UNITS, *_TEENS])} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_NUMBERS |= {"nought": 0, "naught": 0, "niner": 9}
_ALPHABET = (
    "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa quebec romeo "
    "sierra tango uniform victor whiskey x-ray yankee zulu"
)
CODE_WORDS = dict(zip(string.ascii_uppercase, _ALPHABET.split(), strict=True))
_LETTERS = {word: letter for letter, word in CODE_WORDS.items()} | {"alfa": "A", "whisky": "W", "xray": "X"}
_LETTERS |= {word: word[0].upper() for word in ("ay", "bee", "cee", "dee", "gee", "jay", "kay", "pee", "tee", "vee")}
_LETTERS |= {"eff": "F", "aitch": "H", "el": "L", "em": "M", "en": "N", "ess": "S", "ex": "X", "zee": "Z", "zed": "Z"}
_LIKE_DIGITS = {"won": "1", "to": "2", "too": "2", "tree": "3", "for": "4", "fore": "4", "ate": "8"}
_LIKE_LETTERS = {"be": "B", "see": "C", "sea": "C", "eye": "I", "queue": "Q", "are": "R", "tea": "T", "you": "U"}
_LIKE_LETTERS |= {"why": "Y", "i": "I"}
_REPEATS = {"double": 2, "triple": 3, "treble": 3, "quadruple": 4}
MARKS = {"dot": ".", "period": ".", "point": ".", "at": "@", "underscore": "_", "dash": "-", "hyphen": "-"}
MARKS |= {"plus": "+", "slash": "/", "apostrophe": "'", "space": " "}
_TOKEN = re.compile(r"(?i)x-ray|\d+:\d\d|(?:[^\W_]|[\u0300-\u036f\u0900-\u0dff])+(?:['\u2019][^\W_]+)*|\S")


class Token(NamedTuple):
    start: int
    end: int
    text: str
    word: str  # in lower case, without apostrophes, and with digits of any script as ours


class Piece(NamedTuple):
    """What is `likely` or `unlikely` may be an everyday word. A `gap` parts characters, and `other` ends them."""

    start: int
    end: int
    characters: str
    kind: Literal["sure", "likely", "unlikely", "gap", "other"]


def tokens_of(text: str) -> list[Token]:
    return [Token(*found.span(), found[0], _plain(found[0])) for found in _TOKEN.finditer(text)]


def _plain(token: str) -> str:
    word = unicodedata.normalize("NFKC", token).casefold()
    return "".join(str(int(each)) if each.isdecimal() else each for each in re.sub("(?<=.)['\u2019]", "", word))


def spelled_letter(words: list[str]) -> tuple[str, int] | None:
    """As in "K as in kilo", with how many words that takes. The code word is easier to hear, so it decides."""
    match words[:1] + [word for word in words[1:2] if word != ","] + words[2:5]:
        case [said, "as", "in", word, *_] if word[0].isalpha() and len(said) <= 5:
            return word[0].upper(), words.index("in", 2) + 2
        case [said, "for" | "like", word, *_] if word not in _NUMBERS and len(word) > 2:
            if _LETTERS.get(said, said.upper()) == word[0].upper():
                return word[0].upper(), words.index(word, 2) + 1
    return None


def pieces_of(text: str, letters: bool, marks: str = "") -> Iterator[Piece]:
    """Without `letters` only digits count, and of the marks only those given."""
    tokens, at = tokens_of(text), 0
    words = [token.word for token in tokens]
    while at < len(tokens):
        times = _REPEATS.get(words[at], 1) if at + 1 < len(tokens) else 1
        first = at + (times > 1)
        piece, count = _piece(tokens[first], words[first : first + 10], letters, marks)
        if times > 1 and piece.characters:
            repeated = "W" if words[first] == "you" else piece.characters[0] * (times - 1) + piece.characters
            piece = piece._replace(characters=repeated, kind="sure")
        yield piece._replace(start=tokens[at].start, end=tokens[first + count - 1].end)
        at = first + count


def spell(text: str, letters: bool) -> str:
    """All the characters of a short text such as "an eight". Empty if it has other words."""
    pieces = [*pieces_of(re.sub(r"(?i)^\W*(?:an?|the) (?!as in|for )(?=\S)", "", text), letters)]
    return "" if any(piece.kind == "other" for piece in pieces) else "".join(piece.characters for piece in pieces)


def _piece(token: Token, words: list[str], letters: bool, marks: str) -> tuple[Piece, int]:
    word, piece = token.word, Piece(token.start, token.end, "", "sure")
    if spelled := letters and spelled_letter(words):
        return piece._replace(characters=spelled[0]), spelled[1]
    if word in _NUMBERS or word.isdecimal():
        digits, count = _number(words)
        return piece._replace(characters=digits), count
    if ":" in word[1:]:  # a recogniser takes "four fifteen" for a time
        return piece._replace(characters=word.replace(":", ""), kind="unlikely"), 1
    if (mark := MARKS.get(word, word)) in marks:
        return piece._replace(characters=mark, kind="likely"), 1
    if word in ("oh", "o"):
        return piece._replace(characters="O" if letters and word == "o" else "0", kind="likely"), 1
    if word in HESITATIONS or word in ("capital", "uppercase", "lowercase") or not word[0].isalnum():
        return piece._replace(kind="gap"), 1
    if word in _LIKE_DIGITS:
        return piece._replace(characters=_LIKE_DIGITS[word], kind="unlikely"), 1
    return (_letters(token, piece) if letters else piece._replace(kind="other")), 1


def _letters(token: Token, piece: Piece) -> Piece:
    word, characters = token.word, token.word.upper()
    is_answer = word in ("no", "ok") and not token.text.isupper()
    if is_answer or not (word.isascii() and (token.text.isalnum() or word in _LETTERS)):
        return piece._replace(kind="other")
    if word in _LIKE_LETTERS and not (token.text.isupper() and word != "i"):
        return piece._replace(characters=_LIKE_LETTERS[word], kind="unlikely")
    if word in _LETTERS and not (token.text.isupper() and len(word) == 2):
        return piece._replace(characters=_LETTERS[word], kind="likely")
    if not word.isalpha() or (len(word) == 1 and word != "a"):
        return piece._replace(characters=characters)
    is_short, is_capitals = len(word) <= 3, token.text.isupper()
    if word == "a" or (is_capitals and (word not in COMMON or len(word) == 2)) or (is_short and word not in COMMON):
        return piece._replace(characters=characters, kind="likely")
    return (
        piece._replace(kind="other") if word in COMMON and len(word) > 2 else Piece(*piece[:2], characters, "unlikely")
    )


def _number(words: list[str]) -> tuple[str, int]:
    """The digits of "twenty three" or "eight hundred", and how many words those are."""
    digits, count = str(_NUMBERS.get(words[0], words[0])), 1
    unit_at = 1 + (words[1:2] == ["-"])
    if words[0] in _TENS and (unit := "".join(words[unit_at : unit_at + 1])) in UNITS[1:]:
        digits, count = digits[0] + str(_NUMBERS[unit]), unit_at + 1
    if not (zeros := {"hundred": 2, "thousand": 3}.get("".join(words[count : count + 1]))):
        return digits, count
    has_and = words[count + 1 : count + 2] == ["and"]
    rest = words[count + 1 + has_and :]
    has_hundreds = zeros == 3 and rest[1:2] == ["hundred"]
    if rest and rest[0] in _NUMBERS and (has_and or has_hundreds or _NUMBERS[rest[0]] > 9):
        below, more = _number(rest if has_hundreds else rest[:3])
        return digits + below.zfill(zeros), count + 1 + has_and + more
    return digits + "0" * zeros, count + 1
