"""How a message becomes a chat turn. The surface that heard it says whose it is."""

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
LATE = timedelta(minutes=5)


@dataclass(frozen=True)
class ChatFilter:
    """Picks out the deliveries that reached one chat."""

    channels: list[str]
    receipts_begin: str


@dataclass(frozen=True)
class ChatMessage:
    conversation: str
    text: str
    # The message that it replies to, and the ids of the notices which that carried.
    quote: str | None = None
    notices: tuple[str, ...] = ()
    # Set if it was written well before bellpull heard it.
    written_at: datetime | None = None
    # None for a conversation that sees everything.
    hearing: ChatFilter | None = None


def by_owner(tx: Tx, said: ChatMessage, now: datetime) -> Turn:
    Season.load(tx).change(tx, owner_seen_at=now)
    tx.hint(SEASON)
    return _queue(tx, Turn(CHAT, Role.ASSISTANT, ASSISTANT, said.text), said, now)


def by_member(tx: Tx, said: ChatMessage, source: str, now: datetime) -> Turn:
    return _queue(tx, Turn(MEMBER_CHAT, Role.MEMBER, source, said.text), said, now)


def hearing_of(turn: Turn) -> ChatFilter | None:
    return ChatFilter(**turn.details["hearing"]) if "hearing" in turn.details else None


def _queue(tx: Tx, turn: Turn, said: ChatMessage, now: datetime) -> Turn:
    waiting = select(func.count()).where(queue.UNDER_WAY, turns.c.conversation == said.conversation)
    if tx.execute(waiting).scalar_one() >= MOST_WAITING:
        raise RateLimited(f"{MOST_WAITING} messages are waiting for the agent already.", "Wait for its replies.")
    details: dict[str, Any] = {
        "quote": said.quote and cut(said.quote, QUOTE_CHARACTERS),
        "notices": said.notices[:MOST_QUOTED_NOTICES],
        "written_at": said.written_at and said.written_at.isoformat(),
        "hearing": said.hearing and asdict(said.hearing),
    }
    kept = {name: value for name, value in details.items() if value}
    return queue.enqueue(tx, turn._replace(conversation=said.conversation, details=kept), now)
