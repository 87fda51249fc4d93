"""The loop that ends decisions which nobody answered."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, func, select

from bellpull.core.clock_jumps import RECHECK, Correction, has_passed, recent_jump
from bellpull.core.db.database import Database, Tx
from bellpull.core.loops import Loop
from bellpull.decisions import store
from bellpull.decisions.models import DECISIONS, Decision, DecisionState
from bellpull.decisions.tables import decisions
from bellpull.notices.pacing import Season
from bellpull.notices.seasons import SeasonFollower

_OPEN = decisions.c.state == DecisionState.OPEN


def _expiring(tx: Tx) -> ColumnElement[bool]:
    return _OPEN & ~decisions.c.ages if Season.load(tx).since else _OPEN


def is_overdue(tx: Tx, decision: Decision, now: datetime) -> bool:
    resting = decision.ages and Season.load(tx).since
    return not resting and has_passed(decision.expires_at, now, recent_jump(tx, now))


def move_back(tx: Tx, correction: Correction, now: datetime) -> None:
    """After a clock that ran far ahead is corrected, move back the times of the decisions made under it."""
    for decision in store.where(tx, _OPEN, decisions.c.created_at >= correction.since):
        made, expires = decision.created_at - correction.ahead, decision.expires_at - correction.ahead
        store.change(tx, decision, created_at=made, expires_at=expires)
    tx.hint(DECISIONS)


class PauseExpiry(SeasonFollower):
    """When a season ends, extends open decisions' default expiry by the time that they spent in it."""

    def ended(self, tx: Tx, since: datetime, now: datetime) -> None:
        for decision in store.where(tx, _OPEN, decisions.c.ages):
            rested = max(now - max(since, decision.created_at), timedelta(0))  # The clock may have been set back.
            store.change(tx, decision, expires_at=decision.expires_at + rested)
        tx.hint(DECISIONS)


class Expiry(Loop):
    name = "expiry"
    follows = DECISIONS

    def __init__(self, database: Database) -> None:
        self._database = database

    def step(self, now: datetime) -> datetime | None:
        with self._database.read() as tx:
            due: datetime | None = tx.execute(select(func.min(decisions.c.expires_at)).where(_expiring(tx))).scalar()
        if due is None or due > now:
            return due
        with self._database.write() as tx:
            waiting = False
            for decision in store.where(tx, _expiring(tx), decisions.c.expires_at <= now):
                if is_overdue(tx, decision, now):
                    store.move(tx, decision, DecisionState.EXPIRED, now, "Expired with no answer.")
                else:
                    waiting = True
        return now + RECHECK if waiting else now
