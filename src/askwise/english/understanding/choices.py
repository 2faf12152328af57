"""Reads what a turn says about the agent's offer: "the second one", "anything cheaper?", "the time is wrong"."""

import re
from collections.abc import Iterator

from askwise.dialogue.acts import Meaning
from askwise.dialogue.agent_acts import Listing, Question
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY
from askwise.english.understanding.cues import HINT
from askwise.english.understanding.spotting import Spotted, covered
from askwise.english.understanding.utterance import Utterance
from askwise.english.words import ENGLISH, PAUSES, listed

_POSITIONS = {"1st": 1, "2nd": 2, "3rd": 3, "former": 1, "last": -1, "latter": -1, "final": -1}
_ONE = "(?:1|option|choice|showing|slot)"
_CHOICE = re.compile(
    rf"(?<!\S)(?:(?P<word>\d(?:st|nd|rd|th)|last|latter|former|final|middle)(?: (?P<one>{_ONE}))?"
    rf"|(?:number|option|choice|#) (?P<number>\d))(?!\S)"
)
_BARE_NUMBER = re.compile(r"(?P<number>\d)(?: ,)?(?: please)?(?: \.)?")
_ASKS_ABOUT = re.compile(
    r"(?:^|\b(?:and|but|so) )(?:is|does|where|wheres|when|how much|what time|whats|what (?:\w+ )?is)\b"
)
_NO_CHOICE = frozenset(("not", "a", "at", "my", "our", "but", "except"))  # before it, as in "a second"
_OBJECTIONS = frozenset(("wrong", "incorrect", "mistake", "change", "different", "another", "other"))
_COMPARISONS = {
    phrase: (name, *key.split())
    for name, lists in ENGLISH["comparisons"].items()
    for key, phrases in lists.items()
    for phrase in listed(phrases)
}


def take_choice(domain: Domain, state: DialogueState, spotted: Spotted) -> tuple[list[Meaning], Spotted]:
    """The position that a turn picks, or asks about, among what the agent has just named, and the rest of the turn."""
    prompt, text = state.agent_act, " ".join(spotted.words)
    items = (prompt.rows or prompt.options) if prompt else ()
    if prompt is None or not items:
        return [], spotted
    found = _CHOICE.search(text) or (_BARE_NUMBER.fullmatch(text) if prompt.rows[1:] else None)
    if found is None:
        return [], spotted
    start, parts = text.count(" ", 0, found.start()), found.groupdict()
    words, word = range(start, start + found[0].count(" ") + 1), parts.get("word")
    position = int(parts["number"]) if parts["number"] else _position(word or "", len(items))
    clause = spotted.around(start, PAUSES)
    before, after = spotted.words[clause.start : start], spotted.words[words.stop : clause.stop]
    # "The 2nd" may be a date, and "first let me check" is no choice.
    may_be_date = any(type in ("date", "day") for type in map(domain.types.get, (prompt.role or "", *prompt.slots)))
    is_dated = any(each.start <= start and each.end > words.stop for each in spotted.mentions) or any(
        each.start < start - 1 < each.end or (each.start == start - 1 and spotted.words[each.start] != "the")
        for each in spotted.mentions
    )
    is_clear = (
        parts.get("one") or parts["number"] or ("the" in before[-1:] and not is_dated) or after in ([], ["please"])
    )
    if not is_clear or (word and is_dated) or position > len(items) or not _NO_CHOICE.isdisjoint(before[-2:]):
        return [], spotted
    if before[-2:] in (["on", "the"], ["until", "the"]) and not parts.get("one") and "date" in domain.types.values():
        return [], spotted
    has_more = isinstance(prompt, Listing | Question) and prompt.count < prompt.total
    if word == "last" and parts.get("one") in ("showing", "slot") and has_more:  # it is the last of all there are
        return [], spotted
    if may_be_date and word and word[0].isdecimal() and not parts.get("one") and _is_listed_day(spotted, start, state):
        return [], spotted
    kind = "about" if _ASKS_ABOUT.search(" ".join(before)) else "choose"
    return [Meaning(kind, None, str(position))], spotted.without(range(start - (before[-1:] == ["the"]), words.stop))


def _position(word: str, count: int) -> int:
    return (
        2 if word == "middle" and count == 3 else _POSITIONS.get(word) or (int(word[0]) if word[:1].isdecimal() else 99)
    )


