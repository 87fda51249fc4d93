"""The time zones that a calendar names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from io import StringIO
from itertools import islice
from zoneinfo import ZoneInfo

from dateutil.tz import tzical
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from bellpull.core.text.times import read_zone
from bellpull.integrations.calendar.ics.rules import read_rule, repeats
from bellpull.integrations.calendar.ics.zone_labels import zone_of_label

# `ZoneInfo` imports a package for each part of any other name.
_IANA_NAME = re.compile(r"[\w+-]{1,40}(?:/[\w+-]{1,40}){0,3}")
# dateutil goes through each rule year by year. These allow a zone's whole history, or ten of Outlook's rules from 1601.
_LAST_YEAR, _MOST_YEARS, _MOST_CHARACTERS = 2200, 6_000, 50_000


class Zones:
    """One calendar's zones. icalendar's own cache is per process, and Outlook gives different zones the same name."""

    def __init__(self) -> None:
        self.definitions: dict[str, Sequence[tuple[str, str]]] = {}
        self._found: dict[str, tzinfo | None] = {}

    def named(self, name: str) -> tzinfo | None:
        if name not in self._found:
            self._found[name] = self._find(name)
        return self._found[name]

    def _find(self, name: str) -> tzinfo | None:
        with suppress(KeyError, ValueError, OSError):
            if _IANA_NAME.fullmatch(key := WINDOWS_TO_OLSON.get(name, name)):
                return ZoneInfo(key)
        with suppress(KeyError, ValueError, TypeError, IndexError, OverflowError):
            return _defined(self.definitions[name])
        # A vendor's prefix, as in /mozilla.org/20050126_1/Europe/Berlin, or another letter case.
        for count in (3, 2, 1):
            with suppress(ValueError):
                return ZoneInfo(read_zone("/".join(name.split("/")[-count:])))
        return zone_of_label(name)


def _defined(properties: Sequence[tuple[str, str]]) -> tzinfo | None:
    lines = ["BEGIN:VTIMEZONE", "TZID:defined"]
    if sum(len(value) + 1 for _, value in properties) > _MOST_CHARACTERS or _years_of_rules(properties) > _MOST_YEARS:
        raise ValueError("the zone has too many clock changes")
    for name, value in properties:
        if name == "RRULE":
            rule = read_rule(value)
            years = [moment.year for moment in islice(repeats(rule, datetime.fromisoformat("2001-01-01")), 3)]
            if rule["FREQ"] not in ("YEARLY", "MONTHLY") or not years or len(set(years)) < len(years):
                raise ValueError("a clock change comes once a year")
            if "COUNT" not in rule and _last_year(rule, 0) == _LAST_YEAR:
                rule["UNTIL"] = f"{_LAST_YEAR}0101T000000"
            lines.append("RRULE:" + ";".join(map("=".join, rule.items())))
        elif name in ("BEGIN", "END", "DTSTART", "RDATE", "TZOFFSETFROM", "TZOFFSETTO"):
            lines.append(f"{name}:{value}")
    zone: tzinfo | None = tzical(StringIO("\n".join([*lines, "END:VTIMEZONE"]))).get()
    return zone


def _years_of_rules(properties: Sequence[tuple[str, str]]) -> int:
    total, first, rules = 0, 0, []
    for name, value in properties:
        if name == "DTSTART":
            first = int(value[:4])
        elif name == "RRULE":
            rules.append(read_rule(value))
        elif name == "END":
            total, rules = total + sum(max(_last_year(rule, first) - first, 10) for rule in rules), []
    return total


def _last_year(rule: dict[str, str], first: int) -> int:
    return first + int(rule["COUNT"]) if "COUNT" in rule else min(int(rule.get("UNTIL", "9999")[:4]), _LAST_YEAR)
