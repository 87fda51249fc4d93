"""Gathers an agent's reminders into batches while they come too fast."""

from datetime import datetime, timedelta

from sqlalchemy import func, select

from bellpull.core.db.database import Tx
from bellpull.notices import ledger
from bellpull.notices.facts import message_times
from bellpull.notices.models import Notice, NoticeClass
from bellpull.notices.pacing import ReminderFlood, ReminderFloods
from bellpull.notices.tables import IS_UNSENT, notices, setbacks

MOST_MESSAGES, WINDOW = 10, timedelta(minutes=10)
# A flood that starts this soon after another of the same source raises no second alarm.
REMEMBERED = timedelta(hours=1)


def advance(tx: Tx, ring: Notice, now: datetime) -> bool:
    """Start a flood or release its next batch, if this reminder at the front of the queue calls for either.

    Returns whether it did, in which case the queue has changed.
    """
    if not ring.by_agent:
        return False
    floods = ReminderFloods.load(tx)
    recent = {source: each for source, each in floods.by_source.items() if each.next_at > now - REMEMBERED}
    if flood := floods.covering(ring, now):
        if ring.seq <= flood.released or now < flood.next_at:
            return False
        flood = _release(tx, ring.source, flood, now)
    else:
        had = [now] * _messages_in_doubt(tx, ring)
        had += message_times(tx, ring.source, NoticeClass.REMINDER, now - WINDOW, now)
        if len(had) < MOST_MESSAGES:
            return False
        before = recent.get(ring.source)
        if before is None:
            ledger.raise_alarm(tx, _alarm(ring.source), now)
        gap = before.gap if before and now - WINDOW < before.next_at <= now else ReminderFlood.FIRST_GAP
        flood = ReminderFlood(next_at=max(min(had[0], now) + gap, now, ring.created_at), gap=gap)
        if not flood.covers(ring, now):
            return False  # It is dated ahead of the clock, which has been set back.
    floods.change(tx, by_source=recent | {ring.source: flood})
    ledger.reroute_all(tx, now, notices.c.source == ring.source, notices.c.by_agent)
    return True


def _messages_in_doubt(tx: Tx, ring: Notice) -> int:
    """How many other messages of its source's reminders may have rung, though none is known to have been sent."""
    doubted = select(setbacks.c.notice_seq).where(setbacks.c.in_doubt)
    others = IS_UNSENT, notices.c.source == ring.source, notices.c.by_agent, notices.c.seq != ring.seq
    may_have_left = notices.c.message_id.is_not(None) | notices.c.seq.in_(doubted)
    rows = tx.execute(select(notices.c.seq, notices.c.message_id).where(*others, may_have_left))
    return len({row.message_id or row.seq for row in rows})


def _release(tx: Tx, source: str, flood: ReminderFlood, now: datetime) -> ReminderFlood:
    waiting = select(func.count().label("size"), func.max(notices.c.seq).label("newest")).where(
        IS_UNSENT, notices.c.source == source, notices.c.by_agent
    )
    batch = tx.execute(waiting).one()
    # Otherwise one ordinary series, such as every ten minutes, would keep it going for ever.
    ended = flood.gap == ReminderFlood.LONGEST_GAP and batch.size <= MOST_MESSAGES * flood.gap / WINDOW
    gap = min(2 * flood.gap, ReminderFlood.LONGEST_GAP)
    return ReminderFlood(next_at=now if ended else now + gap, gap=gap, released=batch.newest)


def _alarm(source: str) -> str:
    return (
        f"The reminders that `{source}` set have made {MOST_MESSAGES} messages in ten minutes. While that goes on "
        "they arrive together and silently, and none is lost. `bellpull triggers` lists them, and can cancel them."
    )
