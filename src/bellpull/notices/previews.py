"""Shows notices on this machine while the channels that reach further are down. They stay queued for those."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import insert, select

from bellpull.channels.contract import Message, Outcome, Verdict
from bellpull.core.database import Tx
from bellpull.core.loops import earliest
from bellpull.notices import ledger, outbox, queue, troubles
from bellpull.notices.digests import Parcel
from bellpull.notices.facts import Purpose, facts_for
from bellpull.notices.lineup import Lineup
from bellpull.notices.model import Status
from bellpull.notices.routing import route
from bellpull.notices.tables import Skip, messages


@dataclass(frozen=True)
class Preview:
    channel: str
    parcel: Parcel
    message: Message
    began: datetime


def pick(tx: Tx, lineup: Lineup, name: str) -> Preview | datetime | None:
    """What to show now, or when something will be free. Routing applies, but what it finds is not stored."""
    waiting = ledger.load(tx, queue.offer(name, lineup.ahead_of(name)).queued)
    if not waiting:
        return None
    facts = facts_for(tx, waiting, lineup.now, Purpose.PREVIEW)
    routed = [(notice, route(notice, facts)) for notice in waiting]
    free = queue.only_free(routed)
    if not free:
        return earliest(chosen.until for _, chosen in routed)
    shape = free[0][0].shape
    parcel = Parcel(free[:1] if shape.alone else [pair for pair in free if pair[0].shape is shape])
    return Preview(name, parcel, parcel.compose(lineup.now, facts.zone, purpose=name), lineup.now)


def record(tx: Tx, lineup: Lineup, preview: Preview, outcome: Outcome) -> None:
    now, name = lineup.now, preview.channel
    troubles.note_outcome(tx, name, outcome, preview.began, now)
    if outcome.verdict not in (Verdict.SENT, Verdict.REJECTED):
        return
    # No lease covers a preview, so its notices may have been sent or shown by someone else meanwhile.
    subjects = [notice for member in preview.parcel.members if (notice := ledger.get(tx, member.seq))]
    queue.skip(tx, subjects, name, Skip.SHOWN if outcome.verdict is Verdict.SENT else Skip.REJECTED)
    if outcome.verdict is Verdict.SENT:
        loose = {notice.seq for notice in subjects if notice.status is Status.QUEUED and not notice.message_id}
        queue.mark_counted(tx, preview.parcel, among=loose)
        ledger.tell(tx, [notice for notice in subjects if notice.status is Status.QUEUED], now, f"Shown on {name}.")
        if not tx.execute(select(messages.c.id).where(messages.c.id == preview.message.id)).first():
            row = outbox.new_row(preview.message, preview.parcel, name, now)
            tx.execute(insert(messages), row | {"preview": True, "closed_at": now})
    queue.settle_exhausted(tx, lineup)
