"""Desktops that cannot run here. The samples are written after the programs' documented output."""

import os
from types import SimpleNamespace

import pytest

from bellpull.connect.presence import probes
from bellpull.connect.presence.desktops import read_desktop, read_windows
from bellpull.connect.presence.probes import idle_seconds

HID = """+-o IOHIDSystem  <class IOHIDSystem, id 0x100000478, registered, matched, active, busy 0 (0 ms), retain 24>
    {
      "HIDIdleTimeDelta" = 5000000000
      "HIDIdleTime" = 42500000000
    }"""
ROOT = """+-o Root  <class IORegistryEntry, id 0x100000100, retain 26>
    {
      "IOConsoleUsers" = ({"kCGSSessionOnConsoleKey"=Yes,%s"kCGSSessionUserNameKey"="owner"})
    }"""
GNOME = {"XDG_CURRENT_DESKTOP": "ubuntu:GNOME", "WAYLAND_DISPLAY": "wayland-0", "DISPLAY": ":0"}


@pytest.fixture
def programs(tmp_path):
    """Makes a program that prints the output whose key is among its arguments. Returns a PATH with it."""

    def make(name, outputs, otherwise="exit 1"):
        cases = "".join(f"*{word}*) echo '{output}';;\n" for word, output in outputs.items())
        (tmp_path / name).write_text(f'#!/bin/sh\ncase "$*" in\n{cases}*) {otherwise};;\nesac\n')
        (tmp_path / name).chmod(0o755)
        return {"PATH": f"{tmp_path}{os.pathsep}{os.defpath}"}

    return make


@pytest.mark.parametrize(("key", "locked"), [("", False), ('"CGSSessionScreenIsLocked"=Yes,', True)])
def test_macos(programs, key, locked):
    path = programs("ioreg", {"IOHIDSystem": HID, "Root": ROOT % key})
    assert read_desktop(path, "darwin") == (42.5, locked)
    assert read_desktop(path | {"SSH_CONNECTION": "127.0.0.1 1 127.0.0.1 22"}, "darwin") is None


@pytest.mark.parametrize(
    ("ticks", "last_input", "desktop"), [(9000, 4000, 7), (1000, 2**32 - 4000, 7), (-1000, 2**32 - 6000, 0)]
)
def test_windows_whose_tick_count_wraps_around(ticks, last_input, desktop):
    def get_last_input(info):
        info[1] = last_input
        return info[0] == 8

    user32 = SimpleNamespace(GetLastInputInfo=get_last_input, OpenInputDesktop=lambda *_: desktop, CloseDesktop=id)
    reading = read_windows(SimpleNamespace(user32=user32, kernel32=SimpleNamespace(GetTickCount=lambda: ticks)))
    assert reading == (5, not desktop)


@pytest.mark.parametrize(
    ("idle", "lock", "expected"),
    [
        ("(uint64 7250,)", "(false,)", 7.25),
        ("(uint64 7250,)", "(true,)", None),
        ("(uint64 7250,)", "", None),
        ("Error: no such service", "(false,)", None),
    ],
)
def test_gnome(programs, idle, lock, expected):
    assert idle_seconds(GNOME | programs("gdbus", {"GetIdletime": idle, "GetActive": lock})) == expected


@pytest.mark.parametrize(
    ("desktop", "program", "unlocked", "locked"),
    [("KDE", "gdbus", "(false,)", "(true,)"), ("sway", "loginctl", "LockedHint=no", "LockedHint=yes")],
)
def test_the_lock_on_kde_and_through_logind(programs, tmp_path, desktop, program, unlocked, locked):
    (tmp_path / "bellpull-input-wayland-0").touch()
    wayland = {"WAYLAND_DISPLAY": "wayland-0", "XDG_RUNTIME_DIR": str(tmp_path), "XDG_SESSION_ID": "2"}
    surroundings = wayland | {"XDG_CURRENT_DESKTOP": desktop}
    assert idle_seconds(surroundings | programs(program, {"": unlocked})) < 60
    assert idle_seconds(surroundings | programs(program, {"": locked})) is None


@pytest.mark.parametrize("fault", ["exit 1", "exec sleep 3", r"printf '\377 x'"])
def test_a_broken_or_hanging_probe_means_away(programs, monkeypatch, fault):
    monkeypatch.setattr(probes, "PROBE_SECONDS", 0.1)
    programs("tmux", {}, fault)
    assert idle_seconds(GNOME | {"TMUX": "x"} | programs("gdbus", {}, fault)) is None


@pytest.mark.parametrize(("chosen", "expected"), [("desk", 0), (" Desk ", 0), ("away", None), ("dsek", None)])
def test_the_variable_overrides_the_probes(programs, chosen, expected):
    path = programs("gdbus", {"GetIdletime": "(uint64 7250,)", "GetActive": "(false,)"})
    assert idle_seconds(GNOME | path | {"BELLPULL_PRESENCE": chosen}) == expected


@pytest.mark.parametrize(("desktop_idle", "present"), [(0, False), (600_000, True)])
def test_typing_counts_behind_a_locked_screen_only_if_it_came_from_elsewhere(programs, tmp_path, desktop_idle, present):
    (tmp_path / "tty").touch()
    path = programs("gdbus", {"GetIdletime": f"(uint64 {desktop_idle},)", "GetActive": "(true,)"})
    idle = idle_seconds(GNOME | path | {"SSH_TTY": str(tmp_path / "tty")})
    assert (idle is not None) == present


def test_with_no_desktop_and_no_terminal_the_owner_is_away():
    assert idle_seconds({}) is None
