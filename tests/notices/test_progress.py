"""Progress in place, and the shares of a daily quota."""

from contextlib import nullcontext
from dataclasses import replace
from datetime import timedelta

import pytest

from bellpull.core.interfaces.channel import SENT, SendResult, SendStatus
from tests.support.world import DOWN, GONE, REJECTED, Arrival, Crash, ScriptedChannel

sqlite_only = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


class EditingChannel(ScriptedChannel):
    """`shown` is each message's present text, by its receipt."""

    can_update = True

    def __init__(self, name="phone", *, daily_quota=None, **options):
        super().__init__(name, **options)
        self.daily_quota = daily_quota
        self.shown, self.edits, self.edit_script = {}, [], []

    def send(self, part, *, repeat, now):
        result = super().send(part, repeat=repeat, now=now)
        if result.ok:
            self.shown[receipt := f"1:{len(self.shown)}"] = part[1]
            return replace(result, receipt=receipt)
        return result

    def update(self, receipt, part, now):
        result = self.edit_script.pop(0) if self.edit_script else SENT
        if result is Crash:
            raise Crash
        if result.ok:
            self.shown[receipt] = part[1]
            self.edits.append(Arrival(now, *part, repeat=False))
        return result


@pytest.fixture
def world(make_world):
    return make_world(EditingChannel())


def progress(world, text, topic="build", **arguments):
    return world.notify(text, topic=topic, update=True, **arguments)


def shown(world):
    return list(world.phone.shown.values())


def test_the_first_is_a_message_and_the_next_silently_edits_it(world):
    progress(world, "At 10%")
    second = progress(world, "At 50%")
    assert shown(world) == ["worker: At 50%"]
    (edit,) = world.phone.edits
    assert edit.message.silent
    assert edit.message.id == world.phone.arrivals[0].message.id
    assert "edits the message of n1" in second["sentence"]
    assert "edits the message of n1" in world.explain(second)["story"][1]["sentence"]
    assert world.state(second) == ("sent", None)


def test_a_burst_keeps_to_the_limits_and_the_latest_text_follows(world):
    receipts = []
    for step in range(120):
        receipts.append(progress(world, f"Step {step}"))
        world.wait(seconds=10)
    assert world.state(receipts[-1]) == ("held", "edit_limit")
    assert world.state(receipts[-2]) == ("withdrawn", "superseded")
    world.downtime(until="11:30")
    times = [edit.at for edit in world.phone.edits]
    assert shown(world) == ["worker: Step 119"]
    assert len(times) == 21
    assert all(later - earlier >= timedelta(minutes=1) for earlier, later in zip(times, times[2:], strict=False))
    assert times[20] - times[0] >= timedelta(hours=1)


@sqlite_only
def test_a_busy_source_does_not_crowd_out_anothers_edits(world):
    for source in ("busy", "calm"):
        progress(world, "Start", actor=f"worker:{source}")
    for topic in "abc":
        world.notify("Start", topic=topic, actor="worker:busy")
    for topic in ("build", "build", "a", "b", "c"):
        progress(world, f"Busy {world.now}", topic, actor="worker:busy")
        world.wait(seconds=1)
    progress(world, "Half", actor="worker:calm")
    world.wait(seconds=56)
    assert world.phone.edits[2].text == "calm: Half"


@sqlite_only
def test_edits_are_outside_the_caps_and_pass_quiet_hours(world):
    world.settings(max_per_hour=2)
    world.go("22:58")
    progress(world, "Start", session="job")
    progress(world, "Half", session="job")
    other = world.notify("Other news")
    world.go("23:10")
    progress(world, "End", session="job")
    assert other["status"] == "queued"
    assert shown(world) == ["worker: End", "worker: Other news"]


@sqlite_only
def test_an_edit_that_comes_before_its_message_has_left_waits_for_it(world):
    progress(world, "At 10%", rest=False)
    progress(world, "At 20%", rest=False)
    progress(world, "At 30%")
    assert world.phone.texts == ["worker: At 10%"]
    assert [edit.text for edit in world.phone.edits] == ["worker: At 30%"]


@sqlite_only
def test_an_edit_does_not_silence_a_notice_that_is_held(world):
    progress(world, "Start")
    world.settings(snooze={"minutes": 30})
    world.notify("Failed", topic="build")
    progress(world, "Failed, 3 tests")
    world.wait(minutes=31)
    assert shown(world) == ["worker: Start", "worker: Failed, 3 tests"]


@sqlite_only
def test_a_waiting_edit_never_overwrites_the_final_notice(world):
    for text in ("At 10%", "At 20%", "At 30%", "At 40%"):
        progress(world, text)
    world.notify("Done", topic="build")
    world.wait(minutes=5)
    assert shown(world) == ["worker: At 30%", "worker: Done"]


@sqlite_only
def test_a_source_edits_only_its_own_message(world):
    progress(world, "Mine")
    progress(world, "Theirs", actor="worker:other")
    assert shown(world) == ["worker: Mine", "other: Theirs"]


@sqlite_only
def test_a_digest_and_yesterdays_message_are_not_edited(world):
    world.settings(snooze={"minutes": 5})
    progress(world, "Start")
    world.notify("Other news")
    world.wait(minutes=6)
    progress(world, "Half")
    world.wait(days=1)
    progress(world, "Start again")
    assert shown(world)[1:] == ["worker: Half", "worker: Start again"]
    assert world.phone.edits == []