def _is_listed_day(spotted: Spotted, at: int, state: DialogueState) -> bool:
    """Whether an ordinal is a day that the domain has, so that it is more likely meant as that."""
    mentions = [each for each in spotted.mentions if each.start <= at < each.end]
    return any(reading.values for each in mentions for reading in each.readings)


def chosen_role(turn: Utterance) -> Iterator[Meaning]:
    """In answer to "is that for the arrival or the departure?"."""
    prompt = turn.state.agent_act
    if prompt and prompt.type == "which_role":
        for role in turn.slots(turn.cues, list(prompt.options))[:1]:
            turn.cues = []
            yield Meaning("choose", None, str(prompt.options.index(role) + 1))


def comparisons(turn: Utterance, given: set[str | None]) -> Iterator[Meaning]:
    """Revisions such as "later", and orders such as "the cheapest"."""
    words, at = turn.words, 0
    taken = turn.explained | covered(each for each in turn.phrases if each.kind in ("bye", "idle", "wait", "any"))
    while at < len(words):
        phrase = next((p for end in (at + 2, at + 1) if (p := tuple(words[at:end])) in _COMPARISONS), ())
        if phrase and at not in taken:
            name, kind, relation = _COMPARISONS[phrase]
            if words[at - 1 : at] == ["the"] and len(turn.state.offer.rows) > 1:  # "the cheaper one" is among those
                kind = "order"
            if words[at - 1 : at] != ["not"] and words[turn.spotted.around(at, PAUSES).start] != "why":
                if (slot := _compared(turn, name, at)) and (slot not in given or kind == "order"):
                    turn.cues = [cue for cue in turn.cues if slot not in cue.weights]
                    turn.phrases = [each for each in turn.phrases if each.kind not in ("another", "help", "any")]
                    yield Meaning(kind, slot, relation=relation)
        at += len(phrase) or 1


def _compared(turn: Utterance, name: str, at: int) -> str | None:
    """The slot of a fitting type that a cue names. Money and time need none; an amount such as "more" does."""
    domain, clause = turn.domain, turn.spotted.around(at, PAUSES)
    types = {"money": ["money"], "time": ["time", "date", "weekday", "month"]}.get(name, ["number", "money"])
    slots = [slot for type in types for slot, own in domain.types.items() if own == type and slot in domain.searched]
    cues = [cue for cue in turn.cues if cue.start in clause and not cue.small]
    if named := [slot for slot in slots if any(cue.weights.get(slot, 0) > HINT for cue in cues)]:
        return named[0]
    if name == "time" and turn.words[at] not in ("earlier", "later", "too", "latest", "last"):
        # The soonest is on the first day, unless that is settled.
        days = [slot for slot in slots if domain.types[slot] != "time" and turn.state.known.get(slot, ANY) == ANY]
        slots = [slot for slot in days if all(each.role != slot for each in turn.bound)] + slots
    if name in ("money", "time"):
        return next(iter(slots), None)
    return next((slot for slot in slots if re.search(ENGLISH["compared"].get(name, "$^"), slot.lower())), None)


def objections(turn: Utterance, given: set[str | None]) -> Iterator[Meaning]:
    """A role that is said to be wrong, with no value in its place."""
    state = turn.state
    places = [at for at, word in enumerate(turn.words) if word in _OBJECTIONS and at not in turn.valued]
    if state.agent_act and state.agent_act.type == "ask_change" and not (given or "?" in turn.words):
        places = places or [cue.start for cue in turn.cues if not cue.small]  # to name a role answers that question
    if not places or not state.roles:
        return
    clause = turn.spotted.around(places[0], PAUSES)
    cues = [cue for cue in turn.cues if cue.start in clause]
    is_passing_over = turn.words[places[0]] in ("another", "different", "other")
    if is_passing_over:  # "another movie under $12" is about the movie alone
        cues = [cue for cue in cues if cue.start == places[0] + 1]
    roles = turn.slots(cues, list(turn.domain.roles))[:1] if is_passing_over or turn.valued.isdisjoint(clause) else []
    if roles and roles[0] not in given and not (is_passing_over and roles[0] == turn.asked):
        turn.cues = [cue for cue in turn.cues if cue not in cues]
        turn.phrases = [each for each in turn.phrases if each.kind not in ("another", "book")]
        yield Meaning("wrong", roles[0])
    elif not (given or is_passing_over) and state.agent_act and state.agent_act.type in ("ask_more", "read_back"):
        turn.phrases = [each for each in turn.phrases if each.kind != "book"]
        yield Meaning("wrong")
