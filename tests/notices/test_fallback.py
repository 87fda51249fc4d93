"""Several channels in order of preference."""

from datetime import timedelta

import pytest

from bellpull.core.interfaces.channel import SENT, SendResult, SendStatus
from tests.support.world import DOWN, GONE, REJECTED, TIMED_OUT, ScriptedChannel


@pytest.fixture
def mail():
    return ScriptedChannel("mail")


@pytest.fixture
def toast():
    return ScriptedChannel("toast", local=True)


def test_after_two_minutes_the_next_channel_takes_over_with_one_alarm(make_world, mail):
    world = make_world(ScriptedChannel(), mail)
    world.phone.answer = DOWN
    world.notify("First")
    world.go("10:30")
    world.restart()
    world.notify("Second")
    assert world.times(mail, "%H:%M:%S") == ["10:02:00", "10:02:00", "10:30:00"]
    assert "`phone` is broken: it is down" in mail.texts[0]
    assert mail.texts[1:] == ["worker: First", "worker: Second"]


def test_the_preferred_channel_is_used_again_and_its_next_failure_is_a_new_alarm(make_world, mail):
    world = make_world(ScriptedChannel(), mail)
    for answer, text in ((GONE, "First"), (SENT, "Second"), (GONE, "Third")):
        world.phone.answer = answer
        world.notify(text)
        world.wait(minutes=5)
    assert world.phone.texts == ["worker: Second"]
    assert world.times(mail) == ["10:00", "10:00", "10:10", "10:10"]


def test_two_short_failures_hours_apart_are_no_outage(make_world, mail):
    world = make_world(ScriptedChannel(), mail)
    world.phone.script = [DOWN]
    world.notify("Soon stale", expires_at="1s")
    world.go("15:00")
    world.phone.script = [DOWN]
    world.notify("Report")
    world.wait(minutes=5)
    assert world.phone.texts == ["worker: Report"]
    assert mail.texts == []


def test_a_long_rate_limit_falls_back_and_a_short_one_does_not(make_world, mail):
    world = make_world(ScriptedChannel(), mail)
    for wait in (40, 3600):
        world.phone.script = [SendResult(SendStatus.RATE_LIMITED, "too many requests", timedelta(seconds=wait))]
        world.notify(f"Wait {wait}")
        world.wait(minutes=10)
    assert world.phone.texts == ["worker: Wait 40"]
    assert mail.texts[1:] == ["worker: Wait 3600"]


def test_a_rejected_message_tries_each_channel_once_with_no_alarm(make_world, mail):
    world = make_world(ScriptedChannel(), mail)
    world.phone.script, mail.script = [REJECTED, REJECTED], [SENT, REJECTED]
    receipts = [world.notify(text) for text in ("Odd", "Bad", "Plain")]
    assert [world.state(receipt)[0] for receipt in receipts] == ["sent", "failed", "sent"]
    assert world.phone.texts == ["worker: Plain"]
    assert mail.texts == ["worker: Odd"]


def test_a_message_in_doubt_moves_on_with_its_id_and_says_so(make_world, mail):
    world = make_world(ScriptedChannel(), mail)
    world.phone.answer = TIMED_OUT
    world.notify("Report")
    world.wait(minutes=10)
    (moved,) = (arrival for arrival in mail.arrivals if "Report" in arrival.text)
    assert moved.message.id == world.phone.arrivals[0].message.id
    assert moved.repeat is True


def test_an_alarm_that_could_not_leave_is_withdrawn_on_recovery(make_world, mail):
    world = make_world(ScriptedChannel(), mail)
    world.phone.answer = mail.answer = DOWN
    world.notify("Report")
    world.wait(minutes=10)
    world.phone.answer = SENT
    world.wait(minutes=2)
    mail.answer = SENT
    world.wait(minutes=10)
    assert world.phone.texts == ["worker: Report"]
    assert mail.texts == []
    assert [n["status"] for n in world.call("owner", "notices", kinds=["alarm"])["notices"]] == ["withdrawn"]


