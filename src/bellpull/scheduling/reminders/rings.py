"""Keeps track of each reminder's present occurrence, and rings it again until it is done if it was set to."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Row, bindparam, delete, func, insert, select, update

from bellpull.core.db.database import Tx
from bellpull.core.db.prepared import PreparedWrite
from bellpull.core.loops import DueLoop
from bellpull.core.text.times import show_moment
from bellpull.core.zone import owner_zone
from bellpull.notices import deliveries, ledger
from bellpull.notices.models import UNSENT
from bellpull.notices.tables import notices
from bellpull.scheduling.reminders.notice import reminder_id, ring
from bellpull.scheduling.reminders.tables import rings
from bellpull.scheduling.triggers import unreadable
from bellpull.scheduling.triggers.models import Trigger
from bellpull.scheduling.triggers.tables import triggers

# The hint that a reminder is to ring again.
RINGS = "rings"
# In `details`: the minutes between the rings of one occurrence.
REPEAT = "repeat_until_done"
MOST_REPEATS = 8
# How long a reminder that rings only once counts as not done.
LISTED_FOR = timedelta(days=7)

_THIS = rings.c.trigger_seq == bindparam("which")
_INSERT = PreparedWrite(insert(rings))
_FORGET = delete(rings).where(_THIS)
_UPDATE = update(rings).where(_THIS)
_UNDONE = (
    select(rings, *notices.c["status", "sent_at"])
    .join(notices, notices.c.seq == rings.c.notice_seq)
    .where(notices.c.acknowledged_by.is_(None))
)
_NEXT_DUE = _UNDONE.with_only_columns(func.min(rings.c.again_at)).where(rings.c.again_at.is_not(None))


def begin(tx: Tx, rung: Sequence[tuple[Trigger, int]], now: datetime, *, repeating: bool = True) -> None:
    """Record that these reminders have rung, each with its notice's number. Their earlier occurrences are over."""
    rows = []
    for trigger, seq in rung:
        gap = _gap(trigger) if repeating else None
        times = {"rang_at": now, "until_done": bool(gap), "repeats": 0, "again_at": gap and now + gap}
        rows.append({"trigger_seq": trigger.seq, "first_seq": seq, "notice_seq": seq} | times)
        if gap:
            tx.hint(RINGS)
    tx.execute_each(_FORGET, [{"which": trigger.seq} for trigger, _ in rung])
    _INSERT.run_each(tx, rows)


def close_messages(tx: Tx, trigger: Trigger, line: str, now: datetime) -> None:
    """Have the present occurrence's rings show this line in place of their buttons, wherever they were sent."""
    if row := present(tx, trigger):
        subject = reminder_id(trigger)
        rung = notices.c.subject == subject, notices.c.seq >= row.first_seq, notices.c.message_id.is_not(None)
        deliveries.amend_sent(
            tx, subject, tx.execute(select(notices.c.message_id).where(*rung)).scalars().all(), line, now
        )


def forget(tx: Tx, trigger: Trigger, line: str, now: datetime) -> None:
    """End the present occurrence without its being done. If it was not, its rings are closed with `line`."""
    if tx.execute(_UNDONE.where(_THIS), {"which": trigger.seq}).first():
        close_messages(tx, trigger, line, now)
    tx.execute(_FORGET, {"which": trigger.seq})


def stop_repeating(tx: Tx, trigger: Trigger) -> None:
    tx.execute(_UPDATE, {"which": trigger.seq, "again_at": None})


def present(tx: Tx, trigger: Trigger) -> Row[Any] | None:
    """Its present occurrence, done or not."""
    return tx.execute(select(rings).where(_THIS), {"which": trigger.seq}).first()


def is_repeating(tx: Tx, trigger: Trigger) -> bool:
    return tx.execute(_UNDONE.where(_THIS, rings.c.again_at.is_not(None)), {"which": trigger.seq}).first() is not None


def undone(tx: Tx, now: datetime, most: int) -> list[Row[Any]]:
    """Newest first, each with its reminder's text and source."""
    query = _UNDONE.add_columns(*triggers.c["text", "source"]).join(triggers, triggers.c.seq == rings.c.trigger_seq)
    query = query.order_by(rings.c.rang_at.desc()).limit(most)
    # Two queries, so that each can use the index.
    kinds = rings.c.until_done == True, (rings.c.until_done == False) & (rings.c.rang_at > now - LISTED_FOR)  # noqa: E712
    rows = [row for kind in kinds for row in tx.execute(query.where(kind))]
    return sorted(rows, key=lambda row: (row.rang_at, row.trigger_seq), reverse=True)[:most]


def _gap(trigger: Trigger) -> timedelta | None:
    minutes = trigger.detail(REPEAT)
    return timedelta(minutes=minutes) if minutes else None


class RingRepeater(DueLoop):
    """A repeat's notice and the time of the next are one commit."""

    name = "repeats"
    follows = RINGS
    next_due = _NEXT_DUE

    def run_due(self, now: datetime) -> None:
        with self._database.write() as tx:
            for row in tx.execute(_UNDONE.where(rings.c.again_at <= now).order_by(rings.c.again_at)).all():
                tx.execute(_UPDATE, {"which": row.trigger_seq} | _repeat(tx, row, now))


def _repeat(tx: Tx, row: Row[Any], now: datetime) -> dict[str, Any]:
    """Ring again if the last ring has been out for long enough. Returns the changes to its row."""
    trigger = unreadable.salvage(tx, row.trigger_seq)
    if (gap := _gap(trigger)) is None:
        return {"again_at": None}
    # The gap counts from a ring's arrival, so that a snooze or an outage neither piles repeats up nor spends them.
    if row.status in UNSENT:
        return {"again_at": now + gap}
    if row.sent_at and row.sent_at <= now < row.sent_at + gap:
        return {"again_at": row.sent_at + gap}
    last = row.repeats + 1 >= MOST_REPEATS
    remark = f"Not done yet; it first rang at {show_moment(row.rang_at, now, owner_zone(tx))}."
    notice = ledger.accept(tx, ring(trigger, now, remark + " It will not ring again." * last), now)
    return {"notice_seq": notice.seq, "repeats": row.repeats + 1, "again_at": None if last else now + gap}
