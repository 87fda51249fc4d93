"""Requests that the owner has allowed for the rest of a session. Each is known by the card on which they did."""

from sqlalchemy import Column, ForeignKey, Index, Table, Text, delete, insert, select

from bellpull.core.db.database import Tx
from bellpull.core.db.tables import Serial, metadata
from bellpull.decisions.models import Decision

ALLOW_SESSION = "allow_session"
# In the context of a permission request: a hash of all that it asks for.
FINGERPRINT = "fingerprint"

allowances = Table(
    "allowances",
    metadata,
    Column("decision_seq", Serial, ForeignKey("decisions.seq", ondelete="CASCADE"), primary_key=True),
    Column("source", Text, nullable=False),
    Column("session", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Index("allowances_by_session", "source", "session", "fingerprint"),
)


def is_offered(decision: Decision) -> bool:
    return FINGERPRINT in decision.context


def grant(tx: Tx, decision: Decision) -> None:
    row = {"decision_seq": decision.seq, "source": decision.source, "session": decision.session}
    tx.execute(insert(allowances), row | {"fingerprint": decision.context[FINGERPRINT]})


def find(tx: Tx, source: str, session: str | None, fingerprint: str) -> int | None:
    """The number of the card that allows this request, if one does."""
    same = allowances.c.source == source, allowances.c.session == session, allowances.c.fingerprint == fingerprint
    return tx.execute(select(allowances.c.decision_seq).where(*same).limit(1)).scalar()


def revoke(tx: Tx, decision: Decision) -> bool:
    """Returns whether there was one. The same request may have been allowed on two cards, and both end."""
    same = allowances.c.source == decision.source, allowances.c.session == decision.session
    request = allowances.c.fingerprint == decision.context.get(FINGERPRINT)
    return bool(tx.execute(delete(allowances).where(*same, request)).rowcount)


def end_all(tx: Tx, source: str, session: str | None = None) -> None:
    """End those of one session, or of all the source's sessions."""
    of_session = [] if session is None else [allowances.c.session == session]
    tx.execute(delete(allowances).where(allowances.c.source == source, *of_session))
