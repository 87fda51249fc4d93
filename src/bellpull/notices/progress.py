"""Progress in place: a notice with `update` silently replaces the text of its topic's sent message.

Such a notice has the shape `UPDATE`, and never enters the outbox. Editing twice does no harm, so an edit that a crash
interrupted is simply made again. One that cannot be made is left for the next digest.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Row, bindparam, select, update

from bellpull.core.db.database import Tx
from bellpull.core.interfaces.attachment import FileSupport
from bellpull.core.interfaces.channel import Channel, Message, SendResult, SendStatus, try_send
from bellpull.core.zone import owner_zone
from bellpull.notices import attachments, channel_failures, ledger, queue
from bellpull.notices.active_channels import ActiveChannels
from bellpull.notices.daily_quota import EDITS_SHARE, DailyQuotas
from bellpull.notices.deliveries import is_amended
from bellpull.notices.digests import NoticeBatch, stored_message
from bellpull.notices.edit_limits import PastEdit, RecentEdits
from bellpull.notices.facts import facts_for
from bellpull.notices.models import Notice, NoticeClass, NoticeDraft, NoticeShape, NoticeStatus, notice_id
from bellpull.notices.routing import Route
from bellpull.notices.rules import channel_for
from bellpull.notices.tables import IS_QUEUED, NOTICES, STARTS_TOPIC, deliveries, messages, notices

# An older message is out of sight, and most likely about an earlier run. So the topic gets a new one.
EDITABLE_FOR = timedelta(hours=12)

_TOO_LONG = SendResult(SendStatus.REJECTED, "the text is too long for one message")
_ORIGINAL = (
    select(*notices.c["seq", "status", "notice_class", "gathered", "message_id", "channel", "sent_at"])
    .where(notices.c.source == bindparam("source"), notices.c.topic == bindparam("topic"), STARTS_TOPIC)
    .order_by(notices.c.seq.desc())
    .limit(1)
)
_WAITING = select(*notices.c["seq", "source", "topic"]).where(
    IS_QUEUED, notices.c.notice_class == NoticeClass.LOW, notices.c.shape == NoticeShape.UPDATE
)


class _SentMessage(NamedTuple):
    """A message that carried one notice."""

    row: Row[Any]
    notice: Notice
    # None unless it went in one part, on a channel that gives receipts.
    receipt: str | None


@dataclass(frozen=True)
class ProgressEdit:
    channel: str
    receipt: str
    message: Message
    notice: Notice
    began: datetime


def as_update(tx: Tx, active: ActiveChannels, draft: NoticeDraft) -> tuple[NoticeDraft, str]:
    """What a draft with `update` becomes: an edit, a low notice, or its topic's first message. Also a remark."""
    if draft.notice_class is NoticeClass.URGENT or draft.shape is not NoticeShape.LINE:
        return draft, "It is a message of its own, not an edit."
    low = replace(draft, notice_class=NoticeClass.LOW)
    original = tx.execute(_ORIGINAL, {"source": draft.source, "topic": draft.topic}).first()
    sent = _sent_message(tx, original, active.now)
    if not _can_edit(tx, active, sent.row.channel if sent else _channel_of(tx, active, draft)) or (
        sent and not sent.receipt
    ):
        return low, "It is a low notice, since the channel cannot edit this topic's message."
    if original and (sent or _is_leaving(original)):
        return replace(low, shape=NoticeShape.UPDATE), f"It silently edits the message of {notice_id(original.seq)}."
    replaces_low = original and original.status is NoticeStatus.HELD and original.notice_class is NoticeClass.LOW
    return low if replaces_low else draft, ""


def _channel_of(tx: Tx, active: ActiveChannels, draft: NoticeDraft) -> str | None:
    """The channel that it would leave by."""
    notice = ledger.unrouted(draft, active.now)
    wanted = channel_for(notice, facts_for(tx, [notice], active.now).rules)
    return next(filter(active.is_available, (wanted, *active.delivering)), None)


def _is_leaving(original: Row[Any]) -> bool:
    """Whether it is about to be sent, and so will not be replaced by a newer notice."""
    return original.status is NoticeStatus.QUEUED and bool(original.message_id or not original.gathered)


