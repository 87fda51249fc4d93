"""Picks the notices that a channel should send next."""

from collections.abc import Container, Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, bindparam, delete, exists, insert, or_, select, update

from bellpull.core import limits
from bellpull.core.callers import BELLPULL
from bellpull.core.db.database import Tx
from bellpull.notices import ledger, reminder_floods
from bellpull.notices.active_channels import ActiveChannels
from bellpull.notices.digests import NoticeBatch
from bellpull.notices.facts import MOST_COUNTED, facts_for, share_of
from bellpull.notices.models import Notice, NoticeClass, NoticeDraft, NoticeShape, NoticeStatus, Reason
from bellpull.notices.pacing import ReminderFloods
from bellpull.notices.routing import Route, route
from bellpull.notices.tables import IS_BEING_SPOKEN, IS_QUEUED, IS_UNSENT, NOTICES, Skip, notices, skips

_FORGET_SKIP = delete(skips).where(
    skips.c.notice_seq == bindparam("notice_seq"), skips.c.channel == bindparam("channel")
)
_MARK_COUNTED = update(notices).where(notices.c.seq == bindparam("which"))


UNDELIVERED = "undelivered"
# The class of the notice that names a rejected one. It is never an alarm, which no cap would bound.
_UNDELIVERED_AS = {
    NoticeClass.URGENT: NoticeClass.URGENT,
    NoticeClass.NORMAL: NoticeClass.LOW,
    NoticeClass.LOW: NoticeClass.LOW,
}


class ChannelQueue(NamedTuple):
    """Queries for the notices that one channel may take."""

    head: Select[Any]
    # The oldest of one class from the next source, in the order of their names.
    next_source: Select[Any]
    of_class: Select[Any]
    of_shape: Select[Any]
    lows: Select[Any]
    of_message: Select[Any]
    queued: Select[Any]

    def where(self, *conditions: ColumnElement[bool]) -> "ChannelQueue":
        return ChannelQueue(*(query.where(*conditions) for query in self)) if conditions else self


def _skipped(channel: str) -> ColumnElement[bool]:
    return exists().where(skips.c.notice_seq == notices.c.seq, skips.c.channel == channel)


def waiting_for(name: str, active: ActiveChannels) -> ChannelQueue:
    """The notices that it is this channel's turn to take."""
    working = (each for each in active.names if active.is_available(each) or _can_preview(each, active))
    return for_channel(name, active.ahead_of(name), tuple(each for each in working if each != name))


def _can_preview(name: str, active: ActiveChannels) -> bool:
    failure = active.failure(name)
    return name in active.previewing and not (failure and failure.is_skipped(active.now))


@lru_cache(maxsize=256)
def for_channel(name: str, ahead: tuple[str, ...] = (), others: tuple[str, ...] = ()) -> ChannelQueue:
    """Unless a rule sends a notice here, the channels `ahead` must have skipped it.

    If a rule sends it to one of `others`, that one must have skipped it too.
    """
    mine, wanted = NOTICES.where(notices.c.shape != NoticeShape.UPDATE, ~_skipped(name)), notices.c.wanted_channel
    if passed_on := [*map(_skipped, ahead), *(wanted.is_distinct_from(each) | _skipped(each) for each in others)]:
        mine = mine.where((wanted == name) | and_(*passed_on))
    queued = mine.where(IS_QUEUED).order_by(notices.c.notice_class, notices.c.seq)
    unclaimed = notices.c.message_id.is_(None)
    is_line = notices.c.shape == NoticeShape.LINE
    ready = mine.where(IS_QUEUED, unclaimed, ~IS_BEING_SPOKEN)
    by_source = ready.order_by(notices.c.notice_class, notices.c.source, notices.c.seq).limit(1)
    of_class = notices.c.notice_class == bindparam("notice_class")
    return ChannelQueue(
        head=by_source,
        next_source=by_source.where(of_class, notices.c.source > bindparam("source")),
        of_class=ready.where(of_class),
        of_shape=queued.where(unclaimed, notices.c.shape == bindparam("shape")),
        lows=mine.where(
            notices.c.status == NoticeStatus.HELD, notices.c.reason == Reason.DIGEST_SLOT, unclaimed, is_line
        ),
        of_message=mine.where(notices.c.message_id == bindparam("message"), IS_UNSENT).limit(1),
        queued=queued,
    )


