"""Reads what a turn says about values: those that it gives, refuses or checks, and where it has no preference."""

from collections.abc import Iterator
from typing import NamedTuple

from askwise.dialogue.acts import Meaning
from askwise.dialogue.state import NO_ROLE
from askwise.domain.symbols import ANY
from askwise.nlu.cues import HINT, NAME
from askwise.nlu.lexicon import Lexicon, Reading
from askwise.nlu.ranges import marker, spans
from askwise.nlu.roles import Bound
from askwise.nlu.spotting import Phrase, covered
from askwise.nlu.utterance import Utterance
from askwise.nlu.words import FILLERS, PAUSES, QUESTIONS, is_english, is_rare

GUESS = 0.4  # the confidence in words that are no value
_CORRECTING = frozenset(
    ("no", "wait", "actually", "sorry", "instead", "rather", "mean", "meant", "make", "change", "but")
)
_UNCOMMON, _NAME_OF_A_PLACE = 100e-6, 2e-6  # how rare a word before "food", or after "to", must be to count as a value


class _Wish(NamedTuple):
    bound: Bound
    said: str
    candidates: tuple[str, ...]
    clear: bool
    any_of: bool = False  # the candidates are alternatives


def in_doubt(role: str, said: str, values: tuple[str, ...]) -> list[Meaning]:
    """Words that are no value, with those that may be meant. The agent will ask."""
    return [
        Meaning("inform", role, said, GUESS),
        *(Meaning("maybe", role, each, GUESS / len(values)) for each in values),
    ]


def values(turn: Utterance) -> Iterator[Meaning]:
    """Each role's value, or words for the agent to ask about. No negation or range passes for a plain wish."""
    wishes: dict[str, _Wish] = {}
    negated: Bound | None = None
    ranges: dict[str, list[Meaning]] = {}
    for bound in turn.bound:
        mention, role, reading, _ = bound
        if bounds := _bounds(turn, bound, wishes.get(role)):
            wishes.pop(role, None)
            if turn.is_check(mention.start):
                yield from (each._replace(kind="check") for each in bounds)
            else:
                ranges[role] = bounds + ranges.get(role, [])
            continue
        joined = negated and turn.words[negated.mention.end : mention.start] in (["or"], ["nor"])
        if (negation := _negation(turn, bound)) or joined:
            negated = bound
            yield from (
                Meaning("refuse", role, value, reading.confidence)
                for value in reading.values * (not reading.doubtful or reading.confidence < 1)
            )
            if negation == "except" and role in turn.domain.roles and turn.domain.roles[role].optional:
                yield Meaning("inform", role, ANY)
        elif turn.is_check(mention.start) and (role in turn.domain.answerable or role in turn.domain.searched):
            checked = _points(reading) or (ANY,)
            relation = "or" if checked[1:] else "="  # as "Monday" stands for any of the Mondays
            yield from (Meaning("check", role, value, reading.confidence, relation) for value in checked)
        else:
            wishes[role] = _after(turn, wishes.get(role), bound)
    times = [slot for slot, type in turn.domain.types.items() if type == "time" and slot in turn.domain.searched]
    if "tonight" in turn.words and len(times) == 1 and wishes and not turn.is_check(turn.words.index("tonight")):
        if turn.state.roles.get(times[0], NO_ROLE).wish.lead in (None, ANY):  # "after 7" is not widened by it
            ranges.setdefault(times[0], [Meaning("inform", times[0], "5 pm", 1, ">=")])
    for role, bounds in ranges.items():
        yield from bounds if role not in wishes else ()
    for role, (bound, said, candidates, clear, any_of) in wishes.items():
        hedge, confidence = _hedge(turn, bound), bound.reading.confidence
        if any_of and len(candidates) > 1 and not hedge:
            yield from (Meaning("inform", role, value, confidence, "or") for value in candidates)
        elif clear and not hedge:
            yield Meaning("inform", role, candidates[0], confidence)
        else:
            said = hedge or said
            yield from in_doubt(
                role, f"{said}?" if turn.domain.spelling(bound.reading.concept, said) else said, candidates
            )


