"""Claims a message for sending, and records the result. The send itself happens between the two commits.

A crash before the result is recorded leaves the message claimed by a dead process. It is then frozen: it keeps its id
and content for the resend, which says that it may be a repeat. So is a message whose attempt got no answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Row, bindparam, delete, insert, select, update

from bellpull.core.db.database import Tx
from bellpull.core.db.prepared import PreparedWrite
from bellpull.core.interfaces.attachment import Attachment
from bellpull.core.interfaces.channel import Message, SendResult, SendStatus
from bellpull.core.zone import owner_zone
from bellpull.notices import attachments, channel_failures, deliveries, ledger, queue, recordings, set_aside
from bellpull.notices.active_channels import ActiveChannels
from bellpull.notices.channel_order import ChannelOrder
from bellpull.notices.digests import NoticeBatch, stored_message
from bellpull.notices.models import ESCALATIONS, OUTBOX, UNSENT, Notice, NoticeClass, NoticeShape, NoticeStatus, Reason
from bellpull.notices.pacing import Pacing
from bellpull.notices.tables import NOTICES, Skip, messages, notices

_OPEN = select(messages).where(messages.c.closed_at.is_(None))
_INSERT = PreparedWrite(insert(messages))
_THIS = messages.c.id == bindparam("message")
_UPDATE = update(messages).where(_THIS)
# Matches nothing if another process has taken the message over meanwhile.
_STILL_MINE = _UPDATE.where(messages.c.holder == bindparam("by"), messages.c.parts_sent == bindparam("part"))
_IN_MESSAGE = notices.c.message_id == bindparam("message")
_MEMBERS = NOTICES.where(_IN_MESSAGE)
_UPDATE_MEMBERS = update(notices).where(_IN_MESSAGE)
_JOIN = PreparedWrite(update(notices).where(notices.c.seq == bindparam("which")))


@dataclass(frozen=True)
class Attempt:
    """One part of one message, committed as in flight."""

    channel: str
    holder: str
    message: Message
    members: Sequence[Notice]
    began: datetime
    part: int = 0
    repeat: bool = False
    # It carries only some of the waiting notices, to find out whether a failing channel fails on everything.
    trial: bool = False
    # The ids of the files that it sends: `file`, in place of a part, or else those in the message.
    file_ids: Sequence[str] = ()
    file: Attachment | None = None
    file_repeats: bool = False

    @property
    def voice_note(self) -> Notice | None:
        return self.members[0] if self.members[0].shape is NoticeShape.VOICE else None


def lease_of(channel: str) -> str:
    return f"channel {channel}"


def open_messages(tx: Tx) -> list[Row[Any]]:
    return list(tx.execute(_OPEN))


def freeze(tx: Tx, row: Row[Any], now: datetime) -> None:
    """Freeze a message whose holder stopped before recording the result."""
    tx.execute(_UPDATE, {"message": row.id, "holder": None, "uncertain": True})
    detail = f"bellpull stopped while sending it through {row.channel}."
    _note_failure(tx, _members(tx, row.id), now, Reason.UNCONFIRMED, detail)


def claim(
    tx: Tx,
    active: ActiveChannels,
    name: str,
    holder: str,
    frozen: list[Row[Any]],
    only: Sequence[ColumnElement[bool]] = (),
) -> Attempt | None:
    """Mark the next message for this channel as in flight, made of notices that meet the conditions in `only`.

    Frozen messages go first, so that few are ever in doubt.
    """
    now = active.now
    for row in frozen:
        if attempt := _resume(tx, active, row, name, holder, only):
            return attempt
    batch = queue.next_batch(tx, queue.waiting_for(name, active).where(*only), now)
    if batch is None:
        return None
    message, repeat = batch.compose(now, owner_zone(tx)), set_aside.in_doubt(tx, batch.members)
    store(tx, [(message, batch)], name, now, holder=holder, uncertain=repeat)
    if len(batch.routed) > 1 and not all(notice.gathered for notice in batch.members):
        _free_cap(tx, now)
    return _with_files(tx, active, Attempt(name, holder, message, batch.members, now, repeat=repeat))


def store(tx: Tx, composed: Sequence[tuple[Message, NoticeBatch]], channel: str, now: datetime, **columns: Any) -> None:
    """Store open messages, and make their notices part of them."""
    _INSERT.run_each(tx, [new_row(*each, channel, now) | {"preview": False, **columns} for each in composed])
    joining = [(notice, chosen, message) for message, batch in composed for notice, chosen in batch.routed]
    _JOIN.run_each(
        tx, [{"which": n.seq, "notice_class": chosen.notice_class, "message_id": m.id} for n, chosen, m in joining]
    )


def _with_files(tx: Tx, active: ActiveChannels, attempt: Attempt) -> Attempt:
    name, note = attempt.channel, attempt.voice_note
    if note and name in active.playing:
        plan = attachments.plan_audio(tx, note, name)
    else:
        plan = attachments.plan(tx, attempt.members, name, active.by_name[name].files)
    file_ids = () if attempt.part else plan.next_files
    files = tuple(filter(None, (attachments.load(tx, each) for each in file_ids)))
    message, attempt = plan.added_to(attempt.message), replace(attempt, file_ids=file_ids)
    if files and plan.separate:
        return replace(attempt, message=message, file=files[0], file_repeats=attempt.repeat or plan.is_retry)
    if files and note:
        return replace(attempt, message=replace(message, speech=recordings.speech_of(tx, note, files[0].content)))
    return replace(attempt, message=replace(message, attachments=files))


def new_row(message: Message, batch: NoticeBatch, channel: str, now: datetime) -> dict[str, Any]:
    content = {"id": message.id, "notice_class": batch.notice_class, "title": message.title, "text": message.text}
    return content | {
        "origin": message.origin,
        "channel": channel,
        "parts_sent": 0,
        "uncertain": False,
        "tried_at": now,
    }


def _resume(
    tx: Tx, active: ActiveChannels, row: Row[Any], name: str, holder: str, only: Sequence[ColumnElement[bool]]
) -> Attempt | None:
    now, members = active.now, _members(tx, row.id)
    routed = ledger.reroute(tx, [notice for notice in members if notice.status in UNSENT], now)
    if not any(notice.status in UNSENT for notice, _ in routed):
        tx.execute(_UPDATE, {"message": row.id, "closed_at": row.tried_at})
        _free_cap(tx, now)
        return None
    free = queue.only_free(routed)
    moving = row.channel != name
    # It stays with a working channel, since a move starts again from the first part.
    aside = any(notice.reason is Reason.SET_ASIDE for notice, _ in free)
    diverted = row.channel in ChannelOrder.load(tx).always_ringing and all(
        chosen.silent and chosen.channel not in (None, row.channel) for _, chosen in free
    )
    stays = active.is_available(row.channel) and not (aside or diverted)
    if not free or (stays if moving else diverted):
        return None
    waiting = queue.waiting_for(name, active) if moving else queue.for_channel(name)
    if not tx.execute(waiting.of_message.where(*only), {"message": row.id}).first():
        return None
    part, repeat = (0, True) if moving else (row.parts_sent, row.uncertain)
    progress = {"channel": name, "parts_sent": part, "uncertain": repeat}
    tx.execute(_UPDATE, progress | {"message": row.id, "holder": holder, "tried_at": now})
    message = stored_message(row, members, silent=NoticeBatch(free).silent)
    return _with_files(tx, active, Attempt(name, holder, message, members, now, part, repeat))


def record(tx: Tx, active: ActiveChannels, attempt: Attempt, result: SendResult, *, last: bool) -> bool:
    """Store how an attempt went. Returns False, and stores nothing, if the message is no longer this holder's."""
    if (attempt.file and result.ok) or (attempt.file_ids and attachments.may_be_to_blame(result)):
        return _record_upload(tx, attempt, result, active.now)
    now, message = active.now, {"message": attempt.message.id}
    changes: dict[str, Any] = {"holder": None}
    refused_digest = result.status is SendStatus.REJECTED and len(attempt.message.notices) > 1
    # With no channel left to take it whole, its good notices must not fail along with a bad one.
    if refused_digest := refused_digest and attempt.channel in active.delivering[-1:]:
        result = SendResult(SendStatus.TEMPORARY, result.detail)
    if result.ok:
        changes |= {"parts_sent": attempt.part + 1, "uncertain": False, "closed_at": now if last else None}
    elif result.status is SendStatus.UNKNOWN:
        changes |= {"uncertain": True}
    elif result.status is SendStatus.REJECTED:
        changes |= {"channel": None}
    if not tx.execute(_STILL_MINE, changes | message | {"by": attempt.holder, "part": attempt.part}).rowcount:
        return False
    members = [] if result.ok else _members(tx, attempt.message.id)
    suspect = result.may_be_message_fault
    blamed = suspect and set_aside.blames_notices(tx, attempt.channel, members, rejected=refused_digest)
    if suspect and attempt.trial:
        channel_failures.note_failed_trial(tx, attempt.channel, now)
    elif not blamed:
        channel_failures.note_result(tx, attempt.channel, result, attempt.began, now)
    if result.receipt:
        deliveries.remember(tx, attempt.channel, result.receipt, attempt.message, attempt.part, now, last=last)
    if attempt.voice_note and last and result.ok:
        recordings.note_sent(tx, attempt.voice_note, attempt.channel, now, plays=attempt.channel in active.playing)
    if not result.ok:
        _record_failure(tx, active, attempt, result, members, blamed=blamed)
        return True
    if last:
        tx.execute(_UPDATE_MEMBERS, message | queue.sent(attempt.channel, now))
        _plan_escalation(tx, attempt.message.id, now)
    set_aside.note_success(tx, attempt.channel, attempt.message.id, now)
    return True


