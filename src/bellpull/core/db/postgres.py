"""What only PostgreSQL needs: a write lock that processes share, hints between them, and time-outs."""

import secrets
import selectors
import socket
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any

import psycopg
from sqlalchemy import URL, Connection, create_engine, event, exc

from bellpull.core import failures
from bellpull.core.clock import monotonic

# How long a frozen process may keep the write lock from the others.
FROZEN_SECONDS = 10.0
# How long a server waits for PostgreSQL to respond. Its listening connection is also tested this often.
SILENCE_SECONDS = 20.0
RECONNECT_SECONDS = 1.0
# Any number serves, so long as every process uses the same one.
_WRITE_LOCK = int.from_bytes(b"bellpull")
_CHANNEL = "bellpull_hints"
# PostgreSQL's own time-out does not run for a client that stopped halfway through a batch or a result.
_EVICT = f"""
    SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND classid = {_WRITE_LOCK >> 32} AND objid = {_WRITE_LOCK & 0xFFFFFFFF}
    AND datname = current_database() AND usename = current_user
    AND wait_event_type = 'Client' AND state_change < clock_timestamp() - make_interval(secs => %s)
"""


class _WatchedConnection(psycopg.Connection[Any]):
    """Closes itself when PostgreSQL stays silent. TCP's keep-alives would miss a stuck server or proxy."""

    watched: Callable[[], bool] = staticmethod(lambda: False)

    def wait(self, gen: Generator[Any, Any, Any], *arguments: Any, **options: Any) -> Any:
        return super().wait(self._with_timeout(gen) if self.watched() else gen, *arguments, **options)

    def _with_timeout(self, exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        ready, silence = None, 0.0
        while silence < SILENCE_SECONDS:
            try:
                wanted = exchange.send(ready)
            except StopIteration as end:
                return end.value
            began = monotonic()
            ready = yield wanted
            # The driver polls several times a second, so a longer gap means that this process was asleep.
            silence = 0.0 if ready else silence + min(monotonic() - began, 0.5)
        self.pgconn.finish()
        raise psycopg.OperationalError("it does not answer")


class Postgres:
    def __init__(self, url: URL, lock_seconds: float) -> None:
        self.engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 5},
            hide_parameters=True,
            isolation_level="READ COMMITTED",  # Each statement must see what the lock's last holder wrote.
            pool_pre_ping=True,
        )
        self._lock_seconds = lock_seconds
        self._origin = secrets.token_hex(4)
        self._serving = False
        event.listen(self.engine, "do_connect", self._connect)

    def _connect(self, _dialect: Any, _record: Any, arguments: Any, options: Any) -> _WatchedConnection:
        connection = _WatchedConnection.connect(*arguments, **options)
        connection.watched = lambda: self._serving
        connection.execute(f"SET lock_timeout = {int(self._lock_seconds * 1000)}")
        connection.execute(f"SET idle_in_transaction_session_timeout = {int(FROZEN_SECONDS * 1000)}")
        connection.commit()
        return connection

    def lock(self, connection: Connection) -> None:
        try:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})")
        except exc.OperationalError as error:
            if isinstance(error.orig, psycopg.errors.LockNotAvailable):
                connection.rollback()
                connection.exec_driver_sql(_EVICT, (FROZEN_SECONDS,))
            raise

    def publish(self, connection: Connection, hints: set[str]) -> None:
        """Send hints to the other processes, if the transaction commits."""
        connection.exec_driver_sql("SELECT pg_notify(%s, %s)", (_CHANNEL, "\n".join([self._origin, *hints])))

    @contextmanager
    def serving(self, on_hints: Callable[[set[str]], None]) -> Iterator[None]:
        """Pass on other processes' hints, and time out silent connections. Migrations and backups run without this."""
        stop, stopped = socket.socketpair()
        threading.Thread(target=self._listen, args=(on_hints, stopped), name="hints", daemon=True).start()
        self._serving = True
        with stop:
            yield

    def _listen(self, on_hints: Callable[[set[str]], None], stopped: socket.socket) -> None:
        with stopped, selectors.DefaultSelector() as pause:
            pause.register(stopped, selectors.EVENT_READ)
            while True:
                try:
                    return self._relay(on_hints, stopped)
                except (psycopg.Error, exc.SQLAlchemyError):
                    failures.record("hints")  # What is missed meanwhile is found by polling.
                if pause.select(RECONNECT_SECONDS):
                    return None

    def _relay(self, on_hints: Callable[[set[str]], None], stopped: socket.socket) -> None:
        arguments, options = self.engine.dialect.create_connect_args(self.engine.url)
        connection = self._connect(None, None, arguments, {**options, "connect_timeout": 5, "autocommit": True})
        # The driver's own waiting would wake ten times a second.
        with closing(connection), selectors.DefaultSelector() as selector:
            selector.register(connection.fileno(), selectors.EVENT_READ)
            selector.register(stopped, selectors.EVENT_READ)
            ready: list[object] = []
            while stopped not in ready:
                if not ready:
                    connection.execute(f"LISTEN {_CHANNEL}")
                while notifications := list(connection.notifies(timeout=0)):
                    payloads = (each.payload.split("\n") for each in notifications)
                    on_hints({hint for origin, *hints in payloads if origin != self._origin for hint in hints})
                ready = [key.fileobj for key, _ in selector.select(SILENCE_SECONDS)]
