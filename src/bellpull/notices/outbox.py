"""A message's way out: claimed and committed, sent, and only then recorded.

A crash between the last two steps leaves it in flight under a dead holder. It is then frozen, so that the resend
has the same id and content, and says that it may be a repeat.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, bindparam, delete, insert, select, update

from bellpull.core.db.database import Tx
from bellpull.core.interfaces.channel import Message, SendResult, SendStatus
from bellpull.core.zone import owner_zone
from bellpull.notices import channel_failures, deliveries, ledger, queue, recordings, set_aside
from bellpull.notices.active_channels import ActiveChannels
from bellpull.notices.digests import NoticeBatch, as_message
from bellpull.notices.models import OUTBOX, UNSENT, Notice, NoticeShape, NoticeStatus, Reason
from bellpull.notices.tables import NOTICES, Skip, messages, notices

_OPEN = select(messages).where(messages.c.closed_at.is_(None))
_INSERT = insert(messages)
_THIS = messages.c.id == bindparam("message")
_UPDATE = update(messages).where(_THIS)
# The fence: it matches nothing if another process has taken the message over meanwhile.
_STILL_MINE = _UPDATE.where(messages.c.holder == bindparam("by"), messages.c.parts_sent == bindparam("part"))
_IN_MESSAGE = notices.c.message_id == bindparam("message")
_MEMBERS = NOTICES.where(_IN_MESSAGE)
_UPDATE_MEMBERS = update(notices).where(_IN_MESSAGE)
_JOIN = update(notices).where(notices.c.seq == bindparam("which"))


@dataclass(frozen=True)
class Attempt:
    """One part of one message, committed as in flight."""

    channel: str
    holder: str
    message: Message
    began: datetime
    part: int = 0
    repeat: bool = False
    # The notice, if it is a voice note.
    voice_note: Notice | None = None
    # It carries only a share of what waits, to find out whether a failing channel fails on everything.
    trial: bool = False


def lease_of(channel: str) -> str:
    return f"channel {channel}"


def open_messages(tx: Tx) -> list[Row[Any]]:
    return list(tx.execute(_OPEN))


def freeze(tx: Tx, row: Row[Any], now: datetime) -> None:
    """Take back a message whose holder will never say how it went."""
    tx.execute(_UPDATE, {"message": row.id, "holder": None, "uncertain": True})
    detail = f"bellpull stopped while sending it through {row.channel}."
    _note_failure(tx, _members(tx, row.id), now, Reason.UNCONFIRMED, detail)


def claim(
    tx: Tx,
    lineup: ActiveChannels,
    name: str,
    holder: str,
    frozen: list[Row[Any]],
    only: Sequence[ColumnElement[bool]] = (),
) -> Attempt | None:
    """Mark the next message for this channel as in flight, made of notices that meet the conditions in `only`.

    Frozen messages go first, so that few are ever in doubt.
    """
    now = lineup.now
    for row in frozen:
        if attempt := _resume(tx, lineup, row, name, holder, only):
            return attempt
    offered = queue.offer(name, lineup.ahead_of(name))
    parcel = queue.next_parcel(
        tx, queue.SendCandidate(*(each.where(*only) for each in offered)) if only else offered, now
    )
    if parcel is None:
        return None
    message, repeat = parcel.compose(now, owner_zone(tx)), set_aside.in_doubt(tx, parcel.members)
    tx.execute(_INSERT, new_row(message, parcel, name, now) | {"holder": holder, "preview": False, "uncertain": repeat})
    tx.execute_each(
        _JOIN,
        [
            {"which": notice.seq, "message_id": message.id, "notice_class": chosen.notice_class}
            for notice, chosen in parcel.routed
        ],
    )
    if len(parcel.routed) > 1 and not all(notice.gathered for notice in parcel.members):
        _free_cap(tx, now)
    return _voiced(tx, lineup, Attempt(name, holder, message, now, repeat=repeat), parcel.members[0])


def _voiced(tx: Tx, lineup: ActiveChannels, attempt: Attempt, first: Notice) -> Attempt:
    if first.shape is not NoticeShape.VOICE:
        return attempt
    speech = recordings.speech_of(tx, first) if attempt.channel in lineup.playing else None
    return replace(attempt, message=replace(attempt.message, speech=speech), voice_note=first)


def new_row(message: Message, parcel: NoticeBatch, channel: str, now: datetime) -> dict[str, Any]:
    content = {"id": message.id, "notice_class": parcel.notice_class, "title": message.title, "text": message.text}
    return content | {"channel": channel, "parts_sent": 0, "uncertain": False, "tried_at": now}


def _resume(
    tx: Tx, lineup: ActiveChannels, row: Row[Any], name: str, holder: str, only: Sequence[ColumnElement[bool]]
) -> Attempt | None:
    now, members = lineup.now, _members(tx, row.id)
    routed = ledger.reroute(tx, [notice for notice in members if notice.status in UNSENT], now)
    if not any(notice.status in UNSENT for notice, _ in routed):
        tx.execute(_UPDATE, {"message": row.id, "closed_at": row.tried_at})
        _free_cap(tx, now)
        return None
    free = queue.only_free(routed)
    moving = row.channel != name
    # It stays with a working channel, since a move starts again from the first part.
    aside = any(notice.reason is Reason.SET_ASIDE for notice, _ in free)
    if not free or (moving and lineup.in_play(row.channel) and not aside):
        return None
    offered = queue.offer(name, lineup.ahead_of(name) if moving else ())
    if not tx.execute(offered.of_message.where(*only), {"message": row.id}).first():
        return None
    part, repeat = (0, True) if moving else (row.parts_sent, row.uncertain)
    progress = {"channel": name, "parts_sent": part, "uncertain": repeat}
    tx.execute(_UPDATE, progress | {"message": row.id, "holder": holder, "tried_at": now})
    message = as_message(row.id, row.title, row.text, members, row.notice_class, silent=NoticeBatch(free).silent)
    return _voiced(tx, lineup, Attempt(name, holder, message, now, part, repeat), members[0])


def record(tx: Tx, lineup: ActiveChannels, attempt: Attempt, outcome: SendResult, *, last: bool) -> bool:
    """Store how an attempt went. Returns False, and stores nothing, if the message is no longer this holder's."""
    now, message = lineup.now, {"message": attempt.message.id}
    changes: dict[str, Any] = {"holder": None}
    refused_digest = outcome.status is SendStatus.REJECTED and len(attempt.message.notices) > 1
    # With no channel left to take it whole, its good notices must not fail along with a bad one.
    if refused_digest := refused_digest and attempt.channel in lineup.delivering[-1:]:
        outcome = SendResult(SendStatus.TEMPORARY, outcome.detail)
    if outcome.ok:
        changes |= {"parts_sent": attempt.part + 1, "uncertain": False, "closed_at": now if last else None}
    elif outcome.status is SendStatus.UNKNOWN:
        changes |= {"uncertain": True}
    elif outcome.status is SendStatus.REJECTED and not attempt.message.speech:
        changes |= {"channel": None}
    if not tx.execute(_STILL_MINE, changes | message | {"by": attempt.holder, "part": attempt.part}).rowcount:
        return False
    members = [] if outcome.ok else _members(tx, attempt.message.id)
    suspect = outcome.may_be_the_message
    excused = suspect and set_aside.excuses(tx, attempt.channel, members, rejected=refused_digest)
    if suspect and attempt.trial:
        channel_failures.note_failed_trial(tx, attempt.channel, now)
    elif not excused:
        channel_failures.note_outcome(tx, attempt.channel, outcome, attempt.began, now)
    if outcome.receipt:
        deliveries.remember(tx, attempt.channel, outcome.receipt, attempt.message, attempt.part, now, last=last)
    if attempt.voice_note and (last or not outcome.ok):
        recordings.note_outcome(tx, attempt.voice_note, attempt.message, attempt.channel, outcome, now)
    if not outcome.ok:
        _record_failure(tx, lineup, attempt, outcome, members, excused=excused)
        return True
    if last:
        tx.execute(_UPDATE_MEMBERS, message | queue.sent(attempt.channel, now))
    set_aside.note_success(tx, attempt.channel, attempt.message.id, now)
    return True


