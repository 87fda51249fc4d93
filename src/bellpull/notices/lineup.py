"""Sends a burst of the owner's reminders with little work between one message and the next.

Every other kind of notice is capped, or leaves together when there are many. These leave one by one, so they are routed
and claimed ahead in one commit. Between two sends, a small commit records that one has arrived and the next is leaving.
So only one message is ever in doubt. `settle` then marks the notices as sent, and frees those that were not begun.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import takewhile
from typing import NamedTuple

from sqlalchemy import bindparam, delete, select, update

from bellpull.core.db.database import Tx
from bellpull.core.db.prepared import PreparedWrite
from bellpull.core.zone import owner_zone
from bellpull.notices import deliveries, ledger, outbox, queue
from bellpull.notices.active_channels import ActiveChannels
from bellpull.notices.digests import NoticeBatch
from bellpull.notices.models import OUTBOX, Notice, NoticeShape, NoticeStatus
from bellpull.notices.outbox import Attempt
from bellpull.notices.tables import Stage, messages, notices

# A lineup that follows another is this many times as long as what that one sent, so a slow channel wastes few claims.
SHORTEST, GROWTH, LONGEST = 8, 4, 256
# How long its routing is trusted. A change ends it sooner, unless another process made that and its hint was lost.
LIFETIME = timedelta(seconds=0.25)

_MOVE = PreparedWrite(
    update(messages).where(messages.c.id == bindparam("message"), messages.c.holder == bindparam("by"))
)
_CLAIMED = messages.c.closed_at.is_(None), messages.c.holder == bindparam("by"), messages.c.channel == bindparam("via")
_ARRIVED, _WAITING = ((*_CLAIMED, messages.c.stage == stage) for stage in (Stage.ARRIVED, Stage.WAITING))
_ARRIVED_AT = select(messages.c.tried_at).where(messages.c.id == notices.c.message_id).scalar_subquery()
_MARK_SENT = (
    update(notices)
    .where(notices.c.message_id.in_(select(messages.c.id).where(*_ARRIVED)))
    .values(queue.sent(bindparam("via"), _ARRIVED_AT))
)
_CLOSE = update(messages).where(*_ARRIVED).values(closed_at=messages.c.tried_at, parts_sent=1, holder=None, stage=None)
_FREE = update(notices).where(notices.c.message_id.in_(select(messages.c.id).where(*_WAITING))).values(message_id=None)
_DROP = delete(messages).where(*_WAITING)


class Lineup(NamedTuple):
    attempts: Sequence[Attempt]
    # How many hints about the outbox its sender had heard when it was claimed.
    hints: int
    position: int = 0

    @property
    def current(self) -> Attempt:
        return self.attempts[self.position]

    def may_go_on(self, hints: int, now: datetime) -> bool:
        fresh = hints == self.hints and self.current.began <= now < self.current.began + LIFETIME
        return fresh and self.position + 1 < len(self.attempts)


def claim(tx: Tx, active: ActiveChannels, first: Attempt, hints: int, before: Lineup | None) -> Lineup | None:
    """Claim the reminders that would follow this attempt, if it is one of them and the channel has been working."""
    name, now = first.channel, active.now
    if not _leaves_alone(first.members[0], now) or active.state.excused or name in active.state.troubles:
        return None
    most = min(LONGEST, GROWTH * (before.position + 1)) if before else SHORTEST
    following = queue.following(tx, queue.waiting_for(name, active), first.members[0], most, now)
    waiting = list(takewhile(lambda notice: _leaves_alone(notice, now), following))
    batches, zone = [], owner_zone(tx)
    for old, (new, chosen) in zip(waiting, ledger.reroute(tx, waiting, now), strict=True):
        if new.status is not NoticeStatus.QUEUED or new.wanted_channel != old.wanted_channel:
            break
        batches.append(NoticeBatch([(new, chosen)]))
    composed = [(batch.compose(now, zone), batch) for batch in batches]
    outbox.store(tx, composed, name, now, holder=first.holder, stage=Stage.WAITING)
    attempts = [Attempt(name, first.holder, message, batch.members, now) for message, batch in composed]
    return Lineup([first, *attempts], hints) if attempts else None


def _leaves_alone(notice: Notice, now: datetime) -> bool:
    return notice.shape is NoticeShape.RING and not (notice.by_agent or notice.gathered or notice.overdue(now))


def advance(tx: Tx, lineup: Lineup, receipt: str | None, now: datetime) -> Lineup | None:
    """Record that the current message has arrived and the next is leaving. None if another process has taken over."""
    done, moved = lineup.current, lineup._replace(position=lineup.position + 1)
    arrived = {"message": done.message.id, "by": done.holder, "stage": Stage.ARRIVED, "tried_at": now}
    if _MOVE.run(tx, arrived, arrived | {"message": moved.current.message.id, "stage": None}).rowcount < 2:
        return None
    if receipt:
        deliveries.remember(tx, done.channel, receipt, done.message, 0, now, last=True)
    return moved


def settle(tx: Tx, holder: str, channel: str) -> None:
    """End a holder's lineup, even after a crash. That leaves at most the one message that was in flight."""
    whose = {"by": holder, "via": channel}
    for statement in (_MARK_SENT, _CLOSE, _FREE):
        tx.execute(statement, whose)
    if tx.execute(_DROP, whose).rowcount:
        tx.hint(OUTBOX)
