"""A correction of one part of a value: "the last digit is 8", "K, not C", "with a y", "it's dot org"."""

import re
from collections.abc import Callable

from askwise.domain.open_types import OpenType
from askwise.english.dictation.characters import Dictated, read_email
from askwise.english.dictation.names import capitalised, read_name, respelled
from askwise.english.dictation.spelling import MARKS, UNITS, spell

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()  # noqa: SIM905
_IS = r"(?:is|are|was|were|should be|should have been|needs to be|must be)"
_LEAD = r"(?:(?:no|nope|yes|but|sorry|actually|it'?s|it is|that'?s|i said|yeah)\b\W*)*"
_SOME = r"[^,.;!?]{1,60}?"
_END = r"(?=\W*(?:$|[.;!?]|\b(?:not|instead|please|thanks|sorry)\b))"
_NEW = rf"(?P<new>[^;!?]{{1,120}}?){_END}"
_NEXT_HINT = re.compile(r"(?i),? and (?=(?:with(?:out)?|an?|no|two|double) )")  # as in "with a y and an e"
_SOUND_ALIKE = {"y": "i", "i": "ye", "k": "c", "c": "ks", "z": "s", "s": "zc", "f": "vs", "v": "fb", "b": "pvd"}
_SOUND_ALIKE |= {"e": "ai", "a": "eo", "o": "au", "u": "o", "m": "n", "n": "m", "d": "tb", "t": "dp", "p": "bt"}
_SOUND_ALIKE |= {"g": "j", "j": "g", "ph": "fv"}

Correct = Callable[[re.Match[str], str, OpenType], str | None]


def correct(text: str, characters: str, type: OpenType) -> Dictated | None:
    """The characters as corrected, if the text is a correction that fits them."""
    text = text.replace("\u2019", "'")
    if type.name in _SPELLED and (joint := _NEXT_HINT.search(text)):
        first = correct(text[: joint.start()], characters, type)
        if first and (second := correct(f"with {text[joint.end() :]}", first.characters, type)):
            return Dictated(second.characters, first.start, len(text))
    for pattern, types, apply in _CORRECTIONS if characters else ():
        if type.name in types and (found := pattern.search(text)) and (corrected := apply(found, characters, type)):
            cased = {"name": _as_name, "email": str.lower}.get(type.name, str.upper)
            return Dictated(cased(corrected), *found.span())
    return None


def _as_name(name: str) -> str:
    return capitalised(re.sub(r"\b[a-z](?=\w*[A-Z]|\w*$)", lambda first: first[0].upper(), name))


def _spelled(words: str, type: OpenType) -> str:
    """In lower case. In a name or an address, a word stands for itself."""
    characters, word = spell(words, type.has_letters), words.strip()
    is_word = type.name in ("name", "email") and word.isalpha() and len(word) > 3 and not characters.isdecimal()
    return (word if is_word else characters).lower()


def _at_position(found: re.Match[str], characters: str, type: OpenType) -> str | None:
    new, place, count = _spelled(found["new"], type), found["place"].lower(), (found["count"] or "").lower()
    length = (UNITS.index(count) if count in UNITS else int(count)) if count else len(new)
    fitting = {"digit": str.isdecimal, "letter": str.isalpha}.get((found["unit"] or "").lower(), str.isalnum)
    is_local = type.name == "email" and "@" in characters
    places = [at for at, each in enumerate(characters.partition("@")[0] if is_local else characters) if fitting(each)]
    first = _ORDINALS.index(place) if place in _ORDINALS else len(places) - length - (place not in ("last", "final"))
    if not new or not length or first < 0 or first + length > len(places):
        return None
    return characters[: places[first]] + new + characters[places[first + length - 1] + 1 :]


def _at_an_end(found: re.Match[str], characters: str, type: OpenType) -> str | None:
    if not (new := _spelled(found["new"], type)) or len(new) >= len(characters):
        return None
    if "end" in found[0].lower():
        return characters[: -len(new)] + new
    return new + (characters[len(new) :] if type.valid(characters) else characters)


def _in_place_of(found: re.Match[str], characters: str, type: OpenType) -> str | None:
    """Of several that could be meant, the last is changed. The read-back shows whether that was right."""
    new, old = _spelled(found["new"], type), _spelled(found["old"], type)
    at = characters.lower().rfind(old)
    return characters[:at] + new + characters[at + len(old) :] if new and old and at >= 0 else None


def _with_letter(found: re.Match[str], characters: str, type: OpenType) -> str | None:
    """As in "Smyth with a y", "two t's" and "without the h"."""
    letter, how = found["letter"].lower().replace(" ", ""), found["how"].lower()
    name, at, domain = characters.partition("@")
    if how in ("two", "double", "2"):
        old, new = f"{letter}+", letter * 2
    elif how in ("one", "single", "1"):
        old, new = f"{letter}{{2}}", letter
    elif how.startswith(("without", "no")):
        old, new = letter, ""
    elif letter == "e" and (found["end"] or not re.search("[aei]", name[1:])):
        old, new = "(?<!e)$", letter
    elif letter == "e" and "e" in name.lower():
        return None
    else:
        old, new = f"[{_SOUND_ALIKE.get(letter, letter)}]", letter
    places = [*re.finditer(old, name, re.IGNORECASE)]
    return name[: places[0].start()] + new + name[places[0].end() :] + at + domain if len(places) == 1 else None