def _record_failure(
    tx: Tx, lineup: ActiveChannels, attempt: Attempt, outcome: SendResult, members: list[Notice], *, excused: bool
) -> None:
    now, name, unknown = lineup.now, attempt.channel, outcome.status is SendStatus.UNKNOWN
    detail = f"{attempt.channel}: {outcome.detail}."
    left = bool(attempt.part or attempt.repeat or unknown)
    thawed = left and outcome.may_be_the_message and _must_thaw(tx, attempt, members, excused=excused)
    if thawed or not left:
        _dissolve(tx, attempt, now, counts=unknown and not attempt.repeat and not attempt.part)
    if outcome.may_be_the_message:
        # Where some members are marked already, it was they that made the message a repeat.
        doubt = unknown or (thawed and not set_aside.in_doubt(tx, members))
        set_aside.note_failure(tx, name, members, now, excused=excused, doubt=doubt)
    elif outcome.status is not SendStatus.REJECTED and len(members) == 1:
        set_aside.keep_aside(tx, name, members[0].seq, now)
    if outcome.status is SendStatus.REJECTED and attempt.message.speech:
        pass  # Only the audio was refused, and the same channel gets the text next.
    elif outcome.status is SendStatus.REJECTED:
        queued = [notice for notice in members if notice.status is NoticeStatus.QUEUED]
        queue.skip(tx, queued, attempt.channel, Skip.REJECTED)
        ledger.mark(tx, queued, now, NoticeStatus.QUEUED, Reason.REJECTED, detail)
        queue.settle_exhausted(tx, lineup)
    elif excused and len(members) == 1:
        set_aside.set_aside(tx, lineup, name, members[0], outcome)
    else:
        reason = Reason.UNCONFIRMED if outcome.status is SendStatus.UNKNOWN else Reason.CHANNEL_FAILING
        _note_failure(tx, members, now, reason, detail)
        channel_failures.gather_queue(tx)
    _free_cap(tx, now)
    tx.hint(OUTBOX)


