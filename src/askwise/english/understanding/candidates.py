"""Asks the model about each value that a reader has found: which slot it is for, and what is meant by it."""

import re
from itertools import pairwise
from typing import NamedTuple

from askwise.dialogue.state import NO_ROLE
from askwise.english.understanding import caution
from askwise.english.understanding.days_in_hand import in_the_week_in_hand, is_that_day
from askwise.english.understanding.lexicon import Mention, Needs, Reading
from askwise.english.understanding.model.labels import BOUNDS, POSITIONS
from askwise.english.understanding.ranges import marker, spans
from askwise.english.understanding.roles import way_of
from askwise.english.understanding.spotting import covered, task_roles
from askwise.english.understanding.utterance import LIKELY, SHORT, Utterance
from askwise.english.words import PAUSES

POSSIBLE = 0.4  # the least chance at which a value is put to the user
STRAY = 0.7  # that for one which may well be there by chance
FITTING = 0.15  # and the least that the model must give to the slots which a reader has found it fit for
CLEAR = 0.65  # that of one role, below which the user is asked which of two a correction is for
RULES_ODDS, RULES_ODDS_IN_A_CORRECTION = 3, 20  # for the role that the rules choose, which know what was said last
TABLE_ODDS = 3  # for a slot that has the value, against one that lacks it
AGREED_ODDS = 2  # for a wish that the rules would have taken too
REQUESTED = 0.8  # the chance of a question about a slot, from which a value for it is part of that question
_IS_IT = re.compile(r"(?:so |and )?is (?:it|that|this)(?! possible| ok| all)(?: \w+){0,2}")
_MEANT = "wish", "refuse", "withdraw", "ask", *BOUNDS


class Candidate(NamedTuple):
    mention: Mention
    slot: str  # or a concept, if it is not clear which of its roles is meant
    reading: Reading
    stance: str
    chance: float


def candidates(turn: Utterance) -> list[Candidate]:
    """Returns those that may be meant, from left to right."""
    spotted, way = turn.spotted, way_of(turn.domain, turn.state, turn.spotted)
    is_one = len(spotted.mentions) == 1  # "or" is a value only by itself
    valued = covered(each for each in spotted.mentions if is_one or each.readings[0].needs != Needs.EMPHASIS)
    is_bare = all(at in valued or word in PAUSES or word in ("please", "the") for at, word in enumerate(turn.words))
    found = [_candidate(turn, mention, way, is_bare) for mention in spotted.mentions]
    for at, pair in enumerate(pairwise(spotted.mentions)):
        if spans(spotted, *pair):  # one end of a range is not meant without the other
            first, second = found[at : at + 2]
            found[at : at + 2] = first or _as_partner(second, pair[0]), second or _as_partner(first, pair[1])
    return [*filter(None, found)]


def _as_partner(taken: Candidate | None, mention: Mention) -> Candidate | None:
    if not taken or taken.stance not in ("wish", *BOUNDS):
        return None
    own = [each for each in mention.readings if each.concept == taken.reading.concept and (each.values or each.other)]
    return taken._replace(mention=mention, reading=own[0]) if own else None