def _plan_escalation(tx: Tx, message_id: str, now: datetime) -> None:
    if minutes := Pacing.load(tx).escalate_minutes:
        pressing = _UPDATE.where(messages.c.notice_class.in_((NoticeClass.DECISION, NoticeClass.URGENT)))
        if tx.execute(pressing, {"message": message_id, "escalate_at": now + timedelta(minutes=minutes)}).rowcount:
            tx.hint(ESCALATIONS)


def _record_upload(tx: Tx, attempt: Attempt, result: SendResult, now: datetime) -> bool:
    """The message goes on at once, with or without the files. A failure is not held against the channel."""
    this = {"message": attempt.message.id, "by": attempt.holder, "part": attempt.part}
    uncertain = attempt.repeat or (attempt.file is None and result.status is SendStatus.UNKNOWN)
    if not tx.execute(_STILL_MINE, this | {"holder": None, "uncertain": uncertain}).rowcount:
        return False
    (notice,) = _members(tx, attempt.message.id)
    if attachments.note_upload(tx, notice, attempt.file_ids, attempt.channel, result):
        why = f"{attempt.channel}: {result.detail}."
        ledger.add_event(
            tx, [notice], now, recordings.goes_as_text(why) if attempt.voice_note else f"A file is left out. {why}"
        )
    if result.ok:
        channel_failures.note_result(tx, attempt.channel, result, attempt.began, now)
    else:
        channel_failures.note_inconclusive(tx, attempt.channel, now)
    if result.receipt:
        deliveries.remember(tx, attempt.channel, result.receipt, attempt.message, deliveries.FILE_PART, now, last=False)
    return True


