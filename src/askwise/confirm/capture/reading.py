"""What a caller's words make of an open value: a whole try, more of one, or a change to the one in hand."""

import re
from typing import Literal, NamedTuple

from askwise.confirm.capture.belief import UNSAID
from askwise.confirm.capture.corrections import correct
from askwise.confirm.capture.dictation import Dictated, read_characters, read_email, read_text
from askwise.confirm.capture.names import is_introduced, read_name, respelled
from askwise.confirm.words import answer_in, plain_words
from askwise.domain.open_types import Incomplete, Invalid, OpenType
from askwise.domain.symbols import NO

MAX_CHARACTERS = 600  # of a text, that are read
_SECOND_THOUGHT = re.compile(r"(?i)\b(?:sorry|no(?=,)|i mean|make that|correction|actually)\b")


class Reading(NamedTuple):
    characters: str
    kind: Literal["whole", "continuation", "part", "correction"]
    start: int  # of the words in the text
    end: int


class Context(NamedTuple):
    characters: str = ""  # in hand: the best so far, or the beginning of a value
    part: tuple[int, int] | None = None  # of them, that was asked for
    is_read_back: bool = False  # they have just been, or were refused


def read(text: str, type: OpenType, context: Context) -> Reading | None:
    text = text[:MAX_CHARACTERS]
    if type.name == "text":
        return (found := read_text(text)) and Reading(found.characters, "whole", found.start, found.end)
    reading, starts = None, [0, *(found.start() for found in _SECOND_THOUGHT.finditer(text))][:4]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):  # as in "0 1 3 4, sorry, 0 1 3 5"
        own = Context(reading.characters, None, True) if reading else context
        if later := _read_once(text[start:end], type, own):
            is_settled = reading and later.kind == "whole" and not type.valid(later.characters)
            if not (is_settled and type.valid(own.characters)):
                reading = later._replace(start=reading.start if reading else start + later.start, end=start + later.end)
    if reading and (value := type.valid(reading.characters)):
        return reading._replace(characters=type.characters(value))
    return reading


def _read_once(text: str, type: OpenType, context: Context) -> Reading | None:
    before, corrected = context.characters, correct(text, context.characters, type)
    found = _read_name(text, context) if type.name == "name" else _read_other(text, type)
    # A whole value that begins before the correction's words was not meant as a part of them.
    begins_earlier = found is not None and corrected is not None and found.start < corrected.start
    is_whole = begins_earlier and found and type.valid(found.characters)
    if corrected and not is_whole:
        return Reading(corrected.characters, "correction", corrected.start, corrected.end)
    if not found:
        return None
    if type.name == "name":  # as in "Smyth with a y", which a recogniser writes as Smith
        is_marked = "with" in plain_words(text[found.end :])[:2]
        found = (
            is_marked and (mark := correct(text, found.characters, type)) and mark._replace(start=found.start)
        ) or found
        return Reading(found.characters, "correction" if context.is_read_back else "whole", found.start, found.end)
    characters, kind = _placed(found.characters, before, type, context)
    return Reading(characters, kind, found.start, found.end)


def _read_other(text: str, type: OpenType) -> Dictated | None:
    return read_email(text) if type.name == "email" else read_characters(text, type)


def _read_name(text: str, context: Context) -> Dictated | None:
    """After a read-back, "splendid" is no new name."""
    found = read_name(text, context.characters)
    if not found or not context.is_read_back or answer_in(text) == NO or is_introduced(text):
        return found
    is_several_words = len(plain_words(text[found.start : found.end])) > 1
    return found if is_several_words or respelled(context.characters, found.characters) else None


def _placed(
    said: str, before: str, type: OpenType, context: Context
) -> tuple[str, Literal["whole", "continuation", "part", "correction"]]:
    """Where characters that are no value by themselves belong."""
    if type.valid(said) or not before:
        return said, "whole"
    if context.part and len(said) == context.part[1] - context.part[0]:
        return UNSAID * context.part[0] + said + UNSAID * (len(before) - context.part[1]), "part"
    if _is_incomplete(before, type):
        if not said.startswith(before) and (type.valid(before + said) or _is_incomplete(before + said, type)):
            return before + said, "continuation"
        return (before + said, "continuation") if type.valid(before + said) else (said, "whole")
    if not context.is_read_back or before.startswith(said):
        return said, "whole"
    if type.name == "email":
        return (f"{said}@{before.partition('@')[2]}", "correction") if "@" not in said else (said, "whole")
    starts = range(len(before) - len(said) + 1) if 1 < len(said) <= 0.7 * len(before) else ()
    alike, start = max(((sum(map(str.__eq__, said, before[at:])), at) for at in starts), default=(0, 0))
    if len(said) / 2 <= alike < len(said):
        return before[:start] + said + before[start + len(said) :], "correction"
    return (before + said, "correction") if type.valid(before + said) else (said, "whole")


def _is_incomplete(characters: str, type: OpenType) -> bool:
    try:
        type.value(characters)
    except Invalid as fault:
        return isinstance(fault, Incomplete)
    return False
