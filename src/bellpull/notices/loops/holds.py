"""The loop that ends holds and expires notices, whatever state the channels are in."""

from datetime import datetime

from bellpull.core.clock import SKEW
from bellpull.core.clock_jumps import RECHECK, recent_jump
from bellpull.core.db.database import Database, Tx
from bellpull.core.loops import Loop
from bellpull.notices import ledger, queue
from bellpull.notices.active_channels import Channels
from bellpull.notices.models import CHANNEL_SWITCHES, HOLDS, OUTBOX


def reroute_everything(tx: Tx, channels: Channels, now: datetime) -> None:
    """Route every unsent notice again, after a change to the settings, rules or channels."""
    ledger.reroute_all(tx, now)
    queue.settle_exhausted(tx, channels.active(tx, now))
    tx.hint(OUTBOX)
    tx.hint(CHANNEL_SWITCHES)


class HoldReleaser(Loop):
    name = "holds"
    follows = HOLDS

    def __init__(self, channels: Channels, database: Database) -> None:
        self._channels = channels
        self._database = database
        self._last: datetime | None = None

    def step(self, now: datetime) -> datetime | None:
        # At start-up the configuration may be new. After the clock is set back, stored ends are too far away.
        afresh = self._last is None or now < self._last - SKEW
        with self._database.read() as tx:
            due = ledger.next_due(tx)
        if afresh or (due is not None and due <= now):
            with self._database.write() as tx:
                if afresh:
                    reroute_everything(tx, self._channels, now)
                ledger.reroute_due(tx, now)
                due = ledger.next_due(tx)
                if due is not None and due <= now and recent_jump(tx, now):
                    due = now + RECHECK  # An expiry that the clock jumped over is still to come.
        self._last = now
        return due
