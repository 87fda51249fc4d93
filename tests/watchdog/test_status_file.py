"""The server's side, and the two together."""

import signal
import socket
import subprocess
import tempfile
from contextlib import closing
from datetime import time

import pytest

from bellpull.channels.registry import build_channels
from bellpull.core import failures, status_files
from bellpull.core.loops import Loop, LoopRunner
from bellpull.server.status_file import DestinationCopy, StatusWriter
from tests.bot.chat import Chat
from tests.support.installation import COMMAND
from tests.support.programs import wait_for
from tests.support.telegram import telegram_stand_in
from tests.support.world import ScriptedChannel, World
from tests.watchdog.rig import DOWN, RECOVERED, Rig


class Scheduler(Loop):
    name, follows, broken = "scheduler", "work", False

    def step(self, now):
        if self.broken:
            raise KeyError


@pytest.fixture
def systemd(monkeypatch):
    """Gives what was said to a stand-in for systemd's socket since it was last asked."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
        line.bind(f"{folder}/notify")
        line.setblocking(False)
        monkeypatch.setenv("NOTIFY_SOCKET", f"{folder}/notify")

        def heard():
            try:
                return [line.recv(100).decode(), *heard()]
            except BlockingIOError:
                return []

        yield heard


@pytest.fixture
def stamped(rig, sqlite_url):
    """The rig, whose server now has a real stamper over a real loop."""
    with closing(World(sqlite_url)) as world:
        rig.loop, rig.database = Scheduler(), world.database
        rig.runner = LoopRunner([rig.loop], world.database, rig.clock)
        rig.stamper = StatusWriter(rig.home, rig.server.name, rig.runner, [rig.loop], rig.clock, rig.config)
        rig.server.beat = rig.stamper.beat
        rig.runner.start()
        yield rig
        rig.runner.stop()


def test_a_loop_that_stops_in_a_living_server_brings_one_alert_and_one_recovery(stamped, systemd, monkeypatch):
    rig = stamped
    monkeypatch.setattr("bellpull.core.loops.monotonic", lambda: rig.clock.now().timestamp())

    def set_broken(broken):
        rig.loop.broken = broken
        rig.database.announce({"work"})
        wait_for(lambda: bool(rig.loop.progress().problem) == broken)

    rig.wait(seconds=30)
    assert systemd() == ["WATCHDOG=1"] * 2
    set_broken(True)
    rig.wait(minutes=1)
    systemd()
    rig.wait(minutes=10)
    assert systemd() == []
    assert "loops are not advancing (`scheduler: KeyError`)" in rig.phone.texts[0]
    set_broken(False)
    rig.wait(minutes=2)
    assert rig.titles() == [DOWN, RECOVERED]


def test_systemd_and_the_watchdog_hear_of_a_start_and_a_stop(stamped, systemd):
    with stamped.stamper.reporting():
        assert systemd() == ["READY=1"]
    assert systemd() == ["STOPPING=1"]
    stamped.server.beat = stamped.server.kill
    stamped.wait(minutes=7)
    assert "was stopped" in stamped.phone.texts[0]


def test_a_stamp_that_cannot_be_written_is_counted_and_logged_once(stamped, systemd, caplog):
    path, before = status_files.server_path(stamped.home.path, stamped.server.name), failures.totals().get("stamp", 0)
    path.unlink()
    path.mkdir()
    stamped.wait(seconds=45)
    assert failures.totals()["stamp"] - before == 3
    assert caplog.text.count("Cannot write") == 1
    assert systemd() == ["WATCHDOG=1"] * 3


def test_the_alert_reaches_the_paired_chat_with_the_database_closed(database_url, tmp_path):
    with telegram_stand_in() as telegram:
        entry = {key: value for key, value in telegram.entry.items() if key != "chat_id"}
        rig = Rig(tmp_path / "home", ScriptedChannel("off"), *build_channels([entry], {}))
        (channel,) = build_channels([entry], {})
        with closing(channel), closing(World(database_url, channel, ScriptedChannel("off"))) as world:
            Chat(world, telegram).pair()
            world.settings(channels={"off": False}, quiet_hours={"start": "09:00", "end": "11:00"})
            DestinationCopy(rig.home, world.database, world.stage.gateway.bots, rig.config).step(world.now)
        left = status_files.read_status(status_files.destinations_path(rig.home.path), status_files.Destinations)
        assert left.zone.key == "America/New_York"
        assert left.quiet_hours == (time(9), time(11))
        rig.wait(minutes=6)
        alert = telegram.messages[-1]
        assert alert["chat_id"] == telegram.chat_id
        assert alert["disable_notification"] is True
        assert DOWN in alert["text"]
        assert rig.phone.attempts == []


def test_a_season_is_no_alarm_but_a_server_frozen_in_one_is(installation, sink):
    def titles():
        return [message["title"] for message in sink.received]

    installation.configure({"type": "webhook", "url": sink.url}, tables={"watchdog": {"stale_seconds": 5}})
    installation.start()
    installation.call("season", action="enter")
    assert status_files.read_watchdog(installation.home.path) is None
    with installation.log.open("ab") as log:
        watchdog = subprocess.Popen([*COMMAND, "watchdog"], env=installation.environ, stdout=log, stderr=log)
    try:
        first = wait_for(lambda: status_files.read_watchdog(installation.home.path))
        second = installation.run("watchdog")
        assert second.returncode == 1
        assert "already running" in second.stderr
        wait_for(lambda: (status_files.read_watchdog(installation.home.path).looked_at - first.looked_at).seconds >= 1)
        assert titles() == []
        installation.process.send_signal(signal.SIGSTOP)
        wait_for(titles)
        installation.process.send_signal(signal.SIGCONT)
        wait_for(lambda: RECOVERED in titles())
        watchdog.terminate()
        exit_code = watchdog.wait(30)
        assert exit_code == 0
    finally:
        watchdog.kill()
        watchdog.wait()
    assert titles() == [DOWN, RECOVERED]
    assert "is frozen" in sink.received[0]["text"]


def test_weeks_of_a_season_bring_no_alarm_and_a_kill_then_does(make_rig, sqlite_url):
    with closing(World(sqlite_url)) as world:
        world.call("owner", "season", action="enter")
        rig, gateway = make_rig(clock=world.clock), world.stage.gateway
        runner = LoopRunner(gateway.loops, world.database, world.clock)
        rig.server.beat = StatusWriter(rig.home, rig.server.name, runner, gateway.loops, world.clock, rig.config).beat
        runner.start()
        try:
            for _ in range(3):
                rig.jump(days=7)
                rig.wait(minutes=5)
        finally:
            runner.stop()
    assert rig.titles() == []
    rig.servers.pop().kill()
    rig.wait(minutes=3)
    assert "was killed" in rig.phone.texts[0]
