"""The loop that sends new, changed and deleted memories to Hindsight."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sqlalchemy import Row, delete, select, update

from bellpull.agent.turns.loops import Spawn
from bellpull.assistant.memory import store
from bellpull.assistant.memory.hindsight import Hindsight
from bellpull.assistant.memory.tables import backlog, memories
from bellpull.core import failures
from bellpull.core.db.database import Database
from bellpull.core.db.leases import Leases
from bellpull.core.db.stored_state import StoredState
from bellpull.core.loops import Loop
from bellpull.core.retry import Backoff

log = logging.getLogger(__name__)

_LEASE = "hindsight"
_HEAD = select(backlog).order_by(backlog.c.seq).limit(1)


class _SyncBackoff(Backoff):
    first_wait, longest_wait = timedelta(seconds=10), timedelta(minutes=15)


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
        backoff = _SyncBackoff.model_validate({"failed_at": self.failed_at, "failures": self.failures})
        return backoff.retry_at if backoff.waiting(now) else None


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

    def __init__(self, database: Database, leases: Leases, server: Hindsight, spawn: Spawn) -> None:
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
            head, taken = tx.execute(_HEAD).first(), self._leases.held_by_other_processes(tx, now).get(_LEASE)
            if head is None or taken:
                return taken
            self._leases.take(tx, _LEASE, now)
            tx.execute(update(memories).where(memories.c.document == head.document), {"offered": True})
            memory = store.find(tx, memories.c.document == head.document)
        self._attempt = _Attempt(head.seq, head.document)
        self._spawn(partial(self._send, self._attempt, memory))
        return None

    def _check_destination(self) -> None:
        """If the server or bank has changed, queue every memory for the new one."""
        if self._destination_checked:
            return
        with self._database.write() as tx:
            state = HindsightState.load(tx)
            if state.destination not in (None, self._server.destination):
                for document in tx.execute(select(memories.c.document).order_by(memories.c.seq)).scalars().all():
                    store.queue_for_sync(tx, document)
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
                # Move it to the back, so that a memory which the server always refuses does not block the others.
                store.queue_for_sync(tx, attempt.document)
                state.change(tx, failures=state.failures + 1, failed_at=now, cause=attempt.failure)
            elif state.failures:
                state.change(tx, failures=0)
        self._attempt = None
        if attempt.failure:
            failures.record("hindsight")
            if not state.failures:
                log.warning("Hindsight is behind, and will be tried again: %s", attempt.failure)

    def _send(self, attempt: _Attempt, memory: Row[Any] | None) -> None:
        try:
            attempt.failure = self._server.update(attempt.document, memory)
        finally:
            attempt.finished = True
            self._database.announce({store.MEMORY})
