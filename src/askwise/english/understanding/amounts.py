"""Works out values that are given by an amount: "a day earlier", "one more", or the end of a stay of "three nights"."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from askwise.dialogue.acts import Meaning
from askwise.dialogue.state import NO_ROLE
from askwise.domain.types import MINUTES_A_DAY
from askwise.english.places import Place
from askwise.english.quantities.almanac import coming, shifted
from askwise.english.quantities.kinds import Duration, Money, Number, People, Quantity, Span
from askwise.english.quantities.reader import read
from askwise.english.understanding.model.labels import CHANGES
from askwise.english.understanding.spotting import MAX_TOKENS
from askwise.english.understanding.utterance import LIKELY, Run, Utterance
from askwise.util.moments import NAMES, Moment, clock_time

_MOMENTS = "date", "time", "month", "day"
_WAYS = {"after": "+", "later": "+", "before": "-", "earlier": "-", "sooner": "-"}
_LONGER = frozenset(("more", "extra", "another", "longer", "additional", "extend"))
_WEEKS_LATER = re.compile(r"(?i)\b(?P<amount>(?:a|one|two|[12]) weeks?) (?:(?P<later>later)|earlier|sooner)\b")
_MOVES_IT = re.compile(
    r"\b(?:push|move|shift|bring|put|postpone|delay) (?:it|everything|(?:the|my|our) (?:whole )?stay)\b"
)
_FIGURES = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


class Amounts:
    """It takes their words at once, so that no number in them is read as a value, and works them out afterwards."""

    def __init__(self, turn: Utterance) -> None:
        self._turn, self._found = turn, list[tuple[str, str, Quantity, Place, float]]()
        runs = [run for run in turn.runs("value") if run.stance in (*CHANGES, "wish")]
        runs = [run for run in runs if run.stance != "wish" or turn.domain.types.get(run.slot or "") in _MOMENTS]
        runs += [] if runs else self._weeks_later()
        has_nights = bool(turn.domain.stays) and not {"night", "nights"}.isdisjoint(turn.words)
        spans = read(turn.words[:MAX_TOKENS], turn.state.now) if runs or has_nights else []
        if has_nights:
            runs = [*self._nights(spans), *runs]
        for place, stance, slot, chance in runs:
            assert slot
            words = turn.spotted.words_in(place)
            touched = [each for each in spans if words and each.start <= words[-1] and each.end > words[0]]
            if touched:
                place = turn.spotted.place(touched[0].start, touched[0].end)
            said = touched[0].quantity if touched else Number("1")
            if isinstance(said, Duration) and not self._start_of(self._with_partner(slot)):  # "the day after"
                stance = _WAYS.get("".join(turn.words[touched[0].end :][:1]), stance)
            elif (
                slot in turn.domain.stays
                and words
                and _LONGER.intersection(turn.words[max(words[0] - 2, 0) : words[-1] + 2])
            ):
                stance, said = "+", _as_nights(said)
            if (stance in CHANGES or isinstance(said, Duration)) and turn.is_free(place):
                moved = self._whole_stay(slot) if stance in CHANGES else [slot]
                self._found += [(each, stance, said, place, round(chance, 2)) for each in moved]
                turn.take(place)

    @property
    def is_a_change(self) -> bool:
        return any(stance in CHANGES for _, stance, *_ in self._found)

    def _whole_stay(self, slot: str) -> Sequence[str]:
        """To "push it back" moves both ends of a stay, and to "leave later" only one."""
        is_of_it = _MOVES_IT.search(" ".join(self._turn.words))
        return next((ends[::-1] for ends in self._turn.domain.stays.items() if slot in ends and is_of_it), [slot])

    def _weeks_later(self) -> list[Run]:
        """Such words can only be about the one date that is held. The model may pass them over."""
        turn = self._turn
        dates = [role for role in turn.state.known if turn.domain.types.get(role) == "date"]
        found = _WEEKS_LATER.search(turn.spotted.said) if len(dates) == 1 else None
        return [Run(found.span("amount"), "+" if found["later"] else "-", dates[0], LIKELY)] if found else []

    def _nights(self, spans: list[Span]) -> Iterator[Run]:
        """In a domain with one stay, a count of nights that the model takes for any wish can only be its length."""
        turn = self._turn
        for span in spans if len(turn.domain.stays) == 1 else ():
            place = turn.spotted.place(span.start, span.end)
            is_nights = isinstance(span.quantity, Duration) and span.quantity.unit == "night"
            if is_nights and turn.stances(place).get("none", 1) < LIKELY:
                yield Run(place, "wish", next(iter(turn.domain.stays)), 1)

    def meanings(self, others: list[Meaning]) -> Iterator[Meaning]:
        """`others` are the turn's other meanings. A value that is given outright stands."""
        given = {each.slot: each.value for each in others if each.kind == "inform" and each.relation == "="}
        for slot, stance, said, place, chance in self._found:
            slots = self._with_partner(slot)
            if given.keys() >= {*slots}:
                continue
            source = self._start_of(slots) if stance == "wish" else slots
            values = [given.get(each) or self._present(each) or "" for each in source]
            if values and all(values) and (moved := self._moved(source, values, said, -1 if stance == "-" else 1)):
                yield from (Meaning("inform", each, value, chance) for each, value in zip(slots, moved, strict=True))
            else:
                yield Meaning("unused", None, self._turn.text(place))

    def _with_partner(self, slot: str) -> tuple[str, ...]:
        return next((pair for pair in self._turn.domain.rules.dates if slot in pair), (slot,))

    def _start_of(self, end: tuple[str, ...]) -> tuple[str, ...]:
        """Returns the role of the same type, or the month and the day, that is asked before this one."""
        domain, roles = self._turn.domain, list(self._turn.domain.roles)
        earlier = roles[: roles.index(end[0])] if end[0] in roles else []
        alike = [role for role in earlier if domain.types.get(role) == domain.types[end[0]]]
        return self._with_partner(alike[-1]) if alike else ()

    def _present(self, slot: str) -> str | None:
        state = self._turn.state
        held = state.booking.values | state.booking.option.cells if state.booking else {}
        return state.roles.get(slot, NO_ROLE).wish.single or (held | (state.row.cells if state.row else {})).get(slot)

    def _moved(self, slots: tuple[str, ...], values: list[str], said: Quantity, way: int) -> list[str]:
        """It is empty if the amount does not suit the slot."""
        domain, today = self._turn.domain, self._turn.state.now.date()
        scale = domain.scales.get(slots[0])
        if not scale or scale.type not in _MOMENTS:
            return _added(values[0], said, way)
        if not isinstance(said, Duration) or (scale.type == "time") != (said.unit in ("minute", "hour")):
            return []
        if slots[1:] and values[1].isdecimal():
            start = coming(Moment(month=NAMES.month(values[0]), day=int(values[1])), today)
            day = start and shifted(start, said, way)
            months = {NAMES.month(each): each for each in domain.values_of(slots[0])}
            return [months[day.month], str(day.day)] if day and day.month in months else []
        if scale.type not in ("date", "time") or (place := scale.place(values[0], today)) is None:
            return []
        if scale.type == "date":
            return [str(shifted(date.fromordinal(int(place)), said, way))]
        minutes = int(place) + way * (said.length // timedelta(minutes=1))
        return [clock_time(minutes)] if 0 <= minutes < MINUTES_A_DAY else []


def _as_nights(said: Quantity) -> Quantity:
    return Duration(float(said.figures), "day") if isinstance(said, Number) else said


def _added(value: str, said: Quantity, way: int) -> list[str]:
    if not isinstance(said, Number | Money | People) or not (figures := _FIGURES.search(value)):
        return []
    amount = said.total if isinstance(said, People) else float(said.figures)
    total = float(figures[0].replace(",", "")) + way * amount
    return [value.replace(figures[0], f"{total:.10g}", 1)] if total >= 0 else []
