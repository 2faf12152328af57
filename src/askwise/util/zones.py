"""Time zones, by their IANA names."""

import os
import time
import warnings
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import tzlocal

from askwise.util.errors import AskwiseError, suggest


@cache
def zone_names() -> frozenset[str]:
    return frozenset(available_timezones() - {"localtime"})


def suggest_zone(name: str) -> str:
    """A sentence that offers the zone nearest to a mistyped name, or to a city's name alone."""
    places = sorted(each for each in zone_names() if "/" in each and not each.startswith("Etc/"))
    spelled = name.strip().replace(" ", "_").lower()
    cities = [each for each in places if each.lower().endswith(f"/{spelled}")]
    hint = suggest(cities[0] if cities else spelled, [*places, "UTC"])
    return hint if hint.startswith("Did") else "Give an IANA name, such as America/New_York or Europe/London."


@lru_cache(1024)
def skipped_minutes(day: date, zone: ZoneInfo) -> range:
    """Those that the clocks skip on a day or the next, counted from the first day's midnight."""
    midnight = datetime.combine(day, datetime.min.time(), zone)
    if midnight.utcoffset() == (midnight + timedelta(days=2)).utcoffset():
        return range(0)
    shown = (midnight + timedelta(minutes=minute) for minute in range(2 * 24 * 60))
    skipped = [minute for minute, each in enumerate(shown) if each.replace(fold=1).timestamp() < each.timestamp()]
    return range(skipped[0], skipped[-1] + 1) if skipped else range(0)


def machine_zone() -> ZoneInfo:
    """The zone of this machine's clock. Its key is no IANA name if the machine does not say which zone it has."""
    return _machine_zone(os.environ.get("TZ"))


@cache
def _machine_zone(variable: str | None) -> ZoneInfo:
    try:
        with warnings.catch_warnings(action="ignore"):  # a bare container has no setting, and is in UTC
            return tzlocal.reload_localzone()
    except (ZoneInfoNotFoundError, ValueError):
        hours, rest = divmod(time.timezone, 3600)
        if rest or time.daylight or (name := f"Etc/GMT{hours:+}") not in zone_names():
            raise AskwiseError(
                f"This machine's time zone{f' (TZ={variable})' if variable else ''} has no IANA name. "
                "Set TZ, or the domain's timezone, to one such as Europe/London."
            ) from None
        return ZoneInfo(name)
