"""When the watchdog speaks, and when it keeps quiet."""

import pytest

from tests.watchdog.rig import DOWN, RECOVERED, STILL_DOWN, Rig


def test_a_healthy_server_brings_no_alert(rig):
    rig.wait(hours=1)
    assert rig.titles() == []
    assert rig.trouble is None


@pytest.mark.parametrize(
    ("fate", "seconds", "words"),
    [
        ("freeze", 180, "is frozen"),
        ("stall", 180, "loops are not advancing (`scheduler: KeyError`)"),
        ("kill", 180, "crashed, was killed"),
        ("stop", 360, "was stopped"),
    ],
)
def test_each_fate_is_told_once_and_by_name(rig, fate, seconds, words):
    getattr(rig.server, fate)()
    rig.wait(seconds=seconds - 15)
    assert rig.titles() == []
    rig.wait(seconds=15)
    assert words in rig.phone.texts[0]
    assert "Since Wed 13 Jan 15:02 UTC" in rig.phone.texts[0]
    rig.server.kill()
    rig.wait(minutes=20)
    rig.serve()
    rig.wait(minutes=10)
    assert rig.titles() == [DOWN, RECOVERED]


def test_the_allowances_scale(make_rig):
    rig = make_rig(stale_seconds=12)
    rig.server.freeze()
    rig.wait(seconds=11)
    assert rig.titles() == []
    rig.wait(seconds=1)
    rig.server.frozen = False
    rig.wait(seconds=8)
    assert rig.titles() == [DOWN, RECOVERED]


@pytest.mark.parametrize("setback", [0, 100])
def test_it_is_said_again_after_six_hours_even_if_the_clock_is_set_back(make_rig, setback):
    rig = make_rig(stale_seconds=3600)
    rig.wait(minutes=10)
    rig.server.kill()
    rig.wait(hours=2)
    rig.jump(hours=-setback)
    rig.wait(hours=4, minutes=50)
    assert rig.titles() == [DOWN]
    rig.wait(hours=1)
    assert rig.titles() == [DOWN, STILL_DOWN]


def test_restarting_the_watchdog_repeats_and_forgets_nothing(rig):
    rig.server.kill()
    rig.wait(minutes=5)
    rig.restart()
    rig.wait(minutes=10)
    assert rig.titles() == [DOWN]
    rig.jump(hours=7)
    rig.serve()
    for _ in range(2):
        rig.restart()
        rig.wait(minutes=10)
    assert rig.titles() == [DOWN, RECOVERED]


def test_after_a_reboot_the_server_has_time_to_start(rig):
    rig.server.kill()
    rig.jump(days=3)
    rig.restart()
    rig.wait(minutes=5)
    rig.serve()
    rig.wait(minutes=10)
    assert rig.titles() == []


def test_a_server_that_never_starts_is_reported(tmp_path):
    rig = Rig(tmp_path)
    rig.wait(minutes=6)
    assert "is not running" in rig.phone.texts[0]


@pytest.mark.parametrize(("hours", "elapsed"), [(9, 15), (9, 9 * 3600), (-9, 15)], ids=["sleep", "frozen", "set back"])
def test_a_gap_in_the_watchdogs_own_time_is_not_silence(rig, hours, elapsed):
    rig.server.freeze()
    rig.jump(hours=hours)
    rig.watchdog.check(elapsed)
    rig.wait(minutes=2)
    rig.server.frozen = False
    rig.wait(minutes=10)
    assert rig.titles() == []
    rig.server.freeze()
    rig.wait(minutes=3)
    assert rig.titles() == [DOWN]


def test_a_slow_restart_is_forgiven_and_a_crash_loop_is_not(rig):
    rig.server.kill()
    rig.wait(seconds=165)
    (slow := rig.serve()).freeze()
    rig.wait(minutes=1)
    slow.frozen = False
    rig.wait(minutes=1)
    assert rig.titles() == []
    for _ in range(20):
        rig.servers[-1].kill()
        rig.serve().freeze()
        rig.wait(seconds=30)
    assert rig.titles() == [DOWN]


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_restart_may_outlast_a_short_stale_time_and_clear_the_old_stamp(make_rig, ending):
    rig = make_rig(stale_seconds=6)
    getattr(rig.server, ending)()
    rig.wait(seconds=7)
    with rig.server.lock:  # As a new server holds it while it tidies up.
        rig.wait(seconds=1)
    (rig.home.processes / f"{rig.server.name}.stamp").unlink()
    rig.wait(seconds=2)
    rig.serve()
    rig.wait(seconds=15)
    assert rig.titles() == []


def test_a_brief_revival_is_no_recovery(rig):
    for _ in range(3):
        rig.server.freeze()
        rig.wait(minutes=5)
        rig.server.frozen = False
        rig.wait(minutes=1)
    assert rig.titles() == [DOWN]


def test_one_sound_server_in_the_home_is_enough(rig):
    other = rig.serve()
    rig.server.kill()
    rig.wait(minutes=10)
    assert rig.titles() == []
    other.freeze()
    rig.wait(minutes=3)
    assert "is frozen" in rig.phone.texts[0]


def test_a_server_that_stamps_more_slowly_than_expected_is_not_stale(make_rig):
    rig = make_rig(stale_seconds=12)
    rig.server.every = 15
    for _ in range(3):
        rig.server.frozen = False
        rig.wait(seconds=1)
        rig.server.freeze()
        rig.wait(seconds=14)
    assert rig.titles() == []
