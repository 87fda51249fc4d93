"""The watchdog's loop: checks the servers, stores what it found, and sends alerts and pings in the background."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial

from pydantic import AliasChoices, Field

from bellpull.core import failures
from bellpull.core.clock import Clock, SystemClock, monotonic
from bellpull.core.config.sections import WatchdogConfig
from bellpull.core.home import Home
from bellpull.core.status_files import StatusFile, WatchdogStatus
from bellpull.watchdog.alert_sender import AlertSender, OpenChannels
from bellpull.watchdog.outages import ServerOutage, WatchdogFacts, WatchState, judge, server_to_report
from bellpull.watchdog.state_files import StateFiles
from bellpull.watchdog.wording import Alert, write_alert

log = logging.getLogger(__name__)

CHECKS_PER_PING = 4
PING_SECONDS = 10

Spawn = Callable[[str, Callable[[], None]], None]


class WatchdogState(StatusFile):
    outage: ServerOutage | None = None
    # The latest alert. One that was never delivered is replaced by the next, such as the recovery.
    # The files of 0.1.0 call it `letter`.
    alert: Alert | None = Field(default=None, validation_alias=AliasChoices("alert", "letter"))


class Watchdog:
    def __init__(
        self, files: StateFiles, config: WatchdogConfig, open_channels: OpenChannels, clock: Clock, spawn: Spawn
    ) -> None:
        self._files, self._config, self._clock, self._spawn = files, config, clock, spawn
        self._sender = AlertSender(files, open_channels, clock)
        self._ping_problem: str | None = None
        self._checks_since_ping = CHECKS_PER_PING
        self._stored = files.read("memory", WatchdogState) or WatchdogState()
        self._watch = WatchState(self._stored.outage)
        # Writing these now reserves their space, in case the disk fills up.
        files.write("memory", self._stored)
        self._sender.save()

    def check(self, elapsed: float) -> None:
        """`elapsed` is the seconds since the last check, on the monotonic clock."""
        facts = WatchdogFacts(self._clock.now(), elapsed, self._files.servers())
        destinations, before = self._files.destinations(), self._watch
        self._watch, change = judge(before, facts, self._config)
        alert = self._stored.alert
        if change and (outage := self._watch.outage or before.outage):
            alert = write_alert(change, outage, server_to_report(facts.servers), facts.now, destinations.zone)
            log.warning("%s", alert.text)
        if (state := WatchdogState(outage=self._watch.outage, alert=alert)) != self._stored:
            self._stored = state
            self._files.write("memory", state)
        if alert and self._sender.is_unsent(alert):
            self._spawn("send", partial(self._sender.deliver, alert, destinations))
        self._checks_since_ping += 1
        if (url := self._config.ping_url) and self._watch.advanced and self._checks_since_ping >= CHECKS_PER_PING:
            self._checks_since_ping = 0
            self._spawn("ping", partial(self._ping, str(url.get_secret_value())))
        problem = self._sender.problem or self._files.problem or self._ping_problem
        status = WatchdogStatus(looked_at=facts.now, every_seconds=self._config.every_seconds, trouble=problem)
        self._files.write("stamp", status)

    def _ping(self, url: str) -> None:
        """Tell an outside monitor that all is well, so that it notices when the whole machine dies."""
        from bellpull.core import http  # Imported here, since most watchdogs never ping.

        try:
            response = http.get(url, seconds=PING_SECONDS, max_bytes=0)
            problem = None if response.succeeded else f"`watchdog.ping_url` answered with HTTP {response.status}."
        except http.HttpFailure as failure:
            problem = f"`watchdog.ping_url` could not be reached ({failure.problem})."
        if problem:
            failures.record("watchdog")
            if problem != self._ping_problem:
                log.warning("%s", problem)
        self._ping_problem = problem


class _Background:
    """Runs network calls in threads, one of each name at a time, so that none delays a check."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(2)
        self._latest: dict[str, Future[None]] = {}

    def spawn(self, name: str, work: Callable[[], None]) -> None:
        latest = self._latest.get(name)
        if latest is None or latest.done():
            self._latest[name] = self._pool.submit(_logging_errors, work)

    def close(self) -> None:
        """Let an attempt end, so that a clean stop repeats no message."""
        self._pool.shutdown()


def watch(home: Home, config: WatchdogConfig, open_channels: OpenChannels, stop: threading.Event) -> None:
    """Watch until `stop` is set. Raises `Conflict` if this home has a watchdog already."""
    files = StateFiles(home)
    with files.lock(), closing(_Background()) as background:
        watchdog = Watchdog(files, config, open_channels, SystemClock(), background.spawn)
        log.info("Watching %s; a server is stale after %g seconds.", home.path, config.stale_seconds)
        last = monotonic()
        while not stop.is_set():
            before, last = last, monotonic()
            _logging_errors(partial(watchdog.check, last - before))
            stop.wait(config.every_seconds)


def _logging_errors(work: Callable[[], None]) -> None:
    try:
        work()
    except Exception:
        failures.record("watchdog")
        log.exception("The watchdog hit a fault of its own, and goes on.")
