"""Reports the server's progress to the watchdog and to systemd, and tells the watchdog how to reach the owner."""

import logging
import os
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from bellpull.bot.bots import POLLING, Bot
from bellpull.core import failures, status_files
from bellpull.core.clock import Clock
from bellpull.core.config.sections import WatchdogConfig
from bellpull.core.db.database import Database
from bellpull.core.home import Home
from bellpull.core.loops import POLL_SECONDS, Loop, LoopRunner
from bellpull.core.zone import owner_zone
from bellpull.notices.active_channels import ChannelState
from bellpull.notices.pacing import Pacing

log = logging.getLogger(__name__)


def _notify_systemd(state: str) -> None:
    """Does nothing unless systemd started this process."""
    address = os.environ.get("NOTIFY_SOCKET")
    if not address:
        return
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as connection:
            connection.settimeout(1)
            connection.sendto(state.encode(), f"\0{address[1:]}" if address.startswith("@") else address)
    except OSError:
        failures.record("systemd")


def _systemd_timeout() -> float | None:
    """The seconds after which systemd restarts a server that it has not heard from."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    return int(microseconds) / 1e6 if microseconds.isdecimal() else None


class _OptionalFile:
    """A file that the server can do without: failing to write it is logged once, and stops nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._failing = False

    def write(self, note: status_files.StatusFile) -> None:
        try:
            status_files.write_status(self.path, note)
        except OSError as error:
            failures.record("stamp")
            if not self._failing:
                log.error("Cannot write %s for the watchdog: %s", self.path, error.strerror)
            self._failing = True
        else:
            self._failing = False


class StatusWriter:
    """Writes the status file. It has its own thread and no database, so it can report that the loops are stuck."""

    def __init__(
        self, home: Home, process: str, runner: LoopRunner, loops: Sequence[Loop], clock: Clock, config: WatchdogConfig
    ) -> None:
        self._file = _OptionalFile(status_files.server_path(home.path, process))
        self._runner, self._loops, self._clock = runner, loops, clock
        self._within = config.stale_seconds / 3
        self._every = min(config.every_seconds, (_systemd_timeout() or config.stale_seconds) / 4)
        self._beats = 0

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Write the status every few seconds while the block runs, and `stopped` afterwards."""
        stopping = threading.Event()
        thread = threading.Thread(target=self._run, args=[stopping], name="stamp", daemon=True)
        # This does not count as a beat, so a server that crashes just after each start does not look healthy.
        self._write("advancing")
        thread.start()
        _notify_systemd("READY=1")
        try:
            yield
        finally:
            _notify_systemd("STOPPING=1")
            stopping.set()
            thread.join()
            self._write("stopped")

    def beat(self) -> None:
        if self._runner.advancing(self._within):
            self._beats += 1
            _notify_systemd("WATCHDOG=1")
            self._write("advancing")
        else:
            self._write("stalled", self._cause())

    def _run(self, stopping: threading.Event) -> None:
        while not stopping.wait(self._every):
            self.beat()

    def _cause(self) -> str:
        """Which loops are failing, and the first one's error."""
        progresses = ((loop.name, loop.progress()) for loop in self._loops)
        failing = {
            name: progress.problem
            for name, progress in progresses
            if progress and (progress.problem or not progress.advancing)
        }
        names = ", ".join(list(failing)[:3]) + f" and {len(failing) - 3} more" * (len(failing) > 3)
        return f"{names[:120]}: {next(iter(failing.values()))[:200] or 'stuck'}" if failing else ""

    def _write(self, state: Literal["advancing", "stalled", "stopped"], cause: str = "") -> None:
        self._file.write(
            status_files.ServerStatus(
                beats=self._beats, state=state, at=self._clock.now(), every_seconds=self._every, cause=cause
            )
        )


class DestinationCopy(Loop):
    """Copies paired chats, channel switches and quiet hours to a file, since the watchdog has no database."""

    name = "destinations"
    follows = POLLING

    def __init__(self, home: Home, database: Database, bots: Sequence[Bot], config: WatchdogConfig) -> None:
        self._file = _OptionalFile(status_files.destinations_path(home.path))
        self._database, self._bots = database, bots
        self._every = config.every_seconds

    def step(self, now: datetime) -> datetime | None:
        with self._database.read() as tx:
            quiet = Pacing.load(tx).quiet_hours
            destinations = status_files.Destinations(
                chats={bot.id: paired[0].chat for bot in self._bots if (paired := bot.state(tx).pairings)},
                off=tuple(sorted(ChannelState.load(tx).off)),
                quiet_hours=(quiet.start, quiet.end) if quiet else None,
                zone=owner_zone(tx),
            )
        if destinations != status_files.read_status(self._file.path, status_files.Destinations):
            self._file.write(destinations)
        return now + timedelta(seconds=self._every) if self._every < POLL_SECONDS else None
