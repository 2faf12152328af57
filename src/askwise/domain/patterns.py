"""A code's pattern as the shapes that it allows, so that it is matched, spoken and decoded position by position."""

import re
import string
from functools import lru_cache
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from askwise.util.validation import Problem

Shape = tuple[str, ...]  # for each position, the characters that it can have
MAX_LENGTH, MAX_SHAPES, MAX_PATTERN = 40, 1000, 200
_ALPHANUMERIC = string.digits + string.ascii_uppercase
_CATEGORIES = {"CATEGORY_DIGIT": string.digits, "CATEGORY_WORD": _ALPHANUMERIC, "CATEGORY_SPACE": " "}


@lru_cache(64)
def shapes_of(pattern: str) -> tuple[Shape, ...]:
    """The shortest first."""
    if len(pattern) > MAX_PATTERN:
        raise Problem(f"a pattern has at most {MAX_PATTERN} characters. Shorten it.", "pattern")
    try:
        shapes = [shape for shape in _sequence(_parser.parse(pattern)) if any(map(is_said, shape))]
    except (re.error, OverflowError) as error:
        raise Problem(f"the pattern is no regular expression ({error}). Correct it.", "pattern") from None
    if not shapes:
        raise Problem(f"the pattern allows no code of 1 to {MAX_LENGTH} letters and digits. Correct it.", "pattern")
    return tuple(sorted(shapes, key=len))


def is_said(position: str) -> bool:
    """One that can only be a dash or the like is filled in for the caller."""
    return any(map(str.isalnum, position))


def _sequence(items: Any) -> list[Shape]:
    shapes: list[Shape] = [()]
    for operation, argument in items:
        shapes = _followed(shapes, _item(str(operation), argument))
    return shapes


def _followed(heads: list[Shape], tails: list[Shape]) -> list[Shape]:
    joined: dict[Shape, None] = {}
    for head in heads:
        joined |= dict.fromkeys(head + tail for tail in tails if len(head) + len(tail) <= MAX_LENGTH)
        _check_count(len(joined))
    return list(joined)


def _check_count(count: int) -> None:
    if count > MAX_SHAPES:
        raise Problem(f"the pattern has over {MAX_SHAPES:,} shapes. Give lengths, as in [A-Z]{{2,4}}.", "pattern")


def _item(operation: str, argument: Any) -> list[Shape]:
    match operation:
        case "AT":
            return [()]
        case "SUBPATTERN":
            return _sequence(argument[-1])
        case "BRANCH":
            return [shape for branch in argument[1] for shape in _sequence(branch)]
        case "MAX_REPEAT" | "MIN_REPEAT":
            return _repeated(argument[0], min(argument[1], MAX_LENGTH), _sequence(argument[2]))
    return [(_characters(operation, argument),)]


def _repeated(least: int, most: int, once: list[Shape]) -> list[Shape]:
    shapes: dict[Shape, None] = {}
    so_often: list[Shape] = [()]
    for count in range(most + 1):
        so_often = _followed(so_often, once) if count else so_often
        shapes |= dict.fromkeys(so_often if count >= least else ())
        _check_count(len(shapes))
    return list(shapes)


def _characters(operation: str, argument: Any) -> str:
    match operation:
        case "LITERAL":
            return chr(argument)
        case "ANY":
            return _ALPHANUMERIC
        case "RANGE" if argument[1] - argument[0] < 128:
            return "".join(map(chr, range(argument[0], argument[1] + 1)))
        case "CATEGORY" if str(argument) in _CATEGORIES:
            return _CATEGORIES[str(argument)]
        case "IN":
            return "".join(dict.fromkeys("".join(_characters(str(kind), each) for kind, each in argument)))
    raise Problem(r"a pattern can use characters, [A-Z], \d, \w, groups, | and repeats. Rewrite it so.", "pattern")
