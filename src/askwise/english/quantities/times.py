"""The words for times and for parts of the day."""

from datetime import datetime, timedelta

from askwise.domain.types import MINUTES_A_DAY
from askwise.english.quantities.grammar import UNCOUNTED, Grammar, Groups, Meant
from askwise.english.quantities.kinds import Hours, Time, Trust
from askwise.util.moments import Moment

TIMES = Grammar()
HALF_A_DAY = MINUTES_A_DAY // 2
_PARTS = {
    "morning": (5, 12),
    "1stthing": (5, 10),
    "afternoon": (12, 18),
    "evening": (17, 24),
    "night": (18, 24),
    "tonight": (17, 24),
    "daytime": (8, 18),
    "day": (5, 20),
    "breakfast": (7, 10),
    "brunch": (10, 13),
    "lunch": (12, 13),
    "lunchtime": (11, 14),
    "dinner": (17, 21),
    "dinnertime": (17, 21),
    "supper": (17, 21),
    "suppertime": (17, 21),
    "teatime": (15, 18),
    "nighttime": (18, 24),
    "am": (5, 12),
    "pm": (12, 24),
}
_HALF = r"(?: (?P<half>[ap] ?m|(?<=\d )p|(?<=:\d\d )a(?=$| [.,?!;])|noon|midnight))"
_NAMED = "(?P<named>noontime|noonish|noon|midday|mid day|midnight|mid night)"
_HOUR = rf"(?:(?P<hour>\d\d?)(?!\S){UNCOUNTED}(?: oclock)?{_HALF}?|{_NAMED})"
_MINUTE = r"(?:[:. ]?| (?:oh|o|0) (?=\d\b))(?P<minute>[0-5]\d|(?<=[oh0] )\d)"
_AFTER_AN_H = rf"(?: (?P<minute>[0-5]\d)(?!\S){UNCOUNTED})?"
_EDGE = r"(?:(?P<edge>early|earlier|late|later|mid) (?:in the |at )?)?"
_A_DAY = r"(?:today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"


def clock(hour: str, minute: str = "0", half: str = "") -> tuple[int, ...]:
    """The times that an hour and a minute can be: both halves of the day, unless something shows which."""
    hours, minutes = int(hour), int(minute)
    if hours > 24 or minutes > 59 or (hours > 12 and half.startswith("a")):
        return ()
    if hours > 12 or (hour.startswith("0") and not half.startswith("p")):
        return (hours % 24 * 60 + minutes,)
    early = hours % 12 * 60 + minutes
    if half:
        return (early + HALF_A_DAY * (half[0] in "pn"),)
    return (early + HALF_A_DAY,) if hours == 12 else (early, early + HALF_A_DAY)


def moved(minutes: tuple[int, ...], by: int) -> tuple[int, ...]:
    return tuple(sorted((each + by) % MINUTES_A_DAY for each in minutes))


def within(minutes: tuple[int, ...], part: Hours) -> tuple[int, ...]:
    """The half of the day that the part shows. "Two at night" is in the small hours."""
    if len(minutes) == 1 and minutes[0] // 60 != 12:
        return minutes
    early = minutes[0] % HALF_A_DAY
    if part.stop == MINUTES_A_DAY and part.start > HALF_A_DAY:
        return (early if early < 4 * 60 else early + HALF_A_DAY,)
    return (early if part.stop <= HALF_A_DAY or part.start <= early < part.stop else early + HALF_A_DAY,)


def edge_of(part: Hours, edge: str) -> Hours:
    """Its early, middle or late hours."""
    middle = 9 * 60 if part == (5 * 60, HALF_A_DAY) else (part.start + part.stop) // 120 * 60
    if edge == "mid":
        return Hours(middle - 60, middle + 120)
    return Hours(part.start, middle) if "earl" in edge else Hours(middle, part.stop) if edge else part


def intervals(firsts: tuple[int, ...], lasts: tuple[int, ...]) -> list[tuple[int, int]]:
    """The shortest ways from one time to another: "11 to 2" is three hours, and "5 to 6 pm" is one."""
    lengths = {(first, last): (last - first - 1) % MINUTES_A_DAY for first in firsts for last in lasts}
    shortest = [pair for pair, length in lengths.items() if length == min(lengths.values())]
    return [(first, last) for first, last in shortest if first < last] or shortest


