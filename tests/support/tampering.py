"""What a test may change in a forked process before the real entry point runs. The product knows nothing of it."""

import inspect
import os
import pkgutil
import re
import signal
import threading
import time
import traceback
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

from sqlalchemy import Engine, event

from bellpull.core import clock
from bellpull.core.db.database import Database, Tx

_CHANGE = re.compile(r"\s*(INSERT|UPDATE|DELETE)(?: INTO| FROM)? (\S+)")


def apply(constants=None, ahead=None, crashes=None, freeze=None, lock_seconds=None):
    """`constants` maps `module:NAME` to a number, in seconds for a duration. The next three name files; see below."""
    if lock_seconds:
        Database.__init__.__kwdefaults__["lock_seconds"] = lock_seconds
    for name, value in (constants or {}).items():
        module, _, attribute = name.partition(":")
        lasting = isinstance(pkgutil.resolve_name(name), timedelta)
        setattr(pkgutil.resolve_name(module), attribute, timedelta(seconds=value) if lasting else value)
    if ahead:
        _run_ahead(Path(ahead))
    if crashes:
        _at_each_commit(lambda name, connection: _crash_if_new(Path(crashes), name, connection))
    if freeze:
        _at_each_commit(lambda name, connection: _freeze_if_asked(Path(freeze), name, connection))


class Time:
    """The time of the processes that are given `ahead=path`. A test skips it forward instead of waiting."""

    def __init__(self, folder):
        self.path, self._ahead = str(folder / "ahead"), 0
        self.skip(0)

    def now(self):
        return datetime.now(UTC) + timedelta(seconds=self._ahead)

    def skip(self, seconds):
        self._ahead += seconds
        draft = Path(f"{self.path}.new")
        draft.symlink_to(str(self._ahead))  # A link is read in one call, and replaced in one.
        draft.replace(self.path)


def _run_ahead(path):
    def ahead():
        return float(os.readlink(path))  # noqa: PTH115

    clock.SystemClock.now = lambda _self: datetime.now(UTC) + timedelta(seconds=ahead())
    clock.time = SimpleNamespace(**vars(time) | {"monotonic": lambda: time.monotonic() + ahead()})


def _at_each_commit(act):
    """Call `act` just before each commit that changes rows, once the process has started.

    A commit is named by the code that makes it and by what it changes, so a new kind needs no listing.
    """

    @event.listens_for(Engine, "begin")
    def begin(connection):
        connection.info["changes"] = set()

    @event.listens_for(Engine, "after_cursor_execute")
    def executed(connection, cursor, statement, *_rest):
        # SQLite counts the rows of an INSERT with RETURNING only once they have been fetched.
        if (found := _CHANGE.match(statement)) and (cursor.rowcount or found[1] == "INSERT"):
            several = found[2] == "notices" and cursor.rowcount > 1
            connection.info["changes"].add(f"{found[1].lower()} {'several ' * several}{found[2]}")

    def execute_sql(tx, sql, *rows, run=Tx.execute_sql):
        executed(tx.connection, cursor := run(tx, sql, *rows), sql)
        return cursor

    Tx.execute_sql = execute_sql

    @event.listens_for(Engine, "commit")
    def commit(connection):
        if connection.info["changes"] and threading.current_thread() is not threading.main_thread():
            callers = [
                frame.f_code.co_qualname
                for frame, _ in traceback.walk_stack(None)
                if frame.f_globals["__name__"].startswith("bellpull.")
                # A context manager that opens transactions for several callers would give them all one name.
                and not frame.f_code.co_flags & inspect.CO_GENERATOR
            ]
            maker = next(name for name in callers if not name.startswith("Database.") and "_again" not in name)
            act(f"{maker}: {', '.join(sorted(connection.info['changes']))}", connection)


def _crash_if_new(path, name, connection):
    """Die at the first boundary that the file does not list yet, and list it."""
    done = path.read_text().splitlines()
    for side in ("before", "after"):
        if f"{side} {name}" not in done:
            path.write_text("".join(f"{line}\n" for line in (*done, f"{side} {name}")))
            if side == "after":
                connection.connection.commit()
            signal.raise_signal(signal.SIGKILL)


def _freeze_if_asked(path, name, connection):
    """Stop once at the boundary that matches the pattern in the file, and remove the file."""
    pattern = path.read_text() if path.exists() else None
    for side in ("before", "after"):
        if pattern and re.match(pattern, f"{side} {name}"):
            if side == "after":
                connection.connection.commit()
            path.unlink()
            signal.raise_signal(signal.SIGSTOP)
            return
