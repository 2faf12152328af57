"""Reads what a turn says about values: those that it gives, refuses or checks, and where it has no preference."""

from collections.abc import Iterator

from askwise.domain.symbols import ANY
from askwise.language.cues import HINT, NAME
from askwise.language.lexicon import Lexicon
from askwise.language.meaning import Meaning, in_doubt
from askwise.language.roles import Bound
from askwise.language.spotting import Phrase
from askwise.language.utterance import Utterance
from askwise.language.words import PAUSES, QUESTIONS, is_english, is_rare


def values(turn: Utterance) -> Iterator[Meaning]:
    """The last value for a role stands, as in "thai, no, italian". With "or" between them, the agent will ask."""
    latest: dict[str, tuple[Bound, tuple[str, ...], bool]] = {}  # with the candidates, and whether one is clear
    negated: Bound | None = None
    for bound in turn.bound:
        mention, role, reading, supported = bound
        joined = negated and turn.words[negated.mention.end : mention.start] in (["or"], ["nor"])
        if (negation := _negation(turn, bound)) or joined:
            negated = bound
            yield from (Meaning("refuse", role, value, reading.confidence) for value in reading.values[:1])
            if negation == "except" and role in turn.domain.roles and turn.domain.roles[role].optional:
                yield Meaning("inform", role, ANY)
        elif turn.is_check(mention.start) and role in turn.domain.answerable:
            yield Meaning("check", role, next(iter(reading.values), ANY), reading.confidence)
        elif role not in latest:
            latest[role] = bound, *_narrowed(bound, _put_to_user(turn, role))
        elif turn.words[latest[role][0].mention.end : mention.start] == ["or"]:
            either = tuple(dict.fromkeys((*latest[role][1], *reading.values)))
            latest[role] = bound, either, len(either) == 1 and latest[role][2]
        elif reading.is_clear(supported) or not latest[role][2]:
            latest[role] = bound, *_narrowed(bound, latest[role][1])
    for role, ((mention, _, reading, _), candidates, clear) in latest.items():
        if clear:
            yield Meaning("inform", role, candidates[0], reading.confidence)
        else:
            said = turn.spotted.text(mention.start, mention.end)
            yield from in_doubt(role, f"{said}?" if turn.domain.spelling(reading.concept, said) else said, candidates)


def _put_to_user(turn: Utterance, role: str) -> tuple[str, ...]:
    runners = turn.state.user_act and turn.state.user_act.runners
    return tuple(value for value, _ in runners.get(role, ())) if runners and role == turn.asked else ()


def _narrowed(bound: Bound, earlier: tuple[str, ...]) -> tuple[tuple[str, ...], bool]:
    """A date and then a time, say, each fit several values and together fit one."""
    reading = bound.reading
    if len(reading.values) > 1 and (both := tuple(value for value in reading.values if value in earlier)):
        reading = reading._replace(values=both)
    return reading.values, reading.is_clear(bound.supported)


def _negation(turn: Utterance, bound: Bound) -> str | None:
    """In answer to a check, "no thai" is a no and a correction, unless thai is what was checked."""
    if (phrase := turn.phrase_before(bound.mention.start, ("not", "except", "no"), bound.role)) is None:
        return None
    if phrase.kind == "no":
        prompt = turn.state.agent_act
        stated = (prompt and prompt.inform.get(bound.role)) or turn.state.known.get(bound.role)
        corrects = (stated or (prompt and prompt.inform)) and stated not in bound.reading.values
        if corrects or turn.spotted.text(phrase.start, bound.mention.start) != "no":
            return None
    sentence = turn.spotted.around(phrase.start)
    anything = [each for each in turn.phrases if each.kind == "any" and sentence.start <= each.start < phrase.start]
    turn.phrases = [each for each in turn.phrases if each is not phrase and each not in anything]
    return "except" if anything else phrase.kind


def flags(turn: Utterance) -> Iterator[Meaning]:
    """Roles whose values are yes and no: "with parking", "no parking", "parking: no", or a bare answer."""
    bare = []
    for role, meant in turn.domain.flags.items():
        cue = next((each for each in turn.cues if each.weights.get(role, 0) > HINT and not each.small), None)
        if cue is None:
            bare.append(role)
            continue
        clause = turn.spotted.around(cue.start, PAUSES)
        opening = turn.words[clause.start : clause.start + 2]
        asks = turn.is_check(cue.start) or opening[0] in QUESTIONS or (turn.state.booked and opening == ["is", "there"])
        indifferent = any(each.start in clause and each.start < cue.end + 3 for each in _indifferent(turn))
        if not asks and not indifferent:
            answers = [each for each in turn.phrases if each.kind in ("yes", "no") and each.end == clause.stop]
            phrase = turn.phrase_before(cue.start, ("not", "no"), role)
            phrase = next((each for each in answers if each.start >= cue.end), phrase)
            turn.phrases = [each for each in turn.phrases if each is not phrase]
            turn.cues = [each for each in turn.cues if role not in each.weights]
            yield Meaning("inform", role, meant[not phrase or phrase.kind == "yes"])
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
        clause = turn.spotted.around(phrase.start, PAUSES)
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
        if cue.weights[role] < NAME or cue.small or role not in turn.domain.roles or role in given:
            continue
        clause = turn.spotted.around(cue.start, PAUSES)
        before, after = turn.unknown(range(cue.start)[-1:]), turn.unknown(range(cue.end, clause.stop))
        linked = turn.words[cue.end : clause.stop - 1] in (["is"], ["should", "be"])
        said = [word for word in before if is_rare(word)] + [w for w in after[:1] if linked or not is_english(w)]
        if said and QUESTIONS.isdisjoint(turn.words[clause.start : cue.start]):
            given.add(role)
            turn.cues.remove(cue)
            yield from in_doubt(role, said[0], lexicon.guesses(said[0], turn.domain.concept_of[role]))
