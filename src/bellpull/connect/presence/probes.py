"""Combines what the desktop and the terminal say about the owner's last input. Whatever is unknown means away."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import SubprocessError
from typing import TypeVar

from bellpull.connect.presence.commands import PROBE_SECONDS, RUNTIME_TTY, Surroundings, own_surroundings, run
from bellpull.connect.presence.desktops import read_desktop
from bellpull.core.clock import SKEW, SystemClock, monotonic
from bellpull.core.limits import AWAY_SECONDS

T = TypeVar("T")
# A terminal's times are rounded down, and the two probes do not run at the same instant.
_SAME_INPUT_SECONDS = 3


def at_desk() -> bool:
    idle = idle_seconds()
    return idle is not None and idle < AWAY_SECONDS


def idle_seconds(surroundings: Surroundings | None = None) -> float | None:
    """How long ago the owner last gave input. None if the screen is locked, or no probe answers in time."""
    surroundings = own_surroundings() if surroundings is None else surroundings
    if chosen := surroundings.get("BELLPULL_PRESENCE", "").strip().lower():
        return 0.0 if chosen == "desk" else None
    answers = _start(lambda: read_desktop(surroundings)), _start(lambda: _terminal_idle(surroundings))
    desktop, terminal = answers[0](), answers[1]()
    if desktop is None:
        return terminal
    # Input that the desktop never saw came over SSH, so it counts even while this screen is locked.
    may_be_remote = "TMUX" in surroundings or "SSH_TTY" in surroundings
    if may_be_remote and terminal is not None and terminal < desktop.idle_seconds - _SAME_INPUT_SECONDS:
        return terminal
    return None if desktop.locked else desktop.idle_seconds


def _start(probe: Callable[[], T | None]) -> Callable[[], T | None]:
    """Run a probe in a thread. The function returned waits for its answer, and gives None if it fails or is late."""
    answers: list[T | None] = []

    def attempt() -> None:
        with suppress(OSError, SubprocessError, ValueError):
            answers.append(probe())

    thread, deadline = threading.Thread(target=attempt, daemon=True), monotonic() + PROBE_SECONDS + 0.2
    thread.start()

    def wait() -> T | None:
        thread.join(deadline - monotonic())
        return answers[0] if answers else None

    return wait


def _terminal_idle(surroundings: Surroundings) -> float | None:
    # Inside tmux, SSH_TTY names the terminal from which the pane was made, which may be someone else's by now.
    if "TMUX" in surroundings:
        last = max((at for at, _ in tmux_clients(surroundings)), default=None)
    else:
        terminal = surroundings.get("SSH_TTY") or surroundings.get(RUNTIME_TTY)
        last = Path(terminal).stat().st_atime if terminal else None
    if last is None:
        return None
    idle = SystemClock().now().timestamp() - last
    return max(idle, 0) if idle > -SKEW.total_seconds() else None


def tmux_clients(surroundings: Surroundings) -> list[tuple[float, str]]:
    """The time of each attached client's last input, with its name."""
    lines = run(surroundings, "tmux", "list-clients", "-F", "#{client_activity} #{client_name}").splitlines()
    return [(float(at), name) for at, name in (line.split(" ", 1) for line in lines)]
