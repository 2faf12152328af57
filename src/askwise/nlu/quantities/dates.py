"""The words for days, weeks, months and lengths of time."""

import re
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from askwise.nlu.quantities.almanac import HOLIDAYS, coming, holiday, shifted, week_of, weekend_of
from askwise.nlu.quantities.grammar import UNCOUNTED, Grammar, Groups, Meant
from askwise.nlu.quantities.kinds import Days, Duration, Hours, Time, Trust
from askwise.util.moments import NAMES, Moment

DATES = Grammar()
_MONTHS = "|".join(name.lower() for names in NAMES.MONTHS for name in reversed(names))
_MONTH = rf"(?P<month>{_MONTHS})(?: \.(?= \d))?"
_WEEKDAYS = "|".join(f"{name.lower()}s?|{short.lower()}" for short, name in NAMES.WEEKDAYS)
_WEEKDAY = rf"(?P<weekday>{_WEEKDAYS}|tues|weds|thurs?)"
_NO_HOUR = rf"(?! (?:[0-5]\d )?(?:am|pm|oclock)\b){UNCOUNTED}"
_DAY = rf"(?P<day>\d\d?)(?:st|nd|rd|th|(?!\S){_NO_HOUR})"
_NO_COUNT = rf"(?!\d+ (?:{_MONTHS}) (?:the )?\d\d?(?:st|nd|rd|th)?(?!\S){_NO_HOUR})"  # as in "for 2 May 3rd"
_YEAR = rf"(?:(?: ,| of| in)? (?P<year>(?:19|20)\d\d|20 [23]\d|(?:this|next) year){_NO_HOUR})?"
_WHICH = r"(?P<which>(?:this |the )?(?:coming|upcoming)|this past|(?:this |the )?next|the following|this|last|previous)"
_STEPS = {"next": 1, "following": 1, "coming": 1, "upcoming": 1, "this": 0, "last": -1, "previous": -1, "past": -1}
_NEAR = {"yesterday": -1, "today": 0, "tomorrow": 1}
_AFTER_A_WEEKDAY = r"(?<=day )(?<!today )(?<!\bday )"
_PRONOUNS = "i", "we", "you", "it", "that", "they"
_UNIT = r"(?P<unit>minute|min|hour|hr|h|day|night|week|wk|fortnight|month|year)s?"
_UNITS = {"min": "minute", "hr": "hour", "h": "hour", "wk": "week"}
_LENGTH = (
    rf"(?P<amount>\d{{1,3}}(?:\.\d\d?)?|half an?|(?:a )?quarter of an|an?)(?P<half> and a half)? {_UNIT}"
    r"(?:(?P<and_half> and (?:a )?half)|(?: and)? (?P<more>\d\d?) (?P<smaller>minute|min|day)s?)?"
)


def _step(groups: Groups) -> int:
    return 2 if "skip" in groups else _STEPS[groups.get("which", "this").split()[-1]]


def _year(groups: Groups, now: datetime) -> int | None:
    said = groups.get("year", "0").split()
    return now.year + _STEPS[said[0]] if said[-1] == "year" else int("".join(said)) or None


def _date(year: int | None, month: int, day: int) -> Moment:
    """A day that its month does not have is kept, so that it can be refused."""
    whole = year and coming(Moment(year, month, day), date.min)
    return Moment.of_day(whole) if whole else Moment(None, month, day)


@DATES.rule(rf"{_MONTH} (?:the )?{_DAY}{_YEAR}")
@DATES.rule(rf"{_NO_COUNT}(?:the )?{_DAY} (?:day of |of )?{_MONTH}(?<!may(?= i )){_YEAR}")
@DATES.rule(rf"(?P<year>20\d\d) (?:, )?{_MONTH} {_DAY}")
@DATES.rule(rf"(?P<month>{_MONTHS}) (?:of |, )?(?P<year>(?:19|20)\d\d|(?:this|next) year){_NO_HOUR}")
def _named_date(groups: Groups, now: datetime) -> Meant:
    year, month = _year(groups, now), NAMES.month(groups["month"]) or 0
    return _date(year, month, int(groups["day"])) if "day" in groups else Moment(year, month)


