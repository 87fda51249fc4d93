"""Downtime, crashes, clocks and zones."""

import random
from datetime import timedelta

import pytest

from bellpull.core.loops import LoopRunner
from bellpull.scheduling.triggers import store
from tests.support.programs import wait_for
from tests.support.world import Crash, ScriptedChannel, together


def occurrences(world, receipt):
    story = world.explain(receipt)["story"]
    return [step["reason"] or step["status"] for step in story if step["status"] in ("fired", "skipped")]


def test_after_downtime_a_series_rings_once_and_each_missed_occurrence_is_recorded(world):
    receipt = world.remind("Basil", "every day at 8am")
    world.downtime(until="2027-01-17T12:00")
    assert world.phone.texts == ["Reminder (due 08:00): Basil"]
    assert occurrences(world, receipt) == ["superseded"] * 3 + ["fired"]
    assert "fired as n1, which is sent" in world.explain(receipt)["story"][-1]["sentence"]


def test_a_series_that_ended_during_downtime_still_rings_its_last(world):
    receipt = world.remind("Pill", "every day at 8am 3 times")
    world.downtime(until="2027-03-01T12:00")
    assert world.phone.texts == ["Reminder (due 2027-01-16 08:00): Pill"]
    assert world.state(receipt)[0] == "done"


def test_a_year_of_missed_minutes_is_one_ring_and_a_bounded_record(world):
    receipt = world.remind("Blink", "every minute")
    world.downtime(until="2028-01-13T10:00:30")
    assert world.phone.texts == ["Reminder: Blink"]
    assert occurrences(world, receipt) == ["superseded"] * 200 + ["too_many", "fired"]


def test_a_crash_between_firing_and_saving_the_next_time_gives_one_notice(world, monkeypatch):
    def die(*_arguments):
        raise Crash

    world.remind("Stretch", "every day at 11am")
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(store, "save_progress", die)
        world.go("11:00")
    world.restart()
    world.go("12:00")
    assert len(world.call("owner", "notices")["notices"]) == len(world.phone.arrivals) == 1


def test_a_jump_forward_is_seen_by_the_running_loops_and_a_jump_back_repeats_nothing(world):
    receipt = world.remind("Stretch", "every day at 5pm")
    morning = world.now
    runner = LoopRunner(world.stage.gateway.loops, world.database, world.clock)
    runner.start()
    try:
        world.clock.set(morning + timedelta(hours=8))
        wait_for(lambda: world.phone.arrivals)
    finally:
        runner.stop()
    world.clock.set(morning)
    world.restart()
    world.manage(receipt, "edit", when="every weekday at 5pm")
    world.go("2027-01-14T18:00")
    assert world.times(form="%d %H:%M") == ["13 18:00", "14 17:00"]


def test_a_series_comes_back_from_a_clock_that_was_a_year_ahead(world):
    world.remind("Stretch", "every day at 5pm")
    true_time = world.now
    world.downtime(until="2028-01-13T10:00")
    world.clock.set(true_time)
    world.poll()
    world.go("18:00")
    assert world.times(form="%Y %H:%M") == ["2028 10:00", "2027 17:00"]


def test_the_receipt_says_so_while_the_scheduler_is_not_advancing(world):
    made = world.remind("First", "11am")
    assert "will not ring yet" not in made["sentence"]
    runner = LoopRunner([world.stage.gateway.scheduler], world.database, world.clock)
    runner.start()
    made = world.remind("Second", "11am", rest=False)
    assert "will not ring yet" not in made["sentence"]
    runner.stop()
    made = world.remind("Third", "11am")
    assert "will not ring yet" in made["sentence"]


def test_a_series_follows_the_owner_and_a_one_off_or_named_zone_stays(world):
    for when in ("every day at 9am", "tomorrow at 9am", "every day at 9am America/New_York"):
        world.remind(when, when)
    world.settings(timezone="Europe/Berlin")
    listed = world.triggers()
    assert [(each["next"][0], each["version"]) for each in listed] == [
        ("2027-01-14T09:00:00+01:00", 1),
        ("2027-01-14T15:00:00+01:00", 1),
        ("2027-01-14T15:00:00+01:00", 1),
    ]
    world.go("2027-01-14T12:00")
    assert world.times() == ["03:00", "09:00", "09:00"]


