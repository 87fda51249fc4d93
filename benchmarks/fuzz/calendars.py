"""Calendar feeds, from their bytes to the agenda."""

import ast
import re
from contextlib import ExitStack, closing
from datetime import UTC, date, datetime, timedelta
from importlib import import_module
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch
from zoneinfo import ZoneInfo

from bellpull.core.db.database import Database
from bellpull.core.db.migrations import migrate
from bellpull.core.json_input import UNSTORABLE
from bellpull.integrations.calendar.calendars import Calendars
from bellpull.integrations.calendar.ics import entries, series
from bellpull.integrations.calendar.schemas import EventView

from .mutations import Mutator
from .target import Place, Target, require

_NOW = datetime(2027, 1, 13, 15, tzinfo=UTC)
# In place of the 30 and 15 seconds that a feed may take. So the cap tests how far these are overrun.
_DEADLINE_SECONDS = 0.3
_ZONE = """BEGIN:VTIMEZONE TZID:Own BEGIN:STANDARD DTSTART:16011101T020000 RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11
TZOFFSETFROM:-0400 TZOFFSETTO:-0500 END:STANDARD BEGIN:DAYLIGHT DTSTART:16010311T020000 TZOFFSETFROM:-0500
RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3 TZOFFSETTO:-0400 END:DAYLIGHT END:VTIMEZONE"""
_EVENTS = """
DTSTART:20270113T150000Z DTEND:20270113T160000Z LOCATION:Room\\,4 STATUS:CONFIRMED
DTSTART;VALUE=DATE:20270112 DTEND;VALUE=DATE:20270114 RRULE:FREQ=YEARLY;BYMONTHDAY=12 EXDATE:20280112T050000Z
DTSTART;TZID=Own:20270104T090000 DURATION:PT1H RRULE:FREQ=WEEKLY;BYDAY=MO,WE;COUNT=30 EXDATE;TZID=Own:20270111T090000
DTSTART;TZID=Europe/Berlin:20261201T080000 RRULE:FREQ=DAILY;INTERVAL=2;UNTIL=20270401T000000Z SEQUENCE:1
RECURRENCE-ID;RANGE=THISANDFUTURE;TZID=Europe/Berlin:20270112T080000 DTSTART:20270112T100000Z SEQUENCE:2
RECURRENCE-ID;TZID=Own:20270113T090000 DTSTART;TZID=Own:20270114T090000 DTEND;TZID=Own:20270114T093000
DTSTART:20261215T090000 RRULE:FREQ=MONTHLY;BYDAY=MO,FR;BYSETPOS=3 RDATE;VALUE=PERIOD:20270115T090000Z/PT2H
DTSTART:20270111T090000 RRULE:FREQ=HOURLY;INTERVAL=6 EXRULE:FREQ=DAILY;BYHOUR=3 BEGIN:VALARM DURATION:PT5M END:VALARM
DTSTART;TZID=(UTC+01:00)Amsterdam,Berlin:20270113T000000 X-MICROSOFT-CDO-ALLDAYEVENT:TRUE DURATION:P1D
DTSTART:20270113T090000 ATTENDEE;PARTSTAT=DECLINED:mailto:me@example.com
"""
_RULE_PARTS = """
FREQ=SECONDLY FREQ=MINUTELY FREQ=HOURLY FREQ=DAILY FREQ=WEEKLY FREQ=MONTHLY FREQ=YEARLY INTERVAL=7 INTERVAL=400 COUNT=5
BYMONTH=2 BYMONTHDAY=30 BYMONTHDAY=-1 BYYEARDAY=366 BYWEEKNO=53 BYDAY=5SU BYDAY=TU BYSETPOS=2 BYSETPOS=-366 WKST=SU
BYEASTER=0 UNTIL=20270120 BYHOUR=4
"""
_DATES = ("00010101", "00010103", "16010101", "19700101", "20270114", "20270314", "20280229", "99991229", "99991231")


class Feed(NamedTuple):
    body: bytes
    first: date
    days: int
    zone: str


def _lines_in_tests() -> list[str]:
    """Each line of a calendar that the tests spell out."""
    source = Path(import_module("tests.integrations.calendar").__path__[0], "test_ics.py").read_text(encoding="utf-8")
    texts = (node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant))
    return [text for text in texts if isinstance(text, str) and re.match(r"[A-Z-]{3,}[;:].", text)]


