"""Translates Slack's messages and taps into `Incoming` events."""

import html
import re
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from bellpull.channels.chat.base import read_text, receipt_of
from bellpull.core.interfaces.interactive_channel import Incoming

# Slack wraps what looks like an address, as in <http://setup.py|setup.py>.
_LINK = re.compile(r"<(?![@#!])(?:[^<>|]*\|)?([^<>]*)>")
_WRITTEN_BY_A_PERSON = (None, "file_share", "thread_broadcast")
_CHECK_MARK = re.compile(":(?:white|heavy)_check_mark:")


class _Message(BaseModel):
    user: str
    ts: str = Field(pattern=r"^\d{1,10}\.\d{6}$")
    text: str = ""
    subtype: str | None = None
    thread_ts: str | None = None
    parent_user_id: str | None = None
    app_id: str | None = None
    bot_id: str | None = None
    files: list[Any] = []
    attachments: list[dict[str, Any]] = []


def time_of(ts: str) -> datetime:
    seconds, microseconds = map(int, ts.split("."))
    return datetime.fromtimestamp(seconds, UTC) + timedelta(microseconds=microseconds)


def read_envelope(envelope: Any, app: str) -> Incoming | None:
    match envelope:
        # Slack does not always name the app on the bot's own file.
        case {"payload": {"event": {"user": user}, "authorizations": [{"user_id": bot}]}} if user == bot:
            return None
        case {"type": "events_api", "payload": {"event": {"type": "message", "channel_type": "im"} as message}}:
            return read_message(message, app)
        case {
            "type": "interactive",
            "payload": {
                "type": "block_actions",
                "user": {"id": str(user)},
                "container": {"channel_id": str(conversation), "message_ts": str(message)},
                "actions": [{"value": str(button), "action_ts": str(ts)}],
            },
        }:
            return Incoming(
                id=f"tap-{user}-{ts}",
                chat=user,
                user=user,
                # The buttons are on a copy of the message, which was shared elsewhere.
                forwarded=not conversation.startswith("D"),
                button=button,
                reply_to=receipt_of(user, message),
            )
    return None


def read_message(raw: Any, app: str) -> Incoming | None:
    """None for the bot's own message, an edit, Slack's own news of the chat, or what cannot be read."""
    try:
        message = _Message.model_validate(raw)
    except ValidationError:
        return None
    if message.app_id == app or message.subtype not in _WRITTEN_BY_A_PERSON:
        return None
    user, thread = message.user, message.thread_ts
    answers_bot = thread not in (None, message.ts) and message.parent_user_id != user
    return Incoming(
        id=f"{user}-{message.ts}",
        chat=user,
        user=user,
        # A name would take another permission.
        user_name=user,
        # Another app, such as an agent's, may post in a user's name.
        forwarded=bool(message.app_id or message.bot_id or any(each.get("is_share") for each in message.attachments)),
        sent_at=time_of(message.ts),
        text=read_text(html.unescape(_CHECK_MARK.sub("✅", _LINK.sub(r"\1", message.text)))),
        reply_to=receipt_of(user, thread) if thread and answers_bot else None,
        attachments=("file",) if message.files else (),
    )
