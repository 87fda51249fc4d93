"""Decides whether an outage has begun or ended, as a pure function of the servers' status files.

Silence is measured in time that the watchdog itself spent awake, never between two readings of the wall clock. So
neither a sleeping machine, a frozen watchdog nor a clock that is set can make a healthy server check stale.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum

from bellpull.core.config.sections import WatchdogConfig
from bellpull.core.status_files import ServerStatus, StatusFile

AGAIN_AFTER = timedelta(hours=6)
# A slow machine may need this long to start a server.
START_SECONDS = 30


class ServerCondition(StrEnum):
    STALLED = "stalled"
    FROZEN = "frozen"
    KILLED = "killed"
    STOPPED = "stopped"
    ABSENT = "absent"


class ServerChange(StrEnum):
    BROKEN = "broken"
    STILL_BROKEN = "still_broken"
    RECOVERED = "recovered"


@dataclass(frozen=True)
class ServerObservation:
    status: ServerStatus
    # Whether its process still holds its lock.
    alive: bool

    @property
    def condition(self) -> ServerCondition:
        """What is wrong, given that its beats have stopped."""
        if self.status.state == "stopped":
            return ServerCondition.STOPPED
        if not self.alive:
            return ServerCondition.KILLED
        return ServerCondition.STALLED if self.status.state == "stalled" else ServerCondition.FROZEN


@dataclass(frozen=True)
class WatchdogFacts:
    now: datetime
    # Since the previous check, on the monotonic clock.
    elapsed: float
    servers: Mapping[str, ServerObservation]


class ServerOutage(StatusFile):
    """A problem that the owner has been, or is being, told of. It is stored, so it survives a restart."""

    since: datetime
    told_at: datetime


@dataclass(frozen=True)
class WatchState:
    outage: ServerOutage | None = None
    checked_at: datetime | None = None
    beats: Mapping[str, int] = field(default_factory=dict)
    # When a beat was last seen. None while the watchdog is starting up.
    advanced_at: datetime | None = None
    # Seconds watched since then, and seconds for which beats have come with no gap.
    silence: float = 0
    steady: float = 0
    # The silence that had passed when a new server appeared. It is discounted once, so a crash loop still alerts.
    discounted: float | None = None
    # The silence that is allowed. It only grows, since a starting server deletes the last one's status file.
    allowed: float = 0

    @property
    def advanced(self) -> bool:
        """Whether the latest check found a new beat."""
        return self.advanced_at is not None and self.silence == 0


def judge(before: WatchState, facts: WatchdogFacts, config: WatchdogConfig) -> tuple[WatchState, ServerChange | None]:
    # A server that was started with another `stale_seconds` may write its status less often than this watchdog expects.
    stale = max([config.stale_seconds, *(4 * each.status.every_seconds for each in facts.servers.values())])
    watch = _observe(before, facts, min(facts.elapsed, 2 * config.every_seconds), stale)
    now, outage = facts.now, watch.outage
    if outage and watch.advanced and watch.steady >= stale / 2:
        return replace(watch, outage=None), ServerChange.RECOVERED
    server = server_to_report(facts.servers)
    watch = replace(watch, allowed=max(watch.allowed, _allowance(watch, server, stale)))
    if watch.silence - (watch.discounted or 0) < watch.allowed:
        return watch, None
    if outage is None:
        since = watch.advanced_at or (server.status.at if server else now)
        return replace(watch, outage=ServerOutage(since=min(since, now), told_at=now)), ServerChange.BROKEN
    if now - outage.told_at >= AGAIN_AFTER:
        return replace(watch, outage=ServerOutage(since=outage.since, told_at=now)), ServerChange.STILL_BROKEN
    return watch, None


def server_to_report(servers: Mapping[str, ServerObservation]) -> ServerObservation | None:
    """The server that an alert describes: one that still runs, or else the last to end."""
    return max(servers.values(), key=lambda each: (each.alive, each.status.at), default=None)


def _allowance(watch: WatchState, server: ServerObservation | None, stale: float) -> float:
    if watch.advanced_at is None or (server and server.condition is ServerCondition.STOPPED):
        return 2 * stale
    return stale if server and server.alive else max(stale, min(2 * stale, START_SECONDS))


def _observe(before: WatchState, facts: WatchdogFacts, watched: float, stale: float) -> WatchState:
    beats = {name: each.status.beats for name, each in facts.servers.items()}
    watch = replace(before, checked_at=facts.now, beats=beats, outage=_after_clock_change(before, facts.now))
    if before.checked_at is None:
        return watch  # A status file that is seen for the first time may be years old.
    if any(count > before.beats.get(name, 0) for name, count in beats.items()):
        unbroken = before.advanced_at is not None and before.silence < stale / 3
        steady = before.steady + before.silence + watched if unbroken else 0
        return replace(watch, advanced_at=facts.now, silence=0, steady=steady, discounted=None, allowed=0)
    if before.discounted is None and beats.keys() - before.beats.keys():
        watch = replace(watch, discounted=before.silence)
    return replace(watch, silence=before.silence + watched)


def _after_clock_change(before: WatchState, now: datetime) -> ServerOutage | None:
    """The outage's times, moved back as far as the wall clock was, so that the repeated alert is not delayed."""
    if (outage := before.outage) is None:
        return None
    moved_back = max((before.checked_at or outage.told_at) - now, timedelta(0))
    return ServerOutage(since=outage.since - moved_back, told_at=outage.told_at - moved_back)