def next_batch(tx: Tx, waiting: ChannelQueue, now: datetime) -> NoticeBatch | None:
    """Route the front of the queue once more, and return what may still be sent."""
    while head := _next_notice(tx, waiting, now):
        if reminder_floods.advance(tx, head, now):
            continue
        before = _companions(tx, waiting, head, now)
        routed = ledger.reroute(tx, before, now)
        if any(old.wanted_channel != new.wanted_channel for old, (new, _) in zip(before, routed, strict=True)):
            continue  # It may be another channel's turn now.
        free = only_free(routed)
        if len(free) > 1 and head.shape is NoticeShape.LINE and (lows := ledger.load(tx, waiting.lows)):
            facts = replace(facts_for(tx, lows, now), digest_leaving=True)
            free += only_free([(low, route(low, facts)) for low in lows])
        if free:
            mark_counted(tx, NoticeBatch(free))
            return NoticeBatch(free)
        if any(chosen.reason is Reason.HOURLY_CAP for _, chosen in routed):
            # The others are held in one go, since finding whose turn it is for each would take long.
            ledger.reroute(tx, ledger.load(tx, waiting.of_class, {"notice_class": head.notice_class}), now)
    return None


def _next_notice(tx: Tx, waiting: ChannelQueue, now: datetime) -> Notice | None:
    """The notice whose turn it is. A flood of reminders may take many messages, so everything else goes first."""
    first, current = _least_served(tx, waiting, now), ReminderFloods.load(tx)
    if first is None or (flood := current.covering(first, now)) is None or first.seq > flood.released:
        return first
    batches = [
        (notices.c.source == source) & (notices.c.seq <= each.released) for source, each in current.by_source.items()
    ]
    others = waiting.where(~(notices.c.by_agent & or_(*batches)))
    return _least_served(tx, others, now) or first


def _least_served(tx: Tx, waiting: ChannelQueue, now: datetime) -> Notice | None:
    """In the highest class that waits, the oldest notice of the source that had least in the last hour."""
    firsts = ledger.load(tx, waiting.head)
    if not firsts:
        return None
    if firsts[0].notice_class is NoticeClass.DECISION:
        firsts = ledger.load(tx, waiting.next_source, {"notice_class": NoticeClass.REMINDER, "source": ""}) or firsts
    of_class = {"notice_class": firsts[0].notice_class}
    while following := ledger.load(tx, waiting.next_source, of_class | {"source": firsts[-1].source}):
        firsts += following
    return min(firsts, key=lambda first: (share_of(tx, first, now), first.seq)) if len(firsts) > 1 else firsts[0]


def following(tx: Tx, waiting: ChannelQueue, taken: Notice, most: int, now: datetime) -> list[Notice]:
    """The notices of its class that would be next after the one just `taken`, in turn, if each left alone."""
    turns, which = [], {"notice_class": taken.notice_class, "source": ""}
    while found := ledger.load(tx, waiting.next_source.limit(most), which):
        source = which["source"] = found[0].source
        had = share_of(tx, found[0], now) + (source == taken.source)
        own = (notice for notice in found if notice.source == source)
        turns += [(min(share, MOST_COUNTED), notice) for share, notice in enumerate(own, had)]
    return [notice for _, notice in sorted(turns)[:most]]


def mark_counted(tx: Tx, batch: NoticeBatch, among: Container[int] | None = None) -> None:
    """Store which of its notices get no line. They may have had one in an earlier digest that failed."""
    counted = batch.only_counted
    changed = [notice.seq for notice, _ in batch.routed if notice.only_counted != (notice.seq in counted)]
    changed = [seq for seq in changed if among is None or seq in among]
    tx.execute_each(_MARK_COUNTED, [{"which": seq, "only_counted": seq in counted} for seq in changed])


