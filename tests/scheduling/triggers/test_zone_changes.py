"""A change of zone neither drops an occurrence nor repeats one."""

import random
from datetime import timedelta

import pytest

from bellpull.assistant.journal.nudge import NUDGE_TEXT


@pytest.fixture
def world(make_world):
    return make_world(zone="UTC", start="2027-01-13T17:57")


def test_a_daily_reminder_that_the_move_jumps_over_rings_at_once(world):
    world.remind("Pill", "every day at 18:30")
    world.settings(timezone="Europe/Berlin")
    world.go("2027-01-14T23:00")
    assert world.times(form="%d %H:%M") == ["13 17:57", "14 17:30"]


def test_moving_there_and_back_rings_it_once(world):
    world.remind("Pill", "every day at 18:30")
    for zone in ("Europe/Berlin", "UTC", "Europe/Berlin", "UTC"):
        world.settings(timezone=zone)
    world.go("2027-01-14T23:00")
    assert world.times(form="%d %H:%M") == ["13 17:57", "14 18:30"]


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Atlantic/Azores"])
def test_times_an_hour_apart_each_ring_once_when_the_zone_moves_by_an_hour(world, zone):
    world.remind("Drops", "every day at 18:00 and 19:00")
    world.go("18:30")
    world.settings(timezone=zone)
    world.go("23:00")
    assert len(world.phone.texts) == 2


def test_a_paused_series_stays_silent(world):
    world.manage(world.remind("Pill", "every day at 18:30"), "pause")
    world.settings(timezone="Europe/Berlin")
    assert world.phone.texts == []


def test_a_job_that_the_move_jumps_over_is_run(world):
    world.call("owner", "schedule_job", prompt="Sum up", when="every day at 18:30")
    world.settings(timezone="Europe/Berlin")
    world.settings(timezone="UTC")
    world.go("23:00")
    assert len(world.turns("job")) == 1


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Asia/Karachi", "Asia/Tokyo"])
def test_a_brief_that_the_move_jumps_over_is_made_however_far_the_move(world, zone):
    world.settings(evening_brief={"enabled": True})
    for day in (14, 15):
        world.remind("Dentist", f"2027-01-{day}T12:00")
    world.settings(timezone=zone)
    world.settings(timezone="UTC")
    world.go("23:59")
    (brief,) = world.phone.texts
    assert "Dentist" in brief


@pytest.mark.parametrize("zone", ["Asia/Dubai", "Asia/Tokyo"])
def test_the_nudge_comes_once_however_far_the_move(world, zone):
    world.settings(reflection_nudge={"enabled": True})
    world.settings(timezone=zone)
    world.settings(timezone="UTC")
    world.go("23:59")
    assert [NUDGE_TEXT in text for text in world.phone.texts] == [True]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("seed", range(4))
def test_a_traveller_gets_each_ring_of_a_counted_series_once(world, seed):
    chance = random.Random(seed)
    zones = ["UTC", "Europe/Berlin", "Asia/Tokyo", "Asia/Kolkata", "America/New_York", "America/Los_Angeles"]
    world.remind("Pill", "every day at 18:30, 10 times")
    end = world.now + timedelta(days=13)
    while world.now < end:
        world.settings(timezone=chance.choice(zones))
        world.wait(minutes=chance.randrange(1, 900))
    assert len(world.phone.texts) == 10
