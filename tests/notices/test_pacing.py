"""Caps, merging, repeats, topics, expiry and digests, seen from the owner's phone."""

from datetime import timedelta

from bellpull.notices.models import NoticeClass


def test_a_lone_notice_leaves_as_itself_under_its_source(world):
    receipt = world.notify("Build is **green**", title="CI\nresult", kind="done", actor="worker:ci")
    assert world.phone.arrivals[0].message.to_json() | {"id": None} == {
        "id": None,
        "title": "CI result",
        "text": "ci: Build is **green**",
        "silent": False,
        "notices": [{"id": receipt["id"], "kind": "done", "source": "ci"}],
    }


def test_the_source_does_not_break_a_text_that_opens_with_a_block(world):
    world.notify("```\nlog", actor="worker:my_bot_")
    assert world.phone.texts == ["my_bot\\_:\n\n```\nlog"]


def test_a_burst_gets_true_receipts_before_anything_has_left(world):
    receipts = [world.notify(f"Step {n}", rest=False) for n in range(8)]
    assert [receipt["reason"] for receipt in receipts] == [None] * 6 + ["hourly_cap"] * 2
    world.go("12:00")
    assert world.times() == ["10:00"] * 6 + ["11:00"]


def test_a_burst_from_one_session_is_merged_before_anything_has_left(world):
    receipts = [world.notify(f"Step {n}", session="s", rest=False) for n in range(3)]
    assert [receipt["reason"] for receipt in receipts] == [None, "merge_window", "merge_window"]
    world.go("11:00")
    assert world.times() == ["10:00", "10:10"]


def test_the_merge_window_is_per_source_and_only_for_normal_notices(world):
    world.notify("Alarming", session="s", priority="urgent")
    receipt = world.notify("First", session="s")
    assert receipt["status"] == "queued"
    receipt = world.notify("Same name", session="s", actor="worker:other")
    assert receipt["status"] == "queued"
    receipt = world.notify("Fire", session="s", priority="urgent")
    assert receipt["status"] == "queued"
    receipt = world.notify("Second", session="s")
    assert receipt["reason"] == "merge_window"
    world.settings(merge_minutes=0)
    assert world.phone.texts[-1] == "worker: Second"


def test_urgent_beyond_its_cap_is_normal_for_good(world):
    world.go("02:00")
    receipts = [world.notify(f"Fire {n}", priority="urgent") for n in range(4)]
    assert [receipt["reason"] for receipt in receipts] == [None, None, None, "quiet_hours"]
    assert "counts as normal" in receipts[3]["sentence"]
    world.go("04:00")
    world.settings(max_urgent_per_hour=None)
    world.go("09:00")
    assert world.times() == ["02:00", "02:00", "02:00", "08:00"]


def test_nagging_stays_normal_until_it_has_paused_for_an_hour(world):
    world.go("01:00")
    for time in ("01:01", "01:50", "02:40", "03:40"):
        world.go(time)
        world.notify("Disk is filling", priority="urgent", session=time)
    assert world.times() == ["01:01", "03:40"]


def test_an_urgent_notice_that_replaces_its_unsent_twin_stays_urgent(world):
    world.go("01:00")
    world.settings(snooze={"minutes": 60})
    world.notify("Disk is filling", priority="urgent", topic="disk")
    world.wait(minutes=5)
    world.notify("Disk is filling", priority="urgent", topic="disk")
    world.go("09:00")
    assert world.times() == ["02:00"]


def test_only_the_very_same_notice_within_a_minute_is_a_retry(world):
    first = world.notify("Done", title="A")
    world.wait(seconds=59)
    receipt = world.notify("Done", title="A")
    assert receipt["id"] == first["id"]
    for other in ({"title": "B"}, {}, {"title": "A", "session": "s"}, {"title": "A", "actor": "worker:other"}):
        receipt = world.notify("Done", **other)
        assert not receipt["duplicate"]
    world.wait(seconds=1)
    receipt = world.notify("Done", title="A")
    assert not receipt["duplicate"]


def test_a_topic_that_flips_back_within_a_minute_ends_on_the_truth(world):
    world.settings(snooze={"minutes": 5})
    receipts = [world.notify(f"Build is {colour}", topic="build") for colour in ("red", "green", "red")]
    world.notify("Mine too", topic="build", actor="worker:other")
    assert world.state(receipts[1]) == ("withdrawn", "superseded")
    assert receipts[2]["id"] in world.explain(receipts[1])["story"][-1]["sentence"]
    world.wait(minutes=5)
    assert world.phone.texts == ["- worker: Build is red\n- other: Mine too"]


