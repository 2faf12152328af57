"""Counts and sums of people: "4 of us", "me and my wife", "2 adults and a child", "two couples"."""

from typing import NamedTuple

from askwise.english.quantities.kinds import People, Span, Trust
from askwise.english.words import FILLERS, PAUSES, word_set

MAX_PARTS = 8
CHILDREN = word_set(
    "child children childs kid kids baby babies infant infants toddler toddlers teen teens teenager teenagers"
)
_ANYONE = word_set(
    "people person persons guest guests passenger passengers traveler travelers traveller travellers rider riders"
    " diner diners pax"
)
_ADULTS = word_set("adult adults grownup grownups senior seniors student students man men woman women lady ladies")
_OFFSPRING = word_set(
    "son sons daughter daughters boy boys girl girls grandson grandsons granddaughter granddaughters grandchild"
    " grandchildren grandkids niece nieces nephew nephews twins"
)
_COMPANIONS = word_set(
    "wife husband partner spouse girlfriend boyfriend fiance fiancee friend friends colleague colleagues coworker"
    " coworkers buddy buddies mate mates mother mom mum father dad parents brother brothers sister sisters cousin"
    " cousins aunt uncle boss roommate other others family wives husbands partners girlfriends boyfriends pal pals"
    " lad lads guy guys grandma grandmother granny gran nan grandpa grandad grandfather grandparents mummy daddy"
    " neighbour neighbor flatmate housemate client clients carer assistant companion missus hubby"
    " roommates neighbours neighbors flatmates housemates classmate classmates teammate teammates aunts uncles"
)
_PAIRS = frozenset(("couple", "couples"))
_NOUNS = _ANYONE | _ADULTS | CHILDREN | _OFFSPRING | _COMPANIONS | _PAIRS
_ADJECTIVES = frozenset(
    ("other", "little", "small", "young", "best", "adult", "old", "older", "elderly", "work", "school")
)
_SELF = frozenset(("me", "myself", "i"))
_THIRD_PERSONS = frozenset(("him", "her", "himself", "herself"))
_JOINS = frozenset(("and", "n", "plus", "+", "with", ","))
_ALONE = [each.split() for each in ("just me", "only me", "just myself", "only myself", "by myself", "on my own")]
_FOR_GUESTS = word_set("room rooms bed beds menu menus")  # "2 guest rooms" counts no guests
THINGS = _FOR_GUESTS | word_set(
    "bags suitcases cases boxes items bikes cars vehicles dogs cats pets animals tables bedrooms stars"
    " minutes mins hours days nights weeks months years"
)
# These are counts only where they are a whole answer.
_ANSWERS = {
    "nobody": 0,
    **dict.fromkeys(("me", "myself", "alone", "solo", "him", "her"), 1),
    **dict.fromkeys(("both", "both of them", "pair", "couple", "duo", "twosome", "twins"), 2),
    **dict.fromkeys(("trio", "threesome"), 3),
    **dict.fromkeys(("quartet", "foursome"), 4),
}
_AROUND_AN_ANSWER = word_set("just only for its it is itll be will im were we are a the of us please oh um uh")
_COMING = word_set("coming going travelling traveling staying joining")
_GROUPS = frozenset(("party", "group", "family"))
_OWNERS = frozenset(("my", "our", "his", "her"))
_PARTY_OPENINGS = {"a", "an", "both", "pair", *_SELF, *_THIRD_PERSONS, *_OWNERS, *_GROUPS, *_COMPANIONS}
_PARTY_OPENINGS |= {each[0] for each in _ALONE}
OPENINGS = _PARTY_OPENINGS | {each.split()[0] for each in _ANSWERS}  # of a count, beside figures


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
    return _party(words, at, by_age) or _whole_answer(words, at)


