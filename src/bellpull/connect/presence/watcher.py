"""The process that outlives a link's hooks. It reports presence, shows toasts, and notices what has died.

There is one for each connected runtime, for as long as any of its sessions runs or has a notice held.
"""

import json
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import Timeout

from bellpull.client.connection import Connection
from bellpull.connect.links import Link, use_link
from bellpull.connect.presence import toasts, wayland
from bellpull.connect.presence.commands import Surroundings
from bellpull.connect.presence.desktops import needs_wayland_listener
from bellpull.connect.presence.probes import idle_seconds
from bellpull.connect.presence.processes import children_running, is_running
from bellpull.connect.presence.records import ExpectedText, SessionRecord, WatchFolder
from bellpull.core import limits
from bellpull.core.clock import monotonic
from bellpull.core.errors import BellpullError, Invalid, NotFound, RateLimited, Unavailable

# How often it reports while something is held, and otherwise. A newly held notice ends the longer wait.
HELD_SECONDS, QUIET_SECONDS = 2, 10
# What is held sooner than this after a toast shares the next one.
TOAST_GAP_SECONDS = 10

ShowToast = Callable[[Surroundings, str, str], object]


class SessionWatcher:
    def __init__(self, folder: WatchFolder, server: Connection, show_toast: ShowToast) -> None:
        self._folder = folder
        self._server = server
        self._show_toast = show_toast
        self._held: list[Any] = []
        self._toasted: set[str] = set()
        self._next_toast = 0.0
        # What it has reported in the hooks' place, by session, so as not to repeat it.
        self._sent: dict[str, tuple[SessionRecord, dict[str, Any]]] = {}
        self._listeners: dict[str, threading.Thread] = {}

    def step(self, wait_seconds: float) -> None:
        """Report once, wait that long for a notice to be held, and show what is new."""
        self._clear_abandoned_cards()
        records = self._folder.sessions()[: limits.LIVE_SESSIONS]
        ended = [record for record in records if self._catch_up(record)]
        idle = self._probe(records)
        reports = [{"session": label, "idle_seconds": seconds} for label, seconds in idle.items()]
        arguments = {
            "sessions": reports,
            "after": self._held[-1]["id"] if self._held else None,
            "wait_seconds": 0 if self._held else wait_seconds,
        }
        answer = self._server.call("report_presence", arguments)
        self._held = answer["held"]
        self._toast(answer["newest"], records, idle)
        for record in ended:
            if all(notice["session"] != record.label for notice in self._held):
                self._folder.forget(record)
                self._sent.pop(record.label, None)

    def _clear_abandoned_cards(self) -> None:
        for card, process in self._folder.cards().items():
            if not is_running(process):
                with suppress(NotFound):
                    self._server.call("settle_at_terminal", {"id": card, "outcome": "abandoned"})
                self._folder.forget_card(card)

    def _catch_up(self, record: SessionRecord) -> bool:
        """Report what the session's hooks could not, and return whether it has ended."""
        report = record.report
        if report["state"] != "ended" and not is_running(report["process"]):
            report = report | {"state": "ended", "detail": "Its process is gone."}
        elif record.cancellation and ExpectedText(*record.cancellation).has_come():
            report = report | {"state": "finished", "detail": "It was interrupted at the terminal."}
        elif record.command and set(children_running(report["process"], record.command)) - {*record.earlier_children}:
            report = report | {"state": "working", "detail": None}
        if (record.missed or report != record.report) and self._sent.get(record.label) != (record, report):
            with suppress(Invalid):
                self._server.call("report_session", report | {"idle_seconds": idle_seconds(record.surroundings)})
            self._sent[record.label] = record, report
        return bool(report["state"] == "ended")

    def _probe(self, records: Sequence[SessionRecord]) -> dict[str, float | None]:
        """Each session's idle time. Sessions in the same surroundings are probed once."""
        answers: dict[str, float | None] = {}
        idle = {}
        for record in records:
            if (key := json.dumps(record.surroundings)) not in answers:
                self._follow_wayland(record.surroundings)
                answers[key] = idle_seconds(record.surroundings)
            idle[record.label] = answers[key]
        return idle

    def _follow_wayland(self, surroundings: Surroundings) -> None:
        if needs_wayland_listener(surroundings):
            listener = self._listeners.get(display := surroundings["WAYLAND_DISPLAY"])
            if not (listener and listener.is_alive()):
                self._listeners[display] = _in_thread(wayland.listen, surroundings)

    def _toast(self, newest: Any, records: Sequence[SessionRecord], idle: dict[str, float | None]) -> None:
        new = [notice for notice in self._held if notice["id"] not in self._toasted]
        present = [(seconds, label) for label, seconds in idle.items() if seconds is not None]
        if not (new and present) or monotonic() < self._next_toast:
            return
        self._toasted, self._next_toast = {notice["id"] for notice in self._held}, monotonic() + TOAST_GAP_SECONDS
        # Where the owner typed last, which need not be the session that wants them.
        surroundings = next(record.surroundings for record in records if record.label == min(present)[1])
        others = f" (and {len(new) - 1} more)" if len(new) > 1 else ""
        self._show_toast(surroundings, newest["title"] + others, newest["text"])


def _in_thread(work: Callable[..., object], *arguments: object) -> threading.Thread:
    def attempt() -> None:
        with suppress(OSError):
            work(*arguments)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    return thread


def watch(link_file: Path) -> None:
    folder = WatchFolder(link_file)
    # A hook that saves a session just as the lock is about to be released starts no watcher, hence the outer loop.
    while link_file.exists() and folder.sessions():
        with folder.lock():
            link = use_link(link_file)
            server = Connection(timeout=2 * QUIET_SECONDS)
            watcher = SessionWatcher(folder, server, lambda *toast: _in_thread(toasts.show, *toast))
            while link_file.exists() and link == Link.read(link_file) and folder.sessions():
                began = monotonic()
                try:
                    watcher.step(QUIET_SECONDS)
                except (Unavailable, RateLimited):
                    if not any(is_running(record.report["process"]) for record in folder.sessions()):
                        return  # The server finds out for itself that they have fallen silent.
                time.sleep(max(began + HELD_SECONDS - monotonic(), 0))


if __name__ == "__main__":
    # Another watcher runs, or the server refuses this one. The next hook tries again.
    with suppress(Timeout, BellpullError):
        watch(Path(sys.argv[1]))
