"""Takes the values of open types out of a turn, so that no understander reads a phone number as a count."""

import re

from askwise.confirm.capture import Capture, Context, Passage
from askwise.dialogue.acts import Meaning
from askwise.dialogue.agent_acts import REFERENCE
from askwise.dialogue.open_roles import evidence_of
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.domain.domain import Domain
from askwise.domain.open_types import OpenType
from askwise.domain.symbols import YES, plain_words
from askwise.english.answers import answer_in
from askwise.english.dictation import DICTATION
from askwise.english.dictation.corrections import correct
from askwise.english.dictation.names import is_introduced, respelled
from askwise.english.dictation.reading import read
from askwise.english.dictation.spelling import spell
from askwise.english.understanding.utterance import LIKELY, Utterance
from askwise.english.understanding.wishes import LEAD
from askwise.english.words import FILLERS, is_english, label

LONG_NUMBER = 10  # digits in a row, which can be nothing but a phone number
FEWEST_FIGURES = 6
_STAND_FOR_DIGITS = frozenset(("oh", "o", "double", "triple", "treble"))
POSSIBLE, SURE = 0.15, 0.7  # the least chance of a name that the readers have found too, and of one that they have not
_NO_REMARK = "skip", "no", "bye", "human", "robot", "wait", "repeat", "restart"
_CUES = {"phone": "phone mobile cell telephone call reach", "email": "email mail", "name": "name spelled spelt"}
_OF_PARTS = frozenset(
    ("digit", "digits", "letter", "letters", "area", "spelled", "spelt", "ends", "dot", "name", "with")
)
_LETTER = r"(?<![\w'\u2019])[a-z](?![\w'\u2019])"  # which "I'm" has none of
_SPELT = re.compile(rf"(?i)(?:{_LETTER}\W+){{2}}|\b(?:as in|spel[lt]\w*|with an? [a-z]|[a-z] for)\b")
_LACKS = re.compile(r"(?i)\b(?:have|haven.?t|got|know|lost|find|remember|forgot\w*|idea)\b")
_NAMED = re.compile(r"(?i:(?:my|the) (?:\w+ )?name(?: is|.s)) [A-Z]")
_LEAD = re.compile(r"(?i)\b(?:my|our|the)(?: [\w-]+){1,3}?(?: is|['\u2019]s| should be)\W*$")


def take_open_values(turn: Utterance) -> list[Meaning]:
    """A value that is not whole, and a name, is passed on in the caller's words, for the step to read."""
    domain, state, found = turn.domain, turn.state, list[Meaning]()
    for role in sorted(domain.open_types, key=lambda role: role == turn.asked):
        type, text = domain.open_types[role], turn.rest()
        if type.name == "phone" and role != turn.asked and _has_no_number(turn, role):
            continue
        reading = _reading(domain, role, text, state)
        if type.name == "name":
            reading = _name(turn, role, reading)
        if reading and not (type.name == "text" and _is_no_remark(turn)):
            words = text[reading.start : reading.end]
            if type.name == "name" and reading.kind == "whole" and not read(words, type, Context()):
                words = f"the name is {words}"  # as "Will Young" is otherwise taken for other words
            is_plain = reading.kind == "whole" and type.name not in ("name", "text")
            found.append(Meaning("inform", role, (is_plain and type.valid(reading.characters)) or words))
            lead = _LEAD.search(text[: reading.start])
            turn.take((lead.start() if lead else reading.start, reading.end))
    asked = domain.open_types.get(turn.asked or "")
    has_no_remark = asked and asked.name == "text" and turn.intents["bye"] > LIKELY and "bye" not in turn.spotted.said
    if not found and (asked or turn.asked == REFERENCE) and (turn.intents["skip"] > LIKELY or has_no_remark):
        turn.take((0, len(turn.spotted.said)))
        return [Meaning("no" if state.lookup and _LACKS.search(turn.spotted.said) else "skip")]
    return found


def _has_no_number(turn: Utterance, role: str) -> bool:
    """Whether a turn has too few figures for a phone number, and there is none to correct. That saves reading it."""
    figures = sum(sum(map(str.isdigit, word)) + (word in _STAND_FOR_DIGITS) for word in turn.words)
    return figures < FEWEST_FIGURES and role not in turn.state.roles and not turn.state.lookup


def _is_no_remark(turn: Utterance) -> bool:
    """Any words can be a remark, so only a short turn that is plainly something else is none."""
    return len(turn.words) <= 6 and max(turn.intents[each] for each in _NO_REMARK) > SURE


def _name(turn: Utterance, role: str, reading: Passage | None) -> Passage | None:
    """The readers know of spellings and corrections, and the model knows which words are a name at all."""
    text = turn.spotted.said
    runs = [run for run in turn.runs("value") if run.slot == role and run.stance == "wish"]
    runs = [run for run in runs if not re.search(r"\d", turn.text(run.place))]
    runs = [run for run in runs if run.chance >= max(each.chance for each in runs) - LEAD]  # of which the last stands
    if reading:
        words = text[reading.start : reading.end]
        is_change = reading.kind != "whole" and reading.characters.lower() not in words.lower()
        is_strange = role == turn.asked and not runs and not all(map(is_english, plain_words(reading.characters)))
        has_all = all(reading.start <= run.place[0] and run.place[1] <= reading.end for run in runs[-1:])
        before = turn.state.roles.get(role, NO_ROLE).wish.single or ""
        is_alike = words.istitle() and not {*before.split()}.isdisjoint(reading.characters.split())
        is_likely = is_strange or is_alike or _NAMED.match(words) or _chance(turn, role, reading) > POSSIBLE
        if _SPELT.search(words) or is_change or (has_all and is_likely):
            return reading
    if turn.asked != role and turn.asked in turn.domain.open_types:  # "a 7 after nora" is about the address
        runs = [run for run in runs if turn.text(run.place).istitle()]
    if not runs or runs[-1].chance < (LIKELY if role == turn.asked else SURE):
        return None
    return Passage(turn.text(runs[-1].place), "whole", *runs[-1].place)


def _chance(turn: Utterance, role: str, reading: Passage) -> float:
    """Returns that of the word which is likeliest to be part of a name."""
    places = (turn.spotted.places[at] for at in turn.spotted.words_in((reading.start, reading.end)))
    return max((turn.stances(at).get("wish", 0) * turn.slot_chances(at).get(role, 0) for at in places), default=0)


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
