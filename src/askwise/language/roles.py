"""Binds each mentioned value to a role, by cue words, the last prompt and the dialogue so far.

This is the "advanced" understanding of Varges et al., section 5.
"""

from typing import NamedTuple

from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY
from askwise.language.lexicon import Mention, Needs, Reading
from askwise.language.meaning import prompted
from askwise.language.spotting import Spotted
from askwise.language.words import FILLERS, PAUSES

# What speaks for a role, beside a cue's weight of up to 1.
PROMPTED, ON_THE_WAY, HAS_THE_VALUE, OPEN, JUST_GIVEN, USED = 0.4, 0.2, 0.15, 0.05, 0.1, -0.55
_DETERMINERS = frozenset(("a", "which", "that", "this", "any", "another"))
ENOUGH = 0.45  # of a cue, for words that could be there by chance


class Bound(NamedTuple):
    mention: Mention
    role: str  # or the column that names a row
    reading: Reading
    supported: bool  # by a cue or the prompt


def bind_roles(domain: Domain, state: DialogueState, spotted: Spotted) -> list[Bound]:
    asked, bound, known = prompted(state), list[Bound](), dict(state.known)
    for mention in spotted.mentions:  # a value anywhere in the turn may decide the way through the graph
        for reading in mention.readings:
            for role in domain.roles_of.get(reading.concept, ()):
                if role in domain.graph.deciding and reading.values and not reading.needs:
                    known[role] = reading.values[0]
    plan = domain.graph.plan(known)
    for mention in spotted.mentions:
        scored, alone = [], _is_alone(spotted, mention)
        used = [each.role for each in bound]
        for reading in mention.readings:
            for role in domain.roles_of.get(reading.concept, [reading.concept]):
                cue, beside = _cue_for(spotted, mention, role)
                expected = role == asked and role not in used
                settled = state.known.get(role, ANY) != ANY
                if reading.needs == Needs.EMPHASIS and not (beside or (alone and (expected or not state.agent_act))):
                    continue
                if mention.number and not beside and _counts_something_else(spotted, mention):
                    continue
                # A bare number, as in "make it 5", corrects a number that was given before.
                corrects = mention.number and alone and (settled or len(mention.readings) == 1)
                if reading.needs == Needs.CONTEXT and not (
                    cue >= ENOUGH or expected or corrects or (alone and not mention.number)
                ):
                    continue
                score = cue + PROMPTED * expected + USED * (role in used) + ON_THE_WAY * (role in plan.roles)
                score += HAS_THE_VALUE * (bool(reading.values) and not reading.doubtful) + OPEN * (
                    role not in state.known
                )
                score += JUST_GIVEN * (corrects and bool(state.user_act and role in state.user_act.inform))
                score += (
                    2 * OPEN * (len(reading.values) == 1 and state.known.get(role) == reading.values[0] and not asked)
                )
                scored.append((score, Bound(mention, role, reading, cue >= ENOUGH or expected)))
        if scored:
            bound.append(max(scored, key=lambda pair: pair[0])[1])
    return bound


def _cue_for(spotted: Spotted, mention: Mention, role: str) -> tuple[float, bool]:
    """The weight of the role's cues in the mention's sentence, fading with distance, and whether one is beside it.

    A cue belongs to the next value that it could be for, as in "arriving May 3, leaving May 7". A number also takes
    the word after it, as in "2 adults 3 children".
    """
    concepts, sentence = {each.concept for each in mention.readings}, spotted.around(mention.start)
    rivals = [
        other
        for other in spotted.mentions
        if other.start in sentence and other.start != mention.start and concepts & {r.concept for r in other.readings}
    ]
    first = max((other.end + other.number for other in rivals if other.start < mention.start), default=sentence.start)
    last = mention.end + mention.number if any(other.start > mention.start for other in rivals) else sentence.stop
    weights, beside = [0.0], False
    for cue in spotted.cues:
        before = cue.end <= mention.start
        if (
            role not in cue.weights
            or cue.start >= last
            or cue.end <= first - cue.small
            or not (before or cue.start >= mention.end)
        ):
            continue
        between = spotted.words[cue.end : mention.start] if before else spotted.words[mention.end : cue.start]
        if cue.small and (not before or between not in ([], ["the"])):
            continue
        weight = cue.weights[role] / (1 + 0.08 * len(between) + 0.3 * between.count(",")) * (0.7 if cue.small else 1)
        weights.append(weight + 0.5 * (mention.number and not before and not between))
        beside |= not cue.small and between in ([], ["is"], ["should", "be"], ["of"])
    return 0.7 * max(weights) + 0.3 * min(sum(weights), 2), beside


def _is_alone(spotted: Spotted, mention: Mention) -> bool:
    """Whether its sentence says nothing else."""
    others = [n for n in spotted.around(mention.start) if not mention.start <= n < mention.end]
    if mention.readings[0].needs == Needs.EMPHASIS:
        return all(spotted.words[n] in (",", "please") for n in others)
    return all(
        spotted.words[n] in FILLERS or any(each.start <= n < each.end for each in spotted.phrases) for n in others
    )


def _counts_something_else(spotted: Spotted, mention: Mention) -> bool:
    """As in "3 nights", or "a good one"."""
    after = spotted.words[mention.end] if mention.end < len(spotted.words) else "."
    before = spotted.words[spotted.around(mention.start, PAUSES).start : mention.start][-2:]
    pronoun = after in ("of", "that", "which") or before[:1] == ["the"] or _DETERMINERS.intersection(before)
    if before[-1:] == ["a"] or (spotted.words[mention.start] == "1" and (pronoun or before == ["go", "to"])):
        return True
    if any(each.start <= mention.start < each.end for each in spotted.phrases):
        return True
    return (
        after.endswith("s") and after not in FILLERS and not any(each.start == mention.end for each in spotted.mentions)
    )
