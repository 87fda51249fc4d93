"""Translates a Matrix room's messages and reactions into `Incoming` events."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from bellpull.channels.chat.base import read_text, receipt_of
from bellpull.channels.matrix.content import BUTTONS, plain_key
from bellpull.core.interfaces.interactive_channel import Incoming

EVENT_TYPES = ["m.room.message", "m.reaction", "m.room.encrypted", "m.sticker"]
# Older apps begin a reply with a copy of what it answers.
_COPIED_QUOTE = re.compile(r"\A> (?:\* )?<@.*\n(?:>.*\n)*\n?")
_ATTACHMENTS = {"m.image": "photo", "m.audio": "audio", "m.video": "video", "m.location": "location"}


class _Unsigned(BaseModel):
    # Milliseconds, by the homeserver's clock. Unlike a time of day, it is right even if that clock is not.
    age: int = Field(default=0, lt=10**13)


class _Event(BaseModel):
    event_id: str
    type: str
    sender: str
    content: dict[str, Any]
    unsigned: _Unsigned = _Unsigned()


def read_event(raw: Any, bot: str, fetch: Callable[[str], Any], now: datetime) -> Incoming | None:
    """None for an edit, a deleted message, a reaction that is no button, or what cannot be read.

    `fetch` returns the event with an id, or None if there is none.
    """
    try:
        event = _Event.model_validate(raw)
    except ValidationError:
        return None
    user = event.sender
    sent_at = now - timedelta(milliseconds=max(event.unsigned.age, 0))
    incoming = Incoming(id=event.event_id, chat=user, user=user, sent_at=sent_at)
    match event.type, event.content:
        case "m.reaction", {"m.relates_to": {"event_id": str(target), "key": str(key)}}:
            original = fetch(target)
            if original and original["sender"] == bot:
                button = original["content"].get(BUTTONS, {}).get(plain_key(key))
                return replace(incoming, button=button, reply_to=receipt_of(user, target)) if button else None
        case _, {"m.relates_to": {"rel_type": "m.replace"}}:
            return None
        case "m.room.message", {"body": str(), "msgtype": str()}:
            return _read_message(incoming, event.content, bot, fetch)
        case "m.room.encrypted", {"ciphertext": _}:
            return replace(incoming, attachments=("encrypted message",))
        case "m.sticker", {"url": _}:
            return replace(incoming, attachments=("sticker",))
    return None


def _read_message(event: Incoming, content: dict[str, Any], bot: str, fetch: Callable[[str], Any]) -> Incoming:
    text, kind = content["body"], content["msgtype"]
    if target := _replied_to(content):
        text = _COPIED_QUOTE.sub("", text)
        match fetch(target):
            case {"sender": str(sender), "content": {"body": str(quote)}}:
                event = replace(event, quote=quote, reply_to=receipt_of(event.user, target) if sender == bot else None)
    if kind in ("m.text", "m.emote", "m.notice"):
        # By convention a notice is written by a program.
        return replace(event, text=read_text(text), forwarded=kind == "m.notice")
    # The body is the file's name, unless that has a field of its own.
    caption = text if content.get("filename", text) != text else ""
    return replace(event, text=read_text(caption), attachments=(_ATTACHMENTS.get(kind, "file"),))


def _replied_to(content: dict[str, Any]) -> str | None:
    match content.get("m.relates_to"):
        case {"rel_type": "m.thread", "is_falling_back": True, "event_id": str(first)}:
            return first
        case {"m.in_reply_to": {"event_id": str(target)}} | {"rel_type": "m.thread", "event_id": str(target)}:
            return target
    return None
