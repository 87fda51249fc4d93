"""Records the newest decision's number in the home, so that an older copy of the database reuses no id.

An agent that still waits for its d7 would otherwise take the approval of another d7 for its own.
"""

from contextlib import suppress
from datetime import datetime

from pydantic import AwareDatetime

from bellpull.core import status_files
from bellpull.core.db.database import Database
from bellpull.core.home import Home
from bellpull.core.loops import Loop
from bellpull.decisions.tables import decisions
from bellpull.server import storage
from bellpull.server.backup import rows

# More than can have been made since the note was last written.
_MARGIN = 1000
_DECISIONS = rows.TableLayout(decisions.name, {}, decisions.c.seq.name)


class _Newest(status_files.StatusFile):
    founded: AwareDatetime | None
    number: int


class UsedIds(Loop):
    """Skips past the noted number if the database is behind it, and then keeps the note up to date."""

    name = "used ids"

    def __init__(self, home: Home, database: Database) -> None:
        self._path, self._database = home.path / "used-ids.json", database
        # The note is read first, so one that a running server has just written is not ahead of the database.
        self._noted = status_files.read_status(self._path, _Newest)
        newest = self._newest()
        if self._noted and self._noted.founded == newest.founded and self._noted.number > newest.number:
            with database.write() as tx:
                if rows.last_number(tx, _DECISIONS) < self._noted.number:
                    rows.continue_after(tx, _DECISIONS, self._noted.number + _MARGIN)

    def step(self, now: datetime) -> None:
        if (newest := self._newest()) != self._noted:
            with suppress(OSError):  # On a full disk, a later step writes it.
                status_files.write_status(self._path, newest)
                self._noted = newest

    def _newest(self) -> _Newest:
        with self._database.read() as tx:
            return _Newest(founded=storage.founded(tx), number=rows.last_number(tx, _DECISIONS))
