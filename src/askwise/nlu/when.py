"""Finds the dates and times in a sentence. Each is put in a plain form, which dateutil then reads."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from askwise.util.moments import NAMES, Moment, read_moment

_MONTH = "(?P<month>" + "|".join(name.lower() for names in NAMES.MONTHS for name in names) + ")"
_WEEKDAY = "(?P<weekday>" + "|".join(name.lower() for names in NAMES.WEEKDAYS for name in names) + "|tues|thur|thurs)"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?:(?: ,)? (?P<year>20\d\d))?"
_HALF = r"(?: (?P<half>am|pm|in the (?:morning|afternoon|evening)|at night))"
_HOUR = r"(?P<hour>\d\d?)"
_PRONOUNS = "i|we|you|it|that|they"
_PATTERNS = [
    re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")
    for pattern in (
        r"(?P<figures>\d+[-/.]\d+[-/.]\d+)",
        r"(?P<short>\d\d?/\d\d?)",
        rf"(?P<part>half|quarter|\d\d?)(?: minutes)? (?P<way>past|after) {_HOUR}{_HALF}?",
        rf"(?P<part>quarter) (?P<way>to|until|of) {_HOUR}{_HALF}?|(?P<noon>noon|midday|midnight)",
        rf"(?P<part>half) {_HOUR}{_HALF}?",
        rf"{_HOUR}(?:[:. ]?(?P<minute>[0-5]\d))?(?: oclock)?{_HALF}",
        rf"{_HOUR}(?::(?P<minute>[0-5]\d)| oclock)",
        rf"(?:{_WEEKDAY} (?:, )?)?{_MONTH} (?:the )?{_DAY}(?! (?:of )?(?:stars?|people|nights?)(?!\S)){_YEAR}",
        rf"(?:{_WEEKDAY} (?:, )?)?(?:the )?{_DAY} (?:of )?{_MONTH}(?<!may(?= i )){_YEAR}",
        r"(?:the )?(?P<relative>day after tomorrow|tomorrow|today|tonight)",
        _WEEKDAY,
        r"(?<!good )(?P<period>morning|afternoon|evening)s?",
        rf"(?!may (?:{_PRONOUNS}|be|have|not|need|want|as)(?!\S)){_MONTH}",
        r"(?<!a )(?P<day>\d\d?)(?:st|nd|rd|th)(?! (?:1|night|day|time|choice|option)(?!\S))",
        r"(?P<day>\d\d?)(?P<ranged>)",
        rf"{_HOUR}[. ](?P<minute>[0-5]\d)(?P<loose>)",
    )
]
_OFFSETS = {"today": 0, "tonight": 0, "tomorrow": 1, "day after tomorrow": 2}
_RANGES = ("-", "to", "until", "through")
_PERIODS = {"morning": range(5 * 60, 12 * 60), "afternoon": range(12 * 60, 18 * 60), "evening": range(17 * 60, 24 * 60)}
_PARTS = {"half": 30, "quarter": 15}


def find_moments(words: list[str], today: datetime, loose_times: bool) -> Iterator[tuple[int, int, Moment]]:
    """Start, end and meaning of each, the surest forms first. With `loose_times`, `7 30` and `7.30` count."""
    text, taken, dated = " ".join(words), set[int](), set[int]()
    for pattern in _PATTERNS:
        for found in pattern.finditer(text):
            start = text.count(" ", 0, found.start())
            span = range(start, start + found[0].count(" ") + 1)
            parts = {name: part for name, part in found.groupdict().items() if part is not None}
            goes_on = "".join(words[span.stop : span.stop + 1]).isalpha() and words[span.stop] != "please"
            modal = found[0] == "may" and start and re.fullmatch(_PRONOUNS, words[start - 1]) and goes_on
            ranged = any(start + 2 * way in dated and words[start + way] in _RANGES for way in (-1, 1))  # May 3-7
            if "ranged" in parts and (
                not ranged or words[span.stop : span.stop + 1] in (["stars"], ["star"], ["people"])
            ):
                continue
            if taken.isdisjoint(span) and not modal and (loose_times or "loose" not in parts):
                if moment := _read(parts, today):
                    taken.update(span)
                    dated.update(span if moment.day else ())
                    yield span.start, span.stop, moment


def _read(parts: dict[str, str], today: datetime) -> Moment | None:
    if "figures" in parts:
        return read_moment(parts["figures"])
    if "short" in parts:  # 12/29 and 29/12, but not 3/4
        moment = read_moment(f"{parts['short']}/2000")
        return moment and Moment(None, moment.month, moment.day)
    if "relative" in parts:
        return Moment.of_day(today + timedelta(_OFFSETS[parts["relative"]]))
    if "period" in parts:
        return Moment(minutes=tuple(_PERIODS[parts["period"]]))
    if "noon" in parts:
        return read_moment("12 am" if parts["noon"] == "midnight" else "12 pm")
    if "hour" in parts:
        half = parts.get("half", "")
        half = half and ("am" if half in ("am", "in the morning") else "pm")
        moment = read_moment(f"{parts['hour']}:{parts.get('minute', '00')} {half}".strip())
        shift = _PARTS.get(part := parts.get("part", "0")) or int(part)
        shift *= -1 if parts.get("way") in ("to", "until", "of") else 1
        return moment and Moment(minutes=tuple((minute + shift) % (24 * 60) for minute in moment.minutes))
    day, month = int(parts["day"]) if "day" in parts else None, NAMES.month(parts.get("month", ""))
    if day and month:  # a day that its month does not have is kept, so that it can be refused
        return read_moment(f"{parts['month']} {day} {parts.get('year', '')}".strip()) or Moment(None, month, day)
    return Moment(None, month, day, NAMES.weekday(parts.get("weekday", "")[:3]))
