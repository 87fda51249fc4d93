"""Finds the earlier notice that a new one repeats."""

import hashlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Row, bindparam, select

from bellpull.core.clock import SKEW
from bellpull.core.db.database import Tx
from bellpull.core.operations.attaching import File
from bellpull.notices import attachments
from bellpull.notices.models import NoticeClass, NoticeDraft, notice_id
from bellpull.notices.tables import IS_SENT_OR_WILL_BE, STARTS_TOPIC, notices

RETRY_WINDOW = timedelta(seconds=60)
URGENT_REPEAT_WINDOW = timedelta(hours=1)
# With the fingerprint, the priority, the expiry and the files, these are all that a caller can give.
_FIELDS = ("session", "title", "kind", "task", "topic", "key")

_TOPICS_SINCE = select(notices.c.source, notices.c.topic).where(notices.c.seq > bindparam("seq"))
_SAME_TEXT = select(*notices.c["seq", "created_at", "expires_at"]).where(
    notices.c.fingerprint == bindparam("fingerprint"),
    notices.c.created_at > bindparam("after"),
    notices.c.created_at <= bindparam("latest"),
    notices.c.asked_class == bindparam("asked_class"),
)
_RETRIED = _SAME_TEXT.where(*(notices.c[name].is_not_distinct_from(bindparam(name)) for name in _FIELDS)).order_by(
    notices.c.created_at.desc(), notices.c.seq.desc()
)
_URGENT_REPEAT = _SAME_TEXT.where(IS_SENT_OR_WILL_BE).limit(1)


def fingerprint(draft: NoticeDraft) -> str:
    return hashlib.sha256(f"{draft.shape}\0{draft.source}\0{draft.text}".encode()).hexdigest()[:32]


def find_original(tx: Tx, draft: NoticeDraft, files: Sequence[File], now: datetime) -> int | None:
    """The number of the notice of which this draft is only a retry."""
    same = _same_text(draft, now, RETRY_WINDOW) | {name: getattr(draft, name) for name in _FIELDS}
    alike = (row.seq for row in tx.execute(_RETRIED, same).all() if _same_expiry(row, draft, now))
    seq = next((seq for seq in alike if attachments.are_stored(tx, notice_id(seq), files)), None)
    # "Failed", "passed" and "failed" again on one topic is new each time, however quickly it comes.
    if seq and draft.topic and (draft.source, draft.topic) in tx.execute(_TOPICS_SINCE, {"seq": seq}).all():
        return None
    return seq


def newest_on_topic(tx: Tx, source: str, topic: str) -> Row[Any] | None:
    """Its `seq`, `key` and `created_at`."""
    same = notices.c.source == source, notices.c.topic == topic, STARTS_TOPIC
    query = select(*notices.c["seq", "key", "created_at"]).where(*same).order_by(notices.c.seq.desc())
    return tx.execute(query.limit(1)).first()


def is_repeated_urgent(tx: Tx, draft: NoticeDraft, now: datetime) -> bool:
    """Whether it is urgent, and its source has called the same text urgent within the hour."""
    urgent = draft.notice_class is NoticeClass.URGENT
    return urgent and tx.execute(_URGENT_REPEAT, _same_text(draft, now, URGENT_REPEAT_WINDOW)).first() is not None


def _same_text(draft: NoticeDraft, now: datetime, window: timedelta) -> dict[str, Any]:
    times = {"after": now - window, "latest": now + SKEW}
    return times | {"fingerprint": fingerprint(draft), "asked_class": draft.notice_class}


def _same_expiry(earlier: Row[Any], draft: NoticeDraft, now: datetime) -> bool:
    """An expiry given as a duration moves with each retry."""
    if earlier.expires_at is None or draft.expires_at is None:
        return earlier.expires_at is draft.expires_at
    moved = draft.expires_at - earlier.expires_at
    return not moved or abs(moved - (now - earlier.created_at)) < timedelta(seconds=1)
