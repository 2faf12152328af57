"""Makes meanings of the candidates: wishes, bounds, alternatives, refusals and checks."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from askwise.dialogue.acts import Meaning
from askwise.domain.symbols import ANY
from askwise.english.understanding.candidates import Candidate
from askwise.english.understanding.lexicon import Reading
from askwise.english.understanding.model.labels import BOUNDS
from askwise.english.understanding.ranges import marker, spans
from askwise.english.understanding.utterance import LIKELY, Utterance
from askwise.english.words import words
from askwise.util.moments import NAMES

GUESS = 0.4  # the confidence in words that are no value
DOUBTED = 0.7  # and the most in a value that has a rival, or of whose name only a part was said unasked
LEAD = 0.15  # by which an earlier value must be likelier than a later one, to stand against it
FEW = 12  # values, among which a rare word of one name is no chance likeness
_CORRECTING = frozenset(("no", "wait", "actually", "sorry", "rather", "mean", "meant", "make"))


class _Wish(NamedTuple):
    last: Candidate
    said: str
    values: tuple[str, ...]
    chance: float
    is_clear: bool
    any_of: bool = False  # the values are alternatives


def in_doubt(role: str, said: str, values: tuple[str, ...]) -> list[Meaning]:
    """Words that are no value, with those that may be meant. The agent will ask."""
    return [
        Meaning("inform", role, said, GUESS),
        *(Meaning("maybe", role, each, GUESS / len(values)) for each in values),
    ]


def meanings_of(turn: Utterance, found: list[Candidate], drops_withdrawn: bool) -> list[Meaning]:
    """A value that is withdrawn with none in its place is refused, unless `drops_withdrawn`."""
    for each in found:
        turn.take(turn.spotted.place(each.mention.start, each.mention.end))
    wished = [each for each in found if each.stance == "wish" or each.stance in BOUNDS]
    meanings = _paired(turn, wished) or _wishes(turn, wished)
    given = {each.slot for each in wished}
    for each in found:
        if each.stance == "ask":
            meanings += _check(turn, each)
        elif each.stance == "refuse" or (each.stance == "withdraw" and not drops_withdrawn and not given):
            meanings += _refusal(turn, each, [one.value for one in meanings if one.slot == each.slot])
    return meanings


def _wishes(turn: Utterance, wished: list[Candidate]) -> list[Meaning]:
    meanings = list[Meaning]()
    for slot in dict.fromkeys(each.slot for each in wished):
        own = [each for each in wished if each.slot == slot]
        own = [each for each in own if each.chance >= LIKELY] or [max(own, key=lambda each: each.chance)]
        meanings += _range(turn, own) or _values(turn, own)
    return meanings


def _paired(turn: Utterance, wished: list[Candidate]) -> list[Meaning]:
    """As in "Monday at 4 or Wednesday at 10", where each side of an "or" has the same several slots."""
    sides: dict[int, list[Candidate]] = {}
    slots = [each.slot for each in wished]
    repeated = {slot for slot in slots if slots.count(slot) > 1}
    for each in (each for each in wished if each.slot in repeated):
        sides.setdefault(turn.words[: each.mention.start].count("or"), []).append(each)
    if len(sides) < 2 or len(repeated) < 2 or any({each.slot for each in side} != repeated for side in sides.values()):
        return []
    if any({*pair} == repeated for pair in turn.domain.rules.dates):  # a month and its day are one value
        return []
    numbered = [
        each._replace(alternative=number)
        for number, side in enumerate(sides.values(), 1)
        for each in _wishes(turn, side)
    ]
    if any(each.kind != "inform" or each.relation == "or" or each.confidence == GUESS for each in numbered):
        return []
    return numbered + _wishes(turn, [each for each in wished if each.slot not in repeated])


def _points(reading: Reading) -> tuple[str, ...]:
    return (reading.other,) if reading.other else reading.values


def _range(turn: Utterance, own: list[Candidate]) -> list[Meaning]:
    """Returns the bounds of one slot, unless it also has a value. "The evening" is two of them."""
    slot, bounds = own[0].slot, list[tuple[str, str]]()
    if slot not in turn.domain.scales or any(each.reading.doubtful for each in own):
        return []
    if len(own) == 2 and spans(turn.spotted, own[0].mention, own[1].mention):
        own = [own[0]._replace(stance=">="), own[1]._replace(stance="<=")]
    if own[-1].stance in BOUNDS and any(each.stance == "wish" and not each.reading.ends for each in own):
        own = [
            each._replace(chance=min(each.chance, DOUBTED)) for each in own if each.stance != "wish"
        ]  # the last word
    for each in own:
        if each.stance in BOUNDS and (value := _end(turn, each, each.stance)):
            bounds.append((each.stance, value))
        elif each.stance == "wish" and not each.reading.ends:
            return []
    for side in "><":  # of two at one end, the later corrects the earlier
        bounds = [each for each in bounds if each[0][0] != side] + [each for each in bounds if each[0][0] == side][-1:]
    parts_of_a_day = [each.reading.ends for each in own if each.stance == "wish" and each.reading.ends]
    if len(parts_of_a_day) > 1:
        return []
    for ends in parts_of_a_day:  # "in the evening, before nine" keeps the evening's start
        sides = {relation[0] for relation, _ in bounds}
        bounds += [each for each in zip((">=", "<"), ends, strict=True) if each[0][0] not in sides]
    return [Meaning("inform", slot, value, min(each.chance for each in own), relation) for relation, value in bounds]


def _end(turn: Utterance, candidate: Candidate, relation: str) -> str | None:
    """ "After Friday" is after the coming one, and "after 7" is more often meant of the evening."""
    if candidate.reading.ends:
        return candidate.reading.ends[relation in (">", "<=")]
    scale, today, points = turn.domain.scales[candidate.slot], turn.state.now.date(), _points(candidate.reading)
    upcoming = [each for each in points if scale.type != "date" or (scale.place(each, today) or 0) >= today.toordinal()]
    pick = max if scale.type == "time" else min
    return pick(upcoming or points, key=lambda each: scale.place(each, today) or 0, default=None)


def _values(turn: Utterance, own: list[Candidate]) -> list[Meaning]:
    """Returns one slot's value or alternatives, or words for the agent to ask about."""
    wish = None
    for each in [each for each in own if each.stance == "wish"] or own:
        wish = _after(turn, wish, _on_a_day_in_hand(turn, wish, each))
    assert wish
    slot, hedge = wish.last.slot, _hedge(turn, wish.last)
    if wish.any_of and len(wish.values) > 1 and not hedge:
        return [Meaning("inform", slot, value, wish.chance, "or") for value in wish.values]
    if wish.is_clear and wish.values and not hedge:
        return [Meaning("inform", slot, wish.values[0], wish.chance)]
    if wish.chance < min(LIKELY, wish.last.reading.confidence):  # too faint to be worth a question
        return []
    said = hedge or wish.said
    return in_doubt(slot, f"{said}?" if turn.domain.spelling(wish.last.reading.concept, said) else said, wish.values)


