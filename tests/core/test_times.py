from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from bellpull.core.text.times import read_clock, read_duration, read_moment, read_zone

NEW_YORK = ZoneInfo("America/New_York")
EVENING = datetime(2027, 1, 13, 19, 0, tzinfo=NEW_YORK)


@pytest.mark.parametrize(
    ("text", "clock"),
    [
        ("8:30", "08:30"),
        ("08:30:00", "08:30"),
        ("11pm", "23:00"),
        (" 11 P.M. ", "23:00"),
        ("12am", "00:00"),
        ("12:15pm", "12:15"),
        ("7", "07:00"),
        ("0830", "08:30"),
        ("830pm", "20:30"),
        ("8.30", "08:30"),
        ("22h30", "22:30"),
        ("８：３０", "08:30"),
        ("Noon", "12:00"),
        ("24:00", "00:00"),
    ],
)
def test_clock_times_are_read_as_typed(text, clock):
    assert read_clock(text) == time.fromisoformat(clock)


@pytest.mark.parametrize("text", ["25:00", "8:61", "13pm", "0am", "8:3", "soon", "8:30 sharp", "-1", ""])
def test_what_is_no_clock_time_is_refused_with_an_example(text):
    with pytest.raises(ValueError, match="8:30, 23:00 or 11pm"):
        read_clock(text)


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("2h", 120),
        ("45", 45),
        ("1h30", 90),
        ("1h 30m", 90),
        ("1.5 Hours", 90),
        ("for 2 hours and 5 min", 125),
        ("an hour", 60),
        ("half an hour", 30),
        ("1d", 1440),
        ("90s", 1.5),
    ],
)
def test_durations_are_read_as_typed(text, minutes):
    assert read_duration(text) == timedelta(minutes=minutes)


@pytest.mark.parametrize("text", ["", "h", "2 fortnights", "2h ish", "-5m", "1d5", "1,5h", "a", "999999999w", "1 2"])
def test_what_is_no_duration_is_refused(text):
    with pytest.raises(ValueError, match="length of time"):
        read_duration(text)


@pytest.mark.parametrize(
    ("text", "past", "expected"),
    [
        ("2027-01-14T03:00:00Z", False, "2027-01-13T22:00"),
        ("2027-01-14 03:00:00+01:00", False, "2027-01-13T21:00"),
        ("2027-01-14T03:00", False, "2027-01-14T03:00"),
        ("2027-01-14", False, "2027-01-15T00:00"),
        ("tomorrow at 5", False, "2027-01-14T17:00"),
        ("today", False, "2027-01-14T00:00"),
        ("5pm tomorrow", False, "2027-01-14T17:00"),
        ("2027-01-14 5pm", False, "2027-01-14T17:00"),
        ("11pm", False, "2027-01-13T23:00"),
        ("5pm", False, "2027-01-14T17:00"),
        ("8:30", False, "2027-01-13T20:30"),
        ("08:30", False, "2027-01-14T08:30"),
        ("Tomorrow at 8:30", False, "2027-01-14T08:30"),
        ("2h", False, "2027-01-13T21:00"),
        ("1h30", False, "2027-01-13T20:30"),
        ("2h ago", True, "2027-01-13T17:00"),
        ("11pm", True, "2027-01-12T23:00"),
        ("yesterday", True, "2027-01-12T00:00"),
    ],
)
def test_moments_are_read_in_the_owners_zone(text, past, expected):
    assert read_moment(text, EVENING, NEW_YORK, past=past) == datetime.fromisoformat(expected).replace(tzinfo=NEW_YORK)


def test_a_duration_is_elapsed_time_across_a_clock_change():
    before_the_gap = datetime(2027, 3, 14, 1, 0, tzinfo=NEW_YORK)
    assert read_moment("2h", before_the_gap, NEW_YORK).astimezone(NEW_YORK).hour == 4


@pytest.mark.parametrize("text", ["2027-02-30", "0001-01-01T00:00+14:00", "9999-12-31T23:59", "later", "2h ago"])
def test_what_is_no_moment_is_refused(text):
    with pytest.raises(ValueError, match="is not a time"):
        read_moment(text, EVENING, NEW_YORK)


def test_zones_are_read_in_any_case_and_a_near_miss_is_named():
    assert read_zone(" america/new york ") == "America/New_York"
    with pytest.raises(ValueError, match="did you mean Europe/Berlin"):
        read_zone("Berlin")
    with pytest.raises(ValueError, match="did you mean America/New_York"):
        read_zone("EST")
    with pytest.raises(ValueError, match="IANA name"):
        read_zone("../../secrets")


@pytest.mark.parametrize("text", ["15", "30", "120"])
def test_a_bare_number_is_too_ambiguous_for_a_moment(text):
    with pytest.raises(ValueError, match="time of day or a length of time"):
        read_moment(text, EVENING, NEW_YORK)
