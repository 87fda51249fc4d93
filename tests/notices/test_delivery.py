"""One channel that fails in each of the ways that it can."""

from datetime import timedelta

import pytest

from bellpull.core.errors import Unavailable
from bellpull.core.interfaces.channel import SENT, SendResult, SendStatus
from bellpull.notices import outbox
from tests.support.world import DOWN, GONE, REJECTED, TIMED_OUT, Crash, ScriptedChannel


def seconds(world, moments):
    return [(moment - world.phone.attempts[0]).total_seconds() for moment in moments]


def test_retries_double_from_two_seconds_to_a_minute_and_never_end(world):
    world.settings(quiet_hours=None)
    world.phone.answer = DOWN
    receipt = world.notify("Report")
    world.wait(hours=3)
    assert seconds(world, world.phone.attempts[:9]) == [0, 2, 6, 14, 30, 62, 122, 182, 242]
    assert world.state(receipt) == ("queued", "channel_failing")
    assert world.call("owner", "list_channels")["channels"][0]["problem"] == "it is down"
    world.phone.answer = SENT
    world.wait(minutes=1)
    assert [(arrival.text, arrival.repeat) for arrival in world.phone.arrivals] == [("worker: Report", False)]
    assert [step["status"] for step in world.explain(receipt)["story"]] == ["queued", "queued", "sent"]


def test_an_outage_ends_in_one_digest_and_uses_up_no_cap(world):
    world.phone.answer = DOWN
    receipts = [world.notify(f"Fire {n}", priority="urgent") for n in range(5)]
    receipts += [world.notify(f"Step {n}", session="s") for n in range(8)]
    assert {receipt["status"] for receipt in receipts} == {"queued"}
    assert "failing" in receipts[-1]["sentence"]
    world.phone.answer = SENT
    world.wait(minutes=1)
    assert [len(arrival.message.notices) for arrival in world.phone.arrivals] == [13]


def test_what_a_burst_held_back_joins_the_digest_if_the_burst_never_left(world):
    world.phone.script = [DOWN]
    for number in range(9):
        world.notify(f"Step {number}", rest=False)
    world.wait(seconds=2)
    assert [len(arrival.message.notices) for arrival in world.phone.arrivals] == [9]


def test_a_topic_replaces_what_an_outage_is_keeping(world):
    world.phone.answer = DOWN
    world.notify("Build is red", topic="build")
    world.notify("Build is green", topic="build")
    world.phone.answer = SENT
    world.wait(minutes=1)
    assert world.phone.texts == ["worker: Build is green"]


def test_what_was_queued_before_long_downtime_arrives_as_a_digest(world):
    for text in ("One", "Two"):
        world.notify(text, rest=False)
    world.stage.stop()
    world.go("12:00")
    world.restart()
    assert world.phone.texts == ["- worker: One\n- worker: Two"]


def test_a_rejected_message_fails_visibly_and_holds_up_no_other(world):
    world.settings(max_per_hour=1)
    world.phone.answer = lambda text: REJECTED if "bad" in text else SENT
    bad, good = world.notify("bad", rest=False), world.notify("good")
    assert world.state(bad) == ("failed", "rejected")
    assert world.state(good) == ("sent", None)
    assert "it refused the message" in str(world.explain(bad)["story"])


def test_a_rate_limit_is_obeyed_across_a_restart(world):
    world.phone.script = [SendResult(SendStatus.RATE_LIMITED, "too many requests", timedelta(seconds=40))]
    world.notify("First")
    world.wait(seconds=5)
    world.restart()
    world.notify("Second", priority="urgent")
    result = world.call("owner", "test_channels")
    assert not result["ok"]
    world.wait(minutes=5)
    assert seconds(world, world.phone.attempts) == [0, 40]
    assert len(world.phone.arrivals[0].message.notices) == 2


def test_a_crash_after_the_platform_accepted_brings_one_marked_resend(world):
    world.phone.script = [Crash]
    with pytest.raises(Crash):
        world.notify("Report")
    world.restart()
    later = world.notify("Later")
    world.wait(minutes=5)
    first, second, third = world.phone.arrivals
    assert second.message == first.message
    assert first.repeat is False
    assert second.repeat is True
    assert third.message.notices[0].id == later["id"]
    assert third.repeat is False


def test_what_may_have_left_stays_frozen_through_later_failures(world):
    world.phone.script = [TIMED_OUT, DOWN, DOWN]
    world.notify("First", topic="t")
    world.notify("Second", topic="t")
    world.wait(minutes=5)
    assert [(arrival.text, arrival.repeat) for arrival in world.phone.arrivals] == [
        ("worker: First", False),
        ("worker: First", True),
        ("worker: Second", False),
    ]


