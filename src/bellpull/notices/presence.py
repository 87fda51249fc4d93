"""Records when the owner is at the desk, as each source reports it for its own sessions."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Column, Index, Table, Text, insert, select, update

from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.db.tables import Instant, Serial, metadata

# A period ends two minutes after the last input that was reported, so a reporter that falls silent means away.
# A session at which the owner never was has one of no length.
desk_periods = Table(
    "desk_periods",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("source", Text, nullable=False),
    Column("session", Text, nullable=False),
    Column("began", Instant, nullable=False),
    Column("ended", Instant, nullable=False),
    Index("desk_periods_by_session", "source", "session", "ended"),
    Index("desk_periods_by_end", "ended"),
)


class LatestDeskPeriod(StoredState):
    """No period ends later than this, which spares routing a query while nobody is at a desk."""

    stored_as = "desk"

    ends: datetime | None = None


def record(tx: Tx, source: str, session: str, until: datetime, now: datetime) -> bool:
    """Store that the owner counts as present until then, which is `now` for away. Returns whether it added a row."""
    own = desk_periods.c.source == source, desk_periods.c.session == session
    latest = LatestDeskPeriod.load(tx)
    if until > max(now, latest.ends or now):
        latest.change(tx, ends=until)
    last = tx.execute(select(desk_periods).where(*own).order_by(desk_periods.c.ended.desc()).limit(1)).first()
    if last and last.ended > now:
        began = min(last.began, now)  # The clock may have been set back.
        tx.execute(update(desk_periods).where(desk_periods.c.seq == last.seq), {"began": began, "ended": until})
    elif last is None or until > now:
        tx.execute(insert(desk_periods), {"source": source, "session": session, "began": now, "ended": until})
        return True
    return False


def at_desk_until(
    tx: Tx, senders: Collection[tuple[str, str | None]], now: datetime
) -> dict[tuple[str, str | None], datetime]:
    """Until when the owner counts as present, for each source and session for which they do.

    What belongs to no session that reports, such as a model's own call, follows any session of its source.
    """
    if (LatestDeskPeriod.load(tx).ends or now) <= now:
        return {}
    current = tx.execute(select(desk_periods).where(desk_periods.c.ended > now, desk_periods.c.began <= now)).all()
    found = {}
    for source, session in senders:
        ends = {row.session: row.ended for row in current if row.source == source}
        if session in ends:
            found[source, session] = ends[session]
        elif ends and not _has_reported(tx, source, session):
            found[source, session] = max(ends.values())
    return found


def _has_reported(tx: Tx, source: str, session: str | None) -> bool:
    own = select(desk_periods.c.seq).where(desk_periods.c.source == source, desk_periods.c.session == session)
    return tx.execute(own.limit(1)).first() is not None


def delete_old(tx: Tx, before: datetime, batch: int) -> int:
    return delete_batch(tx, desk_periods.c.seq, batch, desk_periods.c.ended < before)
