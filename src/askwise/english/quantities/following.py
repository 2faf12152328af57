"""Days that are counted from one that was named earlier: "not this Friday, the one after", "the following Monday"."""

import re
from datetime import date, timedelta

from askwise.english.quantities.almanac import days_of, week_of, weekend_of
from askwise.english.quantities.kinds import Days, Span, Trust
from askwise.english.quantities.parts import beside, narrowest
from askwise.util.moments import NAMES, Moment

_UNIT = r"weekend|week|[a-z]*day"
_NO_OBJECT = r"(?=$| [.,?!;]| (?:at|for|if|instead|is|maybe|or|please|then|will|works|would)\b)"
_RELATIVE = re.compile(
    rf"(?:the )?(?:(?P<unit>{_UNIT}|1) (?P<link>after|before)(?: that)?{_NO_OBJECT}"
    rf"|(?:following|next(?= day\b)) (?P<following>{_UNIT})(?!\S))"
)


def with_following_days(words: list[str], spans: list[Span], today: date) -> list[Span]:
    """Where no day was named, "the week after" is guessed to be the one after next, and "the day after" is a length."""
    placed = list[Span]()
    anchor: Days | None = None
    for span in spans:
        if found := _RELATIVE.match(" ".join(words[span.start : span.start + 6])):
            unit, link = found["unit"] or found["following"], found["link"] or "after"
            start = anchor or (_usual_anchor(unit, today) if found["link"] == "after" else None)
            if start and (days := _counted_from(start, unit, link)):
                end = span.start + found[0].count(" ") + 1
                span = Span(span.start, end, narrowest(days), Trust.SURE if anchor else Trust.GUESS)
        if isinstance(span.quantity, Moment | Days):
            anchor = days_of(span.quantity, today)
        placed.append(span)
    return placed


def _usual_anchor(unit: str, today: date) -> Days | None:
    if unit in ("week", "weekend"):
        return week_of(today + timedelta(7)) if unit == "week" else weekend_of(today)
    weekday = NAMES.weekday(unit)
    return None if weekday is None else days_of(Moment(weekday=weekday), today)


def _counted_from(anchor: Days, unit: str, link: str) -> Days | None:
    way = 1 if link == "after" else -1
    if unit == "1":  # the same day, weekend or week, in the week beside it
        is_short = anchor.last - anchor.first < timedelta(7)
        return Days(*(day + timedelta(7 * way) for day in anchor)) if is_short else None
    if unit == "day":
        return Days(day := (anchor.last if way > 0 else anchor.first) + timedelta(way), day)
    return beside(unit, link, anchor, is_definite=True)
