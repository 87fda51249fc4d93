"""Shows notices on this machine while the channels that reach further are down. They stay queued for those."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import insert, select

from bellpull.core.db.database import Tx
from bellpull.core.interfaces.channel import Message, SendResult, SendStatus
from bellpull.core.loops import earliest
from bellpull.notices import channel_failures, ledger, outbox, queue
from bellpull.notices.active_channels import ActiveChannels
from bellpull.notices.digests import NoticeBatch
from bellpull.notices.facts import FactsScope, facts_for
from bellpull.notices.models import NoticeStatus
from bellpull.notices.routing import route
from bellpull.notices.tables import Skip, messages


@dataclass(frozen=True)
class LocalPreview:
    channel: str
    parcel: NoticeBatch
    message: Message
    began: datetime


def pick(tx: Tx, lineup: ActiveChannels, name: str) -> LocalPreview | datetime | None:
    """What to show now, or when something will be free. Routing applies, but what it finds is not stored."""
    waiting = ledger.load(tx, queue.offer(name, lineup.ahead_of(name)).queued)
    if not waiting:
        return None
    facts = facts_for(tx, waiting, lineup.now, FactsScope.PREVIEW)
    routed = [(notice, route(notice, facts)) for notice in waiting]
    free = queue.only_free(routed)
    if not free:
        return earliest(chosen.until for _, chosen in routed)
    shape = free[0][0].shape
    parcel = NoticeBatch(free[:1] if shape.alone else [pair for pair in free if pair[0].shape is shape])
    return LocalPreview(name, parcel, parcel.compose(lineup.now, facts.zone, purpose=name), lineup.now)


def record(tx: Tx, lineup: ActiveChannels, preview: LocalPreview, outcome: SendResult) -> None:
    now, name = lineup.now, preview.channel
    channel_failures.note_outcome(tx, name, outcome, preview.began, now)
    if outcome.status not in (SendStatus.SENT, SendStatus.REJECTED):
        return
    # No lease covers a preview, so its notices may have been sent or shown by someone else meanwhile.
    subjects = [notice for member in preview.parcel.members if (notice := ledger.get(tx, member.seq))]
    queue.skip(tx, subjects, name, Skip.SHOWN if outcome.ok else Skip.REJECTED)
    if outcome.ok:
        loose = {notice.seq for notice in subjects if notice.status is NoticeStatus.QUEUED and not notice.message_id}
        queue.mark_counted(tx, preview.parcel, among=loose)
        ledger.tell(
            tx, [notice for notice in subjects if notice.status is NoticeStatus.QUEUED], now, f"Shown on {name}."
        )
        if not tx.execute(select(messages.c.id).where(messages.c.id == preview.message.id)).first():
            row = outbox.new_row(preview.message, preview.parcel, name, now)
            tx.execute(insert(messages), row | {"preview": True, "closed_at": now})
    queue.settle_exhausted(tx, lineup)
