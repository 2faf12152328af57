"""Gives the task in hand values of an earlier one: "there", "the same day", "during our stay"."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from askwise.dialogue.agent_acts import AboutWishes
from askwise.dialogue.situation import plan_of, values_of
from askwise.dialogue.state import Frame
from askwise.dialogue.tracker import Tracker
from askwise.dialogue.user_turn import UserTurn
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY
from askwise.domain.wishes import Wish, exactly

_MORE = frozenset(("revise", "order", "check", "help", "another"))
LONGEST_STAY = 366  # days
# What a calendar date is on each scale that gives a part of one.
_PART_OF_DATE = {"month": lambda day: day.month, "day": lambda day: day.day, "weekday": date.weekday}


class CarryOver:
    def __init__(self, domain: Domain, tracker: Tracker) -> None:
        self._domain, self._tracker = domain, tracker

    def hear(self, turn: UserTurn) -> None:
        """After the turn's own values, which come first. The latest task that has such a value gives it."""
        state, taken = turn.state, dict[str, Wish]()
        way = plan_of(self._domain, state).roles
        references = {each.slot: each.kind for each in turn.act.others if each.kind in ("same", "during")}
        # In "anything later that day?" the day is this task's own, if it has one.
        says_more = turn.act.inform or turn.act.request or not _MORE.isdisjoint(turn.kinds)
        settled = self._values(state) if says_more and not state.is_moving else {}
        sources = [*([state] if state.booking else ()), *reversed(state.set_aside)]
        for role in way:
            if role not in references or role in (*turn.act.inform, *settled, *self._domain.graph.deciding):
                continue
            wishes = (self._wish(role, references[role], each, [*taken], state.now.date()) for each in sources)
            if (wish := next(filter(None, wishes), None)) and self._tracker.can_take(role, wish):
                self._tracker.forget(turn, role)
                self._tracker.commit(turn, role, wish)
                taken[role] = wish
        if taken:
            turn.tell(AboutWishes("carried_over", taken))
            turn.advance()
            self._tracker.apply_rules(turn)

    def _wish(self, role: str, kind: str, source: Frame, taken: list[str], today: date) -> Wish | None:
        domain, values, type = self._domain, self._values(source), self._domain.types.get(role)
        if role in values and kind == "same":
            return exactly(values[role])
        if any(
            domain.concept_of[each] == domain.concept_of[role] or domain.types.get(each, "") == type for each in taken
        ):
            return None  # one value does not fill both ends of a stay
        if (type == "date" or type in _PART_OF_DATE) and (days := sorted(self._days(values, today))):
            return self._on_days(role, days[0], days[-1] if kind == "during" else days[0])
        alike = (
            value
            for slot, value in values.items()
            if domain.concept_of.get(slot) == domain.concept_of[role] or (type and domain.types.get(slot) == type)
        )
        # A town is a town under any role's name, so a value that this role has too will do.
        shared = (value for slot, value in values.items() if not type and slot not in domain.types)
        spelled = (domain.spelling(domain.concept_of[role], value) for value in shared)
        return exactly(value) if (value := next(alike, None) or next(filter(None, spelled), None)) else None

    def _values(self, frame: Frame) -> dict[str, str]:
        """What a frame has settled: the user's values, and the cells of its booking or of the option in hand."""
        if frame.booking:
            return frame.booking.values | frame.booking.option.cells
        in_hand = frame.row.cells if frame.row and frame.offer.phase != "listed" else {}
        return values_of(frame, plan_of(self._domain, frame)) | in_hand

    def _days(self, values: dict[str, str], today: date) -> Iterator[date]:
        """The dates among some values. A month with its day is the next such date, after those before it."""
        scales = self._domain.scales
        for slot, value in values.items():
            if self._domain.types.get(slot) == "date" and (place := scales[slot].place(value, today)):
                yield date.fromordinal(int(place))
        for pair in self._domain.rules.dates:
            month, day = (int(scales[role].place(values.get(role, ""), today) or 0) for role in pair)
            with suppress(ValueError):  # the frame has not both, or the year has no such day
                yield (today := date(today.year + ((month, day) < (today.month, today.day)), month, day))

    def _on_days(self, role: str, first: date, last: date) -> Wish | None:
        domain = self._domain
        if domain.types[role] == "date":
            return exactly(str(first)) if first == last else Wish(ANY, bounds=((">=", str(first)), ("<=", str(last))))
        days = (first + timedelta(ahead) for ahead in range(min((last - first).days, LONGEST_STAY) + 1))
        places, scale = {*map(_PART_OF_DATE[domain.types[role]], days)}, domain.scales[role]
        values = tuple(value for value in domain.values_of(role) if scale.place(value, first) in places)
        return Wish(ANY, values) if len(values) > 1 else exactly(values[0]) if values else None
