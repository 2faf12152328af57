"""Finds a booking from another dialogue, by its reference together with one detail that the user gave for it."""

from askwise.dialogue import prompts
from askwise.dialogue.acts import REFERENCE, Act
from askwise.dialogue.bookings import Bookings, Unreachable
from askwise.dialogue.hearing import Hearing
from askwise.dialogue.open_roles import capture_of
from askwise.dialogue.operations import listed, take_up
from askwise.dialogue.state import Booking, DialogueState, Lookup
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, fold, plain_words

MAX_GUESSES = 3  # in one dialogue
_TELLING = "phone", "email", "name", "code"  # the types of detail that are asked for, the best first


def is_wanted(turn: Hearing) -> bool:
    """In the middle of making a booking, a bare "cancel" or "is it booked?" is about that one."""
    state, kinds = turn.state, turn.kinds
    if "reference" in kinds:
        return not state.booking or reference_key(kinds["reference"].value or "") != reference_key(
            state.booking.reference
        )
    is_idle = not state.offer.rows and not turn.prompt.role
    is_named = "move" in kinds or ("cancel" in kinds and kinds["cancel"].slot is not None)
    return not (state.booking or state.earlier) and (
        is_named or (is_idle and not kinds.keys().isdisjoint(("cancel", "status")))
    )


def reference_key(reference: str) -> str:
    """What its spellings share."""
    return "".join(plain_words(reference))


def hear_lookup(domain: Domain, turn: Hearing, bookings: Bookings) -> Lookup | None:
    """Returns the lookup once it has found its booking, which is then the dialogue's."""
    state, kinds, prompt = turn.state, turn.kinds, turn.prompt.type
    purpose = next((kind for kind in ("cancel", "move") if kind in kinds), None)
    lookup = state.lookup or Lookup("status")
    wishes = {slot: value for slot, value in turn.act.inform.items() if slot in domain.searched and "move" in kinds}
    lookup = lookup._replace(
        purpose=purpose or lookup.purpose,
        details=lookup.details | _details(domain, turn),
        wanted=Act("inform", wishes, wishes=turn.act.wishes, doubted=turn.act.doubted) if wishes else lookup.wanted,
    )
    if "reference" in kinds:
        lookup = _with_reference(turn, lookup, bookings.reference_digits)
    if lookup != state.lookup:
        turn.advance()
    elif turn.no and "wait" not in kinds and prompt in ("ask_reference", "ask_detail"):
        turn.told.append(Act("cannot_find"))
        turn.ask(Act("closing"))
    state.lookup = lookup
    if not (lookup.reference and lookup.details) or state.guesses >= MAX_GUESSES:
        return None
    try:
        found = [each for each in bookings.find(lookup.reference, lookup.details) if _fits(domain, state, each, lookup)]
    except Unreachable:
        turn.told.append(Act("cannot_search"))
        state.lookup, turn.progress = lookup._replace(details={}), False
        return None
    if not found:
        bookings.note_guess(lookup.reference, lookup.details)
        state.guesses, state.lookup = state.guesses + 1, lookup._replace(reference="", details={})
        turn.told.append(Act("not_found"))
        return None
    state.earlier += (state.booking,) if state.booking else ()
    state.earlier = tuple(each for each in state.earlier if each.reference != found[0].reference)
    state.lookup = None
    take_up(state, listed(domain, state, found[0]))
    turn.told.append(prompts.about_booking("located", domain, state))
    return lookup


def _with_reference(turn: Hearing, lookup: Lookup, digits: int) -> Lookup:
    """One of a known length may come in groups, and what cannot be one costs no guess."""
    said = turn.kinds["reference"].value or ""
    if digits:
        said = reference_key(said)
        said = lookup.begun + said if len(lookup.begun + said) <= digits else said
    if not digits or len(said) == digits:
        return lookup._replace(reference=said, begun="")
    begun = said if len(said) < digits else ""
    turn.told.append(Act("short_reference", total=digits, reference=begun))
    turn.dealt_with = True
    return lookup._replace(reference="", begun=begun)


def lookup_prompt(domain: Domain, state: DialogueState) -> Act:
    assert state.lookup
    if state.guesses >= MAX_GUESSES:
        return Act("closing")
    if not state.lookup.reference:
        return Act("ask_reference", {}, (REFERENCE,))
    return Act("ask_detail", {}, (_detail_roles(domain)[0],))


def _detail_roles(domain: Domain) -> list[str]:
    """Where a booking has something of the user's own, such as their name, nothing that is easier to guess counts."""
    own = [role for name in _TELLING for role, type in domain.open_types.items() if type.name == name]
    own = sorted(own, key=lambda role: domain.roles[role].optional)
    if own and not domain.roles[own[0]].optional:
        return own
    columns = [role for role in domain.roles if role in domain.searched]
    return [*sorted(columns, key=lambda role: domain.types.get(role) not in ("date", "weekday"))[:1], *own]


def _details(domain: Domain, turn: Hearing) -> dict[str, str]:
    """A value of a column counts only as an answer, since otherwise it may be what the user wants instead."""
    details = {}
    for role in _detail_roles(domain):
        if (words := turn.act.inform.get(role, ANY)) == ANY:
            continue
        if role in domain.open_types:
            details[role] = capture_of(domain, role).value_of(words) or ""
        elif turn.prompt.type == "ask_detail" and turn.act.wish(role).single:
            details[role] = words
    return {role: value for role, value in details.items() if value}


def _fits(domain: Domain, state: DialogueState, booking: Booking, lookup: Lookup) -> bool:
    """Whatever the backend has checked. A surname alone will do for a name."""
    known = domain.tasks[booking.task].by_slot(booking.cells) | booking.values

    def is_same(role: str, given: str) -> bool:
        value, scale = known.get(role) or "", domain.scales.get(role)
        if type := domain.open_types.get(role):
            words = plain_words(domain.spelling(role, value) or value)
            return plain_words(given) in (words, words[-1:] if type.name == "name" else words)
        places = [scale.place(each, state.now.date()) for each in (value, given)] if scale else [None]
        return fold(value) == fold(given) or (places[0] is not None and places[0] == places[1])

    is_its_reference = reference_key(booking.reference) == reference_key(lookup.reference)
    return is_its_reference and all(is_same(*detail) for detail in lookup.details.items())
