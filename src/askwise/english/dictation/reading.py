"""What a caller's words make of an open value: a whole try, more of one, or a change to the one in hand."""

import re
from collections import Counter

from rapidfuzz.distance import Levenshtein

from askwise.confirm.capture.dictation import Context, Kind, Passage
from askwise.domain.open_types import EXTENSION, UNSAID, Incomplete, Invalid, OpenType
from askwise.domain.symbols import NO, plain_words
from askwise.english.answers import answer_in
from askwise.english.dictation.characters import PROVIDERS, Dictated, read_characters, read_email, read_phone, read_text
from askwise.english.dictation.corrections import correct
from askwise.english.dictation.names import read_name, respelled

MAX_CHARACTERS = 600  # of a text, that are read
_NOISE = re.compile(r"\[[\w ]*\]|\([a-z ]+\)")  # as a recogniser notes it
_COUNTRY_CODE = re.compile(r"(?:\+|00)\d{1,3}")
_HINT = re.compile(
    r"(?i)[, ]*\b(?:(?:that'?s |spelled |spelt )+)?(?P<hint>with(?:out)? (?P<how>an?|the|two|double|one|a double) "
    r"(?P<letter>p ?h|[a-z])(?:'?s)?(?: (?:at|on) the end)?)(?![\w'])"
)
_ADDITION = re.compile(r"(?i)(?:(?:yes|yeah),? )?(?:and also|and|also) ")
_SECOND_THOUGHT = re.compile(r"(?i)\b(?:no(?=,)|(?:no )?sorry|(?:no )?wait|i mean|make that|correction|actually)\b")


def read(text: str, type: OpenType, context: Context) -> Passage | None:
    text = _NOISE.sub(lambda found: " " * len(found[0]), text[:MAX_CHARACTERS])
    if type.name == "text":
        return _read_note(text, context)
    reading, starts = None, [0, *(found.start() for found in _SECOND_THOUGHT.finditer(text))][:4]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):  # as in "0 1 3 4, sorry, 0 1 3 5"
        own = Context(reading.characters, None, True) if reading else context
        is_denial = answer_in(text[start:end]) == NO and len(text.strip(" .")) > 1  # "N" is a letter here
        is_refused = own.is_refused or _SECOND_THOUGHT.match(text, start) or is_denial
        if later := _read_once(text[start:end], type, own._replace(is_refused=bool(is_refused))):
            is_stray = reading and later.kind == "whole" and not type.valid(later.characters)
            if not (is_stray and type.valid(own.characters)):
                reading = later._replace(start=reading.start if reading else start + later.start, end=start + later.end)
    if reading and (value := type.valid(reading.characters)):
        return reading._replace(characters=type.characters(value))
    return reading


def _read_note(text: str, context: Context) -> Passage | None:
    if not (found := read_text(text)):
        return None
    if context.characters and (addition := _ADDITION.match(found.characters)):
        return Passage(f"{context.characters}, and {found.characters[addition.end() :]}", "correction", *found[1:])
    return Passage(found.characters, "whole", found.start, found.end)


def _read_once(text: str, type: OpenType, context: Context) -> Passage | None:
    corrected = correct(text, context.characters, type)
    if type.name == "name":
        found = _read_name(text, context)
    elif type.name == "email":
        found = read_email(text)
    else:
        found = read_phone(text, type) if type.name == "phone" else read_characters(text, type)
    # A whole value that begins before the correction's words was not meant as a part of them.
    is_whole = found and corrected and found.start < corrected.start and type.valid(found.characters)
    if corrected and not is_whole:
        return Passage(corrected.characters, "correction", corrected.start, corrected.end)
    if not found:
        return None
    if type.name == "name":
        return Passage(found.characters, "correction" if context.is_read_back else "whole", found.start, found.end)
    characters, kind = _placed(found.characters, type, context)
    is_idle = kind == "whole" and len(characters) == 1 and type.valid(context.characters)
    return None if is_idle or (kind == "whole" and characters == "0") else Passage(characters, kind, *found[1:])


def _read_name(text: str, context: Context) -> Dictated | None:
    """After a read-back, "splendid" is no new name."""
    if hinted := _hinted_name(text, context.characters):
        return hinted
    if not (found := read_name(text, context.characters)):
        return None
    is_several_words = len(plain_words(text[found.start : found.end])) > 1
    is_alike = respelled(context.characters, found.characters)
    if not context.is_read_back or context.is_refused or is_several_words or is_alike:
        return found
    is_surname = " " not in context.characters and not plain_words(text[: found.start])
    return found._replace(characters=f"{context.characters} {found.characters}") if is_surname else None


