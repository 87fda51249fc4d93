"""Leases: the right of one process at a time to do a named job."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import bindparam, delete, insert, select, update

from bellpull.core.clock import SKEW, monotonic
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.tables import leases
from bellpull.core.loops import Loop

LENGTH = timedelta(seconds=15)
RENEWAL = timedelta(seconds=5)

_ALL = select(leases)
_INSERT = insert(leases)
_RELEASE = delete(leases).where(leases.c.name == bindparam("lease"), leases.c.holder == bindparam("by"))
_RENEW = update(leases).where(leases.c.holder == bindparam("by"))


def may_have_expired(moment: float) -> bool:
    """Whether a lease that was held at this `monotonic` moment may have expired and been taken by now."""
    return monotonic() - moment >= (LENGTH - RENEWAL).total_seconds()


class Leases(Loop):
    """This process's leases, and the loop that renews them.

    A process that froze may wake up after its lease has expired. So work done under a lease is marked with
    `holder`, and is finished by an update that matches only that holder.
    """

    name = "leases"

    def __init__(self, database: Database) -> None:
        self._database = database
        self.holder = secrets.token_hex(8)
        self._held: set[str] = set()

    def held_by_other_processes(self, tx: Tx, now: datetime) -> dict[str, datetime]:
        """The leases that other processes hold, each with its end. Expired ones are deleted."""
        live = {}
        for row in tx.execute(_ALL).all():
            if row.holder == self.holder:
                continue
            if now < row.until <= now + LENGTH + SKEW:
                live[row.name] = row.until
            else:
                tx.execute(_RELEASE, {"lease": row.name, "by": row.holder})
        return live

    def take(self, tx: Tx, name: str, now: datetime) -> None:
        """Take a lease that `held_by_other_processes` did not list in this transaction."""
        self.release(tx, name)
        tx.execute(_INSERT, {"name": name, "holder": self.holder, "until": now + LENGTH})
        self._held.add(name)

    def release(self, tx: Tx, name: str) -> None:
        tx.execute(_RELEASE, {"lease": name, "by": self.holder})
        self._held.discard(name)

    def step(self, now: datetime) -> datetime | None:
        # With no lease this writes nothing. The loop's polling starts renewing a new lease well before it ends.
        if not self._held:
            return None
        with self._database.write() as tx:
            tx.execute(_RENEW, {"by": self.holder, "until": now + LENGTH})
        return now + RENEWAL

    @contextmanager
    def running_in(self, folder: Path) -> Iterator[None]:
        """Run as one of the home's servers: hold a lock file, and delete the leases and files of dead servers."""
        for path in {each.with_suffix(".lock") for each in folder.glob("*.*")}:
            try:
                with FileLock(path, blocking=False), self._database.write() as tx:
                    tx.execute(delete(leases).where(leases.c.holder == path.stem))
            except Timeout:
                continue
            for leftover in folder.glob(f"{path.stem}.*"):
                if leftover.suffix != ".json":  # Its address stays until `Home.write_access` has written the next.
                    leftover.unlink(missing_ok=True)
        with FileLock(folder / f"{self.holder}.lock"), self._database.serving():
            yield