def test_racing_schedulers_fire_each_occurrence_once(make_world):
    phone = ScriptedChannel()
    worlds = [make_world(phone) for _ in range(4)]
    for number in range(20):
        worlds[0].remind(f"Item {number}", "11am")
    for world in worlds:
        world.clock.set(world.now + timedelta(hours=1))
    together(worlds, lambda _, world: world.restart())
    assert sorted(phone.texts) == sorted(f"Reminder: Item {number}" for number in range(20))


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("zone", ["America/New_York", "Australia/Lord_Howe", "America/Santiago", "Europe/Dublin"])
def test_a_daily_series_rings_once_a_day_through_restarts_and_clock_changes(make_world, zone):
    chance, world = random.Random(zone), make_world(zone=zone, start="2027-03-01T12:00")
    for clock in ("00:30", "01:30", "02:15"):
        world.remind(clock, f"every day at {clock}")
    while world.now.month < 4 or world.now.day < 10:
        world.wait(hours=chance.uniform(0, 48))
        world.restart()
    world.go("12:00")
    days = (world.now.astimezone(world.zone).date() - world.now.replace(month=3, day=1).date()).days
    for clock in ("00:30", "01:30", "02:15"):
        dates = [day for day, text in zip(world.times(form="%F"), world.phone.texts, strict=True) if clock in text]
        assert len(dates) == len(set(dates)) == days


def test_old_occurrences_and_ended_triggers_are_deleted_and_live_ones_never(world):
    world.settings(keep_days=7)
    once, series, far = (world.remind("Text", when) for when in ("11am", "every day at 11am", "March 1"))
    world.wait(days=10)
    error = world.refused("owner", "explain", id=once["id"])
    assert error.code == "not_found"
    assert len(occurrences(world, series)) == 7
    assert world.state(far)[0] == "active"


def test_moving_east_past_an_occurrence_rings_it_at_once(world):
    daily = world.remind("Daily", "every day at 11am")
    world.remind("Monthly", "every month on the 13th at 11am")
    world.remind("Last", "every day at 11am until January 13")
    world.settings(timezone="Europe/London")
    assert world.phone.texts == [
        "Reminder (due 11:00): Daily\n\nReminder (due 11:00): Monthly\n\nReminder (due 11:00): Last"
    ]
    assert occurrences(world, daily) == ["fired"]


def test_moving_west_does_not_ring_the_days_occurrence_again(world):
    world.remind("Pill", "every day at 11am 3 times")
    world.go("11:30")
    world.settings(timezone="America/Los_Angeles")
    world.wait(days=5)
    assert world.times(form="%d %H:%M") == ["13 11:00", "14 14:00", "15 14:00"]


def test_a_one_off_is_described_by_the_new_clock_after_a_move(world):
    receipt = world.remind("Call", "tomorrow at 9am")
    world.settings(timezone="Europe/London")
    (shown,) = world.triggers()
    assert "14:00" in shown["description"]
    result = world.manage(receipt, "edit", when=shown["description"])
    assert result["trigger"]["version"] == 1


@pytest.mark.parametrize("days_back", [12, 20_000])
def test_a_clock_that_was_far_behind_for_a_moment_repeats_nothing(world, days_back):
    world.remind("Stretch", "every day at 11am")
    world.go("12:00")
    true_time = world.now
    for moment in (true_time - timedelta(days=days_back), true_time):
        world.clock.set(moment)
        world.restart()
    world.wait(days=1)
    assert world.times(form="%d %H:%M") == ["13 11:00", "14 11:00"]


def test_series_that_ended_or_were_made_under_a_clock_far_ahead_come_back(world):
    world.remind("Ending", "every day at 11am until March 3")
    true_time = world.now
    world.downtime(until="2028-01-13T10:00")
    world.remind("Made then", "every day at noon")
    world.clock.set(true_time)
    world.poll()
    world.go("13:00")
    assert world.phone.texts[1:] == ["Reminder: Ending", "Reminder: Made then"]