def _record_failure(
    tx: Tx, active: ActiveChannels, attempt: Attempt, result: SendResult, members: list[Notice], *, blamed: bool
) -> None:
    now, name, unknown = active.now, attempt.channel, result.status is SendStatus.UNKNOWN
    detail = f"{attempt.channel}: {result.detail}."
    if result.status is SendStatus.TEMPORARY and not attempt.part and len(members) == 1:
        attachments.try_again(tx, members[0], name)
    may_have_arrived = bool(attempt.part or attempt.repeat or unknown)
    dissolving = (
        may_have_arrived and result.may_be_message_fault and _must_dissolve(tx, attempt, members, blamed=blamed)
    )
    if dissolving or not may_have_arrived:
        _dissolve(tx, attempt, now, counts=unknown and not attempt.repeat and not attempt.part)
    if result.may_be_message_fault:
        # Where some members are marked already, it was they that made the message a repeat.
        doubt = unknown or (dissolving and not set_aside.in_doubt(tx, members))
        set_aside.note_failure(tx, name, members, now, blamed=blamed, doubt=doubt)
    elif result.status is not SendStatus.REJECTED and len(members) == 1:
        set_aside.keep_aside(tx, name, members[0].seq, now)
    if result.status is SendStatus.REJECTED:
        queued = [notice for notice in members if notice.status is NoticeStatus.QUEUED]
        queue.skip(tx, queued, attempt.channel, Skip.REJECTED)
        ledger.mark(tx, queued, now, NoticeStatus.QUEUED, Reason.REJECTED, detail)
        queue.settle_exhausted(tx, active)
    elif blamed and len(members) == 1:
        set_aside.set_aside(tx, active, name, members[0], result)
    else:
        reason = Reason.UNCONFIRMED if result.status is SendStatus.UNKNOWN else Reason.CHANNEL_FAILING
        _note_failure(tx, members, now, reason, detail)
        channel_failures.gather_queue(tx)
    _free_cap(tx, now)
    tx.hint(OUTBOX)


