"""Binds each mentioned value to a role, by cue words, the last prompt and the dialogue so far.

This is the "advanced" understanding of Varges et al., section 5. It decides nothing: the pretrained model and the
learned understander are shown its choice, and weigh it.
"""

from collections.abc import Iterable
from typing import NamedTuple

from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY
from askwise.english.understanding.lexicon import Mention, Needs, Reading
from askwise.english.understanding.ranges import marker, spans
from askwise.english.understanding.spotting import Spotted, covered
from askwise.english.words import FILLERS, PAUSES, name_words

ENOUGH = 0.45  # of a cue, for words that could be there by chance
QUALIFIED = 0.5  # against a role such as `return_date`, where `date` would do
_DETERMINERS = frozenset(("a", "which", "that", "this", "any", "another"))
_CORRECTING, _APOLOGISING = {"meant", "mean", "change", "correction"}, {"sorry", "actually", "oops", "wait"}
_NOT_A_COUNT = frozenset(("more", "extra", "fewer", "less", "year", "night", "hour", "minute", "week"))


_SIDES = {
    "start": {"origin", "from", "departure", "checkin", "in", "pickup", "start", "leaving", "source"},
    "end": {"destination", "to", "return", "checkout", "out", "dropoff", "end", "arrival", "recipient"},
}


def side_of(role: str) -> str:
    """Of a journey or a stay, by the role's name."""
    return next((side for side, names in _SIDES.items() if not names.isdisjoint(name_words(role))), "neither")


class Bound(NamedTuple):
    mention: Mention
    role: str  # or a column, or a concept if it is not clear which of its roles is meant
    reading: Reading
    supported: bool  # by a cue or the prompt, or by standing alone


def way_of(domain: Domain, state: DialogueState, spotted: Spotted) -> tuple[str, ...]:
    """Returns the roles and columns on the way through the graph, which any value in the turn may decide."""
    known = dict(state.known)
    for mention in spotted.mentions:
        for reading in mention.readings:
            for role in domain.roles_of.get(reading.concept, ()):
                if role in domain.graph.deciding and reading.values and not reading.needs:
                    known[role] = reading.values[0]
    plan = domain.graph.plan(known)
    return (*plan.roles, *domain.searched_on(plan))


def bind_roles(domain: Domain, state: DialogueState, spotted: Spotted) -> list[Bound]:
    bound, way = list[Bound](), way_of(domain, state, spotted)
    slots = dict.fromkeys([*domain.roles, *domain.row_names, *domain.types])
    replaced = _replaced(domain, state, spotted)
    for mention in spotted.mentions:
        by_concept = {each.concept: each for each in mention.readings}
        # The first wins a tie.
        readings = {
            slot: by_concept[name] for slot in slots if (name := domain.concept_of.get(slot, slot)) in by_concept
        }
        if corrected := _corrected(domain, state, spotted, mention, readings, replaced):
            bound += [corrected] * (spotted.words[mention.end : mention.end + 1] != ["to"] or not replaced)
            continue
        scored = [
            found for each in readings.items() if (found := _weigh(domain, state, spotted, mention, *each, bound, way))
        ]
        if scored:
            unasked = {role for role in readings if role != state.prompted and _is_qualified(role, readings, spotted)}
            bound.append(max(scored, key=lambda pair: pair[0] - (pair[1].role in unasked) * QUALIFIED)[1])
    return bound


def _is_qualified(role: str, rivals: Iterable[str], spotted: Spotted) -> bool:
    """Whether its name is a rival's with words that were not said, as `return_date` is beside `date`."""
    own, said = {*name_words(role)}, {*spotted.words}
    return any(other < own and said.isdisjoint(own - other) for other in map(set, map(name_words, rivals)))


def _replaced(domain: Domain, state: DialogueState, spotted: Spotted) -> list[str]:
    """The role whose value is named in order to replace it, as in "change the 14th to the 15th"."""
    known, roles = state.known, []
    for mention in spotted.mentions:
        lead = [
            word for word in spotted.words[max(mention.start - 3, 0) : mention.start] if word not in ("the", "from")
        ]
        if lead[-1:] in (["change"], ["move"], ["not"]) or lead[-2:] == ["instead", "of"]:
            for reading in mention.readings:
                holders = [
                    role for role in domain.roles_of.get(reading.concept, ()) if known.get(role) in reading.values
                ]
                roles += holders * (len(holders) == 1)
    # A month goes with its day.
    return [role for each in roles for role in next((pair for pair in domain.rules.dates if each in pair), [each])]


