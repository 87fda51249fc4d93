"""Reminders that an agent sets too fast leave together."""

from bellpull.core.interfaces.channel import SENT
from tests.support.world import TIMED_OUT

AGENT = "assistant:helper"


def set_many(world, count, when="in 5 minutes", actor=AGENT, padding=""):
    for number in range(count):
        world.remind(f"Chore <{number}>{padding}", when, actor=actor, rest=False)
    world.stage.rest()


def rings(world):
    return [arrival for arrival in world.phone.arrivals if arrival.message.notices[0].kind == "reminder"]


def alarms(world):
    return [arrival.text for arrival in world.phone.arrivals if arrival.message.notices[0].kind == "alarm"]


def minutes(world, arrivals):
    return [arrival.at.astimezone(world.zone).strftime("%H:%M") for arrival in arrivals]


def test_five_hundred_reminders_make_eleven_messages_and_one_alarm(world):
    set_many(world, 500)
    world.wait(hours=1)
    said = " ".join(world.phone.texts)
    assert minutes(world, rings(world)) == ["10:05"] * 10 + ["10:06"]
    assert [ring.message.silent for ring in rings(world)] == [False] * 10 + [True]
    assert {said.count(f"Chore <{number}>") for number in range(500)} == {1}
    assert len(alarms(world)) == 1
    assert "helper" in alarms(world)[0]


def test_the_gap_doubles_up_to_fifteen_minutes(world):
    set_many(world, 12, "every minute")
    world.go("11:05")
    assert minutes(world, rings(world)[10:]) == ["10:02", "10:04", "10:08", "10:16", "10:31", "10:46", "11:01"]
    assert all(ring.message.silent for ring in rings(world)[10:])
    assert len(alarms(world)) == 1


def test_one_a_minute_is_no_flood(world):
    set_many(world, 1, "every minute")
    world.wait(minutes=30)
    assert [ring.message.silent for ring in rings(world)] == [False] * 30


def test_a_reminder_after_the_flood_rings_on_time(world):
    set_many(world, 30)
    world.remind("Later", "10:20", actor=AGENT)
    world.wait(hours=1)
    assert minutes(world, rings(world))[-1] == "10:20"
    assert not rings(world)[-1].message.silent


def test_an_ordinary_series_does_not_keep_a_flood_going(world):
    set_many(world, 30)
    world.remind("Drink water", "every 2 minutes", actor=AGENT)
    world.wait(hours=1)
    assert minutes(world, rings(world))[-2:] == ["10:58", "11:00"]
    assert not rings(world)[-1].message.silent


def test_the_owners_own_reminders_are_never_gathered(world):
    set_many(world, 15, actor="owner:laptop")
    world.wait(minutes=5)
    assert [ring.message.silent for ring in rings(world)] == [False] * 15


def test_anothers_reminder_rings_alone_and_on_time_during_a_flood(world):
    set_many(world, 40, "every minute")
    world.remind("Take the pills", "10:04", actor="assistant:nurse")
    world.go("10:10")
    (ring,) = [each for each in rings(world) if "pills" in each.text]
    assert minutes(world, [ring]) == ["10:04"]
    assert len(ring.message.notices) == 1
    assert not ring.message.silent


def test_a_batch_of_many_messages_lets_anothers_notice_go_first(world):
    set_many(world, 16, padding="x" * 9000)
    world.go("10:05")
    world.clock.set(world.now.replace(minute=6))
    world.notify("Fire", priority="urgent")
    assert world.phone.texts[11] == "worker: Fire"
    assert len(rings(world)) == 16


def test_a_flood_survives_a_restart_and_replays_as_it_was(world):
    set_many(world, 12, "every minute")
    world.go("10:05")
    world.restart()
    world.go("10:20")
    result = world.call("owner", "replay")
    assert minutes(world, rings(world))[-2:] == ["10:08", "10:16"]
    assert len(alarms(world)) == 1
    assert result["would_be"] == result["was"]


def test_a_ring_that_stays_in_doubt_counts_toward_a_flood(world):
    world.phone.answer = lambda text: TIMED_OUT if "Item 0" in text else SENT
    for number in range(14):
        world.remind(f"Item {number}", "in 1 minute", actor="assistant")
    world.wait(minutes=5)
    ringing = [each.message for each in world.phone.arrivals if not each.message.silent]
    rung = {notice.id for message in ringing for notice in message.notices if notice.kind == "reminder"}
    assert len(rung) == 10
    assert all(any(f"Item {number}" in text for text in world.phone.texts) for number in range(14))
