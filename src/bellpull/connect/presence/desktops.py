"""Reads each kind of desktop's idle time and lock. A probe that cannot tell raises."""

import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

from bellpull.connect.presence import wayland
from bellpull.connect.presence.commands import Surroundings, run

_GNOME_IDLE = "org.gnome.Mutter.IdleMonitor", "/org/gnome/Mutter/IdleMonitor/Core", "GetIdletime"
_GNOME_LOCK = "org.gnome.ScreenSaver", "/org/gnome/ScreenSaver", "GetActive"
_KDE_LOCK = "org.freedesktop.ScreenSaver", "/ScreenSaver", "GetActive"
_DESKTOP_SWITCHDESKTOP = 0x100


class DesktopReading(NamedTuple):
    idle_seconds: float
    locked: bool


def has_desktop(surroundings: Surroundings, platform: str = sys.platform) -> bool:
    if platform in ("darwin", "win32"):
        return "SSH_CONNECTION" not in surroundings  # Whoever sits at that screen is not using this session.
    return "DISPLAY" in surroundings or "WAYLAND_DISPLAY" in surroundings


def needs_wayland_listener(surroundings: Surroundings) -> bool:
    return "WAYLAND_DISPLAY" in surroundings and not _is(surroundings, "GNOME")


def read_desktop(surroundings: Surroundings, platform: str = sys.platform) -> DesktopReading | None:
    if not has_desktop(surroundings, platform):
        return None
    if platform == "darwin":
        return _macos(surroundings)
    if platform == "win32":
        import ctypes

        return read_windows(vars(ctypes)["windll"])
    if _is(surroundings, "GNOME"):
        idle = _match(r"\(uint64 (\d+),\)", _dbus(surroundings, *_GNOME_IDLE))
        return DesktopReading(int(idle) / 1000, _is_active(surroundings, _GNOME_LOCK))
    # X11's idle time misses what is typed into Wayland windows.
    if needs_wayland_listener(surroundings):
        return DesktopReading(wayland.idle_seconds(surroundings), _is_locked(surroundings))
    idle, saver_on = run(surroundings, sys.executable, "-I", "-S", str(Path(__file__).with_name("x11.py"))).split()
    return DesktopReading(int(idle) / 1000, saver_on == "True" or _is_locked(surroundings))


def _macos(surroundings: Surroundings) -> DesktopReading:
    nanoseconds = _match(r'"HIDIdleTime" = (\d+)', run(surroundings, "ioreg", "-r", "-c", "IOHIDSystem", "-d", "1"))
    users = _match(r'"IOConsoleUsers" = (.*)', run(surroundings, "ioreg", "-n", "Root", "-d", "1"))
    return DesktopReading(int(nanoseconds) / 1e9, '"CGSSessionScreenIsLocked"=Yes' in users)


def read_windows(libraries: Any) -> DesktopReading:
    import ctypes

    user32 = libraries.user32
    last_input = (ctypes.c_uint32 * 2)(8, 0)  # LASTINPUTINFO: its size, and a tick count.
    if not user32.GetLastInputInfo(last_input):
        raise OSError("GetLastInputInfo failed")
    milliseconds = (libraries.kernel32.GetTickCount() - last_input[1]) % 2**32
    if desktop := user32.OpenInputDesktop(0, False, _DESKTOP_SWITCHDESKTOP):
        user32.CloseDesktop(desktop)
    return DesktopReading(milliseconds / 1000, locked=not desktop)


def _is_locked(surroundings: Surroundings) -> bool:
    if _is(surroundings, "KDE"):
        return _is_active(surroundings, _KDE_LOCK)
    if session := surroundings.get("XDG_SESSION_ID"):
        hint = run(surroundings, "loginctl", "show-session", "--property=LockedHint", "--", session)
        return _match(r"LockedHint=(yes|no)", hint) == "yes"
    return False


def _is(surroundings: Surroundings, desktop: str) -> bool:
    return desktop in surroundings.get("XDG_CURRENT_DESKTOP", "").upper().split(":")


def _is_active(surroundings: Surroundings, screen_saver: tuple[str, str, str]) -> bool:
    return _match(r"\((true|false),\)", _dbus(surroundings, *screen_saver)) == "true"


def _dbus(surroundings: Surroundings, service: str, path: str, method: str) -> str:
    return run(surroundings, "gdbus", "call", "--session", "-d", service, "-o", path, "-m", f"{service}.{method}")


def _match(pattern: str, output: str) -> str:
    if found := re.search(pattern, output):
        return found[1]
    raise ValueError(f"The probe's output has no {pattern}")
