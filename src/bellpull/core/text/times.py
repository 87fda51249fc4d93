"""Reads the times of day, lengths and zones of settings, and formats moments.

Each reader raises ValueError with an example. Times in words are read by `bellpull.when`.
"""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from difflib import get_close_matches
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

_CLOCK = re.compile(r"(\d{1,2})(?:[:.h]?(\d\d)(?::00)?)?\s*(?:([ap])\.?\s?m?\.?)?")
_NAMED_TIMES = {"noon": time(12), "midday": time(12), "midnight": time(0), "24:00": time(0)}
_AMOUNT = re.compile(r"(\d{1,9}(?:\.\d+)?|\.\d+|half an?(?= )|an?(?= ))\s*([a-z]*)[\s,]*(?:and\s+)?")
_UNITS = {
    name: timedelta(seconds=seconds)
    for seconds, names in {
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86400: "d day days",
        604800: "w wk wks week weeks",
    }.items()
    for name in names.split()
}
_ABBREVIATIONS = {
    f"{letter}{half}t": f"America/{city}"
    for letter, city in (("e", "New_York"), ("c", "Chicago"), ("m", "Denver"), ("p", "Los_Angeles"))
    for half in "sd"
}
_OFFSET = re.compile(r"(?:gmt|utc)?_?([+−-])_?(\d\d?)(?:[:.]?([0-5]\d))?")
# The zones that are suggested in place of an offset.
_WELL_KNOWN_ZONES = """
    Europe/Berlin Europe/London Europe/Athens Europe/Moscow Asia/Dubai Asia/Karachi Asia/Kolkata Asia/Dhaka Asia/Bangkok
    Asia/Shanghai Asia/Tokyo Australia/Sydney Pacific/Auckland America/Sao_Paulo America/New_York America/Chicago
    America/Denver America/Los_Angeles America/Anchorage Pacific/Honolulu
"""


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def read_clock(text: str) -> time:
    """A time of day, such as `8:30`, `11pm` or `noon`. Without am or pm it is on the 24-hour clock."""
    plain = _plain(text)
    if plain in _NAMED_TIMES:
        return _NAMED_TIMES[plain]
    if found := _CLOCK.fullmatch(plain):
        hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
        if half and 1 <= hour <= 12 and minute < 60:
            return time(hour % 12 + (12 if half == "p" else 0), minute)
        if not half and hour < 24 and minute < 60:
            return time(hour, minute)
    raise ValueError(f"{text[:40]!r} is not a time of day; write it like 8:30, 23:00 or 11pm")


def could_be_am_or_pm(text: str) -> bool:
    """Whether a time of day could be meant as morning or evening, as `8:30` could and `08:30` cannot."""
    plain = _plain(text)
    return 1 <= read_clock(plain).hour <= 12 and not plain.startswith("0") and not re.search("[a-z]", plain)


def read_day_hours(start: str, end: str) -> tuple[time, time]:
    """Waking hours, such as `9` to `5`. An hour with no am or pm is read as pm if that keeps them within the day."""

    def readings(text: str) -> list[time]:
        clock = read_clock(text)
        either = could_be_am_or_pm(text) and clock.hour < 12 and not re.fullmatch(r"\d\d:\d\d", text)
        return [clock, clock.replace(hour=clock.hour + 12)] if either else [clock]

    starts = sorted(readings(start), key=lambda clock: clock.hour < 5)
    within_a_day = ((first, last) for first in starts for last in readings(end) if first < last)
    return next(within_a_day, (read_clock(start), read_clock(end)))


def read_duration(text: str) -> timedelta:
    """A length of time, such as `2h`, `1h30` or `90 minutes`. A bare number is minutes."""
    plain = _plain(text).removeprefix("for ").removeprefix("in ")
    total, position, bare_unit = timedelta(0), 0, "m"
    while found := _AMOUNT.match(plain, position):
        unit = _UNITS.get(found[2] or (bare_unit if found.end() == len(plain) else ""))
        if unit is None:
            break
        count = {"a": 1.0, "an": 1.0, "half a": 0.5, "half an": 0.5}.get(found[1]) or float(found[1])
        if count * unit.total_seconds() > 100 * 365 * 86400:
            break
        total, position = total + count * unit, found.end()
        bare_unit = "m" if unit == _UNITS["h"] else ""
    if position == 0 or position < len(plain):
        raise ValueError(f"{text[:40]!r} is not a length of time; write it like 45m, 2h or 1h30m")
    return total


def is_within(clock: time, start: time, end: time) -> bool:
    """Includes the start, excludes the end, and may wrap midnight."""
    return start <= clock < end if start < end else not end <= clock < start


def wall_instant(day: date, clock: time, zone: tzinfo) -> datetime:
    """The instant of a local time. One that occurs twice gives the first; one that is skipped moves on by the gap."""
    return datetime.combine(day, clock, zone).astimezone(UTC)


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime", "Factory"}}


def read_zone(text: str) -> str:
    """The IANA name of a zone, typed in any letter case."""
    wanted = text.strip().lower().replace(" ", "_")
    if place := _ABBREVIATIONS.get(wanted):
        raise ValueError(f"{text!r} names an offset, which ignores daylight saving; did you mean {place}?")
    if wanted in _zones():
        return _zones()[wanted]
    if offset := _OFFSET.fullmatch(wanted):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        places = " or ".join(_zones_at(size if offset[1] == "+" else -size)) or "Europe/Berlin"
        raise ValueError(f"{text!r} is an offset, which ignores daylight saving; name a place, such as {places}")
    by_city = {key.rpartition("/")[2]: name for key, name in sorted(_zones().items(), reverse=True)}
    # The signs in names such as Etc/GMT+1 are reversed, so none of those is suggested.
    known = {key: name for key, name in (by_city | _zones()).items() if not name.startswith("Etc/GMT")}
    near = get_close_matches(wanted[:60], known, n=1, cutoff=0.8)
    advice = f"did you mean {known[near[0]]}" if near else "use an IANA name"
    raise ValueError(f"{text[:60]!r} is not a known time zone; {advice}" + ("?" if near else " such as Europe/Berlin"))


def _zones_at(offset: timedelta) -> list[str]:
    """Well-known zones that have this offset in winter or in summer."""
    return [
        name
        for name in _WELL_KNOWN_ZONES.split()
        if any(datetime(2025, month, 1, tzinfo=ZoneInfo(name)).utcoffset() == offset for month in (1, 7))
    ]


def zone_label(local: datetime) -> str:
    """Such as `CET`, or `UTC+04` for a zone with no abbreviation."""
    name = local.tzname() or "UTC"
    return name if name[0].isalpha() else f"UTC{name}"


def spell_moment(moment: datetime, zone: tzinfo) -> str:
    """Such as `Thu 14 Jan 08:00 EST`, for a sentence that is read on another day."""
    local = moment.astimezone(zone)
    return f"{local:%a} {local.day} {local:%b %H:%M} {zone_label(local)}"


def show_moment(moment: datetime, now: datetime, zone: tzinfo) -> str:
    """`08:00` today, `Thu 08:00` within six days, and the date beyond that."""
    local = moment.astimezone(zone)
    days = abs((local.date() - now.astimezone(zone).date()).days)
    return local.strftime("%H:%M" if days == 0 else "%a %H:%M" if days < 7 else "%Y-%m-%d %H:%M")
