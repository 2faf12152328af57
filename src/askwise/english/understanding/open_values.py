"""Takes the values of open types out of a turn, so that no understander reads a phone number as a count."""

import re

from askwise.confirm.capture import Capture, Context, Passage
from askwise.dialogue.acts import Meaning
from askwise.dialogue.agent_acts import REFERENCE
from askwise.dialogue.open_roles import evidence_of
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.open_types import OpenType
from askwise.domain.symbols import YES, plain_words
from askwise.english.answers import answer_in
from askwise.english.dictation import DICTATION
from askwise.english.dictation.corrections import correct
from askwise.english.dictation.names import is_introduced, respelled
from askwise.english.dictation.reading import read
from askwise.english.dictation.spelling import spell
from askwise.english.words import FILLERS, label

LONG_NUMBER = 10  # digits in a row, which can be nothing but a phone number
_CUES = {"phone": "phone mobile cell telephone call reach", "email": "email mail", "name": "name spelled spelt"}
_OF_PARTS = frozenset(
    ("digit", "digits", "letter", "letters", "area", "spelled", "spelt", "ends", "dot", "name", "with")
)
_HAS_NONE = re.compile(
    r"(?i)\b(?:(?:don.?t|do not|haven.?t|have not) (?:have|got|use) (?:one|an?|it|the|my)"
    r"|(?:don.?t|do not) know (?:it|the|my)|lost (?:it|the|my)|have none|not needed|rather not)\b"
)
_LEAD = re.compile(r"(?i)\b(?:my|our|the)(?: [\w-]+){1,3}?(?: is|['\u2019]s| should be)\W*$")


def take_open_values(domain: Domain, text: str, state: DialogueState) -> tuple[list[Meaning], str]:
    """With the text that is left.

    A value that is not whole, and a name, is passed on in the caller's words, for the step to read.
    """
    if state.prompted in (*domain.open_types, REFERENCE) and _HAS_NONE.search(text):
        return [Meaning("no" if state.lookup else "skip")], ""
    found = list[Meaning]()
    for role in sorted(domain.open_types, key=lambda role: role == state.prompted):
        if reading := _reading(domain, role, text, state):
            type, words = domain.open_types[role], text[reading.start : reading.end]
            is_plain = reading.kind == "whole" and type.name not in ("name", "text")
            found.append(Meaning("inform", role, (is_plain and type.valid(reading.characters)) or words))
            text = f"{_LEAD.sub('', text[: reading.start])} {text[reading.end :]}"
    return found, text


def _reading(domain: Domain, role: str, text: str, state: DialogueState) -> Passage | None:
    type, said = domain.open_types[role], {*plain_words(text)}
    context = (
        Context()
        if state.lookup
        else Capture(domain.open_types[role], DICTATION).context(evidence_of(domain, state, role))
    )
    if role == state.prompted:
        return read(text, type, context)
    is_only = sum(each.name == type.name for each in domain.open_types.values()) == 1
    is_cued = not said.isdisjoint(_cues(domain, role, is_only))
    if type.name == "text" or not (is_cued or is_only):
        return None
    asked = domain.open_types.get(state.prompted or "")
    is_read_back = state.agent_act is not None and state.agent_act.type == "read_back"
    may_correct = is_cued or is_read_back or (said & _OF_PARTS - {"with", "name"} and not asked)
    if context.characters and may_correct and (change := _change(text, type, context)):
        return change
    if type.name == "name":
        return read(text, type, context) if is_introduced(text) else None
    if not (reading := read(text, type, Context())) or not type.valid(reading.characters):
        return None
    if type.name == "phone" and not (asked and asked.name == "code"):
        is_cued |= len(spell(text[reading.start : reading.end].replace("+", ""), letters=False)) >= LONG_NUMBER
    is_cued |= (type.name == "email" and "@" in text) or (is_read_back and (type.name == "email" or bool(type.pattern)))
    is_too_short = type.name == "code" and not type.pattern and len(reading.characters) < 4
    return reading if is_cued and not is_too_short else None


def _change(text: str, type: OpenType, context: Context) -> Passage | None:
    """To a value that was not asked about. It must say what it changes, or be like what it replaces."""
    if corrected := correct(text, context.characters, type):
        is_about_it = _OF_PARTS & {*plain_words(text)} and type.valid(corrected.characters)
        return read(text, type, context) if is_about_it else None
    if type.name != "name" or not (reading := read(text, type, context)) or reading.characters == context.characters:
        return None
    words = text[reading.start : reading.end]
    is_alike = any(respelled(context.characters, word) for word in reading.characters.split())
    return (
        reading if is_alike or (words.istitle() and " " in words and answer_in(text[: reading.start]) == YES) else None
    )


def _cues(domain: Domain, role: str, is_only: bool) -> set[str]:
    """Of two roles of one type, each has only the words that the other lacks."""

    def own(role: str) -> set[str]:
        return {*plain_words(" ".join([label(domain, role), *domain.roles[role].cues]))} - FILLERS - {"number"}

    others = (own(other) for other in domain.open_types if other != role)
    return own(role).difference(*others) | {*_CUES.get(domain.open_types[role].name, "").split() * is_only}
