"""How a hook tells the server about its session, and leaves the watcher to go on telling it."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import Timeout

from bellpull.client.connection import Connection
from bellpull.connect.presence.commands import own_surroundings
from bellpull.connect.presence.probes import idle_seconds
from bellpull.connect.presence.processes import children_running, own_process, runtime_process
from bellpull.connect.presence.records import ExpectedText, SessionRecord, WatchFolder
from bellpull.core import failures
from bellpull.core.errors import RateLimited, Unavailable


def report_session(
    server: Connection,
    link_file: Path,
    *,
    session: str,
    runtime: str,
    project: str,
    state: str | None = None,
    detail: str | None = None,
    needs_you: str | None = None,
    command: str | None = None,
    cancel_mark: tuple[str, str] | None = None,
    by_owner: bool = False,
) -> None:
    """Report a session's state with the owner's presence. Call it before sending any card or notice of that session.

    With `command`, a blocked session counts as working again once the runtime starts that shell command. With
    `cancel_mark`, it counts as finished once that file gains that text.
    """
    folder, surroundings = WatchFolder(link_file), own_surroundings()
    # The server writes a label on one line, and the watcher must recognise it.
    names = {"session": " ".join(session.split()), "runtime": runtime, "project": project}
    report: dict[str, Any] = names | {"process": runtime_process(link_file)}
    record = SessionRecord(report | {"state": state, "detail": detail or None, "by_owner": by_owner}, surroundings)
    earlier = folder.session(record.label)
    if state is None and earlier and earlier.missed and earlier.report["process"] == report["process"]:
        record = record._replace(report=earlier.report)
    if command and command.strip():
        record = record._replace(command=command, earlier_children=children_running(report["process"], command))
    if cancel_mark:
        record = record._replace(cancellation=ExpectedText.from_now(*cancel_mark))
    fresh = {"needs_you": needs_you, "idle_seconds": idle_seconds(surroundings)}
    # Saved first, so that a running watcher does not follow this report with one from the older record.
    _hand_over(folder, record)
    try:
        server.call("report_session", record.report | fresh)
    except (Unavailable, RateLimited):
        _hand_over(folder, record._replace(missed=True))
        raise
    finally:
        _start_watcher(folder, link_file)


@contextmanager
def waiting_for(link_file: Path, card: str) -> Iterator[None]:
    """Have the watcher clear a card if this process is killed inside the block."""
    folder = WatchFolder(link_file)
    with suppress(OSError):
        folder.save_card(card, own_process())
    try:
        yield
    finally:
        folder.forget_card(card)


def _hand_over(folder: WatchFolder, record: SessionRecord) -> None:
    try:
        folder.save(record)
    except OSError:
        failures.record("hook")  # Without a watcher the owner soon counts as away, so nothing is kept from them.


def _start_watcher(folder: WatchFolder, link_file: Path) -> None:
    with suppress(Timeout, OSError):
        with folder.lock():
            pass
        # It must hold none of the hook's pipes, or the runtime would wait for it. Its folder may not be the project's,
        # which could then not be unmounted.
        watcher = subprocess.Popen(
            [sys.executable, "-P", "-m", "bellpull.connect.presence.watcher", str(link_file.absolute())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=link_file.absolute().anchor,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
        watcher.returncode = 0  # It outlives this process, so there is nothing to wait for.