class CalendarFeeds(Target):
    def __init__(self, name: str, place: Place) -> None:
        super().__init__(name, place)
        self._events = [line.split() for line in _EVENTS.strip().splitlines()]
        self._lines = [*_lines_in_tests(), *_EVENTS.split(), *_ZONE.split()]
        sixty = ",".join(map(str, range(60)))
        self._parts = [*_RULE_PARTS.split(), f"BYMINUTE={sixty}", f"BYSECOND={sixty}", f"BYHOUR={sixty[:61]}"]
        self._held = ExitStack()
        self._held.enter_context(patch.object(entries, "READ_SECONDS", _DEADLINE_SECONDS))
        self._held.enter_context(patch.object(series, "EXPAND_SECONDS", _DEADLINE_SECONDS))
        self._database = self._held.enter_context(closing(Database(place.database_url, durable=False)))
        migrate(self._database)

    def make(self, mutator: Mutator) -> Feed:
        chance, lines = mutator.chance, ["BEGIN:VCALENDAR", "X-WR-CALNAME:me@example.com"]
        lines += ["X-WR-TIMEZONE:Europe/Berlin"] * mutator.sometimes(0.3) + _ZONE.split() * mutator.sometimes(0.5)
        for own in chance.sample(self._events, chance.randint(1, 3)):
            lines += ["BEGIN:VEVENT", f"UID:{chance.choice('aab')}", "SUMMARY:Tür\\n 会议", *own, "END:VEVENT"]
        lines.append("END:VCALENDAR")
        for _ in mutator.rounds():
            self._change(lines, mutator)
        text = chance.choice(("\r\n", "\r\n", "\n", "\r")).join(lines)
        first = _NOW.date() + timedelta(days=chance.choice((-2, -2, -2, 57, 4000)))
        zone = chance.choice(("America/New_York", "Pacific/Kiritimati", "Pacific/Pago_Pago"))
        return Feed(mutator.encoded(text), first, chance.choice((1, 7, 31)), zone)

    def _change(self, lines: list[str], mutator: Mutator) -> None:
        chance = mutator.chance
        at = chance.randrange(len(lines))
        rules, dated = ([at for at, line in enumerate(lines) if re.search(it, line)] for it in ("FREQ=", r"\d{8}"))
        match chance.randrange(10):
            case 0:
                del lines[at]
            case 1:
                lines.insert(at, chance.choice(self._lines))
            case 2:
                first = chance.choice([at for at, line in enumerate(lines) if line.startswith("BEGIN")] or [at])
                end = next((end for end in range(first, len(lines)) if lines[end].startswith("END")), first) + 1
                block = lines[first:end] if mutator.sometimes(0.5) else [lines[first := at]]
                lines[first:first] = block * mutator.repeats(len("".join(block)) + len(block))
            case 3 | 4 if rules:
                lines[chance.choice(rules)] += "".join(f";{chance.choice(self._parts)}" for _ in mutator.rounds())
            case 5 if dated:
                at = chance.choice(dated)
                lines[at] = re.sub(r"\d{8}", chance.choice(_DATES), lines[at], count=1)
            case _:
                lines[at] = mutator.text(lines[at], self._lines)

    def check(self, given: Feed) -> bool:
        """Accepted means that it gave events, and that none was left out."""
        (self.place.folder / "feed.ics").write_bytes(given.body)
        zone, after = ZoneInfo(given.zone), given.first + timedelta(days=given.days)
        agenda = Calendars(["feed.ics"], self.place.folder, self._database).agenda(given.first, given.days, zone, _NOW)
        for each in [] if agenda.problems else agenda.events:
            start, end = (at.date() if isinstance(at, datetime) else at for at in (each.start, each.end))
            require(start <= end and start < after and end >= given.first, "an event lies within the days asked for")
        for each in agenda.events:
            require(not UNSTORABLE.search(f"{each.summary}{each.location}"), "an event's text can be stored")
            fields = {name: getattr(each, name) for name in ("start", "end", "summary", "location", "all_day")}
            EventView(**fields).model_dump_json()
        return bool(agenda.events) and not (agenda.problems or agenda.unreadable)

    def close(self) -> None:
        self._held.close()
