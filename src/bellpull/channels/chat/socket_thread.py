"""Runs one connection of an asynchronous client library in a thread of its own. It never reconnects."""

import asyncio
import threading
import urllib.request
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from bellpull.channels.chat.calls import CallFailed
from bellpull.core import clock
from bellpull.core.interfaces.channel import SendResult, SendStatus

# A connection that lasted this long may be replaced at once. That makes at most 720 in a day.
STABLE_SECONDS = 120.0
CLOSE_SECONDS = 2.0
DROPPED = SendResult(SendStatus.TEMPORARY, "the connection dropped", unreached=True)

# Connects, and returns or raises once the connection has ended.
Listen = Callable[["SocketThread"], Coroutine[Any, Any, None]]


def proxy_for(url: str) -> str | None:
    """HTTPS_PROXY, unless NO_PROXY exempts the host. The libraries heed only the first, or neither."""
    exempt = urllib.request.proxy_bypass(urlsplit(url).netloc)
    return None if exempt else urllib.request.getproxies_environment().get("https")


class SocketThread:
    def __init__(self, listen: Listen, changed: threading.Condition, deliver: Callable[[Any], bool]) -> None:
        """`changed` is notified when it opens or ends. `deliver` takes each payload, and says if it kept it."""
        self.deliver = deliver
        # Set by `listen` if the service wants answers on the socket.
        self.write: Callable[[str], Coroutine[Any, Any, None]] | None = None
        self.opened_at: float | None = None
        # Whether an earlier connection was stable, which the library has since resumed or tried to.
        self.was_stable = False
        self.failure: CallFailed | None = None
        self._ended_at: float | None = None
        self._changed = changed
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        # asyncio would log the exceptions of a library's tasks, which may quote the socket's secret address.
        self._loop.set_exception_handler(lambda _loop, _context: None)
        self._task = self._loop.create_task(listen(self))
        self._thread = threading.Thread(target=self._run, name="socket", daemon=True)
        self._thread.start()

    @property
    def is_stable(self) -> bool:
        return self.opened_at is not None and (self._ended_at or clock.monotonic()) - self.opened_at >= STABLE_SECONDS

    def mark_open(self) -> None:
        with self._changed:
            self.was_stable |= self.is_stable
            self.opened_at = clock.monotonic()
            self._changed.notify_all()

    def send(self, text: str) -> None:
        """Write to the socket if it is still open."""
        if self.write and not self.failure:
            with suppress(RuntimeError, OSError, TimeoutError):
                asyncio.run_coroutine_threadsafe(self.write(text), self._loop).result(CLOSE_SECONDS)

    def close(self) -> None:
        with suppress(RuntimeError):  # The loop has ended.
            self._loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join(CLOSE_SECONDS)

    def _run(self) -> None:
        failure = CallFailed(DROPPED)
        try:
            self._loop.run_until_complete(self._task)
        except CallFailed as known:
            failure = known
        except (Exception, asyncio.CancelledError):  # noqa: BLE001 - its text may hold a token
            failure = CallFailed(DROPPED)
        with self._changed:
            self.failure, self._ended_at = failure, clock.monotonic()
            self._changed.notify_all()
        self._runner.close()
