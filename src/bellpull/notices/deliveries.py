"""Records which chat message carried which notices, so that it can be replied to and edited."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from sqlalchemy import delete, insert, select, update

from bellpull.core.db.database import Tx
from bellpull.core.interfaces.channel import Message
from bellpull.notices.tables import amendments, deliveries, notices

# The hint that a sent message needs editing.
AMENDMENTS = "amendments"
# Stands for a part's number where a file was sent ahead of the text.
FILE_PART = -1


def remember(tx: Tx, channel: str, receipt: str, message: Message, part: int, now: datetime, *, last: bool) -> None:
    subject = _subject(tx, message) if last else None
    # It may have been settled while it was in flight.
    settled = subject and tx.execute(select(amendments.c.at).where(amendments.c.subject == subject)).first()
    # A platform's ids start again when the owner changes to another bot.
    tx.execute(delete(deliveries).where(deliveries.c.channel == channel, deliveries.c.receipt == receipt))
    row = {"channel": channel, "receipt": receipt, "message_id": message.id, "part": part, "subject": subject}
    tx.execute(insert(deliveries), row | {"amend_at": now if settled else None})
    if settled:
        tx.hint(AMENDMENTS)


def _subject(tx: Tx, message: Message) -> str | None:
    """What its buttons act on. A "needs you" has none, but is amended like a card."""
    if message.buttons:
        return message.buttons[0].subject
    if message.notices and message.notices[0].kind == "needs_you":
        return tx.execute(select(notices.c.subject).where(notices.c.message_id == message.id).limit(1)).scalar()
    return None


def forget(tx: Tx, message_id: str) -> None:
    tx.execute(delete(deliveries).where(deliveries.c.message_id == message_id))


def amend_sent(tx: Tx, subject: str, message_ids: Iterable[str], text: str, now: datetime) -> None:
    """Like `amend`, for only these of the messages about `subject`. Each is from now on a subject of its own."""
    for message_id in message_ids:
        this = deliveries.c.message_id == message_id, deliveries.c.subject == subject
        if tx.execute(update(deliveries).where(*this).values(subject=message_id)).rowcount:
            amend(tx, message_id, text, now)


def is_amended(tx: Tx, channels: Sequence[str], receipt: str) -> bool:
    """Whether `amend_sent` has been called for the message with this receipt."""
    this = deliveries.c.channel.in_(channels), deliveries.c.receipt == receipt
    return bool(tx.execute(select(deliveries.c.subject == deliveries.c.message_id).where(*this)).scalar())


def amend(tx: Tx, subject: str, text: str, now: datetime) -> None:
    """Have every sent card about `subject` edited to show this line and no buttons, where its channel can edit."""
    tx.execute(delete(amendments).where(amendments.c.subject == subject))
    tx.execute(insert(amendments), {"subject": subject, "text": text, "at": now})
    tx.execute(update(deliveries).where(deliveries.c.subject == subject).values(amend_at=now))
    tx.hint(AMENDMENTS)
