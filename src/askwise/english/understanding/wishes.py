"""Reads what a turn says about values: those that it gives, refuses or checks, and where it has no preference."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from askwise.dialogue.acts import Meaning
from askwise.domain.symbols import ANY
from askwise.english.understanding.confidence import SUSPECT, confidence
from askwise.english.understanding.cues import NAME, RELATED
from askwise.english.understanding.lexicon import Lexicon, Mention, Reading
from askwise.english.understanding.model.sentence import ASKING, feature_cues
from askwise.english.understanding.ranges import marker, spans
from askwise.english.understanding.roles import Bound
from askwise.english.understanding.spotting import Phrase, covered
from askwise.english.understanding.utterance import IDLE, Utterance
from askwise.english.words import FILLERS, PAUSES, QUESTIONS, is_english, is_rare
from askwise.util.moments import NAMES

GUESS = 0.4  # the confidence in words that are no value
_CORRECTING = frozenset(
    ("no", "wait", "actually", "sorry", "instead", "rather", "mean", "meant", "make", "change", "but")
)
_HAVING, _OF_PEOPLE = ("with", "near", "without"), ("my", "our", "me", "us", "you", "your", "that", "this", "it")
_LEADING = frozenset(("for", "at", "in", "on", "with", "about", "around", "a", "the", "my", "our"))
MAX_NOUNS = 3  # that are quoted after a number or a "with"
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
    ranges: dict[str, list[Meaning]] = {}
    for bound in turn.bound:
        mention, role, reading = bound[:3]
        stance = turn.stands(mention.start)
        if stance == "ask" and role not in (*turn.domain.answerable, *turn.domain.searched):
            stance = "wish"
        # "Not before six" is a bound, while "not in the evening" is none.
        if (stance != "refuse" or marker(turn.spotted, mention)) and (bounds := _bounds(turn, bound, wishes.get(role))):
            wishes.pop(role, None)
            if stance == "ask":
                yield from (each._replace(kind="check", confidence=reading.confidence) for each in bounds)
            else:
                ranges[role] = bounds + ranges.get(role, [])
        elif stance == "refuse":
            yield from _refusal(turn, bound)
        elif stance == "ask":
            checked = (*_points(reading), *reading.later) or (ANY,)
            relation = "or" if checked[1:] else "="  # as "Monday" stands for any of the Mondays
            yield from (Meaning("check", role, value, reading.confidence, relation) for value in checked)
        else:
            wishes[role] = _after(turn, wishes.get(role), _on_a_day_in_hand(turn, wishes.get(role), bound))
    for role, bounds in ranges.items():
        least = min(each.confidence for each in bounds)
        yield from (each._replace(confidence=least) for each in bounds if role not in wishes)
    for role, (bound, said, candidates, clear, any_of) in wishes.items():
        hedge, chance = _hedge(turn, bound), confidence(turn, bound)
        if any_of and len(candidates) > 1 and not hedge:
            yield from (Meaning("inform", role, value, chance, "or") for value in candidates)
        elif clear and not hedge:
            yield Meaning("inform", role, candidates[0], chance)
        else:
            said = hedge or said
            yield from in_doubt(
                role, f"{said}?" if turn.domain.spelling(bound.reading.concept, said) else said, candidates
            )


def _points(reading: Reading) -> tuple[str, ...]:
    return (reading.other,) if reading.other else reading.values


def _bounds(turn: Utterance, bound: Bound, earlier: _Wish | None) -> list[Meaning]:
    """If the mention is a bound, the second end of a range, or a part of the day."""
    mention, role, reading = bound[:3]
    points, scale, today = _points(reading), turn.domain.scales.get(role), turn.state.now.date()
    if scale is None or reading.doubtful or not (points or reading.ends):
        return []

    found = marker(turn.spotted, mention)
    is_negated = found and any(
        each.kind in ("no", "not") and each.start in found.words for each in turn.spotted.phrases
    )

    def meanings(*bounds: tuple[str, str]) -> list[Meaning]:
        chance = confidence(turn, bound, ("wish", "refuse") if is_negated else ("wish",))
        return [Meaning("inform", role, value, chance, relation) for relation, value in bounds]

    if found:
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
    if reading.ends and not earlier:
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
    if earlier and between == ["in"] and (weekday := _weekday_said(turn, earlier.bound)) is not None:
        before = _on_weekday(turn, bound.role, reading.values, weekday) or before  # as in "a Friday in March"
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


def _on_a_day_in_hand(turn: Utterance, earlier: _Wish | None, bound: Bound) -> Bound:
    """Where some dates are being talked of, "Friday" is the Friday among them, and not the coming one."""
    role, weekday = bound.role, _weekday_said(turn, bound)
    if weekday is None:
        return bound
    wished = turn.state.roles[role].wish.wanted if role in turn.state.roles else ()
    for in_hand in [earlier.candidates] if earlier else [_put_to_user(turn, role), wished]:
        if days := _on_weekday(turn, role, in_hand, weekday):
            return bound._replace(reading=bound.reading._replace(values=days, other=None, any_of=True))
    return bound


def _is_dated(turn: Utterance, role: str) -> bool:
    return turn.domain.types.get(role) in ("date", "weekday")


def _weekday_said(turn: Utterance, bound: Bound) -> int | None:
    """Returns the weekday, if that is all that a mention says."""
    said = turn.spotted.text(bound.mention.start, bound.mention.end)
    return NAMES.weekday(said.removesuffix("s")) if _is_dated(turn, bound.role) else None


def _on_weekday(turn: Utterance, role: str, values: Iterable[str], weekday: int) -> tuple[str, ...]:
    moments = {value: turn.domain.scales[role].moment(value) for value in values}
    return tuple(value for value, moment in moments.items() if moment and moment.weekday == weekday)


def _hedge(turn: Utterance, bound: Bound) -> str | None:
    """The words, if they are a bound on what has no order."""
    mention = bound.mention
    if (found := marker(turn.spotted, mention)) and turn.words[mention.start][0].isdigit():
        return turn.spotted.text(min(found.words.start, mention.start), max(found.words.stop, mention.end))
    return None


def _put_to_user(turn: Utterance, role: str) -> tuple[str, ...]:
    """The values that the user is in the course of choosing among."""
    prompt = turn.state.agent_act
    if prompt and prompt.options and role == turn.asked:
        return _as_spelled(turn, role, prompt.options)
    if prompt and prompt.rows and role in prompt.slots:
        return _as_spelled(turn, role, tuple(row.cells.get(role, "") for row in prompt.rows))
    return _as_spelled(turn, role, turn.state.roles[role].wish.among) if role in turn.state.roles else ()


def _as_spelled(turn: Utterance, role: str, values: tuple[str, ...]) -> tuple[str, ...]:
    """The step has calendar dates, while a reading has the table's spelling of them."""
    if turn.domain.types.get(role) != "date":
        return values
    scale, today = turn.domain.scales[role], turn.state.now.date()
    spellings = {scale.resolve(each, today): each for each in scale.respelled}
    return tuple(spellings.get(value, value) for value in values)