def _after(turn: Utterance, earlier: _Wish | None, candidate: Candidate) -> _Wish:
    """A second value for a slot narrows the first, is an alternative to it, or is its rival."""
    mention, slot, reading, _, chance = candidate
    said = turn.spotted.text(mention.start, mention.end)
    if reading.doubtful and not _is_enough_of_a_name(turn, candidate, said):
        chance = min(chance, DOUBTED)
    before = earlier.values if earlier else _put_to_user(turn, slot)
    between = turn.words[earlier.last.mention.end : mention.start] if earlier else []
    if earlier and between == ["in"] and (weekday := _weekday_said(turn, earlier.last)) is not None:
        before = _on_weekday(turn, slot, reading.values, weekday) or before  # as in "a Friday in March"
    # A date and then a time, say, each fit several values and together fit one.
    is_listing = "or" in between or (not earlier and "or" in turn.words[mention.end : mention.end + 1])
    if not is_listing and (both := tuple(value for value in _points(reading) if value in before)):
        is_sure = len(reading.values) > 1 or reading.is_clear(supported=True) or bool(earlier and earlier.is_clear)
        is_named_in_part = not earlier and reading.confidence < 1  # of a name that the agent has said
        is_clear = len(both) == 1 and (is_named_in_part or bool(reading.other) or (is_sure and not reading.doubtful))
        any_of = reading.any_of or bool(earlier and earlier.any_of)
        return _Wish(candidate, said, both, max(chance, earlier.chance if earlier else 0), is_clear, any_of)
    is_stretch = bool((reading.any_of or (reading.ends and earlier)) and reading.values)
    is_clear = reading.is_clear(supported=True) or bool(reading.other) or is_stretch
    if not earlier:
        return _Wish(candidate, said, _points(reading), chance, is_clear, reading.any_of)
    if not (reading.values or reading.other) or (reading.doubtful and earlier.is_clear and "or" not in between):
        return earlier
    if "or" not in between and between not in ([","], ["and"]):
        later = _Wish(candidate, said, _points(reading), chance, is_clear, reading.any_of)
        best = earlier if earlier.chance > chance + LEAD and _CORRECTING.isdisjoint(between) else later
        return best._replace(chance=min(best.chance, DOUBTED))
    is_clear &= earlier.is_clear or bool(earlier.last.reading.ends)
    chance = min(chance, earlier.chance, 1 if "or" in turn.words else DOUBTED)
    values = tuple(dict.fromkeys((*before, *_points(reading))))
    return _Wish(candidate, f"{earlier.said} or {said}", values, chance, is_clear, is_clear)


