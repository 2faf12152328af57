"""The words for days, weeks and months."""

import re
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from askwise.english.quantities.almanac import HOLIDAYS, coming, holiday, long_weekend, week_of, weekend_of
from askwise.english.quantities.grammar import UNCOUNTED, Grammar, Groups, Meant
from askwise.english.quantities.kinds import Days, Time, Trust
from askwise.util.moments import NAMES, Moment

DATES = Grammar()
_MONTHS = "|".join(name.lower() for names in NAMES.MONTHS for name in reversed(names))
_MONTH = rf"(?P<month>{_MONTHS})(?: \.(?= \d))?"
_WEEKDAYS = "|".join("|".join([f"{name}s?", *reversed(short)]).lower() for *short, name in NAMES.WEEKDAYS)
_WEEKDAY = rf"(?P<weekday>{_WEEKDAYS})"
_NO_HOUR = rf"(?! (?:[0-5]\d )?(?:am|pm|oclock)\b){UNCOUNTED}"
_DAY = rf"(?P<day>\d\d?)(?:st|nd|rd|th|(?!\S){_NO_HOUR})"
_NO_COUNT = rf"(?!\d+ (?:{_MONTHS}) (?:the )?\d\d?(?:st|nd|rd|th)?(?!\S){_NO_HOUR})"  # as in "for 2 May 3rd"
YEAR = rf"(?P<year>(?:19|20)\d\d|20 [23]\d|(?:this|next) year){_NO_HOUR}"
_YEAR = rf"(?:(?: ,| -| of| in)? {YEAR})?"
_WHICH = (
    r"(?P<which>(?:this |the )?(?:coming|upcoming)|this past|(?:this |the )?next|(?:the )?following|this|last|previous)"
)
_STEPS = {"next": 1, "following": 1, "coming": 1, "upcoming": 1, "this": 0, "last": -1, "previous": -1, "past": -1}
_NEAR = {"yesterday": -1, "today": 0, "tomorrow": 1}
_AFTER_A_WEEKDAY = r"(?<=day )(?<!today )(?<!\bday )"
_AT_ONCE = rf"(?:^|(?<=[.,?!;] )|{'|'.join(f'(?<={verb} )' for verb in ('go', 'come', 'leave', 'meet', 'start'))})"
_OF_A_WEEK = r"(?:of|after|before|starting|beginning|commencing|ending|number)\b"
_PRONOUNS = "i", "we", "you", "it", "that", "they"


def _step(groups: Groups) -> int:
    return 2 if "skip" in groups else _STEPS[groups.get("which", "this").split()[-1]]


def year_in(groups: Groups, now: datetime) -> int | None:
    said = groups.get("year", "0").split()
    return now.year + _STEPS[said[0]] if said[-1] == "year" else int("".join(said)) or None


def _date(year: int | None, month: int, day: int) -> Moment:
    """A day that its month does not have is kept, so that it can be refused."""
    whole = year and coming(Moment(year, month, day), date.min)
    return Moment.of_day(whole) if whole else Moment(None, month, day)


@DATES.rule(rf"(?:this |(?:this )?(?:coming|next) )?{_MONTH} (?:the )?{_DAY}{_YEAR}")
@DATES.rule(rf"{_NO_COUNT}(?:the )?{_DAY} (?:day of |of )?{_MONTH}(?<!may(?= i )){_YEAR}")
@DATES.rule(rf"(?P<year>20\d\d|(?:this|next) year) (?:, )?(?:on |in )?{_MONTH}(?: (?:the )?{_DAY})?")
@DATES.rule(rf"(?P<year>20\d\d|(?:this|next) year) (?:, )?(?:on )?(?:the )?{_DAY} (?:of )?{_MONTH}")
@DATES.rule(rf"(?P<month>{_MONTHS}) (?:of |in |, )?{YEAR}")
def _named_date(groups: Groups, now: datetime) -> Meant:
    year, month = year_in(groups, now), NAMES.month(groups["month"]) or 0
    return _date(year, month, int(groups["day"])) if "day" in groups else Moment(year, month)


def orders(figures: str, today: date) -> list[Moment]:
    """The dates that figures such as 3/4 or 29.12.26 can be, the soonest first."""
    if not re.fullmatch(r"\d{1,4}([-/.]\d{1,4}){1,2}", figures):
        return []
    parts = re.split(r"[-/.]", figures)
    if len(parts[0]) == 4 and len(parts) == 3:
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
_DOTTED = rf"(?<=\bon )(?P<figures>\d\d?\.\d\d?)(?!\S){_NO_HOUR}"


@DATES.rule(_FIGURES)
def _plain_figures(groups: Groups, now: datetime) -> Meant:
    return found[0] if len(found := orders(groups["figures"], now.date())) == 1 else None


@DATES.rule(_DOTTED, Trust.GUESS)
@DATES.rule(_FIGURES, Trust.GUESS)
def _ambiguous_figures(groups: Groups, now: datetime) -> Meant:
    return next(iter(orders(groups["figures"], now.date())), None)


@DATES.rule(r"(?:later |earlier )?(?P<near>today|tomorrow|yesterday)s?")
@DATES.rule(r"(?:the )?(?:rest|(?:(?<=by )|(?<=by the )|(?<=before the ))end) of (?:the |my )?day")
@DATES.rule(r"(?:the )?day (?P<further>after(?= tom)|before(?= yes)) (?P<near>tomorrow|yesterday)")
def _near_day(groups: Groups, now: datetime) -> Meant:
    return Moment.of_day(now + timedelta(_NEAR[groups.get("near", "today")] * (1 + ("further" in groups))))


