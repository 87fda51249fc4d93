"""Runs operations for the event loop. Each runs in a thread; a long poll waits here without holding one."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from anyio import to_thread

from bellpull.core import limits
from bellpull.core.callers import Caller
from bellpull.core.clock import monotonic
from bellpull.core.db.database import Database
from bellpull.core.errors import RateLimited
from bellpull.core.operations import Awaited
from bellpull.core.operations.catalogue import Catalogue
from bellpull.core.operations.fields import Created, Result

# How often a long poll checks for a change that another process made, and for the server stopping.
RECHECK_SECONDS = 2.0


@dataclass(frozen=True)
class OpenRequest:
    """What a long poll needs to know of the request that it answers."""

    # Returns once the caller has disconnected.
    disconnected: Callable[[], Awaitable[None]]
    # Raises if the caller's token has been revoked or has expired meanwhile.
    check_token: Callable[[], object]


class Calls:
    def __init__(self, catalogue: Catalogue, database: Database, stopping: Callable[[], bool]) -> None:
        self.catalogue = catalogue
        self._stopping = stopping
        self._waiting: dict[asyncio.Event, tuple[str, asyncio.AbstractEventLoop]] = {}
        # Open long polls, by source and by whether the caller is the owner.
        self._waits: Counter[tuple[str, bool]] = Counter()
        database.listen(self._wake)

    async def call(
        self, caller: Caller, name: str, raw: Any, request: OpenRequest, late: timedelta | None = None
    ) -> dict[str, Any]:
        result = await to_thread.run_sync(self.catalogue.begin, caller, name, raw, None, late)
        if isinstance(result, Awaited):
            result = await self._wait(caller, result, request) if result.seconds else result.present
        return result.model_dump(mode="json")

    async def _wait(self, caller: Caller, awaited: Awaited[Result], request: OpenRequest) -> Result:
        def recheck() -> tuple[Result, bool]:
            request.check_token()
            return self.catalogue.recheck(caller, awaited)

        seconds = min(awaited.seconds, limits.MCP_WAIT_SECONDS) if caller.surface == "mcp" else awaited.seconds
        result, deadline = awaited.present, monotonic() + seconds
        if refusal := self._over_wait_limit(caller):
            result, finished = await to_thread.run_sync(recheck)
            # A call that has created something must not be reported as refused.
            if finished or isinstance(result, Created):
                return result
            raise refusal
        disconnected = asyncio.ensure_future(request.disconnected())
        try:
            with self._waiting_for(caller, awaited.topic) as woken:
                disconnected.add_done_callback(lambda _: woken.set())
                while not disconnected.done():
                    woken.clear()
                    result, finished = await to_thread.run_sync(recheck)
                    if finished or self._stopping() or monotonic() >= deadline:
                        break
                    with suppress(TimeoutError):
                        await asyncio.wait_for(woken.wait(), min(RECHECK_SECONDS, deadline - monotonic()))
        finally:
            disconnected.cancel()
        return result

    def _over_wait_limit(self, caller: Caller) -> RateLimited | None:
        """The error if too many polls are open. The shared limit spares the owner and a source's first poll."""
        hint = "Wait for several decisions in one call, or ask again without `wait_seconds`."
        own = self._waits[caller.source, caller.is_owner]
        if own >= limits.WAITS_PER_SOURCE:
            return RateLimited(f"This token has {own} calls waiting, which is the limit.", hint)
        of_agents = sum(count for (_, is_owner), count in self._waits.items() if not is_owner)
        if own and not caller.is_owner and of_agents >= limits.WAITS_OF_AGENTS:
            return RateLimited(f"Agents have {limits.WAITS_OF_AGENTS} calls waiting, which is the limit.", hint)
        return None

    @contextmanager
    def _waiting_for(self, caller: Caller, topic: str) -> Iterator[asyncio.Event]:
        """Count an open long poll, and yield the event that is set when `topic` changes."""
        woken = asyncio.Event()
        self._waiting[woken] = topic, asyncio.get_running_loop()
        self._waits[caller.source, caller.is_owner] += 1
        try:
            yield woken
        finally:
            del self._waiting[woken]
            self._waits[caller.source, caller.is_owner] -= 1

    def _wake(self, hints: set[str]) -> None:
        for woken, (topic, loop) in list(self._waiting.items()):
            if topic in hints:
                loop.call_soon_threadsafe(woken.set)
