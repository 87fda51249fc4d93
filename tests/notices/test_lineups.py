"""Many of the owner's reminders that are due at once, and what may happen between two of them."""

from datetime import timedelta

import pytest
from sqlalchemy import event

from bellpull.core.errors import Unavailable
from bellpull.core.interfaces.channel import SENT
from bellpull.notices import ledger, lineup, outbox
from tests.support.world import DOWN, REJECTED, TIMED_OUT, Crash, ScriptedChannel

COUNT = 14
TEXTS = [f"Reminder: Item {number}" for number in range(COUNT)]
# The first, one in the middle and the last of the first lineup, and the one after it.
PLACES = [1, 4, 1 + lineup.SHORTEST, 2 + lineup.SHORTEST]


def burst(world, count=COUNT, **who):
    return [world.remind(f"Item {number}", "10:05", **who) for number in range(count)]


def during(world, place, act):
    """Run `act` while the message at this place is being sent."""
    world.phone.script = [*[SENT] * place, lambda _text: (act(), SENT)[1]]


def statuses(world):
    return [notice["status"] for notice in reversed(world.call("owner", "notices", limit=30, rest=False)["notices"])]


def open_messages(world):
    with world.database.read() as tx:
        return outbox.open_messages(tx)


def test_a_burst_leaves_in_order_and_is_claimed_ahead(world):
    burst(world)
    stages = []
    during(world, 3, lambda: stages.extend(row.stage for row in sorted(open_messages(world))))
    world.go("10:05")
    assert world.phone.texts == TEXTS
    assert stages == ["arrived", "arrived", None, *["waiting"] * (lineup.SHORTEST - 2)]
    assert statuses(world) == ["sent"] * COUNT
    assert open_messages(world) == []


def test_each_keeps_the_time_at_which_it_arrived(world):
    burst(world)
    world.phone.answer = lambda _: world.clock.set(world.now + timedelta(milliseconds=40)) or SENT
    world.go("10:05")
    notices = reversed(world.call("owner", "notices", limit=30)["notices"])
    sent = [notice["sent_at"] for notice in notices]
    arrived = [
        (each.at + timedelta(milliseconds=40)).astimezone(world.zone).isoformat() for each in world.phone.arrivals
    ]
    assert sent == arrived


@pytest.mark.parametrize("place", PLACES)
def test_a_crash_repeats_only_the_message_in_flight(world, place):
    burst(world)
    world.phone.script = [*[SENT] * place, Crash]
    with pytest.raises(Crash):
        world.go("10:05")
    world.restart()
    world.wait(seconds=20)
    assert world.phone.texts == [*TEXTS[: place + 1], *TEXTS[place:]]
    assert [index for index, arrival in enumerate(world.phone.arrivals) if arrival.repeat] == [place + 1]
    assert statuses(world) == ["sent"] * COUNT
    assert open_messages(world) == []


@pytest.mark.parametrize(("answer", "copies"), [(DOWN, 1), (TIMED_OUT, 2)])
def test_a_failure_loses_nothing_and_keeps_the_order(world, answer, copies):
    burst(world)
    world.phone.script = [*[SENT] * 4, answer]
    world.go("10:06")
    assert world.phone.texts == [*TEXTS[:4], *[TEXTS[4]] * copies, *TEXTS[5:]]
    assert statuses(world) == ["sent"] * COUNT


def test_a_rejected_one_fails_alone(world):
    burst(world)
    world.phone.answer = lambda text: REJECTED if text == TEXTS[4] else SENT
    world.go("10:05")
    assert statuses(world)[:COUNT] == ["sent"] * 4 + ["failed"] + ["sent"] * (COUNT - 5)


def test_a_long_one_is_sent_whole_before_the_next(world):
    world.phone.part_size = 20
    for text in ("A", "B", "C", "The long one, in two parts", "D"):
        world.remind(text, "10:05")
    world.go("10:05")
    assert world.phone.texts[3:] == ["Reminder: The long o", "ne, in two parts", "Reminder: D"]


