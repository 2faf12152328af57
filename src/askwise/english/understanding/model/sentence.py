"""What the model is shown of a turn. It sees where values stand and of what sort they are, but never which."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.english.understanding.cues import HINT
from askwise.english.understanding.model.vectors import Vectors
from askwise.english.understanding.roles import Bound, side_of
from askwise.english.understanding.spotting import Cue, Spotted
from askwise.english.words import FILLERS, is_rare, name_words

# A WORD is a name that could be there by chance.
NAME, WORD, DATE, TIME, NUMBER, ONE, FEATURE = MARKS = (
    "<name>",
    "<word>",
    "<date>",
    "<time>",
    "<number>",
    "<one>",
    "<feature>",
)
PROMPTS = "open", "value", "check", "offer", "consent", "cancel", "more", "start", "end"
ASKING = "value", "start", "end"  # for any role, or for one side of a journey or a stay
ALIKE, MAX_COMPARED = 0.4, 200
MAX_TOKENS = 100  # that are read of one turn
_PROMPT_OF = {"request": "value", "select": "value", "which_role": "value", "confirm_question": "check"}
_PROMPT_OF |= {
    "offer": "offer",
    "inform": "offer",
    "read_back": "consent",
    "confirm_cancel": "cancel",
    "ask_more": "more",
}
_MARK_OF = dict.fromkeys(("date", "weekday", "month", "day"), DATE) | {"time": TIME, "number": NUMBER, "money": NUMBER}


class Sentence(NamedTuple):
    tokens: tuple[str, ...]
    asked: tuple[bool, ...]  # for each: whether it can be a value of the role that was asked for
    prompt: str
    starts: tuple[int, ...]  # the first word of each token


def feature_cues(domain: Domain, cues: Iterable[Cue]) -> Iterator[tuple[str, Cue]]:
    """Where a turn names a role whose values are yes and no."""
    for cue in cues:
        named = [role for role in domain.flags if cue.weights.get(role, 0) > HINT and not cue.small]
        if named and cue.weights[best := max(named, key=cue.weights.__getitem__)] == max(cue.weights.values()):
            yield best, cue


def _name_mark(domain: Domain, spotted: Spotted, bound: Bound, vectors: Vectors) -> str:
    """Bath is a city only as a name. But "north" is an area in its everyday sense, as its likeness to "south" shows."""
    mention, role, reading = bound[:3]
    said = [word for word in spotted.words[mention.start : mention.end] if word not in FILLERS]
    if reading.doubtful or not reading.values:
        return WORD
    if len(said) > 1 or any(is_rare(word) or word in spotted.capitals for word in said):
        return NAME
    if reading.confidence < 1 or not said:
        return WORD
    others = [value.lower() for value in islice(domain.concepts.get(reading.concept, ()), MAX_COMPARED)]
    likeness = vectors.of([*name_words(role), *(each for each in others if each != said[0])]) @ vectors.of(said)[0]
    return NAME if reading.values[0].islower() or likeness.max(initial=0) > ALIKE else WORD


def sentence_of(
    domain: Domain, state: DialogueState, spotted: Spotted, bound: list[Bound], vectors: Vectors
) -> Sentence:
    words, asked = spotted.words, domain.concept_of.get(state.prompted or "")
    marks: dict[int, tuple[int, str, bool]] = {}  # by first word: the end, the mark, and whether it answers
    for role, cue in feature_cues(domain, spotted.cues):
        marks[cue.start] = cue.end, FEATURE, role == state.prompted
    numbers = [(each, NUMBER) for each in (*spotted.mentions, *spotted.others) if each.number]
    values = [
        (each.mention, _MARK_OF.get(domain.types.get(each.role, "")) or _name_mark(domain, spotted, each, vectors))
        for each in bound
    ]
    others = [(each, DATE if each.moment else NAME) for each in spotted.others]
    for mention, mark in (*others, *values, *numbers):
        answers = (
            any(reading.concept == asked for reading in mention.readings) or marks.get(mention.start, (0, "", 0))[2]
        )
        is_one = mention.number and words[mention.start : mention.end] == ["1"]
        marks[mention.start] = mention.end, ONE if is_one else mark, bool(answers)
    shown, at = list[tuple[str, bool, int]](), 0
    while at < len(words) and len(shown) < MAX_TOKENS:
        end, token, answers = marks.get(
            at, (at + 1, NUMBER if words[at][0].isdecimal() and words[at][-1].isdecimal() else words[at], False)
        )
        if not (token == FEATURE and shown and shown[-1][0] == FEATURE):  # as in "live music"
            shown.append((token, answers, at))
        at = end
    prompt = _PROMPT_OF.get(state.agent_act.type, "value") if state.agent_act else "open"
    if prompt == "value" and (side := side_of(state.prompted or "")) != "neither":
        prompt = side
    tokens, answering, starts = zip(*shown, strict=True)
    return Sentence(tokens, answering, prompt, starts)
