import contextlib
import json
import shutil
import threading
from datetime import timedelta

import pytest
from sqlalchemy import insert

from bellpull.assistant.memory.checks import check_memory
from bellpull.assistant.memory.hindsight_sync import HindsightState
from bellpull.assistant.memory.tables import backlog
from bellpull.core import loops
from bellpull.core.checks import CheckContext
from bellpull.core.config.calendar_and_weather import CalendarConfig
from bellpull.core.errors import BellpullError, Unavailable
from bellpull.core.loops import Loop, LoopRunner
from bellpull.core.status_files import WatchdogStatus, watchdog_path, write_status
from bellpull.integrations.github.intake.store import IntakeFailure, WatchedRepo, WatchedRepos
from tests.support.agent import ScriptedAgent, fail
from tests.support.programs import wait_for
from tests.support.world import DOWN, SENT


def wrong(world, actor="worker"):
    vitals = world.call(actor, "self_vitals", rest=False)
    assert vitals["ok"] == (not vitals["problems"])
    return {name: " ".join(check["problems"]) for name, check in vitals["checks"].items() if not check["ok"]}


def test_resting_is_not_broken(world):
    assert wrong(world) == {}
    world.settings(snooze={"minutes": 600})
    world.notify("held")
    world.wait(hours=9)
    assert wrong(world) == {}
    world.go("23:30")
    world.notify("quiet")
    world.go("07:00")
    assert wrong(world) == {}
    world.call("owner", "season", action="enter")
    world.wait(days=30)
    assert wrong(world) == {}


def test_a_failing_channel_is_a_problem_and_only_the_owner_gets_its_cause(world):
    world.settings(snooze={"minutes": 60})
    world.notify("private words", title="private title")
    world.phone.answer = DOWN
    world.go("11:01")
    assert set(wrong(world)) == {"channels"}  # The hour for which it was held does not count.
    world.go("11:10")
    assert "waited 10 minutes" in wrong(world)["outbox"]
    assert "it is down" in wrong(world, "owner")["channels"]
    seen = json.dumps(world.call("assistant", "self_vitals"))
    assert "it is down" not in seen
    assert "private" not in seen
    world.phone.answer = SENT
    world.wait(minutes=1)
    assert wrong(world) == {}


def test_overdue_reminders_are_a_problem_but_not_on_waking(world):
    world.remind("tea", "11:00")
    world.clock.set(world.now + timedelta(hours=8))
    assert "7 hours behind" in wrong(world)["reminders"]
    world.stage.gateway.scheduler.progress = lambda: loops.LoopProgress(
        True, 1.0, ""
    )  # Its thread slept with the machine.
    assert wrong(world) == {}


def test_a_watchdog_that_has_stopped_is_a_problem_once_it_has_had_time_to_start(world, tmp_path):
    write_status(watchdog_path(tmp_path), WatchdogStatus(looked_at=world.now, every_seconds=15))
    world.downtime("12:00")
    assert wrong(world) == {}
    world.wait(minutes=4)
    assert "stopped 2 hours ago" in wrong(world)["watchdog"]
    write_status(watchdog_path(tmp_path), WatchdogStatus(looked_at=world.now, every_seconds=15))
    assert wrong(world) == {}


def test_the_agent_calendar_and_intake_report_their_failures(make_world):
    world = make_world(agent=ScriptedAgent(fail), calendar=CalendarConfig(urls=["private.ics"]))
    world.call("owner", "chat", text="hello")
    with contextlib.suppress(BellpullError):
        world.call("owner", "calendar_week")
    trouble = IntakeFailure(since=world.now, failures=3, cause="it refused", told=False)
    watch = WatchedRepo(enabled_at=world.now, tried_at=world.now, due_at=world.now, trouble=trouble)
    with world.database.write() as tx:
        WatchedRepos.load(tx).change(tx, repos={"private/repo": watch})
    assert set(wrong(world)) == {"agent", "calendar", "intake"}
    assert "private" not in json.dumps(world.call("worker", "self_vitals"))
    assert "private/repo" in wrong(world, "owner")["intake"]


def test_hindsight_is_a_problem_while_it_is_behind_and_failing(world):
    with world.database.write() as tx:
        tx.execute(insert(backlog), {"document": "a"})
        assert check_memory(True, tx, CheckContext(world.now, False)).ok
        HindsightState.load(tx).change(tx, failures=1, failed_at=world.now)
        assert [check_memory(retains, tx, CheckContext(world.now, False)).ok for retains in (True, False)] == [
            False,
            True,
        ]


def test_asking_writes_nothing_and_is_answered_without_a_database(world, monkeypatch):
    def gone(self):
        raise Unavailable("The database cannot be used: connection to db.example failed.", "")

    assert wrong(world, "owner") == {}
    assert "self_vitals" not in json.dumps(world.call("owner", "audit"))
    for way in ("read", "write"):
        monkeypatch.setattr(type(world.database), way, gone)
    assert "db.example" in wrong(world, "owner")["database"]
    assert "unreachable" in wrong(world)["database"]


class Slow(Loop):
    name = "slow"

    def __init__(self):
        self.free, self.steps = threading.Event(), 0

    def step(self, now):
        self.steps += 1
        self.free.wait()


def test_a_loop_is_stuck_only_past_a_sound_step_and_never_while_it_rests(world, monkeypatch):
    monkeypatch.setattr(loops, "STALE_SECONDS", 0)
    monkeypatch.setattr(loops, "POLL_SECONDS", 3600)
    loop = Slow()
    world.stage.gateway.loops.append(loop)
    runner = LoopRunner([loop], world.database, world.clock)
    runner.start()
    try:
        wait_for(lambda: loop.steps)
        assert runner.advancing(0)
        loop.step_seconds = 0
        assert runner.advancing(0) is False
        assert list(wrong(world)) == ["loops"]
        loop.free.set()
        wait_for(lambda: runner.advancing(0))
    finally:
        loop.free.set()
        runner.stop()
    wait_for(lambda: "thread has ended" in wrong(world, "owner").get("loops", ""))


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_full_disk_is_a_problem_even_while_no_loop_writes(world, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    (problem,) = world.call("owner", "self_vitals")["problems"]
    assert "disk is full" in problem
