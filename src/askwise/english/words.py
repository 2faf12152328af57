"""Text as a list of words. Values, cues and users' sentences all pass through here, so that they meet."""

import re
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import Stemmer
import yaml
from spellchecker import SpellChecker
from text_to_num import alpha2digit

from askwise.domain.domain import Domain
from askwise.domain.symbols import bare
from askwise.english.answers import ANSWERS
from askwise.english.columns import column_words

ENGLISH: dict[str, Any] = yaml.load((Path(__file__).parent / "words.yaml").read_bytes(), yaml.BaseLoader)
ENGLISH["phrases"] = ANSWERS["phrases"] | ENGLISH["phrases"]
STOPS, PAUSES = frozenset(".?!;"), frozenset(".?!;,")
RARE = 10e-6  # a word that is used less often than this is hardly said by chance
OBSCURE = 0.3e-6  # and one below this may be a slip, although the dictionary has it

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts without spaces, in which each character is a word
_WORD = re.compile(
    rf"\d+(?P<mark>[-/.])\d+(?P=mark)\d+|\d\d?/\d\d?\b|\d+(?:st|nd|rd|th)\b|\d+(?:[:.]\d+)*|[{_UNSPACED}]"
    rf"|(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0dff])+|[.?!;,]|(?<=\d)-(?=\d)|(?<=\d )-(?= \w)"
    r"|(?P<sign>[$€£*+#\u2600-\u27bf\U0001f300-\U0001faff])(?P=sign)*"
)
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"['\u2019`]", ""),
        (r"(?<![a-z])([ap])\.m\b\.?", r"\1m"),
        (r"\bo[ \"]clock\b", "oclock"),
        (r"\u2013|(?<=\d)~(?=\d)", "-"),
        (r"\b1\u20442\b", "half an"),
        (r"(\d ?[ap]m|\d(?:st|nd|rd|th)|noon) ?- ?(?=\d|noon)|(day) ?- ?(?=[a-z]+day\b)", r"\1\2 to "),
        (r"(?<=[a-z])-(?=[a-z\d])|(?<=\d)-(?=[a-z])", " "),
        (r"&", " and "),
        (r"\u3002", "."),
        (r"(?<=\d),(?=\d{3}\b)|(?<=\d)\.00\b(?![.\d])", ""),
        (r"\b(?:a )?quarter(?: of)? a million\b", "250000"),
        (r"\bthree quarters of a million\b", "750000"),
        (r"\bhalf a million\b", "500000"),
        (r"\ba (?=hundred|thousand|million)", "one "),
        (r"(?<=\d) and a half (?=thousand|million)", ".5 "),
        (r"\band a half thousand\b", "thousand five hundred"),
        (r"\band a half million\b", "million five hundred thousand"),
        (r"\b(one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)ish\b", r"\1 ish"),
        (r"(\d[\d:]*) ?ish\b", r"around \1"),
        (r"\ba couple( of)?\b", "2"),
        (r"\bhalf a dozen\b", "6"),
        (r"\ba dozen\b", "12"),
        (r"\bb4\b", "before"),
        (r"\b(the [a-z]+[ -](?:twenty|thirty|forty|fifty)) one\b", r"\1 slot"),  # and not 11:31
        (r"\b(later|earl[iy]er|sooner|more|less) then\b(?= \d| the\b)", r"\1 than"),
        (r"\b2(?=day\b|morrow\b|moro\b)", "to"),
    )
]
_SCALES = {"k": 10**3, "hundred": 100, "thousand": 10**3, "hundred thousand": 10**5, "million": 10**6}
_SCALED = re.compile(r"(?<![\d.:])\b(\d{1,9}(?:\.\d{1,3})?)(k| hundred thousand| hundred| thousand| million)\b")
_AMOUNT = re.compile(r"([$€£]) ?(\d+(?:\.\d+)?)|(\d) ?([$€£])")
_AFTER_TENS = re.compile(r"(?<=ty) and ")  # "six thirty and seven thirty" holds no 37
_SPELLINGS = {other: word for word, others in ENGLISH["spellings"].items() for other in others.split(", ")}
CURRENCY_IN_NAME = re.compile(r"[ _]*[(\[]?([$€£])[)\]]?$")  # of a column, as in `Price (£)`
_TIME_OF = re.compile(
    r"(?:(?P<arrival>arr(?:iv\w+)?)|(?P<departure>dep(?:art\w*)?|leav\w+)|(?P<start>starts?|begins?)|(?P<end>ends?))"
    r"(?: at| by)?"
)
NUMBER = re.compile(r"\d{1,18}(\.\d{1,9})?")


