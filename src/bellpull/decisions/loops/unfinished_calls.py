"""The loop that tells the owner of an approved call whose end nobody reported, as when its gate was killed."""

from datetime import datetime, timedelta

from bellpull.core.callers import BELLPULL
from bellpull.core.db.database import Database, Tx
from bellpull.core.loops import Loop
from bellpull.decisions import store
from bellpull.decisions.models import DECISIONS, Decision
from bellpull.decisions.tables import DECISION_ROWS, decisions
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft

FINISH_WITHIN = timedelta(minutes=10)

# No other decision that has ended is ever due.
_UNFINISHED = DECISION_ROWS.where(decisions.c.due_at.is_not(None), decisions.c.ended_at.is_not(None))
_NEXT = _UNFINISHED.order_by(decisions.c.due_at).limit(1)


def report_doubt(tx: Tx, card: Decision, why: str, now: datetime) -> None:
    store.change(tx, card, due_at=None)
    store.add_history(tx, card, now, f"The call may or may not have been done: {why}.")
    draft = NoticeDraft(
        source=BELLPULL,
        notice_class=NoticeClass.NORMAL,
        kind="failed",
        subject=card.id,
        passes_season=True,
        text=f"The call that you approved ({card.id}) may or may not have been done: {why}. It is not tried again.",
    )
    ledger.accept(tx, draft, now)


class UnfinishedCalls(Loop):
    name = "unfinished calls"
    follows = DECISIONS

    def __init__(self, database: Database) -> None:
        self._database = database

    def step(self, now: datetime) -> datetime | None:
        with self._database.read() as tx:
            card = store.first(tx, _NEXT)
        if card is None or card.due_at is None or card.due_at > now:
            return card.due_at if card else None
        with self._database.write() as tx:
            if card := store.first(tx, _NEXT.where(decisions.c.due_at <= now)):
                report_doubt(tx, card, "its gate has reported no result, and may have been stopped", now)
        return now
