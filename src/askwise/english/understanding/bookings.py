"""Reads what a turn says about a booking that exists: its reference, and a wish to move, cancel or add to it."""

import re

from askwise.dialogue.acts import Meaning
from askwise.dialogue.agent_acts import REFERENCE
from askwise.dialogue.prompts import about_booking
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.open_types import OpenType
from askwise.domain.symbols import plain_words
from askwise.english.dictation.characters import read_characters
from askwise.english.speaking.phrasing import Phrasing
from askwise.english.understanding.spotting import task_roles
from askwise.english.understanding.utterance import LIKELY, Utterance
from askwise.english.words import FILLERS

SHORTEST_REFERENCE = 2
SURE = 0.85  # the least chance of a wish to call off what is being arranged, which drops every wish
LEAVES_SEARCH = 0.25  # that of a wish for a new booking during the search for an old one, which loses nothing
_ANY_CODE = OpenType("code")
_BOOKING = r"(?:booking|reservation|appointment|tickets?|slot|table|visit)"
_REFERENCE = re.compile(
    r"(?i)\b(?:(?:my|the) )?(?:booking )?(?:reference|ref|confirmation)(?: number| code)?\b(?: is|:)?"
    r"|(?:(?<=booking)|(?<=reservation)|(?<=appointment))(?: number| no\.?)? #?(?=\d{6})"
)
_OTHER_DETAIL = re.compile(r"(?i)\b(?:name|phone|mobile|e-?mail|my number)\b|$")
_ANOTHER = frozenset(("another", "2nd", "more", "additional", "new"))
_MOVING = frozenset(("move", "reschedule", "rebook", "rearrange", "postpone", "cancel"))  # which open the time again
_WHEN = "date", "time", "weekday"
_FOR_ANOTHER = re.compile(
    r"(?i)\b(?:for )?(?:(?:my|our|a) (?:son|daughter|child|kid|husband|wife|partner|mother|mum|mom|father|dad|brother"
    r"|sister|friend|colleague)|some(?:one|body) else)\b(?: in\b)?"
)
_HAS_ONE = r"\b(?:(?:i|we)(?:.?ve)? (?:booked|reserved)|already (?:got|have|booked)|(?:have|got) (?:\w+ ){1,3}booked)\b"
_NAMES_ONE = re.compile(rf"(?i)\b(?:my|our|an?|the) (?:\w+ )?{_BOOKING}\b|{_HAS_ONE}")
_EARLIER_ONE = re.compile(rf"(?i)\b(?:first|old|earlier|original|other) (?:one\b|{_BOOKING})")


def take_reference(turn: Utterance) -> list[Meaning]:
    domain, state, text = turn.domain, turn.state, turn.spotted.said
    cue = _REFERENCE.search(text) if state.can_find and not _has_own_reference(domain, state) else None
    if not cue and turn.asked != REFERENCE:
        return []
    start = cue.end() if cue else 0
    end = next(_OTHER_DETAIL.finditer(text, start)).start()
    if (said := read_characters(text[start:end], _ANY_CODE)) and len(said.characters) >= SHORTEST_REFERENCE:
        typed = text[start + said.start : start + said.end]
        if re.search(r"\d", said.characters) or (not cue and typed.isupper()):
            turn.take((cue.start() if cue else said.start, start + said.end))
            return [Meaning("reference", None, said.characters if " " in typed else typed)]
    if cue and state.booking:  # "what was my reference?"
        turn.take((0, len(text)))
        return [Meaning("status")]
    return []


def errand(turn: Utterance) -> list[Meaning]:
    """Returns the wish to move, cancel or add a booking, if the turn has one that can be meant now."""
    domain, state, text = turn.domain, turn.state, turn.spotted.said
    earlier = earlier_booking(domain, text, state)
    if turn.prompt == "cancel" and earlier:
        return [Meaning("cancel", domain.booking_slot, earlier)]
    has_one = bool(state.booking or state.earlier)
    # At a read-back, "yes, change my booking" is no new wish. And before anything is booked, neither is "change it".
    is_arranging = turn.prompt == "read_back" or (not has_one and bool(state.offer.rows or turn.prompt == "check"))
    chances = {"cancel": turn.intents["cancel"]}
    if not is_arranging:
        chances["move"] = turn.intents["move"]
        if has_one or state.lookup:
            chances["new"] = max(turn.intents["new"], turn.intents["book"] if state.lookup else 0)
    kind = max(chances, key=chances.__getitem__)
    names_one = bool(earlier or _NAMES_ONE.search(text) or _EARLIER_ONE.search(text))
    if kind == "move" and not has_one:  # "make that eleven" moves nothing, where there may be nothing to move
        is_said = names_one or not _MOVING.isdisjoint(turn.words)
        least = LIKELY if is_said else SURE if state.can_find and not turn.has_phrase("book") else 1
    elif kind == "new" and state.lookup:
        least = LEAVES_SEARCH
    else:
        least = LIKELY if has_one or names_one or not state.roles else SURE
    if chances[kind] <= least:
        return []
    if kind == "cancel":
        return [Meaning(kind, domain.booking_slot if names_one else None, earlier)]
    if kind == "move":
        wished = " ".join(turn.text(run.place) for run in turn.runs("value") if run.stance == "wish")
        return [Meaning(kind, None, earlier_booking(domain, text, state, besides=wished))]
    names = [role for role, type in domain.open_types.items() if type.name == "name"]
    return [Meaning(kind, names[0] if names and _FOR_ANOTHER.search(text) else None)]


def is_needed(turn: Utterance, wish: Meaning, found: list[Meaning]) -> bool:
    """New values change the booking in hand by themselves, and the name of another task begins a frame of its own."""
    domain, state = turn.domain, turn.state
    given = {each.slot or "": each.value for each in found if each.kind in ("inform", "revise")}
    tasks = {role: value for role, value in given.items() if role in task_roles(domain)}
    if wish.kind == "new":
        is_same_task = all(state.known.get(role) == value for role, value in tasks.items())
        return is_same_task or not _ANOTHER.isdisjoint(turn.words)
    if wish.kind == "move" and tasks:
        return not _MOVING.isdisjoint(turn.words) or "change" in turn.words
    if wish.kind != "move" or not state.booking or wish.value or not given:
        return True
    return not _MOVING.isdisjoint(turn.words) and any(domain.types.get(slot) in _WHEN for slot in given)


def earlier_booking(domain: Domain, text: str, state: DialogueState, besides: str = "") -> str | None:
    """The place of an earlier booking, from 1, if the words fit it better than the booking in hand."""
    if not state.earlier:
        return None
    said, standing = (
        {*plain_words(text)} - {*plain_words(besides)} - FILLERS,
        [*state.earlier, *filter(None, [state.booking])],
    )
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
