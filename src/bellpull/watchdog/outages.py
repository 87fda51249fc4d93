"""Whether the owner must be told, as a pure function of what was seen.

Silence is measured in time that the watchdog itself spent awake, never between two readings of the wall clock. So
neither a sleeping machine, a frozen watchdog nor a clock that is set can make a sound server look stale.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum

from bellpull.core.config.watchdog import WatchdogConfig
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
    stamp: ServerStatus
    # Whether its process still holds its lock.
    alive: bool

    @property
    def condition(self) -> ServerCondition:
        """What is wrong, given that the stamp has stopped advancing."""
        if self.stamp.state == "stopped":
            return ServerCondition.STOPPED
        if not self.alive:
            return ServerCondition.KILLED
        return ServerCondition.STALLED if self.stamp.state == "stalled" else ServerCondition.FROZEN


@dataclass(frozen=True)
class WatchdogFacts:
    now: datetime
    # Since the previous look, on the monotonic clock.
    elapsed: float
    servers: Mapping[str, ServerObservation]


class ServerOutage(StatusFile):
    """A problem that the owner has been, or is being, told of. It outlasts the watchdog's process."""

    since: datetime
    told_at: datetime


@dataclass(frozen=True)
class WatchState:
    outage: ServerOutage | None = None
    looked_at: datetime | None = None
    beats: Mapping[str, int] = field(default_factory=dict)
    # When a beat was last seen. None while the watchdog is starting up.
    advanced_at: datetime | None = None
    # Seconds watched since then, and seconds for which beats have come with no gap.
    silence: float = 0
    steady: float = 0
    # The silence that had passed when a new server appeared. It is forgiven once, so a crash loop cannot hide.
    forgiven: float | None = None
    # The silence that is allowed. It only grows, since a starting server clears away the last one's traces.
    allowed: float = 0

    @property
    def advanced(self) -> bool:
        """Whether the latest look found a new beat."""
        return self.advanced_at is not None and self.silence == 0


def judge(before: WatchState, facts: WatchdogFacts, config: WatchdogConfig) -> tuple[WatchState, ServerChange | None]:
    # A server that was started with another `stale_seconds` may stamp less often than this watchdog expects.
    stale = max([config.stale_seconds, *(4 * each.stamp.every_seconds for each in facts.servers.values())])
    watch = _observe(before, facts, min(facts.elapsed, 2 * config.every_seconds), stale)
    now, outage = facts.now, watch.outage
    if outage and watch.advanced and watch.steady >= stale / 2:
        return replace(watch, outage=None), ServerChange.RECOVERED
    suspect = chief_suspect(facts.servers)
    watch = replace(watch, allowed=max(watch.allowed, _allowance(watch, suspect, stale)))
    if watch.silence - (watch.forgiven or 0) < watch.allowed:
        return watch, None
    if outage is None:
        since = watch.advanced_at or (suspect.stamp.at if suspect else now)
        return replace(watch, outage=ServerOutage(since=min(since, now), told_at=now)), ServerChange.BROKEN
    if now - outage.told_at >= AGAIN_AFTER:
        return replace(watch, outage=ServerOutage(since=outage.since, told_at=now)), ServerChange.STILL_BROKEN
    return watch, None


def chief_suspect(servers: Mapping[str, ServerObservation]) -> ServerObservation | None:
    """The server whose fate says most: one that still runs, or else the last to end."""
    return max(servers.values(), key=lambda each: (each.alive, each.stamp.at), default=None)


def _allowance(watch: WatchState, suspect: ServerObservation | None, stale: float) -> float:
    if watch.advanced_at is None or (suspect and suspect.condition is ServerCondition.STOPPED):
        return 2 * stale
    return stale if suspect and suspect.alive else max(stale, min(2 * stale, START_SECONDS))


def _observe(before: WatchState, facts: WatchdogFacts, watched: float, stale: float) -> WatchState:
    beats = {name: each.stamp.beats for name, each in facts.servers.items()}
    watch = replace(before, looked_at=facts.now, beats=beats, outage=_on_this_clock(before, facts.now))
    if before.looked_at is None:
        return watch  # A stamp that is seen for the first time may be years old.
    if any(count > before.beats.get(name, 0) for name, count in beats.items()):
        unbroken = before.advanced_at is not None and before.silence < stale / 3
        steady = before.steady + before.silence + watched if unbroken else 0
        return replace(watch, advanced_at=facts.now, silence=0, steady=steady, forgiven=None, allowed=0)
    if before.forgiven is None and beats.keys() - before.beats.keys():
        watch = replace(watch, forgiven=before.silence)
    return replace(watch, silence=before.silence + watched)


def _on_this_clock(before: WatchState, now: datetime) -> ServerOutage | None:
    """The outage, moved back as far as the wall clock has been, so that its reminder is not put off."""
    if (outage := before.outage) is None:
        return None
    setback = max((before.looked_at or outage.told_at) - now, timedelta(0))
    return ServerOutage(since=outage.since - setback, told_at=outage.told_at - setback)