def _must_dissolve(tx: Tx, attempt: Attempt, members: list[Notice], *, blamed: bool) -> bool:
    """Whether to take apart a message that may have arrived, instead of resending it unchanged."""
    if len(members) > 1 and blamed:
        return True  # One of its notices keeps the others from arriving.
    if attempt.part:
        return False
    failed_before = members[0].seq in set_aside.on_channel(tx, attempt.channel)
    # Frozen messages are sent one by one and past the caps, so a long outage must not pile them up.
    return attempt.trial or blamed or (len(members) > 1 and failed_before)


def _dissolve(tx: Tx, attempt: Attempt, now: datetime, *, counts: bool) -> None:
    """Take a message apart, so that its notices are routed like any others. With `counts` it stays in the cap."""
    this = {"message": attempt.message.id}
    tx.execute(_UPDATE_MEMBERS, this | {"message_id": None})
    if counts:
        deliveries.forget(tx, attempt.message.id)
        # Under another id, since the same notices will make a message with this one again.
        tx.execute(_UPDATE, this | {"id": f"{attempt.message.id} {now.isoformat()}", "closed_at": now})
    else:
        tx.execute(delete(messages).where(_THIS), this)


def _note_failure(tx: Tx, members: list[Notice], now: datetime, reason: Reason, detail: str) -> None:
    """Add one event to each notice's history for a whole outage, however long it lasts."""
    # Low notices that had joined a digest go on being held, unless it may have arrived.
    statuses = UNSENT if reason is Reason.UNCONFIRMED else (NoticeStatus.QUEUED,)
    kept = (reason, Reason.UNCONFIRMED, Reason.SET_ASIDE)
    fresh = [each for each in members if each.status in statuses and each.reason not in kept]
    ledger.mark(tx, fresh, now, NoticeStatus.QUEUED, reason, detail)


def _free_cap(tx: Tx, now: datetime) -> None:
    """Reroute what the caps hold, after something that was counted as a message turned out not to be one."""
    ledger.reroute_all(tx, now, notices.c.reason.in_((Reason.HOURLY_CAP, Reason.MERGE_WINDOW)))


def _members(tx: Tx, message_id: str) -> list[Notice]:
    return ledger.load(tx, _MEMBERS, {"message": message_id})
