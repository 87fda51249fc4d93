from datetime import time, timedelta

import pytest

from bellpull.core.text.times import read_clock, read_duration, read_zone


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


def test_zones_are_read_in_any_case_and_a_near_miss_is_named():
    assert read_zone(" america/new york ") == "America/New_York"
    with pytest.raises(ValueError, match="did you mean Europe/Berlin"):
        read_zone("Berlin")
    with pytest.raises(ValueError, match="did you mean America/New_York"):
        read_zone("EST")
    with pytest.raises(ValueError, match="IANA name"):
        read_zone("../../secrets")