def test_one_that_is_cancelled_meanwhile_is_not_sent(world):
    reminders = burst(world)
    during(world, 3, lambda: world.call("owner", "cancel_reminder", id=reminders[4]["id"], rest=False))
    world.go("10:05")
    assert world.phone.texts == TEXTS[:4] + TEXTS[5:]
    assert statuses(world) == ["sent"] * 4 + ["withdrawn"] + ["sent"] * (COUNT - 5)


def test_a_snooze_holds_the_rest_which_then_leave_together(world):
    burst(world)
    during(world, 3, lambda: world.call("owner", "notification_settings", snooze={"minutes": 30}, rest=False))
    world.go("10:05")
    assert statuses(world) == ["sent"] * 4 + ["held"] * (COUNT - 4)
    world.go("10:35")
    assert [len(arrival.message.notices) for arrival in world.phone.arrivals] == [1, 1, 1, 1, COUNT - 4]


def test_an_alarm_goes_ahead_of_the_rest(world):
    def alarm():
        with world.database.write() as tx:
            ledger.raise_alarm(tx, "Fire", world.now)

    burst(world)
    during(world, 3, alarm)
    world.go("10:05")
    assert world.phone.texts == [*TEXTS[:4], "bellpull: Fire", *TEXTS[4:]]


def test_the_next_channel_takes_the_rest_when_this_one_is_switched_off(make_world):
    world = make_world(ScriptedChannel(), ScriptedChannel("mail"))
    burst(world)
    during(world, 3, lambda: world.call("owner", "notification_settings", channels={"phone": False}, rest=False))
    world.go("10:05")
    assert world.phone.texts == TEXTS[:4]
    assert world.channels[1].texts == TEXTS[4:]


def test_a_change_by_another_process_is_seen_once_the_lineup_is_old(world, make_world):
    other, reminders = make_world(zone=None), burst(world)

    def cancel():
        other.clock.set(world.now)
        other.call("owner", "cancel_reminder", id=reminders[4]["id"], rest=False)
        world.clock.set(world.now + lineup.LIFETIME)

    during(world, 3, cancel)
    world.go("10:05")
    assert world.phone.texts == TEXTS[:4] + TEXTS[5:]


def test_sources_take_turns_and_an_agents_reminders_are_still_gathered(world):
    burst(world, 6, actor="owner:page")
    burst(world, 3, actor="owner:command line")
    burst(world, 12, actor="assistant:eve")
    world.go("10:05")
    sources = [arrival.message.notices[0].source for arrival in world.phone.arrivals]
    assert sources[:15] == ["page", "command line", "eve"] * 3 + ["page", "eve"] * 3
    assert sources.count("eve") == 10


def test_two_sources_of_the_owners_take_turns(world):
    burst(world, 9, actor="owner:page")
    burst(world, 6, actor="owner:command line")
    world.go("10:05")
    sources = [arrival.message.notices[0].source for arrival in world.phone.arrivals]
    assert sources == ["page", "command line"] * 6 + ["page"] * 3


@pytest.mark.parametrize("committed", [False, True])
def test_a_commit_that_seems_to_fail_loses_and_repeats_nothing(world, committed):
    def fail(connection):
        if committed:
            connection.connection.commit()
        raise Unavailable("The database cannot be used.", "")

    def arm():
        with world.database.write() as tx:
            connection = tx.connection
        event.listen(connection, "commit", fail, once=True)

    burst(world)
    during(world, 3, arm)
    with pytest.raises(Unavailable):
        world.go("10:05")
    for _ in range(COUNT):
        world.poll()
    assert world.phone.texts == TEXTS
    assert statuses(world) == ["sent"] * COUNT


def test_one_that_is_marked_as_done_meanwhile_is_not_sent(world):
    reminders = burst(world)
    during(world, 3, lambda: world.call("owner", "acknowledge", id=reminders[4]["id"], rest=False))
    world.go("10:05")
    assert world.phone.texts == TEXTS[:4] + TEXTS[5:]
    assert statuses(world) == ["sent"] * 4 + ["withdrawn"] + ["sent"] * (COUNT - 5)
