"""What a caller may say next, as phrases. The phone channels and our own recogniser share these grammars."""

from collections.abc import Iterator
from itertools import islice

from askwise.dialogue.agent_acts import REFERENCE
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.open_types import OpenType
from askwise.domain.symbols import ANY, fold
from askwise.english.dictation import wording
from askwise.english.dictation.spelling import CODE_WORDS, MARKS, UNITS
from askwise.english.numerals import spelled_out
from askwise.english.synonyms import synonyms_of
from askwise.english.words import NUMBER, label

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
CHARACTER_PHRASES = {str(digit): [word] for digit, word in enumerate(UNITS)} | {"0": ["zero", "oh"]}
CHARACTER_PHRASES |= {letter: [letter, word, f"{letter} as in {word}"] for letter, word in CODE_WORDS.items()}
CHARACTER_PHRASES |= {mark: [word for word in MARKS if MARKS[word] == mark] for mark in MARKS.values()}
_COMPARISONS = {"cheaper": {"money"}} | {word: {"date", "time", "weekday"} for word in ("earlier", "later")}


def dictated_words(type: OpenType) -> list[str]:
    """Lists the phrases of a grammar in which a value of this type can be dictated."""
    phrases = [each for each in wording.hints(type) if each != "as in"]
    if type.has_letters:
        phrases += [form for letter, word in CODE_WORDS.items() for form in (letter, f"{letter} as in {word}")]
    return [*phrases, "space"] if type.name in ("name", "text") else phrases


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
        yield from (
            (spelled_out(each), value) for each, value in synonyms_of(self._domain).get(fold(concept), {}).items()
        )
        yield from ((spelled_out(value), value) for value in self._domain.concepts[concept])


def _needs_its_name(domain: Domain, role: str) -> bool:
    is_count = all(NUMBER.fullmatch(value) and len(value) < 4 for value in domain.values_of(role))
    return role in domain.flags or (is_count and domain.types.get(role) != "day" and role not in domain.open_types)
