"""The loop that works through Hindsight's backlog."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sqlalchemy import Row, delete, select, update

from bellpull.assistant.memory import store
from bellpull.assistant.memory.hindsight import Hindsight
from bellpull.assistant.memory.tables import backlog, memories
from bellpull.core import failures
from bellpull.core.clock import SKEW
from bellpull.core.db.database import Database
from bellpull.core.db.leases import Leases
from bellpull.core.db.stored_state import StoredState
from bellpull.core.loops import Loop
from bellpull.core.retry import back_off

log = logging.getLogger(__name__)

FIRST_WAIT = timedelta(seconds=10)
LONGEST_WAIT = timedelta(minutes=15)
_LEASE = "hindsight"
_HEAD = select(backlog).order_by(backlog.c.seq).limit(1)


class HindsightState(StoredState):
    """How Hindsight has been answering. Its last failure stays readable after it has recovered."""

    stored_as = "hindsight"

    # In a row, so 0 while all is well.
    failures: int = 0
    failed_at: datetime | None = None
    cause: str | None = None
    # The server and bank that the confirmed memories went to.
    destination: str | None = None

    def waits_until(self, now: datetime) -> datetime | None:
        if not self.failures or self.failed_at is None:
            return None
        wait = back_off(FIRST_WAIT, self.failures - 1, LONGEST_WAIT)
        return self.failed_at + wait if self.failed_at - SKEW <= now < self.failed_at + wait else None


@dataclass
class _Attempt:
    seq: int
    document: str
    failure: str | None = "bellpull hit a fault of its own"
    finished: bool = False


class HindsightSync(Loop):
    """One attempt at a time, in a thread of its own, so that a slow server does not look like a stuck loop."""

    name = "hindsight"
    follows = store.MEMORY

    def __init__(
        self, database: Database, leases: Leases, server: Hindsight, spawn: Callable[[Callable[[], None]], None]
    ) -> None:
        self._database = database
        self._leases = leases
        self._server = server
        self._spawn = spawn
        self._attempt: _Attempt | None = None
        self._destination_checked = False

    def step(self, now: datetime) -> datetime | None:
        self._check_destination()
        self.finish(now)
        if self._attempt:
            return None
        with self._database.read() as tx:
            if tx.execute(_HEAD).first() is None:
                return None
            if later := HindsightState.load(tx).waits_until(now):
                return later
        with self._database.write() as tx:
            head, taken = tx.execute(_HEAD).first(), self._leases.of_others(tx, now).get(_LEASE)
            if head is None or taken:
                return taken
            self._leases.take(tx, _LEASE, now)
            tx.execute(update(memories).where(memories.c.document == head.document), {"offered": True})
            memory = store.find(tx, memories.c.document == head.document)
        self._attempt = _Attempt(head.seq, head.document)
        self._spawn(partial(self._make, self._attempt, memory))
        return None

    def _check_destination(self) -> None:
        """Another server or bank has none of the memories yet, so all join the backlog."""
        if self._destination_checked:
            return
        with self._database.write() as tx:
            state = HindsightState.load(tx)
            if state.destination not in (None, self._server.destination):
                for document in tx.execute(select(memories.c.document).order_by(memories.c.seq)).scalars().all():
                    store.put_last(tx, document)
            state.change(tx, destination=self._server.destination)
        self._destination_checked = True

    def finish(self, now: datetime) -> None:
        attempt = self._attempt
        if attempt is None or not attempt.finished:
            return
        with self._database.write() as tx:
            self._leases.release(tx, _LEASE)
            tx.execute(delete(backlog).where(backlog.c.seq == attempt.seq))
            state = HindsightState.load(tx)
            if attempt.failure:
                # To the back, so that one which the server will never take holds up no other.
                store.put_last(tx, attempt.document)
                state.change(tx, failures=state.failures + 1, failed_at=now, cause=attempt.failure)
            elif state.failures:
                state.change(tx, failures=0)
        self._attempt = None
        if attempt.failure:
            failures.note("hindsight")
            if not state.failures:
                log.warning("Hindsight is behind, and will be tried again: %s", attempt.failure)

    def _make(self, attempt: _Attempt, memory: Row[Any] | None) -> None:
        try:
            attempt.failure = self._server.update(attempt.document, memory)
        finally:
            attempt.finished = True
            self._database.announce({store.MEMORY})
