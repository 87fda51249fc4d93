"""A channel that fails on some messages and takes the others."""

import random
from datetime import timedelta

import pytest

from bellpull.core.clock import VirtualClock
from bellpull.core.interfaces.channel import ATTEMPT_SECONDS, SENT, SendResult, SendStatus
from tests.support.world import REJECTED, ScriptedChannel

FAILED = SendResult(SendStatus.TEMPORARY, "the server failed (HTTP 500)")
NO_ANSWER = SendResult(SendStatus.UNKNOWN, "no answer came in time")
PROMPTLY = timedelta(seconds=20)


def fail_on(world, word, outcome):
    def answer(text):
        if word not in text:
            return SENT
        if outcome is NO_ANSWER:
            world.clock.set(world.now + timedelta(seconds=ATTEMPT_SECONDS))
        return outcome

    # An attempt may outlast a wait, whose end must then not set the clock back.
    world.clock.set = lambda moment: VirtualClock.set(world.clock, max(moment, world.now))
    world.phone.answer = answer


def carrying(world, receipt, channel=None):
    arrivals = (channel or world.phone).arrivals
    return [arrival for arrival in arrivals if receipt["id"] in (notice.id for notice in arrival.message.notices)]


def alarms(world):
    return [text for text in world.phone.texts if "set aside" in text]


def held_together(world, *texts):
    """Makes one digest of the texts, which is free to leave at once."""
    world.settings(snooze={"minutes": 5})
    receipts = [world.notify(text) for text in texts]
    world.settings(snooze=None, rest=False)
    return receipts


@pytest.fixture(params=[FAILED, NO_ANSWER], ids=["500", "slow"])
def fault(request):
    return request.param


@pytest.mark.parametrize("later", [0, 1, 7, 100, 3600])
def test_a_later_notice_leaves_within_twenty_seconds(world, fault, later):
    fail_on(world, "bad", fault)
    bad = world.notify("bad", rest=False)
    accepted = world.now + timedelta(seconds=later)
    if later:
        world.wait(seconds=later)
    good = world.notify("good", rest=False)
    world.wait(minutes=5)
    (arrival,) = carrying(world, good)
    assert arrival.at - accepted < PROMPTLY
    assert not arrival.repeat
    assert world.state(bad) == ("queued", "set_aside")


def test_it_is_reported_once_and_tried_until_it_arrives(world, fault):
    world.settings(quiet_hours=None)
    fail_on(world, "bad", fault)
    bad = world.notify("bad", rest=False)
    world.notify("good")
    world.wait(hours=3)
    world.restart()
    (alarm,) = alarms(world)
    assert bad["id"] in alarm
    assert fault.detail in world.explain(bad)["story"][-1]["sentence"]
    assert len(world.explain(bad)["story"]) == 3
    assert world.call("owner", "list_channels")["channels"][0]["problem"] is None
    assert bad["id"] in str(world.call("owner", "self_vitals")["problems"])
    assert len(world.phone.attempts) < (35 if fault is NO_ANSWER else 190)
    world.phone.answer = SENT
    world.wait(minutes=11)
    (arrival,) = carrying(world, bad)
    assert arrival.repeat == (fault is NO_ANSWER)
    assert world.call("owner", "self_vitals")["ok"]


def test_a_bad_card_holds_up_no_notice(world, fault):
    fail_on(world, "bad", fault)
    world.call("worker", "ask_user", question="bad?", rest=False)
    accepted = world.now
    good = world.notify("good")
    world.wait(minutes=1)
    assert carrying(world, good)[0].at - accepted < PROMPTLY


@pytest.mark.parametrize("outcome", [FAILED, NO_ANSWER, REJECTED], ids=["500", "slow", "400"])
@pytest.mark.parametrize("place", [0, 3, 7])
def test_a_bad_notice_in_a_digest_is_parted_from_the_good(world, outcome, place):
    fail_on(world, "bad", outcome)
    receipts = held_together(world, *("bad" if number == place else f"good {number}" for number in range(8)))
    world.settings(max_per_hour=None, rest=False)
    world.wait(seconds=180 if outcome is NO_ANSWER else 19)
    bad = receipts.pop(place)
    assert [len(carrying(world, receipt)) for receipt in receipts] == [1] * 7
    assert len(world.phone.texts) - len(alarms(world)) <= 4
    assert world.state(bad) == (("failed", "rejected") if outcome is REJECTED else ("queued", "set_aside"))


@pytest.mark.parametrize("attempt", range(1, 7))
def test_a_later_notice_leaves_within_twenty_seconds_while_a_slow_digest_is_taken_apart(world, attempt):
    fail_on(world, "bad", NO_ANSWER)
    slowly, later = world.phone.answer, []

    def answer(text):
        if not later and len(world.phone.attempts) >= attempt:
            later.extend([world.now, world.notify("later", actor="worker:other", rest=False)])
        return slowly(text)

    world.phone.answer = answer
    held_together(world, *(f"good {number}" for number in range(7)), "bad")
    world.wait(minutes=4)
    accepted, receipt = later
    assert carrying(world, receipt)[0].at - accepted < PROMPTLY


@pytest.mark.parametrize(("priority", "at_once"), [("urgent", True), ("normal", False)])
def test_the_owner_gets_the_id_of_a_notice_that_every_channel_rejected(world, priority, at_once):
    fail_on(world, "bad", REJECTED)
    bad = world.notify("bad", priority=priority)
    assert bool(world.phone.texts) == at_once
    world.wait(hours=24)
    (text,) = world.phone.texts
    assert f"bellpull explain {bad['id']}" in text


