"""Reads from the database the facts that routing needs for some notices."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta
from enum import Enum, auto

from sqlalchemy import Integer, bindparam, exists, func, select

from bellpull.core.clock import SKEW
from bellpull.core.clock_jumps import recent_jump
from bellpull.core.db.database import Tx
from bellpull.core.zone import owner_zone
from bellpull.notices import presence
from bellpull.notices.card_cap import CAP_WINDOW, CARD_PASSES, CardPlaces, CountedCard
from bellpull.notices.channel_order import ChannelOrder
from bellpull.notices.daily_quota import DailyQuotas
from bellpull.notices.edit_limits import RecentEdits
from bellpull.notices.models import CARD, Notice, NoticeClass, Reason
from bellpull.notices.pacing import Pacing, ReminderFloods, Season
from bellpull.notices.routing import URGENT_PASSES, RoutingFacts
from bellpull.notices.rules import OwnerRule
from bellpull.notices.tables import (
    IS_ASKED_URGENT,
    IS_OPEN_CARD,
    IS_QUEUED,
    IS_SENT_CARD_OR_URGENT,
    IS_SENT_OR_WILL_BE,
    IS_UNSENT,
    messages,
    notices,
    replies,
    rules,
    skips,
)

# Sources that each had this many messages in the last hour are treated alike.
MOST_COUNTED = 100
# How long after the owner's reply a session's next message counts as its answer, and how many replies are looked at.
AWAITED_FOR, LATEST_REPLIES = timedelta(days=1), 50


class FactsScope(Enum):
    """Why notices are being routed, which decides what counts toward the caps."""

    # Notices ahead in the queue count as sent already, so that each notice in a burst gets a true receipt.
    ARRIVAL = auto()
    SENDING = auto()
    # Like SENDING, but queued cards give up their places in the cap, which are shared out again.
    AFRESH = auto()
    # Earlier previews count as well, though they never hold back a real message.
    PREVIEW = auto()


_OF_CLASS = messages.c.notice_class == bindparam("notice_class")
_CLOSED = (
    select(messages.c.closed_at)
    .where(_OF_CLASS, messages.c.closed_at > bindparam("after"), messages.c.closed_at <= bindparam("latest"))
    .order_by(messages.c.closed_at.desc())
    .limit(bindparam("cap", type_=Integer))
)
_SENT = _CLOSED.where(~messages.c.preview)
_SET_ASIDE = exists().where(notices.c.message_id == messages.c.id, notices.c.reason == Reason.SET_ASIDE)
_OPEN = select(func.count()).select_from(messages).where(_OF_CLASS, messages.c.closed_at.is_(None), ~_SET_ASIDE)
_LEAVING = IS_QUEUED, notices.c.notice_class == bindparam("notice_class")
_AHEAD = select(func.count()).select_from(notices).where(*_LEAVING, ~notices.c.gathered, notices.c.message_id.is_(None))

_OF_SESSION = notices.c.session == bindparam("session"), notices.c.source == bindparam("source")
_CARRIED = (
    select(notices.c.sent_at)
    .where(*_OF_SESSION, notices.c.notice_class == bindparam("notice_class"))
    .where(notices.c.sent_at > bindparam("after"), notices.c.sent_at <= bindparam("latest"))
    .order_by(notices.c.sent_at.desc())
    .limit(1)
)
_ABOUT_TO_BE_CARRIED = (
    select(notices.c.seq).where(*_OF_SESSION, notices.c.sent_at.is_(None), *_LEAVING, ~notices.c.gathered).limit(1)
)

_IN_WINDOW = notices.c.sent_at > bindparam("after"), notices.c.sent_at <= bindparam("latest")
_MESSAGES_OF_SOURCE = (
    select(notices.c.sent_at, notices.c.message_id)
    .distinct()
    .where(notices.c.source == bindparam("source"), notices.c.notice_class == bindparam("notice_class"), *_IN_WINDOW)
    .order_by(notices.c.sent_at.desc())
    .limit(MOST_COUNTED)
)

_FIRST_URGENT = (
    select(notices.c.seq)
    .where(notices.c.source == bindparam("source"), IS_ASKED_URGENT, IS_SENT_OR_WILL_BE)
    .where(notices.c.created_at > bindparam("after"), notices.c.created_at <= bindparam("latest"))
    .order_by(notices.c.created_at, notices.c.seq)
    .limit(1)
)
_SENT_LATELY = IS_SENT_CARD_OR_URGENT, notices.c.notice_class == bindparam("notice_class"), *_IN_WINDOW
_UNDER_WAY = *_LEAVING, notices.c.reason.is_distinct_from(Reason.SET_ASIDE)
_PASSED = select(*notices.c["seq", "message_id", "gathered"]).where(notices.c.passed_cap)
_PASSES = _PASSED.where(*_SENT_LATELY).union_all(_PASSED.where(*_UNDER_WAY))

_IS_OPEN = (notices.c.kind == CARD) & notices.c.settled_at.is_(None)
_CARDS = select(*notices.c["seq", "source", "session", "sent_at", "passed_cap"], _IS_OPEN.label("is_open"))
_UNANSWERED = _CARDS.where(*_SENT_LATELY, ~notices.c.answered).union_all(
    _CARDS.where(IS_OPEN_CARD, notices.c.sent_at <= bindparam("after")), _CARDS.where(*_UNDER_WAY)
)

_RULES = select(*(rules.c[name] for name in OwnerRule._fields)).where(
    rules.c.in_force, rules.c.until.is_(None) | (rules.c.until > bindparam("now"))
)
_SKIPS = select(skips.c.notice_seq, skips.c.channel).where(
    exists().where(notices.c.seq == skips.c.notice_seq, IS_UNSENT)
)
_REPLIES = select(*replies.c["source", "session", "at"]).order_by(replies.c.seq.desc()).limit(LATEST_REPLIES)


def facts_for(
    tx: Tx, subjects: Sequence[Notice], now: datetime, scope: FactsScope = FactsScope.SENDING
) -> RoutingFacts:
    pacing, channels = Pacing.load(tx), ChannelOrder.load(tx)
    classes = {notice.notice_class for notice in subjects} - {NoticeClass.LOW}
    if any(notice.shape.capped_when_low for notice in subjects):
        classes.add(NoticeClass.LOW)  # A rule can make it low.
    if NoticeClass.URGENT in classes:
        classes.add(NoticeClass.NORMAL)  # It becomes normal when the urgent cap is full.
    sessions = {(notice.source, notice.session) for notice in subjects if notice.session}
    ruled = any(notice.ruled for notice in subjects)
    caps = {each: cap for each in classes if (cap := pacing.cap(each))}
    card_cap = caps.pop(NoticeClass.DECISION, None)
    counted = {each: _counted(tx, each, cap + URGENT_PASSES, now, scope) for each, cap in caps.items()}
    if card_cap and scope is FactsScope.PREVIEW:
        counted[NoticeClass.DECISION] = _counted(tx, NoticeClass.DECISION, card_cap + CARD_PASSES, now, scope)
    first_urgent, urgent_passes = {}, 0
    if NoticeClass.URGENT in caps and (excess := len(counted[NoticeClass.URGENT]) - caps[NoticeClass.URGENT]) >= 0:
        first_urgent = _first_urgent(tx, subjects, now)
        urgent_passes = excess if scope is FactsScope.PREVIEW else _urgent_passes(tx, now, scope)
    reassigned = {notice.seq for notice in subjects if not notice.message_id} if scope is FactsScope.AFRESH else ()
    return RoutingFacts(
        now=now,
        zone=owner_zone(tx),
        pacing=pacing,
        in_season=Season.load(tx).since is not None,
        rules=[OwnerRule._make(row) for row in tx.execute(_RULES, {"now": now})] if ruled else (),
        counted=counted,
        first_urgent=first_urgent,
        urgent_passes=urgent_passes,
        cards=CardPlaces(_unanswered(tx, now, reassigned) if card_cap else ()),
        floods=ReminderFloods.load(tx),
        edits=RecentEdits.load(tx),
        quotas=DailyQuotas.load(tx),
        channels=channels,
        skips={(row.notice_seq, row.channel) for row in tx.execute(_SKIPS)} if channels.always_ringing else (),
        at_desk=presence.at_desk_until(tx, {(notice.source, notice.session) for notice in subjects}, now),
        carried=_carried(tx, sessions, timedelta(minutes=pacing.merge_minutes), now, scope),
        awaited=_awaited(tx, sessions, now, scope),
        jump=recent_jump(tx, now) if any(notice.expires_at for notice in subjects) else None,
    )


def message_times(tx: Tx, source: str, notice_class: NoticeClass, after: datetime, now: datetime) -> list[datetime]:
    """When each message with this source's notices of a class was sent, newest first."""
    which = {"source": source, "notice_class": notice_class, "after": after, "latest": now + SKEW}
    return list(tx.execute(_MESSAGES_OF_SOURCE, which).scalars())


