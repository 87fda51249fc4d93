"""Background work, and the threads that drive it by the wall clock."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from bellpull.core import failures
from bellpull.core.clock import Clock, monotonic
from bellpull.core.db.database import Database
from bellpull.core.errors import Unavailable

log = logging.getLogger(__name__)

# How often the wall clock is looked at. A timer alone would oversleep when the machine does.
TICK_SECONDS = 0.5
# How often a loop looks for work that another process left.
POLL_SECONDS = 5.0
STALE_SECONDS = 60.0
AFTER_FAILURE = timedelta(seconds=1)


class LoopProgress(NamedTuple):
    advancing: bool
    # Since it last completed a step.
    seconds: float
    # Why its last step failed, or why it takes none.
    trouble: str
    # What its last step raised.
    error: Exception | None = None


class Loop(ABC):
    name: str
    # The longest that one sound step takes, with its waits for the database and for outside services.
    step_seconds: float = 10.0
    # The hint that wakes it before it is due. A loop may change this inside a write transaction.
    follows: str | None = None
    # Whoever drives the loop replaces these. One that is stepped by hand, as in a simulation, has no pulse.
    advancing: Callable[[], bool] = staticmethod(lambda: False)
    pulse: Callable[[], LoopProgress | None] = staticmethod(lambda: None)

    @abstractmethod
    def step(self, now: datetime) -> datetime | None:
        """Do a bounded piece of work. Return when there is more, or None if only a hint can bring more.

        A step may be taken early, so it finds out for itself what is due.
        """

    def finish(self, now: datetime) -> None:  # noqa: B027 - most loops keep nothing between steps
        """Commit what is still in memory before the process ends."""


def earliest(moments: Iterable[datetime | None]) -> datetime | None:
    return min((moment for moment in moments if moment is not None), default=None)


class LoopRunner:
    """Gives each loop a thread of its own, so that one which is stuck delays no other."""

    def __init__(self, loops: Sequence[Loop], database: Database, clock: Clock) -> None:
        self._threads = [_LoopThread(loop, clock) for loop in loops]
        for thread in self._threads:
            database.listen(thread.hear)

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

        Resting counts as advancing, and so does a step that is within its loop's `step_seconds`.
        """
        return all(thread.fresh(within) for thread in self._threads)


class _LoopThread(threading.Thread):
    def __init__(self, loop: Loop, clock: Clock) -> None:
        super().__init__(name=loop.name, daemon=True)
        self._loop = loop
        self._clock = clock
        self._trouble = ""
        self._error: Exception | None = None
        self.woken = threading.Event()
        self.stopping = False
        self._stepped = monotonic()
        # When the first step began that has not been completed, by itself or by a later try.
        self._trying: float | None = None
        loop.advancing = lambda: self.fresh(STALE_SECONDS) and not self._trouble
        loop.pulse = self._pulse

    def fresh(self, within: float) -> bool:
        trying, allowed = self._trying, within if self._trouble else max(within, self._loop.step_seconds)
        return self.is_alive() and (trying is None or monotonic() - trying < allowed)

    def _pulse(self) -> LoopProgress:
        trouble = self._trouble if self.is_alive() else "its thread has ended"
        return LoopProgress(self.fresh(STALE_SECONDS), monotonic() - self._stepped, trouble, self._error)

    def hear(self, hints: set[str]) -> None:
        if self._loop.follows in hints:
            self.woken.set()

    def run(self) -> None:
        while True:
            self.woken.clear()
            if self.stopping:
                break
            self._rest(self._step())
        try:
            self._loop.finish(self._clock.now())
        except Exception as fault:  # noqa: BLE001 - the top of the loop
            self._report(fault)

    def _step(self) -> datetime | None:
        self._trying = self._trying or monotonic()
        try:
            due = self._loop.step(self._clock.now())
        except Exception as fault:  # noqa: BLE001 - the top of the loop
            self._report(fault)
            return self._clock.now() + AFTER_FAILURE
        self._trying, self._stepped, self._trouble, self._error = None, monotonic(), "", None
        return due

    def _rest(self, due: datetime | None) -> None:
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
        failures.note("loop")
        trouble = fault.message if isinstance(fault, Unavailable) else type(fault).__name__
        if trouble != self._trouble:
            trace = None if isinstance(fault, Unavailable) else fault
            log.error("The %s loop cannot advance: %s", self.name, trouble, exc_info=trace)
        self._trouble, self._error = trouble, fault