def _candidate(turn: Utterance, mention: Mention, way: tuple[str, ...], is_bare: bool) -> Candidate | None:
    """A turn `is_bare` if it has nothing but values."""
    place = turn.spotted.place(mention.start, mention.end)
    if not turn.is_free(place) or not (stances := turn.stances(place)):
        return None
    together = [each for each in turn.spotted.mentions if each[:2] == mention[:2]]  # "tonight" is a day and a time
    chances, bound = turn.slot_chances(place), turn.marked(place, "bound")
    slots = _slot_chances(turn, chances, _possible(turn, mention, way, len(together) > 1))
    odds = RULES_ODDS if {"meant", "mean"}.isdisjoint(turn.words) else RULES_ODDS_IN_A_CORRECTION
    slots = {slot: chance * (odds if slot in bound else 1) for slot, chance in slots.items()}
    with_values = turn.slots.fitting(mention._replace(readings=[each for each in mention.readings if each.values]))
    if with_values:
        slots = {slot: chance / (1 if slot in with_values else TABLE_ODDS) for slot, chance in slots.items()}
    slot, total = max(slots, key=slots.__getitem__), sum(slots.values())
    reading = next(each for each in mention.readings if each.concept == turn.domain.concept_of.get(slot, slot))
    reading = in_the_week_in_hand(turn, mention, slot, reading)

    if not bound and turn.marked(place, "held") and turn.words[mention.end : mention.end + 1] == ["to"]:
        stances = {"withdraw": 1.0}  # "change the 14th to the 15th"
    elif _is_about_the_offer(turn, mention, slot):
        stances = {"ask": 1 - stances["none"] - stances["question"]}
    elif _is_wish_as_it_stands(turn, slot, reading, stances, is_bare):
        stances = {"wish": 1.0}
    elif stances["none"] + stances["question"] > LIKELY and _is_overlooked(turn, mention, slot, reading):
        return Candidate(mention, slot, reading, "wish", LIKELY)
    elif max(total, sum(chances.get(one, 0) for each in together for one in turn.slots.fitting(each))) < FITTING:
        return None
    elif reading.values and not reading.needs:  # a condition that the table can hold after all
        stances = stances | {"wish": stances["wish"] + stances["extra"], "extra": 0}
    stance, chance = _stance(turn, mention, slot, stances)
    share = slots[slot] / total if total else 1 / len(slots)
    if share < CLEAR and stance == "wish" and _corrects_one_of_several(turn, reading.concept, slots):
        slot, share = reading.concept, 1

    # Words that may be there by chance, and that no rule would have taken, need more from the model.
    is_stray = bool(reading.needs and not is_bare and not bound)
    has_no_value = not (reading.values or reading.other or reading.ends)
    if chance * (1 if share >= LIKELY else share) < (STRAY if is_stray or has_no_value else POSSIBLE):
        return None
    if slot in bound and stance == "wish" and len(turn.words) < caution.LONG:  # two opinions, and no story
        chance = AGREED_ODDS * chance / (1 + (AGREED_ODDS - 1) * chance)
    most = CLEAR if is_stray or caution.is_suspect(turn, mention, slot, reading, stance) else 1
    chance = min(caution.in_a_story(turn, slot, chance * share), most, reading.confidence)
    return Candidate(mention, slot, reading, stance, round(chance, 2))


def _is_overlooked(turn: Utterance, mention: Mention, slot: str, reading: Reading) -> bool:
    """Whether it is worth a check though the model takes it for part of a story.

    That is so of a day that the turn points back to, and of the one value for the role that was asked, if the model
    has found nothing else to do with the turn.
    """
    if turn.state.roles.get(slot, NO_ROLE).wish.value is None and is_that_day(turn, mention, slot):
        return True
    is_answer = turn.prompt == "ask" and slot == turn.asked and len(reading.values) == 1 and not reading.doubtful
    rivals = [each for each in turn.spotted.mentions if each != mention and slot in turn.slots.fitting(each)]
    has_other_use = turn.runs("question") or any(run.slot == slot for run in turn.runs("value")) or "?" in turn.words
    is_by_chance = mention.number or (reading.needs and turn.words[: mention.start][-1:] != ["the"])
    return is_answer and not (rivals or has_other_use or is_by_chance or turn.slots_with("any"))


def _is_about_the_offer(turn: Utterance, mention: Mention, slot: str) -> bool:
    """Whether it stands in a question such as "is it on Monday?", which must change no wish."""
    opening = turn.spotted.text(turn.spotted.around(mention.start, PAUSES).start, mention.start)
    is_asked = bool(_IS_IT.fullmatch(opening)) or slot in turn.slots_with("request", REQUESTED)
    return is_asked and bool(turn.state.offer.rows)