def _whole_answer(words: list[str], at: int) -> Span | None:
    """As in "just my son" and "a pair", with nothing else in their clause."""
    if not _is_clause_over(words[at - 1 :: -1] if at else []):
        return None
    for end in range(min(at + 3, len(words)), at, -1):
        if (total := _ANSWERS.get(" ".join(words[at:end]))) is not None and _is_clause_over(words[end:]):
            return Span(at, end, People(total), Trust.CHANCE)
    part = _part(words, at) if words[at] in _OWNERS or words[at] in _COMPANIONS else None
    if part and part.size and part.noun != "mate" and _is_clause_over(words[part.end :]):
        return Span(at, part.end, People(part.size, part.age), Trust.CHANCE)
    return None


def _is_clause_over(words: list[str]) -> bool:
    return next((word for word in words if word not in _AROUND_AN_ANSWER), ".") in PAUSES


def _party(words: list[str], at: int, by_age: bool) -> Span | None:
    if words[at] not in _PARTY_OPENINGS and not words[at].isdecimal():
        return None
    for phrase in _ALONE:
        end = at + len(phrase)
        if words[at] == phrase[0] and words[at:end] == phrase and not _sum_at(words, end - 1, by_age=False):
            return Span(at, end, People(1, "adult"))
    return _sum_at(words, at, by_age)


def _sum_at(words: list[str], at: int, by_age: bool) -> Span | None:
    if not (first := _part(words, at)):
        return None
    parts, end = [first], first.end
    while len(parts) < MAX_PARTS and (part := _next_part(words, end) or _strangers(words, parts[-1])):
        is_listed = words[end] not in _JOINS - {","}
        if is_listed and _says_it_again(parts, part):
            break
        if part.noun == "i" and (is_listed or parts[-1].is_counted):
            break  # "2 people and I want Thai"
        if not part.is_counted and (is_listed or parts[-1].is_counted) and _opens_a_clause(words, end, part):
            break  # "2 adults, the kids stay home"
        if words[at].isdecimal() and first.end == at + 1 and part.end == end + 2 and part.noun == "other":
            break  # "2 plus 2" names nobody
        if by_age and (part.age == "child") != (first.age == "child"):
            break
        parts, end = [*parts, part], part.end
    return _sum(words, at, parts, by_age)


def _says_it_again(parts: list[_Part], part: _Part) -> bool:
    """As in "4 people, 2 adults and 2 children", "me and my wife, 2 adults", or the correction "2 adults, 3 adults"."""
    sizes = [each.size or 0 for each in parts]
    is_their_sum = part.noun in _ANYONE | _ADULTS and (part.size == sum(sizes) or not all(sizes))
    return is_their_sum or parts[0].noun in _ANYONE or part.noun == parts[-1].noun


def _opens_a_clause(words: list[str], join: int, part: _Part) -> bool:
    following = "".join(words[part.end : part.end + 1]) or "."
    is_after_a_comma = words[join] == "," and words[join + 1] not in _JOINS
    return following in ("is", "has", "was") or (is_after_a_comma and following not in _JOINS | PAUSES)


def _strangers(words: list[str], last: _Part) -> _Part | None:
    """The caller's company under a noun that is not listed, as in "me and two apprentices"."""
    match words[last.end : last.end + 3]:
        case ["and" | "plus", _, noun] if last.noun in ("me", "myself") and (size := _size(words, last.end + 1)):
            if noun.endswith("s") and noun not in THINGS | FILLERS:
                return _Part(last.end + 3, size, noun, True)
    return None


