"""Which notices the owner has not dealt with. Marks them as read, and takes that back."""

from datetime import datetime

from sqlalchemy import ColumnElement, and_, delete, exists, func, insert, select, text, update

from bellpull.core.db.cleanup import delete_batch
from bellpull.core.db.database import Tx
from bellpull.notices import ledger
from bellpull.notices.models import NoticeStatus, Reason
from bellpull.notices.tables import IS_UNMARKED, IS_UNSENT, NOTICES, Stage, acknowledgements, messages, notices

_ALL_READ_UP_TO = select(func.coalesce(func.max(acknowledgements.c.up_to), 0)).where(
    acknowledgements.c.up_to.is_not(None)
)
IS_UNREAD = and_(IS_UNMARKED, notices.c.seq > _ALL_READ_UP_TO.scalar_subquery())
_LINED_UP = exists().where(messages.c.id == notices.c.message_id, messages.c.stage == Stage.WAITING)
_NOT_BEGUN = notices.c.message_id.is_(None) | _LINED_UP


def begin(tx: Tx, now: datetime) -> int:
    """Store an acknowledgement that covers nothing yet, and return its number."""
    return int(tx.execute(insert(acknowledgements).returning(acknowledgements.c.seq), {"at": now}).scalar_one())


def mark(tx: Tx, acknowledgement: int, *conditions: ColumnElement[bool]) -> int:
    """Mark the matching notices as dealt with, and count them."""
    unmarked = update(notices).where(notices.c.acknowledged_by.is_(None), *conditions)
    return tx.execute(unmarked.values(acknowledged_by=acknowledgement)).rowcount


def mark_about(tx: Tx, subject: str, now: datetime) -> None:
    """Mark the notices about something that has been dealt with in another way."""
    mark(tx, begin(tx, now), notices.c.subject == subject, IS_UNMARKED.is_(True))


def mark_all(tx: Tx, acknowledgement: int, up_to: int) -> int:
    """Like `mark`, for every unread notice up to that number. However many there are, only the unsent are written."""
    covered = IS_UNREAD, notices.c.seq <= up_to
    count = int(tx.execute(select(func.count()).select_from(notices).where(*covered)).scalar_one())
    mark(tx, acknowledgement, IS_UNSENT, and_(*covered).is_(True))
    tx.execute(update(acknowledgements).where(acknowledgements.c.seq == acknowledgement).values(up_to=up_to))
    return count


def withdraw_unsent(tx: Tx, acknowledgement: int, now: datetime) -> int:
    """Withdraw the marked notices that are still waiting, and count them."""
    waiting = ledger.load(tx, NOTICES.where(*_marked_by(acknowledgement), IS_UNSENT, _NOT_BEGUN))
    ledger.mark(tx, waiting, now, NoticeStatus.WITHDRAWN, Reason.ACKNOWLEDGED)
    return len(waiting)


def undo(tx: Tx, acknowledgement: int, now: datetime) -> bool:
    """Take an acknowledgement back, and queue what it withdrew. Returns whether there was one."""
    if not tx.execute(delete(acknowledgements).where(acknowledgements.c.seq == acknowledgement)).rowcount:
        return False
    withdrawn = NOTICES.where(*_marked_by(acknowledgement), notices.c.reason == Reason.ACKNOWLEDGED)
    ledger.mark(tx, ledger.load(tx, withdrawn), now, NoticeStatus.QUEUED, None, "It is unread again.")
    tx.execute(update(notices).where(*_marked_by(acknowledgement)).values(acknowledged_by=None))
    ledger.reroute_all(tx, now)
    return True


def read_at(tx: Tx, seq: int) -> datetime | None:
    """When the owner dealt with a notice, if that is on record."""
    own = select(notices.c.acknowledged_by).where(notices.c.seq == seq).scalar_subquery()
    unmarked = select(notices.c.seq).where(notices.c.seq == seq, IS_UNMARKED).scalar_subquery()
    covering = (acknowledgements.c.seq == own) | (acknowledgements.c.up_to >= unmarked)
    return tx.execute(select(func.min(acknowledgements.c.at)).where(covering)).scalar()


def delete_old(tx: Tx, before: datetime, batch: int) -> int:
    needed = select(func.coalesce(func.min(notices.c.seq), 0)).scalar_subquery()
    covers_nothing = acknowledgements.c.up_to.is_(None) | (acknowledgements.c.up_to < needed)
    return delete_batch(tx, acknowledgements.c.seq, batch, acknowledgements.c.at < before, covers_nothing)


def _marked_by(acknowledgement: int) -> tuple[ColumnElement[bool], ...]:
    # The first is the condition of the index.
    return and_(text("acknowledged_by > 0")), notices.c.acknowledged_by == acknowledgement
