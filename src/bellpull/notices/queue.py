"""Picks what a channel should send next."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, delete, exists, insert, select, update

from bellpull.base import limits
from bellpull.core.database import Tx
from bellpull.notices import ledger
from bellpull.notices.digests import Parcel
from bellpull.notices.facts import facts_for
from bellpull.notices.lineup import Lineup
from bellpull.notices.model import Notice, Reason, Shape, Status
from bellpull.notices.routing import Route, route
from bellpull.notices.tables import (
    IS_BEING_SPOKEN,
    IS_QUEUED,
    IS_UNSENT,
    NOTICES,
    Skip,
    notices,
    skips,
)

_FORGET_SKIP = delete(skips).where(
    skips.c.notice_seq == bindparam("notice_seq"), skips.c.channel == bindparam("channel")
)


class Offer(NamedTuple):
    """Queries for the notices that one channel may take."""

    head: Select[Any]
    of_shape: Select[Any]
    lows: Select[Any]
    of_message: Select[Any]
    queued: Select[Any]


def _skipped(channel: str) -> ColumnElement[bool]:
    return exists().where(skips.c.notice_seq == notices.c.seq, skips.c.channel == channel)


@lru_cache(maxsize=256)
def offer(name: str, ahead: tuple[str, ...]) -> Offer:
    """`ahead` are the channels that must have turned a notice down first."""
    mine = NOTICES.where(~_skipped(name), *map(_skipped, ahead))
    queued = mine.where(IS_QUEUED).order_by(notices.c.notice_class, notices.c.seq)
    loose = notices.c.message_id.is_(None)
    is_line = notices.c.shape == Shape.LINE
    return Offer(
        head=queued.where(loose, ~IS_BEING_SPOKEN).limit(1),
        of_shape=queued.where(loose, notices.c.shape == bindparam("shape")),
        lows=mine.where(notices.c.status == Status.HELD, notices.c.reason == Reason.DIGEST_SLOT, loose, is_line),
        of_message=mine.where(notices.c.message_id == bindparam("message"), IS_UNSENT).limit(1),
        queued=queued,
    )


def next_parcel(tx: Tx, offered: Offer, now: datetime) -> Parcel | None:
    """Route the front of the queue once more, and return what is still free to leave."""
    while heads := ledger.load(tx, offered.head):
        free = only_free(ledger.reroute(tx, _with_company(tx, offered, heads[0], now), now))
        if len(free) > 1 and heads[0].shape is Shape.LINE and (lows := ledger.load(tx, offered.lows)):
            facts = replace(facts_for(tx, lows, now), digest_leaving=True)
            free += only_free([(low, route(low, facts)) for low in lows])
        if free:
            return Parcel(free)
    return None


def _with_company(tx: Tx, offered: Offer, head: Notice, now: datetime) -> list[Notice]:
    if head.shape.alone or not (head.gathered or head.overdue(now)):
        return [head]
    ledger.reroute_due(tx, now)  # Ahead of the loop that ends holds, so that no part of a digest is left behind.
    alike = ledger.load(tx, offered.of_shape, {"shape": head.shape})
    if head.shape is Shape.LINE:
        return alike
    return _one_message_of([notice for notice in alike if notice.gathered or notice.overdue(now)])


def _one_message_of(rings: Sequence[Notice]) -> list[Notice]:
    """As many reminders as make one text's worth. They are never cut, and a service may refuse a huge message."""
    taken: list[Notice] = []
    texts, size = set(), 0
    for notice in rings:
        size += 0 if notice.text in texts else len(notice.text)
        if size > limits.TEXT_CHARACTERS and taken:
            break
        texts.add(notice.text)
        taken.append(notice)
    return taken


def only_free(routed: Sequence[tuple[Notice, Route]]) -> list[tuple[Notice, Route]]:
    return [(notice, chosen) for notice, chosen in routed if chosen.status is Status.QUEUED]


def skip(tx: Tx, subjects: Sequence[Notice], channel: str, why: Skip) -> None:
    rows = [{"notice_seq": notice.seq, "channel": channel, "why": why} for notice in subjects]
    tx.execute_each(_FORGET_SKIP, rows)  # A frozen digest can bring a notice back to a channel that rejected it.
    tx.execute_each(insert(skips), rows)


def settle_exhausted(tx: Tx, lineup: Lineup) -> None:
    """End the notices that no channel is left to take. An alarm that none has tried waits for one to be on."""
    for notice in ledger.load(tx, NOTICES.where(IS_UNSENT, *map(_skipped, lineup.names))):
        rows = tx.execute(select(skips.c.why, skips.c.channel).where(skips.c.notice_seq == notice.seq))
        channel_by_why = {row.why: row.channel for row in rows}
        if Skip.ASIDE in channel_by_why:
            continue
        if shown_on := channel_by_why.get(Skip.SHOWN):
            tx.execute(update(notices).where(notices.c.seq == notice.seq).values(sent(shown_on, lineup.now)))
        elif Skip.REJECTED in channel_by_why:
            ledger.mark(tx, [notice], lineup.now, Status.FAILED, Reason.REJECTED)


def sent(channel: str, now: datetime) -> dict[str, Any]:
    """The columns of a notice that has arrived."""
    return {"status": Status.SENT, "reason": None, "until": None, "due_at": None, "channel": channel, "sent_at": now}