def _refusal(turn: Utterance, bound: Bound) -> Iterator[Meaning]:
    """ "Any day but tomorrow" also says that the rest are all the same."""
    mention, role, reading = bound[:3]
    refused = (*_points(reading), *reading.later) if _is_dated(turn, role) else reading.values
    if not reading.doubtful or reading.confidence < 1:
        yield from (Meaning("refuse", role, value, reading.confidence) for value in refused)
    before = range(turn.spotted.around(mention.start).start, mention.start)
    if anything := [each for each in turn.phrases if each.start in before and turn.words[each.start].startswith("any")]:
        turn.phrases = [each for each in turn.phrases if each not in anything]
        if role in turn.domain.roles and turn.domain.roles[role].optional:
            yield Meaning("inform", role, ANY)


def flags(turn: Utterance) -> Iterator[Meaning]:
    """Roles whose values are yes and no: "with parking", "no parking or wifi", "pets not allowed", a bare yes."""
    named = dict(reversed([*feature_cues(turn.domain, turn.cues)]))
    for role, cue in named.items():
        part, stance = turn.part_around(cue.start), turn.stands(cue.start)
        chances = turn.stance(cue.start)
        is_all_the_same = any(each.start in part and each.start < cue.end + 3 for each in _indifferent(turn))
        if stance != "ask" and chances["none"] < IDLE and not is_all_the_same:
            turn.cues = [each for each in turn.cues if role not in each.weights]
            yield Meaning("inform", role, turn.domain.flags[role][stance == "wish"], round(chances[stance], 2))
    answers = {kind: chance for kind in ("yes", "no") if (chance := turn.judged.intents[kind]) > 0.5}
    if answers and turn.asked in turn.domain.flags.keys() - named.keys() and turn.judged.sentence.prompt in ASKING:
        kind = max(answers, key=answers.__getitem__)
        yield Meaning("inform", turn.asked, turn.domain.flags[turn.asked or ""][kind == "yes"], round(answers[kind], 2))