def _points(reading: Reading) -> tuple[str, ...]:
    return (reading.other,) if reading.other else reading.values


def _bounds(turn: Utterance, bound: Bound, earlier: _Wish | None) -> list[Meaning]:
    """If the mention is a bound, the second end of a range, or a part of the day."""
    mention, role, reading, _ = bound
    points, scale, today = _points(reading), turn.domain.scales.get(role), turn.state.now.date()
    if scale is None or reading.doubtful or not (points or reading.ends):
        return []

    def meanings(*bounds: tuple[str, str]) -> list[Meaning]:
        return [Meaning("inform", role, value, reading.confidence, relation) for relation, value in bounds]

    if found := marker(turn.spotted, mention):
        turn.explained.update(found.words)
        turn.phrases = [each for each in turn.phrases if each.start not in found.words]
        turn.cues = [each for each in turn.cues if each.start not in found.words]
        if reading.ends:
            return meanings((found.relation, reading.ends[found.relation in (">", "<=")]))
        upcoming = [
            each for each in points if scale.type != "date" or (scale.place(each, today) or 0) >= today.toordinal()
        ]
        # "After Friday" is after the coming one, and "after 7" is more often meant of the evening.
        pick = max if scale.type == "time" else min
        return meanings((found.relation, pick(upcoming or points, key=lambda each: scale.place(each, today) or 0)))
    if earlier and earlier.candidates and points and spans(turn.spotted, earlier.bound.mention, mention):
        return meanings((">=", earlier.candidates[-1]), ("<=", points[-1]))
    if reading.ends and not earlier and not turn.phrase_before(mention.start, ("not", "except"), role):
        return meanings((">=", reading.ends[0]), ("<", reading.ends[1]))
    return []


def _after(turn: Utterance, earlier: _Wish | None, bound: Bound) -> _Wish:
    """A second value for a role corrects the first, narrows it, is an alternative to it, or leaves both in doubt."""
    mention, reading = bound.mention, bound.reading
    said, before = (
        turn.spotted.text(mention.start, mention.end),
        earlier.candidates if earlier else _put_to_user(turn, bound.role),
    )
    between = turn.words[earlier.bound.mention.end : mention.start] if earlier else []
    # A date and then a time, say, each fit several values and together fit one.
    if (
        "or" not in between
        and "or" not in turn.words[mention.end : mention.end + 1]
        and (both := tuple(value for value in reading.values if value in before))
    ):
        settled = len(both) == 1 and (
            len(reading.values) > 1 or reading.is_clear(bound.supported) or bool(earlier and earlier.clear)
        )
        is_named_in_part = (
            not earlier and len(both) == 1 and reading.confidence < 1
        )  # of a name that the agent has said
        return _Wish(bound, said, both, is_named_in_part or (settled and not reading.doubtful), reading.any_of)
    is_clear = reading.is_clear(bound.supported) or bool(reading.other or (reading.any_of and reading.values))
    is_listing = "or" in between or (between == [","] and "or" in turn.words[mention.end : mention.end + 2])
    if earlier and earlier.clear and is_clear and is_listing and _CORRECTING.isdisjoint(between):
        return _Wish(bound, f"{earlier.said} or {said}", tuple(dict.fromkeys((*before, *_points(reading)))), True, True)
    if earlier and _CORRECTING.isdisjoint(between):
        if not reading.values or (reading.doubtful and earlier.clear):
            return earlier
        return _Wish(bound, f"{earlier.said} or {said}", tuple(dict.fromkeys((*before, *reading.values))), False)
    return _Wish(bound, said, _points(reading), is_clear, reading.any_of)


