"""Time zones, by their IANA names."""

import os
import time
import warnings
from functools import cache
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
