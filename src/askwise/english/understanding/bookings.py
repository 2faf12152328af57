"""Reads what a turn says about a booking that exists: its reference, and a wish to move it or to make another."""

import re
from itertools import chain

from askwise.dialogue.acts import Meaning
from askwise.dialogue.prompts import about_booking
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.open_types import OpenType
from askwise.domain.symbols import plain_words
from askwise.english.dictation.characters import read_characters
from askwise.english.speaking.phrasing import Phrasing
from askwise.english.words import FILLERS

SHORTEST_REFERENCE = 2
_ANY_CODE = OpenType("code")
_BOOKING = r"(?:booking|reservation|appointment|tickets?|slot|table|visit)"
_OWN = rf"(?:my|our)(?: \w+)? {_BOOKING}\b"
_ANOTHER = r"(?:another|a second|one more|a new|an additional)"
_CANNOT = r"\b(?:can.?t|cannot|won.?t be able to)"
_REFERENCE = re.compile(
    r"(?i)\b(?:(?:my|the) )?(?:booking )?(?:reference|ref|confirmation)(?: number| code)?\b(?: is|:)?"
    r"|(?:(?<=booking)|(?<=reservation)|(?<=appointment))(?: number| no\.?)? #?(?=\d{6})"
)
_OTHER_DETAIL = re.compile(r"(?i)\b(?:name|phone|mobile|e-?mail|my number)\b|$")
_MOVE = re.compile(
    rf"(?i)\b(?:re-?schedule|re-?book|re-?arrange|postpone)\b(?: (?:my|our|the|an?) {_BOOKING}| it)?"
    rf"|\b(?:move|change|shift|switch|push|push back|bring forward) (?:my|our|the|an?)(?: \w+)? {_BOOKING}\b"
    r"(?: back\b[^,.]*| (?:on|from|at|for) [^,.]{1,40}?(?= to\b))?"  # which is when it is now, and no wish
    rf"|{_CANNOT} (?:make|attend|come to) {_OWN}(?!.*cancel)[^,.]*"
    r"|^\W*(?:to )?move(?: it| one)?(?: please)?\W*$"
)
_MOVE_IT = re.compile(r"(?i)\bmove (?:it|that)\b")
_CANNOT_COME = re.compile(rf"(?i){_CANNOT} (?:make it|come)\b(?!.*\b(?:cancel|book|before|after|until|but)\b)[^,.]*")
_ASKS_AFTER = re.compile(rf"(?i)^(?!.*cancel).*(?:\b(?:when|what time|check|checking|forgot\w*)\b.*\b{_OWN}).*")
_ASKS_OUTCOME = re.compile(r"(?i)^\W*did (?:it|that) (?:work|go through)\W*$")
_NEW = re.compile(
    rf"(?i)\b(?:(?:book|make|need|want|like) )?{_ANOTHER} {_BOOKING}\b"
    r"|\b(?:also )?(?:book|make|need|want|like) (?:an appointment|a booking|a reservation)\b"
    r"|\bbook (?:another|a second|one more|a new)(?: one)?\b|\balso (?:book(?: one)?|(?:need|want|like) one)\b"
    r"|\bbook\b(?=.*\b(?:as well|too)\b(?: ?[,.?!]| please|$))"
)
_FOR_ANOTHER = re.compile(
    r"(?i)\b(?:for )?(?:(?:my|our|a) (?:son|daughter|child|kid|husband|wife|partner|mother|mum|mom|father|dad|brother"
    r"|sister|friend|colleague)|some(?:one|body) else)\b(?: in\b)?"
)
_NOT_MEANT = re.compile(r"(?i)(?:n['\u2019]t|\b(?:not|dont|wont|if|how))\b[\w ]{0,20}$")
_NAMES_ONE = re.compile(rf"(?i)\b(?:my|our|an?|the) (?:\w+ )?{_BOOKING}\b")
_EARLIER_ONE = re.compile(rf"(?i)\b(?:first|old|earlier|original|other) (?:one\b|{_BOOKING})")


