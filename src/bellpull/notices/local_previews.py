"""Shows notices on this machine while the remote channels are down. The notices stay queued for those."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import insert, select, update

from bellpull.core.db.database import Tx
from bellpull.core.interfaces.channel import Message, SendResult, SendStatus
from bellpull.core.loops import earliest
from bellpull.notices import attachments, channel_failures, ledger, outbox, queue
from bellpull.notices.active_channels import ActiveChannels
from bellpull.notices.digests import NoticeBatch
from bellpull.notices.facts import FactsScope, facts_for
from bellpull.notices.models import OUTBOX, NoticeStatus
from bellpull.notices.routing import route
from bellpull.notices.tables import Skip, messages, notices


@dataclass(frozen=True)
class LocalPreview:
    channel: str
    batch: NoticeBatch
    message: Message
    began: datetime


def pick(tx: Tx, active: ActiveChannels, name: str) -> LocalPreview | datetime | None:
    """What to show now, or when something will be ready. Routing applies, but its results are not stored."""
    waiting = ledger.load(tx, queue.waiting_for(name, active).queued)
    if not waiting:
        return None
    facts = facts_for(tx, waiting, active.now, FactsScope.PREVIEW)
    routed = [(notice, route(notice, facts)) for notice in waiting]
    free = queue.only_free(routed)
    if not free:
        return earliest(chosen.until for _, chosen in routed)
    shape = free[0][0].shape
    batch = NoticeBatch(free[:1] if shape.alone else [pair for pair in free if pair[0].shape is shape])
    files = attachments.plan(tx, batch.members, name, active.by_name[name].files)
    return LocalPreview(name, batch, files.added_to(batch.compose(active.now, facts.zone, salt=name)), active.now)


def record(tx: Tx, active: ActiveChannels, preview: LocalPreview, result: SendResult) -> None:
    now, name = active.now, preview.channel
    channel_failures.note_result(tx, name, result, preview.began, now)
    if result.status not in (SendStatus.SENT, SendStatus.REJECTED):
        return
    # No lease covers a preview, so its notices may have been sent or shown by someone else meanwhile.
    subjects = [notice for member in preview.batch.members if (notice := ledger.get(tx, member.seq))]
    queue.skip(tx, subjects, name, Skip.SHOWN if result.ok else Skip.REJECTED)
    if result.ok:
        unclaimed = {
            notice.seq for notice in subjects if notice.status is NoticeStatus.QUEUED and not notice.message_id
        }
        queue.mark_counted(tx, preview.batch, among=unclaimed)
        ledger.add_event(
            tx, [notice for notice in subjects if notice.status is NoticeStatus.QUEUED], now, f"Shown on {name}."
        )
        # A rule may send notices here, and those go nowhere else.
        wanted = notices.c.seq.in_(unclaimed), notices.c.wanted_channel == name
        tx.execute(update(notices).where(*wanted).values(queue.sent(name, now)))
        if not tx.execute(select(messages.c.id).where(messages.c.id == preview.message.id)).first():
            row = outbox.new_row(preview.message, preview.batch, name, now)
            tx.execute(insert(messages), row | {"preview": True, "closed_at": now})
    else:
        tx.hint(OUTBOX)  # Another channel takes what a rule had sent here.
    queue.settle_exhausted(tx, active)