def _chance_of_any(turn: Utterance, phrase: Phrase) -> float:
    """The words mean what they say, unless their clause has others that the model must weigh."""
    is_plain = not turn.unknown(turn.part_around(phrase.start)) and turn.judged.intents["bye"] < 0.5
    return 1 if is_plain else round(turn.judged.intents["any"], 2)


def _indifferent(turn: Utterance) -> Iterator[Phrase]:
    """ "Is there any ..." and "any thai place" do not mean that all is the same."""
    for phrase in [each for each in turn.phrases if each.kind == "any" and _chance_of_any(turn, each) > 1 - IDLE]:
        before = turn.words[turn.spotted.around(phrase.start, PAUSES).start : phrase.start]
        determines = phrase.end in turn.valued or {"there", "have", "got"} & set(before[-2:])
        if not (
            determines and turn.spotted.text(phrase.start, phrase.end) in ("any", "anything", "anywhere", "either")
        ):
            yield phrase


def indifference(turn: Utterance, given: set[str | None]) -> Iterator[Meaning]:
    for phrase in list(_indifferent(turn)):
        chance = _chance_of_any(turn, phrase)
        clause = turn.part_around(phrase.start)
        start = next((at for at in reversed(range(clause.start, phrase.start)) if at in turn.valued), clause.start)
        stop = next((at for at in range(phrase.end, clause.stop) if at in turn.valued), clause.stop)
        cues = [each for each in turn.cues if start <= each.start < stop]
        if roles := turn.slots(cues, [role for role in turn.domain.roles if role not in given], turn.asked):
            is_named = any(cue.weights.get(role, 0) > RELATED for cue in cues for role in roles) or turn.asked in roles
            if not is_named and all(turn.domain.types.get(role) == "number" for role in roles):
                chance = min(chance, SUSPECT)  # "any ticket" hardly speaks of how many
            turn.cues = [each for each in turn.cues if each not in cues]
            yield from (Meaning("inform", role, ANY, chance) for role in roles)
        elif turn.asked not in given and turn.valued.isdisjoint(clause):
            yield Meaning("inform", None, ANY, chance)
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
    phrases = list[range]()
    for at in (at for at, word in enumerate(turn.words) if word in _HAVING):  # "with a pool"
        rest = range(at + 1, min(turn.part_around(at).stop, at + 4))
        if turn.valued.isdisjoint(rest) and (unknown := turn.unknown(rest)):
            if turn.words[at + 1] not in _OF_PEOPLE and all(map(is_english, unknown)):
                phrases.append(range(at, _end_of_nouns(turn, max(n for n in rest if turn.unknown(range(n, n + 1))))))
    for mention in [*turn.spotted.others, *(each for each in turn.spotted.mentions if each.number)]:
        if mention.start in turn.valued or mention.start in covered(turn.phrases):
            continue
        if turn.stance(mention.start)["wish"] < 0.5 or any(mention.start in each for each in phrases):
            continue
        has_unit = mention.number and _end_of_nouns(turn, mention.end) > mention.end
        if has_unit or turn.words[mention.start] != "1" or not mention.number:  # "a good one" counts nothing
            phrases.append(_whole_phrase(turn, mention))
    for phrase in sorted(phrases, key=lambda each: each.start):
        yield Meaning("unused", None, turn.spotted.quote(phrase))


def _end_of_nouns(turn: Utterance, at: int) -> int:
    """Returns where the words of substance that start at this one end."""
    stop = min(at + MAX_NOUNS, len(turn.words))
    return next((n for n in range(at, stop) if turn.words[n] in FILLERS or n in turn.valued), stop)


def _whole_phrase(turn: Utterance, mention: Mention) -> range:
    """A mention with its unit, its bound and the words that lead to it. A bare number takes its whole sentence."""
    start, stop = mention.start, _end_of_nouns(turn, mention.end) if mention.number else mention.end
    if found := marker(turn.spotted, mention):
        start, stop = min(start, found.words.start), max(stop, found.words.stop)
    first = turn.part_around(mention.start).start
    while start > first and start - 1 not in turn.valued and turn.words[start - 1] in _LEADING:
        start -= 1
    if stop - start > 1 or not mention.number:
        return range(start, stop)
    clause = turn.part_around(start)
    return clause if len(clause) > 1 else turn.spotted.around(start)
