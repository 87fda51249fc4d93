"""Records which notices a channel has failed on, and sets aside one that fails alone while others succeed.

A 500 or a time-out does not say whether the service or the message is at fault. Only another message that the channel
then takes can tell. `next_attempt` picks that message.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import bindparam, delete, exists, insert, select, update

from bellpull.core.db.database import Tx
from bellpull.core.interfaces.channel import SendResult
from bellpull.notices import channel_failures, ledger, queue
from bellpull.notices.active_channels import ActiveChannels, ChannelState
from bellpull.notices.models import Notice, NoticeStatus, Reason, notice_id
from bellpull.notices.tables import IS_UNSENT, NOTICES, Skip, notices, setbacks, skips

# After this many failures in a row the channel is blamed again, since it may have gone down meanwhile.
MOST_BLAMED = 12
FAILURES_BEFORE_ALARM = 3
BETWEEN_ALARMS = timedelta(hours=1)


class NoticeFailure(NamedTuple):
    notice_seq: int
    channel: str
    failures: int
    batch: int
    first_at: datetime
    narrowed_at: datetime
    in_doubt: bool = False
    overtaken: bool = False
    aside: bool = False


_ITS_NOTICE = notices.c.seq == setbacks.c.notice_seq
_newer = notices.alias()
_SUPERSEDED = NOTICES.where(
    IS_UNSENT,
    notices.c.seq.in_(select(setbacks.c.notice_seq)),
    notices.c.topic.is_not(None),
    exists().where(
        _newer.c.source == notices.c.source,
        _newer.c.seq > notices.c.seq,
        _newer.c.topic == notices.c.topic,
        _newer.c.status == NoticeStatus.SENT,
    ),
)


def on_channel(tx: Tx, name: str) -> dict[int, NoticeFailure]:
    """The unsent notices that this channel has failed on, by number."""
    if name not in ChannelState.load(tx).excused:
        return {}
    rows = tx.execute(select(setbacks).where(setbacks.c.channel == name, exists().where(_ITS_NOTICE, IS_UNSENT)))
    return {row.notice_seq: NoticeFailure._make(row) for row in rows}


def in_doubt(tx: Tx, members: Sequence[Notice]) -> bool:
    """Whether any of these notices may have arrived already."""
    if not ChannelState.load(tx).excused:
        return False
    doubted = set(tx.execute(select(setbacks.c.notice_seq).where(setbacks.c.in_doubt)).scalars())
    return any(notice.seq in doubted for notice in members)


def blames_notices(tx: Tx, name: str, members: Sequence[Notice], *, rejected: bool) -> bool:
    """Whether a failure is blamed on these notices, and not on the channel."""
    known = on_channel(tx, name)
    own = [known[notice.seq] for notice in members if notice.seq in known]
    if any(each.aside for each in own):
        return True
    likely = rejected or any(each.overtaken for each in own)
    return likely and ChannelState.load(tx).excused.get(name, 0) < MOST_BLAMED


def note_failure(tx: Tx, name: str, members: Sequence[Notice], now: datetime, *, blamed: bool, doubt: bool) -> None:
    known, size = on_channel(tx, name), len(members)
    rows = []
    for notice in members:
        row = known.get(notice.seq) or NoticeFailure(notice.seq, name, 0, size, now, now)
        if blamed or size <= row.batch:
            row = row._replace(batch=size, narrowed_at=now)
        rows.append(row._replace(failures=row.failures + 1, in_doubt=row.in_doubt or doubt)._asdict())
    _delete(tx, name, members)
    tx.execute_each(insert(setbacks), rows)
    if not blamed:
        tx.execute(update(setbacks).where(setbacks.c.channel == name).values(overtaken=False))
    counts = blamed and not any(row["aside"] for row in rows)
    _store_blamed(tx, name, ChannelState.load(tx).excused.get(name, 0) + counts)


def set_aside(tx: Tx, active: ActiveChannels, name: str, notice: Notice, result: SendResult) -> None:
    """Take a notice out of this channel's queue until its next try. A later channel may take it meanwhile."""
    now = active.now
    its = setbacks.c.channel == name, setbacks.c.notice_seq == notice.seq
    failures = tx.execute(update(setbacks).where(*its).values(aside=True).returning(setbacks.c.failures)).scalar_one()
    if notice.status is NoticeStatus.QUEUED and notice.reason is not Reason.SET_ASIDE:
        ledger.mark(tx, [notice], now, NoticeStatus.QUEUED, Reason.SET_ASIDE, f"{name}: {result.detail}.")
    queue.skip(tx, [notice], name, Skip.ASIDE)
    state = ChannelState.load(tx)
    told_lately = state.aside_alarm_at is not None and abs(now - state.aside_alarm_at) < BETWEEN_ALARMS
    passed_on = (
        any(map(active.is_available, active.names[active.names.index(name) + 1 :])) if name in active.names else True
    )
    if failures >= FAILURES_BEFORE_ALARM and not (passed_on or told_lately or _told_of(tx, notice)):
        state.change(tx, aside_alarm_at=now)
        # The notice's own words stay out, since they may be what the channel fails on.
        text = (
            f"The channel `{name}` takes other messages, but fails on one from `{notice.source}`: {result.detail}. "
            f"It is set aside and still being tried. Read it with `bellpull explain {notice.id}`. "
            "`bellpull status` names any others."
        )
        ledger.raise_alarm(tx, text, now, _subject(notice.id))


