"""Reads the labels that programs write in place of a zone's name, such as `(UTC+01:00) Amsterdam, Berlin`."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from bellpull.when.errors import Refusal
from bellpull.when.zones import find_zone

_OFFSET = re.compile(r"\(?(?:utc|gmt|(?=[+-]))(?: ?([+-]) ?(0?\d|1[0-4])(?:[:.]?([0-5]\d))?)?(?:\)|$| (?![+-]))")
# Words that do not help to tell zones apart. Outlook numbers a name that it uses twice.
_FILLER = re.compile(r"(?: standard| daylight| summer)? time\b| \((?:us (?:&|and) )?canada\)|(?<=time) \d$|\.")
_LONGEST_LABEL = 200
# A winter and a summer day, late enough for each zone's present rules to hold.
_SEASONS = [datetime.fromisoformat(day) for day in ("2037-01-15", "2037-07-15")]

_PLACES = {_FILLER.sub("", name.lower()): zone for name, zone in WINDOWS_TO_OLSON.items()} | {
    # Outlook's labels that hold neither a Windows name nor a city that a zone is named after.
    "alaska": "America/Anchorage",
    "aleutian islands": "America/Adak",
    "arizona": "America/Phoenix",
    "baja california": "America/Tijuana",
    "bougainville island": "Pacific/Bougainville",
    "brasilia": "America/Sao_Paulo",
    "cabo verde is": "Atlantic/Cape_Verde",
    "cape verde is": "Atlantic/Cape_Verde",
    "chetumal": "America/Cancun",
    "chokurdakh": "Asia/Srednekolymsk",
    "city of buenos aires": "America/Argentina/Buenos_Aires",
    "eastern european": "Europe/Athens",
    "hawaii": "Pacific/Honolulu",
    "indiana (east)": "America/Indiana/Indianapolis",
    "lord howe island": "Australia/Lord_Howe",
    "norfolk island": "Pacific/Norfolk",
    "saint pierre and miquelon": "America/Miquelon",
    "salvador": "America/Bahia",
    "saskatchewan": "America/Regina",
    "solomon is": "Pacific/Guadalcanal",
    "petropavlovsk-kamchatsky": "Asia/Kamchatka",
    "west central africa": "Africa/Lagos",
}


def zone_of_label(label: str) -> tzinfo | None:
    """The clock of the place that a label names, or its offset if it names none. None where that would be a guess."""
    letters = unicodedata.normalize("NFKD", label[:_LONGEST_LABEL].lower().replace("\u2212", "-"))
    text = " ".join("".join(each for each in letters if not unicodedata.combining(each)).split())
    found = _OFFSET.match(text)
    if found is None:
        # With a slash it is a misspelt name, and Pacific/Aukland must not become Pacific time.
        return None if "/" in text else next(iter(_places(text)), None)
    offset = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0)) * (-1 if found[1] == "-" else 1)
    words = text[found.end() :].strip()
    # Cities share names, so the offset chooses. It may be an hour out, if the place has changed its clock since.
    places = sorted(_places(words), key=lambda zone: _distance(zone, offset))
    if places and _distance(places[0], offset) <= timedelta(hours=1):
        return places[0]
    if words and not words.startswith("coordinated universal") and _may_have_summer_time(offset):
        return None
    # `UTC` itself marks a time that was written with a Z.
    return timezone(offset) if offset else ZoneInfo("UTC")


def _places(words: str) -> list[ZoneInfo]:
    zones = []
    for place in map(str.strip, re.split(r"[,;:/]| - ", _FILLER.sub("", words))):
        with suppress(Refusal, KeyError, ValueError):
            if name := _PLACES.get(place) or find_zone(place):
                zones.append(ZoneInfo(name))
    return zones


def _offsets(zone: ZoneInfo) -> set[timedelta]:
    return {zone.utcoffset(day) or timedelta() for day in _SEASONS}


def _distance(zone: ZoneInfo, offset: timedelta) -> timedelta:
    return min(abs(each - offset) for each in _offsets(zone))


def _may_have_summer_time(winter: timedelta) -> bool:
    clocks = (_offsets(ZoneInfo(name)) for name in WINDOWS_TO_OLSON.values())
    return any(len(offsets) > 1 and min(offsets) == winter for offsets in clocks)