def _orders(figures: str, today: date) -> list[Moment]:
    """The dates that figures such as 3/4 or 29.12.26 can be, the soonest first."""
    parts = re.split(r"[-/.]", figures)
    if len(parts[0]) == 4:
        year, pairs = parts[0], [parts[1:]]
    else:
        year, pairs = "".join(parts[2:]), [parts[:2], parts[1::-1]]
    if not re.fullmatch(r"(19|20)?\d\d|", year):
        return []
    whole_year = int(year) + 2000 * (len(year) == 2) if year else None
    said = [Moment(whole_year, int(month), int(day)) for month, day in pairs if 1 <= int(month) <= 12]
    days = {day: each for each in said if (day := coming(each, today))}
    return [Moment.of_day(day) if year else days[day] for day in sorted(days, key=lambda day: (day < today, day))]


_FIGURES = rf"(?P<figures>(?:\d{{4}}|\d\d?)[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?/\d\d?(?<!24/7)){UNCOUNTED}"


@DATES.rule(_FIGURES)
def _plain_figures(groups: Groups, now: datetime) -> Meant:
    return orders[0] if len(orders := _orders(groups["figures"], now.date())) == 1 else None


@DATES.rule(_FIGURES, Trust.GUESS)
def _ambiguous_figures(groups: Groups, now: datetime) -> Meant:
    return next(iter(_orders(groups["figures"], now.date())), None)


@DATES.rule(r"(?:later |earlier )?(?P<near>today|tomorrow|yesterday)s?")
@DATES.rule(r"(?:the )?day (?P<further>after(?= tom)|before(?= yes)) (?P<near>tomorrow|yesterday)")
def _near_day(groups: Groups, now: datetime) -> Meant:
    return Moment.of_day(now + timedelta(_NEAR[groups["near"]] * (1 + ("further" in groups))))


@DATES.rule(r"(?:(?<=between )|(?<=from ))now(?= (?:and|to|until) (?P<timed>\d+(?::| [ap]m| oclock)|noon)?)")
def _now(groups: Groups, now: datetime) -> Meant:
    return Time((60 * now.hour + now.minute,)) if "timed" in groups else Moment.of_day(now)


@DATES.rule(r"(?P<weekday>sat|sun|wed)", Trust.CHANCE)
@DATES.rule(rf"(?!(?:sat|sun|wed)\b){_WEEKDAY}")
def _weekday(groups: Groups, now: datetime) -> Meant:
    return Moment(weekday=NAMES.weekday(groups["weekday"][:3]))


@DATES.rule(rf"{_WHICH} {_WEEKDAY}(?! (?:of|in) (?:{_MONTHS}|the month|this|next)\b)")
@DATES.rule(rf"(?:the )?{_WEEKDAY} (?P<skip>after next)(?! week)")
def _weekday_of_a_week(groups: Groups, now: datetime) -> Meant:
    """ "Next Friday" is the one of next week, and "this Friday" the first to come."""
    weekday, step, today = NAMES.weekday(groups["weekday"][:3]) or 0, _step(groups), now.date()
    ahead = (weekday - today.weekday()) % 7
    if step == 0 or "coming" in groups.get("which", ""):
        return Moment.of_day(today + timedelta(ahead or 7 * step))
    return Moment.of_day(today + timedelta(ahead - 7 if step < 0 else weekday - today.weekday() + 7 * step))


@DATES.rule(rf"{_WHICH} (?P<unit>weekend|week|month|(?:work|working|business) ?week)")
@DATES.rule(r"(?:the )?(?P<unit>weekend|week|month) (?P<skip>after next)")
@DATES.rule(r"(?<!\d )(?:the )?(?P<unit>weekend)s?")
@DATES.rule(r"(?:(?<=of )|(?<=later in )|(?<=earlier in ))the (?P<unit>week|month)(?! of\b| \d)")
@DATES.rule(r"(?:the )?current (?P<unit>week|month)")
def _stretch(groups: Groups, now: datetime) -> Meant:
    step, today = _step(groups), now.date()
    if groups["unit"] == "month":
        return Moment(*(today + relativedelta(months=step)).timetuple()[:2])
    if groups["unit"] == "week":
        return week_of(today + timedelta(7 * step))
    if groups["unit"] != "weekend":
        return Days(monday := week_of(today + timedelta(7 * step)).first, monday + timedelta(4))
    return weekend_of(today + timedelta(0 if "coming" in groups.get("which", "") else 7 * step))