def _companions(tx: Tx, waiting: ChannelQueue, head: Notice, now: datetime) -> list[Notice]:
    """The notice, and those that would be sent in one message with it."""
    current = ReminderFloods.load(tx)

    def flooding(notice: Notice) -> str | None:
        return notice.source if current.covering(notice, now) else None

    def late(notice: Notice) -> bool:
        return notice.gathered or notice.overdue(now) or flooding(notice) is not None

    if head.shape.alone or not late(head):
        return [head]
    ledger.reroute_due(tx, now)  # Ahead of the loop that ends holds, so that no part of a digest is left behind.
    alike = ledger.load(tx, waiting.of_shape, {"shape": head.shape})
    if head.shape is NoticeShape.LINE:
        return alike
    # A flood leaves by itself, so that it is silent and buries no one else's reminder.
    return _first_messageful([notice for notice in alike if late(notice) and flooding(notice) == flooding(head)])


def _first_messageful(rings: Sequence[Notice]) -> list[Notice]:
    """As many reminders as fit one text's limit. They are never cut, and a service may refuse a huge message."""
    taken: list[Notice] = []
    shown, size = set(), 0
    for notice in rings:
        size += 0 if (notice.subject, notice.text) in shown else len(notice.text)
        if size > limits.TEXT_CHARACTERS and taken:
            break
        shown.add((notice.subject, notice.text))
        taken.append(notice)
    return taken


def only_free(routed: Sequence[tuple[Notice, Route]]) -> list[tuple[Notice, Route]]:
    return [(notice, chosen) for notice, chosen in routed if chosen.status is NoticeStatus.QUEUED]


def skip(tx: Tx, subjects: Sequence[Notice], channel: str, why: Skip) -> None:
    rows = [{"notice_seq": notice.seq, "channel": channel, "why": why} for notice in subjects]
    tx.execute_each(_FORGET_SKIP, rows)  # A frozen digest can bring a notice back to a channel that rejected it.
    tx.execute_each(insert(skips), rows)


def settle_exhausted(tx: Tx, active: ActiveChannels) -> None:
    """End the notices that every channel has skipped. An alarm that none has tried waits for one to be on."""
    for notice in ledger.load(tx, NOTICES.where(IS_UNSENT, *map(_skipped, active.names))):
        rows = tx.execute(select(skips.c.why, skips.c.channel).where(skips.c.notice_seq == notice.seq))
        channel_by_why = {row.why: row.channel for row in rows}
        if Skip.ASIDE in channel_by_why:
            continue
        if shown_on := channel_by_why.get(Skip.SHOWN):
            tx.execute(update(notices).where(notices.c.seq == notice.seq).values(sent(shown_on, active.now)))
        elif Skip.REJECTED in channel_by_why:
            ledger.mark(tx, [notice], active.now, NoticeStatus.FAILED, Reason.REJECTED)
            if notice.kind != UNDELIVERED or notice.source != BELLPULL:
                ledger.accept(tx, _undelivered(notice), active.now)


def _undelivered(notice: Notice) -> NoticeDraft:
    """Names a notice that every channel rejected. Its own words stay out, since they may be the cause."""
    return NoticeDraft(
        source=BELLPULL,
        notice_class=_UNDELIVERED_AS.get(notice.notice_class, NoticeClass.NORMAL),
        kind=UNDELIVERED,
        passes_season=notice.notice_class not in _UNDELIVERED_AS,
        text=f"No channel would take {notice.id} from `{notice.source}`. Read it with `bellpull explain {notice.id}`.",
    )


def sent(channel: str | ColumnElement[str], now: datetime | ColumnElement[datetime]) -> dict[str, Any]:
    """The columns of a notice that has arrived."""
    cleared = dict.fromkeys(("reason", "until", "due_at"))
    return cleared | {"status": NoticeStatus.SENT, "channel": channel, "sent_at": now}
