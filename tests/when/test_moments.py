"""The ends of snoozes and rules, expiries and filters."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from bellpull.when import WhenError, read_moment

NEW_YORK = ZoneInfo("America/New_York")
EVENING = datetime(2027, 1, 13, 19, 0, tzinfo=NEW_YORK)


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
        ("5:30", False, "2027-01-14T05:30"),
        ("tomorrow midnight", False, "2027-01-14T00:00"),
        ("Friday", False, "2027-01-16T00:00"),
        ("until Friday at noon", False, "2027-01-15T12:00"),
        ("for two hours", False, "2027-01-13T21:00"),
        ("tomorrow morning", False, "2027-01-14T09:00"),
        ("in an hour and a half", False, "2027-01-13T20:30"),
        ("end of the month", False, "2027-02-01T00:00"),
        ("明天下午三点", False, "2027-01-14T15:00"),
        ("Monday", True, "2027-01-11T00:00"),
        ("Wednesday", True, "2027-01-13T00:00"),
        ("last Wednesday", True, "2027-01-06T00:00"),
        ("Friday at 5pm", True, "2027-01-08T17:00"),
        ("Dec 24", True, "2026-12-24T00:00"),
        ("last week", True, "2027-01-04T00:00"),
        ("November", True, "2026-11-01T00:00"),
        ("this morning", True, "2027-01-13T09:00"),
        ("two months ago", True, "2026-11-13T19:00"),
    ],
)
def test_moments_are_read_in_the_owners_zone(text, past, expected):
    assert read_moment(text, EVENING, past=past) == datetime.fromisoformat(expected).replace(tzinfo=NEW_YORK)


def test_a_duration_is_elapsed_time_across_a_clock_change():
    before_the_gap = datetime(2027, 3, 14, 1, 0, tzinfo=NEW_YORK)
    assert read_moment("2h", before_the_gap).astimezone(NEW_YORK).hour == 4


@pytest.mark.parametrize("text", ["2027-02-30", "0001-01-01T00:00+14:00", "9999-12-31T23:59", "later", "daily"])
def test_what_is_no_moment_is_refused(text):
    with pytest.raises(WhenError):
        read_moment(text, EVENING)


@pytest.mark.parametrize("text", ["15", "30", "120"])
def test_a_bare_number_is_too_ambiguous_for_a_moment(text):
    with pytest.raises(WhenError, match="time of day or a length of time"):
        read_moment(text, EVENING)


@pytest.mark.parametrize(
    ("language", "text"), [("de", "bis morgen 8 Uhr"), ("es", "hasta mañana a las 8"), ("fr", "jusqu'à demain 8h")]
)
def test_a_moment_is_read_in_the_owners_language(language, text):
    assert read_moment(text, EVENING, language=language) == datetime(2027, 1, 14, 8, tzinfo=NEW_YORK)
