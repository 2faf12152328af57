"""Values and wishes with the words that show what they are: "at 2 pm", "3 beds", "not furnished"."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from askwise.domain.domain import Domain
from askwise.domain.symbols import as_flag, fold
from askwise.domain.templates import fill
from askwise.domain.types import ANY_DAY
from askwise.domain.wishes import Wish
from askwise.english.dictation import wording
from askwise.english.speaking.labels import Flag, counted, is_doer, is_mass_noun, is_plural, read_flag, singular
from askwise.english.speaking.sentences import Sentences
from askwise.english.speaking.values import Values
from askwise.english.words import label

MAX_REMEMBERED = 2000  # values in words
_OF_AMOUNTS = {"<": "amount_under", "<=": "amount_at_most", ">": "amount_over", ">=": "amount_at_least"}
_OF_MOMENTS = {"<": "moment_before", "<=": "moment_at_most", ">": "moment_after", ">=": "moment_at_least"}
_BY_TYPE = {"time": "detail_at", "date": "detail_on", "weekday": "detail_on", "month": "detail_in"}
_BY_LABEL = {
    **dict.fromkeys(("city", "town", "location", "state", "country", "district", "region", "area"), "detail_in"),
    **dict.fromkeys(("theater", "cinema", "venue", "branch"), "detail_at"),
    **dict.fromkeys(("doctor", "dentist", "practitioner", "coach", "stylist", "teacher"), "detail_with"),
    **dict.fromkeys(("food", "cuisine"), "detail_food"),
    **dict.fromkeys(("origin", "departure"), "detail_from"),
    "destination": "detail_to",
}
_TITLES = "movie", "film", "title", "name", "model", "service", "treatment", "drink"  # said first, and bare
_EVENTS = "departure", "arrival", "start", "end"  # as in "departure time"
_DEGREE = re.compile(r"(?:very )?(?:low|medium|high|good|fair|poor|excellent|average)")  # it means nothing alone
_WORD = re.compile(r"[a-zA-Z]{3}|[^\W\x00-\x7f]")  # a code has none
_RUNS_ON = "at ", "in ", "to "  # such a detail needs no comma before it
_TITLE, _WHAT, _DAY, _TIME, _CALLERS, _PRICE, _TOLD, _WHO = range(8)  # the order in which details are said
_GROUPS = {"date": _DAY, "weekday": _DAY, "month": _DAY, "time": _TIME, "money": _PRICE}


class Detail(NamedTuple):
    """One value or wish in words. It has a form for a list of details, and a form for a sentence."""

    phrase: str  # "with parking"
    verb: Literal["be", "have"] | None  # the verb that says it of a row, if any does
    clause: str  # what follows that verb, as "parking". Without a verb it is a whole fact: "the brand is Jeep".


def _being(phrase: str) -> Detail:
    return Detail(phrase, "be", phrase)


class Details:
    def __init__(self, domain: Domain, values: Values, say: Sentences) -> None:
        self._domain, self._values, self._say = domain, values, say
        self._worded: dict[tuple[str, str], Detail] = {}

    def things(self, slot: str) -> str | None:
        """What the slot counts, if it counts anything."""
        domain = self._domain
        values = domain.values_of(slot) if slot in domain.roles else ()
        is_number = domain.types.get(slot) == "number" or (values and values[0].isdecimal())
        return counted(label(domain, slot)) if is_number and slot not in domain.flags else None

    def flag(self, slot: str, value: str = "") -> Flag | None:
        """How the slot is worded, if it holds a yes or a no. For a column that is no role, only a value shows that."""
        domain = self._domain
        is_yes_or_no = as_flag(value) is not None and not value.isdecimal() and slot not in domain.open_types
        if slot not in domain.flags and not is_yes_or_no:
            return None
        flag = read_flag(label(domain, slot))
        return flag._replace(state=flag.state or self._say("detail_allowed"))

    def noun(self, slot: str) -> str:
        """What to call the slot after "the": "number of guests" for `guests`."""
        name = label(self._domain, slot)
        if type := self._domain.open_types.get(slot):
            return wording.noun(name, type, self._say)
        things = self.things(slot)
        return self._say("topic_count", things=things) if things else name

    def topic(self, slot: str) -> str:
        """The slot as something to ask about: "the price", "whether it is furnished"."""
        if not (flag := self.flag(slot)):
            return self._say("topic", label=self.noun(slot))
        fact = self._of_flag(flag, True).clause
        return self._say(f"topic_{flag.kind}", quality=flag.words, feature=flag.words, details=fact)

    def topics(self, slots: Iterable[str], key: str) -> str:
        """The nouns share one article, and the flags come last."""
        slots = sorted(slots, key=self._domain.flags.__contains__)
        items = [self.noun(slot) if at and not self.flag(slot) else self.topic(slot) for at, slot in enumerate(slots)]
        return self._say.listing(items, key)

    def of_value(self, slot: str, value: str) -> Detail:
        if not (detail := self._worded.get((slot, value))):
            detail = self._of_value(slot, value)
            if len(self._worded) < MAX_REMEMBERED and slot not in self._domain.open_types:
                self._worded[slot, value] = detail
        return detail

    def _of_value(self, slot: str, value: str) -> Detail:
        if (flag := self.flag(slot, value)) and (is_so := as_flag(value)) is not None:
            return self._of_flag(flag, is_so)
        return self._framed(slot, self._values.one(slot, value))

    def of_wish(self, slot: str, wish: Wish) -> Detail:
        parts = []
        if wish.single is not None:
            parts.append(self.of_value(slot, wish.single))
        elif wish.among:
            parts.append(self._framed(slot, self._values.alternatives(slot, wish.among)))
        elif wish.bounds:
            parts.append(self._framed(slot, self._range(slot, wish), is_range=True))
        if wish.refused:
            parts.append(self._refusal(slot, wish.refused))
        if len(parts) == 1:
            return parts[0]
        phrase = self._say.listing([part.phrase for part in parts], "list_and")
        return _being(phrase or self._say("detail_any", label=self.noun(slot)))

    def fact(self, slot: str, words: str) -> str:
        """A clause such as "the brand is Jeep"."""
        noun = self.noun(slot)
        return self._say("fact_plural" if is_plural(noun) else "fact", label=noun, value=words)

    def predicate(self, verb: str, clause: str, count: int) -> str:
        """What is said of so many rows: "has parking", "are in Trento"."""
        of_one, of_many = ("verb_is", "verb_are") if verb == "be" else ("verb_has", "verb_have")
        return self._say(of_one if count == 1 else of_many, details=clause)

    def wishes(self, wishes: Mapping[str, Wish]) -> str:
        phrases = {slot: self.of_wish(slot, wish).phrase for slot, wish in wishes.items()}
        return self._joined(phrases, {slot: wish.single for slot, wish in wishes.items() if wish.single})

    def row(self, values: Mapping[str, str], naming: str | None = None) -> str:
        """The name comes first, and a value that is part of the name is not said again."""
        name = values.get(naming or "", "") if naming not in self._domain.types else ""
        phrases = {}
        for slot, value in values.items():
            phrase = self.of_value(slot, value).phrase
            is_in_name = phrase == value and f" {fold(value)} " in f" {fold(name)} "
            if not (name and (slot == naming or is_in_name)):
                phrases[slot] = phrase
        return self._joined(phrases, values, name)

    def _of_flag(self, flag: Flag, is_so: bool) -> Detail:
        say, words = self._say, flag.words
        if flag.kind == "quality":
            return _being(words if is_so else say("detail_not_quality", quality=words))
        if flag.kind == "feature":
            phrase = say("detail_feature" if is_so else "detail_no_feature", feature=words)
            return Detail(phrase, "have", words if is_so else phrase)
        phrase = say("detail_rule" if is_so else "detail_no_rule", feature=words, state=flag.state)
        state = flag.state if is_so else say("detail_not_quality", quality=flag.state)
        return Detail(
            phrase, None, say("fact_rule_plural" if is_plural(words) else "fact_rule", feature=words, state=state)
        )

    def _range(self, slot: str, wish: Wish) -> str:
        ends = [(relation, self._values.one(slot, value)) for relation, value in sorted(wish.bounds, reverse=True)]
        if len(ends) == 2:  # ">" has been sorted before "<"
            return self._say("between", first=ends[0][1], last=ends[1][1])
        is_moment = self._domain.types.get(slot) in (*_BY_TYPE, "day") or label(self._domain, slot) == "year"
        keys = _OF_MOMENTS if is_moment else _OF_AMOUNTS
        return self._say.listing([self._say(keys[relation], value=words) for relation, words in ends], "list_and")

    def _refusal(self, slot: str, refused: tuple[str, ...]) -> Detail:
        if (flag := self.flag(slot)) and len(refused) == 1 and (is_so := as_flag(refused[0])) is not None:
            return self._of_flag(flag, not is_so)
        words = self._values.alternatives(slot, refused)
        needs_frame = self.things(slot) or self._domain.types.get(slot) == "date"
        return _being(self._say("detail_not", value=self._framed(slot, words).phrase if needs_frame else words))

    def _framed(self, slot: str, words: str, is_range: bool = False) -> Detail:
        """Put the words for a value, for alternatives or for a range into the frame that suits the slot."""
        domain, say = self._domain, self._say
        type = domain.types.get(slot, "")
        if slot in domain.roles and (own := domain.roles[slot].phrase):
            if is_range and type in _BY_TYPE:  # "before May" has a preposition of its own
                own = re.sub(r"\b(?:at|on|in) (?=\{value\})", "", own)
            return _being(fill(own, {"value": words}))
        if slot in domain.open_types:
            key = "detail_name" if label(domain, slot) == "name" else "detail_labelled"
            return _being(say(key, label=self.noun(slot), value=words))
        if type in _BY_TYPE:
            is_adverb = is_range or words.lower() in ("today", "tomorrow", "tonight")
            return self._when(slot, words if is_adverb else say(_BY_TYPE[type], value=words))
        if type == "money" and domain.is_alone_of_its_type(slot):
            return self._price(slot, words, is_range)
        if (things := self.things(slot)) and words[-1:].isdecimal():
            things = singular(things) if re.fullmatch(r"\D*1", words) else things
            phrase = say("detail_count", value=words, things=things)
            return (
                Detail(phrase, "have", phrase) if slot in domain.searched else _being(say("detail_party", value=phrase))
            )
        return self._named(slot, words)

    def _when(self, slot: str, words: str) -> Detail:
        """Where a domain has two dates or two times, the label has to say which this is."""
        name, stays = label(self._domain, slot), self._domain.stays
        if slot in (*stays, *stays.values()):
            return _being(self._say("detail_departure" if slot in stays else "detail_arrival", value=words))
        if self._domain.is_alone_of_its_type(slot) or name in ("date", "day", "time"):
            return _being(words)
        if (event := name.partition(" ")[0]) in _EVENTS:
            return _being(self._say(f"detail_{event}", value=words))
        return Detail(self._say("detail_labelled", label=name, value=words), None, self.fact(slot, words))

    def _price(self, slot: str, words: str, is_range: bool) -> Detail:
        name = label(self._domain, slot)
        if unit := name.partition(" per ")[2]:
            return _being(self._say("detail_price_per", value=words, unit=unit))
        if re.search(r"[$€£]", words) or not words[-1:].isdecimal():
            return _being(words)
        if is_range:
            return Detail(self._say("detail_labelled", label=name, value=words), "be", words)
        return _being(self._say("detail_price", value=words))

    def _named(self, slot: str, words: str) -> Detail:
        say, name, fact = self._say, label(self._domain, slot), self.fact(slot, words)
        key = self._frame_of(slot, name, words)
        phrase = say(key, value=words, label=name, topic=self.topic(slot)) if key else words
        if key in ("detail_kind", "detail_food") and not _DEGREE.fullmatch(fold(words)):
            return Detail(phrase, "have", phrase)
        return _being(phrase) if key in (*_BY_LABEL.values(), "detail_in_the") else Detail(phrase, None, fact)

    def _frame_of(self, slot: str, name: str, words: str) -> str | None:
        """A value that speaks for itself needs no frame, as "cat" does not. A figure or a code needs its label."""
        if slot not in self._domain.types and (key := _BY_LABEL.get(name.removesuffix(" name"))):
            return "detail_in_the" if name == "area" and words.islower() else key
        if name in _TITLES or f" {fold(name)} " in f" {fold(words)} ":
            return None
        if slot in self._domain.types:
            return None if name in ("duration", "length") and words[-1:].isalpha() else "detail_labelled"
        if not _WORD.search(words) or fold(words) in ("none", "other", "unknown"):
            return "detail_labelled"
        if is_mass_noun(name) or _DEGREE.fullmatch(fold(words)):
            return "detail_kind"
        if (is_doer(name) and words.istitle()) or self._fits_another_role(slot, words):
            return "detail_role"
        return None

    def _fits_another_role(self, slot: str, value: str) -> bool:
        domain = self._domain
        others = (role for role in domain.roles if role != slot and role not in domain.open_types)
        return any(domain.spelling(domain.concept_of[role], value) for role in others)

    def _joined(self, phrases: dict[str, str], values: Mapping[str, str], name: str = "") -> str:
        """Say what and where, when, the caller's own values, the price, what is only told, and last who."""
        domain, roles = self._domain, list(self._domain.roles)
        for month, day in domain.rules.dates:
            if month in values and day in values:
                phrases[month] = self._whole_date(month, values[month], values[day])
                del phrases[day]
        for checkout, checkin in domain.stays.items():
            if checkin in values and checkout in values and checkin in phrases:
                phrases[checkin] = self._stay(checkin, checkout, values)
                del phrases[checkout]

        def place(slot: str) -> tuple[int, int]:
            return self._group(slot), roles.index(slot) if slot in roles else len(roles)

        text = name
        for slot in sorted(phrases, key=place):
            runs_on = phrases[slot].startswith(_RUNS_ON) and self._group(slot) < _PRICE
            text += f"{' ' if runs_on else ', '}{phrases[slot]}" if text else phrases[slot]
        return text

    def _stay(self, checkin: str, checkout: str, values: Mapping[str, str]) -> str:
        first, last = (self._domain.scales[role].place(values[role], ANY_DAY) or 0 for role in (checkin, checkout))
        nights = self._say("detail_night") if last - first == 1 else self._say("detail_nights", count=int(last - first))
        days = {
            "first": self._values.one(checkin, values[checkin]),
            "last": self._values.one(checkout, values[checkout]),
        }
        return self._say("detail_stay", nights=nights, **days)

    def _whole_date(self, role: str, month: str, day: str) -> str:
        words = self._say("date_without_weekday", month=month, day=day)
        if own := self._domain.roles[role].phrase:
            return fill(own, {"value": words})
        return self._when(role, self._say("detail_on", value=words)).phrase

    def _group(self, slot: str) -> int:
        domain = self._domain
        if slot in domain.open_types:
            return _WHO
        if slot in domain.roles and slot not in domain.searched and slot not in domain.stays:
            return _CALLERS
        is_title = slot in domain.roles and (label(domain, slot) in _TITLES or domain.roles[slot].phrase == "{value}")
        if is_title and slot not in domain.types:
            return _TITLE
        return _GROUPS.get(domain.types.get(slot, ""), _WHAT if slot in domain.roles else _TOLD)
