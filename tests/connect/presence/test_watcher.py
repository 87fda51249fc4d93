"""The watcher's steps on a virtual clock, and once the real process."""

import os
import shlex
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from bellpull.connect.links import Link, link_path
from bellpull.connect.presence import processes, reporting
from bellpull.connect.presence.records import WatchFolder
from bellpull.connect.presence.watcher import SessionWatcher
from bellpull.core.errors import Unavailable
from tests.support.desktop import desktop_session
from tests.support.programs import wait_for
from tests.support.world import World

NAMES = {"session": "shop 1", "runtime": "Codex", "project": "shop"}
FINISHED = {"text": "All done", "title": "shop: finished", "session": "shop 1", "topic": "shop 1"}


class Desk:
    """This process is the hook, and a shell is its runtime."""

    def __init__(self, world, link, runtime):
        self.world, self.link, self.runtime, self.toasts = world, link, runtime, []
        self.folder = WatchFolder(link)
        self.watcher = SessionWatcher(self.folder, self, lambda _, *toast: self.toasts.append(toast))

    def call(self, operation, arguments):
        return self.world.call("worker:codex", operation, **arguments)

    def report(self, state, server=None, **others):
        reporting.report_session(server or self, self.link, **NAMES, state=state, **others)

    def watch(self, minutes=0):
        self.watcher.step(0)
        for _ in range(minutes):
            self.world.wait(minutes=1)
            self.watcher.step(0)

    def state(self):
        return self.world.call("owner", "list_sessions", ended=True)["sessions"][0]["state"]


@pytest.fixture
def desk(sqlite_url, tmp_path, monkeypatch):
    world = World(sqlite_url)
    monkeypatch.setenv("BELLPULL_PRESENCE", "desk")
    monkeypatch.setattr(reporting, "_start_watcher", lambda *_: None)
    with subprocess.Popen(["/bin/sh"], stdin=subprocess.PIPE, text=True, bufsize=1) as runtime:
        monkeypatch.setattr(processes, "_runtime", lambda _: processes.psutil.Process(runtime.pid))
        yield Desk(world, tmp_path / "codex.json", runtime)
    world.close()


def test_it_holds_what_a_runtime_left_behind_for_as_long_as_the_owner_types(desk):
    desk.report("finished")
    desk.call("notify_user", FINISHED)
    desk.runtime.kill()
    desk.runtime.wait()
    desk.watch(minutes=11)
    assert desk.toasts == [("codex · shop: finished", "All done")]
    assert desk.world.times() == ["10:10"]
    assert desk.state() == "ended"
    assert desk.folder.sessions() == []


def test_a_burst_is_one_toast(desk):
    desk.report("working")
    for number in range(3):
        desk.call("notify_user", {"text": f"Step {number}"})
    desk.watch()
    desk.call("notify_user", {"text": "One more"})
    desk.watch()
    assert desk.toasts == [("codex (and 2 more)", "Step 2")]


def test_it_sends_a_report_that_the_server_missed(desk):
    def refuse(*_):
        raise Unavailable("It is down.", "Start it.")

    desk.report("blocked", needs_you="Choose a model")
    with pytest.raises(Unavailable):
        desk.report("working", SimpleNamespace(call=refuse))
    desk.watch(minutes=11)
    assert desk.state() == "working"
    assert desk.world.phone.texts == []


def test_it_clears_a_card_only_once_its_hook_has_died(desk):
    desk.report("working")
    alive, dead = (desk.call("ask_user", {"question": "Which?", "session": "shop 1"}) for _ in range(2))
    desk.folder.save_card(dead["id"], f"{os.getpid()} 0.00")  # An earlier process with this number.
    with reporting.waiting_for(desk.link, alive["id"]):
        desk.watch()
    assert desk.world.decision(alive)["state"] == "open"
    assert desk.world.decision(dead)["state"] == "lapsed"
    assert desk.folder.cards() == {}


def test_a_blocked_session_goes_on_once_its_command_runs(desk):
    desk.report("blocked", needs_you="Allow it?", command="true; cat -u")
    desk.watch()
    before = desk.state()
    desk.runtime.stdin.write("cat -u\n")
    wait_for(lambda: desk.watch() or desk.state() == "working", what="the session to go on")
    desk.watch(minutes=11)
    assert before == "blocked"
    assert desk.world.phone.texts == []


def test_a_prompt_that_is_cancelled_without_a_hook_never_rings(desk, tmp_path):
    transcript = tmp_path / "transcript"
    transcript.write_text("cancelled\n")
    desk.report("blocked", needs_you="Allow it?", cancel_mark=(str(transcript), "cancelled"))
    desk.watch()
    before = desk.state()
    transcript.write_text("cancelled\ncancelled\n")
    desk.watch(minutes=11)
    assert before == "blocked"
    assert desk.state() == "finished"
    assert desk.world.phone.texts == []


HOOK = f"""
import sys
from pathlib import Path
from bellpull.client.connection import Connection
from bellpull.connect.links import use_link
from bellpull.connect.presence.reporting import report_session
use_link(link := Path(sys.argv[1]))
report_session(Connection(), link, **{NAMES}, state="blocked", needs_you="Choose a model")
"""
RUNTIME = "import os, sys; os.system(os.environ['HOOK']); print(flush=True); sys.stdin.read()"


def test_after_the_hook_has_exited_it_toasts_rings_when_the_owner_leaves_and_ends_with_the_runtime(
    served, sink, tmp_path
):
    link, keyboard = link_path(served.home, "codex"), tmp_path / "tty"
    Link("codex", "worker", served.token("codex"), "", None, {}).write(link)
    keyboard.touch()
    with desktop_session(tmp_path) as desktop:
        environ = {name: value for name, value in served.environ.items() if name != "BELLPULL_PRESENCE"} | {
            "HOOK": shlex.join([sys.executable, "-c", HOOK, str(link)]),
            "SSH_TTY": str(keyboard),
            "WAYLAND_DISPLAY": str(tmp_path / "no-compositor"),
            "DBUS_SESSION_BUS_ADDRESS": desktop.address,
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", RUNTIME], env=environ, **pipes) as runtime:
            runtime.stdout.readline()
            (toast,) = wait_for(desktop.toasts, what="the toast")
            rung_at_the_desk = len(sink.requests)
            listing, status = served.output("sessions"), served.run("status").stdout
            os.utime(keyboard, (time.time() - 600,) * 2)
            wait_for(lambda: sink.requests, what="the phone to ring")
    wait_for(lambda: not WatchFolder(link).sessions(), what="the watcher to finish")
    assert toast["summary"] == "codex · shop: needs you"
    assert rung_at_the_desk == 0
    assert "shop  blocked since" in listing
    assert "1 blocked (Codex in shop" in status
    assert len(sink.requests) == 1
    assert served.json("sessions", "--ended")["sessions"][0]["state"] == "ended"
