"""Reads the owner's stored replies to notices."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta, tzinfo
from typing import Any

from sqlalchemy import Row, select

from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.notices.models import notice_id
from bellpull.notices.schemas import ReplyView
from bellpull.notices.tables import replies

# The hint that a reply was stored.
REPLIES = "replies"
PREFIX = "reply"
PICK_UP_WITHIN = timedelta(minutes=2)


def reply_id(seq: int) -> str:
    return f"{PREFIX}{seq}"


def view(row: Row[Any], zone: tzinfo) -> ReplyView:
    return ReplyView(
        id=reply_id(row.seq),
        notice=notice_id(row.notice_seq),
        session=row.session,
        text=row.text,
        at=row.at.astimezone(zone),
        picked_up_at=row.picked_up_at and row.picked_up_at.astimezone(zone),
    )


def to_notices(tx: Tx, seqs: Collection[int], zone: tzinfo) -> defaultdict[int, list[ReplyView]]:
    """The replies to each of these notices, oldest first."""
    found = defaultdict(list)
    for row in tx.execute(select(replies).where(replies.c.notice_seq.in_(seqs)).order_by(replies.c.seq)):
        found[row.notice_seq].append(view(row, zone))
    return found


def delete_old(tx: Tx, before: datetime, batch: int) -> int:
    return delete_batch(tx, replies.c.seq, batch, replies.c.at < before)