def test_the_owner_hears_of_a_card_that_every_channel_rejected(world):
    fail_on(world, "bad", REJECTED)
    world.call("worker", "ask_user", question="bad?")
    (text,) = world.phone.texts
    assert "No channel would take" in text


def test_a_channel_that_rejects_everything_is_not_told_so_for_ever(world):
    world.phone.answer = REJECTED
    world.notify("anything", priority="urgent")
    world.wait(hours=48)
    assert len(world.phone.attempts) == 2


@pytest.mark.parametrize("place", [1, 2, 4])
def test_several_bad_ones_bring_one_alarm_and_end_in_one_digest(world, place):
    fail_on(world, "bad", FAILED)
    receipts = [world.notify("good" if number == place else f"bad {number}", rest=False) for number in range(5)]
    world.wait(seconds=19)
    good = receipts.pop(place)
    assert world.state(good) == ("sent", None)
    world.wait(minutes=10)
    assert {world.state(receipt) for receipt in receipts} == {("queued", "set_aside")}
    assert len(alarms(world)) == 1
    world.phone.answer = SENT
    world.wait(minutes=2)
    assert [len(arrival.message.notices) for arrival in world.phone.arrivals[2:]] == [1, 3]


def test_a_flood_of_bad_ones_does_not_hide_another_sources_notice(world):
    fail_on(world, "bad", FAILED)
    world.settings(snooze={"minutes": 5})
    good = world.notify("good", actor="worker:other")
    held_together(world, *(f"bad {number}" for number in range(60)))
    world.wait(seconds=19)
    assert world.state(good) == ("sent", None)
    assert len(world.phone.attempts) < 50


def test_a_bad_later_part_holds_up_nothing_and_is_resumed(make_world, fault):
    world = make_world(ScriptedChannel(part_size=400))
    world.settings(max_per_hour=2)
    fail_on(world, "bad", fault)
    long = world.notify("x" * 500 + "bad", rest=False)
    accepted = world.now
    good = world.notify("good")
    world.wait(minutes=5)
    assert carrying(world, good)[0].at - accepted < PROMPTLY
    assert world.state(long) == ("queued", "set_aside")
    receipt = world.notify("It uses up no cap")
    assert receipt["status"] == "queued"
    world.phone.answer = SENT
    world.wait(minutes=11)
    assert "".join(arrival.text for arrival in carrying(world, long)) == "worker: " + "x" * 500 + "bad"


def test_old_news_that_was_overtaken_on_its_topic_never_follows(world, fault):
    fail_on(world, "red", fault)
    red = world.notify("Build is red", topic="build", rest=False)
    world.notify("Build is green", topic="build")
    world.wait(minutes=1)
    world.phone.answer = SENT
    world.wait(minutes=11)
    assert world.phone.texts == ["worker: Build is green"]
    assert world.state(red) == ("withdrawn", "superseded")


def test_the_next_channel_takes_what_is_set_aside(make_world, fault):
    mail = ScriptedChannel("mail")
    world = make_world(ScriptedChannel(), mail)
    fail_on(world, "bad", fault)
    world.notify("bad", rest=False)
    world.notify("good")
    world.wait(minutes=10)
    assert world.phone.texts == ["worker: good"]
    assert mail.texts == ["worker: bad"]


@pytest.mark.parametrize("seconds_between", [0.5, 20, 200])
def test_an_outage_of_500s_ends_in_one_digest_and_spares_the_service(world, seconds_between):
    world.phone.answer = FAILED
    for number in range(40):
        world.notify(f"Step {number}")
        world.wait(seconds=seconds_between)
    world.wait(minutes=2)
    attempts = world.phone.attempts
    assert max(sum(start <= at < start + timedelta(minutes=1) for at in attempts) for start in attempts) <= 25
    assert sum(at > world.now - timedelta(minutes=1) for at in attempts) <= 2
    world.phone.answer = SENT
    world.wait(minutes=2)
    assert [len(arrival.message.notices) for arrival in world.phone.arrivals] == [40]


def test_an_outage_of_time_outs_ends_in_one_repeat_and_one_digest(world):
    fail_on(world, "", NO_ANSWER)
    for number in range(20):
        world.notify(f"Step {number}")
        world.wait(minutes=1)
    world.phone.answer = SENT
    world.wait(hours=1)
    assert [len(arrival.message.notices) for arrival in world.phone.arrivals] == [1, 19]
    assert alarms(world) == []


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("seed", range(6))
def test_every_good_notice_arrives_among_bad_ones_and_outages(make_world, seed):
    chance = random.Random(seed)
    world = make_world(ScriptedChannel(part_size=chance.choice([None, 150])))
    world.settings(quiet_hours=None)
    fail_on(world, "§", [FAILED, NO_ANSWER, REJECTED][seed % 3])
    good, bad = [], []
    for number in range(25):
        world.phone.script += chance.choices([FAILED, NO_ANSWER], k=chance.choice([0, 0, 0, 1, 5]))
        receipts, word = (bad, "§") if chance.random() < 0.2 else (good, "fine")
        priority, actor = chance.choice(["normal", "normal", "urgent"]), f"worker:{chance.choice('abc')}"
        receipts.append(world.notify(f"{word} {number}", actor=actor, priority=priority, rest=False))
        world.wait(seconds=chance.choice([0, 1, 20, 300]))
    world.wait(hours=4)
    assert {world.state(receipt)[0] for receipt in good} == {"sent"}
    world.phone.answer = SENT
    world.wait(hours=2)
    assert {world.state(receipt)[0] for receipt in bad} <= {"sent", "failed"}
