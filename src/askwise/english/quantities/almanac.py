"""Arithmetic on days, weeks and months. Weeks start on Monday."""

from calendar import monthrange
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import MO, SU, TH, relativedelta

from askwise.english.quantities.kinds import Days, Duration
from askwise.util.moments import Moment

_FIXED = {
    "new year": relativedelta(month=1, day=1),
    "new years": relativedelta(month=1, day=1),
    "new years eve": relativedelta(month=12, day=31),
    "martin luther king": relativedelta(month=1, day=1, weekday=MO(3)),
    "mlk": relativedelta(month=1, day=1, weekday=MO(3)),
    "valentines": relativedelta(month=2, day=14),
    "presidents day": relativedelta(month=2, day=1, weekday=MO(3)),
    "st patricks": relativedelta(month=3, day=17),
    "april fools": relativedelta(month=4, day=1),
    "earth day": relativedelta(month=4, day=22),
    "may day": relativedelta(month=5, day=1),
    "cinco de mayo": relativedelta(month=5, day=5),
    "memorial day": relativedelta(month=5, day=31, weekday=MO(-1)),
    "fathers day": relativedelta(month=6, day=1, weekday=SU(3)),
    "juneteenth": relativedelta(month=6, day=19),
    "canada day": relativedelta(month=7, day=1),
    "independence day": relativedelta(month=7, day=4),
    "labor day": relativedelta(month=9, day=1, weekday=MO(1)),
    "columbus day": relativedelta(month=10, day=1, weekday=MO(2)),
    "halloween": relativedelta(month=10, day=31),
    "bonfire night": relativedelta(month=11, day=5),
    "veterans day": relativedelta(month=11, day=11),
    "thanksgiving": relativedelta(month=11, day=1, weekday=TH(4)),
    "black friday": relativedelta(month=11, day=23, weekday=4),
    "cyber monday": relativedelta(month=11, day=26, weekday=MO(1)),
    "christmas eve": relativedelta(month=12, day=24),
    "christmas": relativedelta(month=12, day=25),
    "boxing day": relativedelta(month=12, day=26),
}
_FROM_EASTER = {
    "mardi gras": -47,
    "shrove tuesday": -47,
    "ash wednesday": -46,
    "palm sunday": -7,
    "maundy thursday": -3,
    "good friday": -2,
    "easter saturday": -1,
    "easter": 0,
    "easter sunday": 0,
    "easter monday": 1,
    "pentecost": 49,
}
_ALIASES = dict.fromkeys(("saint patricks", "saint patrick", "st patrick"), "st patricks") | {
    "paddys day": "st patricks",
    "st stephens": "boxing day",
    "stephens day": "boxing day",
    "hogmanay": "new years eve",
    "valentine day": "valentines",
    "new year eve": "new years eve",
}
HOLIDAYS = sorted([*_FIXED, *_FROM_EASTER, *_ALIASES], key=len, reverse=True)


def holiday(name: str, year: int) -> date:
    name = _ALIASES.get(name, name)
    return date(year, 1, 1) + _FIXED[name] if name in _FIXED else easter(year) + timedelta(_FROM_EASTER[name])


def week_of(day: date) -> Days:
    return Days(monday := day - timedelta(day.weekday()), monday + timedelta(6))


def weekend_of(day: date) -> Days:
    return Days((sunday := week_of(day).last) - timedelta(1), sunday)


def long_weekend(day: date) -> Days:
    """The weekend nearest to a holiday, with the holiday if that is a Thursday, a Friday or a Monday."""
    weekend = weekend_of(day - timedelta(2))
    return weekend if day.weekday() in (1, 2) else Days(min(day, weekend.first), max(day, weekend.last))


def each_day(days: Days) -> list[date]:
    return [days.first + timedelta(ahead) for ahead in range((days.last - days.first).days + 1)]


def shifted(day: date, by: Duration, way: int = 1) -> date:
    if by.unit == "workday":
        ahead = (day + timedelta(way * count) for count in range(1, 2 * int(by.amount) + 3))
        return [day, *(each for each in ahead if each.weekday() < 5)][int(by.amount)]
    if (months := by.amount * {"month": 1, "year": 12}.get(by.unit, 0)) and months == int(months):
        return day + relativedelta(months=way * int(months))
    return day + way * timedelta(by.length.days)


def coming(said: Moment, today: date) -> date | None:
    """The day that "Monday", "the 7th" or "January 7" next stands for. None for a month, or for February 30."""
    if said.day is None:
        return None if said.weekday is None else today + timedelta((said.weekday - today.weekday()) % 7)
    for year in [said.year] if said.year else range(today.year, today.year + 9):
        for month in [said.month] if said.month else range(1, 13):
            if 1 <= said.day <= monthrange(year, month)[1]:
                if (day := date(year, month, said.day)) >= today or said.year:
                    return day
    return None


def days_of(said: Moment | Days, today: date) -> Days | None:
    """The first and the last day of the next such day or month."""
    if isinstance(said, Days):
        return said
    if said.month and said.day is None:
        year = said.year or today.year + (said.month < today.month)
        return Days(date(year, said.month, 1), date(year, said.month, monthrange(year, said.month)[1]))
    return Days(day, day) if (day := coming(said, today)) else None
