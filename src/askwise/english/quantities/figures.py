"""Numbers, sums of money and strings of digits."""

import re

from askwise.english.quantities.grammar import is_uncounted
from askwise.english.quantities.kinds import Digits, Money, Number, Span, Trust
from askwise.english.quantities.times import clock
from askwise.english.words import FILLERS, NUMBER, PAUSES

CURRENCIES = frozenset(("dollar", "pound", "euro"))
MAX_DIGIT_WORDS = 16
_HOMOPHONES = {"won": "1", "to": "2", "too": "2", "tree": "3", "for": "4", "fore": "4", "ate": "8"}
_ZEROS, _REPEATS = ("oh", "o"), {"double": 2, "triple": 3, "treble": 3}
_SCALES = frozenset(("quarter", "quarters", "halves", "thirds", "dozen"))  # that are not read
_NOTES = {"fiver": "5", "tenner": "10"}
OPENINGS = {*_HOMOPHONES, *_ZEROS, *_REPEATS, *_NOTES, "a"}  # the words that one can begin with, beside figures
_AFTER_A_SUM = FILLERS | CURRENCIES | {"max", "tops", "per", "each", "budget", "total"}
_GRAND = re.compile(r"(?P<amount>a|\d{1,3}(?:\.\d\d?)?)(?P<half> and a half)? grand(?!\S)")
_WITH_CENTS = re.compile(
    r"\d+ (?P<currency>dollar|pound|euro) "
    r"(?:(?:and )?(?P<said>\d\d?) (?:cents?|pence|p)\b|(?P<bare>\d[059])(?=$| [.,?!;]| (?:or|each|per|max)\b))"
)
_CLOCK = re.compile(r"(?P<hour>\d\d?)(?:\.?(?P<minute>\d\d))?")
_SPOKEN_CLOCK = re.compile(r"(?:(?:0 )?\d|\d\d) (?:0 \d|\d\d)|0 \d{3}")


def number_at(words: list[str], at: int) -> Span | None:
    """One word. A homophone counts only if it is all that was said."""
    word = words[at]
    if word in _HOMOPHONES and len(words) <= 4 and {*words[:at], *words[at + 1 :]} <= {*PAUSES, "please", "uh", "um"}:
        return Span(at, at + 1, Number(_HOMOPHONES[word], clock(_HOMOPHONES[word])), Trust.GUESS)
    if not NUMBER.fullmatch(word):
        return None
    if word.isdecimal() and words[at + 1 : at + 4] == ["and", "a", "half"]:
        return Span(at, at + 4, Number(f"{word}.5"))
    if "." in word and (scale := "".join(words[at + 1 : at + 2])) in ("1000", "1000000"):  # "one point five million"
        return Span(at, at + 2, Number(f"{float(word) * int(scale):.0f}"))
    if not _SCALES.isdisjoint(words[at + 1 : at + 2]):
        return Span(at, at + 1, Number(word), Trust.GUESS)
    is_pronoun = word == "1" and words[at - 1 : at] in (["the"], ["that"], ["this"])
    found = None if is_pronoun or word == "0" or words[at - 1 : at] == ["on"] else _CLOCK.fullmatch(word)
    return Span(at, at + 1, Number(word, clock(found["hour"], found["minute"] or "0") if found else ()))


def money_at(words: list[str], at: int) -> Span | None:
    """The first sum of "10 to 15 dollars" is money too."""
    if (word := words[at]) in _NOTES:
        return Span(at, at + 1, Money(_NOTES[word], "pound"))
    if found := _GRAND.match(" ".join(words[at : at + 5])):
        end = at + found[0].count(" ") + 1
        thousands = float(found["amount"].replace("a", "1")) + (0.5 if found["half"] else 0)
        if thousands > 4 or _AFTER_A_SUM.issuperset(words[end : end + 1]):  # "a grand piano" is no sum
            return Span(at, end, Money(f"{1000 * thousands:.0f}", ""))
    if not NUMBER.fullmatch(word):
        return None
    if found := _WITH_CENTS.match(" ".join(words[at : at + 6])):
        cents = found["said"] or found["bare"]
        return Span(at, at + found[0].count(" ") + 1, Money(f"{word}.{cents:0>2}", found["currency"]))
    match words[at + 1 : at + 4]:
        case [currency, *_] if currency in CURRENCIES:
            return Span(at, at + 2, Money(word, currency))
        case [join, other, currency] if currency in CURRENCIES and NUMBER.fullmatch(other):
            if join in ("to", "-", "or") or (join == "and" and words[at - 1 : at] == ["between"]):
                return Span(at, at + 1, Money(word, currency))
    return None


def digits_at(words: list[str], at: int) -> Span | None:
    """As in "nine four double one zero" and "seven thirty"."""
    if not (words[at][0].isdecimal() or words[at] in _ZEROS or words[at] in _REPEATS):
        return None
    groups, end = list[str](), at
    while end < min(len(words), at + MAX_DIGIT_WORDS):
        times = _REPEATS.get(words[end], 1)
        word = "".join(words[end + (times > 1) : end + (times > 1) + 1])
        if not (word in _ZEROS or (word.isdecimal() and word.isascii())):
            break
        figures = "0" if word in _ZEROS else word
        groups += [figures[0]] * (times - 1) + [figures]
        end += 1 + (times > 1)
    after = "".join(words[end : end + 1])
    if groups and words[end - 1] in _ZEROS and after in FILLERS - PAUSES - {"please"}:  # "seven thirty oh no"
        groups, end = groups[:-1], end - 1
    is_pronoun = groups[1:] == ["1"] and words[at - 1 : at] in (["the"], ["a"], ["that"])  # "the 2020 one"
    if is_pronoun or not is_uncounted(words, end):  # "seven thirty two people"
        groups, end = groups[:-1], end - 1
    figures = "".join(groups)
    if len(groups) < 2 or not 3 <= len(figures) <= 18 or after in ("am", "pm", "oclock", *CURRENCIES):
        return None
    minutes = clock(figures[:-2], figures[-2:]) if _SPOKEN_CLOCK.fullmatch(" ".join(groups)) else ()
    return Span(at, end, Digits(figures, minutes)) if minutes or len(groups) > 2 or len(figures) > 4 else None
