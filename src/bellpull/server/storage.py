"""Chooses a home's database, and checks that it still holds the home's data.

A database is identified by the microsecond at which its built-in triggers were created, called `founded`. Every
database that has been opened has one, and a backup preserves it. The home records it in `database.json`.
"""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from pydantic import AwareDatetime
from sqlalchemy import URL, exc, func, inspect, make_url, select, text

from bellpull.core import status_files
from bellpull.core.config.loading import Config
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.migrations import FORMATS, VERSION_TABLE, format_of
from bellpull.core.errors import Conflict, Unavailable
from bellpull.core.home import Home
from bellpull.scheduling.triggers.builtin import SEQS
from bellpull.scheduling.triggers.tables import triggers
from bellpull.server.backup import rows

log = logging.getLogger(__name__)

_ACCEPT = "run `bellpull init --accept-database`"
_RESTORE = "run `bellpull restore FILE --replace` with your latest backup"


class _DatabaseRecord(status_files.StatusFile):
    """The database that the home last used."""

    founded: AwareDatetime | None
    address: str


def database_url(home: Home, config: Config) -> str | URL:
    chosen = config.server.database
    return chosen.get_secret_value() if chosen else URL.create("sqlite", database=str(home.database))


def founded(tx: Tx) -> datetime | None:
    """The time that identifies this database, or None if it is empty."""
    if format_of(tx) is None:
        return None
    return tx.execute(select(func.min(triggers.c.created_at)).where(triggers.c.seq.in_(SEQS.values()))).scalar()


def had_data(home: Home) -> bool:
    """Whether this home has ever used a database that held data."""
    if known := status_files.read_status(_record_path(home), _DatabaseRecord):
        return known.founded is not None
    # A home from 0.1.0 has no record, but a server that ran in it has left this file for the watchdog.
    return _record_path(home).exists() or status_files.destinations_path(home.path).exists()


@contextmanager
def own_database(home: Home, url: str | URL) -> Iterator[Database]:
    """Open the home's database. Raises `Conflict` if it is empty or another one, and the home had data."""
    # The home is read first: a process that starts alongside fills the database before it writes there.
    known, used = status_files.read_status(_record_path(home), _DatabaseRecord), had_data(home)
    address, file = _address(home, url), sqlite_file(home, url)
    # SQLite would create the file, and discard a write-ahead log that lies beside it.
    if used and file and not (file.exists() and file.stat().st_size):
        raise _empty(known, address)
    with closing(Database(url, folder=home.path)) as database:
        try:
            with database.read() as tx:
                found = founded(tx)
        except Unavailable as error:
            if error.reason == "damaged":
                raise Unavailable(error.message, f"Put back a copy of the file, or {_RESTORE}.") from None
            raise
        if used and found is None:
            raise _empty(known, address)
        if used and known and known.address == address and known.founded != found:
            raise Conflict(
                f"The database {address} is not the one that this home had: it holds other data.",
                f"Put the right one back, or {_RESTORE}. To carry on with this one, {_ACCEPT}. Nothing was changed.",
            )
        if known and known.address != address:
            log.warning("This home used the database %s, and from here on uses %s.", known.address, address)
        yield database


def remember(home: Home, url: str | URL, found: datetime | None) -> None:
    """Record in the home that this is its database. If the disk is full, a later start does it."""
    note, path = _DatabaseRecord(founded=found, address=_address(home, url)), _record_path(home)
    if note != status_files.read_status(path, _DatabaseRecord):
        try:
            status_files.write_status(path, note)
        except OSError as error:
            log.warning("Cannot write %s: %s", path, error.strerror)


def accept_database(home: Home, url: str | URL) -> bool:
    """Take the database as the home's own, whatever it holds. Returns whether it holds data."""
    home.create()
    with closing(Database(url, folder=home.path)) as database:
        repair_format_version(database)
        with database.read() as tx:
            found = founded(tx)
    remember(home, url, found)
    return found is not None


def repair_format_version(database: Database) -> None:
    """Restore the format version if someone emptied every table. The columns show which version it was."""
    with database.read() as tx:
        schema = inspect(tx.connection)
        names = schema.get_table_names()
        if VERSION_TABLE not in names or format_of(tx) is not None:
            return
        columns = {name: {column["name"] for column in schema.get_columns(name)} for name in names}
    for version in reversed(FORMATS):
        if all(columns.get(table.name) == set(table.columns) for table in rows.layouts(version)):
            with database.write() as tx:
                tx.execute(text(f"INSERT INTO {VERSION_TABLE} VALUES (:version)"), {"version": version})
            return


def sqlite_file(home: Home, url: str | URL) -> Path | None:
    parsed = _parsed(url)
    is_file = parsed.get_backend_name() == "sqlite" and parsed.database not in (None, "", ":memory:")
    return home.path / Path(parsed.database or "").expanduser() if is_file else None


def _address(home: Home, url: str | URL) -> str:
    """Where the database is, with no credentials. A file in the home is named from there, so the home may move."""
    if file := sqlite_file(home, url):
        return str(file.relative_to(home.path) if file.is_relative_to(home.path) else file)
    parsed = _parsed(url)
    host = parsed.host or parsed.query.get("host", "")
    return f"postgresql://{host}:{parsed.port or parsed.query.get('port', 5432)}/{parsed.database or ''}"


def _parsed(url: str | URL) -> URL:
    try:
        return make_url(url)
    except (exc.ArgumentError, ValueError):
        return URL.create("unknown")  # Opening it says what is wrong.


def _record_path(home: Home) -> Path:
    return home.path / "database.json"


def _empty(known: _DatabaseRecord | None, address: str) -> Conflict:
    afresh = f"To start afresh, {_ACCEPT}. Nothing was changed."
    if known and known.address != address:
        return Conflict(
            f"The database {address} is empty, and this home's data is in {known.address}.",
            "Check `server.database`. To move the data, set it back, run `bellpull backup FILE`, set it again, and "
            f"run `bellpull restore FILE --moving`. {afresh}",
        )
    return Conflict(
        f"The database {address} is missing or empty, but this home had data.",
        f"Put the database back, or run `bellpull restore FILE` with your latest backup. {afresh}",
    )
