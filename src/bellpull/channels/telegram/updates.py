"""Translates Telegram's updates into `Incoming` events."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from bellpull.core.interfaces.interactive_channel import Incoming, receipt_prefix

ALLOWED_UPDATES = ["message", "callback_query"]
# With any of these, `from` did not write the message, or its chat is another that merely has the same id.
_FORWARDED = {
    "forward_origin",
    "forward_date",
    "is_automatic_forward",
    "via_bot",
    "sender_chat",
    "business_connection_id",
    "guest_query_id",
}
# What a person can send besides text. A message with none of these is Telegram's own, such as "pinned a message".
_ATTACHMENTS = (
    *("animation", "audio", "checklist", "contact", "dice", "document", "game", "live_photo", "location"),
    *("paid_media", "photo", "poll", "rich_message", "sticker", "story", "video", "video_note", "voice"),
)
_ADDRESSED_COMMAND = re.compile(r"(/\w+)@(\w+)(?=\s|$)")
_MENTION = re.compile(r"(?<!\w)@(\w+bot)\b", re.IGNORECASE)
# Telegram keeps an update for a day, so a greater age means that a clock is wrong.
_OLDEST = timedelta(hours=25)


def receipt_of(chat: int, message: int) -> str:
    return f"{receipt_prefix(str(chat))}{message}"


class _User(BaseModel):
    id: int
    is_bot: bool = False
    first_name: str = ""


class _Chat(BaseModel):
    id: int
    type: str


class _Message(BaseModel, extra="allow"):
    message_id: int
    chat: _Chat
    sender: _User | None = Field(default=None, alias="from")
    date: AwareDatetime | None = None
    text: str = ""
    caption: str = ""
    reply_to_message: "_Message | None" = None
    message_thread_id: int | None = None
    is_topic_message: bool = False
    media_group_id: str | None = None

    @property
    def words(self) -> str:
        return (self.text or self.caption).strip()

    @property
    def attachments(self) -> tuple[str, ...]:
        """A message has one. Telegram repeats some kinds under a second name, such as an animation as a document."""
        return tuple(name for name in _ATTACHMENTS if name in (self.model_extra or ()))[:1]

    @property
    def topic(self) -> str | None:
        """A reply outside any topic has a thread too, but Telegram refuses a message that names that one."""
        return str(self.message_thread_id) if self.is_topic_message and self.message_thread_id else None

    @property
    def is_service(self) -> bool:
        return not self.attachments and self.model_fields_set.isdisjoint(("text", "caption"))

    @property
    def replied_to(self) -> "_Message | None":
        """In a topic, a message that replies to nothing comes as a reply to the topic's creation."""
        target = self.reply_to_message
        return None if target is None or "forum_topic_created" in (target.model_extra or ()) else target

    @property
    def forwarded(self) -> bool:
        return not _FORWARDED.isdisjoint(self.model_extra or ())

    def receipt_if_from(self, bot: str) -> str | None:
        # A message that the bot can no longer read comes as a stub with no sender.
        ours = not self.forwarded and (self.sender is None or str(self.sender.id) == bot)
        return receipt_of(self.chat.id, self.message_id) if ours else None


class _Tap(BaseModel):
    id: str
    sender: _User = Field(alias="from")
    message: _Message | None = None
    data: str = ""


class _Update(BaseModel):
    message: _Message | None = None
    callback_query: _Tap | None = None


def is_service(raw: dict[str, Any]) -> bool:
    """Whether an update is Telegram's own news of a chat, such as that someone joined it."""
    try:
        message = _Update.model_validate(raw).message
    except ValidationError:
        return False
    return message.is_service if message else "my_chat_member" in raw


def read_update(raw: dict[str, Any], bot: str, is_own_name: Callable[[str], bool], now: datetime) -> Incoming | None:
    """None for an edit, a service message, a group's command to another bot, or an update that cannot be read."""
    try:
        update = _Update.model_validate(raw)
    except ValidationError:
        return None
    if tap := update.callback_query:
        message, target, sender, text, own_id = tap.message, tap.message, tap.sender, "", tap.id
    elif (message := update.message) and message.sender and not message.is_service:
        target, sender, text, own_id = message.replied_to, message.sender, message.words, str(message.message_id)
    else:
        return None
    private = message is not None and (message.chat.type, message.chat.id) == ("private", sender.id)
    if command := _ADDRESSED_COMMAND.match(text):
        if not (private or is_own_name(command[2])):
            return None
        text = command[1] + text[command.end() :]
    sent_at = message.date if message and not tap else None
    return Incoming(
        # Telegram may begin numbering its updates again, so that number alone is not unique.
        id=f"{raw['update_id']} {own_id}",
        chat=str(message.chat.id if message else sender.id),
        user=str(sender.id),
        user_name=sender.first_name,
        private=private,
        forwarded=message is None or message.forwarded or sender.is_bot,
        sent_at=sent_at if sent_at and now - sent_at < _OLDEST else None,
        text=text,
        button=tap.data if tap else None,
        reply_to=target.receipt_if_from(bot) if target else None,
        quote=(target and target.words) or None,
        quote_forwarded=bool(target and target.forwarded),
        mentions_bot=not private and any(map(is_own_name, _MENTION.findall(text))),
        topic=message.topic if message else None,
        attachments=message.attachments if message else (),
        album=f"album {message.media_group_id}" if message and message.media_group_id else None,
    )
