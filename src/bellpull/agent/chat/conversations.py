"""Queues a chat message as a turn. The caller has already established who wrote it."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import func, select

from bellpull.agent.turns import queue
from bellpull.agent.turns.models import Turn
from bellpull.agent.turns.tables import turns
from bellpull.core.callers import Role
from bellpull.core.db.database import Tx
from bellpull.core.errors import RateLimited
from bellpull.core.text.display import cut
from bellpull.notices.pacing import Season
from bellpull.notices.seasons import SEASON

CHAT, MEMBER_CHAT = "chat", "member_chat"
# The conversation of the web page and the command line.
PAGE = "page"
ASSISTANT = "assistant@chat"
MOST_WAITING = 10
QUOTE_CHARACTERS = 4_096
MOST_QUOTED_NOTICES = 30
# After this, words such as "in ten minutes" may no longer mean what they did.
LATE_AFTER = timedelta(minutes=5)


@dataclass(frozen=True)
class ChatFilter:
    """Selects the deliveries that reached one chat: by channel, and by how their receipts begin."""

    channels: list[str]
    receipts_begin: str


@dataclass(frozen=True)
class ChatMessage:
    conversation: str
    text: str
    # The text of the message that this replies to, and the ids of the notices in that message.
    quote: str | None = None
    notices: tuple[str, ...] = ()
    # Set if it was written well before bellpull received it.
    written_at: datetime | None = None
    # Limits the recent reports that the agent is told of to those sent to this chat. None means all.
    chat_filter: ChatFilter | None = None


def queue_owner_message(tx: Tx, message: ChatMessage, now: datetime) -> Turn:
    """Queue the owner's message, and record that the owner is around."""
    Season.load(tx).change(tx, owner_seen_at=now)
    tx.hint(SEASON)
    return _queue(tx, Turn(CHAT, Role.ASSISTANT, ASSISTANT, message.text), message, now)


def queue_member_message(tx: Tx, message: ChatMessage, source: str, now: datetime) -> Turn:
    return _queue(tx, Turn(MEMBER_CHAT, Role.MEMBER, source, message.text), message, now)


def chat_filter_of(turn: Turn) -> ChatFilter | None:
    return ChatFilter(**turn.details["hearing"]) if "hearing" in turn.details else None


def _queue(tx: Tx, turn: Turn, message: ChatMessage, now: datetime) -> Turn:
    waiting = select(func.count()).where(queue.IS_UNFINISHED, turns.c.conversation == message.conversation)
    if tx.execute(waiting).scalar_one() >= MOST_WAITING:
        raise RateLimited(f"{MOST_WAITING} messages are waiting for the agent already.", "Wait for its replies.")
    details: dict[str, Any] = {
        "quote": message.quote and cut(message.quote, QUOTE_CHARACTERS),
        "notices": message.notices[:MOST_QUOTED_NOTICES],
        "written_at": message.written_at and message.written_at.isoformat(),
        "hearing": message.chat_filter and asdict(message.chat_filter),
    }
    kept = {name: value for name, value in details.items() if value}
    return queue.enqueue(tx, turn._replace(conversation=message.conversation, details=kept), now)
