"""A day of the month that was not named falls on a shorter month's last day."""

from datetime import UTC, datetime

import pytest

from bellpull.when import Schedule, parse


def days(schedule, now):
    return " ".join(f"{moment:%F}" for moment in schedule.upcoming(now, 3))


@pytest.mark.parametrize(
    ("phrase", "today", "expected"),
    [
        ("every 3 months", "2027-01-31", "2027-04-30 2027-07-31 2027-10-31"),
        ("每三个月", "2027-01-31", "2027-04-30 2027-07-31 2027-10-31"),
        ("every 3 months", "2027-11-30", "2028-02-29 2028-05-30 2028-08-30"),
        ("every month", "2027-01-31", "2027-02-28 2027-03-31 2027-04-30"),
        ("monthly", "2027-01-30", "2027-02-28 2027-03-30 2027-04-30"),
        ("每个月", "2027-01-29", "2027-02-28 2027-03-29 2027-04-29"),
        ("monthly, 2 times", "2027-01-30", "2027-02-28 2027-03-30"),
        ("monthly starting January 31", "2027-01-13", "2027-01-31 2027-02-28 2027-03-31"),
        ("every month in February and May", "2027-01-30", "2027-02-28 2027-05-30 2028-02-29"),
        ("yearly", "2028-02-29", "2029-02-28 2030-02-28 2031-02-28"),
        ("每两年", "2028-02-29", "2030-02-28 2032-02-29 2034-02-28"),
        ("every 31st", "2027-01-31", "2027-03-31 2027-05-31 2027-07-31"),
        ("每月31号", "2027-01-31", "2027-03-31 2027-05-31 2027-07-31"),
        ("every year on 29 February", "2028-02-29", "2032-02-29 2036-02-29 2040-02-29"),
    ],
)
def test_the_days_survive_storing_and_describing(phrase, today, expected):
    now = datetime.fromisoformat(f"{today}T12:00Z")
    schedule = parse(phrase, now)
    assert days(schedule, now) == expected
    assert Schedule.loads(schedule.dumps()) == schedule
    assert parse(schedule.description, now) == schedule


def test_a_stored_series_on_the_31st_keeps_its_times():
    stored = Schedule.loads('{"v":1,"zone":"UTC","times":[32400],"days":{"unit":"month","monthdays":[31]}}')
    assert days(stored, datetime(2027, 2, 1, tzinfo=UTC)) == "2027-03-31 2027-05-31 2027-07-31"
