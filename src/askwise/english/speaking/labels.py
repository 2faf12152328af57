"""What kind of word a slot's label is, since that decides how a sentence can use it."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from askwise.english.words import is_english

_SINGULARS = {"people": "person", "children": "child", "men": "man", "women": "woman", "feet": "foot"}
_ADJECTIVE = re.compile(r"(?!shed$)\w+[^e]ed|\w{3,}(?:[ai]ble|ful|less|ous|ian|door)|vegan|halal|kosher|online|only")
_PREPOSITION = re.compile(r"(?:in|on|at|for|near|by) ")
_RULE = re.compile(r"(.+) (allowed|permitted|welcome|accepted|included|provided|available|required|needed)")
_ALLOWED = frozenset(("pets", "dogs", "cats", "children", "kids", "smoking"))  # a yes does not mean that it has them


class Flag(NamedTuple):
    """How a yes or a no is said of a row: it is a quality, it has a feature, or a rule holds for a feature."""

    kind: Literal["quality", "feature", "rule"]
    words: str
    state: str = ""  # of a rule, as in "included". Without one, the feature is allowed.


@lru_cache(1024)
def read_flag(label: str) -> Flag:
    first, _, rest = label.partition(" ")
    if rule := _RULE.fullmatch(rest if first in ("is", "are", "has") else label):
        return Flag("rule", rule[1], rule[2])
    if rest and first in ("is", "has"):
        return Flag("quality" if first == "is" else "feature", rest)
    if label in _ALLOWED:
        return Flag("rule", label)
    is_quality = _PREPOSITION.match(label) or _is_adjective(re.split(r"[ -]", label.lower())[-1])
    return Flag("quality" if is_quality else "feature", label)


def _is_adjective(word: str) -> bool:
    """An adjective shows by its ending, or by the words that are made from it, as "spiciness" and "privately" are."""
    stem = re.sub("y$", "i", word)
    derived = f"{stem}ness", f"{word}ally" if word.endswith("ic") else f"{word}ly"
    return bool(_ADJECTIVE.fullmatch(word)) or (len(word) > 2 and any(map(is_english, derived)))


def is_plural(noun: str) -> bool:
    if " of " in noun or " per " in noun:
        return False
    return noun.rpartition(" ")[2] in _SINGULARS or (noun.endswith("s") and not noun.endswith(("ss", "us", "is")))


def is_mass_noun(noun: str) -> bool:
    """Whether it is made from a verb, as "seating" is. Its values are then kinds of it."""
    return bool(re.search(r"[aeiou]\w+ing$", noun))


def is_doer(noun: str) -> bool:
    """Whether it names someone by what they do, as "instructor" does."""
    return noun.endswith(("er", "tor", "thor", "ist"))


def plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    if is_plural(head):
        return noun
    ending = "es" if head.endswith(("s", "x", "ch", "sh")) else "s"
    return re.sub(r"(?<=[^aeiou])ys$", "ies", head + ending) + of + rest


def singular(noun: str) -> str:
    before, space, last = noun.rpartition(" ")
    regular = re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|s$", "", re.sub(r"(?<=[^aeiou])ies$", "y", last))
    candidates = [_SINGULARS.get(last, ""), regular, last.removesuffix("s")]  # "calories" is not made from "calory"
    return before + space + next((each for each in candidates if each and is_english(each)), regular)


def counted(label: str) -> str | None:
    """What a number under this label counts: "tickets" for "number of tickets", "minutes" for "length in minutes"."""
    things = re.sub(r"^(?:number|num|no) of |^num |.*[ (](?=(?:minutes|mins|hours)\)?$)|\)$", "", label)
    return things if is_plural(things) else None
