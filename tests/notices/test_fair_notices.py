"""One source's notices cannot keep out another's: retries, the urgent pass, turns, digests and mutes."""

import pytest

from bellpull.core.interfaces.channel import SENT
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft, NoticeShape
from tests.support.world import DOWN


def flood(world, count, *, actor="worker:loop", **arguments):
    return [world.notify(f"Retry {number} failed", actor=actor, **arguments) for number in range(count)]


def speak(world, source, count):
    """Add notices that leave whole and obey the owner's rules, as voice notes and jobs' outputs do."""
    with world.database.write() as tx:
        for number in range(count):
            draft = NoticeDraft(
                source=source, notice_class=NoticeClass.NORMAL, shape=NoticeShape.OUTPUT, text=f"Note {number}"
            )
            ledger.accept(tx, draft, world.now)
    world.stage.rest()


@pytest.mark.parametrize(
    "other",
    [{"key": "k"}, {"topic": "t"}, {"task": "t"}, {"kind": "failed"}, {"priority": "urgent"}, {"expires_at": "2h"}],
)
def test_any_other_field_makes_another_notice(world, other):
    world.notify("Job failed")
    second = world.notify("Job failed", **other)
    assert not second["duplicate"]
    assert len(world.phone.texts) == 2


def test_two_keys_are_two_notices_and_no_key_is_a_third(world):
    receipts = [world.notify("Job failed", key=key) for key in ("a", "b", None, "a", None)]
    assert [receipt["id"] for receipt in receipts] == ["n1", "n2", "n3", "n1", "n3"]


@pytest.mark.parametrize("expiry", ["2h", "5pm"])
def test_a_retry_with_the_same_expiry_is_a_retry(world, expiry):
    world.notify("Sale", expires_at=expiry)
    world.wait(seconds=20.5)
    again = world.notify("Sale", expires_at=expiry)
    other = world.notify("Sale", expires_at="3h")
    assert again["duplicate"]
    assert not other["duplicate"]


@pytest.mark.parametrize("rest", [True, False])
def test_fifty_urgent_notices_do_not_keep_out_anothers(world, rest):
    world.go("03:00")
    flood(world, 50, priority="urgent", rest=rest)
    world.notify("Water in the cellar", actor="worker:house", priority="urgent")
    (arrival,) = [each for each in world.phone.arrivals if "Water" in each.text]
    assert arrival.message.urgent
    assert not arrival.message.silent


@pytest.mark.parametrize("rest", [True, False])
def test_five_urgent_notices_an_hour_pass_the_cap(world, rest):
    world.go("03:00")
    flood(world, 3, priority="urgent")
    receipts = [world.notify("Fire", actor=f"worker:s{n}", priority="urgent", rest=rest) for n in range(6)]
    world.go("03:59")
    assert [receipt["status"] for receipt in receipts] == ["queued"] * 5 + ["held"]
    assert len(world.phone.texts) == 8


def test_a_source_passes_again_after_an_hour_without_an_urgent_notice(world):
    world.settings(max_urgent_per_hour=1)
    statuses = []
    for time, source in (("01:00", "a"), ("01:10", "b"), ("01:50", "c"), ("02:09", "b"), ("02:10", "a")):
        world.go(time)
        statuses.append(world.notify(f"Fire at {time}", actor=f"worker:{source}", priority="urgent")["status"])
    assert statuses == ["queued", "queued", "queued", "held", "queued"]


@pytest.mark.parametrize(("count", "priority"), [(50, "urgent"), (200, "normal")])
def test_a_digest_has_a_line_for_the_source_that_came_last(world, count, priority):
    world.settings(snooze={"minutes": 30})
    flood(world, count, priority=priority, rest=False)
    world.notify("Rent was refused", actor="worker:bank", priority=priority)
    world.wait(minutes=30)
    (text,) = world.phone.texts
    assert "bank: Rent was refused" in text
    assert text.count("loop: ") == 9


def test_a_digest_grows_to_fit_its_sources_and_urgent_ones_lead(world):
    world.settings(snooze={"minutes": 30})
    for number in range(14):
        flood(world, 2, actor=f"worker:s{number}")
    world.notify("Fire", actor="worker:s13", priority="urgent")
    world.wait(minutes=30)
    lines = world.phone.texts[0].splitlines()
    assert lines[0] == "- ❗ s13: Fire"
    assert lines[1:14] == [f"- s{number}: Retry 0 failed" for number in range(13)]
    assert lines[15].startswith("And 15 more.")


def test_spare_lines_go_to_the_sources_in_turn(world):
    world.settings(snooze={"minutes": 30})
    for source in "ab":
        flood(world, 12, actor=f"worker:{source}")
    world.wait(minutes=30)
    assert world.phone.texts[0].count("- b: ") == 5


def test_a_notice_that_was_only_counted_says_so(world):
    world.settings(snooze={"minutes": 30})
    receipts = flood(world, 11)
    world.wait(minutes=30)
    listed = world.call("owner", "notices", limit=2)["notices"]
    story = world.explain(receipts[10])
    assert [each["reason"] for each in listed] == ["only_counted", None]
    assert story["status"] == "sent"
    assert story["reason"] == "only_counted"
    assert "only counted" in story["story"][-1]["sentence"]


def test_a_digest_line_is_masked_before_it_is_cut(world):
    world.settings(snooze={"minutes": 5})
    world.notify("x" * 80 + " postgres://app:correct-horse-battery-staple@db/app")
    world.notify("Another")
    world.wait(minutes=5)
    assert "correct-horse" not in world.phone.arrivals[0].message.text


def test_the_next_place_goes_to_the_source_that_had_least(world):
    speak(world, "loop", 300)
    world.wait(minutes=5)
    speak(world, "bank", 1)
    world.go("11:30")
    assert "bank: Note 0" in world.phone.texts[6:8]
    assert len(world.phone.texts) == 12


def test_a_long_queue_lets_another_source_in(world):
    world.settings(max_per_hour=None)
    flood(world, 20, rest=False)
    world.notify("Rent was refused", actor="worker:bank")
    assert world.phone.texts[1] == "bank: Rent was refused"


def test_low_notices_that_leave_whole_do_not_all_leave_at_the_slot(world):
    world.call("owner", "set_rule", attention="digest", source="loop")
    speak(world, "loop", 7)
    world.notify("Newsletter", priority="low")
    world.go("23:00")
    assert sorted(world.times()) == ["18:00"] * 4 + ["19:00"] * 3 + ["20:00"]
    assert "worker: Newsletter" in world.phone.texts[:4]


def test_a_mute_leaves_what_was_held_for_the_next_digest(world):
    world.settings(max_per_hour=1)
    held = flood(world, 3)[1]
    speak(world, "loop", 2)
    world.call("owner", "set_rule", attention="muted", source="loop")
    later = world.notify("After the mute", actor="worker:loop")
    world.restart()
    world.go("23:00")
    assert later["status"] == "suppressed"
    assert world.times() == ["10:00", "18:00"]
    assert len(world.phone.arrivals[1].message.notices) == 4
    assert "muted it since it came" in str(world.explain(held))


def test_a_revoked_sources_notices_wait_for_the_next_digest_whatever_the_rules(world):
    world.call("owner", "set_rule", attention="always", source="loop")
    world.go("17:50")
    world.phone.answer = DOWN
    flood(world, 3, priority="urgent")
    world.go("18:10")
    with world.database.write() as tx:
        ledger.defer_source(tx, "loop", world.now)
    world.phone.answer = SENT
    world.go("12:00")
    assert world.times() == ["08:00"]
    assert len(world.phone.arrivals[0].message.notices) == 3
