"""Says when a value is to be checked with the user, however sure the model is. Nothing here takes or drops one."""

from askwise.english.understanding.lexicon import Mention, Reading
from askwise.english.understanding.model.labels import BOUNDS
from askwise.english.understanding.spotting import covered
from askwise.english.understanding.utterance import Utterance
from askwise.english.words import is_rare, words

CHECKED = 0.65  # a chance at which the step checks a value
LONG = 14  # words, from which a turn may well hold a story
_ARTICLES = frozenset(("a", "my", "our", "your"))
_BEFORE_A_VALUE = frozenset(("the", "too", "on", "in", "at"))


def is_suspect(turn: Utterance, mention: Mention, slot: str, reading: Reading, stance: str) -> bool:
    is_negated = stance == "wish" and _is_negated(turn, mention)
    return is_negated or _is_other_words(turn, mention, reading) or _is_far(turn, slot, reading, stance)


def _is_other_words(turn: Utterance, mention: Mention, reading: Reading) -> bool:
    """Whether it may be an everyday word, as in "a room with a bath", or part of a name that the table lacks."""
    if turn.words[: mention.start][-2:] == ["name", "is"]:
        return True
    if mention.number or mention.moment or not reading.values:
        return False
    said, value, spotted = turn.words[mention.start : mention.end], reading.values[0], turn.spotted
    if reading.confidence < 1:
        beside = {*turn.words[max(mention.start - 1, 0) : mention.end + 1]} - {*words(value), *said}
        return not spotted.capitals.isdisjoint(beside)
    place = spotted.place(mention.start, mention.end)
    is_everyday = len(said) == 1 and value.istitle() and turn.text(place).islower() and not is_rare(said[0])
    is_by_an_article = not _ARTICLES.isdisjoint(turn.words[: mention.start][-1:] + turn.words[mention.end :][:1])
    return is_everyday and is_by_an_article and not turn.marked(place, "supported")


def in_a_story(turn: Utterance, slot: str, chance: float) -> float:
    """To change what the agent has not asked about, in the course of a story, needs more certainty."""
    if len(turn.words) < LONG or slot == turn.asked or turn.prompt == "open":
        return chance
    return max(chance**3, min(chance, CHECKED))


def _is_negated(turn: Utterance, mention: Mention) -> bool:
    """Whether a negation stands right before it, or right after it and before no other value."""
    valued = covered(turn.spotted.mentions)
    for start, end, kind in turn.spotted.phrases:
        is_before = end <= mention.start and _BEFORE_A_VALUE.issuperset(turn.words[end : mention.start])
        is_after = start == mention.end and valued.isdisjoint(range(end, len(turn.words)))
        if kind in ("not", "except") and (is_before or is_after):
            return True
    return False


def _is_far(turn: Utterance, slot: str, reading: Reading, stance: str) -> bool:
    """Whether a wish is far from all of the table's values, or is for a day that has passed."""
    if stance in BOUNDS and reading.is_far:  # "under seventeen" may mean thousands, while "under $5000" lets all in
        scale, today = turn.domain.scales[slot], turn.state.now.date()
        is_above = (scale.place(reading.other or "", today) or 0) > (scale.place(scale.values[0], today) or 0)
        return is_above != stance.startswith("<")
    if turn.domain.types.get(slot) != "date" or not reading.other:
        return reading.is_far
    today = turn.state.now.date()
    return (turn.domain.scales[slot].place(reading.other, today) or 0) < today.toordinal()
