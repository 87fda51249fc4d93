"""Feeds that would take too long to read, or reach the ends of the calendar."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from bellpull.integrations.calendar.ics import series
from tests.integrations.calendar.test_ics import AT_NINE, GOOD, custom_zone, read
from tests.support.calendars import calendar, event

OWN = "TZID=Customized Time Zone"


@pytest.mark.parametrize(
    ("zone", "name"),
    [
        ("", "TZID=" + "Europe/x" * 2000),
        (custom_zone("+0100", *["RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11"] * 11), OWN),
        (custom_zone("+0100", "RRULE:FREQ=HOURLY;BYMONTH=3;BYMONTHDAY=1;BYHOUR=2"), OWN),
        (custom_zone("+0100", "RDATE:" + ",".join(["19700101T000000"] * 4000)), OWN),
    ],
    ids=["long name", "many rules", "hourly rule", "many dates"],
)
def test_an_endless_zone_spoils_only_its_own_events(zone, name):
    found, unreadable = read(calendar(*filter(None, [zone]), event("Odd", f"DTSTART;{name}:20270113T090000"), GOOD))
    assert [each.summary for each in found] == ["Good"]
    assert unreadable == {"an unknown time zone": 1}


def test_an_event_that_never_ends_can_be_shown_in_any_zone():
    [found], _ = read(calendar(event("Lease", "DTSTART:20270113T150000Z", "DTEND:99991231T235959Z")))
    assert found.start == datetime(2027, 1, 13, 15, tzinfo=UTC)
    assert found.end.astimezone(ZoneInfo("Pacific/Kiritimati")).year == 9999


def test_the_deadline_holds_within_one_series(monkeypatch):
    seconds = iter(range(1000))
    monkeypatch.setattr(series, "monotonic", lambda: next(seconds))
    _, unreadable = read(calendar(event("Gym", AT_NINE, *["EXDATE:20270112T140000Z"] * 100)))
    assert unreadable == {"no time or room left for it": 1}
