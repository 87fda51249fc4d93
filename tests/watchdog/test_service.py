"""`bellpull service`, against stand-ins for the managers' commands. Nothing here reaches a real one."""

import json
import os
import plistlib
import shlex
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch
from xml.etree import ElementTree

import click
import pytest
from click.testing import CliRunner

from bellpull.cli import service
from bellpull.cli.main import bellpull
from bellpull.core import status_files
from bellpull.core.errors import Invalid
from bellpull.watchdog.service.plan import SERVICE_COMMANDS, ServicePlan
from bellpull.watchdog.service.systemd import Systemd
from tests.support.programs import require
from tests.watchdog.rig import Rig

AWKWARD = "my 100%h $HOME & 门铃"


class Machine:
    def __init__(self, folder):
        self.folder, self.home, self.units = folder, folder / AWKWARD, folder / ".config/systemd/user"
        self.saved = self.home / "service-environment.json"
        (folder / "bin").mkdir()
        for program in ("systemctl", "loginctl", "schtasks"):
            self.stand_in(program)
        self.stand_in("launchctl", '[ "$1" != print ]')
        os.environ |= {"HOME": str(folder), "XDG_CONFIG_HOME": str(folder / ".config"), "PATH": str(folder / "bin")}
        os.environ["BELLPULL_HOME"] = str(self.home)

    def stand_in(self, program, ending="true"):
        path = self.folder / "bin" / program
        path.write_text(f'#!/bin/sh\necho "{program} $*" >> {shlex.quote(str(self.folder))}/calls\n{ending}\n')
        path.chmod(0o755)

    @property
    def calls(self):
        return (self.folder / "calls").read_text().splitlines()

    def run(self, *arguments, code=0):
        result = CliRunner().invoke(bellpull, ["service", *arguments], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setattr(service, "_NATIVE", "systemd")
    with patch.dict(os.environ, clear=True):
        yield Machine(tmp_path)


def test_installing_twice_and_uninstalling_twice(machine):
    done = machine.run("install")
    assert "start at boot" in done.stdout
    first = {path.name: path.read_text() for path in machine.units.iterdir()}
    machine.run("install")
    assert {path.name: path.read_text() for path in machine.units.iterdir()} == first
    watchdog, server = sorted(first)
    assert {"Type=notify", "WatchdogSec=540", "Restart=always"} <= set(first[server].splitlines())
    for verb in ("enable", "restart"):
        assert f"systemctl --user {verb} {server} {watchdog}" in machine.calls
    Rig(machine.home)
    machine.run("uninstall")
    assert machine.calls[-3:-1] == [f"systemctl --user disable --now {unit}" for unit in (watchdog, server)]
    assert list(machine.units.iterdir()) == []
    assert status_files.read_watchdog(machine.home) is None
    done = machine.run("uninstall")
    assert "No service is installed" in done.stdout


def test_two_homes_have_their_own_units(machine):
    machine.run("install")
    del os.environ["BELLPULL_HOME"]
    machine.run("install")
    names = {path.name for path in machine.units.iterdir()}
    assert len(names) == 4
    assert {"bellpull.service", "bellpull-watchdog.service"} < names


def test_refused_lingering_is_explained(machine):
    machine.stand_in("loginctl", "echo Access denied >&2; false")
    done = machine.run("install")
    assert "sudo loginctl enable-linger" in done.stdout


def test_with_no_manager_no_unit_is_written(machine):
    machine.stand_in("systemctl", "echo Failed to connect to bus >&2; false")
    done = machine.run("install", code=1)
    assert "Failed to connect to bus" in done.stderr
    assert not machine.units.exists()


def test_variables_that_it_relies_on_reach_the_service_privately(machine, monkeypatch):
    machine.home.mkdir()
    (machine.home / "config.toml").write_text(
        '[agent]\ncommand = "claude"\nenv = ["MINE"]\n[agent.strangers]\nmodel = "anthropic:any"'
    )
    secrets = dict.fromkeys(["TELEGRAM_BOT_TOKEN", "ANTHROPIC_API_KEY", "MINE"], "1:s3cret")
    secrets["BELLPULL_WATCHDOG__PING_URL"] = "http://127.0.0.1:9/s3cret"
    os.environ |= secrets | {"BELLPULL_TOKEN": "no", "UNRELATED_KEY": "no"}
    shown = machine.run("install", "--print").output
    assert not machine.saved.exists()
    assert not machine.units.exists()
    assert not (machine.folder / "calls").exists()
    for said in (shown, machine.run("install").output):
        assert all(name in said for name in [*secrets, "PATH"])
        assert "s3cret" not in said
    assert not any("s3cret" in path.read_text() for path in machine.units.iterdir())
    assert machine.saved.stat().st_mode & 0o077 == 0

    def lose_them():
        for name in secrets:
            del os.environ[name]

    lose_them()
    machine.run("install")
    assert json.loads(machine.saved.read_text()) == secrets | {"PATH": os.environ["PATH"]}
    lose_them()
    monkeypatch.setattr(service, "serve", click.command()(lambda: print(os.environ["MINE"])))
    done = machine.run("run", "serve")
    assert done.stdout == "1:s3cret\n"
    machine.run("uninstall")
    assert not machine.saved.exists()


@pytest.mark.parametrize("system", [False, True])
def test_systemd_accepts_the_units_and_reads_awkward_paths_back(tmp_path, system):
    analyze, python = require("systemd-analyze"), tmp_path / AWKWARD / "python"
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    home = f'/srv/{AWKWARD} "a\\b"'
    manager = Systemd(ServicePlan(Path(home), str(python), "daemon", {"BELLPULL_HOME": home}, 180, system))
    units = [tmp_path / manager.path(verb).name for verb in SERVICE_COMMANDS]
    for verb, unit in zip(SERVICE_COMMANDS, units, strict=True):
        unit.write_text(manager.definition(verb))

    def verify(**environ):
        environ |= {"XDG_RUNTIME_DIR": str(tmp_path), "HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}
        command = [analyze, "--system" if system else "--user", "verify", "--man=no", *units]
        return subprocess.run(command, env=environ, capture_output=True, text=True)

    done = verify()
    assert done.returncode == 0
    assert [line for line in done.stderr.splitlines() if "bellpull" in line] == []
    assert f"Environment: BELLPULL_HOME={home}\n" in verify(SYSTEMD_LOG_LEVEL="debug").stdout
    python.unlink()
    assert f"{python} is not executable" in verify().stderr


def test_a_path_that_systemd_cannot_run_is_refused():
    with pytest.raises(Invalid, match="quote"):
        Systemd(ServicePlan(Path("/srv"), "/o'brien/python", "daemon", {}, 180)).definition("serve")


def test_launchd_is_given_two_agents(machine, monkeypatch):
    monkeypatch.setattr(service, "_NATIVE", "launchd")
    machine.run("install")
    paths = sorted((machine.folder / "Library/LaunchAgents").iterdir())
    for path, verb in zip(paths, ["watchdog", "serve"], strict=True):
        job = plistlib.loads(path.read_bytes())
        assert job["ProgramArguments"][0] == sys.executable
        assert job["ProgramArguments"][-1] == verb
        assert job["EnvironmentVariables"] == {"BELLPULL_HOME": str(machine.home)}
        assert job["KeepAlive"]
        assert job["Label"] == path.stem
        assert f"launchctl bootstrap gui/{os.getuid()} {path}" in machine.calls
    machine.run("uninstall")
    assert not any(path.exists() for path in paths)


def test_task_scheduler_is_given_two_tasks(machine, monkeypatch):
    monkeypatch.setattr(service, "_NATIVE", "windows")
    machine.run("install")
    for path, verb in zip(sorted(machine.home.glob("*.xml")), ["watchdog", "serve"], strict=True):
        task = ElementTree.parse(path)
        assert task.findtext(".//{*}Arguments").endswith(f'run {verb} --home "{machine.home}" --log')
        assert task.findtext(".//{*}BootTrigger/{*}Enabled") == "true"
        assert task.findtext(".//{*}ExecutionTimeLimit") == "PT0S"
        assert f"schtasks /Create /TN {path.stem} /XML {path} /F" in machine.calls
    machine.run("uninstall")
    assert sum("/Delete" in call for call in machine.calls) == 2


def test_another_platform_is_only_shown(machine):
    done = machine.run("install", "--print", "--platform", "launchd")
    assert "<plist" in done.stdout
    done = machine.run("install", "--system", code=2)
    assert "only with --print" in done.stderr
    assert not machine.home.exists()