@DATES.rule(rf"(?P<which>this|next) (?P<month>{_MONTHS})(?! (?:the )?\d)(?<!this may)")
def _coming_month(groups: Groups, now: datetime) -> Meant:
    month = NAMES.month(groups["month"]) or 0
    return Moment(now.year + (month < now.month + _step(groups)), month)


@DATES.rule(r"(?P<month>jan|mar)", Trust.CHANCE)
@DATES.rule(rf"(?:the month of )?(?!(?:jan|mar|may)\b)(?P<month>{_MONTHS})")
@DATES.rule(
    rf"(?:the month of |{''.join(f'(?<!{each} )' for each in _PRONOUNS)}|(?=may(?: please| [^a-z]|$)))(?P<month>may)"
    rf"(?! (?:{'|'.join(_PRONOUNS)}|be|have|not|need|want|as)\b)"
)
def _month(groups: Groups, now: datetime) -> Meant:
    return Moment(month=NAMES.month(groups["month"]))


@DATES.rule(rf"(?:(?<=on the )|{_AFTER_A_WEEKDAY}(?=1[3-9]|[23]\d))(?P<day>\d\d?)(?!\S)(?! \d\d\b){_NO_HOUR}")
@DATES.rule(
    r"(?<!\ba )(?P<day>\d\d?)(?:st|nd|rd|th)(?: day(?= of\b))?"
    r"(?! (?:1|(?:\d+ )?(?:night|week|month)s?|\d+ days|quarter|half|time|choice|option|class|floor)\b)",
    Trust.CHANCE,
)
def _day_of_a_month(groups: Groups, now: datetime) -> Meant:
    return Moment(day=int(groups["day"]))


@DATES.rule(rf"(?<!merry )(?<!happy )(?:this |next )?(?P<name>{'|'.join(HOLIDAYS)})(?: day)?{_YEAR}", Trust.CHANCE)
def _holiday(groups: Groups, now: datetime) -> Meant:
    if year := _year(groups, now):
        return Moment.of_day(holiday(groups["name"], year))
    day = holiday(groups["name"], now.year)
    return Moment.of_day(day if day >= now.date() else holiday(groups["name"], now.year + 1))


@DATES.rule(_LENGTH)
@DATES.rule(r"(?:all|the whole|the entire|a whole|a full) (?P<unit>day|week|month)")
@DATES.rule(r"(?:the )?(?P<unit>day|night|week)(?= (?:after|before) )")
def _duration(groups: Groups, now: datetime) -> Duration:
    said = groups.get("amount", "1")
    amount = 0.25 if "quarter" in said else 0.5 if "half" in said else 1 if said.isalpha() else float(said)
    whole = Duration(amount + 0.5 * ("half" in groups or "and_half" in groups), _UNITS.get(u := groups["unit"], u))
    if "more" not in groups:
        return whole
    unit = _UNITS.get(groups["smaller"], groups["smaller"])
    return Duration(whole.length / Duration(1, unit).length + int(groups["more"]), unit)


@DATES.rule(rf"in (?:about |around )?{_LENGTH}(?: time| from now)?(?! (?:from|of)\b)")
@DATES.rule(rf"{_LENGTH} (?:from now|(?P<back>ago))")
def _from_now(groups: Groups, now: datetime) -> Meant:
    length, way = _duration(groups, now), -1 if "back" in groups else 1
    if length.unit not in ("minute", "hour"):
        return Moment.of_day(shifted(now.date(), length, way))
    then = now + way * length.length
    return [Moment.of_day(then), Time((60 * then.hour + then.minute,))]


@DATES.rule(rf"(?:(?:within|in|over) )?(?:the )?(?:next|coming|upcoming) {_LENGTH}")
@DATES.rule(r"(?:within|in|over) the (?:next|coming) (?P<unit>hour|fortnight)")
@DATES.rule(rf"within {_LENGTH}")
def _up_to(groups: Groups, now: datetime) -> Meant:
    """Today is among "the next three days", since nobody who says that would refuse it."""
    length, minutes = _duration(groups, now), 60 * now.hour + now.minute
    if length.unit not in ("minute", "hour"):
        return Days(now.date(), shifted(now.date(), length))
    stop = minutes + length.length // timedelta(minutes=1)
    return [Moment.of_day(now), Hours(minutes, stop)] if stop <= 24 * 60 else None
