"""The loop that delivers the notices which commands spooled in this home while no server answered."""

import logging
from datetime import datetime, timedelta

from sqlalchemy import select

from bellpull.client.spool import Spool, SpooledNotice, SpoolSender
from bellpull.core.callers import LOCAL_OWNER, LOCAL_WORKER, Caller, Role
from bellpull.core.clock import monotonic
from bellpull.core.db.database import Database
from bellpull.core.db.tables import tokens
from bellpull.core.errors import Unauthorized
from bellpull.core.home import Home
from bellpull.core.loops import Loop
from bellpull.core.operations.catalogue import Catalogue
from bellpull.core.operations.tokens import digest_of
from bellpull.notices import ledger

log = logging.getLogger(__name__)

SURFACE = "spool"
STEP_SECONDS = 2.0
# How long to skip a sender that has hit a limit.
LIMITED_WAIT = timedelta(minutes=1)


class SpoolIntake(Loop):
    name = "spool"

    def __init__(self, home: Home, catalogue: Catalogue, database: Database) -> None:
        self._spool = Spool(home)
        self._catalogue = catalogue
        self._database = database
        self._limited_at: dict[str, datetime] = {}

    def step(self, now: datetime) -> datetime | None:
        end = monotonic() + STEP_SECONDS

        def deliver(spooled: SpooledNotice) -> bool:
            caller = self._caller(spooled.sender) if monotonic() < end else None
            if caller:
                self._catalogue.begin(caller, "notify_user", spooled.notice, late=spooled.age(now))
            return caller is not None

        self._limited_at = {sender: at for sender, at in self._limited_at.items() if at <= now < at + LIMITED_WAIT}
        done = self._spool.deliver_all(deliver, skipping=self._limited_at)
        self._limited_at |= dict.fromkeys(done.limited, now)
        if done.refusals:
            with self._database.write() as tx:
                ledger.raise_alarm(tx, done.report(), now)
            log.warning("%s", done.report())
            self._spool.set_aside(done)
        if done.trouble:
            raise done.trouble
        return now if monotonic() >= end else None

    def _caller(self, sender: SpoolSender) -> Caller | None:
        """The sender as a caller with its current role, or None if its notice is for another server."""
        digest = digest_of(sender.token) if sender.token else sender.digest
        if digest is None and sender.url is None:
            role, source = (Role.OWNER, LOCAL_OWNER) if sender.is_owner else (Role.WORKER, LOCAL_WORKER)
            return Caller(role, source, SURFACE)
        with self._database.read() as tx:
            row = tx.execute(select(tokens).where(tokens.c.digest == digest)).first()
        if row is None and sender.url is None:
            raise Unauthorized("The sender's token is unknown, or was revoked.", "Make a new one.")
        return Caller(Role(row.role), row.name, SURFACE) if row else None