@TIMES.rule(rf"(?:(?:oh|o|0) )?(?P<hour>\d\d?)(?:{_MINUTE})?(?: oclock)?{_HALF}")
@TIMES.rule(rf"(?P<hour>\d\d?)(?::(?P<minute>[0-5]\d)(?::00)?(?: oclock| hours| hrs)?| oclock){_HALF}?")
@TIMES.rule(r"(?P<hour>0\d|1\d|2[0-3])(?P<minute>[0-5]\d) (?:hours|hrs)")
@TIMES.rule(r"(?P<hour>\d\d?) (?P<minute>[1-5]\d) oclock")
@TIMES.rule(_NAMED)
def _time(groups: Groups, now: datetime) -> Time | None:
    named = groups.get("named", "").replace(" ", "").replace("midday", "noon")
    minutes = clock(groups.get("hour", "12"), groups.get("minute", "0"), groups.get("half", named))
    return Time(minutes) if minutes else None


@TIMES.rule(rf"(?:(?<=\bat )|(?<!for )(?<!\bin )(?=[07-9]|\d\d))(?P<hour>[01]?\d|2[0-3]) h{_AFTER_AN_H}")
def _time_with_an_h(groups: Groups, now: datetime) -> Meant:
    """The clock of "14h30" has 24 hours. "2h30" is more likely a length."""
    return Time((60 * int(groups["hour"]) + int(groups.get("minute", 0)),))


@TIMES.rule(rf"(?:a )?(?P<part>quarter|half|\d\d? min(?:ute)?s?) (?P<way>past|after|to|until|before|of) {_HOUR}")
@TIMES.rule(rf"(?P<part>[1-5]?\d) (?P<way>past) {_HOUR}")
@TIMES.rule(rf"(?<!for )(?P<part>5|10|20|25) (?P<way>after) {_HOUR}")
@TIMES.rule(rf"(?<!from )(?P<part>20|25) (?P<way>to) (?=\d\b|1[0-2]\b|[nm]){_HOUR}")
@TIMES.rule(rf"(?<!from )(?<!change )(?P<part>10(?= to \d\b)|5(?= to [1-5]\b)) (?P<way>to) {_HOUR}", Trust.GUESS)
@TIMES.rule(rf"(?P<part>half) {_HOUR}")
@TIMES.rule(r"(?P<hour>\d\d?) and (?P<part>half)(?= (?:in|of|at)\b|$| [.,?!;])")
def _time_from_an_hour(groups: Groups, now: datetime) -> Meant:
    part = groups["part"].split()[0]
    by = {"half": 30, "quarter": 15}.get(part) or int(part)
    time = _time(groups, now)
    return time and Time(moved(time.minutes, by if groups.get("way", "past") in ("past", "after") else -by))


@TIMES.rule(rf"(?<!good ){_EDGE}(?P<part>morning|afternoon|evening|daytime|nighttime)s?")
@TIMES.rule(r"(?P<part>(?:lunch|dinner|supper|tea) time|lunchtime|dinnertime|suppertime|teatime)")
@TIMES.rule(r"(?<!the )(?P<part>1st thing)(?: in the morning)?(?! (?:i|is|we|to)\b)")
@TIMES.rule(r"(?:(?<=day )|(?<=tomorrow )|(?<=in the ))(?P<part>am|pm)(?! (?:i|\d+)\b)", Trust.CHANCE)
@TIMES.rule(r"(?<=the )(?P<part>night)(?= of\b)")
@TIMES.rule(rf"(?:(?<=day )|(?<=tomorrow )|(?<=\bat )|(?<=in the )|(?=late )){_EDGE}(?P<part>night)(?: time)?")
@TIMES.rule(rf"(?<!good )(?<!per )(?<!\ba ){_EDGE}(?P<part>night)(?= (?:at )?\d)", Trust.CHANCE)
@TIMES.rule(r"(?:(?<=after )|(?<=before )|(?<=\bat )|(?<=around ))(?P<part>breakfast|brunch|lunch|dinner|supper)")
@TIMES.rule(r"(?P<edge>early|earlier|late|later) in the (?P<part>day)")
@TIMES.rule(
    r"(?<!too )(?<!running )(?P<edge>early|late|mid|(?:earlier|later)(?= in\b))"
    rf"(?= (?:on |in )?{_A_DAY}(?! (?:morning|afternoon|evening|night)))",
    Trust.CHANCE,
)
def _part_of_the_day(groups: Groups, now: datetime) -> Hours:
    start, stop = _PARTS[groups["part"].replace(" ", "")] if "part" in groups else (0, 24)
    return edge_of(Hours(60 * start, 60 * stop), groups.get("edge", ""))


@TIMES.rule(rf"{_EDGE}(?:this |(?=tonight))(?P<part>morning|afternoon|evening|night|tonight)s?")
def _part_of_today(groups: Groups, now: datetime) -> Meant:
    return [Moment.of_day(now), _part_of_the_day(groups, now)]


@TIMES.rule(r"(?<!the )(?<!our )(?<!my )last (?P<part>night|evening)")
def _part_of_yesterday(groups: Groups, now: datetime) -> Meant:
    return _part_of_today(groups, now - timedelta(1))