def _must_thaw(tx: Tx, attempt: Attempt, members: list[Notice], *, excused: bool) -> bool:
    """Whether a message that may have left is taken apart all the same, in place of being resent as it is."""
    if len(members) > 1 and excused:
        return True  # One of its notices keeps the others from arriving.
    if attempt.part:
        return False
    failed_before = members[0].seq in set_aside.on_channel(tx, attempt.channel)
    # Frozen messages leave one by one and past the caps, so a long outage must not pile them up.
    return attempt.trial or excused or (len(members) > 1 and failed_before)


def _dissolve(tx: Tx, attempt: Attempt, now: datetime, *, counts: bool) -> None:
    """Send its notices back to be routed like any others. With `counts` it keeps its place in the hour's cap."""
    this = {"message": attempt.message.id}
    tx.execute(_UPDATE_MEMBERS, this | {"message_id": None})
    if counts:
        # Under another id, since the same notices will make a message with this one again.
        tx.execute(_UPDATE, this | {"id": f"{attempt.message.id} {now.isoformat()}", "closed_at": now})
    else:
        tx.execute(delete(messages).where(_THIS), this)


def _note_failure(tx: Tx, members: list[Notice], now: datetime, reason: Reason, detail: str) -> None:
    """One line in each story for a run of failures, however long it lasts."""
    # Low notices that had joined a digest go on being held, unless it may have arrived.
    statuses = UNSENT if reason is Reason.UNCONFIRMED else (NoticeStatus.QUEUED,)
    kept = (reason, Reason.UNCONFIRMED, Reason.SET_ASIDE)
    fresh = [each for each in members if each.status in statuses and each.reason not in kept]
    ledger.mark(tx, fresh, now, NoticeStatus.QUEUED, reason, detail)


def _free_cap(tx: Tx, now: datetime) -> None:
    """Something that was counted as a message of its own will not be one after all."""
    ledger.reroute_all(tx, now, notices.c.reason.in_((Reason.HOURLY_CAP, Reason.MERGE_WINDOW)))


def _members(tx: Tx, message_id: str) -> list[Notice]:
    return ledger.load(tx, _MEMBERS, {"message": message_id})
