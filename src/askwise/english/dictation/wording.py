"""An open value in a form that can be checked by ear, and the questions for one."""

import re

from askwise.confirm import Retry
from askwise.domain.open_types import OpenType
from askwise.english.dictation.characters import PROVIDERS
from askwise.english.dictation.spelling import CODE_WORDS, UNITS

_MARKS = {".": "dot", "@": "at", "_": "underscore", "-": "dash", "+": "plus", "/": "slash", "'": "apostrophe"}
_WELL_KNOWN = PROVIDERS | {"com", "org", "net", "edu", "gov"}
_LABELS = {"phone": "phone number", "telephone": "phone number", "mobile": "mobile number", "email": "email address"}
_FAULTS = {
    "too_long": "is too long",
    "not_a_name": "is not a name",
    "empty": "is empty",
    "not_digits": "has more than digits",
    "too_short": "is too short",
    "too_many_digits": "has too many digits",
    "no_such_number": "is not a number that exists",
    "wrong_form": "does not have the right form",
    "partial_address": "is not a whole address",
    "bad_address": "is not a valid address",
}


def noun(label: str, type: OpenType) -> str:
    """What sentences call the value."""
    is_bare = type.name == "code" and label in ("order", "booking", "account", "customer", "ticket")
    return f"{label} number" if is_bare else _LABELS.get(label, label)


def question(label: str, type: OpenType) -> str:
    is_theirs = type.name not in ("code", "text")
    return f"What is {'your' if is_theirs else 'the'} {noun(label, type)}?"


def written(value: str, type: OpenType) -> str:
    """For a summary. A voice would read a run of digits as one large number."""
    if type.name not in ("phone", "code"):
        return value
    return ", ".join(" ".join(_MARKS.get(each, each) for each in group) for group in type.groups(value))


def by_ear(value: str, type: OpenType) -> str:
    if type.name == "name":
        return f"{value}, spelled {', '.join(map(_letter_by_letter, value.replace('.', '').split()))}"
    if type.name == "email":
        local, at, host = value.partition("@")
        parts = [*map(_letter_by_letter, re.split(r"(\W|_)", local)), "at" * bool(at)]
        parts += [each if each in _WELL_KNOWN else _letter_by_letter(each) for each in re.split(r"(\W)", host)]
        return ", ".join(filter(None, parts)).replace("dot, ", "dot ").replace(", at, ", ", at ")
    if type.name == "text":
        return f'"{value}"'
    groups = (each for group in type.groups(value) for each in re.findall(r"[A-Z]|[^A-Z]+", group))
    return ", ".join(
        f"{each} as in {CODE_WORDS[each]}" if each in CODE_WORDS else _letter_by_letter(each) for each in groups
    )


def read_back(value: str, label: str, type: OpenType) -> str:
    return f"I have the {noun(label, type)} as {by_ear(value, type)}. Is that right?"


def ask(label: str, type: OpenType, retry: Retry | None) -> str:
    """Words the first question for a value, or the one that asks for it again."""
    if retry is None:
        return question(label, type)
    if retry.part:
        return _ask_for_part(retry.characters, retry.part[0], retry.part[1], type)
    if retry.fault is None:
        return _ask_again(label, type)
    heard, fault = by_ear(retry.characters, type), _FAULTS[retry.fault]
    if retry.why == "incomplete":
        return f"I have {heard} so far, which {fault}. Please go on, or say the whole {noun(label, type)} again."
    said = "That" if type.name in ("name", "text") or len(retry.characters) > 40 else f"I heard {heard}, which"
    return f"{said} {fault}. {_ask_again(label, type)}"


def _ask_for_part(characters: str, start: int, end: int, type: OpenType) -> str:
    unit = "characters" if type.has_letters else "digits"
    if start == 0 or end == len(characters):
        return f"Please say just the {'last' if start else 'first'} {UNITS[end - start]} {unit} again."
    return f"Please say just the {UNITS[end - start]} {unit} after {by_ear(characters[:start], type)}."


def _ask_again(label: str, type: OpenType) -> str:
    return {
        "name": f"Please spell the {noun(label, type)}.",
        "email": f"Please spell the {noun(label, type)}, letter by letter.",
    }.get(type.name, f"Please say the whole {noun(label, type)} again.")


def _letter_by_letter(word: str) -> str:
    return " ".join(_MARKS.get(each, each) for each in word.upper()) if word.isascii() or word.istitle() else word


def hints(type: OpenType) -> list[str]:
    """The words that such a value is dictated in."""
    digits = [*UNITS, "oh", "double", "triple"] * (type.name in ("phone", "code", "email"))
    letters = ["as in", *CODE_WORDS.values()] * (type.has_letters and type.name != "text")
    return [*digits, *letters, *["at", "dot", "underscore", "dash", *sorted(_WELL_KNOWN)] * (type.name == "email")]
