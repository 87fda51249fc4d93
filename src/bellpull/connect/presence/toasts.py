"""Shows the owner at the desk what is being held for them, wherever a session can reach them."""

import json
import os
import sys
from contextlib import suppress
from subprocess import SubprocessError

from bellpull.connect.presence.commands import RUNTIME_TTY, Surroundings, run
from bellpull.connect.presence.desktops import has_desktop
from bellpull.connect.presence.probes import tmux_clients
from bellpull.core import failures
from bellpull.core.text.display import cut, printable

DESKTOP_SECONDS = 30
LINE_CHARACTERS = 200
TMUX_MILLISECONDS = 5000


def show(surroundings: Surroundings, title: str, text: str) -> None:
    line = cut(printable(" ".join(f"bellpull: {title}: {text}".split())), LINE_CHARACTERS)
    with suppress(OSError, SubprocessError, ValueError):
        if "TMUX" in surroundings:
            _in_tmux(surroundings, line)
        elif "SSH_TTY" in surroundings:
            _in_terminal(surroundings["SSH_TTY"], line)
        elif RUNTIME_TTY in surroundings and not has_desktop(surroundings):
            _in_terminal(surroundings[RUNTIME_TTY], line)
    if has_desktop(surroundings):
        # In a process of its own, which has the session's desktop and gives its memory back.
        command = sys.executable, "-P", "-m", "bellpull.cli.toast"
        try:
            run(surroundings, *command, text=json.dumps([title, text]), seconds=DESKTOP_SECONDS)
        except (OSError, SubprocessError):
            failures.record("hook")


def _in_tmux(surroundings: Surroundings, line: str) -> None:
    _, client = max(tmux_clients(surroundings))
    # tmux expands # and %, and takes a final semicolon for the end of the command.
    literal = line.replace("#", "##").replace("%", "%%") + " "
    run(surroundings, "tmux", "display-message", "-c", client, "-d", str(TMUX_MILLISECONDS), literal)


def _in_terminal(device: str, line: str) -> None:
    """Many terminals show OSC 9 as a toast on their own desktop. The others only ring the bell that follows."""
    handle = os.open(device, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        os.write(handle, f"\x1b]9;{line}\x07\x07".encode())
    finally:
        os.close(handle)
