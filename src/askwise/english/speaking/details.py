"""Values, wishes and rows in words, as people say them."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

from askwise.dialogue.acts import Act
from askwise.dialogue.situation import cells_of
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, as_flag
from askwise.domain.templates import fill
from askwise.domain.wishes import Wish
from askwise.english.dictation import wording
from askwise.english.words import label
from askwise.util.moments import NAMES, clock_time

_OF_AMOUNTS = {"<": "under {}", "<=": "at most {}", ">": "over {}", ">=": "at least {}"}
_OF_MOMENTS = {"<": "before {}", "<=": "no later than {}", ">": "after {}", ">=": "no earlier than {}"}
_PREPOSITIONS = {"time": "at", "date": "on", "weekday": "on", "month": "in"}
_PHRASES = {
    **dict.fromkeys(("movie", "film", "title", "name", "service", "treatment", "drink", "model"), "{value}"),
    **dict.fromkeys(("city", "town", "location", "state", "country"), "in {value}"),
    **dict.fromkeys(("theater", "cinema", "venue", "branch"), "at {value}"),
    **dict.fromkeys(("doctor", "dentist", "practitioner", "coach", "stylist", "teacher"), "with {value}"),
    **dict.fromkeys(("food", "cuisine"), "{value} food"),
    **dict.fromkeys(("origin", "departure"), "from {value}"),
    "destination": "to {value}",
}
_RUNS_ON = ("at ", "in ", "to ")  # such a detail needs no comma before it
_ORDER = {"date": 1, "weekday": 1, "month": 1, "time": 2, "money": 4}


def listing(items: Sequence[str], word: str = "or") -> str:
    mark = ";" if any("," in item for item in items) and len(items) > 2 else ","
    return f"{f'{mark} '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    ending = "" if is_plural(head) else "es" if head.endswith(("s", "x", "ch", "sh")) else "s"
    return re.sub(r"(?<=[^aeiou])ys$", "ies", head + ending) + of + rest


def is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us")) and " of " not in noun


class Details:
    def __init__(self, domain: Domain, today: date) -> None:
        self._domain, self._today = domain, today

    def value(self, slot: str, value: str) -> str:
        """`2027-01-07` is Thursday, January 7, and `14:00` is 2 pm."""
        if type := self._domain.open_types.get(slot):
            return wording.written(value, type)
        scale = self._domain.scales.get(slot)
        if not scale or scale.type not in ("date", "time") or not (moment := scale.moment(value)):
            return value
        time = clock_time(moment.minutes[0]) if len(moment.minutes) == 1 else None
        if not (moment.month and moment.day):
            return time if time and not moment.dated and not value.lower().endswith("m") else value
        words = f"{NAMES.MONTHS[moment.month - 1][-1]} {moment.day}"
        if moment.year and moment.weekday is not None:
            is_near = 0 <= (date(moment.year, moment.month, moment.day) - self._today).days < 330
            words = f"{NAMES.WEEKDAYS[moment.weekday][-1]}, {words}{'' if is_near else f', {moment.year}'}"
        return f"{words} at {time or clock_time(moment.minutes[0]).split()[0]}" if moment.minutes else words

    def phrase(self, slot: str, value: str) -> str:
        """A value with the words that show what it is: "at 2 pm", "3 beds", "with parking"."""
        if (
            as_flag(value) is not None
            and slot not in self._domain.open_types
            and (slot in self._domain.flags or not value.isdecimal())
        ):
            return f"{'with' if as_flag(value) else 'no'} {label(self._domain, slot)}"
        return self._framed(slot, self.value(slot, value))

    def wish(self, slot: str, wish: Wish) -> str:
        is_moment = self._domain.types.get(slot) in (*_PREPOSITIONS, "day")
        forms = _OF_MOMENTS if is_moment else _OF_AMOUNTS
        bounds = " and ".join(forms[relation].format(self.value(slot, value)) for relation, value in wish.bounds)
        if len(wish.bounds) == 2:
            ends = sorted(wish.bounds, reverse=True)  # ">" comes first
            bounds = "between {} and {}".format(*(self.value(slot, value) for _, value in ends))
        if wish.single is not None:
            wanted = self.phrase(slot, wish.single)
        elif wish.among:
            wanted = self._framed(slot, listing([self.value(slot, value) for value in wish.among]))
        else:
            wanted = bounds and (
                bounds if is_moment and self._domain.is_alone_of_its_type(slot) else self._framed(slot, bounds)
            )
        refused = f"not {listing([self.value(slot, value) for value in wish.refused])}" if wish.refused else ""
        return " and ".join(filter(None, (wanted, refused))) or f"any {label(self._domain, slot)}"

    def wishes(self, wishes: Mapping[str, Wish]) -> str:
        phrases = {slot: self.wish(slot, wish) for slot, wish in wishes.items()}
        return self._joined(self._with_whole_dates(phrases, {slot: wish.single for slot, wish in wishes.items()}))

    def row(self, act: Act, row: int | None = None) -> str:
        """What the act says of a row, with the user's values that no row holds."""
        domain, task = self._domain, self._domain.tasks[act.task or ""]
        spoken = cells_of(domain, act, row)
        cells = {slot: spoken[slot] for slot in act.slots or domain.essentials(task) if slot in spoken}
        own = {
            role: value
            for role, value in act.inform.items()
            if role in domain.roles and role not in (*task.spoken, *domain.graph.deciding) and value != ANY
        }
        return self.values(cells | own, task.naming).removeprefix("at ") or "one"

    def values(self, values: Mapping[str, str], naming: str | None = None) -> str:
        phrases = self._with_whole_dates({slot: self.phrase(slot, value) for slot, value in values.items()}, values)
        if naming in phrases and naming not in self._domain.types:
            name = values[naming]
            del phrases[naming]
            return self._joined(phrases, name)
        return self._joined(phrases)

    def _with_whole_dates(self, phrases: dict[str, str], values: Mapping[str, str | None]) -> dict[str, str]:
        for month, day in self._domain.rules.dates:
            if values.get(month) and values.get(day):
                phrases[month] = self._framed(month, f"{values[month]} {values[day]}", "date")
                del phrases[day]
        return phrases

    def _framed(self, slot: str, words: str, type: str | None = None) -> str:
        role, name, type = self._domain.roles.get(slot), label(self._domain, slot), type or self._domain.types.get(slot)
        if role and role.phrase:
            return fill(role.phrase, {"value": words})
        if own := self._domain.open_types.get(slot):
            return f"in the name of {words}" if name == "name" else f"{wording.noun(name, own)} {words}"
        is_only_one = self._domain.is_alone_of_its_type(slot)
        if type in _PREPOSITIONS and is_only_one:
            return words if words.lower() in ("today", "tomorrow", "tonight") else f"{_PREPOSITIONS[type]} {words}"
        if type == "money" and is_only_one and re.search(r"[$€£]", words):
            return words
        if type == "number" and words[-1:].isdecimal() and is_plural(counted := name.removeprefix("number of ")):
            return f"{words} {counted.removesuffix('s') if words == '1' else counted}"
        if name == "area" and words.islower():
            return f"in the {words}"
        return fill(_PHRASES[name], {"value": words}) if name in _PHRASES else f"{name} {words}"

    def _joined(self, phrases: Mapping[str, str], text: str = "") -> str:
        """What and where, then when, then the user's own values, then the price, what is only told, and last who."""
        domain = self._domain

        def place(slot: str) -> tuple[int, int]:
            if slot not in domain.roles:
                return _ORDER.get(domain.types.get(slot, ""), 5), len(domain.roles)
            if slot in domain.open_types:
                return 6, list(domain.roles).index(slot)
            group = _ORDER.get(domain.types.get(slot, ""), 0) if slot in domain.searched else 3
            is_bare = not group and self._framed(slot, "x") == "x"
            return -1 if is_bare else group, list(domain.roles).index(slot)

        for phrase in map(phrases.__getitem__, sorted(phrases, key=place)):
            text += phrase if not text else f" {phrase}" if phrase.startswith(_RUNS_ON) else f", {phrase}"
        return text
