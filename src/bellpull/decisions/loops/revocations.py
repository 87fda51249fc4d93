"""Ends what a revoked token left behind: its open decisions, its automatic actions and its unsent notices."""

from collections.abc import Callable
from datetime import datetime

from sqlalchemy import exists

from bellpull.core.db.database import Database, Tx
from bellpull.core.db.tables import tokens
from bellpull.core.loops import Loop
from bellpull.core.operations.tokens import RevokedTokens
from bellpull.decisions import allowances, store
from bellpull.decisions.models import DecisionState
from bellpull.decisions.tables import decisions
from bellpull.notices import ledger

_WHY = "its token was revoked"


class Revocations(Loop):
    """`revoke_token` calls `step` itself. The loop finishes the work if a full disk or a crash interrupted that."""

    name = "revocations"

    def __init__(self, database: Database, pause_triggers: Callable[[Tx, str, datetime], None]) -> None:
        self._pause_triggers = pause_triggers
        self._database = database

    def step(self, now: datetime) -> None:
        with self._database.read() as tx:
            if not RevokedTokens.load(tx).pending:
                return
        with self._database.write() as tx:
            revoked = RevokedTokens.load(tx)
            for source in revoked.pending:
                _end_source(tx, source, now)
                self._pause_triggers(tx, source, now)
            revoked.change(tx, pending=())


def _end_source(tx: Tx, source: str, now: datetime) -> None:
    of_a_later_token = exists().where(tokens.c.name == source, tokens.c.created_at <= decisions.c.created_at)
    its_own = decisions.c.source == source, ~of_a_later_token
    for decision in store.where(tx, *its_own, decisions.c.state == DecisionState.OPEN):
        store.lapse(tx, decision, now, _WHY)
    # What the owner approved goes ahead, and an attempt that is in doubt must still be checked.
    unasked = decisions.c.choice.is_(None), decisions.c.verify_until.is_(None), decisions.c.ended_at.is_(None)
    for decision in store.where(tx, *its_own, *unasked, decisions.c.state == DecisionState.APPROVED):
        store.fail(tx, decision, now, _WHY)
    allowances.end_all(tx, source)
    ledger.defer_source(tx, source, now)
