"""The loop that tells the owner when nobody has picked a reply up."""

from datetime import datetime
from typing import Any

from sqlalchemy import Row, func, select, update

from bellpull.agent.turns import queue
from bellpull.agent.turns.models import TurnState
from bellpull.core.callers import BELLPULL
from bellpull.core.db.database import Tx
from bellpull.core.loops import DueLoop
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft, notice_id
from bellpull.notices.replies import REPLIES, reply_id
from bellpull.notices.tables import replies

_NEXT_DUE = select(func.min(replies.c.check_at)).where(replies.c.check_at.is_not(None))


class ReplyWatch(DueLoop):
    name = "replies"
    follows = REPLIES
    next_due = _NEXT_DUE

    def run_due(self, now: datetime) -> None:
        with self._database.write() as tx:
            for row in tx.execute(select(replies).where(replies.c.check_at <= now).order_by(replies.c.seq)).all():
                _check(tx, row, now)


def _check(tx: Tx, row: Row[Any], now: datetime) -> None:
    turn = queue.get(tx, row.turn_seq) if row.turn_seq else None
    this = update(replies).where(replies.c.seq == row.seq).values(check_at=None)
    if turn and turn.state is not TurnState.QUEUED:
        tx.execute(this.values(picked_up_at=turn.asked_at))  # A turn that fails says so itself.
        return
    tx.execute(this)
    who, later = ("Your agent", "its turn comes") if turn else (f"`{row.source}`", "it asks")
    note = NoticeDraft(
        source=BELLPULL,
        notice_class=NoticeClass.ANSWER,
        kind="answer",
        passes_quiet=True,  # The owner may have replied hours ago, while bellpull was down.
        subject=reply_id(row.seq),
        text=f"{who} has not picked up your reply to {notice_id(row.notice_seq)}. The reply is kept until {later}.",
    )
    ledger.accept(tx, note, now)
