"""Runs the programs that probes and toasts use, in a session's own environment."""

import os
import subprocess
from collections.abc import Mapping

from bellpull.connect.presence.processes import runtime_terminal

# Environment variables, and under `RUNTIME_TTY` the runtime's own terminal.
Surroundings = Mapping[str, str]

# The variables that say which desktop and terminal a session has.
_VARIABLES = (
    "BELLPULL_PRESENCE",
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "PATH",
    "SSH_CONNECTION",
    "SSH_TTY",
    "TMUX",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_CURRENT_DESKTOP",
    "XDG_RUNTIME_DIR",
    "XDG_SESSION_ID",
)
RUNTIME_TTY = "RUNTIME_TTY"
PROBE_SECONDS = 1.5


def own_surroundings() -> dict[str, str]:
    found = {name: os.environ.get(name) for name in _VARIABLES} | {RUNTIME_TTY: runtime_terminal()}
    return {name: value for name, value in found.items() if value}


def run(surroundings: Surroundings, *command: str, text: str = "", seconds: float = PROBE_SECONDS) -> str:
    """Give a program `text` and return its output. Raises `OSError` or `SubprocessError` if it fails or hangs."""
    others = {name: value for name, value in os.environ.items() if name not in _VARIABLES}
    return subprocess.run(
        command,
        input=text,
        env={**others, **surroundings},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=seconds,
        check=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ).stdout