def share_of(tx: Tx, notice: Notice, now: datetime) -> int:
    """How many messages of its class its source had in the last hour."""
    return len(message_times(tx, notice.source, notice.notice_class, now - CAP_WINDOW, now))


def _last_hour(now: datetime, **others: object) -> dict[str, object]:
    return {"after": now - CAP_WINDOW, "latest": now + SKEW} | others


def _first_urgent(tx: Tx, subjects: Sequence[Notice], now: datetime) -> dict[str, int]:
    sources = {notice.source for notice in subjects if notice.notice_class is NoticeClass.URGENT}
    found = {source: tx.execute(_FIRST_URGENT, _last_hour(now, source=source)).scalar() for source in sources}
    return {source: seq for source, seq in found.items() if seq}


def _urgent_passes(tx: Tx, now: datetime, scope: FactsScope) -> int:
    rows = tx.execute(_PASSES, _last_hour(now, notice_class=NoticeClass.URGENT)).all()
    ahead = sum(not (row.message_id or row.gathered) for row in rows) if scope is FactsScope.ARRIVAL else 0
    return ahead + len({row.message_id for row in rows if row.message_id})


def _unanswered(tx: Tx, now: datetime, ignored: Collection[int]) -> list[CountedCard]:
    rows = tx.execute(_UNANSWERED, _last_hour(now, notice_class=NoticeClass.DECISION))
    return [
        CountedCard(row.seq, row.source, row.session, row.sent_at or now, row.passed_cap, row.is_open)
        for row in rows
        if row.seq not in ignored
    ]