@sqlite_only
def test_an_urgent_update_rings(world):
    progress(world, "Start")
    progress(world, "Disk full", priority="urgent")
    assert world.phone.arrivals[1].message.urgent


@sqlite_only
def test_a_retry_is_no_edit(world):
    first, again = progress(world, "Start"), progress(world, "Start")
    assert again["id"] == first["id"]


@sqlite_only
def test_an_update_needs_a_topic(world):
    refusal = world.refused("worker", "notify_user", text="At 10%", update=True)
    assert "`topic`" in refusal.message


@sqlite_only
def test_a_muted_source_edits_nothing(world):
    progress(world, "Start")
    world.call("owner", "set_rule", source="worker", attention="muted")
    receipt = progress(world, "Half")
    assert receipt["status"] == "suppressed"


@sqlite_only
def test_where_a_channel_cannot_edit_it_is_a_low_notice(make_world):
    world = make_world()
    world.notify("Start", topic="build")
    receipts = [progress(world, text) for text in ("At 10%", "At 90%")]
    assert receipts[1]["reason"] == "digest_slot"
    world.go("18:00")
    assert world.phone.texts == ["worker: Start", "worker: At 90%"]


@sqlite_only
@pytest.mark.parametrize("answer", [REJECTED, GONE, DOWN, SendResult(SendStatus.TEMPORARY, "HTTP 500")], ids=str)
def test_an_edit_that_keeps_failing_comes_with_the_next_digest(world, answer):
    progress(world, "Start")
    world.phone.edit_script = [answer] * 50
    progress(world, "End")
    world.go("18:01")
    assert shown(world) == ["worker: Start", "worker: End"]
    assert world.times()[1] == "18:00"


@sqlite_only
def test_an_edit_that_is_too_long_for_one_message_loses_nothing_and_does_not_ring(make_world):
    world = make_world(EditingChannel(part_size=20))
    progress(world, "Start")
    for text in ("A rather long report on it", "A second long report on it"):
        progress(world, text)
    world.go("18:00")
    assert "".join(shown(world)[1:]) == "worker: A second long report on it"
    assert world.times()[1] == "18:00"


@sqlite_only
@pytest.mark.parametrize("fault", [Crash, DOWN], ids=["crash", "outage"])
def test_an_interrupted_edit_is_made_again(world, fault):
    progress(world, "Start")
    world.phone.edit_script = [fault]
    with pytest.raises(Crash) if fault is Crash else nullcontext():
        progress(world, "End")
    world.downtime(until="10:01")
    assert shown(world) == ["worker: End"]


@sqlite_only
def test_replay_counts_no_edit_as_an_interruption(world):
    for text in ("At 10%", "At 20%", "At 30%"):
        progress(world, text)
    replayed = world.call("owner", "replay", days=1)
    assert replayed["would_be"]["interruptions"] == 1


def test_edits_stop_at_half_of_a_daily_quota_and_news_at_four_fifths(make_world):
    world = make_world(EditingChannel(daily_quota=10))
    world.settings(max_per_hour=None)
    for step in range(6):
        last_edit = progress(world, f"Step {step}")
        world.wait(minutes=1)
    news = [world.notify(f"News {number}") for number in range(4)]
    world.notify("Fire", priority="urgent")
    world.call("worker", "ask_user", question="Deploy?")
    world.remind("Tea", "in 1 minute")
    world.downtime(until="10:10")
    assert "phone has used 11 of today's 10 messages" in str(world.call("owner", "self_vitals"))
    assert len(world.phone.edits) == 4
    assert last_edit["reason"] == "digest_slot"
    assert [each["reason"] for each in news] == [None, None, None, "daily_quota"]
    assert len(world.phone.texts) == 1 + 3 + 3
    world.go("19:01")  # Past midnight in UTC.
    assert world.times()[7:] == ["19:00"]
    assert "Step 5" in world.phone.texts[-1]
    assert "News 3" in world.phone.texts[-1]


@sqlite_only
def test_news_past_its_share_of_a_quota_takes_the_next_channel_even_in_a_burst(make_world):
    world = make_world(EditingChannel(daily_quota=2), mail := ScriptedChannel("mail"))
    for text in ("One", "Two", "Three"):
        world.notify(text, rest=False)
    world.poll()
    world.notify("Fire", priority="urgent")
    assert world.phone.texts == ["worker: One", "worker: Two", "worker: Fire"]
    assert mail.texts == ["worker: Three"]


@sqlite_only
def test_news_that_a_quota_holds_leaves_when_the_owner_switches_on_another_channel(make_world):
    world = make_world(EditingChannel(daily_quota=1), mail := ScriptedChannel("mail"))
    world.settings(channels={"mail": False})
    world.notify("One")
    held = world.notify("Two")
    world.settings(channels={"mail": True})
    assert held["reason"] == "daily_quota"
    assert mail.texts == ["worker: Two"]


@sqlite_only
def test_a_rules_channel_decides_whether_a_source_can_edit_and_which_quota_it_uses(make_world):
    world = make_world(ScriptedChannel(), chat := EditingChannel("chat", daily_quota=5))
    world.call("owner", "set_rule", source="worker", channel="chat")
    for text in ("At 10%", "At 20%"):
        progress(world, text)
    for text in ("One", "Two", "Three"):
        world.notify(text)
    world.notify("Elsewhere", actor="worker:other")
    assert chat.shown["1:0"] == "worker: At 20%"
    assert world.phone.texts == ["worker: Three", "other: Elsewhere"]