def test_a_resend_waits_out_quiet_hours(world):
    world.go("22:59:59")
    world.phone.script = [TIMED_OUT]
    receipt = world.notify("Report")
    world.go("03:00")
    assert world.state(receipt) == ("held", "quiet_hours")
    world.notify("Fire", priority="urgent")
    world.go("09:00")
    assert world.times() == ["22:59", "03:00", "08:00"]


def test_a_frozen_message_that_expires_is_not_resent_and_stops_counting(world):
    world.settings(max_per_hour=1)
    world.phone.script = [TIMED_OUT]
    receipt = world.notify("Sale", expires_at="1s")
    world.go("11:00")
    assert world.state(receipt) == ("expired", "expired")
    assert "may have arrived" in world.explain(receipt)["story"][-1]["sentence"]
    later = world.notify("Next")
    assert later["status"] == "queued"
    assert world.phone.texts == ["worker: Sale", "worker: Next"]


def test_a_long_message_resumes_at_the_part_that_was_in_doubt(make_world):
    world = make_world(ScriptedChannel(part_size=8))
    world.phone.script = [SENT, DOWN, SENT, Crash]
    receipt = world.notify("aaaaaaaabbbbbbbbcccccccc")
    with pytest.raises(Crash):
        world.wait(seconds=2)
    world.restart()
    world.wait(seconds=15)
    assert [(arrival.text[0], arrival.repeat) for arrival in world.phone.arrivals] == [
        ("w", False),
        ("a", False),
        ("b", False),
        ("b", True),
        ("c", False),
    ]
    assert world.state(receipt) == ("sent", None)


def test_an_outcome_that_cannot_be_recorded_at_first_is_not_sent_again(world, monkeypatch):
    def full(*_arguments, **_options):
        raise Unavailable("The disk is full.", "")

    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(outbox, "record", full)
        world.notify("Report")
    world.notify("Later")
    assert world.phone.texts == ["worker: Report", "worker: Later"]


def test_a_channel_that_raises_leaks_nothing_and_is_tried_again(world):
    def explode(_text):
        raise RuntimeError("https://secret.example/hunter2")

    world.phone.script = [explode]
    receipt = world.notify("Report")
    world.wait(seconds=2)
    assert world.state(receipt) == ("sent", None)
    assert "hunter2" not in str(world.explain(receipt))


def test_a_message_that_cannot_be_rendered_fails_alone(world, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(world.phone, "split", lambda _message: 1 / 0)
        poison = world.notify("Poison")
    world.notify("Fine")
    assert world.state(poison) == ("failed", "rejected")
    assert world.phone.texts == ["worker: Fine"]


def test_a_lone_channel_that_is_gone_loses_nothing_and_a_passing_test_revives_it(world):
    world.phone.answer = GONE
    world.notify("Report")
    world.wait(minutes=10, seconds=1)
    world.phone.answer = SENT
    result = world.call("owner", "test_channels")
    assert result == {
        "ok": True,
        "channels": [{"name": "phone", "ok": True, "problem": None, "reason": None, "two_way": False}],
    }
    assert world.phone.texts[1:] == ["worker: Report"]
    assert world.terminal.texts == []


def test_an_outage_is_in_the_story_of_a_notice_that_was_never_tried_and_is_later_forgotten(world):
    world.phone.script = [SendResult(SendStatus.RATE_LIMITED, "too many requests", timedelta(minutes=30))]
    world.notify("First", expires_at="10m")
    waiting = world.explain(world.notify("Second", expires_at="10m"))
    assert waiting["reason"] == "channel_failing"
    assert "too many requests" in waiting["story"][0]["sentence"]
    world.wait(days=3)
    assert world.call("owner", "list_channels")["channels"][0]["problem"] is None
    receipt = world.notify("Third")
    assert receipt["reason"] is None


def test_a_burst_that_joins_a_digest_holds_nothing_back(world):
    world.settings(snooze={"minutes": 5})
    world.notify("Held")
    world.settings(snooze=None, rest=False)
    for number in range(7):
        world.notify(f"Step {number}", rest=False)
    world.wait(seconds=1)
    assert [len(arrival.message.notices) for arrival in world.phone.arrivals] == [7, 1]


def test_a_hold_behind_a_frozen_message_is_one_line_of_its_story(world):
    world.settings(max_per_hour=1)
    world.phone.answer = TIMED_OUT
    world.notify("First")
    second = world.notify("Second")
    world.wait(hours=2)
    assert len(world.explain(second)["story"]) == 1