def _corrected(
    domain: Domain,
    state: DialogueState,
    spotted: Spotted,
    mention: Mention,
    readings: dict[str, Reading],
    replaced: list[str],
) -> Bound | None:
    """A correction is for the value that it names, or else for the one just given. If that is two, the step asks."""
    if len(readings) < 2 or (mention.number and _counts_something_else(spotted, mention, beside_a_cue=False)):
        return None
    cues = sorted((_cue_for(spotted, mention, role)[0] for role in readings), reverse=True)
    if named := [role for role in replaced if role in readings]:
        is_cued_elsewhere = mention.number and cues[0] - _cue_for(spotted, mention, named[0])[0] > ENOUGH
        return None if is_cued_elsewhere else Bound(mention, named[0], readings[named[0]], True)
    lead = set(spotted.words[spotted.around(mention.start).start : mention.start])
    if not (lead & _CORRECTING or (lead & _APOLOGISING and state.prompted not in readings)) or cues[0] - cues[1] > 0.2:
        return None
    given = {role: state.roles[role].given for role in readings if role in state.roles}
    given = {
        role: turn for role, turn in given.items() if state.roles[role].wish.lead != ANY and _has_value(state, role)
    }
    latest = [role for role, turn in given.items() if turn == max(given.values())]
    if not latest or len({readings[role].concept for role in latest}) > 1:
        return None
    reading = readings[latest[0]]
    return Bound(mention, latest[0] if len(latest) == 1 else reading.concept, reading, True)


def _has_value(state: DialogueState, role: str) -> bool:
    return state.roles[role].wish.value is not None or state.roles[role].pending is not None


def _weigh(
    domain: Domain,
    state: DialogueState,
    spotted: Spotted,
    mention: Mention,
    role: str,
    reading: Reading,
    earlier: list[Bound],
    way: tuple[str, ...],
) -> tuple[float, Bound] | None:
    """How much speaks for one role, or None if the words are more likely there by chance."""
    (cue, beside), alone, asked = _cue_for(spotted, mention, role), _is_alone(spotted, mention), state.prompted
    given = {each.role for each in earlier}
    used = role in given
    # Whoever is asked for a day and gives a whole date means its month too.
    is_whole_date = any(each is not mention and each.start == mention.start for each in spotted.mentions)
    is_asked = role == asked or (is_whole_date and any({role, asked} == {*pair} for pair in domain.rules.dates))
    expected = is_asked and not used
    is_listed = alone and bool(state.agent_act and state.agent_act.rows and role in state.agent_act.slots)
    bounding = marker(spotted, mention) if role in domain.searched and not reading.is_far else None
    is_bound = bounding is not None and domain.types.get(role) in bounding.types
    if role in domain.searched and domain.is_alone_of_its_type(role) and not reading.is_far:
        is_bound |= any(each.start > mention.start and spans(spotted, mention, each) for each in spotted.mentions)
    # "Make it 5" corrects a number that was given before, and in "4 or 5" the second is for the role of the first.
    fitting = [each for each in mention.readings if each.values and not asked] or mention.readings
    is_only_reading = fitting == [reading] and len(domain.roles_of.get(reading.concept, [role])) == 1
    corrects = mention.number and alone and (state.known.get(role, ANY) != ANY or len(mention.readings) == 1)
    follows = used and earlier[-1].role == role
    # Where two roles have one type, "from 9 to 11" gives each a value, and is no range.
    is_other_end = follows and domain.is_alone_of_its_type(role) and spans(spotted, earlier[-1].mention, mention)
    alternative = is_other_end or (follows and spotted.text(earlier[-1].mention.end, mention.start) in ("or", ", or"))
    alternative |= used and is_bound
    supported = cue >= ENOUGH or expected or corrects or alternative or is_bound or is_listed
    supported |= mention.number and alone and is_only_reading
    supported |= alone and not mention.number
    # As in "two for tonight".
    supported |= role not in domain.searched and mention.start == 0 and spotted.words[1:2] == ["for"]
    if mention.number and reading.values and not supported and state.known.get(role, ANY) != ANY:
        reading = reading._replace(needs=Needs.NOTHING, confidence=0.5)  # "bump that up to 4" may be a correction
    if reading.needs == Needs.EMPHASIS and not (beside or (alone and (expected or not state.agent_act))):
        return None
    if (reading.needs == Needs.CONTEXT and not supported) or (
        mention.number and _counts_something_else(spotted, mention, beside)
    ):
        return None
    reasons = [
        (0.4, expected),
        (0.3, is_listed),
        (0.5, is_bound or is_other_end),
        (-0.2, reading.is_far),
        (0.2, role in way),
        (-0.25, role in domain.roles and role not in way),
        (0.2, any(role in pair and (is_whole_date or {*pair} & given) for pair in domain.rules.dates)),
        (-0.1, mention.number and domain.types.get(role) == "money" and cue < ENOUGH),
        (0.15, bool(reading.values) and not reading.doubtful),
        (0.1, corrects and bool(state.user_act and role in state.user_act.inform)),
        (0.1, not asked and _is_repeated(domain, state, spotted, mention, role, reading)),
        (0.05, role not in state.known),
        (-0.55, used and not alternative),
    ]
    return cue + sum(weight for weight, holds in reasons if holds), Bound(mention, role, reading, supported)


