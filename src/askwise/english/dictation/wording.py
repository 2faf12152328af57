"""An open value in a form that can be checked by ear, and the questions for one."""

import re

from askwise.confirm import Retry
from askwise.domain.open_types import EXTENSION, OpenType
from askwise.english.dictation.characters import PROVIDERS
from askwise.english.dictation.spelling import CODE_WORDS, UNITS
from askwise.english.speaking.sentences import PLAIN, Sentences

_MARKS = {".": "dot", "@": "at", "_": "underscore", "-": "dash", "+": "plus", "/": "slash", "'": "apostrophe"}
_WELL_KNOWN = PROVIDERS | {"com", "org", "net", "edu", "gov"}
_NUMBERED = "order", "booking", "account", "customer", "ticket"  # labels of codes
_MAX_REPEATED = 40  # more characters than this are not said back


def noun(label: str, type: OpenType, say: Sentences = PLAIN) -> str:
    """What sentences call the value."""
    if label in ("phone", "telephone", "mobile") or (type.name == "code" and label in _NUMBERED):
        return say("topic_number", label=label.removeprefix("tele"))
    return say("topic_email") if label == "email" else label


def written(value: str, type: OpenType) -> str:
    """For a summary. A voice would read a run of digits as one large number."""
    if type.name not in ("phone", "code"):
        return value
    marks = _MARKS | {EXTENSION: "extension"} if type.name == "phone" else _MARKS
    return ", ".join(" ".join(marks.get(each, each) for each in group) for group in type.groups(value))


def by_ear(value: str, type: OpenType, say: Sentences = PLAIN) -> str:
    if type.name == "name":
        letters = ", ".join(map(_letter_by_letter, value.replace(".", "").split()))
        return say("spelled", value=value, letters=letters)
    if type.name == "email":
        local, at, host = value.partition("@")
        parts = [*map(_letter_by_letter, re.split(r"(\W|_)", local)), _letter_by_letter(at)]
        parts += [each if each in _WELL_KNOWN else _letter_by_letter(each) for each in re.split(r"(\W)", host)]
        return ", ".join(filter(None, parts)).replace("dot, ", "dot ").replace(", at, ", ", at ")
    if type.name == "text":
        return f'"{value}"'
    if type.name == "phone":
        return written(value, type)
    groups = (each for group in type.groups(value) for each in re.findall(r"[A-Z]|[^A-Z]+", group))
    return ", ".join(
        say("spelled_letter", letter=each, word=CODE_WORDS[each]) if each in CODE_WORDS else _letter_by_letter(each)
        for each in groups
    )


def read_back(value: str, label: str, type: OpenType, say: Sentences = PLAIN) -> str:
    return say("confirm_question_open", label=noun(label, type, say), value=by_ear(value, type, say))


def ask(label: str, type: OpenType, retry: Retry | None, say: Sentences = PLAIN) -> str:
    """Words the first question for a value, or the one that asks for it again."""
    name = noun(label, type, say)
    if retry is None:
        return say("request_open" if type.name in ("code", "text") else "request_personal", label=name)
    if retry.part:
        return _ask_for_part(retry.characters, *retry.part, type, say)
    again = say({"name": "request_spelling", "email": "request_letters"}.get(type.name, "request_again"), label=name)
    if retry.fault is None:
        return again
    heard, fault = by_ear(retry.characters, type, say), say(f"request_fault_{retry.fault}")
    if retry.why == "incomplete":
        return say("request_rest", words=heard, fault=fault, label=name)
    is_repeated = type.name not in ("name", "text") and len(retry.characters) <= _MAX_REPEATED
    return say("request_invalid_heard" if is_repeated else "request_invalid", words=heard, fault=fault, question=again)


def _ask_for_part(characters: str, start: int, end: int, type: OpenType, say: Sentences) -> str:
    part = say("request_characters" if type.has_letters else "request_digits", number=UNITS[end - start])
    if start == 0 or end == len(characters):
        return say("request_last_part" if start else "request_first_part", part=part)
    return say("request_middle_part", part=part, value=by_ear(characters[:start], type, say))


def _letter_by_letter(word: str) -> str:
    return " ".join(_MARKS.get(each, each) for each in word.upper()) if word.isascii() or word.istitle() else word


def hints(type: OpenType) -> list[str]:
    """The words that such a value is dictated in."""
    digits = [*UNITS, "oh", "double", "triple"] * (type.name in ("phone", "code", "email"))
    letters = ["as in", *CODE_WORDS.values()] * (type.has_letters and type.name != "text")
    return [*digits, *letters, *["at", "dot", "underscore", "dash", *sorted(_WELL_KNOWN)] * (type.name == "email")]
