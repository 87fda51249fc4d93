"""The only module that reads the time."""

import time
from datetime import UTC, datetime, timedelta
from typing import Protocol

# A stored moment further ahead than this was written before the wall clock was set back.
SKEW = timedelta(minutes=1)
# Before this it is the present clock that is wrong, as on a machine that has just booted without one.
EARLIEST = datetime(2026, 1, 1, tzinfo=UTC)


class Clock(Protocol):
    def now(self) -> datetime:
        """The present instant, in UTC."""


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)


class VirtualClock:
    """A clock that moves only when told to."""

    def __init__(self, start: datetime) -> None:
        self.set(start)

    def now(self) -> datetime:
        return self._now

    def set(self, moment: datetime) -> None:
        self._now = moment.astimezone(UTC)


def monotonic() -> float:
    """Seconds on a clock that is never set and may stand still while the machine sleeps."""
    return time.monotonic()
