"""Phrases against their right values, and each reading that the manual's table promises."""

import json
from datetime import datetime, timedelta, timezone
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from bellpull.when import WhenError, parse
from tests.when.cases import NOW, ONCE, REFUSED, SERIES

ROWS = list(map(json.loads, Path(__file__).with_name("model-labelled.jsonl").read_text(encoding="utf-8").splitlines()))
SPRING, AUTUMN = NOW.replace(month=3, day=13), NOW.replace(month=11, day=6)


@pytest.mark.parametrize(("phrase", "expected"), ONCE)
def test_a_one_off(phrase, expected):
    times = parse(phrase, NOW).upcoming(NOW, 3)
    assert [f"{time.astimezone(NOW.tzinfo):%Y-%m-%d %H:%M}" for time in times] == [f"2027-{expected}"]


@pytest.mark.parametrize(("phrase", "description"), SERIES)
def test_a_series(phrase, description):
    assert parse(phrase, NOW).description == description


@pytest.mark.parametrize(("phrase", "reason"), REFUSED)
def test_a_refusal_says_why_and_what_time_it_is(phrase, reason):
    with pytest.raises(WhenError) as refused:
        parse(phrase, NOW)
    assert reason in refused.value.message
    assert "2027-01-13 10:15" in refused.value.hint
    assert "tomorrow at 5pm" in refused.value.hint


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["phrase"])
def test_the_next_three_times(row):
    now = datetime.fromisoformat(row["now"]).replace(tzinfo=ZoneInfo(row["tz"]))
    if row.get("refuse"):
        with pytest.raises(WhenError):
            parse(row["phrase"], now)
    else:
        assert parse(row["phrase"], now).upcoming(now, 3) == list(map(datetime.fromisoformat, row["next"]))


@pytest.mark.parametrize(
    ("phrase", "now", "expected", "assumed"),
    [
        ("Friday", NOW, ["01-15 09:00 EST"], "09:00"),
        ("at 9", NOW, ["01-13 21:00 EST"], "next such time"),
        ("at 3:15", NOW.replace(hour=19), ["01-14 15:15 EST"], "by day"),
        ("at 3:15", NOW.replace(hour=0), ["01-13 03:15 EST"], "next such time"),
        ("Friday at 6", NOW, ["01-15 18:00 EST"], "6 is read as 18:00"),
        ("Friday at 7", NOW, ["01-15 07:00 EST"], "7 is read as 07:00"),
        ("tomorrow 9am", NOW.replace(hour=0), ["01-14 09:00 EST"], "next calendar day"),
        ("next Friday 9am", NOW, ["01-22 09:00 EST"], "next week"),
        ("22/1 9am", NOW, ["01-22 09:00 EST"], "day/month"),
        ("every 31st 9am", NOW, ["01-31 09:00 EST", "03-31 09:00 EDT"], "skipped"),
        ("tomorrow 2:30am", SPRING, ["03-14 03:30 EDT"], "skip 02:30"),
        ("30 2 * * *", SPRING, ["03-14 03:30 EDT", "03-15 02:30 EDT"], "skip 02:30"),
        ("daily 1:30am", AUTUMN, ["11-07 01:30 EDT", "11-08 01:30 EST"], "twice"),
        ("in 24 hours", SPRING, ["03-14 11:15 EDT"], "elapsed"),
        ("in 1 day", SPRING, ["03-14 10:15 EDT"], "wall clock"),
        ("every 12 hours", SPRING, ["03-13 22:15 EST", "03-14 11:15 EDT"], "elapsed"),
    ],
)
def test_each_choice_is_made_and_reported(phrase, now, expected, assumed):
    schedule = parse(phrase, now)
    assert [f"{time:%m-%d %H:%M %Z}" for time in schedule.upcoming(now, 2)] == expected
    assert any(assumed in sentence for sentence in schedule.assumed)


def test_a_phrase_that_leaves_nothing_open_assumes_nothing():
    assert parse("March 3 at 5pm", NOW).assumed == ()


def test_date_order_decides_a_numeric_date():
    months = [parse("3/4", NOW, date_order=order).upcoming(NOW, 1)[0].month for order in ("mdy", "dmy")]
    assert months == [3, 4]


def test_public_holidays_are_left_out():
    times = parse("every Monday except US holidays", NOW).upcoming(NOW, 1)
    assert [time.day for time in times] == [25]


def test_a_fixed_offset_serves_as_the_zone():
    now = NOW.replace(tzinfo=timezone(timedelta(hours=5, minutes=45)))
    assert parse("daily at 8", now).upcoming(now, 1)[0].isoformat() == "2027-01-14T08:00:00+05:45"
