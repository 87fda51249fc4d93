"""Keeps within GitHub's rate limits. Nothing here sleeps: a call that is too early raises `GitHubUnavailable`."""

import threading
from datetime import datetime, timedelta

from bellpull.core.clock import Clock
from bellpull.core.retry import back_off
from bellpull.integrations.github.errors import GitHubUnavailable

BETWEEN_WRITES = timedelta(seconds=1)
# GitHub's rule for a limit that names no time is to wait a minute, and longer each time that it recurs.
FIRST_BACK_OFF = timedelta(minutes=1)
LONGEST_BACK_OFF = timedelta(hours=1)

_LIMITED = "GitHub's rate limit was reached"


class _Pause:
    def __init__(self) -> None:
        self._length = timedelta()
        self._start: datetime | None = None

    def extend(self, now: datetime, length: timedelta) -> None:
        self._length, self._start = max(length, self.left(now)), now

    def left(self, now: datetime) -> timedelta:
        if self._start is None:
            return timedelta()
        # Setting the wall clock back must not stretch the pause.
        self._start = min(self._start, now)
        left = self._start + self._length - now
        if left <= timedelta():
            self._start = None
        return max(left, timedelta())


class GitHubRateLimit:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._calls, self._writes = _Pause(), _Pause()
        self._limits_without_time = 0

    def admit_call(self) -> None:
        with self._lock:
            if left := self._calls.left(self._clock.now()):
                raise GitHubUnavailable(_LIMITED, left)

    def admit_write(self) -> None:
        self.admit_call()
        with self._lock:
            now = self._clock.now()
            if left := self._writes.left(now):
                raise GitHubUnavailable("writes to GitHub are kept a second apart", left)
            self._writes.extend(now, BETWEEN_WRITES)

    def wrote(self) -> None:
        """Restart the pause between writes, since a slow write may have reached GitHub only now."""
        with self._lock:
            self._writes.extend(self._clock.now(), BETWEEN_WRITES)

    def limited(self, requested: timedelta) -> GitHubUnavailable:
        """Pause all calls for the time that GitHub requested, or else back off. Returns the error to raise."""
        with self._lock:
            now = self._clock.now()
            self._calls.extend(now, requested or back_off(FIRST_BACK_OFF, self._limits_without_time, LONGEST_BACK_OFF))
            self._limits_without_time += not requested
            return GitHubUnavailable(_LIMITED, self._calls.left(now))

    def write_accepted(self) -> None:
        """Reset the back-off. Reads still work under the limit on new content, so only a write shows it has lifted."""
        with self._lock:
            self._limits_without_time = 0
