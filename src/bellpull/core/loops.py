"""The base class of background loops, and the threads that run them in real time."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, ClassVar, NamedTuple

from sqlalchemy import Select

from bellpull.core import failures
from bellpull.core.clock import Clock, monotonic
from bellpull.core.db.database import Database
from bellpull.core.errors import Unavailable

log = logging.getLogger(__name__)

# How often the wall clock is read. A timer alone would be late after the machine has slept.
TICK_SECONDS = 0.5
# How often a loop checks for work that another process has stored.
POLL_SECONDS = 5.0
STALE_SECONDS = 60.0
AFTER_FAILURE = timedelta(seconds=1)


class LoopProgress(NamedTuple):
    advancing: bool
    # Since it last completed a step.
    seconds: float
    # Why its last step failed, or why it takes none.
    problem: str
    # What its last step raised.
    error: Exception | None = None


class Loop(ABC):
    name: str
    # The longest that a healthy step takes, including its waits for the database and for outside services.
    step_seconds: float = 10.0
    # The hint that wakes it before it is due. A loop may change this inside a write transaction.
    follows: str | None = None
    # Whatever runs the loop replaces these two. A loop that is stepped by hand reports no progress.
    advancing: Callable[[], bool] = staticmethod(lambda: False)
    progress: Callable[[], LoopProgress | None] = staticmethod(lambda: None)

    @abstractmethod
    def step(self, now: datetime) -> datetime | None:
        """Do a bounded piece of work. Return when there is more, or None if only a hint can bring more.

        A step may be taken early, so it finds out for itself what is due.
        """

    def finish(self, now: datetime) -> None:  # noqa: B027 - most loops keep nothing between steps
        """Commit what is still in memory before the process ends."""


class DueLoop(Loop):
    """A loop over rows that store when they are due. It takes no write lock until one is."""

    # Selects the earliest time at which a row is due.
    next_due: ClassVar[Select[Any]]

    def __init__(self, database: Database) -> None:
        self._database = database

    def step(self, now: datetime) -> datetime | None:
        with self._database.read() as tx:
            due: datetime | None = tx.execute(self.next_due).scalar()
        if due is None or due > now:
            return due
        self.run_due(now)
        return now

    @abstractmethod
    def run_due(self, now: datetime) -> None:
        """Deal with some or all of the rows that are due."""


def earliest(moments: Iterable[datetime | None]) -> datetime | None:
    return min((moment for moment in moments if moment is not None), default=None)


class LoopRunner:
    """Gives each loop a thread of its own, so that one which is stuck delays no other."""

    def __init__(self, loops: Sequence[Loop], database: Database, clock: Clock) -> None:
        self._threads = [_LoopThread(loop, clock) for loop in loops]
        for thread in self._threads:
            database.listen(thread.wake_for)

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """Let each step in progress end, so that a clean stop repeats no message."""
        for thread in self._threads:
            thread.stopping = True
            thread.woken.set()
        for thread in self._threads:
            thread.join(STALE_SECONDS)

    def advancing(self, within: float = STALE_SECONDS) -> bool:
        """Whether no loop has died, failed on every step for `within` seconds, or spent as long on one step.

        Sleeping counts as advancing, and so does a step that is within its loop's `step_seconds`.
        """
        return all(thread.is_advancing(within) for thread in self._threads)


class _LoopThread(threading.Thread):
    def __init__(self, loop: Loop, clock: Clock) -> None:
        super().__init__(name=loop.name, daemon=True)
        self._loop = loop
        self._clock = clock
        self._problem = ""
        self._error: Exception | None = None
        self.woken = threading.Event()
        self.stopping = False
        self._stepped_at = monotonic()
        # When the first step since the last successful one began.
        self._trying_since: float | None = None
        loop.advancing = lambda: self.is_advancing(STALE_SECONDS) and not self._problem
        loop.progress = self._progress

    def is_advancing(self, within: float) -> bool:
        since, allowed = self._trying_since, within if self._problem else max(within, self._loop.step_seconds)
        return self.is_alive() and (since is None or monotonic() - since < allowed)

    def _progress(self) -> LoopProgress:
        problem = self._problem if self.is_alive() else "its thread has ended"
        return LoopProgress(self.is_advancing(STALE_SECONDS), monotonic() - self._stepped_at, problem, self._error)

    def wake_for(self, hints: set[str]) -> None:
        if self._loop.follows in hints:
            self.woken.set()

    def run(self) -> None:
        while True:
            self.woken.clear()
            if self.stopping:
                break
            self._sleep(self._step())
        try:
            self._loop.finish(self._clock.now())
        except Exception as fault:  # noqa: BLE001 - the top of the loop
            self._report(fault)

    def _step(self) -> datetime | None:
        self._trying_since = self._trying_since or monotonic()
        try:
            due = self._loop.step(self._clock.now())
        except Exception as fault:  # noqa: BLE001 - the top of the loop
            self._report(fault)
            return self._clock.now() + AFTER_FAILURE
        self._trying_since, self._stepped_at, self._problem, self._error = None, monotonic(), "", None
        return due

    def _sleep(self, due: datetime | None) -> None:
        poll = monotonic() + POLL_SECONDS
        if due is None:
            self.woken.wait(POLL_SECONDS)
            return
        while monotonic() < poll:
            left = (due - self._clock.now()).total_seconds()
            if left <= 0 or self.woken.wait(min(left, TICK_SECONDS)):
                return

    def _report(self, fault: Exception) -> None:
        """Log a failure once for as long as it lasts."""
        failures.record("loop")
        problem = fault.message if isinstance(fault, Unavailable) else type(fault).__name__
        if problem != self._problem:
            trace = None if isinstance(fault, Unavailable) else fault
            log.error("The %s loop cannot advance: %s", self.name, problem, exc_info=trace)
        self._problem, self._error = problem, fault