def _sum(words: list[str], at: int, parts: list[_Part], by_age: bool) -> Span | None:
    first, end, before = parts[0], parts[-1].end, "".join(words[max(at - 1, 0) : at])
    nouns, total = {part.noun for part in parts}, sum(part.size or 2 for part in parts)
    is_one_age = by_age and end > at + 1 and (first.noun in _ADULTS or first.age == "child")
    if len(parts) == 1 and not first.is_counted and not (is_one_age and first.size and words[at] != "my"):
        return None
    if parts[-1].noun == "i" and before in ("ask", "tell", "with", "to", "call"):  # "I'll ask my wife and I'll ring"
        return None
    if first.noun in _THIRD_PERSONS and nouns.isdisjoint(("me", "myself")) and not parts[-1].is_counted:
        return None  # "I asked him and I think so"
    if nouns <= _COMPANIONS and before == "with":
        total += 1
    # Friends or children alone are seldom the whole party, and "two of us are vegan" is a part of it.
    is_whole = is_one_age or not nouns.isdisjoint(_SELF | _ANYONE | _ADULTS | _PAIRS)
    is_whole &= nouns <= _NOUNS | _SELF | _THIRD_PERSONS
    if words[end - 1 : end + 1] == ["us", "are"] and before != "the":
        is_whole &= not _COMING.isdisjoint(words[end + 1 : end + 2])
    if len(parts) == 1 and not by_age and words[end : end + 1] == ["including"] and (among := _part(words, end + 1)):
        end = among.end
    ages = {part.age for part in parts}
    is_sure = is_whole and all(part.size for part in parts)
    return Span(at, end, People(total, ages.pop() if len(ages) == 1 else ""), Trust.SURE if is_sure else Trust.GUESS)


def _next_part(words: list[str], at: int) -> _Part | None:
    start = at
    while at < min(start + 2, len(words)) and words[at] in _JOINS:
        at += 1
    if (part := _part(words, at)) and part.noun not in ("him", "her"):
        return part if at > start or part.is_counted else None
    if at > start and words[at : at + 3] == ["a", "plus", "1"]:
        return _Part(at + 3, 1, "guest")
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
        case [word, *rest] if word in _THIRD_PERSONS and _JOINS.issuperset(rest[:1]):
            return _Part(at + 1, 1, word)
        case ["both" | "pair", "of", "us", *_]:
            return _Part(at + 3, 2, "people", True)
        case ["both", owner, noun, *_] if owner in ("the", *_OWNERS) and noun in _NOUNS:
            return _Part(at + 3, 2, noun, True)
        case ["both", noun, *_] if noun in _NOUNS:
            return _Part(at + 2, 2, noun, True)
        case ["my", "other" | "better", "half", *_]:
            return _Part(at + 3, 1, "partner")
        case [word, "of", "us", *_] if word != "1" and (size := _size(words, at)):
            return _Part(at + 3, size, "people", True)
        case [_, "plus" | "+", *_] | [_, "and", "me" | "myself", *_] if size := _size(words, at):
            return _Part(at + 1, size, "adults")
        case ["a", group, "of", _] if group in _GROUPS:
            return _part(words, at + 1)
        case [group, "of", _, *rest] if group in _GROUPS and (size := _size(words, at + 2)):
            return _Part(at + 3 + (not _NOUNS.isdisjoint(rest)), size, "people", True)
    word = "".join(words[at : at + 1])
    owned = word in _OWNERS or word in ("the", "their")
    size = _size(words, at + owned)
    if size is not None or owned or word in ("a", "an"):
        at += 1 + (owned and size is not None)
    elif word not in _COMPANIONS - {"mate"} and word != "baby":  # "me, wife and baby" needs no articles
        return None
    at += 2 * (words[at : at + 2] == ["of", "my"])
    at += at + 1 < len(words) and words[at] in _ADJECTIVES and words[at + 1] in _NOUNS
    if (noun := "".join(words[at : at + 1])) not in _NOUNS or (noun == "family" and not owned):
        return None
    if words[at + 1 : at + 2] and words[at + 1] in _FOR_GUESTS:
        return None
    if size is not None:
        return _Part(at + 1, size * (2 if noun in _PAIRS else 1), noun, True)
    if noun == "other":
        return None
    is_plural = noun.endswith(("s", "children", "family", "people")) and noun not in ("boss", "missus")
    return _Part(at + 1, 2 if noun in ("parents", "twins") else None if is_plural else 1, noun)