def _hinted_name(text: str, before: str) -> Dictated | None:
    """As in "Katherine with a K, Voss", and in "Smyth with a y", which a recogniser writes as Smith."""
    hint = _HINT.search(text)
    if not hint or not (head := read_name(text[: hint.start()], before)):
        return None
    words = head.characters.split()
    for at in reversed(range(len(words))):  # the hint is for the last word that it fits
        if hint["hint"].lower().startswith("with a") and hint["letter"].lower() in words[at].lower():
            if hint["letter"].lower() != "e" and "double" not in hint["how"].lower():
                break  # an e may be one more at the end
        if marked := correct(hint["hint"], words[at], OpenType("name")):
            words[at] = marked.characters
            break
    rest = text[hint.end() :]
    tail = _hinted_name(rest, "") or read_name(rest, "")
    if not tail or plain_words(rest[: tail.start]):
        return Dictated(" ".join(words), head.start, hint.end())
    name = " ".join(words)
    return Dictated(respelled(name, tail.characters) or f"{name} {tail.characters}", head.start, hint.end() + tail.end)


def _placed(said: str, type: OpenType, context: Context) -> tuple[str, Kind]:
    """Where some characters belong among those in hand."""
    before, part = context.characters, context.part
    if not before:
        return said, "whole"
    if type.name == "phone" and said.startswith(EXTENSION):
        return before.partition(EXTENSION)[0] + said, "correction"
    if _COUNTRY_CODE.fullmatch(before) and type.name == "phone" and not said.startswith(("+", "00")):
        if type.valid(before + said) and not context.is_refused:  # though the rest may be a number at home too
            return before + said, "continuation"
    if type.valid(said):  # a code of any length may still go on
        goes_on = type.name == "code" and len(said) <= 4 and not context.is_refused and said not in before
        is_longer = goes_on and context.is_read_back and Levenshtein.distance(said, before) > 1
        return (before + said, "correction") if is_longer and type.valid(before + said) else (said, "whole")
    if part and len(said) == part[1] - part[0]:
        return UNSAID * part[0] + said + UNSAID * (len(before) - part[1]), "part"
    if _is_incomplete(before, type):
        return _continued(said, before, type, context.is_refused)
    if not context.is_read_back or before.startswith(said):
        return said, "whole"
    return (changed, "correction") if (changed := _changed(said, before, type)) else (said, "whole")


def _continued(said: str, before: str, type: OpenType, is_refused: bool) -> tuple[str, Kind]:
    """The next group; or the last one corrected or said again; or an area code that comes last; or a new beginning."""
    if is_refused and len(said) < len(before):
        return before[: -len(said)] + said, "correction"
    overlaps = (before[:-size] + said for size in range(3, len(before)) if said.startswith(before[-size:]))
    if whole := next(filter(type.valid, (before + said, *overlaps, said + before)), None):
        return whole, "continuation"
    begins_again = said.startswith(before) and len(said) > 2
    return (
        (before + said, "continuation") if _is_incomplete(before + said, type) and not begins_again else (said, "whole")
    )


def _changed(said: str, before: str, type: OpenType) -> str | None:
    """A piece after a read-back takes the place of the piece that is most like it."""
    if type.name == "email":
        local, _, host = before.partition("@")
        if "@" in said:
            return None
        if said.partition(".")[0] in PROVIDERS or said.rpartition(".")[2] == host.rpartition(".")[2]:
            return f"{local}@{said}" if "." in said else f"{local}@{said}.{host.partition('.')[2]}"
        return f"{said}@{host}"
    starts = range(len(before) - len(said) + 1) if 1 < len(said) <= 0.7 * len(before) else ()
    alike, start = max(((_likeness(said, before[at : at + len(said)]), at) for at in starts), default=(0, 0))
    if len(said) / 2 <= alike < len(said):
        return before[:start] + said + before[start + len(said) :]
    return before + said if type.valid(before + said) else None


def _likeness(said: str, piece: str) -> float:
    """A character counts half if it is there but in another place, as when two were swapped."""
    return (sum(map(str.__eq__, said, piece)) + (Counter(said) & Counter(piece)).total()) / 2


def _is_incomplete(characters: str, type: OpenType) -> bool:
    try:
        type.value(characters)
    except Invalid as fault:
        return isinstance(fault, Incomplete)
    return False
