"""Backing up an installation's database, and restoring it to the same kind of database or the other."""

import time
from contextlib import closing
from datetime import datetime
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, text

from bellpull.core.db.database import Database, Tx
from bellpull.core.db.migrations import HEAD, format_of, migrate
from bellpull.core.errors import Conflict, NotFound, Unavailable
from bellpull.core.home import Home
from bellpull.server import storage
from bellpull.server.backup import backup_file, gap, revoked_list, rows
from bellpull.server.backup.backup_file import BackupHeader

_STOP = "Stop it, then restore. Nothing was changed."
_REPLACE = "Add --replace to restore over it; a copy of it is kept. Nothing was changed."
_OTHERS = text(
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    " AND backend_type = 'client backend'"
)


def back_up(home: Home, url: str | URL, path: Path, now: datetime) -> int:
    """Returns the number of rows. The database is only read, so one of an older format stays as it is."""
    nothing = NotFound(f"There is no bellpull database for the home {home.path}.", "Check BELLPULL_HOME.")
    if isinstance(url, URL) and not (home.database.exists() or storage.had_data(home)):
        raise nothing
    with storage.own_database(home, url) as database, rows.snapshot(database) as tx:
        if (version := format_of(tx)) is None:
            raise nothing
        header = BackupHeader(format=version, made_at=now, live=_is_running(home), founded=storage.founded(tx))
        if header.founded:
            storage.remember(home, url, header.founded)
        return backup_file.save(tx, header, path)


def restore(
    home: Home, url: str | URL, path: Path, now: datetime, *, replace: bool = False, moving: bool = False
) -> list[str]:
    """Restore all or nothing, and return what to tell the owner. With `moving`, nothing has run since the backup."""
    home.create()
    _require_stopped(home)
    with backup_file.opened(path) as backup:
        header = backup.header
    if moving and header.live:
        raise Conflict(
            "That backup was made while bellpull ran, so it may have done more since.",
            "Stop bellpull and back up again, or leave out --moving. Nothing was changed.",
        )
    # The backup is first loaded and migrated in a scratch database, so a damaged one never touches the real one.
    with rows.scratch(header.format, home.path) as staged:
        with backup_file.opened(path) as backup, staged.write() as tx:
            backup.load(tx)
        migrate(staged)
        kept = _keep_copy(home, url, now, replace=replace)
        with closing(Database(url, folder=home.path)) as database:
            migrate(database)
            with database.write() as tx, staged.read() as source:
                _require_stopped(home)
                rows.lift_timeouts(tx)
                replaced = gap.StoredAccess.load(tx)
                _copy(source, tx, 0 if moving else gap.numbers_to_skip(header.made_at, now))
                tx.execute(text("DELETE FROM leases"))
                revoked = revoked_list.revoke_again(home, tx)
                report = [] if moving else gap.make_safe(tx, header.made_at, replaced, now)
                founded = storage.founded(tx)
    storage.remember(home, url, founded)
    if revoked:
        report.append(f"Tokens and chats that you took away since, and that stay away: {', '.join(revoked)}.")
    return [*report, *([f"What the database held before is kept in {kept}."] if kept else [])]


def _copy(source: Tx, target: Tx, skip: int) -> None:
    tables = rows.layouts(HEAD)
    lasts = [max(rows.last_number(source, table) + skip, rows.last_number(target, table)) for table in tables]
    for table in reversed(tables):
        rows.clear(target, table)
    for table, last in zip(tables, lasts, strict=True):
        rows.write(target, table, rows.read(source, table))
        rows.continue_after(target, table, last)
    target.documents = None
    if not rows.is_sqlite(target):
        # Until it has statistics, PostgreSQL plans as if the tables were empty.
        target.execute(text("ANALYZE " + ", ".join(f'"{table.name}"' for table in tables)))


def _keep_copy(home: Home, url: str | URL, now: datetime, *, replace: bool) -> Path | None:
    """Save a copy of whatever the database holds, and return its path. None if the database is empty."""
    names = (f"replaced-{now:%Y%m%dT%H%M%SZ}-{number}" for number in count(1))
    stem = next(name for name in names if not any(home.path.glob(f"{name}.*")))
    with closing(Database(url, folder=home.path)) as database:
        if not _is_damaged(database):
            _require_no_other_connection(database)
            storage.repair_format_version(database)
            with rows.snapshot(database) as tx:
                version = format_of(tx)
                if version is None or not any(rows.has_any(tx, table) for table in rows.layouts(version)):
                    return None
                if not replace:
                    raise Conflict("The database already holds data.", _REPLACE)
                kept = home.path / f"{stem}.backup"
                backup_file.save(
                    tx, BackupHeader(format=version, made_at=now, live=False, founded=storage.founded(tx)), kept
                )
                return kept
    if not replace:
        raise Conflict("The database is damaged, but may hold data.", _REPLACE)
    file = storage.sqlite_file(home, url) or home.database
    kept = file.with_name(f"{stem}.db")
    # The write-ahead log goes first: left behind, it would be replayed into the new database.
    for suffix in ("-wal", "-shm", ""):
        if (part := Path(f"{file}{suffix}")).exists():
            part.rename(f"{kept}{suffix}")
    return kept


def _is_damaged(database: Database) -> bool:
    try:
        with database.read() as tx:
            return rows.is_sqlite(tx) and tx.execute(text("PRAGMA integrity_check(1)")).scalar() != "ok"
    except Unavailable as error:
        if error.reason == "damaged":
            return True
        raise


def _require_no_other_connection(database: Database) -> None:
    """Detect a server on another machine by its connections. One that has just closed lingers for a moment."""
    for _ in range(10):
        with database.read() as tx:
            if rows.is_sqlite(tx) or not tx.execute(_OTHERS).scalar():
                return
        time.sleep(0.1)
    raise Conflict("Something else is connected to the database, such as bellpull on another machine.", _STOP)


def _require_stopped(home: Home) -> None:
    if _is_running(home):
        raise Conflict("bellpull is running.", _STOP)


def _is_running(home: Home) -> bool:
    try:
        for path in home.processes.glob("*.lock"):
            with FileLock(path, timeout=0.2):  # The watchdog takes a dead server's lock for an instant.
                pass
    except Timeout:
        return True
    return False
