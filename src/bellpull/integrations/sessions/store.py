"""Reads and changes sessions, together with the cards, notices and allowances that depend on their state."""

from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, insert, select, update

from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.decisions import allowances
from bellpull.decisions import store as decision_store
from bellpull.decisions.models import DecisionState
from bellpull.decisions.tables import decisions
from bellpull.integrations.sessions.models import RuntimeSession
from bellpull.integrations.sessions.tables import sessions
from bellpull.notices import deliveries, ledger, unread
from bellpull.notices.models import NoticeStatus, Reason
from bellpull.notices.tables import IS_UNSENT, NOTICES, notices

_ROWS = select(*sessions.c[RuntimeSession._fields]).order_by(sessions.c.seen_at.desc(), sessions.c.seq.desc())


def where(tx: Tx, *conditions: ColumnElement[bool], limit: int | None = None) -> list[RuntimeSession]:
    """The one that reported last comes first."""
    return [RuntimeSession._make(row) for row in tx.execute(_ROWS.where(*conditions).limit(limit))]


def find(tx: Tx, source: str, label: str | None) -> RuntimeSession | None:
    return next(iter(where(tx, sessions.c.source == source, sessions.c.session == label)), None)


def create(tx: Tx, session: RuntimeSession) -> RuntimeSession:
    row = session._asdict()
    del row["seq"]
    return session._replace(seq=tx.execute(insert(sessions).returning(sessions.c.seq), row).scalar_one())


def change(tx: Tx, session: RuntimeSession, **fields: Any) -> RuntimeSession:
    tx.execute(update(sessions).where(sessions.c.seq == session.seq), fields)
    return session._replace(**fields)


def clear_needs_you(tx: Tx, session: RuntimeSession, now: datetime, sentence: str) -> RuntimeSession:
    """Withdraw its "needs you" notice, or have it edited if it was sent."""
    if session.needs_you is None:
        return session
    ledger.withdraw(tx, session.needs_you, now, sentence)
    unread.mark_about(tx, session.needs_you, now)
    deliveries.amend(tx, session.needs_you, sentence, now)
    return change(tx, session, needs_you=None)


def withdraw_news(tx: Tx, session: RuntimeSession, now: datetime, sentence: str) -> None:
    """Withdraw the unsent notice that says it has finished or failed."""
    own = NOTICES.where(notices.c.source == session.source, notices.c.topic == session.session, IS_UNSENT)
    ledger.mark(tx, ledger.load(tx, own), now, NoticeStatus.WITHDRAWN, Reason.RESOLVED, sentence)


def close(tx: Tx, session: RuntimeSession, now: datetime, why: str) -> RuntimeSession:
    """End everything that needs the session to be running."""
    own = decisions.c.source == session.source, decisions.c.session == session.session
    for card in decision_store.where(tx, decisions.c.state == DecisionState.OPEN, *own):
        decision_store.lapse(tx, card, now, why)
    allowances.end_all(tx, session.source, session.session)
    return clear_needs_you(tx, session, now, f"No longer waiting: {why}.")


def delete_old(tx: Tx, before: datetime, batch: int) -> int:
    return delete_batch(tx, sessions.c.seq, batch, sessions.c.seen_at < before)