def take_bookings(domain: Domain, text: str, state: DialogueState) -> tuple[list[Meaning], str]:
    """With the text that is left for the understander."""
    if not domain.books and not state.booking and not state.can_find:
        return [], text
    prompt = state.agent_act.type if state.agent_act else ""
    if prompt == "confirm_cancel" and state.earlier and (other := _earlier_booking(domain, text, state)):
        return [Meaning("cancel", domain.booking_slot, other)], ""
    found = list[Meaning]()
    cue = _REFERENCE.search(text) if state.can_find and not _has_own_reference(domain, state) else None
    if cue or prompt == "ask_reference":
        start = cue.end() if cue else 0
        end = next(_OTHER_DETAIL.finditer(text, start)).start()
        if (said := read_characters(text[start:end], _ANY_CODE)) and len(said.characters) >= SHORTEST_REFERENCE:
            typed = text[start + said.start : start + said.end]
            if re.search(r"\d", said.characters) or (not cue and typed.isupper()):
                found.append(Meaning("reference", None, said.characters if " " in typed else typed))
                text = f"{text[: cue.start() if cue else said.start]} {text[start + said.end :]}"
    if state.booking and not found and (cue or _ASKS_OUTCOME.search(text)):
        return [Meaning("status")], ""
    for kind, pattern in _errands(domain, state, prompt):
        if (wish := pattern.search(text)) and not _NOT_MEANT.search(text[: wish.start()]):
            rest = _as_wish(text, wish)
            if kind == "move" or (kind == "new" and state.booking and "instead" in text.lower()):
                return [*found, Meaning("move", None, _earlier_booking(domain, wish[0], state))], rest
            names = [role for role, type in domain.open_types.items() if type.name == "name"]
            if kind == "new" and names and _FOR_ANOTHER.search(rest):
                return [*found, Meaning(kind, names[0])], _FOR_ANOTHER.sub("", rest)
            return [*found, Meaning(kind)], rest
    return found, text


def _errands(domain: Domain, state: DialogueState, prompt: str) -> list[tuple[str, re.Pattern[str]]]:
    """Those that can be meant now. At a read-back, "yes, change my booking" is no new wish."""
    if state.booking:
        wishes = [("move", _MOVE), ("move", _MOVE_IT), ("new", _NEW), *_another_of_a_task(domain)]
        return [] if prompt == "read_back" else wishes
    if state.offer.rows or not (state.can_find or state.earlier):
        return []
    if state.earlier and prompt == "ask_more":
        return [("move", _MOVE), ("move", _MOVE_IT)]
    opening = [("move", _CANNOT_COME), ("status", _ASKS_AFTER)] * (not state.turns)
    return [("move", _MOVE), *opening, *[("new", _NEW)] * bool(state.lookup)]


def _another_of_a_task(domain: Domain) -> list[tuple[str, re.Pattern[str]]]:
    """As in "a second hotel". The task's name stays in the text, for the understander."""
    names = []
    for role in domain.graph.deciding:
        concept = domain.spec.concepts.get(domain.concept_of[role])
        names += [*domain.values_of(role), *chain.from_iterable(concept.synonyms.values() if concept else ())]
    return [("new", re.compile(rf"(?i)\b{_ANOTHER}(?= (?:{'|'.join(map(re.escape, names))})\b)"))] if names else []


def _as_wish(text: str, errand: re.Match[str]) -> str:
    """To ask whether it can be moved to Friday is to wish for Friday."""
    before, after = text[: errand.start()], text[errand.end() :]
    if not (target := re.match(r"(?i)\s*(?:to|for|until) (?=\w)", after)):
        return f"{before} {after}"
    return f"{re.sub(r'[^,.!?]*$', '', before)} I would like {after[target.end() :].replace('?', '.', 1)}"


def about_a_booking(meaning: Meaning, text: str, domain: Domain, state: DialogueState) -> Meaning:
    """To cancel "my appointment" is more than to call off what is being arranged."""
    if meaning.kind != "cancel":
        return meaning
    earlier = _earlier_booking(domain, text, state)
    return meaning._replace(slot=domain.booking_slot, value=earlier) if earlier or _NAMES_ONE.search(text) else meaning


def _earlier_booking(domain: Domain, text: str, state: DialogueState) -> str | None:
    """The place of an earlier booking, from 1, if the words fit it better than the booking in hand."""
    if not state.earlier:
        return None
    said, standing = {*plain_words(text)} - FILLERS, [*state.earlier, *filter(None, [state.booking])]
    phrasing = Phrasing(domain, state.now)
    fits = [len(said & {*plain_words(phrasing.row(about_booking("status", domain, each)))}) for each in standing]
    best = max(reversed(range(len(standing))), key=fits.__getitem__)
    if fits.count(fits[best]) > 1 and _EARLIER_ONE.search(text):
        return "1"
    return str(best + 1) if best < len(state.earlier) and fits[best] else None


def _has_own_reference(domain: Domain, state: DialogueState) -> bool:
    """A role may be called that too."""
    names = " ".join(domain.roles[role].label or role for role in domain.open_types)
    return state.lookup is None and _REFERENCE.search(names.replace("_", " ")) is not None