def words(text: str) -> list[str]:
    """In lower case and without accents, with number words as figures, and with punctuation that parts clauses."""
    text = bare(text.encode(errors="replace").decode())
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = _SCALED.sub(lambda found: f"{float(found[1]) * _SCALES[found[2].strip()]:.0f}", text)
    text = _AMOUNT.sub(
        lambda found: f" {found[2]} {_CURRENCIES[found[1]]}" if found[1] else f"{found[3]} {_CURRENCIES[found[4]]}",
        text,
    )
    text = " and ".join(alpha2digit(part, "en", 0) for part in _AFTER_TENS.split(text))
    return [_SPELLINGS.get(found[0], found[0]) for found in _WORD.finditer(text)]


def listed(text: str) -> list[tuple[str, ...]]:
    """The entries of one of the lists in words.yaml."""
    return [tuple(words(entry)) or (entry.strip(' "'),) for entry in text.split(",")]


def word_set(text: str) -> frozenset[str]:
    return frozenset(words(text))


FILLERS = frozenset(word for (word,) in listed(ENGLISH["fillers"])) | PAUSES
QUESTIONS = frozenset(word for (word,) in listed(ENGLISH["questions"]))


@lru_cache(8192)
def stem(word: str) -> str:
    """What `arrive`, `arriving` and `arrival` share."""
    if re.fullmatch(r"[b-df-hj-np-tv-xz]{2,}s", word):  # the stemmer needs a vowel, which "BMWs" lacks
        return word[:-1]
    return Stemmer.Stemmer("english", 0).stemWord(word) if word.isalpha() and len(word) > 3 else word


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker()


def is_english(word: str) -> bool:
    return word in FILLERS or word in _dictionary()


def capitalised(text: str) -> frozenset[str]:
    """The words with a capital in the middle of a sentence, unless most have one."""
    inner = re.findall(r"(?<=\w )[^\W\d_]{2,}", text)
    found = [word for word in inner if word.istitle()]
    return frozenset(words(" ".join(found)) if 3 * len(found) <= 2 * len(inner) + 1 else ()) - FILLERS


def is_rare(word: str, below: float = RARE) -> bool:
    return word.isalpha() and word not in FILLERS and _dictionary().word_usage_frequency(word) < below


def common_words(count: int) -> list[str]:
    return [word for word, _ in Counter(_dictionary().word_frequency.dictionary).most_common(count) if word.isalpha()]


@lru_cache(1024)
def name_words(name: str) -> list[str]:
    """Of a column's name, which may run them together: `price_range`, `priceRange` or `pricerange`."""
    found: list[str] = []
    for word in words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)):
        if not word.isalpha() or is_english(word):
            found.append(word)
            continue
        halves = ((word[:cut], word[cut:]) for cut in range(4, len(word) - 3))
        common = (pair for pair in halves if not any(is_rare(half, RARE / 3) for half in pair))
        found += next(common, tuple(column_words(word)))
    return [word for word in found if word not in PAUSES]


def label(domain: Domain, slot: str) -> str:
    """What sentences call a slot."""
    if slot in domain.roles and (own := domain.roles[slot].label):
        return own
    slot = CURRENCY_IN_NAME.sub("", slot) or slot
    parts = name_words(slot)
    if domain.types.get(slot) == "time" and (found := _TIME_OF.fullmatch(" ".join(parts))):
        return f"{found.lastgroup} time"
    is_run_together = slot.isascii() and len(parts) > 1 and "".join(parts) == slot.lower()
    return " ".join(parts) if is_run_together else slot.replace("_", " ")