def _inserted(found: re.Match[str], characters: str, type: OpenType) -> str | None:
    """As in "there is a 7 after nora". Of several places that could be meant, it is the first."""
    said = found["new"].lower()
    new = MARKS.get(said, "") if type.name == "email" and said in MARKS else _spelled(found["new"], type)
    old = "@" if found["old"].lower() in ("at", "at sign", "@") else _spelled(found["old"], type)
    if not new or not old or (at := characters.lower().find(old)) < 0:
        return None
    at += len(old) if found["side"].lower() == "after" else 0
    return characters[:at] + new + characters[at:]


def _with_mark(found: re.Match[str], characters: str, type: OpenType) -> str | None:
    """As in "no dot" and "a dot between jo and smith"."""
    local, at, host = characters.partition("@")
    if found["gone"]:
        return local.replace(MARKS[found["gone"].lower()], "") + at + host
    left = found["left"].lower()
    return local.replace(left, left + MARKS[found["mark"].lower()], 1) + at + host


def _part_of_name(found: re.Match[str], characters: str, type: OpenType) -> str | None:
    words = characters.split()
    if not (new := read_name(found["new"], "")):
        return None
    is_first = found["which"].lower().startswith("first")
    if len(words) < 2 and not respelled(characters, new.characters):  # the other half of the name
        return f"{new.characters} {characters}" if is_first else f"{characters} {new.characters}"
    return " ".join([new.characters, *words[1:]] if is_first else [*words[:-1], new.characters])


def _end_of_address(found: re.Match[str], characters: str, type: OpenType) -> str | None:
    if not type.valid(characters) or not (new := read_email(found["new"])):
        return None
    return characters.rpartition(new.characters[0])[0] + new.characters


_ALL, _SPELLED = ("phone", "code", "name", "email"), ("name", "email")
_PLACE = rf"(?P<place>(?:second|next)(?: to)? last|penultimate|last|final|{'|'.join(_ORDINALS)})"
_UNIT = r"(?: (?P<unit>digit|letter|number|character|part|bit|one)s?)?"
_MARK = "dot|underscore|dash|hyphen"
_ADD = r"(?:there(?:'?s| is| are| should be)|add|put|insert|missed|missing|forgot|left out|needs|with)(?: an?| the)?"
_OF = r"(?: (?:of|in) (?:my|the)(?: \w+){1,2}?)?"
_CORRECTIONS: list[tuple[re.Pattern[str], tuple[str, ...], Correct]] = [
    (re.compile(pattern, re.IGNORECASE), types, apply)
    for pattern, types, apply in (
        (rf"\b(?:my |the )?(?P<which>first |last |family |sur)name(?: {_IS}|'s) {_NEW}", ("name",), _part_of_name),
        (
            rf"\b{_ADD} (?P<new>{_SOME}) (?P<side>after|before|in front of) (?:the )?(?P<old>{_SOME}){_END}",
            _ALL,
            _inserted,
        ),
        (rf"\b{_PLACE}(?: (?P<count>\d|{'|'.join(UNITS[2:])}))?{_UNIT}{_OF}(?: {_IS}|'s) {_NEW}", _ALL, _at_position),
        (rf"\b(?:(?:ends?|ending|starts?|begins?) (?:in|with)|area code(?: {_IS})?) {_NEW}", _ALL, _at_an_end),
        (rf"^\W*{_LEAD}(?P<new>{_SOME}) at the (?:end|start|beginning)\b", _ALL, _at_an_end),
        (rf"\bnot (?P<old>{_SOME})(?:,? but|,? it'?s|,) {_NEW}", _ALL, _in_place_of),
        (rf"^\W*{_LEAD}(?P<new>{_SOME}),? (?:not|instead of|rather than) (?P<old>{_SOME}){_END}", _ALL, _in_place_of),
        (rf"\b(?:change the|the) (?P<old>{_SOME}) (?:to|should be|is) {_NEW}", _ALL, _in_place_of),
        (
            r"\b(?P<how>with(?:out)? (?:an?|the)|no|two|double|one|single|[12]) (?P<letter>p ?h|[a-z])(?:'?s)?"
            r"(?P<end> (?:at|on) the end)?\W*$",
            _SPELLED,
            _with_letter,
        ),
        (
            rf"\b(?:(?:no|without(?: the| a)?) (?P<gone>{_MARK})\W*$|(?P<mark>{_MARK}) between (?P<left>\w+) and)",
            ("email",),
            _with_mark,
        ),
        (rf"^\W*{_LEAD}(?P<new>(?:at |@|dot ).+)", ("email",), _end_of_address),
    )
]
