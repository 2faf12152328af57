"""Multiplies the written turns: other values, other prompts, two turns in one, and no capitals or punctuation."""

import re

from settings import MONTHS, WEEKDAYS
from written import Span

_WEEKDAY, _MONTH = (re.compile(rf"\b(?:{'|'.join(names)})\b(?<!May)") for names in (WEEKDAYS, MONTHS))
_ANYWHERE = frozenset(("human", "robot", "wait", "repeat", "restart", "chat", "foreign", "hello"))


def varied(business, turn, rng):
    if _fits_anywhere(turn) and rng.random() < 0.6:
        prompt = rng.choice(("open", "ask", "ask", "check", "list", "read_back", "booked", "more"))
        turn = turn._replace(prompt=prompt, asked=rng.choice([*business.roles]) if prompt in ("ask", "check") else None)
    elif turn.prompt == "booked" and {*turn.labels} <= {"no", "thanks", "bye"} and rng.random() < 0.3:
        turn = turn._replace(prompt="more")
    elif turn.prompt == "list" and re.fullmatch(r"pick\w+", " ".join(turn.labels)) and rng.random() < 0.2:
        listed = [role for role, kind in business.roles.items() if isinstance(kind, list)]
        turn = turn._replace(prompt="ask", asked=rng.choice(listed)) if listed else turn
    elif len(given := _roles_given(business, turn)) > 1 and rng.random() < 0.3:  # the first need not be the answer
        turn = turn._replace(prompt="ask", asked=rng.choice(given))
    if rng.random() < 0.08 and turn.prompt in ("open", "ask") and not turn.labels:
        turn = _with_side_question(business, turn, rng)
    spans = _with_other_values(business, turn.spans, rng)
    if (draw := rng.random()) < 0.2:
        spans = [each._replace(words=re.sub(r"[,?!;]|\.(?!\w)", "", each.words.lower())) for each in spans]
    elif draw < 0.35 and not spans[-1].slot.startswith("question") and spans[-1].words[-1:].isalnum():
        spans = [spans[0]._replace(words=spans[0].words[:1].upper() + spans[0].words[1:]), *spans[1:], Span(".")]
    return turn._replace(spans=tuple(spans))


def _fits_anywhere(turn):
    has_values = any(each.slot not in ("", "question") for each in turn.spans)
    is_general = all(label in _ANYWHERE or label.startswith("faq") for label in turn.labels)
    return bool(turn.labels) and is_general and not has_values and turn.prompt not in ("read_back", "check", "cancel")


def _roles_given(business, turn):
    """It is empty for a turn whose meaning may depend on its prompt."""
    if turn.prompt != "open" or not {*turn.labels} <= {"book"}:
        return []
    return [*dict.fromkeys(each.slot for each in turn.spans if business.roles.get(each.slot, "flag") != "flag")]


def _with_side_question(business, turn, rng):
    questions = [span for each in business.turns for span in each.spans if span.slot == "question"]
    return turn._replace(spans=(*turn.spans, Span(rng.choice((". ", ", and ", " "))), rng.choice(questions)))


def _with_other_values(business, spans, rng):
    """One value becomes the same other value wherever it stands, in a story as in a span."""
    swaps = dict(zip(WEEKDAYS + MONTHS, rng.sample(WEEKDAYS, 7) + rng.sample(MONTHS, 12), strict=True))
    listed = {}
    for values in (kind for kind in business.roles.values() if isinstance(kind, list)):
        if rng.random() < 0.5 and values[0] not in listed:
            listed |= dict(zip(values, rng.sample(values, len(values)), strict=True))
    changed = []
    for span in spans:
        words = _MONTH.sub(lambda found: swaps[found[0]], _WEEKDAY.sub(lambda found: swaps[found[0]], span.words))
        changed.append(span._replace(words=listed.get(span.words, words) if span.slot else words))
    return changed
