"""A date or a time is only a guess beside words that may shift it, and that were not read as a part of it."""

import re

from askwise.english.quantities.bounds import marker_before
from askwise.english.quantities.grammar import UNCHOSEN, UNCOUNTED
from askwise.english.quantities.kinds import Between, Days, Digits, Duration, Hours, Number, Quantity, Span, Time, Trust
from askwise.english.words import PAUSES, word_set
from askwise.util.moments import NAMES, Moment

_LEADS = word_set("the in on at for during this next from until to after before by") | {"-"}
_LINKS = word_set("the of")
_SHIFTS = word_set(
    "next last previous following past ago half quarter fortnight week weeks weekday weekdays month months year years"
    " alternate century"
)
_AT_ONCE = word_set("now away")
_NEGATIONS = word_set("not no nothing never dont cant cannot wont")
_REACH = 6  # words, on each side

# These match the words beside a span, with "_" for each word of another date or time, and "#" for each of a length.
_UNIT = r"(?:minute|hour|day|night|weekend|week|fortnight|month|quarter|year)s?"
_COUNTED_FROM = rf"{UNCHOSEN}(?:{_UNIT}|#)(?: or \w+)? (?:before|after|prior to|ahead of|following|since)"
_BEFORE_ANY = re.compile(
    rf"(?<!\S)(?:(?:{_COUNTED_FROM})|every other|(?<!for )(?:\d+|few|several) \w+ {_UNIT} from)(?: the)?$"
)
_BEFORE_A_DAY = re.compile(
    r"(?<!\S)(?:(?:beginning|start|middle|part|eve) of|(?:day|week|month)s? (?:or \w+ )?(?:from|of)|weekends? of"
    r"|# or \w+ from|(?:19|20)\d\d(?: to| -| through| until)?|\d+(?:st|nd|rd|th))(?: the)?$"
)
_AFTER_A_DAY = re.compile(
    r"(?:(?:,|of|in) )?(?:the )?(?:(?:year )?(?:19|20)\d\d(?! (?:hours|hrs|dollar|pound|euro))"
    rf"|(?:this|that|next|last|following|previous|same|every|each) (?:{_UNIT}|summer|autumn|fall|winter|spring))(?!\S)"
    r"|(?:of \d+|\d\d?\.\d|after next|after that|before last)(?!\S)|(?:in )?#(?: #)* (?:later|earlier)"
)
# Figures beside a month's name, which may be its day or its year: "23 Sep 27".
_FIGURES_BEFORE = re.compile(r"(?<!\S)(?<!for )(?<!at )(?<!of )\d\d?(?: -)?$")
_FIGURES_AFTER = re.compile(rf"(?:- \d\d?|2[5-9]|[3-9]\d)(?!\S){UNCOUNTED}")
_OPEN_END = re.compile(rf"(?:to|until|through|-) (?:the )?(?:now|date|(?:\w+ )?(?:end|middle|{_UNIT}))(?!\S)")


def judged(words: list[str], spans: list[Span]) -> list[Span]:
    spans = [span for span in spans if not _is_put_off(words, span)]
    by_word = {at: span for span in spans for at in range(span.start, span.end)}
    unread = [_masked(word, by_word.get(at)) for at, word in enumerate(words)]
    return [_judged(words, unread, span, by_word) for span in spans]


def _is_put_off(words: list[str], span: Span) -> bool:
    """ "I can't come right now" names no time."""
    if span.trust != Trust.CHANCE or words[span.end - 1] not in _AT_ONCE:
        return False
    last = next((word for word in reversed(words[: span.start]) if word in _NEGATIONS or word in PAUSES), "")
    return last in _NEGATIONS


def _kind(span: Span) -> Quantity:
    return span.quantity.first.quantity if isinstance(span.quantity, Between) else span.quantity


def _masked(word: str, span: Span | None) -> str:
    said = span and _kind(span)
    return "#" if isinstance(said, Duration) else "_" if isinstance(said, Moment | Days | Time | Hours) else word


def _judged(words: list[str], unread: list[str], span: Span, by_word: dict[int, Span]) -> Span:
    if not isinstance(_kind(span), Moment | Days | Time | Hours):
        return span
    if span.trust == Trust.CHANCE and not (span.start and words[span.start - 1] in _LEADS):
        return span
    is_guess = span.trust == Trust.GUESS or _is_shifted(words, span, by_word) or _has_leftovers(words, unread, span)
    trust = Trust.GUESS if is_guess else Trust.SURE
    if isinstance(span.quantity, Between):
        return span._replace(quantity=Between(*(end._replace(trust=trust) for end in span.quantity)), trust=trust)
    return span._replace(trust=trust)


def _has_leftovers(words: list[str], unread: list[str], span: Span) -> bool:
    """By the phrases beside it: "a few days after", "of next summer", "until the end of term"."""
    before = " ".join(unread[max(span.start - _REACH, 0) : span.start])
    after = " ".join(unread[span.end : span.end + _REACH])
    is_a_day = isinstance(_kind(span), Moment | Days)
    if found := _BEFORE_ANY.search(before):
        is_a_stay = re.search(r"\bfor (?:# )*$", before[: found.start()])  # "for two hours after 3 pm"
        return not is_a_stay
    if not is_a_day:
        return False
    is_named = any(map(NAMES.month, words[span.start : span.end]))
    if is_named and (_FIGURES_BEFORE.search(before) or _FIGURES_AFTER.match(after)):
        return True
    is_open = before.endswith("from") and _OPEN_END.match(after)
    return bool(is_open or _BEFORE_A_DAY.search(before) or _AFTER_A_DAY.match(after))


def _is_shifted(words: list[str], span: Span, by_word: dict[int, Span]) -> bool:
    """By the nearest word on either side, or by a bound such as that of "more than 2 weeks before May 5"."""
    said, marker = _kind(span), marker_before(words, span.start)
    if marker and "number" in marker.types and words[span.start].isdecimal() and isinstance(said, Moment):
        return True
    before = next((at for at in range(span.start - 1, -1, -1) if words[at] not in _LINKS), None)
    after = next((at for at in range(span.end, len(words)) if words[at] not in _LINKS), None)
    if after is not None and words[after : after + 2] == ["next", "to"]:
        after = None
    return any(_may_shift(said, words[at], by_word.get(at)) for at in (before, after) if at is not None)


def _may_shift(said: Quantity, word: str, neighbour: Span | None) -> bool:
    other = neighbour and _kind(neighbour)
    if isinstance(said, Moment | Days) and isinstance(other, Moment | Days):
        return said != other
    if isinstance(other, Duration):
        return not isinstance(said, Time) and word in _SHIFTS
    is_month = isinstance(said, Moment) and said.month and not said.day
    if other is None or isinstance(other, Number | Digits):
        return word in _SHIFTS or bool(is_month and word[0].isdigit()) or (word[0].isdigit() and other is None)
    return False
