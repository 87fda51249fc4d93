"""Translates Discord's messages and taps into `Incoming` events."""

from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from bellpull.channels.chat.base import read_text, receipt_of
from bellpull.core.interfaces.interactive_channel import Incoming

# An id holds the milliseconds since then, above its lowest 22 bits.
_EPOCH = datetime(2015, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_DEFAULT, _REPLY = 0, 19


class _User(BaseModel):
    id: str
    username: str = ""
    bot: bool = False


class _Message(BaseModel):
    id: str = Field(pattern=r"^\d{1,20}$")
    type: int
    author: _User
    content: str = ""
    guild_id: str | None = None
    # Set if another app posted it for the user.
    application_id: str | None = None
    attachments: list[Any] = []
    sticker_items: list[Any] = []
    # The copy of a message that this one forwards.
    message_snapshots: list[Any] = []
    referenced_message: "_Message | None" = None


def first_id_at(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND << 22


def read_dispatch(dispatch: Any, bot: str) -> Incoming | None:
    match dispatch:
        case {"t": "MESSAGE_CREATE", "d": message}:
            return read_message(message, bot)
        # Only in a direct message is `user` set.
        case {
            "t": "INTERACTION_CREATE",
            "d": {
                "id": str(tap),
                "user": {"id": str(user)},
                "message": {"id": str(message)},
                "data": {"custom_id": str(button)},
            },
        }:
            return Incoming(id=tap, chat=user, user=user, button=button, reply_to=receipt_of(user, message))
    return None


def read_message(raw: Any, bot: str) -> Incoming | None:
    """None for a bot's message, one in a server, Discord's own news of the chat, or what cannot be read."""
    try:
        message = _Message.model_validate(raw)
    except ValidationError:
        return None
    if message.author.bot or message.guild_id or message.type not in (_DEFAULT, _REPLY):
        return None
    user, target = message.author.id, message.referenced_message
    return Incoming(
        id=message.id,
        chat=user,
        user=user,
        user_name=message.author.username,
        forwarded=bool(message.message_snapshots or message.application_id),
        sent_at=_EPOCH + (int(message.id) >> 22) * _MILLISECOND,
        text=read_text(message.content),
        reply_to=receipt_of(user, target.id) if target and target.author.id == bot else None,
        quote=(target and target.content) or None,
        quote_forwarded=bool(target and (target.message_snapshots or target.application_id)),
        attachments=("file",) if message.attachments else ("sticker",) if message.sticker_items else (),
    )
