"""Counts and sums of people: "4 of us", "me and my wife", "2 adults and a child", "two couples"."""

from typing import NamedTuple

from askwise.english.quantities.kinds import People, Span, Trust
from askwise.english.words import word_set

MAX_PARTS = 8
CHILDREN = word_set(
    "child children childs kid kids baby babies infant infants toddler toddlers teen teens teenager teenagers"
)
_ANYONE = word_set(
    "people person persons guest guests passenger passengers traveler travelers traveller travellers rider riders"
    " diner diners pax"
)
_ADULTS = word_set("adult adults grownup grownups senior seniors student students man men woman women")
_OFFSPRING = word_set("son sons daughter daughters boy boys girl girls grandson granddaughter")
_COMPANIONS = word_set(
    "wife husband partner spouse girlfriend boyfriend fiance fiancee friend friends colleague colleagues coworker"
    " coworkers buddy buddies mate mates mother mom mum father dad parents brother brothers sister sisters cousin"
    " cousins aunt uncle boss roommate other others family"
)
_PAIRS = frozenset(("couple", "couples"))
_NOUNS = _ANYONE | _ADULTS | CHILDREN | _OFFSPRING | _COMPANIONS | _PAIRS
_ADJECTIVES = frozenset(("other", "little", "small", "young", "best", "adult"))
_SELF = frozenset(("me", "myself", "i"))
_JOINS = frozenset(("and", "plus", "+", "with", ","))
_ALONE = [each.split() for each in ("just me", "only me", "just myself", "only myself", "by myself", "on my own")]
_THINGS = frozenset(("room", "rooms", "bed", "beds", "menu", "menus"))  # "2 guest rooms" counts no guests
_GROUPS = frozenset(("party", "group", "family"))
_OWNERS = frozenset(("my", "our", "his", "her"))
_OPENINGS = {"a", "an", "both", *_SELF, *_OWNERS, *_GROUPS, *(phrase[0] for phrase in _ALONE)}


class _Part(NamedTuple):
    end: int
    size: int | None  # None for "my kids"
    noun: str
    is_counted: bool = False  # with a number

    @property
    def age(self) -> str:
        return "" if self.noun in _ANYONE else "child" if self.noun in CHILDREN | _OFFSPRING else "adult"


def people_at(words: list[str], at: int, by_age: bool = False) -> Span | None:
    """With `by_age` a sum ends where adults give way to children, or children to adults."""
    if words[at] not in _OPENINGS and not words[at].isdecimal():
        return None
    for phrase in _ALONE:
        end = at + len(phrase)
        if words[at] == phrase[0] and words[at:end] == phrase and not _next_part(words, end):
            return Span(at, end, People(1, "adult"))
    if not (first := _part(words, at)):
        return None
    parts, end = [first], first.end
    while len(parts) < MAX_PARTS and (part := _next_part(words, end)):
        is_listed = words[end] not in ("and", "plus", "+", "with")
        if is_listed and (first.noun in _ANYONE or part.noun == parts[-1].noun):
            break  # "4 people, 2 adults and 2 children" says it twice, and "2 adults, 3 adults" is a correction
        if part.noun == "i" and (is_listed or parts[-1].is_counted):
            break  # "2 people and I want Thai"
        if words[at].isdecimal() and first.end == at + 1 and part.end == end + 2 and part.noun == "other":
            break  # "2 plus 2" names nobody
        if by_age and (part.age == "child") != (first.age == "child"):
            break
        parts, end = [*parts, part], part.end
    return _sum(words, at, parts, by_age)


def _sum(words: list[str], at: int, parts: list[_Part], by_age: bool) -> Span | None:
    first, end, before = parts[0], parts[-1].end, "".join(words[max(at - 1, 0) : at])
    nouns, total = {part.noun for part in parts}, sum(part.size or 2 for part in parts)
    is_one_age = by_age and end > at + 1 and (first.noun in _ADULTS or first.age == "child")
    if len(parts) == 1 and not first.is_counted and not (is_one_age and first.size and words[at] != "my"):
        return None
    if parts[-1].noun == "i" and before in ("ask", "tell", "with", "to", "call"):  # "I'll ask my wife and I'll ring"
        return None
    if nouns <= _COMPANIONS and before == "with":
        total += 1
    # Friends or children alone are seldom the whole party, and "two of us are vegan" is a part of it.
    is_whole = is_one_age or not nouns.isdisjoint(_SELF | _ANYONE | _ADULTS | _PAIRS)
    is_whole &= not (words[end - 1] == "us" and words[end : end + 1] == ["are"] and before != "the")
    if len(parts) == 1 and not by_age and words[end : end + 1] == ["including"] and (among := _part(words, end + 1)):
        end = among.end
    ages = {part.age for part in parts}
    is_sure = is_whole and all(part.size for part in parts)
    return Span(at, end, People(total, ages.pop() if len(ages) == 1 else ""), Trust.SURE if is_sure else Trust.GUESS)


def _next_part(words: list[str], at: int) -> _Part | None:
    start = at
    while at < min(start + 2, len(words)) and words[at] in _JOINS:
        at += 1
    if (part := _part(words, at)) and (part.end > at + 1 or part.noun in _SELF):
        return part if at > start or part.is_counted else None
    if words[at - 1] in ("plus", "+") and (size := _size(words, at)):  # "me plus one"
        return _Part(at + 1, size, "other", True)
    return None


def _size(words: list[str], at: int) -> int | None:
    word = "".join(words[at : at + 1])
    return int(word) if word.isdecimal() and len(word) <= 3 else None


def _part(words: list[str], at: int) -> _Part | None:
    match words[at : at + 4]:
        case [word, *_] if word in _SELF:
            return _Part(at + 1, 1, word)
        case ["both", "of", "us", *_]:
            return _Part(at + 3, 2, "people", True)
        case [word, "of", "us", *_] if word != "1" and (size := _size(words, at)):
            return _Part(at + 3, size, "people", True)
        case [_, "plus" | "+", *_] | [_, "and", "me" | "myself", *_] if size := _size(words, at):
            return _Part(at + 1, size, "adults")
        case ["a", group, "of", _] if group in _GROUPS:
            return _part(words, at + 1)
        case [group, "of", _, *rest] if group in _GROUPS and (size := _size(words, at + 2)):
            return _Part(at + 3 + (not _NOUNS.isdisjoint(rest)), size, "people", True)
    owned = not _OWNERS.isdisjoint(words[at : at + 1])
    size = _size(words, at + owned)
    if size is None and not owned and words[at : at + 1] not in (["a"], ["an"]):
        return None
    at += 1 + (owned and size is not None)
    at += 2 * (words[at : at + 2] == ["of", "my"])
    at += at + 1 < len(words) and words[at] in _ADJECTIVES and words[at + 1] in _NOUNS
    if (noun := "".join(words[at : at + 1])) not in _NOUNS or (noun == "family" and not owned):
        return None
    if words[at + 1 : at + 2] and words[at + 1] in _THINGS:
        return None
    if size is not None:
        return _Part(at + 1, size * (2 if noun in _PAIRS else 1), noun, True)
    is_plural = noun in ("children", "family", "people") or (noun.endswith("s") and noun != "boss")
    return _Part(at + 1, 2 if noun == "parents" else None if is_plural else 1, noun)
