"""The words before a day, a week or a month that pick out other days: "the end of", "the second Monday in"."""

import re
from datetime import date, timedelta

from askwise.nlu.quantities.almanac import days_of, each_day, week_of, weekend_of
from askwise.nlu.quantities.kinds import Days, Span, Trust
from askwise.util.moments import NAMES, Moment

_LONGEST = 6
_LEAD = re.compile(
    r"(?<!\S)(?:the )?(?:(?P<edge>early|earlier|beginning|start|mid|middle|late|later|end|rest)(?: of| in)?"
    r"|(?:(?P<nth>[1-5](?:st|nd|rd|th)|last) )?(?P<unit>weekend|week|[a-z]*day)"
    r" (?:of|in|(?P<starting>starting|beginning|commencing)(?: on)?))(?: the)?$"
)


def with_lead(words: list[str], span: Span, today: date) -> Span:
    if not isinstance(span.quantity, Moment | Days) or not (days := days_of(span.quantity, today)):
        return span
    found = _LEAD.search(" ".join(words[max(span.start - _LONGEST, 0) : span.start]))
    if not found:
        return span
    if found["edge"]:
        picked = _edge(found["edge"], days, today) if days.first < days.last else None
    elif found["nth"]:
        picked = _nth(-1 if found["nth"] == "last" else int(found["nth"][0]) - 1, found["unit"], days)
    elif days.first < days.last or found["unit"] not in ("week", "weekend"):
        picked = None
    elif found["unit"] == "weekend":
        picked = weekend_of(days.first)
    else:
        picked = Days(days.first, days.first + timedelta(6)) if found["starting"] else week_of(days.first)
    if not picked:
        return span
    quantity = Moment.of_day(picked.first) if picked.first == picked.last else picked
    is_guess = span.trust == Trust.GUESS or (found["starting"] and found["unit"] == "week" and days.first.weekday())
    return Span(span.start - found[0].count(" ") - 1, span.end, quantity, Trust.GUESS if is_guess else Trust.SURE)


def _edge(edge: str, whole: Days, today: date) -> Days:
    """A half for the start or the end, and a third for the middle."""
    days = each_day(whole)
    if edge in ("mid", "middle"):
        days = days[max(len(days) // 3 - 1, 0) : 2 * len(days) // 3]
    elif edge == "rest" and today in days:
        days = days[days.index(today) :]
    elif edge != "rest":
        days = days[len(days) // 2 :] if edge in ("late", "later", "end") else days[: len(days) // 2]
    return Days(today if today in days else days[0], days[-1])


def _nth(index: int, unit: str, whole: Days) -> Days | None:
    days = each_day(whole)
    if unit == "week":  # those with most of their days in it
        options = [week_of(day) for day in days if day.weekday() == 3]
    elif unit == "weekend":
        options = [weekend_of(day) for day in days if day.weekday() == 5]
    else:
        options = [Days(day, day) for day in days if unit == "day" or day.weekday() == NAMES.weekday(unit)]
    return options[index] if len(options) > max(index, 1) else None
