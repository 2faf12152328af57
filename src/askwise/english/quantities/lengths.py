"""The words for lengths of time, and for the days and times that lie so far from now."""

from datetime import datetime, timedelta

from askwise.english.quantities.almanac import shifted
from askwise.english.quantities.grammar import UNCHOSEN, Grammar, Groups, Meant
from askwise.english.quantities.kinds import Days, Duration, Hours, Time, Trust
from askwise.util.moments import Moment

LENGTHS = Grammar()
_UNIT = r"(?P<unit>minute|min|hour|hr|h|(?:business|working|work) day|workday|day|night|week|wk|fortnight|month|year)s?"
_UNITS = {"min": "minute", "hr": "hour", "h": "hour", "wk": "week"}
_SHARES = {"half": 0.5, "quarter": 0.25, "quarters": 0.75}
_SHARE = "half|quarter|3 quarters"
_AMOUNT = (
    r"(?P<amount>\d{1,3}(?:\.\d\d?)?|(?:a )?half(?: an?)?"
    r"|(?:(?:a |1 )?quarter|3 quarters)(?: of)? an|an?|another(?! day))"
)
_LENGTH = (
    rf"{_AMOUNT}(?: and (?:a |1 )?(?P<share>{_SHARE}))?(?: more| extra| full| whole)? {_UNIT}"
    rf"(?: and (?:a |1 )?(?P<late_share>{_SHARE})"
    r"|(?: and| ,)? (?P<more>\d\d?) (?P<smaller>minute|min|hour|hr|day|week)s?)?"
)
_FEW = rf"(?P<amount>(?:a )?few|several) {_UNIT}"
_NEXT = "(?:next|coming|upcoming|following)"
_THE_NEXT = rf"(?:(?:within|in|over) )?(?:the )?{_NEXT}"


def _unit(said: str) -> str:
    return "workday" if " " in said else _UNITS.get(said, said)


def _amount(said: str) -> float:
    for word in said.split():
        if word in _SHARES:
            return _SHARES[word]
    return float(said) if said[0].isdigit() else {"few": 3, "several": 3, "couple": 2}.get(said.split()[-1], 1)


@LENGTHS.rule(_LENGTH)
@LENGTHS.rule(r"(?:all|(?:the |an? )?(?:whole|entire|full)) (?P<unit>day|week|month)")
@LENGTHS.rule(r"(?P<amount>\d\d?) (?P<unit>h) (?P<more>[0-5]\d)")
@LENGTHS.rule(r"(?:the )?(?P<unit>fortnight)")
@LENGTHS.rule(r"the (?:next|following) (?P<unit>day)")
@LENGTHS.rule(rf"{UNCHOSEN}(?:the )?(?P<unit>day|night|week)(?= (?:after|before)\b)")
def _duration(groups: Groups, now: datetime) -> Duration:
    share = groups.get("share") or groups.get("late_share")
    whole = Duration(_amount(groups.get("amount", "1")) + (_amount(share) if share else 0), _unit(groups["unit"]))
    if "more" not in groups:
        return whole
    unit = _unit(groups.get("smaller", "minute"))
    return Duration(whole.length / Duration(1, unit).length + int(groups["more"]), unit)


@LENGTHS.rule(rf"in {_FEW}(?: time)?", Trust.GUESS)
@LENGTHS.rule(rf"in (?:about |around )?{_LENGTH}(?: time| from now)?(?! (?:from|of|after|before)\b)")
@LENGTHS.rule(rf"{_LENGTH} (?:from now|hence|(?P<back>ago))")
@LENGTHS.rule(r"(?:the )?next (?P<unit>(?:business|working) day)")
def _from_now(groups: Groups, now: datetime) -> Meant:
    length, way = _duration(groups, now), -1 if "back" in groups else 1
    if length.unit not in ("minute", "hour"):
        return Moment.of_day(shifted(now.date(), length, way))
    then = now + way * length.length
    return [Moment.of_day(then), Time((60 * then.hour + then.minute,))]


@LENGTHS.rule(rf"{_THE_NEXT} {_FEW}", Trust.GUESS)
@LENGTHS.rule(rf"{_THE_NEXT} {_LENGTH}")
@LENGTHS.rule(rf"{_THE_NEXT} (?P<amount>couple)(?: of)? {_UNIT}")
@LENGTHS.rule(rf"(?:(?:within|in|over) )?(?:the )?(?P<amount>\d\d?) {_NEXT} {_UNIT}(?<=s)")
@LENGTHS.rule(rf"(?:{_THE_NEXT}|within the) (?P<unit>hour|fortnight)(?: and a (?P<share>half))?")
@LENGTHS.rule(rf"(?:within|in less than|in under) {_LENGTH}(?: from now| from today)?(?! (?:from|of|after|before)\b)")
@LENGTHS.rule(rf"less than {_LENGTH} from now")
def _up_to(groups: Groups, now: datetime) -> Meant:
    """Today is among "the next three days", since nobody who says that would refuse it."""
    length, minutes = _duration(groups, now), 60 * now.hour + now.minute
    if length.unit not in ("minute", "hour"):
        return Days(now.date(), shifted(now.date(), length))
    stop = minutes + length.length // timedelta(minutes=1)
    return [Moment.of_day(now), Hours(minutes, stop)] if stop <= 24 * 60 else None
