"""Sends a card or an urgent notice through the next channel too, if the owner has not dealt with it in time.

It is the same message, so its buttons, replies and edits work there as well.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Row, func, select, update

from bellpull.core.db.database import Database, Tx
from bellpull.core.interfaces.attachment import Attachment
from bellpull.core.interfaces.channel import (
    ATTEMPT_SECONDS,
    Channel,
    Message,
    SendResult,
    SendStatus,
    send_attachment,
    send_part,
)
from bellpull.core.loops import DueLoop
from bellpull.core.retry import back_off
from bellpull.notices import attachments, channel_failures, daily_quota, deliveries, ledger, unread
from bellpull.notices.active_channels import ActiveChannels, Channels
from bellpull.notices.digests import stored_message
from bellpull.notices.facts import facts_for
from bellpull.notices.models import ESCALATIONS, Attention, Notice, NoticeClass, NoticeStatus
from bellpull.notices.pacing import Pacing
from bellpull.notices.routing import route
from bellpull.notices.rules import attention_for
from bellpull.notices.tables import IS_OPEN_CARD, NOTICES, messages, notices

FIRST_RETRY, SLOWEST_RETRY = timedelta(minutes=1), timedelta(minutes=15)
MOST_TRIES = 8

_NEXT_DUE = select(func.min(messages.c.escalate_at)).where(messages.c.escalate_at.is_not(None))
_IS_UNREAD_URGENT = (notices.c.notice_class == NoticeClass.URGENT) & unread.IS_UNREAD.is_(True)


@dataclass(frozen=True)
class Escalation:
    channel: Channel[Any]
    message: Message
    waiting: list[Notice]
    # Counting this one.
    tries: int
    # The ids of the files that it sends: `file`, ahead of the text, or else those in the message.
    file_ids: Sequence[str]
    file: Attachment | None
    file_repeats: bool


class Escalator(DueLoop):
    """The time of the next try is committed before each one, so a crash loses none and two servers do not both send."""

    name = "escalation"
    follows = ESCALATIONS
    next_due = _NEXT_DUE
    step_seconds = 3 * ATTEMPT_SECONDS

    def __init__(self, channels: Channels, database: Database) -> None:
        super().__init__(database)
        self._channels = channels

    def run_due(self, now: datetime) -> None:
        with self._database.write() as tx:
            row = tx.execute(select(messages).where(messages.c.escalate_at <= now).limit(1)).first()
            work = _claim(tx, self._channels.active(tx, now), row) if row else None
        if work:
            results = _send(work, now)
            with self._database.write() as tx:
                _record(tx, work, results, now)


def _claim(tx: Tx, active: ActiveChannels, row: Row[Any]) -> Escalation | None:
    """The try to make now, if any. Otherwise the escalation is ended, or put off for as long as a hold lasts."""
    now, in_message = active.now, NOTICES.where(notices.c.message_id == row.id)
    waiting = ledger.load(tx, in_message.where(IS_OPEN_CARD)) or ledger.load(tx, in_message.where(_IS_UNREAD_URGENT))
    facts = facts_for(tx, waiting, now)
    routed = [(each, route(each, facts)) for each in waiting if attention_for(each, facts.rules) is not Attention.MUTED]
    free = [(each, chosen) for each, chosen in routed if chosen.status is NoticeStatus.QUEUED]
    held = [chosen for _, chosen in routed if chosen.status is NoticeStatus.HELD]
    minutes, others = Pacing.load(tx).escalate_minutes, _next_channels(active, row.channel)
    if not (minutes and others and (free or held)):
        _set(tx, row.id, None)
        if minutes and not others:
            ledger.add_event(tx, waiting, now, "It had not been dealt with, but there is no second channel to try.")
        return None
    silent = all(chosen.silent for _, chosen in free)
    channel = next((each for each in others if not (silent and each.always_rings)), None)
    if not (free and channel):
        _set(tx, row.id, now + timedelta(minutes=minutes))
        return None
    tries = row.escalation_tries + 1
    _set(tx, row.id, now + back_off(FIRST_RETRY, row.escalation_tries, SLOWEST_RETRY), escalation_tries=tries)
    members = ledger.load(tx, in_message)
    plan = attachments.plan(tx, members, channel.name, channel.files)
    files = tuple(filter(None, (attachments.load(tx, each) for each in plan.next_files)))
    message, file = plan.added_to(stored_message(row, members, silent=silent)), files[0] if plan.separate else None
    message = message if file else replace(message, attachments=files)
    repeats = tries > 1 or plan.is_retry
    return Escalation(channel, message, [each for each, _ in free], tries, plan.next_files, file, repeats)


def _next_channels(active: ActiveChannels, first: str) -> list[Channel[Any]]:
    """Those after `first` that reach the owner when away, going round to the start. Those that work come first."""
    start = active.names.index(first) + 1 if first in active.names else 0
    others = [name for name in (*active.names[start:], *active.names[:start]) if name != first]
    remote = [active.by_name[name] for name in others if not active.by_name[name].local]
    return sorted(remote, key=lambda channel: not active.is_available(channel.name))


def _send(work: Escalation, now: datetime) -> list[SendResult]:
    """One result for each part, up to the last part or the first failure."""
    if work.file:
        return [send_attachment(work.channel, work.message, work.file, now, repeat=work.file_repeats)]
    results: list[SendResult] = []
    while True:
        result, last = send_part(work.channel, work.message, len(results), now, repeat=work.tries > 1)
        results.append(result)
        if last or not result.ok:
            return results


def _record(tx: Tx, work: Escalation, results: list[SendResult], now: datetime) -> None:
    name, outcome = work.channel.name, results[-1]
    for part, result in enumerate(results):
        if result.ok:
            daily_quota.count(tx, work.channel, now)
        if result.receipt:
            last = outcome.ok and part == len(results) - 1 and not work.file
            number = deliveries.FILE_PART if work.file else part
            deliveries.remember(tx, name, result.receipt, work.message, number, now, last=last)
    if outcome.ok:
        channel_failures.note_result(tx, name, outcome, now, now)
    if (work.file and outcome.ok) or (work.file_ids and attachments.may_be_to_blame(results[0])):
        # The message goes on at once, with or without the files. That spends no try, unless its text may have arrived.
        attachments.note_upload(tx, work.waiting[0], work.file_ids, name, outcome)
        in_doubt = not work.file and outcome.status is SendStatus.UNKNOWN
        _set(tx, work.message.id, now, escalation_tries=work.tries if in_doubt else work.tries - 1)
        return
    if outcome.ok:
        detail = f"It had not been dealt with, so it went through {name} too."
    elif outcome.status is SendStatus.REJECTED or work.tries >= MOST_TRIES:
        detail = f"It had not been dealt with, but could not go through {name} too: {outcome.detail}."
    else:
        return
    _set(tx, work.message.id, None)
    ledger.add_event(tx, work.waiting, now, detail)


def _set(tx: Tx, message_id: str, at: datetime | None, **more: int) -> None:
    tx.execute(update(messages).where(messages.c.id == message_id).values(escalate_at=at, **more))