def offer_again(tx: Tx, name: str, seq: int | None = None) -> None:
    """Put one notice that is set aside back in the channel's queue, or all of them."""
    which = () if seq is None else (skips.c.notice_seq == seq,)
    tx.execute(delete(skips).where(skips.c.channel == name, skips.c.why == Skip.ASIDE, *which))


def keep_aside(tx: Tx, name: str, seq: int, now: datetime) -> None:
    """Undo `offer_again` after a try that did not take place, or said nothing about the notice."""
    its = setbacks.c.channel == name, setbacks.c.notice_seq == seq, setbacks.c.aside
    if tx.execute(update(setbacks).where(*its).values(narrowed_at=now)).rowcount and (notice := ledger.get(tx, seq)):
        queue.skip(tx, [notice], name, Skip.ASIDE)


def note_success(tx: Tx, name: str, message_id: str, now: datetime) -> None:
    """Record that the channel took a part of this message, which makes the notices that it failed on suspect."""
    if not ChannelState.load(tx).excused:
        return
    own = setbacks.c.notice_seq.in_(select(notices.c.seq).where(notices.c.message_id == message_id))
    here = setbacks.c.channel == name
    asides = tx.execute(select(setbacks.c.notice_seq, setbacks.c.channel).where(own, setbacks.c.aside)).all()
    for row in asides:
        ledger.withdraw(tx, _subject(notice_id(row.notice_seq)), now)
    if any(row.channel == name for row in asides):
        # The fault may be fixed for the others too, which are then sent as one digest.
        tx.execute(update(setbacks).where(here).values(aside=False))
        offer_again(tx, name)
        channel_failures.gather_queue(tx)
    # Older news must not arrive after what replaced it.
    ledger.mark(tx, ledger.load(tx, _SUPERSEDED), now, NoticeStatus.WITHDRAWN, Reason.SUPERSEDED)
    tx.execute(delete(setbacks).where((here & own) | ~exists().where(_ITS_NOTICE, IS_UNSENT)))
    tx.execute(update(setbacks).where(here).values(overtaken=True))
    state, left = ChannelState.load(tx), set(tx.execute(select(setbacks.c.channel).distinct()).scalars())
    state.change(tx, excused={each: 0 if each == name else state.excused.get(each, 0) for each in left})


def _told_of(tx: Tx, notice: Notice) -> bool:
    """Whether an alarm has named it. An alarm of this kind gets none of its own."""
    if (notice.subject or "").startswith(_subject("")):
        return True
    return tx.execute(select(notices.c.seq).where(notices.c.subject == _subject(notice.id))).first() is not None


def _delete(tx: Tx, name: str, members: Sequence[Notice]) -> None:
    statement = delete(setbacks).where(setbacks.c.channel == name, setbacks.c.notice_seq == bindparam("seq"))
    tx.execute_each(statement, [{"seq": notice.seq} for notice in members])


def _store_blamed(tx: Tx, name: str, count: int) -> None:
    state = ChannelState.load(tx)
    state.change(tx, excused=state.excused | {name: count})


def _subject(identifier: str) -> str:
    return f"aside {identifier}"
