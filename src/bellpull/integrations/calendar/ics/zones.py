"""The time zones that a calendar names."""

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
            return ZoneInfo(WINDOWS_TO_OLSON.get(name, name))
        with suppress(KeyError, ValueError, TypeError, IndexError, OverflowError):
            return _defined(self.definitions[name])
        # A vendor's prefix, as in /mozilla.org/20050126_1/Europe/Berlin, or another letter case.
        for count in (3, 2, 1):
            with suppress(ValueError):
                return ZoneInfo(read_zone("/".join(name.split("/")[-count:])))
        return zone_of_label(name)


def _defined(properties: Sequence[tuple[str, str]]) -> tzinfo | None:
    lines = ["BEGIN:VTIMEZONE", "TZID:defined"]
    for name, value in properties:
        if name == "RRULE":
            rule = read_rule(value)
            years = [moment.year for moment in islice(repeats(rule, datetime.fromisoformat("2001-01-01")), 3)]
            if not years or len(set(years)) < len(years):
                raise ValueError("a clock change comes once a year")
            lines.append("RRULE:" + ";".join(map("=".join, rule.items())))
        elif name in ("BEGIN", "END", "DTSTART", "RDATE", "TZOFFSETFROM", "TZOFFSETTO"):
            lines.append(f"{name}:{value}")
    zone: tzinfo | None = tzical(StringIO("\n".join([*lines, "END:VTIMEZONE"]))).get()
    return zone
