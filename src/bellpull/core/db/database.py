"""Opens the database and runs transactions, one writer at a time."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import URL, Connection, CursorResult, Engine, Executable, create_engine, event, exc, make_url
from sqlalchemy.engine.interfaces import DBAPICursor

from bellpull.core.db.disk_reserve import DiskReserve
from bellpull.core.errors import Invalid, Unavailable, missing_extra

if TYPE_CHECKING:
    from bellpull.core.db.postgres import Postgres

LOCK_SECONDS = 3.0
_OUTAGES = exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError
# By the start of SQLite's error name or PostgreSQL's SQLSTATE.
_REASONS = {
    "locked": ("SQLITE_BUSY", "SQLITE_LOCKED", "55P03"),
    # SQLite reports a used-up disk quota as an I/O error.
    "full": ("SQLITE_FULL", "SQLITE_IOERR", "53100"),
    "damaged": ("SQLITE_CORRUPT", "SQLITE_NOTADB"),
}


class DatabaseUnavailable(Unavailable):
    """The database cannot be used. `reason` is "locked", "full", "damaged" or "unreachable"."""


class DiskFull(DatabaseUnavailable):
    """The database could not be written, though it may still be read."""


class Tx:
    """An open transaction. No network call may happen inside one."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.hints: set[str] = set()
        # The rows of `StoredState`, cached once this transaction has read them.
        self.documents: dict[str, str] | None = None

    def execute(
        self, statement: Executable, parameters: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None
    ) -> CursorResult[Any]:
        return self.connection.execute(statement, parameters)

    def execute_each(self, statement: Executable, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self.connection.execute(statement, rows)

    def execute_sql(self, sql: str, *rows: Any) -> DBAPICursor:
        """Run SQL on the driver itself, once for each row of parameters. It saves most of a small statement's time."""
        driver = self.connection.dialect.loaded_dbapi
        try:
            cursor = self.connection.connection.cursor()
            if len(rows) > 1:
                cursor.executemany(sql, rows)
            else:
                cursor.execute(sql, *rows)
        except driver.Error as error:
            raise exc.DBAPIError.instance(sql, None, error, driver.Error) from error
        return cursor

    def hint(self, topic: str) -> None:
        """Once this commits, wake the loops that follow `topic`. A hint may be lost, so loops also poll."""
        self.hints.add(topic)


class Database:
    """Writers take one lock for their whole transaction, so what they read stays true until they commit.

    That protects counts such as caps, which a conditional update cannot, and rules out deadlocks. A single
    owner's traffic is far below what one writer at a time can carry.
    """

    def __init__(
        self, url: str | URL, *, folder: Path = Path(), durable: bool = True, lock_seconds: float = LOCK_SECONDS
    ) -> None:
        """A relative SQLite path starts at `folder`."""
        self._lock_seconds = lock_seconds
        opened = _open(url, folder, durable, lock_seconds)
        self._engine = opened if isinstance(opened, Engine) else opened.engine
        self._postgres = None if isinstance(opened, Engine) else opened
        self._reserve = None if self._postgres else DiskReserve(Path(self._engine.url.database or ""))
        self._refilling = False
        if self._reserve:
            self._reserve.release_if_full()
        # Threads queue here, since SQLite's own waiting sleeps in steps of up to 100 ms.
        self._write_lock = threading.Lock()
        self._writer: Connection | None = None
        self._listeners: list[Callable[[set[str]], None]] = []

    def listen(self, listener: Callable[[set[str]], None]) -> None:
        """Call `listener` with the hints of each commit that has any."""
        self._listeners.append(listener)

    def serving(self) -> AbstractContextManager[None]:
        """What a server needs while it runs. On SQLite, set disk space aside for `make_room`.

        On PostgreSQL, receive other processes' hints, and close any connection that hangs.
        """
        self._refilling = self._reserve is not None and not self._reserve.fill()
        return self._postgres.serving(self.announce) if self._postgres else nullcontext()

    def make_room(self) -> bool:
        """After `DiskFull`, free some of the space that was set aside. Returns whether there was any."""
        if self._reserve is None:
            return False
        with self._write_lock:
            self._refilling = True
            return self._reserve.release()

    @contextmanager
    def read(self) -> Iterator[Tx]:
        with _translating_errors(), self._engine.connect() as connection:
            yield Tx(connection)

    @contextmanager
    def write(self) -> Iterator[Tx]:
        """Commit at the end of the block. Raises `Unavailable` if the database is locked, full or gone."""
        if not self._write_lock.acquire(timeout=self._lock_seconds):
            raise _unavailable("it is locked", "locked")
        try:
            with _translating_errors():
                connection = self._begin()
                try:
                    tx = Tx(connection)
                    yield tx
                    if self._postgres and tx.hints:
                        self._postgres.publish(connection, tx.hints)
                    connection.commit()
                finally:
                    connection.rollback()
            if self._refilling and self._reserve:
                self._refilling = not self._reserve.fill()
        except Unavailable:
            # After a failed commit the driver may still hold the transaction open.
            self._drop_writer()
            raise
        finally:
            self._write_lock.release()
        self.announce(tx.hints)

    def announce(self, hints: set[str]) -> None:
        """Wake this process's loops that follow these hints."""
        for listener in self._listeners if hints else ():
            listener(hints)

    def close(self) -> None:
        with self._write_lock:
            self._drop_writer()
        self._engine.dispose()

    def _begin(self) -> Connection:
        reused = self._writer is not None
        connection = self._writer = self._writer or self._engine.connect()
        try:
            if self._postgres:
                self._postgres.lock(connection)
            else:
                connection.begin()
                Tx(connection).execute_sql("BEGIN IMMEDIATE")
        except exc.DBAPIError as error:
            if not (reused and error.connection_invalidated):
                raise
            # The connection was cut while idle, as by a restart, so a new one may well work.
            self._drop_writer()
            return self._begin()
        return connection

    def _drop_writer(self) -> None:
        if self._writer is not None:
            self._writer.invalidate()
            self._writer.close()
            self._writer = None


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except exc.DatabaseError as error:
        # SQLite raises a bare DatabaseError for a damaged file. Its other subclasses mean a wrong statement.
        if not isinstance(error, _OUTAGES) and type(error) is not exc.DatabaseError:
            raise
        code = getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", None) or ""
        reason = next((reason for reason, codes in _REASONS.items() if code.startswith(codes)), "unreachable")
        raise _unavailable(str(error.orig).partition("\n")[0], reason) from None
    except _OUTAGES:
        raise _unavailable("no connection is free", "unreachable") from None


def _unavailable(cause: str, reason: str) -> DatabaseUnavailable:
    return (DiskFull if reason == "full" else DatabaseUnavailable)(
        f"The database cannot be used: {cause.rstrip('.')}.",
        "Try again once that is put right; with the same `key` a call is never carried out twice.",
        reason=reason,
    )


def _open(address: str | URL, folder: Path, durable: bool, lock_seconds: float) -> "Engine | Postgres":
    hint = "Write it like postgresql://user:password@host/name, or leave it out to use SQLite in the home."
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        raise Invalid("`server.database` is not a database URL.", hint) from None
    backend = url.drivername.partition("+")[0]
    if backend in ("postgres", "postgresql"):
        return _open_postgresql(url, lock_seconds)
    if backend != "sqlite" or url.database in (None, "", ":memory:"):
        raise Invalid("`server.database` must name a PostgreSQL database or an SQLite file.", hint)
    path = folder / Path(url.database or "").expanduser()
    with suppress(OSError):  # It exists, or SQLite will say what is wrong.
        path.touch(0o600, exist_ok=False)
    engine = create_engine(
        URL.create("sqlite", database=str(path)), connect_args={"timeout": lock_seconds}, hide_parameters=True
    )

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _record: Any) -> None:
        connection.isolation_level = None  # `write` begins its own transactions.
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute(f"PRAGMA synchronous={'FULL' if durable else 'OFF'}")
        connection.execute("PRAGMA foreign_keys=ON")

    return engine


def _open_postgresql(url: URL, lock_seconds: float) -> "Postgres":
    try:
        from bellpull.core.db.postgres import Postgres

        return Postgres(url, lock_seconds)
    except ImportError:
        raise missing_extra("PostgreSQL", "postgres") from None