def _is_enough_of_a_name(turn: Utterance, candidate: Candidate, said: str) -> bool:
    """A part is, where the agent has asked for it or said it. So is a telling word of one of a few values."""
    slot, reading = candidate.slot, candidate.reading
    if slot == turn.asked or reading.values in [(each,) for each in _put_to_user(turn, slot)]:
        return True
    is_as_spelt = all(f" {said} " in f" {' '.join(words(each))} " for each in reading.values)
    return is_as_spelt and not reading.needs and len(turn.domain.values_of(slot)) <= FEW


def _on_a_day_in_hand(turn: Utterance, earlier: _Wish | None, candidate: Candidate) -> Candidate:
    """Where some dates are being talked of, "Friday" is the Friday among them, and not the coming one."""
    slot, weekday = candidate.slot, _weekday_said(turn, candidate)
    if weekday is None:
        return candidate
    wished = turn.state.roles[slot].wish.wanted if slot in turn.state.roles else ()
    for in_hand in [earlier.values] if earlier else [_put_to_user(turn, slot), wished]:
        if days := _on_weekday(turn, slot, in_hand, weekday):
            return candidate._replace(reading=candidate.reading._replace(values=days, other=None, any_of=True))
    return candidate


def _is_dated(turn: Utterance, slot: str) -> bool:
    return turn.domain.types.get(slot) in ("date", "weekday")


def _weekday_said(turn: Utterance, candidate: Candidate) -> int | None:
    """Returns the weekday, if that is all that a mention says."""
    said = turn.spotted.text(candidate.mention.start, candidate.mention.end)
    return NAMES.weekday(said.removesuffix("s")) if _is_dated(turn, candidate.slot) else None


def _on_weekday(turn: Utterance, slot: str, values: Iterable[str], weekday: int) -> tuple[str, ...]:
    moments = {value: turn.domain.scales[slot].moment(value) for value in values}
    return tuple(value for value, moment in moments.items() if moment and moment.weekday == weekday)


def _hedge(turn: Utterance, candidate: Candidate) -> str | None:
    """Returns the words, if they are a bound on what has no order."""
    mention = candidate.mention
    if candidate.slot in turn.domain.scales or not turn.words[mention.start][0].isdigit():
        return None
    found = marker(turn.spotted, mention)
    return found and turn.spotted.text(min(found.words.start, mention.start), max(found.words.stop, mention.end))


def _put_to_user(turn: Utterance, slot: str) -> tuple[str, ...]:
    """Returns the values that the user is in the course of choosing among."""
    prompt = turn.state.agent_act
    if prompt and prompt.options and slot == turn.asked:
        return _as_spelled(turn, slot, prompt.options)
    if prompt and prompt.rows and slot in prompt.slots:
        return _as_spelled(turn, slot, tuple(row.cells.get(slot, "") for row in prompt.rows))
    return _as_spelled(turn, slot, turn.state.roles[slot].wish.among) if slot in turn.state.roles else ()


def _as_spelled(turn: Utterance, slot: str, values: tuple[str, ...]) -> tuple[str, ...]:
    """The step has calendar dates, while a reading has the table's spelling of them."""
    if turn.domain.types.get(slot) != "date":
        return values
    scale, today = turn.domain.scales[slot], turn.state.now.date()
    spellings = {scale.resolve(each, today): each for each in scale.respelled}
    return tuple(spellings.get(value, value) for value in values)


def _check(turn: Utterance, candidate: Candidate) -> Iterator[Meaning]:
    mention, slot, reading = candidate[:3]
    found = marker(turn.spotted, mention) if slot in turn.domain.scales else None
    if found or reading.ends:
        bounds = _range(turn, [candidate._replace(stance=found.relation if found else "wish")])
        yield from (each._replace(kind="check") for each in bounds)
        return
    checked = (*_points(reading), *reading.later) or (ANY,)
    relation = "or" if checked[1:] else "="  # as "Monday" stands for any of the Mondays
    yield from (Meaning("check", slot, value, reading.confidence, relation) for value in checked)


def _refusal(turn: Utterance, candidate: Candidate, wished: list[str | None]) -> Iterator[Meaning]:
    """To refuse "after five" is to wish for what is not."""
    mention, slot, reading, _, chance = candidate
    if slot in turn.domain.scales and (found := marker(turn.spotted, mention, negated=True)):
        yield from _range(turn, [candidate._replace(stance=found.relation)])
        return
    refused = (*_points(reading), *reading.later) if _is_dated(turn, slot) else reading.values
    is_guess = reading.doubtful and reading.confidence == 1
    if chance >= LIKELY and not is_guess and wished != [*refused]:
        yield from (Meaning("refuse", slot, value, chance) for value in refused)