def _possible(turn: Utterance, mention: Mention, way: tuple[str, ...], has_partner: bool) -> list[str]:
    """Returns the slots that it fits. While no task is chosen, a month with a day is for a role that has one."""
    fitting = [slot for slot in turn.slots.fitting(mention) if slot in turn.shown] or turn.slots.fitting(mention)
    paired = [slot for slot in fitting if any(slot in pair for pair in turn.domain.rules.dates)]
    return paired if paired and has_partner and {*fitting}.isdisjoint(way) else fitting


def _slot_chances(turn: Utterance, chances: dict[str, float], fitting: list[str]) -> dict[str, float]:
    """A month and its day are said together, so the model may point to either."""
    partners = {role: pair for pair in turn.domain.rules.dates for role in pair}
    return {slot: sum(chances.get(each, 0) for each in partners.get(slot, [slot])) for slot in fitting}


def _is_wish_as_it_stands(turn: Utterance, slot: str, reading: Reading, stances: dict[str, float], bare: bool) -> bool:
    """Values by themselves are, in whatever language. So is the name of a task, even in "is there an event?"."""
    if slot in task_roles(turn.domain) and not reading.doubtful and not reading.needs:
        is_side_question = stances["question"] > LIKELY and reading.values == (turn.state.known.get(slot),)
        return stances["refuse"] + stances["withdraw"] < LIKELY and not is_side_question
    is_expected = slot == turn.asked or reading.needs == Needs.NOTHING
    is_expected |= reading.needs == Needs.EMPHASIS and turn.prompt == "open"
    is_otherwise_meant = sum(stances[each] for each in _MEANT[1:]) > LIKELY or "?" in turn.words
    is_otherwise_meant |= (
        stances["none"] > REQUESTED and reading.needs != Needs.NOTHING and len(turn.spotted.mentions) > 1
    )
    is_a_position = any(turn.intents[f"pick{each}"] > LIKELY for each in POSITIONS) and turn.prompt == "list"
    return bare and is_expected and not (is_otherwise_meant or is_a_position)


def _stance(turn: Utterance, mention: Mention, slot: str, stances: dict[str, float]) -> tuple[str, float]:
    """Returns the likeliest but for none. Those that come to the same count together."""
    chances = {each: stances.get(each, 0) for each in _MEANT}
    is_told = slot in turn.domain.searched or slot in turn.state.known
    has_begun = turn.state.told or turn.state.roles or turn.state.offer.rows
    if not (is_told and has_begun):  # there is nothing to ask about yet
        chances["wish"] += chances.pop("ask")
    found = marker(turn.spotted, mention)
    if slot not in turn.domain.scales:
        chances["wish"] += sum(chances.pop(each) for each in BOUNDS)
    elif any(spans(turn.spotted, *pair) for pair in pairwise(turn.spotted.mentions) if mention in pair):
        chances["wish"] += sum(chances.pop(each) for each in BOUNDS)  # which end of the range it is shows by its place
    elif found and turn.domain.types[slot] in found.types:
        chances[found.relation] += chances.pop("wish") + stances.get("extra", 0)
        for other in (each for each in BOUNDS if each != found.relation and len(turn.words) <= SHORT):
            chances[found.relation] += chances.pop(other)  # there is no room for a story that turns it round
    stance = max(chances, key=chances.__getitem__)
    if stance in BOUNDS:
        chance = sum(chances.get(each, 0) for each in BOUNDS if each[0] == stance[0])
        return found.relation if found and found.relation[0] == stance[0] else stance, chance
    return stance, chances["refuse"] + chances["withdraw"] if stance in ("refuse", "withdraw") else chances[stance]


def _corrects_one_of_several(turn: Utterance, concept: str, chances: dict[str, float]) -> bool:
    roles = [role for role in turn.domain.roles_of.get(concept, ()) if chances.get(role, 0) > FITTING]
    have_values = all(turn.state.roles.get(role, NO_ROLE).wish.single for role in roles)
    is_alone = sum(any(one.concept == concept for one in each.readings) for each in turn.spotted.mentions) == 1
    return len(roles) > 1 and have_values and is_alone and concept not in turn.domain.roles
