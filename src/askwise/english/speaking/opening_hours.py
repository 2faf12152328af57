"""The usual week's opening hours in words."""

from datetime import date
from itertools import groupby

from askwise.domain.hours import Hours
from askwise.domain.types import MINUTES_A_DAY
from askwise.english.speaking.sentences import Sentences
from askwise.util.moments import NAMES, clock_time


def opening_hours(hours: Hours, today: date, say: Sentences) -> str:
    week, parts = hours.usual_week(), []
    for spans, run in groupby(range(7), week.__getitem__):
        first, *others = (NAMES.WEEKDAYS[day][-1] for day in run)
        times = [
            say("hours_span", first=clock_time(start), last=clock_time(end % MINUTES_A_DAY)) for start, end in spans
        ]
        if times:
            days = say("hours_days", first=first, last=others[-1]) if others else first
            parts.append(f"{days} {say.listing(times, 'list_and')}")
    has_exceptions = any(isinstance(each.day, date) and each.day >= today for each in hours.shifts)
    return say("hours_usual" if has_exceptions else "hours", hours=say.listing(parts, "list_and"))