@DATES.rule(r"(?:(?<=between )|(?<=from ))now(?= (?:and|to|until) (?P<timed>\d+(?::| [ap]m| oclock)|noon)?)")
def _now(groups: Groups, now: datetime) -> Meant:
    return Time((60 * now.hour + now.minute,)) if "timed" in groups else Moment.of_day(now)


@DATES.rule(rf"{_AT_ONCE}(?:(?:right )?now|right away|straight away)(?=(?: (?:, )?please)?(?:$| [.?!;]))", Trust.CHANCE)
def _at_once(groups: Groups, now: datetime) -> Meant:
    """Only as an answer or after a verb of going, since "book it now" is no time for the booking."""
    return [Moment.of_day(now), Time((60 * now.hour + now.minute,))]


@DATES.rule(rf"every (?:other|2nd) {_WEEKDAY}(?! (?:of|in)\b)", Trust.GUESS)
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


@DATES.rule(rf"(?:{_WEEKDAY}|(?P<near>today|tomorrow)) (?P<unit>week|fortnight)(?! (?:\d|{_OF_A_WEEK}))")
def _a_week_later(groups: Groups, now: datetime) -> Meant:
    """ "Friday week" is a week after the coming Friday."""
    ahead = _NEAR.get(groups.get("near", ""))
    if ahead is None:
        ahead = ((NAMES.weekday(groups["weekday"][:3]) or 0) - now.weekday()) % 7
    return Moment.of_day(now + timedelta(ahead + (7 if groups["unit"] == "week" else 14)))


@DATES.rule(rf"{_WHICH} (?P<unit>weekend|week end|week|month|(?:work|working|business) ?week)")
@DATES.rule(r"(?:the )?(?P<unit>weekend|week|month) (?P<skip>after next)")
@DATES.rule(r"(?<!\d )(?:the )?(?P<unit>weekend)s?")
@DATES.rule(r"(?:(?<=of )|(?<=later in )|(?<=earlier in ))the (?P<unit>week|month)(?! of\b| \d)")
@DATES.rule(r"(?:(?<=end of )|(?<=start of ))(?P<unit>week|month)(?! of\b| \d)")
@DATES.rule(r"(?:the )?current (?P<unit>week|month)")
def _stretch(groups: Groups, now: datetime) -> Meant:
    step, today = _step(groups), now.date()
    if groups["unit"] == "month":
        return Moment(*(today + relativedelta(months=step)).timetuple()[:2])
    if groups["unit"] == "week":
        return week_of(today + timedelta(7 * step))
    if groups["unit"] not in ("weekend", "week end"):
        return Days(monday := week_of(today + timedelta(7 * step)).first, monday + timedelta(4))
    return weekend_of(today + timedelta(0 if "coming" in groups.get("which", "") else 7 * step))


@DATES.rule(rf"(?<!\d )(?<!\ba )(?<!per )week (?:number |# )?(?P<number>[1-5]?\d)(?!\S){_NO_HOUR}{_YEAR}", Trust.CHANCE)
def _numbered_week(groups: Groups, now: datetime) -> Meant:
    number, (year, current, _) = int(groups["number"]), now.isocalendar()
    year = year_in(groups, now) or year + (number < current)
    is_in_year = 1 <= number <= date(year, 12, 28).isocalendar().week
    return week_of(date.fromisocalendar(year, number, 1)) if is_in_year else None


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
@DATES.rule(rf"(?:(?<=\bthe )|(?<=\b[io]n )|(?<=from )|(?<=until ))day (?P<day>[12]\d|3[01]|[1-9])(?!\S){_NO_HOUR}")
@DATES.rule(r"(?<=\bthe )(?P<day>1[3-9]|2\d|3[01])(?=$| [.,?!;]| (?:at|please|is|for|if|would)\b)", Trust.CHANCE)
@DATES.rule(
    r"(?<!\ba )(?P<day>\d\d?)(?:st|nd|rd|th)(?: day(?= of\b))?"
    r"(?! (?:1|(?:\d+ )?(?:night|week|month)s?|\d+ days|quarter|half|thing|time|choice|option|class|floor)\b)",
    Trust.CHANCE,
)
def _day_of_a_month(groups: Groups, now: datetime) -> Meant:
    return Moment(day=int(groups["day"]))


_HOLIDAY = rf"(?<!merry )(?<!happy )(?:this |next )?(?P<name>{'|'.join(HOLIDAYS)})(?: day)?"


@DATES.rule(rf"{_HOLIDAY}{_YEAR}", Trust.CHANCE)
@DATES.rule(rf"(?:the )?{_HOLIDAY} (?P<unit>weekend|week){_YEAR}")
@DATES.rule(rf"(?:the )?{_HOLIDAY} (?P<year>20\d\d) (?P<unit>weekend|week)")
@DATES.rule(rf"(?:the )?(?P<unit>weekend) of {_HOLIDAY}{_YEAR}")
def _holiday(groups: Groups, now: datetime) -> Meant:
    name = groups["name"]
    day = holiday(name, year_in(groups, now) or now.year + (holiday(name, now.year) < now.date()))
    if "unit" not in groups:
        return Moment.of_day(day)
    return week_of(day) if groups["unit"] == "week" else long_weekend(day)
