"""What a caller may say next, as phrases. The phone channels and our own recogniser share these grammars."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from unicode_rbnf import FormatPurpose, RbnfEngine

from askwise.confirm.capture import wording
from askwise.dialogue.acts import REFERENCE
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.open_types import OpenType
from askwise.domain.symbols import ANY
from askwise.nlu.words import NUMBER, label

Grammar = dict[str, str]  # a phrase, and the text that understanding is given for it

MAX_HINT_LENGTH = 100
# Concepts have their own names, which cannot be these.
ANSWERS, CHOICES, COMMANDS, FOLLOW_UPS = "<answers>", "<choices>", "<commands>", "<follow-ups>"
ERRANDS = "<errands>"
_FIXED = {
    ERRANDS: {f"{verb} my booking": f"{verb} my booking, {verb} my appointment" for verb in ("cancel", "move")}
    | {"book another": "book another, make another booking"},
    ANSWERS: {
        "yes": "yes, yeah, yes please, correct, that's right",
        "no": "no, nope, wrong, that's wrong, incorrect, not correct, not right, that's not right, that isn't right",
    },
    ANY: {"any": "any, I don't mind, I don't care, it doesn't matter, no preference"},
    COMMANDS: {"help": "help, what is there", "repeat": "repeat that", "start over": "start over", "goodbye": "goodbye"}
    | {"operator": "operator"},
    FOLLOW_UPS: {"thank you": "thank you, thanks", "anything else": "anything else", "book it": "book it"}
    | {"that's all": "that's all", "later": "later", "earlier": "earlier", "cheaper": "cheaper"},
    CHOICES: {f"the {place} one": f"the {place} one, the {place}, {place}" for place in ("first", "second", "third")}
    | {"the last one": "the last one", "what else is there": "more, what else is there"},
}
_COMPARISONS = {"cheaper": {"money"}} | {word: {"date", "time", "weekday"} for word in ("earlier", "later")}
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
_NUMBER = re.compile(
    r"(?<![\w.,:])(?P<currency>[$£€])?(?P<whole>\d{1,3}(?:,\d{3})+|\d+)(?:(?P<mark>[:.])(?P<rest>\d+))?"
    r"(?:(?P<ordinal>st|nd|rd|th)| ?(?P<half>[ap]m))?(?!\w|[.,:]\d)",
    re.IGNORECASE,
)


class Grammars:
    def __init__(self, domain: Domain) -> None:
        self._domain, self._built = domain, dict[str, Grammar]()
        # "Two" and "yes" answer a question for a role. Anywhere else they need its name.
        self._named = {f"<named {role}>": role for role in domain.roles if _needs_its_name(domain, role)}
        # An address holds a place in this list, so a new grammar goes at its end.
        self.names = [
            ANSWERS,
            ANY,
            COMMANDS,
            FOLLOW_UPS,
            *domain.concepts,
            CHOICES,
            *self._named,
            *domain.open_types,
            REFERENCE,
            ERRANDS,
        ]

    def __getitem__(self, name: str) -> Grammar:
        """That of an open role has the words which its values are dictated in, any number of them in a row."""
        if type := self.dictated(name):
            return {word: word for word in wording.hints(type)}
        if name not in self._built:
            build = self._fixed if name in _FIXED else self._with_name if name in self._named else self._of_concept
            self._built[name] = dict(build(name))
        return self._built[name]

    def dictated(self, name: str | None) -> OpenType | None:
        """The type of an open role, or of a reference."""
        return OpenType("code") if name == REFERENCE else self._domain.open_types.get(name or "")

    def expected(self, state: DialogueState) -> list[str]:
        """The names of the grammars to listen for, the likeliest first. After an open prompt that is most of them."""
        domain, role, act = self._domain, state.prompted, state.agent_act
        if role == REFERENCE:
            return [REFERENCE, COMMANDS]
        if act and role in domain.roles:
            own = self.for_role(role)
            own += [CHOICES] * bool(act.options)
            return [*own, COMMANDS] if act.type in ("request", "ask_detail") else [ANSWERS, *own, COMMANDS]
        named = {role: name for name, role in self._named.items()}
        concepts = dict.fromkeys(
            named.get(each, domain.concept_of[each])
            for each in domain.graph.plan(state.known).roles
            if each not in domain.open_types
        )
        errands = [ERRANDS] * domain.books
        choices = [CHOICES] if act and (act.rows or act.options) else []
        return [*choices, *([ANSWERS, FOLLOW_UPS] if act else []), *concepts, *errands, COMMANDS]

    def hints(self, state: DialogueState, limit: int) -> list[str]:
        """Small grammars go in whole, and large ones share what room is left."""
        expected, hints = sorted(map(self.__getitem__, self.expected(state)), key=len), list[str]()
        for number, grammar in enumerate(expected):
            room = (limit - len(hints)) // (len(expected) - number)
            hints += islice((each for each in grammar if len(each) <= MAX_HINT_LENGTH), room)
        return list(dict.fromkeys(hints))

    def for_role(self, role: str) -> list[str]:
        return [self._domain.concept_of[role], *[ANY] * self._domain.roles[role].optional]

    def _fixed(self, name: str) -> Iterator[tuple[str, str]]:
        for text, phrases in _FIXED[name].items():
            if text not in _COMPARISONS or _COMPARISONS[text] & {*self._domain.types.values()}:
                yield from ((phrase, text) for phrase in phrases.split(", "))
        for slot in self._domain.answerable if name == FOLLOW_UPS else ():
            yield (question := f"what is the {label(self._domain, slot)}"), question

    def _with_name(self, grammar: str) -> Iterator[tuple[str, str]]:
        role = self._named[grammar]
        name, flags = label(self._domain, role), self._domain.flags.get(role)
        texts = [f"with {name}", f"no {name}"] if flags else []
        for value in () if flags else self._domain.values_of(role):
            texts += f"{name} {value}", f"{value} {name.removeprefix('number of ')}"
        return ((spelled_out(text), text) for text in texts)

    def _of_concept(self, concept: str) -> Iterator[tuple[str, str]]:
        domain, spec = self._domain, self._domain.spec.concepts.get(concept)
        for value, synonyms in spec.synonyms.items() if spec else ():
            yield from ((spelled_out(each), domain.spelling(concept, value) or value) for each in synonyms)
        for value in domain.concepts[concept]:
            yield spelled_out(value), value
            if spec and spec.type == "day":
                ordinal = _number(value, ordinal=True)
                yield from ((ordinal, value), (f"the {ordinal}", value))


def _needs_its_name(domain: Domain, role: str) -> bool:
    is_count = all(NUMBER.fullmatch(value) and len(value) < 4 for value in domain.values_of(role))
    return role in domain.flags or (is_count and domain.types.get(role) != "day" and role not in domain.open_types)


@cache
def _engine() -> RbnfEngine:
    return RbnfEngine.for_language("en")


def spelled_out(text: str) -> str:
    """With figures as words: `7:30 pm` is seven thirty pm, and a code such as `98101` goes digit by digit."""
    return _NUMBER.sub(_in_words, text).replace(" & ", " and ")


def _in_words(found: re.Match[str]) -> str:
    currency, whole, mark, rest, ordinal, half = found.groups("")
    digits = whole.replace(",", "")
    is_code = len(digits) > 12 or (not (currency or mark) and digits == whole and (len(whole) > 4 or whole[0] == "0"))
    words = [*map(_number, digits)] if is_code else [_number(digits, bool(ordinal))]
    if len(rest) == 2 and (mark == ":" or currency or half):
        minutes = (
            ["o'clock"] * (not currency and not half) if rest == "00" else ["oh"] * (rest[0] == "0") + [_number(rest)]
        )
        words += [_CURRENCIES.get(currency, ""), *minutes]
    else:
        words += [*(["point", *map(_number, rest)] if rest else ()), _CURRENCIES.get(currency, "")]
    return " ".join(filter(None, [*words, half]))


def _number(digits: str, ordinal: bool = False) -> str:
    return _engine().format_number(int(digits), FormatPurpose.ORDINAL if ordinal else FormatPurpose.CARDINAL).text
