"""Withdraws a decision's card, and frees its place in the cap, when the decision is no longer open."""

from datetime import datetime

from sqlalchemy import bindparam, update

from bellpull.core.db.database import Tx
from bellpull.notices import ledger
from bellpull.notices.models import CARD, HOLDS, Notice, NoticeClass, NoticeDraft, NoticeShape
from bellpull.notices.tables import IS_CARD, IS_HELD_BY_CARD_CAP, notices

_SETTLE = update(notices).where(notices.c.subject == bindparam("about"), IS_CARD, notices.c.settled_at.is_(None))
_END_HOLDS = update(notices).where(IS_HELD_BY_CARD_CAP, notices.c.until > bindparam("now"))


def close_card(
    tx: Tx, subject: str, now: datetime, sentence: str | None, *, answered: bool, expired: str | None = None
) -> None:
    """Withdraw a decision's card if it is unsent, and free its place if the owner `answered`.

    `expired` is the summary of a decision that has expired. Unless its card has been sent, the next digest names it.
    """
    unsent = ledger.unsent_about(tx, subject)
    ledger.withdraw(tx, subject, now, sentence)
    tx.execute(_SETTLE, {"about": subject, "settled_at": now, "answered": answered})
    # The loop that ends holds then routes them once, however many cards this transaction closes.
    if tx.execute(_END_HOLDS, {"now": now, "until": now, "due_at": now}).rowcount:
        tx.hint(HOLDS)
    # A card in flight is named too: its attempt may yet fail, or may have ended with a crash.
    if expired is not None:
        for card in unsent:
            ledger.accept(tx, _missed(card, expired), now)


def _missed(card: Notice, summary: str) -> NoticeDraft:
    return NoticeDraft(
        source=card.source,
        session=card.session,
        notice_class=NoticeClass.LOW,
        shape=NoticeShape.LINE,
        kind=CARD,
        subject=card.subject,
        text=f"Expired before it reached you ({card.subject}): {summary}",
    )