def test_a_local_fallback_shows_a_notice_once_while_it_goes_on_waiting(make_world, toast):
    world = make_world(ScriptedChannel(), toast)
    world.phone.answer = DOWN
    receipt = world.notify("Report")
    world.go("12:00")
    assert toast.texts[1:] == ["worker: Report"]
    assert world.state(receipt) == ("queued", "channel_failing")
    world.phone.answer = SENT
    world.wait(minutes=1)
    assert world.phone.texts == ["worker: Report"]
    assert "Shown on toast." in str(world.explain(receipt)["story"])


def test_a_local_fallback_keeps_to_the_cap_without_using_it_up(make_world, toast):
    world = make_world(ScriptedChannel(), toast)
    world.settings(max_per_hour=2)
    world.phone.answer = GONE
    for number in range(5):
        world.notify(f"Step {number}")
    world.go("11:01")
    assert world.times(toast) == ["10:00", "10:00", "10:00", "11:00"]  # The first is the alarm.
    world.phone.answer = SENT
    world.wait(minutes=1)
    assert [len(arrival.message.notices) for arrival in world.phone.arrivals] == [5]


def test_a_local_fallback_does_not_stand_in_the_way_of_a_later_channel(make_world, toast, mail):
    world = make_world(ScriptedChannel(), toast, mail)
    world.phone.answer = GONE
    world.notify("Report")
    assert mail.texts[1:] == ["worker: Report"]


def test_a_local_channel_that_is_preferred_delivers(make_world, toast, mail):
    world = make_world(toast, mail)
    receipt = world.notify("Report")
    assert world.state(receipt) == ("sent", None)
    assert toast.texts == ["worker: Report"]
    assert mail.texts == []


def test_switching_channels_off_ends_at_the_terminal_and_the_receipt_says_so(make_world, mail):
    world = make_world(ScriptedChannel(), mail)
    world.phone.answer = DOWN
    world.notify("First")
    result = world.settings(channels={"Phone": False})
    assert result["channels"] == {"phone": False, "mail": True}
    assert mail.texts == ["worker: First"]
    world.settings(channels={"mail": False})
    receipt = world.notify("Second")
    assert "No channel is on" in receipt["sentence"]
    assert world.terminal.texts == ["worker: Second"]


def test_a_notice_fails_when_the_last_channel_that_could_take_it_is_switched_off(make_world, mail):
    world = make_world(ScriptedChannel(), mail)
    world.phone.answer, mail.answer = REJECTED, DOWN
    receipt = world.notify("Odd")
    world.settings(channels={"mail": False})
    assert world.state(receipt) == ("failed", "rejected")


def test_a_message_begun_on_the_fallback_is_finished_there_after_the_first_recovers(make_world):
    mail = ScriptedChannel("mail", part_size=1000)
    world = make_world(ScriptedChannel(), mail)
    world.phone.script = [GONE]
    world.notify("First")
    world.wait(seconds=59)
    mail.script = [SENT, DOWN]
    receipt = world.notify("x" * 1500)
    world.wait(minutes=1)
    assert "".join(mail.texts[2:]) == "worker: " + "x" * 1500
    assert world.state(receipt) == ("sent", None)


def test_an_alarm_waits_for_a_channel_that_can_carry_it(make_world, mail):
    world = make_world(ScriptedChannel(), mail)
    world.phone.answer, mail.script = GONE, [DOWN]
    world.notify("Report")
    world.settings(channels={"mail": False})
    world.settings(channels={"mail": True})
    world.wait(minutes=1)
    assert "`phone` is broken" in mail.texts[0]


def test_a_broken_fallback_is_reported_through_the_first_channel(make_world, mail):
    world = make_world(ScriptedChannel(), mail)
    world.phone.script, mail.answer = [REJECTED], GONE
    world.notify("Odd")
    world.wait(hours=1)
    assert ["`mail` is broken" in text for text in world.phone.texts] == [True]


def test_a_receipt_tells_of_no_outage_while_the_fallback_works(make_world, mail):
    world = make_world(ScriptedChannel(), mail)
    world.phone.answer = GONE
    world.notify("First")
    world.wait(minutes=5)
    receipt = world.notify("Second")
    assert receipt["reason"] is None
