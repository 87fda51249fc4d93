from datetime import UTC, datetime, timedelta

import pytest

from bellpull.core.checks import exact_duration
from bellpull.scheduling.monitors.operations import _read_period


def check_in(world, name="backup", every="1h", actor="worker:cron"):
    return world.call(actor, "check_in", name=name, every=every)


def test_a_lapse_alarms_once_through_a_season_and_its_recovery_is_told_once(world):
    world.call("owner", "season", action="enter")
    for _ in range(3):
        receipt = check_in(world)
        world.wait(minutes=65)
    assert world.phone.texts == []
    world.wait(hours=4)
    assert world.times() == [receipt["alarm_at"][11:16]] == ["13:16"]
    assert "`backup` of `cron` has not checked in since 12:10, and is expected every 1 hour" in world.phone.texts[0]
    vitals = world.call("worker", "self_vitals")
    assert vitals["ok"] is True
    assert vitals["checks"]["monitors"]["figures"] == {"watched": 1, "lapsed": 1}
    check_in(world)
    check_in(world, "Backup")
    assert world.phone.texts[1:] == ["bellpull: The monitor `backup` of `cron` is checking in again, after 5 hours."]
    assert [(each["kind"], each["version"]) for each in world.triggers()] == [("monitor", 1)]


def test_every_is_read_as_people_type_it(world):
    for typed, read in {
        "15m": "15 minutes",
        90: "1 hour 30 minutes",
        "Every 2 Hours": "2 hours",
        "hourly": "1 hour",
        "day": "1 day",
        "every weekday at 9": "3 days",
        "*/5 * * * *": "5 minutes",
        "monthly": "31 days",
        "每天": "1 day",
    }.items():
        checked_in = check_in(world, every=typed)
        assert checked_in["every"] == read
    for typed in ("often", "tomorrow", "5s", 0, -5, "900 days", True, " "):
        refusal = world.refused("worker", "check_in", name="x", every=typed)
        assert refusal.code == "invalid"
        assert "`every`" in refusal.message


def test_a_token_has_ten_monitors_until_the_owner_cancels_one(world):
    first, *_ = [check_in(world, f"job {number}") for number in range(10)]
    error = world.refused("worker:cron", "check_in", name="more", every="1h")
    assert error.code == "rate_limited"
    checked_in = check_in(world, "job 0", actor="worker:other")
    assert checked_in["id"] != first["id"]
    world.manage(first, "cancel")
    check_in(world, "more")
    world.wait(hours=2)
    assert len(world.phone.texts) == 11
    assert not any("`job 0` of `cron`" in text for text in world.phone.texts)


def test_a_paused_monitor_stays_silent_and_starts_afresh_when_resumed(world):
    world.manage(receipt := check_in(world), "pause")
    checked_in = check_in(world)
    assert checked_in["alarm_at"] is None
    world.wait(hours=3)
    world.manage(receipt, "resume")
    world.wait(hours=3)
    assert world.times() == ["14:06"]


@pytest.mark.parametrize(("back", "alarm"), [("10:30", "11:06"), ("11:02", "12:08"), ("15:00", "16:06")])
def test_a_check_in_that_bellpull_may_have_missed_is_excused(world, back, alarm):
    check_in(world)
    world.downtime(back)
    world.go("20:00")
    assert world.times() == [alarm]


def test_a_machine_that_sleeps_through_every_deadline_still_reports_a_dead_job(world):
    check_in(world, every="daily")
    for _ in range(2):
        world.clock.set(world.now + timedelta(hours=26))
        world.poll()
    assert world.phone.texts == []
    world.wait(hours=2)
    assert len(world.phone.texts) == 1


def test_an_agent_cannot_flood_the_owner_by_lapsing_on_purpose(world):
    world.call("owner", "season", action="enter")
    world.settings(snooze={"minutes": 300})
    for _ in range(6):
        for number in range(10):
            check_in(world, f"`[now](http://127.0.0.1/{number})", every="1m")
        world.wait(minutes=3)
    assert len(world.phone.texts) == 10
    assert "`'[now](http://127.0.0.1/0)`" in world.phone.texts[0]
    world.go("19:00")
    assert len(world.phone.texts) == 11  # The digest tells that they are still lapsed.


@pytest.mark.parametrize(
    ("every", "length"),
    [("*/5 * * * 1-5", "2 days 5 minutes"), ("* 9-16 * * 1-5", "2 days 16 hours 1 minute"), ("monthly", "31 days")],
)
def test_a_series_stands_for_the_same_gap_whenever_it_checks_in(every, length):
    friday_night = datetime(2027, 1, 29, 23, 55, 1, tzinfo=UTC)
    moments = (friday_night + timedelta(hours=hours) for hours in range(0, 7 * 24, 13))
    assert {exact_duration(_read_period(every, now)) for now in moments} == {length}


def test_a_daily_job_is_not_late_on_the_day_that_the_clocks_go_back(world):
    world.settings(timezone="America/New_York")
    world.downtime("2027-11-06T12:00")
    result = world.call("worker", "check_in", name="backup", every="daily")
    assert "2027-11-07T13:00" in result["alarm_at"]
