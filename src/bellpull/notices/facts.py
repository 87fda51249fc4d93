"""Collects from the database what routing needs to know about some notices, and no more."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from enum import Enum, auto

from sqlalchemy import Integer, bindparam, exists, func, select

from bellpull.base.clock import SKEW
from bellpull.core.database import Tx
from bellpull.core.jumps import recent_jump
from bellpull.core.zone import owner_zone
from bellpull.notices.model import Notice, NoticeClass, Reason
from bellpull.notices.pacing import Pacing, Season
from bellpull.notices.routing import CAP_WINDOW, Facts
from bellpull.notices.rules import OwnerRule
from bellpull.notices.tables import IS_QUEUED, messages, notices, rules


class Purpose(Enum):
    # Notices that are ahead in the queue count as gone already, so that a burst gets true receipts.
    ARRIVAL = auto()
    SENDING = auto()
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

_RULES = select(*(rules.c[name] for name in OwnerRule._fields)).where(rules.c.in_force)


def facts_for(tx: Tx, subjects: Sequence[Notice], now: datetime, purpose: Purpose = Purpose.SENDING) -> Facts:
    pacing = Pacing.load(tx)
    classes = {notice.notice_class for notice in subjects}
    if NoticeClass.URGENT in classes:
        classes.add(NoticeClass.NORMAL)  # Which is what it becomes past its own cap.
    sessions = {(notice.source, notice.session) for notice in subjects if notice.session}
    ruled = any(notice.shape.ruled for notice in subjects)
    return Facts(
        now=now,
        zone=owner_zone(tx),
        pacing=pacing,
        in_season=Season.load(tx).since is not None,
        rules=[OwnerRule._make(row) for row in tx.execute(_RULES)] if ruled else (),
        counted={each: _counted(tx, each, cap, now, purpose) for each in classes if (cap := pacing.cap(each))},
        carried=_carried(tx, sessions, timedelta(minutes=pacing.merge_minutes), now, purpose),
        jump=recent_jump(tx, now) if any(notice.expires_at for notice in subjects) else None,
    )


def _counted(tx: Tx, notice_class: NoticeClass, cap: int, now: datetime, purpose: Purpose) -> list[datetime]:
    of_class = {"notice_class": notice_class}
    under_way = tx.execute(_OPEN, of_class).scalar_one()
    if purpose is Purpose.ARRIVAL:
        under_way += tx.execute(_AHEAD, of_class).scalar_one()
    window = {"after": now - CAP_WINDOW, "latest": now + SKEW, "cap": cap}
    closed = tx.execute(_CLOSED if purpose is Purpose.PREVIEW else _SENT, of_class | window).scalars()
    return sorted([*[now] * under_way, *closed], reverse=True)


def _carried(
    tx: Tx, sessions: Iterable[tuple[str, str]], window: timedelta, now: datetime, purpose: Purpose
) -> dict[tuple[str, str], datetime]:
    carried = {}
    for source, session in sessions if window else ():
        which = {"source": source, "session": session, "notice_class": NoticeClass.NORMAL}
        if purpose is Purpose.ARRIVAL and tx.execute(_ABOUT_TO_BE_CARRIED, which).first():
            carried[source, session] = now
        elif last := tx.execute(_CARRIED, which | {"after": now - window, "latest": now + SKEW}).scalar():
            carried[source, session] = last
    return carried
