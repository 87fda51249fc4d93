"""The bot's own messages: composing them, queueing replies and edits, and finding what a sent one is about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Annotated, Any

from pydantic import PlainValidator, TypeAdapter
from pydantic_core import to_jsonable_python
from sqlalchemy import Row, delete, insert, select

from bellpull.bot.bots import Bot, ChatId
from bellpull.bot.tables import outgoing, prompts
from bellpull.core.db.database import Tx
from bellpull.core.interfaces.attachment import FileSupport
from bellpull.core.interfaces.channel import Button, Message
from bellpull.core.interfaces.interactive_channel import ChatPart, receipt_prefix
from bellpull.core.text.display import printable
from bellpull.core.text.markdown import CODE, PLAIN, render_styled
from bellpull.core.text.masking import mask
from bellpull.core.zone import owner_zone
from bellpull.notices import attachments, ledger, outbox
from bellpull.notices.deliveries import AMENDMENTS
from bellpull.notices.digests import NoticeBatch, stored_message
from bellpull.notices.models import NoticeClass, NoticeStatus
from bellpull.notices.routing import Route
from bellpull.notices.tables import NOTICES, deliveries, messages, notices

_adapter = cache(TypeAdapter)
# Read back as the channel's own subclass, which `load` passes as the context.
_StoredPart = Annotated[ChatPart, PlainValidator(lambda stored, info: _adapter(info.context).validate_python(stored))]


@dataclass(frozen=True)
class Post:
    """One part of a message, with what a tap on it or a reply to it refers to."""

    part: _StoredPart
    # The decision or reminder that it offers to act on.
    subject: str | None = None
    # The ids of the notices that its message carried.
    notices: tuple[str, ...] = ()
    # When it asked the owner to confirm an approval, and the note that came with that approval.
    asked_at: datetime | None = None
    note: str | None = None
    # If it asked which reminder was meant: each one's text, time and `repeat_until_done`.
    readings: tuple[tuple[str, str, str | None], ...] = ()


@dataclass(frozen=True)
class Reply:
    chat: ChatId
    post: Post
    topic: ChatId | None = None


@dataclass(frozen=True)
class Edit:
    """Replaces the buttons of a sent part with a last `line`."""

    receipt: str
    part: _StoredPart
    line: str


Outgoing = Reply | Edit


class Quoted(str):
    """Someone else's words. They are shown as code, so that no command or link in them can be tapped."""


def compose(bot: Bot, lines: Sequence[str], buttons: tuple[Button, ...] = (), *, markdown: str = "") -> list[Post]:
    """Lines of plain text, below any `markdown`. Secrets are masked, and only the first part rings.

    The two are rendered apart, so that no markup can hide or restyle the lines.
    """
    body = render_styled(mask(markdown))
    separator = "\n\n" if body.characters else ""
    for block in lines:
        mark, style = ("│ ", PLAIN | {CODE}) if isinstance(block, Quoted) else ("", PLAIN)
        for line in mask(printable(block)).splitlines() or [""]:
            body.add(separator + mark)
            body.add(line, style)
            separator = "\n"
    first, *rest = bot.channel.split_text(body, buttons)
    return [Post(first), *(Post(replace(part, silent=True)) for part in rest)]


def enqueue(tx: Tx, bot: Bot, items: Sequence[Outgoing], now: datetime) -> None:
    for item in items:
        content = to_jsonable_python(item)
        tx.execute(insert(outgoing), {"bot": bot.id, "created_at": now, "content": content, "uncertain": False})
        tx.hint(AMENDMENTS)


def load(bot: Bot, content: Any) -> Outgoing:
    """Read the `content` of a row of `outgoing`."""
    item: Outgoing = _adapter(Outgoing).validate_python(content, context=bot.channel.part_type)
    return item


def load_prompt(bot: Bot, content: Any) -> Post:
    """Read the `content` of a row of `prompts`."""
    post: Post = _adapter(Post).validate_python(content["post"], context=bot.channel.part_type)
    return post


def forget_chat(tx: Tx, bot: Bot, chat: str) -> None:
    """Send and edit nothing more in a chat that is no longer the owner's."""
    prefix = receipt_prefix(chat)
    for table, ours in ((deliveries, deliveries.c.channel.in_(bot.names)), (prompts, prompts.c.bot == bot.id)):
        tx.execute(delete(table).where(ours, table.c.receipt.startswith(prefix, autoescape=True)))
    for row in tx.execute(select(outgoing).where(outgoing.c.bot == bot.id)).all():
        item = load(bot, row.content)
        if item.chat == chat if isinstance(item, Reply) else item.receipt.startswith(prefix):
            tx.execute(delete(outgoing).where(outgoing.c.seq == row.seq))


def find(tx: Tx, bot: Bot, receipt: str) -> Post | None:
    """The sent message with this receipt, if it is about anything."""
    ours = deliveries.c.channel.in_(bot.names), deliveries.c.receipt == receipt
    if delivery := tx.execute(select(deliveries).where(*ours)).first():
        return render_delivery(tx, bot, delivery)
    prompt = tx.execute(select(prompts).where(prompts.c.bot == bot.id, prompts.c.receipt == receipt)).first()
    return load_prompt(bot, prompt.content) if prompt else None


def render_delivery(tx: Tx, bot: Bot, delivery: Row[Any]) -> Post | None:
    """A part that the outbox sent, rendered again. None once its notices are no longer kept."""
    row = tx.execute(select(messages).where(messages.c.id == delivery.message_id)).first()
    members = ledger.load(tx, NOTICES.where(notices.c.message_id == delivery.message_id))
    if row is None or not members:
        return None
    message = stored_message(row, members, silent=False)
    parts = _posts(bot, attachments.plan(tx, members, delivery.channel, bot.channel.files).added_to(message))
    # Only the last part has a subject, however many parts there were when it was sent.
    return parts[-1 if delivery.subject else min(delivery.part, len(parts) - 1)]


def render_card(tx: Tx, bot: Bot, subject: str, now: datetime) -> list[Post]:
    """A decision's card as the outbox would send it, whether or not it has."""
    about = notices.c.subject == subject, notices.c.notice_class == NoticeClass.DECISION, notices.c.buttons.is_not(None)
    cards = ledger.load(tx, NOTICES.where(*about).order_by(notices.c.seq.desc()).limit(1))
    routed = [(card, Route(NoticeStatus.QUEUED, None, None, card.notice_class)) for card in cards]
    if not cards:
        return []
    # A reply of the bot's has no files.
    files = attachments.plan(tx, cards, bot.name, FileSupport(diff_characters=bot.channel.files.diff_characters))
    return _posts(bot, files.added_to(NoticeBatch(routed).compose(now, owner_zone(tx))))


def in_flight(tx: Tx, bot: Bot) -> set[str]:
    """The messages and replies that may be in a chat already, though their receipts are not recorded yet."""
    sending = {row.id for row in outbox.open_messages(tx) if (row.holder or row.uncertain) and row.channel in bot.names}
    replying = select(outgoing.c.seq).where(outgoing.c.bot == bot.id, outgoing.c.uncertain)
    return sending | {f"reply {seq}" for seq in tx.execute(replying).scalars()}


def _posts(bot: Bot, message: Message) -> list[Post]:
    subject = message.buttons[0].subject if message.buttons else None
    return [Post(part, subject, tuple(each.id for each in message.notices)) for part in bot.channel.parts(message)]