def _is_repeated(
    domain: Domain, state: DialogueState, spotted: Spotted, mention: Mention, role: str, reading: Reading
) -> bool:
    """Whether the role has this value already. Of a whole date, the other part must be the same too."""
    if reading.values != (state.known.get(role),):
        return False
    partners = [each for pair in domain.rules.dates if role in pair for each in pair if each != role]
    others = [each for part in spotted.mentions if part.start == mention.start for each in part.readings]
    return all(
        other.values == (state.known.get(partner),)
        for partner in partners
        for other in others
        if other.concept == domain.concept_of[partner]
    )


def _reach(spotted: Spotted, mention: Mention) -> range:
    """The words whose cues can be for a mention.

    A cue belongs to the next value that it could be for, as in "arriving May 3, leaving May 7". A number also takes
    the word after it, as in "2 adults 3 children".
    """
    concepts, sentence = {each.concept for each in mention.readings}, spotted.around(mention.start)
    start, stop = sentence.start, sentence.stop
    for other in spotted.mentions:
        if other.start in sentence and any(each.concept in concepts for each in other.readings):
            if other.start < mention.start:
                start = other.end + 1 if other.number else other.end
            elif other.start > mention.start:
                stop = mention.end + 1 if mention.number else mention.end
    return range(start, stop)


def _cue_for(spotted: Spotted, mention: Mention, role: str) -> tuple[float, bool]:
    """The weight of the role's cues, fading with distance, and whether one is right beside the mention."""
    weights, beside, reach = [0.0], False, _reach(spotted, mention)
    for cue in spotted.cues:
        before = cue.end <= mention.start
        if role not in cue.weights or not (before or cue.start >= mention.end):
            continue
        between = spotted.words[cue.end : mention.start] if before else spotted.words[mention.end : cue.start]
        if cue.small:
            weights += [0.7 * cue.weights[role]] if before and between in ([], ["the"]) else []
        elif cue.start in reach or cue.end - 1 in reach:
            unit = 0.5 if mention.number and not before and not between else 0
            weights.append(unit + cue.weights[role] / (1 + 0.08 * len(between) + 0.3 * between.count(",")))
            beside |= between in ([], ["is"], ["should", "be"], ["of"])
    return 0.7 * max(weights) + 0.3 * min(sum(weights), 2), beside


def _is_alone(spotted: Spotted, mention: Mention) -> bool:
    """Whether its sentence says nothing else."""
    others = [at for at in spotted.around(mention.start) if not mention.start <= at < mention.end]
    if mention.readings[0].needs == Needs.EMPHASIS:
        return all(spotted.words[at] in (",", "please") for at in others)
    idle = covered(spotted.phrases) | covered(each for each in spotted.mentions if each.number and mention.number)
    return all(spotted.words[at] in FILLERS or at in idle for at in others)


def _counts_something_else(spotted: Spotted, mention: Mention, beside_a_cue: bool) -> bool:
    """As in "3 nights", "one more ticket" or "a good one"."""
    after = spotted.words[mention.end] if mention.end < len(spotted.words) else "."
    if after in _NOT_A_COUNT and not any(cue.start == mention.end for cue in spotted.cues):
        return True
    if beside_a_cue:
        return False
    before = spotted.words[spotted.around(mention.start, PAUSES).start : mention.start][-2:]
    pronoun = after in ("of", "that", "which") or before[:1] == ["the"] or _DETERMINERS.intersection(before)
    if before[-1:] in (["a"], ["other"]) or (
        spotted.words[mention.start] == "1" and (pronoun or before == ["go", "to"])
    ):
        return True
    plural = after.endswith("s") and after not in FILLERS and mention.end not in covered(spotted.mentions)
    return plural or mention.start in covered(spotted.phrases)