def _hedge(turn: Utterance, bound: Bound) -> str | None:
    """The words, if a negation that nothing explains is close by, or a bound on what has no order."""
    mention, part = bound.mention, turn.part_around(bound.mention.start)
    if (found := marker(turn.spotted, mention)) and turn.words[mention.start][0].isdigit():
        return turn.spotted.text(min(found.words.start, mention.start), max(found.words.stop, mention.end))
    for phrase in turn.phrases:
        first, span = turn.words[phrase.start], range(min(phrase.start, mention.start), max(phrase.end, mention.end))
        if phrase.start < mention.start:
            negates = phrase.kind == "not" and mention.start - phrase.end <= 6
        else:
            negative = phrase.kind == "not" or (phrase.kind == "no" and first in ("not", "isnt"))
            negates = negative and phrase.start - mention.end <= 2 and not turn.is_followed(phrase)
        nearest = phrase.start in part and not any(
            each is not bound and each.mention.start in span for each in turn.bound
        )
        if negates and nearest:
            return turn.spotted.text(span.start, span.stop)
    return None


def _put_to_user(turn: Utterance, role: str) -> tuple[str, ...]:
    """The values that the user is in the course of choosing among."""
    prompt = turn.state.agent_act
    if prompt and prompt.options and role == turn.asked:
        return prompt.options
    if prompt and prompt.rows and role in prompt.slots:
        return tuple(turn.domain.tasks[prompt.task or ""].value(row, role) or "" for row in prompt.rows)
    return turn.state.roles[role].wish.among if role in turn.state.roles else ()


def _negation(turn: Utterance, bound: Bound) -> str | None:
    """In answer to a check, "no thai" is a no and a correction, unless thai is what was checked."""
    start, sentence = bound.mention.start, turn.spotted.around(bound.mention.start)
    anything = [each for each in turn.phrases if each.kind == "any" and sentence.start <= each.start < start]
    if anything and turn.words[start - 1] == "but":  # any day but tomorrow
        turn.phrases.remove(anything[-1])
        return "except"
    if (phrase := turn.phrase_before(start, ("not", "except", "no"), bound.role)) is None:
        return None
    if phrase.kind == "no":
        prompt = turn.state.agent_act
        stated = (prompt and prompt.inform.get(bound.role)) or turn.state.known.get(bound.role)
        corrects = (stated or (prompt and (prompt.inform or prompt.rows))) and stated not in bound.reading.values
        if corrects or turn.spotted.text(phrase.start, bound.mention.start) != "no":
            return None
    turn.phrases = [each for each in turn.phrases if each is not phrase and each not in anything]
    return "except" if anything else phrase.kind


def flags(turn: Utterance) -> Iterator[Meaning]:
    """Roles whose values are yes and no: "with parking", "no parking or wifi", "pets not allowed", a bare yes."""
    bare, used = [], []
    for role, meant in turn.domain.flags.items():
        cue = next((each for each in turn.cues if each.weights.get(role, 0) > HINT and not each.small), None)
        if cue is None:
            bare.append(role)
            continue
        part = turn.part_around(cue.start)
        opening = turn.words[part.start : part.start + 2]
        asks = (
            turn.is_check(cue.start)
            or opening[0] in QUESTIONS
            or (turn.state.offer.rows and opening == ["is", "there"])
        )
        if not asks and not any(each.start in part and each.start < cue.end + 3 for each in _indifferent(turn)):
            nearby = [each for each in turn.phrases if each.kind in ("yes", "no", "not") and each.start in part]
            before = [
                each
                for each in nearby
                if each.start < cue.start
                and each.kind != "yes"
                and not {"with", "and"} & {*turn.words[each.end : cue.start]}
            ]
            deciding = [each for each in nearby if each.start >= cue.end and not turn.is_followed(each)] or before
            used += [*deciding, *(each for each in turn.cues if role in each.weights)]
            yield Meaning("inform", role, meant[not deciding or deciding[-1].kind == "yes"])
    turn.phrases, turn.cues = (
        [each for each in turn.phrases if each not in used],
        [each for each in turn.cues if each not in used],
    )
    answer = next((each for each in turn.phrases if each.kind in ("yes", "no")), None)
    if answer and turn.asked in bare and turn.state.agent_act and turn.state.agent_act.request:
        turn.phrases.remove(answer)
        yield Meaning("inform", turn.asked, turn.domain.flags[turn.asked][answer.kind == "yes"])