def _sent_message(tx: Tx, original: Row[Any] | None, now: datetime) -> _SentMessage | None:
    if original is None or original.status is not NoticeStatus.SENT or original.sent_at <= now - EDITABLE_FOR:
        return None
    row = tx.execute(select(messages).where(messages.c.id == original.message_id)).first()
    members = ledger.load(tx, NOTICES.where(notices.c.message_id == original.message_id).limit(2)) if row else []
    if row is None or len(members) != 1:
        return None
    parts = deliveries.c.message_id == row.id, deliveries.c.channel == row.channel, deliveries.c.part >= 0
    receipts = tx.execute(select(deliveries.c.receipt).where(*parts)).scalars().all()
    return _SentMessage(row, members[0], receipts[0] if len(receipts) == 1 else None)


def _can_edit(tx: Tx, active: ActiveChannels, name: str | None) -> bool:
    if name is None or not active.is_available(name) or not active.by_name[name].can_update:
        return False
    return DailyQuotas.load(tx).stopped_until(name, EDITS_SHARE, active.now) is None


def pick(tx: Tx, active: ActiveChannels, name: str) -> ProgressEdit | None:
    """The next edit for this channel, counted toward the limits. The others stay queued or are held."""
    now, recent = active.now, RecentEdits.load(tx)
    for row in sorted(tx.execute(_WAITING).all(), key=lambda row: (recent.turn_of(row.source, row.topic), row.seq)):
        original = tx.execute(_ORIGINAL, {"source": row.source, "topic": row.topic}).first()
        if (original and original.status is NoticeStatus.QUEUED) or not (notice := ledger.get(tx, row.seq)):
            continue
        sent = _sent_message(tx, original, now)
        if not (sent and sent.receipt and _can_edit(tx, active, sent.row.channel)):
            ledger.defer(tx, [notice], now, "Its topic's message cannot be edited, so it is left for the next digest.")
        elif sent.row.channel == name:
            ((notice, chosen),) = ledger.reroute(tx, [notice], now)
            if notice.status is NoticeStatus.QUEUED and notice.shape is NoticeShape.UPDATE:
                recent.add(tx, PastEdit(now, row.source, row.topic))
                return ProgressEdit(name, sent.receipt, _edited(tx, sent, notice, chosen, now), notice, now)
    return None


def _edited(tx: Tx, sent: _SentMessage, notice: Notice, chosen: Route, now: datetime) -> Message:
    """The new words, under the sent message's id and with its buttons unless those were taken off."""
    old = stored_message(sent.row, [sent.notice], silent=True)
    if is_amended(tx, [sent.row.channel], sent.receipt or ""):
        old = replace(old, buttons=())
    new = NoticeBatch([(notice, chosen)]).compose(now, owner_zone(tx))
    new = attachments.plan(tx, [notice], sent.row.channel, FileSupport()).added_to(new)
    return replace(old, urgent=False, title=new.title, text=new.text, origin=new.origin, headline=new.headline)


def send(channel: Channel[Any], edit: ProgressEdit, now: datetime) -> SendResult:
    return try_send(partial(_update, channel, edit, now))


def _update(channel: Channel[Any], edit: ProgressEdit, now: datetime) -> SendResult:
    part, *rest = channel.parts(edit.message)
    return _TOO_LONG if rest else channel.update(edit.receipt, part, now)


def record(tx: Tx, edit: ProgressEdit, result: SendResult, now: datetime) -> None:
    if not result.may_be_message_fault:
        channel_failures.note_result(tx, edit.channel, result, edit.began, now)
    notice, message = ledger.get(tx, edit.notice.seq), edit.message
    if notice is None or notice.shape is not NoticeShape.UPDATE:
        return
    if result.ok:  # Even if a newer one has replaced it meanwhile, it was shown.
        ledger.add_event(tx, [edit.notice], now, f"It silently edits the message of {message.notices[0].id}.")
        tx.execute(update(notices).where(notices.c.seq == notice.seq).values(queue.sent(edit.channel, now)))
        shown = {"title": message.title, "text": message.text, "origin": message.origin}
        tx.execute(update(messages).where(messages.c.id == message.id).values(shown))
    elif notice.status is NoticeStatus.QUEUED and (result.status is SendStatus.REJECTED or notice.overdue(now)):
        ledger.defer(tx, [notice], now, f"{edit.channel}: {result.detail}. So it is left for the next digest.")
