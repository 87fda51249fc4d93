"""Calls from the event loop. An operation runs in a thread; a long poll waits here, holding none."""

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

# How often a wait looks for a change that another process made, and for the server stopping.
LOOK_SECONDS = 2.0


@dataclass(frozen=True)
class WaitingCalls:
    """What a long poll needs to know of the request that it answers."""

    # Returns once the caller has gone.
    gone: Callable[[], Awaitable[None]]
    # Raises if the caller's token has ended meanwhile.
    check_token: Callable[[], object]


class Calls:
    def __init__(self, catalogue: Catalogue, database: Database, stopping: Callable[[], bool]) -> None:
        self.catalogue = catalogue
        self._stopping = stopping
        self._waiting: dict[asyncio.Event, tuple[str, asyncio.AbstractEventLoop]] = {}
        # By source, and by whether it is the owner's.
        self._waits: Counter[tuple[str, bool]] = Counter()
        database.listen(self._hear)

    async def call(
        self, caller: Caller, name: str, raw: Any, line: WaitingCalls, late: timedelta | None = None
    ) -> dict[str, Any]:
        result = await to_thread.run_sync(self.catalogue.begin, caller, name, raw, None, late)
        if isinstance(result, Awaited):
            result = await self._wait(caller, result, line) if result.seconds else result.present
        return result.model_dump(mode="json")

    async def _wait(self, caller: Caller, awaited: Awaited[Result], line: WaitingCalls) -> Result:
        def look() -> tuple[Result, bool]:
            line.check_token()
            return self.catalogue.look_again(caller, awaited)

        result, deadline = awaited.present, monotonic() + awaited.seconds
        if refusal := self._no_place(caller):
            result, over = await to_thread.run_sync(look)
            # What a call has created must not look refused.
            if over or isinstance(result, Created):
                return result
            raise refusal
        gone = asyncio.ensure_future(line.gone())
        try:
            with self._place(caller, awaited.topic) as woken:
                gone.add_done_callback(lambda _: woken.set())
                while not gone.done():
                    woken.clear()
                    result, over = await to_thread.run_sync(look)
                    if over or self._stopping() or monotonic() >= deadline:
                        break
                    with suppress(TimeoutError):
                        await asyncio.wait_for(woken.wait(), min(LOOK_SECONDS, deadline - monotonic()))
        finally:
            gone.cancel()
        return result

    def _no_place(self, caller: Caller) -> RateLimited | None:
        """The owner, and a source that has no wait open, never lack a place because of others."""
        hint = "Wait for several decisions in one call, or ask again without `wait_seconds`."
        own = self._waits[caller.source, caller.is_owner]
        if own >= limits.WAITS_PER_SOURCE:
            return RateLimited(f"This token has {own} calls waiting, which is the limit.", hint)
        of_agents = sum(count for (_, is_owner), count in self._waits.items() if not is_owner)
        if own and not caller.is_owner and of_agents >= limits.WAITS_OF_AGENTS:
            return RateLimited(f"Agents have {limits.WAITS_OF_AGENTS} calls waiting, which is the limit.", hint)
        return None

    @contextmanager
    def _place(self, caller: Caller, topic: str) -> Iterator[asyncio.Event]:
        woken = asyncio.Event()
        self._waiting[woken] = topic, asyncio.get_running_loop()
        self._waits[caller.source, caller.is_owner] += 1
        try:
            yield woken
        finally:
            del self._waiting[woken]
            self._waits[caller.source, caller.is_owner] -= 1

    def _hear(self, hints: set[str]) -> None:
        for woken, (topic, loop) in list(self._waiting.items()):
            if topic in hints:
                loop.call_soon_threadsafe(woken.set)
