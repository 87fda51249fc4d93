"""Parses each VEVENT separately."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import islice

from icalendar import vDDDTypes
from icalendar.parser import Contentline

from bellpull.core.clock import monotonic
from bellpull.core.download import SourceFault
from bellpull.core.text.display import excerpt
from bellpull.integrations.calendar.ics.zones import Zones

READ_SECONDS = 30.0
MOST_EVENTS = 100_000
TEXT_CHARACTERS = 1_000
# What the libraries raise for a value that makes no sense.
BAD_VALUE = (ValueError, TypeError, LookupError, OverflowError)

_NAME = re.compile(rb"[\w-]*")
_TZID = re.compile(r'(?i);\s*TZID=(?:"([^"]*)"|([^;]*))')
# Some programs write a duration's weeks and days after its T, as in PT1W.
_EARLY_T = re.compile(r"PT((?:\d+[WD])+)T?")

Properties = dict[str, list[bytes]]


class UnknownZone(ValueError):
    pass


@dataclass(frozen=True, slots=True)
class CalendarEntry:
    """A single event, a series, or a change to one occurrence of a series. A time with no zone is local anywhere."""

    uid: str
    sequence: int
    summary: str
    location: str | None
    cancelled: bool
    # Declined by the calendar's owner, who may still have accepted single occurrences.
    declined: bool
    start: date
    end: date | timedelta
    # The calendar's X-WR-TIMEZONE.
    home: tzinfo | None
    rules: tuple[str, ...]
    # EXRULE: the starts that these rules give are left out.
    removing_rules: tuple[str, ...]
    # Further starts, each with its own end if it has one.
    added: tuple[tuple[date, date | timedelta | None], ...]
    removed: tuple[date, ...]
    replaces: date | None
    replaces_later_ones: bool


@dataclass
class CalendarContents:
    # Entries that share a UID.
    groups: list[list[CalendarEntry]] = field(default_factory=list)
    # How many events could not be read, by a clause that says why.
    unreadable: Counter[str] = field(default_factory=Counter)


@dataclass
class _Calendar:
    zones: Zones = field(default_factory=Zones)
    own: dict[str, str] = field(default_factory=dict)


def read_entries(lines: Iterable[bytes]) -> CalendarContents:
    contents, groups, deadline = CalendarContents(), defaultdict(list), monotonic() + READ_SECONDS
    # A zone may be defined after the events that use it.
    events = deque(islice(_events(lines), MOST_EVENTS + 1))
    if len(events) > MOST_EVENTS:
        raise SourceFault(f"is over the limit of {MOST_EVENTS:,} events")
    for number in range(len(events)):
        calendar, properties = events.popleft()  # Its entry can then take its memory.
        if monotonic() > deadline:
            raise SourceFault("takes too long to read")
        try:
            entry = _entry(properties, calendar)
            groups[entry.uid or number].append(entry)
        except UnicodeError:
            contents.unreadable["text that is not UTF-8"] += 1
        except UnknownZone:
            contents.unreadable["an unknown time zone"] += 1
        except BAD_VALUE:
            contents.unreadable["a missing or broken date or line"] += 1
    contents.groups = list(groups.values())
    return contents


def _events(lines: Iterable[bytes]) -> Iterator[tuple[_Calendar, Properties]]:
    """An event that lacks its BEGIN or its END has no properties, since more may be missing."""
    calendar, nested = _Calendar(), False
    event: Properties | None = None
    zone: list[tuple[str, str]] | None = None
    for line in lines:
        name = _NAME.findall(line[:30])[0].decode().upper()
        if event is not None and name not in ("BEGIN", "END"):
            if not nested:
                event.setdefault(name, []).append(line)
            continue
        value = line.partition(b":")[2].decode(errors="replace").strip()
        match name, value.upper():
            case "END", "VEVENT":
                yield calendar, event or {}
                event = None
            case "BEGIN" | "END", "VEVENT" | "VCALENDAR" | "VTIMEZONE" | "VTODO" as part:
                if event is not None:
                    yield calendar, {}
                opened = part if name == "BEGIN" else None
                calendar = _Calendar() if opened == "VCALENDAR" else calendar
                event, zone, nested = {} if opened == "VEVENT" else None, [] if opened == "VTIMEZONE" else None, False
            case _ if event is not None:
                nested = name == "BEGIN"
            case "TZID", _ if zone is not None:
                calendar.zones.definitions[_zone_name(value)] = zone
            case _ if zone is not None:
                zone.append((name, value.upper()))
            case _:
                calendar.own[name] = value
    if event is not None:
        yield calendar, {}


def _entry(properties: Properties, calendar: _Calendar) -> CalendarEntry:
    def word(name: str) -> str:
        return properties.get(name, [b""])[0].partition(b":")[2].decode(errors="replace").strip()

    def times(name: str) -> list[date | timedelta | tuple[date, date | timedelta]]:
        return [each for line in properties.get(name, ()) for each in _times(line.decode(), calendar.zones)]

    def rules(name: str) -> tuple[str, ...]:
        return tuple({rule for line in properties.get(name, ()) if (rule := line.partition(b":")[2].decode())})

    def moment(name: str) -> date | None:
        if len(found := set(times(name))) > 1:
            raise ValueError(f"{name} is given twice")
        return _date(found.pop()) if found else None

    replaces = moment("RECURRENCE-ID")
    start = _date(moment("DTSTART") or replaces)
    end = moment("DTEND") or next(iter(times("DURATION")), timedelta())
    if isinstance(end, tuple):
        raise TypeError("a period is no duration")
    if word("X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE" and isinstance(start, datetime) and start.time() == time():
        start, end = start.date(), end.date() if isinstance(end, datetime) else end
    return CalendarEntry(
        uid=word("UID"),
        sequence=int(word("SEQUENCE")) if word("SEQUENCE").isdecimal() else 0,
        summary=_text(properties.get("SUMMARY")),
        location=_text(properties.get("LOCATION")) or None,
        cancelled=word("STATUS").upper() in ("CANCELLED", "CANCELED") or calendar.own.get("METHOD") == "CANCEL",
        declined="X-DECLINED" in properties,
        start=start,
        end=end,
        home=calendar.zones.named(name) if (name := calendar.own.get("X-WR-TIMEZONE")) else None,
        rules=rules("RRULE"),
        removing_rules=rules("EXRULE"),
        added=tuple(each if isinstance(each, tuple) else (_date(each), None) for each in times("RDATE")),
        removed=tuple(map(_date, times("EXDATE"))),
        replaces=replaces,
        replaces_later_ones=b"THISANDFUTURE" in properties.get("RECURRENCE-ID", [b""])[0].upper(),
    )


def _date(value: object) -> date:
    if not isinstance(value, date):
        raise TypeError("a date is needed")
    return value


def _times(line: str, zones: Zones) -> Iterator[date | timedelta | tuple[date, date | timedelta]]:
    # Exchange leaves the colon in a zone's name unquoted, and a time has none.
    head, _, values = line.rpartition(":")
    name = _zone_name(found[1] or found[2] or "") if (found := _TZID.search(head)) else ""
    for value in filter(None, map(str.strip, values.upper().split(","))):
        start, slash, end = value.partition("/")
        first = read_time(start, name, zones)
        yield (_date(first), read_time(end, name, zones)) if slash else first


def read_time(text: str, zone_name: str = "", zones: Zones | None = None) -> date | timedelta:
    value = vDDDTypes.from_ical(_EARLY_T.sub(r"P\1T", text).removesuffix("T"))  # type: ignore[no-untyped-call]
    if not isinstance(value, date | timedelta):
        raise TypeError("a time of day needs a date")
    if not isinstance(value, datetime):
        return value
    if value.tzinfo:
        return value.replace(tzinfo=UTC)
    zone = zones.named(zone_name) if zones and zone_name else None
    if zone_name and zone is None:
        raise UnknownZone
    return value.replace(tzinfo=zone)


def _zone_name(text: str) -> str:
    return text.replace("\\", "").strip(' "')


def _text(lines: list[bytes] | None) -> str:
    """A text property on one line, so that it cannot pass for several events."""
    if not lines:
        return ""
    value = Contentline(lines[0].decode()[: 4 * TEXT_CHARACTERS]).parts()[2]  # type: ignore[no-untyped-call]
    return excerpt(value.replace("\x00", ""), TEXT_CHARACTERS)
