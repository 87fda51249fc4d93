"""The bot's own messages: queueing replies and edits, and tracing a message in a chat to what it is about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Row, delete, insert, select

from bellpull.bot.bots import Bot
from bellpull.bot.tables import outgoing, prompts
from bellpull.channels.telegram.entities import TelegramPart, split_for_telegram
from bellpull.core.db.database import Tx
from bellpull.core.interfaces.bot_channel import receipts_begin
from bellpull.core.interfaces.channel import Message
from bellpull.core.zone import owner_zone
from bellpull.notices import ledger, outbox
from bellpull.notices.deliveries import AMENDMENTS
from bellpull.notices.digests import NoticeBatch, as_message
from bellpull.notices.models import NoticeClass, NoticeStatus
from bellpull.notices.routing import Route
from bellpull.notices.tables import NOTICES, deliveries, messages, notices


@dataclass(frozen=True)
class Post:
    """One part of a message, with all that a tap on it or a reply to it can mean."""

    part: TelegramPart
    # The decision or reminder that it offers to act on.
    subject: str | None = None
    # The ids of the notices that its message carried.
    notices: tuple[str, ...] = ()
    # When it asked the owner to confirm an approval, and the note that came with that approval.
    asked_at: datetime | None = None
    note: str | None = None


@dataclass(frozen=True)
class Reply:
    chat: int
    post: Post
    topic: int | None = None


@dataclass(frozen=True)
class Edit:
    receipt: str
    part: TelegramPart
    line: str


Errand = Reply | Edit
ERRAND: TypeAdapter[Errand] = TypeAdapter(Errand)
_POST = TypeAdapter(Post)


def ringing_once(parts: Sequence[TelegramPart]) -> list[TelegramPart]:
    """The parts of one long text, all but the first of them silent."""
    return [*parts[:1], *(replace(part, silent=True) for part in parts[1:])]


def enqueue(tx: Tx, bot: Bot, errands: Sequence[Errand], now: datetime) -> None:
    for errand in errands:
        content = ERRAND.dump_python(errand, mode="json")
        tx.execute(insert(outgoing), {"bot": bot.id, "created_at": now, "content": content, "uncertain": False})
        tx.hint(AMENDMENTS)


def forget_chat(tx: Tx, bot: Bot, chat: int) -> None:
    """Send and edit nothing more in a chat that is no longer the owner's."""
    there = receipts_begin(chat)
    tx.execute(delete(deliveries).where(deliveries.c.channel.in_(bot.names), deliveries.c.receipt.startswith(there)))
    tx.execute(delete(prompts).where(prompts.c.bot == bot.id, prompts.c.receipt.startswith(there)))
    for row in tx.execute(select(outgoing).where(outgoing.c.bot == bot.id)).all():
        errand = ERRAND.validate_python(row.content)
        if errand.chat == chat if isinstance(errand, Reply) else errand.receipt.startswith(there):
            tx.execute(delete(outgoing).where(outgoing.c.seq == row.seq))


def trace(tx: Tx, bot: Bot, receipt: str) -> Post | None:
    ours = deliveries.c.channel.in_(bot.names), deliveries.c.receipt == receipt
    if delivery := tx.execute(select(deliveries).where(*ours)).first():
        return delivered(tx, delivery)
    content = tx.execute(
        select(prompts.c.content).where(prompts.c.bot == bot.id, prompts.c.receipt == receipt)
    ).scalar()
    return prompted(content) if content else None


def prompted(content: Any) -> Post:
    return _POST.validate_python(content["post"])


def delivered(tx: Tx, delivery: Row[Any]) -> Post | None:
    """A part that the outbox sent, rendered again. None once its notices are no longer kept."""
    row = tx.execute(select(messages).where(messages.c.id == delivery.message_id)).first()
    members = ledger.load(tx, NOTICES.where(notices.c.message_id == delivery.message_id))
    if row is None or not members:
        return None
    parts = _posts(as_message(row.id, row.title, row.text, members, row.notice_class, silent=False))
    # Only the last part has a subject, however many parts there were when it was sent.
    return parts[-1 if delivery.subject else min(delivery.part, len(parts) - 1)]


def card_of(tx: Tx, subject: str, now: datetime) -> list[Post]:
    """A decision's card as the outbox would send it, whether or not it has."""
    about = notices.c.subject == subject, notices.c.notice_class == NoticeClass.DECISION, notices.c.buttons.is_not(None)
    cards = ledger.load(tx, NOTICES.where(*about).order_by(notices.c.seq.desc()).limit(1))
    routed = [(card, Route(NoticeStatus.QUEUED, None, None, card.notice_class)) for card in cards]
    return _posts(NoticeBatch(routed).compose(now, owner_zone(tx))) if cards else []


def in_flight(tx: Tx, bot: Bot) -> bool:
    """Whether a message may stand in a chat without having been recorded yet."""
    sending = any(row.holder and row.channel in bot.names for row in outbox.open_messages(tx))
    replying = select(outgoing.c.seq).where(outgoing.c.bot == bot.id, outgoing.c.uncertain).limit(1)
    return sending or tx.execute(replying).first() is not None


def _posts(message: Message) -> list[Post]:
    subject = message.buttons[0].subject if message.buttons else None
    return [Post(part, subject, tuple(each.id for each in message.notices)) for part in split_for_telegram(message)]