def test_a_notice_expires_on_time_while_held_and_at_once_if_late(world):
    world.settings(snooze={"minutes": 300})
    receipt = world.notify("Sale", expires_at="2h")
    assert "expires before that, at 12:00" in receipt["sentence"]
    world.go("12:00")
    assert world.explain(receipt)["story"][-1]["at"] == "2027-01-13T12:00:00-05:00"
    assert world.state(receipt) == ("expired", "expired")
    later = world.notify("Too late", expires_at="2027-01-13T11:00")
    assert later["status"] == "expired"
    world.go("20:00")
    assert world.phone.texts == []


def test_a_digest_puts_urgent_first_folds_equal_lines_and_counts_the_rest(world):
    world.settings(snooze={"minutes": 60})
    for _ in range(3):
        world.notify("Still\nsyncing")
        world.wait(minutes=2)
    for number in range(11):
        world.notify(f"Shard {number}" + "!" * 200 * (number == 0))
    world.notify("Quota", title="Disk", priority="urgent")
    world.go("11:00")
    (arrival,) = world.phone.arrivals
    lines = arrival.text.splitlines()
    assert lines[:3] == ["- ❗ worker: Disk — Quota", "- worker: Still syncing (×3)", f"- worker: Shard 0{'!' * 112}…"]
    assert lines[9:] == [
        "- worker: Shard 7",
        "",
        "And 3 more. Read them all with `bellpull notices --full`, or ask your assistant.",
    ]
    assert arrival.message.title == "15 notices"
    assert arrival.message.urgent is True
    assert len(arrival.message.notices) == 15


def test_a_digest_counts_in_the_class_of_its_highest_member(world):
    world.settings(snooze={"minutes": 10}, max_per_hour=1, max_urgent_per_hour=1)
    world.notify("Plain")
    world.notify("Pressing", priority="urgent")
    world.wait(minutes=10)
    receipt = world.notify("Another plain")
    assert receipt["status"] == "queued"
    receipt = world.notify("Another pressing", priority="urgent")
    assert receipt["reason"] == "hourly_cap"


def test_an_urgent_digest_at_night_takes_nothing_else_along(world):
    world.go("22:00")
    world.settings(digest_slots=["noon"], snooze=None)
    world.notify("Newsletter", priority="low")
    world.settings(snooze={"until": "2am"})
    for text, priority in (("Fire", "urgent"), ("Flood", "urgent"), ("Report", "normal")):
        world.notify(text, priority=priority)
    world.go("13:00")
    assert world.times() == ["02:00", "08:00", "12:00"]
    assert world.phone.texts[1:] == ["worker: Report", "worker: Newsletter"]


def test_whole_notices_leave_alone_in_order_of_class(world):
    world.settings(snooze={"minutes": 10})
    world.notify("One")
    world.accept(NoticeClass.NORMAL, "A long brief " * 50)
    world.notify("Two")
    world.wait(minutes=10)
    assert world.phone.texts == ["- worker: One\n- worker: Two", "bellpull: " + "A long brief " * 50]


def test_an_alarm_at_night_is_silent(world):
    world.go("03:00")
    world.accept(NoticeClass.ALARM, "Something broke")
    assert world.phone.arrivals[0].message.silent


def test_a_change_of_zone_moves_what_is_held(world):
    world.go("23:30")
    receipt = world.notify("Report")
    world.settings(timezone="Europe/Berlin")
    assert world.explain(receipt)["until"] == "2027-01-14T08:00:00+01:00"


def test_a_clock_that_was_a_year_ahead_strands_nothing(world):
    true_time = world.now
    world.clock.set(true_time + timedelta(days=365))
    world.settings(max_per_hour=1)
    world.notify("Counted")
    world.settings(snooze={"minutes": 60})
    world.notify("Held")
    world.notify("Low", priority="low")
    world.clock.set(true_time)
    world.poll()
    assert world.phone.texts[1:] == ["- worker: Held\n- worker: Low"]
    assert world.call("owner", "notices", status="held")["notices"] == []


def test_a_token_may_have_a_thousand_unsent_notices(world):
    world.settings(snooze={"minutes": 60})
    for number in range(1000):
        world.clock.set(world.now + timedelta(seconds=1))
        world.notify(f"Item {number}", topic=str(number), rest=False)
    error = world.refused("worker", "notify_user", text="One more")
    assert error.code == "rate_limited"
    assert "1,000 unsent" in error.message
    receipt = world.notify("A replacement", topic="7")
    assert receipt["status"] == "held"
    world.go("11:00")
    assert [len(arrival.message.notices) for arrival in world.phone.arrivals] == [1000]
