"""Time zones by name, city, abbreviation or offset."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from bellpull.when.errors import Ambiguous, Impossible

_OFFSET = re.compile(r"(?:utc|gmt)?([+-])(\d\d?)(?::?([0-5]\d))?(?::([0-5]\d))?")
_AMBIGUOUS = frozenset({"cst", "ist", "ast", "amt", "gst", "sst"})
# People write EST all year for the clock in New York, so an abbreviation stands for a place, not an offset.
_ALIASES = {
    alias: name
    for name, aliases in {
        "UTC": "utc gmt z",
        "America/New_York": "et est edt nyc ny boston miami atlanta",
        "America/Chicago": "ct cdt dallas houston austin",
        "America/Denver": "mt mst mdt",
        "America/Los_Angeles": "pt pst pdt la sf san_francisco seattle",
        "America/Anchorage": "akst akdt",
        "Pacific/Honolulu": "hst",
        "Europe/London": "bst edinburgh manchester",
        "Europe/Berlin": "cet cest munich frankfurt hamburg",
        "Europe/Madrid": "barcelona",
        "Europe/Rome": "milan",
        "Europe/Athens": "eet eest",
        "Europe/Moscow": "msk",
        "Asia/Kolkata": "delhi new_delhi mumbai bangalore bengaluru",
        "Asia/Shanghai": "beijing shenzhen",
        "Asia/Hong_Kong": "hkt",
        "Asia/Singapore": "sgt singapore",
        "Asia/Tokyo": "jst osaka",
        "Asia/Seoul": "kst",
        "Australia/Sydney": "aest aedt",
        "Australia/Perth": "awst",
        "Pacific/Auckland": "nzst nzdt wellington",
    }.items()
    for alias in aliases.split()
}


@cache
def _names() -> dict[str, str]:
    names = sorted((name for name in available_timezones() if "/" in name), reverse=True)
    regions = ("Africa/", "America/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Pacific/")
    cities = {name.rpartition("/")[2].lower(): name for name in names if name.startswith(regions)}
    # These places are more often ordinary words.
    for word in ("easter", "wake", "north", "south", "west", "center", "midway", "virgin", "oral"):
        cities.pop(word, None)
    return cities | {name.lower(): name for name in names}


def find_zone(text: str) -> str | None:
    """The stored name of the zone that these words name, if any."""
    key = text.strip().lower().replace(" ", "_")
    if key in _AMBIGUOUS:
        raise Ambiguous(f"{key.upper()} names several time zones, so name a city")
    if found := _OFFSET.fullmatch(key.replace("_", "")):
        size = timedelta(hours=int(found[2]), minutes=int(found[3] or 0), seconds=int(found[4] or 0))
        if size > timedelta(hours=15):
            raise Impossible("no time zone has that offset")
        return str(timezone(-size if found[1] == "-" else size))
    return _ALIASES.get(key) or _names().get(key)


def zone_name(zone: tzinfo, moment: datetime) -> str:
    """An IANA name, or the offset at that moment, such as `UTC+05:30`, for a zone that has none."""
    if isinstance(zone, ZoneInfo) and zone.key:
        return zone.key
    return str(timezone(moment.astimezone(zone).utcoffset() or timedelta(0)))


@cache
def load_zone(name: str) -> tzinfo:
    if name == "UTC":
        return UTC
    if name.startswith("UTC"):
        hours, minutes, *seconds = map(float, name[4:].split(":"))
        size = timedelta(hours=hours, minutes=minutes, seconds=sum(seconds))
        return timezone(-size if name[3] == "-" else size)
    return ZoneInfo(name)
