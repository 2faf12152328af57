"""The words before a day, a week or a month that pick out other days: "the end of", "the second Monday in"."""

import re
from datetime import date, datetime, timedelta

from askwise.english.quantities.almanac import days_of, each_day, week_of, weekend_of
from askwise.english.quantities.dates import YEAR, year_in
from askwise.english.quantities.grammar import Grammar, Groups, Meant
from askwise.english.quantities.kinds import Days, Hours, Span, Trust
from askwise.english.quantities.times import edge_of
from askwise.util.moments import NAMES, Moment

PARTS = Grammar()
_LONGEST = 6
_NTH = r"(?P<nth>[1-9]\d?(?:st|nd|rd|th)|last|final)(?: (?P<count>[1-9]\d?))?"
_UNIT = r"(?P<unit>weekend|week|month|half|[a-z]*day)s?"
_LEAD = re.compile(
    r"(?<!\S)(?:the )?(?:(?P<edge>early|earlier|beginning|start|mid|middle|late|later|end|rest|remainder)"
    rf"(?: on| part)?(?: of| in)?|(?:{_NTH} )?{_UNIT}(?(nth)|(?<!s))"
    r" (?P<link>of|in|before|after|ending|starting|beginning|commencing)(?: on| from)?)(?: the)?$"
)
_EDGE_OF_A_DAY = re.compile(r"(?<!\S)(early|late|later) (?:on )?(?:this |next )?(?:tomorrow|[a-z]+day)$")


def with_lead(words: list[str], span: Span, today: date) -> Span:
    lead = " ".join(words[max(span.start - _LONGEST, 0) : span.start])
    if isinstance(span.quantity, Hours) and (found := _EDGE_OF_A_DAY.search(lead)):  # "early tomorrow morning"
        return span._replace(quantity=edge_of(span.quantity, found[1]))
    if not isinstance(span.quantity, Moment | Days) or not (days := days_of(span.quantity, today)):
        return span
    if not (found := _LEAD.search(lead)):
        return span
    if found["edge"]:
        picked = _edge(found["edge"], days, today) if days.first < days.last else None
    elif found["nth"]:
        picked = _nth(found.groupdict(""), days) if found["link"] in ("of", "in") else None
    else:
        is_counted = re.search(r"(?:\d|\ban?) $", lead[: found.start()])
        picked = None if is_counted else beside(found["unit"], found["link"], days, found[0].startswith("the "))
    if not picked:
        return span
    is_odd = (
        found["link"] in ("starting", "beginning", "commencing") and found["unit"] == "week" and days.first.weekday()
    )
    trust = Trust.GUESS if is_odd or span.trust == Trust.GUESS else Trust.SURE
    return Span(span.start - found[0].count(" ") - 1, span.end, narrowest(picked), trust)


@PARTS.rule(rf"(?:the )?{_NTH} {_UNIT} (?:of|in) (?:{YEAR}|the year)")
def _part_of_a_year(groups: Groups, now: datetime) -> Meant:
    year = year_in(groups, now) or now.year
    picked = _nth(groups, Days(date(year, 1, 1), date(year, 12, 31)))
    return picked and narrowest(picked)


def narrowest(days: Days) -> Moment | Days:
    return Moment.of_day(days.first) if days.first == days.last else days


def beside(unit: str, link: str, days: Days, is_definite: bool) -> Days | None:
    """As in "the week of the 12th" and "the weekend after Christmas"."""
    if (weekday := NAMES.weekday(unit)) is not None and link in ("before", "after") and is_definite:
        first = days.last + timedelta(1) if link == "after" else days.first - timedelta(7)
        return Days(day := first + timedelta((weekday - first.weekday()) % 7), day)
    if unit not in ("week", "weekend"):
        return None
    if link in ("before", "after"):
        if not is_definite:
            return None
        if unit == "week":
            return week_of(days.last + timedelta(7) if link == "after" else days.first - timedelta(7))
        return weekend_of(days.last + timedelta(2) if link == "after" else days.first - timedelta(7))
    if days.first < days.last:
        return None
    if unit == "weekend":
        return weekend_of(days.first)
    if link == "ending":
        return Days(days.first - timedelta(6), days.first)
    return week_of(days.first) if link in ("of", "in") else Days(days.first, days.first + timedelta(6))


def _edge(edge: str, whole: Days, today: date) -> Days:
    """A half for the start or the end, and a third for the middle."""
    days = each_day(whole)
    if edge in ("mid", "middle"):
        days = days[max(len(days) // 3 - 1, 0) : 2 * len(days) // 3]
    elif edge in ("rest", "remainder") and today in days:
        days = days[days.index(today) :]
    elif edge not in ("rest", "remainder"):
        days = days[len(days) // 2 :] if edge in ("late", "later", "end") else days[: len(days) // 2]
    return Days(today if today in days else days[0], days[-1])


def _nth(groups: Groups, whole: Days) -> Days | None:
    """As in "the second Monday", "the last three days" and "the first half"."""
    days, unit, count = each_day(whole), groups["unit"], int(groups.get("count") or 1)
    if unit == "week":  # those with most of their days in it
        options = [week_of(day) for day in days if day.weekday() == 3]
    elif unit == "weekend":
        options = [weekend_of(day) for day in days if day.weekday() == 5]
    elif unit == "month":
        options = [each for day in days if day.day == 1 and (each := days_of(Moment(day.year, day.month), day))]
    elif unit == "half":
        options = [Days(days[0], days[len(days) // 2 - 1]), Days(days[len(days) // 2], days[-1])] if days[1:] else []
    else:
        weekdays = range(7) if unit == "day" else range(5) if unit == "weekday" else [NAMES.weekday(unit)]
        options = [Days(day, day) for day in days if day.weekday() in weekdays]
    first = (int(groups["nth"][:-2]) - 1) * count if groups["nth"][0].isdigit() else len(options) - count
    has_gaps = count > 1 and unit not in ("day", "week", "month")
    if has_gaps or len(options) < 2 or not 0 <= first <= len(options) - count:
        return None
    return Days(options[first].first, options[first + count - 1].last)
