"""What a server leaves in the home for the watchdog: a stamp of its progress, and how to reach the owner."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from bellpull.bot.bots import POLLING, Bot
from bellpull.core import failures, status_files
from bellpull.core.clock import Clock
from bellpull.core.config.watchdog import WatchdogConfig
from bellpull.core.db.database import Database
from bellpull.core.home import Home
from bellpull.core.loops import POLL_SECONDS, Loop, LoopRunner
from bellpull.core.zone import owner_zone
from bellpull.notices.active_channels import ChannelState
from bellpull.notices.pacing import Pacing
from bellpull.server.systemd import systemd_patience, tell_systemd

log = logging.getLogger(__name__)


class _NoteFile:
    """A file that the server can do without: failing to write it is logged once, and stops nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._failing = False

    def write(self, note: status_files.StatusFile) -> None:
        try:
            status_files.write_note(self.path, note)
        except OSError as error:
            failures.note("stamp")
            if not self._failing:
                log.error("Cannot write %s for the watchdog: %s", self.path, error.strerror)
            self._failing = True
        else:
            self._failing = False


class StatusWriter:
    """It has a thread of its own and never uses the database, so it can still say that the loops are stuck."""

    def __init__(
        self, home: Home, process: str, runner: LoopRunner, loops: Sequence[Loop], clock: Clock, config: WatchdogConfig
    ) -> None:
        self._file = _NoteFile(status_files.server_path(home.path, process))
        self._runner, self._loops, self._clock = runner, loops, clock
        self._within = config.stale_seconds / 3
        self._every = min(config.every_seconds, (systemd_patience() or config.stale_seconds) / 4)
        self._beats = 0

    @contextmanager
    def stamping(self) -> Iterator[None]:
        over = threading.Event()
        thread = threading.Thread(target=self._run, args=[over], name="stamp", daemon=True)
        # This is no beat, so a server that dies each time just after it starts does not pass for a sound one.
        self._stamp("advancing")
        thread.start()
        tell_systemd("READY=1")
        try:
            yield
        finally:
            tell_systemd("STOPPING=1")
            over.set()
            thread.join()
            self._stamp("stopped")

    def beat(self) -> None:
        if self._runner.advancing(self._within):
            self._beats += 1
            tell_systemd("WATCHDOG=1")
            self._stamp("advancing")
        else:
            self._stamp("stalled", self._cause())

    def _run(self, over: threading.Event) -> None:
        while not over.wait(self._every):
            self.beat()

    def _cause(self) -> str:
        pulses = ((loop.name, loop.pulse()) for loop in self._loops)
        ailing = {name: pulse.trouble for name, pulse in pulses if pulse and (pulse.trouble or not pulse.advancing)}
        names = ", ".join(list(ailing)[:3]) + f" and {len(ailing) - 3} more" * (len(ailing) > 3)
        return f"{names[:120]}: {next(iter(ailing.values()))[:200] or 'stuck'}" if ailing else ""

    def _stamp(self, state: Literal["advancing", "stalled", "stopped"], cause: str = "") -> None:
        self._file.write(
            status_files.ServerStatus(
                beats=self._beats, state=state, at=self._clock.now(), every_seconds=self._every, cause=cause
            )
        )


class DestinationCopy(Loop):
    name = "destinations"
    follows = POLLING

    def __init__(self, home: Home, database: Database, bots: Sequence[Bot], config: WatchdogConfig) -> None:
        self._file = _NoteFile(status_files.destinations_path(home.path))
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
        if destinations != status_files.read_note(self._file.path, status_files.Destinations):
            self._file.write(destinations)
        return now + timedelta(seconds=self._every) if self._every < POLL_SECONDS else None
