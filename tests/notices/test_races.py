"""Several gateways on one database, each with its own connections, as separate processes would have."""

import threading
from datetime import timedelta

from bellpull.core.interfaces.channel import SENT
from bellpull.core.loops import LoopRunner
from tests.support.programs import wait_for
from tests.support.world import DOWN, GONE, ScriptedChannel, together


def test_one_key_from_many_callers_makes_one_notice(make_world):
    phone = ScriptedChannel()
    worlds = [make_world(phone) for _ in range(6)]
    for round_number in range(5):
        text = f"Deployed {round_number}"
        receipts = together(worlds, lambda _, world, text=text: world.notify(text, key=text))
        assert sorted(receipt["duplicate"] for receipt in receipts) == [False] + [True] * 5
    assert len(phone.arrivals) == 5


def test_racing_senders_share_one_cap_and_keep_the_order(make_world):
    phone = ScriptedChannel()
    worlds = [make_world(phone) for _ in range(6)]
    worlds[0].settings(max_per_hour=20)
    together(worlds, lambda number, world: [world.notify(f"{number}-{step}") for step in range(8)])
    numbers = [int(notice.id[1:]) for arrival in phone.arrivals for notice in arrival.message.notices]
    assert numbers == list(range(1, 21))
    together(worlds, lambda _, world: (world.restart(), world.go("11:00")))
    assert [len(arrival.message.notices) for arrival in phone.arrivals[20:]] == [28]


def test_racing_changes_to_different_settings_all_hold(make_world):
    changes = [{"max_per_hour": 1}, {"max_urgent_per_hour": 2}, {"merge_minutes": 3}, {"quiet_hours": None}]
    worlds = [make_world() for _ in changes]
    together(worlds, lambda number, world: world.settings(**changes[number]))
    assert all(change.items() <= worlds[0].settings().items() for change in changes)


def test_a_frozen_process_cannot_undo_what_its_successor_did(make_world):
    sleeper, successor = make_world(), make_world()

    def freeze_then_fail(_text):
        successor.restart()
        assert successor.phone.arrivals == []
        successor.wait(seconds=15)
        sleeper.clock.set(sleeper.now + timedelta(seconds=15))
        return DOWN

    sleeper.phone.script = [freeze_then_fail]
    receipt = sleeper.notify("Report")
    sleeper.wait(minutes=5)
    assert sleeper.phone.texts == []
    assert successor.phone.texts == ["worker: Report"]
    assert sleeper.state(receipt) == ("sent", None)


def test_a_stuck_channel_delays_no_other(make_world):
    mail, release, stuck = ScriptedChannel("mail"), threading.Event(), threading.Event()
    world = make_world(ScriptedChannel(), mail)
    world.phone.script = [GONE, lambda _text: (stuck.set(), release.wait(), SENT)[-1]]
    world.notify("First")
    world.wait(minutes=5)
    runner = LoopRunner(world.stage.gateway.loops, world.database, world.clock)
    runner.start()
    try:
        world.notify("Probe", rest=False)
        wait_for(stuck.is_set)
        world.notify("Second", rest=False)
        wait_for(lambda: "worker: Second" in mail.texts)
    finally:
        release.set()
        runner.stop()
    assert world.phone.texts == ["worker: Probe"]
