"""A concept whose values are numbers, and what a number means to it."""

import re
from datetime import date
from decimal import Decimal

from askwise.domain.domain import Domain
from askwise.domain.types import MOST, Scale
from askwise.english.quantities.figures import CURRENCIES
from askwise.english.quantities.kinds import Duration
from askwise.english.quantities.people import CHILDREN, THINGS
from askwise.english.understanding.lexicon import Needs, Reading
from askwise.english.words import NUMBER, label, name_words, stem, word_set, words

_FIGURES = re.compile(r"\d(?:[\d,. ]*\d)?")
_CODE = re.compile(r"[+(]?\d(?:[ ()-]*\d){6,17}")  # digits in groups, as in a phone number
_PEOPLE = CHILDREN | word_set(
    "people person persons guests party group tickets seats passengers travelers travellers riders adults diners"
    " visitors attendees participants players occupants occupancy headcount covers pax sleeps capacity"
)
_TIME_UNITS = {"min": "minute", "hr": "hour", "h": "hour"} | {
    unit: unit for unit in ("minute", "hour", "night", "day", "week", "month", "year")
}
# How many of the smallest unit of its family each unit is. A day of hire is not 24 hours, nor a month 30 days.
_FAMILIES = {"minute": 1, "hour": 60}, {"night": 1, "day": 1, "week": 7, "fortnight": 14}, {"month": 1, "year": 12}
_COUNTING = frozenset(("number", "num", "no", "of", "count", "size", "total", "max", "maximum"))


class Numbers:
    """Without a scale: bare numbers, or numbers with one and the same unit. It is false if the values are neither."""

    def __init__(self, domain: Domain, concept: str, values: list[str], scale: Scale | None, searched: bool) -> None:
        self._concept, self._searched = concept, searched
        unit = next((form[1:] for form in map(words, values[:50]) if form and NUMBER.fullmatch(form[0])), None)
        self._values: dict[Decimal, tuple[str, ...]] = {}
        self.is_code = scale is None and bool(values and _CODE.fullmatch(values[0]))
        for value in values if unit is not None or self.is_code else ():
            if (number := self._number(value, scale, unit)) is not None:
                self._values[number] = (*self._values.get(number, ()), value)
        if not scale and sum(map(len, self._values.values())) < MOST * len(values):
            self._values = {}
        self._least, self._most = min(self._values, default=Decimal()), max(self._values, default=Decimal())
        is_money = scale is not None and scale.type == "money"
        self.units = set(() if self.is_code else unit or (CURRENCIES if is_money else ()))
        self.is_money = is_money or not CURRENCIES.isdisjoint(self.units)
        self.nouns = self.units | _nouns(domain, concept) if self._values and not self.is_money else set()
        self.counts_people, self.counts_children = bool(self.nouns & _PEOPLE), bool(self.nouns & CHILDREN)
        self._time_unit = self._unit_of_time(name_words(concept))
        is_brought = concept in domain.concepts and not searched
        is_bare = not (self.units or self.is_code or self._time_unit) and (scale is None or scale.type == "number")
        self.may_count_people = is_brought and is_bare and not any(map(self.counts, THINGS))  # as `swimmers` does

    def __bool__(self) -> bool:
        return bool(self._values)

    def _number(self, value: str, scale: Scale | None, unit: list[str] | None) -> Decimal | None:
        if scale:
            return None if (place := scale.place(value, date.min)) is None else Decimal(str(place))
        if self.is_code:
            return Decimal(re.sub(r"\D", "", value)) if _CODE.fullmatch(value) else None
        form = words(value)
        return Decimal(form[0]) if form and form[1:] == unit and NUMBER.fullmatch(form[0]) else None

    def _unit_of_time(self, name: list[str]) -> str | None:
        """A `duration` that names no unit is in minutes, if its values are large enough for that."""
        for noun in *sorted(self.units), *sorted(self.nouns):
            if (unit := _TIME_UNITS.get(noun.removesuffix("s"))) and (noun in self.units or noun.endswith("s")):
                return unit
        return "minute" if "duration" in name and not self.units and self._most >= 30 else None

    def in_own_unit(self, length: Duration) -> str | None:
        """Returns the figures of a length, if this concept measures such lengths: "two hours" is 120 of `minutes`."""
        for sizes in _FAMILIES:
            if length.unit in sizes and self._time_unit in sizes:
                return f"{round(length.amount * sizes[length.unit] / sizes[self._time_unit], 2):g}"
        return None

    def counts(self, noun: str) -> bool:
        return stem(noun) in map(stem, self.nouns)

    def is_near(self, figures: str) -> bool:
        return self._least / 3 <= Decimal(figures) <= 3 * self._most

    def reading(self, figures: str, needs: Needs = Needs.CONTEXT) -> Reading:
        """Only a search can be for a value that no row has."""
        if found := self._values.get(Decimal(figures)):
            return Reading(self._concept, (figures,) if figures in found else found, needs=needs)
        if not self._searched:
            return Reading(self._concept, (), needs=needs)
        other = _FIGURES.sub(figures, self._values[self._most][0], 1)
        return Reading(self._concept, (), needs=needs, other=other, is_far=not self.is_near(figures))


def _nouns(domain: Domain, concept: str) -> set[str]:
    """What its slots say that they count: guests in `number_of_guests`, but not in `guest_rating`."""
    nouns = set[str]()
    for slot in [concept, *domain.roles_of.get(concept, ())]:
        role = domain.roles.get(slot)
        for name in name_words(slot), words(label(domain, slot)):
            named = [word for word in name if word not in _COUNTING]
            nouns.update(named[-1:])
            if named and name[-1] in ("count", "size"):
                nouns.add(f"{named[-1]}s")
        nouns.update(re.findall(r"how many (\w+)", (role.ask or "" if role else "").lower()))
    return nouns
