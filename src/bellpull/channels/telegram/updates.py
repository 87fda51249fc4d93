"""An update as bellpull reads it, and who it is from."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from bellpull.core.callers import TELEGRAM_OWNER, Caller, Role
from bellpull.core.interfaces.bot_channel import receipt_of
from bellpull.core.text.display import cut

ALLOWED_UPDATES = ["message", "callback_query"]
# With any of these, `from` did not write the message, or its chat is another that merely has the same id.
_SECOND_HAND = {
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
_COMMAND = re.compile(r"/(\w+)(?:@(\w+))?(?:\s+|$)")
ASK = "ask"


class SenderRole(StrEnum):
    """Each value is a source in the audit trail, and is no name that a token can have."""

    OWNER = TELEGRAM_OWNER
    MEMBER = "member@telegram"
    STRANGER = "stranger@telegram"

    @property
    def caller(self) -> Caller:
        return Caller(Role.OWNER if self is SenderRole.OWNER else Role.MEMBER, self.value, "telegram")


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
    date: int = 0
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
    def attachment(self) -> str | None:
        return next((name for name in _ATTACHMENTS if name in (self.model_extra or ())), None)

    @property
    def is_service(self) -> bool:
        return self.attachment is None and self.model_fields_set.isdisjoint(("text", "caption"))

    @property
    def replied_to(self) -> "_Message | None":
        """In a topic, a message that replies to nothing comes as a reply to the topic's creation."""
        target = self.reply_to_message
        return None if target is None or "forum_topic_created" in (target.model_extra or ()) else target

    @property
    def second_hand(self) -> bool:
        return not _SECOND_HAND.isdisjoint(self.model_extra or ())

    def receipt_if_from(self, bot: str) -> str | None:
        # A message that the bot can no longer read comes as a stub with no sender.
        ours = not self.second_hand and (self.sender is None or str(self.sender.id) == bot)
        return receipt_of(self.chat.id, self.message_id) if ours else None


class _Tap(BaseModel):
    id: str
    sender: _User = Field(alias="from")
    message: _Message | None = None
    data: str = ""


class _Update(BaseModel):
    message: _Message | None = None
    callback_query: _Tap | None = None


@dataclass(frozen=True)
class Incoming:
    """A message or a tap."""

    # Tells it from any other update, even when Telegram has begun its numbering again.
    mark: str
    user: int
    name: str
    # In the user's own chat with the bot, which then has the user's id.
    private: bool
    second_hand: bool
    # The message's text or caption, or the button's data.
    text: str
    # The bot's message that was tapped or replied to.
    about: str | None
    tap: str | None
    # When a message was written, in seconds since 1970. A tap has no time.
    written: int = 0
    chat: int = 0
    # The text of the message that was replied to, whoever wrote it.
    quote: str | None = None
    # That message was forwarded, or otherwise holds a third party's words.
    quotes_stranger: bool = False
    # The forum topic that it was written in. None outside topics, and in the General one.
    topic: int | None = None
    # What it holds besides text, such as `photo`.
    attachment: str | None = None
    # A mark that it shares with the other pictures or files that were sent together with it.
    album: str | None = None

    def standing(self, owners: set[int], members: frozenset[int]) -> SenderRole:
        if self.user in owners and self.private and not self.second_hand:
            return SenderRole.OWNER
        return SenderRole.MEMBER if self.user in owners or self.user in members else SenderRole.STRANGER

    @property
    def command(self) -> tuple[str, str]:
        """The name after a leading slash, or nothing; and the words that follow."""
        found = None if self.tap else _COMMAND.match(self.text)
        return (found[1].lower(), self.text[found.end() :]) if found else ("", self.text)

    @property
    def addressee(self) -> str | None:
        """The bot that a command names, as in `/help@some_bot`."""
        found = None if self.tap else _COMMAND.match(self.text)
        return found[2].lower() if found and found[2] else None


def is_service(raw: dict[str, Any]) -> bool:
    """Whether an update is Telegram's own news of a chat, such as that someone joined it."""
    try:
        message = _Update.model_validate(raw).message
    except ValidationError:
        return False
    return message.is_service if message else "my_chat_member" in raw


def read_update(raw: dict[str, Any], bot: str) -> Incoming | None:
    """None for a kind that was not asked for, such as an edit, for a service message, or if it cannot be read."""
    try:
        update = _Update.model_validate(raw)
    except ValidationError:
        return None
    if tap := update.callback_query:
        message, about, sender, text, own_id = tap.message, tap.message, tap.sender, tap.data, tap.id
    elif (message := update.message) and message.sender and not message.is_service:
        about, sender, text = message.replied_to, message.sender, message.words
        own_id = str(message.message_id)
    else:
        return None
    return Incoming(
        mark=f"{raw['update_id']} {own_id}",
        user=sender.id,
        name=cut("".join(filter(str.isprintable, sender.first_name)), 64),
        private=message is not None and (message.chat.type, message.chat.id) == ("private", sender.id),
        second_hand=message is None or message.second_hand or sender.is_bot,
        text=text,
        about=about.receipt_if_from(bot) if about else None,
        tap=tap.id if tap else None,
        written=message.date if message and not tap else 0,
        chat=message.chat.id if message else sender.id,
        quote=(about and about.words) or None,
        quotes_stranger=bool(about and about.second_hand),
        # A reply outside any topic has a thread too, but Telegram refuses a message that names that one.
        topic=message.message_thread_id if message and message.is_topic_message else None,
        attachment=message.attachment if message else None,
        album=f"album {message.media_group_id}" if message and message.media_group_id else None,
    )
