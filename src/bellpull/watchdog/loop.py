"""The watchdog's round: look, judge, remember, and hand the slow work to others."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial

from bellpull.core import failures
from bellpull.core.clock import Clock, SystemClock, monotonic
from bellpull.core.config.watchdog import WatchdogConfig
from bellpull.core.home import Home
from bellpull.core.status_files import StatusFile, WatchdogStatus
from bellpull.watchdog.alert_sender import AlertSender, OpenChannels
from bellpull.watchdog.outages import ServerOutage, WatchdogFacts, WatchState, chief_suspect, judge
from bellpull.watchdog.pinging import Pinger
from bellpull.watchdog.state_files import StateFiles
from bellpull.watchdog.wording import Alert, write_letter

log = logging.getLogger(__name__)

LOOKS_PER_PING = 4

Spawn = Callable[[str, Callable[[], None]], None]


class WatchdogState(StatusFile):
    outage: ServerOutage | None = None
    # Only the latest news matters: an alert that nobody took gives way to the recovery.
    letter: Alert | None = None


class Watchdog:
    def __init__(
        self, notebook: StateFiles, config: WatchdogConfig, open_channels: OpenChannels, clock: Clock, spawn: Spawn
    ) -> None:
        self._notebook, self._config, self._clock, self._spawn = notebook, config, clock, spawn
        self._courier = AlertSender(notebook, open_channels, clock)
        self._pinger = Pinger(str(config.ping_url.get_secret_value())) if config.ping_url else None
        self._looks_since_ping = LOOKS_PER_PING
        self._memory = notebook.read("memory", WatchdogState) or WatchdogState()
        self._watch = WatchState(self._memory.outage)
        # Written now, these can be overwritten when the disk is full.
        notebook.write("memory", self._memory)
        self._courier.save()

    def look(self, elapsed: float) -> None:
        """`elapsed` is the seconds since the last look, on the monotonic clock."""
        facts = WatchdogFacts(self._clock.now(), elapsed, self._notebook.servers())
        destinations, before = self._notebook.destinations(), self._watch
        self._watch, news = judge(before, facts, self._config)
        letter = self._memory.letter
        if news and (outage := self._watch.outage or before.outage):
            letter = write_letter(news, outage, chief_suspect(facts.servers), facts.now, destinations.zone)
            log.warning("%s", letter.text)
        if (memory := WatchdogState(outage=self._watch.outage, letter=letter)) != self._memory:
            self._memory = memory
            self._notebook.write("memory", memory)
        if letter and self._courier.owes(letter):
            self._spawn("send", partial(self._courier.deliver, letter, destinations))
        self._looks_since_ping += 1
        if self._pinger and self._watch.advanced and self._looks_since_ping >= LOOKS_PER_PING:
            self._looks_since_ping = 0
            self._spawn("ping", self._pinger.ping)
        trouble = self._courier.trouble or self._notebook.trouble or (self._pinger.trouble if self._pinger else None)
        stamp = WatchdogStatus(looked_at=facts.now, every_seconds=self._config.every_seconds, trouble=trouble)
        self._notebook.write("stamp", stamp)


class _Errands:
    """Work that waits on the network. One of each name runs at a time, and none holds up a look."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(2)
        self._latest: dict[str, Future[None]] = {}

    def spawn(self, name: str, work: Callable[[], None]) -> None:
        latest = self._latest.get(name)
        if latest is None or latest.done():
            self._latest[name] = self._pool.submit(_guarded, work)

    def close(self) -> None:
        """Let an attempt end, so that a clean stop repeats no message."""
        self._pool.shutdown()


def watch(home: Home, config: WatchdogConfig, open_channels: OpenChannels, over: threading.Event) -> None:
    """Watch until `over` is set. Raises `Conflict` if this home has a watchdog already."""
    notebook = StateFiles(home)
    with notebook.alone(), closing(_Errands()) as errands:
        watchdog = Watchdog(notebook, config, open_channels, SystemClock(), errands.spawn)
        log.info("Watching %s; a server is stale after %g seconds.", home.path, config.stale_seconds)
        last = monotonic()
        while not over.is_set():
            before, last = last, monotonic()
            _guarded(partial(watchdog.look, last - before))
            over.wait(config.every_seconds)


def _guarded(work: Callable[[], None]) -> None:
    try:
        work()
    except Exception:
        failures.note("watchdog")
        log.exception("The watchdog hit a fault of its own, and goes on.")
