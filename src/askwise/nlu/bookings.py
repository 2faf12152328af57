"""Reads what a turn says about a booking that exists: its reference, and a wish to move it or to make another."""

import re

from askwise.confirm.capture.dictation import read_characters
from askwise.dialogue.acts import Meaning
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.open_types import OpenType

SHORTEST_REFERENCE = 2
_ANY_CODE = OpenType("code")
_BOOKING = r"(?:booking|reservation|appointment|tickets?|slot|table|visit)"
_REFERENCE = re.compile(
    r"(?i)\b(?:(?:my|the) )?(?:booking )?(?:reference|ref|confirmation)(?: number| code)?\b(?: is|:)?"
)
_OTHER_DETAIL = re.compile(r"(?i)\b(?:name|phone|mobile|e-?mail|my number)\b|$")
_MOVE = re.compile(
    rf"(?i)\b(?:re-?schedule|re-?book|re-?arrange|postpone)\b(?: (?:my|our|the|an?) {_BOOKING}| it)?"
    rf"|\b(?:move|change|shift|switch|push back|bring forward) (?:my|our|the|an?)(?: \w+)? {_BOOKING}\b"
    r"(?: (?:on|from|at|for) [^,.]{1,40}?(?= to\b))?"  # which is when it is now, and no wish
    rf"|\b(?:can.?t|cannot|won.?t be able to) (?:make|attend|come to) (?:my|our)(?: \w+)? {_BOOKING}\b"
    r"(?!.*cancel)[^,.]*"
    r"|^\W*(?:to )?move(?: it| one)?(?: please)?\W*$"
)
_MOVE_IT = re.compile(r"(?i)\bmove (?:it|that)\b")
_NEW = re.compile(
    rf"(?i)\b(?:(?:book|make|need|want|like) )?(?:another|a second|one more|a new|an additional) {_BOOKING}\b"
)
_NEW_ONE = re.compile(r"(?i)\bbook (?:another|a second|one more)(?: one)?\b")
_NOT_MEANT = re.compile(r"(?i)(?:n['\u2019]t|\b(?:not|dont|wont|if|how))\b[\w ]{0,20}$")
_NAMES_ONE = re.compile(rf"(?i)\b(?:my|our|an?|the) (?:\w+ )?{_BOOKING}\b")


def take_bookings(domain: Domain, text: str, state: DialogueState) -> tuple[list[Meaning], str]:
    """With the text that is left for the understander."""
    if not any(task.books for task in domain.tasks.values()) and not state.booking and not state.can_find:
        return [], text
    found, prompt = list[Meaning](), state.agent_act.type if state.agent_act else ""
    cue = _REFERENCE.search(text) if state.can_find and not _has_own_reference(domain, state) else None
    if cue or prompt == "ask_reference":
        start = cue.end() if cue else 0
        end = next(_OTHER_DETAIL.finditer(text, start)).start()
        said = read_characters(text[start:end], _ANY_CODE)
        if said and len(said.characters) >= SHORTEST_REFERENCE and (re.search(r"\d", said.characters) or not cue):
            typed = text[start + said.start : start + said.end]
            found.append(Meaning("reference", None, said.characters if " " in typed else typed))
            text = f"{text[: cue.start() if cue else said.start]} {text[start + said.end :]}"
    if cue and state.booking and not found:
        return [Meaning("status")], ""
    is_agreeing = prompt == "read_back"  # where "yes, change my booking" is no new wish
    patterns = [("move", _MOVE), *[("move", _MOVE_IT)] * bool(state.booking), ("new", _NEW), ("new", _NEW_ONE)]
    for kind, pattern in () if is_agreeing and state.booking else patterns:
        is_possible = state.booking or (kind == "move" and state.can_find and not state.offer.rows)
        if is_possible and (wish := pattern.search(text)) and not _NOT_MEANT.search(text[: wish.start()]):
            is_instead = kind == "new" and "instead" in text.lower()
            return [*found, Meaning("move" if is_instead else kind)], _as_wish(text, wish)
    return found, text


def _as_wish(text: str, errand: re.Match[str]) -> str:
    """To ask whether it can be moved to Friday is to wish for Friday."""
    before, after = text[: errand.start()], text[errand.end() :]
    if not (target := re.match(r"(?i)\s*(?:to|for|until) (?=\w)", after)):
        return f"{before} {after}"
    return f"{re.sub(r'[^,.!?]*$', '', before)} I would like {after[target.end() :].replace('?', '.', 1)}"


def about_a_booking(meaning: Meaning, text: str, domain: Domain) -> Meaning:
    """To cancel "my appointment" is more than to call off what is being arranged."""
    is_named = meaning.kind == "cancel" and _NAMES_ONE.search(text)
    return meaning._replace(slot=domain.booking_slot) if is_named else meaning


def _has_own_reference(domain: Domain, state: DialogueState) -> bool:
    """A role may be called that too."""
    names = " ".join(domain.roles[role].label or role for role in domain.open_types)
    return state.lookup is None and _REFERENCE.search(names.replace("_", " ")) is not None