def _counted(tx: Tx, notice_class: NoticeClass, most: int, now: datetime, scope: FactsScope) -> list[datetime]:
    """When each message that counts toward a class's cap was sent, newest first."""
    of_class = {"notice_class": notice_class}
    under_way = tx.execute(_OPEN, of_class).scalar_one()
    if scope is FactsScope.ARRIVAL:
        under_way += tx.execute(_AHEAD, of_class).scalar_one()
    closed = tx.execute(
        _CLOSED if scope is FactsScope.PREVIEW else _SENT, _last_hour(now, cap=most, **of_class)
    ).scalars()
    return sorted([*[now] * under_way, *closed], reverse=True)


def _awaited(tx: Tx, sessions: set[tuple[str, str]], now: datetime, scope: FactsScope) -> set[tuple[str, str]]:
    """Those of these sessions that have had no normal notice sent since the owner last replied to them."""
    rows = tx.execute(_REPLIES).all() if sessions else ()
    replied = {(row.source, row.session): row.at for row in reversed(rows) if now - AWAITED_FOR < row.at <= now}
    return {
        each
        for each in sessions & replied.keys()
        if not _carried(tx, [each], now - replied[each] + timedelta.resolution, now, scope)
    }


def _carried(
    tx: Tx, sessions: Iterable[tuple[str, str]], window: timedelta, now: datetime, scope: FactsScope
) -> dict[tuple[str, str], datetime]:
    """When each of these sessions last had a normal notice sent, within the merge window."""
    carried = {}
    for source, session in sessions if window else ():
        which = {"source": source, "session": session, "notice_class": NoticeClass.NORMAL}
        if scope is FactsScope.ARRIVAL and tx.execute(_ABOUT_TO_BE_CARRIED, which).first():
            carried[source, session] = now
        elif last := tx.execute(_CARRIED, which | {"after": now - window, "latest": now + SKEW}).scalar():
            carried[source, session] = last
    return carried
