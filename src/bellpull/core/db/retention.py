"""The loop that deletes finished records once they are old enough."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from bellpull.core.clock_jumps import recent_jump, without_jump
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.loops import Loop
from bellpull.core.operations import keys

# Small enough that no call waits long for the write lock.
BATCH = 500
INTERVAL = timedelta(hours=6)
BETWEEN_BATCHES = timedelta(milliseconds=100)

# `cleanup(tx, before, batch)` deletes up to `batch` rows that ended before `before`, and returns how many.
Cleanup = Callable[[Tx, datetime, int], int]


class Retention(Loop):
    name = "retention"

    def __init__(self, database: Database, cleanups: Sequence[Cleanup], sweeps: Sequence[Cleanup]) -> None:
        self._sweeps = sweeps
        self._cleanups = cleanups
        self._database = database
        self._due: datetime | None = None

    def step(self, now: datetime) -> datetime | None:
        if self._due is None or not now < self._due <= now + INTERVAL:
            self._due = now + (BETWEEN_BATCHES if self._clean_up(now) >= BATCH else INTERVAL)
        return self._due

    def _clean_up(self, now: datetime) -> int:
        """Returns the most rows that one cleanup deleted. Each has its own transaction, so calls get in between."""
        with self._database.write() as tx:
            now = without_jump(now, recent_jump(tx, now))
            most = keys.delete_old(tx, now - keys.LIFETIME, BATCH)
        for sweep in self._sweeps:
            with self._database.write() as tx:
                most = max(most, sweep(tx, now, BATCH))
        for cleanup in self._cleanups:
            with self._database.write() as tx:
                if (days := GeneralSettings.load(tx).keep_days) is None:
                    break
                most = max(most, cleanup(tx, now - timedelta(days=days), BATCH))
        return most


class GeneralSettings(StoredState):
    stored_as = "general"

    keep_days: int | None = 365
