"""Quiet hours on a channel whose service has no silent messages."""

from datetime import timedelta

import pytest

from bellpull.notices.models import NoticeClass
from tests.support.world import DOWN, REJECTED, TIMED_OUT, ScriptedChannel


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


@pytest.fixture
def loud():
    channel = ScriptedChannel("loud")
    channel.always_rings = True
    return channel


def ask(world):
    return world.call("worker", "ask_user", question="Deploy?")


def alarm(world):
    return world.accept(NoticeClass.ALARM, "The disk is full")


def brief(world, **fields):
    return world.accept(NoticeClass.NORMAL, "Your day", passes_quiet=True, **fields)


@pytest.mark.parametrize("send", [ask, alarm, brief])
def test_what_would_be_silent_waits_for_the_morning(make_world, loud, send):
    world = make_world(loud)
    world.go("02:00")
    send(world)
    assert world.state({"id": "n1"}) == ("held", "quiet_hours")
    world.go("09:00")
    assert world.times() == ["08:00"]


def test_what_may_ring_at_night_or_would_never_come_is_sent(make_world, loud):
    world = make_world(loud)
    world.go("02:00")
    world.notify("Fire", priority="urgent")
    brief(world, expires_at=world.now + timedelta(hours=1))
    assert world.times() == ["02:00", "02:00"]


def test_a_channel_that_can_be_silent_takes_it_only_at_night(make_world, loud):
    world = make_world(loud, quiet := ScriptedChannel("quiet"))
    ask(world)
    world.go("02:00")
    alarm(world)
    assert world.times(loud) == ["10:00"]
    assert [each.message.silent for each in quiet.arrivals] == [True]


def test_it_is_no_fallback_at_night(make_world, loud):
    world = make_world(ScriptedChannel(), loud)
    world.go("02:00")
    world.phone.answer = DOWN
    ask(world)
    world.go("08:05")
    assert set(world.times(loud)) == {"08:00"}
    assert any("Deploy?" in text for text in loud.texts)
    assert len(world.explain({"id": "n1"})["story"]) < 10


@pytest.mark.parametrize("loud_is_first", [False, True])
def test_what_the_silent_channel_rejects_waits_for_the_morning(make_world, loud, loud_is_first):
    quiet = ScriptedChannel("quiet")
    world = make_world(loud, quiet) if loud_is_first else make_world(quiet, loud)
    world.go("02:00")
    quiet.script = [REJECTED]
    ask(world)
    world.go("09:00")
    assert world.times(loud) == ["08:00"]


def test_what_one_silent_channel_rejects_goes_to_the_next_silent_one(make_world, loud):
    world = make_world(ScriptedChannel(), loud, quiet := ScriptedChannel("quiet"))
    world.go("02:00")
    world.phone.script = [REJECTED]
    ask(world)
    world.go("09:00")
    assert world.times(loud) == []
    assert world.times(quiet) == ["02:00"]


def test_a_repeat_moves_to_a_silent_channel_once_night_has_come(make_world, loud):
    world = make_world(loud, quiet := ScriptedChannel("quiet"))
    world.go("22:59:59")
    loud.script = [TIMED_OUT]
    ask(world)
    world.wait(minutes=10)
    assert world.times(loud) == ["22:59"]
    assert "Deploy?" in quiet.texts[0]


def test_escalation_to_it_waits_for_the_morning(make_world, loud):
    world = make_world(ScriptedChannel(), loud)
    world.settings(escalate_minutes=60)
    world.go("02:00")
    ask(world)
    world.go("09:00")
    assert world.times(loud) == ["08:00"]


def test_news_that_a_reply_was_not_picked_up_is_silent_at_night(world):
    notice = world.notify("Tests failed")
    world.go("22:59")
    world.call("owner", "reply", id=notice["id"], text="Again")
    world.wait(minutes=2)
    assert "has not picked up" in world.phone.texts[-1]
    assert world.phone.arrivals[-1].message.silent