def _indifferent(turn: Utterance) -> Iterator[Phrase]:
    """ "Is there any ..." and "any thai place" do not mean that all is the same."""
    for phrase in [each for each in turn.phrases if each.kind == "any"]:
        before = turn.words[turn.spotted.around(phrase.start, PAUSES).start : phrase.start]
        determines = phrase.end in turn.valued or {"there", "have", "got"} & set(before[-2:])
        if not (
            determines and turn.spotted.text(phrase.start, phrase.end) in ("any", "anything", "anywhere", "either")
        ):
            yield phrase


def indifference(turn: Utterance, given: set[str | None]) -> Iterator[Meaning]:
    for phrase in list(_indifferent(turn)):
        clause = turn.part_around(phrase.start)
        start = next((at for at in reversed(range(clause.start, phrase.start)) if at in turn.valued), clause.start)
        stop = next((at for at in range(phrase.end, clause.stop) if at in turn.valued), clause.stop)
        cues = [each for each in turn.cues if start <= each.start < stop]
        if roles := turn.slots(cues, [role for role in turn.domain.roles if role not in given], turn.asked):
            turn.cues = [each for each in turn.cues if each not in cues]
            yield from (Meaning("inform", role, ANY) for role in roles)
        elif turn.asked not in given and turn.valued.isdisjoint(clause):
            yield Meaning("inform", None, ANY)
        turn.phrases = [each for each in turn.phrases if each.kind not in ("ok", "help") or each.start not in clause]


def unknown_values(turn: Utterance, lexicon: Lexicon, given: set[str | None]) -> Iterator[Meaning]:
    """ "Martian food" and "the town is Paris" must not pass for no wish at all."""
    for cue in turn.cues[:]:
        role = max(cue.weights, key=cue.weights.__getitem__)
        if role not in turn.domain.roles or role in given or role in turn.domain.flags:
            continue
        clause = turn.spotted.around(cue.start, PAUSES)
        before, after = turn.unknown(range(cue.start)[-1:]), turn.unknown(range(cue.end, clause.stop)[:1])
        if cue.small:
            named = len(turn.domain.roles_of[turn.domain.concept_of[role]]) == 1 and turn.words[cue.start] in (
                "to",
                "from",
                "in",
            )
            said = [word for word in after if named and is_rare(word, _NAME_OF_A_PLACE)]
        elif cue.weights[role] < NAME:
            continue
        else:
            linked = (
                turn.unknown(range(clause.stop - 1, clause.stop))
                if turn.words[cue.end : clause.stop - 1] in (["is"], ["should", "be"])
                else []
            )
            said = [word for word in before if is_rare(word, _UNCOMMON) and not word.endswith(("ing", "ed", "es"))]
            said += [*linked, *(word for word in after if not is_english(word))]
        if said and QUESTIONS.isdisjoint(turn.words[clause.start : cue.start]):
            given.add(role)
            turn.cues.remove(cue)
            yield from in_doubt(role, said[0], lexicon.guesses(said[0], turn.domain.concept_of[role]))


def unused(turn: Utterance) -> Iterator[Meaning]:
    """Wishes that no role can hold, such as "under 1000 pounds". The user must not think that they were met."""
    for mention in [*turn.spotted.others, *(each for each in turn.spotted.mentions if each.number)]:
        if mention.start in turn.valued or mention.start in covered(turn.phrases) or turn.is_check(mention.start):
            continue
        unit = mention.number and turn.words[mention.end : mention.end + 1]
        if unit and unit[0] not in FILLERS:
            yield Meaning("unused", None, turn.spotted.text(mention.start, mention.end + 1))
        elif turn.words[mention.start] != "1" or not mention.number:
            yield Meaning("unused", None, turn.spotted.text(mention.start, mention.end))
